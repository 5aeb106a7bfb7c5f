//! An archived session's files, one by one or as an export.

use std::io::Read;
use std::sync::Arc;

use archive::{Archive, Record};
use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::{ACCEPT_RANGES, CONTENT_LENGTH, CONTENT_RANGE, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use http::answer::refusal;
use http_range_header::parse_range_header;
use model::text::quote;
use model::{Code, Error, Result};
use protocol::history::{SessionInfo, StepList, StepsQuery};
use tokio::runtime::Handle;
use tokio::sync::OwnedSemaphorePermit;
use tokio_util::io::{StreamReader, SyncIoBridge};

use crate::incoming::Incoming;

/// Takes `Range`, by which a player seeks.
pub(super) async fn serve_file(
    archive: &Archive,
    record: &Record,
    name: &str,
    incoming: &Incoming,
) -> Result<Response> {
    let lacking = || Code::NotFound.error(format!("The archive has no file {} of this session.", quote(name)));
    let file = archive.sessions.file(record, name).await?.ok_or_else(lacking)?;
    let size = file.bytes;
    let kind = mime_guess::from_path(name).first_or_octet_stream().to_string();
    let headers = [(CONTENT_TYPE, kind), (ACCEPT_RANGES, "bytes".into())];
    let Some(asked) = incoming.header("range") else {
        return Ok((headers, [(CONTENT_LENGTH, size)], Body::from_stream(file.read(None).await?)).into_response());
    };
    let ranges = parse_range_header(&asked).and_then(|ranges| ranges.validate(size)).unwrap_or_default();
    let [range] = &ranges[..] else {
        let refusal = refusal(Error::invalid("Range", "must be one range inside the file"));
        return Ok(
            (StatusCode::RANGE_NOT_SATISFIABLE, [(CONTENT_RANGE, format!("bytes */{size}"))], refusal).into_response()
        );
    };
    let (first, last) = range.clone().into_inner();
    let part =
        [(CONTENT_RANGE, format!("bytes {first}-{last}/{size}")), (CONTENT_LENGTH, (last + 1 - first).to_string())];
    let body = Body::from_stream(file.read(Some(first..last + 1)).await?);
    Ok((StatusCode::PARTIAL_CONTENT, headers, part, body).into_response())
}

pub(super) struct Export {
    pub archive: Arc<Archive>,
    pub record: Record,
    pub _permit: OwnedSemaphorePermit,
}

impl export::Source for Export {
    fn session(&self) -> &SessionInfo {
        &self.record.session
    }

    fn videos(&self) -> Vec<String> {
        self.record.videos().map(|video| video.name.clone()).collect()
    }

    fn steps(&self, page: &StepsQuery) -> Result<StepList> {
        Handle::current().block_on(self.archive.sessions.steps(&self.record, page))
    }

    fn open(&self, name: &str) -> Result<Option<impl Read>> {
        Handle::current().block_on(async {
            let Some(file) = self.archive.sessions.file(&self.record, name).await? else { return Ok(None) };
            Ok(Some(SyncIoBridge::new(StreamReader::new(file.read(None).await?))))
        })
    }
}
