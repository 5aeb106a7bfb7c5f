//! Minimizing, maximizing, moving and closing windows.

use std::sync::Arc;
use std::time::Duration;

use model::driver::{Authorized, Screen, WindowChange};
use model::{Code, Rect, Result, Stack, Window};
use protocol::args::MoveWindow;

use crate::act::{ActContext, Done, Recipient};
use crate::read::Output;
use crate::read::windows::window_named;
use crate::reply::Reply;
use crate::waiter::await_windows;

/// How long the window manager may take to show a change.
const CHANGE_LIMIT: Duration = Duration::from_secs(1);
const CLOSE_LIMIT: Duration = Duration::from_secs(3);

/// A window that the act may change.
struct Arranged {
    /// As it was last seen.
    window: Window,
    /// The windows before the act.
    before: Stack,
    screen: Arc<dyn Screen>,
    call: Authorized,
}

impl Arranged {
    /// The request's window, or the one in front.
    async fn of_request(act: &mut ActContext<'_>) -> Result<Self> {
        let before = act.stack().await?;
        let none = || {
            Code::NoMatch
                .error("No window is in front.")
                .remedy("Name a window in the window field. The windows action lists them.")
        };
        let window = match &act.request.window {
            Some(name) => window_named(&before, name)?,
            None => before.front().cloned().ok_or_else(none)?,
        };
        let call = act.authorize(Recipient::Window(&before, &window)).await?;
        Ok(Self { window, before, screen: act.screen().await?, call })
    }

    async fn look_again(&mut self) -> Result<()> {
        let now = self.screen.stack(&self.call).await?.window(self.window.xid).cloned();
        self.window = now.ok_or_else(|| {
            Code::NoMatch
                .error(format!("The {} has closed.", self.window))
                .remedy("List the open windows with the windows action.")
        })?;
        Ok(())
    }

    /// Returns whether `is_done` came to hold in time.
    async fn change(&mut self, change: WindowChange, is_done: impl Fn(&Window) -> bool) -> Result<bool> {
        self.screen.change_window(&self.call, &self.window, change).await?;
        let xid = self.window.xid;
        let done = |stack: &Stack| stack.window(xid).is_none_or(&is_done).then_some(());
        await_windows(&self.call, &self.screen, CHANGE_LIMIT, done).await?;
        self.look_again().await?;
        Ok(is_done(&self.window))
    }

    async fn unminimize(&mut self) -> Result<()> {
        if self.window.minimized {
            self.screen.activate(&self.call, &self.window).await?;
            self.look_again().await?;
        }
        Ok(())
    }

    /// `state` is a word such as "minimized".
    fn report(self, act: &mut ActContext, is_done: bool, state: &str) -> Result<Done<(String, Window)>> {
        let window = self.window;
        if is_done {
            return Ok(Done::confirmed((format!("The {window} is {state}: {}.", window.bounds), window)));
        }
        let error = Code::NotActionable
            .error(format!("The {window} can't be {state}."))
            .remedy("The application may not allow it. If it shows a dialog, close that and try again.");
        act.attach(window);
        Err(error)
    }
}

pub(super) async fn minimize_window(act: &mut ActContext<'_>) -> Result<Done<(String, Window)>> {
    let mut arranged = Arranged::of_request(act).await?;
    let is_done = arranged.change(WindowChange::Minimize, |window| window.minimized).await?;
    arranged.report(act, is_done, "minimized")
}

pub(super) async fn maximize_window(act: &mut ActContext<'_>) -> Result<Done<(String, Window)>> {
    let mut arranged = Arranged::of_request(act).await?;
    arranged.unminimize().await?;
    let is_done = arranged.change(WindowChange::Maximize(true), |window| window.maximized).await?;
    arranged.report(act, is_done, "maximized")
}

pub(super) async fn restore_window(act: &mut ActContext<'_>) -> Result<Done<(String, Window)>> {
    let mut arranged = Arranged::of_request(act).await?;
    let is_done = if arranged.window.minimized {
        arranged.unminimize().await.map(|()| true)?
    } else {
        arranged.change(WindowChange::Maximize(false), |window| !window.maximized).await?
    };
    arranged.report(act, is_done, "restored")
}

pub(super) async fn move_window(act: &mut ActContext<'_>, to: &MoveWindow) -> Result<Done<(String, Window)>> {
    let mut arranged = Arranged::of_request(act).await?;
    let place = |now: Rect| {
        Rect::new(
            to.x.unwrap_or(now.x),
            to.y.unwrap_or(now.y),
            to.width.unwrap_or(now.width),
            to.height.unwrap_or(now.height),
        )
    };
    let size = arranged.before.size;
    let asked = place(arranged.window.bounds);
    if !asked.overlaps(size.into()) {
        let field = if asked.right() > 0 && asked.x < size.width { "y" } else { "x" };
        let message = format!("{field}: {asked} is off the screen of {size}.");
        return Err(Code::OutOfBounds
            .error(message)
            .remedy("Choose x and y so that part of the window is on the screen.")
            .detail("field", field));
    }
    arranged.unminimize().await?;
    if arranged.window.maximized {
        arranged.change(WindowChange::Maximize(false), |window| !window.maximized).await?;
        // A window that draws its own frame changes that now, and says so a moment later.
        arranged.screen.ping(&act.call.within(CHANGE_LIMIT), &arranged.window).await.ok();
        arranged.look_again().await?;
    }
    let from = arranged.window.bounds;
    let wanted = place(from);
    arranged.change(WindowChange::Move(wanted), |now| now.bounds == wanted || now.bounds != from).await?;
    if arranged.window.bounds != wanted {
        act.note(format!("{wanted} was asked for. The application or the window manager has limits of its own."));
    }
    arranged.report(act, true, "placed")
}

/// Whether a window or a tab has closed.
pub(super) struct Closed(pub bool);

impl Output for Closed {
    fn write(self, reply: &mut Reply) {
        reply.report.closed = Some(self.0);
    }
}

pub(super) async fn close_window(act: &mut ActContext<'_>) -> Result<Done<((String, Closed), Option<Window>)>> {
    let Arranged { window, before, screen, call } = Arranged::of_request(act).await?;
    screen.change_window(&call, &window, WindowChange::Close).await?;
    let answer = |stack: &Stack| {
        if stack.window(window.xid).is_none() {
            return Some((format!("Closed {window}."), Closed(true)));
        }
        let is_its_question =
            |other: &&Window| before.window(other.xid).is_none() && stack.belongs_to(other, window.xid);
        let question = stack.windows().find(is_its_question)?;
        Some((format!("The {window} is still open, and shows the {question}."), Closed(false)))
    };
    let answer = await_windows(&call, &screen, CLOSE_LIMIT, answer).await?;
    let answer =
        answer.unwrap_or_else(|| (format!("The {window} was asked to close, and is still open."), Closed(false)));
    Ok(Done::confirmed((answer, screen.stack(&call).await?.window(window.xid).cloned())))
}
