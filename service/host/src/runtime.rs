//! The folder that lasts for one run of the service.

use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::Context;
use hex::FromHex;
use include_dir::{Dir, include_dir};
use rustix::fs::{CWD, Mode, mkfifoat};

use crate::config::Config;
use crate::random::random;
use crate::user::User;

static SHARE: Dir = include_dir!("$CARGO_MANIFEST_DIR/share");
const BROWSER_STAND_IN: &str = include_str!("../bin/chromium");
const BROWSER_NAMES: [&str; 3] = ["chromium-browser", "x-www-browser", "sensible-browser"];

pub(crate) async fn prepare(
    user: &User,
    config: &Config,
    cookie: [u8; 16],
    browser: Option<PathBuf>,
) -> anyhow::Result<PathBuf> {
    // A service that was killed could not remove its folder, so each run notes its own for the next.
    let note = config.data.join("runtime-id");
    let id = random();
    if let Some(last) = fs::read(&note).ok().and_then(|text| FromHex::from_hex(text).ok()) {
        user.run(move || fs::remove_dir_all(folder_of(last))).await?.ok();
    }
    fs::write(&note, hex::encode(id)).with_context(|| format!("could not write {}", note.display()))?;
    let folder = folder_of(id);
    let path = folder.clone();
    let is_attached = config.display.is_some();
    let make =
        move || DirBuilder::new().mode(0o700).create(&path).and_then(|()| lay_out(&path, is_attached, cookie, browser));
    let laid_out = user.run(make).await?;
    laid_out.with_context(|| format!("could not make {}", folder.display()))?;
    Ok(folder)
}

/// Always in /tmp, and short: it holds sockets, whose paths end at 108 bytes.
fn folder_of(id: [u8; 4]) -> PathBuf {
    format!("/tmp/deskhand-{}", hex::encode(id)).into()
}

pub(crate) fn lay_out(folder: &Path, is_attached: bool, cookie: [u8; 16], browser: Option<PathBuf>) -> io::Result<()> {
    for part in ["bin", "run", "share", "tmp"] {
        DirBuilder::new().mode(0o700).create(folder.join(part))?;
    }
    SHARE.extract(folder.join("share"))?;
    if is_attached {
        // The accessibility bus is then not ours to start, so a session bus must stay free to.
        fs::remove_dir_all(folder.join("share/dbus-1"))?;
    }
    fs::write(folder.join("Xauthority"), xauthority(cookie))?;
    let Some(browser) = browser else { return fs::remove_file(folder.join("share/applications/chromium.desktop")) };
    symlink(browser, folder.join("real-chromium"))?;
    mkfifoat(CWD, folder.join("browser-requests"), Mode::RUSR | Mode::WUSR)?;
    fs::write(folder.join("bin/chromium"), BROWSER_STAND_IN)?;
    fs::set_permissions(folder.join("bin/chromium"), Permissions::from_mode(0o755))?;
    BROWSER_NAMES.iter().try_for_each(|name| symlink("chromium", folder.join("bin").join(name)))
}

/// For any display number on any host, and on this one by name, since python-xlib and so PyAutoGUI know no wildcard.
/// An entry is the family, then four counted strings.
fn xauthority(cookie: [u8; 16]) -> Vec<u8> {
    const FAMILY_WILD: u16 = 0xffff;
    const FAMILY_LOCAL: u16 = 256;
    let system = rustix::system::uname();
    let mut entries = Vec::new();
    for (family, host) in [(FAMILY_WILD, &b""[..]), (FAMILY_LOCAL, system.nodename().to_bytes())] {
        entries.extend(family.to_be_bytes());
        for field in [host, b"", b"MIT-MAGIC-COOKIE-1", &cookie] {
            entries.extend((field.len() as u16).to_be_bytes());
            entries.extend(field);
        }
    }
    entries
}
