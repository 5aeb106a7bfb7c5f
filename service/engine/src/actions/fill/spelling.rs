//! Whether a field holds another spelling of the text that it was given, or another value.

use model::text::fold;

/// What a mask puts between digits. Unlike the others, a lost point or comma changes the value.
const SEPARATORS: &str = " \u{a0}\u{202f}-/():";
const MARKS: &str = ".,";
const CURRENCIES: &str = "$€£¥₹";
const MAX_UNIT_CHARS: usize = 4;
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

pub(super) fn is_same_value(wanted: &str, now: &str) -> bool {
    let wanted = fold(wanted);
    let now = fold(now);
    if wanted == now || wanted.is_empty() || now.is_empty() {
        return wanted == now;
    }
    // Accountants write a negative amount in brackets.
    let is_bracketed = |text: &str| text.starts_with('(') && text.ends_with(')');
    match (Amount::of(&wanted), Amount::of(&now)) {
        _ if is_bracketed(&wanted) != is_bracketed(&now) => false,
        (Some(wanted), Some(now)) => wanted.is_spelt_by(&now),
        (Some(amount), None) if amount.has_marks() => false,
        _ => is_same_date(&wanted, &now) || is_masked(&wanted, &now),
    }
}

/// A number, perhaps with a currency or a unit.
struct Amount<'a> {
    is_negative: bool,
    /// Digits, with their decimal mark and group separators.
    digits: &'a str,
    unit: &'a str,
    has_plus: bool,
}

impl<'a> Amount<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let start = text.find(|it: char| it.is_ascii_digit() || MARKS.contains(it))?;
        let end = text.rfind(|it: char| it.is_ascii_digit())? + 1;
        let (prefix, digits, unit) = (&text[..start], text.get(start..end)?, text[end..].trim());
        let is_prefix = prefix.chars().all(|it| "+-− ".contains(it) || CURRENCIES.contains(it));
        let is_unit = unit.chars().count() <= MAX_UNIT_CHARS
            && !unit.contains(|it| MARKS.contains(it) || SEPARATORS.contains(it));
        let amount = Self { is_negative: prefix.contains(['-', '−']), digits, unit, has_plus: prefix.contains('+') };
        (is_prefix && is_unit && amount.read('.').or(amount.read(',')).is_some()).then_some(amount)
    }

    fn has_marks(&self) -> bool {
        self.is_negative || self.digits.contains(|it| MARKS.contains(it))
    }

    /// Its whole part and its fraction, with `mark` for the decimal mark. Groups must have three digits.
    fn read(&self, mark: char) -> Option<(String, &'a str)> {
        let (whole, fraction) = self.digits.split_once(mark).unwrap_or((self.digits, ""));
        let groups: Vec<_> = whole.split(['.', ',', ' ', '\'']).collect();
        let is_grouped =
            groups.len() == 1 || ((1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|it| it.len() == 3));
        let whole = groups.concat();
        let is_number = is_grouped && whole.bytes().chain(fraction.bytes()).all(|it| it.is_ascii_digit());
        is_number.then(|| (whole.trim_start_matches('0').into(), fraction.trim_end_matches('0')))
    }

    fn is_spelt_by(&self, now: &Self) -> bool {
        // A postcode's zero and a dialling code's plus are no mere spelling.
        let is_code = self.digits.len() > 2 && self.digits.bytes().all(|it| it.is_ascii_digit());
        let has_lost_its_start =
            (self.digits.starts_with('0') && !now.digits.starts_with('0')) || (self.has_plus && !now.has_plus);
        let number = self.read('.').or(self.read(','));
        let has_its_unit = self.unit == now.unit || (self.unit.is_empty() && !["k", "m"].contains(&now.unit));
        self.is_negative == now.is_negative
            && has_its_unit
            && !(is_code && has_lost_its_start)
            && (number == now.read('.') || number == now.read(','))
    }
}

/// The runs of digits in a date or time, with a month's name as its number.
fn date_parts(text: &str) -> Option<Vec<u32>> {
    let month = |word: &str| MONTHS.iter().position(|month| word.starts_with(month)).map(|at| at as u32 + 1);
    let words = text.split(|it| SEPARATORS.contains(it) || MARKS.contains(it)).filter(|word| !word.is_empty());
    words.map(|word| word.parse().ok().filter(|_| word.len() <= 4).or_else(|| month(word))).collect()
}

/// Only a date that starts with its year says which part is which, and so may come back in another order.
fn is_same_date(wanted: &str, now: &str) -> bool {
    let (Some(given), Some(shown)) = (date_parts(wanted), date_parts(now)) else { return false };
    match (&given[..], &shown[..]) {
        ([year @ (1000..), month, day], [first, second, last])
            if wanted.contains('-') && [*year, year % 100].contains(last) =>
        {
            (first, second) == (month, day) || (first, second) == (day, month)
        }
        ([_, _, _], _) => given == shown,
        ([_, _], [_, _] | [_, _, 0]) if wanted.contains(':') => given == shown[..2],
        _ => false,
    }
}

/// Whether `now` differs only in the separators that a mask puts into a code, such as a phone or card number.
fn is_masked(wanted: &str, now: &str) -> bool {
    let split = |text: &str| -> (Vec<char>, Vec<String>) {
        let letters = text.chars().filter(|it| it.is_alphanumeric()).collect();
        (letters, text.split(char::is_alphanumeric).map(String::from).collect())
    };
    let (given_letters, given_gaps) = split(wanted);
    let (shown_letters, shown_gaps) = split(now);
    let is_soft = |gap: &str| gap.chars().all(|it| SEPARATORS.contains(it));
    let is_filler = |gap: &str| gap.chars().all(|it| SEPARATORS.contains(it) || MARKS.contains(it));
    let fits = |(at, (given, shown)): (usize, (&String, &String))| match at {
        0 => given.replace(['(', ' '], "") == shown.replace(['(', ' '], ""),
        _ => given == shown || (is_filler(shown) && if shown.is_empty() { is_soft(given) } else { is_filler(given) }),
    };
    given_letters == shown_letters
        && given_letters.iter().any(char::is_ascii_digit)
        && given_gaps.iter().zip(&shown_gaps).enumerate().all(fits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_spelling_is_the_same_value() {
        for (wanted, now) in [
            ("abc ", "ABC"),
            ("5550100", "555-0100"),
            ("5551234567", "(555) 123-4567"),
            ("+4930123456", "+49 30 123456"),
            ("555-0100", "5550100"),
            ("4111111111111111", "4111 1111 1111 1111"),
            ("de89370400", "DE89 3704 00"),
            ("12.50", "12.5"),
            ("1,5", "1.50"),
            (".5", "0.5"),
            ("-1234.5", "-$1,234.50"),
            ("1234.5", "1.234,50 €"),
            ("12", "12 pt"),
            ("50%", "50.00%"),
            ("09", "9"),
            ("3/9/2021", "03/09/2021"),
            ("2026-01-02", "01/02/26"),
            ("2026-01-02", "2026/01/02"),
            ("2026-01-02", "Jan 2, 2026"),
            ("9:30", "09:30:00"),
        ] {
            assert!(is_same_value(wanted, now), "{wanted} {now}");
        }
    }

    #[test]
    fn another_value_is_no_spelling() {
        for (wanted, now) in [
            ("1,5", "15"),
            ("1.500", "1500"),
            ("-1.50", "150"),
            ("-5", "5"),
            ("50", "(50)"),
            ("(50)", "50"),
            ("1500", "15.00"),
            ("500", "100"),
            ("new", "oldnew"),
            ("abcdef", "abc"),
            ("abc", ""),
            ("02134", "2134"),
            ("+4930123456", "4930123456"),
            ("10.0.0.1", "10001"),
            ("a.b@c1.de", "abc1de"),
            ("O'Brien", "OBrien"),
            ("two words", "twowords"),
            ("12 kg", "12"),
            ("01/02/2026", "02/01/2026"),
            ("2026-01-02", "01/03/2026"),
            ("12345678901234567891", "12345678901234567890"),
        ] {
            assert!(!is_same_value(wanted, now), "{wanted} {now}");
        }
    }

    #[test]
    fn no_number_passes_for_a_different_one() {
        let mut rng = fastrand::Rng::with_seed(16);
        for _ in 0..5000 {
            let wanted = format!("{}.{:02}", rng.i32(-999..1000), rng.u8(1..100));
            let mut changed: Vec<char> = wanted.chars().collect();
            changed.remove(rng.usize(..changed.len()));
            let changed = String::from_iter(changed);
            assert_eq!(
                is_same_value(&wanted, &changed),
                wanted.parse::<f64>() == changed.parse(),
                "{wanted} {changed}"
            );
        }
    }
}
