//! Memory that the service and a worker both map, so that pixels need not pass through the socket.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use memmap2::{MmapMut, MmapOptions};
use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, fcntl_get_seals, memfd_create};

/// Twice the largest screen that the service starts.
const MAX_BYTES: u64 = 2 * 8192 * 8192 * 4;

/// The two sides take turns: after sending a message, a side leaves the memory alone until it is answered.
pub struct SharedMemory {
    file: File,
    mapping: MmapMut,
}

impl SharedMemory {
    /// Filled with zeros.
    pub fn new(bytes: usize) -> io::Result<Self> {
        let file = File::from(memfd_create("deskhand-pixels", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
        file.set_len(bytes as u64)?;
        fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::GROW)?;
        Self::map(file.into())
    }

    pub(crate) fn map(descriptor: OwnedFd) -> io::Result<Self> {
        let file = File::from(descriptor);
        if !fcntl_get_seals(&file)?.contains(SealFlags::SHRINK | SealFlags::GROW) {
            return Err(io::Error::other("the shared memory can change its size"));
        }
        let bytes = file.metadata()?.len();
        if bytes > MAX_BYTES {
            return Err(io::Error::other(format!("{bytes} bytes of pixels are more than the limit of {MAX_BYTES}")));
        }
        // All of it will be used, and one fault for each page would cost more than copying the pixels.
        // SAFETY: the file can't shrink, the sides take turns to write, and any bytes are valid pixels.
        let mapping = unsafe { MmapOptions::new().populate().map_mut(&file) }?;
        Ok(Self { file, mapping })
    }

    pub(crate) fn descriptor(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

impl AsRef<[u8]> for SharedMemory {
    fn as_ref(&self) -> &[u8] {
        &self.mapping
    }
}

impl AsMut<[u8]> for SharedMemory {
    fn as_mut(&mut self) -> &mut [u8] {
        &mut self.mapping
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_that_is_too_large_or_could_shrink_is_refused() {
        let too_large = SharedMemory::new(MAX_BYTES as usize + 1).err().unwrap();
        assert!(too_large.to_string().contains("limit"), "{too_large}");
        let unsealed = SharedMemory::map(memfd_create("test", MemfdFlags::CLOEXEC).unwrap()).err().unwrap();
        assert!(unsealed.to_string().contains("change its size"), "{unsealed}");
    }
}
