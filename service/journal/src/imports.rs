//! Storing a session from elsewhere. No reader sees it until all of it is there.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;

use jiff::Timestamp;
use model::{Error, Result, random_id};
use protocol::history::{Recording, SessionInfo, Step};
use sqlx::{Row, query};

use crate::{FileKind, Journal, now_ms, session_is_gone, to_json, unwritable};

pub struct Import<'a> {
    journal: &'a Journal,
    id: String,
    ended_ms: i64,
}

fn milliseconds(field: &str, time: &str) -> Result<i64> {
    let time: Timestamp = time.parse().map_err(|error| Error::invalid("export", format!("{field}: {error}")))?;
    Ok(time.as_millisecond())
}

impl<'a> Import<'a> {
    /// It gets a new id. One that was open ends with its last step.
    pub async fn begin(journal: &'a Journal, owner: &str, exported: &SessionInfo) -> Result<Self> {
        let started_ms = milliseconds("startedAt", &exported.started_at)?;
        let end = exported.ended_at.as_ref().or(exported.last_step_at.as_ref());
        let ended_ms = end.map_or(Ok(started_ms), |end| milliseconds("endedAt", end))?;
        let id = random_id("s_");
        let imported_from = Some(exported.id.clone());
        let info = SessionInfo { id: id.clone(), imported_from, videos: Vec::new(), ..exported.clone() };
        let insert = query(
            "INSERT INTO sessions (id, owner, is_default, body, started_ms, ended_ms, outcome, score, infrastructure_failure,
                 imported_ms, is_deleted)
             VALUES (?, ?, 0, ?, ?, ?, ?, ?, ?, ?, 2)",
        );
        let insert = insert.bind(&id).bind(owner).bind(to_json(&info)).bind(started_ms).bind(ended_ms);
        let insert = insert.bind(&info.outcome).bind(info.score).bind(&info.infrastructure_failure);
        journal.write(insert.bind(now_ms())).await?;
        Ok(Self { journal, id, ended_ms })
    }

    /// Leaves to the sweep what the last run had not finished.
    pub(crate) async fn abandon_all(journal: &Journal) -> Result<()> {
        if !journal.read(query("SELECT 1 FROM sessions WHERE is_deleted = 2")).await?.is_empty() {
            journal.write(query("UPDATE sessions SET is_deleted = 1 WHERE is_deleted = 2")).await?;
        }
        Ok(())
    }

    /// The new session's.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Returns its new id.
    pub async fn add_step(&self, step: Step) -> Result<String> {
        let step = Step { id: String::new(), session: self.id.clone(), ..step };
        let body = to_json(&step);
        self.journal.count_new_bytes(body.len());
        let insert = query(
            "INSERT INTO steps (session, started_ms, status, is_in_batch, body) VALUES (?, ?, ?, ?, ?) RETURNING id",
        );
        let insert = insert.bind(&self.id).bind(milliseconds("startedAt", &step.started_at)?).bind(step.status.name());
        let rows = self.journal.write(insert.bind(step.parent.is_some()).bind(body)).await?;
        Ok(rows.first().ok_or_else(session_is_gone)?.get::<i64, _>(0).to_string())
    }

    /// Lists a file of `bytes`, and returns it for writing. `name` must be made by the service.
    pub async fn add_file(&self, name: &str, kind: FileKind, bytes: u64, video: Option<&Recording>) -> Result<File> {
        let started_ms = video.map_or(Ok(now_ms()), |video| milliseconds("a video's startedAt", &video.started_at))?;
        let until_the_end = (self.ended_ms - started_ms).max(0);
        let duration_ms = video.and_then(|video| video.duration_ms?.try_into().ok()).unwrap_or(until_the_end);
        let insert = query(
            "INSERT INTO files (name, kind, session, started_ms, bytes, duration_ms, cut_short) VALUES (?, ?, ?, ?, ?, ?, ?)",
        );
        let insert = insert.bind(name).bind(kind.name()).bind(&self.id).bind(started_ms).bind(bytes as i64);
        self.journal.write(insert.bind(duration_ms).bind(video.and_then(|video| video.cut_short.as_ref()))).await?;
        self.journal.count_new_bytes(bytes as usize);
        File::options().write(true).create_new(true).mode(0o600).open(self.journal.path_of(name)).map_err(unwritable)
    }

    pub async fn finish(&self) -> Result<SessionInfo> {
        // Setting ended_ms sends the session's event.
        let update = query(
            "UPDATE sessions SET is_deleted = 0, ended_ms = ended_ms,
                 failure_count = (SELECT count(*) FROM steps WHERE session = ?1 AND status != 'ok' AND NOT is_in_batch)
             WHERE id = ?1",
        );
        self.journal.write(update.bind(&self.id)).await?;
        self.journal.session(None, &self.id).await
    }
}
