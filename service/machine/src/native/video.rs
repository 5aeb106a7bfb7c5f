//! Recording the screen. A task looks for changes and takes pictures, and a thread encodes them. The task waits for
//! each picture to be encoded, so a busy machine gets fewer frames and nothing queues up.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use desktop::{Desktop, Look};
use jiff::Timestamp;
use model::{Call, Code, Error, Pixels, Result};
use protocol::args::VideoFormat;
use recorder::{Format, Recording};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, MissedTickBehavior, interval_at, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::platform::{Video, VideoOptions, VideoOutcome};

const CAPTURE_LIMIT: Duration = Duration::from_secs(1);
const START_LIMIT: Duration = Duration::from_secs(10);
const FLUSH_LIMIT: Duration = Duration::from_secs(5);
const FINISH_LIMIT: Duration = Duration::from_secs(10);
const MAX_WAITING_FLUSHES: usize = 16;

/// Dropping it finishes the file in the background.
pub(super) struct ScreenVideo {
    started_at: Timestamp,
    flushes: mpsc::Sender<oneshot::Sender<()>>,
    stop: DropGuard,
    /// How far the video has come. Its sender goes when the file is finished.
    outcome: watch::Receiver<VideoOutcome>,
}

impl ScreenVideo {
    /// Returns once the first frame is in the file.
    pub async fn start(desktop: Arc<Desktop>, options: VideoOptions) -> Result<Self> {
        let call = Call::detached(START_LIMIT);
        let screen = desktop.screen(&call).await?;
        let seen = screen.look(&call).await?;
        let first = screen.video_frame(&call).await?;
        let started_at = Timestamp::now();
        let zero = Instant::now();
        let period = Duration::from_secs(1) / options.fps.max(1);

        let (encoder, shots) = mpsc::channel(1);
        let (opened, opening) = oneshot::channel();
        let (progress, outcome) = watch::channel(VideoOutcome::default());
        let encode = move || encode(&options, first, opened, shots, &progress);
        std::thread::Builder::new().name("video".into()).spawn(encode).map_err(Error::internal)?;
        call.bound("the video's first frame", opening).await?.map_err(Error::internal)??;

        let stop = CancellationToken::new();
        let (flushes, asked) = mpsc::channel(MAX_WAITING_FLUSHES);
        let sampler = Sampler { desktop, encoder, zero, seen: Some(seen), repeat_due: Duration::ZERO };
        tokio::spawn(sampler.run(period, asked, stop.clone()));
        Ok(Self { started_at, flushes, stop: stop.drop_guard(), outcome })
    }
}

#[async_trait]
impl Video for ScreenVideo {
    fn started_at(&self) -> Timestamp {
        self.started_at
    }

    async fn flush(&self) {
        let (done, flushed) = oneshot::channel();
        let flush = async {
            self.flushes.send(done).await.ok()?;
            flushed.await.ok()
        };
        timeout(FLUSH_LIMIT, flush).await.ok();
    }

    async fn ended(&self) {
        self.outcome.clone().wait_for(|_| false).await.ok();
    }

    async fn finish(&self) -> VideoOutcome {
        self.stop.token().cancel();
        let is_late = timeout(FINISH_LIMIT, self.ended()).await.is_err();
        let mut outcome = self.outcome.borrow().clone();
        if is_late {
            outcome.cut_short.get_or_insert_with(|| Code::Timeout.error("Timed out waiting for the video's end."));
        }
        outcome
    }
}

/// The screen at one moment, on its way to the encoder.
struct Shot {
    time: Duration,
    /// None if nothing changed, or the X server is away.
    pixels: Option<Pixels>,
    flush: bool,
    /// Gets the time at which the encoder wants a shot even of a still screen.
    encoded: oneshot::Sender<Duration>,
}

/// Decides when to take a picture.
struct Sampler {
    desktop: Arc<Desktop>,
    encoder: mpsc::Sender<Shot>,
    zero: Instant,
    seen: Option<Look>,
    repeat_due: Duration,
}

impl Sampler {
    async fn run(
        mut self,
        period: Duration,
        mut flushes: mpsc::Receiver<oneshot::Sender<()>>,
        stop: CancellationToken,
    ) {
        let mut ticks = interval_at(self.zero + period, period);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut waiting = Vec::new();
        while !self.encoder.is_closed() {
            let is_last = tokio::select! {
                biased;
                () = stop.cancelled() => true,
                1.. = flushes.recv_many(&mut waiting, MAX_WAITING_FLUSHES) => false,
                _ = ticks.tick() => false,
            };
            self.shoot(is_last || !waiting.is_empty()).await;
            for done in waiting.drain(..) {
                done.send(()).ok();
            }
            if is_last {
                return;
            }
        }
    }

    async fn shoot(&mut self, flush: bool) {
        // The last drawing may not have been reported yet.
        self.seen.take_if(|_| flush);
        // While the X server is away, the last picture stays.
        let pixels = self.picture_if_changed().await.ok().flatten();
        let time = self.zero.elapsed();
        if pixels.is_some() || flush || time >= self.repeat_due {
            let (encoded, repeat_due) = oneshot::channel();
            self.encoder.send(Shot { time, pixels, flush, encoded }).await.ok();
            self.repeat_due = repeat_due.await.unwrap_or_default();
        }
    }

    async fn picture_if_changed(&mut self) -> Result<Option<Pixels>> {
        let call = Call::detached(CAPTURE_LIMIT);
        let screen = self.desktop.screen(&call).await?;
        let look = Some(screen.look(&call).await?);
        if look == self.seen {
            return Ok(None);
        }
        let pixels = screen.video_frame(&call).await?;
        self.seen = look;
        Ok(Some(pixels))
    }
}

/// The encoder's thread. It finishes the file when the shots end, however they do.
fn encode(
    options: &VideoOptions,
    first: Pixels,
    opened: oneshot::Sender<Result<()>>,
    mut shots: mpsc::Receiver<Shot>,
    progress: &watch::Sender<VideoOutcome>,
) {
    let format = match options.format {
        VideoFormat::Webm => Format::Webm,
        VideoFormat::Mp4 => Format::Mp4,
    };
    let started = Recording::start(&options.file, format, options.fps, options.max_bytes, &first);
    drop(first);
    opened.send(started.as_ref().map(drop).map_err(Error::clone)).ok();
    let Ok(mut recording) = started else { return };
    // Only now, so that a busy machine doesn't hold up the start, which a call waits for.
    recorder::lower_thread_priority();
    let report = |duration, cut_short| {
        progress.send_replace(VideoOutcome { duration, cut_short });
    };
    let mut encode_all = || {
        while let Some(shot) = shots.blocking_recv() {
            recording.advance(shot.time, shot.pixels.as_ref())?;
            if shot.flush {
                recording.flush(shot.time)?;
            }
            report(shot.time, None);
            shot.encoded.send(recording.repeat_due()).ok();
        }
        Ok(())
    };
    let encoded = encode_all();
    let (duration, finished) = recording.finish();
    report(duration, encoded.and(finished).err());
}
