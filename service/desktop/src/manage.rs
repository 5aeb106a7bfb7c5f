//! Messages to the window manager and to windows, and waiting for their answers.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use model::driver::WindowChange;
use model::{Call, Code, Error, Result, Stack, Window};
use tokio::time::timeout;
use x11rb::protocol::xproto::{self, ClientMessageEvent, ConnectionExt as _, EventMask, InputFocus, MapState};

use crate::Screen;
use crate::connection::{X, XResult};

/// EWMH's mark for a request that a person made, which focus-stealing prevention lets through.
const FROM_A_PAGER: u32 = 2;
const FOCUS_LIMIT: Duration = Duration::from_secs(3);
const MANAGER_LIMIT: Duration = Duration::from_millis(500);
/// How often a wait for a ping's answer checks that the window is still there.
const PING_RECHECK: Duration = Duration::from_millis(15);

fn tell_manager(x: &X, window: xproto::Window, kind: xproto::Atom, data: [u32; 5]) -> XResult<()> {
    let mask = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
    x.conn.send_event(false, x.root, mask, ClientMessageEvent::new(32, window, kind, data))?;
    x.sync()
}

fn tell_window(x: &X, window: xproto::Window, protocol: xproto::Atom, mark: u32) -> XResult<()> {
    let message = ClientMessageEvent::new(32, window, x.atoms.WM_PROTOCOLS, [protocol, mark, window, 0, 0]);
    x.conn.send_event(false, window, EventMask::NO_EVENT, message)?;
    x.sync()
}

impl Screen {
    /// Asks the window manager, and returns once it has dealt with the request.
    pub(crate) async fn change_window(&self, call: &Call, window: &Window, change: WindowChange) -> Result<()> {
        const ICONIC: u32 = 3;
        /// Static gravity, so that the place is the client's own; all four fields; from a pager.
        const MOVE_FLAGS: u32 = 10 | 0b1111 << 8 | FROM_A_PAGER << 12;
        let Window { xid, bounds, client, .. } = *window;
        let request = move |x: &mut X| match change {
            WindowChange::Minimize => tell_manager(x, xid, x.atoms.WM_CHANGE_STATE, [ICONIC, 0, 0, 0, 0]),
            WindowChange::Maximize(is_on) => {
                let across = x.atoms._NET_WM_STATE_MAXIMIZED_HORZ;
                let down = x.atoms._NET_WM_STATE_MAXIMIZED_VERT;
                tell_manager(x, xid, x.atoms._NET_WM_STATE, [is_on.into(), across, down, FROM_A_PAGER, 0])
            }
            WindowChange::Move(to) => {
                let left = to.x + client.x - bounds.x;
                let top = to.y + client.y - bounds.y;
                let width = to.width + client.width - bounds.width;
                let height = to.height + client.height - bounds.height;
                let place = [MOVE_FLAGS, left as u32, top as u32, width.max(1) as u32, height.max(1) as u32];
                tell_manager(x, xid, x.atoms._NET_MOVERESIZE_WINDOW, place)
            }
            WindowChange::Close => tell_manager(x, xid, x.atoms._NET_CLOSE_WINDOW, [0, FROM_A_PAGER, 0, 0, 0]),
        };
        call.note_sent();
        self.0.queries.run(call, request).await?;
        self.sync_with_manager(call).await.map(drop)
    }

    /// Cuts the window's application off from the X server, which takes all its windows away.
    pub async fn disconnect(&self, call: &Call, window: &Window) -> Result<()> {
        let xid = window.xid;
        let kill = move |x: &mut X| {
            // It may have closed meanwhile.
            x.conn.kill_client(xid)?.ignore_error();
            x.sync()
        };
        self.0.queries.run(call, kill).await
    }

    /// Moves the keyboard's focus and nothing else.
    pub(crate) async fn focus_without_raising(&self, call: &Call, window: &Window) -> Result<()> {
        let xid = window.xid;
        let focus =
            move |x: &mut X| x.confirm(x.conn.set_input_focus(InputFocus::POINTER_ROOT, xid, x11rb::CURRENT_TIME)?);
        self.0.queries.run(call, focus).await?;
        let has_it = |stack: &Stack| stack.focused().filter(|focused| focused.xid == xid).map(drop);
        self.wait_for(&call.within(FOCUS_LIMIT), &format!("the {window} to take the focus"), has_it).await
    }

    /// Raises and focuses `window`, and returns the window that then has the focus: itself or its modal dialog.
    pub(crate) async fn activate(&self, call: &Call, window: &Window) -> Result<Window> {
        self.let_clicks_arrive(call).await?;
        let xid = window.xid;
        let stack = self.stack(call).await?;
        if !stack.has_manager {
            return Err(Error::unavailable("windowManager"));
        }
        let in_front = |stack: &Stack| {
            let front =
                stack.front().filter(|front| front.xid == xid || (front.is_modal && stack.belongs_to(front, xid)))?;
            stack.is_showing(front.xid).then(|| front.clone())
        };
        if let Some(front) = in_front(&stack).filter(|front| stack.windows().next() == Some(front)) {
            return Ok(front);
        }
        let request = move |x: &mut X| tell_manager(x, xid, x.atoms._NET_ACTIVE_WINDOW, [FROM_A_PAGER, 0, 0, 0, 0]);
        self.0.queries.run(call, request).await?;
        self.sync_with_manager(call).await?;
        self.wait_for(&call.within(FOCUS_LIMIT), "the focus", in_front).await.map_err(|error| match error.code {
            Code::Timeout if !call.remaining().is_zero() => Code::NotActionable
                .error(format!("The {window} did not take the focus."))
                .remedy("Another window or an open menu may hold it. Take a screenshot, and close that."),
            _ => error,
        })
    }

    /// The window manager takes each press first, one at a time. Keys sent meanwhile would overtake them, a move would
    /// shift their releases, and X would merge a further press of the button with the one before.
    pub(crate) async fn let_clicks_arrive(&self, call: &Call) -> Result<()> {
        let mut in_transit = self.0.presses_in_transit.subscribe();
        call.bound("the window manager", in_transit.wait_for(|presses| *presses == 0)).await.map(drop)
    }

    /// Follows presses that were just sent, on the side, so that the next input seldom has to wait.
    pub(crate) fn follow_presses(&self, count: usize) {
        self.0.presses_in_transit.send_modify(|presses| *presses += count);
        let screen = self.clone();
        tokio::spawn(async move {
            for _ in 0..count {
                if !screen.sync_with_manager(&Call::detached(2 * MANAGER_LIMIT)).await.unwrap_or(false) {
                    break;
                }
            }
            screen.0.presses_in_transit.send_modify(|presses| *presses -= count);
        });
    }

    /// Waits, briefly, until the window manager has handled what was sent before. Returns whether it did.
    pub(crate) async fn sync_with_manager(&self, call: &Call) -> Result<bool> {
        let probe = self.0.probe;
        let mut activity = self.0.activity.clone();
        let before = activity.borrow().manager_replies;
        let ask = move |x: &mut X| {
            let question = x.atoms._NET_REQUEST_FRAME_EXTENTS;
            let answers = x.property(x.root, x.atoms._NET_SUPPORTED)?.words().contains(&question);
            tell_manager(x, probe, question, [0; 5]).map(|()| answers)
        };
        if !self.0.queries.run(call, ask).await? {
            return Ok(false);
        }
        let answered = timeout(MANAGER_LIMIT, activity.wait_for(|activity| activity.manager_replies > before));
        Ok(call.bound("the window manager", answered).await?.is_ok())
    }

    /// Waits until the window's application has read all events sent before. False if the window takes no pings.
    pub(crate) async fn ping(&self, call: &Call, window: &Window) -> Result<bool> {
        let key_sends = self.0.key_sends.load(Relaxed);
        let Some(mark) = self.send_ping(call, window).await? else { return Ok(false) };
        self.await_pong(call, window, mark).await?;
        if key_sends > self.0.key_sends_handled.load(Relaxed) {
            self.0.accessibles.await_relayed_keys(call, window).await?;
            if window.focused {
                self.0.key_sends_handled.fetch_max(key_sends, Relaxed);
            }
        }
        Ok(true)
    }

    /// Returns the ping's mark, if the window takes pings.
    pub(crate) async fn send_ping(&self, call: &Call, window: &Window) -> Result<Option<u32>> {
        // The top bit keeps our marks apart from the times in the window manager's pings, for X's first 24 days.
        let xid = window.xid;
        let mark = self.0.pings.fetch_add(1, Relaxed) | 1 << 31;
        let send = move |x: &mut X| {
            let answers = x.property(xid, x.atoms.WM_PROTOCOLS)?.words().contains(&x.atoms._NET_WM_PING);
            if answers { tell_window(x, xid, x.atoms._NET_WM_PING, mark).map(|()| true) } else { Ok(false) }
        };
        Ok(self.0.queries.run(call, send).await?.then_some(mark))
    }

    pub(crate) async fn await_pong(&self, call: &Call, window: &Window, mark: u32) -> Result<()> {
        let xid = window.xid;
        let mut activity = self.0.activity.clone();
        let awaited = format!("the {window} to read its input");
        let is_gone = move |x: &mut X| {
            Ok(!x.conn.get_window_attributes(xid)?.reply().is_ok_and(|window| window.map_state == MapState::VIEWABLE))
        };
        loop {
            let answer = timeout(PING_RECHECK, activity.wait_for(|activity| activity.pongs.contains(&mark)));
            let answered = call.bound(&awaited, answer).await?.is_ok_and(|answer| answer.is_ok());
            call.check(&awaited).or_else(|error| if answered { Ok(()) } else { Err(error) })?;
            if answered || self.0.queries.run(call, is_gone).await? {
                return Ok(());
            }
        }
    }
}
