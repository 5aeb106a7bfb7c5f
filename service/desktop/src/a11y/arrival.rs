//! Whether a control got its input. Applications don't say, so this goes by what the input does to the control.

use std::time::Duration;

use async_trait::async_trait;
use atspi::{Role, State};
use model::driver::{ArrivalCheck, FocusMark};
use model::text::quote;
use model::{Arrival, Call, Expected, Miss, Result};

use super::native::{FRAME, Native};
use super::object::States;

/// An application that takes longer is busy with what the input asked for. Only a patient call waits for that.
const CLICK_LIMIT: Duration = Duration::from_millis(150);
const KEYS_LIMIT: Duration = Duration::from_secs(2);
/// A browser answers the ping before its page has had the click.
const PAGE_LIMIT: Duration = Duration::from_millis(150);
/// A click that has arrived gives the control the focus, unless it had that or takes none. Or it changes one of these.
const SIGNS: [State; 5] = [State::Showing, State::Checked, State::Pressed, State::Selected, State::Expanded];
/// Enough of a text's end to see what was typed there.
const MAX_COMPARED_CHARS: usize = 100_000;

pub(super) struct Before {
    control: Native,
    input: Expected,
    states: States,
    had_focus: bool,
    text: Option<String>,
    mark: FocusMark,
}

impl Native {
    async fn end_of_text(&self, call: &Call) -> Result<Option<String>> {
        if self.kind.is(&[Role::PasswordText]) {
            return Ok(self.field(call).await?.value.as_str().map(String::from));
        }
        self.object.text(call, MAX_COMPARED_CHARS, true).await
    }

    pub(crate) async fn expect(&self, call: &Call, input: Expected) -> Result<Box<dyn ArrivalCheck>> {
        let text = match input {
            Expected::Hover => return Ok(Box::new(())),
            Expected::Text(_) => self.end_of_text(call).await?,
            _ => None,
        };
        let mark = self.accessibles.focus_mark();
        let states = self.states(call).await?;
        let had_focus = self.accessibles.has_focus(call, &self.object, states).await?;
        Ok(Box::new(Before { control: self.clone(), input, states, had_focus, text, mark }))
    }
}

impl Before {
    async fn after_a_click(&self, call: &Call) -> Result<Arrival> {
        let control = &self.control;
        control.screen.catch_up(call).await?;
        let for_the_page = call.within(PAGE_LIMIT);
        loop {
            // A dialog's button or a menu's item that has been clicked goes away.
            let Some(now) = control.object.states(call).await? else { return Ok(Arrival::Seen) };
            if SIGNS.iter().any(|sign| now.has(*sign) != self.states.has(*sign))
                || (!self.had_focus && control.accessibles.has_focus(call, &control.object, now).await?)
            {
                return Ok(Arrival::Seen);
            } else if !control.around.is_web_page {
                let rival = control.focused_rival(call).await?;
                return Ok(rival.map_or(Arrival::Unobserved, |by| {
                    Arrival::Missed(Miss { received_by: Some(by), was_stopped: false })
                }));
            }
            for_the_page.pause(FRAME).await?;
        }
    }

    /// The control that has the focus now, if that is another one.
    async fn successor(&self, call: &Call) -> Result<Option<String>> {
        let control = &self.control;
        let stack = control.screen.stack(call).await?;
        let Some(window) = stack.front() else { return Ok(None) };
        if window.xid != control.around.window {
            return Ok(Some(format!("the {window}")));
        }
        let holders = control.accessibles.focused_since(call, window, self.mark).await?.unwrap_or_default();
        let other = holders.into_iter().rfind(|holder| !holder.is(&control.object));
        Ok(other.map(|other| format!("{} {}", other.role, quote(&other.name))))
    }

    async fn after_text(&self, call: &Call, text: &[char]) -> Result<Arrival> {
        let control = &self.control;
        control.screen.catch_up(call).await?;
        let now = control.end_of_text(call).await?;
        let (Some(before), Some(now)) = (&self.text, now) else { return Ok(Arrival::Unobserved) };
        let line: String = text.iter().take_while(|character| !character.is_control()).collect();
        let has_grown = now.chars().count() >= before.chars().count() + line.chars().count();
        if now != *before && (has_grown || now.contains(&line)) {
            return Ok(Arrival::Seen);
        }
        // An Enter may rightly clear the field or move the focus, and a browser shows its text later.
        if line.chars().count() < text.len() || control.around.is_web_page || control.role != "textbox" {
            return Ok(Arrival::Unobserved);
        }
        Ok(match self.successor(call).await? {
            Some(other) => Arrival::Missed(Miss { received_by: Some(other), was_stopped: false }),
            None if now != *before => Arrival::Seen,
            None => Arrival::Unobserved,
        })
    }

    /// A key goes to what has the focus, and the answer to a ping shows that the application has read it.
    async fn after_keys(&self, call: &Call) -> Result<Arrival> {
        let stack = self.control.screen.stack(call).await?;
        let window = stack.window(self.control.around.window).filter(|_| !stack.has_grabbing_popup);
        Ok(match window.filter(|_| self.had_focus) {
            Some(window) if self.control.screen.ping(call, window).await? => Arrival::Seen,
            _ => Arrival::Unobserved,
        })
    }
}

#[async_trait]
impl ArrivalCheck for Before {
    async fn finish(self: Box<Self>, call: &Call) -> Arrival {
        let soon = call.within(call.patience(CLICK_LIMIT));
        let arrival = match &self.input {
            Expected::Text(text) => self.after_text(&call.within(KEYS_LIMIT), text).await,
            Expected::Keys { .. } => self.after_keys(&soon).await,
            _ => self.after_a_click(&soon).await,
        };
        arrival.unwrap_or(Arrival::Unobserved)
    }
}
