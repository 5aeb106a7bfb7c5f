//! Pressing, moving in steps and letting go.

use std::time::Duration;

use model::driver::Authorized;
use model::{Anchor, Control, Expected, Input, Point, Rect, Result, Target};
use protocol::args::{Aim, Drag, Modifiers};
use protocol::report::Via;

use super::pointer::{FRAME, deliver_at, glide_to, send_at};
use crate::act::arrival::is_confirmed;
use crate::act::ready::{self, FOR_POINTER, IN_VIEW, Spot};
use crate::act::{ActContext, Done, Recipient};
use crate::read::frames;

/// Toolkits start a drag, and ask a drop zone whether it accepts, only over several moves.
const LEG: Duration = Duration::from_millis(190);
/// Further than any toolkit's threshold for a drag.
const START_DISTANCE: f64 = 12.0;
const DEFAULT_HOLD_MS: u64 = 100;
/// Many waypoints are a drawn path, which needs no pause at each.
const MAX_PATH: Duration = Duration::from_secs(2);

pub(super) async fn drag(act: &mut ActContext<'_>, drag: &Drag) -> Result<Done<(Via, String)>> {
    let button = Control::Button(drag.button.unwrap_or_default());
    let keys = Modifiers::keys(&drag.modifiers);
    let hold = act.duration("holdMs", drag.hold_ms, DEFAULT_HOLD_MS);
    let aims = act.request.aims();
    for (path, aim) in &aims {
        check_place(act, aim, path).await?;
    }

    let from = ready::spot(act, &drag.from, FOR_POINTER, "from.").await?;
    let press = [vec![Input::Move(from.point)], Input::pressing(keys), vec![Input::Down(button)]].concat();
    // An application's answer to a press shows nothing, and waiting for it would lengthen the hold.
    let handle = from.element.as_deref().filter(|element| element.as_page().is_some());
    let arrival = send_at(act, from.point, handle, Expected::Press, &press, false).await?;
    is_confirmed(arrival, || format!("The press on {}", from.name))?;
    let call = act.authorize(Recipient::Point(from.point)).await?;
    let surface = act.surface().await?;
    call.pause(hold).await?;

    let leg = LEG.min(MAX_PATH / aims.len() as u32);
    let mut last_name = String::new();
    for (path, aim) in &aims[1..] {
        let Spot { point, name, .. } = next_place(act, &call, aim, path, from.point).await?;
        glide_to(&act.authorize(Recipient::Point(point)).await?, &*surface, point, leg).await?;
        last_name = name;
    }
    surface.catch_up(&call).await?;
    call.pause(hold).await?;

    // Drop zones answer a move, so one more lets a slow one accept.
    let end = surface.pointer(&call).await?;
    deliver_at(act, end, &[vec![Input::Move(end), Input::Up(button)], Input::releasing(keys)].concat()).await?;
    Ok(Done::sent((Via::Pointer, format!("Sent a drag from {} to {last_name}.", from.name))))
}

/// Every place must exist, and be allowed, before the button goes down.
async fn check_place(act: &mut ActContext<'_>, aim: &Aim, path: &str) -> Result<()> {
    if aim.element.is_given() {
        return ready::element(act, &aim.element).await.map(drop);
    }
    let (point, anchor) = frames::point(act, &aim.pixel, &format!("{path}.")).await?;
    // A window that is named, or that a picture shows, has yet to be raised.
    if act.request.window.is_some() || matches!(anchor, Some(Anchor::Window { .. })) {
        return Ok(());
    }
    act.check_rules(Recipient::Point(point)).await
}

/// Where a drag goes next. Raising a window now would break the drag, and the dragged thing may cover the place.
async fn next_place(act: &mut ActContext<'_>, call: &Authorized, aim: &Aim, path: &str, from: Point) -> Result<Spot> {
    if !aim.element.is_given() {
        let (point, anchor) = frames::point(act, &aim.pixel, &format!("{path}.")).await?;
        let anchor = anchor.filter(|anchor| anchor.target() == Target::Chromium);
        return ready::exposed_pixel(act, aim, point, anchor.as_ref()).await;
    }
    // The drag has to have begun before anything scrolls away from under it.
    let surface = act.surface().await?;
    if surface.pointer(call).await? == from {
        let centre = Rect::from(surface.size(call).await?).centre();
        let start = from.toward(centre, START_DISTANCE / from.distance(centre).max(START_DISTANCE));
        glide_to(call, &*surface, start, 2 * FRAME).await?;
    }
    Ok(ready::ready_element(act, aim, IN_VIEW).await??)
}
