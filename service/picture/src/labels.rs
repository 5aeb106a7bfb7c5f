//! Drawing numbered frames on a picture.

use model::{Pixels, Rect};

/// A frame, with a number at its corner.
pub struct Label {
    pub number: u64,
    pub around: Rect,
}

/// Five pixels by seven, a byte for each line from the top.
const DIGITS: [[u8; 7]; 10] = [
    [14, 17, 17, 17, 17, 17, 14],
    [4, 12, 4, 4, 4, 4, 14],
    [14, 17, 1, 2, 4, 8, 31],
    [30, 1, 1, 14, 1, 1, 30],
    [2, 6, 10, 18, 31, 2, 2],
    [31, 16, 30, 1, 1, 17, 14],
    [6, 8, 16, 30, 17, 17, 14],
    [31, 1, 2, 4, 8, 8, 8],
    [14, 17, 17, 14, 17, 17, 14],
    [14, 17, 17, 15, 1, 2, 12],
];
/// Upright strokes are doubled, so that they survive a client's scaling.
const DIGIT_WIDTH: i32 = 8;
const TAG_HEIGHT: i32 = 13;
/// Blue, green and red. Neighbours get different ones, which ties a number to its frame.
const COLOURS: [[u8; 3]; 5] = [[20, 20, 200], [170, 70, 0], [30, 110, 0], [150, 0, 140], [0, 80, 160]];
const WHITE: [u8; 3] = [255; 3];

struct Canvas {
    data: Vec<u8>,
    whole: Rect,
}

impl Canvas {
    fn fill(&mut self, area: Rect, colour: [u8; 3]) {
        let Some(area) = area.intersection(self.whole) else { return };
        for y in area.y..area.bottom() {
            let start = (y as usize * self.whole.width as usize + area.x as usize) * 4;
            let line = &mut self.data[start..start + area.width as usize * 4];
            line.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel[..3].copy_from_slice(&colour));
        }
    }

    fn frame(&mut self, Rect { x, y, width, height }: Rect, colour: [u8; 3]) {
        for (x, y, width, height) in
            [(x, y, width, 1), (x, y + height - 1, width, 1), (x, y, 1, height), (x + width - 1, y, 1, height)]
        {
            self.fill(Rect::new(x, y, width, height), colour);
        }
    }

    fn write(&mut self, digits: &str, tag: Rect) {
        for (place, digit) in (0..).zip(digits.bytes()) {
            // The second and sixth lines are drawn twice, which makes a digit nine pixels high.
            for (y, line) in (2..).zip([0, 1, 1, 2, 3, 4, 5, 5, 6]) {
                let bits = DIGITS[usize::from(digit - b'0')][line];
                for x in (0..5).filter(|x| bits & (16 >> x) != 0) {
                    self.fill(Rect::new(tag.x + 2 + place * DIGIT_WIDTH + x, tag.y + y, 2, 1), WHITE);
                }
            }
        }
    }
}

/// The corner of `around` where a tag hides the least of the earlier tags, and then of the frames' contents.
fn place_tag(around: Rect, width: i32, whole: Rect, tags: &[Rect], labels: &[Label]) -> Rect {
    let Rect { x, y, .. } = around;
    let right = around.right() - width;
    let corners = [
        (x, y - TAG_HEIGHT),
        (x - width, y),
        (around.right(), y),
        (x, around.bottom()),
        (right, y),
        (right, around.bottom() - TAG_HEIGHT),
        (x, y),
    ];
    let tags_there = corners.map(|(x, y)| {
        Rect::new(x.min(whole.width - width).max(0), y.min(whole.height - TAG_HEIGHT).max(0), width, TAG_HEIGHT)
    });
    let hidden = |tag: &Rect, other: Rect| tag.intersection(other).map_or(0, |both| both.size().area());
    let cost = |tag: &Rect| {
        let others = labels.iter().map(|label| label.around).filter(|other| !other.encloses(around));
        (tags.iter().map(|other| hidden(tag, *other)).sum::<i64>(), others.map(|other| hidden(tag, other)).sum::<i64>())
    };
    tags_there.into_iter().min_by_key(cost).unwrap_or(around)
}

pub fn with_labels(pixels: Pixels, labels: &[Label]) -> Pixels {
    if labels.is_empty() {
        return pixels;
    }
    let mut canvas = Canvas { data: pixels.data.to_vec(), whole: pixels.size.into() };
    let coloured = || labels.iter().zip(COLOURS.into_iter().cycle());
    coloured().for_each(|(label, colour)| canvas.frame(label.around, colour));
    let mut tags = Vec::new();
    for (label, colour) in coloured() {
        let digits = label.number.to_string();
        let tag = place_tag(label.around, digits.len() as i32 * DIGIT_WIDTH + 2, canvas.whole, &tags, labels);
        canvas.fill(tag, colour);
        canvas.write(&digits, tag);
        tags.push(tag);
    }
    Pixels { size: pixels.size, data: canvas.data.into() }
}
