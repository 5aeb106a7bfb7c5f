//! PNG, compressed in horizontal bands on several cores, which join into one deflate stream.

mod block;
mod matches;

use std::sync::LazyLock;
use std::thread;

use model::{Error, Pixels, Result};
use zlib_rs::adler32::adler32_combine;

use self::matches::{Band, compress};

/// Below this, starting a thread costs more than it saves.
const MIN_BAND_BYTES: usize = 512 * 1024;
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
const EMPTY_FINAL_BLOCK: [u8; 2] = [0x03, 0x00];

static MAX_BANDS: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(4));

pub fn png(pixels: &Pixels) -> Result<Vec<u8>> {
    encode(pixels, (pixels.data.len() / MIN_BAND_BYTES).clamp(1, *MAX_BANDS)).map_err(Error::internal)
}

fn encode(pixels: &Pixels, bands: usize) -> std::io::Result<Vec<u8>> {
    let width = pixels.size.width as usize;
    let row_bytes = pixels.row_bytes();
    let mut parts = pixels.data.chunks((pixels.size.height as usize).div_ceil(bands) * row_bytes);
    let first = parts.next().unwrap_or_default();
    let bands: Vec<Band> = thread::scope(|scope| {
        let others: Vec<_> = parts.map(|part| scope.spawn(move || compress(part, width))).collect();
        let first = compress(first, width);
        [first].into_iter().chain(others.into_iter().map(|band| band.join().expect("no panic"))).collect()
    });

    let mut stream = ZLIB_HEADER.to_vec();
    let mut checksum = 1;
    for band in bands {
        stream.extend(band.deflated);
        checksum = adler32_combine(checksum, band.checksum, band.length);
    }
    stream.extend(EMPTY_FINAL_BLOCK);
    stream.extend(checksum.to_be_bytes());

    let mut file = Vec::with_capacity(stream.len() + 64);
    let mut encoder = png::Encoder::new(&mut file, pixels.size.width as u32, pixels.size.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_chunk(png::chunk::IDAT, &stream)?;
    writer.finish()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use model::Size;

    use super::*;

    #[test]
    fn any_picture_in_any_number_of_bands_decodes_to_itself() {
        let mut rng = fastrand::Rng::with_seed(6);
        for _ in 0..200 {
            let size = Size::new(rng.i32(1..90), rng.i32(1..40));
            let mut data = Vec::new();
            let mut row = Vec::new();
            for _ in 0..size.height {
                if row.is_empty() || rng.bool() {
                    row = (0..size.width).flat_map(|_| [rng.u8(..), rng.u8(..2), rng.u8(..), 0]).collect();
                }
                data.extend(&row);
            }
            let pixels = Pixels { size, data: data.into() };
            assert_round_trip(&pixels, rng.usize(1..5));
        }
    }

    #[test]
    fn long_runs_far_repeats_and_rare_colours_decode_to_themselves() {
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..40 {
            let size = Size::new(rng.i32(1..13_000), rng.i32(1..40));
            let mut pixels = vec![[0; 4]];
            while pixels.len() < size.area() as usize {
                let longest = 1 << rng.u32(..10);
                let length = rng.usize(1..=longest);
                // Each value is half as likely as the one before, which asks for codes that are too long.
                let mut skewed = || rng.u32(..).leading_zeros() as u8;
                let fresh: Vec<_> = (0..length).map(|_| [skewed(), skewed(), 255 - skewed(), 0]).collect();
                match rng.u8(..3) {
                    0 => pixels.extend(fresh),
                    1 => pixels.extend(vec![fresh[0]; length]),
                    _ => {
                        let from = pixels.len().saturating_sub(rng.usize(1..12_000));
                        (from..from + length).for_each(|index| pixels.push(pixels[index]));
                    }
                }
            }
            let data = pixels[..size.area() as usize].concat();
            assert_round_trip(&Pixels { size, data: data.into() }, rng.usize(1..5));
        }
    }

    /// Unlike `from_png`, this checks the stream's checksum.
    fn assert_round_trip(pixels: &Pixels, bands: usize) {
        let mut options = png::DecodeOptions::default();
        options.set_ignore_adler32(false);
        let file = std::io::Cursor::new(encode(pixels, bands).unwrap());
        let mut reader = png::Decoder::new_with_options(file, options).read_info().unwrap();
        let mut samples = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut samples).unwrap();
        assert_eq!(Size::new(info.width as i32, info.height as i32), pixels.size);
        assert!(samples.into_iter().eq(pixels.data.chunks(4).flat_map(|pixel| [pixel[2], pixel[1], pixel[0]])));
    }
}
