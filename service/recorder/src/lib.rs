//! Frames to video and back, through FFmpeg's libraries. All of it blocks.

mod canvas;
mod encoder;
mod libav;
mod reader;
mod recording;
mod stills;
mod writer;

use std::path::Path;
use std::time::Duration;

use model::{Error, Result};

pub use recording::{Recording, lower_thread_priority};
pub use stills::frames;

use crate::reader::Reader;
use crate::writer::{Layout, Writer};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Format {
    /// VP8.
    Webm,
    /// H.264.
    Mp4,
}

impl Format {
    fn of(file: &Path) -> Result<Self> {
        match file.extension().and_then(|extension| extension.to_str()) {
            Some("webm") => Ok(Self::Webm),
            Some("mp4") => Ok(Self::Mp4),
            _ => Err(Error::internal(format!("{} is neither a webm nor an mp4 file.", file.display()))),
        }
    }
}

/// A finished, seekable copy of a file that is still growing or was cut off, without re-encoding. Returns its length.
/// The format is that of `from`'s extension. A failure leaves no file at `to`.
pub fn finished_copy(from: &Path, to: &Path) -> Result<Duration> {
    copy_as(Format::of(from)?, from, to)
}

fn copy_as(format: Format, from: &Path, to: &Path) -> Result<Duration> {
    let copy = || {
        let mut reader = Reader::open(from, format)?;
        let first = reader.next_packet()?.ok_or_else(reader::no_picture)?;
        let mut writer = Writer::create(to, format, Layout::Whole, reader.parameters(), first)?;
        while let Some(packet) = reader.next_packet()? {
            writer.add(packet)?;
        }
        writer.finish().map(|()| writer.length())
    };
    copy().inspect_err(|_| drop(std::fs::remove_file(to)))
}
