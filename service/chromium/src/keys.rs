//! A key as the DOM knows it, on a US keyboard.

use model::{Key, Keysym};

#[derive(Debug, Default, PartialEq)]
pub(crate) struct DomKey {
    pub key: String,
    pub code: String,
    pub virtual_code: i64,
    /// What it enters.
    pub text: Option<String>,
    pub location: i64,
    /// Whether a person would hold Shift for it.
    pub is_shifted: bool,
}

const LEFT: i64 = 1;
const RIGHT: i64 = 2;
const KEYPAD: i64 = 3;

/// The keysym, then `key`, `code`, the Windows virtual key and the location.
const NAMED: &[(Keysym, &str, &str, i64, i64)] = &[
    (Keysym::BackSpace, "Backspace", "Backspace", 8, 0),
    (Keysym::Tab, "Tab", "Tab", 9, 0),
    (Keysym::Return, "Enter", "Enter", 13, 0),
    (Keysym::KP_Enter, "Enter", "NumpadEnter", 13, KEYPAD),
    (Keysym::Shift_L, "Shift", "ShiftLeft", 16, LEFT),
    (Keysym::Shift_R, "Shift", "ShiftRight", 16, RIGHT),
    (Keysym::Control_L, "Control", "ControlLeft", 17, LEFT),
    (Keysym::Control_R, "Control", "ControlRight", 17, RIGHT),
    (Keysym::Alt_L, "Alt", "AltLeft", 18, LEFT),
    (Keysym::Alt_R, "Alt", "AltRight", 18, RIGHT),
    (Keysym::Super_L, "Meta", "MetaLeft", 91, LEFT),
    (Keysym::Super_R, "Meta", "MetaRight", 92, RIGHT),
    (Keysym::ISO_Level3_Shift, "AltGraph", "AltRight", 225, 0),
    (Keysym::Pause, "Pause", "Pause", 19, 0),
    (Keysym::Caps_Lock, "CapsLock", "CapsLock", 20, 0),
    (Keysym::Escape, "Escape", "Escape", 27, 0),
    (Keysym::Page_Up, "PageUp", "PageUp", 33, 0),
    (Keysym::Page_Down, "PageDown", "PageDown", 34, 0),
    (Keysym::End, "End", "End", 35, 0),
    (Keysym::Home, "Home", "Home", 36, 0),
    (Keysym::Left, "ArrowLeft", "ArrowLeft", 37, 0),
    (Keysym::Up, "ArrowUp", "ArrowUp", 38, 0),
    (Keysym::Right, "ArrowRight", "ArrowRight", 39, 0),
    (Keysym::Down, "ArrowDown", "ArrowDown", 40, 0),
    (Keysym::Print, "PrintScreen", "PrintScreen", 44, 0),
    (Keysym::Insert, "Insert", "Insert", 45, 0),
    (Keysym::Delete, "Delete", "Delete", 46, 0),
    (Keysym::Menu, "ContextMenu", "ContextMenu", 93, 0),
    (Keysym::KP_Multiply, "*", "NumpadMultiply", 106, KEYPAD),
    (Keysym::KP_Add, "+", "NumpadAdd", 107, KEYPAD),
    (Keysym::KP_Subtract, "-", "NumpadSubtract", 109, KEYPAD),
    (Keysym::KP_Decimal, ".", "NumpadDecimal", 110, KEYPAD),
    (Keysym::KP_Divide, "/", "NumpadDivide", 111, KEYPAD),
    (Keysym::Num_Lock, "NumLock", "NumLock", 144, 0),
    (Keysym::Scroll_Lock, "ScrollLock", "ScrollLock", 145, 0),
];

/// The plain and the shifted character, then `code` and the Windows virtual key.
const PUNCTUATION: &[([char; 2], &str, i64)] = &[
    ([' ', ' '], "Space", 32),
    ([';', ':'], "Semicolon", 186),
    (['=', '+'], "Equal", 187),
    ([',', '<'], "Comma", 188),
    (['-', '_'], "Minus", 189),
    (['.', '>'], "Period", 190),
    (['/', '?'], "Slash", 191),
    (['`', '~'], "Backquote", 192),
    (['[', '{'], "BracketLeft", 219),
    (['\\', '|'], "Backslash", 220),
    ([']', '}'], "BracketRight", 221),
    (['\'', '"'], "Quote", 222),
];

/// `None` for a key that pages don't know.
pub(crate) fn dom_key(key: Key, shift_is_down: bool) -> Option<DomKey> {
    let named = |name: &str, code: &str, virtual_code, location| {
        let text = if name == "Enter" { Some("\r".into()) } else { (name.len() == 1).then(|| name.into()) };
        Some(DomKey { key: name.into(), code: code.into(), virtual_code, text, location, is_shifted: false })
    };
    if let Some((_, name, code, virtual_code, location)) = NAMED.iter().find(|(keysym, ..)| *keysym == key.0) {
        return named(name, code, *virtual_code, *location);
    }
    let offset = |first: Keysym| i64::from(key.0.raw()) - i64::from(first.raw());
    match (offset(Keysym::F1), offset(Keysym::KP_0)) {
        (function @ 0..24, _) => named(&format!("F{}", function + 1), &format!("F{}", function + 1), 112 + function, 0),
        (_, digit @ 0..10) => named(&digit.to_string(), &format!("Numpad{digit}"), 96 + digit, KEYPAD),
        _ => key.character().map(|character| printable(character, shift_is_down)),
    }
}

fn printable(character: char, shift_is_down: bool) -> DomKey {
    let letters = ('A'..='Z').map(|upper| ([upper.to_ascii_lowercase(), upper], format!("Key{upper}"), upper as i64));
    let digits = ('0'..='9')
        .zip(")!@#$%^&*(".chars())
        .map(|(digit, above)| ([digit, above], format!("Digit{digit}"), digit as i64));
    let punctuation =
        PUNCTUATION.iter().map(|(levels, code, virtual_code)| (*levels, (*code).to_owned(), *virtual_code));
    let on_keyboard = letters.chain(digits).chain(punctuation).find(|(levels, ..)| levels.contains(&character));
    let (levels, code, virtual_code) = on_keyboard.unwrap_or(([character; 2], String::new(), 0));
    let entered = if shift_is_down { levels[1] } else { character };
    DomKey {
        key: entered.into(),
        code,
        virtual_code,
        text: Some(entered.into()),
        location: 0,
        is_shifted: entered != levels[0],
    }
}
