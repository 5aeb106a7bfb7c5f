//! One accessible object, and the AT-SPI calls that we make on it. Each has a deadline.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use atspi::{RelationType, Role, State};
use model::{Call, Code, Error, Point, Rect, Result, Size};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;
use zbus::zvariant::{DynamicType, OwnedValue, Type, Value};

use super::bus::{Peer, ROOT, Reference};
use super::reply::Reply;

/// What these toolkits call themselves.
pub(super) const GTK3: &str = "gtk";
const GTK4: &str = "GTK";
pub(super) const GECKO: &str = "Gecko";
pub(super) const JAVA: &str = "J2SE-access-bridge";

/// An application that is silent for this long is taken to be frozen.
const ANSWER_LIMIT: Duration = Duration::from_secs(2);
/// Enough to keep the application busy, and few enough to leave it time for its own work.
const MAX_OPEN_CALLS: usize = 96;
const MAX_SEARCHED_CHARS: usize = 100_000;
const AWAITED: &str = "the application's tree";
const NULL: &str = "/org/a11y/atspi/null";
const SCREEN_COORDINATES: u32 = 0;
const WINDOW_COORDINATES: u32 = 1;
/// GTK puts what is not on the screen at the lowest integer.
const MAX_COORDINATE: i32 = 1 << 28;

pub(super) fn is_libreoffice(program: &str) -> bool {
    ["libreoffice", "soffice"].iter().any(|name| program.to_lowercase().contains(name))
}

/// An application, as seen from one of its windows.
pub(crate) struct App {
    pub peer: Peer,
    pub name: String,
    /// GTK 4 knows no screen positions, and doesn't say what is showing.
    pub is_gtk4: bool,
    /// Firefox has no objects for plain text, which is that of the box around it.
    pub is_gecko: bool,
    pub is_java: bool,
    /// What its positions are short of the screen's.
    offset: Mutex<Point>,
    open_calls: Semaphore,
}

impl App {
    /// `toolkit` may be empty, for calls that depend on none.
    pub fn new(peer: Peer, name: String, toolkit: &str) -> Arc<Self> {
        let (is_gtk4, is_gecko, is_java) = (toolkit == GTK4, toolkit == GECKO, toolkit == JAVA);
        let open_calls = Semaphore::new(MAX_OPEN_CALLS);
        Arc::new(Self { peer, name, is_gtk4, is_gecko, is_java, offset: Mutex::default(), open_calls })
    }

    /// Whether its positions are wrong until the pointer moves over it. Asking ends the correction.
    pub fn needs_the_pointer(&self) -> bool {
        self.is_libreoffice() && std::mem::take(&mut *self.offset.lock()) != Point::default()
    }

    pub fn is_libreoffice(&self) -> bool {
        is_libreoffice(&self.name)
    }

    pub fn frozen(name: &str) -> Error {
        let message =
            format!("{} does not answer accessibility calls. It is busy or frozen.", model::text::quote(name));
        Code::Timeout
            .error(message)
            .remedy("Wait and try again. Screenshots and input by pixels still work.")
            .detail("app", name)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct States(u64);

impl States {
    pub fn has(self, state: State) -> bool {
        self.0 & state as u64 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

#[derive(Default)]
pub(crate) struct Extent {
    /// In screen pixels. `None` if it has no place.
    pub bounds: Option<Rect>,
    /// Whether it has no width or no height. What is merely scrolled away has both.
    pub is_empty: bool,
}

#[derive(Clone)]
pub(crate) struct Object {
    pub app: Arc<App>,
    pub path: Arc<str>,
    /// How much further left it is than it says, and how much wider.
    pub error: (i32, i32),
}

impl Object {
    pub fn new(app: Arc<App>, path: Arc<str>) -> Self {
        Self { app, path, error: (0, 0) }
    }

    pub fn through(&self, app: Arc<App>) -> Self {
        Self { app, ..self.clone() }
    }

    pub fn key(&self) -> String {
        format!("{}/{}{}", self.app.peer.bus_id, self.app.peer.name, self.path)
    }

    /// The object of the same application that has this key.
    pub fn with_key(&self, key: &str) -> Option<Self> {
        let path = key.strip_prefix(&format!("{}/{}", self.app.peer.bus_id, self.app.peer.name))?;
        zbus::zvariant::ObjectPath::try_from(path).is_ok().then(|| Self::new(self.app.clone(), path.into()))
    }

    /// The name of its application's toolkit.
    pub async fn toolkit(&self, call: &Call) -> Result<String> {
        let root = Self::new(self.app.clone(), ROOT.into());
        Ok(root.property(call, "Application.ToolkitName").await?.unwrap_or_default())
    }

    fn another(&self, (name, path): Reference) -> Option<Self> {
        // A plug in another process has another name, and a tree of its own.
        (path.as_str() != NULL && (name == self.app.peer.name || name.is_empty())).then(|| Self {
            app: self.app.clone(),
            path: path.as_str().into(),
            error: (self.error.0, 0),
        })
    }

    /// `None` if the object refuses: it is gone, or lacks the interface. `method` starts after `org.a11y.atspi.`.
    pub async fn ask<T: DeserializeOwned + Type>(
        &self,
        call: &Call,
        method: &str,
        arguments: &(impl Serialize + DynamicType + Sync),
    ) -> Result<Option<T>> {
        self.request(call, method, arguments).await.value()
    }

    /// The same for a change, whose caller has to know whether it was sent.
    pub async fn request<T: DeserializeOwned + Type>(
        &self,
        call: &Call,
        method: &str,
        arguments: &(impl Serialize + DynamicType + Sync),
    ) -> Reply<T> {
        self.exchange(call, &format!("org.a11y.atspi.{method}"), arguments).await
    }

    async fn exchange<T: DeserializeOwned + Type>(
        &self,
        call: &Call,
        method: &str,
        arguments: &(impl Serialize + DynamicType + Sync),
    ) -> Reply<T> {
        let _turn = self.app.open_calls.acquire().await;
        if let Err(error) = call.check(AWAITED) {
            return Reply::NotSent(error);
        }
        let has_left = AtomicBool::new(false);
        let exchange = async {
            has_left.store(true, Relaxed);
            self.app.peer.exchange(&self.path, method, arguments).await
        };
        match call.within(call.patience(ANSWER_LIMIT)).bound(AWAITED, exchange).await {
            Ok(reply) => reply,
            Err(error) if !has_left.load(Relaxed) => Reply::NotSent(error),
            Err(_) => Reply::Unanswered(call.check(AWAITED).err().unwrap_or_else(|| App::frozen(&self.app.name))),
        }
    }

    /// `name` starts after `org.a11y.atspi.`.
    pub async fn property<T: TryFrom<OwnedValue>>(&self, call: &Call, name: &str) -> Result<Option<T>> {
        let (interface, name) = name.split_once('.').expect("a property with its interface");
        let arguments = (format!("org.a11y.atspi.{interface}"), name);
        let value: Option<OwnedValue> =
            self.exchange(call, "org.freedesktop.DBus.Properties.Get", &arguments).await.value()?;
        Ok(value.and_then(|value| value.try_into().ok()))
    }

    pub async fn set_number(&self, call: &Call, number: f64) -> Reply<()> {
        let arguments = ("org.a11y.atspi.Value", "CurrentValue", Value::from(number));
        self.exchange(call, "org.freedesktop.DBus.Properties.Set", &arguments).await
    }

    /// Its number, and the least and the most that it can be.
    pub async fn range(&self, call: &Call) -> Result<Option<(f64, f64, f64)>> {
        let [now, min, max] = ["Value.CurrentValue", "Value.MinimumValue", "Value.MaximumValue"]
            .map(|name| self.property::<f64>(call, name));
        let (now, min, max) = futures::try_join!(now, min, max)?;
        Ok(now.zip(min.zip(max)).map(|(now, (min, max))| (now, min, max)))
    }

    /// `None` for an object that is gone.
    pub async fn states(&self, call: &Call) -> Result<Option<States>> {
        let words: Option<Vec<u32>> = self.ask(call, "Accessible.GetState", &()).await?;
        let states =
            words.map(|words| States(words.iter().take(2).rev().fold(0, |bits, word| bits << 32 | u64::from(*word))));
        Ok(states.filter(|states| !states.has(State::Defunct)))
    }

    pub async fn has(&self, call: &Call, state: State) -> Result<bool> {
        Ok(self.states(call).await?.is_some_and(|states| states.has(state)))
    }

    pub async fn role(&self, call: &Call) -> Result<super::roles::Kind> {
        let number = self.ask::<u32>(call, "Accessible.GetRole", &()).await?;
        Ok(super::roles::Kind::of(number.unwrap_or(Role::Unknown as u32)))
    }

    pub async fn name(&self, call: &Call) -> Result<String> {
        let name: String = self.property(call, "Accessible.Name").await?.unwrap_or_default();
        // Early GTK 4 names an unnamed widget after its class, and "_Yes" as "_Yes Yes".
        let class = name.strip_prefix("Gtk").or(name.strip_prefix("Adw"));
        let is_class = class
            .is_some_and(|class| class.starts_with(char::is_uppercase) && class.chars().all(char::is_alphanumeric));
        let halves = name.split_at_checked(name.len() / 2);
        Ok(match halves.and_then(|(first, second)| Some((first, second.strip_prefix(' ')?))) {
            Some((marked, plain)) if marked.replacen('_', "", 1) == plain && marked != plain => plain.into(),
            _ if is_class => String::new(),
            _ => name,
        })
    }

    pub async fn related(
        &self,
        call: &Call,
        method: &str,
        arguments: &(impl Serialize + DynamicType + Sync),
    ) -> Result<Option<Self>> {
        Ok(self.ask(call, method, arguments).await?.and_then(|reference| self.another(reference)))
    }

    pub async fn parent(&self, call: &Call) -> Result<Option<Self>> {
        Ok(self.property::<Reference>(call, "Accessible.Parent").await?.and_then(|parent| self.another(parent)))
    }

    pub async fn children(&self, call: &Call) -> Result<Vec<Self>> {
        let children: Vec<Reference> = self.ask(call, "Accessible.GetChildren", &()).await?.unwrap_or_default();
        Ok(children.into_iter().filter_map(|child| self.another(child)).collect())
    }

    pub async fn child_count(&self, call: &Call) -> Result<i32> {
        Ok(self.property(call, "Accessible.ChildCount").await?.unwrap_or_default())
    }

    pub async fn attributes(&self, call: &Call) -> Result<HashMap<String, String>> {
        Ok(self.ask(call, "Accessible.GetAttributes", &()).await?.unwrap_or_default())
    }

    pub async fn labels(&self, call: &Call) -> Result<Vec<Self>> {
        self.relatives(call, RelationType::LabelledBy).await
    }

    pub async fn relatives(&self, call: &Call, relation: RelationType) -> Result<Vec<Self>> {
        let relations: Vec<(u32, Vec<Reference>)> =
            self.ask(call, "Accessible.GetRelationSet", &()).await?.unwrap_or_default();
        let wanted = relations.into_iter().filter(|(kind, _)| *kind == relation as u32);
        Ok(wanted.flat_map(|(_, others)| others).filter_map(|other| self.another(other)).collect())
    }

    fn coordinates(&self) -> (u32, Point) {
        (if self.app.is_gtk4 { WINDOW_COORDINATES } else { SCREEN_COORDINATES }, *self.app.offset.lock())
    }

    /// The same object with this much more on its left, where its descendants move too.
    pub fn extended(self, left: i32) -> Self {
        Self { error: (left, left), ..self }
    }

    /// The same object, with its own and its descendants' positions corrected by this much.
    pub fn shifted(&self, dx: i32, dy: i32) -> Self {
        let App { ref peer, ref name, is_gtk4, is_gecko, is_java, ref offset, .. } = *self.app;
        let Point { x, y } = *offset.lock();
        let offset = Point::new(x + dx, y + dy).into();
        let open_calls = Semaphore::new(MAX_OPEN_CALLS);
        self.through(Arc::new(App {
            peer: peer.clone(),
            name: name.clone(),
            is_gtk4,
            is_gecko,
            is_java,
            offset,
            open_calls,
        }))
    }

    /// In screen pixels. `None` if it has no place.
    pub async fn bounds(&self, call: &Call) -> Result<Option<Rect>> {
        Ok(self.extent(call).await?.bounds)
    }

    pub async fn extent(&self, call: &Call) -> Result<Extent> {
        let (kind, origin) = self.coordinates();
        let extents: Option<((i32, i32, i32, i32),)> = self.ask(call, "Component.GetExtents", &kind).await?;
        let (left, wider) = self.error;
        let area = extents.map(|((x, y, width, height),)| Rect::new(x, y, width.saturating_add(wider), height));
        let is_real = |area: &Rect| {
            [area.x, area.y].iter().all(|at| (-MAX_COORDINATE..MAX_COORDINATE).contains(at))
                && [area.width, area.height].iter().all(|length| (1..MAX_COORDINATE).contains(length))
        };
        Ok(Extent {
            bounds: area.filter(is_real).map(|area| area.moved(origin.x - left, origin.y)),
            is_empty: area.is_some_and(|area| area.width == 0 || area.height == 0),
        })
    }

    /// GTK 3 gives this even for what has no place.
    pub async fn size(&self, call: &Call) -> Result<Option<Size>> {
        let size: Option<(i32, i32)> = self.ask(call, "Component.GetSize", &()).await?;
        Ok(size.map(|(width, height)| Size::new(width.min(MAX_COORDINATE), height.min(MAX_COORDINATE))))
    }

    /// Where the middle character of `words` is written in its text.
    pub async fn bounds_of_words(&self, call: &Call, words: &str) -> Result<Option<Rect>> {
        let Some(text) = self.text(call, MAX_SEARCHED_CHARS, false).await? else { return Ok(None) };
        let Some(place) = model::text::places_of_words(&text, words).into_iter().next() else { return Ok(None) };
        self.bounds_of_character(call, (place.start + place.len() / 2) as i32).await
    }

    pub async fn bounds_of_character(&self, call: &Call, offset: i32) -> Result<Option<Rect>> {
        self.text_bounds(call, "Text.GetCharacterExtents", |kind| (offset, kind)).await
    }

    /// Where these characters of its text are written.
    pub async fn bounds_of_range(&self, call: &Call, start: i32, end: i32) -> Result<Option<Rect>> {
        self.text_bounds(call, "Text.GetRangeExtents", |kind| (start, end, kind)).await
    }

    /// `arguments` is given the kind of coordinates.
    async fn text_bounds<A: Serialize + DynamicType + Sync>(
        &self,
        call: &Call,
        method: &str,
        arguments: impl FnOnce(u32) -> A,
    ) -> Result<Option<Rect>> {
        let (kind, origin) = self.coordinates();
        let extents: Option<(i32, i32, i32, i32)> = self.ask(call, method, &arguments(kind)).await?;
        let area = extents.filter(|(x, y, ..)| x.abs_diff(0).max(y.abs_diff(0)) < MAX_COORDINATE as u32);
        Ok(area.map(|(x, y, width, height)| Rect::new(x + origin.x, y + origin.y, width, height)))
    }

    pub async fn child_at(&self, call: &Call, point: Point) -> Result<Option<Self>> {
        let (kind, origin) = self.coordinates();
        let child = self
            .related(call, "Component.GetAccessibleAtPoint", &(point.x - origin.x, point.y - origin.y, kind))
            .await?;
        Ok(child.filter(|child| child.path != self.path))
    }

    /// All of a short text.
    pub async fn line(&self, call: &Call) -> Result<Option<String>> {
        self.ask(call, "Text.GetText", &(0, -1)).await
    }

    /// At most `max_chars` characters, from the start or up to the end.
    pub async fn text(&self, call: &Call, max_chars: usize, is_tail: bool) -> Result<Option<String>> {
        let Some(length) = self.property::<i32>(call, "Text.CharacterCount").await? else { return Ok(None) };
        let wanted = length.min(max_chars.try_into().unwrap_or(i32::MAX));
        self.ask(call, "Text.GetText", &if is_tail { (length - wanted, length) } else { (0, wanted) }).await
    }
}
