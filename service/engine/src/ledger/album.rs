//! Pictures on their way to the disk, which no reply waits for unless the queue is full.

use std::sync::Arc;

use bytes::Bytes;
use journal::{FileKind, Journal};
use model::{Error, Pixels, Result};
use tokio::sync::{mpsc, oneshot};

/// Each may hold a screen's raw pixels.
const QUEUE_LENGTH: usize = 4;

pub(crate) enum Content {
    Encoded(Bytes),
    Raw(Pixels),
}

enum Job {
    Store { name: String, kind: FileKind, session: String, content: Content },
    Tell(oneshot::Sender<()>),
}

pub(crate) struct Album(mpsc::Sender<Job>);

impl Album {
    pub fn start(journal: Arc<Journal>, most_passing: u64) -> Self {
        let (jobs, mut queue) = mpsc::channel(QUEUE_LENGTH);
        tokio::spawn(async move {
            while let Some(job) = queue.recv().await {
                match job {
                    Job::Tell(done) => drop(done.send(())),
                    Job::Store { name, kind, session, content } => {
                        let stored = async {
                            journal.add_picture(&name, kind, &session, encoded(content).await?).await?;
                            journal.thin_passing_pictures(most_passing).await
                        };
                        if let Err(error) = stored.await {
                            tracing::warn!(%error, "could not keep a picture");
                        }
                    }
                }
            }
        });
        Self(jobs)
    }

    pub async fn add(&self, name: &str, kind: FileKind, session: &str, content: Content) {
        self.queue(Job::Store { name: name.into(), kind, session: session.into(), content }).await;
    }

    /// Waits for those that were added so far.
    pub async fn catch_up(&self) {
        let (done, told) = oneshot::channel();
        self.queue(Job::Tell(done)).await;
        tokio::time::timeout(super::PICTURE_LIMIT, told).await.ok();
    }

    async fn queue(&self, job: Job) {
        if self.0.send_timeout(job, super::PICTURE_LIMIT).await.is_err() {
            tracing::warn!("the disk is too slow for the pictures");
        }
    }
}

async fn encoded(content: Content) -> Result<Bytes> {
    match content {
        Content::Encoded(bytes) => Ok(bytes),
        Content::Raw(pixels) => {
            tokio::task::spawn_blocking(move || picture::png(&pixels)).await.map_err(Error::internal)?.map(Into::into)
        }
    }
}
