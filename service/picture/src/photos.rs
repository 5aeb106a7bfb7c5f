//! Pictures with photographs, which PNG can't make small.

use jpeg_encoder::SamplingFactor;
use model::{Pixels, Result};

use crate::jpeg_with;

/// Small text stays legible at this.
const QUALITY: u8 = 50;
const SAMPLED_ROW_STEP: usize = 16;
/// In text and drawings, fewer pixels than this differ only slightly from the one before them.
const MIN_SHADED_SHARE: f64 = 0.05;

/// It looks only at a sample of the rows, since a reply waits for it.
pub fn has_photographs(pixels: &Pixels) -> bool {
    let mut sampled = 0;
    let mut shaded = 0;
    for row in pixels.data.chunks_exact(pixels.row_bytes()).step_by(SAMPLED_ROW_STEP) {
        let row = row.as_chunks::<4>().0;
        sampled += row.len();
        shaded += row.windows(2).filter(|pair| (1..=24).contains(&pair[0][1].abs_diff(pair[1][1]))).count();
    }
    shaded as f64 > MIN_SHADED_SHARE * sampled as f64
}

/// A JPEG for keeping, where size matters more than speed and fidelity.
pub fn small_jpeg(pixels: &Pixels) -> Result<Vec<u8>> {
    jpeg_with(pixels, QUALITY, |encoder| {
        encoder.set_sampling_factor(SamplingFactor::R_4_2_0);
        encoder.set_optimized_huffman_tables(true);
    })
}
