//! The folders that paths from clients must lie in. Everything here blocks, and runs as the desktop's user.

use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use cap_std::ambient_authority;
use cap_std::fs::Dir;
use model::text::quote;
use model::{Code, Error, Result};

/// Linux's own limit.
const MAX_LINKS: usize = 40;

#[derive(Clone)]
pub(crate) struct Grants(Arc<[PathBuf]>);

/// A path inside a granted folder. Opening `relative` through `root` can't leave it, even if a link appears meanwhile.
pub(crate) struct Granted {
    pub root: Dir,
    pub relative: PathBuf,
    pub absolute: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LastLink {
    Follow,
    Keep,
}

impl Grants {
    /// The first folder is the home.
    pub fn new(folders: Vec<PathBuf>) -> anyhow::Result<Self> {
        let real =
            |folder: &PathBuf| folder.canonicalize().with_context(|| format!("granted folder {}", folder.display()));
        Ok(Self(folders.iter().map(real).collect::<anyhow::Result<_>>()?))
    }

    pub fn folders(&self) -> &[PathBuf] {
        &self.0
    }

    pub fn resolve(&self, field: &str, path: &str, last: LastLink) -> Result<Granted> {
        if path.contains('\0') {
            return Err(Error::invalid(field, "can't hold a NUL character"));
        }
        let given = self.0[0].join(Path::new(path).strip_prefix("~").unwrap_or(Path::new(path)));
        let absolute = match (last, given.parent(), given.file_name()) {
            (LastLink::Keep, Some(parent), Some(name)) => follow_links(parent, &mut 0).map(|parent| parent.join(name)),
            _ => follow_links(&given, &mut 0),
        };
        let absolute = absolute.ok_or_else(|| Error::invalid(field, "has a loop of symbolic links"))?;
        let inside = self.0.iter().filter_map(|folder| Some((folder, absolute.strip_prefix(folder).ok()?)));
        let Some((folder, relative)) = inside.min_by_key(|(_, relative)| relative.as_os_str().len()) else {
            let message = format!("{field}: {} is outside the granted folders.", quote(path));
            return Err(Code::PathDenied
                .error(message)
                .detail("field", field)
                .detail("grantedFolders", self.folders()));
        };
        let root = Dir::open_ambient_dir(folder, ambient_authority()).map_err(|error| refusal(field, folder, error))?;
        let relative = if relative.as_os_str().is_empty() { ".".into() } else { relative.into() };
        Ok(Granted { root, relative, absolute })
    }
}

/// Like `canonicalize`, but for a path that need not exist yet.
fn follow_links(path: &Path, followed: &mut usize) -> Option<PathBuf> {
    let mut real = PathBuf::from("/");
    for part in path.components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            Component::Normal(name) => match std::fs::read_link(real.join(name)) {
                Ok(_) if *followed == MAX_LINKS => return None,
                Ok(target) => {
                    *followed += 1;
                    real = follow_links(&real.join(target), followed)?;
                }
                Err(_) => real.push(name),
            },
            _ => {}
        }
    }
    Some(real)
}

pub(crate) fn refusal(field: &str, path: &Path, error: io::Error) -> Error {
    let code = match error.kind() {
        ErrorKind::NotFound => Code::NotFound,
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Code::PathDenied,
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => Code::TooLarge,
        ErrorKind::InvalidFilename | ErrorKind::InvalidInput => Code::InvalidRequest,
        ErrorKind::AlreadyExists
        | ErrorKind::DirectoryNotEmpty
        | ErrorKind::IsADirectory
        | ErrorKind::NotADirectory => Code::Conflict,
        _ => Code::Internal,
    };
    let remedy = match error.kind() {
        ErrorKind::NotFound => "Check the path, for example by listing its folder.",
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "Delete files to free disk space, then try again.",
        ErrorKind::AlreadyExists | ErrorKind::IsADirectory | ErrorKind::NotADirectory => {
            "Use another path: part of this one is a file where a folder is needed, or the reverse."
        }
        _ => code.default_remedy(),
    };
    code.error(format!("{field}: {}: {error}", quote(&path.to_string_lossy()))).remedy(remedy).detail("field", field)
}
