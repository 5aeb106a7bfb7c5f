//! A home as a gzipped tar. Everything here blocks.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use model::text::quote;
use model::{Code, Error, Result};
use rustix::fs::OFlags;
use tar::{Archive, Builder, EntryType, Header};

use crate::home::SEEDED;

const MAX_ENTRIES: u64 = 1_000_000;
/// A long name or a PAX record is read into memory whole.
const MAX_RECORD_BYTES: u64 = 64 * 1024;
/// What an entry takes on a disk, however small it is.
const ENTRY_BYTES: u64 = 4096;
/// Caches, and the browser's locks, which name this machine.
const LEFT_OUT: [&str; 4] = [
    ".cache",
    ".config/deskhand-chromium/SingletonLock",
    ".config/deskhand-chromium/SingletonCookie",
    ".config/deskhand-chromium/SingletonSocket",
];

/// Counts entries and their sizes against the caps.
struct Budget {
    max_bytes: u64,
    bytes: u64,
    entries: u64,
}

impl Budget {
    fn new(max_bytes: u64) -> Self {
        Self { max_bytes, bytes: 0, entries: 0 }
    }

    fn spend(&mut self, bytes: u64) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes.max(ENTRY_BYTES));
        self.entries += 1;
        if self.bytes <= self.max_bytes && self.entries <= MAX_ENTRIES {
            return Ok(());
        }
        let message =
            format!("An unpacked snapshot may have at most {} bytes and {MAX_ENTRIES} entries.", self.max_bytes);
        Err(Code::TooLarge
            .error(message)
            .remedy("Remove files from the home or the archive, then try again.")
            .detail("limit", self.max_bytes))
    }
}

pub(crate) fn pack(home: &Path, mounts: &HashSet<PathBuf>, to: File, max_bytes: u64) -> Result<()> {
    let failed = |path: &Path, error: io::Error| {
        let code = if error.kind() == io::ErrorKind::StorageFull { Code::TooLarge } else { Code::Conflict };
        let remedy = if code == Code::TooLarge {
            "Free some disk space, then save the snapshot again."
        } else {
            "Make that file readable or remove it, close programs that write it, and save again."
        };
        code.error(format!("{} could not be saved: {error}.", quote(&path.to_string_lossy()))).remedy(remedy)
    };
    let mut tar = Builder::new(GzEncoder::new(BufWriter::new(to), Compression::fast()));
    let mut budget = Budget::new(max_bytes);
    // The mark comes first, to say that the archive is a whole home.
    let mut header = Header::new_gnu();
    header.set_size(0);
    header.set_mode(0o644);
    tar.append_data(&mut header, SEEDED, io::empty()).map_err(|error| failed(home, error))?;
    let mut folders = vec![PathBuf::new()];
    while let Some(folder) = folders.pop() {
        for entry in home.join(&folder).read_dir().map_err(|error| failed(&folder, error))?.flatten() {
            let inner = folder.join(entry.file_name());
            let is_left_out =
                LEFT_OUT.iter().chain([&SEEDED]).any(|path| inner == Path::new(path)) || mounts.contains(&entry.path());
            let Some(file) = entry.metadata().ok().filter(|_| !is_left_out) else { continue };
            budget.spend(if file.is_file() { file.len() } else { 0 })?;
            match append(&mut tar, &entry.path(), &inner, &file) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(failed(&inner, error)),
                _ => folders.extend(file.is_dir().then_some(inner)),
            }
        }
    }
    let finish = || tar.into_inner()?.finish()?.into_inner()?.sync_all();
    finish().map_err(|error| failed(home, error))
}

/// Sockets and pipes are passed over.
fn append(tar: &mut Builder<impl Write>, path: &Path, inner: &Path, file: &std::fs::Metadata) -> io::Result<()> {
    let mut header = Header::new_gnu();
    header.set_metadata(file);
    if file.is_symlink() {
        tar.append_link(&mut header, inner, path.read_link()?)
    } else if file.is_dir() {
        tar.append_data(&mut header, inner, io::empty())
    } else if file.is_file() {
        let contents = File::options()
            .read(true)
            .custom_flags((OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed())
            .open(path)?;
        // The header's size must hold, though an application may be writing the file.
        tar.append_data(&mut header, inner, contents.chain(io::repeat(0)).take(file.len()))
    } else {
        Ok(())
    }
}

fn from_the_start(mut file: &File) -> io::Result<Archive<impl Read>> {
    file.rewind()?;
    Ok(Archive::new(MultiGzDecoder::new(file)))
}

/// Refuses an archive that is damaged, that is too large, or that would write anything but files in the home.
pub(crate) fn check(file: &File, max_bytes: u64) -> Result<()> {
    let damaged = |error: io::Error| Error::invalid("body", format!("is not a complete gzipped tar: {error}"));
    let mut archive = from_the_start(file).map_err(damaged)?;
    let mut budget = Budget::new(max_bytes);
    for entry in archive.entries().map_err(damaged)?.raw(true) {
        let entry = entry.map_err(damaged)?;
        match entry.header().entry_type() {
            EntryType::Regular | EntryType::Directory | EntryType::Symlink | EntryType::Link => {
                budget.spend(entry.size())?
            }
            EntryType::GNULongName | EntryType::GNULongLink | EntryType::XHeader | EntryType::XGlobalHeader
                if entry.size() <= MAX_RECORD_BYTES => {}
            other => {
                return Err(Error::invalid(
                    "body",
                    format!("has an entry of the kind {other:?}, which a snapshot may not contain"),
                ));
            }
        }
        if entry.raw_file_position() > 2 * max_bytes {
            budget.spend(u64::MAX)?;
        }
    }
    // The checksum is at the very end.
    io::copy(&mut archive.into_inner().take(max_bytes), &mut io::sink()).map_err(damaged)?;

    let mut archive = from_the_start(file).map_err(damaged)?;
    let mut links = HashSet::new();
    for entry in archive.entries().map_err(damaged)? {
        let entry = entry.map_err(damaged)?;
        let kind = entry.header().entry_type();
        let path = entry.path().map_err(damaged)?;
        let link_target = entry.link_name().map_err(damaged)?.filter(|_| kind.is_hard_link());
        let plain = |path: &Path| path.components().filter(|part| *part != Component::CurDir).collect::<PathBuf>();
        let stays_inside = |path: &Path| {
            let path = plain(path);
            path.components().all(|part| matches!(part, Component::Normal(_)))
                && !path.ancestors().any(|above| links.contains(above))
        };
        // A PAX record can state another size than the one that was counted.
        let is_counted = entry.header().entry_size().is_ok_and(|size| size == entry.size());
        if !stays_inside(&path) || !link_target.is_none_or(|link_target| stays_inside(&link_target)) || !is_counted {
            return Err(Error::invalid(
                "body",
                format!("has the entry {}, which would not stay inside the home", quote(&path.to_string_lossy())),
            ));
        }
        links.extend(kind.is_symlink().then(|| plain(&path)));
    }
    Ok(())
}

/// Whether `pack` made it. Any other is laid over the template.
pub(crate) fn is_a_whole_home(file: &File) -> io::Result<bool> {
    let mut archive = from_the_start(file)?;
    let first = archive.entries()?.next().transpose()?;
    Ok(first.is_some_and(|entry| entry.path().is_ok_and(|path| path == Path::new(SEEDED))))
}

pub(crate) fn unpack(file: &File, home: &Path) -> io::Result<()> {
    from_the_start(file)?.unpack(home)
}
