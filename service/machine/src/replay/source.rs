//! The steps to replay, from the journal or from an export.

use std::io::Read;

use model::{Code, Error, Result};
use protocol::history::{SessionInfo, Step};

use super::plan::is_relevant;
use super::results::has_rows;
use crate::export_reader::ExportReader;

const MAX_STEPS: usize = 20_000;
const MAX_KEPT_BYTES: usize = 128 << 20;

pub struct Source {
    pub(super) session: SessionInfo,
    pub(super) steps: Vec<Step>,
    kept_bytes: usize,
}

impl Source {
    pub(super) fn new(session: SessionInfo) -> Self {
        Self { session, steps: Vec::new(), kept_bytes: 0 }
    }

    /// Reads an export's `steps.jsonl`. It blocks.
    pub fn read(file: impl Read) -> Result<Self> {
        let (mut reader, session) = ExportReader::open(file)?;
        let mut source = Self::new(session);
        while let Some(step) = reader.next_step()? {
            source.add(step)?;
        }
        Ok(source)
    }

    pub(super) fn add(&mut self, mut step: Step) -> Result<()> {
        if is_relevant(&step) {
            let text = step.text.take().filter(|_| has_rows(&step.action));
            let step = Step { text, logs: None, tree: None, ..step };
            self.kept_bytes += serde_json::to_vec(&step).map_err(Error::internal)?.len();
            self.steps.push(step);
        }
        if self.steps.len() > MAX_STEPS || self.kept_bytes > MAX_KEPT_BYTES {
            let message = format!("A replay takes at most {MAX_STEPS} acts and reads, in {MAX_KEPT_BYTES} bytes.");
            return Err(Code::TooLarge
                .error(message)
                .remedy("Record the run as several shorter sessions, and replay each."));
        }
        Ok(())
    }
}
