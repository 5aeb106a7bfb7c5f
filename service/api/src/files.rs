//! The files route, which streams in both directions.

use axum::body::Body;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::Response;
use http::answer::plain;
use http::body::Chunks;
use jiff::Timestamp;
use machine::{FolderEntry, Opened};
use model::Result;
use protocol::resources::{Deleted, FileEntry, FileQuery, Listing, Stored};
use serde_json::json;
use tokio::io::AsyncReadExt;
use tokio_util::io::ReaderStream;

use crate::answer::summarised;
use crate::request::ApiRequest;

const CHUNK_BYTES: usize = 256 * 1024;

pub(crate) async fn get(request: &ApiRequest) -> Result<Response> {
    let query: FileQuery = request.query()?;
    let permit = request.open_stream()?;
    match request.machine().files.open(&query.path, query.offset.unwrap_or(0)).await? {
        Opened::File { file, size } => {
            // A file that grows meanwhile is sent as long as it was.
            let chunks = ReaderStream::with_capacity(file.take(size), CHUNK_BYTES);
            let headers = [(CONTENT_TYPE, "application/octet-stream".into()), (CONTENT_LENGTH, size.to_string())];
            let response = summarised(json!({"size": size}), (headers, Body::from_stream(chunks)));
            Ok(request.streamed(response, permit))
        }
        Opened::Folder { path, entries, more } => {
            let entries = entries.into_iter().map(describe).collect();
            Ok(plain(Listing { path: path.to_string_lossy().into(), entries, truncated: more }))
        }
    }
}

pub(crate) async fn put(request: &ApiRequest, mut body: Chunks) -> Result<Response> {
    let files = &request.machine().files;
    let query: FileQuery = request.query()?;
    let _permit = request.open_stream()?;
    body.check_size()?;
    let mut upload = files.create(&request.context, &query.path).await?;
    while let Some(chunk) = body.next().await? {
        upload.write(&chunk).await?;
    }
    let path = files.commit(&request.context, &query.path, upload).await?;
    let stored = Stored { path: path.to_string_lossy().into(), size: body.total };
    Ok(summarised(&stored, plain(&stored)))
}

pub(crate) async fn delete(request: &ApiRequest) -> Result<Response> {
    let query: FileQuery = request.query()?;
    let _permit = request.open_stream()?;
    let path = request.machine().files.delete(&request.context, &query.path, query.recursive == Some(true)).await?;
    Ok(plain(Deleted { path: path.to_string_lossy().into(), deleted: true }))
}

fn describe(FolderEntry { name, kind, size, modified }: FolderEntry) -> FileEntry {
    FileEntry { name, kind, size, modified_at: Timestamp::try_from(modified).unwrap_or_default().to_string() }
}
