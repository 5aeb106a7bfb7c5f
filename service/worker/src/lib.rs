//! What the service and its media worker share: the messages, the channel that carries them, and the process itself.
//!
//! FFmpeg and Tesseract run in `deskhand-media`, so that a crash in them can't end the service. All of this blocks.

mod channel;
pub mod messages;
mod process;
mod shared_memory;

pub use channel::Channel;
pub use process::{FILE_TIMEOUT, STEP_TIMEOUT, Worker, set_program};
pub use shared_memory::SharedMemory;

/// A worker's first message. The service uses only a worker of its own version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Gives way to the desktop, yet still gets a tenth of a busy core.
const ENCODING_NICENESS: i32 = 10;

/// For a thread that does nothing but encode. It can't be undone.
pub fn lower_thread_priority() {
    rustix::process::setpriority_process(Some(rustix::thread::gettid()), ENCODING_NICENESS).ok();
}
