//! Filling an application's field for a date or a time, which is one text in a format of its own.

use model::text::quote;
use model::{Error, Result};
use protocol::args::FillValue;

use super::Control;
use super::options::scalar;
use super::read_back::{Filled, Verdict, conclude};
use crate::act::{ActContext, Recipient};
use crate::actions::background::Pattern;

const MONTHS: &str = "January February March April May June July August September October November December";

/// Runs of digits, of letters, and of what is between them.
fn pieces(text: &str) -> Vec<String> {
    let class = |letter: &char| (letter.is_ascii_digit(), letter.is_alphabetic());
    let letters: Vec<char> = text.chars().collect();
    letters.chunk_by(|one, next| class(one) == class(next)).map(String::from_iter).collect()
}

/// The numbers of the half of a value such as `2026-12-31T23:59` that has `separator`.
fn numbers(value: &str, separator: char) -> Option<Vec<u32>> {
    let half = value.split(['T', ' ']).find(|half| half.contains(separator))?;
    half.split(separator).map(|number| number.parse().ok()).collect()
}

fn is_standard(value: &str) -> bool {
    let is_date = numbers(value, '-').is_some_and(|date| date.len() == 3 && date[0] >= 1000);
    value.chars().all(|it| it.is_ascii_digit() || "-:T ".contains(it))
        && (is_date || !value.contains('-'))
        && (is_date || value.split([' ', 'T']).count() == 1 && value.contains(':'))
}

/// The standard `value` in the format of `shown`. `None` if it lacks a part, or if `shown` leaves the format open.
fn like(shown: &str, value: &str) -> Option<String> {
    let mut pieces = pieces(shown);
    let is_colon = |at: Option<usize>| at.and_then(|at| pieces.get(at)).is_some_and(|piece| piece == ":");
    let is_time = |at: &usize| is_colon(at.checked_sub(1)) || is_colon(Some(at + 1));
    let (times, dates): (Vec<_>, Vec<_>) =
        (0..pieces.len()).filter(|at| pieces[*at].parse::<u32>().is_ok()).partition(is_time);
    let period = pieces.iter().position(|piece| ["am", "pm"].contains(&piece.to_lowercase().as_str()));
    let is_month = |piece: &String| MONTHS.split(' ').any(|month| month == piece || month[..3] == *piece);
    let word = pieces.iter().position(is_month);
    if times.is_empty() == value.contains(':') || dates.is_empty() == value.contains('-') {
        return None;
    }
    if let Some(mut time) = numbers(value, ':').filter(|time| time[0] < 24 && time.len() <= times.len()) {
        if let Some(at) = period {
            let mark = if time[0] < 12 { "am" } else { "pm" };
            pieces[at] = if pieces[at].starts_with(char::is_uppercase) { mark.to_uppercase() } else { mark.into() };
            time[0] = (time[0] + 11) % 12 + 1;
        }
        time.resize(times.len(), 0);
        times.iter().zip(time).for_each(|(at, number)| pieces[*at] = format!("{number:02}"));
    } else if !times.is_empty() {
        return None;
    }
    if dates.is_empty() {
        return Some(pieces.concat());
    }
    let [year, month, day] = numbers(value, '-')?[..] else { return None };
    let exceeds_12 = |at: usize| pieces[at].parse::<u32>().is_ok_and(|number| number > 12);
    let (year_at, month_at, day_at) = match (&dates[..], word) {
        (&[first, second], Some(word)) if pieces[first].len() == 4 => (first, word, second),
        (&[first, second], Some(word)) => (second, word, first),
        (&[first, second, third], None) if pieces[first].len() == 4 => (first, second, third),
        (&[first, second, third], None) if exceeds_12(second) => (third, first, second),
        (&[first, second, third], None) if exceeds_12(first) || pieces[first + 1] == "." => (third, second, first),
        _ => return None,
    };
    // Two digits can't say which century is meant.
    if pieces[year_at].len() != 4 {
        return None;
    }
    let name = MONTHS.split(' ').nth(month.checked_sub(1)? as usize)?;
    pieces[month_at] = match word {
        Some(at) if pieces[at].len() == 3 => name[..3].into(),
        Some(_) => name.into(),
        None => format!("{month:02}"),
    };
    (pieces[year_at], pieces[day_at]) = (year.to_string(), format!("{day:02}"));
    Some(pieces.concat())
}

fn is_same(one: &str, other: &str) -> bool {
    let plain = |text: &str| -> Vec<String> {
        let pieces = pieces(text).into_iter().filter(|piece| piece.starts_with(char::is_alphanumeric));
        pieces.map(|piece| piece.trim_start_matches('0').to_lowercase()).collect()
    };
    plain(one) == plain(other)
}

/// `shown` is what it holds now.
pub(super) async fn fill(
    act: &mut ActContext<'_>,
    control: &Control,
    shown: &str,
    value: &FillValue,
) -> Result<Filled> {
    let element = &*control.element;
    let takes = format!("a value in the format of {}", quote(shown));
    let value = scalar(value, element, &takes)?;
    let text = if is_standard(&value) { like(shown, &value) } else { Some(value.clone()) };
    let text = text.ok_or_else(|| Error::invalid("value", format!("{element} takes {takes}")))?;

    act.attach(Pattern("EditableText".into()));
    let call = act.authorize(Recipient::Element(element, None)).await?;
    act.deliver(element.set_text(&call, &text)).await?;
    // It shows any text, until the caret goes to another part. Then it goes back to a value that it can hold.
    let length = element.selectable_text(&call).await?.value.chars().count();
    for caret in [length, 0] {
        element.select(&call, caret..caret).await?;
    }
    act.settle().await;
    let now = element.field(&act.call).await?.value;
    let verdict = match now.as_str() {
        Some(now) if now == value => Verdict::Exact,
        Some(now) if is_same(now, &text) => Verdict::Reformatted,
        _ => Verdict::Refused("the field has another format or range"),
    };
    conclude(act, control, now, verdict)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_standard_value_is_written_like_the_one_that_is_shown() {
        for (shown, value, expected) in [
            ("4 Mar 2020", "2026-12-05", Some("05 Dec 2026")),
            ("March 4, 2020", "2026-12-05", Some("December 05, 2026")),
            ("2020/03/04", "2026-12-05", Some("2026/12/05")),
            ("04.03.2020 00:00:00", "2026-12-05T23:59", Some("05.12.2026 23:59:00")),
            ("3/24/2020", "2026-12-05", Some("12/05/2026")),
            ("12:00 AM", "13:05", Some("01:05 PM")),
            ("3/4/2020", "2026-12-05", None),
            ("3/24/20", "2026-12-05", None),
            ("4 Mar 2020 00:00", "2026-12-05", None),
            ("4 Mar 2020", "2026-13-05", None),
            ("00:00", "10:20:30", None),
        ] {
            assert!(is_standard(value), "{value}");
            assert_eq!(like(shown, value).as_deref(), expected, "{shown} {value}");
        }
        assert!(!["5 Apr 2021", "05-04-2021", "1:05 PM", "5"].into_iter().any(is_standard));
    }
}
