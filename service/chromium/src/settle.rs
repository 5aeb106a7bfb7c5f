//! Waiting, after input, until the page has answered: its navigation, its prompt requests, and its updates.

use std::time::Duration;

use async_trait::async_trait;
use desktop::Screen;
use futures::future::join_all;
use model::driver::{SettleLimits, Settled, Watch};
use model::{Call, Notice, PageMark, Point, Rect, Result, WaitUntil};
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use crate::listeners::{hears_edits, hears_transitions};
use crate::script::Frame;
use crate::state::{State, TabState, WINDOW_LIMIT};
use crate::{Element, Tab, capture, effects, paint};

/// Chromium runs at most two frames ahead of the screen, so after three the last change is on it.
pub(crate) const STILL_FRAMES: u32 = 3;
/// How long a page that has not changed yet may take, for handlers on a short timer.
const FIRST_SIGN: Duration = Duration::from_millis(120);
/// A request that is open for longer is taken for a long poll. A short `settleMs` lowers it.
const MAX_PROMPT_REQUEST: Duration = Duration::from_secs(1);
/// One frame that is slow to answer doesn't hold the others up.
const ANSWER_LIMIT: Duration = Duration::from_millis(250);
/// Pixels further than this from the pointer don't count as a change.
const NEARBY: i32 = 400;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameActivity {
    is_busy: bool,
    mutated: bool,
    changed: bool,
    /// Whether the field that has the focus was edited.
    edited: bool,
    /// The page has nothing left to do: no task, timer that is due soon, animation or unanswered message.
    is_idle: bool,
    /// A colour or a control's part is in a CSS transition. That matters to pictures, and to a script that awaits it.
    is_in_transition: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Started {
    has_canvas: bool,
}

/// All frames together.
struct Look {
    has_moved: bool,
    is_idle: bool,
    is_in_transition: bool,
}

/// As `page/notices.js` gives it.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Noticed {
    Alert { text: String },
    Text { text: String },
    Validation { text: String, about: String },
    Panel { id: u64 },
}

pub(crate) struct PageWatch {
    tab: Tab,
    mark: PageMark,
    /// A canvas or a hover changes pixels and no nodes.
    pixels: Option<(Screen, Rect, u64)>,
    mutated: bool,
    changed: bool,
    edited: bool,
}

impl PageWatch {
    pub async fn start(tab: Tab, call: &Call, point: Option<Point>) -> Self {
        let mark = effects::mark(&tab);
        let mut watch = Self { mark, tab, pixels: None, mutated: false, changed: false, edited: false };
        let tab = &watch.tab;
        let soon = &call.within(ANSWER_LIMIT);
        let pixels = async |call: &Call| {
            let point = point.filter(|_| !paint::is_awaited(tab))?;
            let (screen, area) = capture::on_screen(tab, call, &capture::viewport(tab, call).await.ok()?).await?;
            let area = Rect::around(point, NEARBY).moved(area.x, area.y).intersection(area)?;
            Some((screen.clone(), area, screen.fingerprint(call, area).await.ok()?))
        };
        let start_each = tab.frames().into_iter().enumerate().map(|(index, frame)| {
            let point = point.filter(|_| index == 0);
            async move { frame.run::<Started>(soon, "watch", json!([point])).await }
        });
        let (mut before, started) = tokio::join!(pixels(soon), join_all(start_each));
        // Pixels that an earlier act has yet to paint would pass for a change. Only a canvas is worth the wait.
        if before.is_none() && point.is_some() && started.iter().flatten().any(|frame| frame.has_canvas) {
            paint::wait(&tab.browser, call).await;
            before = pixels(&call.within(ANSWER_LIMIT)).await;
        }
        watch.pixels = before;
        watch
    }

    /// Whether a page that the act asked for, in this tab or a new one, has yet to be readable.
    fn awaits_a_page(&self, state: &State) -> bool {
        let is_unread = |tab: &TabState| {
            let is_blocked = tab.dialog.is_some() || tab.has_crashed;
            !is_blocked && (tab.loading.pending.is_some() || tab.loading.reached < Some(WaitUntil::DomContentLoaded))
        };
        let own = state
            .tab(&self.tab.id)
            .filter(|tab| tab.loading.pending.is_some() || tab.loading.documents > self.mark.documents);
        let opened = state.tabs.iter().filter(|tab| tab.opened > self.mark.time);
        own.into_iter().chain(opened).any(is_unread)
    }

    fn awaits_an_answer(&self, prompt: Duration) -> bool {
        let state = self.tab.browser.0.state.borrow();
        let Some(tab) = state.tab(&self.tab.id) else { return false };
        let asked_for_window =
            tab.asked_for_window.is_some_and(|asked| asked > self.mark.time && asked.elapsed() < WINDOW_LIMIT);
        let has_window = state.tabs.iter().any(|tab| tab.opened > self.mark.time);
        let mut recent = tab
            .logs
            .requests
            .iter()
            .rev()
            .take_while(|it| it.started > self.mark.time && it.started.elapsed() < prompt);
        (asked_for_window && !has_window)
            || recent.any(|it| {
                it.entry.duration_ms.is_none() && !["eventsource", "media", "ping"].contains(&it.entry.kind.as_str())
            })
    }

    /// A request counts as open for at most `prompt`. Only with `may_be_done` does the page say whether it is idle.
    async fn look(&mut self, call: &Call, prompt: Duration, may_be_done: bool) -> Look {
        let call = &call.within(ANSWER_LIMIT);
        // A response that ends during the look may be handled after it.
        let was_waiting = self.awaits_an_answer(prompt);
        let each = self
            .tab
            .frames()
            .into_iter()
            .map(|frame| async move { frame.run::<FrameActivity>(call, "look", json!([may_be_done])).await });
        let looks = join_all(each).await;
        self.mutated |= looks.iter().flatten().any(|look| look.mutated);
        self.changed |= looks.iter().flatten().any(|look| look.changed);
        self.edited |= looks.iter().flatten().any(|look| look.edited);
        let is_in_transition = looks.iter().flatten().any(|look| look.is_in_transition);
        // Asked at every frame, so that the still frames are counted from the end of a transition that a script awaits.
        let is_waiting = self.awaits_an_answer(prompt)
            || looks.first().is_none_or(Result::is_err)
            || (is_in_transition && !matches!(hears_transitions(&self.tab, call).await, Ok(false)));
        let are_all_idle = looks.iter().all(|look| look.as_ref().is_ok_and(|look| look.is_idle));
        Look {
            has_moved: is_waiting || looks.iter().flatten().any(|look| look.is_busy),
            is_idle: are_all_idle && !is_waiting && !was_waiting,
            is_in_transition,
        }
    }

    fn has_a_new_document(&self) -> bool {
        self.tab.read(|tab| tab.loading.documents > self.mark.documents) == Some(true)
    }

    /// Whether an idle page has finished with the act. After a mere click, the browser itself may yet answer with a
    /// download or a prompt. A handler of an edit may have started work that no hook sees, and undo the edit later.
    async fn is_finished(&self, call: &Call, look: &Look) -> bool {
        if !look.is_idle {
            return false;
        }
        if self.has_a_new_document() {
            return self.tab.read(|tab| tab.loading.reached >= Some(WaitUntil::Load)) == Some(true);
        }
        let has_asked = self.tab.read(|tab| tab.logs.requests.back().is_some_and(|it| it.started > self.mark.time));
        self.edited
            && has_asked == Some(false)
            && !look.is_in_transition
            && matches!(hears_edits(&self.tab, &call.within(ANSWER_LIMIT)).await, Ok(false))
    }

    async fn wait_until_still(&mut self, call: &Call, limits: SettleLimits) -> Result<()> {
        let state = self.tab.browser.0.state.subscribe();
        let started = Instant::now();
        let for_a_page = call.within(limits.limit + limits.for_a_page);
        let prompt = MAX_PROMPT_REQUEST.min(limits.limit * 2 / 3);
        let mut bounded = call.within(limits.limit);
        let mut still_frames = 0;
        let mut has_moved = false;
        if limits.awaits_timers && !self.awaits_a_page(&state.borrow()) {
            let look = self.look(&bounded, prompt, true).await;
            if self.is_finished(&bounded, &look).await && !self.awaits_a_page(&state.borrow()) {
                paint::follow(&self.tab, bounded.remaining());
                return Ok(());
            }
            has_moved = look.has_moved;
        }
        loop {
            if self.awaits_a_page(&state.borrow()) {
                self.tab
                    .browser
                    .wait_for(&for_a_page, "the page", |state| (!self.awaits_a_page(state)).then_some(()))
                    .await?;
                bounded = for_a_page.within(limits.limit);
                still_frames = 0;
                self.mutated = true;
            }
            let framed = tokio::select! {
                framed = self.tab.next_frame(&bounded) => framed,
                _ = self.tab.browser.wait_for(&bounded, "", |state| self.awaits_a_page(state).then_some(())) => Ok(false),
            };
            if self.awaits_a_page(&state.borrow()) {
                continue;
            }
            let was_painted = framed?;
            if !was_painted {
                bounded.pause(Duration::from_millis(16)).await?;
            }
            let is_new = self.has_a_new_document();
            let look = self.look(&bounded, prompt, is_new || limits.awaits_timers).await;
            still_frames = if look.has_moved | std::mem::take(&mut has_moved) { 0 } else { still_frames + 1 };
            let has_answered = (self.mutated && !limits.awaits_timers) || is_new;
            let has_had_time = has_answered || started.elapsed() >= FIRST_SIGN.min(limits.limit / 2);
            let is_still = still_frames >= STILL_FRAMES && has_had_time;
            let is_done = is_still || self.is_finished(&bounded, &look).await;
            if !is_done || self.awaits_a_page(&state.borrow()) {
                continue;
            }
            if is_still && !look.is_in_transition {
                self.tab.update(|tab| tab.unpainted_since = tab.unpainted_since.filter(|_| !was_painted));
            } else {
                paint::follow(&self.tab, bounded.remaining());
            }
            return Ok(());
        }
    }

    /// Ends the watch in each frame.
    async fn notices(&self) -> Vec<Notice> {
        let frames = self.tab.frames();
        // A page that is blocked, or waits for the next one, would not answer.
        if self.tab.check().is_err() || self.tab.read(|tab| tab.loading.pending.is_some()) != Some(false) {
            frames.iter().for_each(|frame| frame.tell("dropWatch"));
            return Vec::new();
        }
        let call = &Call::detached(ANSWER_LIMIT);
        let in_frame = async |frame: Frame| {
            let noticed: Vec<Noticed> = frame.run(call, "stopWatching", json!([])).await.unwrap_or_default();
            let each = noticed.into_iter().map(|noticed| match noticed {
                Noticed::Alert { text } => Notice::Alert(text),
                Noticed::Text { text } => Notice::Text(text),
                Noticed::Validation { text, about } => Notice::Validation { field: about, message: text },
                Noticed::Panel { id } => Notice::Panel(Element::new(frame.clone(), id, "").key()),
            });
            each.collect::<Vec<_>>()
        };
        join_all(frames.into_iter().map(in_frame)).await.concat()
    }

    async fn pixels_changed(&self) -> Option<bool> {
        let (screen, area, before) = self.pixels.as_ref()?;
        Some(screen.fingerprint(&Call::detached(ANSWER_LIMIT), *area).await.ok()? != *before)
    }
}

#[async_trait]
impl Watch for PageWatch {
    async fn settle(mut self: Box<Self>, call: &Call, limits: SettleLimits) -> Settled {
        // A dialog or a closed tab is as settled as a page gets.
        let settled = self.wait_until_still(call, limits).await.is_ok() || self.tab.check().is_err();
        let notices = self.notices().await;
        let changed = self.changed
            || effects::effects_since(&self.tab, &self.mark).are_any()
            || self.pixels_changed().await == Some(true);
        Settled { changed, settled, notices }
    }
}
