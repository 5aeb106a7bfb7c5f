//! A video that is being written: a frame for each change, and a few repeats that carry the timeline onto the disk.

use std::path::{Path, PathBuf};
use std::time::Duration;

use model::{Pixels, Result};
use worker::messages::{Job, MIN_FRAME_MS, NewVideo, RecordingStep, ScreenChange};
use worker::{STEP_TIMEOUT, Worker};

use crate::screen::Screen;
use crate::{Format, duration, files, pool};

/// A frame is written when the next one comes, so a change is soon followed by a repeat.
const REPEAT_AFTER_CHANGE: Duration = Duration::from_millis(500);
const REPEAT_WHILE_STILL: Duration = Duration::from_secs(2);

/// Times are counted from the first picture, whose size the video keeps. After an error, only `finish` is of use.
pub struct Recording {
    file: PathBuf,
    format: Format,
    /// This recording's alone, so that a crash ends no other.
    worker: Worker,
    screen: Screen,
    last_frame_ms: i64,
    /// How far the file reaches.
    length: Duration,
    repeat_due: Duration,
}

impl Recording {
    /// A failure leaves no file.
    pub fn start(file: &Path, format: Format, fps: u32, max_bytes: u64, first: &Pixels) -> Result<Self> {
        let screen = Screen::new(first)?;
        let job = Job::Record(NewVideo { file: file.into(), format, fps, max_bytes, size: first.size });
        let mut worker = pool::take()?;
        let length = worker.ask(&job, Some(&screen.memory), STEP_TIMEOUT).inspect_err(|_| files::discard(file))?;
        Ok(Self {
            file: file.into(),
            format,
            worker,
            screen,
            last_frame_ms: MIN_FRAME_MS,
            length: duration(length),
            repeat_due: REPEAT_WHILE_STILL,
        })
    }

    /// Says what the screen shows at `time`; `None` if it is as it was. Costs a frame only for a change or a due repeat.
    pub fn advance(&mut self, time: Duration, screen: Option<&Pixels>) -> Result<()> {
        let change = match screen {
            Some(pixels) => self.screen.update(pixels)?,
            None => ScreenChange::Unchanged,
        };
        if change != ScreenChange::Unchanged {
            self.repeat_due = time + REPEAT_AFTER_CHANGE;
            self.add_frame(time, change)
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
        if self.last_frame_ms < time.as_millis() as i64 {
            self.repeat(time)?;
        }
        self.repeat(time)
    }

    /// Writes the index and the length. Returns how far the file reaches, also if that failed.
    pub fn finish(mut self) -> (Duration, Result<()>) {
        let finished = self.ask(&RecordingStep::Finish);
        if finished.is_err() && !self.worker.is_alive() {
            return (self.mend().unwrap_or(self.length), finished);
        }
        if finished.is_ok() && self.format == Format::Mp4 {
            // More players take a plain MP4. Without room for the copy, the fragments stay, which browsers play.
            files::rewrite(&mut self.worker, self.format, &self.file).ok();
        }
        pool::put_back(self.worker);
        (self.length, finished)
    }

    /// Gives an index to what a lost worker had written. The new worker isn't pooled, since it inherits this thread's
    /// low priority.
    fn mend(&self) -> Result<Duration> {
        files::rewrite(&mut Worker::start()?, self.format, &self.file)
    }

    fn repeat(&mut self, time: Duration) -> Result<()> {
        self.repeat_due = time + REPEAT_WHILE_STILL;
        self.add_frame(time, ScreenChange::Unchanged)
    }

    fn add_frame(&mut self, time: Duration, change: ScreenChange) -> Result<()> {
        self.last_frame_ms = (time.as_millis() as i64).max(self.last_frame_ms + MIN_FRAME_MS);
        self.ask(&RecordingStep::Frame { time: self.last_frame_ms, change })
    }

    fn ask(&mut self, step: &RecordingStep) -> Result<()> {
        let is_resized = matches!(step, RecordingStep::Frame { change: ScreenChange::Resized(_), .. });
        let memory = is_resized.then_some(&self.screen.memory);
        self.length = duration(self.worker.ask(step, memory, STEP_TIMEOUT)?);
        Ok(())
    }
}
