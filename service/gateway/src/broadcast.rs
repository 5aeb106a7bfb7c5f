//! Calls that go to every machine: storing and deleting a snapshot or a secret, and revoking a token.

use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::response::Response;
use futures::future::join_all;
use futures::{StreamExt, stream};
use http::answer::plain;
use http::body::Chunks;
use model::text::counted;
use model::{Code, Error, Result};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::incoming::Incoming;
use crate::machine::read_json;
use crate::search::Refusals;
use crate::state::State;

const MAX_QUEUED_CHUNKS: usize = 8;
/// How long one machine may hold up the others.
const STALL_TIMEOUT: Duration = Duration::from_secs(30);

/// None is the body's proper end.
type Feed = mpsc::Sender<Option<Bytes>>;

pub(crate) async fn send_to_all(state: &State, incoming: &Incoming, upload: Option<Chunks>) -> Result<Response> {
    let machines = state.fleet.all();
    let is_upload = upload.is_some();
    let (feeds, bodies): (Vec<_>, Vec<_>) = machines.iter().map(|_| fed_body()).unzip();
    let sends = machines.iter().zip(bodies).map(|(machine, body)| async move {
        let mut request = incoming.copy_for_any(if is_upload { body } else { Body::empty() })?;
        if is_upload {
            incoming.announce_length(&mut request);
        }
        read_json::<Value>(machine.send(request).await?).await
    });
    let (fed, answers) = tokio::join!(feed_all(upload, feeds), join_all(sends));
    fed?;

    let mut done = Vec::new();
    let mut failed = Vec::new();
    let mut result = None;
    let mut refusals = Refusals::default();
    for (machine, answer) in machines.iter().zip(answers) {
        match answer {
            Ok(answer) => {
                done.push(machine.name());
                result = Some(answer);
            }
            Err(error) if error.code == Code::NotFound => refusals.add(error),
            Err(error) => {
                failed.push(json!({"machine": machine.name(), "error": error}));
                refusals.add(error);
            }
        }
    }
    match result {
        Some(mut result @ Value::Object(_)) if failed.is_empty() => {
            result["machines"] = json!(done);
            Ok(plain(result))
        }
        Some(_) => {
            let message =
                format!("The call succeeded on {}, and failed on {}.", counted(done.len(), "machine"), failed.len());
            let error = Code::Unavailable.error(message).remedy("See details.failed, and send it again.");
            Err(error.detail("component", "machine").detail("machines", done).detail("failed", failed))
        }
        None => Err(refusals.most_informative()),
    }
}

/// A feed that is dropped early fails the body, so that no machine takes a part for the whole.
fn fed_body() -> (Feed, Body) {
    let (feed, chunks) = mpsc::channel(MAX_QUEUED_CHUNKS);
    let chunks = stream::unfold(chunks, async |mut chunks| match chunks.recv().await {
        Some(chunk) => Some((Ok(chunk?), chunks)),
        None => Some((Err(Error::invalid("body", "was cut off")), chunks)),
    });
    (feed, Body::from_stream(chunks.fuse()))
}

async fn feed_all(upload: Option<Chunks>, mut feeds: Vec<Feed>) -> Result<()> {
    let Some(mut upload) = upload else { return Ok(()) };
    while !feeds.is_empty() {
        let chunk = &upload.next().await?;
        let sends = feeds.into_iter().map(|feed| async move {
            feed.send_timeout(chunk.clone(), STALL_TIMEOUT).await.ok().filter(|()| chunk.is_some()).map(|()| feed)
        });
        feeds = join_all(sends).await.into_iter().flatten().collect();
    }
    Ok(())
}
