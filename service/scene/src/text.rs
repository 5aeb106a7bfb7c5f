//! Text as it was read, and finding a label in it.

use model::Rect;

use crate::layout::union;

/// Out of 100. Below it, a word is too often wrong to act on.
const MIN_CONFIDENCE: f32 = 60.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub text: String,
    pub bounds: Rect,
    pub confidence: f32,
}

/// Words that stand together on a line. There is at least one.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub words: Vec<Word>,
}

/// What is compared of a label: not its case, its spaces, or a trailing ellipsis or colon.
pub fn spelling(label: &str) -> String {
    plain(bare(label)).flat_map(char::to_lowercase).collect()
}

/// Whether the text that was `read` is the label `wanted`.
pub fn reads_as(read: &str, wanted: &str) -> bool {
    are_alike(&plain(bare(read)).collect::<Vec<_>>(), &plain(bare(wanted)).collect::<Vec<_>>())
}

/// Whether the text that was `read` may be a wrong reading of `wanted`. With `or_a_part`, so may some of its words.
///
/// A confident reading may still lose or change one letter of a long label. It is trusted with digits, so that
/// "Step 2" shows that "Step 1" has gone.
pub fn may_be_misread(read: &str, is_doubtful: bool, wanted: &str, or_a_part: bool) -> bool {
    let wanted = spelling(wanted);
    let length = wanted.chars().count();
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    let is_near = |words: &[&str]| {
        let read = spelling(&words.concat());
        let errors = strsim::levenshtein(&read, &wanted);
        if is_doubtful { errors <= length / 3 } else { errors == 1 && length >= 5 && digits(&read) == digits(&wanted) }
    };
    let words: Vec<_> = read.split_whitespace().collect();
    // Each word has a letter, so a longer run is too long.
    let runs = (1..=words.len().min(2 * length)).flat_map(|count| words.windows(count));
    let fits =
        |run: &&[&str]| run.iter().map(|word| word.chars().count()).sum::<usize>().abs_diff(length) <= length / 3 + 3;
    if or_a_part { runs.filter(fits).any(is_near) } else { is_near(&words) }
}

/// Many fonts draw I like l, and O like 0. Alone, as on a keypad, nothing tells which was meant.
fn are_alike(read: &[char], wanted: &[char]) -> bool {
    let is_twin = |pair: [char; 2]| ["Il|", "O0"].iter().any(|twins| pair.iter().all(|it| twins.contains(*it)));
    let is_alike = |(one, other): (&char, &char)| {
        one.to_lowercase().eq(other.to_lowercase()) || (wanted.len() > 2 && is_twin([*one, *other]))
    };
    read.len() == wanted.len() && read.iter().zip(wanted).all(is_alike)
}

fn bare(label: &str) -> &str {
    Some(label.trim_end_matches(['.', '…', ':', ' '])).filter(|bare| !bare.is_empty()).unwrap_or(label)
}

fn plain(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|letter| !letter.is_whitespace()).map(|letter| match letter {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '–' | '—' | '−' => '-',
        other => other,
    })
}

/// Scripts from here on put no spaces between words.
fn is_in_a_word(letter: char) -> bool {
    letter.is_alphanumeric() && letter < '\u{2e80}'
}

impl Text {
    pub fn string(&self) -> String {
        self.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    pub fn bounds(&self) -> Rect {
        self.words.iter().map(|word| word.bounds).reduce(union).unwrap_or_default()
    }

    pub fn is_doubtful(&self) -> bool {
        self.words.iter().any(|word| word.confidence < MIN_CONFIDENCE)
    }

    /// Each stretch of words that has `wanted` in it. A match neither starts nor ends in the middle of a word or number.
    pub fn occurrences(&self, wanted: &str) -> Vec<Self> {
        let wanted: Vec<char> = plain(bare(wanted)).collect();
        let letters: Vec<(char, usize)> =
            self.words.iter().enumerate().flat_map(|(at, word)| plain(&word.text).map(move |it| (it, at))).collect();
        let is_joined = |one: usize, next: usize| match (letters.get(one), letters.get(next)) {
            // A 1 has so much room beside it that a space is often read there.
            (Some((one, _)), Some((next, _)))
                if [*one, *next].contains(&'1') && one.is_numeric() && next.is_numeric() =>
            {
                true
            }
            (Some(one), Some(next)) => one.1 == next.1 && is_in_a_word(one.0) && is_in_a_word(next.0),
            _ => false,
        };
        // 4 is not in 4.5, nor 5.
        let splits_a_number = |before: usize| {
            let three = letters.get(before..before.saturating_add(3)).unwrap_or_default();
            matches!(three, [(one, first), ('.' | ',', _), (next, last)] if first == last && one.is_numeric() && next.is_numeric())
        };
        if wanted.is_empty() {
            return Vec::new();
        }
        let found = letters.windows(wanted.len()).enumerate().filter(|(start, window)| {
            let last = start + wanted.len() - 1;
            are_alike(&window.iter().map(|(letter, _)| *letter).collect::<Vec<_>>(), &wanted)
                && !(is_joined(start.wrapping_sub(1), *start) || is_joined(last, last + 1))
                && !(splits_a_number(start.wrapping_sub(2)) || splits_a_number(last))
        });
        let mut spans: Vec<_> = found.map(|(_, window)| window[0].1..=window[window.len() - 1].1).collect();
        spans.dedup();
        spans.into_iter().map(|span| Self { words: self.words[span].to_vec() }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_reading_may_be_the_label() {
        for (read, is_doubtful, wanted, or_a_part, expected) in [
            ("Pa rce 7 is booked", false, "Parcel", true, true),
            ("Pa rce 7 is booked", false, "Parcel", false, false),
            ("Parcel", true, "Parcel", false, true),
            ("Still l0adinq...", true, "Loading", true, true),
            ("Still l0adinq...", false, "Loading", true, false),
            ("Book later", false, "Book", true, false),
            ("Step 2 of 3", false, "Step 1", true, false),
            ("Saved", false, "Save", true, false),
            ("Saved", true, "Saving", true, false),
            ("Disconnected", false, "Connected", true, false),
        ] {
            assert_eq!(may_be_misread(read, is_doubtful, wanted, or_a_part), expected, "{wanted} in {read}");
        }
    }

    #[test]
    fn a_label_is_found_only_as_whole_words() {
        let word = |(index, text): (i32, &str)| Word {
            text: text.into(),
            bounds: Rect::new(index * 100, 0, 90, 10),
            confidence: 90.0,
        };
        for (line, wanted, expected) in [
            ("Press Save, then save again", "save", &[100, 300][..]),
            ("Unsaved changes", "save", &[]),
            ("SaveAs...", "Save as…", &[0]),
            ("ltem 12", "Item 12", &[0]),
            ("Open Mail", "Mall", &[]),
            ("fileO.txt", "file0.txt", &[0]),
            ("O", "0", &[]),
            ("Item 12", "Item 1", &[]),
            ("B1 0", "B1", &[]),
            ("B1 0", "B10", &[0]),
            ("Total: 4.5", "4", &[]),
            ("Total: 4.5", "5", &[]),
            ("Total: 4.5", "total: 4.5", &[0]),
            ("打开文件", "文件", &[0]),
            ("Anything", " ", &[]),
        ] {
            let text = Text { words: (0..).zip(line.split(' ')).map(word).collect() };
            let found: Vec<_> = text.occurrences(wanted).iter().map(|part| part.bounds().x).collect();
            assert_eq!(found, expected, "{wanted} in {line}");
        }
    }
}
