//! Links with a ticket in them.

use std::time::Duration;

use axum::response::Response;
use http::answer::plain;
use model::Result;

use crate::request::ApiRequest;
use crate::tickets::Opens;

/// The ticket goes after `link`, which is relative to the service's root.
pub(crate) fn issue_ticket(request: &ApiRequest, opens: Opens, seconds: u64, link: &str) -> Result<Response> {
    let (ticket, expires) = request.api.tickets.issue(&request.bearer, opens, Duration::from_secs(seconds))?;
    Ok(plain(request.api.pages.link_with_ticket(&request.parts, link, ticket, expires)))
}
