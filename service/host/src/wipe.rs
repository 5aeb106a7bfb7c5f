//! Emptying folders, whatever was done to make that hard. It blocks, and runs as the desktop's user.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, MetadataExt, Permissions, PermissionsExt};

use crate::random::random_id;

/// Each level holds descriptors. What is deeper is moved up, and removed in a further round.
const MAX_DEPTH: usize = 100;

pub(crate) struct Wipe {
    /// Whose files must go.
    pub uid: u32,
    /// Left as they are, with all that is in them.
    pub kept: HashSet<PathBuf>,
}

/// What is mounted is someone's own folder or file, and no part of the desktop.
pub(crate) fn mount_points() -> io::Result<HashSet<PathBuf>> {
    // procfs leaves these escapes in, and fails on a path that is not UTF-8.
    let table = std::fs::read("/proc/self/mountinfo")?;
    let unescaped =
        |path: &str| path.replace("\\040", " ").replace("\\011", "\t").replace("\\012", "\n").replace("\\134", "\\");
    Ok(String::from_utf8_lossy(&table)
        .lines()
        .filter_map(|line| Some(unescaped(line.split(' ').nth(4)?).into()))
        .collect())
}

impl Wipe {
    /// With `others_too`, also removes what it can of other users' files.
    pub fn empty(&self, path: &Path, others_too: bool) -> io::Result<()> {
        let root = Dir::open_ambient_dir(path, ambient_authority())?;
        while self.clear(&root, &root, path, 0, others_too)? {}
        Ok(())
    }

    /// Returns whether it moved something up.
    fn clear(&self, root: &Dir, folder: &Dir, path: &Path, depth: usize, others_too: bool) -> io::Result<bool> {
        let mut has_moved = false;
        for entry in folder.entries()? {
            let name = entry?.file_name();
            let path = path.join(&name);
            let Some(file) = folder.symlink_metadata(&name).ok().filter(|_| !self.kept.contains(&path)) else {
                continue;
            };
            let is_own = file.uid() == self.uid;
            let mut remove = || {
                if !file.is_dir() {
                    return if is_own || others_too { folder.remove_file(&name) } else { Ok(()) };
                }
                if is_own {
                    folder.set_permissions(&name, Permissions::from_mode(0o700))?;
                }
                if depth == MAX_DEPTH && is_own {
                    return folder.rename(&name, root, random_id(".deep-")).map(|()| has_moved = true);
                }
                has_moved |=
                    depth < MAX_DEPTH && self.clear(root, &folder.open_dir(&name)?, &path, depth + 1, others_too)?;
                if is_own || others_too { folder.remove_dir(&name) } else { Ok(()) }
            };
            match remove() {
                // What is in it is kept, or is another user's.
                Err(error)
                    if is_own && ![ErrorKind::DirectoryNotEmpty, ErrorKind::NotFound].contains(&error.kind()) =>
                {
                    return Err(io::Error::new(error.kind(), format!("{}: {error}", path.display())));
                }
                _ => {}
            }
        }
        Ok(has_moved)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deep_trees_go_and_links_and_kept_folders_are_not_entered() {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().join("home");
        let outside = folder.path().join("outside");
        for kept in [home.join("a/mounted/file"), outside.join("file"), home.join("d/".repeat(3 * MAX_DEPTH))] {
            std::fs::create_dir_all(kept).unwrap();
        }
        std::os::unix::fs::symlink(&outside, home.join("link")).unwrap();
        Wipe { uid: rustix::process::geteuid().as_raw(), kept: [home.join("a/mounted")].into() }
            .empty(&home, false)
            .unwrap();
        assert_eq!(home.read_dir().unwrap().count(), 1);
        assert!(home.join("a/mounted/file").exists() && outside.join("file").exists());
    }
}
