//! Pictures and videos. A file's row is written before the file, so that none is ever left unknown.

use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use model::text::quote;
use model::{Code, Error, Result};
use protocol::args::VideoFormat;
use protocol::history::{NewestFirst, Recording, RecordingList};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, query};

use crate::{DEFAULT_PAGE_SIZE, Journal, cursor, next_page, session_is_gone, time_of, unwritable};

pub(crate) const PICTURES: &str = "pictures";
pub(crate) const RECORDINGS: &str = "recordings";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Of a recorded session, and kept as long as that is.
    Picture,
    /// Returned to another session. Only the machine's newest are kept.
    Temporary,
    /// Of a whole recorded session.
    SessionVideo,
    /// What `record` wrote.
    Clip,
}

impl FileKind {
    /// As the database stores it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Picture => "picture",
            Self::Temporary => "passing",
            Self::SessionVideo => "film",
            Self::Clip => "clip",
        }
    }
}

impl Journal {
    /// `name` must come from the journal, or be made by the service.
    pub fn path_of(&self, name: &str) -> PathBuf {
        self.folder.join(if format_of(name).is_some() { RECORDINGS } else { PICTURES }).join(name)
    }

    /// Lists a file that is about to be written.
    pub async fn add_file(&self, name: &str, kind: FileKind, session: &str, bytes: usize) -> Result<()> {
        let insert = query(
            "INSERT INTO files (name, kind, session, started_ms, bytes)
             SELECT ?1, ?2, id, ?4, ?5 FROM sessions WHERE id = ?3 AND NOT is_deleted RETURNING 1",
        );
        self.count_new_bytes(bytes);
        let insert = insert.bind(name).bind(kind.name()).bind(session).bind(crate::now_ms()).bind(bytes as i64);
        self.write(insert).await?.first().map(drop).ok_or_else(session_is_gone)
    }

    pub async fn add_picture(
        &self,
        name: &str,
        kind: FileKind,
        session: &str,
        bytes: impl AsRef<[u8]> + Send + 'static,
    ) -> Result<()> {
        self.add_file(name, kind, session, bytes.as_ref().len()).await?;
        let path = self.path_of(name);
        let write = move || {
            std::fs::File::options().write(true).create_new(true).mode(0o600).open(path)?.write_all(bytes.as_ref())
        };
        let written = tokio::task::spawn_blocking(write).await.map_err(Error::internal)?;
        if written.is_err() {
            self.remove_file(name).await?;
        }
        written.map_err(unwritable)
    }

    pub async fn remove_file(&self, name: &str) -> Result<()> {
        tokio::fs::remove_file(self.path_of(name)).await.ok();
        let name = name.to_owned();
        self.write_or_defer(Box::new(move || query("DELETE FROM files WHERE name = ?").bind(name.clone()))).await
    }

    pub async fn picture(&self, session: &str, name: &str) -> Result<PathBuf> {
        let select = query("SELECT 1 FROM files WHERE name = ? AND session = ? AND kind IN ('picture', 'passing')");
        if self.read(select.bind(name).bind(session)).await?.is_empty() {
            return Err(Code::NotFound
                .error(format!("There is no picture or attachment {}, or it is no longer kept.", quote(name))));
        }
        Ok(self.path_of(name))
    }

    /// `at` is the moment of its first frame.
    pub async fn begin_video(&self, name: &str, at: Timestamp) -> Result<()> {
        self.write(query("UPDATE files SET started_ms = ? WHERE name = ?").bind(at.as_millisecond()).bind(name))
            .await
            .map(drop)
    }

    pub async fn end_video(&self, name: &str, duration: Duration, cut_short: Option<&str>) -> Result<()> {
        let bytes = self.size_of(name);
        let name = name.to_owned();
        let cut_short = cut_short.map(String::from);
        self.count_new_bytes(bytes as usize);
        let update = move || {
            let update = query("UPDATE files SET duration_ms = ?, bytes = ?, cut_short = ? WHERE name = ?");
            update.bind(duration.as_millis() as i64).bind(bytes as i64).bind(cut_short.clone()).bind(name.clone())
        };
        self.write_or_defer(Box::new(update)).await
    }

    pub async fn unfinished_videos(&self) -> Result<Vec<String>> {
        let select = query("SELECT name FROM files WHERE kind IN ('film', 'clip') AND duration_ms IS NULL");
        Ok(self.read(select).await?.iter().map(|row| row.get(0)).collect())
    }

    pub async fn recording(&self, owner: Option<&str>, name: &str) -> Result<Recording> {
        let select = query(
            "SELECT files.* FROM files JOIN sessions ON sessions.id = session
             WHERE name = ? AND kind IN ('film', 'clip') AND coalesce(?, owner) IN (owner, leased_by) AND NOT is_deleted",
        );
        let found = self.read(select.bind(name).bind(owner)).await?.first().map(|row| self.describe(row));
        found.ok_or_else(|| {
            Code::NotFound.error(format!("There is no recording {}, or it is no longer kept.", quote(name)))
        })
    }

    pub async fn recordings(&self, owner: Option<&str>, page: &NewestFirst) -> Result<RecordingList> {
        let limit = page.limit.unwrap_or(DEFAULT_PAGE_SIZE);
        let before = cursor("before", page.before.as_deref())?;
        let select = query(
            "SELECT files.* FROM files INDEXED BY files_by_kind JOIN sessions ON sessions.id = session
             WHERE kind IN ('film', 'clip') AND files.rank < ? AND coalesce(?, owner) IN (owner, leased_by) AND NOT is_deleted
             ORDER BY files.rank DESC LIMIT ?",
        );
        let mut rows = self.read(select.bind(before.unwrap_or(i64::MAX)).bind(owner).bind(limit + 1)).await?;
        let next = next_page(&mut rows, limit);
        Ok(RecordingList { recordings: rows.iter().map(|row| self.describe(row)).collect(), next })
    }

    pub async fn videos_of(&self, session: &str, kind: FileKind) -> Result<Vec<Recording>> {
        let select = query("SELECT * FROM files WHERE session = ? AND kind = ? ORDER BY rank");
        Ok(self.read(select.bind(session).bind(kind.name())).await?.iter().map(|row| self.describe(row)).collect())
    }

    /// The size of a token's pictures and videos.
    pub async fn bytes_of(&self, owner: &str) -> Result<u64> {
        let select =
            query("SELECT coalesce(sum(bytes), 0) FROM files JOIN sessions ON sessions.id = session WHERE owner = ?");
        Ok(self.read(select.bind(owner)).await?[0].get(0))
    }

    pub(crate) fn size_of(&self, name: &str) -> u64 {
        self.path_of(name).metadata().map_or(0, |file| file.len())
    }

    fn describe(&self, row: &SqliteRow) -> Recording {
        let name: String = row.get("name");
        Recording {
            url: format!("/v1/recordings/{name}"),
            session: row.get("session"),
            format: format_of(&name).unwrap_or_default(),
            started_at: time_of(row.get("started_ms")),
            duration_ms: row.get("duration_ms"),
            bytes: self.size_of(&name),
            cut_short: row.get("cut_short"),
            name,
        }
    }
}

fn format_of(name: &str) -> Option<VideoFormat> {
    [VideoFormat::Webm, VideoFormat::Mp4].into_iter().find(|format| name.ends_with(format.extension()))
}
