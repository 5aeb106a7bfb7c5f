use bytes::Bytes;

use crate::Size;

/// Rows of four-byte pixels, as X stores them: blue, green, red, and a byte that means nothing.
#[derive(Clone)]
pub struct Pixels {
    pub size: Size,
    pub data: Bytes,
}

impl Pixels {
    pub fn row_bytes(&self) -> usize {
        self.size.width as usize * 4
    }
}
