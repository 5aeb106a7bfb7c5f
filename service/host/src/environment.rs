//! What everything that the service starts runs with: the user, the folders, the display and the variables. The variables
//! come from an allowlist, and are never a copy of the service's own.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use model::{Size, random};
use tokio::sync::watch;

use crate::config::Config;
use crate::network::Network;
use crate::user::User;
use crate::{home, runtime};

const INHERITED: [&str; 11] = [
    "TZ",
    "LANG",
    "LANGUAGE",
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
];

/// What ties a program to the session that the service attached to.
const INHERITED_WHEN_ATTACHED: [&str; 6] = [
    "DBUS_SESSION_BUS_ADDRESS",
    "AT_SPI_BUS_ADDRESS",
    "XDG_RUNTIME_DIR",
    "XDG_CURRENT_DESKTOP",
    "XDG_CONFIG_DIRS",
    "XDG_MENU_PREFIX",
];

const FIXED: [(&str, &str); 8] = [
    ("SHELL", "/bin/bash"),
    ("LANG", "C.UTF-8"),
    ("XDG_SESSION_TYPE", "x11"),
    // The home's template can then preset applications, with no dconf.
    ("GSETTINGS_BACKEND", "keyfile"),
    ("ACCESSIBILITY_ENABLED", "1"),
    ("GNOME_ACCESSIBILITY", "1"),
    ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1"),
    // Under XFCE, LibreOffice wants icons that are not installed, and falls back on the white ones for dark themes.
    ("OOO_FORCE_DESKTOP", "none"),
];

/// Java's bridge to AT-SPI, where Debian installs it. Java ends at once if it is told to load one that isn't there.
const JAVA_BRIDGE: &str = "/usr/share/java/java-atk-wrapper.jar";
const JAVA_BRIDGE_CLASS: &str = "org.GNOME.Accessibility.AtkWrapper";

fn has_java_bridge() -> bool {
    let library = format!("/usr/lib/{}-linux-gnu/jni/libatk-wrapper.so", std::env::consts::ARCH);
    [JAVA_BRIDGE, &library].iter().all(|file| Path::new(file).exists())
}

#[derive(Clone, Debug)]
pub struct Display {
    pub name: String,
    /// Absent for an attached display, whose cookie is in the usual file.
    pub cookie: Option<[u8; 16]>,
    /// The size that its screen starts with. Absent for an attached display, which is not ours to resize.
    pub default_size: Option<watch::Receiver<Size>>,
}

impl Display {
    fn attached(name: String) -> Self {
        Self { name, cookie: None, default_size: None }
    }
}

pub(crate) struct Environment {
    pub config: Config,
    pub user: User,
    pub network: Network,
    pub home: PathBuf,
    /// Whether the home was empty when deskhand first used it.
    pub owns_home: bool,
    pub temp: PathBuf,
    /// Sockets, the X cookie and the browser's stand-in; removed at shutdown.
    pub runtime: PathBuf,
    pub cookie: [u8; 16],
    /// The browser's real program, which the stand-in hides from the desktop.
    pub browser: Option<PathBuf>,
    pub display: watch::Sender<Option<Display>>,
    /// That of the settings, unless a lease has its own.
    pub screen_size: watch::Sender<Size>,
}

impl Environment {
    /// Lays out the home and the runtime folder.
    pub async fn prepare(mut config: Config, browser: Option<PathBuf>) -> anyhow::Result<Self> {
        let (user, own_home) = User::choose(config.user.as_deref())?;
        let network = Network::new(&mut config, &user)?;
        let home = config.home.clone().or(own_home).unwrap_or_else(|| config.data.join("home"));
        let owns_home = home::is_own(&user, &home, &config.data).await?;
        let home = home::prepare(&user, home, config.template.clone()).await?;
        let cookie = random();
        let runtime = runtime::prepare(&user, &config, cookie, browser.clone()).await?;
        let temp = config.temp.clone().unwrap_or_else(|| runtime.join("tmp"));
        let display = watch::Sender::new(config.display.clone().map(Display::attached));
        let screen_size = watch::Sender::new(config.screen);
        Ok(Self { config, user, network, home, owns_home, temp, runtime, cookie, browser, display, screen_size })
    }

    pub fn is_attached(&self) -> bool {
        self.config.display.is_some()
    }

    /// A command that runs as the desktop's user, at its home, with the filtered variables and no open streams.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.variables()).current_dir(&self.home);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        self.user.apply(&mut command);
        command
    }

    pub fn variables(&self) -> BTreeMap<String, OsString> {
        let mut variables = BTreeMap::new();
        let mut set = |name: &str, value: &dyn AsRef<OsStr>| variables.insert(name.into(), value.as_ref().into());
        let own = |name, fallback: &str| std::env::var(name).unwrap_or_else(|_| fallback.into());
        let runtime = self.runtime.display();

        for (name, value) in FIXED {
            set(name, &value);
        }
        if let Some(url) = &self.config.service_url {
            set("DESKHAND_URL", url);
        }
        if has_java_bridge() {
            let options = format!(
                "-Xbootclasspath/a:{JAVA_BRIDGE} -Djavax.accessibility.assistive_technologies={JAVA_BRIDGE_CLASS}"
            );
            set("JAVA_TOOL_OPTIONS", &options);
        }
        set("HOME", &self.home);
        set("USER", &self.user.name);
        set("TMPDIR", &self.temp);
        set("PATH", &format!("{runtime}/bin:{}", own("PATH", "/usr/local/bin:/usr/bin:/bin")));
        set("XDG_DATA_DIRS", &format!("{runtime}/share:{}", own("XDG_DATA_DIRS", "/usr/local/share:/usr/share")));
        set("XDG_RUNTIME_DIR", &self.runtime.join("run"));
        if let Some(display) = &*self.display.borrow() {
            set("DISPLAY", &display.name);
        }
        if self.is_attached() {
            set("XAUTHORITY", &own("XAUTHORITY", &format!("{}/.Xauthority", own("HOME", ""))));
        } else {
            set("XAUTHORITY", &self.runtime.join("Xauthority"));
            set("DBUS_SESSION_BUS_ADDRESS", &format!("unix:path={runtime}/run/bus"));
            set("XDG_CURRENT_DESKTOP", &"XFCE");
            set("XDG_MENU_PREFIX", &"xfce-");
            // Xvfb has no GPU. GTK 4 would emulate one, and answer nothing while each new window compiles its shaders.
            set("GSK_RENDERER", &"cairo");
        }
        for (name, value) in std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value))) {
            let of_the_session = self.is_attached() && INHERITED_WHEN_ATTACHED.contains(&name.as_str());
            if !value.is_empty() && (of_the_session || INHERITED.contains(&name.as_str()) || name.starts_with("LC_")) {
                set(&name, &value);
            }
        }
        if let Some(zone) = &self.config.timezone {
            set("TZ", zone);
        }
        if let Some(proxy) = &self.config.proxy {
            let direct = ["localhost", "127.0.0.1", "::1"].map(String::from);
            let direct = [&direct, &self.config.proxy_bypass[..]].concat().join(",");
            for (name, value) in [("http_proxy", proxy), ("https_proxy", proxy), ("no_proxy", &direct)] {
                set(name, value);
                set(&name.to_uppercase(), value);
            }
        }
        self.network.set_variables(&mut variables);
        variables
    }

    /// The session bus's address, if there is one.
    pub fn session_bus(&self) -> Option<String> {
        self.variables().remove("DBUS_SESSION_BUS_ADDRESS")?.into_string().ok()
    }
}
