//! The settings of the desktop and its browser.

use std::path::PathBuf;
use std::time::Duration;

use model::{AllowedHosts, Size};

use crate::network::PacketLog;

pub struct Config {
    pub data: PathBuf,
    /// A running display to attach to, in place of starting a desktop.
    pub display: Option<String>,
    pub screen: Size,
    /// The largest that `resize` can make it. Each side is at least that of `screen`.
    pub max_screen: Size,
    /// Where the desktop's programs reach the service.
    pub service_url: Option<String>,
    pub user: Option<String>,
    /// Whether the desktop's user, its home and its temporary files are for nothing else.
    pub dedicated: bool,
    pub home: Option<PathBuf>,
    pub temp: Option<PathBuf>,
    pub template: Option<PathBuf>,
    pub hooks: Option<PathBuf>,
    pub hook_timeout: Duration,
    pub grants: Vec<PathBuf>,
    pub timezone: Option<String>,
    pub proxy: Option<String>,
    pub proxy_bypass: Vec<String>,
    pub allow_hosts: Option<AllowedHosts>,
    /// Present if a packet filter keeps the desktop's user to loopback.
    pub packet_log: Option<PacketLog>,
    /// Absent when the chromium target is left out.
    pub browser: Option<BrowserConfig>,
}

pub struct BrowserConfig {
    pub program: Option<String>,
    pub flags: Vec<String>,
    pub language: Option<String>,
    /// Without credentials.
    pub proxy_server: Option<String>,
    /// One PEM certificate each.
    pub authorities: Vec<String>,
}
