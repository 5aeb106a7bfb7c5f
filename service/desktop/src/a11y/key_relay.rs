//! Waiting for the keys that Qt has read and not yet handled.
//!
//! Qt shows each key to the accessibility registry, and hands it to its control only when the registry has answered,
//! or after 100 ms. It answers pings meanwhile.

use std::time::Duration;

use model::{Call, Result, Window};

use super::bus::{Peer, REGISTRY, ROOT};
use super::object::{App, Object};
use crate::Accessibles;

const QT: &str = "Qt";
/// Input has to work without accessibility, and by then Qt has stopped waiting for the registry too.
const ANSWER_LIMIT: Duration = Duration::from_secs(1);

impl Accessibles {
    /// Returns once the window's application has handled the keys that it had read.
    pub(crate) async fn await_relayed_keys(&self, call: &Call, window: &Window) -> Result<()> {
        let Some(qt) = self.qt_behind(&call.within(ANSWER_LIMIT), window).await else { return Ok(()) };
        // The bus keeps messages in order. As Qt has answered us, its keys reach the registry before this call does.
        let registry = Peer::on_bus(&qt.connection, REGISTRY);
        call.within(ANSWER_LIMIT).bound("the registry", registry.round_trip()).await.ok();
        // Qt takes one turn of its event loop to read the registry's answers, and another to handle the keys.
        for _ in 0..2 {
            call.bound(&format!("the {window} to read its input"), qt.round_trip()).await?;
        }
        Ok(())
    }

    async fn qt_behind(&self, call: &Call, window: &Window) -> Option<Peer> {
        for on_bus in self.peers_of(call, window).await.ok()? {
            let root = Object::new(App::new(on_bus.clone(), window.app.clone(), ""), ROOT.into());
            if root.toolkit(call).await.ok()? == QT {
                return Some(on_bus);
            }
        }
        None
    }
}
