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

/// A time for a message, such as `250 ms` or `2.8 s`.
pub fn duration(milliseconds: u128) -> String {
    if milliseconds < 1000 { format!("{milliseconds} ms") } else { format!("{:.1} s", milliseconds as f64 / 1000.0) }
}

/// `text` with a capital first letter, to begin a sentence.
pub fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().map(|first| first.to_uppercase().chain(characters).collect()).unwrap_or_default()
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

/// The name that `wanted` may be a misspelling or a short form of.
pub fn near<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let bare = |name: &str| shorten(name, 80).to_lowercase().replace(['_', '-', ' '], "");
    let given = bare(wanted);
    let is_near = |name: &&str| {
        let name = bare(name);
        let is_a_part = given.len().min(name.len()) >= 3 && (name.contains(&given) || given.contains(&name));
        is_a_part || strsim::normalized_damerau_levenshtein(&given, &name) >= 0.6
    };
    nearest(wanted, names.into_iter().filter(is_near))
}

/// A sentence that offers the near name, with a space before it. Empty if none is near.
pub fn offer_near<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    near(wanted, names).map(|name| format!(" The nearest is \"{name}\".")).unwrap_or_default()
}

/// `text` on one line, with single spaces.
pub fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// For comparing names: lower case, with single spaces.
pub fn fold(text: &str) -> String {
    squeeze(text).to_lowercase()
}

/// A name as it is compared: case, spacing and a trailing ellipsis or colon don't count.
pub fn comparable(name: &str) -> String {
    let folded = fold(name);
    let bare = folded.trim_end_matches(':').trim_end_matches('…').trim_end_matches("...").trim_end();
    if bare.is_empty() { folded } else { bare.into() }
}

/// The places, counted in characters, where `text` spells `words` in any case and spacing. If there are whole words,
/// the parts of longer ones don't count.
pub fn places_of_words(text: &str, words: &str) -> Vec<Range<usize>> {
    let [whole, parts] = whole_and_partial_places(text, words);
    if whole.is_empty() { parts } else { whole }
}

/// How many of those places are whole words.
pub fn count_whole_words(text: &str, words: &str) -> usize {
    whole_and_partial_places(text, words)[0].len()
}

fn whole_and_partial_places(text: &str, words: &str) -> [Vec<Range<usize>>; 2] {
    // Each letter with its place. A run of spaces is one, and a soft hyphen or a space of no width is none.
    let letters = |text: &str| {
        let shown =
            text.chars().enumerate().filter(|(_, letter)| !matches!(letter, '\u{ad}' | '\u{200b}' | '\u{feff}'));
        let lower =
            |letter: char| if letter.is_whitespace() { ' ' } else { letter.to_lowercase().next().unwrap_or(letter) };
        let mut letters: Vec<_> = shown.map(|(at, letter)| (at, lower(letter))).collect();
        letters.dedup_by(|next, one| next.1 == ' ' && one.1 == ' ');
        letters.into_iter().unzip::<_, _, Vec<usize>, Vec<char>>()
    };
    let (places, text) = letters(text);
    let (_, words) = letters(words.trim());
    let is_letter = |at: usize| text.get(at).is_some_and(|letter| letter.is_alphanumeric());
    let splits_a_word = |at: usize| at > 0 && is_letter(at - 1) && is_letter(at);
    let starts = (0..text.len()).filter(|at| !words.is_empty() && text[*at..].starts_with(&words));
    let (whole, parts): (Vec<_>, Vec<_>) =
        starts.partition(|at| !splits_a_word(*at) && !splits_a_word(at + words.len()));
    [whole, parts].map(|starts| starts.into_iter().map(|at| places[at]..places[at + words.len() - 1] + 1).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_in_any_case_and_spacing() {
        for (text, words, expected) in [
            ("cat, Cat and concat", "cat", vec![(0, 3), (5, 8)]),
            ("concat", "CAT", vec![(3, 6)]),
            ("😀 closed \n on", "closed on", vec![(2, 13)]),
            ("north\u{ad}ern", "northern", vec![(0, 9)]),
            ("a b", " ", vec![]),
        ] {
            let found: Vec<_> = places_of_words(text, words).into_iter().map(|it| (it.start, it.end)).collect();
            assert_eq!(found, expected, "{text}");
        }
    }
}
