//! The X11 desktop: input, pictures, windows and accessibility, all in this process.

mod a11y;
mod activity;
mod capture;
mod clipboard;
mod connection;
mod driver;
mod inject;
mod input;
mod java_tabs;
mod keymap;
mod manage;
mod monitors;
mod person;
mod pulse;
mod resize;
mod screen;
mod settle;
mod stack;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use host::{Display, Host};
use model::{Call, Error, KeyDenylist, Result};
use parking_lot::Mutex;

pub use a11y::Accessibles;
pub use person::PersonDid;
pub use resize::set_screen_size;
pub use screen::{Look, Screen};

/// Hands out the current connection to the X server, which is made anew after each restart.
pub struct Desktop {
    host: Arc<Host>,
    denylist: Arc<KeyDenylist>,
    connected: Mutex<Option<Screen>>,
    /// Held by the connecting thread, so that a frozen server costs one thread and not one a call.
    connecting: Arc<tokio::sync::Mutex<()>>,
    pub accessibles: Arc<Accessibles>,
}

impl Desktop {
    pub fn new(host: Arc<Host>, denylist: Arc<KeyDenylist>) -> Arc<Self> {
        let accessibles = Arc::new(Accessibles::new(host.clone()));
        Arc::new(Self { host, denylist, connected: Mutex::default(), connecting: Arc::default(), accessibles })
    }

    /// The connection, if one is open.
    pub fn current(&self) -> Option<Screen> {
        self.connected.lock().clone().filter(Screen::is_alive)
    }

    fn display(&self) -> Result<Display> {
        self.host.display().borrow().clone().ok_or_else(|| Error::unavailable("xServer"))
    }

    pub async fn screen(self: &Arc<Self>, call: &Call) -> Result<Screen> {
        if let Some(screen) = self.current() {
            return Ok(screen);
        }
        let display = self.display()?;
        let turn = call.bound("the X server", self.connecting.clone().lock_owned()).await?;
        let desktop = self.clone();
        let (done, connected) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || {
            let connect = || Screen::connect(&display, desktop.denylist.clone(), desktop.accessibles.clone());
            let screen = desktop.current().map_or_else(connect, Ok);
            *desktop.connected.lock() = screen.as_ref().ok().cloned();
            drop(turn);
            done.send(screen).ok();
        });
        call.bound("the X server", connected).await?.map_err(Error::internal)?
    }

    /// Leaves an attached desktop's keyboard as it was found.
    pub async fn shut_down(&self) {
        if let Some(screen) = self.current() {
            screen.0.input.run(&Call::detached(Duration::from_secs(1)), |input| input.return_keycodes()).await.ok();
        }
    }
}
