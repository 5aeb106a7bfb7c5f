//! An open session, which belongs to a token and owns the frames of the pictures that it was sent.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use journal::{Journal, OpenSession};
use model::{Frame, Result, Target};
use parking_lot::Mutex;
use protocol::history::SessionInfo;
use protocol::report::NodeInfo;
use protocol::resources::Defaults;
use tokio::sync::OnceCell;
use tokio::time::Instant;

use crate::people::Grants;
use crate::restarts::Restarts;
use crate::survey::Survey;
use crate::usage::Usage;

pub struct Session {
    pub id: String,
    pub(crate) owner: String,
    /// The one that a token has without asking, which never ends.
    pub(crate) is_default: bool,
    info: SessionInfo,
    /// A default session is stored with its first step.
    stored: OnceCell<()>,
    frames: Mutex<Frames>,
    most_frames: usize,
    /// What was last read, and its rows.
    last_read: Mutex<Option<(String, Vec<NodeInfo>)>>,
    /// When its last picture of the whole screen was taken, and that picture's name.
    pub(crate) last_still: Mutex<Option<(Instant, String)>>,
    pub(crate) target_of_last_act: Mutex<Option<Target>>,
    pub(crate) grants: Mutex<Grants>,
    last_action: Mutex<Option<Instant>>,
    pub(crate) survey: Mutex<Option<Arc<Survey>>>,
    pub(crate) surveying: tokio::sync::Mutex<()>,
    pub(crate) restarts: tokio::sync::Mutex<Restarts>,
    pub(crate) usage: Mutex<Usage>,
}

#[derive(Default)]
struct Frames {
    recent: VecDeque<Frame>,
    current: HashMap<Target, Frame>,
}

impl Session {
    pub(crate) fn new(
        OpenSession { owner, is_default, info }: OpenSession,
        is_stored: bool,
        most_frames: usize,
    ) -> Arc<Self> {
        let mut usage = Usage::default();
        usage.last_call = info.last_step_at.as_ref().filter(|_| !is_default).and_then(|time| time.parse().ok());
        Arc::new(Self {
            usage: usage.into(),
            restarts: Default::default(),
            id: info.id.clone(),
            owner,
            is_default,
            info,
            stored: OnceCell::new_with(is_stored.then_some(())),
            frames: Mutex::default(),
            most_frames,
            last_read: Mutex::default(),
            last_still: Mutex::default(),
            survey: Mutex::default(),
            grants: Mutex::default(),
            target_of_last_act: Mutex::default(),
            last_action: Mutex::default(),
            surveying: tokio::sync::Mutex::default(),
        })
    }

    pub(crate) async fn store(&self, journal: &Journal) -> Result<()> {
        let add = async || {
            journal
                .add_session(&OpenSession {
                    owner: self.owner.clone(),
                    is_default: self.is_default,
                    info: self.info.clone(),
                })
                .await
        };
        self.stored.get_or_try_init(add).await.copied()
    }

    pub(crate) async fn forget_the_desktop(&self) {
        *self.restarts.lock().await = Restarts::default();
        self.usage.lock().last_call = None;
        (*self.frames.lock(), *self.last_read.lock(), *self.last_still.lock()) = Default::default();
        (*self.survey.lock(), *self.grants.lock()) = Default::default();
    }

    pub(crate) fn note_work(&self) {
        *self.last_action.lock() = Some(Instant::now());
    }

    pub(crate) fn has_worked_within(&self, time: std::time::Duration) -> bool {
        self.last_action.lock().is_some_and(|then| then.elapsed() < time)
    }

    pub(crate) fn token_name(&self) -> &str {
        &self.info.token
    }

    pub(crate) fn is_recorded(&self) -> bool {
        self.info.record
    }

    pub(crate) fn defaults(&self) -> &Defaults {
        &self.info.defaults
    }

    pub(crate) fn current_frame(&self, target: Target) -> Option<Frame> {
        self.frames.lock().current.get(&target).cloned()
    }

    pub(crate) fn target_of_last_picture(&self) -> Option<Target> {
        self.frames.lock().recent.front().map(|frame| frame.anchor.target())
    }

    pub(crate) fn frame(&self, id: &str) -> Option<Frame> {
        let frames = self.frames.lock();
        frames.recent.iter().chain(frames.current.values()).find(|frame| frame.id == id).cloned()
    }

    /// Returns the last read's rows, if it was of the same `subject`.
    pub(crate) fn swap_last_read(&self, subject: String, rows: Vec<NodeInfo>) -> Option<Vec<NodeInfo>> {
        self.last_read
            .lock()
            .replace((subject.clone(), rows))
            .filter(|(earlier, _)| *earlier == subject)
            .map(|(_, rows)| rows)
    }

    /// Returns the frame that it replaces.
    pub(crate) fn remember(&self, frame: Frame, make_current: bool) -> Option<Frame> {
        let mut frames = self.frames.lock();
        frames.recent.push_front(frame.clone());
        frames.recent.truncate(self.most_frames);
        make_current.then(|| frames.current.insert(frame.anchor.target(), frame)).flatten()
    }
}
