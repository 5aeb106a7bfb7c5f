//! Keeping the desktop to a list of hosts. A proxy decides by name, and a packet filter can close every other way.

mod blocked;
mod packet_log;
pub(crate) mod proxy;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, ensure};
use model::{AllowedHosts, Blocked, Code, Result};
use parking_lot::Mutex;
use tokio::net::TcpSocket;
use tokio::time::Instant;

use self::blocked::BlockedLog;
pub use self::packet_log::{LOG_GROUP, PacketLog};
use self::proxy::Upstream;
use crate::config::Config;
use crate::programs;
use crate::user::User;

pub struct Network {
    setting: Option<Arc<AllowedHosts>>,
    /// What the running desktop is kept to.
    current: Mutex<Option<Arc<AllowedHosts>>>,
    /// A lease's list. Programs learn of the proxy when they start, so it waits for the desktop's next start.
    of_lease: Mutex<Option<Arc<AllowedHosts>>>,
    is_enforced: bool,
    /// Or why the proxy of the settings can't be chained to.
    upstream: Result<Option<Upstream>, String>,
    port: u16,
    /// Bound and never listening, so that the proxy's port is given to nobody else while the proxy is down.
    _reserved: TcpSocket,
    blocked: Arc<BlockedLog>,
}

impl Network {
    pub(crate) fn new(config: &mut Config, user: &User) -> anyhow::Result<Self> {
        let reserved = TcpSocket::new_v4()?;
        reserved.set_reuseaddr(true)?;
        reserved.bind(([127, 0, 0, 1], 0).into()).context("could not reserve a port for the proxy")?;
        let setting = config.allow_hosts.clone().map(Arc::new);
        let network = Self {
            current: setting.clone().into(),
            setting,
            of_lease: Mutex::default(),
            is_enforced: config.packet_log.is_some(),
            upstream: Upstream::of(config),
            port: reserved.local_addr()?.port(),
            _reserved: reserved,
            blocked: Arc::default(),
        };
        if let Some(log) = config.packet_log.take() {
            ensure!(
                user.separate,
                "enforce_hosts: the desktop needs a user of its own, since the firewall rules match by user"
            );
            network.blocked.follow(log.0, packet_log::reader())?;
        }
        if network.has_proxy() {
            network.check_limitable().context("allow_hosts")?;
        }
        Ok(network)
    }

    /// The list of the settings.
    pub fn setting(&self) -> Option<&AllowedHosts> {
        self.setting.as_deref()
    }

    /// `None` if the desktop may reach any host.
    pub fn allowed_hosts(&self) -> Option<Arc<AllowedHosts>> {
        self.current.lock().clone()
    }

    /// Whether the desktop's user can connect only to loopback, and so can't go around the proxy.
    pub fn is_enforced(&self) -> bool {
        self.is_enforced
    }

    pub fn check_limitable(&self) -> Result<()> {
        let disabled = |cause: &str| Code::Disabled.error(format!("This machine can't limit hosts: {cause}."));
        programs::find(proxy::PROGRAM)
            .ok_or_else(|| disabled("Privoxy is missing").remedy("Run: sudo apt-get install privoxy"))?;
        self.upstream.as_ref().map(drop).map_err(|cause| disabled(cause))
    }

    /// It holds from the next reset, or from the start.
    pub fn set_hosts_of_lease(&self, hosts: Option<AllowedHosts>) {
        *self.of_lease.lock() = hosts.map(Arc::new);
    }

    /// For when nothing of the desktop runs.
    pub(crate) fn start_afresh(&self) {
        *self.current.lock() = self.of_lease.lock().clone().or(self.setting.clone());
        self.blocked.clear();
    }

    pub(crate) fn has_proxy(&self) -> bool {
        self.is_enforced || self.current.lock().is_some()
    }

    /// Each that was last tried after `moment`, once.
    pub fn blocked_since(&self, moment: Instant) -> Vec<Blocked> {
        self.blocked.since(moment)
    }

    pub async fn next_blocked(&self) {
        self.blocked.next().await;
    }

    /// Sends programs to the proxy, in place of any other that `variables` name.
    pub(crate) fn set_variables(&self, variables: &mut BTreeMap<String, std::ffi::OsString>) {
        if !self.has_proxy() {
            return;
        }
        let proxy = format!("http://127.0.0.1:{}", self.port);
        let direct = "localhost,.localhost,127.0.0.1,::1".to_owned();
        let all = [("http_proxy", &proxy), ("https_proxy", &proxy), ("all_proxy", &proxy), ("no_proxy", &direct)];
        for (name, value) in all {
            variables.extend([name.to_owned(), name.to_uppercase()].map(|name| (name, value.into())));
        }
        // Java reads none of those, and Node.js only when it is told to.
        let java = variables.entry("JAVA_TOOL_OPTIONS".into()).or_default();
        for scheme in ["http", "https"] {
            java.push(format!(" -D{scheme}.proxyHost=127.0.0.1 -D{scheme}.proxyPort={}", self.port));
        }
        variables.insert("NODE_USE_ENV_PROXY".into(), "1".into());
    }

    pub(crate) fn browser_flags(&self) -> Vec<String> {
        if !self.has_proxy() {
            return Vec::new();
        }
        vec![
            format!("--proxy-server=http://127.0.0.1:{}", self.port),
            // Chromium's own exceptions include link-local addresses, where clouds serve their credentials.
            "--proxy-bypass-list=<-loopback>;localhost;*.localhost;127.0.0.0/8;[::1]".into(),
            "--webrtc-ip-handling-policy=disable_non_proxied_udp".into(),
        ]
    }
}
