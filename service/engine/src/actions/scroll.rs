//! Turning the wheel, and scrolling an element into view.

use std::time::Duration;

use model::driver::Scroller;
use model::text::counted;
use model::{Direction, Input, Point, Rect, Result};
use protocol::args::{Modifiers, Scroll};
use protocol::report::Via;

use super::pointer::deliver_at;
use crate::act::ready::{self, FOR_HOVER, IN_VIEW};
use crate::act::{ActContext, Done, Recipient};
use crate::read::ReadContext;
use crate::surface::AnySurface;

const DEFAULT_WHEEL_CLICKS: u32 = 3;
/// A page learns of its new position a frame or two after the wheel has turned.
const MOVE_LIMIT: Duration = Duration::from_millis(150);

pub(super) async fn turn_wheel(
    act: &mut ActContext<'_>,
    scroll: &Scroll,
    direction: Direction,
) -> Result<Done<(Via, String)>> {
    let aim = &act.request.aim;
    let spot = ready::spot(act, aim, FOR_HOVER, "").await?;
    let amount = scroll.amount.unwrap_or(DEFAULT_WHEEL_CLICKS) as usize;
    let keys = Modifiers::keys(&scroll.modifiers);
    let wheel = Input::holding(keys, [Input::Wheel(direction)].repeat(amount));
    let turn = format!("{} by {}", format!("{direction:?}").to_lowercase(), counted(amount, "wheel click"));
    // With a modifier, the wheel zooms or goes another way.
    if let (AnySurface::Page(tab), false, []) = (act.surface().await?, aim.is_given(), keys)
        && let Some(scroller) = tab.main_scroller(&act.call, direction).await?
    {
        let has_moved = turn_over(act, &scroller, &wheel).await?;
        let name = scroller.element;
        let summary = if has_moved {
            format!("Scrolled {name} {turn}.")
        } else {
            format!("Turned the wheel {turn} over {name}, which did not move. It may be at its end.")
        };
        return Ok(Done::arrived(has_moved, (Via::Pointer, summary)));
    }
    let point = if aim.is_given() { spot.point } else { place_to_scroll(act, spot.point).await? };
    deliver_at(act, point, &[vec![Input::Move(point)], wheel].concat()).await?;
    let place = if aim.is_given() { format!(" at {}", spot.name) } else { String::new() };
    Ok(Done::sent((Via::Pointer, format!("Turned the wheel {turn}{place}."))))
}

/// Returns whether it moved.
async fn turn_over(act: &mut ActContext<'_>, Scroller { element, point }: &Scroller, wheel: &[Input]) -> Result<bool> {
    let Some(scroller) = element.as_page() else { return Ok(false) };
    let before = scroller.scroll_offset(&act.call).await?;
    deliver_at(act, *point, &[&[Input::Move(*point)], wheel].concat()).await?;
    let waiter = act.waiter(MOVE_LIMIT).await?;
    while scroller.scroll_offset(&act.call).await.is_ok_and(|now| now == before) {
        if waiter.is_over() {
            return Ok(false);
        }
        scroller.let_it_move(&act.call).await?;
    }
    Ok(true)
}

/// Where the pointer is, unless that is outside the window in front or was never set in the page.
async fn place_to_scroll(read: &mut ReadContext<'_>, pointer: Point) -> Result<Point> {
    match read.surface().await? {
        AnySurface::Page(tab) if pointer == Point::default() => Ok(Rect::from(tab.size(&read.call).await?).centre()),
        AnySurface::Page(_) => Ok(pointer),
        AnySurface::Desktop(screen) => {
            let stack = screen.stack(&read.call).await?;
            let front = stack.front().map(|window| window.client).filter(|_| stack.menu_at(pointer).is_none());
            Ok(front.filter(|area| !area.contains(pointer)).map_or(pointer, Rect::centre))
        }
    }
}

pub(super) async fn scroll_into_view(act: &mut ActContext<'_>) -> Result<Done<String>> {
    let aim = &act.request.aim;
    ready::surface_in_front(act).await?;
    let element = ready::element(act, &aim.element).await?;
    let call = act.authorize(Recipient::Element(&*element, None)).await?;
    element.scroll_into_view(&call, 0, false).await?;
    // Once in view, an application's text may become a field's name, and a second search would miss it.
    let is_text = element.as_native().is_some_and(|native| native.role() == "text");
    let name = if is_text && matches!(element.inspect(&act.call, IN_VIEW).await, Ok(Ok(_))) {
        element.to_string()
    } else {
        ready::spot(act, aim, IN_VIEW, "").await?.name
    };
    Ok(Done::confirmed(format!("Scrolled {name} into view.")))
}
