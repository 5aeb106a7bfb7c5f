//! Scaling, encoding and comparing pixels. All of it blocks.

mod labels;
mod photos;
mod png_file;

use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use jpeg_encoder::{ColorType, Encoder};
use model::{Error, Pixels, Point, Rect, Result, Size};

pub use labels::{Label, with_labels};
pub use photos::{has_photographs, small_jpeg};
pub use png_file::png;

pub fn resize(pixels: Pixels, size: Size) -> Result<Pixels> {
    if pixels.size == size {
        return Ok(pixels);
    }
    let source = ImageRef::new(pixels.size.width as u32, pixels.size.height as u32, &pixels.data, PixelType::U8x4)
        .map_err(Error::internal)?;
    let mut resized = Image::new(size.width as u32, size.height as u32, PixelType::U8x4);
    // Hamming keeps small text sharp at the cost of bilinear.
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Hamming)).use_alpha(false);
    Resizer::new().resize(&source, &mut resized, &options).map_err(Error::internal)?;
    Ok(Pixels { size, data: resized.into_vec().into() })
}

pub fn jpeg(pixels: &Pixels, quality: u8) -> Result<Vec<u8>> {
    jpeg_with(pixels, quality, |_| {})
}

fn jpeg_with(pixels: &Pixels, quality: u8, set_up: impl FnOnce(&mut Encoder<&mut Vec<u8>>)) -> Result<Vec<u8>> {
    let side = |length| u16::try_from(length).map_err(|_| Error::invalid("quality", "a JPEG's side is at most 65,535"));
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, quality);
    set_up(&mut encoder);
    encoder
        .encode(&pixels.data, side(pixels.size.width)?, side(pixels.size.height)?, ColorType::Bgra)
        .map_err(Error::internal)?;
    Ok(file)
}

/// Reads a PNG that Chromium made: eight bits a channel, with or without alpha.
pub fn from_png(file: &[u8]) -> Result<Pixels> {
    let limits = png::Limits { bytes: usize::MAX };
    let mut reader =
        png::Decoder::new_with_limits(std::io::Cursor::new(file), limits).read_info().map_err(Error::internal)?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let info = reader.next_frame(&mut samples).map_err(Error::internal)?;
    let data: Vec<u8> =
        samples.chunks_exact(info.color_type.samples()).flat_map(|rgb| [rgb[2], rgb[1], rgb[0], 0]).collect();
    Ok(Pixels { size: Size::new(info.width as i32, info.height as i32), data: data.into() })
}

/// Equal for equal pixels.
pub fn fingerprint(pixels: &Pixels) -> u64 {
    // The unused byte differs between toolkits and between repaints.
    let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
    let mut colours = vec![0; pixels.row_bytes()];
    for row in pixels.data.chunks_exact(pixels.row_bytes()) {
        for (colour, pixel) in colours.as_chunks_mut::<4>().0.iter_mut().zip(row.as_chunks::<4>().0) {
            *colour = (u32::from_le_bytes(*pixel) & 0x00ff_ffff).to_le_bytes();
        }
        hasher.update(&colours);
    }
    hasher.digest()
}

/// `pixels` with a sprite of premultiplied ARGB words drawn at `place`.
pub fn overlay(pixels: &Pixels, sprite: &[u32], place: Rect) -> Pixels {
    let mut data = pixels.data.to_vec();
    for (index, word) in (0..).zip(sprite) {
        let at = Point::new(place.x + index % place.width, place.y + index / place.width);
        if Rect::from(pixels.size).contains(at) {
            let start = at.y as usize * pixels.row_bytes() + at.x as usize * 4;
            let [blue, green, red, alpha] = word.to_le_bytes();
            for (below, above) in data[start..].iter_mut().zip([blue, green, red]) {
                *below = above.saturating_add((u16::from(*below) * u16::from(255 - alpha) / 255) as u8);
            }
        }
    }
    Pixels { size: pixels.size, data: data.into() }
}

/// The part of `area` that is inside the picture, or the whole picture if none is.
pub fn crop(pixels: Pixels, area: Rect) -> Pixels {
    let Some(area) = area.intersection(pixels.size.into()).filter(|area| area.size() != pixels.size) else {
        return pixels;
    };
    let rows = pixels.data.chunks_exact(pixels.row_bytes()).skip(area.y as usize).take(area.height as usize);
    let rows: Vec<_> = rows.map(|row| &row[area.x as usize * 4..area.right() as usize * 4]).collect();
    Pixels { size: area.size(), data: rows.concat().into() }
}
