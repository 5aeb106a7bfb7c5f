//! A video without frames, so that a session can be recorded.

use async_trait::async_trait;
use jiff::Timestamp;
use machine::{Video, VideoOptions, VideoOutcome};
use model::{Error, Result};
use tokio_util::sync::CancellationToken;

pub struct EmptyVideo {
    started_at: Timestamp,
    finished: CancellationToken,
}

impl EmptyVideo {
    pub fn start(options: VideoOptions) -> Result<Self> {
        std::fs::write(options.file, "").map_err(Error::internal)?;
        Ok(Self { started_at: Timestamp::now(), finished: CancellationToken::new() })
    }
}

#[async_trait]
impl Video for EmptyVideo {
    fn started_at(&self) -> Timestamp {
        self.started_at
    }

    async fn flush(&self) {}

    async fn ended(&self) {
        self.finished.cancelled().await;
    }

    async fn finish(&self) -> VideoOutcome {
        self.finished.cancel();
        VideoOutcome::default()
    }
}
