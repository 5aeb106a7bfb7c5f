//! Navigations to hosts that are not allowed. The proxy stops them, and this only says so.

use std::sync::Arc;
use std::time::Duration;

use model::{AllowedHosts, Call, Code, PageMark, Result};

use crate::config::Drivers;

const LOOK_LIMIT: Duration = Duration::from_millis(500);

/// Where the tabs were before an act.
pub(crate) struct Navigations {
    allowed: Arc<AllowedHosts>,
    marks: Vec<(String, PageMark)>,
}

impl Navigations {
    /// `None` if every host is allowed.
    pub fn watch(drivers: &Drivers) -> Option<Self> {
        let allowed = drivers.system.allowed_hosts()?;
        let tabs = drivers.browser.running().map(|browser| browser.open_tabs()).unwrap_or_default();
        Some(Self { allowed, marks: tabs.iter().map(|tab| (tab.id().into(), tab.mark())).collect() })
    }

    /// The act's `outcome`, unless it has taken a tab to a host that is not allowed, as by a link or a redirect.
    pub async fn judge(self, drivers: &Drivers, outcome: Result<()>) -> Result<()> {
        if outcome.as_ref().is_err_and(|error| error.code != Code::NavigationFailed) {
            return outcome;
        }
        let call = Call::detached(LOOK_LIMIT);
        for tab in drivers.browser.running().map(|browser| browser.open_tabs()).unwrap_or_default() {
            let mark = self.marks.iter().find(|(id, _)| id == tab.id());
            if mark.is_none_or(|(_, mark)| tab.effects_since(mark).navigated)
                && let Ok(info) = tab.info(&call).await
                && let Some(host) = self.allowed.denied_host(&info.url)
            {
                let sent =
                    format!("The input was sent and led to that host, so the tab {} has left its page.", info.id);
                return Err(self.allowed.refusal(&host).also(sent).detail("sent", true));
            }
        }
        outcome
    }
}
