//! Which control has the focus. Applications announce it, so no tree has to be searched after each act.

use std::collections::HashMap;
use std::sync::Arc;

use atspi::{Role, State};
use futures::StreamExt;
use model::{Call, Result, Window};
use parking_lot::Mutex;
use zbus::zvariant::Structure;
use zbus::{Connection, MatchRule, MessageStream, message};

use super::bus::{Peer, REGISTRY};
use super::object::{App, Object};
use crate::Accessibles;

const MOST_UNREAD_EVENTS: usize = 256;

/// The path of the object that last took the focus, by its application's bus name.
pub(crate) type Announced = Arc<Mutex<HashMap<String, Arc<str>>>>;

pub struct Focus {
    pub role: String,
    pub name: String,
    pub is_password: bool,
    /// Differs between controls.
    pub key: String,
}

pub(crate) async fn listen(bus: &Connection, announced: Announced) -> zbus::Result<()> {
    let rule = MatchRule::builder().msg_type(message::Type::Signal).interface("org.a11y.atspi.Event.Object")?;
    let mut events = MessageStream::for_match_rule(
        rule.member("StateChanged")?.arg(0, "focused")?.build(),
        bus,
        Some(MOST_UNREAD_EVENTS),
    )
    .await?;
    tokio::spawn(async move {
        while let Some(Ok(event)) = events.next().await {
            let (header, body) = (event.header(), event.body());
            let is_gained = body.deserialize::<Structure>().is_ok_and(|body| body.fields().get(1) == Some(&1.into()));
            if let (Some(sender), Some(path), true) = (header.sender(), header.path(), is_gained) {
                announced.lock().insert(sender.to_string(), path.as_str().into());
            }
        }
    });
    let arguments = ("object:state-changed:focused", Vec::<String>::new(), "");
    Peer::on_bus(bus, REGISTRY)
        .call::<()>("/org/a11y/atspi/registry", "org.a11y.atspi.Registry.RegisterEvent", &arguments)
        .await
}

impl Accessibles {
    /// The control that has the focus in `window`.
    pub async fn focused(&self, call: &Call, window: &Window) -> Result<Option<Focus>> {
        for (_, on_bus) in self.applications(call).await?.into_iter().filter(|(pid, _)| Some(*pid) == window.pid) {
            let Some(path) = self.announced.lock().get(&on_bus.name).cloned() else { continue };
            let Some(peer) = call.bound("the application", self.closest(on_bus)).await? else { continue };
            let object = Object::new(App::new(peer, window.app.clone(), false), path);
            if let Some(states) = object.states(call).await?.filter(|states| states.has(State::Focused)) {
                let (kind, name) = futures::try_join!(object.role(call), object.name(call))?;
                let role = kind.aria(states, "window");
                let name = if name.is_empty() { object.name_from_elsewhere(call, role).await? } else { name };
                let (is_password, key) = (kind.is(&[Role::PasswordText]), format!("{} {}", window.xid, object.path));
                return Ok((!role.is_empty()).then(|| Focus { role: role.into(), name, is_password, key }));
            }
        }
        Ok(None)
    }
}
