//! The traits through which the engine reaches a machine. `desktop` and `chromium` implement them, and so does `fake`.
//!
//! A method that only looks takes a [`Call`]. One that sends input or changes something takes an [`Authorized`].

mod browser;
mod desktop;
mod element;
mod native;
mod sheet;
mod surface;
mod system;

use std::ops::Deref;

pub use browser::{Browser, BrowserLauncher, KeystrokeLog, PageTreeOptions, Scroller, Tab};
pub use desktop::{Desktop, Focus, FocusMark, Screen, WindowChange, WindowTreeOptions};
pub use element::{DrawnPart, Element, ListOption, OptionList, PageElement};
pub use native::NativeElement;
pub use sheet::Sheet;
pub use surface::{ArrivalCheck, Checkpoint, SettleLimits, Settled, Surface, Watch};
pub use system::{InstalledApp, LaunchedApp, System};

use crate::Call;

/// A call that has passed the gates. Actions get one from the engine's `authorize`, so without it they don't compile.
#[derive(Clone, Debug)]
pub struct Authorized(Call);

impl Authorized {
    /// For the gates themselves, for a person's input and for letting go. The engine's `clippy.toml` forbids it elsewhere.
    pub fn assume(call: Call) -> Self {
        Self(call)
    }

    /// The same authorization on another clock, for undoing what a call that has run out of time began.
    pub fn for_cleanup(&self, limit: std::time::Duration) -> Self {
        Self(Call::detached(limit))
    }
}

impl Deref for Authorized {
    type Target = Call;

    fn deref(&self) -> &Call {
        &self.0
    }
}
