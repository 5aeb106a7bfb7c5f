//! A patch of pixels as ink on paper, whatever their colours were.

use model::{Pixels, Rect, Size};

use crate::plane::{Colour, brightness, distance, paper, rows};

/// The height that Tesseract's small models take, so that it needn't scale again.
const LINE_HEIGHT: i32 = 36;
/// They were trained on lines cut closely. In a wider margin they see stray letters.
pub(crate) const MARGIN: i32 = 2;
/// A lower line has no capitals, and is not enlarged as if it had.
const MIN_ASCENT: f32 = 8.5;

/// 0 is paper, and 255 the strongest ink.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ink {
    pub width: i32,
    pub height: i32,
    pub levels: Vec<u8>,
}

/// Black on white, for Tesseract.
pub(crate) struct Print {
    pub size: Size,
    pub grey: Vec<u8>,
    pub scale: f32,
}

impl Ink {
    pub fn of(pixels: &Pixels, area: Rect, paper: Colour) -> Self {
        let count = area.size().area() as usize;
        let paper_brightness = brightness(paper);
        let mut lighter = Vec::with_capacity(count);
        let mut further = Vec::with_capacity(count);
        for row in rows(pixels, area) {
            lighter.extend(row.iter().map(|&[colour @ .., _]| brightness(colour) - paper_brightness));
            further.extend(row.iter().map(|&[colour @ .., _]| distance(colour, paper)));
        }
        let sign = if lighter.iter().sum::<i32>() < 0 { -1 } else { 1 };
        let strongest = lighter.iter().map(|level| level * sign).max().unwrap_or(0);
        let furthest = further.iter().copied().max().map_or(0, i32::from);
        // Brightness ignores the coloured fringes of subpixel text. Red on green is equally bright, so it goes by colour.
        let levels = if strongest * 3 >= furthest {
            stretched(lighter.iter().map(|level| level * sign), strongest)
        } else {
            stretched(further.into_iter().map(i32::from), furthest)
        };
        Self { width: area.width, height: area.height, levels }
    }

    pub fn of_line(pixels: &Pixels, line: Rect) -> Self {
        Self::of(pixels, line, paper(pixels, line)).without_underline()
    }

    pub fn at(&self, x: i32, y: i32) -> u8 {
        let is_inside = (0..self.width).contains(&x) && (0..self.height).contains(&y);
        if is_inside { self.levels[(y * self.width + x) as usize] } else { 0 }
    }

    /// The box of the ink between two columns.
    pub fn extent(&self, start: i32, end: i32) -> Option<Rect> {
        let is_inked = |x: i32, y: i32| self.at(x, y) > 60;
        let mut columns = (start..end).filter(|x| (0..self.height).any(|y| is_inked(*x, y)));
        let mut rows = (0..self.height).filter(|y| (start..end).any(|x| is_inked(x, *y)));
        let left = columns.next()?;
        let top = rows.next()?;
        let right = columns.next_back().unwrap_or(left);
        let bottom = rows.next_back().unwrap_or(top);
        Some(Rect::new(left, top, right + 1 - left, bottom + 1 - top))
    }

    /// Whether it is one stroke, or a filled shape, which letters never are.
    pub fn is_wordless(&self) -> bool {
        let Self { width, height, .. } = *self;
        let is_inked = |x: i32, y: i32| self.at(x, y) > 170;
        let side = (height / 3).max(3);
        let is_filled = |at: i32| {
            (0..side * (side + 1)).all(|it| is_inked(at % width + it % (side + 1), at / width + it / (side + 1)))
        };
        width * 4 <= height || (width <= 2 * height && (0..width * height).any(is_filled))
    }

    fn without_underline(mut self) -> Self {
        let min_length = 2 * self.height as usize;
        let first_row = self.height as usize * 2 / 3;
        let rows = self.levels.chunks_exact_mut(self.width as usize).skip(first_row);
        let strokes = rows.flat_map(|row| row.chunk_by_mut(|one, next| one.abs_diff(*next) <= 8));
        for underline in strokes.filter(|stroke| stroke.len() >= min_length) {
            underline.fill(0);
        }
        self
    }

    /// How many rows are above the baseline.
    fn ascent(&self) -> i32 {
        let rows = self.levels.chunks_exact(self.width as usize);
        let weights: Vec<u32> = rows.map(|row| row.iter().copied().map(u32::from).sum()).collect();
        let heaviest = weights.iter().copied().max().unwrap_or(0);
        let baseline = weights.iter().rposition(|weight| weight * 5 >= heaviest * 2).unwrap_or(0) as i32 + 1;
        baseline.max(self.height * 2 / 3)
    }

    /// Scaled so that capitals are about `capitals` pixels high.
    pub fn print(&self, capitals: f32) -> Print {
        let ascent = self.ascent() as f32;
        let scale = (capitals / ascent.max(MIN_ASCENT)).min((LINE_HEIGHT - 2) as f32 / self.height as f32);
        let top = (LINE_HEIGHT as f32 / 2.0 + capitals * 0.42 - ascent * scale)
            .min(LINE_HEIGHT as f32 - 1.0 - self.height as f32 * scale)
            .max(1.0);
        let size = Size::new((self.width as f32 * scale) as i32 + 2 * MARGIN, LINE_HEIGHT);
        let columns: Vec<_> = (0..size.width).map(|x| taps((x - MARGIN) as f32, scale, self.width)).collect();
        let mut grey = Vec::with_capacity(size.area() as usize);
        let mut row = vec![0.0; self.width as usize];
        for y in 0..size.height {
            row.fill(0.0);
            for (source, weight) in taps(y as f32 - top, scale, self.height) {
                let levels = &self.levels[source * self.width as usize..];
                for (sum, level) in row.iter_mut().zip(levels) {
                    *sum += weight * f32::from(*level);
                }
            }
            let level = |taps: &Vec<(usize, f32)>| taps.iter().map(|(x, weight)| row[*x] * weight).sum::<f32>();
            grey.extend(columns.iter().map(|taps| 255 - level(taps) as u8));
        }
        Print { size, grey, scale }
    }
}

fn stretched(levels: impl Iterator<Item = i32>, strongest: i32) -> Vec<u8> {
    let gain = (255 << 8) / strongest.max(24);
    levels.map(|level| ((level * gain) >> 8).clamp(0, 255) as u8).collect()
}

/// The source pixels of a scaled one, with their weights in Catmull and Rom's cubic.
fn taps(scaled: f32, scale: f32, length: i32) -> Vec<(usize, f32)> {
    let centre = (scaled + 0.5) / scale - 0.5;
    let width = (1.0 / scale).max(1.0);
    let cubic = |x: f32| if x < 1.0 { (1.5 * x - 2.5) * x * x + 1.0 } else { ((2.5 - 0.5 * x) * x - 4.0) * x + 2.0 };
    let first = ((centre - 2.0 * width).ceil() as i32).max(0);
    let last = ((centre + 2.0 * width).floor() as i32).min(length - 1);
    (first..=last).map(|source| (source as usize, cubic((source as f32 - centre).abs() / width) / width)).collect()
}
