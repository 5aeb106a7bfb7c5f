//! The whole packets of a file, as it was when it was opened. It may be growing or cut off.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use ffmpeg_next::format::context::Input;
use ffmpeg_next::{Dictionary, Packet, Rational, Rescale, codec, format, rescale};
use model::{Code, Error, Result};
use worker::messages::{Format, MIN_FRAME_MS};

use crate::libav::{self, MILLISECOND, failure, time_of};

pub struct Reader {
    input: Input,
    parameters: codec::Parameters,
    time_base: Rational,
}

pub fn no_picture() -> Error {
    Code::NotFound.error("The video has no complete frame.").remedy("Use another recording.")
}

impl Reader {
    pub fn open(path: &Path, format: Format) -> Result<Self> {
        let end = readable_bytes(path, format).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => Code::NotFound.error("The video's file is gone."),
            _ => Error::internal(format!("The video could not be read: {cause}.")),
        })?;
        if end == 0 {
            return Err(no_picture());
        }
        let url = format!("subfile,,start,0,end,{end},,:{}", libav::url(path)?);
        let options: Dictionary =
            [("format_whitelist", "webm,mp4"), ("codec_whitelist", "vp8,h264"), ("fpsprobesize", "0")].iter().collect();
        let input = format::input_with_dictionary(&url, options).map_err(|_| no_picture())?;
        let stream = input.stream(0).ok_or_else(no_picture)?;
        let parameters = stream.parameters().clone();
        let time_base = stream.time_base();
        Ok(Self { input, parameters, time_base })
    }

    pub fn parameters(&self) -> codec::Parameters {
        self.parameters.clone()
    }

    pub fn next_packet(&mut self) -> Result<Option<Packet>> {
        let mut packet = Packet::empty();
        match packet.read(&mut self.input) {
            Ok(()) if !packet.is_corrupt() => {
                packet.rescale_ts(self.time_base, MILLISECOND);
                Ok(Some(packet))
            }
            // Each is a way in which the demuxers meet a torn end.
            Ok(()) | Err(ffmpeg_next::Error::Eof | ffmpeg_next::Error::InvalidData) => Ok(None),
            Err(ffmpeg_next::Error::Other { errno: ffmpeg_next::error::EIO }) => Ok(None),
            Err(other) => Err(failure(other)),
        }
    }

    /// In milliseconds. A file that doesn't state its length is read to its end.
    pub fn length(&mut self) -> Result<i64> {
        if self.input.duration() > 0 {
            return Ok(self.input.duration().rescale(rescale::TIME_BASE, MILLISECOND));
        }
        let mut last = None;
        while let Some(packet) = self.next_packet()? {
            last = Some(time_of(&packet));
        }
        Ok(last.ok_or_else(no_picture)? + MIN_FRAME_MS)
    }

    /// Goes to the last keyframe that isn't after `time`.
    pub fn seek(&mut self, time: i64) -> Result<()> {
        let time = time.rescale(MILLISECOND, rescale::TIME_BASE);
        self.input.seek(time, ..time).map_err(failure)
    }
}

/// One torn box makes the MP4 demuxer refuse the whole file, so it is shown only the complete ones.
fn readable_bytes(path: &Path, format: Format) -> io::Result<u64> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if format == Format::Webm {
        return Ok(length);
    }
    let mut offset = 0;
    let mut readable = 0;
    let mut header = [0; 16];
    while file.read_exact_at(&mut header, offset).is_ok() {
        // A box starts with its size and its type, of four bytes each. A size of 1 stands for the next eight bytes.
        let header = u128::from_be_bytes(header);
        let size = match (header >> 96) as u64 {
            1 => header as u64,
            size => size,
        };
        if size < 8 || size > length.saturating_sub(offset) {
            break;
        }
        offset += size;
        if ((header >> 64) as u32).to_be_bytes() == *b"mdat" {
            readable = offset;
        }
    }
    Ok(readable)
}
