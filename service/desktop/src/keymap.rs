//! Which keycode gives a key. A key that the layout lacks borrows a keycode that nothing uses.

use model::Key;

/// Some toolkits take the lowest keycode for "none".
const LOWEST_TO_BORROW: u8 = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stroke {
    pub keycode: u8,
    pub shifted: bool,
}

/// The keycodes that we have bound, least recently used first.
pub(crate) type Borrowed = Vec<(u8, Key)>;

/// Plans one burst of keys against the keymap as it now is.
pub(crate) struct Planner<'a> {
    /// Each keycode's plain and shifted keysym, without the borrowed ones.
    layout: Vec<(u8, [u32; 2])>,
    unused: Vec<u8>,
    borrowed: &'a mut Borrowed,
    /// An application looks a keycode up when it reads the event, so these must keep their meaning for now.
    pinned: Vec<u8>,
    /// What to bind before the burst.
    pub bindings: Vec<(u8, Key)>,
}

impl<'a> Planner<'a> {
    pub fn new<'k>(keymap: impl Iterator<Item = (u8, &'k [u32])>, borrowed: &'a mut Borrowed, down: Vec<u8>) -> Self {
        let mut layout = Vec::new();
        let mut unused = Vec::new();
        for (keycode, keysyms) in keymap {
            let levels = [0, 1].map(|level| keysyms.get(level).copied().unwrap_or(0));
            // Someone may have loaded another layout since.
            borrowed.retain(|(ours, key)| *ours != keycode || key.0.raw() == levels[0]);
            if keysyms.iter().all(|keysym| *keysym == 0) {
                unused.extend((keycode >= LOWEST_TO_BORROW).then_some(keycode));
            } else if !borrowed.iter().any(|(ours, _)| *ours == keycode) {
                layout.push((keycode, levels));
            }
        }
        Self { layout, unused, borrowed, pinned: down, bindings: Vec::new() }
    }

    /// `None` when every keycode that could be borrowed is taken by this burst.
    pub fn stroke(&mut self, key: Key, may_shift: bool) -> Option<Stroke> {
        // On the keypad, and for keys such as SysRq, the second level is not Shift's.
        let levels = if may_shift && key.character().is_some() && !key.0.is_keypad_key() { 2 } else { 1 };
        let native = self.layout.iter().find_map(|(keycode, keysyms)| {
            let level = keysyms[..levels].iter().position(|keysym| *keysym == key.0.raw())?;
            Some(Stroke { keycode: *keycode, shifted: level == 1 })
        });
        native.or_else(|| Some(Stroke { keycode: self.borrow(key)?, shifted: false }))
    }

    fn borrow(&mut self, key: Key) -> Option<u8> {
        let keycode = match self.borrowed.iter().position(|(_, bound)| *bound == key) {
            Some(at) => self.borrowed.remove(at).0,
            None => {
                let oldest = self.borrowed.iter().position(|(keycode, _)| !self.pinned.contains(keycode));
                let keycode = self.unused.pop().or_else(|| Some(self.borrowed.remove(oldest?).0))?;
                self.bindings.push((keycode, key));
                keycode
            }
        };
        self.borrowed.push((keycode, key));
        self.pinned.push(keycode);
        Some(keycode)
    }

    pub fn is_borrowed(&self, keycode: u8) -> bool {
        self.borrowed.iter().any(|(ours, _)| *ours == keycode)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_burst_means_its_text_under_the_keymap_that_it_is_read_with() {
        let mut rng = fastrand::Rng::with_seed(9);
        let mut keymap = [[0x61, 0x41], [0, 0], [0x3d, 0x2b], [0, 0], [0, 0]];
        let mut borrowed = Borrowed::new();
        let alphabet = ['a', 'A', '+', '=', 'é', 'É', '漢', '字', '🙂', 'Ж'];
        for _ in 0..2000 {
            let text: Vec<Key> = (0..rng.usize(1..12)).map(|_| Key::typing(alphabet[rng.usize(..10)])).collect();
            let may_shift = rng.bool();
            let mut planner = Planner::new((10..).zip(keymap.iter().map(|levels| &levels[..])), &mut borrowed, vec![]);
            let strokes: Vec<_> = text.iter().map_while(|key| planner.stroke(*key, may_shift)).collect();
            for (keycode, key) in planner.bindings {
                keymap[keycode as usize - 10] = [key.0.raw(); 2];
            }
            assert!(strokes.len() >= text.len().min(3));
            for (stroke, key) in strokes.iter().zip(&text) {
                assert_eq!(keymap[stroke.keycode as usize - 10][usize::from(stroke.shifted)], key.0.raw());
                assert!(may_shift || !stroke.shifted);
            }
            assert_eq!([keymap[0], keymap[2]], [[0x61, 0x41], [0x3d, 0x2b]]);
        }
    }
}
