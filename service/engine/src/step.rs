//! One action while it runs.

use std::time::{Duration, Instant};

use chromium::{Mark, Tab};
use desktop::Screen;
use model::text::counted;
use model::{Call, Code, Error, Point, Result, Surface, Target, Watch};
use protocol::history::Hit;
use protocol::live::Note;
use protocol::report::{NodeInfo, Via};
use protocol::{Access, Action, Limits, Request};

use crate::actions::background::Scene;
use crate::actions::windows::window_named;
use crate::people::App;
use crate::tree::refs::Source;
use crate::{Context, Engine, Reply};

const USUAL_TIMEOUT_MS: u64 = 10_000;
const LOAD_TIMEOUT_MS: u64 = 30_000;
const USUAL_SETTLE_MS: u64 = 300;
const USUAL_WAIT_MS: u64 = 3000;
const LAST_BURST: Duration = Duration::from_millis(500);
/// Enough for text that is all borrowed keys, on a busy machine.
const TYPING_MS_PER_CHARACTER: u64 = 10;

/// Where an action takes place.
#[derive(Clone)]
pub(crate) enum Stage {
    Desktop(Screen),
    Page(Tab),
}

impl Stage {
    pub fn surface(&self) -> &dyn Surface {
        match self {
            Self::Desktop(screen) => screen,
            Self::Page(tab) => tab,
        }
    }
}

pub(crate) struct Step<'a> {
    pub engine: &'a Engine,
    pub context: &'a Context,
    pub request: &'a Request,
    pub target: Target,
    pub call: Call,
    pub reply: Reply,
    pub settle_limit: Duration,
    /// Chosen once, so that the whole step stays on one tab.
    pub stage: Option<Stage>,
    pub watch: Option<Box<dyn Watch>>,
    pub mark: Option<Mark>,
    /// The window that a background act goes to.
    pub acted_on: Option<u32>,
    /// The tree before the act, if it is wanted; `None` inside if it can't be read.
    pub before: Option<Option<Vec<NodeInfo>>>,
    /// The window that it is of, if that is not just the one in front.
    pub compared: Option<u32>,
    pub scene: Option<Scene>,
    /// The window that the element was found in, with which it has been brought to the front.
    pub raised: Option<u32>,
    /// Whether it changed something before there was anything to watch, as opening a tab does.
    pub has_changed_things: bool,
    /// The row that the last search found.
    pub last_found: Option<Hit>,
    /// Set while the last read of a tree went unanswered.
    pub silence: Option<Error>,
    /// The application that was in front before the wait for the input lock, if rules apply.
    pub front_on_arrival: Option<App>,
    /// Set for what is read on the side, which asks nobody for approval.
    pub only_looks: bool,
    pub has_looked_for_captcha: bool,
}

impl<'a> Step<'a> {
    pub fn new(engine: &'a Engine, context: &'a Context, request: &'a Request, whole: &Call) -> Self {
        let (limits, mut reply) = (&engine.config.limits, Reply::default());
        let settle_ms = match request.access() {
            Access::Read => 0,
            _ => reply.clamp(
                "settleMs",
                request.effect.settle_ms.unwrap_or(USUAL_SETTLE_MS.min(limits.max_settle_ms)),
                limits.max_settle_ms,
            ),
        };
        let cap = if request.is_batch() { limits.max_batch_ms } else { limits.max_timeout_ms };
        let timeout_ms = match request.common.timeout_ms {
            Some(asked) => reply.clamp("timeoutMs", asked, cap),
            None if request.is_batch() => cap,
            None => usual_timeout_ms(request, limits, longest_duration_ms(context, limits)) + settle_ms,
        };
        reply.report.ok = true;
        Self {
            engine,
            context,
            request,
            target: engine.target_of(context, request),
            call: whole.step(Duration::from_millis(timeout_ms)),
            reply,
            settle_limit: Duration::from_millis(settle_ms),
            stage: None,
            watch: None,
            mark: None,
            acted_on: None,
            before: None,
            compared: None,
            scene: None,
            raised: None,
            has_changed_things: false,
            last_found: None,
            silence: None,
            front_on_arrival: None,
            only_looks: false,
            has_looked_for_captcha: false,
        }
    }

    pub async fn run(mut self) -> Reply {
        let (started, action, is_act) = (Instant::now(), self.request.spec.name, self.request.access() != Access::Read);
        self.engine.tell_viewers(Note::Act { action, reads: !is_act });
        if self.request.access() == Access::Drive {
            self.engine.note_who_presses(self.context);
        }
        self.warn_of_the_default_target();
        let outcome = match self.call.check("its turn") {
            Ok(()) => self.perform().await,
            over => over,
        };
        self.only_looks = true;
        let restored = self.restore_scene().await;
        if let Err(error) = restored {
            self.reply.note(format!("The pointer and the windows could not be put back. {error}"));
        }
        match outcome {
            Ok(()) if is_act => self.conclude().await,
            Ok(()) => {}
            Err(error) if is_act && self.opened_a_dialog(&error) => {
                self.engine.release(|_, pressed| pressed >= started).await;
                self.conclude().await;
            }
            Err(error) if is_act => {
                self.let_input_finish(&error).await;
                // If it sent nothing, what went down meanwhile is a person's.
                self.engine.release(|_, pressed| pressed >= started && self.call.has_sent()).await;
                self.reply.error = Some(self.with_what_was_done(error));
            }
            Err(error) => self.reply.error = Some(error),
        }
        if is_act {
            self.engine.something_pressed.notify_one();
        }
        self.reply.error = self.reply.error.take().map(|error| self.engine.with_cause(error));
        self.note_restarts().await;
        self.mask_secret_in_reply();
        self.note_outcome().await;
        let code = self.reply.error.as_ref().map(|error| error.code);
        self.engine.tell_viewers(Note::Done { action, ok: code.is_none(), code });
        self.reply
    }

    /// A burst that was under way when the call ended still goes out. It has to be counted, and its keys let go.
    async fn let_input_finish(&self, error: &Error) {
        if let (Some(Stage::Desktop(screen)), Code::Aborted | Code::Timeout) = (&self.stage, error.code) {
            screen.pointer(&Call::detached(LAST_BURST)).await.ok();
        }
    }

    /// After `launch_app`, callers often forget that an action without `target` still goes to the browser.
    fn warn_of_the_default_target(&mut self) {
        let (request, session) = (self.request, &self.context.session);
        let is_unsaid = request.common.target.or(session.defaults().target).is_none()
            && request.reference().is_none()
            && request.frame().is_none();
        let has_no_place = matches!(&request.action, Action::ReleaseAll(_) | Action::Wait(_));
        let mut last = session.target_of_last_act.lock();
        if is_unsaid && !has_no_place && (self.target, *last) == (Target::Chromium, Some(Target::Desktop)) {
            self.reply.note("This is for the browser, as is any action without a target. For the desktop, send target: \"desktop\".");
        }
        if request.spec.access == Access::Drive {
            *last = Some(self.target);
        }
    }

    /// The input was all sent, and the page answered it with a dialog.
    fn opened_a_dialog(&self, error: &Error) -> bool {
        let is_cut_short = self.reply.report.typed.is_some_and(|wanted| self.call.typed() < wanted);
        error.code == Code::DialogOpen && self.call.has_sent() && !is_cut_short
    }

    /// Says what was done if it was, also when the page answered it with a dialog.
    pub fn account_for(&mut self, sent: Result<()>, via: Via, account: String) -> Result<()> {
        if sent.as_ref().map_or_else(|error| self.opened_a_dialog(error), |()| true) {
            self.reply.report.via = Some(via);
            self.reply.say(account);
        }
        sent
    }

    fn with_what_was_done(&mut self, error: Error) -> Error {
        let (has_sent, typed) = (self.call.has_sent(), self.call.typed());
        let error = match self.reply.report.typed.take() {
            Some(wanted) if typed > 0 => {
                self.reply.report.typed = Some(typed);
                error.also(format!("{typed} of {} had been sent.", counted(wanted, "character"))).detail("typed", typed)
            }
            _ if has_sent => error.also("The act had been sent, in whole or in part."),
            _ => error.also("No input was sent."),
        };
        error.detail("sent", has_sent)
    }

    pub fn limits(&self) -> &'a Limits {
        &self.engine.config.limits
    }

    /// A duration that the request asks for, within the cap.
    pub fn duration(&mut self, field: &str, asked: Option<u64>, usual_ms: u64) -> Duration {
        let cap = longest_duration_ms(self.context, self.limits());
        Duration::from_millis(self.reply.clamp(field, asked.unwrap_or(usual_ms.min(cap)), cap))
    }

    /// How long an element is awaited.
    pub fn patience(&mut self, wait_ms: Option<u64>) -> Duration {
        let asked = wait_ms.or(self.context.session.defaults().wait_ms);
        self.duration("waitMs", asked, USUAL_WAIT_MS)
    }

    pub async fn screen(&self) -> Result<Screen> {
        self.engine.desktop.screen(&self.call).await
    }

    pub fn tab(&mut self) -> Result<Tab> {
        if let Some(Stage::Page(tab)) = &self.stage {
            return Ok(tab.clone());
        }
        let tab = match self.request.reference().map(|reference| self.meaning_of(reference)).transpose()? {
            Some((_, Source::Tab(id))) if self.request.tab.as_ref().is_none_or(|named| *named == id) => {
                let tab = self.engine.chromium.running().and_then(|browser| browser.tab(Some(&id)));
                tab.map_err(|_| Code::StaleRef.error(format!("The ref is from the tab {id}, which has closed.")))?
            }
            _ => self.engine.chromium.running()?.tab(self.request.tab.as_deref())?,
        };
        self.stage = Some(Stage::Page(tab.clone()));
        Ok(tab)
    }

    pub async fn stage(&mut self) -> Result<Stage> {
        let stage = match self.target {
            Target::Desktop => Stage::Desktop(self.screen().await?),
            Target::Chromium => Stage::Page(self.tab()?),
        };
        Ok(self.stage.insert(stage).clone())
    }

    /// The stage, with the request's window or tab brought to the front.
    pub async fn stage_for_input(&mut self) -> Result<Stage> {
        let stage = self.stage().await?;
        match &stage {
            Stage::Desktop(screen) => {
                if let Some(name) = self.request.window.as_ref().filter(|_| !self.request.in_background) {
                    let stack = screen.stack(&self.call).await?;
                    let window = window_named(&stack, name)?;
                    self.gate_window(&stack, &window).await?;
                    screen.activate(&self.call, &window).await?;
                }
            }
            Stage::Page(tab) => {
                tab.check()?;
                if !tab.is_in_front() {
                    tab.bring_to_front(&self.call).await?;
                }
            }
        }
        Ok(stage)
    }

    /// Starts to observe. Call it just before the first input, which goes to `near` or else to the focus.
    pub async fn begin(&mut self, near: Option<Point>) -> Result<()> {
        let stage = self.stage().await?;
        self.gate_captcha(near).await?;
        self.note_scene(near).await;
        // A window that is covered changes no pixels, so only its tree can tell.
        let is_unseen = self.acted_on.is_some() && !self.settle_limit.is_zero();
        if self.before.is_none() && (self.request.effect.verify == Some(true) || is_unseen) {
            self.only_looks = true;
            self.before = Some(self.snapshot().await);
            self.only_looks = false;
        }
        if !self.settle_limit.is_zero() && self.watch.is_none() {
            self.watch = Some(match (&stage, self.acted_on) {
                (Stage::Desktop(screen), Some(xid)) => screen.watch_window(&self.call, xid).await?,
                _ => stage.surface().watch(&self.call, near).await?,
            });
        }
        if let Stage::Page(tab) = &stage {
            self.mark.get_or_insert_with(|| tab.mark());
        }
        if self.request.spec.access == Access::Drive && !self.call.has_sent() {
            self.check_for_a_person()
        } else {
            Ok(())
        }
    }
}

fn longest_duration_ms(context: &Context, limits: &Limits) -> u64 {
    limits.max_duration_ms.max(if context.is_vendors() { protocol::vendors::LONGEST_PAUSE_MS } else { 0 })
}

fn usual_timeout_ms(request: &Request, limits: &Limits, longest_duration_ms: u64) -> u64 {
    let capped = |asked: Option<u64>| asked.unwrap_or(0).min(longest_duration_ms);
    let waits: u64 = request.aims().iter().map(|(_, aim)| capped(aim.element.wait_ms)).sum();
    waits
        + match &request.action {
            Action::Navigate(_) | Action::NewTab(_) | Action::LaunchApp(_) => LOAD_TIMEOUT_MS,
            Action::Wait(wait) => {
                USUAL_TIMEOUT_MS + capped(wait.duration_ms.or(Some(crate::actions::wait::usual_wait_ms(wait))))
            }
            Action::Record(record) => {
                USUAL_TIMEOUT_MS + record.duration_ms.unwrap_or(crate::studio::USUAL_CLIP_MS).min(limits.max_record_ms)
            }
            Action::Move(glide) => USUAL_TIMEOUT_MS + capped(glide.duration_ms),
            Action::Drag(drag) => USUAL_TIMEOUT_MS + 2 * capped(drag.hold_ms) + 250 * request.aims().len() as u64,
            Action::Key(press) => {
                USUAL_TIMEOUT_MS
                    + u64::from(press.repeat.unwrap_or(1)) * (capped(press.hold_ms) + TYPING_MS_PER_CHARACTER)
            }
            Action::Type(typing) => {
                USUAL_TIMEOUT_MS
                    + typing.text.chars().count() as u64 * (typing.delay_ms.unwrap_or(0) + TYPING_MS_PER_CHARACTER)
            }
            _ => USUAL_TIMEOUT_MS,
        }
        .min(limits.max_timeout_ms)
}
