//! Installed applications, from their desktop entries.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ini::{Ini, ParseOption};
use model::{ActivityLog, Code, Error, Result};

use crate::app_log::{AppLog, stderr_pipe};
use crate::environment::Environment;
use crate::process::Process;
use crate::programs;

const MAX_ENTRY_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug)]
pub struct DesktopEntry {
    pub id: String,
    pub name: String,
    pub generic_name: Option<String>,
    /// Whether menus show it.
    pub listed: bool,
    words: Vec<String>,
    window_class: Option<String>,
    in_terminal: bool,
}

impl DesktopEntry {
    /// `Exec` is split as a shell would, like GLib does: real entries use single quotes, which the specification lacks.
    fn read(id: &str, path: &Path) -> Option<Self> {
        let file = read_ini(path)?;
        let entry = file.section(Some("Desktop Entry"))?;
        let is = |key| entry.get(key) == Some("true");
        let missing = entry.get("TryExec").is_some_and(|program| programs::find(program).is_none());
        if entry.get("Type") != Some("Application") || is("Hidden") || missing {
            return None;
        }
        Some(Self {
            id: id.into(),
            name: entry.get("Name")?.into(),
            generic_name: entry.get("GenericName").map(Into::into),
            listed: !is("NoDisplay"),
            words: shlex::split(&entry.get("Exec")?.replace("\\\\", "\\")).filter(|words| !words.is_empty())?,
            window_class: entry.get("StartupWMClass").map(Into::into),
            in_terminal: is("Terminal"),
        })
    }

    pub fn program(&self) -> &str {
        self.words[0].rsplit('/').next().unwrap_or_default()
    }

    /// The window classes that its windows may have, most certain first.
    pub fn classes(&self) -> impl Iterator<Item = &str> {
        let plain_program = self.words[1..].iter().all(|word| word.starts_with('%')).then(|| self.program());
        [self.window_class.as_deref(), Some(&self.id), self.id.rsplit('.').next(), plain_program].into_iter().flatten()
    }

    fn command_line(&self, open: &[String]) -> Result<Vec<String>> {
        let takes = |codes: [&str; 2]| self.words.iter().any(|word| codes.iter().any(|code| word.contains(code)));
        if open.len() > 1 && takes(["%f", "%u"]) {
            return Err(Error::invalid("open", format!("{} opens only one file or URL at a time", self.name)));
        }
        let mut line = if self.in_terminal { vec!["xfce4-terminal".into(), "-x".into()] } else { Vec::new() };
        for word in &self.words {
            match word.as_str() {
                "%F" | "%U" | "%f" | "%u" => line.extend_from_slice(open),
                "%i" | "%k" => {}
                "%c" => line.push(self.name.clone()),
                _ => {
                    let first = open.first().map_or("", String::as_str);
                    let pieces = word.split("%%").map(|piece| piece.replace("%u", "%f").replace("%f", first));
                    line.push(pieces.collect::<Vec<_>>().join("%"));
                }
            }
        }
        if !takes(["%f", "%u"]) && !takes(["%F", "%U"]) {
            line.extend_from_slice(open);
        }
        Ok(line)
    }
}

pub(crate) async fn installed_apps(env: &Environment) -> Result<Vec<DesktopEntry>> {
    let shared = env.variables().remove("XDG_DATA_DIRS").unwrap_or_default();
    let folders: Vec<PathBuf> =
        [env.home.join(".local/share")].into_iter().chain(std::env::split_paths(&shared)).collect();
    let helpers = env.home.join(".config/xfce4/helpers.rc");
    env.user.run(move || with_helpers(scan(&folders), &helpers)).await
}

/// `open` holds URLs and absolute paths, so none can pass for an option.
pub(crate) fn launch(
    env: &Environment,
    activity: Arc<ActivityLog>,
    app: &DesktopEntry,
    open: &[String],
) -> Result<Process> {
    let line = app.command_line(open)?;
    let failure = |error| {
        Code::NotActionable
            .error(format!("{} could not start: {}: {error}", app.name, line[0]))
            .remedy("Tell the user that the application's program is missing or can't be run.")
    };
    let mut command = env.command(&line[0]);
    command.args(&line[1..]);
    // An attached desktop's applications outlast the service, and a broken pipe would then kill them.
    let stderr = (!env.is_attached()).then(stderr_pipe).transpose().map_err(failure)?.map(|(ours, theirs)| {
        command.stderr(theirs);
        ours
    });
    let process = Process::spawn(command).map_err(failure)?;
    let log = AppLog { activity, name: app.name.clone(), classes: app.classes().map(Into::into).collect() };
    tokio::spawn(log.follow(process.clone(), stderr));
    Ok(process)
}

/// Entries such as "File Manager" open whichever program XFCE's settings name, so their windows have its class.
fn with_helpers(mut entries: Vec<DesktopEntry>, settings: &Path) -> Vec<DesktopEntry> {
    let Some(helpers) = read_ini(settings) else { return entries };
    for entry in entries.iter_mut().filter(|entry| entry.program() == "exo-open" && entry.window_class.is_none()) {
        entry.window_class = entry.words.iter().find_map(|word| helpers.general_section().get(word)).map(Into::into);
    }
    entries
}

fn read_ini(path: &Path) -> Option<Ini> {
    path.metadata().ok().filter(|file| file.is_file() && file.len() < MAX_ENTRY_BYTES)?;
    Ini::load_from_file_opt(path, ParseOption { enabled_quote: false, enabled_escape: false, ..ParseOption::default() })
        .ok()
}

/// An entry in an earlier folder hides one with the same id in a later one.
fn scan(folders: &[PathBuf]) -> Vec<DesktopEntry> {
    let mut entries = BTreeMap::new();
    for file in folders.iter().flat_map(|folder| std::fs::read_dir(folder.join("applications"))).flatten().flatten() {
        if let Some(id) = file.file_name().to_str().and_then(|name| name.strip_suffix(".desktop")) {
            entries.entry(id.to_owned()).or_insert_with(|| DesktopEntry::read(id, &file.path()));
        }
    }
    entries.into_values().flatten().collect()
}
