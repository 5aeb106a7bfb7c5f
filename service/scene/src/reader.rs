//! Runs OCR on threads of its own, on the lines that it has not read before.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use model::{Call, Error, Pixels, Rect, Result};
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{OwnedMutexGuard, oneshot};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::ink::{Ink, MARGIN};
use crate::memory::Memory;
use crate::perceive::perceive;
use crate::tesseract::Tesseract;
use crate::{Sight, Word};

const MOST_THREADS: usize = 4;
/// Input and pictures come first when the cores are busy.
const NICENESS: i32 = 5;
/// The models are dropped after this long without a read.
const LONGEST_IDLE: Duration = Duration::from_secs(120);
/// Their height in what Tesseract is given, at the first and the second try. Smaller is faster.
const CAPITALS: [f32; 2] = [19.0, 25.0];
const GOOD_ENOUGH: f32 = 75.0;
const AWAITED: &str = "OCR. What it has read so far is kept, so the same call again gets further";

unsafe extern "C" {
    safe fn malloc_trim(keep: usize) -> std::ffi::c_int;
}

pub struct Reader {
    turns: Arc<tokio::sync::Mutex<()>>,
    shared: Arc<Shared>,
}

/// The right to read. Take it before the picture, so that those who wait hold no pixels.
pub struct Turn {
    shared: Arc<Shared>,
    _place: Option<OwnedMutexGuard<()>>,
}

struct Shared {
    languages: Vec<String>,
    /// One for each thread, loaded when it first has work, and held for one line at a time.
    instances: Vec<Mutex<Option<Tesseract>>>,
    memory: Mutex<Memory>,
    /// Nothing while no model is loaded.
    last_used: Mutex<Option<Instant>>,
}

impl Reader {
    /// Loads nothing yet.
    pub fn new(languages: Vec<String>) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        let instances = (0..threads).map(|_| Mutex::default()).collect();
        let (turns, memory, last_used) = Default::default();
        Self { turns, shared: Arc::new(Shared { languages, instances, memory, last_used }) }
    }

    pub async fn turn(&self, call: &Call) -> Result<Turn> {
        let place = call.bound("other calls' OCR", self.turns.clone().lock_owned()).await?;
        Ok(Turn { _place: Some(place), ..self.out_of_turn() })
    }

    /// For the one act that holds the input lock, which must not wait for the whole of another call's read.
    pub fn out_of_turn(&self) -> Turn {
        if self.shared.last_used.lock().replace(Instant::now()).is_none() {
            tokio::spawn(unload_when_idle(self.shared.clone(), self.turns.clone()));
        }
        Turn { shared: self.shared.clone(), _place: None }
    }
}

async fn unload_when_idle(shared: Arc<Shared>, turns: Arc<tokio::sync::Mutex<()>>) {
    loop {
        tokio::time::sleep(LONGEST_IDLE / 4).await;
        let _place = turns.lock().await;
        if shared.last_used.lock().take_if(|used| used.elapsed() > LONGEST_IDLE).is_some() {
            shared.instances.iter().for_each(|instance| *instance.lock() = None);
            // The allocator would keep their memory for threads that have ended.
            malloc_trim(0);
            return;
        }
    }
}

impl Turn {
    /// Starts at once. The work stops, after the line in hand, when the call is over or the future is dropped.
    pub fn read(self, call: &Call, pictures: Vec<Pixels>) -> impl Future<Output = Result<Vec<Sight>>> + use<> {
        let ((answer, answered), call, own_call) = (oneshot::channel(), call.clone(), call.clone());
        let thread = std::thread::Builder::new().name("ocr".into()).spawn(move || {
            // On Linux this is for the calling thread, and those that it starts.
            rustix::process::nice(NICENESS).ok();
            let is_wanted = || !answer.is_closed() && own_call.check(AWAITED).is_ok();
            let see = |pixels| perceive(pixels, |lines| self.words_of(pixels, lines, &is_wanted));
            let sights = pictures.iter().map(see).collect::<Result<Vec<_>>>();
            answer.send(own_call.check(AWAITED).and(sights)).ok();
        });
        async move {
            thread.map_err(Error::internal)?;
            call.bound(AWAITED, answered).await?.map_err(Error::internal)?
        }
    }

    fn words_of(
        &self,
        pixels: &Pixels,
        lines: &[Rect],
        is_wanted: &(impl Fn() -> bool + Sync),
    ) -> Result<Vec<Vec<Word>>> {
        let Shared { languages, instances, memory, .. } = &*self.shared;
        let inks: Vec<_> = lines.iter().map(|line| Ink::of_line(pixels, *line)).collect();
        let keys: Vec<u128> = inks.iter().map(|ink| xxh3_128_with_seed(&ink.levels, ink.width as u64)).collect();
        let mut known = memory.lock().recall(&keys);
        let mut unread: Vec<_> = keys.iter().copied().zip(&inks).filter(|(key, _)| !known.contains_key(key)).collect();
        // The longest first, so that the threads finish together.
        unread.sort_unstable_by_key(|(key, ink)| (-ink.width, *key));
        unread.dedup_by_key(|(key, _)| *key);

        let next = AtomicUsize::new(0);
        let work = |instance: &Mutex<Option<Tesseract>>| -> Result<Vec<(u128, Vec<Word>)>> {
            let mut read = Vec::new();
            while let Some((key, ink)) = unread.get(next.fetch_add(1, Relaxed)).filter(|_| is_wanted()) {
                let mut held = instance.lock();
                let tesseract = match &mut *held {
                    Some(tesseract) => tesseract,
                    empty => empty.insert(Tesseract::load(languages)?),
                };
                let words = recognize(tesseract, ink);
                MutexGuard::unlock_fair(held);
                memory.lock().keep(*key, words.clone());
                read.push((*key, words));
            }
            Ok(read)
        };
        let (own, others) = instances.split_first().expect("there is at least one thread");
        let shares = std::thread::scope(|scope| {
            let helpers: Vec<_> =
                others.iter().take(unread.len() / 3).map(|instance| scope.spawn(|| work(instance))).collect();
            let mut shares = vec![work(own)];
            shares.extend(helpers.into_iter().map(|it| it.join().unwrap_or(Err(Error::internal("OCR failed.")))));
            shares
        });
        for share in shares {
            known.extend(share?);
        }
        Ok(keys.iter().map(|key| known.get(key).cloned().unwrap_or_default()).collect())
    }
}

/// A line that reads badly gets a second try at another size.
fn recognize(tesseract: &mut Tesseract, ink: &Ink) -> Vec<Word> {
    if ink.is_wordless() {
        return Vec::new();
    }
    let mut read_at = |capitals: f32| -> Vec<Word> {
        let print = ink.print(capitals);
        let column = |x: i32| (x - MARGIN) as f32 / print.scale;
        let word = |reading: crate::tesseract::Reading| {
            let bounds = ink.extent(column(reading.start).floor() as i32, column(reading.end).ceil() as i32)?;
            Some(Word { text: reading.text, bounds, confidence: reading.confidence })
        };
        tesseract.read(&print).into_iter().filter_map(word).collect()
    };
    let worst = |words: &[Word]| words.iter().map(|word| word.confidence).reduce(f32::min).unwrap_or(0.0);
    let first = read_at(CAPITALS[0]);
    if worst(&first) >= GOOD_ENOUGH || (ink.height >= 12 && ink.width * 2 <= ink.height * 3) {
        return first;
    }
    let second = read_at(CAPITALS[1]);
    if worst(&second) > worst(&first) { second } else { first }
}
