//! Reset, and the snapshots' routes.

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::Response;
use http::SAVED_AT_HEADER;
use http::answer::plain;
use http::body::Chunks;
use jiff::Timestamp;
use model::{Error, Result};
use protocol::cluster::{NewSnapshot, Reset, WasReset};
use serde_json::json;
use tokio_util::io::ReaderStream;

use crate::answer::summarised;
use crate::request::ApiRequest;

const CHUNK_BYTES: usize = 256 * 1024;

pub(crate) async fn reset(request: &ApiRequest, Reset { snapshot }: Reset) -> Result<Response> {
    request.machine().resets.reset(request.caller(), snapshot.as_deref()).await?;
    let done = WasReset { ok: true, snapshot, duration_ms: request.started.elapsed().as_millis() as u64 };
    Ok(summarised(&done, plain(&done)))
}

pub(crate) async fn save(request: &ApiRequest, NewSnapshot { name }: NewSnapshot) -> Result<Response> {
    let snapshot = request.machine().snapshots.save(&request.context, &name).await?;
    Ok(summarised(&snapshot, plain(&snapshot)))
}

pub(crate) async fn get(request: &ApiRequest) -> Result<Response> {
    let permit = request.open_stream()?;
    let (snapshot, archive) = request.machine().snapshots.open(request.id()).await?;
    let headers = [
        (CONTENT_TYPE, "application/gzip".into()),
        (CONTENT_LENGTH, snapshot.bytes.to_string()),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{}.tar.gz\"", request.id())),
    ];
    let body = Body::from_stream(ReaderStream::with_capacity(tokio::fs::File::from_std(archive), CHUNK_BYTES));
    Ok(request.streamed(summarised(json!({"bytes": snapshot.bytes}), (headers, body)), permit))
}

pub(crate) async fn put(request: &ApiRequest, body: Chunks) -> Result<Response> {
    let saved_at = request.header(SAVED_AT_HEADER).map(|time| time.parse::<Timestamp>()).transpose();
    let saved_at = saved_at.map_err(|error| Error::invalid(SAVED_AT_HEADER, error))?;
    let _permit = request.open_stream()?;
    let snapshot = request.machine().snapshots.upload(request.id(), saved_at, body.into_stream()).await?;
    Ok(summarised(&snapshot, plain(&snapshot)))
}
