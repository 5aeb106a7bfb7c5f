//! What a machine keeps in its data folder.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use journal::Journal;
use model::Error;
use tree::refs::Refs;

pub struct Storage {
    folder: PathBuf,
    journal: Arc<Journal>,
}

fn scratch_in(folder: &Path) -> PathBuf {
    folder.join("scratch")
}

impl Storage {
    /// `folder` must exist.
    pub async fn open(folder: &Path) -> anyhow::Result<Self> {
        // This comes first, because on a full disk it makes room for the journal.
        let scratch = scratch_in(folder);
        fs::remove_dir_all(&scratch).ok();
        DirBuilder::new().mode(0o700).create(&scratch).with_context(|| format!("data: {}", scratch.display()))?;
        let journal = Journal::open(folder).await.with_context(|| format!("data: {}", folder.display()))?;
        Ok(Self { folder: folder.into(), journal: Arc::new(journal) })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn journal(&self) -> &Arc<Journal> {
        &self.journal
    }

    /// For temporary files that may be renamed into the data folder. It is emptied at each start.
    pub fn scratch(&self) -> PathBuf {
        scratch_in(&self.folder)
    }

    /// Has the id of the archive that the journal's sessions went to.
    pub(crate) fn archive_id_file(&self) -> PathBuf {
        self.folder.join("archive-id")
    }

    /// Exists while a person has control.
    pub(crate) fn takeover_file(&self) -> PathBuf {
        self.folder.join("takeover")
    }

    /// Their file holds the first number that no earlier run can have given out.
    pub(crate) fn open_refs(&self, capacity: usize) -> anyhow::Result<Refs> {
        let file = self.folder.join("next-ref");
        let next = read_next_ref(&file).with_context(|| format!("could not read {}", file.display()))?;
        let reserve = move |next| {
            write_next_ref(&file, next)
                .map_err(|error| Error::internal(format!("Could not write {}: {error}", file.display())))
        };
        Ok(Refs::new(next, capacity, Box::new(reserve)))
    }
}

fn read_next_ref(file: &Path) -> io::Result<u64> {
    match fs::read_to_string(file) {
        Ok(text) => text.trim().parse().map_err(io::Error::other),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(1),
        Err(error) => Err(error),
    }
}

/// In place and at a fixed width, so that it also works on a full disk.
fn write_next_ref(file: &Path, next: u64) -> io::Result<()> {
    let mut file = File::options().write(true).create(true).truncate(false).open(file)?;
    file.write_all(format!("{next:020}\n").as_bytes())?;
    file.sync_data()
}
