//! Reset, and the snapshots' routes.

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::Response;
use jiff::Timestamp;
use model::{Code, Error, Result};
use protocol::cluster::{NewSnapshot, Reset, Snapshot, SnapshotList, WasReset};
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio_util::io::ReaderStream;

use crate::answer::{plain, streamed, summarised};
use crate::body::Chunks;
use crate::handlers::Call;

impl Call {
    pub async fn reset(&self, Reset { snapshot }: Reset) -> Result<Response> {
        self.api.reset(&self.context, snapshot.clone()).await?;
        let done = WasReset { ok: true, snapshot, duration_ms: self.started.elapsed().as_millis() as u64 };
        Ok(summarised(&done, plain(&done)))
    }

    pub fn snapshots(&self) -> SnapshotList {
        let each = self.engine().host.snapshots().into_iter().map(|stored| Snapshot {
            name: stored.name,
            bytes: stored.bytes,
            saved_at: journal::time_text(Timestamp::try_from(stored.saved).unwrap_or_default()),
        });
        SnapshotList { snapshots: each.collect() }
    }

    fn describe_snapshot(&self, name: &str) -> Result<Response> {
        let snapshot = self.snapshots().snapshots.into_iter().find(|snapshot| snapshot.name == name);
        let snapshot = snapshot.ok_or_else(|| Code::Conflict.error("It was deleted as soon as it was stored."))?;
        Ok(summarised(&snapshot, plain(&snapshot)))
    }

    pub async fn save_snapshot(&self, NewSnapshot { name }: NewSnapshot) -> Result<Response> {
        self.engine().save_snapshot(&name).await?;
        self.describe_snapshot(&name)
    }

    pub fn get_snapshot(&self) -> Result<Response> {
        let (permit, file) =
            (self.engine().open_stream(&self.context.caller)?, self.engine().host.open_snapshot("name", self.id())?);
        let size = file.metadata().map_err(Error::internal)?.len();
        let headers = [
            (CONTENT_TYPE, "application/gzip".into()),
            (CONTENT_LENGTH, size.to_string()),
            (CONTENT_DISPOSITION, format!("attachment; filename=\"{}.tar.gz\"", self.id())),
        ];
        let body = Body::from_stream(ReaderStream::with_capacity(tokio::fs::File::from_std(file), 256 * 1024));
        Ok(streamed(
            summarised(json!({"bytes": size}), (headers, body)),
            permit,
            self.bearer.revoked.clone().cancelled_owned(),
        ))
    }

    pub async fn put_snapshot(&self, mut body: Chunks) -> Result<Response> {
        let engine = self.engine();
        let (_permit, draft) = (engine.open_stream(&self.context.caller)?, engine.draft_snapshot(self.id())?);
        let no_room = |error| Code::TooLarge.error(format!("The snapshot can't be stored: {error}."));
        let mut file = tokio::fs::File::from_std(draft.as_file().try_clone().map_err(Error::internal)?);
        while let Some(chunk) = body.next().await? {
            file.write_all(&chunk).await.map_err(no_room)?;
        }
        file.flush().await.map_err(no_room)?;
        engine.host.adopt_snapshot(self.id(), draft, engine.config.limits.max_snapshot_bytes).await?;
        self.describe_snapshot(self.id())
    }
}
