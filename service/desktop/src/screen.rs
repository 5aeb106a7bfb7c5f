//! The connections to one run of the X server, and the reads that they serve.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::Duration;

use host::Display;
use model::{Call, Code, Held, KeyDenylist, Monitor, Pixels, Point, Rect, Result, Size, Stack};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use crate::activity::{self, Activity};
use crate::capture::Capturer;
use crate::clipboard::Clipboard;
use crate::connection::{X, XResult};
use crate::inject::Injector;
use crate::input::LastClick;
use crate::monitors;
use crate::worker::Worker;
use crate::{Accessibles, resize, stack};

/// A title or state can change with no event on the root and nothing drawn.
const MAX_RECHECK_INTERVAL: Duration = Duration::from_millis(100);
/// Keeps a wait from spinning while a video plays.
const MIN_RECHECK_INTERVAL: Duration = Duration::from_millis(2);

#[derive(Clone)]
pub struct Screen(pub(crate) Arc<Connections>);

/// Stays equal for as long as the screen and the pointer look the same.
#[derive(Clone, Copy, PartialEq)]
pub struct Look {
    last_change: Instant,
    cursor: (Point, u32),
}

pub(crate) struct Connections {
    pub display: Display,
    pub input: Worker<Injector>,
    pub queries: Worker<X>,
    capturer: Worker<Capturer>,
    /// So that no screenshot waits behind a video's frame.
    video_capturer: Worker<Capturer>,
    pub clipboard: Clipboard,
    pub activity: watch::Receiver<Activity>,
    /// An unmapped window of ours.
    pub probe: u32,
    pub held: Arc<Held>,
    pub last_click: Mutex<Option<LastClick>>,
    /// How many presses and wheel clicks the window manager may still be holding back.
    pub presses_in_transit: watch::Sender<usize>,
    pub last_edit: Mutex<Option<Instant>>,
    pub pings: AtomicU32,
    /// How often keys were sent, and how many of those times an application is known to have handled.
    pub key_sends: AtomicU64,
    pub key_sends_handled: AtomicU64,
    /// The last Java control that a Tab failed to leave, such as a window's only one. It isn't waited for again.
    pub kept_a_tab: Mutex<Option<String>>,
    pub accessibles: Arc<Accessibles>,
}

impl Screen {
    pub(crate) fn connect(
        display: &Display,
        denylist: Arc<KeyDenylist>,
        accessibles: Arc<Accessibles>,
    ) -> Result<Self> {
        let held = Arc::new(Held::new(denylist));
        let connect = || -> XResult<_> {
            let (activity, probe) = activity::observe(X::connect(display)?)?;
            Ok(Connections {
                display: display.clone(),
                input: Worker::start("x-input", Injector::new(X::connect(display)?, held.clone())?)?,
                queries: Worker::start("x-queries", X::connect(display)?)?,
                capturer: Worker::start("x-capture", Capturer::new(X::connect(display)?)?)?,
                video_capturer: Worker::start("x-video", Capturer::new(X::connect(display)?)?)?,
                clipboard: Clipboard::start(X::connect(display)?)?,
                activity,
                probe,
                held: held.clone(),
                last_click: Mutex::default(),
                presses_in_transit: watch::Sender::default(),
                last_edit: Mutex::default(),
                pings: AtomicU32::default(),
                key_sends: AtomicU64::default(),
                key_sends_handled: AtomicU64::default(),
                kept_a_tab: Mutex::default(),
                accessibles,
            })
        };
        connect().map(|connections| Self(Arc::new(connections))).map_err(|fault| fault.0)
    }

    pub(crate) fn is_alive(&self) -> bool {
        let Connections { input, queries, capturer, activity, .. } = &*self.0;
        activity.has_changed().is_ok() && input.is_alive() && queries.is_alive() && capturer.is_alive()
    }

    pub async fn capture(&self, call: &Call, area: Rect, with_cursor: bool) -> Result<Pixels> {
        self.0.capturer.run(call, move |capturer| capturer.capture(area, with_cursor)).await
    }

    pub async fn fingerprint(&self, call: &Call, area: Rect) -> Result<u64> {
        self.0.capturer.run(call, move |capturer| Ok(picture::fingerprint(&capturer.capture(area, false)?))).await
    }

    /// Far cheaper than a picture. The pointer is asked for, since neither its moves nor its shapes are damage.
    pub async fn look(&self, call: &Call) -> Result<Look> {
        let cursor = self.0.video_capturer.run(call, |capturer| capturer.cursor()).await?;
        Ok(Look { last_change: self.0.activity.borrow().last_change(), cursor })
    }

    /// The whole screen, with the pointer.
    pub async fn video_frame(&self, call: &Call) -> Result<Pixels> {
        self.0.video_capturer.run(call, |capturer| capturer.capture_screen_with_cursor()).await
    }

    pub async fn stack(&self, call: &Call) -> Result<Stack> {
        self.0.queries.run(call, |x| stack::read(x)).await
    }

    pub(crate) async fn size(&self, call: &Call) -> Result<Size> {
        self.0.queries.run(call, |x| x.size()).await
    }

    /// The screen's size and its monitors, for those who need no windows.
    pub async fn layout(&self, call: &Call) -> Result<(Size, Vec<Monitor>)> {
        self.0.queries.run(call, |x| x.size().and_then(|size| Ok((size, monitors::read(x, size)?)))).await
    }

    pub(crate) async fn resize(&self, call: &Call, size: Option<Size>) -> Result<Size> {
        let attached =
            || Code::Disabled.error("deskhand is attached to an existing desktop, so it may not resize the screen.");
        let default = *self.0.display.default_size.as_ref().ok_or_else(attached)?.borrow();
        let size = size.unwrap_or(default);
        self.0.queries.run(call, move |x| resize::resize(x, size)).await?;
        call.note_sent();
        Ok(size)
    }

    pub(crate) async fn has_process_at(&self, call: &Call, point: Point, pid: u32) -> Result<bool> {
        self.0.queries.run(call, move |x| stack::has_process_at(x, point, pid)).await
    }

    /// Starts to listen at once. The future ends when anything is drawn or a window changes, or after `limit`.
    pub(crate) fn next_change(&self, limit: Duration) -> impl Future<Output = ()> + use<> {
        let mut activity = self.0.activity.clone();
        activity.mark_unchanged();
        async move { drop(timeout(limit, activity.changed()).await) }
    }

    /// Looks at the windows after each event until `found` gives something. `awaited` completes "waiting for …".
    pub(crate) async fn wait_for<T>(
        &self,
        call: &Call,
        awaited: &str,
        mut found: impl FnMut(&Stack) -> Option<T>,
    ) -> Result<T> {
        let search = async {
            loop {
                let change = self.next_change(MAX_RECHECK_INTERVAL);
                if let Some(value) = found(&self.stack(&Call::detached(call.remaining() + MAX_RECHECK_INTERVAL)).await?)
                {
                    return Ok(value);
                }
                change.await;
                sleep(MIN_RECHECK_INTERVAL).await;
            }
        };
        call.bound(awaited, search).await?
    }
}
