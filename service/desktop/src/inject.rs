//! Real input, through XTEST.

use std::collections::HashMap;
use std::sync::Arc;

use model::{Button, Call, Code, Control, Direction, Error, Held, Input, Key, Keysym, Modifier, Point};
use x11rb::connection::Connection;
use x11rb::protocol::xkb::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{self, ConnectionExt as _, ModMask, PropMode};
use x11rb::protocol::xtest::ConnectionExt as _;

use crate::connection::{X, XResult};
use crate::keymap::{Borrowed, Planner};

/// xfwm4 misses a second click that comes at once.
const BETWEEN_CLICKS_MS: u32 = 25;

pub(crate) struct Injector {
    x: X,
    held: Arc<Held>,
    borrowed: Borrowed,
    has_rebound: bool,
    keycodes_down: HashMap<Key, u8>,
    pub marks: Option<xproto::Window>,
}

/// What one burst of typing sent.
pub(crate) struct Burst {
    pub characters: usize,
    pub borrowed_keycodes: bool,
}

fn no_spare_keycode() -> Error {
    Code::NotActionable
        .error("The keyboard layout lacks that key, and has no free keycode to map it to.")
        .remedy("Put the text on the clipboard with write_clipboard, and paste it.")
}

impl Injector {
    pub fn new(x: X, held: Arc<Held>) -> XResult<Self> {
        x.conn.xtest_get_version(2, 2)?.reply()?;
        x.conn.xkb_use_extension(1, 0)?.reply()?;
        Ok(Self { x, held, borrowed: Borrowed::new(), has_rebound: false, keycodes_down: HashMap::new(), marks: None })
    }

    pub fn pointer(&self) -> XResult<Point> {
        self.x.pointer()
    }

    /// Brackets our input, for the thread that looks out for a person's.
    fn mark(&self, is_injecting: bool) -> XResult<()> {
        let conn = &self.x.conn;
        let name = self.x.atoms.TARGETS;
        match self.marks {
            Some(window) if is_injecting => {
                drop(conn.change_property(PropMode::REPLACE, window, name, name, 8, 0, &[])?)
            }
            Some(window) => drop(conn.delete_property(window, name)?),
            None => {}
        }
        Ok(())
    }

    /// Returns false, with nothing sent, if it had to bind keycodes first and `may_wait` lets applications learn of that.
    pub fn send(&mut self, call: &Call, inputs: &[Input], may_wait: bool) -> XResult<bool> {
        let keycodes = self.keycodes_for(inputs)?;
        if std::mem::take(&mut self.has_rebound) && may_wait {
            return self.x.sync().map(|()| false);
        }
        let buttons = self.buttons_for(inputs)?;
        // XTEST presses a button of the device, which a left-handed person's mapping gives another meaning.
        let physical =
            |number: u8| (1..=u8::MAX).zip(&buttons).find(|(_, it)| **it == number).map_or(number, |(at, _)| at);
        // The keycodes are those of the first layout.
        let has_letters = keycodes.keys().any(|key| key.character().is_some());
        let layout = if has_letters { self.keyboard_state()?.locked_group } else { xkb::Group::M1 };
        let inputs = self.held.admit(inputs)?;
        call.note_sent();
        self.mark(true)?;
        if layout != xkb::Group::M1 {
            self.lock(None, xkb::Group::M1)?;
        }
        for (index, &input) in inputs.iter().enumerate() {
            match input {
                Input::Down(Control::Button(button)) if inputs[..index].contains(&input) => {
                    let press = xproto::BUTTON_PRESS_EVENT;
                    self.x.conn.xtest_fake_input(
                        press,
                        physical(number_of(button)),
                        BETWEEN_CLICKS_MS,
                        self.x.root,
                        0,
                        0,
                        0,
                    )?;
                }
                Input::Move(to) => self.fake(xproto::MOTION_NOTIFY_EVENT, 0, to)?,
                Input::Down(Control::Button(button)) => self.button(physical(number_of(button)), true)?,
                Input::Up(Control::Button(button)) => self.button(physical(number_of(button)), false)?,
                Input::Wheel(direction) => {
                    self.button(physical(wheel_button(direction)), true)?;
                    self.button(physical(wheel_button(direction)), false)?;
                }
                Input::Down(Control::Key(key)) => {
                    self.keycodes_down.insert(key, keycodes[&key]);
                    self.key(keycodes[&key], true)?;
                }
                Input::Up(Control::Key(key)) => {
                    self.keycodes_down.remove(&key).map_or(Ok(()), |keycode| self.key(keycode, false))?;
                }
            }
        }
        if layout != xkb::Group::M1 {
            self.lock(None, layout)?;
        }
        self.mark(false)?;
        self.x.sync().map(|()| true)
    }

    /// What each of the pointer's buttons means, if `inputs` have any.
    fn buttons_for(&self, inputs: &[Input]) -> XResult<Vec<u8>> {
        let is_button = |input: &Input| {
            matches!(input, Input::Down(Control::Button(_)) | Input::Up(Control::Button(_)) | Input::Wheel(_))
        };
        Ok(if inputs.iter().any(is_button) { self.x.conn.get_pointer_mapping()?.reply()?.map } else { Vec::new() })
    }

    fn keyboard_state(&self) -> XResult<xkb::GetStateReply> {
        Ok(self.x.conn.xkb_get_state(xkb::ID::USE_CORE_KBD.into())?.reply()?)
    }

    /// A chord adds no Shift of its own: `ctrl++` borrows a keycode that has a plus on its first level.
    fn keycodes_for(&mut self, inputs: &[Input]) -> XResult<HashMap<Key, u8>> {
        let pressed = inputs.iter().filter_map(|input| match input {
            Input::Down(Control::Key(key)) => Some(*key),
            _ => None,
        });
        let pressed: Vec<Key> = pressed.collect();
        if pressed.is_empty() {
            return Ok(HashMap::new());
        }
        let shift_is_down = is_shift_among(pressed.iter().chain(self.keycodes_down.keys()));
        let keycodes: Option<_> = self.plan(|planner| {
            pressed.iter().map(|key| Some((*key, planner.stroke(*key, shift_is_down)?.keycode))).collect()
        })?;
        Ok(keycodes.ok_or_else(no_spare_keycode)?)
    }

    /// Types as much of `text` as the keycodes that can be borrowed allow. If it had to bind some, it types nothing yet:
    /// Chromium reads the keymap on another connection than the keys, which must not overtake it.
    pub fn type_some(&mut self, call: &Call, text: &[char]) -> XResult<Burst> {
        self.held.admit_text(text)?;
        let (shift, strokes, borrowed_keycodes) = self.plan(|planner| {
            let shift = planner.stroke(Key(Keysym::Shift_L), false);
            let strokes: Vec<_> =
                text.iter().map_while(|character| planner.stroke(Key::typing(*character), true)).collect();
            let borrowed = strokes.iter().any(|stroke| planner.is_borrowed(stroke.keycode));
            (shift, strokes, borrowed)
        })?;
        let shift = shift.filter(|_| !strokes.is_empty()).ok_or_else(no_spare_keycode)?.keycode;
        if std::mem::take(&mut self.has_rebound) {
            return self.x.sync().map(|()| Burst { characters: 0, borrowed_keycodes });
        }
        let shift_is_held = is_shift_among(self.keycodes_down.keys());

        let before = self.keyboard_state()?;
        let is_locked = before.locked_mods.contains(ModMask::LOCK) || before.locked_group != xkb::Group::M1;
        call.note_sent();
        call.note_typed(strokes.len());
        self.mark(true)?;
        if is_locked {
            self.lock(Some(false), xkb::Group::M1)?;
        }
        for run in strokes.chunk_by(|one, next| one.shifted == next.shifted) {
            let shift = (run[0].shifted && !shift_is_held).then_some(shift);
            shift.map_or(Ok(()), |shift| self.key(shift, true))?;
            for stroke in run {
                self.key(stroke.keycode, true)?;
                self.key(stroke.keycode, false)?;
            }
            shift.map_or(Ok(()), |shift| self.key(shift, false))?;
        }
        if is_locked {
            self.lock(Some(before.locked_mods.contains(ModMask::LOCK)), before.locked_group)?;
        }
        self.mark(false)?;
        self.x.sync()?;
        Ok(Burst { characters: strokes.len(), borrowed_keycodes })
    }

    pub fn return_keycodes(&mut self) -> XResult<()> {
        self.plan(|_| ())?;
        let unbound = self.borrowed.drain(..).map(|(keycode, _)| (keycode, Key(Keysym::NoSymbol))).collect();
        self.bind(unbound)?;
        self.x.sync()
    }

    /// Runs `choose` on the current keymap, then binds what it borrowed.
    fn plan<T>(&mut self, choose: impl FnOnce(&mut Planner) -> T) -> XResult<T> {
        let first = self.x.conn.setup().min_keycode;
        let last = self.x.conn.setup().max_keycode;
        let keymap = self.x.conn.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        let keymap = (first..=last).zip(keymap.keysyms.chunks(keymap.keysyms_per_keycode.into()));
        let mut planner = Planner::new(keymap, &mut self.borrowed, self.keycodes_down.values().copied().collect());
        let chosen = choose(&mut planner);
        let bindings = planner.bindings;
        self.has_rebound = !bindings.is_empty();
        self.bind(bindings)?;
        Ok(chosen)
    }

    fn bind(&self, mut bindings: Vec<(u8, Key)>) -> XResult<()> {
        bindings.sort_by_key(|(keycode, _)| *keycode);
        // Each request makes every application reload the keymap, so neighbours share one.
        for run in bindings.chunk_by(|one, next| one.0 + 1 == next.0) {
            // With one level only, X would take a capital for the shifted half of a pair.
            let keysyms: Vec<u32> = run.iter().flat_map(|(_, key)| [key.0.raw(); 2]).collect();
            self.x.conn.change_keyboard_mapping(run.len() as u8, run[0].0, 2, &keysyms)?;
        }
        Ok(())
    }

    /// `None` leaves Caps Lock as it is.
    fn lock(&self, caps_lock: Option<bool>, layout: xkb::Group) -> XResult<()> {
        let mask = |has_it| if has_it { ModMask::LOCK } else { ModMask::default() };
        let keyboard = xkb::ID::USE_CORE_KBD.into();
        self.x.conn.xkb_latch_lock_state(
            keyboard,
            mask(caps_lock.is_some()),
            mask(caps_lock == Some(true)),
            true,
            layout,
            ModMask::default(),
            false,
            0,
        )?;
        Ok(())
    }

    fn key(&self, keycode: u8, down: bool) -> XResult<()> {
        self.fake(if down { xproto::KEY_PRESS_EVENT } else { xproto::KEY_RELEASE_EVENT }, keycode, Point::default())
    }

    fn button(&self, number: u8, down: bool) -> XResult<()> {
        self.fake(
            if down { xproto::BUTTON_PRESS_EVENT } else { xproto::BUTTON_RELEASE_EVENT },
            number,
            Point::default(),
        )
    }

    fn fake(&self, kind: u8, detail: u8, at: Point) -> XResult<()> {
        self.x.conn.xtest_fake_input(kind, detail, x11rb::CURRENT_TIME, self.x.root, at.x as i16, at.y as i16, 0)?;
        Ok(())
    }
}

fn is_shift_among<'a>(mut keys: impl Iterator<Item = &'a Key>) -> bool {
    keys.any(|key| key.modifier() == Some(Modifier::Shift))
}

fn number_of(button: Button) -> u8 {
    match button {
        Button::Left => 1,
        Button::Middle => 2,
        Button::Right => 3,
        Button::Back => 8,
        Button::Forward => 9,
    }
}

fn wheel_button(direction: Direction) -> u8 {
    match direction {
        Direction::Up => 4,
        Direction::Down => 5,
        Direction::Left => 6,
        Direction::Right => 7,
    }
}
