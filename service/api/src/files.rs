//! The files route, which streams in both directions.

use axum::body::Body;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::Response;
use host::{Entry, Opened};
use http::answer::{plain, streamed};
use http::body::Chunks;
use jiff::Timestamp;
use model::Result;
use protocol::resources::{Deleted, FileEntry, FileQuery, Listing, Stored};
use serde_json::json;
use tokio::io::AsyncReadExt;
use tokio_util::io::ReaderStream;

use crate::answer::summarised;
use crate::handlers::Call;

const CHUNK_BYTES: usize = 256 * 1024;

impl Call {
    fn file_query(&self) -> Result<(FileQuery, engine::Permit)> {
        Ok((self.query()?, self.engine().open_stream(&self.context.caller)?))
    }

    pub async fn get_file(&self) -> Result<Response> {
        let ((query, permit), limit) = (self.file_query()?, self.engine().config.limits.max_entries as usize);
        match self.engine().host.open(&query.path, query.offset.unwrap_or(0) as usize, limit).await? {
            Opened::File { file, size } => {
                // A file that grows meanwhile is sent as long as it was.
                let chunks = ReaderStream::with_capacity(file.take(size), CHUNK_BYTES);
                let headers = [(CONTENT_TYPE, "application/octet-stream".into()), (CONTENT_LENGTH, size.to_string())];
                let response = summarised(json!({"size": size}), (headers, Body::from_stream(chunks)));
                Ok(streamed(response, permit, self.bearer.revoked.clone().cancelled_owned()))
            }
            Opened::Folder { path, entries, more } => {
                let entries = entries.into_iter().map(describe).collect();
                Ok(plain(Listing { path: path.to_string_lossy().into(), entries, truncated: more }))
            }
        }
    }

    pub async fn put_file(&self, mut body: Chunks) -> Result<Response> {
        let (query, _permit) = self.file_query()?;
        let permit = || self.engine().permit_file_change(&self.context, "put_file", &query.path);
        body.check_size()?;
        permit().await?;
        let mut upload = self.engine().host.create(&query.path).await?;
        while let Some(chunk) = body.next().await? {
            upload.write(&chunk).await?;
        }
        permit().await?;
        let stored = Stored { path: upload.commit().await?.to_string_lossy().into(), size: body.total };
        Ok(summarised(&stored, plain(&stored)))
    }

    pub async fn delete_file(&self) -> Result<Response> {
        let (query, _permit) = self.file_query()?;
        self.engine().permit_file_change(&self.context, "delete_file", &query.path).await?;
        let path = self.engine().host.delete(&query.path, query.recursive == Some(true)).await?;
        Ok(plain(Deleted { path: path.to_string_lossy().into(), deleted: true }))
    }
}

fn describe(Entry { name, kind, size, modified }: Entry) -> FileEntry {
    FileEntry { name, kind, size, modified_at: Timestamp::try_from(modified).unwrap_or_default().to_string() }
}
