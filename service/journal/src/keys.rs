//! Idempotency keys, and the answers that they were given.

use std::collections::BTreeMap;

use model::Result;
use sqlx::{Row, query};

use crate::{Journal, MAX_PENDING_WRITES, now_ms};

pub(crate) const KEY_TTL_MS: i64 = 86_400_000;

pub enum Claim {
    New,
    /// Its call was never answered.
    Unanswered,
    /// Without the answer if that is no longer kept.
    Answered(Option<Vec<u8>>),
}

/// By key, the answers that could not be written yet. `None` stands for a key that is free again.
pub(crate) type PendingAnswers = BTreeMap<Vec<u8>, Option<Vec<u8>>>;

impl Journal {
    /// A call that was done gets its answer also while nothing can be written.
    pub async fn claim_key(&self, id: &[u8]) -> Result<Claim> {
        let mut pending = self.pending_answers.lock().await;
        if let Some(Some(answer)) = pending.get(id) {
            return Ok(Claim::Answered(Some(answer.clone())));
        } else if pending.remove(id).is_some() {
            // The first call's row is still there, and serves this one.
            return Ok(Claim::New);
        }
        drop(pending);
        let insert = query(
            "INSERT INTO idempotency_keys (id, started_ms) VALUES (?1, ?2) ON CONFLICT (id)
             DO UPDATE SET started_ms = ?2, is_answered = 0, answer = NULL WHERE started_ms < ?2 - ?3 RETURNING 1",
        );
        let inserted = self.write(insert.bind(id).bind(now_ms()).bind(KEY_TTL_MS)).await;
        if inserted.as_ref().is_ok_and(|rows| !rows.is_empty()) {
            return Ok(Claim::New);
        }
        let select = query("SELECT answer FROM idempotency_keys WHERE id = ? AND is_answered AND started_ms >= ?");
        let oldest = if inserted.is_ok() { 0 } else { now_ms() - KEY_TTL_MS };
        match self.read(select.bind(id).bind(oldest)).await?.first() {
            Some(row) => Ok(Claim::Answered(row.get(0))),
            None => inserted.map(|_| Claim::Unanswered),
        }
    }

    pub async fn answer_key(&self, id: &[u8], answer: Vec<u8>) -> Result<()> {
        self.count_new_bytes(answer.len());
        self.end_claim(id, Some(answer)).await
    }

    pub async fn release_key(&self, id: &[u8]) -> Result<()> {
        self.end_claim(id, None).await
    }

    async fn end_claim(&self, id: &[u8], answer: Option<Vec<u8>>) -> Result<()> {
        let written = self.write_answer(id, answer.as_deref()).await;
        if written.is_err() {
            let mut pending = self.pending_answers.lock().await;
            if pending.len() < MAX_PENDING_WRITES {
                pending.insert(id.into(), answer);
            }
        }
        written
    }

    pub(crate) async fn write_pending_answers(&self) -> Result<()> {
        loop {
            // Locked during the write, so that no claim finds its answer in neither place.
            let mut pending = self.pending_answers.lock().await;
            let Some(entry) = pending.first_entry() else { return Ok(()) };
            self.write_answer(entry.key(), entry.get().as_deref()).await?;
            entry.remove();
        }
    }

    async fn write_answer(&self, id: &[u8], answer: Option<&[u8]>) -> Result<()> {
        let statement = match answer {
            Some(answer) => query("UPDATE idempotency_keys SET is_answered = 1, answer = ? WHERE id = ?").bind(answer),
            None => query("DELETE FROM idempotency_keys WHERE id = ? AND NOT is_answered"),
        };
        self.write(statement.bind(id)).await.map(drop)
    }
}
