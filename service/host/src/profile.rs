//! The browser's files in the home: its profile and its downloads.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use model::{Error, Result};
use rustix::fs::{CWD, OFlags, RenameFlags, renameat_with};

use crate::environment::Environment;

pub(crate) const PROFILE: &str = ".config/deskhand-chromium";
pub(crate) const DOWNLOADS: &str = "Downloads";
const ORIGINS: &str = "deskhand-origins";
const MAX_ORIGINS_BYTES: u64 = 1 << 20;
const MAX_DOWNLOADS_OF_ONE_NAME: u32 = 10_000;

pub(crate) fn downloads_folder(env: &Environment) -> PathBuf {
    env.home.join(DOWNLOADS)
}

/// Gives the finished download `id` its name, with a number if that is taken.
pub(crate) async fn name_download(env: &Environment, id: &str, name: &str) -> Result<PathBuf> {
    let folder = downloads_folder(env);
    let saved = folder.join(id);
    let name = name.replace('/', "_");
    let rename = move || {
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        let numbered = (1..MAX_DOWNLOADS_OF_ONE_NAME).map(|number| format!("{stem} ({number}){extension}"));
        let mut paths = [name.clone()].into_iter().chain(numbered).map(|name| folder.join(name));
        saved.metadata()?;
        io::Result::Ok(
            paths.find(|path| renameat_with(CWD, &saved, CWD, path, RenameFlags::NOREPLACE).is_ok()).unwrap_or(saved),
        )
    };
    env.user.run(rename).await?.map_err(Error::internal)
}

/// Notes in the profile that pages of `origin` may have stored something.
pub(crate) async fn note_origin(env: &Environment, origin: String) -> Result<()> {
    let path = env.home.join(PROFILE).join(ORIGINS);
    let append = move || origins_file(path)?.write_all(format!("{origin}\n").as_bytes());
    env.user.run(append).await?.map_err(Error::internal)
}

/// The latest notes, newest first. The desktop's user can edit them, so a line may hold anything.
pub(crate) async fn noted_origins(env: &Environment) -> Result<Vec<String>> {
    let path = env.home.join(PROFILE).join(ORIGINS);
    let read = move || {
        let mut file = origins_file(path)?;
        let mut tail = Vec::new();
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_ORIGINS_BYTES)))?;
        file.take(MAX_ORIGINS_BYTES).read_to_end(&mut tail)?;
        io::Result::Ok(String::from_utf8_lossy(&tail).lines().rev().map(Into::into).collect())
    };
    env.user.run(read).await?.map_err(Error::internal)
}

fn origins_file(path: PathBuf) -> io::Result<File> {
    // It must not wait, even if it was swapped for a pipe.
    File::options().read(true).append(true).create(true).custom_flags(OFlags::NONBLOCK.bits().cast_signed()).open(path)
}
