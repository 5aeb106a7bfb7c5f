//! Links with a ticket in them.

use std::time::Duration;

use axum::response::Response;
use http::answer::plain;
use model::{Result, time_text};
use protocol::live::Ticket;

use crate::request::ApiRequest;
use crate::tickets::Opens;

/// The ticket goes after `link`, which is relative to the service's root.
pub(crate) fn issue_ticket(request: &ApiRequest, opens: Opens, seconds: u64, link: &str) -> Result<Response> {
    let (ticket, expires) = request.api.tickets.issue(&request.bearer, opens, Duration::from_secs(seconds))?;
    let path = format!("{link}ticket={ticket}");
    let url = format!("{}/{path}", root_url(request).trim_end_matches('/'));
    Ok(plain(Ticket { ticket, path, url, expires_at: time_text(expires) }))
}

/// Where the client reaches the service.
fn root_url(request: &ApiRequest) -> String {
    if let Some(url) = &request.api.pages.public_url {
        return url.to_string();
    }
    let scheme = request.header("x-forwarded-proto").unwrap_or("http".into());
    let host = request.header("x-forwarded-host").or(request.header("host")).unwrap_or_default();
    let prefix = request.header("x-forwarded-prefix").unwrap_or_default();
    format!("{scheme}://{host}{prefix}")
}
