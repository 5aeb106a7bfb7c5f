//! Text that must not reach the journal, in each spelling that a result may give it.

use std::collections::VecDeque;
use std::ops::Range;

use model::MASK;
use serde_json::Value;

const MOST_SPELLINGS: usize = 1000;
const MOST_BYTES: usize = 8 << 20;
/// A result may cut a long secret short. This much of its start is taken for it.
const TELLING_BYTES: usize = 16;
/// Masking anything shorter would wreck every later step.
const SHORTEST_CHARACTERS: usize = 3;
/// Generated tokens and tickets are this and 40 hex digits.
const GENERATED_PREFIX: &str = "dh_";
const GENERATED_DIGITS: usize = 40;
/// Fields whose values are words of ours.
const OWN_WORDS: [&str; 9] = ["field", "action", "target", "role", "via", "code", "delivery", "button", "direction"];

#[derive(Default)]
pub(crate) struct Secrets {
    /// Newest first.
    spellings: VecDeque<String>,
    /// The tokens of the settings, which newer secrets never push out.
    lasting: Vec<String>,
}

impl Secrets {
    pub fn with_tokens(tokens: Vec<String>) -> Self {
        Self { lasting: tokens.into_iter().filter(|token| is_long_enough(token)).collect(), ..Self::default() }
    }

    /// Each line or tab-separated part counts alone, since each may go to a field of its own.
    pub fn add(&mut self, secret: &str) {
        for part in secret.split(['\n', '\r', '\t']).filter(|part| is_long_enough(part)).take(MOST_SPELLINGS) {
            for spelling in spellings(part) {
                self.spellings.retain(|known| *known != spelling);
                self.spellings.push_front(spelling);
            }
        }
        let mut bytes = 0;
        let has_room = |spelling: &&String| {
            let before = bytes;
            bytes += spelling.len();
            before < MOST_BYTES
        };
        let kept = self.spellings.iter().take(MOST_SPELLINGS).take_while(has_room).count();
        self.spellings.truncate(kept);
    }

    /// Every text in `value`.
    pub fn add_all(&mut self, value: &Value) {
        fn texts(value: &Value) -> Vec<&str> {
            match value {
                Value::String(text) => vec![text],
                Value::Array(items) => items.iter().flat_map(texts).collect(),
                Value::Object(fields) => fields.values().flat_map(texts).collect(),
                _ => Vec::new(),
            }
        }
        self.add(&texts(value).join("\n"));
    }

    /// Overlapping secrets become one mask, so that no part of either is left.
    pub fn mask(&self, text: &mut String) {
        let known = self.lasting.iter().chain(&self.spellings);
        let mut spans: Vec<_> = known.flat_map(|secret| places_of(secret, text)).collect();
        spans.extend(text.match_indices("://").filter_map(|(at, _)| {
            let password = password_after_scheme(&text[at + 3..])?;
            Some((at + 3 + password.start, at + 3 + password.end))
        }));
        spans.extend(text.match_indices(GENERATED_PREFIX).filter_map(|(at, prefix)| {
            let digits = text.as_bytes()[at + prefix.len()..].get(..GENERATED_DIGITS)?;
            digits.iter().all(u8::is_ascii_hexdigit).then_some((at, at + prefix.len() + GENERATED_DIGITS))
        }));
        if spans.is_empty() {
            return;
        }
        spans.sort_unstable();
        let (mut masked, mut done) = (String::new(), 0);
        for (start, end) in spans {
            if start >= done {
                masked.extend([&text[done..start], MASK]);
            }
            done = done.max(end);
        }
        *text = masked + &text[done..];
    }

    /// For what a script returned, where a number or a field's name can be the secret.
    pub fn mask_whole(&self, value: &mut Value) {
        let (json, is_text) = (value.to_string(), value.is_string());
        let mut masked = json.clone();
        self.mask(&mut masked);
        if masked != json && !is_text {
            *value = serde_json::from_str(&masked).unwrap_or(masked.into());
        }
    }

    /// Calls `change` on each text in `value` that held a secret, with the masked text.
    pub fn mask_all(&self, value: &mut Value, change: &impl Fn(&str, String) -> Value) {
        match value {
            Value::String(text) => {
                let mut masked = text.clone();
                self.mask(&mut masked);
                if masked != *text {
                    *value = change(text, masked);
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_all(item, change)),
            Value::Object(fields) => {
                for (name, field) in fields {
                    let is_ours = OWN_WORDS.contains(&name.as_str()) && field.as_str().is_some_and(is_plain_word);
                    if name == "masked"
                        && let Value::String(text) = field
                    {
                        self.mask(text);
                    } else if !is_ours {
                        self.mask_all(field, change);
                    }
                }
            }
            _ => {}
        }
    }
}

/// Where `secret` is, whole or cut short.
fn places_of(secret: &str, text: &str) -> Vec<(usize, usize)> {
    let start = &secret[..secret.ceil_char_boundary(TELLING_BYTES)];
    if !text.contains(start) {
        return Vec::new();
    }
    // Knuth, Morris and Pratt's search, which stays linear when the secret repeats itself.
    let pattern = &secret.as_bytes()[..secret.len().min(text.len())];
    let extended = |borders: &[usize], mut length: usize, byte: u8| {
        while length > 0 && pattern.get(length) != Some(&byte) {
            length = borders[length - 1];
        }
        length + usize::from(pattern[length] == byte)
    };
    let mut borders = vec![0];
    for byte in &pattern[1..] {
        borders.push(extended(&borders, borders[borders.len() - 1], *byte));
    }
    let (mut places, mut length) = (Vec::<(usize, usize)>::new(), 0);
    for (end, byte) in (1..).zip(text.bytes()) {
        length = extended(&borders, length, byte);
        let is_cut = || text.get(end..).is_some_and(|rest| rest.is_empty() || rest.starts_with(['…', '\n']));
        if length == secret.len() || (length >= start.len() && is_cut()) {
            match places.last_mut() {
                Some(last) if end - length < last.1 => last.1 = end,
                _ => places.push((end - length, end)),
            }
        }
    }
    places
}

/// Where the password is in `user:password@host…`.
fn password_after_scheme(rest: &str) -> Option<Range<usize>> {
    let authority = rest.split(|it: char| "/?#\"<>".contains(it) || it.is_whitespace()).next()?;
    let end = authority.rfind('@')?;
    Some(authority[..end].find(':')? + 1..end).filter(|password| !password.is_empty())
}

/// The scheme may be left out.
pub(crate) fn password_in(address: &str) -> Option<&str> {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let login = rest.split(['/', '?', '#']).next()?.rsplit_once('@')?.0;
    let (user, password) = login.split_once(':')?;
    Some(password).filter(|password| !password.is_empty() && !["mailto", "data", "javascript"].contains(&user))
}

fn is_long_enough(secret: &str) -> bool {
    secret.trim().chars().count() >= SHORTEST_CHARACTERS
}

fn is_plain_word(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
}

/// As it is, and as JSON, a form, an address and HTML write it.
fn spellings(secret: &str) -> [String; 6] {
    let json = Value::from(secret).to_string();
    let form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
    let html = secret.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    [secret.into(), json[1..json.len() - 1].into(), form.replace('+', "%20"), form, html.replace('"', "&quot;"), html]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(secrets: &[&str], text: &str) -> String {
        let (mut known, mut text) = (Secrets::default(), text.to_owned());
        secrets.iter().for_each(|secret| known.add(secret));
        known.mask(&mut text);
        text.replace(MASK, "*")
    }

    #[test]
    fn each_spelling_is_masked() {
        let text = r#"a "b"&c | a \"b\"&c | a+%22b%22%26c | a%20%22b%22%26c | a &quot;b&quot;&amp;c | a "b""#;
        assert_eq!(masked(&["a \"b\"&c\n"], text), r#"* | * | * | * | * | a "b""#);
        assert_eq!(masked(&["ab"], "about"), "about");
        assert_eq!(masked(&[], &format!("dh_{} dh_12", "0f".repeat(20))), "* dh_12");
    }

    #[test]
    fn a_secret_that_was_cut_short_is_masked() {
        let secret = ["0123456789abcdeéghijklmn"];
        assert_eq!(masked(&secret, "a 0123456789abcdeégh… 0123456789abcdeégh"), "a *… *");
        assert_eq!(masked(&secret, "0123456789abcdeé! 0123…"), "0123456789abcdeé! 0123…");
    }

    #[test]
    fn a_long_secret_that_repeats_itself_is_masked() {
        let secret = "né ".repeat(300_000);
        assert_eq!(
            masked(&[&secret], &format!("{secret}né ! {}… {}!", &secret[..400], &secret[..20])),
            "*! *… né né né né né !"
        );
    }

    #[test]
    fn a_password_in_any_address_is_masked() {
        let text = "git clone https://me:p@w@host/a:b@c http://host:80 me@host";
        assert_eq!(masked(&[], text), "git clone https://me:*@host/a:b@c http://host:80 me@host");
        assert_eq!(["me:pw@web:80", "http://host:80/a@b", "mailto:a@b"].map(password_in), [Some("pw"), None, None]);
    }

    #[test]
    fn a_secret_that_is_used_again_stays() {
        let mut known = Secrets::default();
        for number in 0..2 * MOST_SPELLINGS {
            known.add(&format!("often\nonce-{number}"));
            assert!(known.spellings.iter().any(|secret| secret == "often") && known.spellings.len() <= MOST_SPELLINGS);
        }
    }

    #[test]
    fn no_secret_is_left_whatever_overlaps() {
        let mut rng = fastrand::Rng::with_seed(11);
        for _ in 0..2000 {
            let mut word =
                |lengths| (0..rng.usize(lengths)).map(|_| ['a', 'b', 'é'][rng.usize(..3)]).collect::<String>();
            let (one, other, text) = (word(3..5), word(3..7), word(0..40));
            let left = masked(&[&one, &other], &text);
            assert!(!left.contains(&one) && !left.contains(&other), "{one} {other} {text} {left}");
        }
    }
}
