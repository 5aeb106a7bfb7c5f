//! The picture that goes to the encoder: the screen in YUV, fitted to the video's fixed size.

use ffmpeg_next::format::Pixel;
use ffmpeg_next::frame::Video;
use ffmpeg_next::software::scaling::{Context, Flags};
use model::{Error, Pixels, Result, Size};

use crate::libav::failure;

/// In the Y, U and V planes.
const BLACK: [u8; 3] = [16, 128, 128];

pub struct Canvas {
    pub frame: Video,
    /// What the screen may fill, which is all but the padding.
    room: Size,
    screen: Option<Conversion>,
}

/// For one size of the screen.
struct Conversion {
    size: Size,
    /// A copy, since the scaler may read past the end of a row.
    source: Video,
    scaler: Context,
    fitted: Video,
}

impl Canvas {
    pub fn new(room: Size, padded: Size) -> Self {
        Self { frame: Video::new(Pixel::YUV420P, padded.width as u32, padded.height as u32), room, screen: None }
    }

    /// Returns whether that changed anything: programs often repaint what is already there.
    pub fn draw(&mut self, pixels: &Pixels) -> Result<bool> {
        if pixels.size.width < 1 || pixels.size.height < 1 || pixels.data.len() as i64 != pixels.size.area() * 4 {
            return Err(Error::internal(format!("{} bytes are no picture of {}.", pixels.data.len(), pixels.size)));
        }
        let known = self.screen.take().filter(|screen| screen.size == pixels.size);
        let is_resized = known.is_none();
        let screen = self.screen.insert(known.map_or_else(|| Conversion::new(pixels.size, self.room), Ok)?);
        if !screen.load(pixels) && !is_resized {
            return Ok(false);
        }
        screen.scaler.run(&screen.source, &mut screen.fitted).map_err(failure)?;
        if is_resized {
            BLACK.into_iter().enumerate().for_each(|(plane, black)| self.frame.data_mut(plane).fill(black));
        }
        paste_centred(&screen.fitted, &mut self.frame);
        Ok(true)
    }
}

impl Conversion {
    fn new(size: Size, room: Size) -> Result<Self> {
        let scale = f64::min(room.width as f64 / size.width as f64, room.height as f64 / size.height as f64);
        let fit = |side: i32, most: i32| ((side as f64 * scale).round() as i32).clamp(1, most) as u32;
        let (width, height) = (size.width as u32, size.height as u32);
        let fitted = Video::new(Pixel::YUV420P, fit(size.width, room.width), fit(size.height, room.height));
        let scaler =
            Context::get(Pixel::BGRZ, width, height, Pixel::YUV420P, fitted.width(), fitted.height(), Flags::BILINEAR);
        let mut source = Video::new(Pixel::BGRZ, width, height);
        source.data_mut(0).fill(0);
        Ok(Self { size, source, scaler: scaler.map_err(failure)?, fitted })
    }

    /// Returns whether any row differed.
    fn load(&mut self, pixels: &Pixels) -> bool {
        let (stride, mut differs) = (self.source.stride(0), false);
        for (kept, row) in self.source.data_mut(0).chunks_mut(stride).zip(pixels.data.chunks(pixels.row_bytes())) {
            if kept[..row.len()] != *row {
                kept[..row.len()].copy_from_slice(row);
                differs = true;
            }
        }
        differs
    }
}

fn paste_centred(picture: &Video, onto: &mut Video) {
    // In the colour planes' pixels, which are twice as large.
    let (left, top) = ((onto.width() - picture.width()) as usize / 4, (onto.height() - picture.height()) as usize / 4);
    for (plane, density) in [2, 1, 1].into_iter().enumerate() {
        let (width, stride) = (picture.plane_width(plane) as usize, onto.stride(plane));
        let targets = onto.data_mut(plane).chunks_mut(stride).skip(top * density);
        for (target, row) in targets.zip(picture.data(plane).chunks(picture.stride(plane))) {
            target[left * density..][..width].copy_from_slice(&row[..width]);
        }
    }
}
