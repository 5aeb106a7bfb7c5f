//! Reading a request's body and query, within limits.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use axum::extract::Query;
use axum::http::Uri;
use axum::http::request::Parts;
use futures::{Stream, StreamExt, stream};
use model::{Code, Error, Result};
use parking_lot::Mutex;
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::time::timeout;

/// How long a client may stay silent in the middle of a body.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
/// How long the rest of a refused body is read and thrown away.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(5);

/// A body's chunks, up to a total.
pub struct Chunks {
    stream: Option<BodyDataStream>,
    announced: u64,
    limit: u64,
    pub total: u64,
    digest: Option<Arc<Mutex<Sha256>>>,
}

impl Chunks {
    pub fn new(body: Body, limit: u64) -> Self {
        Self {
            announced: body.size_hint().lower(),
            stream: Some(body.into_data_stream()),
            limit,
            total: 0,
            digest: None,
        }
    }

    /// Feeds `digest` what is read from now on.
    pub fn digest(&mut self, digest: Sha256) -> Arc<Mutex<Sha256>> {
        self.digest.insert(Arc::new(digest.into())).clone()
    }

    /// For a reader that feeds the digest itself.
    pub fn take_digest(&mut self) -> Option<Arc<Mutex<Sha256>>> {
        self.digest.take()
    }

    pub async fn rest(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.next().await? {
            bytes.extend(chunk);
        }
        Ok(bytes)
    }

    /// Reads it all now, and gives it from memory afterwards.
    pub async fn buffer(&mut self) -> Result<Bytes> {
        let bytes = Bytes::from(self.rest().await?);
        *self = Self::new(bytes.clone().into(), self.limit);
        Ok(bytes)
    }

    pub fn into_stream(self) -> impl Stream<Item = Result<Bytes>> {
        stream::try_unfold(self, async |mut chunks| Ok(chunks.next().await?.map(|chunk| (chunk, chunks))))
    }

    pub fn check_size(&self) -> Result<()> {
        if self.total.max(self.announced) <= self.limit { Ok(()) } else { Err(too_large("body", self.limit)) }
    }

    pub async fn next(&mut self) -> Result<Option<Bytes>> {
        self.check_size()?;
        let Some(stream) = &mut self.stream else { return Ok(None) };
        let chunk = timeout(IDLE_TIMEOUT, stream.next())
            .await
            .map_err(|_| Error::invalid("body", "timed out before all of it arrived"))?;
        let chunk = chunk.transpose().map_err(|error| Error::invalid("body", format!("was cut off: {error}")))?;
        match &chunk {
            Some(chunk) => {
                self.total += chunk.len() as u64;
                if let Some(digest) = &self.digest {
                    digest.lock().update(chunk);
                }
            }
            None => self.stream = None,
        }
        self.check_size().map(|()| chunk)
    }
}

/// Many clients read the answer only after they have sent everything, and would see a reset in place of the refusal.
impl Drop for Chunks {
    fn drop(&mut self) {
        if let Some(mut rest) = self.stream.take().filter(|rest| !rest.is_end_stream()) {
            tokio::spawn(timeout(DRAIN_TIMEOUT, async move { while let Some(Ok(_)) = rest.next().await {} }));
        }
    }
}

pub fn too_large(field: &str, limit: u64) -> Error {
    let message = format!("{field}: it is larger than the cap of {limit} bytes.");
    Code::TooLarge.error(message).detail("field", field).detail("limit", limit)
}

/// Whatever the content type says, so that a bare `curl -d` works. No body is an empty object.
pub async fn json(mut chunks: Chunks) -> Result<Value> {
    json_of("body", &chunks.rest().await?)
}

pub fn json_of(field: &str, bytes: &[u8]) -> Result<Value> {
    match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes) {
        [] => Ok(serde_json::json!({})),
        text => {
            serde_json::from_slice(text).map_err(|error| Error::invalid(field, format!("is not valid JSON: {error}")))
        }
    }
}

pub fn parameters(uri: &Uri) -> Result<Vec<(String, String)>> {
    Query::try_from_uri(uri).map(|Query(parameters)| parameters).map_err(|error| Error::invalid("query", error))
}

/// An empty one counts as absent.
pub fn header(parts: &Parts, name: &str) -> Option<String> {
    parts
        .headers
        .get(name)
        .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
        .filter(|value| !value.is_empty())
}

fn has_content_type(parts: &Parts, content_type: &str) -> bool {
    header(parts, "content-type").is_some_and(|given| given.to_ascii_lowercase().starts_with(content_type))
}

/// Whether a request for a replay brings an exported session, and not only JSON.
pub fn has_export(parts: &Parts) -> bool {
    has_content_type(parts, "application/zip")
        || has_content_type(parts, "application/octet-stream")
        || is_a_form(parts)
}

pub fn is_a_form(parts: &Parts) -> bool {
    has_content_type(parts, "multipart/form-data")
}
