//! Pictures on their way to the disk, which no reply waits for unless the queue is full.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use model::{Error, Pixels, Result};
use tokio::sync::{mpsc, oneshot};

use super::store::JournalStore;

/// Each may hold a screen's raw pixels.
const QUEUE_LENGTH: usize = 4;
const DISK_LIMIT: Duration = Duration::from_secs(5);

pub(super) enum Picture {
    Encoded(Bytes),
    Raw(Pixels),
}

enum Job {
    Store { name: String, session: String, is_recorded: bool, picture: Picture },
    Tell(oneshot::Sender<()>),
}

#[derive(Clone)]
pub(super) struct PictureQueue(mpsc::Sender<Job>);

impl PictureQueue {
    pub fn start(store: Arc<dyn JournalStore>) -> Self {
        let (jobs, mut queue) = mpsc::channel(QUEUE_LENGTH);
        tokio::spawn(async move {
            while let Some(job) = queue.recv().await {
                match job {
                    Job::Tell(done) => drop(done.send(())),
                    Job::Store { name, session, is_recorded, picture } => {
                        let stored =
                            async { store.add_picture(&name, &session, is_recorded, encoded(picture).await?).await };
                        if let Err(error) = stored.await {
                            tracing::warn!(%error, "could not keep a picture");
                        }
                    }
                }
            }
        });
        Self(jobs)
    }

    pub async fn add(&self, name: &str, session: &str, is_recorded: bool, picture: Picture) {
        self.queue(Job::Store { name: name.into(), session: session.into(), is_recorded, picture }).await;
    }

    /// Waits for those that were added so far.
    pub async fn catch_up(&self) {
        let (done, told) = oneshot::channel();
        self.queue(Job::Tell(done)).await;
        tokio::time::timeout(DISK_LIMIT, told).await.ok();
    }

    async fn queue(&self, job: Job) {
        if self.0.send_timeout(job, DISK_LIMIT).await.is_err() {
            tracing::warn!("the disk is too slow for the pictures");
        }
    }
}

async fn encoded(picture: Picture) -> Result<Bytes> {
    match picture {
        Picture::Encoded(bytes) => Ok(bytes),
        Picture::Raw(pixels) => {
            tokio::task::spawn_blocking(move || picture::png(&pixels)).await.map_err(Error::internal)?.map(Into::into)
        }
    }
}
