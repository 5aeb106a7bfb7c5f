//! Sessions. `owner` keeps a read to those of one token, and of the leases that it took.

use model::text::quote;
use model::{Code, Result, Target};
use protocol::history::{SessionInfo, SessionList, SessionsQuery};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, query};

use crate::{DEFAULT_PAGE_SIZE, FileKind, Journal, cursor, from_json, next_page, now_ms, time_of, to_json};

macro_rules! select_where {
    ($condition:literal) => {
        concat!(
            "SELECT * FROM sessions WHERE ",
            $condition,
            " AND rank < ?2 AND NOT is_deleted
             AND (?4 IS NULL OR body ->> 'run' = ?4) AND (?5 IS NULL OR body ->> 'task' = ?5) AND (?6 IS NULL OR outcome = ?6)
             AND (?7 IS NULL
                 OR concat_ws(char(10), id, outcome, body ->> 'importedFrom', body ->> 'label', body ->> 'run', body ->> 'task',
                     body ->> 'metadata') GLOB ?7
                 OR EXISTS (SELECT 1 FROM steps INDEXED BY steps_not_ok WHERE session = sessions.id AND status != 'ok'
                     AND coalesce(steps.body ->> '$.error.message', steps.body ->> 'text') GLOB ?7))
             AND (?8 OR NOT is_default OR EXISTS (SELECT 1 FROM steps WHERE session = sessions.id AND status != 'refused'
                     AND steps.body ->> 'kind' IN ('action', 'command')))"
        )
    };
}
pub(crate) const PAGE: &str = concat!(select_where!("true"), " ORDER BY rank DESC LIMIT ?3");
/// A union merges two indexes in their order, where OR would sort.
pub(crate) const OWN_PAGE: &str = concat!(
    select_where!("owner = ?1"),
    " UNION ALL ",
    select_where!("leased_by = ?1"),
    " ORDER BY rank DESC LIMIT ?3"
);

/// One that has not ended.
pub struct OpenSession {
    pub owner: String,
    /// The one that a token has without asking.
    pub is_default: bool,
    pub info: SessionInfo,
}

pub struct SessionInUse {
    pub id: String,
    pub last_action: String,
    /// Those of its latest steps.
    pub targets: Vec<Target>,
}

impl Journal {
    pub async fn add_session(&self, OpenSession { owner, is_default, info }: &OpenSession) -> Result<()> {
        let insert = query(
            "INSERT INTO sessions (id, owner, is_default, body, started_ms, leased_by)
             VALUES (?1, ?2, ?3, ?4, ?5, (SELECT body ->> 'leasedBy' FROM tokens WHERE id = ?2))",
        );
        self.write(insert.bind(&info.id).bind(owner).bind(is_default).bind(to_json(info)).bind(now_ms()))
            .await
            .map(drop)
    }

    /// Ending it again changes nothing.
    pub async fn end_session(&self, id: &str, outcome: Option<&str>, score: Option<f64>) -> Result<()> {
        let update = query(
            "UPDATE sessions SET ended_ms = ?, outcome = ?, score = coalesce(?, score) WHERE id = ? AND ended_ms IS NULL",
        );
        self.write(update.bind(now_ms()).bind(outcome).bind(score).bind(id)).await.map(drop)
    }

    pub async fn set_score(&self, id: &str, score: f64, outcome: Option<&str>) -> Result<()> {
        let update = query("UPDATE sessions SET score = ?, outcome = coalesce(?, outcome) WHERE id = ?");
        self.write(update.bind(score).bind(outcome).bind(id)).await.map(drop)
    }

    /// Marks the open sessions of leases. The first cause stands.
    pub async fn note_infrastructure_failure(&self, cause: &str) -> Result<()> {
        let affected = "SELECT id FROM sessions WHERE leased_by IS NOT NULL AND ended_ms IS NULL AND infrastructure_failure IS NULL";
        for id in self.texts(query(affected)).await? {
            let cause = cause.to_owned();
            let update = "UPDATE sessions SET infrastructure_failure = ? WHERE id = ?";
            self.write_or_defer(Box::new(move || query(update).bind(cause.clone()).bind(id.clone()))).await?;
        }
        Ok(())
    }

    pub async fn open_sessions(&self) -> Result<Vec<OpenSession>> {
        let rows = self.read(query("SELECT * FROM sessions WHERE ended_ms IS NULL AND NOT is_deleted")).await?;
        let open = |row: &SqliteRow| {
            Ok(OpenSession { owner: row.get("owner"), is_default: row.get("is_default"), info: info(row)? })
        };
        rows.iter().map(open).collect()
    }

    /// The ids of the open ones, other than defaults, that have had no step for this long.
    pub async fn idle_sessions(&self, idle_ms: u64) -> Result<Vec<String>> {
        let select = query(
            "SELECT id FROM sessions WHERE ended_ms IS NULL AND NOT is_default AND coalesce(last_step_ms, started_ms) < ?",
        );
        Ok(self.read(select.bind(now_ms() - idle_ms as i64)).await?.iter().map(|row| row.get(0)).collect())
    }

    /// The open ones that have sent an action or a command, and had a step within `idle_ms`. A default session never
    /// ends, so it counts for a day at most.
    pub async fn sessions_in_use(&self, idle_ms: u64) -> Result<Vec<SessionInUse>> {
        let select = query(
            "SELECT id, (SELECT body ->> 'action' FROM steps WHERE session = sessions.id ORDER BY id DESC LIMIT 1),
                 (SELECT json_group_array(DISTINCT target) FILTER (WHERE target NOT NULL) FROM (
                     SELECT body ->> 'target' AS target FROM steps WHERE session = sessions.id ORDER BY id DESC LIMIT 200))
             FROM sessions WHERE ended_ms IS NULL AND NOT is_deleted
                 AND last_step_ms >= ?1 - iif(is_default, min(?2, 86400000), ?2) AND EXISTS (
                 SELECT 1 FROM steps WHERE session = sessions.id AND body ->> 'kind' IN ('action', 'command'))",
        );
        let in_use = |row: &SqliteRow| {
            Ok(SessionInUse { id: row.get(0), last_action: row.get(1), targets: from_json(row.get(2))? })
        };
        self.read(select.bind(now_ms()).bind(idle_ms as i64)).await?.iter().map(in_use).collect()
    }

    pub async fn session(&self, owner: Option<&str>, id: &str) -> Result<SessionInfo> {
        let select = query(
            "SELECT * FROM sessions WHERE id = ? AND coalesce(?, owner) IN (owner, leased_by) AND NOT is_deleted",
        );
        match self.read(select.bind(id).bind(owner)).await?.first() {
            Some(row) => self.with_videos(row).await,
            None => Err(Code::NotFound
                .error(format!("There is no session {}.", quote(id)))
                .remedy("GET /v1/sessions lists the sessions that this token can see.")),
        }
    }

    pub async fn sessions(&self, owner: Option<&str>, wanted: &SessionsQuery) -> Result<SessionList> {
        let limit = wanted.page.limit.unwrap_or(DEFAULT_PAGE_SIZE);
        let before = cursor("before", wanted.page.before.as_deref())?;
        let select = query(if owner.is_some() { OWN_PAGE } else { PAGE });
        let select = select.bind(owner).bind(before.unwrap_or(i64::MAX)).bind(limit + 1);
        let select = select.bind(&wanted.run).bind(&wanted.task).bind(&wanted.outcome);
        let select = select.bind(wanted.text.as_deref().map(containing)).bind(wanted.empty != Some(false));
        let mut rows = self.read(select).await?;
        let mut list = SessionList { next: next_page(&mut rows, limit), sessions: Vec::new() };
        for row in &rows {
            list.sessions.push(self.with_videos(row).await?);
        }
        Ok(list)
    }

    async fn with_videos(&self, row: &SqliteRow) -> Result<SessionInfo> {
        let info = info(row)?;
        let videos = if info.record { self.videos_of(&info.id, FileKind::SessionVideo).await? } else { Vec::new() };
        Ok(SessionInfo { videos, ..info })
    }
}

/// A pattern for GLOB that finds `text` in any case. LIKE knows only the cases of ASCII.
fn containing(text: &str) -> String {
    let in_any_case = |character: char| match character {
        '*' | '?' | '[' => format!("[{character}]"),
        _ if character.is_alphabetic() => {
            format!("[{character}{}{}]", character.to_lowercase(), character.to_uppercase())
        }
        _ => character.into(),
    };
    format!("*{}*", text.chars().map(in_any_case).collect::<String>())
}

fn info(row: &SqliteRow) -> Result<SessionInfo> {
    let time = |column| row.get::<Option<i64>, _>(column).map(time_of);
    Ok(SessionInfo {
        ended_at: time("ended_ms"),
        is_default: row.get("is_default"),
        outcome: row.get("outcome"),
        score: row.get("score"),
        infrastructure_failure: row.get("infrastructure_failure"),
        imported_at: time("imported_ms"),
        last_step_at: time("last_step_ms"),
        step_count: row.get("step_count"),
        failure_count: row.get("failure_count"),
        ..from_json(row.get("body"))?
    })
}
