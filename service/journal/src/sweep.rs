//! Deleting, by age, by size and on request. Each write takes a few rows, so that acts get their turn in between.

use std::sync::atomic::Ordering::Relaxed;

use model::Result;
use sqlx::{Row, query};

use crate::keys::KEY_TTL_MS;
use crate::{Journal, Statement, now_ms};

const MAX_EVENTS: i64 = 200_000;
const EVICTION_BATCH: i64 = 1000;
const ENDED_BACKLOG: &str = "SELECT 1 FROM sessions
    WHERE version != coalesce(archived_version, '') AND ended_ms IS NOT NULL AND NOT is_deleted LIMIT 1";

#[derive(Clone, Copy)]
pub struct Retention {
    pub sessions_ms: u64,
    pub clips_ms: u64,
    pub max_bytes: u64,
    /// Whether a session is kept whole, beyond all of the above, until the archive has it.
    pub has_archive: bool,
}

impl Journal {
    /// Whether enough has been stored since the last sweep to matter.
    pub fn has_grown(&self, retention: Retention) -> bool {
        self.new_bytes.load(Relaxed) > retention.max_bytes / 50
    }

    pub async fn sweep(&self, retention: Retention) -> Result<()> {
        self.new_bytes.store(0, Relaxed);
        let cutoff = now_ms() - retention.sessions_ms as i64;
        let clip_cutoff = now_ms() - retention.clips_ms as i64;
        let old_sessions = query(
            "SELECT id FROM sessions WHERE is_deleted = 1
                 OR (coalesce(imported_ms, ended_ms) < ? AND (NOT ? OR version = archived_version))",
        );
        for id in self.texts(old_sessions.bind(cutoff).bind(retention.has_archive)).await? {
            self.delete_session(&id).await?;
        }
        // A session that stays open loses its old steps. One that has ended is kept whole.
        let old_steps = "DELETE FROM steps WHERE id IN (SELECT id FROM steps WHERE session = ? ORDER BY id LIMIT 100)
                         AND started_ms < ? AND status != 'running' RETURNING 1";
        let old_files = "SELECT name FROM files WHERE session = ? AND started_ms + coalesce(duration_ms, 0) < ?
                         AND (kind IN ('picture', 'passing') OR duration_ms IS NOT NULL)";
        for id in
            self.texts(query("SELECT id FROM sessions WHERE ended_ms IS NULL AND started_ms < ?").bind(cutoff)).await?
        {
            self.delete_in_batches(|| query(old_steps).bind(&id).bind(cutoff)).await?;
            self.remove_files(query(old_files).bind(&id).bind(cutoff)).await?;
        }
        let old_clips = query(
            "SELECT name FROM files CROSS JOIN sessions ON sessions.id = session
             WHERE kind = 'clip' AND files.started_ms + duration_ms < ?
                 AND (NOT ? OR ended_ms IS NULL OR version = archived_version)",
        );
        self.remove_files(old_clips.bind(clip_cutoff).bind(retention.has_archive)).await?;
        let old_keys = "DELETE FROM idempotency_keys
                        WHERE rowid IN (SELECT rowid FROM idempotency_keys WHERE started_ms < ? LIMIT 10) RETURNING 1";
        self.delete_in_batches(|| query(old_keys).bind(now_ms() - KEY_TTL_MS)).await?;
        let old_events = "DELETE FROM events WHERE id IN (SELECT id FROM events WHERE id <= ? LIMIT 500) RETURNING 1";
        let last_old_event = self.latest_event().await? - MAX_EVENTS;
        self.delete_in_batches(|| query(old_events).bind(last_old_event)).await?;

        while self.stored_bytes().await? > retention.max_bytes && self.evict_oldest(retention).await? {}
        let free_pages: i64 = self.read(query("PRAGMA freelist_count")).await?[0].get(0);
        for _ in 0..free_pages / 256 {
            self.write(query("PRAGMA incremental_vacuum(256)")).await?;
        }
        Ok(())
    }

    /// Keeps the newest `count` of the pictures that sessions without `record` were sent.
    pub async fn thin_passing_pictures(&self, count: u64) -> Result<()> {
        let beyond = query("SELECT name FROM files WHERE kind = 'passing' ORDER BY rank DESC LIMIT -1 OFFSET ?");
        self.remove_files(beyond.bind(count as i64)).await.map(drop)
    }

    pub async fn delete_session(&self, id: &str) -> Result<()> {
        self.write(query("UPDATE sessions SET is_deleted = 1 WHERE id = ?").bind(id)).await?;
        self.remove_files(query("SELECT name FROM files WHERE session = ?").bind(id)).await?;
        let steps = "DELETE FROM steps WHERE id IN (SELECT id FROM steps WHERE session = ? LIMIT 100) RETURNING 1";
        self.delete_in_batches(|| query(steps).bind(id)).await?;
        self.write(query("DELETE FROM events WHERE session = ? AND body IS NOT NULL").bind(id)).await?;
        self.write(query("DELETE FROM sessions WHERE id = ?").bind(id)).await.map(drop)
    }

    /// The database's pages in use, and all pictures and videos.
    pub async fn stored_bytes(&self) -> Result<u64> {
        Ok(self.database_bytes().await? + self.file_bytes().await?)
    }

    async fn database_bytes(&self) -> Result<u64> {
        let select = query(
            "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
        );
        Ok(self.read(select).await?[0].get(0))
    }

    async fn file_bytes(&self) -> Result<u64> {
        let growing: u64 = self.unfinished_videos().await?.iter().map(|name| self.size_of(name)).sum();
        Ok(self.read(query("SELECT coalesce(sum(bytes), 0) FROM files")).await?[0].get::<u64, _>(0) + growing)
    }

    /// False if nothing is left that can go. Finding the oldest and adding up the files each read whole tables, so one
    /// look serves for many deletions.
    async fn evict_oldest(&self, retention: Retention) -> Result<bool> {
        let candidates = query(
            "SELECT kind, id, CASE kind WHEN 'session' THEN (SELECT coalesce(sum(bytes), 0) FROM files WHERE session = oldest.id)
                                        ELSE bytes END FROM (
                 SELECT * FROM (SELECT 'session' AS kind, id, coalesce(imported_ms, ended_ms) AS at, 0 AS bytes FROM sessions
                     WHERE ended_ms IS NOT NULL AND is_deleted != 2 AND (NOT ?2 OR version = archived_version) ORDER BY at LIMIT ?1)
                 UNION ALL SELECT * FROM (SELECT 'step', session, steps.started_ms, 0 FROM steps
                     CROSS JOIN sessions ON sessions.id = session WHERE ended_ms IS NULL AND status != 'running' ORDER BY steps.id LIMIT ?1)
                 UNION ALL SELECT * FROM (SELECT 'file', name, files.started_ms, bytes FROM files
                     CROSS JOIN sessions ON sessions.id = session
                     WHERE ended_ms IS NULL AND (kind IN ('picture', 'passing') OR duration_ms IS NOT NULL) ORDER BY files.rank LIMIT ?1)
                 UNION ALL SELECT * FROM (SELECT 'answer', '', started_ms, 0 FROM idempotency_keys
                     WHERE answer IS NOT NULL ORDER BY started_ms LIMIT ?1)
                 ORDER BY at LIMIT ?1) AS oldest",
        );
        let step = "DELETE FROM steps WHERE id = (SELECT id FROM steps WHERE session = ? AND status != 'running' ORDER BY id LIMIT 1)";
        let answer = "UPDATE idempotency_keys SET answer = NULL
                      WHERE rowid = (SELECT rowid FROM idempotency_keys WHERE answer IS NOT NULL ORDER BY started_ms LIMIT 1)";
        // Events of deleted steps and sessions, which would fill a small store by themselves.
        let dead_events = "DELETE FROM events WHERE id IN (SELECT id FROM events ORDER BY id LIMIT 1000) AND (
                               (step IS NOT NULL AND NOT EXISTS (SELECT 1 FROM steps WHERE id = events.step))
                               OR (session IS NOT NULL AND NOT EXISTS (SELECT 1 FROM sessions WHERE id = events.session))
                           ) RETURNING 1";
        let mut candidates = self.read(candidates.bind(EVICTION_BATCH).bind(retention.has_archive)).await?;
        // Open sessions must not pay for the room that a backlog takes.
        if retention.has_archive && !self.read(query(ENDED_BACKLOG)).await?.is_empty() {
            candidates.retain(|oldest| oldest.get::<&str, _>(0) == "session");
        }
        let mut file_bytes = self.file_bytes().await?;
        self.delete_in_batches(|| query(dead_events)).await?;
        for oldest in &candidates {
            if self.database_bytes().await? + file_bytes <= retention.max_bytes {
                break;
            }
            let id: &str = oldest.get(1);
            match oldest.get(0) {
                "session" => self.delete_session(id).await?,
                "file" => self.remove_file(id).await?,
                "step" => _ = self.write(query(step).bind(id)).await?,
                _ => _ = self.write(query(answer)).await?,
            }
            file_bytes = file_bytes.saturating_sub(oldest.get(2));
        }
        self.delete_in_batches(|| query(dead_events)).await?;
        Ok(!candidates.is_empty())
    }

    pub(crate) async fn texts(&self, select: Statement<'_>) -> Result<Vec<String>> {
        Ok(self.read(select).await?.iter().map(|row| row.get(0)).collect())
    }

    async fn remove_files(&self, names: Statement<'_>) -> Result<()> {
        for name in self.texts(names).await? {
            self.remove_file(&name).await?;
        }
        Ok(())
    }

    /// Repeats `delete` until it returns no rows.
    async fn delete_in_batches<'a>(&self, delete: impl Fn() -> Statement<'a>) -> Result<()> {
        while !self.write(delete()).await?.is_empty() {}
        Ok(())
    }
}
