//! The refs that reads have given out, for all sessions.

use std::sync::Arc;

use model::{Code, Result};
use parking_lot::Mutex;
use tree::Row;
use tree::refs::{Anchor, Identity, Refs, Source};

use crate::pixels::Seen;
use crate::pixels::marks::{Mark, Marks};

pub(crate) struct RefTable {
    refs: Mutex<Refs>,
    marks: Mutex<Marks>,
}

impl RefTable {
    pub fn new(refs: Refs) -> Self {
        Self { refs: refs.into(), marks: Mutex::default() }
    }

    /// `seen` is what the row was made from, if that was pixels.
    pub fn number(&self, row: &Row, source: &Source, seen: Option<&Seen>) -> Result<u64> {
        let number = self.refs.lock().number(row, source)?;
        if let Some(seen) = seen {
            self.marks.lock().keep(number, seen);
        }
        Ok(number)
    }

    pub fn meaning(&self, reference: u64) -> Result<(Identity, Source)> {
        self.refs.lock().meaning(reference).ok_or_else(|| {
            let message =
                format!("[{reference}] is unknown: it is too old, or no read gave it since the last start or reset.");
            Code::StaleRef.error(message)
        })
    }

    pub fn anchor(&self, reference: u64) -> Option<Anchor> {
        self.refs.lock().anchor(reference)
    }

    /// How its place looked, if it came from pixels.
    pub fn mark(&self, reference: u64) -> Option<Arc<Mark>> {
        self.marks.lock().get(reference)
    }

    pub fn forget(&self) {
        self.refs.lock().forget();
    }
}
