//! Every setting, once: as a flag, a variable and a key of the settings file.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use clap::{Args, value_parser};
use model::{Chord, HostPattern, Size, Target};
use protocol::Limits;
use protocol::people::AccessType;
use url::Url;

use crate::tokens::TokenSettings;
use crate::values::{Flags, Switch, address, flags, label, language, ocr_language, origin, proxy, target, timezone};

// What a machine and a gateway both have.
#[derive(Args)]
pub(crate) struct ServerSettings {
    /// A TOML file of settings.
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The address and port to serve on.
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8722", value_parser = address)]
    pub listen: SocketAddr,
    /// Where ended sessions and snapshots are stored: a folder, or s3://BUCKET/PREFIX with the usual AWS_ variables.
    #[arg(long, value_name = "LOCATION")]
    pub archive: Option<archive::Location>,
    /// error, warn, info or debug.
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    pub log: tracing::Level,
}

#[derive(Args)]
pub(crate) struct DataSetting {
    /// The service's own folder [default: deskhand in the user's state folder].
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Settings {
    #[command(flatten)]
    pub server: ServerSettings,
    #[command(flatten)]
    pub data: DataSetting,
    /// Several machines share the data folder, and each takes a numbered folder in it.
    #[arg(long, switch())]
    pub shared_data: bool,
    /// Let only the API be reached from the network. It is for a container with the capability NET_ADMIN.
    #[arg(long, switch())]
    pub firewall: bool,
    /// The only hosts that the desktop may reach besides loopback, such as example.com,*.example.com.
    #[arg(long, value_name = "HOSTS", value_delimiter = ',')]
    pub allow_hosts: Vec<HostPattern>,
    /// Let the desktop's user connect only to loopback, where the proxy is. It takes the capability NET_ADMIN.
    #[arg(long, switch())]
    pub enforce_hosts: bool,
    /// Where the files of secrets are. Each NAME.secret.json there is read at the start.
    #[arg(long, value_name = "FOLDER", default_value = "/run/secrets")]
    pub secrets_folder: PathBuf,
    /// This machine's name [default: the host name].
    #[arg(long)]
    pub name: Option<String>,
    /// What leases can choose this machine by, such as apps=office,region=eu.
    #[arg(long, value_name = "PAIRS", value_delimiter = ',', value_parser = label)]
    pub labels: Vec<(String, String)>,
    /// How long a lease may go on after a signal to stop. No new one is given meanwhile.
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u64).range(..=604_800_000))]
    pub drain_ms: u64,
    /// The targets that are on.
    #[arg(long, value_delimiter = ',', default_value = "desktop,chromium", value_parser = target)]
    pub targets: Vec<Target>,

    #[command(flatten)]
    pub tokens: TokenSettings,
    #[command(flatten)]
    pub desktop: DesktopSettings,
    #[command(flatten)]
    pub browser: BrowserSettings,
    #[command(flatten)]
    pub people: PeopleSettings,
    #[command(flatten)]
    pub pages: PageSettings,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
#[command(next_help_heading = "Desktop")]
pub(crate) struct DesktopSettings {
    /// Attach to this running X11 display, such as :0, and start no desktop.
    #[arg(long)]
    pub display: Option<String>,
    /// The screen's size.
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1920x1080", value_parser = Size::of_screen)]
    pub screen: Size,
    /// The largest size that resize can give the screen. The X server takes four bytes for each of its pixels.
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "3840x2160", value_parser = Size::of_screen)]
    pub max_screen: Size,
    /// The user that the desktop, the browser and commands run as. It takes root to switch to another.
    #[arg(long)]
    pub user: Option<String>,
    /// Nothing else uses that user or its home, so a reset also ends its other processes and removes its temporary files.
    #[arg(long, switch())]
    pub dedicated: bool,
    /// The desktop's home [default: that user's, else home in the data folder].
    #[arg(long, value_name = "FOLDER")]
    pub home: Option<PathBuf>,
    /// The desktop's temporary folder [default: a new one for each run].
    #[arg(long, value_name = "FOLDER")]
    pub temp: Option<PathBuf>,
    /// More folders that paths may lie in, besides those two.
    #[arg(long, value_name = "FOLDERS", value_delimiter = ',')]
    pub grants: Vec<PathBuf>,
    /// Files that a new home starts with, over the built-in ones.
    #[arg(long, value_name = "FOLDER")]
    pub template: Option<PathBuf>,
    /// Scripts to run as the desktop's user at each start.
    #[arg(long, value_name = "FOLDER")]
    pub hooks: Option<PathBuf>,
    /// How long each hook may run.
    #[arg(long, value_name = "N", default_value_t = 60_000)]
    pub hook_timeout_ms: u32,
    /// A time zone, such as Europe/Berlin [default: TZ].
    #[arg(long, value_name = "ZONE", value_parser = timezone)]
    pub timezone: Option<String>,
    /// The languages that OCR reads, as Tesseract names them. Each needs its package, such as tesseract-ocr-deu.
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "eng", value_parser = ocr_language)]
    pub ocr_languages: Vec<String>,
    /// More chords for the key denylist.
    #[arg(long, value_name = "CHORDS", value_delimiter = ',')]
    pub deny_keys: Vec<Chord>,
    /// Allow key_down and key_up outside a batch.
    #[arg(long, switch())]
    pub hold_keys_across_calls: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Browser")]
pub(crate) struct BrowserSettings {
    /// The browser's program [default: chromium, chromium-browser or google-chrome].
    #[arg(long, value_name = "PROGRAM")]
    pub chromium: Option<String>,
    /// More flags for it, split as a shell would.
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, value_parser = flags)]
    pub chromium_flags: Vec<Flags>,
    /// The language that pages see, such as de-DE.
    #[arg(long, value_name = "TAG", value_parser = language)]
    pub language: Option<String>,
    /// A proxy for the browser and for commands, such as http://user:password@proxy:3128.
    #[arg(long, value_name = "URL", value_parser = proxy)]
    pub proxy: Option<Url>,
    /// Hosts that are reached without the proxy, besides loopback.
    #[arg(long, value_name = "HOSTS", value_delimiter = ',')]
    pub proxy_bypass: Vec<String>,
    /// PEM files of certificate authorities for the browser to trust.
    #[arg(long, value_name = "FILES", value_delimiter = ',')]
    pub ca_certificates: Vec<PathBuf>,
    /// Relay CDP at /v1/cdp.
    #[arg(long, switch())]
    pub cdp: bool,
}

#[derive(Args)]
#[command(next_help_heading = "People")]
pub(crate) struct PeopleSettings {
    /// Whether reads and acts need a person's approval.
    #[arg(long, value_name = "TYPE", default_value = "full")]
    pub access: AccessType,
    /// Applications that need no approval, by window class.
    #[arg(long, value_name = "CLASSES", value_delimiter = ',')]
    pub allow: Vec<String>,
    /// Applications that always need it, unless access is full.
    #[arg(long, value_name = "CLASSES", value_delimiter = ',')]
    pub ask: Vec<String>,
    /// Applications that can be neither read nor driven.
    #[arg(long, value_name = "CLASSES", value_delimiter = ',')]
    pub deny: Vec<String>,
    /// Whether a human check stops acts and calls for a person, or only adds a note.
    #[arg(long, value_name = "MODE", default_value = "block", value_parser = ["block", "report"])]
    pub captcha: String,
}

#[derive(Args)]
#[command(next_help_heading = "Pages")]
pub(crate) struct PageSettings {
    /// The address that clients reach the service at, for the links that it gives [default: the request's Host].
    #[arg(long, value_name = "URL")]
    pub public_url: Option<Url>,
    /// Origins whose pages may embed the viewer, such as https://ci.example.com.
    #[arg(long, value_name = "ORIGINS", value_delimiter = ',', value_parser = origin)]
    pub embed_origins: Vec<String>,
    /// noVNC's files.
    #[arg(long, value_name = "FOLDER", default_value = "/usr/share/novnc")]
    pub novnc: PathBuf,
}

/// In the data folder while the service runs, since clients can't see a flag, nor what port 0 became.
pub(crate) const ADDRESS_FILE: &str = "address";

/// Where a service that listens on `address` is reached from its own machine.
pub(crate) fn url_of(address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        format!("http://127.0.0.1:{}", address.port())
    } else {
        format!("http://{address}")
    }
}

impl Settings {
    pub fn machine_name(&self) -> String {
        self.name.clone().unwrap_or_else(|| rustix::system::uname().nodename().to_string_lossy().into())
    }

    /// The service that these settings describe, for a client on the same machine.
    pub fn local(&self) -> anyhow::Result<cli::Local> {
        let noted = self
            .data
            .folder()
            .ok()
            .and_then(|data| std::fs::read_to_string(data.join(ADDRESS_FILE)).ok()?.parse().ok());
        Ok(cli::Local {
            url: url_of(noted.unwrap_or(self.server.listen)),
            token: self.tokens.admin.read_existing(&self.data),
        })
    }
}

impl DataSetting {
    pub fn folder(&self) -> anyhow::Result<PathBuf> {
        let state = std::env::var_os("XDG_STATE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let state = state.or_else(|| Some(std::env::home_dir()?.join(".local/state")));
        let data = self
            .data
            .clone()
            .or(state.map(|state| state.join("deskhand")))
            .context("data: there is no home folder to keep data in. Set --data or DESKHAND_DATA")?;
        Ok(std::path::absolute(data)?)
    }
}

impl ServerSettings {
    pub fn open_archive(&self) -> model::Result<Option<Arc<archive::Archive>>> {
        self.archive.as_ref().map(archive::Archive::open).transpose()
    }
}
