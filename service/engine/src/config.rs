//! What an engine is made from.

use std::sync::Arc;
use std::time::Duration;

use model::driver::{Browser, BrowserLauncher, Desktop, System, Tab};
use model::text::quote;
use model::{Call, Code, Error, KeyDenylist, Result, Target, Window};
use policy::rules::Rules;
use protocol::Limits;

pub struct Config {
    pub name: String,
    pub targets: Vec<Target>,
    pub limits: Limits,
    pub denylist: Arc<KeyDenylist>,
    pub hold_keys_across_calls: bool,
    pub rules: Rules,
    pub blocks_captchas: bool,
    /// The tokens of the settings, which the journal masks.
    pub tokens: Vec<String>,
    /// As Tesseract names them.
    pub ocr_languages: Vec<String>,
}

impl Config {
    /// Refuses a name that is another machine's.
    pub fn check_machine(&self, name: &str) -> Result<()> {
        if name.eq_ignore_ascii_case(&self.name) || name == "machine-user" {
            return Ok(());
        }
        let message = format!("There is no machine {} here: this is {}.", quote(name), quote(&self.name));
        Err(Code::UnknownMachine.error(message))
    }

    pub fn check_uri(&self, uri: Option<&str>) -> Result<()> {
        let Some(uri) = uri else { return Ok(()) };
        self.check_machine(uri.strip_suffix("://").ok_or_else(|| Error::invalid("uri", "must have the form NAME://"))?)
    }

    pub fn check_enabled(&self, target: Target) -> Result<()> {
        if self.targets.contains(&target) {
            return Ok(());
        }
        Err(Code::Disabled
            .error(format!("The {target} target is switched off on this machine."))
            .remedy("Tell the user that the setting targets leaves it out. Do not look for another way to use it."))
    }

    /// Refuses text that is too long to type.
    pub fn check_length(&self, field: &str, text: &str) -> Result<()> {
        let limit = self.limits.max_type_chars;
        if text.chars().count() as u64 > limit {
            return Err(Error::invalid(field, format!("must have at most {limit} characters")));
        }
        Ok(())
    }
}

#[derive(Clone)]
pub struct Drivers {
    pub desktop: Arc<dyn Desktop>,
    pub browser: Arc<dyn BrowserLauncher>,
    pub system: Arc<dyn System>,
}

impl Drivers {
    /// The browser, if `window` is one of its own.
    pub(crate) fn browser_of(&self, window: &Window) -> Option<Arc<dyn Browser>> {
        self.browser.running().ok().filter(|browser| window.pid == Some(browser.pid()))
    }

    pub(crate) fn front_tab(&self) -> Option<Arc<dyn Tab>> {
        self.browser.running().ok()?.tab(None).ok()
    }

    /// `None` also if the X server doesn't say within `limit`.
    pub(crate) async fn front_window(&self, limit: Duration) -> Option<Window> {
        self.desktop.current_screen()?.stack(&Call::detached(limit)).await.ok()?.front().cloned()
    }
}
