//! Clicking, hovering, dragging and scrolling, on either target.

use std::time::Duration;

use model::text::{counted, quote};
use model::{Anchor, Button, Code, Control, Input, Key, Obstacle, Point, Rect, Result, Target};
use protocol::args::{Aim, Click, Drag, Modifiers, MouseButton, Move, Scroll};
use protocol::report::Via;
use tokio::time::Instant;

use crate::handle::Handle;
use crate::ready::{FOR_HOVER, FOR_POINTER, IN_VIEW, Spot, Unready};
use crate::step::{Stage, Step};

const FRAME: Duration = Duration::from_millis(16);
/// Toolkits start a drag, and ask a drop zone whether it accepts, only over several moves.
const DRAG_LEG: Duration = Duration::from_millis(190);
/// Further than any toolkit's threshold for a drag.
const DRAG_START: f64 = 12.0;
const DRAG_PAUSE_MS: u64 = 100;
/// Many waypoints are a drawn path, which needs no pause at each.
const LONGEST_PATH: Duration = Duration::from_secs(2);

pub(crate) fn clicking(point: Point, button: Button, count: u8, keys: &[Key]) -> Vec<Input> {
    let click = [Input::Down(Control::Button(button)), Input::Up(Control::Button(button))];
    [vec![Input::Move(point)], Input::holding(keys, click.repeat(count.into()))].concat()
}

impl Step<'_> {
    /// Sends pointer input at `point`, and says `account` unless that fails.
    async fn point(&mut self, point: Point, inputs: &[Input], account: String) -> Result<()> {
        self.gate_pointer(point, inputs.iter().any(|input| matches!(input, Input::Down(Control::Key(_))))).await?;
        self.begin(Some(point)).await?;
        let is_click =
            inputs.iter().any(|input| matches!(input, Input::Down(Control::Button(_)) | Input::Up(Control::Button(_))));
        self.show_pointer(point, is_click).await;
        let sent = self.stage().await?.surface().send(&self.call, inputs).await;
        self.account_for(sent, Via::Pointer, account)
    }

    pub(crate) async fn click(&mut self, click: &Click, usual_button: Button, usual_count: u8) -> Result<()> {
        let (button, count) = (click.button.unwrap_or(usual_button), click.count.unwrap_or(usual_count));
        let keys = Modifiers::keys(&click.modifiers);
        let is_plain = button == Button::Left && count == 1 && keys.is_empty();
        if self.request.in_background {
            let element = self.element(&self.request.aim.element).await?;
            self.refuse_to_click_a_range(&element).await?;
            if let Some(native) = element.native().filter(|_| is_plain)
                && self.press_natively(native).await?
            {
                self.reply.say(format!("Pressed {element} through accessibility."));
                return Ok(());
            }
            self.reply.note("Accessibility can't do this, so it got a real click, and the pointer was put back.");
            self.remember_scene().await?;
        }
        let spot = match self.try_spot(&self.request.aim, FOR_POINTER, "").await? {
            Ok(spot) => spot,
            Err(unready) if is_plain => {
                return self.follow_link(unready).await;
            }
            Err(unready) => return Err(unready.into()),
        };
        if let Some(element) = &spot.element {
            self.refuse_to_click_a_range(element).await?;
            self.reply.report.href = self.link_of(element).await?.map(|link| link.href);
        }
        let verb = match (button, count) {
            (Button::Left, 1) => "Clicked".into(),
            (Button::Left, 2) => "Double-clicked".into(),
            (Button::Right, 1) => "Right-clicked".into(),
            _ => format!("Gave {} of the {} to", counted(count.into(), "click"), Control::Button(button)),
        };
        self.point(spot.point, &clicking(spot.point, button, count, keys), format!("{verb} {}.", spot.name)).await
    }

    /// A click in a slider's middle would set a value that nobody chose.
    async fn refuse_to_click_a_range(&self, element: &Handle) -> Result<()> {
        if element.native().is_some_and(|native| !["slider", "spinbutton"].contains(&native.role())) {
            return Ok(());
        }
        let field = element.field(&self.call).await?;
        let Some((least, most)) = field.range else { return Ok(()) };
        let message =
            format!("{element} holds a number from {least} to {most}, now {}. A click can't choose one.", field.value);
        Err(Code::NotActionable
            .error(message)
            .remedy("Set it with fill.")
            .detail("range", [least, most])
            .detail("value", field.value))
    }

    async fn link_of(&self, element: &Handle) -> Result<Option<chromium::Link>> {
        match element.page() {
            Some(element) => element.link(&self.call).await,
            None => Ok(None),
        }
    }

    /// One real click on an element that is already in hand.
    pub(crate) async fn click_on(&mut self, element: &Handle, keys: &[Key]) -> Result<()> {
        self.remember_scene().await?;
        let point = self.point_of(element).await?;
        self.gate_input(Some(point)).await?;
        self.show_pointer(point, true).await;
        let stage = self.stage().await?;
        stage.surface().send(&self.call, &clicking(point, Button::Left, 1, keys)).await?;
        stage.surface().catch_up(&self.call).await
    }

    async fn follow_link(&mut self, unready: Unready) -> Result<()> {
        let link = self
            .link_of(&unready.element)
            .await?
            .filter(|link| link.can_be_followed && unready.obstacle != Obstacle::Disabled);
        let (Some(link), Some(element)) = (link, unready.element.page()) else {
            return Err(unready.into());
        };
        self.begin(None).await?;
        let account = format!(
            "{} is {}, so its address {} was opened instead.",
            unready.element,
            unready.obstacle,
            quote(&link.href)
        );
        self.reply.report.href = Some(link.href);
        let followed = element.follow_link(&self.call).await;
        self.account_for(followed, Via::Href, account)
    }

    pub(crate) async fn hover(&mut self, glide: &Move) -> Result<()> {
        let duration = self.duration("durationMs", glide.duration_ms, 0);
        let Spot { point, name, .. } = self.spot(&self.request.aim, FOR_HOVER, "").await?;
        if !duration.is_zero() {
            self.gate_input(Some(point)).await?;
            self.begin(Some(point)).await?;
            self.glide_to(point, duration).await?;
        }
        self.point(point, &[Input::Move(point)], format!("Moved to {name}.")).await
    }

    async fn glide_to(&mut self, to: Point, duration: Duration) -> Result<()> {
        let stage = self.stage().await?;
        let surface = stage.surface();
        let (from, started, moves) =
            (surface.pointer(&self.call).await?, Instant::now(), duration.div_duration_f64(FRAME).ceil());
        for done in 1..=moves as u32 {
            let fraction = f64::from(done) / moves;
            surface.send(&self.call, &[Input::Move(from.toward(to, fraction))]).await?;
            self.call.pause(duration.mul_f64(fraction).saturating_sub(started.elapsed())).await?;
        }
        Ok(())
    }

    pub(crate) async fn drag(&mut self, drag: &Drag) -> Result<()> {
        let (button, keys) = (Control::Button(drag.button.unwrap_or_default()), Modifiers::keys(&drag.modifiers));
        let (pause, aims) = (self.duration("holdMs", drag.hold_ms, DRAG_PAUSE_MS), self.request.aims());
        // Every place must exist before the button goes down.
        for (path, aim) in &aims {
            match aim.element.is_given() {
                true => drop(self.element(&aim.element).await?),
                false => {
                    let (point, frame) = self.pixel(&aim.pixel, &format!("{path}.")).await?;
                    // A window that is named, or that a picture shows, has yet to be raised.
                    let is_in_a_window = self.request.window.is_some()
                        || frame.is_some_and(|it| matches!(it.anchor, Anchor::Window { .. }));
                    if !is_in_a_window {
                        self.gate_input(Some(point)).await?;
                    }
                }
            }
        }
        let from = self.spot(&drag.from, FOR_POINTER, "from.").await?;
        self.gate_pointer(from.point, !keys.is_empty()).await?;
        self.begin(Some(from.point)).await?;
        self.show_pointer(from.point, true).await;
        let stage = self.stage().await?;
        stage
            .surface()
            .send(
                &self.call,
                &[vec![Input::Move(from.point)], Input::pressing(keys), vec![Input::Down(button)]].concat(),
            )
            .await?;
        self.call.pause(pause).await?;

        let (leg, mut last) = (DRAG_LEG.min(LONGEST_PATH / aims.len() as u32), from.name.clone());
        for (path, aim) in &aims[1..] {
            let (point, name) = self.while_dragging(aim, path, from.point).await?;
            self.gate_input(Some(point)).await?;
            self.glide_to(point, leg).await?;
            last = name;
        }
        stage.surface().catch_up(&self.call).await?;
        self.call.pause(pause).await?;
        let end = stage.surface().pointer(&self.call).await?;
        // Drop zones answer a move, so one more lets a slow one accept.
        let inputs = [vec![Input::Move(end), Input::Up(button)], Input::releasing(keys)].concat();
        self.point(end, &inputs, format!("Dragged from {} to {last}.", from.name)).await
    }

    /// Where a drag goes next. Raising a window now would break the drag, and the dragged thing may cover the place.
    async fn while_dragging(&mut self, aim: &Aim, path: &str, from: Point) -> Result<(Point, String)> {
        if !aim.element.is_given() {
            let (point, frame) = self.pixel(&aim.pixel, &format!("{path}.")).await?;
            let frame = frame.filter(|frame| frame.anchor.target() == Target::Chromium);
            let name = format!("({}, {})", aim.pixel.x.unwrap_or_default(), aim.pixel.y.unwrap_or_default());
            let point = self.expose(point, frame.as_ref()).await?;
            self.note_pixel(aim, point).await;
            return Ok((point, name));
        }
        // The drag has to have begun before anything scrolls away from under it.
        let stage = self.stage().await?;
        if stage.surface().pointer(&self.call).await? == from {
            let centre = Rect::from(stage.surface().size(&self.call).await?).centre();
            self.glide_to(from.toward(centre, DRAG_START / from.distance(centre).max(DRAG_START)), 2 * FRAME).await?;
        }
        let (element, point) = self.await_element(&aim.element, Some(IN_VIEW)).await??;
        Ok((point, element.to_string()))
    }

    pub(crate) async fn scroll(&mut self, scroll: &Scroll) -> Result<()> {
        let Some(direction) = scroll.direction else { return self.scroll_into_view().await };
        let mut spot = self.spot(&self.request.aim, FOR_HOVER, "").await?;
        if !self.request.aim.is_given() {
            spot.point = self.place_to_scroll(spot.point).await?;
        }
        let amount = scroll.amount.unwrap_or(3) as usize;
        let wheel = Input::holding(Modifiers::keys(&scroll.modifiers), [Input::Wheel(direction)].repeat(amount));
        let way = format!("{direction:?}").to_lowercase();
        let place = if self.request.aim.is_given() { format!(" at {}", spot.name) } else { String::new() };
        let account = format!("Scrolled {way} by {}{place}.", counted(amount, "wheel click"));
        self.point(spot.point, &[vec![Input::Move(spot.point)], wheel].concat(), account).await
    }

    /// With no place named: where the pointer is, unless that is outside the named window or was never set in the page.
    async fn place_to_scroll(&mut self, pointer: Point) -> Result<Point> {
        let stage = self.stage().await?;
        match &stage {
            Stage::Page(_) if pointer == Point::default() => {
                Ok(Rect::from(stage.surface().size(&self.call).await?).centre())
            }
            Stage::Desktop(screen) if self.request.window.is_some() => {
                let front = screen.stack(&self.call).await?.front().map(|window| window.bounds);
                Ok(front.filter(|bounds| !bounds.contains(pointer)).map_or(pointer, Rect::centre))
            }
            _ => Ok(pointer),
        }
    }

    async fn scroll_into_view(&mut self) -> Result<()> {
        self.stage_for_input().await?;
        let element = self.element(&self.request.aim.element).await?;
        self.begin(None).await?;
        element.scroll_into_view(&self.call, 0).await?;
        let spot = self.spot(&self.request.aim, IN_VIEW, "").await?;
        self.reply.say(format!("Scrolled {} into view.", spot.name));
        Ok(())
    }

    pub(crate) async fn mouse_button(&mut self, press: &MouseButton, down: bool) -> Result<()> {
        let button = Control::Button(press.button.unwrap_or_default());
        let spot = self.spot(&self.request.aim, if down { FOR_POINTER } else { IN_VIEW }, "").await?;
        let is_down = self.stage().await?.surface().held().controls().iter().any(|(held, _)| *held == button);
        let (input, account) = match (down, is_down) {
            (true, false) => (Input::Down(button), format!("Pressed the {button} at {}.", spot.name)),
            (true, true) => (Input::Down(button), format!("The {button} was already down.")),
            (false, true) => (Input::Up(button), format!("Released the {button} at {}.", spot.name)),
            (false, false) => (Input::Up(button), format!("The {button} was not down.")),
        };
        let inputs: Vec<_> =
            self.request.aim.is_given().then_some(Input::Move(spot.point)).into_iter().chain([input]).collect();
        self.point(spot.point, &inputs, account).await
    }

    pub(crate) async fn release_all(&mut self) -> Result<()> {
        // It has to work with no page, or with a blocked one.
        if self.stage().await.is_err() {
            self.target = Target::Desktop;
        }
        self.begin(None).await.ok();
        let released: Vec<_> = self.engine.release(|_, _| true).await.iter().map(Control::to_string).collect();
        self.reply.say(if released.is_empty() {
            "Nothing was held.".into()
        } else {
            format!("Released: {}.", released.join(", "))
        });
        self.reply.report.released = Some(released);
        Ok(())
    }
}
