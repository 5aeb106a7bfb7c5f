//! `/v1/events`.

use std::convert::Infallible;

use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures::{StreamExt, stream};
use model::{Error, Result};
use protocol::history::EventsQuery;

use crate::request::ApiRequest;

pub(crate) async fn stream(request: &ApiRequest) -> Result<Response> {
    let history = &request.machine().history;
    let EventsQuery { session } = request.query()?;
    let permit = request.open_stream()?;
    if let Some(id) = &session {
        history.session(request.caller(), id).await?;
    }
    let latest = history.latest_event().await?;
    let cursor = match request.header("last-event-id") {
        Some(id) => id.parse::<i64>().map_err(|_| Error::invalid("Last-Event-ID", "is not an event's id"))?.min(latest),
        None => latest,
    };
    let events = history.events(request.caller().clone(), session, cursor);
    let events = events.map(|event| Event::default().id(event.id.to_string()).event(event.kind).data(event.body));
    // A client that reconnects before any event came still knows where it was.
    let events = stream::iter([Event::default().id(cursor.to_string())]).chain(events).map(Ok::<_, Infallible>);
    let response = ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default()));
    Ok(request.streamed(response.into_response(), permit))
}
