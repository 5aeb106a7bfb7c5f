//! Making the desktop what a lease asks for, and clean again afterwards.

use std::sync::Arc;

use engine::Context;
use host::OpenSnapshot;
use model::{AllowedHosts, Code, Error, Result, Size};
use protocol::cluster::NewLease;
use protocol::tokens::TokenInfo;

use crate::health::Health;
use crate::platform::Platform;
use crate::resets::Resets;

pub(crate) struct LeasedDesktop {
    platform: Arc<dyn Platform>,
    health: Arc<Health>,
    resets: Arc<Resets>,
}

/// What a lease asks of the desktop, checked against what this machine can do.
pub(super) struct Terms {
    pub snapshot: Option<OpenSnapshot>,
    pub hosts: Option<AllowedHosts>,
    pub screen: Option<Size>,
}

impl LeasedDesktop {
    pub fn new(platform: Arc<dyn Platform>, health: Arc<Health>, resets: Arc<Resets>) -> Self {
        Self { platform, health, resets }
    }

    pub(super) fn check_leasable(&self) -> Result<()> {
        self.platform.check_resettable()?;
        if self.platform.has_separate_user() {
            return Ok(());
        }
        Err(Code::Disabled
            .error("The desktop shares the service's user, so a lease's holder could read every token.")
            .remedy("Tell the user that leases need the setting user. Do not look for another way to get one."))
    }

    pub(super) async fn terms(&self, wanted: &NewLease) -> Result<Terms> {
        self.check_leasable()?;
        Ok(Terms {
            screen: wanted.screen.as_deref().map(|text| self.checked_screen(text)).transpose()?,
            hosts: wanted.allow_hosts.as_ref().map(|hosts| self.platform.check_hosts_of_lease(hosts)).transpose()?,
            snapshot: self.resets.open_snapshot(wanted.snapshot.as_deref()).await?,
        })
    }

    fn checked_screen(&self, text: &str) -> Result<Size> {
        let size = Size::of_screen(text).map_err(|problem| Error::invalid("screen", problem))?;
        let largest = self.platform.max_screen();
        if size.width > largest.width || size.height > largest.height {
            let error = Error::invalid("screen", format!("must be at most {largest}"));
            return Err(error.remedy("Ask for a smaller size, or raise the setting max_screen."));
        }
        Ok(size)
    }

    /// Resets it, unless it is as a reset would leave it.
    pub(super) async fn prepare(&self, context: &Context, Terms { snapshot, hosts, screen }: Terms) -> Result<()> {
        let is_ready = hosts.is_none() && self.resets.is_fresh(snapshot.as_ref());
        self.platform.set_hosts_of_lease(hosts);
        self.platform.set_screen_of_lease(screen);
        if is_ready && self.health.check_ready().await.is_ok() {
            return self.platform.restore_screen().await;
        }
        self.resets.reset_as_step(context, snapshot).await
    }

    /// For a lease that the service's last run made, before the desktop starts.
    pub(super) fn resume(&self, lease: &TokenInfo) -> Result<()> {
        // The settings may have become narrower. What they no longer allow is left out.
        if let Some(hosts) = &lease.allow_hosts {
            let fitting =
                hosts.iter().filter(|host| self.platform.check_hosts_of_lease(std::slice::from_ref(host)).is_ok());
            let hosts = self.platform.check_hosts_of_lease(&fitting.cloned().collect::<Vec<_>>())?;
            self.platform.set_hosts_of_lease(Some(hosts));
        }
        self.platform.set_screen_of_lease(lease.screen.and_then(|size| self.checked_screen(&size.to_string()).ok()));
        Ok(())
    }

    pub(super) fn note_possible_change(&self) {
        self.resets.note_possible_change();
    }

    /// The next reset goes back to the settings.
    pub(super) fn drop_terms(&self) {
        self.platform.set_hosts_of_lease(None);
        self.platform.set_screen_of_lease(None);
        self.resets.note_possible_change();
    }

    /// So that what the lease left goes even if the service stops before `renew` is done.
    pub(super) fn schedule_renewal(&self) {
        if let Err(error) = self.platform.schedule_reset() {
            tracing::warn!(%error, "could not note that a reset is due");
        }
    }

    /// Resets it, and warms its browser. After a failed reset, the next lease tries again.
    pub(super) async fn renew(&self, context: &Context) {
        if let Err(error) = self.resets.reset_as_step(context, None).await {
            tracing::warn!(%error, "could not reset after a lease");
        } else if let Err(error) = self.platform.warm_up_browser().await {
            tracing::warn!(%error, "could not warm the browser");
        }
    }
}
