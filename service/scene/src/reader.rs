//! Runs OCR in several workers at once, on the lines that it has not read before.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use model::{Call, Error, Pixels, Rect, Result};
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{OwnedMutexGuard, oneshot};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::cache::LineCache;
use crate::ink::Ink;
use crate::perceive::perceive;
use crate::recognizer::Recognizer;
use crate::{Sight, Word};

const MAX_WORKERS: usize = 4;
/// Fewer lines are not worth a further worker.
const LINES_PER_EXTRA_WORKER: usize = 3;
/// Input and pictures come first when the cores are busy.
const NICENESS: i32 = 5;
/// The workers end after this long without a read.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
const AWAITED: &str = "OCR. Its results so far are kept, so repeating the call continues from there";

pub struct Reader {
    turns: Arc<tokio::sync::Mutex<()>>,
    shared: Arc<Shared>,
}

/// The right to read. Take it before the picture, so that those who wait hold no pixels.
pub struct Turn {
    shared: Arc<Shared>,
    _place: Option<OwnedMutexGuard<()>>,
}

/// Its worker starts when it first has work. It is locked for one line at a time.
type Slot = Mutex<Option<Recognizer>>;

struct Shared {
    languages: Vec<String>,
    slots: Vec<Slot>,
    cache: Mutex<LineCache>,
    /// Nothing while no worker runs.
    last_used: Mutex<Option<Instant>>,
}

/// The lines that one read has yet to give to a worker, each with its key in the cache.
struct Queue<'a> {
    lines: Vec<(u128, &'a Ink)>,
    next: AtomicUsize,
    is_wanted: &'a (dyn Fn() -> bool + Sync),
}

impl Reader {
    /// Starts no worker yet.
    pub fn new(languages: Vec<String>) -> Self {
        let workers = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_WORKERS);
        let slots = (0..workers).map(|_| Slot::default()).collect();
        let shared = Shared { languages, slots, cache: Mutex::default(), last_used: Mutex::default() };
        Self { turns: Arc::default(), shared: Arc::new(shared) }
    }

    pub async fn turn(&self, call: &Call) -> Result<Turn> {
        let place = call.bound("other calls' OCR", self.turns.clone().lock_owned()).await?;
        Ok(Turn { _place: Some(place), ..self.out_of_turn() })
    }

    /// For the one act that holds the input lock, which must not wait for the whole of another call's read.
    pub fn out_of_turn(&self) -> Turn {
        if self.shared.last_used.lock().replace(Instant::now()).is_none() {
            tokio::spawn(end_workers_when_idle(self.shared.clone(), self.turns.clone()));
        }
        Turn { shared: self.shared.clone(), _place: None }
    }
}

async fn end_workers_when_idle(shared: Arc<Shared>, turns: Arc<tokio::sync::Mutex<()>>) {
    loop {
        tokio::time::sleep(IDLE_TIMEOUT / 4).await;
        let _place = turns.lock().await;
        if shared.last_used.lock().take_if(|used| used.elapsed() > IDLE_TIMEOUT).is_some() {
            // A slot that is locked belongs to a read out of turn, which is not to be waited for on this thread.
            for mut slot in shared.slots.iter().filter_map(Slot::try_lock) {
                *slot = None;
            }
            return;
        }
    }
}

impl Turn {
    /// Starts at once. The work stops, after the line in hand, when the call is over or the future is dropped.
    pub fn read(self, call: &Call, pictures: Vec<Pixels>) -> impl Future<Output = Result<Vec<Sight>>> + use<> {
        let (answer, answered) = oneshot::channel();
        let thread_call = call.clone();
        let thread = std::thread::Builder::new().name("ocr".into()).spawn(move || {
            // On Linux this is for the calling thread, and for the threads and workers that it starts.
            rustix::process::nice(NICENESS).ok();
            let is_wanted = || !answer.is_closed() && thread_call.check(AWAITED).is_ok();
            let see = |pixels| perceive(pixels, |lines| self.words_of(pixels, lines, &is_wanted));
            let sights = pictures.iter().map(see).collect::<Result<Vec<_>>>();
            answer.send(thread_call.check(AWAITED).and(sights)).ok();
        });
        let call = call.clone();
        async move {
            thread.map_err(Error::internal)?;
            call.bound(AWAITED, answered).await?.map_err(Error::internal)?
        }
    }

    fn words_of(
        &self,
        pixels: &Pixels,
        lines: &[Rect],
        is_wanted: &(dyn Fn() -> bool + Sync),
    ) -> Result<Vec<Vec<Word>>> {
        let inks: Vec<_> = lines.iter().map(|line| Ink::of_line(pixels, *line)).collect();
        let keys: Vec<u128> = inks.iter().map(|ink| xxh3_128_with_seed(&ink.levels, ink.width as u64)).collect();
        let mut known = self.shared.cache.lock().get_all(&keys);
        let unread = keys.iter().copied().zip(&inks).filter(|(key, _)| !known.contains_key(key));
        known.extend(self.shared.read_in_parallel(&Queue::new(unread.collect(), is_wanted))?);
        Ok(keys.iter().map(|key| known.get(key).cloned().unwrap_or_default()).collect())
    }
}

impl Shared {
    fn read_in_parallel(&self, queue: &Queue) -> Result<Vec<(u128, Vec<Word>)>> {
        let (own_slot, other_slots) = self.slots.split_first().expect("there is at least one slot");
        let extra_slots = other_slots.iter().take(queue.lines.len() / LINES_PER_EXTRA_WORKER);
        let work = |slot| self.read_with(slot, queue).inspect_err(|_| queue.clear());
        std::thread::scope(|scope| {
            let threads: Vec<_> = extra_slots.map(|slot| scope.spawn(move || work(slot))).collect();
            let mut read = work(own_slot)?;
            for thread in threads {
                read.extend(thread.join().map_err(|_| Error::internal("OCR failed."))??);
            }
            Ok(read)
        })
    }

    fn read_with(&self, slot: &Slot, queue: &Queue) -> Result<Vec<(u128, Vec<Word>)>> {
        let mut read = Vec::new();
        while let Some((key, ink)) = queue.pop() {
            let mut locked = slot.lock();
            // A worker that ended before this read is no reason for it to fail.
            let kept = locked.take().filter(|recognizer| !read.is_empty() || recognizer.is_alive());
            let mut recognizer = match kept {
                Some(recognizer) => recognizer,
                None => Recognizer::start(&self.languages)?,
            };
            let words = recognizer.read(ink)?;
            *locked = Some(recognizer);
            MutexGuard::unlock_fair(locked);
            self.cache.lock().insert(key, words.clone());
            read.push((key, words));
        }
        Ok(read)
    }
}

impl<'a> Queue<'a> {
    fn new(mut lines: Vec<(u128, &'a Ink)>, is_wanted: &'a (dyn Fn() -> bool + Sync)) -> Self {
        // The longest first, so that the workers finish together.
        lines.sort_unstable_by_key(|(key, ink)| (-ink.width, *key));
        lines.dedup_by_key(|(key, _)| *key);
        Self { lines, next: AtomicUsize::new(0), is_wanted }
    }

    fn pop(&self) -> Option<(u128, &'a Ink)> {
        self.lines.get(self.next.fetch_add(1, Relaxed)).copied().filter(|_| (self.is_wanted)())
    }

    fn clear(&self) {
        self.next.store(self.lines.len(), Relaxed);
    }
}
