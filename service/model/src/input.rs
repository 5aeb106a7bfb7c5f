//! The smallest units of input, and the record of what they leave pressed.

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::{Key, KeyDenylist, Point, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Button {
    #[default]
    Left,
    Middle,
    Right,
    Back,
    Forward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

/// Something that can be held down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Key(Key),
    Button(Button),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Move(Point),
    /// Presses of one button in one list of inputs make a double or triple click.
    Down(Control),
    Up(Control),
    Wheel(Direction),
}

impl Input {
    pub fn pressing(keys: &[Key]) -> Vec<Self> {
        keys.iter().map(|key| Self::Down(Control::Key(*key))).collect()
    }

    pub fn releasing(keys: &[Key]) -> Vec<Self> {
        keys.iter().rev().map(|key| Self::Up(Control::Key(*key))).collect()
    }

    /// `inner`, with `keys` held around it.
    pub fn holding(keys: &[Key], inner: impl IntoIterator<Item = Self>) -> Vec<Self> {
        Self::pressing(keys).into_iter().chain(inner).chain(Self::releasing(keys)).collect()
    }

    /// A move to `point` and `count` clicks there, with `keys` held.
    pub fn clicking(point: Point, button: Button, count: u8, keys: &[Key]) -> Vec<Self> {
        let click = [Self::Down(Control::Button(button)), Self::Up(Control::Button(button))];
        [vec![Self::Move(point)], Self::holding(keys, click.repeat(count.into()))].concat()
    }
}

impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => key.fmt(f),
            Self::Button(button) => write!(f, "{} button", format!("{button:?}").to_lowercase()),
        }
    }
}

/// What is down on one surface. Every injection passes through here, so this is the denylist's second check.
#[derive(Debug)]
pub struct Held {
    denylist: Arc<KeyDenylist>,
    down: Mutex<Vec<(Control, Instant)>>,
}

impl Held {
    pub fn new(denylist: Arc<KeyDenylist>) -> Self {
        Self { denylist, down: Mutex::default() }
    }

    /// Records `inputs` and returns those to inject, or refuses them all.
    ///
    /// A press of what is already down is dropped along with its release, so a chord doesn't let go of a held modifier.
    pub fn admit(&self, inputs: &[Input]) -> Result<Vec<Input>> {
        let mut recorded = self.down.lock();
        let mut down = recorded.clone();
        let mut pressed_again = Vec::new();
        let mut admitted = Vec::with_capacity(inputs.len());
        for &input in inputs {
            let position = |control| down.iter().position(|(held, _)| *held == control);
            match input {
                Input::Down(control) if position(control).is_some() => {
                    pressed_again.push(control);
                    continue;
                }
                Input::Down(control) => {
                    down.push((control, Instant::now()));
                    if matches!(control, Control::Key(_)) {
                        self.denylist.check(keys_of(&down))?;
                    }
                }
                Input::Up(control) => match position(control) {
                    Some(at) if !pressed_again.contains(&control) => drop(down.remove(at)),
                    _ => continue,
                },
                Input::Move(_) | Input::Wheel(_) => {}
            }
            admitted.push(input);
        }
        *recorded = down;
        Ok(admitted)
    }

    /// Refuses text that would be a denied chord together with the keys that are down.
    pub fn admit_text(&self, text: &[char]) -> Result<()> {
        let held = self.keys();
        text.iter().try_for_each(|character| self.denylist.check(held.iter().copied().chain([Key::typing(*character)])))
    }

    pub fn is_down(&self, control: Control) -> bool {
        self.down.lock().iter().any(|(held, _)| *held == control)
    }

    pub fn keys(&self) -> Vec<Key> {
        keys_of(&self.down.lock()).collect()
    }

    /// What is down and since when, in the order of pressing.
    pub fn controls(&self) -> Vec<(Control, Instant)> {
        self.down.lock().clone()
    }
}

fn keys_of(down: &[(Control, Instant)]) -> impl Iterator<Item = Key> {
    down.iter().filter_map(|(control, _)| match control {
        Control::Key(key) => Some(*key),
        Control::Button(_) => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Code;

    fn key(name: &str) -> Key {
        name.parse().unwrap()
    }

    fn holding(name: &str) -> Held {
        let held = Held::new(Arc::new(KeyDenylist::with(&[])));
        held.admit(&[Input::Down(Control::Key(key(name)))]).unwrap();
        held
    }

    #[test]
    fn held_keys_count_toward_a_denied_chord() {
        let held = holding("alt");
        assert_eq!(held.admit(&Input::holding(&[key("shift"), key("f4")], [])).unwrap_err().code, Code::KeyDenied);
        assert_eq!(held.keys(), [key("alt")]);
        assert_eq!(holding("super").admit_text(&['a', 'L']).unwrap_err().code, Code::KeyDenied);
    }

    #[test]
    fn a_chord_leaves_a_held_modifier_down() {
        let held = holding("ctrl");
        assert_eq!(held.admit(&Input::holding(&[key("ctrl"), key("a")], [])).unwrap(), Input::holding(&[key("a")], []));
        assert_eq!(held.keys(), [key("ctrl")]);
    }

    #[test]
    fn the_record_matches_what_was_injected() {
        let mut rng = fastrand::Rng::with_seed(5);
        let controls = ["alt", "f4", "ctrl", "a"].map(|name| Control::Key(key(name)));
        let held = Held::new(Arc::new(KeyDenylist::with(&[])));
        let mut really_down = Vec::new();
        for _ in 0..3000 {
            let inputs: Vec<_> = (0..rng.usize(1..5))
                .map(|_| [Input::Down, Input::Up][rng.usize(..2)](controls[rng.usize(..4)]))
                .collect();
            for input in held.admit(&inputs).unwrap_or_default() {
                match input {
                    Input::Down(control) => really_down.push(control),
                    _ => really_down.retain(|control| Input::Up(*control) != input),
                }
                assert!(!(really_down.contains(&controls[0]) && really_down.contains(&controls[1])));
            }
            assert_eq!(held.controls().iter().map(|(control, _)| *control).collect::<Vec<_>>(), really_down);
        }
    }
}
