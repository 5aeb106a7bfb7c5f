//! Finds what repeats in rows of pixels.
//!
//! A general compressor looks at every byte. A screen is mostly flat colour, which is skipped here many pixels at a time,
//! and glyphs, which repeat as whole pixels.

use super::block::{Block, MAX_COPY_LENGTH, MAX_DISTANCE};

const FILTER_NONE: u8 = 0;
const FILTER_UP: u8 = 2;
const HASH_BITS: u32 = 13;
/// A longer match is mostly flat colour, and cheaper as a run.
const MAX_MATCH_PIXELS: usize = 32;
const ADLER_MODULUS: u64 = 65_521;

/// Blue, green, red and a byte that is unused.
type Pixel = [u8; 4];

/// Deflate blocks that end on a whole byte, and of which none is the last.
pub(super) struct Band {
    pub deflated: Vec<u8>,
    pub checksum: u32,
    pub length: u64,
}

/// Adler-32 of the scanlines, which are never written out.
struct Checksum {
    bytes: u64,
    sums: u64,
}

impl Checksum {
    fn add_pixels(&mut self, [blue, green, red, _]: Pixel, count: usize) {
        let red = u64::from(red);
        let green = u64::from(green);
        let blue = u64::from(blue);
        let count = count as u64;
        let each = red + green + blue;
        self.sums += count * (3 * self.bytes + each + 2 * red + green) + 3 * each * (count * (count - 1) / 2);
        self.bytes += count * each;
    }

    fn start_row(&mut self, filter: u8) {
        self.bytes = (self.bytes + u64::from(filter)) % ADLER_MODULUS;
        self.sums = (self.sums + self.bytes) % ADLER_MODULUS;
    }

    fn finish(self) -> u32 {
        (((self.sums % ADLER_MODULUS) << 16) | (self.bytes % ADLER_MODULUS)) as u32
    }
}

/// Where a pair of pixels was last seen.
#[derive(Clone, Copy, Default)]
struct Position {
    row: u32,
    column: u32,
}

pub(super) fn compress(data: &[u8], width: usize) -> Band {
    let pixels = data.as_chunks::<4>().0;
    let line_bytes = 1 + 3 * width;
    let mut block = Block::new();
    let mut checksum = Checksum { bytes: 1, sums: 0 };
    let mut last_seen = vec![Position::default(); 1 << HASH_BITS];
    let mut above = &[][..];
    // A row that repeats the one above is written as zeros. No position in it is noted, so no copy points into it.
    for (y, row) in pixels.chunks_exact(width).enumerate() {
        let filter = if row == std::mem::replace(&mut above, row) { FILTER_UP } else { FILTER_NONE };
        block.literals([filter]);
        checksum.start_row(filter);
        if filter == FILTER_UP {
            block.literals([0; 3]);
            copy(&mut block, width - 1, 1);
            checksum.add_pixels([0; 4], width);
            continue;
        }
        let mut x = 0;
        while x < width {
            let pixel = row[x];
            if x > 0 && pixel == row[x - 1] {
                let length = shared_length(&row[x - 1..], &row[x..]);
                copy(&mut block, length, 3);
                checksum.add_pixels(pixel, length);
                x += length;
                continue;
            }
            let here = Position { row: y as u32, column: x as u32 };
            let seen = std::mem::replace(&mut last_seen[hash(pixel, row[(x + 1).min(width - 1)])], here);
            let seen_y = seen.row as usize;
            let seen_x = seen.column as usize;
            let distance = (y * line_bytes + 3 * x) - (seen_y * line_bytes + 3 * seen_x);
            let earlier = &pixels[seen_y * width + seen_x..][..(width - seen_x).min(MAX_MATCH_PIXELS)];
            let length = if (1..=MAX_DISTANCE).contains(&distance) { shared_length(earlier, &row[x..]) } else { 0 };
            if length == 0 {
                block.literals([pixel[2], pixel[1], pixel[0]]);
                checksum.add_pixels(pixel, 1);
                x += 1;
                continue;
            }

            block.copy(3 * length, distance);
            row[x..x + length].iter().for_each(|pixel| checksum.add_pixels(*pixel, 1));
            x += length;
        }
    }
    let length = (pixels.len() / width * line_bytes) as u64;
    Band { deflated: block.finish(), checksum: checksum.finish(), length }
}

#[inline(always)]
fn copy(block: &mut Block, pixels: usize, distance: usize) {
    let mut left = 3 * pixels;
    while left > 0 {
        block.copy(left.min(MAX_COPY_LENGTH), distance);
        left = left.saturating_sub(MAX_COPY_LENGTH);
    }
}

fn hash(first: Pixel, second: Pixel) -> usize {
    let pair = u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(second));
    (pair.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - HASH_BITS)) as usize
}

/// How many pixels both start with.
#[inline(always)]
fn shared_length(one: &[Pixel], other: &[Pixel]) -> usize {
    let mut length = 0;
    for (one, other) in one.as_flattened().as_chunks().0.iter().zip(other.as_flattened().as_chunks().0) {
        let difference = u128::from_le_bytes(*one) ^ u128::from_le_bytes(*other);
        if difference != 0 {
            return length + difference.trailing_zeros() as usize / 32;
        }
        length += 4;
    }
    length + one[length..].iter().zip(&other[length..]).take_while(|(one, other)| one == other).count()
}
