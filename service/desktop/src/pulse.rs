//! Questions that a working X server or window manager always answers, and that disturb no act.

use std::sync::Arc;
use std::time::Duration;

use host::Display;
use model::{Call, Error, Result};
use tokio::sync::oneshot;
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt as _, EventMask, WindowClass, WindowWrapper};

use crate::Desktop;
use crate::connection::{X, XResult};

const RECHECK: Duration = Duration::from_millis(10);

impl Desktop {
    pub async fn ask_the_server(self: &Arc<Self>, call: &Call) -> Result<()> {
        // While one client grabs the server, it reads no other's requests. A new connection wakes it all the same.
        let socket = format!("@/tmp/.X11-unix/X{}", &self.display()?.name[1..]);
        call.bound("the X server", self.host.user.connect(socket)).await?.ok();
        self.screen(call).await?.size(call).await.map(drop)
    }

    /// On a connection of its own, since acts count the window manager's answers on theirs.
    pub async fn ask_the_manager(&self, call: &Call) -> Result<()> {
        let display = self.display()?;
        let (done, answered) = oneshot::channel();
        std::thread::spawn(move || {
            let outcome = ask_for_frame_extents(&display, || done.is_closed());
            done.send(outcome.map_err(|fault| fault.0)).ok();
        });
        call.bound("the window manager", answered).await?.map_err(Error::internal)?
    }
}

fn ask_for_frame_extents(display: &Display, is_given_up: impl Fn() -> bool) -> XResult<()> {
    let x = X::connect(display)?;
    let class = WindowClass::INPUT_OUTPUT;
    let plain = Default::default();
    let unmapped = WindowWrapper::create_window(&x.conn, 0, x.root, 0, 0, 1, 1, 0, class, 0, &plain)?;
    let question = ClientMessageEvent::new(32, unmapped.window(), x.atoms._NET_REQUEST_FRAME_EXTENTS, [0; 5]);
    x.conn.send_event(false, x.root, EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY, question)?;
    while x.property(unmapped.window(), x.atoms._NET_FRAME_EXTENTS)?.reply().is_none() && !is_given_up() {
        std::thread::sleep(RECHECK);
    }
    Ok(())
}
