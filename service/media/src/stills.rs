//! The job of taking pictures out of a video.

use std::io;
use std::path::Path;

use ffmpeg_next::format::Pixel;
use ffmpeg_next::frame::Video;
use ffmpeg_next::software::scaling::{Context, Flags};
use ffmpeg_next::{codec, decoder};
use model::{Error, Result, Size};
use worker::messages::{Format, Still};
use worker::{Channel, SharedMemory};

use crate::libav::{failure, time_of};
use crate::reader::{Reader, no_picture};

pub fn serve(channel: &Channel, file: &Path, format: Format, count: usize) -> io::Result<()> {
    let last_answer = send_stills(channel, file, format, count).map(|()| None::<Still>);
    channel.send(&last_answer, None)
}

/// Evenly spaced from start to end. A single one is the end.
fn send_stills(channel: &Channel, file: &Path, format: Format, count: usize) -> Result<()> {
    let mut reader = Reader::open(file, format)?;
    let length = reader.length()?;
    let mut player = Player::new(reader)?;
    let gaps = count as i64 - 1;
    for index in 0..=gaps {
        let time = (length * index).checked_div(gaps).unwrap_or(length);
        let frame = player.frame_at(time)?;
        let still = Still { time, size: Size::new(frame.width() as i32, frame.height() as i32) };
        channel.send(&Result::<_>::Ok(Some(still)), Some(&pixels_of(frame)?)).map_err(Error::internal)?;
    }
    Ok(())
}

/// Only moves forwards.
struct Player {
    reader: Reader,
    decoder: decoder::Video,
    shown: Video,
    shown_time: Option<i64>,
}

impl Player {
    fn new(reader: Reader) -> Result<Self> {
        let context = codec::Context::from_parameters(reader.parameters()).map_err(failure)?;
        let decoder = context.decoder().video().map_err(failure)?;
        Ok(Self { reader, decoder, shown: Video::empty(), shown_time: None })
    }

    fn frame_at(&mut self, time: i64) -> Result<&Video> {
        self.reader.seek(time)?;
        while let Some(packet) = self.reader.next_packet()?.filter(|packet| time_of(packet) <= time) {
            // The seek may have gone back to a keyframe that the decoder is already past.
            if Some(time_of(&packet)) > self.shown_time {
                self.decoder.send_packet(&packet).map_err(failure)?;
                self.decoder.receive_frame(&mut self.shown).map_err(failure)?;
                self.shown_time = Some(time_of(&packet));
            }
        }
        self.shown_time.ok_or_else(no_picture)?;
        Ok(&self.shown)
    }
}

fn pixels_of(frame: &Video) -> Result<SharedMemory> {
    let width = frame.width();
    let height = frame.height();
    let exact = Flags::BILINEAR | Flags::ACCURATE_RND | Flags::FULL_CHR_H_INT;
    let mut scaler = Context::get(frame.format(), width, height, Pixel::BGRZ, width, height, exact).map_err(failure)?;
    let mut converted = Video::empty();
    scaler.run(frame, &mut converted).map_err(failure)?;

    let row_bytes = width as usize * 4;
    let mut memory = SharedMemory::new(row_bytes * height as usize).map_err(Error::internal)?;
    let padded_rows = converted.data(0).chunks(converted.stride(0));
    for (row, padded) in memory.as_mut().chunks_mut(row_bytes).zip(padded_rows) {
        row.copy_from_slice(&padded[..row_bytes]);
    }
    Ok(memory)
}
