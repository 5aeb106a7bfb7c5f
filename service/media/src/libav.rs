//! What every use of the libraries shares: start-up, the clock, addresses and errors.

use std::io;
use std::path::Path;

use ffmpeg_next::{Packet, Rational, log};
use model::{Code, Error, Result};

/// Every timestamp in this crate counts these.
pub const MILLISECOND: Rational = Rational(1, 1000);

pub fn init() {
    log::set_level(log::Level::Quiet);
    // It only fills in the texts of errors.
    ffmpeg_next::init().ok();
}

pub fn time_of(packet: &Packet) -> i64 {
    packet.pts().unwrap_or_default()
}

/// With the scheme, so that no file's name is taken for another protocol.
pub fn url(file: &Path) -> Result<String> {
    let path = file.to_str().ok_or_else(|| Error::internal(format!("{} is not UTF-8.", file.display())))?;
    Ok(format!("file:{path}"))
}

pub fn failure(cause: ffmpeg_next::Error) -> Error {
    Error::internal(format!("FFmpeg failed on the video: {cause}."))
}

pub fn write_failure(cause: impl Into<io::Error>) -> Error {
    let cause = cause.into();
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Code::Unavailable
            .error("The video could not be written, because the disk is full.")
            .remedy("Free some disk space in the data folder."),
        _ => Error::internal(format!("The video could not be written: {cause}.")),
    }
}

/// For a muxer, whose failures are mostly the file's.
pub fn mux_failure(cause: ffmpeg_next::Error) -> Error {
    match cause {
        ffmpeg_next::Error::Other { errno } => write_failure(io::Error::from_raw_os_error(errno)),
        other => failure(other),
    }
}
