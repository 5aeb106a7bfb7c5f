//! Moving the pointer, and pressing or releasing a button by itself, on either target.

use std::time::Duration;

use model::driver::{Authorized, Element, Surface};
use model::{Arrival, Code, Control, Expected, Input, Point, Result};
use protocol::args::{MouseButton, Move};
use protocol::report::Via;
use tokio::time::Instant;

use crate::act::arrival::{expect, is_confirmed, send_checked};
use crate::act::ready::{self, FOR_HOVER, FOR_POINTER, IN_VIEW, Spot};
use crate::act::{ActContext, Done, Recipient};
use crate::read::ReadContext;
use crate::read::evidence::show_pointer;

pub(super) const FRAME: Duration = Duration::from_millis(16);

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
            return Err(error.remedy("Release it with mouse_up first."));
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

/// Sends pointer input at `point`, which is on `element` if there is one. `is_last` if it completes the act.
pub(super) async fn send_at(
    act: &mut ActContext<'_>,
    point: Point,
    element: Option<&dyn Element>,
    expected: Expected,
    inputs: &[Input],
    is_last: bool,
) -> Result<Arrival> {
    let call = authorize_at(act, point, inputs).await?;
    let check = expect(&call, element, expected).await?;
    send_checked(act, &call, check, inputs, is_last).await
}

pub(super) async fn hover(act: &mut ActContext<'_>, glide: &Move) -> Result<Done<(Via, String)>> {
    let duration = act.duration("durationMs", glide.duration_ms, 0);
    let Spot { point, name, element } = ready::spot(act, &act.request.aim, FOR_HOVER, "").await?;
    if !duration.is_zero() {
        let call = act.authorize(Recipient::Point(point)).await?;
        glide_to(&call, &*act.surface().await?, point, duration).await?;
    }
    let arrival = send_at(act, point, element.as_deref(), Expected::Hover, &[Input::Move(point)], true).await?;
    let is_confirmed = is_confirmed(arrival, || format!("The move to {name}"))?;
    Ok(Done::arrived(is_confirmed, (Via::Pointer, format!("Moved to {name}."))))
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

pub(super) async fn mouse_button(
    act: &mut ActContext<'_>,
    press: &MouseButton,
    down: bool,
) -> Result<Done<(Via, String)>> {
    let aim = &act.request.aim;
    let button = Control::Button(press.button.unwrap_or_default());
    let Spot { point, name, element } = ready::spot(act, aim, if down { FOR_POINTER } else { IN_VIEW }, "").await?;
    let was_down = act.surface().await?.held().is_down(button);
    let (input, summary) = match (down, was_down) {
        (true, false) => (Some(Input::Down(button)), format!("Pressed the {button} at {name}.")),
        (true, true) => (None, format!("The {button} was already down.")),
        (false, true) => (Some(Input::Up(button)), format!("Released the {button} at {name}.")),
        (false, false) => (None, format!("The {button} was not down.")),
    };
    let inputs: Vec<_> = aim.is_given().then_some(Input::Move(point)).into_iter().chain(input).collect();
    let pressed = element.as_deref().filter(|_| down && !was_down);
    let arrival = send_at(act, point, pressed, Expected::Press, &inputs, true).await?;
    Ok(Done::arrived(is_confirmed(arrival, || format!("The press at {name}"))?, (Via::Pointer, summary)))
}
