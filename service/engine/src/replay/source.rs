//! The steps to replay, from the journal or from an export.

use std::io::{BufRead, BufReader, Read};

use model::{Code, Error, Result};
use protocol::Caller;
use protocol::history::{EXPORT_FORMAT, EXPORT_VERSION, ExportHeader, SessionInfo, Step, StepsQuery};
use serde_json::Value;

use super::plan::is_relevant;
use crate::Engine;

const MOST_STEPS: usize = 20_000;
const MOST_LINES: usize = 1_000_000;
const LONGEST_LINE_BYTES: u64 = 16 << 20;
const MOST_READ_BYTES: u64 = 2 << 30;
const MOST_KEPT_BYTES: usize = 128 << 20;

pub struct Source {
    pub(super) session: SessionInfo,
    pub(super) steps: Vec<Step>,
    kept_bytes: usize,
}

impl Source {
    /// Reads an export's `steps.jsonl`. It blocks.
    pub fn read(lines: impl Read) -> Result<Self> {
        let (mut lines, mut number) = (BufReader::new(lines.take(MOST_READ_BYTES)), 0);
        let mut next = || -> Result<Option<(usize, Value)>> {
            let mut line = String::new();
            while line.trim().is_empty() {
                line.clear();
                number += 1;
                let read = lines.by_ref().take(LONGEST_LINE_BYTES + 1).read_line(&mut line);
                match read.map_err(|error| bad_line(number, error))? as u64 {
                    length if length > LONGEST_LINE_BYTES || number > MOST_LINES || lines.get_ref().limit() == 0 => {
                        return Err(Code::TooLarge.error(format!(
                            "export: line {number} is over a limit: steps.jsonl may have {MOST_LINES} lines of {LONGEST_LINE_BYTES} bytes, and {MOST_READ_BYTES} bytes in all."
                        )));
                    }
                    0 => return Ok(None),
                    _ => {}
                }
            }
            let value =
                serde_json::from_str(line.trim_start_matches('\u{feff}')).map_err(|error| bad_line(number, error))?;
            Ok(Some((number, value)))
        };
        let header = next()?.unwrap_or_default().1;
        if header["format"] != EXPORT_FORMAT {
            return Err(bad_line(1, format!("it must name the format {EXPORT_FORMAT}")));
        }
        if header["version"].as_u64().is_some_and(|version| version > EXPORT_VERSION) {
            return Err(Error::invalid("export", format!("has version {}, from a newer deskhand", header["version"])));
        }
        let header: ExportHeader = serde_json::from_value(header).map_err(|error| bad_line(1, error))?;
        let mut source = Self { session: header.session, steps: Vec::new(), kept_bytes: 0 };
        while let Some((number, step)) = next()? {
            source.add(serde_json::from_value(step).map_err(|error| bad_line(number, error))?)?;
        }
        Ok(source)
    }

    fn add(&mut self, step: Step) -> Result<()> {
        if is_relevant(&step) {
            let step = Step { text: None, ..step };
            self.kept_bytes += serde_json::to_vec(&step).map_err(Error::internal)?.len();
            self.steps.push(step);
        }
        match self.steps.len() > MOST_STEPS || self.kept_bytes > MOST_KEPT_BYTES {
            true => {
                Err(Code::TooLarge
                    .error(format!("A replay takes at most {MOST_STEPS} acts, in {MOST_KEPT_BYTES} bytes.")))
            }
            false => Ok(()),
        }
    }
}

fn bad_line(number: usize, cause: impl std::fmt::Display) -> Error {
    Error::invalid("export", format!("steps.jsonl, line {number}: {cause}"))
}

impl Engine {
    pub async fn steps_to_replay(&self, caller: &Caller, id: &str) -> Result<Source> {
        let session = self.journal.session(caller.confined_to(), id).await?;
        let (mut source, mut page) = (Source { session, steps: Vec::new(), kept_bytes: 0 }, StepsQuery::default());
        loop {
            let list = self.journal.steps(id, &page).await?;
            list.steps.into_iter().try_for_each(|step| source.add(step))?;
            page.after = list.next;
            if page.after.is_none() {
                return Ok(source);
            }
        }
    }
}
