//! From blobs to the lines that are worth reading.

use model::Rect;

use crate::edges::{Edges, MAX_BLOB_HEIGHT, UnionFind};

/// Lower than this, even capitals can't be read.
const MIN_TEXT_HEIGHT: i32 = 5;
/// The widest space between the words of one label, in heights of its text.
const MAX_WORD_GAP: f32 = 0.72;

pub(crate) fn union(one: Rect, other: Rect) -> Rect {
    let x = one.x.min(other.x);
    let y = one.y.min(other.y);
    Rect::new(x, y, one.right().max(other.right()) - x, one.bottom().max(other.bottom()) - y)
}

/// The space between two boxes, across and down. An overlap is negative.
pub(crate) fn gaps(one: Rect, other: Rect) -> (i32, i32) {
    let across = one.x.max(other.x) - one.right().min(other.right());
    let down = one.y.max(other.y) - one.bottom().min(other.bottom());
    (across, down)
}

pub(crate) fn share_a_row(one: Rect, other: Rect) -> bool {
    -gaps(one, other).1 * 2 >= one.height.min(other.height)
}

/// As an icon is, or one or two letters.
pub(crate) fn is_squarish(area: Rect) -> bool {
    area.width * 10 <= area.height * 15
}

/// Joins the parts of a letter, a word or an icon.
fn clusters(mut blobs: Vec<Rect>) -> Vec<Rect> {
    blobs.sort_unstable_by_key(|blob| (blob.y, blob.x));
    let mut groups = UnionFind::new(blobs.len());
    for (index, upper) in blobs.iter().enumerate() {
        let near = blobs.iter().enumerate().skip(index + 1).take_while(|(_, lower)| lower.y <= upper.bottom() + 8);
        for (other, lower) in near.filter(|(_, lower)| gaps(*upper, **lower).0 <= 2) {
            let (across, down) = gaps(*upper, *lower);
            let is_dot = across <= 0 && upper.height * 5 <= lower.height * 2 && upper.width <= lower.height;
            let are_strokes = across < 0 && upper.height.max(lower.height) <= 4 && down <= 5;
            if share_a_row(*upper, *lower) || (is_dot && down * 4 <= lower.height + 2) || are_strokes {
                groups.join(index, other);
            }
        }
    }
    for index in 0..blobs.len() {
        let root = groups.root(index);
        blobs[root] = union(blobs[root], blobs[index]);
    }
    (0..blobs.len()).filter(|index| groups.root(*index) == *index).map(|index| blobs[index]).collect()
}

/// Boxes of text that belongs together, and of what stands alone.
pub(crate) fn lines(edges: &Edges, blobs: Vec<Rect>) -> Vec<Rect> {
    let mut clusters = clusters(blobs);
    clusters.sort_unstable_by_key(|cluster| (cluster.x, cluster.y));
    // Each line's box, and its clusters.
    let mut open: Vec<(Rect, Vec<Rect>)> = Vec::new();
    let mut done = Vec::new();
    for cluster in clusters {
        done.extend(open.extract_if(.., |(line, _)| line.right() + MAX_BLOB_HEIGHT < cluster.x));
        let continues = |line: Rect, last: Rect| {
            let lower = line.height.min(cluster.height);
            let taller = line.height.max(cluster.height);
            let is_punctuation = lower * 2 < taller && gaps(line, cluster).1 <= 0 && taller <= 48;
            let is_level = share_a_row(line, cluster) && taller <= 2 * lower;
            let is_stray = lower * 2 < taller && lower > 8.max(taller * 2 / 5);
            // Signs such as = stand between wide spaces in a fixed-width font.
            let is_sign = |part: Rect| part.height <= 7 && (5..=9).contains(&part.width);
            let reach = if is_sign(cluster) || is_sign(last) { 1.0 } else { MAX_WORD_GAP };
            let max_gap = reach * taller.min(lower.max(9) * 3 / 2).max(9) as f32;
            (cluster.x - line.right()) as f32 <= max_gap
                && (is_level || is_punctuation)
                && !is_stray
                && !edges.has_wall(cluster.centre().y, line.right(), cluster.x)
        };
        let continued = open.iter_mut().filter(|(line, parts)| continues(*line, parts[parts.len() - 1]));
        match continued.min_by_key(|(line, _)| gaps(*line, cluster).1) {
            Some((line, parts)) => {
                *line = union(*line, cluster);
                parts.push(cluster);
            }
            None => open.push((cluster, vec![cluster])),
        }
    }
    let mut lines = Vec::new();
    for (_, parts) in done.into_iter().chain(open) {
        set_icons_apart(&parts, &mut lines);
    }
    lines.retain(|line| line.height >= MIN_TEXT_HEIGHT && line.height <= MAX_BLOB_HEIGHT);
    lines
}

/// An icon before or after a label would be read as a letter, and spoil the letters next to it.
fn set_icons_apart(parts: &[Rect], lines: &mut Vec<Rect>) {
    let whole = |parts: &[Rect]| parts.iter().copied().reduce(union).unwrap_or_default();
    let is_icon = |part: Rect, rest: &[Rect]| {
        let label = whole(rest);
        // Large letters stand as far apart as an icon does from small ones.
        let is_large = part.height > 26 || label.height >= 16;
        let min_gap = if is_large { (part.height.max(label.height) + 2) / 4 + 1 } else { 3 };
        let is_alone = rest.iter().all(|other| gaps(part, *other).0 >= min_gap);
        let stands_out = part.height > label.height || part.y < label.y - 1 || (part.height >= 12 && part.width >= 12);
        is_alone && is_squarish(part) && part.height >= 11 && part.width >= 8 && stands_out
    };
    let mut parts = parts;
    loop {
        match parts {
            [first, rest @ ..] if !rest.is_empty() && is_icon(*first, rest) => {
                lines.push(*first);
                parts = rest;
            }
            [rest @ .., last] if !rest.is_empty() && is_icon(*last, rest) => {
                lines.push(*last);
                parts = rest;
            }
            _ => break,
        }
    }
    lines.push(whole(parts));
}
