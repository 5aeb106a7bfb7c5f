//! Pictures on their way to the disk, which no reply waits for unless the queue is full.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use model::{Error, Pixels, Result, random_id};
use tokio::sync::{mpsc, oneshot};

use super::store::JournalStore;
use crate::image::Image;

/// Each may hold a screen's raw pixels.
const QUEUE_LENGTH: usize = 4;
const DISK_LIMIT: Duration = Duration::from_secs(5);

pub(super) enum Picture {
    Encoded(Bytes),
    /// Stored as a PNG.
    Drawing(Pixels),
    /// Stored as a small JPEG.
    Photo(Pixels),
    /// The same, from a PNG.
    PhotoAsPng(Bytes),
}

impl Picture {
    pub fn of_screen(pixels: Pixels, name: &str) -> Self {
        if name.ends_with(".jpg") { Self::Photo(pixels) } else { Self::Drawing(pixels) }
    }

    /// A recorded session keeps all its pictures, so there a photograph is made smaller. Also returns a name for it.
    pub fn of_reply(image: &Image, is_recorded: bool) -> (Self, String) {
        let is_png = image.mime_type == "image/png";
        let picture = match &image.pixels {
            Some(pixels) if is_recorded => Self::Photo(pixels.clone()),
            None if is_recorded && is_png && image.has_photographs => Self::PhotoAsPng(image.bytes.clone()),
            _ => Self::Encoded(image.bytes.clone()),
        };
        let name = picture_name(!is_png || !matches!(picture, Self::Encoded(_)));
        (picture, name)
    }

    /// It blocks.
    fn encoded(self) -> Result<Bytes> {
        Ok(match self {
            Self::Encoded(bytes) => bytes,
            Self::Drawing(pixels) => picture::png(&pixels)?.into(),
            Self::Photo(pixels) => picture::small_jpeg(&pixels)?.into(),
            Self::PhotoAsPng(png) => picture::small_jpeg(&picture::from_png(&png)?)?.into(),
        })
    }
}

pub(crate) fn picture_name(is_jpeg: bool) -> String {
    random_id("p_") + if is_jpeg { ".jpg" } else { ".png" }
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
                        let stored = async {
                            let bytes =
                                tokio::task::spawn_blocking(|| picture.encoded()).await.map_err(Error::internal)?;
                            store.add_picture(&name, &session, is_recorded, bytes?).await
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
