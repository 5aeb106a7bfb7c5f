//! The five rules: a refusal sent nothing, a success sent everything, no key stays down, each step is journalled once,
//! and no password is stored.

use std::time::Duration;

use deskhand_engine::Reply;
use fake::{Event, EventKind};
use model::{Button, Chord, Code, Control, Error, Input, Point};
use protocol::history::{Status, Step, StepKind};
use serde_json::Value;

use super::Tally;
use super::scene::{OLD_PASSWORD, Scene};
use crate::journal::Record;

type Verdict = Result<(), String>;

/// The one that `mouse_down` presses, which may stay down from one call to the next.
const HELD_BUTTON: Control = Control::Button(Button::Middle);

pub struct Checker<'a> {
    scene: &'a Scene,
    tally: &'a mut Tally,
    passwords: Vec<String>,
    may_hold_button: bool,
}

impl<'a> Checker<'a> {
    pub fn new(scene: &'a Scene, tally: &'a mut Tally) -> Self {
        Self { scene, tally, passwords: vec![OLD_PASSWORD.into()], may_hold_button: false }
    }

    pub fn count(&mut self, outcome: impl Into<String>) {
        *self.tally.entry(outcome.into()).or_default() += 1;
    }

    /// `reply` is `None` if the client left, and then the journal's word is checked in its place.
    pub fn check_call(&mut self, body: &Value, reply: Option<&Reply>) -> Verdict {
        let events = self.scene.rig.world.take_events();
        let (records, strays) = self.scene.rig.journal.take_records();
        let (own, steps) = check_journalled_once(&records, &strays, reply)?;
        let refusal = Error::unavailable("journal");
        let error = match (reply, own.ends.first()) {
            (Some(reply), _) => reply.error.as_ref(),
            (None, Some(end)) => end.error.as_ref(),
            (None, None) => Some(&refusal),
        };
        if reply.is_none() {
            self.count("a client left");
        }
        match body["steps"].as_array() {
            Some(bodies) => self.check_batch(bodies, &steps, error, &events)?,
            None => self.check_action(body, own.ends.first(), error, &events)?,
        }
        self.check_nothing_stays_down()?;
        self.check_no_password_is_stored()
    }

    /// Even the button of a `mouse_down` is let go in time.
    pub async fn check_the_end(&mut self) -> Verdict {
        if std::mem::take(&mut self.may_hold_button) {
            tokio::time::sleep(Duration::from_millis(self.scene.rig.services.config.limits.max_hold_ms + 1000)).await;
        }
        self.check_nothing_stays_down()
    }

    fn check_batch(&mut self, bodies: &[Value], steps: &[&Record], error: Option<&Error>, events: &[Event]) -> Verdict {
        let mut checked = 0;
        let mut completed = 0;
        for (body, record) in bodies.iter().zip(steps) {
            let Some(end) = record.ends.first() else { continue };
            check_nothing_sent(&events[checked..record.events.start])?;
            self.check_action(body, Some(end), end.error.as_ref(), &events[record.events.clone()])?;
            checked = record.events.end;
            completed += usize::from(end.error.is_none());
        }
        check_nothing_sent(&events[checked..])?;
        match error {
            None if steps.len() < bodies.len() => {
                return Err(format!("A success did not send everything: {} steps of the batch ran.", steps.len()));
            }
            None => self.count("ok: batch"),
            Some(_) if completed > 0 => self.count("a batch failed after a step"),
            Some(_) => {}
        }
        Ok(())
    }

    fn check_action(
        &mut self,
        body: &Value,
        stored: Option<&Step>,
        error: Option<&Error>,
        events: &[Event],
    ) -> Verdict {
        let action = body["action"].as_str().expect("an action");
        match error {
            Some(error) if error.code == Code::Internal => return Err(format!("The engine failed: {error}")),
            Some(error) if error.has_sent() => {
                self.count(format!("sent: {}", error.code.name()));
                if action == "drag" && count(events, Input::Up(Control::Button(Button::Left))) > 0 {
                    self.count("a failed act let go");
                }
            }
            Some(error) => {
                self.count(format!("unsent: {}", error.code.name()));
                check_nothing_sent(events)?;
            }
            None => {
                self.count(format!("ok: {action}"));
                self.may_hold_button |= action == "mouse_down";
                if !has_sent_everything(body, events) {
                    return Err(format!("A success did not send everything: {body} sent {}.", listed(events)));
                }
            }
        }
        self.note_passwords(body, events);
        let Some(stored) = stored else { return Ok(()) };
        if action == "type" && stored.request["text"].is_string() {
            self.count("ordinary text was stored");
        }
        let first_key = events.iter().find(|event| event.key().is_some());
        if body["key"] == "x" && stored.request["key"] == "x" && first_key.is_some_and(|it| it.is_in_password_field) {
            return Err("A password is stored: a key that went to a password field.".into());
        }
        Ok(())
    }

    /// A word is a password if its request says so, or if any of it arrived in a password field.
    fn note_passwords(&mut self, body: &Value, events: &[Event]) {
        let Some(text) = body["text"].as_str().or(body["value"].as_str()) else { return };
        let was_set = |event: &Event| matches!(event.kind, EventKind::SetText(_)) && event.is_in_password_field;
        let is_all_secret = body["secret"] == true || events.iter().any(was_set);
        let typed: Vec<_> = events.iter().filter(|event| matches!(event.kind, EventKind::Typed(_))).collect();
        let mut start = 0;
        for word in text.split(['\t', '\n']) {
            let arrived_secretly = typed.iter().skip(start).take(word.len()).any(|event| event.is_in_password_field);
            if !word.is_empty() && (is_all_secret || arrived_secretly) {
                self.passwords.push(word.into());
                self.count("a password was entered");
            }
            start += word.len() + 1;
        }
    }

    fn check_nothing_stays_down(&self) -> Verdict {
        let mut held = self.scene.rig.world.held();
        held.retain(|control| !(self.may_hold_button && *control == HELD_BUTTON));
        match held.first() {
            Some(control) => Err(format!("A key stays down: {control}.")),
            None => Ok(()),
        }
    }

    fn check_no_password_is_stored(&self) -> Verdict {
        match self.passwords.iter().find_map(|password| self.scene.rig.journal.find(password)) {
            Some(place) => Err(format!("A password is stored: …{place}")),
            None => Ok(()),
        }
    }
}

/// Returns the call's own record, and those of its batch's steps.
fn check_journalled_once<'a>(
    records: &'a [Record],
    strays: &[Step],
    reply: Option<&Reply>,
) -> Result<(&'a Record, Vec<&'a Record>), String> {
    let fault = |what: String| Err(format!("A step is not journalled once: {what}."));
    if let Some(stray) = strays.first() {
        return fault(format!("{} was ended, and not begun in this call", stray.action));
    }
    for Record { begun, ends, .. } in records {
        if ends.len() != usize::from(!begun.id.is_empty()) {
            return fault(format!("{} was ended {} times", begun.action, ends.len()));
        }
    }
    let mut actions = records.iter().filter(|record| record.begun.kind == StepKind::Action);
    let Some(own) = actions.next() else { return fault("the call was never begun".into()) };
    let steps: Vec<_> = actions.collect();
    let Some(reply) = reply else { return Ok((own, steps)) };
    let reports = reply.report.steps.as_deref().unwrap_or_default();
    if steps.len() != reports.len() {
        return fault(format!("{} steps were begun, and {} ran", 1 + steps.len(), 1 + reports.len()));
    }
    let errors = [&reply.error].into_iter().chain(reports.iter().map(|report| &report.error));
    let gist = |error: &Option<Error>| error.as_ref().map(|error| (error.code, error.has_sent()));
    for (record, error) in [own].into_iter().chain(steps.iter().copied()).zip(errors) {
        let differs = |end: &&Step| gist(&end.error) != gist(error) || (end.status == Status::Ok) != error.is_none();
        if let Some(end) = record.ends.iter().find(differs) {
            return fault(format!(
                "{} is stored as {:?} with {:?}, unlike its reply",
                end.action, end.status, end.error
            ));
        }
    }
    Ok((own, steps))
}

/// A refused act may have raised its window, and what earlier acts left down may be let go at any time.
fn check_nothing_sent(events: &[Event]) -> Verdict {
    if events.iter().all(is_harmless) {
        return Ok(());
    }
    Err(format!("A refusal sent something: {}.", listed(events)))
}

fn is_harmless(event: &Event) -> bool {
    event.is_focus_change() || matches!(event.kind, EventKind::Input(Input::Up(_)))
}

fn listed(events: &[Event]) -> String {
    format!("{:?}", Vec::from_iter(events.iter().map(|event| &event.kind)))
}

fn inputs(events: &[Event]) -> impl DoubleEndedIterator<Item = Input> {
    events.iter().filter_map(|event| if let EventKind::Input(input) = event.kind { Some(input) } else { None })
}

fn count(events: &[Event], wanted: Input) -> u64 {
    inputs(events).filter(|input| *input == wanted).count() as u64
}

/// What each action has to have sent, worked out from its request alone.
fn has_sent_everything(body: &Value, events: &[Event]) -> bool {
    let has = |is_wanted: &dyn Fn(&EventKind) -> bool| events.iter().any(|event| is_wanted(&event.kind));
    let went_down_and_up =
        |control, times| [Input::Down, Input::Up].iter().all(|way| count(events, way(control)) == times);
    let ended_at = |place: &Value| {
        let point: Point = serde_json::from_value(place.clone()).expect("a pixel");
        inputs(events).rfind(|input| matches!(input, Input::Move(_))) == Some(Input::Move(point))
    };
    let entered = |text: &Value| {
        let text = text.as_str().expect("text");
        let typed =
            events.iter().filter_map(|event| if let EventKind::Typed(it) = event.kind { Some(it) } else { None });
        typed.eq(text.chars()) || has(&|kind| matches!(kind, EventKind::SetText(set) if set.ends_with(text)))
    };
    let left = Control::Button(Button::Left);
    match body["action"].as_str().expect("an action") {
        "click" if has(&|kind| matches!(kind, EventKind::Pressed)) => true,
        "click" => went_down_and_up(left, body["count"].as_u64().unwrap_or(1)),
        "drag" => went_down_and_up(left, 1) && ended_at(&body["to"]),
        "move" | "mouse_down" | "mouse_up" => ended_at(body),
        "scroll" => body["amount"] == count(events, Input::Wheel(model::Direction::Down)),
        "type" => entered(&body["text"]),
        "fill" => entered(&body["value"]),
        "key" => {
            let chord: Chord = body["key"].as_str().expect("a chord").parse().expect("a chord");
            went_down_and_up(Control::Key(*chord.keys().last().expect("a key")), body["repeat"].as_u64().unwrap_or(1))
        }
        "navigate" => has(&|kind| matches!(kind, EventKind::Navigated(url) if body["url"] == *url)),
        "evaluate" => has(&|kind| matches!(kind, EventKind::Evaluated(_))),
        "dialog" => has(&|kind| matches!(kind, EventKind::DialogAnswered(true))),
        "launch_app" => has(&|kind| matches!(kind, EventKind::Launched(..))),
        "write_clipboard" => has(&|kind| matches!(kind, EventKind::ClipboardWritten(text) if body["text"] == *text)),
        "read_text" | "read_a11y" | "wait" => events.iter().all(is_harmless),
        // What these ask for may be so already.
        "key_down" | "key_up" | "release_all" | "focus_window" | "minimize_window" => true,
        other => unreachable!("no sequence has the action {other}"),
    }
}
