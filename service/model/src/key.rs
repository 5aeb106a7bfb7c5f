//! Keys and chords, resolved from any spelling to X11 keysyms.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use xkeysym::Keysym;

use crate::Error;
use crate::text::{offer_near, quote};

const MAX_KEYS_IN_A_CHORD: usize = 8;

/// DOM and everyday names, lower case and without separators. They win over X11's.
const ALIASES: &[(&str, Keysym)] = &[
    ("ctrl ctl control controlleft leftctrl", Keysym::Control_L),
    ("controlright rightctrl ctrlr", Keysym::Control_R),
    ("shift shiftleft leftshift", Keysym::Shift_L),
    ("shiftright rightshift", Keysym::Shift_R),
    ("alt option opt altleft leftalt", Keysym::Alt_L),
    ("altright rightalt", Keysym::Alt_R),
    ("super cmd command meta win windows os metal metaleft hyper hyperl", Keysym::Super_L),
    ("metar metaright hyperr", Keysym::Super_R),
    ("altgr altgraph", Keysym::ISO_Level3_Shift),
    ("enter", Keysym::Return),
    ("esc", Keysym::Escape),
    ("del", Keysym::Delete),
    ("ins", Keysym::Insert),
    ("bksp", Keysym::BackSpace),
    ("spacebar", Keysym::space),
    ("arrowup uparrow", Keysym::Up),
    ("arrowdown downarrow", Keysym::Down),
    ("arrowleft leftarrow", Keysym::Left),
    ("arrowright rightarrow", Keysym::Right),
    ("pageup pgup", Keysym::Page_Up),
    ("pagedown pgdn pgdown", Keysym::Page_Down),
    ("printscreen prtsc prtscr", Keysym::Print),
    ("sysrq", Keysym::Sys_Req),
    ("contextmenu apps", Keysym::Menu),
    ("backquote backtick", Keysym::grave),
    ("quote", Keysym::apostrophe),
    ("dash hyphen", Keysym::minus),
    ("dot", Keysym::period),
    ("equals", Keysym::equal),
    ("numpadenter", Keysym::KP_Enter),
    ("numpadadd", Keysym::KP_Add),
    ("numpadsubtract", Keysym::KP_Subtract),
    ("numpadmultiply", Keysym::KP_Multiply),
    ("numpaddivide", Keysym::KP_Divide),
    ("numpaddecimal", Keysym::KP_Decimal),
    ("browserback", Keysym::XF86_Back),
    ("browserforward", Keysym::XF86_Forward),
    ("browserrefresh", Keysym::XF86_Refresh),
    ("audiovolumeup volumeup", Keysym::XF86_AudioRaiseVolume),
    ("audiovolumedown volumedown", Keysym::XF86_AudioLowerVolume),
    ("audiovolumemute volumemute", Keysym::XF86_AudioMute),
    ("mediaplaypause", Keysym::XF86_AudioPlay),
];

static BY_NAME: LazyLock<HashMap<String, Keysym>> = LazyLock::new(|| {
    // Left out: the keysyms that command the X server itself, such as Terminate_Server and XF86Switch_VT_1.
    let x11 = (0x20..0xfed0).chain(0xff00..=0xffff).chain(0x1008_ff00..=0x1008_ffff).map(Keysym::new);
    let mut names: HashMap<_, _> = x11.filter_map(|keysym| Some((fold(&x11_name(keysym)?), keysym))).collect();
    for letter in 'a'..='z' {
        names.insert(format!("key{letter}"), Keysym::from_char(letter));
    }
    for (offset, digit) in (0..).zip('0'..='9') {
        names.insert(format!("digit{digit}"), Keysym::from_char(digit));
        names.insert(format!("numpad{digit}"), Keysym::new(Keysym::KP_0.raw() + offset));
    }
    for (aliases, keysym) in ALIASES {
        names.extend(aliases.split(' ').map(|alias| (alias.to_owned(), *keysym)));
    }
    names
});

fn x11_name(keysym: Keysym) -> Option<String> {
    Some(keysym.name()?.replacen("XK_", "", 1))
}

fn fold(name: &str) -> String {
    name.replace(['_', ' '], "").to_lowercase()
}

/// `text` as keys: any kind of line break is one Enter.
pub fn keystrokes(text: &str) -> Result<Vec<char>, Error> {
    let characters: Vec<char> = text.replace("\r\n", "\n").replace('\r', "\n").chars().collect();
    match characters.iter().position(|character| character.is_control() && !matches!(character, '\n' | '\t')) {
        Some(at) => Err(Error::invalid(
            "text",
            format!("character {} is a control character, which no key types. Use key", at + 1),
        )),
        None => Ok(characters),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Modifier {
    Ctrl,
    Alt,
    Shift,
    Super,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(pub Keysym);

impl Key {
    /// The key that types `character`.
    pub fn typing(character: char) -> Self {
        Self(match character {
            '\n' => Keysym::Return,
            '\t' => Keysym::Tab,
            ' '..='~' | '\u{a0}'..='\u{ff}' => Keysym::new(character.into()),
            // Toolkits disagree about the legacy keysyms of other scripts; the Unicode range is exact.
            _ => Keysym::new(0x0100_0000 + u32::from(character)),
        })
    }

    /// The printable character on this key.
    pub fn character(self) -> Option<char> {
        self.0.key_char().filter(|character| !character.is_control())
    }

    pub fn modifier(self) -> Option<Modifier> {
        match self.0 {
            Keysym::Control_L | Keysym::Control_R => Some(Modifier::Ctrl),
            Keysym::Alt_L | Keysym::Alt_R => Some(Modifier::Alt),
            Keysym::Shift_L | Keysym::Shift_R => Some(Modifier::Shift),
            Keysym::Super_L | Keysym::Super_R => Some(Modifier::Super),
            _ => None,
        }
    }

    /// A letter's case is spelling, not Shift.
    pub fn lower_case(self) -> Self {
        match self.character().filter(|character| character.is_uppercase()) {
            Some(upper) => upper.to_lowercase().next().map_or(self, Self::typing),
            None => self,
        }
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let mut characters = name.chars();
        let key = match (characters.next(), characters.next()) {
            (Some(only), None) if !only.is_control() || matches!(only, '\n' | '\t') => Self::typing(only),
            _ => Self(*BY_NAME.get(&fold(name)).ok_or_else(|| {
                let offer = offer_near(&fold(name), BY_NAME.keys().map(String::as_str));
                format!("unknown key {}.{offer} To enter text, use type.", quote(name))
            })?),
        };
        Ok(key.lower_case())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A character's name may be none that is read, or be read as another key, as `hyphen` is.
        let is_usable = |name: &String| self.character().is_none() || BY_NAME.get(&fold(name)) == Some(&self.0);
        match (self.modifier(), x11_name(self.0).filter(is_usable)) {
            (Some(modifier), _) => f.write_str(&format!("{modifier:?}").to_lowercase()),
            (None, Some(name)) => f.write_str(&name),
            (None, None) => write!(f, "{}", self.character().unwrap_or(char::REPLACEMENT_CHARACTER)),
        }
    }
}

/// Keys that go down together, modifiers first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chord(Vec<Key>);

impl Chord {
    /// Whether it is a printable key, with no other modifier than Shift.
    pub fn types_a_character(&self) -> bool {
        let mut others = self.keys().iter().filter(|key| key.modifier() != Some(Modifier::Shift)).peekable();
        others.peek().is_some() && others.all(|key| key.character().is_some())
    }

    pub fn keys(&self) -> &[Key] {
        &self.0
    }
}

impl FromStr for Chord {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut keys: Vec<Key> = Vec::new();
        let mut rest = if text.trim().is_empty() { text } else { text.trim() };
        for _ in 0..MAX_KEYS_IN_A_CHORD {
            // A name's first character is never a separator, which is how `ctrl++` names the plus key.
            let first = rest.chars().next().ok_or("a key's name is missing")?.len_utf8();
            let end = rest[first..].find(['+', '-']).map_or(rest.len(), |at| first + at);
            let key = rest[..first + rest[first..end].trim_end().len()].parse()?;
            if !keys.contains(&key) {
                keys.push(key);
            }
            if end == rest.len() {
                keys.sort_by_key(|key| key.modifier().is_none() && key.0 != Keysym::ISO_Level3_Shift);
                return Ok(Self(keys));
            }
            rest = rest[end + 1..].trim_start();
        }
        Err(format!("a chord has at most {MAX_KEYS_IN_A_CHORD} keys"))
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Key::to_string).collect::<Vec<_>>().join("+"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_resolve() {
        for (spelling, resolved) in [
            ("enter", "Return"),
            ("ArrowDown", "Down"),
            ("PageUp", "Prior"),
            ("Page_Up", "Prior"),
            ("page down", "Next"),
            ("CTRL+A", "ctrl+a"),
            ("ctrl++", "ctrl+plus"),
            ("ctrl--", "ctrl+minus"),
            (" Ctrl + Shift + S ", "ctrl+shift+s"),
            ("F4+ALT", "alt+F4"),
            ("cmd-KeyL", "super+l"),
            ("Meta_L+Digit1", "super+1"),
            ("+", "plus"),
            (" ", "space"),
            ("É", "eacute"),
            ("XF86AudioPlay", "XF86AudioPlay"),
        ] {
            assert_eq!(spelling.parse::<Chord>().unwrap().to_string(), resolved, "{spelling}");
        }
    }

    #[test]
    fn bad_chords_are_refused() {
        for bad in ["", "ctrl+", "ctrl+nosuchkey", "hello", "Terminate_Server", "XF86Switch_VT_1", "a+b+c+d+e+f+g+h+i"]
        {
            assert!(bad.parse::<Chord>().is_err(), "{bad}");
        }
    }

    #[test]
    fn a_parsed_chord_prints_as_itself() {
        let pieces = ["+", "-", " ", "ctrl", "Shift", "a", "Z", "漢", "F1", "\n", "\u{0}", "tab", "_", "é"];
        let mut rng = fastrand::Rng::with_seed(3);
        let mut parsed = 0;
        for _ in 0..600 {
            let text: String = (0..rng.usize(1..5)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            if let Ok(chord) = text.parse::<Chord>() {
                assert_eq!(chord.to_string().parse(), Ok(chord), "{text:?}");
                parsed += 1;
            }
        }
        assert!(parsed > 50);
    }
}
