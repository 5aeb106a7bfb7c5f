//! Reading an export's `steps.jsonl`. It blocks.

use std::io::{BufRead, BufReader, Read, Take};

use model::{Code, Error, Result};
use protocol::history::{EXPORT_FORMAT, EXPORT_VERSION, ExportHeader, SessionInfo, Step};
use serde_json::Value;

const MAX_LINES: usize = 1_000_000;
const MAX_LINE_BYTES: u64 = 16 << 20;
const MAX_READ_BYTES: u64 = 2 << 30;

pub(crate) struct ExportReader<R> {
    reader: BufReader<Take<R>>,
    /// Of the last line that was read.
    number: usize,
}

impl<R: Read> ExportReader<R> {
    pub fn open(file: R) -> Result<(Self, SessionInfo)> {
        let mut reader = Self { reader: BufReader::new(file.take(MAX_READ_BYTES)), number: 0 };
        let header = reader.next_value()?.unwrap_or_default();
        if header["format"] != EXPORT_FORMAT {
            return Err(bad_line(1, format!("it must name the format {EXPORT_FORMAT}")));
        }
        if header["version"].as_u64().is_some_and(|version| version > EXPORT_VERSION) {
            return Err(Error::invalid("export", format!("has version {}, from a newer deskhand", header["version"])));
        }
        let header: ExportHeader = serde_json::from_value(header).map_err(|error| bad_line(1, error))?;
        Ok((reader, header.session))
    }

    pub fn next_step(&mut self) -> Result<Option<Step>> {
        let step = self.next_value()?.map(serde_json::from_value);
        step.transpose().map_err(|error| bad_line(self.number, error))
    }

    pub fn bytes_read(&self) -> u64 {
        MAX_READ_BYTES - self.reader.get_ref().limit()
    }

    /// Skips blank lines.
    fn next_value(&mut self) -> Result<Option<Value>> {
        let mut line = String::new();
        while line.trim().is_empty() {
            line.clear();
            self.number += 1;
            let read = self.reader.by_ref().take(MAX_LINE_BYTES + 1).read_line(&mut line);
            let length = read.map_err(|error| bad_line(self.number, error))? as u64;
            if length > MAX_LINE_BYTES || self.number > MAX_LINES || self.reader.get_ref().limit() == 0 {
                return Err(Code::TooLarge
                    .error(format!(
                        "export: line {} is over a limit: steps.jsonl may have {MAX_LINES} lines of {MAX_LINE_BYTES} \
                     bytes, and {MAX_READ_BYTES} bytes in all.",
                        self.number
                    ))
                    .remedy("This export can't be imported. Record long runs as several sessions."));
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
