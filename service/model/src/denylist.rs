//! Chords that would end, lock or leave the session.

use xkeysym::Keysym;

use crate::{Chord, Code, Key, Result};

const ALWAYS_DENIED: [&str; 8] =
    ["ctrl+alt+del", "ctrl+alt+backspace", "ctrl+alt+t", "alt+f4", "alt+sysrq", "super+l", "super+r", "super+d"];

#[derive(Clone, Debug)]
pub struct KeyDenylist(Vec<Chord>);

impl KeyDenylist {
    pub fn with(extra: &[Chord]) -> Self {
        let consoles = (1..=12).map(|number| format!("ctrl+alt+f{number}"));
        let fixed = ALWAYS_DENIED.map(String::from).into_iter().chain(consoles);
        Self(fixed.map(|chord| chord.parse().expect("a built-in chord")).chain(extra.iter().cloned()).collect())
    }

    /// Refuses keys that, down together, include a denied chord.
    pub fn check(&self, down: impl IntoIterator<Item = Key>) -> Result<()> {
        let down: Vec<Key> = down.into_iter().map(same_effect).collect();
        match self.0.iter().find(|chord| chord.keys().iter().all(|key| down.contains(&same_effect(*key)))) {
            Some(chord) => {
                Err(Code::KeyDenied.error(format!("{chord} is on the key denylist.")).detail("key", chord.to_string()))
            }
            None => Ok(()),
        }
    }
}

/// One key for all those that a shortcut treats alike.
fn same_effect(key: Key) -> Key {
    Key(match key.lower_case().0 {
        Keysym::Control_R => Keysym::Control_L,
        Keysym::Alt_R => Keysym::Alt_L,
        Keysym::Shift_R => Keysym::Shift_L,
        Keysym::Super_R => Keysym::Super_L,
        Keysym::KP_Delete | Keysym::KP_Decimal => Keysym::Delete,
        Keysym::Print => Keysym::Sys_Req,
        other => other,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn denied(list: &KeyDenylist, chord: &str) -> bool {
        list.check(chord.parse::<Chord>().unwrap().keys().iter().copied()).is_err()
    }

    #[test]
    fn any_order_spelling_or_extra_key_is_denied() {
        let list = KeyDenylist::with(&["ctrl+q".parse().unwrap()]);
        let chords: [&[&[&str]]; 5] = [
            &[&["alt", "Alt_R", "OPTION"], &["F4", "f4"]],
            &[&["ctrl", "Control_R"], &["alt", "AltRight"], &["del", "Delete", "KP_Delete", "F7", "T"]],
            &[&["win", "cmd", "Super_R", "Meta_L", "Hyper_L"], &["l", "L", "KeyD", "r"]],
            &[&["alt"], &["sysrq", "Sys_Req", "PrintScreen"]],
            &[&["control"], &["Q"]],
        ];
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let mut keys: Vec<&str> =
                chords[rng.usize(..5)].iter().map(|names| names[rng.usize(..names.len())]).collect();
            keys.extend(["shift", "x"].into_iter().filter(|_| rng.bool()));
            rng.shuffle(&mut keys);
            let chord = keys.join(if rng.bool() { "+" } else { "-" });
            assert!(denied(&list, &chord), "{chord}");
        }
    }

    #[test]
    fn neighbours_are_allowed() {
        for chord in ["f4", "ctrl+f4", "ctrl+t", "alt+t", "ctrl+l", "ctrl+alt+a", "super", "ctrl+del"] {
            assert!(!denied(&KeyDenylist::with(&[]), chord), "{chord}");
        }
    }
}
