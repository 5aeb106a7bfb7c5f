//! Clicking, hovering and scrolling, on either target.

use std::sync::Arc;
use std::time::Duration;

use model::driver::{Authorized, Element, Surface};
use model::text::{counted, quote};
use model::{Button, Code, Control, Direction, Input, Key, Link, Obstacle, Point, Rect, Result};
use protocol::args::{Click, Modifiers, MouseButton, Move, Scroll};
use protocol::report::Via;
use tokio::time::Instant;

use super::background;
use crate::act::ready::{self, FOR_HOVER, FOR_POINTER, IN_VIEW, Spot, Unready};
use crate::act::{ActContext, Done, Recipient};
use crate::read::evidence::show_pointer;
use crate::read::{Output, ReadContext};
use crate::reply::Reply;
use crate::surface::AnySurface;

pub(super) const FRAME: Duration = Duration::from_millis(16);
const DEFAULT_WHEEL_CLICKS: u32 = 3;

/// The address of the link that is clicked.
struct Href(String);

impl Output for Href {
    fn write(self, reply: &mut Reply) {
        reply.report.href = Some(self.0);
    }
}

/// Authorizes pointer input at `point`, and shows it to the viewers.
pub(super) async fn authorize_at(act: &mut ActContext<'_>, point: Point, inputs: &[Input]) -> Result<Authorized> {
    refuse_a_held_button(act, inputs).await?;
    let has_keys = inputs.iter().any(|input| matches!(input, Input::Down(Control::Key(_))));
    let call = act.authorize(if has_keys { Recipient::PointAndFocus(point) } else { Recipient::Point(point) }).await?;
    let is_click = |input: &Input| matches!(input, Input::Down(Control::Button(_)) | Input::Up(Control::Button(_)));
    show_pointer(act, point, inputs.iter().any(is_click)).await;
    Ok(call)
}

/// A button that is down can't be pressed, so the application would get no click and no start of a drag.
async fn refuse_a_held_button(read: &mut ReadContext<'_>, inputs: &[Input]) -> Result<()> {
    let surface = read.surface().await?;
    for input in inputs {
        if let Input::Down(button @ Control::Button(_)) = *input
            && surface.held().is_down(button)
        {
            let error = Code::NotActionable.error(format!("The {button} is already down."));
            return Err(error.remedy("Let go of it with mouse_up first."));
        }
    }
    Ok(())
}

/// Sends the pointer input that completes the act.
pub(super) async fn deliver_at(act: &mut ActContext<'_>, point: Point, inputs: &[Input]) -> Result<()> {
    let call = authorize_at(act, point, inputs).await?;
    let surface = act.surface().await?;
    act.deliver(surface.send(&call, inputs)).await.map(drop)
}

pub(super) async fn click(
    act: &mut ActContext<'_>,
    click: &Click,
    default_button: Button,
    default_count: u8,
) -> Result<Done<(Via, String)>> {
    let aim = &act.request.aim;
    let button = click.button.unwrap_or(default_button);
    let count = click.count.unwrap_or(default_count);
    let keys = Modifiers::keys(&click.modifiers);
    let is_plain = button == Button::Left && count == 1 && keys.is_empty();
    if act.request.in_background {
        let element = ready::element(act, &aim.element).await?;
        refuse_to_click_a_range(act, &*element).await?;
        if let Some(native) = element.as_native().filter(|_| is_plain)
            && background::press(act, native).await?
        {
            return Ok(Done::sent((Via::A11y, format!("Pressed {element} through accessibility."))));
        }
        act.note("Accessibility can't do this, so it got a real click, and the pointer was put back.");
        act.save_layout().await?;
    }
    let Spot { point, element, name } = match ready::try_spot(act, aim, FOR_POINTER, "").await? {
        Ok(spot) => spot,
        Err(unready) if is_plain => return follow_link(act, unready).await,
        Err(unready) => return Err(unready.into()),
    };
    if let Some(element) = element {
        refuse_to_click_a_range(act, &*element).await?;
        let link = link_of(act, &*element).await?;
        act.attach(link.map(|link| Href(link.href)));
    }
    deliver_at(act, point, &Input::clicking(point, button, count, keys)).await?;
    let verb = match (button, count) {
        (Button::Left, 1) => "Clicked".into(),
        (Button::Left, 2) => "Double-clicked".into(),
        (Button::Right, 1) => "Right-clicked".into(),
        _ => format!("Gave {} of the {} to", counted(count.into(), "click"), Control::Button(button)),
    };
    Ok(Done::sent((Via::Pointer, format!("{verb} {name}."))))
}

/// A click in a slider's middle would set a value that nobody chose.
async fn refuse_to_click_a_range(read: &ReadContext<'_>, element: &dyn Element) -> Result<()> {
    if element.as_native().is_some_and(|native| !["slider", "spinbutton"].contains(&native.role())) {
        return Ok(());
    }
    let field = element.field(&read.call).await?;
    let Some((least, most)) = field.range else { return Ok(()) };
    let message =
        format!("{element} holds a number from {least} to {most}, now {}. A click can't choose one.", field.value);
    Err(Code::NotActionable
        .error(message)
        .remedy("Set it with fill.")
        .detail("range", [least, most])
        .detail("value", field.value))
}

async fn link_of(read: &ReadContext<'_>, element: &dyn Element) -> Result<Option<Link>> {
    match element.as_page() {
        Some(element) => element.link(&read.call).await,
        None => Ok(None),
    }
}

/// Opens the address of a link that can't be clicked. Anything else stays unready.
async fn follow_link(act: &mut ActContext<'_>, unready: Unready) -> Result<Done<(Via, String)>> {
    let Unready { element, obstacle, .. } = &unready;
    let link = link_of(act, &**element).await?.filter(|link| link.can_be_followed && *obstacle != Obstacle::Disabled);
    let (Some(link), Some(element)) = (link, element.as_page()) else { return Err(unready.into()) };
    let call = act.authorize(Recipient::Page).await?;
    let summary = format!("{element} is {obstacle}, so its address {} was opened instead.", quote(&link.href));
    act.attach(Href(link.href));
    act.deliver(element.follow_link(&call)).await?;
    Ok(Done::sent((Via::Href, summary)))
}

/// One real click on an element that is already in hand, as a part of another act. `is_last` if it completes that.
pub(super) async fn click_on(
    act: &mut ActContext<'_>,
    element: &Arc<dyn Element>,
    keys: &[Key],
    is_last: bool,
) -> Result<()> {
    act.save_layout().await?;
    let point = ready::point_of(act, element).await?;
    let inputs = Input::clicking(point, Button::Left, 1, keys);
    let call = authorize_at(act, point, &inputs).await?;
    let surface = act.surface().await?;
    let sent = surface.send(&call, &inputs);
    if is_last { act.deliver(sent).await.map(drop) } else { sent.await }?;
    surface.catch_up(&call).await
}

pub(super) async fn hover(act: &mut ActContext<'_>, glide: &Move) -> Result<Done<(Via, String)>> {
    let duration = act.duration("durationMs", glide.duration_ms, 0);
    let Spot { point, name, .. } = ready::spot(act, &act.request.aim, FOR_HOVER, "").await?;
    if !duration.is_zero() {
        let call = act.authorize(Recipient::Point(point)).await?;
        glide_to(&call, &*act.surface().await?, point, duration).await?;
    }
    deliver_at(act, point, &[Input::Move(point)]).await?;
    Ok(Done::sent((Via::Pointer, format!("Moved to {name}."))))
}

pub(super) async fn glide_to(call: &Authorized, surface: &dyn Surface, to: Point, duration: Duration) -> Result<()> {
    let from = surface.pointer(call).await?;
    let started = Instant::now();
    let moves = duration.div_duration_f64(FRAME).ceil();
    for done in 1..=moves as u32 {
        let fraction = f64::from(done) / moves;
        surface.send(call, &[Input::Move(from.toward(to, fraction))]).await?;
        call.pause(duration.mul_f64(fraction).saturating_sub(started.elapsed())).await?;
    }
    Ok(())
}

pub(super) async fn turn_wheel(
    act: &mut ActContext<'_>,
    scroll: &Scroll,
    direction: Direction,
) -> Result<Done<(Via, String)>> {
    let aim = &act.request.aim;
    let spot = ready::spot(act, aim, FOR_HOVER, "").await?;
    let point = if aim.is_given() { spot.point } else { place_to_scroll(act, spot.point).await? };
    let amount = scroll.amount.unwrap_or(DEFAULT_WHEEL_CLICKS) as usize;
    let wheel = Input::holding(Modifiers::keys(&scroll.modifiers), [Input::Wheel(direction)].repeat(amount));
    deliver_at(act, point, &[vec![Input::Move(point)], wheel].concat()).await?;
    let way = format!("{direction:?}").to_lowercase();
    let place = if aim.is_given() { format!(" at {}", spot.name) } else { String::new() };
    Ok(Done::sent((Via::Pointer, format!("Scrolled {way} by {}{place}.", counted(amount, "wheel click")))))
}

/// With no place named: where the pointer is, unless that is outside the named window or was never set in the page.
async fn place_to_scroll(read: &mut ReadContext<'_>, pointer: Point) -> Result<Point> {
    match read.surface().await? {
        AnySurface::Page(tab) if pointer == Point::default() => Ok(Rect::from(tab.size(&read.call).await?).centre()),
        AnySurface::Desktop(screen) if read.request.window.is_some() => {
            let front = screen.stack(&read.call).await?.front().map(|window| window.bounds);
            Ok(front.filter(|bounds| !bounds.contains(pointer)).map_or(pointer, Rect::centre))
        }
        _ => Ok(pointer),
    }
}

pub(super) async fn scroll_into_view(act: &mut ActContext<'_>) -> Result<Done<String>> {
    let aim = &act.request.aim;
    ready::surface_in_front(act).await?;
    let element = ready::element(act, &aim.element).await?;
    let call = act.authorize(Recipient::Element(&*element, None)).await?;
    element.scroll_into_view(&call, 0).await?;
    let spot = ready::spot(act, aim, IN_VIEW, "").await?;
    Ok(Done::confirmed(format!("Scrolled {} into view.", spot.name)))
}

pub(super) async fn mouse_button(
    act: &mut ActContext<'_>,
    press: &MouseButton,
    down: bool,
) -> Result<Done<(Via, String)>> {
    let aim = &act.request.aim;
    let button = Control::Button(press.button.unwrap_or_default());
    let Spot { point, name, .. } = ready::spot(act, aim, if down { FOR_POINTER } else { IN_VIEW }, "").await?;
    let was_down = act.surface().await?.held().is_down(button);
    let (input, summary) = match (down, was_down) {
        (true, false) => (Some(Input::Down(button)), format!("Pressed the {button} at {name}.")),
        (true, true) => (None, format!("The {button} was already down.")),
        (false, true) => (Some(Input::Up(button)), format!("Released the {button} at {name}.")),
        (false, false) => (None, format!("The {button} was not down.")),
    };
    let inputs: Vec<_> = aim.is_given().then_some(Input::Move(point)).into_iter().chain(input).collect();
    deliver_at(act, point, &inputs).await?;
    Ok(Done::sent((Via::Pointer, summary)))
}
