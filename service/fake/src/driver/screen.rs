//! One run of the X server.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use model::driver::{Authorized, Checkpoint, Screen, Surface, Watch, WindowChange};
use model::{
    BrowserEnding, Call, Code, Error, Held, Input, Monitor, Pixels, Point, Rect, Result, Size, Stack, Target, Window,
};
use tokio::time::Instant;

use super::answers::is_window_frozen;
use super::inject::Injector;
use super::picture;
use super::watch::{FakeWatch, Watched};
use crate::events::EventKind;
use crate::state::State;
use crate::windows::{SCREEN_SIZE, monitors};
use crate::world::World;

const MAX_BURST: usize = 128;

pub(super) struct FakeScreen {
    world: World,
    pid: u32,
    held: Arc<Held>,
}

impl FakeScreen {
    pub fn current(world: &World) -> Arc<dyn Screen> {
        world.read(|state| {
            Arc::new(Self { world: world.clone(), pid: state.x_server_pid, held: state.screen_held.clone() })
        })
    }

    /// A request whose call is over never starts.
    fn check(&self, call: &Call) -> Result<()> {
        call.check("the X server")?;
        self.check_running()
    }

    fn injector(&self) -> Injector<'_> {
        Injector { world: &self.world, tab: None, held: &self.held }
    }

    fn check_running(&self) -> Result<()> {
        if self.world.read(|state| state.x_server_pid == self.pid) {
            Ok(())
        } else {
            Err(Error::unavailable("xServer"))
        }
    }

    fn read<T>(&self, call: &Call, read: impl FnOnce(&State) -> T) -> Result<T> {
        self.check(call)?;
        Ok(self.world.read(read))
    }

    /// Logs `kind` in the window, and then makes the change.
    fn change(&self, call: &Call, window: &Window, kind: EventKind, change: impl FnOnce(&mut State)) -> Result<()> {
        self.check(call)?;
        self.world.change(|state| {
            state.log(kind, Target::Desktop, Some(state.form_in(window.xid)), None);
            change(state);
        });
        Ok(())
    }
}

fn took_no_focus(window: &Window) -> Error {
    Code::NotActionable
        .error(format!("The {window} did not take the focus."))
        .remedy("Another window or an open menu may hold it. Take a screenshot, and close that.")
}

#[async_trait]
impl Surface for FakeScreen {
    async fn size(&self, call: &Call) -> Result<Size> {
        self.read(call, |_| SCREEN_SIZE)
    }

    async fn pointer(&self, call: &Call) -> Result<Point> {
        self.read(call, |state| state.seats.get(&None).map(|seat| seat.pointer).unwrap_or_default())
    }

    async fn send(&self, call: &Authorized, inputs: &[Input]) -> Result<()> {
        if inputs.is_empty() {
            return Ok(());
        }
        self.check(call)?;
        self.injector().send(call, inputs).await?;
        self.check_running()
    }

    async fn type_text(&self, call: &Authorized, text: &[char], between_bursts: &dyn Checkpoint) -> Result<()> {
        // The Enter that ends a line is a burst of its own.
        let has_closing_enter = matches!(text, [.., last, '\n'] if *last != '\n');
        let (line, enter) = text.split_at(text.len() - usize::from(has_closing_enter));
        for (index, burst) in line.chunks(MAX_BURST).chain(enter.chunks(1)).enumerate() {
            // The real driver stays one burst ahead of the application.
            if index > 1 {
                self.catch_up(call).await?;
            }
            if index > 0 {
                between_bursts.check().await?;
            }
            self.check(call)?;
            self.held.admit_text(burst)?;
            self.injector().type_burst(call, burst).await;
            self.check_running()?;
        }
        Ok(())
    }

    async fn catch_up(&self, call: &Call) -> Result<()> {
        if let Some(window) = self.stack(call).await?.focused() {
            self.ping(call, window).await?;
        }
        Ok(())
    }

    fn held(&self) -> &Held {
        &self.held
    }

    async fn watch(&self, call: &Call, near: Option<Point>) -> Result<Box<dyn Watch>> {
        let receiver = self.read(call, |state| match near {
            Some(point) => state.windows.at(point).map(|window| window.xid),
            None => state.windows.focused().map(|window| window.xid),
        })?;
        Ok(FakeWatch::start(&self.world, Watched::Window(receiver)))
    }

    fn next_change(&self, limit: Duration) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        self.world.next_change(limit)
    }
}

#[async_trait]
impl Screen for FakeScreen {
    async fn stack(&self, call: &Call) -> Result<Stack> {
        self.read(call, State::stack)
    }

    async fn layout(&self, call: &Call) -> Result<(Size, Vec<Monitor>)> {
        self.read(call, |_| (SCREEN_SIZE, monitors()))
    }

    async fn has_process_at(&self, call: &Call, point: Point, pid: u32) -> Result<bool> {
        self.read(call, |state| state.windows.at(point).is_some_and(|window| window.pid == pid))
    }

    fn activations(&self) -> u64 {
        self.world.read(|state| state.windows.activations())
    }

    async fn capture(&self, call: &Call, area: Rect, _with_cursor: bool) -> Result<Pixels> {
        self.read(call, |state| picture::of_screen(state, area))
    }

    /// Every change counts as a drawing of the whole screen.
    fn has_drawn_since(&self, moment: Instant, _area: Rect) -> bool {
        self.world.read(|state| state.last_drawn >= Some(moment))
    }

    async fn watch_window(&self, call: &Call, xid: u32) -> Result<Box<dyn Watch>> {
        self.check(call)?;
        Ok(FakeWatch::start(&self.world, Watched::Window(Some(xid))))
    }

    /// This window manager holds no press back.
    async fn let_clicks_arrive(&self, call: &Call) -> Result<()> {
        call.bound("the window manager", async {}).await
    }

    async fn ping(&self, call: &Call, window: &Window) -> Result<bool> {
        if self.read(call, |state| is_window_frozen(state, window.xid))? {
            let pong = self.world.wait_until(|state| !is_window_frozen(state, window.xid));
            call.bound(&format!("the {window} to read its input"), pong).await?;
        }
        Ok(true)
    }

    async fn activate(&self, call: &Authorized, window: &Window) -> Result<Window> {
        let in_front = |stack: Stack| {
            let front = stack.windows().next().filter(|front| front.focused)?;
            stack.belongs_to(front, window.xid).then(|| front.clone())
        };
        if let Some(front) = in_front(self.stack(call).await?) {
            return Ok(front);
        }
        self.change(call, window, EventKind::Activated, |state| state.windows.activate(window.xid))?;
        in_front(self.stack(call).await?).ok_or_else(|| took_no_focus(window))
    }

    async fn focus_without_raising(&self, call: &Authorized, window: &Window) -> Result<()> {
        if !self.stack(call).await?.is_showing(window.xid) {
            return Err(took_no_focus(window));
        }
        self.change(call, window, EventKind::Focused, |state| state.windows.focus(window.xid))
    }

    async fn change_window(&self, call: &Authorized, window: &Window, change: WindowChange) -> Result<()> {
        self.change(call, window, EventKind::WindowChanged(change), |state| match change {
            // It is the application that closes a window.
            WindowChange::Close if is_window_frozen(state, window.xid) => {}
            WindowChange::Close if state.form_in(window.xid) != window.xid => state.end_browser(BrowserEnding::Closed),
            _ => state.windows.change(window.xid, change),
        })?;
        call.note_sent();
        Ok(())
    }

    async fn resize(&self, _: &Authorized, _: Option<Size>) -> Result<Size> {
        Err(model::Code::Unsupported.error("The fake screen has one size."))
    }

    async fn read_clipboard(&self, call: &Authorized) -> Result<String> {
        self.read(call, |state| state.clipboard.clone())
    }

    async fn write_clipboard(&self, call: &Authorized, text: &str) -> Result<()> {
        self.check(call)?;
        self.world.change(|state| {
            state.clipboard = text.into();
            state.log(EventKind::ClipboardWritten(text.into()), Target::Desktop, None, None);
        });
        Ok(())
    }
}
