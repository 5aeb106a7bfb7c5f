//! Telling boxes, checkboxes and switches by their outlines, and on from off.

use model::{Pixels, Rect};

use crate::Form;
use crate::edges::{Blob, Run};
use crate::plane::{Colour, colour_at, colours, distance, median, surroundings};

const CHECK_SIZES: std::ops::RangeInclusive<i32> = 9..=28;
/// A smaller circle is more likely an O.
const MIN_ROUND_HEIGHT: i32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outline {
    /// Its corners may be a little round.
    Square,
    /// A circle, or a pill.
    Round,
}

/// `across` and `down` are the lengths of the blob's longest straight edges.
pub(crate) fn outline_of(runs: &[Run], outer: Rect, across: i32, down: i32) -> Option<Outline> {
    let Rect { width, height, .. } = outer;
    if width.min(height) <= *CHECK_SIZES.start() {
        return None;
    }
    // How far each row's ends are from the box's sides.
    let margins: Vec<_> = runs
        .chunk_by(|one, next| one.y == next.y)
        .map(|row| (row[0].start - outer.x, outer.right() - row[row.len() - 1].end))
        .collect();
    let radius = height as f32 / 2.0;
    let error = |(row, (left, right)): (usize, &(i32, i32))| {
        let expected = radius - (radius.powi(2) - (row as f32 + 0.5 - radius).powi(2)).sqrt();
        (*left as f32 - expected).abs() + (*right as f32 - expected).abs()
    };
    let is_round = margins.iter().enumerate().map(error).sum::<f32>() < 2.0 * height as f32;
    let is_round = is_round && height >= MIN_ROUND_HEIGHT;
    if is_round && width > height + 1 && across >= (width - height) / 2 + 3 {
        return Some(Outline::Round);
    }
    let corner = (height / 4).min(8) as usize;
    let sides = &margins[corner..margins.len() - corner];
    if across * 5 >= width * 2 && down * 3 >= height && sides.iter().all(|(left, right)| *left <= 1 && *right <= 1) {
        let is_flat = |rows: &[(i32, i32)]| rows.iter().any(|(left, right)| left + right <= (height / 2).min(16));
        if is_flat(&margins[..2]) && is_flat(&margins[margins.len() - 2..]) {
            return Some(Outline::Square);
        }
    }
    (is_round && width.abs_diff(height) <= 1).then_some(Outline::Round)
}

fn spread(colours: impl Iterator<Item = Colour> + Clone) -> u8 {
    let first = colours.clone().next().unwrap_or_default();
    colours.map(|colour| distance(colour, first)).max().unwrap_or(0)
}

/// Whether the blob looks like a checkbox or a radio button, and if so whether it has a mark.
pub(crate) fn check(pixels: &Pixels, blob: Blob) -> Option<Form> {
    let bounds = blob.bounds;
    let centre = bounds.centre();
    if blob.outline.is_none() || !CHECK_SIZES.contains(&bounds.height) || bounds.width.abs_diff(bounds.height) > 1 {
        return None;
    }
    // Inside its border it is plain, but for the tips of a tick.
    let radius = bounds.height as f32 / 2.0;
    let round = (0..12).map(|hour| (hour as f32 * std::f32::consts::TAU / 12.0).sin_cos()).map(|(across, down)| {
        let place = |start: i32, way: f32| start + (radius + (radius - 2.6) * way) as i32;
        colour_at(pixels, place(bounds.x, across), place(bounds.y, down))
    });
    let typical = median(round.clone().collect());
    let is_small_square = blob.outline == Some(Outline::Square) && bounds.height <= 13;
    if !is_small_square && round.filter(|colour| distance(*colour, typical) > 60).count() > 3 {
        return None;
    }
    let inset = (bounds.height * 3 + 5) / 10;
    let core = Rect::new(bounds.x + inset, bounds.y + inset, bounds.width - 2 * inset, bounds.height - 2 * inset);
    // A radio button's dot can fill the core, and then differs from the ring around it.
    let middle = colour_at(pixels, centre.x, centre.y);
    let outside = surroundings(pixels, bounds);
    let has_dot = distance(middle, typical) > 50 && distance(middle, outside).max(distance(typical, outside)) > 50;
    let is_filled = is_small_square && distance(middle, outside).min(distance(middle, [255; 3])) > 90;
    Some(Form::Check(spread(colours(pixels, core)) > 40 || has_dot || is_filled))
}

/// Whether the blob is a pill with a round knob at one end.
pub(crate) fn switch(pixels: &Pixels, blob: Blob) -> Option<Form> {
    let bounds = blob.bounds;
    let radius = bounds.height / 2;
    let has_proportions =
        (12..=44).contains(&bounds.height) && (15..=26).contains(&(bounds.width * 10 / bounds.height));
    if blob.outline != Some(Outline::Round) || !has_proportions {
        return None;
    }
    let track = colour_at(pixels, bounds.centre().x, bounds.y + 2);
    let end = |x: i32| {
        let patch = Rect::around(model::Point::new(x, bounds.centre().y), (radius / 3).max(1));
        (spread(colours(pixels, patch)) < 24).then(|| distance(colour_at(pixels, x, bounds.centre().y), track))
    };
    // A track may have a word or a sign in it, and a knob is plain.
    match (end(bounds.x + radius), end(bounds.right() - radius)) {
        (Some(left), Some(right)) if left.abs_diff(right) >= 6 => Some(Form::Switch(right > left)),
        (Some(knob), None) if knob >= 12 => Some(Form::Switch(false)),
        (None, Some(knob)) if knob >= 12 => Some(Form::Switch(true)),
        _ => None,
    }
}
