//! Comparing what a read, a script or a command returned with what it returns now.

use model::MASK;
use model::text::shorten;
use protocol::history::Step;
use serde_json::Value;

/// The reads that are run again. Pictures, logs and lists of windows differ in every run.
pub(super) const READS: [&str; 5] = ["read_text", "read_dom", "read_combined", "read_a11y", "find"];
const MAX_SHOWN_CHARS: usize = 2000;
/// How much of a long line's equal start is shown.
const CONTEXT_CHARS: usize = 60;

#[derive(Debug, PartialEq)]
pub(super) struct Mismatch {
    pub field: String,
    pub expected: Value,
    pub actual: Value,
}

/// Whether what it found is only in the reply's text.
pub(super) fn has_rows(action: &str) -> bool {
    matches!(action, "read_a11y" | "find")
}

/// The fields of its result that say what it returned.
pub(super) fn returned_fields(action: &str) -> &'static [&'static str] {
    match action {
        "read_text" | "read_dom" | "read_combined" | "read_clipboard" => &["text", "dom"],
        "evaluate" => &["value", "text"],
        "exec" => &["stdout", "stderr"],
        _ => &[],
    }
}

/// `text` and `result` are the new reply's, as the journal would store them.
pub(super) fn compare(recorded: &Step, text: &str, result: &Value) -> Vec<Mismatch> {
    if has_rows(&recorded.action) {
        let expected = rows_in(recorded.text.as_deref().unwrap_or_default());
        return compare_texts("rows", &expected, &rows_in(text)).into_iter().collect();
    }
    let Some(then) = recorded.result.as_ref().filter(|then| then["running"] != true) else { return Vec::new() };
    let compare_field = |field: &&str| match (&then[field], &result[field]) {
        (Value::String(expected), Value::String(actual)) => compare_texts(field, expected, actual),
        (expected, actual) if expected["withheld"].is_number() || fits(&expected.to_string(), &actual.to_string()) => {
            None
        }
        (expected, actual) => {
            Some(Mismatch { field: field.to_string(), expected: brief(expected), actual: brief(actual) })
        }
    };
    returned_fields(&recorded.action).iter().filter_map(compare_field).collect()
}

fn brief(value: &Value) -> Value {
    let json = value.to_string();
    if json.len() > MAX_SHOWN_CHARS { shorten(&json, MAX_SHOWN_CHARS).into() } else { value.clone() }
}

/// The lines that have a ref, without their refs and points, which differ from run to run.
fn rows_in(text: &str) -> String {
    let without_refs = |line: &str| {
        let mut parts = line.split('[');
        let mut row = parts.next()?.to_owned();
        let mut has_ref = false;
        for part in parts {
            match part.split_once("] ").filter(|(number, _)| number.parse::<u64>().is_ok()) {
                Some((_, rest)) => {
                    has_ref = true;
                    row += rest;
                }
                None => row.extend(["[", part]),
            }
        }
        let is_a_point = |word: &&str| {
            let point = word.strip_prefix('@').filter(|point| point.contains(','));
            point.is_some_and(|point| point.chars().all(|it| it.is_ascii_digit() || ",-:".contains(it)))
        };
        has_ref
            .then(|| row.split(' ').filter(|word| !word.is_empty() && !is_a_point(word)).collect::<Vec<_>>().join(" "))
    };
    text.lines().filter_map(without_refs).collect::<Vec<_>>().join("\n")
}

/// A mask in the recorded text stands for anything.
fn fits(expected: &str, actual: &str) -> bool {
    let [first, between @ .., last] = &Vec::from_iter(expected.split(MASK))[..] else { return expected == actual };
    let after_the_others = actual
        .strip_prefix(first)
        .and_then(|rest| between.iter().try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)));
    after_the_others.is_some_and(|rest| rest.ends_with(last))
}

fn compare_texts(field: &str, expected: &str, actual: &str) -> Option<Mismatch> {
    let mut gone: Vec<_> = expected.lines().collect();
    let mut new: Vec<_> = actual.lines().collect();
    let equal_start = gone.iter().zip(&new).take_while(|(then, now)| fits(then, now)).count();
    if equal_start == gone.len().max(new.len()) {
        return None;
    }
    gone.drain(..equal_start);
    new.drain(..equal_start);
    while gone.last().zip(new.last()).is_some_and(|(then, now)| fits(then, now)) {
        gone.pop();
        new.pop();
    }
    let (only_then, only_now) = (lacking_in(&gone, &new), lacking_in(&new, &gone));
    // If only their order has changed, all of them show that.
    let is_reordered = only_then.is_empty() && only_now.is_empty();
    let [expected, actual] =
        if is_reordered { [gone, new] } else { [only_then, only_now] }.map(|lines| lines.join("\n"));
    let equal_chars = expected.chars().zip(actual.chars()).take_while(|(then, now)| then == now).count();
    let shown = |text: &str| match equal_chars.checked_sub(CONTEXT_CHARS).filter(|_| equal_chars > 2 * CONTEXT_CHARS) {
        Some(skipped) => shorten(&format!("…{}", text.chars().skip(skipped).collect::<String>()), MAX_SHOWN_CHARS),
        None => shorten(text, MAX_SHOWN_CHARS),
    };
    Some(Mismatch { field: field.into(), expected: shown(&expected).into(), actual: shown(&actual).into() })
}

fn lacking_in<'a>(lines: &[&'a str], others: &[&str]) -> Vec<&'a str> {
    let others: std::collections::HashSet<_> = others.iter().collect();
    lines.iter().copied().filter(|line| !others.contains(line)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(expected: &str, actual: &str) -> Option<[String; 2]> {
        let Mismatch { expected, actual, .. } = compare_texts("text", expected, actual)?;
        Some([expected, actual].map(|text| text.as_str().unwrap().into()))
    }

    #[test]
    fn only_the_lines_that_differ_are_shown() {
        assert_eq!(shown("a\nTotal 10\nb\nTax 1\nc", "a\nTotal NaN\nb\nc").unwrap(), ["Total 10\nTax 1", "Total NaN"]);
        assert_eq!(shown("a\nb\nc", "b\na\nc").unwrap(), ["a\nb", "b\na"]);
        let long = "x".repeat(5000);
        let [then, now] = shown(&format!("{long} 10"), &format!("{long} NaN")).unwrap();
        assert!(then.ends_with("x 10") && now.ends_with("x NaN"), "{then} {now}");
    }

    #[test]
    fn a_mask_hides_no_other_difference() {
        assert_eq!(shown(&format!("Hi {MASK}, 10"), "Hi ann, 10"), None);
        assert!(shown(&format!("Hi {MASK}, 10"), "Hi ann, NaN").is_some());
    }

    #[test]
    fn rows_lose_their_refs_and_points() {
        let text = "  [7] row | [8] cell \"a [b] c\" @10,20\nNote: 3 more.";
        assert_eq!(rows_in(text), "row | cell \"a [b] c\"");
    }
}
