//! A session's video, `record`'s clips, and the copies and pictures that are made of them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use engine::{Clip, Image, Permit, Quota, Recorder, Session};
use journal::{FileKind, Journal};
use model::{Call, Code, Error, Pixels, Result, random_id};
use parking_lot::Mutex;
use protocol::args::VideoFormat;
use protocol::history::{FramesQuery, NewestFirst, Recording, RecordingList, SessionInfo};
use protocol::{Caller, Limits};
use tempfile::TempPath;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::platform::{Platform, Video, VideoOptions, VideoOutcome};

const DEFAULT_FPS: u32 = 8;
const DEFAULT_FRAME_COUNT: u32 = 6;
const DEFAULT_FRAME_WIDTH: u32 = 960;
const FRAME_QUALITY: u8 = 80;
/// Copying and decoding take a core each.
const MAX_VIDEO_JOBS: usize = 2;
const VIDEO_JOB_LIMIT: Duration = Duration::from_secs(60);

pub struct Recordings {
    quota: Quota,
    /// By the recording's name.
    running: Mutex<HashMap<String, RunningVideo>>,
    video_jobs: Arc<Semaphore>,
    limits: Limits,
    scratch: PathBuf,
    journal: Arc<Journal>,
    platform: Arc<dyn Platform>,
}

struct RunningVideo {
    session: String,
    video: Arc<dyn Video>,
    _permit: Permit,
}

/// A recording that plays and seeks. If it is a copy of one that is still growing, it goes with this value.
pub enum VideoFile {
    Finished(PathBuf),
    Copy(TempPath),
}

impl VideoFile {
    pub fn path(&self) -> &Path {
        match self {
            Self::Finished(path) => path,
            Self::Copy(path) => path,
        }
    }
}

impl Recordings {
    pub(crate) fn new(
        limits: Limits,
        scratch: PathBuf,
        journal: Arc<Journal>,
        platform: Arc<dyn Platform>,
    ) -> Arc<Self> {
        Arc::new(Self {
            quota: Quota::new("recordings running", limits.max_recordings),
            running: Mutex::default(),
            video_jobs: Arc::new(Semaphore::new(MAX_VIDEO_JOBS)),
            limits,
            scratch,
            journal,
            platform,
        })
    }

    /// How many are running.
    pub(crate) fn running(&self) -> u64 {
        self.quota.total()
    }

    /// Records until `stop`, or until the video reaches its cap.
    pub(crate) async fn record_session(self: &Arc<Self>, session: &Session) -> Result<()> {
        let (name, video) = self.start_video(session, FileKind::SessionVideo, VideoFormat::Webm, DEFAULT_FPS).await?;
        let recordings = self.clone();
        tokio::spawn(async move {
            video.ended().await;
            recordings.finish_video(&name, &*video).await;
        });
        Ok(())
    }

    /// Finishes the session videos and clips of one session, or of all.
    pub(crate) async fn stop(&self, session: Option<&str>) {
        let mut videos = Vec::new();
        for (name, running) in self.running.lock().iter() {
            if session.is_none_or(|id| id == running.session) {
                videos.push((name.clone(), running.video.clone()));
            }
        }
        futures::future::join_all(videos.iter().map(|(name, video)| self.finish_video(name, &**video))).await;
    }

    /// Also returns the recording's name.
    async fn start_video(
        &self,
        session: &Session,
        kind: FileKind,
        format: VideoFormat,
        fps: u32,
    ) -> Result<(String, Arc<dyn Video>)> {
        let limits = &self.limits;
        let permit = self.quota.take(session.owner())?;
        if self.journal.bytes_of(session.owner()).await? >= limits.max_token_bytes {
            let message =
                format!("This token's pictures and videos have reached its cap of {} bytes.", limits.max_token_bytes);
            return Err(Code::Busy
                .error(message)
                .remedy("Ask the user to delete some of its sessions, with DELETE /v1/sessions/{id}."));
        }
        let name = format!("{}.{}", random_id("r_"), format.extension());
        let max_bytes = if kind == FileKind::Clip { limits.max_record_bytes } else { limits.max_video_bytes };
        let options = VideoOptions { file: self.journal.path_of(&name), format, fps, max_bytes };
        self.journal.add_file(&name, kind, session.id(), 0).await?;
        let start = async {
            let video = self.platform.start_video(options).await?;
            self.journal.begin_video(&name, video.started_at()).await.map(|()| video)
        };
        match start.await {
            Ok(video) => {
                let running = RunningVideo { session: session.id().into(), video: video.clone(), _permit: permit };
                self.running.lock().insert(name.clone(), running);
                Ok((name, video))
            }
            Err(error) => {
                self.journal.remove_file(&name).await?;
                Err(error)
            }
        }
    }

    async fn finish_video(&self, name: &str, video: &dyn Video) -> VideoOutcome {
        let outcome = video.finish().await;
        let cut_short = outcome.cut_short.as_ref().map(|error| error.message.as_str());
        if let Err(error) = self.journal.end_video(name, outcome.duration, cut_short).await {
            tracing::warn!(%error, "could not note a video's end");
        }
        self.running.lock().remove(name);
        outcome
    }

    /// Gives an index to the videos that a crash cut off.
    pub(crate) async fn repair_all(self: Arc<Self>, names: Vec<String>) {
        for name in names {
            if let Err(error) = self.repair(&name).await {
                tracing::warn!(%error, name, "could not mend a video");
            }
        }
    }

    async fn repair(&self, name: &str) -> Result<()> {
        let file = self.journal.path_of(name);
        if file.metadata().map_or(true, |file| file.len() == 0) {
            return self.journal.remove_file(name).await;
        }
        let (copy, duration) = self.finished_copy(file.clone()).await?;
        copy.persist(&file).map_err(Error::internal)?;
        self.journal.end_video(name, duration, Some("The service stopped while filming.")).await
    }

    pub async fn list(&self, caller: &Caller, page: &NewestFirst) -> Result<RecordingList> {
        self.journal.recordings(caller.confined_to(), page).await
    }

    pub async fn find(&self, caller: &Caller, name: &str) -> Result<Recording> {
        match (self.journal.recording(caller.confined_to(), name).await, caller.agent_of()) {
            // Its clips are in the lease's session. It has no way to learn the names of the other videos there.
            (Err(_), Some(lease)) => self.journal.recording(Some(lease), name).await,
            (found, _) => found,
        }
    }

    pub async fn file(&self, recording: &Recording) -> Result<VideoFile> {
        let file = self.journal.path_of(&recording.name);
        if recording.duration_ms.is_some() {
            return Ok(VideoFile::Finished(file));
        }
        let video = self.running.lock().get(&recording.name).map(|running| running.video.clone());
        if let Some(video) = video {
            video.flush().await;
        }
        let (copy, _) = self.finished_copy(file).await?;
        Ok(VideoFile::Copy(copy))
    }

    /// A session's videos and clips, each with its name.
    pub async fn files_of(&self, session: &SessionInfo) -> Result<Vec<(String, VideoFile)>> {
        let clips = self.journal.videos_of(&session.id, FileKind::Clip).await?;
        let mut files = Vec::new();
        for video in session.videos.iter().chain(&clips) {
            // Without room for a copy, it goes as it is: that plays, though it may not seek.
            let file =
                self.file(video).await.unwrap_or_else(|_| VideoFile::Finished(self.journal.path_of(&video.name)));
            files.push((video.name.clone(), file));
        }
        Ok(files)
    }

    /// Evenly spaced JPEGs, each with its time in the video.
    pub async fn frames(&self, caller: &Caller, name: &str, wanted: FramesQuery) -> Result<Vec<(Duration, Image)>> {
        let file = self.file(&self.find(caller, name).await?).await?;
        let count = wanted.count.unwrap_or(DEFAULT_FRAME_COUNT) as usize;
        let max_width = f64::from(wanted.max_width.unwrap_or(DEFAULT_FRAME_WIDTH));
        let encode = move |(time, pixels): (Duration, Pixels)| {
            let size = pixels.size.scaled((max_width / f64::from(pixels.size.width)).min(1.0));
            Ok((time, Image::encode(pixels, size, Some(FRAME_QUALITY))?))
        };
        self.run_video_job(move || recorder::frames(file.path(), count)?.into_iter().map(encode).collect()).await
    }

    /// Also returns the video's length.
    async fn finished_copy(&self, file: PathBuf) -> Result<(TempPath, Duration)> {
        let suffix = format!(".{}", file.extension().unwrap_or_default().display());
        let copy = tempfile::Builder::new().suffix(&suffix).tempfile_in(&self.scratch).map_err(Error::internal)?;
        let copy = copy.into_temp_path();
        self.run_video_job(move || recorder::finished_copy(&file, &copy).map(|duration| (copy, duration))).await
    }

    async fn run_video_job<T: Send + 'static>(&self, job: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let call = Call::detached(VIDEO_JOB_LIMIT);
        let permit = call.bound("other work on videos", self.video_jobs.clone().acquire_owned()).await?;
        let running = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            job()
        });
        call.bound("the video", running).await?.map_err(Error::internal)?
    }
}

#[async_trait]
impl Recorder for Recordings {
    async fn record_clip(
        &self,
        call: &Call,
        session: &Session,
        format: VideoFormat,
        fps: Option<u32>,
        length: Duration,
    ) -> Result<Clip> {
        let (name, video) = self.start_video(session, FileKind::Clip, format, fps.unwrap_or(DEFAULT_FPS)).await?;
        let waited = call.bound("the recording's end", timeout(length, video.ended())).await;
        let outcome = self.finish_video(&name, &*video).await;
        Ok(Clip { name, duration: outcome.duration, cut_short: outcome.cut_short.or(waited.err()) })
    }
}
