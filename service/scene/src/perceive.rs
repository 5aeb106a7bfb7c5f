//! From a picture to what it shows.

use model::{Pixels, Rect, Result};

use crate::edges::{Blob, Edges};
use crate::layout::{gaps, is_squarish, lines, share_a_row};
use crate::{Candidate, Form, Sight, Text, Word, panels, shapes};

/// A screen full of small print has fewer. A photograph or noise may have more.
const MAX_BLOBS: usize = 30_000;
const MAX_LINES: usize = 2000;
/// More of one size are a spreadsheet's cells.
const MAX_ALIKE_BOXES: usize = 20;
const MIN_ICON_SIZE: i32 = 7;

/// `read` gives the words of each line, in the line's own pixels.
pub(crate) fn perceive(pixels: &Pixels, read: impl FnOnce(&[Rect]) -> Result<Vec<Vec<Word>>>) -> Result<Sight> {
    let edges = Edges::of(pixels);
    let toggles = toggles(pixels, &edges);
    let is_free = |area: &Rect| !toggles.iter().any(|toggle| toggle.bounds.encloses(*area));
    let free_blobs = edges.blobs.iter().take(MAX_BLOBS).map(|blob| blob.bounds).filter(is_free);
    let mut lines = lines(&edges, free_blobs.collect());
    lines.sort_unstable_by_key(|line| (line.y, line.x));
    let is_cut = edges.blobs.len() > MAX_BLOBS || lines.len() > MAX_LINES;
    lines.truncate(MAX_LINES);

    let mut texts = Vec::new();
    let mut icons = Vec::new();
    for (line, mut words) in lines.iter().zip(read(&lines)?) {
        for word in &mut words {
            word.bounds = word.bounds.moved(line.x, line.y);
        }
        split_text_from_icons(*line, words, &mut texts, &mut icons);
    }
    let texts = joined(&edges, in_reading_order(texts));
    icons.retain(|icon| icon.width.max(icon.height) >= MIN_ICON_SIZE && icon.width.min(icon.height) > 3);
    let mut candidates = toggles.clone();
    candidates.extend(icons.into_iter().map(|bounds| Candidate { bounds, form: Form::Icon }));
    let filled: Vec<Rect> =
        lines.iter().copied().filter(|line| line.width > 3).chain(toggles.iter().map(|it| it.bounds)).collect();
    candidates.extend(empty_boxes(&edges, &filled).into_iter().map(|bounds| Candidate { bounds, form: Form::Box }));
    Ok(Sight { panels: panels::panels(pixels), texts, candidates, is_cut })
}

fn toggles(pixels: &Pixels, edges: &Edges) -> Vec<Candidate> {
    let toggle = |blob: &Blob| {
        let bounds = blob.bounds;
        let form = shapes::switch(pixels, *blob).or_else(|| shapes::check(pixels, *blob))?;
        // A large o is a circle too, and an n a square, but they have letters close by.
        let is_close = |other: Rect| {
            let is_letter = other.x < bounds.x || (other.height >= bounds.height - 1 && other.width <= bounds.height);
            let min_gap = if is_letter { bounds.height / 3 + 1 } else { 0 };
            gaps(bounds, other).0 < min_gap.max(3)
                && share_a_row(bounds, other)
                && !bounds.encloses(other)
                && !other.encloses(bounds)
        };
        let mut others = edges.blobs.iter().take(MAX_BLOBS).map(|other| other.bounds);
        // A tiny square with no label after it is a window's button.
        let is_label = |other: Rect| share_a_row(bounds, other) && (3..=12).contains(&(other.x - bounds.right()));
        let is_toggle = !others.clone().any(is_close) && (bounds.height > 10 || others.any(is_label));
        is_toggle.then_some(Candidate { bounds, form })
    };
    let all: Vec<_> =
        edges.blobs.iter().chain(&edges.frames).take(MAX_BLOBS).filter_map(toggle).take(MAX_LINES).collect();
    let is_inner =
        |it: &Candidate| all.iter().any(|other| other.bounds != it.bounds && other.bounds.encloses(it.bounds));
    all.iter().copied().filter(|it| !is_inner(it)).collect()
}

/// The outlines that have nothing in them.
fn empty_boxes(edges: &Edges, filled: &[Rect]) -> Vec<Rect> {
    let mut all = edges.rooms();
    all.extend(edges.frames.iter().map(|frame| frame.bounds));
    all.sort_by_key(|area| area.size().area());
    let mut boxes: Vec<Rect> = Vec::new();
    for area in all.into_iter().take(MAX_LINES) {
        if !filled.iter().chain(&boxes).any(|other| area.contains(other.centre())) {
            boxes.push(area);
        }
    }
    let is_in_a_grid = |area: &Rect| boxes.iter().filter(|it| it.size() == area.size()).nth(MAX_ALIKE_BOXES).is_some();
    boxes.iter().copied().filter(|area| !is_in_a_grid(area)).collect()
}

/// Tesseract makes letters of anything, so what doesn't read well as a word is taken for a picture.
fn split_text_from_icons(line: Rect, mut words: Vec<Word>, texts: &mut Vec<Text>, icons: &mut Vec<Rect>) {
    let letters = |word: &Word| word.text.chars().filter(|letter| letter.is_alphanumeric()).count();
    let is_picture = |word: &Word| {
        let is_large = word.bounds.height >= 12 && word.bounds.width >= 11;
        let needed = match letters(word) {
            0 if is_large || word.text == "|" => f32::INFINITY,
            0 => 75.0,
            1 if is_large => 90.0,
            1 => 50.0,
            2 if is_squarish(word.bounds) => 70.0,
            2 => 40.0,
            _ if is_squarish(word.bounds) => 60.0,
            _ => 0.0,
        };
        word.confidence < needed
    };
    // The cross on a button that says Close.
    let has_sign = matches!(&words[..], [sign, label, ..]
        if sign.text.len() == 1 && sign.text.starts_with(|it| matches!(it, 'b'..='z')) && label.text.starts_with(char::is_uppercase));
    let start = words.iter().take_while(|word| is_picture(word)).count().max(has_sign.into());
    let end = words.len() - words[start..].iter().rev().take_while(|word| is_picture(word)).count();
    let kept: Vec<Word> = words.drain(start..end).collect();
    let is_noise = kept.iter().all(|word| word.confidence < 20.0 && letters(word) < 4);
    if is_noise || kept.iter().all(|word| letters(word) == 0 && !"+-=*/%×÷".contains(&word.text)) {
        icons.push(line);
        return;
    }
    icons.extend(words.iter().map(|word| word.bounds));
    texts.push(Text { words: kept });
}

fn in_reading_order(mut texts: Vec<Text>) -> Vec<Text> {
    texts.sort_by_cached_key(|text| text.bounds().centre().y);
    let mut rest = &mut texts[..];
    while let Some(first) = rest.first().map(Text::bounds) {
        let count = rest.iter().take_while(|text| share_a_row(first, text.bounds())).count();
        let (row, below) = rest.split_at_mut(count.max(1));
        row.sort_by_cached_key(|text| text.bounds().x);
        rest = below;
    }
    texts
}

/// Only once the letters are counted is it known how wide a space is: in a fixed-width font, as wide as they are.
fn joined(edges: &Edges, texts: Vec<Text>) -> Vec<Text> {
    let mut joined: Vec<Text> = Vec::new();
    for text in texts {
        let continues = |last: &&mut Text| {
            let left = last.bounds();
            let right = text.bounds();
            let letters = last.string().chars().count() + text.string().chars().count();
            let advance = (left.width + right.width) as f32 / letters as f32;
            let max_gap = advance * if last.string().ends_with([',', '.', ';']) { 2.0 } else { 1.5 };
            share_a_row(left, right)
                && (0.0..=max_gap).contains(&((right.x - left.right()) as f32))
                && left.height.max(right.height) <= 2 * left.height.min(right.height)
                && !edges.has_wall(right.centre().y, left.right(), right.x)
        };
        match joined.last_mut().filter(continues) {
            Some(last) => last.words.extend(text.words),
            None => joined.push(text),
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use model::Size;

    use super::*;
    use crate::ink::Ink;

    #[test]
    fn whatever_is_seen_lies_in_the_picture_and_panels_tile_it() {
        let mut rng = fastrand::Rng::with_seed(8);
        let mut things = 0;
        for _ in 0..400 {
            let longest = [3, 40, 300][rng.usize(..3)];
            let size = Size::new(rng.i32(1..=longest), rng.i32(1..=longest));
            let whole = Rect::from(size);
            let mut data = vec![200; size.area() as usize * 4];
            for _ in 0..rng.usize(..60) {
                let side = [3, 14, 300][rng.usize(..3)];
                let grey = rng.u8(..);
                let area = Rect::new(rng.i32(-9..longest), rng.i32(-9..longest), rng.i32(1..side), rng.i32(1..side));
                let Some(area) = area.intersection(whole) else { continue };
                for y in area.y..area.bottom() {
                    data[(y * size.width + area.x) as usize * 4..][..area.width as usize * 4].fill(grey);
                }
            }
            let pixels = Pixels { size, data: data.into() };
            let print = |line: &Rect| {
                let print = Ink::of_line(&pixels, *line).print(19.0);
                assert_eq!(print.grey.len() as i64, print.size.area());
                Vec::new()
            };
            let sight = perceive(&pixels, |lines| Ok(lines.iter().map(print).collect())).unwrap();
            assert!(sight.candidates.iter().all(|it| whole.encloses(it.bounds)), "{sight:?}");
            assert_eq!(sight.panels.iter().map(|it| it.bounds.size().area()).sum::<i64>(), size.area());
            things += sight.candidates.len();
        }
        assert!(things > 100);
    }
}
