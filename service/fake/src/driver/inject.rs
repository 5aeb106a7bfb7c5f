//! Sending input to the screen or to a tab. A dialog or a move of the focus doesn't stop a list or a burst.

use std::sync::Arc;
use std::time::Duration;

use model::driver::Authorized;
use model::{Held, Input, Result};
use tokio::time::sleep;

use crate::routing::{deliver, deliver_character};
use crate::state::State;
use crate::world::World;

/// The engine knows a press by its time, so no two sends may be at the same instant.
const INPUT_TIME: Duration = Duration::from_millis(1);

pub(super) async fn take_time(inputs: usize) {
    sleep(INPUT_TIME * inputs.max(1) as u32).await;
}

/// The screen or a tab, as a place for input.
pub(super) struct Injector<'a> {
    pub world: &'a World,
    /// The tab's form, or `None` for the screen.
    pub tab: Option<u32>,
    pub held: &'a Arc<Held>,
}

impl Injector<'_> {
    pub async fn send(&self, call: &Authorized, inputs: &[Input]) -> Result<()> {
        let inputs = self.held.admit(inputs)?;
        call.note_sent();
        for input in &inputs {
            self.arrive(|state| deliver(state, self.tab, *input));
        }
        take_time(inputs.len()).await;
        Ok(())
    }

    pub async fn type_burst(&self, call: &Authorized, burst: &[char]) {
        call.note_sent();
        call.note_typed(burst.len());
        for character in burst {
            self.arrive(|state| deliver_character(state, self.tab, *character));
        }
        take_time(burst.len()).await;
    }

    /// Input for a tab or an X server that has ended meanwhile is lost.
    fn arrive(&self, deliver: impl FnOnce(&mut State)) {
        let is_there = self.world.read(|state| match self.tab {
            Some(form) => state.tab(form).is_some(),
            None => Arc::ptr_eq(&state.screen_held, self.held),
        });
        if is_there {
            self.world.change(deliver);
        }
    }
}
