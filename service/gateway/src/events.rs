//! The events of all machines as one stream. Its events have no ids, since each machine counts for itself.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::http::Request;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures::{StreamExt, TryStreamExt, stream};
use model::{Error, Result};
use serde_json::{Map, Value};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::StreamReader;

use crate::call::Call;
use crate::machine::{Machine, accepted};
use crate::search::{Refusals, ask_each};

const EVENTS_AHEAD: usize = 64;
const LONGEST_LINE_BYTES: usize = 8 << 20;
const RECONNECT_PAUSE: Duration = Duration::from_secs(1);

/// One machine's part of the stream.
struct Follower {
    name: String,
    last_id: Option<String>,
    events: mpsc::Sender<Event>,
}

impl Call {
    pub async fn merge_events(&self) -> Result<Response> {
        // Connected before the answer, so that a client misses nothing that happens after it.
        let mut answers = ask_each(self.gateway.fleet.all(), |machine| async move {
            accepted(machine.send(self.question(self.route.path())?).await?).await
        });
        let (mut open, mut refusals) = (HashMap::new(), Refusals::default());
        while let Some((machine, answer)) = answers.next().await {
            answer.map_or_else(|error| refusals.add(error), |response| drop(open.insert(machine.name(), response)));
        }
        if open.is_empty() {
            return Err(refusals.most_telling());
        }
        let (question, fleet) = (self.question(self.route.path())?.map(drop), self.gateway.fleet.clone());
        let (events, mut merged) = mpsc::channel(EVENTS_AHEAD);
        tokio::spawn(async move {
            // Dropping the set ends every follower.
            let (mut followers, mut idle, mut busy) = (JoinSet::new(), HashMap::new(), HashSet::new());
            while !events.is_closed() {
                while let Some(Ok(Follower { name, last_id, .. })) = followers.try_join_next() {
                    busy.remove(&name);
                    idle.insert(name, last_id);
                }
                idle.retain(|name, _| fleet.find(name).is_some());
                for machine in fleet.all().into_iter().filter(|it| !it.is_lost() && busy.insert(it.name())) {
                    let name = machine.name();
                    let (response, last_id) = (open.remove(&name), idle.remove(&name).flatten());
                    let follower = Follower { name, last_id, events: events.clone() };
                    followers.spawn(follower.follow(machine, question.clone(), response));
                }
                tokio::select! {
                    () = sleep(RECONNECT_PAUSE) => {}
                    () = events.closed() => {}
                }
            }
        });
        let merged = stream::poll_fn(move |context| merged.poll_recv(context));
        let events = stream::iter([Event::default().comment("")]).chain(merged).map(Ok::<_, Infallible>);
        Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response())
    }
}

impl Follower {
    /// Returns when the machine's stream ends, to be started again from where it was.
    async fn follow(mut self, machine: Arc<Machine>, question: Request<()>, open: Option<Response>) -> Self {
        let response = match open {
            Some(response) => Ok(response),
            None => self.connect(&machine, question).await,
        };
        if let Ok(response) = response {
            self.pass_on(response).await;
        }
        self
    }

    async fn connect(&self, machine: &Machine, mut question: Request<()>) -> Result<Response> {
        if let Some(id) = &self.last_id {
            question.headers_mut().insert("last-event-id", id.parse().map_err(Error::internal)?);
        }
        accepted(machine.send(question.map(|()| Body::empty())).await?).await
    }

    async fn pass_on(&mut self, response: Response) -> Option<()> {
        let bytes = StreamReader::new(response.into_body().into_data_stream().map_err(std::io::Error::other));
        let mut lines = FramedRead::new(bytes, LinesCodec::new_with_max_length(LONGEST_LINE_BYTES));
        let (mut id, mut kind, mut data) = (None, String::new(), None::<Map<String, Value>>);
        loop {
            match lines.next().await?.ok()?.split_once(':').map(|(field, value)| (field, value.trim())) {
                Some(("id", value)) => id = Some(value.to_owned()),
                Some(("event", value)) => kind = value.replace('\r', ""),
                Some(("data", value)) => data = serde_json::from_str(value).ok(),
                Some(_) => {}
                None => {
                    if let Some(mut data) = data.take() {
                        data.insert("machine".into(), self.name.clone().into());
                        self.events.send(Event::default().event(&kind).json_data(data).ok()?).await.ok()?;
                    }
                    self.last_id = id.take().or(self.last_id.take());
                }
            }
        }
    }
}
