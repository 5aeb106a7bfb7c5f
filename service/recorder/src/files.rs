//! Copies and pictures of a video, which may be finished, still growing or cut off.

use std::fs;
use std::path::Path;
use std::time::Duration;

use bytes::Bytes;
use model::{Error, Pixels, Result};
use worker::messages::{Job, Still};
use worker::{FILE_TIMEOUT, Worker};

use crate::{Format, duration, pool};

/// A finished, seekable copy of a file that is still growing or was cut off, without re-encoding. Returns its length.
/// The format is that of `from`'s extension. A failure leaves no file at `to`.
pub fn finished_copy(from: &Path, to: &Path) -> Result<Duration> {
    let format = format_of(from)?;
    let mut worker = pool::take().inspect_err(|_| discard(to))?;
    let length = copy(&mut worker, format, from, to);
    pool::put_back(worker);
    length
}

/// Replaces a file by its finished copy, and returns the length. A failure leaves the file as it was.
pub(crate) fn rewrite(worker: &mut Worker, format: Format, file: &Path) -> Result<Duration> {
    let draft = file.with_added_extension("part");
    let length = copy(worker, format, file, &draft)?;
    fs::rename(&draft, file).map_err(Error::internal).inspect_err(|_| discard(&draft))?;
    Ok(length)
}

fn copy(worker: &mut Worker, format: Format, from: &Path, to: &Path) -> Result<Duration> {
    let job = Job::Copy { from: from.into(), to: to.into(), format };
    worker.ask(&job, None, FILE_TIMEOUT).map(duration).inspect_err(|_| discard(to))
}

/// `count` evenly spaced moments from start to end, each with what the screen showed then. A single one is the end.
pub fn frames(file: &Path, count: usize) -> Result<Vec<(Duration, Pixels)>> {
    let job = Job::Stills { file: file.into(), format: format_of(file)?, count };
    let mut worker = pool::take()?;
    worker.send(&job, None)?;
    let mut frames = Vec::new();
    let outcome = loop {
        match worker.receive::<Option<Still>>(FILE_TIMEOUT) {
            Ok((Some(still), Some(memory))) if frames.len() < count => {
                let pixels = Pixels { size: still.size, data: Bytes::from_owner(memory) };
                check_picture(&pixels)?;
                frames.push((duration(still.time), pixels));
            }
            Ok((None, _)) => break Ok(frames),
            Ok(_) => return Err(Error::internal("The media worker sent other pictures than were asked for.")),
            Err(error) => break Err(error),
        }
    };
    pool::put_back(worker);
    outcome
}

pub(crate) fn check_picture(pixels: &Pixels) -> Result<()> {
    let size = pixels.size;
    if size.width < 1 || size.height < 1 || size.area().checked_mul(4) != Some(pixels.data.len() as i64) {
        return Err(Error::internal(format!(
            "{} bytes is the wrong length for a picture of {size}.",
            pixels.data.len()
        )));
    }
    Ok(())
}

pub(crate) fn discard(file: &Path) {
    fs::remove_file(file).ok();
}

fn format_of(file: &Path) -> Result<Format> {
    match file.extension().and_then(|extension| extension.to_str()) {
        Some("webm") => Ok(Format::Webm),
        Some("mp4") => Ok(Format::Mp4),
        _ => Err(Error::internal(format!("{} is neither a webm nor an mp4 file.", file.display()))),
    }
}
