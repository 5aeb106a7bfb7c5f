//! Pictures out of a video.

use std::path::Path;
use std::time::Duration;

use ffmpeg_next::format::Pixel;
use ffmpeg_next::frame::Video;
use ffmpeg_next::software::scaling::{Context, Flags};
use ffmpeg_next::{codec, decoder};
use model::{Pixels, Result, Size};

use crate::Format;
use crate::libav::{self, failure, time_of};
use crate::reader::{Reader, no_picture};

/// `count` evenly spaced moments from start to end, each with what the screen showed then. A single one is the end.
pub fn frames(file: &Path, count: usize) -> Result<Vec<(Duration, Pixels)>> {
    let mut reader = Reader::open(file, Format::of(file)?)?;
    let length = reader.length()?;
    let decoder = codec::Context::from_parameters(reader.parameters()).and_then(|context| context.decoder().video());
    let mut player = Player { reader, decoder: decoder.map_err(failure)?, shown: Video::empty(), shown_time: None };
    let gaps = count as i64 - 1;
    let moments = (0..=gaps).map(|index| (length * index).checked_div(gaps).unwrap_or(length));
    moments.map(|moment| Ok((libav::duration(moment), player.picture_at(moment)?))).collect()
}

/// Only moves forwards.
struct Player {
    reader: Reader,
    decoder: decoder::Video,
    shown: Video,
    shown_time: Option<i64>,
}

impl Player {
    fn picture_at(&mut self, moment: i64) -> Result<Pixels> {
        self.reader.seek(moment)?;
        while let Some(packet) = self.reader.next_packet()?.filter(|packet| time_of(packet) <= moment) {
            // The seek may have gone back to a keyframe that the decoder is already past.
            if Some(time_of(&packet)) > self.shown_time {
                self.decoder.send_packet(&packet).map_err(failure)?;
                self.decoder.receive_frame(&mut self.shown).map_err(failure)?;
                self.shown_time = Some(time_of(&packet));
            }
        }
        self.shown_time.ok_or_else(no_picture)?;
        pixels_of(&self.shown).map_err(failure)
    }
}

fn pixels_of(frame: &Video) -> Result<Pixels, ffmpeg_next::Error> {
    let (width, height) = (frame.width(), frame.height());
    let exact = Flags::BILINEAR | Flags::ACCURATE_RND | Flags::FULL_CHR_H_INT;
    let mut converted = Video::empty();
    Context::get(frame.format(), width, height, Pixel::BGRZ, width, height, exact)?.run(frame, &mut converted)?;
    let rows: Vec<_> = converted.data(0).chunks(converted.stride(0)).map(|row| &row[..width as usize * 4]).collect();
    Ok(Pixels { size: Size::new(width as i32, height as i32), data: rows.concat().into() })
}
