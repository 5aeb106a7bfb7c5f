//! The events of all machines as one stream. Its events have no ids, since each machine counts for itself.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use axum::body::Body;
use axum::http::Request;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures::{StreamExt, stream};
use model::{Error, Result};
use serde_json::Map;
use sse_stream::SseStream;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::fleet::Fleet;
use crate::incoming::Incoming;
use crate::machine::{Machine, accepted};
use crate::search::{Refusals, ask_each};
use crate::state::State;

const MAX_QUEUED_EVENTS: usize = 64;
const MAX_EVENT_BYTES: usize = 8 << 20;
const RECONNECT_PAUSE: Duration = Duration::from_secs(1);

/// One machine's part of the stream.
struct Follower {
    name: String,
    last_id: Option<String>,
    events: mpsc::Sender<Event>,
}

pub(crate) async fn merge_events(state: &State, incoming: &Incoming) -> Result<Response> {
    // Connected before the answer, so that a client misses nothing that happens after it.
    let mut answers = ask_each(state.fleet.all(), |machine| async move {
        accepted(machine.send(incoming.get_as_caller(incoming.route.path())?).await?).await
    });
    let mut open = HashMap::new();
    let mut refusals = Refusals::default();
    while let Some((machine, answer)) = answers.next().await {
        match answer {
            Ok(response) => _ = open.insert(machine.name(), response),
            Err(error) => refusals.add(error),
        }
    }
    // With an archive the review page is of use without machines, and hears of those that come.
    if open.is_empty() && (state.config.archive.is_none() || state.fleet.does_any_answer()) {
        return Err(refusals.most_informative());
    }
    let request = incoming.get_as_caller(incoming.route.path())?.map(drop);
    let fleet = state.fleet.clone();
    let (events, mut merged) = mpsc::channel(MAX_QUEUED_EVENTS);
    tokio::spawn(follow_all(fleet, request, open, events));
    let merged = stream::poll_fn(move |context| merged.poll_recv(context));
    let events = stream::iter([Event::default().comment("")]).chain(merged).map(Ok::<_, Infallible>);
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response())
}

/// Keeps a follower on each machine that answers, until the client goes. `open` has the streams that are connected.
async fn follow_all(
    fleet: Arc<Fleet>,
    request: Request<()>,
    mut open: HashMap<String, Response>,
    events: mpsc::Sender<Event>,
) {
    // Dropping the set ends every follower.
    let mut followers = JoinSet::new();
    let mut idle = HashMap::new();
    let mut busy = HashSet::new();
    while !events.is_closed() {
        while let Some(Ok(Follower { name, last_id, .. })) = followers.try_join_next() {
            busy.remove(&name);
            idle.insert(name, last_id);
        }
        idle.retain(|name, _| fleet.find(name).is_some());
        for machine in fleet.all().into_iter().filter(|it| !it.is_lost() && busy.insert(it.name())) {
            let name = machine.name();
            let response = open.remove(&name);
            let last_id = idle.remove(&name).flatten();
            let follower = Follower { name, last_id, events: events.clone() };
            followers.spawn(follower.follow(machine, request.clone(), response));
        }
        tokio::select! {
            () = sleep(RECONNECT_PAUSE) => {}
            () = events.closed() => {}
        }
    }
}

impl Follower {
    /// Returns when the machine's stream ends, to be started again from where it was.
    async fn follow(mut self, machine: Arc<Machine>, request: Request<()>, open: Option<Response>) -> Self {
        let response = match open {
            Some(response) => Ok(response),
            None => self.connect(&machine, request).await,
        };
        if let Ok(response) = response {
            self.pass_on(response).await;
        }
        self
    }

    async fn connect(&self, machine: &Machine, mut request: Request<()>) -> Result<Response> {
        if let Some(id) = &self.last_id {
            request.headers_mut().insert("last-event-id", id.parse().map_err(Error::internal)?);
        }
        accepted(machine.send(request.map(|()| Body::empty())).await?).await
    }

    /// Returns when the machine's stream ends or fails, or the client has gone.
    async fn pass_on(&mut self, response: Response) -> Option<()> {
        // The parser has no bound of its own on what it buffers.
        let bytes_since_event = AtomicUsize::new(0);
        let chunks = response.into_body().into_data_stream().map(|chunk| {
            let chunk = chunk?;
            if bytes_since_event.fetch_add(chunk.len(), Relaxed) > MAX_EVENT_BYTES {
                return Err(axum::Error::new("an event is too large"));
            }
            Ok(chunk)
        });
        let mut events = SseStream::from_bytes_stream(chunks);
        loop {
            let event = events.next().await?.ok()?;
            bytes_since_event.store(0, Relaxed);
            if let Some(mut data) = event.data.and_then(|data| serde_json::from_str::<Map<_, _>>(&data).ok()) {
                data.insert("machine".into(), self.name.clone().into());
                let labelled = Event::default().event(event.event.unwrap_or_default()).json_data(data).ok()?;
                self.events.send(labelled).await.ok()?;
            }
            if event.id.is_some() {
                self.last_id = event.id;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many events are passed on, and the id to go on from.
    async fn follow_chunks(chunks: Vec<String>) -> (usize, Option<String>) {
        let (events, received) = mpsc::channel(MAX_QUEUED_EVENTS);
        let mut follower = Follower { name: "a".into(), last_id: None, events };
        let body = Body::from_stream(stream::iter(chunks).map(Ok::<_, Infallible>));
        follower.pass_on(Response::new(body)).await;
        (received.len(), follower.last_id)
    }

    #[tokio::test]
    async fn a_follower_goes_on_from_the_last_whole_event() {
        let chunks = ["id: 1\n\n:\n\nid: 2\nevent: step\nda", "ta: {}\n\nid: 3\nevent: step\ndata: {"];
        assert_eq!(follow_chunks(chunks.map(String::from).into()).await, (1, Some("2".into())));
        assert_eq!(follow_chunks(vec!["id: 7\n\n".into()]).await, (0, Some("7".into())));
    }

    #[tokio::test]
    async fn the_bound_is_on_each_event_and_not_on_the_stream() {
        let event = |id: u8, bytes| [format!("id: {id}\n: {}", "x".repeat(bytes)), "\ndata: {}\n\n".into()];
        let large = MAX_EVENT_BYTES * 3 / 4;
        let chunks = [event(1, large), event(2, large), event(3, MAX_EVENT_BYTES), event(4, 0)].concat();
        assert_eq!(follow_chunks(chunks).await, (2, Some("2".into())));
    }
}
