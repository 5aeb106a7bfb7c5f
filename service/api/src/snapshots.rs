//! Reset, and the snapshots' routes.

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::Response;
use host::{OpenSnapshot, StoredSnapshot};
use http::SAVED_AT_HEADER;
use http::answer::{plain, streamed};
use http::body::{Chunks, header};
use jiff::Timestamp;
use model::{Code, Error, Result};
use protocol::cluster::{NewSnapshot, Reset, Snapshot, SnapshotList, WasReset};
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio_util::io::ReaderStream;

use crate::answer::summarised;
use crate::handlers::Call;

impl Call {
    pub async fn reset(&self, Reset { snapshot }: Reset) -> Result<Response> {
        self.engine().host.check_resettable()?;
        self.api.reset(&self.context, self.engine().open_snapshot(snapshot.as_deref()).await?).await?;
        let done = WasReset { ok: true, snapshot, duration_ms: self.started.elapsed().as_millis() as u64 };
        Ok(summarised(&done, plain(&done)))
    }

    pub async fn snapshots(&self) -> SnapshotList {
        let mut snapshots = Vec::new();
        for name in self.engine().host.snapshot_names() {
            snapshots.extend(self.snapshot(&name).await);
        }
        SnapshotList { snapshots }
    }

    async fn snapshot(&self, name: &str) -> Option<Snapshot> {
        let StoredSnapshot { name, bytes, saved, digest } =
            self.engine().host.open_snapshot("name", name).await.ok()?.info;
        Some(Snapshot {
            name,
            bytes,
            saved_at: journal::time_text(Timestamp::try_from(saved).unwrap_or_default()),
            digest,
        })
    }

    async fn describe_snapshot(&self, name: &str) -> Result<Response> {
        let snapshot = self.snapshot(name).await;
        let snapshot = snapshot.ok_or_else(|| Code::Conflict.error("It was deleted as soon as it was stored."))?;
        Ok(summarised(&snapshot, plain(&snapshot)))
    }

    pub async fn save_snapshot(&self, NewSnapshot { name }: NewSnapshot) -> Result<Response> {
        self.engine().save_snapshot(&self.context, &name).await?;
        self.describe_snapshot(&name).await
    }

    pub async fn get_snapshot(&self) -> Result<Response> {
        let permit = self.engine().open_stream(&self.context.caller)?;
        let OpenSnapshot { archive: file, info } = self.engine().host.open_snapshot("name", self.id()).await?;
        let size = info.bytes;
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
        let saved = header(&self.parts, SAVED_AT_HEADER).map(|time| time.parse::<Timestamp>()).transpose();
        let saved = saved.map_err(|error| Error::invalid(SAVED_AT_HEADER, error))?.map(Into::into);
        let (_permit, draft) = (engine.open_stream(&self.context.caller)?, engine.draft_snapshot(self.id())?);
        let no_room = |error| Code::TooLarge.error(format!("The snapshot can't be stored: {error}."));
        let mut file = tokio::fs::File::from_std(draft.as_file().try_clone().map_err(Error::internal)?);
        while let Some(chunk) = body.next().await? {
            file.write_all(&chunk).await.map_err(no_room)?;
        }
        file.flush().await.map_err(no_room)?;
        engine.host.adopt_snapshot(self.id(), draft, engine.config.limits.max_snapshot_bytes, saved).await?;
        self.describe_snapshot(self.id()).await
    }
}
