//! A journal in memory, which keeps all that it was given and can be made to fail.

use std::ops::Range;

use async_trait::async_trait;
use bytes::Bytes;
use deskhand_engine::{JournalStore, Session};
use fake::World;
use model::{Code, Error, Result};
use parking_lot::Mutex;
use protocol::history::Step;
use serde_json::Value;

pub struct MemoryJournal {
    world: World,
    state: Mutex<State>,
}

/// One try to begin a step, and what followed it.
pub struct Record {
    /// With no id if the journal refused it.
    pub begun: Step,
    pub ends: Vec<Step>,
    /// The part of the world's log from its beginning to its end.
    pub events: Range<usize>,
}

#[derive(Default)]
struct State {
    records: Vec<Record>,
    steps_begun: usize,
    /// Steps that were ended, and are not among the records.
    strays: Vec<Step>,
    text: String,
    is_failing: bool,
}

impl State {
    fn check(&self) -> Result<()> {
        if self.is_failing { Err(Error::unavailable("journal")) } else { Ok(()) }
    }

    fn keep_text(&mut self, step: &Step) {
        self.text += &serde_json::to_string(step).expect("a step is JSON");
    }
}

impl MemoryJournal {
    pub fn new(world: &World) -> Self {
        Self { world: world.clone(), state: Mutex::default() }
    }

    pub fn set_failing(&self, is_failing: bool) {
        self.state.lock().is_failing = is_failing;
    }

    /// The records since the last call, and the ends that belong to none of them.
    pub fn take_records(&self) -> (Vec<Record>, Vec<Step>) {
        let mut state = self.state.lock();
        (std::mem::take(&mut state.records), std::mem::take(&mut state.strays))
    }

    /// The text around `wanted`, if any step or event has ever had it.
    pub fn find(&self, wanted: &str) -> Option<String> {
        let text = &self.state.lock().text;
        let at = text.find(wanted)?;
        Some(text[text.floor_char_boundary(at.saturating_sub(80))..at + wanted.len()].into())
    }
}

#[async_trait]
impl JournalStore for MemoryJournal {
    async fn add_session(&self, _: &Session) -> Result<()> {
        self.state.lock().check()
    }

    async fn begin_step(&self, step: &Step) -> Result<String> {
        let mut state = self.state.lock();
        state.keep_text(step);
        state.steps_begun += 1;
        let id = state.check().map(|()| state.steps_begun.to_string());
        let begun = Step { id: id.clone().unwrap_or_default(), ..step.clone() };
        let now = self.world.event_count();
        state.records.push(Record { begun, ends: Vec::new(), events: now..now });
        id
    }

    /// Like the real journal, it keeps an end that it could not write.
    async fn end_step(&self, step: &Step) -> Result<()> {
        let mut state = self.state.lock();
        state.keep_text(step);
        match state.records.iter_mut().find(|record| !step.id.is_empty() && record.begun.id == step.id) {
            Some(record) => {
                record.ends.push(step.clone());
                record.events.end = self.world.event_count();
            }
            None => state.strays.push(step.clone()),
        }
        state.check()
    }

    async fn amend_step(&self, step: &Step) -> Result<()> {
        let mut state = self.state.lock();
        state.keep_text(step);
        state.check()
    }

    fn count_step(&self, _: &Step, _: Option<Code>) {}

    async fn add_picture(&self, _name: &str, _session: &str, _is_recorded: bool, _: Bytes) -> Result<()> {
        self.state.lock().check()
    }

    async fn announce(&self, _kind: &str, _session: Option<&str>, body: Value) -> Result<()> {
        let mut state = self.state.lock();
        state.text += &body.to_string();
        state.check()
    }
}
