//! A tab as a place for input. The events are trusted ones, and reach the page even if its window is covered.

use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use model::driver::{Authorized, Checkpoint};
use model::{Button, Call, Code, Control, Direction, Input, Key, Modifier, Point, Result};
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::command::Command;
use crate::connection::Failure;
use crate::keys::{DomKey, dom_key};
use crate::state::Drag;
use crate::{Tab, prompts};

/// What Chromium scrolls for one click of a real wheel.
const WHEEL_PIXELS: f64 = 120.0;
const MAX_BURST_CHARS: usize = 32;
const SHIFT: i64 = 8;

/// Events on their way to the page, and the state of the pointer and keys after them.
struct Dispatch<'a> {
    tab: &'a Tab,
    down: Vec<Control>,
    pointer: Point,
    clicks: i64,
    replies: Vec<BoxFuture<'static, Result<IgnoredAny, Failure>>>,
}

impl<'a> Dispatch<'a> {
    fn new(tab: &'a Tab) -> Self {
        let down = tab.held.controls().into_iter().map(|(control, _)| control).collect();
        Self { tab, down, pointer: pointer_position(tab), clicks: 0, replies: Vec::new() }
    }

    fn push(&mut self, command: Command) {
        self.replies.push(self.tab.browser.0.connection.ask(Some(&self.tab.session), command).boxed());
    }

    /// Waits until the page has handled the events. One that closed its own tab was handled too.
    async fn finish(self, call: &Call) -> Result<()> {
        self.tab.update(|state| {
            state.pointer = self.pointer;
            state.has_had_input = true;
        });
        self.tab.touch();
        let handled = self.tab.guard(call, join_all(self.replies)).await;
        if !self.tab.is_open() && self.tab.browser.is_alive() {
            return Ok(());
        }
        handled?.into_iter().try_for_each(|reply| reply.map(drop).map_err(Into::into))
    }

    fn modifiers(&self) -> i64 {
        let bit = |control: &Control| match control {
            Control::Key(key) => match key.modifier()? {
                Modifier::Alt => Some(1),
                Modifier::Ctrl => Some(2),
                Modifier::Super => Some(4),
                Modifier::Shift => Some(SHIFT),
            },
            Control::Button(_) => None,
        };
        self.down.iter().filter_map(bit).fold(0, |all, bit| all | bit)
    }

    fn buttons(&self) -> impl Iterator<Item = (&'static str, i64)> {
        self.down.iter().filter_map(|control| match control {
            Control::Button(button) => Some(cdp_button(*button)),
            Control::Key(_) => None,
        })
    }

    fn mouse(&self, kind: &str) -> Command {
        let buttons: i64 = self.buttons().map(|(_, bit)| bit).sum();
        Command::new("Input.dispatchMouseEvent")
            .with("type", kind)
            .with("x", self.pointer.x)
            .with("y", self.pointer.y)
            .with("modifiers", self.modifiers())
            .with("button", self.buttons().next().map(|(button, _)| button))
            .with("buttons", buttons)
            .with("force", (buttons != 0).then_some(0.5))
    }

    fn button(&mut self, kind: &str, button: Button) {
        self.push(self.mouse(kind).with("button", cdp_button(button).0).with("clickCount", self.clicks.max(1)));
    }

    fn key(&mut self, key: DomKey, is_down: bool, modifiers: i64) {
        let text = key.text.filter(|_| is_down && modifiers & !SHIFT == 0);
        let kind = match (is_down, &text) {
            (false, _) => "keyUp",
            (true, Some(_)) => "keyDown",
            (true, None) => "rawKeyDown",
        };
        let event = Command::new("Input.dispatchKeyEvent")
            .with("type", kind)
            .with("modifiers", modifiers)
            .with("unmodifiedText", &text)
            .with("text", text)
            .with("key", key.key)
            .with("code", key.code)
            .with("windowsVirtualKeyCode", key.virtual_code)
            .with("isKeypad", key.location == 3)
            .with("location", key.location % 3);
        self.push(event);
    }

    /// Moves the HTML5 drag that is under way, and ends it with `drop`. False if there is none.
    fn drag(&mut self, drop: bool) -> bool {
        let (data, mut kinds) = match self.tab.read(|state| state.drag.clone()) {
            Some(Drag::Started(data)) => (data, vec!["dragEnter", "dragOver"]),
            Some(Drag::Entered(data)) => (data, vec!["dragOver"]),
            _ => return false,
        };
        kinds.extend(drop.then_some("drop"));
        for kind in kinds {
            self.push(drag_event(kind, self.pointer, &data).with("modifiers", self.modifiers()));
        }
        self.tab.update(|state| state.drag = Drag::Entered(data));
        true
    }

    fn add(&mut self, input: Input) {
        match input {
            Input::Down(control) => self.down.push(control),
            Input::Up(control) => self.down.retain(|down| *down != control),
            Input::Move(point) => self.pointer = point,
            Input::Wheel(_) => {}
        }
        match input {
            Input::Move(_) if self.drag(false) => {}
            Input::Move(_) => self.push(self.mouse("mouseMoved")),
            Input::Down(Control::Button(button)) => {
                self.clicks += 1;
                self.button("mousePressed", button);
            }
            Input::Up(Control::Button(Button::Left)) if self.drag(true) => {}
            Input::Up(Control::Button(button)) => self.button("mouseReleased", button),
            Input::Down(Control::Key(key)) | Input::Up(Control::Key(key)) => {
                let modifiers = self.modifiers();
                let key = dom_key(key, modifiers & SHIFT != 0).unwrap_or_default();
                self.key(key, matches!(input, Input::Down(_)), modifiers);
            }
            Input::Wheel(direction) => {
                let (across, down) = match direction {
                    Direction::Up => (0.0, -1.0),
                    Direction::Down => (0.0, 1.0),
                    Direction::Left => (-1.0, 0.0),
                    Direction::Right => (1.0, 0.0),
                };
                let wheel = self.mouse("mouseWheel");
                self.push(wheel.with("deltaX", across * WHEEL_PIXELS).with("deltaY", down * WHEEL_PIXELS));
            }
        }
    }

    /// While the left button stays down, a drag that the page starts comes to us and not to the window system.
    fn expect_drags(&mut self) {
        let is_down = self.down.contains(&Control::Button(Button::Left));
        if self.tab.read(|state| matches!(state.drag, Drag::None)) == Some(is_down) {
            self.tab.update(|state| state.drag = if is_down { Drag::Possible } else { Drag::None });
            self.push(Command::new("Input.setInterceptDrags").with("enabled", is_down));
        }
    }
}

pub(crate) fn drag_event(kind: &str, point: Point, data: &Value) -> Command {
    Command::new("Input.dispatchDragEvent").with("type", kind).with("x", point.x).with("y", point.y).with("data", data)
}

fn cdp_button(button: Button) -> (&'static str, i64) {
    match button {
        Button::Left => ("left", 1),
        Button::Right => ("right", 2),
        Button::Middle => ("middle", 4),
        Button::Back => ("back", 8),
        Button::Forward => ("forward", 16),
    }
}

pub(crate) async fn move_in_place(tab: &Tab, call: &Call) -> Result<()> {
    tab.update(|state| state.has_had_input = true);
    tab.ask(call, Dispatch::new(tab).mouse("mouseMoved")).await.map(drop)
}

pub(crate) fn pointer_position(tab: &Tab) -> Point {
    tab.read(|state| state.pointer).unwrap_or_default()
}

pub(crate) async fn send(tab: &Tab, call: &Authorized, inputs: &[Input]) -> Result<()> {
    for input in inputs {
        match input {
            Input::Down(Control::Key(key)) if dom_key(*key, false).is_none() => {
                let error = Code::Unsupported.error(format!("key: {key} can't be sent to a page."));
                return Err(error.remedy("Send it with target: \"desktop\".").detail("field", "key"));
            }
            // Letting go is never refused.
            Input::Up(_) => {}
            _ => tab.check().and(call.check("the page"))?,
        }
    }
    if inputs.iter().any(|input| matches!(input, Input::Down(_) | Input::Wheel(_))) {
        prompts::refuse_if_blocked(tab, call).await?;
    }
    if inputs.contains(&Input::Up(Control::Button(Button::Left)))
        && tab.read(|state| matches!(state.drag, Drag::Possible)) == Some(true)
    {
        // The last move may have started a drag that we have not heard of yet.
        tab.next_frame(call).await.ok();
    }
    let mut dispatch = Dispatch::new(tab);
    let inputs = tab.held.admit(inputs)?;
    call.note_sent();
    inputs.into_iter().for_each(|input| dispatch.add(input));
    dispatch.expect_drags();
    dispatch.finish(call).await
}

pub(crate) async fn type_text(
    tab: &Tab,
    call: &Authorized,
    text: &[char],
    between_bursts: &dyn Checkpoint,
) -> Result<()> {
    tab.held.admit_text(text)?;
    prompts::refuse_if_blocked(tab, call).await?;
    // Enter and Tab may open a dialog or move the focus to another process, so what follows them waits.
    let lines = text.split_inclusive(|character| character.is_control());
    for (index, burst) in lines.flat_map(|line| line.chunks(MAX_BURST_CHARS)).enumerate() {
        if index > 0 {
            between_bursts.check().await?;
        }
        tab.check().and(call.check("the page"))?;
        let mut dispatch = Dispatch::new(tab);
        let held = dispatch.modifiers();
        for (character, is_down) in burst.iter().flat_map(|character| [(character, true), (character, false)]) {
            let key = dom_key(Key::typing(*character), held & SHIFT != 0).unwrap_or_default();
            let modifiers = if key.is_shifted { held | SHIFT } else { held };
            dispatch.key(key, is_down, modifiers);
        }
        call.note_sent();
        call.note_typed(burst.len());
        dispatch.finish(call).await?;
    }
    Ok(())
}
