//! Bounds on the memory that pictures take, while they are made and until their replies have been sent.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use model::{Call, Code, Error, Result};
use protocol::Limits;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// How much may be in the making at once.
const MEGAPIXELS_AT_ONCE: u32 = 64;
/// A small picture counts as this much, so that at most four are made at once.
const MIN_MEGAPIXELS: u32 = MEGAPIXELS_AT_ONCE / 4;

/// The whole service's.
pub(crate) struct PictureMemory {
    encode_permits: Arc<Semaphore>,
    open_bytes: AtomicU64,
    max_open_bytes: u64,
    max_reply_bytes: u64,
}

/// One reply's share. Dropping it gives the share back, so keep it until the client has taken the reply.
pub struct PictureBudget {
    memory: Arc<PictureMemory>,
    bytes: AtomicU64,
}

impl PictureMemory {
    pub fn new(limits: &Limits) -> Arc<Self> {
        Self::with_caps(limits.max_reply_picture_bytes, limits.max_open_picture_bytes)
    }

    fn with_caps(max_reply_bytes: u64, max_open_bytes: u64) -> Arc<Self> {
        Arc::new(Self {
            encode_permits: Arc::new(Semaphore::new(MEGAPIXELS_AT_ONCE as usize)),
            open_bytes: AtomicU64::new(0),
            max_open_bytes,
            max_reply_bytes: max_reply_bytes.min(max_open_bytes),
        })
    }

    pub fn budget(self: &Arc<Self>) -> Arc<PictureBudget> {
        Arc::new(PictureBudget { memory: self.clone(), bytes: AtomicU64::new(0) })
    }

    /// Waits for the turn to capture and encode so many pixels.
    pub async fn permit(&self, call: &Call, pixels: u64) -> Result<OwnedSemaphorePermit> {
        let megapixels = (pixels / 1_000_000).clamp(MIN_MEGAPIXELS.into(), MEGAPIXELS_AT_ONCE.into()) as u32;
        let permit = call.bound("other pictures", self.encode_permits.clone().acquire_many_owned(megapixels)).await?;
        permit.map_err(Error::internal)
    }
}

impl PictureBudget {
    /// Counts a picture against this reply and against all open ones, or refuses it.
    pub fn take(&self, bytes: usize) -> Result<()> {
        let memory = &self.memory;
        let bytes = bytes as u64;
        let total = self.bytes.load(Relaxed) + bytes;
        if total > memory.max_reply_bytes {
            let limit = memory.max_reply_bytes;
            return Err(Code::TooLarge
                .error(format!("The reply's pictures would have {total} bytes, and the cap is {limit}."))
                .remedy("Ask for fewer pictures in one call, a smaller scale, or JPEG with quality.")
                .detail("limit", limit));
        }
        let limit = memory.max_open_bytes;
        memory
            .open_bytes
            .fetch_update(Relaxed, Relaxed, |open| Some(open + bytes).filter(|open| *open <= limit))
            .map_err(|_| {
                Code::Busy
                    .error(format!("The pictures of all replies in progress would exceed the cap of {limit} bytes."))
                    .detail("limit", limit)
            })?;
        self.bytes.fetch_add(bytes, Relaxed);
        Ok(())
    }

    /// An empty one, under the same caps.
    pub(crate) fn another(&self) -> Arc<Self> {
        self.memory.budget()
    }

    pub fn is_unused(&self) -> bool {
        self.bytes.load(Relaxed) == 0
    }
}

impl Drop for PictureBudget {
    fn drop(&mut self) {
        self.memory.open_bytes.fetch_sub(*self.bytes.get_mut(), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_cap_is_ever_passed_and_all_is_given_back() {
        let mut rng = fastrand::Rng::with_seed(4);
        let memory = PictureMemory::with_caps(100, 250);
        let mut replies: Vec<_> = (0..5).map(|_| (memory.budget(), 0)).collect();
        for _ in 0..5000 {
            let index = rng.usize(..replies.len());
            let bytes = rng.usize(1..60);
            let open: usize = replies.iter().map(|(_, taken)| taken).sum();
            let (budget, taken) = &mut replies[index];
            let refusal = [(*taken + bytes > 100, Code::TooLarge), (open + bytes > 250, Code::Busy)];
            let expected = refusal.into_iter().find_map(|(is_over, code)| is_over.then_some(code));
            assert_eq!(budget.take(bytes).err().map(|error| error.code), expected);
            match expected {
                None => *taken += bytes,
                Some(_) => replies[index] = (memory.budget(), 0),
            }
        }
        drop(replies);
        assert_eq!(memory.open_bytes.load(Relaxed), 0);
    }
}
