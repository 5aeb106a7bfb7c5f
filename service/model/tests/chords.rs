//! Chords, as anyone may spell or misspell them.

#[path = "../../../tests/fuzzing/fuzzer.rs"]
mod fuzzer;

use std::collections::HashSet;

use deskhand_model::{Chord, Key, Keysym};

const SAMPLES: [&str; 14] = [
    "a",
    "+",
    "-",
    "É",
    "ctrl+",
    "shift-",
    "alt+F4",
    "Ctrl + Shift + S",
    "ctrl++",
    "cmd-KeyL",
    "AltGr+я",
    "page down",
    "KP_Enter",
    "XF86AudioPlay",
];

#[test]
fn fuzz_chords() {
    fuzzer::fuzz("chords", 200, |fuzzer| {
        let text = fuzzer.text(&SAMPLES);
        let chord = match text.parse::<Chord>() {
            Ok(chord) => chord,
            Err(complaint) => {
                assert!(complaint.len() < 2000 && !complaint.contains('\n'), "{complaint}");
                return false;
            }
        };
        let keys = chord.keys();
        assert!((1..=8).contains(&keys.len()) && HashSet::<&Key>::from_iter(keys).len() == keys.len(), "{chord}");
        let others = keys.iter().skip_while(|key| key.modifier().is_some() || key.0 == Keysym::ISO_Level3_Shift);
        assert!(others.clone().all(|key| key.modifier().is_none()), "{chord}");
        assert_eq!(text.to_ascii_uppercase().parse().as_ref(), Ok(&chord));
        assert_eq!(chord.to_string().parse::<Chord>().map(|again| again.to_string()), Ok(chord.to_string()));
        true
    });
}

#[test]
fn every_character_is_a_key_that_prints_as_itself() {
    let characters = ('\0'..'\u{3400}').chain('\u{f000}'..'\u{11000}').chain(['🙂', char::MAX]);
    let is_changed = |character: &char| {
        let chord: Chord = character.to_string().parse().unwrap();
        chord.to_string().parse() != Ok(chord)
    };
    assert_eq!(characters.filter(|it| !it.is_control()).filter(is_changed).take(60).collect::<String>(), "");
}
