use protocol::history::{SessionInfo, Status, Step, StepsQuery};
use protocol::{Caller, Feature};

use super::*;

async fn with_sessions(folder: &Path, owners: &[&str]) -> Journal {
    let journal = Journal::open(folder).await.unwrap();
    for owner in owners {
        let info = SessionInfo { id: owner.to_string(), ..SessionInfo::default() };
        journal.add_session(&OpenSession { owner: owner.to_string(), is_default: false, info }).await.unwrap();
    }
    journal
}

async fn add_step(journal: &Journal, session: &str, status: Status, bytes: usize) -> String {
    let step = Step { session: session.into(), text: Some("x".repeat(bytes)), ..Step::default() };
    let id = journal.begin_step(&step).await.unwrap();
    if status != Status::Running {
        journal.end_step(&Step { id: id.clone(), status, ..step }).await.unwrap();
    }
    id
}

async fn all_ids(journal: &Journal, session: &str, mut page: StepsQuery) -> Vec<String> {
    let mut ids = Vec::new();
    loop {
        let list = journal.steps(session, &page).await.unwrap();
        ids.extend(list.steps.into_iter().map(|step| step.id));
        page.after = list.next;
        if page.after.is_none() {
            return ids;
        }
    }
}

#[tokio::test]
async fn pages_counts_and_events_agree_with_what_was_written() {
    let folder = tempfile::tempdir().unwrap();
    let mut rng = fastrand::Rng::with_seed(5);
    let journal = with_sessions(folder.path(), &["a", "b"]).await;
    let mut written = Vec::new();
    for _ in 0..300 {
        let session = ["a", "b"][rng.usize(..2)];
        let status = [Status::Ok, Status::Failed, Status::Refused][rng.usize(..3)];
        let bytes = if rng.usize(..40) == 0 { 2 << 20 } else { 10 };
        written.push((session, status, add_step(&journal, session, status, bytes).await));
    }
    let own = |only_failed: bool| -> Vec<String> {
        let wanted =
            written.iter().filter(|(session, status, _)| *session == "a" && !(only_failed && *status == Status::Ok));
        wanted.map(|(.., id)| id.clone()).collect()
    };
    for (limit, failed) in [(1, false), (7, true), (1000, false), (1000, true)] {
        let page = StepsQuery { limit: Some(limit), after: None, failed: Some(failed) };
        assert_eq!(all_ids(&journal, "a", page).await, own(failed));
    }
    let session = journal.session(Some("a"), "a").await.unwrap();
    assert_eq!((session.step_count as usize, session.failure_count as usize), (own(false).len(), own(true).len()));
    assert_eq!(journal.session(Some("b"), "a").await.unwrap_err().code, Code::NotFound);

    let caller = Caller::named("a", vec![Feature::Read]);
    let mut cursor = 0;
    let mut seen = Vec::new();
    while let events @ [_, ..] = &journal.events(&caller, None, &mut cursor).await.unwrap()[..] {
        seen.extend(
            events.iter().filter(|event| event.kind == "step").map(|event| from_json::<Step>(&event.body).unwrap().id),
        );
    }
    assert_eq!(seen, own(false));
}

#[tokio::test]
async fn an_unfinished_step_is_interrupted_at_the_next_start() {
    let folder = tempfile::tempdir().unwrap();
    add_step(&with_sessions(folder.path(), &["a"]).await, "a", Status::Running, 1).await;
    let journal = Journal::open(folder.path()).await.unwrap();
    assert_eq!(journal.steps("a", &StepsQuery::default()).await.unwrap().steps[0].status, Status::Interrupted);
    assert_eq!(journal.session(None, "a").await.unwrap().failure_count, 1);
}

#[tokio::test]
async fn a_full_store_drops_the_oldest_first() {
    let folder = tempfile::tempdir().unwrap();
    let journal = with_sessions(folder.path(), &["ended", "open"]).await;
    journal.add_picture("p.png", FileKind::Picture, "ended", vec![0; 500_000]).await.unwrap();
    journal.end_session("ended", None, None).await.unwrap();
    let mut ids = Vec::new();
    for _ in 0..200 {
        ids.push(add_step(&journal, "open", Status::Ok, 10_000).await);
    }
    let retention = Retention { sessions_ms: 1 << 40, clips_ms: 1 << 40, max_bytes: 1 << 20, has_archive: true };
    journal.sweep(retention).await.unwrap();
    assert!(journal.path_of("p.png").exists(), "the archive doesn't have it yet");
    assert_eq!(all_ids(&journal, "open", StepsQuery::default()).await, ids);

    let [due] = &journal.due_for_the_archive().await.unwrap()[..] else { panic!("one is due") };
    journal.note_archived(&due.id, due.version.as_ref().unwrap()).await.unwrap();
    journal.sweep(retention).await.unwrap();
    assert!(journal.stored_bytes().await.unwrap() <= 1 << 20);
    assert!(journal.session(None, "ended").await.is_err() && !journal.path_of("p.png").exists());
    let kept = all_ids(&journal, "open", StepsQuery::default()).await;
    assert!(kept.len() >= 40 && ids.ends_with(&kept), "{}", kept.len());
    assert_eq!(journal.session(None, "open").await.unwrap().step_count as usize, kept.len());
}

#[tokio::test]
async fn an_import_is_kept_from_its_arrival_and_an_unfinished_one_goes_at_the_next_start() {
    let folder = tempfile::tempdir().unwrap();
    let retention = Retention { sessions_ms: 86_400_000, clips_ms: 0, max_bytes: u64::MAX, has_archive: false };
    let old = SessionInfo { started_at: "2001-01-01T00:00:00.000Z".into(), ..SessionInfo::default() };
    let journal = Journal::open(folder.path()).await.unwrap();
    let finished = Import::begin(&journal, "a", &old).await.unwrap();
    journal.sweep(retention).await.unwrap();
    let kept = finished.finish().await.unwrap().id;
    Import::begin(&journal, "a", &old).await.unwrap();

    let journal = Journal::open(folder.path()).await.unwrap();
    journal.sweep(retention).await.unwrap();
    let left = journal.read(sqlx::query("SELECT id FROM sessions")).await.unwrap();
    assert_eq!(Vec::from_iter(left.iter().map(|row| sqlx::Row::get::<String, _>(row, 0))), [kept]);
}

#[tokio::test]
async fn a_newer_journal_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let later = sqlx::query("INSERT INTO _sqlx_migrations VALUES (99, '', CURRENT_TIMESTAMP, 1, x'00', 0)");
    Journal::open(folder.path()).await.unwrap().write(later).await.unwrap();
    assert!(Journal::open(folder.path()).await.err().unwrap().message.contains("newer deskhand"));
}

#[tokio::test]
async fn a_page_is_found_by_index_and_never_sorted() {
    let folder = tempfile::tempdir().unwrap();
    let journal = Journal::open(folder.path()).await.unwrap();
    for (select, search) in [
        (crate::steps::SIZES, "steps_by_session (session=? AND rowid>?)"),
        (crate::steps::FAILED_SIZES, "steps_not_ok (session=? AND rowid>?)"),
        (crate::steps::BODIES, "PRIMARY KEY (rowid=?)"),
        (crate::archiving::DUE, "sessions_to_archive"),
        (crate::sessions::PAGE, "PRIMARY KEY (rowid<?)"),
        (crate::sessions::OWN_PAGE, "sessions_by_owner (owner=? AND rowid<?)"),
        (crate::sessions::OWN_PAGE, "sessions_by_maker (leased_by=? AND rowid<?)"),
    ] {
        let rows =
            journal.read(sqlx::query(sqlx::AssertSqlSafe(format!("EXPLAIN QUERY PLAN {select}")))).await.unwrap();
        let plan: String = rows.iter().map(|row| sqlx::Row::get::<String, _>(row, "detail") + "\n").collect();
        assert!(plan.contains(search) && !plan.contains("B-TREE"), "{select}: {plan}");
    }
}
