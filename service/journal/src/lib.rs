//! Sessions, their steps and their files, on disk.
//!
//! A commit is handed to the kernel before its call returns, so it outlives the process. It reaches the disk within
//! about a second.

mod archiving;
mod events;
mod files;
mod imports;
mod keys;
mod sessions;
mod steps;
mod sweep;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::VecDeque;
use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use jiff::Timestamp;
use model::{Code, Error, Result, time_text};
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::query::Query;
use sqlx::sqlite::{
    SqliteArguments, SqliteAutoVacuum, SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteRow,
    SqliteSynchronous,
};
use sqlx::{ConnectOptions, SqlStr, Sqlite, SqliteConnection, SqlitePool};
use tokio::sync::{Mutex, watch};
use tokio::time::timeout;

pub use archiving::Unarchived;
pub use events::Event;
pub use files::FileKind;
pub use imports::Import;
pub use keys::Claim;
pub use sessions::{OpenSession, SessionInUse};
pub use sweep::Retention;

/// A released one is never edited: a change is a further file.
const MIGRATIONS: [&str; 3] = [
    include_str!("../migrations/1-first.sql"),
    include_str!("../migrations/2-scores-and-imports.sql"),
    include_str!("../migrations/3-leases-and-archive.sql"),
];
const WRITE_TIMEOUT: Duration = Duration::from_secs(5);

const DEFAULT_PAGE_SIZE: u32 = 100;
const MAX_PENDING_WRITES: usize = 256;

type Statement<'a> = Query<'a, Sqlite, SqliteArguments>;
type PendingWrite = Box<dyn Fn() -> Statement<'static> + Send + Sync>;

pub struct Journal {
    folder: PathBuf,
    writer: Mutex<SqliteConnection>,
    readers: SqlitePool,
    /// Changes with each write that may have made an event.
    written: watch::Sender<()>,
    /// Roughly how much has been stored since the last sweep.
    new_bytes: AtomicU64,
    /// Writes that failed and that `flush` tries again, such as the end of a step. Oldest first.
    pending: Mutex<VecDeque<PendingWrite>>,
    pending_answers: Mutex<keys::PendingAnswers>,
}

impl Journal {
    /// Opens or makes the journal in `folder`, and marks what the last run left unfinished.
    pub async fn open(folder: &Path) -> Result<Self> {
        let file = folder.join("journal.sqlite");
        for part in [files::PICTURES, files::RECORDINGS] {
            DirBuilder::new().recursive(true).mode(0o700).create(folder.join(part)).map_err(unwritable)?;
        }
        // SQLite gives its other files this one's mode.
        std::fs::File::options().append(true).create(true).mode(0o600).open(&file).map_err(unwritable)?;
        let options = SqliteConnectOptions::new()
            .filename(file)
            .synchronous(SqliteSynchronous::Normal)
            .busy_timeout(Duration::from_secs(2))
            .disable_statement_logging();
        let for_writing =
            options.clone().auto_vacuum(SqliteAutoVacuum::Incremental).journal_mode(SqliteJournalMode::Wal);
        // Checkpoints wait for the disk, so they are left to `flush` unless it falls far behind.
        let for_writing = for_writing.pragma("wal_autocheckpoint", "20000").pragma("journal_size_limit", "8000000");
        let mut writer = for_writing.pragma("secure_delete", "fast").connect().await.map_err(unwritable)?;
        migrator().run(&mut writer).await.map_err(|error| match error {
            MigrateError::VersionMissing(_) => unwritable("it is from a newer deskhand"),
            error => unwritable(error),
        })?;
        let readers =
            SqlitePoolOptions::new().max_connections(4).acquire_timeout(WRITE_TIMEOUT).test_before_acquire(false);
        let journal = Self {
            folder: folder.into(),
            writer: writer.into(),
            readers: readers.connect_lazy_with(options),
            written: watch::Sender::default(),
            new_bytes: AtomicU64::default(),
            pending: Mutex::default(),
            pending_answers: Mutex::default(),
        };
        journal.mark_interrupted_steps().await?;
        Import::abandon_all(&journal).await?;
        Ok(journal)
    }

    /// Changes after each write.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.written.subscribe()
    }

    /// Moves what has been committed into the database proper, and to the disk. Then writes what is pending.
    pub async fn flush(&self) -> Result<()> {
        self.read(sqlx::query("PRAGMA wal_checkpoint(PASSIVE)")).await.ok();
        loop {
            let Some(statement) = self.pending.lock().await.pop_front() else { break };
            self.write_or_defer(statement).await?;
        }
        self.write_pending_answers().await
    }

    /// If it fails, `flush` tries again. So the statement must do no harm when it runs twice.
    async fn write_or_defer(&self, statement: PendingWrite) -> Result<()> {
        let written = self.write(statement()).await.map(drop);
        if written.is_err() {
            let mut pending = self.pending.lock().await;
            pending.push_back(statement);
            pending.truncate(MAX_PENDING_WRITES);
        }
        written
    }

    /// Returns the statement's rows.
    async fn write(&self, statement: Statement<'_>) -> Result<Vec<SqliteRow>> {
        let written = timeout(WRITE_TIMEOUT, async { statement.fetch_all(&mut *self.writer.lock().await).await }).await;
        self.written.send_replace(());
        written.map_err(|_| unwritable("the disk does not answer"))?.map_err(unwritable)
    }

    async fn read(&self, statement: Statement<'_>) -> Result<Vec<SqliteRow>> {
        statement.fetch_all(&self.readers).await.map_err(unreadable)
    }

    fn count_new_bytes(&self, bytes: usize) {
        self.new_bytes.fetch_add(bytes as u64, Relaxed);
    }
}

fn migrator() -> Migrator {
    let migration =
        |(version, sql)| Migration::new(version, "".into(), MigrationType::Simple, SqlStr::from_static(sql), false);
    Migrator::with_migrations((1..).zip(MIGRATIONS).map(migration).collect())
}

fn unwritable(cause: impl std::fmt::Display) -> Error {
    Code::Unavailable
        .error(format!("The journal can't be written: {cause}."))
        .remedy("Tell the user. The data folder needs free space, and no other program may lock it.")
        .detail("component", "journal")
}

fn session_is_gone() -> Error {
    Code::NotFound.error("The session has been deleted.").remedy("Start another with POST /v1/sessions.")
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Code::Unavailable.error(format!("The journal can't be read: {cause}.")).detail("component", "journal")
}

fn now_ms() -> i64 {
    Timestamp::now().as_millisecond()
}

fn time_of(milliseconds: i64) -> String {
    time_text(Timestamp::from_millisecond(milliseconds).unwrap_or_default())
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("keys are strings")
}

fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(unreadable)
}

/// A page's `next`, as a client sent it back.
fn cursor(field: &str, text: Option<&str>) -> Result<Option<i64>> {
    text.map(|text| text.parse().map_err(|_| Error::invalid(field, "is not an id from an earlier reply of this route")))
        .transpose()
}

/// A page's query asks for one row more than `limit`. This drops that row, and returns `next` if there was one.
fn next_page(rows: &mut Vec<SqliteRow>, limit: u32) -> Option<String> {
    use sqlx::Row;
    let has_more = rows.len() > limit as usize;
    rows.truncate(limit as usize);
    rows.last().filter(|_| has_more).map(|row| row.get::<i64, _>("rank").to_string())
}
