//! The context of an act. Drivers change nothing without an `Authorized`, and an action gets one only from here.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

use model::driver::{Authorized, Element};
use model::{Call, Code, Point, Result, Stack, Window};
use policy::rules::App;
use policy::secret::Secret;
use protocol::Access;
use tokio::time::Instant;

use super::delivery::{Confirmed, Done, LastInput, Progress, decide};
use super::layout::SavedLayout;
use super::observation::Observation;
use crate::gate::captcha;
use crate::journal::Journalled;
use crate::read::preflight::refuse_captcha;
use crate::read::{Output, ReadContext};
use crate::surface::AnySurface;

const LAST_BURST_LIMIT: Duration = Duration::from_millis(500);

/// Who would get an act's input.
pub(crate) enum Recipient<'a> {
    /// What is under this point.
    Point(Point),
    /// The same with modifiers, which go to what has the focus. That may be another window.
    PointAndFocus(Point),
    Focus,
    /// An element, without the pointer, and its place if it is in view.
    Element(&'a dyn Element, Option<Point>),
    Window(&'a Stack, &'a Window),
    /// An application that is yet to start.
    App(App),
    Page,
    Clipboard,
}

/// What an act may need before there is anything to observe. None of it is the act's own input.
pub(crate) enum Setup<'a> {
    /// Raising or focusing a window.
    Window(&'a Stack, &'a Window),
    /// Starting the browser, or opening, closing, showing or scrolling a tab.
    Browser,
    /// Scrolling an element into view.
    Scroll(&'a dyn Element),
    /// Reading the clipboard.
    Clipboard,
    /// Resizing the screen, which counts as an act in the application in front.
    Screen,
}

/// It can do all that a `ReadContext` can.
pub(crate) struct ActContext<'a> {
    read: ReadContext<'a>,
    started: Instant,
    observation: Observation,
    progress: Progress,
    has_looked_for_a_captcha: bool,
    /// The window that the act's element was found in, which has to stay in front.
    raised: Option<u32>,
    /// What a background act has to put back.
    saved_layout: Option<SavedLayout>,
    /// The secret that it enters in an application.
    secret: Option<Arc<Secret>>,
}

impl<'a> ActContext<'a> {
    pub fn new(read: ReadContext<'a>, _: Journalled) -> Self {
        Self {
            read,
            started: Instant::now(),
            observation: Observation::default(),
            progress: Progress::default(),
            has_looked_for_a_captcha: false,
            raised: None,
            saved_layout: None,
            secret: None,
        }
    }

    /// Checks the rules and looks for a captcha, starts to observe, and last looks for a person at work.
    pub async fn authorize(&mut self, recipient: Recipient<'_>) -> Result<Authorized> {
        let near = match recipient {
            Recipient::Point(point) | Recipient::PointAndFocus(point) => Some(point),
            Recipient::Element(_, point) => point,
            _ => None,
        };
        let native_window = match recipient {
            Recipient::Element(element, _) => element.as_native().map(|native| native.window()),
            _ => None,
        };
        let takes_text = native_window.is_some() || matches!(recipient, Recipient::Focus);
        self.check_rules(recipient).await?;
        self.check_for_a_captcha(near).await?;
        self.observe(near).await?;
        if let Some(secret) = self.secret.as_ref().filter(|_| takes_text) {
            let stack = self.stack().await?;
            let window = native_window.map_or(stack.front(), |xid| stack.window(xid));
            secret.check_app(&window.map(|window| self.services.access.app_of(window)).unwrap_or_default())?;
        }
        self.grant()
    }

    /// From now on, text is authorized only for the applications that may get `secret`.
    pub fn keep_to_apps_of(&mut self, secret: Arc<Secret>) {
        self.secret = Some(secret);
    }

    pub async fn authorize_setup(&mut self, setup: Setup<'_>) -> Result<Authorized> {
        let recipient = match setup {
            Setup::Window(stack, window) => Recipient::Window(stack, window),
            Setup::Browser => Recipient::Page,
            Setup::Scroll(element) => Recipient::Element(element, None),
            Setup::Clipboard => Recipient::Clipboard,
            Setup::Screen => Recipient::Focus,
        };
        self.check_rules(recipient).await?;
        self.grant()
    }

    /// Once something has been sent, what seems to be a person may be its echo, and stopping would leave half an act.
    fn grant(&self) -> Result<Authorized> {
        if self.request.spec.access == Access::Drive && !self.call.has_sent() {
            self.services.control.check_for_a_person()?;
        }
        #[expect(clippy::disallowed_methods, reason = "this is where the gates end")]
        Ok(Authorized::assume(self.call.clone()))
    }

    /// Only the rules, for an act that must know of a refusal before it begins.
    pub async fn check_rules(&mut self, recipient: Recipient<'_>) -> Result<()> {
        let gate = self.gate();
        if !gate.is_active() {
            return Ok(());
        }
        let screen = match recipient {
            Recipient::Window(stack, window) => return gate.check_window(stack, window).await,
            Recipient::App(app) => return gate.check_app(app, None).await,
            Recipient::Page => return gate.check_browser().await,
            Recipient::Clipboard => return gate.check_clipboard().await,
            _ => match self.surface().await? {
                AnySurface::Page(_) => return gate.check_browser().await,
                AnySurface::Desktop(screen) => screen,
            },
        };
        match recipient {
            Recipient::Point(point) => gate.check_input(&self.call, &*screen, Some(point)).await,
            Recipient::PointAndFocus(point) => {
                gate.check_input(&self.call, &*screen, Some(point)).await?;
                gate.check_input(&self.call, &*screen, None).await
            }
            Recipient::Element(element, _) if let Some(native) = element.as_native() => {
                let stack = screen.stack(&self.call).await?;
                let window = stack.all().find(|window| window.xid == native.window());
                let window =
                    window.ok_or_else(|| Code::StaleRef.error(format!("The window of {native} has closed.")))?;
                gate.check_window(&stack, window).await
            }
            Recipient::Element(_, point) => gate.check_input(&self.call, &*screen, point).await,
            _ => gate.check_input(&self.call, &*screen, None).await,
        }
    }

    async fn check_for_a_captcha(&mut self, near: Option<Point>) -> Result<()> {
        if !captcha::may_answer_one(&self.request.action, self.target())
            || std::mem::replace(&mut self.has_looked_for_a_captcha, true)
        {
            return Ok(());
        }
        let surface = self.surface().await?;
        let window = self.observation.background_window();
        match captcha::in_the_way(&self.services.drivers, &self.call, &surface, window, near).await {
            Some(captcha) => refuse_captcha(self, captcha).await,
            None => Ok(()),
        }
    }

    /// Starts to observe the surface, unless that has begun.
    pub async fn observe(&mut self, near: Option<Point>) -> Result<()> {
        self.observation.start(&mut self.read, near).await
    }

    /// Waits for the application's answer to the input so far, for an act that then reads its result.
    pub async fn settle(&mut self) {
        self.observation.settle(&self.read).await;
    }

    /// Has this window observed in place of the one in front.
    pub fn aim_at_background_window(&mut self, xid: u32) {
        self.observation.follow_window(xid);
    }

    /// For a change that was made before there was anything to observe, as opening a tab is.
    pub fn note_unobserved_change(&mut self) {
        self.observation.note_change();
    }

    pub fn raised_window(&self) -> Option<u32> {
        self.raised
    }

    pub(super) fn set_raised_window(&mut self, xid: u32) {
        self.raised = Some(xid);
    }

    /// A background act is about to use the real pointer or focus, which will be put back.
    pub async fn save_layout(&mut self) -> Result<()> {
        if self.request.in_background && self.saved_layout.is_none() {
            self.saved_layout = Some(SavedLayout::of(&self.read).await?);
        }
        Ok(())
    }

    pub async fn restore_layout(&mut self) -> Result<()> {
        match self.saved_layout.take() {
            Some(layout) => layout.restore(&self.services.drivers).await,
            None => Ok(()),
        }
    }

    /// Sends the input that completes the act. `None` if the page answered it with a dialog.
    pub async fn deliver<T>(&mut self, input: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        let last = self.begin_last_input(None);
        let outcome = input.await;
        self.end_last_input(last, outcome)
    }

    /// The two halves of `deliver`, for input that needs this context. With `characters`, so many have to be typed.
    pub fn begin_last_input(&mut self, characters: Option<usize>) -> LastInput {
        self.progress.begin_last(&self.read.call, characters)
    }

    pub fn end_last_input<T>(&mut self, last: LastInput, outcome: Result<T>) -> Result<Option<T>> {
        self.progress.end_last(&self.read.call, last, outcome)
    }

    /// Decides whether the action has succeeded, and only then lets its output into the reply.
    pub fn finish(&mut self, outcome: Result<Done<impl Output>>) -> Result<()> {
        let is_confirmed = outcome.as_ref().is_ok_and(Done::is_confirmed);
        let output = decide(outcome, self.progress.delivery(&self.call))?;
        self.attach((output, Confirmed(is_confirmed)));
        Ok(())
    }

    /// Puts things back, and adds to a success what it changed, or to a failure what it had sent.
    pub async fn close(mut self, outcome: Result<()>) -> (ReadContext<'a>, Result<()>) {
        if let Err(error) = self.restore_layout().await {
            self.note(format!("The pointer and the windows could not be put back. {error}"));
        }
        let mut read = self.read.into_aside();
        let is_blocked = matches!(read.chosen_surface(), Some(AnySurface::Page(tab)) if tab.dialog().is_some());
        // A burst that was under way when the call ended still goes out. It has to be counted, and its keys let go.
        if let (Err(error), Some(AnySurface::Desktop(screen))) = (&outcome, read.chosen_surface())
            && matches!(error.code, Code::Aborted | Code::Timeout)
        {
            screen.pointer(&Call::detached(LAST_BURST_LIMIT)).await.ok();
        }
        // If it sent nothing, what went down meanwhile is a person's.
        if (outcome.is_err() || is_blocked) && read.call.has_sent() {
            read.services.held.release(|_, pressed| pressed >= self.started).await;
        }
        read.services.held.note_possible_press();
        let Err(error) = outcome else {
            self.observation.report(&mut read).await;
            return (read, Ok(()));
        };
        if error.code == Code::NotActionable && read.call.has_sent() {
            self.observation.report_reason(&mut read).await;
        }
        let (error, typed) = self.progress.explain(&read.call, error);
        read.attach(typed);
        (read, Err(error))
    }
}

impl<'a> Deref for ActContext<'a> {
    type Target = ReadContext<'a>;

    fn deref(&self) -> &Self::Target {
        &self.read
    }
}

impl DerefMut for ActContext<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.read
    }
}
