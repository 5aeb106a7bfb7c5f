//! The parts of a locator that are about pixels, and matching them with what OCR has read.

use model::text::{quote, similarity};
use protocol::args::Locator;
use scene::{may_be_misread, reads_as, spelling};
use tree::{Appearance, Row};

use super::context::ReadContext;

/// Doubtful text that is this like a label may be that label.
const NEAR_MISS: f64 = 0.88;

pub(super) fn chain(wanted: &Locator) -> impl Iterator<Item = &Locator> {
    std::iter::successors(Some(wanted), |inner| inner.within.as_deref())
}

/// The texts that OCR has to find.
pub(crate) fn ocr_parts(wanted: &Locator) -> Vec<&str> {
    let mut parts: Vec<_> = chain(wanted).filter_map(Locator::ocr_words).collect();
    parts.dedup_by_key(|part| spelling(part));
    parts
}

fn text_appearance(row: &Row) -> Option<&Appearance> {
    row.appearance.as_ref().filter(|appearance| appearance.is_text())
}

pub(super) fn is_text(row: &Row) -> bool {
    text_appearance(row).is_some()
}

pub(super) fn is_doubtful(row: &Row) -> bool {
    text_appearance(row).is_some_and(|appearance| appearance.is_doubtful)
}

/// Whole labels if there are any, else parts of longer ones. Doubtful text is a rival, but never a match by itself.
pub(super) fn text_matches(rows: &[Row], scope: &[usize], wanted: &Locator) -> Vec<usize> {
    let words = wanted.ocr_words().unwrap_or_default();
    let label = spelling(words);
    let fitting = |fits: &dyn Fn(&Row, &Appearance) -> bool| -> Vec<usize> {
        let fits = |row: &Row| text_appearance(row).is_some_and(|appearance| fits(row, appearance));
        scope.iter().copied().filter(|index| fits(&rows[*index])).collect()
    };
    let mut found = fitting(&|row, appearance| {
        let own = spelling(&row.node.name);
        let is_near = || own.len().abs_diff(label.len()) <= 1 && similarity(&own, &label) >= NEAR_MISS;
        appearance.part.is_none() && (reads_as(&row.node.name, words) || (appearance.is_doubtful && is_near()))
    });
    if found.is_empty() && wanted.name.is_none() {
        found = fitting(&|_, appearance| appearance.part.as_ref() == Some(&label));
    }
    if found.iter().all(|index| is_doubtful(&rows[*index])) {
        found.clear();
    }
    found.sort_by_key(|index| rows[*index].is_blocked);
    found
}

/// Why there may be more of `wanted` than was `found`: one of the other lines in `scope` may be a misreading of it.
pub(super) fn misreading(rows: &[Row], scope: &[usize], found: &[usize], wanted: &Locator) -> Option<String> {
    let words = wanted.ocr_words()?;
    let is_a_line = |row: &&Row| text_appearance(row).is_some_and(|appearance| appearance.part.is_none());
    let has_a_match = |row: &Row| found.iter().any(|index| row.node.bounds.contains(rows[*index].node.bounds.centre()));
    let mut others = scope.iter().map(|index| &rows[*index]).filter(is_a_line).filter(|row| !has_a_match(row));
    let near = others.find(|row| may_be_misread(&row.node.name, is_doubtful(row), words, wanted.name.is_none()))?;
    Some(format!("OCR read {}, which may be {}.", quote(&near.node.name), quote(words)))
}

/// Whether it is found by OCR, or is a ref from pixels.
pub(super) fn is_pixels(read: &ReadContext, wanted: &Locator) -> bool {
    wanted.ocr == Some(true) || wanted.reference.is_some_and(|reference| read.services.refs.mark(reference).is_some())
}

/// Whether it, or something that it is within, is found in pixels.
pub(crate) fn needs_pixels(read: &ReadContext, wanted: &Locator) -> bool {
    chain(wanted).any(|link| is_pixels(read, link))
}
