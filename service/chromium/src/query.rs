//! Finding elements, in every frame.

use futures::FutureExt;
use futures::future::{BoxFuture, try_join_all};
use model::text::{quote, ranked};
use model::{Call, Error, MAX_SELECTOR_MATCHES, Observed, Point, Presence, Reach, Result};
use serde::Deserialize;
use serde_json::json;

use crate::script::{Frame, gone, silent_frame};
use crate::tree::Extent;
use crate::{Element, Tab};

type Matches = Observed<Vec<(Element, Presence)>>;

#[derive(Deserialize)]
struct Found {
    matches: Vec<Match>,
    frames: Vec<Continuation>,
}

#[derive(Deserialize)]
struct Match {
    id: u64,
    description: String,
    presence: Presence,
}

#[derive(Deserialize)]
struct Continuation {
    id: u64,
    parts: Vec<String>,
    presence: Presence,
}

/// An element, which may be a frame to go on in.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Hit {
    id: u64,
    description: String,
    inner: Option<Point>,
    #[serde(default)]
    is_frame: bool,
}

/// `thorough` also finds a closed shadow root that an ordinary element gained after an earlier search.
pub(crate) async fn query(tab: &Tab, call: &Call, selector: &str, thorough: bool) -> Result<Matches> {
    let parts: Vec<String> = selector.split(">>>").map(|part| part.trim().into()).collect();
    let mut found = tab.on_main_frame(call, |frame| search(call.clone(), frame, parts.clone(), thorough)).await?;
    let mut seen = std::collections::HashSet::new();
    found.value.retain(|(element, _)| seen.insert((element.frame.world.unique_id.clone(), element.id)));
    Ok(found)
}

/// Selectors that match something in the main frame, and look most like `selector`.
pub(crate) async fn similar_selectors(tab: &Tab, call: &Call, selector: &str, count: usize) -> Result<Vec<String>> {
    let selectors: Vec<String> = tab.run(call, "selectors", json!([])).await?;
    Ok(ranked(selector, selectors, |selector| selector, count))
}

pub(crate) async fn element_at(tab: &Tab, call: &Call, mut point: Point) -> Result<Element> {
    let mut frame = tab.main_frame(call).await?;
    loop {
        frame.open_closed_roots(call, None, Some(&Extent::IN_VIEW)).await?;
        let hit: Hit = frame.run::<Option<_>>(call, "at", json!([point])).await?.ok_or_else(gone)?;
        let child = if hit.inner.is_some() { frame.child(call, hit.id).await? } else { None };
        match child.zip(hit.inner) {
            Some(inside) => (frame, point) = inside,
            None => return Ok(Element::new(frame, hit.id, hit.description)),
        }
    }
}

/// False while the keys go to the address bar or to one of the browser's own prompts.
pub(crate) async fn has_focus(tab: &Tab, call: &Call) -> Result<bool> {
    tab.run(call, "hasFocus", json!([])).await
}

pub(crate) async fn focused(tab: &Tab, call: &Call) -> Result<Option<Element>> {
    let mut frame = tab.main_frame(call).await?;
    while let Some(hit) = frame.run::<Option<Hit>>(call, "focused", json!([])).await? {
        match if hit.is_frame { frame.child(call, hit.id).await? } else { None } {
            Some(child) => frame = child,
            None => return Ok(Some(Element::new(frame, hit.id, hit.description))),
        }
    }
    Ok(None)
}

fn search(call: Call, frame: Frame, parts: Vec<String>, thorough: bool) -> BoxFuture<'static, Result<Matches>> {
    async move {
        frame.open_closed_roots(&call, thorough.then_some(Reach::Everything), None).await?;
        let found: Option<Found> = frame.run(&call, "query", json!([parts, MAX_SELECTOR_MATCHES])).await?;
        let found = found
            .ok_or_else(|| Error::invalid("selector", format!("{} is not valid CSS", quote(&parts.join(" >>> ")))))?;
        let inside = found.frames.into_iter().map(|next| {
            frame.read_child(&call, next.id, move |call, child| async move {
                let mut matches = search(call, child, next.parts, thorough).await?;
                for (_, presence) in &mut matches.value {
                    *presence = next.presence.min(*presence);
                }
                Ok(matches)
            })
        });
        let inside = try_join_all(inside).await?;
        let own = found.matches.into_iter().map(|it| (Element::new(frame.clone(), it.id, it.description), it.presence));
        let mut all: Matches = Observed::complete(own.collect());
        for matches in inside {
            let matches = matches.unwrap_or_else(|| silent_frame(Vec::new()));
            all.value.extend(matches.value);
            all.gap = all.gap.or(matches.gap);
        }
        Ok(all)
    }
    .boxed()
}
