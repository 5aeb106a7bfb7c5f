//! Frames to video and back. A media worker does the encoding and decoding, and every function here blocks on it.

mod files;
mod pool;
mod recording;
mod screen;

use std::time::Duration;

pub use files::{finished_copy, frames};
pub use recording::Recording;
pub use worker::lower_thread_priority;
pub use worker::messages::Format;

fn duration(milliseconds: i64) -> Duration {
    Duration::from_millis(milliseconds.max(0) as u64)
}
