//! Settling. The world draws at once, so it is still as soon as it answers.

use async_trait::async_trait;
use model::Call;
use model::driver::{SettleLimits, Settled, Watch};

use super::answers::{check_page, is_window_frozen};
use crate::state::State;
use crate::world::World;

pub(super) enum Watched {
    /// `None` for the bare desktop.
    Window(Option<u32>),
    Page(u32),
}

pub(super) struct FakeWatch {
    world: World,
    watched: Watched,
    changes_before: u64,
}

impl FakeWatch {
    pub fn start(world: &World, watched: Watched) -> Box<dyn Watch> {
        Box::new(Self { world: world.clone(), watched, changes_before: world.change_count() })
    }

    fn is_still(&self, state: &State) -> bool {
        match self.watched {
            Watched::Window(xid) => !xid.is_some_and(|xid| is_window_frozen(state, xid)),
            Watched::Page(form) => !state.frozen.contains(&form) || check_page(state, form).is_err(),
        }
    }
}

#[async_trait]
impl Watch for FakeWatch {
    /// Any input that arrived counts as a change.
    async fn settle(self: Box<Self>, call: &Call, limits: SettleLimits) -> Settled {
        let still = self.world.wait_until(|state| self.is_still(state));
        let settled = call.within(limits.limit).bound("the screen to be still", still).await.is_ok();
        Settled { settled, changed: self.world.change_count() > self.changes_before, notices: Vec::new() }
    }
}
