//! The gates that a request passes before anything happens. A batch passes them for all its steps first.

use std::collections::HashMap;

use chromium::Destination;
use model::text::quote;
use model::{Code, Error, Held, Input, Result, Target};
use protocol::args::{FillValue, Modifiers};
use protocol::history::Door;
use protocol::{Action, Feature, Request, in_step};

use crate::actions::keyboard::characters;
use crate::tree::refs::Source;
use crate::{Context, Engine};

impl Engine {
    /// Refuses a name, or a `uri`, that is another machine's.
    pub fn check_machine(&self, name: &str) -> Result<()> {
        if name.eq_ignore_ascii_case(&self.config.name) || name == "machine-user" {
            return Ok(());
        }
        Err(Code::UnknownMachine.error(format!(
            "There is no machine {} here: this is {}.",
            quote(name),
            quote(&self.config.name)
        )))
    }

    pub fn check_uri(&self, uri: Option<&str>) -> Result<()> {
        let Some(uri) = uri else { return Ok(()) };
        self.check_machine(uri.strip_suffix("://").ok_or_else(|| Error::invalid("uri", "must have the form NAME://"))?)
    }

    pub(crate) fn check_enabled(&self, target: Target) -> Result<()> {
        match self.config.targets.contains(&target) {
            true => Ok(()),
            false => Err(Code::Disabled.error(format!("The {target} target is switched off on this machine."))),
        }
    }

    /// What the request says, else what its ref or frame is of, else the session's default, else chromium if that is on.
    pub(crate) fn target_of(&self, context: &Context, request: &Request) -> Target {
        let of_ref = || match self.refs.lock().meaning(request.reference()?)?.1 {
            Source::Window(_) => Some(Target::Desktop),
            Source::Tab(_) => Some(Target::Chromium),
        };
        let of_frame = || Some(context.session.frame(request.frame()?)?.anchor.target());
        let usual = if self.config.targets.contains(&Target::Chromium) { Target::Chromium } else { Target::Desktop };
        request.common.target.or_else(of_ref).or_else(of_frame).or(context.session.defaults().target).unwrap_or(usual)
    }

    pub(crate) async fn admit(&self, context: &Context, request: &Request) -> Result<()> {
        let mut pressed = HashMap::new();
        self.admit_one(context, request, false, &mut pressed).await?;
        for (index, step) in request.steps.iter().enumerate() {
            self.admit_one(context, step, true, &mut pressed).await.map_err(|error| in_step(index, error))?;
        }
        Ok(())
    }

    /// `pressed` follows the keys that earlier steps would leave down.
    async fn admit_one(
        &self,
        context: &Context,
        request: &Request,
        in_batch: bool,
        pressed: &mut HashMap<Target, Held>,
    ) -> Result<()> {
        context.caller.require(request.access().feature())?;
        self.check_uri(request.common.uri.as_deref())?;
        request.check_subject()?;
        let target = self.target_of(context, request);
        self.check_enabled(target)?;
        let held = pressed.entry(target).or_insert_with(|| Held::new(self.config.denylist.clone()));
        let with = |modifiers| held.admit(&Input::holding(Modifiers::keys(modifiers), [])).map(drop);
        // Gemini's tool has no batch: it presses in one call and releases in another, and so does a replay of that.
        let may_hold_keys =
            in_batch || self.config.hold_keys_across_calls || matches!(context.door, Door::Gemini | Door::Replay);
        match &request.action {
            Action::Click(click) | Action::DoubleClick(click) | Action::RightClick(click) => with(&click.modifiers),
            Action::Drag(drag) => with(&drag.modifiers),
            Action::Scroll(scroll) => with(&scroll.modifiers),
            Action::Key(press) => held.admit(&Input::holding(press.key.0.keys(), [])).map(drop),
            Action::KeyDown(_) | Action::KeyUp(_) if !may_hold_keys => {
                let message = format!("{} works only inside a batch, whose end releases the keys.", request.spec.name);
                Err(Code::KeyDenied.error(message).remedy("Put the steps in a batch, or use key with holdMs."))
            }
            Action::KeyDown(change) => held.admit(&Input::pressing(change.key.0.keys())).map(drop),
            Action::KeyUp(change) => held.admit(&Input::releasing(change.key.0.keys())).map(drop),
            Action::Type(typing) => {
                self.check_length("text", &typing.text).and_then(|()| held.admit_text(&characters(&typing.text)?))
            }
            Action::Fill(fill) => match &fill.value {
                FillValue::Text(text) => self.check_length("value", text),
                _ => Ok(()),
            },
            Action::Navigate(to) => self.admit_address(context, &to.url).await,
            Action::NewTab(tab) => self.admit_address(context, tab.url.as_deref().unwrap_or("about:blank")).await,
            Action::Upload(_) => context.caller.require(Feature::Files),
            _ => Ok(()),
        }
    }

    pub(crate) fn check_length(&self, field: &str, text: &str) -> Result<()> {
        let limit = self.config.limits.max_type_chars;
        match text.chars().count() as u64 > limit {
            true => Err(Error::invalid(field, format!("must have at most {limit} characters"))),
            false => Ok(()),
        }
    }

    async fn admit_address(&self, context: &Context, address: &str) -> Result<()> {
        let Some(file) = Destination::parse(address)?.file() else { return Ok(()) };
        context.caller.require(Feature::Files)?;
        self.host.check_granted("url", &file).await.map(drop)
    }
}
