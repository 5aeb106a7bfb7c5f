//! The desktop's home: its first contents, and the start-up hooks.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use include_dir::{Dir, include_dir};

use crate::{Host, ShellCommand, User};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/template");
/// Marks a home that has had its template, so that what the user deleted stays deleted.
pub(crate) const SEEDED: &str = ".config/deskhand-home";
const HOOK_OUTPUT_BYTES: usize = 4096;

/// Whether `home` is empty now, or was when an earlier run first used it.
pub(crate) async fn is_own(user: &User, home: &Path, data: &Path) -> anyhow::Result<bool> {
    let (note, path) = (data.join("own-home"), std::path::absolute(home)?);
    let name = path.as_os_str().as_encoded_bytes().to_vec();
    let is_empty = move || {
        fs::read_dir(path)
            .map_or_else(|error| error.kind() == io::ErrorKind::NotFound, |mut files| files.next().is_none())
    };
    if user.run(is_empty).await? {
        fs::write(&note, &name).with_context(|| format!("could not write {}", note.display()))?;
    }
    Ok(fs::read(note).is_ok_and(|noted| noted == name))
}

pub(crate) async fn prepare(user: &User, home: PathBuf, template: Option<PathBuf>) -> anyhow::Result<PathBuf> {
    let context = format!("could not set up the home {} as the user {}", home.display(), user.name);
    user.run(move || seed(&home, template.as_deref())).await?.context(context)
}

pub(crate) fn seed(home: &Path, template: Option<&Path>) -> anyhow::Result<PathBuf> {
    if !home.join(SEEDED).exists() {
        for folder in ["Desktop", "Documents", "Downloads"] {
            fs::create_dir_all(home.join(folder))?;
        }
        // Neither copy overwrites, so the user's template wins over the built-in one.
        if let Some(template) = template {
            copy_missing(template, home).with_context(|| format!("template: {}", template.display()))?;
        }
        write_missing(&BUILT_IN, home)?;
        fs::write(home.join(SEEDED), "")?;
    }
    Ok(home.canonicalize()?)
}

fn copy_missing(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (kind, target) = (entry.file_type()?, to.join(entry.file_name()));
        if kind.is_dir() {
            copy_missing(&entry.path(), &target)?;
        } else if target.symlink_metadata().is_ok() {
            continue;
        } else if kind.is_symlink() {
            symlink(fs::read_link(entry.path())?, target)?;
        } else {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}

fn write_missing(folder: &Dir, home: &Path) -> io::Result<()> {
    fs::create_dir_all(home.join(folder.path()))?;
    for file in folder.files().filter(|file| !home.join(file.path()).exists()) {
        fs::write(home.join(file.path()), file.contents())?;
    }
    folder.dirs().try_for_each(|inner| write_missing(inner, home))
}

impl Host {
    /// Runs each file of the hooks folder, in the order of their names.
    pub async fn run_hooks(&self) -> anyhow::Result<()> {
        let Some(folder) = &self.config.hooks else { return Ok(()) };
        let entries = fs::read_dir(folder).with_context(|| format!("hooks: {}", folder.display()))?;
        let visible = entries.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let mut hooks: Vec<_> = visible.map(|entry| entry.path()).filter(|path| path.is_file()).collect();
        hooks.sort();
        for hook in hooks {
            let command = ShellCommand {
                // Mounted files often lose their mode.
                script: r#"if [ -x "$HOOK" ]; then exec "$HOOK"; else exec bash "$HOOK"; fi"#.into(),
                env: [("HOOK".into(), std::path::absolute(&hook)?.to_string_lossy().into())].into(),
                cwd: None,
                stdin: None,
                timeout: self.config.hook_timeout,
                most_output: HOOK_OUTPUT_BYTES,
            };
            let report = self.start_command(command).await?.finish().await;
            if !report.succeeded() {
                bail!("the hook {} {}: {}", hook.display(), report.outcome(), report.stderr.trim());
            }
            tracing::info!(hook = %hook.display(), "ran a start-up hook");
        }
        Ok(())
    }
}
