//! Pressing, moving in steps and letting go.

use std::time::Duration;

use model::driver::{Authorized, Element};
use model::{Anchor, Call, Control, Expected, Input, Point, Rect, Result, Target};
use protocol::args::{Aim, Drag, Modifiers};
use protocol::report::Via;

use super::click::click_on;
use super::pointer::{FRAME, deliver_at, glide_to, send_at};
use super::sheet::SheetDrag;
use crate::act::arrival::is_confirmed;
use crate::act::ready::{self, FOR_POINTER, IN_VIEW, Spot};
use crate::act::{ActContext, Done, Recipient};
use crate::read::frames;

/// Toolkits start a drag, and ask a drop zone whether it accepts, only over several moves.
const LEG: Duration = Duration::from_millis(190);
/// Further than any toolkit's threshold for a drag.
const START_DISTANCE: i32 = 10;
const DEFAULT_HOLD_MS: u64 = 100;
/// Many waypoints are a drawn path, which needs no pause at each.
const MAX_PATH: Duration = Duration::from_secs(2);
/// A list reorders only once the pointer is past an item's middle. A tree takes a drop in an item's last quarter as one
/// beside it, so this part of the item's length stays short of that.
const OVERSHOOT_DIVISOR: i32 = 6;
const MAX_OVERSHOOT: i32 = 12;
/// A list moves one item for each move of the pointer, and may have some left to move.
const OVERSHOOT_TIME: Duration = Duration::from_millis(64);

pub(super) async fn drag(act: &mut ActContext<'_>, drag: &Drag) -> Result<Done<(Via, String)>> {
    let button = Control::Button(drag.button.unwrap_or_default());
    let keys = Modifiers::keys(&drag.modifiers);
    let hold = act.duration("holdMs", drag.hold_ms, DEFAULT_HOLD_MS);
    let aims = act.request.aims();
    let legs = aims.len() as u32 - 1;
    let leg = match drag.duration_ms {
        Some(_) => act.duration("durationMs", drag.duration_ms, 0).max(FRAME) / legs,
        None => LEG.min(MAX_PATH / legs),
    };
    for (path, aim) in &aims {
        check_place(act, aim, path).await?;
    }

    let mut from = ready::spot(act, &drag.from, FOR_POINTER, "from.").await?;
    if let Some(element) = &from.element
        && let Some(native) = element.as_native()
        && native.needs_a_click_to_drag(&act.call).await?
    {
        click_on(act, element, &[], false).await?;
        act.settle().await;
        from = ready::spot(act, &drag.from, FOR_POINTER, "from.").await?;
    }
    let source = match &from.element {
        Some(element) => bounds_of(&act.call, &**element).await?,
        None => None,
    };
    let mut in_sheet = SheetDrag::at(act, from.point).await;
    let press = [vec![Input::Move(from.point)], Input::pressing(keys), vec![Input::Down(button)]].concat();
    // An application's answer to a press shows nothing, and waiting for it would lengthen the hold.
    let handle = from.element.as_deref().filter(|element| element.as_page().is_some());
    let arrival = send_at(act, from.point, handle, Expected::Press, &press, false).await?;
    is_confirmed(arrival, || format!("The press on {}", from.name))?;
    let call = act.authorize(Recipient::Point(from.point)).await?;
    let surface = act.surface().await?;
    call.pause(hold).await?;
    if let Some(in_sheet) = &mut in_sheet {
        in_sheet.note_press(act, from.point).await;
    }

    let mut last_name = String::new();
    for (path, aim) in &aims[1..] {
        let Spot { point, name, element } = next_place(act, &call, aim, path, from.point).await?;
        let mut end = point;
        if let Some(destination) = element.filter(|_| legs == 1 && aim.pixel.position.is_none())
            && let Some(area) = bounds_of(&call, &*destination).await?
        {
            let is_alike = source.is_some_and(|source| source.size() == area.size());
            end = past_the_middle(from.point, point, area, is_alike);
        }
        let allowed = act.authorize(Recipient::Point(end)).await?;
        glide_to(&allowed, &*surface, point, leg).await?;
        if end != point {
            glide_to(&allowed, &*surface, end, OVERSHOOT_TIME).await?;
        }
        last_name = name;
    }
    surface.catch_up(&call).await?;
    call.pause(hold).await?;

    // Drop zones answer a move, so one more lets a slow one accept.
    let end = surface.pointer(&call).await?;
    deliver_at(act, end, &[vec![Input::Move(end), Input::Up(button)], Input::releasing(keys)].concat()).await?;
    let mut summary = format!("Sent a drag from {} to {last_name}.", from.name);
    if let Some(in_sheet) = in_sheet {
        summary.extend(in_sheet.outcome(act, keys).await.map(|outcome| format!(" {outcome}")));
    }
    Ok(Done::sent((Via::Pointer, summary)))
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
        glide_to(call, &*surface, first_step(from, centre), 2 * FRAME).await?;
    }
    Ok(ready::ready_element(act, aim, IN_VIEW).await??)
}

/// It is diagonal, because Impress ignores a drop in the row or the column of pixels in which the drag began.
fn first_step(from: Point, centre: Point) -> Point {
    let inward = |at: i32, middle: i32| if at < middle { at + START_DISTANCE } else { at - START_DISTANCE };
    Point::new(inward(from.x, centre.x), inward(from.y, centre.y))
}

async fn bounds_of(call: &Call, element: &dyn Element) -> Result<Option<Rect>> {
    match (element.as_page(), element.as_native()) {
        (Some(element), _) => Ok(Some(element.bounds(call).await?).filter(|it| !it.is_clipped).map(|it| it.area)),
        (_, Some(element)) => element.bounds(call).await,
        _ => Ok(None),
    }
}

/// Where a drag ends that aims at `point` of `area`: a little further on, if it runs along a column or a row, or
/// between the cells of a grid, which are alike in size.
fn past_the_middle(from: Point, point: Point, area: Rect, is_alike: bool) -> Point {
    let further =
        |length: i32, start: i32, end: i32| (end - start).signum() * (length / OVERSHOOT_DIVISOR).min(MAX_OVERSHOOT);
    // A point that is not in the middle was chosen for its words, or to miss another control.
    let is_middle = |at: i32, middle: i32| at.abs_diff(middle) <= 1;
    match ((area.x..area.right()).contains(&from.x), (area.y..area.bottom()).contains(&from.y)) {
        // A grid's order runs along its rows, so a cell that moves down has to land right of the other's middle.
        (_, false) if is_alike && is_middle(point.x, area.centre().x) && is_middle(point.y, area.centre().y) => {
            Point::new(point.x + further(area.width, from.y, point.y), point.y + further(area.height, from.y, point.y))
        }
        (true, false) if is_middle(point.y, area.centre().y) => {
            Point::new(point.x, point.y + further(area.height, from.y, point.y))
        }
        (false, true) if is_middle(point.x, area.centre().x) => {
            Point::new(point.x + further(area.width, from.x, point.x), point.y)
        }
        _ => point,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_drag_along_a_column_or_a_row_goes_past_the_middle() {
        let area = Rect::new(100, 100, 200, 30);
        for (from, end) in [
            ((110, 20), (200, 120)),
            ((200, 400), (200, 110)),
            ((20, 115), (212, 115)),
            ((20, 20), (200, 115)),
            ((110, 110), (200, 115)),
        ] {
            assert_eq!(
                past_the_middle(Point::new(from.0, from.1), area.centre(), area, false),
                Point::new(end.0, end.1)
            );
        }
    }

    #[test]
    fn a_drag_to_another_row_of_a_grid_goes_on_in_reading_order() {
        let area = Rect::new(100, 100, 200, 30);
        for x in [20, 200, 400] {
            assert_eq!(past_the_middle(Point::new(x, 20), area.centre(), area, true), Point::new(212, 120));
            assert_eq!(past_the_middle(Point::new(x, 400), area.centre(), area, true), Point::new(188, 110));
        }
    }
}
