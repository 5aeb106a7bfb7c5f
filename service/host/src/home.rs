//! The desktop's home and its first contents.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::Context;
use include_dir::{Dir, include_dir};

use crate::user::User;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/template");
/// Marks a home that has had its template, so that what the user deleted stays deleted.
pub(crate) const SEEDED: &str = ".config/deskhand-home";

/// Whether `home` is empty now, or was when an earlier run first used it.
pub(crate) async fn is_own(user: &User, home: &Path, data: &Path) -> anyhow::Result<bool> {
    let note = data.join("own-home");
    let path = std::path::absolute(home)?;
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

/// Gives one folder of the home its first contents again.
pub(crate) fn seed_folder(home: &Path, template: Option<&Path>, folder: &str) -> io::Result<()> {
    if let Some(source) = template.map(|template| template.join(folder)).filter(|source| source.is_dir()) {
        copy_missing(&source, &home.join(folder))?;
    }
    BUILT_IN.get_dir(folder).map_or(Ok(()), |built_in| write_missing(built_in, home))
}

fn copy_missing(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let kind = entry.file_type()?;
        let target = to.join(entry.file_name());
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
