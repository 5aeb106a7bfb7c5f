//! Who listens for the pointer's buttons and for keys. No script can see that, but DevTools can.

use model::{Call, Result};
use serde_json::json;

use crate::command::{Command, ObjectId};
use crate::events::text;
use crate::script::Frame;
use crate::{Element, Tab};

const PRESS_EVENTS: [&str; 2] = ["mousedown", "pointerdown"];
const RELEASE_EVENTS: [&str; 4] = ["click", "dblclick", "mouseup", "pointerup"];

pub(crate) struct Listener {
    /// DevTools' id of the element.
    pub node: i64,
    pub is_for_press: bool,
}

/// Those of the node `own` and of all that is inside it. This releases the handle.
pub(crate) async fn listeners_within(frame: &Frame, call: &Call, own: ObjectId) -> Result<Vec<Listener>> {
    // Asked through an isolated world's handle, Chromium's renderer crashes.
    let root = frame.in_main_world(call, own).await?;
    listeners_of(frame, call, root).await
}

pub(crate) async fn listeners_of_document(frame: &Frame, call: &Call) -> Result<Vec<Listener>> {
    if frame.owner.is_some() {
        return listeners_within(frame, call, frame.handle(call, "document", json!([])).await?).await;
    }
    // The main frame's own world is DevTools' default, which saves two round trips.
    let document = frame.ask(call, Command::new("Runtime.evaluate").with("expression", "document")).await?;
    listeners_of(frame, call, ObjectId::of(&document["result"])).await
}

/// `root` is a handle of the page's own world, which this releases.
async fn listeners_of(frame: &Frame, call: &Call, root: ObjectId) -> Result<Vec<Listener>> {
    let listing =
        Command::new("DOMDebugger.getEventListeners").with("objectId", &root).with("depth", -1).with("pierce", true);
    let listed = frame.ask(call, listing).await;
    frame.release(root);
    let listed = listed?;
    let listeners = listed["listeners"].as_array().into_iter().flatten().filter_map(|listener| {
        let is_for_press = PRESS_EVENTS.contains(&text(&listener["type"]));
        let node = listener["backendNodeId"].as_i64()?;
        (is_for_press || RELEASE_EVENTS.contains(&text(&listener["type"]))).then_some(Listener { node, is_for_press })
    });
    Ok(listeners.collect())
}

/// Whether a handler may get the keys for `field`, which has the focus.
pub(crate) async fn hears_keys(field: &Element, call: &Call) -> Result<bool> {
    if field.frame.owner.is_some() {
        return Ok(true);
    }
    may_hear(&field.frame, call, "keys").await
}

/// Whether a handler may have run for an edit of the main frame's focused field, or for the focus moving there.
pub(crate) async fn hears_edits(tab: &Tab, call: &Call) -> Result<bool> {
    may_hear(&tab.main_frame(call).await?, call, "edits").await
}

/// Whether a script of the main frame waits for the end of a running transition.
pub(crate) async fn hears_transitions(tab: &Tab, call: &Call) -> Result<bool> {
    may_hear(&tab.main_frame(call).await?, call, "transitions").await
}

async fn may_hear(frame: &Frame, call: &Call, question: &str) -> Result<bool> {
    let script = format!("{}.{question}()", include_str!("../page/hears.js").trim_end_matches([';', '\n']));
    let asking = Command::new("Runtime.evaluate").with("expression", script);
    let asking = asking.with("includeCommandLineAPI", true).with("silent", true);
    Ok(frame.ask(call, asking).await?["result"]["value"] != false)
}
