//! The computer toolset and the older tools, which have the same actions.

use model::{Result, Target};
use protocol::vendors::MAX_PAUSE_MS;
use serde_json::{Value, json};

use super::members::{Plan, clicking, common, content, is_click, scrolling};
use super::{image, text};
use crate::Machine;
use crate::fields::{Field, action, with};
use crate::turn::{Turn, no_picture};
use crate::view::{View, unscaled};

pub(crate) const MEMBERS: &str = "screenshot zoom left_click right_click middle_click double_click triple_click \
    left_click_drag mouse_move left_mouse_down left_mouse_up cursor_position scroll type key hold_key wait";

pub(super) async fn carry_out(
    turn: &mut Turn<'_, impl Machine>,
    block: &Field<'_>,
    is_older: bool,
) -> Result<Vec<Value>> {
    let input = Field::new(&block.value["input"], "input");
    let name = if is_older { input.get("action") } else { Field::new(&block.value["name"], "name") };
    let plan = |monitor| {
        let view = View::of_desktop(monitor);
        Ok((translate(&name, input.arguments()?, &view)?, view))
    };
    let (Plan { mut actions, confirmation }, view) = turn.prepare(block, plan).await?;
    if name.value == "cursor_position" {
        let at = view.in_picture(turn.run(Target::Desktop, actions).await?.report.screen.unwrap_or_default());
        return Ok(vec![text(format!("X={},Y={}", at.x, at.y))]);
    }
    if let [only] = &mut actions[..] {
        let is_drag = only["action"] == "drag";
        if (is_drag && only["from"].is_null()) || (name.text().is_ok_and(is_click) && only["x"].is_null()) {
            let pointer = turn.act(Target::Desktop, action("cursor_position", [])).await?.report.screen;
            let here = unscaled(pointer.unwrap_or_default());
            *only = with(only.take(), if is_drag { json!({"from": here}) } else { here });
        }
    }
    let done = turn.run(Target::Desktop, actions).await?;
    // The older tools' models expect to see what each action did.
    let wants_picture = is_older && done.picture.is_none();
    let mut blocks = content(&confirmation, done);
    if wants_picture {
        blocks.push(turn.picture().await.map_or_else(|error| text(no_picture(&error)), image));
    }
    Ok(blocks)
}

/// A click or a drag's start that has no place is left without one.
fn translate(name: &Field, input: &Field, view: &View) -> Result<Plan> {
    let member = name.text()?;
    let coordinate = input.get("coordinate");
    let place_if_said = |field: &Field| field.optional(|it| view.place(it)).map(Option::unwrap_or_default);
    let modifiers = || input.either("text", "key").modifiers();
    Ok(match member {
        _ if is_click(member) => clicking(member, place_if_said(&coordinate)?, modifiers()?),
        "left_click_drag" => {
            let ends = json!({"from": place_if_said(&input.get("start_coordinate"))?, "to": view.place(&coordinate)?});
            Plan::new(action("drag", [ends, modifiers()?]), "Dragged.")
        }
        "mouse_move" => Plan::new(action("move", [view.place(&coordinate)?]), "Moved the mouse."),
        "left_mouse_down" => {
            Plan::new(action("mouse_down", [place_if_said(&coordinate)?]), "Left mouse button pressed.")
        }
        "left_mouse_up" => Plan::new(action("mouse_up", [place_if_said(&coordinate)?]), "Left mouse button released."),
        "cursor_position" => Plan::new(action("cursor_position", []), ""),
        "scroll" => scrolling(input, place_if_said(&coordinate)?, modifiers()?)?,
        _ => common(member, input, view, MAX_PAUSE_MS)?.ok_or_else(|| name.unknown("action", MEMBERS.split(' ')))?,
    })
}
