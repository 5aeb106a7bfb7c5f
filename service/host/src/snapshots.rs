//! Named homes, in the data folder. Each is replaced atomically, and a restore only reads it.

use std::fs::File;
use std::path::PathBuf;
use std::time::SystemTime;

use model::text::quote;
use model::{Code, Error, Result};
use tempfile::NamedTempFile;

use crate::{Host, archive, wipe};

const SUFFIX: &str = ".tar.gz";

pub struct StoredSnapshot {
    pub name: String,
    pub bytes: u64,
    pub saved: SystemTime,
}

impl Host {
    pub(crate) fn snapshots_folder(&self) -> PathBuf {
        self.config.data.join("snapshots")
    }

    /// `field` is what the request calls the name.
    pub fn snapshot_path(&self, field: &str, name: &str) -> Result<PathBuf> {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        match is_plain && (1..=100).contains(&name.len()) && !name.starts_with(['.', '-']) {
            true => Ok(self.snapshots_folder().join(format!("{name}{SUFFIX}"))),
            false => Err(Error::invalid(
                field,
                "must be up to 100 letters, digits, dots, dashes and underscores, and start with neither a dot nor a dash",
            )),
        }
    }

    pub fn open_snapshot(&self, field: &str, name: &str) -> Result<File> {
        File::open(self.snapshot_path(field, name)?).map_err(|_| no_snapshot(name))
    }

    /// By name.
    pub fn snapshots(&self) -> Vec<StoredSnapshot> {
        let files = self.snapshots_folder().read_dir().into_iter().flatten().flatten();
        let each = files.filter_map(|file| {
            let (name, stored) = (file.file_name().to_str()?.strip_suffix(SUFFIX)?.into(), file.metadata().ok()?);
            Some(StoredSnapshot { name, bytes: stored.len(), saved: stored.modified().ok()? })
        });
        let mut all: Vec<_> = each.collect();
        all.sort_by(|one, other| one.name.cmp(&other.name));
        all
    }

    pub fn delete_snapshot(&self, name: &str) -> Result<()> {
        std::fs::remove_file(self.snapshot_path("name", name)?).map_err(|_| no_snapshot(name))
    }

    pub async fn save_snapshot(&self, name: &str, draft: NamedTempFile, most_bytes: u64) -> Result<()> {
        let (home, file) = (self.home.clone(), draft.as_file().try_clone().map_err(Error::internal)?);
        self.user
            .run(move || archive::pack(&home, &wipe::mount_points().map_err(Error::internal)?, file, most_bytes))
            .await??;
        self.keep_snapshot(name, draft)
    }

    /// Takes an archive from outside.
    pub async fn adopt_snapshot(&self, name: &str, draft: NamedTempFile, most_bytes: u64) -> Result<()> {
        let check = move || {
            archive::check(draft.as_file(), most_bytes)?;
            draft.as_file().sync_all().map(|()| draft).map_err(Error::internal)
        };
        self.keep_snapshot(name, tokio::task::spawn_blocking(check).await.map_err(Error::internal)??)
    }

    fn keep_snapshot(&self, name: &str, draft: NamedTempFile) -> Result<()> {
        std::fs::create_dir_all(self.snapshots_folder()).map_err(Error::internal)?;
        draft.persist(self.snapshot_path("name", name)?).map(drop).map_err(Error::internal)
    }
}

fn no_snapshot(name: &str) -> Error {
    Code::NotFound
        .error(format!("There is no snapshot {}.", quote(name)))
        .remedy("Check its name. An admin can list them with GET /v1/snapshots.")
}
