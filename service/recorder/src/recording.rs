//! A video that is being written: a frame for each change, and a few repeats that carry the timeline onto the disk.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use model::{Pixels, Result};

use crate::Format;
use crate::canvas::Canvas;
use crate::encoder::Encoder;
use crate::libav::{self, SHORTEST_FRAME};
use crate::writer::{Layout, Writer};

/// A frame is written when the next one comes, so a change is soon followed by a repeat.
const REPEAT_AFTER_CHANGE: Duration = Duration::from_millis(500);
const REPEAT_WHILE_STILL: Duration = Duration::from_secs(2);
/// Gives way to the desktop, yet still gets a tenth of a busy core.
const NICENESS: i32 = 10;

/// Times are counted from the first picture, whose size the video keeps. After an error, only `finish` is of use.
pub struct Recording {
    file: PathBuf,
    format: Format,
    canvas: Canvas,
    encoder: Encoder,
    writer: Writer,
    last_time: i64,
    repeat_due: Duration,
}

impl Recording {
    /// A failure leaves no file.
    pub fn start(file: &Path, format: Format, fps: u32, most_bytes: u64, first: &Pixels) -> Result<Self> {
        libav::prepare()?;
        let padded = Encoder::padded(format, first.size);
        let mut encoder = Encoder::open(format, padded, fps)?;
        let mut canvas = Canvas::new(first.size, padded);
        canvas.draw(first)?;
        let packet = encoder.encode(&mut canvas.frame, 0)?;
        let begin = || {
            let writer = Writer::create(file, format, Layout::Growing { most_bytes }, encoder.parameters(), packet)?;
            let (file, repeat_due) = (file.to_owned(), Duration::ZERO);
            let mut recording = Self { file, format, canvas, encoder, writer, last_time: 0, repeat_due };
            recording.repeat(Duration::ZERO).map(|()| recording)
        };
        begin().inspect_err(|_| drop(fs::remove_file(file)))
    }

    /// Says what the screen shows at `time`; `None` if it is as it was. Costs a frame only for a change or a due repeat.
    pub fn advance(&mut self, time: Duration, screen: Option<&Pixels>) -> Result<()> {
        if screen.map_or(Ok(false), |pixels| self.canvas.draw(pixels))? {
            self.repeat_due = time + REPEAT_AFTER_CHANGE;
            self.add_frame(time)
        } else if time >= self.repeat_due {
            self.repeat(time)
        } else {
            Ok(())
        }
    }

    /// Until then, a screen that stays as it is needs no `advance`.
    pub fn repeat_due(&self) -> Duration {
        self.repeat_due
    }

    /// Makes the file reach up to `time`.
    pub fn flush(&mut self, time: Duration) -> Result<()> {
        if self.last_time < time.as_millis() as i64 {
            self.repeat(time)?;
        }
        self.repeat(time)
    }

    /// Writes the index and the length. Returns how far the file reaches, also if that failed.
    pub fn finish(mut self) -> (Duration, Result<()>) {
        let finished = self.writer.finish();
        if self.format == Format::Mp4 && finished.is_ok() {
            defragment(&self.file);
        }
        (self.writer.length(), finished)
    }

    fn repeat(&mut self, time: Duration) -> Result<()> {
        self.repeat_due = time + REPEAT_WHILE_STILL;
        self.add_frame(time)
    }

    fn add_frame(&mut self, time: Duration) -> Result<()> {
        self.last_time = (time.as_millis() as i64).max(self.last_time + SHORTEST_FRAME);
        self.writer.add(self.encoder.encode(&mut self.canvas.frame, self.last_time)?)
    }
}

/// More players take a plain MP4. Without room for the copy, the fragments stay, which browsers play.
fn defragment(file: &Path) {
    let plain = file.with_added_extension("part");
    if crate::copy_as(Format::Mp4, file, &plain).is_ok() && fs::rename(&plain, file).is_err() {
        fs::remove_file(plain).ok();
    }
}

/// For a thread that does nothing but encode. It can't be undone.
pub fn lower_thread_priority() {
    rustix::process::setpriority_process(Some(rustix::thread::gettid()), NICENESS).ok();
}
