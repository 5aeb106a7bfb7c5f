//! Minimizing, maximizing, moving and closing windows, and the clipboard.

use std::time::Duration;

use desktop::{Stack, WindowChange};
use model::text::counted;
use model::{Code, Rect, Result, Window};
use protocol::args::{MoveWindow, WriteClipboard};

use super::windows::window_named;
use crate::step::Step;

/// How long the window manager may take to show a change.
const CHANGE_LIMIT: Duration = Duration::from_millis(1000);
const CLOSE_LIMIT: Duration = Duration::from_secs(3);

impl Step<'_> {
    /// The request's window, or the one in front. Watching starts here.
    async fn window_to_change(&mut self) -> Result<Window> {
        let stack = self.managed_stack().await?;
        let window = match &self.request.window {
            Some(name) => window_named(&stack, name)?,
            None => stack
                .front()
                .cloned()
                .ok_or_else(|| Code::NoMatch.error("No window is in front.").remedy("Name one with window."))?,
        };
        self.gate_window(&stack, &window).await?;
        self.begin(None).await.map(|()| window)
    }

    /// The window once `is_done` holds, or as it is when the time is up.
    async fn change(&self, window: &Window, change: WindowChange, is_done: impl Fn(&Window) -> bool) -> Result<Window> {
        let screen = self.screen().await?;
        screen.change_window(&self.call, window, change).await?;
        let done = |stack: &Stack| stack.window(window.xid).is_none_or(&is_done).then_some(());
        screen.wait_for(&self.call.within(CHANGE_LIMIT), "the window manager", done).await.ok();
        let now = screen.stack(&self.call).await?.window(window.xid).cloned();
        now.ok_or_else(|| Code::NoMatch.error(format!("The {window} has closed.")))
    }

    fn report_window(&mut self, window: Window, is_done: bool, done: &str) -> Result<()> {
        self.reply.report.window = Some(window.clone());
        if !is_done {
            return Err(Code::NotActionable.error(format!("The {window} can't be {done}.")));
        }
        self.reply.say(format!("The {window} is {done}: {}.", window.bounds));
        Ok(())
    }

    pub(crate) async fn minimize_window(&mut self) -> Result<()> {
        let window = self.window_to_change().await?;
        let now = self.change(&window, WindowChange::Minimize, |window| window.minimized).await?;
        self.report_window(now.clone(), now.minimized, "minimized")
    }

    async fn shown(&self, window: Window) -> Result<Window> {
        if !window.minimized {
            return Ok(window);
        }
        let screen = self.screen().await?;
        screen.activate(&self.call, &window).await?;
        Ok(screen.stack(&self.call).await?.window(window.xid).cloned().unwrap_or(window))
    }

    pub(crate) async fn maximize_window(&mut self) -> Result<()> {
        let window = self.window_to_change().await?;
        let now =
            self.change(&self.shown(window).await?, WindowChange::Maximize(true), |window| window.maximized).await?;
        self.report_window(now.clone(), now.maximized, "maximized")
    }

    pub(crate) async fn restore_window(&mut self) -> Result<()> {
        let window = self.window_to_change().await?;
        if window.minimized {
            let now = self.shown(window).await?;
            return self.report_window(now, true, "restored");
        }
        let now = self.change(&window, WindowChange::Maximize(false), |window| !window.maximized).await?;
        self.report_window(now.clone(), !now.maximized, "restored")
    }

    pub(crate) async fn move_window(&mut self, to: &MoveWindow) -> Result<()> {
        let (window, size) = (self.window_to_change().await?, self.managed_stack().await?.size);
        let place = |now: Rect| {
            Rect::new(
                to.x.unwrap_or(now.x),
                to.y.unwrap_or(now.y),
                to.width.unwrap_or(now.width),
                to.height.unwrap_or(now.height),
            )
        };
        if !place(window.bounds).overlaps(size.into()) {
            let field = if (place(window.bounds).x..place(window.bounds).right()).any(|x| (0..size.width).contains(&x))
            {
                "y"
            } else {
                "x"
            };
            return Err(Code::OutOfBounds
                .error(format!("{field}: {} is off the screen of {size}.", place(window.bounds)))
                .detail("field", field));
        }
        let mut window = self.shown(window).await?;
        if window.maximized {
            self.change(&window, WindowChange::Maximize(false), |window| !window.maximized).await?;
            // A window that draws its own frame changes that now, and says so a moment later.
            self.screen().await?.ping(&self.call.within(CHANGE_LIMIT), &window).await.ok();
            window = self.managed_stack().await?.window(window.xid).cloned().unwrap_or(window);
        }
        let wanted = place(window.bounds);
        let now = self
            .change(&window, WindowChange::Move(wanted), |now| now.bounds == wanted || now.bounds != window.bounds)
            .await?;
        if now.bounds != wanted {
            self.reply
                .note(format!("{wanted} was asked for. The application or the window manager has limits of its own."));
        }
        self.report_window(now, true, "placed")
    }

    pub(crate) async fn close_window(&mut self) -> Result<()> {
        let (window, screen, before) =
            (self.window_to_change().await?, self.screen().await?, self.managed_stack().await?);
        screen.change_window(&self.call, &window, WindowChange::Close).await?;
        let outcome = |stack: &Stack| match stack.window(window.xid) {
            None => Some(None),
            Some(_) => stack
                .windows()
                .find(|other| before.window(other.xid).is_none() && stack.belongs_to(other, window.xid))
                .cloned()
                .map(Some),
        };
        let outcome = screen.wait_for(&self.call.within(CLOSE_LIMIT), "the window to close", outcome).await;
        self.reply.say(match &outcome {
            Ok(None) => format!("Closed {window}."),
            Ok(Some(question)) => format!("The {window} is still open, and shows the {question}."),
            Err(_) => format!("The {window} was asked to close, and is still open."),
        });
        self.reply.report.closed = Some(matches!(outcome, Ok(None)));
        self.reply.report.window = screen.stack(&self.call).await?.window(window.xid).cloned();
        Ok(())
    }

    pub(crate) async fn read_clipboard(&mut self) -> Result<()> {
        let text = self.screen().await?.read_clipboard(&self.call).await?;
        let text = self.page_of(&text);
        self.reply.say(if text.is_empty() { "(The clipboard has no text.)" } else { &text });
        self.reply.report.text = Some(text);
        Ok(())
    }

    pub(crate) async fn write_clipboard(&mut self, write: &WriteClipboard) -> Result<()> {
        self.begin(None).await?;
        self.screen().await?.write_clipboard(&self.call, &write.text).await?;
        self.reply.say(format!("Put {} on the clipboard.", counted(write.text.chars().count(), "character")));
        Ok(())
    }
}
