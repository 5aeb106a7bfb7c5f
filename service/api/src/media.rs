//! Pictures and recordings.

use std::path::Path;
use std::sync::Arc;

use axum::body::Body;
use axum::http::header::{CONTENT_RANGE, RANGE};
use axum::http::{Request, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use http::answer::{plain, refusal};
use machine::VideoFile;
use model::{Code, Error, Result};
use protocol::history::{Frames, VideoFrame};
use protocol::live::{NewRecordingTicket, TicketQuery};
use tower_http::services::ServeFile;

use crate::links::issue_ticket;
use crate::request::ApiRequest;
use crate::tickets::{Opens, not_valid};

pub(crate) async fn picture(request: &ApiRequest) -> Result<Response> {
    let history = &request.machine().history;
    let session = history.session(request.caller(), request.id()).await?;
    let file = history.picture(&session, request.path.get("name").map_or("", String::as_str)).await?;
    serve(request, &file, ()).await
}

pub(crate) async fn recording(request: &ApiRequest) -> Result<Response> {
    request.query::<TicketQuery>()?;
    let file = match &request.ticket {
        Some(Opens::Recording { name, file }) if name == request.id() => {
            // It may have been deleted since the ticket was issued.
            request.machine().recordings.find(request.caller(), name).await?;
            file.clone()
        }
        Some(_) => return Err(not_valid()),
        None => video_file(request).await?,
    };
    serve(request, file.path(), file.clone()).await
}

pub(crate) async fn frames(request: &ApiRequest) -> Result<Response> {
    let wanted = request.query()?;
    let _permit = request.open_stream()?;
    let mut frames = Vec::new();
    for (time, image) in request.machine().recordings.frames(request.caller(), request.id(), wanted).await? {
        frames.push(VideoFrame { at_ms: time.as_millis() as u64, mime_type: image.mime_type, data: image.base64() });
    }
    Ok(plain(Frames { frames }))
}

pub(crate) async fn recording_ticket(request: &ApiRequest, wanted: NewRecordingTicket) -> Result<Response> {
    let opens = Opens::Recording { file: video_file(request).await?, name: request.id().into() };
    issue_ticket(request, opens, wanted.seconds(), &format!("v1/recordings/{}?", request.id()))
}

async fn video_file(request: &ApiRequest) -> Result<Arc<VideoFile>> {
    let recordings = &request.machine().recordings;
    let _permit = request.open_stream()?;
    let recording = recordings.find(request.caller(), request.id()).await?;
    recordings.file(&recording).await.map(Arc::new)
}

/// Keeps `kept` until the file has been sent.
async fn serve(request: &ApiRequest, file: &Path, kept: impl Send + 'static) -> Result<Response> {
    let permit = request.open_stream()?;
    let mut only_the_range = Request::new(());
    only_the_range.headers_mut().extend(request.parts.headers.get(RANGE).map(|range| (RANGE, range.clone())));
    let response = ServeFile::new(file).try_call(only_the_range).await.map_err(Error::internal)?;
    match response.status() {
        StatusCode::NOT_FOUND => Err(Code::NotFound
            .error("The file is no longer kept.")
            .remedy("It was deleted and can't be restored. Continue without it.")),
        StatusCode::RANGE_NOT_SATISFIABLE => {
            let size = response.headers().get(CONTENT_RANGE).map(|size| (CONTENT_RANGE, size.clone()));
            let refusal = refusal(Error::invalid("Range", "must be one range inside the file"));
            Ok((response.status(), AppendHeaders(size), refusal).into_response())
        }
        _ => Ok(request.streamed(response.map(Body::new), (permit, kept))),
    }
}
