//! Named homes, in the data folder. Each is replaced atomically, and a restore only reads it.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use model::text::quote;
use model::{Code, Error, Result};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::environment::Environment;
use crate::{archive, wipe};

const SUFFIX: &str = ".tar.gz";
/// Machines compare the times of their snapshots to this precision.
const PRECISION: Duration = Duration::from_millis(1);

pub struct StoredSnapshot {
    pub name: String,
    pub bytes: u64,
    pub saved: SystemTime,
    pub digest: String,
}

/// It stays the same even if its name is saved again.
pub struct OpenSnapshot {
    pub info: StoredSnapshot,
    pub archive: File,
}

/// Where an archive's digest is noted, so that it is hashed only once.
fn digest_note(archive: &Path) -> PathBuf {
    archive.with_extension("digest")
}

/// It blocks.
fn open_archive(name: String, path: &Path) -> io::Result<OpenSnapshot> {
    let mut archive = File::open(path)?;
    let stored = archive.metadata()?;
    let version = format!("{} {} {}.{} ", stored.ino(), stored.len(), stored.ctime(), stored.ctime_nsec());
    let digest = match fs::read_to_string(digest_note(path)).unwrap_or_default().strip_prefix(&version) {
        Some(noted) if let Some(digest) = noted.strip_suffix('\n') => digest.into(),
        _ => {
            let mut hasher = Sha256::new();
            io::copy(&mut archive, &mut hasher)?;
            archive.rewind()?;
            let digest = format!("sha256:{}", hex::encode(hasher.finalize()));
            fs::write(digest_note(path), format!("{version}{digest}\n")).ok();
            digest
        }
    };
    Ok(OpenSnapshot { info: StoredSnapshot { name, bytes: stored.len(), saved: stored.modified()?, digest }, archive })
}

pub(crate) struct Snapshots {
    folder: PathBuf,
}

impl Snapshots {
    pub fn new(data: &Path) -> Self {
        Self { folder: data.join("snapshots") }
    }

    /// `field` is what the request calls the name.
    pub fn path(&self, field: &str, name: &str) -> Result<PathBuf> {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        if is_plain && (1..=100).contains(&name.len()) && !name.starts_with(['.', '-']) {
            return Ok(self.folder.join(format!("{name}{SUFFIX}")));
        }
        Err(Error::invalid(
            field,
            "must be up to 100 letters, digits, dots, dashes and underscores, and start with neither a dot nor a dash",
        ))
    }

    pub async fn open(&self, field: &str, name: &str) -> Result<OpenSnapshot> {
        let path = self.path(field, name)?;
        let own_name = name.into();
        let opened =
            tokio::task::spawn_blocking(move || open_archive(own_name, &path)).await.map_err(Error::internal)?;
        opened.map_err(|_| no_snapshot(name))
    }

    /// Sorted.
    pub fn names(&self) -> Vec<String> {
        let files = self.folder.read_dir().into_iter().flatten().flatten();
        let mut names: Vec<_> =
            files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(SUFFIX)?.into())).collect();
        names.sort();
        names
    }

    pub fn delete(&self, name: &str) -> Result<()> {
        let path = self.path("name", name)?;
        fs::remove_file(digest_note(&path)).ok();
        fs::remove_file(path).map_err(|_| no_snapshot(name))
    }

    pub async fn save(&self, env: &Environment, name: &str, draft: NamedTempFile, max_bytes: u64) -> Result<()> {
        let home = env.home.clone();
        let file = draft.as_file().try_clone().map_err(Error::internal)?;
        env.user
            .run(move || archive::pack(&home, &wipe::mount_points().map_err(Error::internal)?, file, max_bytes))
            .await??;
        self.store(name, draft, None)
    }

    /// Takes an archive from outside. A copy comes with the time of its original, and never replaces a newer snapshot.
    pub async fn adopt(
        &self,
        name: &str,
        draft: NamedTempFile,
        max_bytes: u64,
        saved: Option<SystemTime>,
    ) -> Result<()> {
        let check = move || {
            archive::check(draft.as_file(), max_bytes)?;
            draft.as_file().sync_all().map(|()| draft).map_err(Error::internal)
        };
        self.store(name, tokio::task::spawn_blocking(check).await.map_err(Error::internal)??, saved)
    }

    fn store(&self, name: &str, draft: NamedTempFile, saved: Option<SystemTime>) -> Result<()> {
        let path = self.path("name", name)?;
        let previous = fs::metadata(&path).and_then(|file| file.modified()).unwrap_or(SystemTime::UNIX_EPOCH);
        // The one that it replaces may be a copy from a machine whose clock is ahead.
        let saved = saved.unwrap_or_else(|| SystemTime::now().max(previous + PRECISION));
        if saved + PRECISION <= previous {
            return Ok(());
        }
        draft.as_file().set_modified(saved).map_err(Error::internal)?;
        fs::create_dir_all(&self.folder).map_err(Error::internal)?;
        draft.persist(path).map(drop).map_err(Error::internal)
    }
}

fn no_snapshot(name: &str) -> Error {
    Code::NotFound
        .error(format!("There is no snapshot {}.", quote(name)))
        .remedy("Check its name. GET /v1/snapshots lists them.")
}
