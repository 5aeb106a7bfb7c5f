//! The requests that a worker takes. It answers each with a `model::Result`. Pixels travel beside a message, in
//! shared memory. Times are milliseconds from a video's start.

use std::path::PathBuf;

use model::Size;
use serde::{Deserialize, Serialize};

/// Chromium takes a frame of one millisecond for one of unknown length, and may show it after a seek beyond it.
pub const MIN_FRAME_MS: i64 = 2;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Format {
    /// VP8.
    Webm,
    /// H.264.
    Mp4,
}

/// A worker does one job at a time.
#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Comes with the screen's memory, which becomes the frames at 0 and at `MIN_FRAME_MS`. `RecordingStep`s follow.
    /// Each answer is the length that the file has reached.
    Record(NewVideo),
    /// Makes a finished, seekable copy. The answer is its length.
    Copy { from: PathBuf, to: PathBuf, format: Format },
    /// Has an answer `Some(Still)` for each picture, and then `None`. An error is the last answer too.
    Stills { file: PathBuf, format: Format, count: usize },
    /// Loads the languages. `Line`s follow for the rest of the worker's life.
    Ocr { languages: Vec<String> },
}

#[derive(Serialize, Deserialize)]
pub struct NewVideo {
    pub file: PathBuf,
    pub format: Format,
    pub fps: u32,
    pub max_bytes: u64,
    pub size: Size,
}

#[derive(Serialize, Deserialize)]
pub enum RecordingStep {
    Frame {
        time: i64,
        change: ScreenChange,
    },
    /// Writes the index, and ends the job.
    Finish,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum ScreenChange {
    Unchanged,
    /// The screen's memory has other pixels.
    Redrawn,
    /// Comes with new memory for the screen.
    Resized(Size),
}

/// How a screen's pixels lie in shared memory. The scaler wants aligned rows, and may read past the end of one.
pub struct ScreenLayout {
    pub stride: usize,
    pub bytes: usize,
}

impl ScreenLayout {
    pub fn of(size: Size) -> Self {
        let stride = (size.width as usize * 4).next_multiple_of(64);
        Self { stride, bytes: stride * (size.height as usize + 1) }
    }
}

/// Comes with its pixels, laid out as in `model::Pixels`.
#[derive(Serialize, Deserialize)]
pub struct Still {
    pub time: i64,
    pub size: Size,
}

/// A line of text in black on white, a byte for each pixel. It lies at the start of the memory that came with it, or
/// else with an earlier line. The answer is a list of `RecognizedWord`s.
#[derive(Serialize, Deserialize)]
pub struct Line {
    pub size: Size,
}

#[derive(Serialize, Deserialize)]
pub struct RecognizedWord {
    pub text: String,
    /// Out of 100.
    pub confidence: f32,
    pub left: i32,
    pub right: i32,
}
