//! A film without frames, so that a session can be recorded.

use async_trait::async_trait;
use jiff::Timestamp;
use machine::{Film, FilmOptions, Filmed};
use model::{Error, Result};
use tokio_util::sync::CancellationToken;

pub struct EmptyFilm {
    started_at: Timestamp,
    finished: CancellationToken,
}

impl EmptyFilm {
    pub fn start(options: FilmOptions) -> Result<Self> {
        std::fs::write(options.file, "").map_err(Error::internal)?;
        Ok(Self { started_at: Timestamp::now(), finished: CancellationToken::new() })
    }
}

#[async_trait]
impl Film for EmptyFilm {
    fn started_at(&self) -> Timestamp {
        self.started_at
    }

    async fn flush(&self) {}

    async fn ended(&self) {
        self.finished.cancelled().await;
    }

    async fn finish(&self) -> Filmed {
        self.finished.cancel();
        Filmed::default()
    }
}
