//! Sending input to the screen or to a tab. All of one list or burst arrives, whatever it sets off on the way.

use std::time::Duration;

use model::driver::Authorized;
use model::{Held, Input, Result};
use tokio::time::sleep;

use crate::routing::{deliver, deliver_character};
use crate::world::World;

/// The engine knows a press by its time, so no two sends may be at the same instant.
const INPUT_TIME: Duration = Duration::from_millis(1);

pub(super) async fn take_time(inputs: usize) {
    sleep(INPUT_TIME * inputs.max(1) as u32).await;
}

/// `tab` is the tab's form, or `None` for the screen.
pub(super) async fn send(
    world: &World,
    tab: Option<u32>,
    held: &Held,
    call: &Authorized,
    inputs: &[Input],
) -> Result<()> {
    let inputs = held.admit(inputs)?;
    call.note_sent();
    for input in &inputs {
        world.change(|state| deliver(state, tab, *input));
    }
    take_time(inputs.len()).await;
    Ok(())
}

pub(super) async fn type_burst(world: &World, tab: Option<u32>, call: &Authorized, burst: &[char]) {
    call.note_sent();
    call.note_typed(burst.len());
    for character in burst {
        world.change(|state| deliver_character(state, tab, *character));
    }
    take_time(burst.len()).await;
}
