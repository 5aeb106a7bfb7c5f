//! The steps to replay, from the journal or from an export.

use std::io::{BufRead, BufReader, Read, Take};

use model::{Code, Error, Result};
use protocol::history::{EXPORT_FORMAT, EXPORT_VERSION, ExportHeader, SessionInfo, Step};
use serde_json::Value;

use super::plan::is_relevant;

const MAX_STEPS: usize = 20_000;
const MAX_LINES: usize = 1_000_000;
const MAX_LINE_BYTES: u64 = 16 << 20;
const MAX_READ_BYTES: u64 = 2 << 30;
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
        let mut lines = JsonLines { reader: BufReader::new(file.take(MAX_READ_BYTES)), number: 0 };
        let header = lines.next_value()?.unwrap_or_default();
        if header["format"] != EXPORT_FORMAT {
            return Err(bad_line(1, format!("it must name the format {EXPORT_FORMAT}")));
        }
        if header["version"].as_u64().is_some_and(|version| version > EXPORT_VERSION) {
            return Err(Error::invalid("export", format!("has version {}, from a newer deskhand", header["version"])));
        }
        let header: ExportHeader = serde_json::from_value(header).map_err(|error| bad_line(1, error))?;
        let mut source = Self::new(header.session);
        while let Some(step) = lines.next_value()? {
            source.add(serde_json::from_value(step).map_err(|error| bad_line(lines.number, error))?)?;
        }
        Ok(source)
    }

    pub(super) fn add(&mut self, step: Step) -> Result<()> {
        if is_relevant(&step) {
            let step = Step { text: None, ..step };
            self.kept_bytes += serde_json::to_vec(&step).map_err(Error::internal)?.len();
            self.steps.push(step);
        }
        if self.steps.len() > MAX_STEPS || self.kept_bytes > MAX_KEPT_BYTES {
            let message = format!("A replay takes at most {MAX_STEPS} acts, in {MAX_KEPT_BYTES} bytes.");
            return Err(Code::TooLarge.error(message));
        }
        Ok(())
    }
}

struct JsonLines<R> {
    reader: BufReader<Take<R>>,
    /// Of the last line that was read.
    number: usize,
}

impl<R: Read> JsonLines<R> {
    /// Skips blank lines.
    fn next_value(&mut self) -> Result<Option<Value>> {
        let mut line = String::new();
        while line.trim().is_empty() {
            line.clear();
            self.number += 1;
            let read = self.reader.by_ref().take(MAX_LINE_BYTES + 1).read_line(&mut line);
            let length = read.map_err(|error| bad_line(self.number, error))? as u64;
            if length > MAX_LINE_BYTES || self.number > MAX_LINES || self.reader.get_ref().limit() == 0 {
                return Err(Code::TooLarge.error(format!(
                    "export: line {} is over a limit: steps.jsonl may have {MAX_LINES} lines of {MAX_LINE_BYTES} \
                     bytes, and {MAX_READ_BYTES} bytes in all.",
                    self.number
                )));
            }
            if length == 0 {
                return Ok(None);
            }
        }
        serde_json::from_str(line.trim_start_matches('\u{feff}'))
            .map(Some)
            .map_err(|error| bad_line(self.number, error))
    }
}

fn bad_line(number: usize, cause: impl std::fmt::Display) -> Error {
    Error::invalid("export", format!("steps.jsonl, line {number}: {cause}"))
}
