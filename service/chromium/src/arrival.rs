//! Who got the input, as the guards of `page/arrival.js` report it.

use std::time::Duration;

use async_trait::async_trait;
use futures::future::join_all;
use model::driver::ArrivalCheck;
use model::{Arrival, Call, Expected, Miss, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::listeners::listeners_within;
use crate::script::Frame;
use crate::state::State;
use crate::{Element, Tab, prompts};

pub(crate) const ARRIVAL_BINDING: &str = "deskhandArrival";
/// A frame that is hung must not hold up input that is for another.
const OTHER_FRAME_LIMIT: Duration = Duration::from_millis(100);
/// The page has acknowledged the input by then, so this is only for its reports to come through.
const REPORT_LIMIT: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Event {
    Key,
    /// The press has arrived, and the release is due.
    Pressed,
    /// The click is on its way to the element. If no more is heard, a listener has taken it, and may have acted on it.
    Dispatched,
    Arrived,
    /// The first press was for another element, and was stopped.
    Stopped,
    /// The press arrived, and the release was for another element and was stopped.
    Slipped,
    /// Some of the input arrived, and the rest was for another element and was stopped.
    Missed,
}

#[derive(Clone, Deserialize)]
struct Report {
    guard: u64,
    what: Event,
    by: Option<String>,
}

/// What the latest guard has reported. Acts take turns, so there is one at a time.
#[derive(Clone, Default)]
pub(crate) struct Arrivals {
    guard: u64,
    keys: usize,
    latest: Option<Report>,
}

impl Arrivals {
    pub fn record(&mut self, report: &str) {
        match serde_json::from_str::<Report>(report) {
            Ok(report) if report.guard != self.guard => {}
            Ok(Report { what: Event::Key, .. }) => self.keys += 1,
            Ok(report) if !self.is_decided() => self.latest = Some(report),
            _ => {}
        }
    }

    fn is_decided(&self) -> bool {
        self.latest.as_ref().is_some_and(|report| !matches!(report.what, Event::Pressed | Event::Dispatched))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AfterPress {
    shows: bool,
    needs_click: bool,
}

/// Dropping it ends the guards.
struct Guards {
    tab: Tab,
    /// The element's, if there is one.
    own: Option<Frame>,
    others: Vec<Frame>,
    /// How many keys are expected, if it is for keys.
    keys: Option<usize>,
    /// Whether input that no frame reports is known to have gone nowhere.
    is_conclusive: bool,
}

fn key_options(count: usize, guarded: usize, may_advance: bool) -> (Value, Option<usize>) {
    (json!({"kind": "keys", "guarded": guarded, "mayAdvance": may_advance}), Some(count))
}

/// Without an element, nothing is stopped and keys are only counted.
pub(crate) async fn expect(
    tab: &Tab,
    call: &Call,
    element: Option<&Element>,
    input: Expected,
) -> Result<Box<dyn ArrivalCheck>> {
    // A field that is full or refuses the text may get no event for an insertion.
    let is_conclusive = element.is_some() && !matches!(input, Expected::Hover | Expected::Insertion);
    let (options, keys) = match input {
        Expected::Hover => (json!({"kind": "hover"}), None),
        Expected::Press => (json!({"kind": "click"}), None),
        Expected::Clicks(clicks) => {
            let option_text = element.and_then(|element| element.option_text.as_deref());
            (json!({"kind": "click", "clicks": clicks, "optionText": option_text}), None)
        }
        Expected::Insertion => (json!({"kind": "keys", "guarded": 1, "isInsertion": true}), None),
        Expected::Keys { count, guarded } => key_options(count, guarded, false),
        Expected::Text(text) => {
            let first_line = text.iter().position(|character| character.is_control()).map_or(text.len(), |at| at + 1);
            key_options(text.len(), first_line, true)
        }
    };
    // A frame can't know how many keys went to another before the focus came to it.
    let mut for_others = options.clone();
    if keys.is_some_and(|count| options["guarded"] != count) {
        for_others["guarded"] = 0.into();
    }
    let number = tab.browser.0.state.borrow().arrivals.guard + 1;
    tab.browser.0.state.send_modify(|state| state.arrivals = Arrivals { guard: number, ..Arrivals::default() });

    let own = element.map(|element| element.frame.clone());
    let mut others = tab.frames();
    others.retain(|frame| own.as_ref().is_none_or(|own| own.world != frame.world));
    let guards = Guards { tab: tab.clone(), own, others, keys, is_conclusive };
    let soon = call.within(OTHER_FRAME_LIMIT);
    let in_others = guards
        .others
        .iter()
        .map(|frame| frame.run::<bool>(&soon, "startGuard", json!([null, null, number, for_others])));
    let in_own = async {
        match element {
            Some(element) => element.run(call, "startGuard", &[json!(element.part), number.into(), options]).await,
            None => Ok(true),
        }
    };
    let (is_observable, _) = tokio::join!(in_own, join_all(in_others));
    if is_observable? {
        return Ok(Box::new(guards));
    }
    guards.end(&guards.others, call).await;
    Ok(Box::new(()))
}

impl Guards {
    fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.own.iter().chain(&self.others)
    }

    /// Input can overtake a message to the page, so a guard that would stop it has to be seen to end.
    async fn end(&self, frames: impl IntoIterator<Item = &Frame>, call: &Call) {
        let soon = call.within(OTHER_FRAME_LIMIT);
        join_all(frames.into_iter().map(|frame| frame.run::<()>(&soon, "endGuard", json!([])))).await;
    }

    /// An acknowledgement can overtake the reports, but a frame's answer can't.
    async fn reports(&self, call: &Call) -> Arrivals {
        let is_whole =
            |state: &State| state.arrivals.is_decided() || self.keys.is_some_and(|count| state.arrivals.keys >= count);
        let soon = call.within(REPORT_LIMIT);
        tokio::select! {
            biased;
            _ = self.tab.browser.wait_for(&soon, "", |state| is_whole(state).then_some(())) => {}
            () = async {
                let answers = join_all(self.frames().map(|frame| frame.run::<()>(&soon, "ping", json!([])))).await;
                if answers.iter().any(Result::is_err) {
                    soon.pause(OTHER_FRAME_LIMIT).await.ok();
                }
            } => {}
        }
        self.tab.browser.0.state.borrow().arrivals.clone()
    }

    /// The element got the press, and no click. That is enough for one that listens only for the press.
    async fn after_a_lone_press(&self, call: &Call, frame: &Frame, received_by: Option<String>) -> Result<Arrival> {
        let after: AfterPress = frame.run(call, "afterPress", json!([])).await?;
        let listeners = listeners_within(frame, call, frame.handle(call, "guarded", json!([])).await?).await?;
        let hears_press = listeners.iter().any(|listener| listener.is_for_press);
        let needs_click = after.needs_click || listeners.iter().any(|listener| !listener.is_for_press);
        Ok(if hears_press && !needs_click {
            Arrival::Seen
        } else if after.shows || (needs_click && !hears_press) {
            Arrival::Missed(Miss { received_by, was_stopped: true })
        } else {
            // It has gone, which may be just what its press was meant to do.
            Arrival::Unobserved
        })
    }

    async fn arrival(&self, call: &Call) -> Arrival {
        let Arrivals { keys, latest, .. } = self.reports(call).await;
        let Some(Report { what, by, .. }) = latest else {
            return match self.keys {
                Some(count) if keys >= count => Arrival::Seen,
                // The rest may have gone to a picker of the browser's, or to the next document.
                Some(_) if keys > 0 || prompts::blocking(&self.tab, call).await.is_ok_and(|it| it.is_none()) => {
                    Arrival::Unobserved
                }
                _ => self.nowhere(call).await,
            };
        };
        match (what, &self.own) {
            (Event::Stopped, _) => Arrival::Missed(Miss { received_by: by, was_stopped: true }),
            (Event::Missed, _) => Arrival::Missed(Miss { received_by: by, was_stopped: false }),
            (Event::Pressed | Event::Slipped, Some(frame)) => {
                self.after_a_lone_press(&call.within(REPORT_LIMIT), frame, by).await.unwrap_or(Arrival::Unobserved)
            }
            (Event::Dispatched, _) => Arrival::Unobserved,
            _ => Arrival::Seen,
        }
    }

    async fn nowhere(&self, call: &Call) -> Arrival {
        let prompt = prompts::blocking(&self.tab, call).await.ok().flatten();
        // A document that has gone may have taken its last report with it.
        let is_alive = |frame: &Frame| self.tab.read(|tab| tab.worlds.values().any(|world| *world == frame.world));
        let has_stayed = self.own.as_ref().and_then(is_alive) == Some(true) && self.tab.check().is_ok();
        if prompt.is_none() && !(self.is_conclusive && has_stayed) {
            return Arrival::Unobserved;
        }
        Arrival::Missed(Miss { received_by: prompt.map(|prompt| format!("the {prompt}")), was_stopped: false })
    }
}

#[async_trait]
impl ArrivalCheck for Guards {
    async fn finish(self: Box<Self>, call: &Call) -> Arrival {
        let arrival = self.arrival(call).await;
        // The element's own guard stops nothing more once all has arrived.
        self.end(self.own.iter().filter(|_| arrival != Arrival::Seen).chain(&self.others), call).await;
        arrival
    }
}

impl Drop for Guards {
    fn drop(&mut self) {
        self.frames().for_each(|frame| frame.tell("endGuard"));
    }
}
