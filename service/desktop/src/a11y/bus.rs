//! Finding applications on the accessibility bus, and connecting to their own sockets.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use host::Host;
use model::{Accessibility, Call, Result};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use zbus::address::transport::{Transport, UnixSocket};
use zbus::connection::Builder;
use zbus::zvariant::{DynamicType, OwnedObjectPath, Structure, Type};
use zbus::{Address, Connection, MatchRule, Message, MessageStream, message};

use super::focus::{self, Announced};
use super::notices::{self, Changed};
use super::reply::{Reply, bus_failure, is_no_reply};
use super::toolbar_fields::ToolbarFields;

pub(crate) const ROOT: &str = "/org/a11y/atspi/accessible/root";
pub(crate) const REGISTRY: &str = "org.a11y.atspi.Registry";
const DBUS: &str = "org.freedesktop.DBus";
const DBUS_PATH: &str = "/org/freedesktop/DBus";
/// For the buses and the registry, and for an application to name its socket.
const ANSWER_LIMIT: Duration = Duration::from_secs(2);

/// An object: its application's bus name, and its path.
pub(crate) type Reference = (String, OwnedObjectPath);

/// Someone to call: on a bus, or at the other end of a socket of its own.
#[derive(Clone)]
pub(crate) struct Peer {
    pub connection: Connection,
    pub name: String,
    /// Its own socket's address, if `connection` leads there.
    socket: Option<String>,
    /// Tells this bus's names from those of one before a restart.
    pub bus_id: String,
    /// Known for an application.
    pid: Option<u32>,
}

impl Peer {
    pub fn on_bus(connection: &Connection, name: &str) -> Self {
        Self {
            connection: connection.clone(),
            name: name.into(),
            socket: None,
            pid: None,
            bus_id: connection.server_guid().to_string(),
        }
    }

    /// `method` includes its interface. The caller sets the deadline.
    pub async fn call<T: DeserializeOwned + Type>(
        &self,
        path: &str,
        method: &str,
        arguments: &(impl Serialize + DynamicType + Sync),
    ) -> zbus::Result<T> {
        let (interface, member) = method.rsplit_once('.').expect("a method with its interface");
        let destination = self.socket.is_none().then_some(self.name.as_str());
        self.connection.call_method(destination, path, Some(interface), member, arguments).await?.body().deserialize()
    }

    /// The same, with each kind of failure told apart.
    pub async fn exchange<T: DeserializeOwned + Type>(
        &self,
        path: &str,
        method: &str,
        arguments: &(impl Serialize + DynamicType + Sync),
    ) -> Reply<T> {
        let is_direct = self.socket.is_some();
        if self.connection.is_closed() {
            return if is_direct { Reply::WasGone } else { Reply::NotSent(bus_failure("the connection has closed")) };
        }
        match self.call(path, method, arguments).await {
            Ok(value) => Reply::Answer(value),
            Err(error) if !is_direct && is_no_reply(&error) && self.has_left_the_bus().await => Reply::WentAway,
            Err(error) => Reply::of_error(&error, is_direct),
        }
    }

    /// Returns once it has read what was sent to it before, or has gone. The caller sets the deadline.
    pub async fn round_trip(&self) {
        self.call::<u32>(ROOT, "org.a11y.atspi.Accessible.GetRole", &()).await.ok();
    }

    async fn has_left_the_bus(&self) -> bool {
        let bus = Self::on_bus(&self.connection, DBUS);
        bus.call(DBUS_PATH, "org.freedesktop.DBus.NameHasOwner", &self.name).await == Ok(false)
    }
}

const MAX_SPENT_CONNECTIONS: usize = 64;
const MAX_UNREAD_EVENTS: usize = 256;

pub struct Accessibles {
    host: Arc<Host>,
    bus: Mutex<Option<Connection>>,
    /// By bus name, which a bus never gives out twice.
    peers: Mutex<HashMap<String, Peer>>,
    /// Applications of an earlier bus. They never join the next, but go on answering on their own sockets.
    survivors: Mutex<Vec<Peer>>,
    pub(crate) announced: Announced,
    pub(crate) changed: Changed,
    pub(crate) toolbar_fields: Arc<ToolbarFields>,
    /// The connections that actions were sent on, oldest first. If one closes while its action still runs a dialog, GTK
    /// deadlocks at the next key, and nothing says when that action is over.
    spent: Mutex<VecDeque<Connection>>,
}

impl Accessibles {
    pub(crate) fn new(host: Arc<Host>) -> Self {
        Self {
            host,
            bus: Mutex::default(),
            peers: Mutex::default(),
            survivors: Mutex::default(),
            announced: Announced::default(),
            changed: Changed::default(),
            toolbar_fields: Arc::default(),
            spent: Mutex::default(),
        }
    }

    /// Joins the bus. Returns a future that ends when the bus does.
    pub async fn connect(&self, call: &Call) -> Option<impl Future<Output = ()> + use<>> {
        self.applications(call).await.ok()?;
        let bus = self.bus.lock().clone()?;
        Some(async move { bus.closed().await })
    }

    /// How the tree of each of these processes is reached, proven by a call that it answered.
    pub(crate) async fn reach(&self, call: &Call, pids: &[u32]) -> HashMap<u32, Accessibility> {
        let listed = self.applications(call).await.unwrap_or_default();
        let each = listed.into_iter().filter(|(pid, _)| pids.contains(pid)).map(|(pid, on_bus)| async move {
            let answer = async {
                let peer = self.closest(on_bus).await?;
                peer.call::<u32>(ROOT, "org.a11y.atspi.Accessible.GetRole", &()).await.ok()?;
                Some((pid, if peer.socket.is_some() { Accessibility::Direct } else { Accessibility::Bus }))
            };
            call.bound("an application", answer).await.ok()?
        });
        join_all(each).await.into_iter().flatten().collect()
    }

    /// Each application on the bus, with its process id. No application is asked, so a frozen one delays nothing.
    pub(crate) async fn applications(&self, call: &Call) -> Result<Vec<(u32, Peer)>> {
        let list = async {
            let known = self.bus.lock().clone();
            if let Some(bus) = known
                && let Ok(listed) = self.list(&bus).await
            {
                return Ok(listed);
            }
            let bus = self.connect_to_bus().await?;
            let earlier = std::mem::take(&mut *self.peers.lock()).into_values();
            self.survivors
                .lock()
                .extend(earlier.filter(|peer| peer.socket.is_some() && peer.bus_id != bus.server_guid().as_str()));
            focus::listen(&bus, self.announced.clone()).await?;
            self.toolbar_fields.clone().listen(&bus).await?;
            notices::listen(&bus, self.changed.clone()).await?;
            *self.bus.lock() = Some(bus.clone());
            self.list(&bus).await
        };
        let listed = call.bound("the accessibility bus", timeout(ANSWER_LIMIT, list)).await?;
        listed.map_err(bus_failure)?.map_err(bus_failure)
    }

    async fn list(&self, bus: &Connection) -> zbus::Result<Vec<(u32, Peer)>> {
        let roots: Vec<Reference> =
            Peer::on_bus(bus, REGISTRY).call(ROOT, "org.a11y.atspi.Accessible.GetChildren", &()).await?;
        self.peers.lock().retain(|name, _| roots.iter().any(|(listed, _)| listed == name));
        self.announced.lock().forget_departed(&roots);
        self.toolbar_fields.forget_departed(bus.server_guid(), &roots);
        let each = roots.iter().map(|(name, _)| async move {
            let method = "org.freedesktop.DBus.GetConnectionUnixProcessID";
            let pid = Peer::on_bus(bus, DBUS).call(DBUS_PATH, method, name).await.ok()?;
            Some((pid, Peer { pid: Some(pid), ..Peer::on_bus(bus, name) }))
        });
        let mut listed: Vec<_> = join_all(each).await.into_iter().flatten().collect();
        let mut survivors = self.survivors.lock();
        survivors.retain(|peer| !peer.connection.is_closed() && listed.iter().all(|(pid, _)| Some(*pid) != peer.pid));
        listed.extend(survivors.iter().filter_map(|peer| Some((peer.pid?, peer.clone()))));
        Ok(listed)
    }

    pub(crate) fn is_older_than_the_bus(&self, pid: Option<u32>) -> bool {
        let bus = self.host.components().into_iter().find(|component| component.name == "accessibilityBus");
        pid.zip(bus.and_then(|bus| bus.pid)).is_some_and(|(pid, bus)| host::started_before(pid, bus))
    }

    /// The application's own socket, where calls are several times quicker, or the bus if it has none.
    /// `None` if it doesn't answer.
    pub(crate) async fn closest(&self, on_bus: Peer) -> Option<Peer> {
        if on_bus.socket.is_some() {
            return Some(on_bus);
        }
        if let Some(known) = self.peers.lock().get(&on_bus.name).filter(|known| !known.connection.is_closed()) {
            return Some(known.clone());
        }
        let connect = async {
            let address: String = on_bus.call(ROOT, "org.a11y.atspi.Application.GetApplicationBusAddress", &()).await?;
            zbus::Result::Ok((self.socket(&address).await?.p2p().build().await?, address))
        };
        let peer = match timeout(ANSWER_LIMIT, connect).await.ok()? {
            Ok((connection, address)) => Peer { connection, socket: Some(address), ..on_bus },
            Err(_) => on_bus,
        };
        self.peers.lock().insert(peer.name.clone(), peer.clone());
        Some(peer)
    }

    /// The same application through the bus. `None` if it belongs to an earlier one.
    pub(super) fn through_the_bus(&self, peer: &Peer) -> Option<Peer> {
        let on_bus = self.bus.lock().as_ref().map(|bus| Peer::on_bus(bus, &peer.name));
        on_bus.filter(|on_bus| on_bus.bus_id == peer.bus_id)
    }

    /// The same application on a new connection, if it has a socket of its own.
    pub(crate) async fn another_connection(&self, peer: &Peer) -> Peer {
        let connect = async { self.socket(peer.socket.as_deref()?).await.ok()?.p2p().build().await.ok() };
        let connection = timeout(ANSWER_LIMIT, connect).await.ok().flatten();
        let mut spent = self.spent.lock();
        spent.extend(connection.clone());
        if spent.len() > MAX_SPENT_CONNECTIONS {
            spent.pop_front();
        }
        connection.map_or_else(|| peer.clone(), |connection| Peer { connection, ..peer.clone() })
    }

    async fn connect_to_bus(&self) -> zbus::Result<Connection> {
        let session =
            self.host.session_bus().ok_or(zbus::Error::Address("DBUS_SESSION_BUS_ADDRESS is not set".into()))?;
        let launcher = Peer::on_bus(&self.socket(&session).await?.build().await?, "org.a11y.Bus");
        let address: String = launcher.call("/org/a11y/bus", "org.a11y.Bus.GetAddress", &()).await?;
        self.socket(&address).await?.build().await
    }

    /// Connects as the desktop's user, and names that user in the handshake.
    async fn socket(&self, address: &str) -> zbus::Result<Builder<'static>> {
        let socket = match address.parse::<Address>()?.transport() {
            Transport::Unix(unix) => match unix.path() {
                UnixSocket::File(path) => path.to_string_lossy().into_owned(),
                UnixSocket::Abstract(name) => format!("@{}", name.to_string_lossy()),
                _ => return Err(zbus::Error::Unsupported),
            },
            _ => return Err(zbus::Error::Unsupported),
        };
        Ok(Builder::unix_stream(self.host.user.connect(socket).await?).user_id(self.host.user.uid))
    }
}

/// The events about objects that have this name and this first argument.
pub(super) async fn object_events(bus: &Connection, member: &str, detail: &str) -> zbus::Result<MessageStream> {
    let rule = MatchRule::builder().msg_type(message::Type::Signal).interface("org.a11y.atspi.Event.Object")?;
    MessageStream::for_match_rule(rule.member(member)?.arg(0, detail)?.build(), bus, Some(MAX_UNREAD_EVENTS)).await
}

/// Whether a `StateChanged` event says that the object now has the state.
pub(super) fn is_gained(event: &Message) -> bool {
    event.body().deserialize::<Structure>().is_ok_and(|body| body.fields().get(1) == Some(&1.into()))
}

/// Applications send only the events that someone has asked the registry for.
pub(super) async fn subscribe(bus: &Connection, event: &str) -> zbus::Result<()> {
    let arguments = (event, Vec::<String>::new(), "");
    Peer::on_bus(bus, REGISTRY)
        .call("/org/a11y/atspi/registry", "org.a11y.atspi.Registry.RegisterEvent", &arguments)
        .await
}
