//! Pictures and recordings.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::http::header::{CONTENT_RANGE, RANGE};
use axum::http::{Request, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use http::answer::{plain, refusal, streamed};
use http::body::header;
use model::{Code, Error, Result};
use protocol::history::{Frames, VideoFrame};
use protocol::live::{NewRecordingTicket, Ticket, TicketQuery};
use tower_http::services::ServeFile;

use crate::handlers::Call;
use crate::tickets::{Opens, not_valid};

impl Call {
    pub async fn picture(&self) -> Result<Response> {
        let (engine, name) = (self.engine(), self.path.get("name").map_or("", String::as_str));
        engine.journal.session(self.context.caller.confined_to(), self.id()).await?;
        engine.ledger.await_pictures().await;
        self.serve(&engine.journal.picture(self.id(), name).await?, ()).await
    }

    pub async fn recording(&self) -> Result<Response> {
        self.query::<TicketQuery>()?;
        let file = match &self.ticket {
            Some(Opens::Recording { name, file }) if name == self.id() => {
                self.find_recording().await.map(|_| file.clone())?
            }
            Some(_) => return Err(not_valid()),
            None => self.video_file().await?,
        };
        self.serve(file.path(), file.clone()).await
    }

    async fn find_recording(&self) -> Result<protocol::history::Recording> {
        self.engine().journal.recording(self.context.caller.confined_to(), self.id()).await
    }

    async fn video_file(&self) -> Result<Arc<engine::VideoFile>> {
        let _permit = self.engine().open_stream(&self.context.caller)?;
        self.engine().video_file(&self.find_recording().await?).await.map(Arc::new)
    }

    async fn serve(&self, file: &Path, kept: impl Send + 'static) -> Result<Response> {
        let (permit, mut request) = (self.engine().open_stream(&self.context.caller)?, Request::new(()));
        request.headers_mut().extend(self.parts.headers.get(RANGE).map(|range| (RANGE, range.clone())));
        let response = ServeFile::new(file).try_call(request).await.map_err(Error::internal)?;
        match response.status() {
            StatusCode::NOT_FOUND => Err(Code::NotFound.error("The file is no longer kept.")),
            StatusCode::RANGE_NOT_SATISFIABLE => {
                let size = response.headers().get(CONTENT_RANGE).map(|size| (CONTENT_RANGE, size.clone()));
                let refusal = refusal(Error::invalid("Range", "must be one range inside the file"));
                Ok((response.status(), AppendHeaders(size), refusal).into_response())
            }
            _ => Ok(streamed(response.map(Body::new), (permit, kept), self.bearer.revoked.clone().cancelled_owned())),
        }
    }

    pub async fn frames(&self) -> Result<Response> {
        let frames = self.engine().frames(&self.context.caller, self.id(), self.query()?).await?;
        let each = frames.into_iter().map(|(at, image)| VideoFrame {
            at_ms: at.as_millis() as u64,
            mime_type: image.mime_type,
            data: image.base64(),
        });
        Ok(plain(Frames { frames: each.collect() }))
    }

    pub async fn recording_ticket(&self, wanted: NewRecordingTicket) -> Result<Response> {
        let opens = Opens::Recording { file: self.video_file().await?, name: self.id().into() };
        self.issue_ticket(opens, wanted.ttl_seconds.unwrap_or(600), &format!("v1/recordings/{}?", self.id()))
    }

    /// The ticket goes after `link`.
    pub fn issue_ticket(&self, opens: Opens, seconds: u64, link: &str) -> Result<Response> {
        let (ticket, expires) = self.api.tickets.issue(&self.bearer, opens, Duration::from_secs(seconds))?;
        let said = |name| header(&self.parts, name);
        let root = self.api.config.public_url.as_ref().map_or_else(
            || {
                let (scheme, host) = (said("x-forwarded-proto"), said("x-forwarded-host").or(said("host")));
                format!(
                    "{}://{}{}",
                    scheme.as_deref().unwrap_or("http"),
                    host.unwrap_or_default(),
                    said("x-forwarded-prefix").unwrap_or_default()
                )
            },
            ToString::to_string,
        );
        let path = format!("{link}ticket={ticket}");
        let url = format!("{}/{path}", root.trim_end_matches('/'));
        Ok(plain(Ticket { ticket, path, url, expires_at: journal::time_text(expires) }))
    }
}
