//! Recordings: a session's video, `record`'s clips, and the copies and pictures that are made of them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use journal::FileKind;
use model::{Code, Error, Result};
use parking_lot::Mutex;
use protocol::Caller;
use protocol::args::{Record, VideoFormat};
use protocol::history::{FramesQuery, Recording};
use tempfile::TempPath;
use tokio::sync::Semaphore;

use crate::film::{Film, FilmOptions, Filmed};
use crate::quota::{Permit, Quota};
use crate::step::Step;
use crate::{Engine, Image, Session};

const USUAL_FPS: u32 = 8;
pub(crate) const USUAL_CLIP_MS: u64 = 5000;
const LAB_LIMIT: Duration = Duration::from_secs(60);

pub(crate) struct Studio {
    pub running: Quota,
    /// By the recording's name.
    rolling: Mutex<HashMap<String, Take>>,
    /// Copying and decoding take a core each.
    lab: Arc<Semaphore>,
    scratch: PathBuf,
}

struct Take {
    session: String,
    film: Arc<Film>,
    _permit: Permit,
}

/// A recording that plays and seeks. If it is a copy of one that is still growing, it goes with this value.
pub enum VideoFile {
    Finished(PathBuf),
    Copy(TempPath),
}

impl VideoFile {
    pub fn path(&self) -> &std::path::Path {
        match self {
            Self::Finished(path) => path,
            Self::Copy(path) => path,
        }
    }
}

impl Studio {
    pub fn new(limit: u64, scratch: PathBuf) -> Self {
        Self {
            running: Quota::new("recordings running", limit),
            rolling: Mutex::default(),
            lab: Arc::new(Semaphore::new(2)),
            scratch,
        }
    }

    async fn in_lab<T: Send + 'static>(&self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let call = model::Call::detached(LAB_LIMIT);
        let permit = call.bound("other work on videos", self.lab.clone().acquire_owned()).await?;
        call.bound("the video", tokio::task::spawn_blocking(move || (work(), permit).0))
            .await?
            .map_err(Error::internal)?
    }

    async fn finished_copy(&self, file: PathBuf) -> Result<(TempPath, Duration)> {
        let suffix = format!(".{}", file.extension().unwrap_or_default().display());
        let copy = tempfile::Builder::new()
            .suffix(&suffix)
            .tempfile_in(&self.scratch)
            .map_err(Error::internal)?
            .into_temp_path();
        self.in_lab(move || recorder::finished_copy(&file, &copy).map(|duration| (copy, duration))).await
    }
}

impl Engine {
    /// Returns the recording's name.
    async fn roll(
        &self,
        session: &Session,
        kind: FileKind,
        format: VideoFormat,
        fps: u32,
    ) -> Result<(String, Arc<Film>)> {
        let (limits, permit) = (&self.config.limits, self.studio.running.take(&session.owner)?);
        if self.journal.bytes_of(&session.owner).await? >= limits.max_token_bytes {
            let message =
                format!("This token's pictures and videos have reached its cap of {} bytes.", limits.max_token_bytes);
            return Err(Code::Busy.error(message).remedy("Have some of its sessions deleted."));
        }
        let name = format!("{}.{}", host::random_id("r_"), format.extension());
        let options = FilmOptions {
            file: self.journal.path_of(&name),
            format: match format {
                VideoFormat::Webm => recorder::Format::Webm,
                VideoFormat::Mp4 => recorder::Format::Mp4,
            },
            fps,
            most_bytes: if kind == FileKind::Clip { limits.max_record_bytes } else { limits.max_video_bytes },
        };
        self.journal.add_file(&name, kind, &session.id, 0).await?;
        let started = async {
            let film = Arc::new(Film::start(self.desktop.clone(), options).await?);
            self.journal.begin_video(&name, film.started_at).await.map(|()| film)
        };
        match started.await {
            Ok(film) => {
                let take = Take { session: session.id.clone(), film: film.clone(), _permit: permit };
                self.studio.rolling.lock().insert(name.clone(), take);
                Ok((name, film))
            }
            Err(error) => self.journal.remove_file(&name).await.and(Err(error)),
        }
    }

    async fn wrap(&self, name: &str, film: &Film) -> Filmed {
        let filmed = film.finish().await;
        let cut_short = filmed.cut_short.as_ref().map(|error| error.message.as_str());
        if let Err(error) = self.journal.end_video(name, filmed.duration, cut_short).await {
            tracing::warn!(%error, "could not note a video's end");
        }
        self.studio.rolling.lock().remove(name);
        filmed
    }

    pub(crate) async fn film_session(self: &Arc<Self>, session: &Session) -> Result<()> {
        let (engine, (name, film)) =
            (self.clone(), self.roll(session, FileKind::Film, VideoFormat::Webm, USUAL_FPS).await?);
        tokio::spawn(async move {
            film.ended().await;
            engine.wrap(&name, &film).await;
        });
        Ok(())
    }

    /// For the sessions that an earlier run left open.
    pub(crate) async fn go_on_filming(self: &Arc<Self>) {
        for session in self.sessions.open().iter().filter(|session| session.is_recorded()) {
            if let Err(error) = self.film_session(session).await {
                tracing::warn!(%error, session = session.id, "could not go on filming");
            }
        }
    }

    /// Of one session, or of all.
    pub(crate) async fn stop_filming(&self, session: Option<&str>) {
        let takes = |rolling: &HashMap<String, Take>| -> Vec<_> {
            let own = rolling.iter().filter(|(_, take)| session.is_none_or(|id| id == take.session));
            own.map(|(name, take)| (name.clone(), take.film.clone())).collect()
        };
        let takes = takes(&self.studio.rolling.lock());
        futures::future::join_all(takes.iter().map(|(name, film)| self.wrap(name, film))).await;
    }

    /// Gives an index to the videos that a crash cut off.
    pub(crate) async fn mend_videos(self: Arc<Self>, names: Vec<String>) {
        for name in names {
            let file = self.journal.path_of(&name);
            let mended = async {
                if file.metadata().map_or(true, |file| file.len() == 0) {
                    return self.journal.remove_file(&name).await;
                }
                let (copy, duration) = self.studio.finished_copy(file.clone()).await?;
                copy.persist(&file).map_err(Error::internal)?;
                self.journal.end_video(&name, duration, Some("The service stopped while filming.")).await
            };
            if let Err(error) = mended.await {
                tracing::warn!(%error, name, "could not mend a video");
            }
        }
    }

    pub async fn video_file(&self, recording: &Recording) -> Result<VideoFile> {
        let file = self.journal.path_of(&recording.name);
        if recording.duration_ms.is_some() {
            return Ok(VideoFile::Finished(file));
        }
        let film = self.studio.rolling.lock().get(&recording.name).map(|take| take.film.clone());
        if let Some(film) = film {
            film.flush().await;
        }
        Ok(VideoFile::Copy(self.studio.finished_copy(file).await?.0))
    }

    /// Evenly spaced JPEGs, each with its time in the video.
    pub async fn frames(&self, caller: &Caller, name: &str, wanted: FramesQuery) -> Result<Vec<(Duration, Image)>> {
        let _permit = self.open_stream(caller)?;
        let file = self.video_file(&self.journal.recording(caller.confined_to(), name).await?).await?;
        let shrink = move |(at, pixels): (Duration, model::Pixels)| {
            let scale = (f64::from(wanted.max_width.unwrap_or(960)) / f64::from(pixels.size.width)).min(1.0);
            let size = pixels.size.scaled(scale);
            Ok((at, Image::encode(pixels, size, Some(80))?))
        };
        let count = wanted.count.unwrap_or(6) as usize;
        self.studio.in_lab(move || recorder::frames(file.path(), count)?.into_iter().map(shrink).collect()).await
    }
}

impl Step<'_> {
    pub(crate) async fn record(&mut self, record: &Record) -> Result<()> {
        let cap = self.limits().max_record_ms;
        let length = Duration::from_millis(self.reply.clamp(
            "durationMs",
            record.duration_ms.unwrap_or(USUAL_CLIP_MS.min(cap)),
            cap,
        ));
        let (format, fps) = (record.format.unwrap_or_default(), record.fps.unwrap_or(USUAL_FPS));
        let (name, film) = self.engine.roll(&self.context.session, FileKind::Clip, format, fps).await?;
        let waited = self.call.bound("the recording's end", tokio::time::timeout(length, film.ended())).await;
        let filmed = self.engine.wrap(&name, &film).await;
        let (uri, url) = (format!("data://machine-core/recordings/{name}"), format!("/v1/recordings/{name}"));
        self.reply.say(format!(
            "Recorded {} ms as {uri}. For pictures of it, give that as read_file's path, or GET {url}/frames.",
            filmed.duration.as_millis()
        ));
        let report = &mut self.reply.report;
        (report.uri, report.url, report.duration_ms) = (Some(uri), Some(url), Some(filmed.duration.as_millis() as f64));
        match filmed.cut_short {
            Some(error) if error.code == Code::TooLarge => {
                self.reply.report.truncated = Some(true);
                self.reply.note(error.message);
            }
            Some(error) => return Err(error),
            None => {}
        }
        waited.map(drop)
    }
}
