//! What a patch looked like, to tell later whether it still does.

use model::{Pixels, Rect};

use crate::ink::Ink;
use crate::plane::background;

/// Out of 255. Another colour of text or paper moves the soft edges of letters by less.
const MAX_DRIFT: u8 = 120;
/// A larger patch is compared exactly or not at all.
const MAX_INK_PIXELS: i64 = 40_000;

#[derive(Clone, Debug)]
pub struct Imprint {
    pub fingerprint: u64,
    ink: Option<Ink>,
}

/// Best last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Different,
    /// The same drawing in other colours or a pixel aside, as under the pointer.
    Recoloured,
    Same,
}

impl Imprint {
    pub fn of(patch: &Pixels) -> Self {
        let whole = Rect::from(patch.size);
        let ink = (patch.size.area() <= MAX_INK_PIXELS).then(|| Ink::of(patch, whole, background(patch, whole)));
        Self { fingerprint: picture::fingerprint(patch), ink }
    }

    pub fn bytes(&self) -> usize {
        self.ink.as_ref().map_or(0, |ink| ink.levels.len())
    }

    pub fn compare(&self, now: &Self) -> Likeness {
        let is_redrawn = |(then, now): (&Ink, &Ink)| {
            let fits = |(dx, dy): (i32, i32)| {
                let mut places = (1..then.height - 1).flat_map(|y| (1..then.width - 1).map(move |x| (x, y)));
                places.all(|(x, y)| then.at(x, y).abs_diff(now.at(x + dx, y + dy)) <= MAX_DRIFT)
            };
            [(0, 0), (1, 1), (-1, -1), (0, 1), (0, -1)].into_iter().any(fits)
        };
        if self.fingerprint == now.fingerprint {
            Likeness::Same
        } else if self.ink.as_ref().zip(now.ink.as_ref()).is_some_and(is_redrawn) {
            Likeness::Recoloured
        } else {
            Likeness::Different
        }
    }
}
