//! The environment of everything that the service starts: an allowlist, never a copy of its own.

use std::collections::BTreeMap;
use std::ffi::OsString;

use crate::Host;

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

const FIXED: [(&str, &str); 7] = [
    ("SHELL", "/bin/bash"),
    ("LANG", "C.UTF-8"),
    ("XDG_SESSION_TYPE", "x11"),
    // The home's template can then preset applications, with no dconf.
    ("GSETTINGS_BACKEND", "keyfile"),
    ("ACCESSIBILITY_ENABLED", "1"),
    ("GNOME_ACCESSIBILITY", "1"),
    ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1"),
];

impl Host {
    pub(crate) fn environment(&self) -> BTreeMap<String, OsString> {
        let mut variables = BTreeMap::new();
        let mut set =
            |name: &str, value: &dyn AsRef<std::ffi::OsStr>| variables.insert(name.into(), value.as_ref().into());
        let own = |name, fallback: &str| std::env::var(name).unwrap_or_else(|_| fallback.into());
        let runtime = self.runtime.display();

        for (name, value) in FIXED {
            set(name, &value);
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
        variables
    }

    /// The session bus's address, if there is one.
    pub fn session_bus(&self) -> Option<String> {
        self.environment().remove("DBUS_SESSION_BUS_ADDRESS")?.into_string().ok()
    }
}
