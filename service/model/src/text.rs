//! Small helpers for the text that models read.

use std::ops::Range;

const MAX_QUOTE_CHARS: usize = 200;

/// `text` cut to `limit` characters, with a mark where it was cut.
pub fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Someone else's text in quotes, on one line, so that it can't pass for ours.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(shorten(text, MAX_QUOTE_CHARS)).to_string()
}

/// `count` with its noun.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// How alike two names are, from 0 to 1.
pub fn similarity(one: &str, other: &str) -> f64 {
    let comparable = |name: &str| shorten(name, 80).to_lowercase().replace(['_', '-'], "");
    strsim::jaro_winkler(&comparable(one), &comparable(other))
}

/// The `count` items whose names are most like `wanted`, best first.
pub fn ranked<T>(wanted: &str, items: impl IntoIterator<Item = T>, name: impl Fn(&T) -> &str, count: usize) -> Vec<T> {
    let mut scored: Vec<_> = items.into_iter().map(|item| (similarity(wanted, name(&item)), item)).collect();
    scored.sort_by(|(one, first), (other, second)| other.total_cmp(one).then_with(|| name(first).cmp(name(second))));
    scored.into_iter().take(count).map(|(_, item)| item).collect()
}

pub fn nearest<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    ranked(wanted, names, |name| name, 1).pop()
}

/// For comparing names: lower case, with single spaces.
pub fn fold(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// A name as it is compared: case, spacing and a trailing ellipsis or colon don't count.
pub fn comparable(name: &str) -> String {
    let folded = fold(name);
    let bare = folded.trim_end_matches(':').trim_end_matches('…').trim_end_matches("...").trim_end();
    if bare.is_empty() { folded } else { bare.into() }
}

/// The characters of `text` that spell `words`, in any case. Whole words beat a part of one.
pub fn place_of_words(text: &str, words: &str) -> Option<Range<usize>> {
    let letters = |text: &str| -> Vec<char> {
        let lower =
            |letter: char| if letter.is_whitespace() { ' ' } else { letter.to_lowercase().next().unwrap_or(letter) };
        text.chars().map(lower).collect()
    };
    let text = letters(text);
    let words = letters(words.trim());
    let mut places = (0..text.len()).filter(|at| text[*at..].starts_with(&words)).map(|at| at..at + words.len());
    let is_letter = |at: Option<usize>| at.and_then(|at| text.get(at)).is_some_and(|letter| letter.is_alphanumeric());
    let is_whole = |place: &Range<usize>| !is_letter(place.start.checked_sub(1)) && !is_letter(Some(place.end));
    places.clone().find(is_whole).or_else(|| places.next())
}
