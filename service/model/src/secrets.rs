//! Text that must not be stored or printed, in each spelling that a result may give it.

use std::collections::VecDeque;
use std::ops::Range;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::MASK;

const MAX_SPELLINGS: usize = 1000;
const MAX_BYTES: usize = 8 << 20;
/// A result may cut a long secret short. A prefix of at least this length is masked like the whole.
const MIN_PREFIX_BYTES: usize = 16;
/// Masking anything shorter would wreck every later step.
pub const MIN_CHARACTERS: usize = 3;

/// By default each is found only as a whole word: masking `pass` in `passed` would spoil the text and give it away.
#[derive(Default)]
pub struct Secrets {
    /// Newest first.
    spellings: VecDeque<String>,
    matches_inside_words: bool,
}

impl Secrets {
    /// For tokens, and for a command's input, which the command may join to anything.
    pub fn matching_inside_words() -> Self {
        Self { matches_inside_words: true, ..Self::default() }
    }

    /// Each line or tab-separated part counts alone, since each may go to a field of its own.
    pub fn add(&mut self, secret: &str) {
        for part in secret.split(['\n', '\r', '\t']).filter(|part| is_long_enough(part)).take(MAX_SPELLINGS) {
            for spelling in spellings(part) {
                self.spellings.retain(|known| *known != spelling);
                self.spellings.push_front(spelling);
            }
        }
        let mut bytes = 0;
        let has_room = |spelling: &&String| {
            let before = bytes;
            bytes += spelling.len();
            before < MAX_BYTES
        };
        let kept = self.spellings.iter().take(MAX_SPELLINGS).take_while(has_room).count();
        self.spellings.truncate(kept);
    }

    /// Every text and number in `value`.
    pub fn add_all(&mut self, value: &Value) {
        self.add(&texts_in(value).join("\n"));
    }

    pub fn masked(&self, text: &str) -> String {
        mask_spans(text, self.places_in(text))
    }

    pub fn places_in(&self, text: &str) -> Vec<Range<usize>> {
        let search = |text: &str| self.spellings.iter().flat_map(|secret| places_of(secret, text)).collect::<Vec<_>>();
        let mut places = search(text);
        // Each part of a browser escapes another set of an address's characters.
        if !self.spellings.is_empty() && text.contains(['%', '+']) {
            // Without a `+`, its two meanings give the same text.
            let meanings: &[&str] = if text.contains('+') { &["+", " "] } else { &["+"] };
            for view in meanings.iter().map(|plus| Unescaped::of(text, plus)).filter(|view| view.text != text) {
                let found = search(&view.text).into_iter();
                places.extend(found.map(|place| view.original(place.start)..view.original(place.end)));
            }
        }
        if !self.matches_inside_words {
            // A secret that was typed twice into one field makes one word, such as `passpass`, so touching places join.
            places.extend(joined(places.clone()));
            places.retain(|place| is_word_edge(text, place.start) && is_word_edge(text, place.end));
        }
        places
    }
}

/// A text with the escapes of addresses undone.
struct Unescaped {
    text: String,
    /// Where each escaped character ends, here and in the original.
    ends: Vec<(usize, usize)>,
}

impl Unescaped {
    /// A `+` stands for `plus`: itself in a path, and a space in a query.
    fn of(original: &str, plus: &str) -> Self {
        let original = original.replace('+', plus);
        let (mut text, mut ends, mut done) = (String::new(), Vec::new(), 0);
        for (at, _) in original.match_indices('%') {
            let character = |bytes: usize| {
                let decoded = percent_decode_str(original.get(at..at + 3 * bytes)?).decode_utf8().ok()?;
                (decoded.len() == bytes).then_some(decoded)
            };
            if let Some(decoded) = (1..=4).find_map(character).filter(|_| at >= done) {
                text.extend([&original[done..at], &decoded]);
                done = at + 3 * decoded.len();
                ends.push((text.len(), done));
            }
        }
        Self { text: text + &original[done..], ends }
    }

    fn original(&self, at: usize) -> usize {
        let before = &self.ends[..self.ends.partition_point(|(end, _)| *end <= at)];
        before.last().map_or(at, |(end, original)| original + (at - end))
    }
}

/// Spans that overlap or touch become one mask, so that no part of either is left.
pub fn mask_spans(text: &str, spans: Vec<Range<usize>>) -> String {
    let mut masked = String::new();
    let mut done = 0;
    for span in joined(spans) {
        masked.extend([&text[done..span.start], MASK]);
        done = span.end;
    }
    masked + &text[done..]
}

/// Every text and number in `value`, as text.
pub fn texts_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Number(number) => vec![number.to_string()],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        Value::Bool(_) | Value::Null => Vec::new(),
    }
}

/// The longer words of `text` that `secret` is a part of.
pub fn words_around<'a>(secret: &str, text: &'a str) -> Vec<&'a str> {
    let places = if is_long_enough(secret) { joined(places_of(secret, text)) } else { Vec::new() };
    let words = places.into_iter().take(MAX_SPELLINGS).map(|Range { start, end }| {
        let is_edge = |at: &usize| text.is_char_boundary(*at) && is_word_edge(text, *at);
        &text[(0..=start).rfind(is_edge).unwrap_or(start)..(end..=text.len()).find(is_edge).unwrap_or(end)]
    });
    words.filter(|word| word.len() > secret.len()).collect()
}

fn joined(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        last.end = if touches { last.end.max(next.end) } else { last.end };
        touches
    });
    spans
}

fn is_word_edge(text: &str, at: usize) -> bool {
    // Thai, Lao, Chinese and Japanese put no spaces between words, and Korean none before a particle.
    let is_unspaced = |it: char| matches!(it, '\u{e00}'..='\u{eff}' | '\u{2e80}'..);
    let is_of_word = |it: char| it == '_' || (it.is_alphanumeric() && !is_unspaced(it));
    let (before, after) = text.split_at(at);
    let ends_with_escape = match before.as_bytes() {
        [.., b'%', high, low] => high.is_ascii_hexdigit() && low.is_ascii_hexdigit(),
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'\\', b'u', _, _, _, _] => true,
        _ => false,
    };
    ends_with_escape || !before.ends_with(is_of_word) || !after.starts_with(is_of_word)
}

/// Where `secret` is, whole or cut short.
fn places_of(secret: &str, text: &str) -> Vec<Range<usize>> {
    let start = &secret[..secret.ceil_char_boundary(MIN_PREFIX_BYTES)];
    if !text.contains(start) {
        return Vec::new();
    }
    // Knuth, Morris and Pratt's search. Unlike a library's, it tells how long a prefix of the secret ends at each byte,
    // and it stays linear when the secret repeats itself.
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
    let mut places = Vec::new();
    let mut length = 0;
    for (end, byte) in (1..).zip(text.bytes()) {
        length = extended(&borders, length, byte);
        let is_cut = || text.get(end..).is_some_and(|rest| rest.is_empty() || rest.starts_with(['…', '\n']));
        if length == secret.len() || (length >= start.len() && is_cut()) {
            places.push(end - length..end);
        }
    }
    places
}

fn is_long_enough(secret: &str) -> bool {
    secret.trim().chars().count() >= MIN_CHARACTERS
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

    fn masked_by(mut known: Secrets, secrets: &[&str], text: &str) -> String {
        secrets.iter().for_each(|secret| known.add(secret));
        known.masked(text).replace(MASK, "*")
    }

    fn masked(secrets: &[&str], text: &str) -> String {
        masked_by(Secrets::default(), secrets, text)
    }

    #[test]
    fn each_spelling_is_masked() {
        let text = r#"a "b"&c | a \"b\"&c | a+%22b%22%26c | a%20%22b%22%26c | a &quot;b&quot;&amp;c | a "b""#;
        assert_eq!(masked(&["a \"b\"&c\n"], text), r#"* | * | * | * | * | a "b""#);
        assert_eq!(masked(&["ab"], "about"), "about");
    }

    #[test]
    fn any_mix_of_escapes_is_masked() {
        let mut rng = fastrand::Rng::with_seed(5);
        let secret = "Grüße +<🙂&\"9";
        for space in [" ", "+"].repeat(200) {
            let spell = |it: char| match it {
                ' ' if rng.bool() => space.into(),
                _ if rng.bool() && (it != '+' || space == " ") => it.to_string(),
                _ => it.to_string().bytes().map(|byte| format!("%{byte:02x}")).collect(),
            };
            let text = format!("100% %ff%C3%A9?q={}&r=%41", secret.chars().map(spell).collect::<String>());
            assert_eq!(masked(&[secret], &text), "100% %ff%C3%A9?q=*&r=%41", "{text}");
        }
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
    fn only_whole_words_are_masked() {
        let longer = "passed compass passé first_pass pass2";
        assert_eq!(masked(&["pass"], longer), longer);
        let whole = r#"pass (pass) a=pass&b x%20pass a\npass passpass 密码是pass。"#;
        assert_eq!(masked(&["pass"], whole), r#"* (*) a=*&b x%20* a\n* * 密码是*。"#);
        assert_eq!(masked(&["!pass!"], "a!pass!b"), "a*b");
        assert_eq!(words_around("pass", "a pass, épassé!"), ["épassé"]);
    }

    #[test]
    fn a_secret_that_is_used_again_stays() {
        let mut known = Secrets::default();
        for number in 0..2 * MAX_SPELLINGS {
            known.add(&format!("often\nonce-{number}"));
            assert!(known.spellings.iter().any(|secret| secret == "often") && known.spellings.len() <= MAX_SPELLINGS);
        }
    }

    #[test]
    fn no_secret_is_left_whatever_overlaps() {
        let mut rng = fastrand::Rng::with_seed(11);
        for _ in 0..2000 {
            let mut word =
                |lengths| (0..rng.usize(lengths)).map(|_| ['a', 'b', 'é'][rng.usize(..3)]).collect::<String>();
            let one = word(3..5);
            let other = word(3..7);
            let text = word(0..40);
            let left = masked_by(Secrets::matching_inside_words(), &[&one, &other], &text);
            assert!(!left.contains(&one) && !left.contains(&other), "{one} {other} {text} {left}");
            let words = masked(&[&one, &other], &format!("x{text} {one} {other}{one}"));
            assert_eq!(words, format!("x{text} * *"), "{one} {other}");
        }
    }
}
