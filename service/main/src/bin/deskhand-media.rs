//! The worker process that runs FFmpeg and Tesseract for the service.

use std::process::ExitCode;

fn main() -> ExitCode {
    media::run()
}
