//! Operating a control through accessibility, with no key or click.

use std::time::Duration;

use model::driver::Authorized;
use model::{Call, Caret, Code, Error, Result};

use super::native::Native;
use super::object::App;
use super::reply::Reply;

/// Actions that do what a click would, best first.
const PRESSES: [&str; 9] = ["click", "press", "toggle", "jump", "check", "uncheck", "select", "showmenu", "activate"];
const MAX_ACTIONS: i32 = 32;
/// An action that opens a modal dialog may not answer until that closes.
const ACTION_LIMIT: Duration = Duration::from_millis(500);

impl Native {
    pub async fn press(&self, call: &Authorized) -> Result<Option<String>> {
        let actions = self.actions(call).await?;
        // To a field or a row, activating is Enter and not a click.
        let can_activate = !matches!(self.role, "textbox" | "cell" | "option" | "listitem");
        let mut fitting = PRESSES.iter().filter(|press| can_activate || **press != "activate");
        let Some(index) = fitting.find_map(|press| actions.iter().position(|action| action == press)) else {
            return Ok(None);
        };
        // GTK reads nothing more from a connection while its call runs a dialog, so the action gets one of its own.
        let peer = self.accessibles.another_connection(&self.object.app.peer).await;
        let object = self.object.through(App::new(peer, self.object.app.name.clone(), ""));
        let reply = match object.request(&call.within(ACTION_LIMIT), "Action.DoAction", &(index as i32)).await {
            // It has the call, and may be running the dialog that the action opened.
            Reply::Unanswered(error) if matches!(error.code, Code::Timeout | Code::Aborted) => Reply::Answer(true),
            reply => reply,
        };
        Ok(self.is_taken(call, reply)?.then(|| format!("Action.{}", actions[index])))
    }

    async fn actions(&self, call: &Call) -> Result<Vec<String>> {
        let count = self.object.property::<i32>(call, "Action.NActions").await?.unwrap_or_default();
        let mut names = Vec::new();
        for index in 0..count.min(MAX_ACTIONS) {
            let name: Option<String> = self.object.ask(call, "Action.GetName", &index).await?;
            names.push(name.unwrap_or_default().to_lowercase());
        }
        Ok(names)
    }

    pub async fn focus(&self, call: &Authorized, caret: Caret) -> Result<bool> {
        if self.has_focus(call).await? {
            return Ok(true);
        }
        if (self.kind.is(&[atspi::Role::Paragraph]) && self.object.is_text_on_a_slide(call).await?)
            || self.object.ask(call, "Component.GrabFocus", &()).await? != Some(true)
        {
            return Ok(false);
        }
        let soon = call.within(ACTION_LIMIT);
        while !self.has_focus(call).await? {
            if soon.pause(Duration::from_millis(5)).await.is_err() {
                return Ok(false);
            }
        }
        // Taking the focus selects a field's text, which typing would then replace.
        if caret == Caret::End
            && let Some(length) = self.object.property::<i32>(call, "Text.CharacterCount").await?
        {
            self.object.ask::<bool>(call, "Text.SetCaretOffset", &length).await?;
        }
        Ok(true)
    }

    pub async fn set_text(&self, call: &Authorized, text: &str) -> Result<()> {
        let reply = self.object.request(call, "EditableText.SetTextContents", &text).await;
        if matches!(reply, Reply::Answer(true) | Reply::Unanswered(_)) {
            self.screen.note_edit();
        }
        self.require_taken(call, reply, "set its text")
    }

    pub async fn set_value(&self, call: &Authorized, value: &str) -> Result<bool> {
        let number = value.parse().map_err(Error::internal)?;
        let reply = self.object.set_number(call, number).await.map(|()| true);
        self.require_taken(call, reply, "set its number")?;
        Ok(true)
    }

    pub async fn choose(&self, call: &Authorized, options: &[usize]) -> Result<()> {
        if self.role != "combobox" {
            // A list may refuse this and still let its options be chosen.
            self.is_taken(call, self.object.request(call, "Selection.ClearSelection", &()).await)?;
        }
        for option in options {
            let reply = self.object.request(call, "Selection.SelectChild", &(*option as i32)).await;
            self.require_taken(call, reply, "choose among its options")?;
        }
        Ok(())
    }

    /// Counts a change as sent unless it was refused or never left: an application acts first, and may never answer.
    fn is_taken(&self, call: &Call, reply: Reply<bool>) -> Result<bool> {
        match reply {
            Reply::Answer(false) | Reply::Refused => Ok(false),
            Reply::WasGone => Err(self.gone()),
            Reply::NotSent(error) => Err(error),
            Reply::Answer(true) | Reply::WentAway => {
                call.note_sent();
                Ok(true)
            }
            Reply::Unanswered(error) => {
                call.note_sent();
                Err(error)
            }
        }
    }

    /// `change` completes "does not let accessibility …".
    fn require_taken(&self, call: &Call, reply: Reply<bool>, change: &str) -> Result<()> {
        if self.is_taken(call, reply)? {
            return Ok(());
        }
        Err(Code::Unsupported
            .error(format!("The application does not let accessibility {change}."))
            .remedy("Use click, key or type instead, without delivery: \"background\"."))
    }
}
