//! What is checked before a request is queued. A batch passes these checks for all its steps first.

use std::collections::HashMap;

use model::{Code, Destination, Held, Input, Result, Target, keystrokes};
use protocol::args::{Fill, FillValue, Modifiers, ReadText, Type};
use protocol::history::Door;
use protocol::{Action, Feature, Request, in_step};

use crate::context::Context;
use crate::services::Services;

pub(crate) async fn admit(services: &Services, context: &Context, request: &Request) -> Result<()> {
    let mut pressed = HashMap::new();
    admit_one(services, context, request, false, &mut pressed).await?;
    for (index, step) in request.steps.iter().enumerate() {
        admit_one(services, context, step, true, &mut pressed).await.map_err(|error| in_step(index, error))?;
    }
    Ok(())
}

/// `pressed` follows the keys that earlier steps would leave down.
async fn admit_one(
    services: &Services,
    context: &Context,
    request: &Request,
    in_batch: bool,
    pressed: &mut HashMap<Target, Held>,
) -> Result<()> {
    let config = &services.config;
    context.caller.require(request.access().feature())?;
    config.check_uri(request.common.uri.as_deref())?;
    request.check_subject()?;
    let target = services.target_of(context, request);
    config.check_enabled(target)?;
    let held = pressed.entry(target).or_insert_with(|| Held::new(config.denylist.clone()));
    let with = |modifiers| held.admit(&Input::holding(Modifiers::keys(modifiers), [])).map(drop);
    // Gemini's tool has no batch: it presses in one call and releases in another, and so does a replay of that.
    let may_hold_keys =
        in_batch || config.hold_keys_across_calls || matches!(context.door, Door::Gemini | Door::Replay);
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
        _ if let Some(name) = request.secret_name() => services.vault.get(name).map(drop),
        Action::Type(Type { text: Some(text), .. }) => {
            config.check_length("text", text)?;
            held.admit_text(&keystrokes(text)?)
        }
        Action::Fill(Fill { value: Some(FillValue::Text(text)), .. }) => config.check_length("value", text),
        Action::Navigate(to) => admit_address(services, context, &to.url).await,
        Action::NewTab(tab) => admit_address(services, context, tab.url.as_deref().unwrap_or("about:blank")).await,
        Action::Upload(_) | Action::ReadText(ReadText { path: Some(_), .. }) => context.caller.require(Feature::Files),
        _ => Ok(()),
    }
}

async fn admit_address(services: &Services, context: &Context, address: &str) -> Result<()> {
    let destination = Destination::parse(address)?;
    if let (Destination::Url(url), Some(allowed)) = (&destination, services.drivers.system.allowed_hosts())
        && let Some(host) = allowed.denied_host(url.as_str())
    {
        return Err(allowed.refusal(&host).detail("sent", false));
    }
    let Some(file) = destination.file() else { return Ok(()) };
    context.caller.require(Feature::Files)?;
    services.drivers.system.granted_path("url", &file).await.map(drop)
}
