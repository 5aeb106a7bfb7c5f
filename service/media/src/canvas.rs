//! The picture that goes to the encoder: the screen in YUV, fitted to the video's fixed size.

use std::ptr::null;

use ffmpeg_next::ffi;
use ffmpeg_next::format::Pixel;
use ffmpeg_next::frame::Video;
use ffmpeg_next::software::scaling::{Context, Flags};
use model::{Result, Size};
use worker::SharedMemory;
use worker::messages::ScreenLayout;

use crate::libav::failure;

/// In the Y, U and V planes.
const BLACK: [u8; 3] = [16, 128, 128];

pub struct Canvas {
    pub frame: Video,
    /// What the screen may fill, which is all but the padding.
    room: Size,
    screen: Screen,
}

/// The service's picture of the screen, and what converts one of that size.
struct Screen {
    size: Size,
    memory: SharedMemory,
    scaler: Context,
    fitted: Video,
}

impl Canvas {
    /// With the first screen drawn.
    pub fn new(size: Size, padded: Size, memory: Option<SharedMemory>) -> Result<Self> {
        let frame = Video::new(Pixel::YUV420P, padded.width as u32, padded.height as u32);
        let mut canvas = Self { frame, room: size, screen: Screen::new(size, size, memory)? };
        canvas.clear();
        canvas.draw()?;
        Ok(canvas)
    }

    pub fn replace_screen(&mut self, size: Size, memory: Option<SharedMemory>) -> Result<()> {
        self.screen = Screen::new(size, self.room, memory)?;
        self.clear();
        self.draw()
    }

    pub fn draw(&mut self) -> Result<()> {
        self.screen.convert()?;
        paste_centred(&self.screen.fitted, &mut self.frame);
        Ok(())
    }

    fn clear(&mut self) {
        for (plane, black) in BLACK.into_iter().enumerate() {
            self.frame.data_mut(plane).fill(black);
        }
    }
}

impl Screen {
    fn new(size: Size, room: Size, memory: Option<SharedMemory>) -> Result<Self> {
        let bytes = ScreenLayout::of(size).bytes;
        let memory = memory.filter(|memory| memory.as_ref().len() == bytes).ok_or_else(crate::no_pixels)?;
        let scale = f64::min(room.width as f64 / size.width as f64, room.height as f64 / size.height as f64);
        let fit = |side: i32, max: i32| ((side as f64 * scale).round() as i32).clamp(1, max) as u32;
        let fitted = Video::new(Pixel::YUV420P, fit(size.width, room.width), fit(size.height, room.height));
        let width = size.width as u32;
        let height = size.height as u32;
        let scaler =
            Context::get(Pixel::BGRZ, width, height, Pixel::YUV420P, fitted.width(), fitted.height(), Flags::BILINEAR);
        Ok(Self { size, memory, scaler: scaler.map_err(failure)?, fitted })
    }

    /// `Context::run` takes only a frame that FFmpeg allocated, which would cost a copy of the screen.
    fn convert(&mut self) -> Result<()> {
        let planes = [self.memory.as_ref().as_ptr(), null(), null(), null()];
        let strides = [ScreenLayout::of(self.size).stride as i32, 0, 0, 0];
        // SAFETY: `new` checked that the memory holds a screen of this size with its padding, and made the scaler for
        // that size and for `fitted`.
        let status = unsafe {
            let fitted = &*self.fitted.as_mut_ptr();
            ffi::sws_scale(
                self.scaler.as_mut_ptr(),
                planes.as_ptr(),
                strides.as_ptr(),
                0,
                self.size.height,
                fitted.data.as_ptr(),
                fitted.linesize.as_ptr(),
            )
        };
        if status < 0 { Err(failure(status.into())) } else { Ok(()) }
    }
}

fn paste_centred(picture: &Video, onto: &mut Video) {
    // In the colour planes' pixels, which are twice as large.
    let left = (onto.width() - picture.width()) as usize / 4;
    let top = (onto.height() - picture.height()) as usize / 4;
    for (plane, density) in [2, 1, 1].into_iter().enumerate() {
        let width = picture.plane_width(plane) as usize;
        let stride = onto.stride(plane);
        let targets = onto.data_mut(plane).chunks_mut(stride).skip(top * density);
        for (target, row) in targets.zip(picture.data(plane).chunks(picture.stride(plane))) {
            target[left * density..][..width].copy_from_slice(&row[..width]);
        }
    }
}
