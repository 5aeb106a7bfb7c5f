//! A media worker with Tesseract loaded, which reads one line at a time.

use model::{Error, Result};
use worker::messages::{Job, Line, RecognizedWord};
use worker::{STEP_TIMEOUT, SharedMemory, Worker};

use crate::Word;
use crate::ink::{Ink, MARGIN, Print};

// The height of capitals in what Tesseract is given. Smaller is faster.
const FIRST_CAPITAL_HEIGHT: f32 = 19.0;
const SECOND_CAPITAL_HEIGHT: f32 = 25.0;
const GOOD_CONFIDENCE: f32 = 75.0;

pub(crate) struct Recognizer {
    worker: Worker,
    /// For the line in hand. It is replaced only by a larger one.
    memory: Option<SharedMemory>,
}

impl Recognizer {
    pub fn start(languages: &[String]) -> Result<Self> {
        let mut worker = Worker::start()?;
        worker.ask::<()>(&Job::Ocr { languages: languages.to_vec() }, None, STEP_TIMEOUT)?;
        Ok(Self { worker, memory: None })
    }

    pub fn is_alive(&self) -> bool {
        self.worker.is_alive()
    }

    /// A line that reads badly gets a second try at another size.
    pub fn read(&mut self, ink: &Ink) -> Result<Vec<Word>> {
        if ink.is_wordless() {
            return Ok(Vec::new());
        }
        let first = self.read_at(ink, FIRST_CAPITAL_HEIGHT)?;
        let is_icon_sized = ink.height >= 12 && ink.width * 2 <= ink.height * 3;
        if lowest_confidence(&first) >= GOOD_CONFIDENCE || is_icon_sized {
            return Ok(first);
        }
        let second = self.read_at(ink, SECOND_CAPITAL_HEIGHT)?;
        Ok(if lowest_confidence(&second) > lowest_confidence(&first) { second } else { first })
    }

    fn read_at(&mut self, ink: &Ink, capital_height: f32) -> Result<Vec<Word>> {
        let print = ink.print(capital_height);
        let words = self.recognize(&print)?;
        let ink_column = |x: i32| (x.clamp(0, print.size.width) - MARGIN) as f32 / print.scale;
        let locate = |word: RecognizedWord| {
            let bounds = ink.extent(ink_column(word.left).floor() as i32, ink_column(word.right).ceil() as i32)?;
            Some(Word { text: word.text, bounds, confidence: word.confidence })
        };
        Ok(words.into_iter().filter_map(locate).collect())
    }

    fn recognize(&mut self, print: &Print) -> Result<Vec<RecognizedWord>> {
        let bytes = print.grey.len();
        let kept = self.memory.take().filter(|memory| memory.as_ref().len() >= bytes);
        let is_new = kept.is_none();
        let memory = match kept {
            Some(memory) => memory,
            None => SharedMemory::new(bytes).map_err(Error::internal)?,
        };
        let memory = self.memory.insert(memory);
        memory.as_mut()[..bytes].copy_from_slice(&print.grey);
        self.worker.ask(&Line { size: print.size }, is_new.then_some(memory), STEP_TIMEOUT)
    }
}

fn lowest_confidence(words: &[Word]) -> f32 {
    words.iter().map(|word| word.confidence).reduce(f32::min).unwrap_or(0.0)
}
