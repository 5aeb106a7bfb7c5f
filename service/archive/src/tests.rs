use std::os::unix::fs::PermissionsExt;

use protocol::history::{SessionInfo, SessionsQuery, Status, Step, StepsQuery};
use protocol::{Caller, Feature};
use serde_json::json;

use super::*;

async fn in_a_folder() -> (tempfile::TempDir, Arc<Archive>) {
    let folder = tempfile::tempdir().unwrap();
    let archive = Archive::open(&Location::Folder(folder.path().into())).unwrap();
    archive.create().await.unwrap();
    (folder, archive)
}

fn record(id: &str, owner: &str, started_at: String, run: &str) -> Record {
    let session = SessionInfo { id: id.into(), started_at, run: Some(run.into()), ..SessionInfo::default() };
    Record::new("m".into(), vec![owner.into()], session, Vec::new())
}

#[test]
fn a_location_is_a_folder_or_a_bucket() {
    let bucket = |name: &str, prefix: &str| Ok(Location::Bucket { name: name.into(), prefix: prefix.into() });
    assert_eq!("s3://runs".parse(), bucket("runs", ""));
    assert_eq!(" s3://runs/a/b ".parse(), bucket("runs", "a/b"));
    assert_eq!("/srv/my runs".parse(), Ok(Location::Folder("/srv/my runs".into())));
    for text in ["", "s3://", "s3:///a", "https://runs.example.com"] {
        assert!(text.parse::<Location>().is_err(), "{text}");
    }
}

#[tokio::test]
async fn pages_of_any_size_list_each_matching_session_once_newest_first() {
    let (_folder, archive) = in_a_folder().await;
    let mut rng = fastrand::Rng::with_seed(4);
    let mut expected = Vec::new();
    for number in 0..40 {
        let time = format!("2026-01-0{}T10:00:0{}.000Z", rng.u8(1..4), rng.u8(0..3));
        let id = format!("s_{number:02}");
        let [owner, run] = [rng.choice(["me", "other"]).unwrap(), rng.choice(["a", "b"]).unwrap()];
        archive.sessions.put_record(&record(&id, owner, time.clone(), run)).await.unwrap();
        expected.extend(([owner, run] == ["me", "a"]).then_some((time, id)));
    }
    expected.sort_by(|one, other| other.cmp(one));
    let caller = Caller::named("me", vec![Feature::Read]);
    let wanted: SessionsQuery = serde_json::from_value(json!({"run": "a"})).unwrap();
    for limit in [1, 3, 100] {
        let mut listed: Vec<(String, String)> = Vec::new();
        while let page @ [_, ..] = &archive.sessions.list(&caller, &wanted, listed.last(), limit).await.unwrap().0[..] {
            listed.extend(page.iter().map(|it| (it.session.started_at.clone(), it.session.id.clone())));
        }
        assert_eq!(listed, expected);
    }
}

#[tokio::test]
async fn steps_come_back_in_order_across_stored_pages() {
    let (_folder, archive) = in_a_folder().await;
    let mut rng = fastrand::Rng::with_seed(5);
    let status = |has_failed| if has_failed { Status::Failed } else { Status::Ok };
    let step = |id: u32| Step { id: (id * 3).to_string(), status: status(rng.u8(..9) == 0), ..Step::default() };
    let steps: Vec<_> = (1..60).map(step).collect();
    let mut upload = archive.sessions.begin_upload(record("s", "me", "2026-01-01T".into(), "")).await.unwrap();
    for page in steps.chunks(7) {
        upload.add_steps(page).await.unwrap();
    }
    assert!(archive.sessions.record("s").await.unwrap().is_none());
    upload.finish().await.unwrap();

    let record = archive.sessions.record("s").await.unwrap().unwrap();
    for (limit, failed) in [(1, false), (5, false), (1000, false), (1, true), (1000, true)] {
        let mut page = StepsQuery { limit: Some(limit), after: None, failed: Some(failed) };
        let mut ids = Vec::new();
        while page.after.is_some() || ids.is_empty() {
            let list = archive.sessions.steps(&record, &page).await.unwrap();
            ids.extend(list.steps.into_iter().map(|step| step.id));
            page.after = list.next;
        }
        let wanted = steps.iter().filter(|step| !failed || step.status != Status::Ok);
        assert_eq!(ids, Vec::from_iter(wanted.map(|step| step.id.clone())));
    }
}

#[tokio::test]
async fn no_name_leads_out_of_its_session_and_new_folders_have_the_archives_mode() {
    let (folder, archive) = in_a_folder().await;
    std::fs::set_permissions(folder.path(), PermissionsExt::from_mode(0o770)).unwrap();
    let [own, other] = ["own", "other"].map(|id| record(id, id, "2026-01-01T".into(), ""));
    archive.sessions.put_record(&own).await.unwrap();
    archive.sessions.put_record(&other).await.unwrap();
    for name in ["../session.json", "../../other/session.json", "..", "."] {
        assert!(archive.sessions.file(&own, name).await.unwrap().is_none(), "{name}");
    }
    assert_eq!(folder.path().join("sessions/own").metadata().unwrap().permissions().mode() & 0o777, 0o770);
}
