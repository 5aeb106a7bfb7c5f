//! Splitting a picture where its background changes from side to side.

use model::{Pixels, Rect};

use crate::plane::{Colour, background, colour_at, distance};

/// Backgrounds that differ by less look the same.
const MIN_DIFFERENCE: u8 = 4;
/// Anything thinner is a border or a scroll bar.
const MIN_THICKNESS: i32 = 18;
/// Up to this height, a band between two of one colour is a selected or striped row.
const MAX_ROW_HEIGHT: i32 = 44;
const MAX_TOOLBAR_BOTTOM: i32 = 180;
const MAX_DEPTH: u32 = 3;
const SAMPLES: i32 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Panel {
    pub bounds: Rect,
    pub place: Place,
    pub colour: [u8; 3],
}

/// Going by where it lies and how large it is, and by nothing in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Toolbar,
    Sidebar,
    Body,
    Footer,
    Other,
}

/// They tile the picture, in reading order.
pub fn panels(pixels: &Pixels) -> Vec<Panel> {
    let whole = Rect::from(pixels.size);
    let mut areas = Vec::new();
    split(pixels, whole, 0, &mut areas);
    let body = areas.iter().copied().max_by_key(|area| area.size().area()).unwrap_or(whole);
    let place = |area: Rect| {
        let is_bar = area.width >= 3 * area.height;
        let is_column = area.height * 2 >= whole.height;
        if area == body {
            Place::Body
        } else if is_bar && area.bottom() <= body.y.min(MAX_TOOLBAR_BOTTOM) {
            Place::Toolbar
        } else if is_bar && area.y >= body.bottom() {
            Place::Footer
        } else if is_column && (area.right() <= body.x || area.x >= body.right()) {
            Place::Sidebar
        } else {
            Place::Other
        }
    };
    areas.into_iter().map(|bounds| Panel { bounds, place: place(bounds), colour: background(pixels, bounds) }).collect()
}

fn split(pixels: &Pixels, area: Rect, depth: u32, areas: &mut Vec<Rect>) {
    let mut ways = [false, true].into_iter().map(|is_upright| bands(pixels, area, is_upright));
    match ways.find(|bands| depth < MAX_DEPTH && bands.len() > 1) {
        Some(bands) => bands.into_iter().for_each(|band| split(pixels, band, depth + 1, areas)),
        None => areas.push(area),
    }
}

/// Rows of `area`, or with `is_upright` columns.
fn bands(pixels: &Pixels, area: Rect, is_upright: bool) -> Vec<Rect> {
    let turned = |it: Rect| if is_upright { Rect::new(it.y, it.x, it.height, it.width) } else { it };
    let at = |x, y| if is_upright { colour_at(pixels, y, x) } else { colour_at(pixels, x, y) };
    let level = turned(area);
    if is_upright && area.height <= 2 * MAX_ROW_HEIGHT {
        return vec![area];
    }
    let is_cut = |y: &i32| {
        let places = (0..SAMPLES).map(|sample| level.x + level.width * (2 * sample + 1) / (2 * SAMPLES));
        places.filter(|x| distance(at(*x, y - 1), at(*x, *y)) < MIN_DIFFERENCE).nth(SAMPLES as usize / 10).is_none()
    };
    let mut bands: Vec<(Rect, Colour)> = Vec::new();
    let mut top = level.y;
    for bottom in (level.y + 1..level.bottom()).filter(is_cut).chain([level.bottom()]) {
        let band = Rect { y: top, height: bottom - top, ..level };
        top = bottom;
        if band.height < MIN_THICKNESS {
            continue;
        }
        let colour = background(pixels, turned(band));
        let is_like = |other: Colour| distance(colour, other) < MIN_DIFFERENCE;
        match bands[..] {
            [.., (_, last)] if is_like(last) => {}
            [.., (_, before), (row, _)] if is_like(before) && band.y - row.y <= MAX_ROW_HEIGHT => {
                bands.pop();
            }
            _ => bands.push((band, colour)),
        }
    }
    let tops: Vec<i32> =
        [level.y].into_iter().chain(bands.iter().skip(1).map(|(band, _)| band.y)).chain([top]).collect();
    tops.windows(2).map(|pair| turned(Rect { y: pair[0], height: pair[1] - pair[0], ..level })).collect()
}
