//! Steps: stored before they act, and completed before they are answered.

use model::{Code, Result};
use protocol::history::{Status, Step, StepList, StepsQuery};
use sqlx::{Row, query};

use crate::{Journal, cursor, from_json, now_ms, session_is_gone, to_json};

const DEFAULT_STEPS_PER_PAGE: u32 = 200;
/// A page ends once it has this much.
const MAX_PAGE_BYTES: i64 = 4 << 20;
pub(crate) const SIZES: &str =
    "SELECT id, octet_length(body) FROM steps WHERE session = ? AND id > ? ORDER BY id LIMIT ?";
pub(crate) const FAILED_SIZES: &str = "SELECT id, octet_length(body) FROM steps INDEXED BY steps_not_ok
    WHERE session = ? AND id > ? AND status != 'ok' AND status != 'running' ORDER BY id LIMIT ?";
pub(crate) const BODIES: &str = "SELECT id, body FROM steps WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id";

impl Journal {
    /// Returns its id.
    pub async fn begin_step(&self, step: &Step) -> Result<String> {
        let insert = query(
            "INSERT INTO steps (session, started_ms, status, is_in_batch, body)
             SELECT id, ?2, 'running', ?3, ?4 FROM sessions WHERE id = ?1 AND NOT is_deleted RETURNING id",
        );
        let insert = insert.bind(&step.session).bind(now_ms()).bind(step.parent.is_some()).bind(to_json(step));
        Ok(self.write(insert).await?.first().ok_or_else(session_is_gone)?.get::<i64, _>(0).to_string())
    }

    pub async fn end_step(&self, step: &Step) -> Result<()> {
        let update = "UPDATE steps SET status = ?, body = ? WHERE id = ? AND status = 'running'";
        let status = step.status;
        let body = to_json(step);
        let id = cursor("id", Some(&step.id))?;
        self.count_new_bytes(body.len());
        self.write_or_defer(Box::new(move || query(update).bind(status.name()).bind(body.clone()).bind(id))).await
    }

    /// Stores a step that has ended once more.
    pub async fn amend_step(&self, step: &Step) -> Result<()> {
        let body = to_json(step);
        self.count_new_bytes(body.len());
        let update = query("UPDATE steps SET body = ? WHERE id = ? AND status != 'running'");
        self.write(update.bind(body).bind(cursor("id", Some(&step.id))?)).await.map(drop)
    }

    pub(crate) async fn mark_interrupted_steps(&self) -> Result<()> {
        // The first condition lets it use the small index.
        let select =
            query("SELECT id, body FROM steps INDEXED BY steps_not_ok WHERE status != 'ok' AND status = 'running'");
        for row in self.read(select).await? {
            let error = Code::Interrupted.error("The service stopped before this step finished.");
            self.end_step(&Step { status: Status::Interrupted, error: Some(error), ..step(&row)? }).await?;
        }
        Ok(())
    }

    pub async fn steps(&self, session: &str, page: &StepsQuery) -> Result<StepList> {
        let limit = page.limit.unwrap_or(DEFAULT_STEPS_PER_PAGE);
        let after = cursor("after", page.after.as_deref())?.unwrap_or(0);
        let sizes = query(if page.failed == Some(true) { FAILED_SIZES } else { SIZES });
        let sizes = self.read(sizes.bind(session).bind(after).bind(limit + 1)).await?;
        let mut room = MAX_PAGE_BYTES;
        let fitting = sizes.iter().take(limit as usize).take_while(|row| {
            let left = room;
            room -= row.get::<i64, _>(1);
            left > 0
        });
        let ids: Vec<i64> = fitting.map(|row| row.get(0)).collect();
        let next = ids.last().filter(|_| ids.len() < sizes.len()).map(i64::to_string);
        let select = query(BODIES);
        Ok(StepList {
            steps: self.read(select.bind(to_json(&ids))).await?.iter().map(step).collect::<Result<_>>()?,
            next,
        })
    }
}

fn step(row: &sqlx::sqlite::SqliteRow) -> Result<Step> {
    Ok(Step { id: row.get::<i64, _>("id").to_string(), ..from_json(row.get("body"))? })
}
