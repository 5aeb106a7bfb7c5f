//! Claiming a data folder, which only one service may use at a time.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::Context;

/// Has the name of the machine that last used a shared folder's part.
const OWNER_FILE: &str = "machine";

pub(crate) struct Claim {
    pub folder: PathBuf,
    /// Whether another machine used it last, so that its sessions and its lease knew another home.
    pub is_inherited: bool,
    _lock: File,
}

impl Claim {
    pub fn whole(folder: &Path) -> anyhow::Result<Self> {
        Self::if_free(folder)?.context("another deskhand is using it")
    }

    /// A numbered folder in `shared`: the one that `machine` had before, else the free one that was used last, else a
    /// new one. So containers that are made anew, under new names, take over the folders of those that they replace.
    pub fn part_of(shared: &Path, machine: &str) -> anyhow::Result<Self> {
        make_private(shared)?;
        let folder_of = |number: u32| shared.join(number.to_string());
        let owner_of = |folder: &Path| fs::read_to_string(folder.join(OWNER_FILE)).ok();
        let mut known: Vec<u32> =
            fs::read_dir(shared)?.filter_map(|it| it.ok()?.file_name().to_str()?.parse().ok()).collect();
        let unused = known.iter().max().map_or(1, |last| last + 1)..;
        known.sort_by_cached_key(|number| {
            let folder = folder_of(*number);
            // The folder changes at each start and stop of its service.
            let used = fs::metadata(&folder).and_then(|it| it.modified()).ok();
            Reverse((owner_of(&folder).as_deref() == Some(machine), used))
        });
        let mut claims = known.into_iter().chain(unused).filter_map(|it| Self::if_free(&folder_of(it)).transpose());
        let claim = claims.next().context("it has no free folder")??;
        let owner = owner_of(&claim.folder);
        if owner.as_deref() != Some(machine) {
            fs::write(claim.folder.join(OWNER_FILE), machine)?;
        }
        Ok(Self { is_inherited: owner.is_some_and(|owner| owner != machine), ..claim })
    }

    fn if_free(folder: &Path) -> anyhow::Result<Option<Self>> {
        make_private(folder)?;
        let lock = File::create(folder.join("lock"))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Self { folder: folder.into(), is_inherited: false, _lock: lock })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }
}

fn make_private(folder: &Path) -> std::io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    // It fails on a folder that is someone else's; the files inside are private all the same.
    fs::set_permissions(folder, Permissions::from_mode(0o700)).ok();
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_machine_gets_its_own_folder_back_and_a_new_one_inherits_a_free_one() {
        let shared = tempfile::tempdir().unwrap();
        let claim = |name| Claim::part_of(shared.path(), name).unwrap();
        let summary =
            |claim: &Claim| (claim.folder.file_name().unwrap().to_str().unwrap().to_owned(), claim.is_inherited);
        drop([claim("a"), claim("b")]);
        let b = claim("b");
        assert_eq!(summary(&b), ("2".into(), false));
        let c = claim("c");
        let d = claim("d");
        assert_eq!([summary(&c), summary(&d)], [("1".into(), true), ("3".into(), false)]);
        assert!(Claim::whole(&d.folder).is_err());
    }
}
