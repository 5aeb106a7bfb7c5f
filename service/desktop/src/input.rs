//! The desktop as a place for input.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use model::driver::{Authorized, Checkpoint};
use model::{Button, Call, Control, Input, Key, Point, Result};
use tokio::time::Instant;

use crate::Screen;

/// Chromium's double-click time, which is the longest among the toolkits, and a margin.
const DOUBLE_CLICK: Duration = Duration::from_millis(520);
/// GTK counts a third click for twice its double-click time.
const TRIPLE_CLICK: Duration = Duration::from_millis(820);
const DOUBLE_CLICK_DISTANCE: f64 = 8.0;
/// Between bursts the application catches up, and the call can be cancelled.
const MAX_BURST_CHARS: usize = 128;
/// GTK's file chooser enables its default button 150 ms after an edit, and drops an Enter that comes sooner.
const EDIT_CHECK: Duration = Duration::from_millis(200);
/// All that can be done for a window that answers no ping.
const BLIND_PAUSE: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub(crate) struct LastClick {
    button: Button,
    place: Point,
    merges_until: Instant,
}

fn is_key(input: &Input) -> bool {
    matches!(input, Input::Down(Control::Key(_)) | Input::Up(Control::Key(_)))
}

fn is_press(input: &Input) -> bool {
    matches!(input, Input::Down(Control::Button(_)) | Input::Wheel(_))
}

impl Screen {
    /// Sends inputs in which no key follows a press.
    async fn inject(&self, call: &Call, inputs: &[Input]) -> Result<()> {
        let click = self.click_in(call, inputs).await?;
        let last = *self.0.last_click.lock();
        if let (Some((button, place, _)), Some(last)) = (click, last)
            && button == last.button
            && place.distance(last.place) <= DOUBLE_CLICK_DISTANCE
        {
            call.pause(last.merges_until.saturating_duration_since(Instant::now())).await?;
        }

        if inputs.contains(&Input::Down(Control::Key(Key::typing('\n')))) {
            self.let_dialog_check_its_field(call).await?;
        }
        self.relay(call, inputs).await?;
        if let Some((button, place, count)) = click {
            let merges_until = Instant::now() + if count > 1 { TRIPLE_CLICK } else { DOUBLE_CLICK };
            *self.0.last_click.lock() = Some(LastClick { button, place, merges_until });
        }
        Ok(())
    }

    /// Sends inputs as they are, without the pauses that keep an agent's clicks apart.
    pub async fn relay(&self, call: &Call, inputs: &[Input]) -> Result<()> {
        // Not even a frozen window manager may keep a key from being let go.
        self.let_clicks_arrive(&call.within(call.remaining() / 2)).await.ok();
        for may_wait in [true, false].into_iter().filter(|_| !inputs.is_empty()) {
            let own_call = call.clone();
            let inputs = inputs.to_vec();
            if self.0.input.run(call, move |input| input.send(&own_call, &inputs, may_wait)).await? {
                break;
            }
            self.catch_up(call).await?;
        }
        if inputs.iter().any(is_key) {
            self.0.key_sends.fetch_add(1, Relaxed);
        }
        if let presses @ 1.. = inputs.iter().filter(|input| is_press(input)).count() {
            self.follow_presses(presses);
        }
        Ok(())
    }

    pub(crate) fn note_edit(&self) {
        *self.0.last_edit.lock() = Some(Instant::now());
    }

    /// Holds an Enter back until a dialog has checked the text that was just entered.
    async fn let_dialog_check_its_field(&self, call: &Call) -> Result<()> {
        let is_recent = self.0.last_edit.lock().take().is_some_and(|edited| edited.elapsed() < 5 * EDIT_CHECK);
        if is_recent && self.stack(call).await?.front().is_some_and(|window| window.is_dialog) {
            self.catch_up(call).await?;
            call.pause(EDIT_CHECK).await?;
            self.catch_up(call).await?;
        }
        Ok(())
    }

    /// The button that `inputs` first press, where, and how often.
    async fn click_in(&self, call: &Call, inputs: &[Input]) -> Result<Option<(Button, Point, usize)>> {
        let mut moved_to = None;
        for input in inputs {
            match *input {
                Input::Move(place) => moved_to = Some(place),
                Input::Down(Control::Button(button)) => {
                    let place = match moved_to {
                        Some(place) => place,
                        None => self.pointer(call).await?,
                    };
                    return Ok(Some((button, place, inputs.iter().filter(|each| *each == input).count())));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    pub(crate) async fn pointer(&self, call: &Call) -> Result<Point> {
        self.0.input.run(call, |input| input.pointer()).await
    }

    pub(crate) async fn send(&self, call: &Authorized, inputs: &[Input]) -> Result<()> {
        let (first, keys) = inputs.split_at(
            inputs
                .iter()
                .rposition(is_press)
                .map_or(0, |last| inputs[last..].iter().position(is_key).map_or(inputs.len(), |offset| last + offset)),
        );
        // A modifier that was down before stays down.
        let held = self.0.held.keys();
        let is_kept = |input: &Input| matches!(input, Input::Up(Control::Key(key)) if held.contains(key) && first.contains(&Input::Down(Control::Key(*key))));
        for part in [first.to_vec(), keys.iter().copied().filter(|input| !is_kept(input)).collect()] {
            if !part.is_empty() {
                self.inject(call, &part).await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn type_text(
        &self,
        call: &Authorized,
        text: &[char],
        between_bursts: &dyn Checkpoint,
    ) -> Result<()> {
        self.let_clicks_arrive(call).await?;
        match text {
            [line @ .., '\n'] if line.last().is_some_and(|last| *last != '\n') => {
                self.type_fields(call, line, between_bursts).await?;
                self.let_dialog_check_its_field(call).await?;
                between_bursts.check().await?;
                self.type_in_bursts(call, &['\n'], between_bursts).await
            }
            [.., '\n'] => {
                self.let_dialog_check_its_field(call).await?;
                self.type_fields(call, text, between_bursts).await
            }
            _ => self.type_fields(call, text, between_bursts).await,
        }
    }

    pub(crate) async fn type_in_bursts(
        &self,
        call: &Call,
        mut text: &[char],
        between_bursts: &dyn Checkpoint,
    ) -> Result<()> {
        let mut unanswered = None;
        while !text.is_empty() {
            let own_call = call.clone();
            let some = text[..text.len().min(MAX_BURST_CHARS)].to_vec();
            let burst = self.0.input.run(call, move |input| input.type_some(&own_call, &some)).await?;
            text = &text[burst.characters..];
            self.0.key_sends.fetch_add(1, Relaxed);
            self.note_edit();
            // A borrowed keycode may be bound anew only once the application has read it.
            if burst.borrowed_keycodes {
                unanswered = None;
                self.catch_up(call).await?;
            } else if !text.is_empty() {
                // Staying one burst ahead spares the application a repaint between bursts.
                let window = self.stack(call).await?.focused().cloned();
                let mark = match &window {
                    Some(window) => self.send_ping(call, window).await?,
                    None => None,
                };
                match std::mem::replace(&mut unanswered, window.zip(mark)) {
                    Some((window, mark)) => self.await_pong(call, &window, mark).await?,
                    None if mark.is_none() => call.pause(BLIND_PAUSE).await?,
                    None => {}
                }
            }
            if !text.is_empty() {
                between_bursts.check().await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn catch_up(&self, call: &Call) -> Result<()> {
        self.let_clicks_arrive(call).await?;
        match self.stack(call).await?.focused() {
            Some(window) if self.ping(call, window).await? => Ok(()),
            _ => call.pause(BLIND_PAUSE).await,
        }
    }
}
