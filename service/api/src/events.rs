//! `/v1/events`. Each client reads the journal at its own pace.

use std::convert::Infallible;

use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures::{StreamExt, stream};
use http::answer::streamed;
use http::body::header;
use model::{Error, Result};
use protocol::history::EventsQuery;

use crate::handlers::Call;

impl Call {
    pub async fn events(&self) -> Result<Response> {
        let (journal, caller) = (self.engine().journal.clone(), self.context.caller.clone());
        let (EventsQuery { session }, permit) = (self.query()?, self.engine().open_stream(&caller)?);
        if let Some(id) = &session {
            journal.session(caller.confined_to(), id).await?;
        }
        let (changes, latest) = (journal.changes(), journal.latest_event().await?);
        let cursor = match header(&self.parts, "last-event-id") {
            Some(id) => {
                id.parse::<i64>().map_err(|_| Error::invalid("Last-Event-ID", "is not an event's id"))?.min(latest)
            }
            None => latest,
        };
        let batches = stream::unfold((journal, caller, session, cursor, changes), async |mut state| {
            let (journal, caller, session, cursor, changes) = &mut state;
            loop {
                changes.mark_unchanged();
                let events = journal.events(caller, session.as_deref(), cursor).await.ok()?;
                if !events.is_empty() {
                    return Some((stream::iter(events), state));
                }
                changes.changed().await.ok()?;
            }
        });
        let events = batches.flatten().map(|it| Event::default().id(it.id.to_string()).event(it.kind).data(it.body));
        // A client that reconnects before any event came still knows where it was.
        let events = stream::iter([Event::default().id(cursor.to_string())]).chain(events).map(Ok::<_, Infallible>);
        let response =
            ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response();
        Ok(streamed(response, permit, self.bearer.revoked.clone().cancelled_owned()))
    }
}
