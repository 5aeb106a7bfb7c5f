//! The last picture of the screen, in memory that the worker encodes from.

use model::{Error, Pixels, Result, Size};
use worker::SharedMemory;
use worker::messages::{ScreenChange, ScreenLayout};

use crate::files::check_picture;

pub(crate) struct Screen {
    size: Size,
    pub memory: SharedMemory,
}

impl Screen {
    pub fn new(pixels: &Pixels) -> Result<Self> {
        check_picture(pixels)?;
        let memory = SharedMemory::new(ScreenLayout::of(pixels.size).bytes).map_err(Error::internal)?;
        let mut screen = Self { size: pixels.size, memory };
        screen.update(pixels)?;
        Ok(screen)
    }

    /// Copies only the rows that differ. Often none do, since programs repaint what is already there.
    pub fn update(&mut self, pixels: &Pixels) -> Result<ScreenChange> {
        check_picture(pixels)?;
        if pixels.size != self.size {
            *self = Self::new(pixels)?;
            return Ok(ScreenChange::Resized(pixels.size));
        }
        let mut change = ScreenChange::Unchanged;
        let kept_rows = self.memory.as_mut().chunks_mut(ScreenLayout::of(self.size).stride);
        for (kept, row) in kept_rows.zip(pixels.data.chunks(pixels.row_bytes())) {
            let kept = &mut kept[..row.len()];
            if kept != row {
                kept.copy_from_slice(row);
                change = ScreenChange::Redrawn;
            }
        }
        Ok(change)
    }
}
