//! Features and both denylists. The machine checks again, and it alone refuses a request of the wrong shape.

use std::collections::HashMap;
use std::sync::Arc;

use model::{Held, Input, KeyDenylist, Result};
use protocol::args::{Modifiers, ReadText};
use protocol::{Action, Caller, Feature, Request, Route, in_step, tools};
use serde_json::Value;

use crate::incoming::Incoming;
use crate::mcp;
use crate::state::State;

/// The most that a machine's settings can allow.
const MAX_STEPS: u64 = 50;

pub(crate) fn check_body(state: &State, incoming: &Incoming, caller: &Caller) -> Result<()> {
    let denylist = &state.config.denylist;
    match (incoming.route, mcp::tool_call(&incoming.json)) {
        (Route::Act, _) => check_action(caller, denylist, &incoming.json),
        (Route::RunCommand, _) => check_command(caller, &incoming.json),
        (Route::Mcp, Some((tool @ tools::MACHINE_USE, arguments))) => {
            check_action(caller, denylist, &tools::read_arguments(tool, arguments.clone()).request)
        }
        (Route::Mcp, Some((tools::EXECUTE, arguments))) => check_command(caller, arguments),
        _ => Ok(()),
    }
}

fn check_command(caller: &Caller, body: &Value) -> Result<()> {
    caller.require(Feature::Exec)?;
    body["command"].as_str().map_or(Ok(()), policy::command_guard::check)
}

fn check_action(caller: &Caller, denylist: &Arc<KeyDenylist>, body: &Value) -> Result<()> {
    let Ok(request) = Request::parse(body.clone(), MAX_STEPS) else { return Ok(()) };
    // The keys that earlier steps would leave down.
    let mut pressed = HashMap::new();
    let mut check = |request: &Request| {
        caller.require(request.access().feature())?;
        let held = pressed.entry(request.common.target).or_insert_with(|| Held::new(denylist.clone()));
        let with = |modifiers| Input::holding(Modifiers::keys(modifiers), []);
        let inputs = match &request.action {
            Action::Click(click) | Action::DoubleClick(click) | Action::RightClick(click) => with(&click.modifiers),
            Action::Drag(drag) => with(&drag.modifiers),
            Action::Scroll(scroll) => with(&scroll.modifiers),
            Action::Key(press) => Input::holding(press.key.0.keys(), []),
            Action::KeyDown(change) => Input::pressing(change.key.0.keys()),
            Action::KeyUp(change) => Input::releasing(change.key.0.keys()),
            Action::Upload(_) | Action::ReadText(ReadText { path: Some(_), .. }) => {
                return caller.require(Feature::Files);
            }
            _ => return Ok(()),
        };
        held.admit(&inputs).map(drop)
    };
    check(&request)?;
    request.steps.iter().enumerate().try_for_each(|(index, step)| check(step).map_err(|error| in_step(index, error)))
}
