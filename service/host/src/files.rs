//! Reading, writing and deleting inside the granted folders, with the desktop user's rights.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt};
use model::{Code, Error, Result, random_id};
use rustix::fs::OFlags;
use tokio::io::AsyncWriteExt;
use tokio::sync::watch;

use crate::grants::{Granted, Grants, LastLink, refusal};
use crate::user::User;

pub enum Opened {
    File { file: tokio::fs::File, size: u64 },
    Folder { path: PathBuf, entries: Vec<Entry>, more: bool },
}

pub struct Entry {
    pub name: String,
    pub kind: &'static str,
    pub size: u64,
    pub modified: SystemTime,
}

/// A file being written beside its final name. Dropped unfinished, it leaves the old file as it was.
pub struct Upload {
    file: tokio::fs::File,
    user: User,
    path: PathBuf,
    unfinished: Option<(Dir, String)>,
}

pub(crate) struct Files {
    user: User,
    grants: Grants,
    /// True while a reset replaces the home.
    is_paused: watch::Receiver<bool>,
}

impl Files {
    /// The first folder is the home.
    pub async fn new(user: User, folders: Vec<PathBuf>, is_paused: watch::Receiver<bool>) -> anyhow::Result<Self> {
        let grants = user.run(move || Grants::new(folders)).await??;
        Ok(Self { user, grants, is_paused })
    }

    pub fn granted_folders(&self) -> &[PathBuf] {
        self.grants.folders()
    }

    async fn with_granted<T: Send + 'static>(
        &self,
        field: &'static str,
        path: &str,
        last: LastLink,
        work: impl FnOnce(&Granted) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        if *self.is_paused.borrow() {
            return Err(Error::unavailable("desktop"));
        }
        let grants = self.grants.clone();
        let path = path.to_owned();
        let resolve_and_work = move || {
            let granted = grants.resolve(field, &path, last)?;
            work(&granted).map_err(|error| refusal(field, &granted.absolute, error))
        };
        self.user.run(resolve_and_work).await?
    }

    /// The real path of a readable file in a granted folder.
    pub async fn granted_file(&self, field: &'static str, path: &str) -> Result<PathBuf> {
        self.with_granted(field, path, LastLink::Follow, |granted| {
            if open_to_read(granted)?.metadata()?.is_file() {
                Ok(granted.absolute.clone())
            } else {
                Err(io::Error::new(ErrorKind::InvalidInput, "it is not a file"))
            }
        })
        .await
    }

    /// The real path of something in a granted folder, whether or not it exists.
    pub async fn check_granted(&self, field: &'static str, path: &str) -> Result<PathBuf> {
        self.with_granted(field, path, LastLink::Follow, |granted| Ok(granted.absolute.clone())).await
    }

    pub async fn granted_folder(&self, field: &'static str, path: &str) -> Result<PathBuf> {
        self.with_granted(field, path, LastLink::Follow, |granted| {
            granted.root.open_dir(&granted.relative).map(|_| granted.absolute.clone())
        })
        .await
    }

    /// Opens a file, or lists `limit` entries of a folder from `offset` on.
    pub async fn open(&self, path: &str, offset: usize, limit: usize) -> Result<Opened> {
        self.with_granted("path", path, LastLink::Follow, move |granted| {
            let file = open_to_read(granted)?;
            let metadata = file.metadata()?;
            if metadata.is_dir() {
                list(&Dir::from_std_file(file.into_std()), &granted.absolute, offset, limit)
            } else if metadata.is_file() {
                Ok(Opened::File { file: file.into_std().into(), size: metadata.len() })
            } else {
                Err(io::Error::new(ErrorKind::InvalidInput, "it is neither a file nor a folder"))
            }
        })
        .await
    }

    pub async fn create(&self, path: &str) -> Result<Upload> {
        if path.ends_with('/') {
            return Err(Error::invalid("path", "must name a file, so it can't end with a slash"));
        }
        let user = self.user.clone();
        self.with_granted("path", path, LastLink::Follow, move |granted| {
            let existing = granted.root.metadata(&granted.relative).ok();
            if existing.as_ref().is_some_and(|metadata| metadata.is_dir()) {
                return Err(ErrorKind::IsADirectory.into());
            }
            let parent = Path::new(".").join(granted.relative.parent().unwrap_or(Path::new("")));
            granted.root.create_dir_all(&parent)?;
            let folder = granted.root.open_dir(&parent)?;
            let name = random_id(".deskhand-");
            let file = folder.open_with(&name, OpenOptions::new().write(true).create_new(true))?;
            if let Some(metadata) = existing {
                file.set_permissions(metadata.permissions())?;
            }
            Ok(Upload {
                file: file.into_std().into(),
                user,
                path: granted.absolute.clone(),
                unfinished: Some((folder, name)),
            })
        })
        .await
    }

    /// A link is deleted itself, never what it points to.
    pub async fn delete(&self, path: &str, recursive: bool) -> Result<PathBuf> {
        let deleted = self.with_granted("path", path, LastLink::Keep, move |granted| {
            if granted.relative == Path::new(".") {
                return Err(io::Error::new(ErrorKind::PermissionDenied, "a granted folder itself can't be deleted"));
            }
            match (granted.root.symlink_metadata(&granted.relative)?.is_dir(), recursive) {
                (false, _) => granted.root.remove_file(&granted.relative),
                (true, false) => granted.root.remove_dir(&granted.relative),
                (true, true) => granted.root.remove_dir_all(&granted.relative),
            }?;
            Ok(granted.absolute.clone())
        });
        deleted.await.map_err(|error| match error.code {
            Code::Conflict => error.remedy("To delete a folder with its contents, add recursive=true."),
            _ => error,
        })
    }
}

/// Without NONBLOCK, opening a named pipe would wait for a writer.
fn open_to_read(granted: &Granted) -> io::Result<cap_std::fs::File> {
    granted
        .root
        .open_with(&granted.relative, OpenOptions::new().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32))
}

fn list(folder: &Dir, path: &Path, offset: usize, limit: usize) -> io::Result<Opened> {
    let mut names = folder.entries()?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.sort();
    let describe = |name: &std::ffi::OsString| {
        let metadata = folder.symlink_metadata(name).ok()?;
        let kinds = [("file", metadata.is_file()), ("folder", metadata.is_dir()), ("link", metadata.is_symlink())];
        let kind = kinds.into_iter().find(|(_, is)| *is).map_or("other", |(kind, _)| kind);
        let modified = metadata.modified().ok()?.into_std();
        Some(Entry { name: name.to_string_lossy().into(), kind, size: metadata.len(), modified })
    };
    let entries = names.iter().skip(offset).take(limit).filter_map(describe).collect();
    Ok(Opened::Folder { path: path.into(), entries, more: names.len() > offset.saturating_add(limit) })
}

impl Upload {
    pub async fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).await.map_err(|error| refusal("path", &self.path, error))
    }

    pub async fn commit(mut self) -> Result<PathBuf> {
        let path = self.path.clone();
        let flushed = async { self.file.flush().await.and(self.file.sync_data().await) };
        flushed.await.map_err(|error| refusal("path", &path, error))?;
        let (folder, name) = self.unfinished.take().expect("committed once");
        let rename = move || match folder.rename(&name, &folder, path.file_name().unwrap_or_default()) {
            Ok(()) => Ok(path),
            Err(error) => {
                folder.remove_file(name).ok();
                Err(refusal("path", &path, error))
            }
        };
        self.user.run(rename).await?
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        if let Some((folder, name)) = self.unfinished.take() {
            let user = self.user.clone();
            tokio::spawn(async move { user.run(move || folder.remove_file(name)).await });
        }
    }
}
