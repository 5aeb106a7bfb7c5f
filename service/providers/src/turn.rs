//! What all vendors' turns share: calls run in order, and the first failure stops the rest.

use model::text::counted;
use model::{Code, Error, Rect, Result, Target};
use protocol::Report;
use protocol::report::Content;
use protocol::vendors::{Acknowledge, TurnOutcome};
use serde_json::{Value, json};

use crate::Machine;
use crate::fields::{Field, with};
use crate::view::View;

/// Each may bring a picture, and the answer holds them all.
const MAX_CALLS: usize = 64;
pub(crate) const NOT_EXECUTED: &str = "Not executed: an earlier action in this turn failed.";

/// What an action gave.
#[derive(Default)]
pub(crate) struct Done {
    pub report: Report,
    pub picture: Option<Picture>,
}

#[derive(Clone)]
pub(crate) struct Picture {
    pub mime_type: &'static str,
    /// Base64.
    pub data: String,
}

pub(crate) struct Turn<'a, M> {
    pub machine: &'a M,
    /// The vendor's word for a call.
    kind: &'static str,
    completed: usize,
    error: Option<Error>,
    has_pressed: bool,
}

impl<'a, M: Machine> Turn<'a, M> {
    pub fn new(machine: &'a M, kind: &'static str, list: &str, calls: usize) -> Result<Self> {
        if calls > MAX_CALLS {
            return Err(Error::invalid(list, format!("has {calls} calls, and a turn may have at most {MAX_CALLS}")));
        }
        Ok(Self { machine, kind, completed: 0, error: None, has_pressed: false })
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    /// Works out what a call means, given the monitor. If that fails, the journal gets the refusal.
    pub async fn prepare<T>(&self, call: &Field<'_>, plan: impl FnOnce(Rect) -> Result<T>) -> Result<T> {
        let error = match self.machine.monitor().await.and_then(plan) {
            Ok(plan) => return Ok(plan),
            Err(error) if error.code == Code::InvalidRequest => error.remedy("Correct the call, and make it again."),
            Err(error) => error,
        };
        self.machine.refuse(self.kind, call.value, error.clone()).await;
        Err(error)
    }

    /// Runs an action on `target`, unless it names its own.
    pub async fn act(&mut self, target: Target, action: Value) -> Result<Done> {
        let presses = action["action"] == "key_down" || action["action"] == "mouse_down";
        let action = if action["target"].is_null() { with(action, json!({"target": target})) } else { action };
        let envelope = self.machine.act(action).await;
        if let Some(error) = envelope.error {
            return Err(error);
        }
        self.has_pressed |= presses;
        let picture = envelope.content.into_iter().find_map(|content| match content {
            Content::Image { mime_type, data } => Some(Picture { mime_type, data }),
            Content::Text { .. } => None,
        });
        Ok(Done { report: envelope.structured_content, picture })
    }

    /// Runs the actions of one call, and returns what the last gave.
    pub async fn run(&mut self, target: Target, actions: Vec<Value>) -> Result<Done> {
        let total = actions.len();
        let mut last = Done::default();
        for (index, action) in actions.into_iter().enumerate() {
            last = self.act(target, action).await.map_err(|error| match index {
                0 => error,
                _ => {
                    let done = format!("Before that, {index} of the call's {} had been done.", counted(total, "step"));
                    error.also(done).detail("sent", true)
                }
            })?;
        }
        Ok(last)
    }

    /// The desktop as it now is.
    pub async fn picture(&mut self) -> Result<Picture> {
        let view = View::of_desktop(self.machine.monitor().await?);
        let done = self.act(Target::Desktop, view.screenshot()).await?;
        done.picture.ok_or_else(|| Error::internal("The screenshot gave no picture."))
    }

    /// The last picture again, for a call that was not executed, if the answer has room for it.
    pub fn repeated(&self, picture: Option<Picture>) -> Option<Picture> {
        picture.filter(|picture| self.machine.has_room_for(picture.data.len() / 4 * 3))
    }

    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// Counts a call, or stops the turn. The error is what the model is to read.
    pub async fn conclude<T>(&mut self, outcome: Result<T>) -> Result<T, String> {
        let mut error = match outcome {
            Ok(value) => {
                self.completed += 1;
                return Ok(value);
            }
            Err(error) => error,
        };
        // The calls that would have let go are now skipped.
        if self.has_pressed
            && let Ok(done) = self.act(Target::Desktop, json!({"action": "release_all", "settleMs": 0})).await
            && let Some(released) = done.report.released.filter(|released| !released.is_empty())
        {
            error = error.also(format!("What was held has been released: {}.", released.join(", ")));
        }
        Err(told(self.error.insert(error)))
    }

    /// False, with the turn stopped, unless a person has confirmed each of these safety checks.
    ///
    /// No call runs before that, since the client sends the whole turn again.
    pub async fn is_confirmed(&mut self, checks: Vec<(&Field<'_>, Value)>, given: Option<&Acknowledge>) -> bool {
        let is_open = |(_, check): &(_, Value)| match given {
            None => true,
            Some(Acknowledge::All(all)) => !all,
            Some(Acknowledge::Only(ids)) => !ids.iter().any(|id| check["id"] == *id),
        };
        let (calls, open): (Vec<_>, Vec<_>) = checks.into_iter().filter(is_open).unzip();
        let Some(first) = calls.first() else { return true };
        let error = Code::ApprovalRequired
            .error(format!("{}: the model asks for a person's confirmation. Nothing was done.", first.path))
            .remedy("Show details.safetyChecks to the user. If they agree, send the turn again with acknowledge: true.")
            .detail("safetyChecks", open);
        self.refuse(first, error).await;
        false
    }

    /// Stops the turn before any call has run.
    pub async fn refuse(&mut self, call: &Field<'_>, error: Error) {
        self.machine.refuse(self.kind, call.value, error.clone()).await;
        self.error = Some(error);
    }

    pub fn outcome(self) -> TurnOutcome {
        TurnOutcome { ok: self.error.is_none(), completed: self.completed, error: self.error }
    }
}

pub(crate) fn told(error: &Error) -> String {
    format!("{}\n{}", error.message, error.remedy)
}

pub(crate) fn no_picture(error: &Error) -> String {
    format!("There is no screenshot. {}", told(error))
}
