//! An open session, and what the engine remembers of it from one call to the next.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use model::{Frame, Point, Result, Target};
use parking_lot::{Mutex, MutexGuard};
use protocol::Caller;
use protocol::history::SessionInfo;
use protocol::report::NodeInfo;
use protocol::resources::Defaults;
use tokio::sync::OnceCell;
use tokio::time::Instant;
use tree::Row;

pub struct Session {
    /// The id of its token.
    owner: String,
    is_default: bool,
    info: SessionInfo,
    /// A default session is stored with its first step.
    stored: OnceCell<()>,
    desktop: Mutex<DesktopMemory>,
    /// When its latest act began, and its target.
    last_act: Mutex<Option<(Instant, Target)>>,
    last_call: Mutex<Option<Instant>>,
    told_of_blocked_at: Mutex<Instant>,
    surveying: tokio::sync::Mutex<()>,
}

/// What a reset makes void.
#[derive(Default)]
struct DesktopMemory {
    /// Newest first.
    recent_frames: VecDeque<Frame>,
    current_frames: HashMap<Target, Frame>,
    /// What was last read, and its rows.
    last_read: Option<(String, Vec<NodeInfo>)>,
    /// When its last picture of the whole screen was taken, and that picture's name.
    last_still: Option<(Instant, String)>,
    survey: Option<Arc<Survey>>,
}

/// The tree as it was after a recorded session's last picture, or its last act on pixels.
pub(crate) struct Survey {
    pub at: Instant,
    pub rows: Vec<Row>,
    /// Where the rows' top left corner is on the screen, if that is known.
    pub origin: Option<Point>,
    pub window: u32,
}

impl Session {
    /// `is_stored` says that the journal has it already.
    pub fn new(owner: String, is_default: bool, info: SessionInfo, is_stored: bool) -> Arc<Self> {
        Arc::new(Self {
            owner,
            is_default,
            info,
            stored: OnceCell::new_with(is_stored.then_some(())),
            desktop: Mutex::default(),
            last_act: Mutex::default(),
            last_call: Mutex::default(),
            told_of_blocked_at: Mutex::new(Instant::now()),
            surveying: tokio::sync::Mutex::default(),
        })
    }

    pub fn id(&self) -> &str {
        &self.info.id
    }

    pub fn owner(&self) -> &str {
        &self.owner
    }

    /// Whether it is the one that a token has without asking, which never ends.
    pub fn is_default(&self) -> bool {
        self.is_default
    }

    /// As it was when the session was opened or loaded.
    pub fn info(&self) -> &SessionInfo {
        &self.info
    }

    /// Its token without any feature, for a step that the machine adds to it.
    pub(crate) fn as_caller(&self) -> Caller {
        Caller { id: self.owner.clone(), name: self.info.token.clone(), features: Vec::new(), lease: None }
    }

    pub fn is_recorded(&self) -> bool {
        self.info.record
    }

    pub(crate) fn defaults(&self) -> &Defaults {
        &self.info.defaults
    }

    /// Runs `store` unless an earlier one has succeeded.
    pub(crate) async fn store_once(&self, store: impl Future<Output = Result<()>>) -> Result<()> {
        self.stored.get_or_try_init(|| store).await.copied()
    }

    pub fn forget_the_desktop(&self) {
        *self.desktop.lock() = DesktopMemory::default();
    }

    pub fn note_call(&self) {
        *self.last_call.lock() = Some(Instant::now());
    }

    pub fn has_called_within(&self, time: Duration) -> bool {
        self.last_call.lock().is_some_and(|then| then.elapsed() < time)
    }

    pub(crate) fn told_of_blocked_at(&self) -> MutexGuard<'_, Instant> {
        self.told_of_blocked_at.lock()
    }

    pub(crate) fn target_of_last_act(&self) -> Option<Target> {
        self.last_act.lock().map(|(_, target)| target)
    }

    pub(crate) fn start_of_last_act(&self) -> Option<Instant> {
        self.last_act.lock().map(|(start, _)| start)
    }

    pub(crate) fn note_act(&self, target: Target) {
        *self.last_act.lock() = Some((Instant::now(), target));
    }

    pub(crate) fn current_frame(&self, target: Target) -> Option<Frame> {
        self.desktop.lock().current_frames.get(&target).cloned()
    }

    pub(crate) fn target_of_last_picture(&self) -> Option<Target> {
        self.desktop.lock().recent_frames.front().map(|frame| frame.anchor.target())
    }

    pub(crate) fn frame(&self, id: &str) -> Option<Frame> {
        let memory = self.desktop.lock();
        memory.recent_frames.iter().chain(memory.current_frames.values()).find(|frame| frame.id == id).cloned()
    }

    /// Returns the current frame that it replaces.
    pub(crate) fn add_frame(&self, frame: Frame, make_current: bool, max_frames: usize) -> Option<Frame> {
        let mut memory = self.desktop.lock();
        memory.recent_frames.push_front(frame.clone());
        memory.recent_frames.truncate(max_frames);
        make_current.then(|| memory.current_frames.insert(frame.anchor.target(), frame)).flatten()
    }

    /// Undoes `add_frame`, which returned `replaced`.
    pub(crate) fn withdraw_frame(&self, id: &str, replaced: Option<Frame>) {
        let DesktopMemory { recent_frames, current_frames, .. } = &mut *self.desktop.lock();
        recent_frames.retain(|frame| frame.id != id);
        if current_frames.extract_if(|_, frame| frame.id == id).count() > 0 {
            current_frames.extend(replaced.map(|frame| (frame.anchor.target(), frame)));
        }
    }

    /// Returns the last read's rows, if it was of the same `subject`.
    pub(crate) fn swap_last_read(&self, subject: String, rows: Vec<NodeInfo>) -> Option<Vec<NodeInfo>> {
        let earlier = self.desktop.lock().last_read.replace((subject.clone(), rows));
        earlier.filter(|(earlier, _)| *earlier == subject).map(|(_, rows)| rows)
    }

    pub(crate) fn last_still(&self) -> Option<(Instant, String)> {
        self.desktop.lock().last_still.clone()
    }

    pub(crate) fn set_last_still(&self, taken: Instant, name: String) {
        self.desktop.lock().last_still = Some((taken, name));
    }

    pub(crate) fn survey(&self) -> Option<Arc<Survey>> {
        self.desktop.lock().survey.clone()
    }

    /// Does nothing while another survey is being read.
    pub(crate) async fn renew_survey(&self, read: impl Future<Output = Option<Survey>>) {
        let Ok(_only_one) = self.surveying.try_lock() else { return };
        let survey = read.await.map(Arc::new);
        self.desktop.lock().survey = survey;
    }
}
