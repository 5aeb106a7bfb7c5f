//! Which step keeps what pages and applications report.
//!
//! A step takes what has come when it ends. What comes between steps is added to the one before. Nothing is taken while
//! another act runs, since a password is only known for one once the act that typed it is over.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use model::{ActivityLog, LogEntry, LogList};
use protocol::history::{Status, Step, StepKind};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};

use super::masking::StepSecrets;
use super::secret_times::SecretTimes;
use super::store::JournalStore;
use crate::context::Context;

/// A page that keeps logging has its step stored again this often.
const AMEND_INTERVAL: Duration = Duration::from_secs(1);

/// Whether the rules let a session read the application that an entry is from.
pub(crate) type MayRead = Box<dyn Fn(&Context, &LogEntry) -> bool + Send + Sync>;

pub(super) struct StepLogs {
    activity: Arc<ActivityLog>,
    store: Arc<dyn JournalStore>,
    may_read: MayRead,
    open_steps: AtomicUsize,
    open_acts: AtomicUsize,
    latest: Mutex<Option<Latest>>,
    secret_times: parking_lot::Mutex<SecretTimes>,
}

/// The step that gets what comes between steps.
struct Latest {
    step: Step,
    context: Context,
    secrets: StepSecrets,
}

/// A step that is running, and may get logs.
pub(super) struct Listener {
    logs: Arc<StepLogs>,
    context: Context,
    /// Whether it has the input lock when it runs.
    pub is_act: bool,
    has_taken: bool,
}

impl StepLogs {
    pub fn new(activity: Arc<ActivityLog>, store: Arc<dyn JournalStore>, may_read: MayRead) -> Arc<Self> {
        Arc::new(Self {
            activity,
            store,
            may_read,
            open_steps: 0.into(),
            open_acts: 0.into(),
            latest: Mutex::default(),
            secret_times: Default::default(),
        })
    }

    /// Never returns.
    pub async fn amend_between_steps(self: Arc<Self>) {
        loop {
            self.activity.added().await;
            sleep(AMEND_INTERVAL).await;
            if self.open_steps.load(SeqCst) == 0 {
                self.amend_latest().await;
            }
        }
    }

    pub async fn listen(self: &Arc<Self>, context: &Context, is_act: bool) -> Listener {
        // What has come during a wait that still runs is left to that.
        if self.open_steps.load(SeqCst) == 0 {
            self.amend_latest().await;
        }
        self.secret_times.lock().end();
        self.open_steps.fetch_add(1, SeqCst);
        self.open_acts.fetch_add(is_act.into(), SeqCst);
        // The step outlives its reply here, and must not keep that reply's pictures counted.
        let context = Context { pictures: context.pictures.another(), ..context.clone() };
        Listener { logs: self.clone(), context, is_act, has_taken: false }
    }

    /// Those that the session's steps could keep.
    pub fn errors_since(&self, context: &Context, moment: Instant) -> Vec<LogEntry> {
        let readable = self.activity.errors_since(moment).into_iter().filter(|entry| (self.may_read)(context, entry));
        readable.filter_map(|entry| self.secret_times.lock().screen(entry)).collect()
    }

    /// Stores all that has happened so far.
    pub async fn catch_up(&self) {
        self.activity.await_expected().await;
        if self.open_acts.load(SeqCst) == 0 {
            self.amend_latest().await;
        }
    }

    /// No step of that session, or with `None` of any, gets more.
    pub async fn forget(&self, session: Option<&str>) {
        self.latest.lock().await.take_if(|latest| session.is_none_or(|id| id == latest.step.session));
    }

    async fn amend_latest(&self) {
        let news = self.activity.take();
        if news.entries.is_empty() {
            return;
        }
        if let Some(Latest { step, context, secrets }) = &mut *self.latest.lock().await
            && self.add(step, news, context, secrets)
            && let Err(error) = self.store.amend_step(step).await
        {
            tracing::warn!(%error, "could not add to a step's logs");
        }
    }

    /// Returns whether the step has gained an entry.
    fn add(&self, step: &mut Step, news: LogList, context: &Context, secrets: &StepSecrets) -> bool {
        let dropped = step.dropped_logs.unwrap_or(0) + news.dropped;
        let mut list = LogList { entries: step.logs.take().unwrap_or_default(), dropped };
        let mut has_gained = false;
        for entry in news.entries.into_iter().filter(|entry| (self.may_read)(context, entry)) {
            let Some(mut entry) = self.secret_times.lock().screen(entry) else {
                list.dropped += 1;
                continue;
            };
            secrets.mask_texts(entry.texts_mut());
            has_gained |= list.add(entry);
        }
        step.logs = Some(list.entries).filter(|entries| !entries.is_empty());
        step.dropped_logs = Some(list.dropped).filter(|dropped| *dropped > 0);
        has_gained
    }
}

impl Listener {
    pub fn note_secret_entered(&self, step: &Step) {
        self.logs.secret_times.lock().begin(&step.started_at);
    }

    /// For a step that is over. `own` are entries that only it has.
    pub async fn fill(&mut self, step: &mut Step, secrets: &StepSecrets, own: Vec<LogEntry>) {
        let logs = &self.logs;
        let is_of_this_token = |latest: &Latest| latest.context.caller.account() == self.context.caller.account();
        self.has_taken = if step.status == Status::Refused {
            false
        } else if self.is_act {
            true
        } else {
            // Another token's look at the machine takes nothing away from the one that works on it.
            let works = step.kind != StepKind::Action || logs.latest.lock().await.as_ref().is_none_or(is_of_this_token);
            works && logs.open_acts.load(SeqCst) == 0
        };
        let mut news = if self.has_taken { logs.activity.take() } else { LogList::default() };
        news.entries.extend(own);
        logs.add(step, news, &self.context, secrets);
    }

    /// For a step that has been stored.
    pub async fn linger(self, step: Step, secrets: StepSecrets) {
        // A batch's last step is the one that later entries belong to.
        if self.has_taken && !step.request["steps"].is_array() {
            *self.logs.latest.lock().await = Some(Latest { step, context: self.context.clone(), secrets });
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.logs.open_steps.fetch_sub(1, SeqCst);
        self.logs.open_acts.fetch_sub(self.is_act.into(), SeqCst);
    }
}
