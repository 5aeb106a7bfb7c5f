//! The clipboard's text, by ICCCM's rules for selections. Its owner hands it to each reader, so a thread stays to answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use model::{Call, Code, Error, Result};
use parking_lot::Mutex;
use tokio::sync::mpsc;
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    self, Atom, AtomEnum, ConnectionExt as _, CreateWindowAux, EventMask, PropMode, SelectionNotifyEvent,
    SelectionRequestEvent, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use crate::connection::{X, XResult, decoded};
use crate::worker::Worker;

const MAX_TEXT_BYTES: usize = 64 << 20;
const REQUEST_HEAD_BYTES: usize = 32;
const MAX_TARGETS_AT_ONCE: usize = 64;
/// Reads take turns with this many properties, so that a late answer to one is not taken for the next one's.
const INBOXES: u32 = 8;
const AWAITED: &str = "the clipboard's owner";

/// What the thread tells a read that is under way.
enum Arrival {
    /// The form that was asked for.
    Refused(Atom),
    /// The property that has the answer.
    Converted(Atom),
    Chunk(Atom),
}

#[derive(Default)]
struct Shared {
    text: Mutex<Arc<str>>,
    reader: Mutex<Option<mpsc::Sender<Arrival>>>,
}

pub(crate) struct Clipboard {
    worker: Worker<Arc<X>>,
    window: xproto::Window,
    shared: Arc<Shared>,
    fetches: AtomicU32,
}

/// What we have put on the clipboard, and when.
struct Offer<'a> {
    x: &'a X,
    text: Arc<str>,
    since: xproto::Timestamp,
}

impl Clipboard {
    pub fn start(x: X) -> XResult<Self> {
        let x = Arc::new(x);
        let shared = Arc::new(Shared::default());
        let window = x.conn.generate_id()?;
        let events = CreateWindowAux::new().event_mask(EventMask::PROPERTY_CHANGE);
        x.confirm(x.conn.create_window(0, window, x.root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &events)?)?;
        let worker = Worker::start("x-clipboard", x.clone())?;
        let clipboard = Self { worker, window, shared: shared.clone(), fetches: 0.into() };
        let answer = move || {
            let mut since = CURRENT_TIME;
            let tell = |arrival| shared.reader.lock().as_ref().map(|reader| reader.try_send(arrival));
            while let Ok(event) = x.conn.wait_for_event() {
                match event {
                    Event::SelectionRequest(request) => {
                        let text = shared.text.lock().clone();
                        Offer { x: &x, text, since }.serve(&request).ok();
                    }
                    Event::SelectionNotify(answer) if answer.property == NONE => {
                        tell(Arrival::Refused(answer.target));
                    }
                    Event::SelectionNotify(answer) => {
                        tell(Arrival::Converted(answer.property));
                    }
                    Event::PropertyNotify(change) if change.atom == x.atoms.TIMESTAMP => since = change.time,
                    Event::PropertyNotify(change) if change.state == xproto::Property::NEW_VALUE => {
                        tell(Arrival::Chunk(change.atom));
                    }
                    _ => {}
                }
            }
        };
        std::thread::Builder::new().name("x-clipboard".into()).spawn(answer).map_err(Error::internal)?;
        Ok(clipboard)
    }

    pub async fn write(&self, call: &Call, text: &str) -> Result<()> {
        let window = self.window;
        let shared = self.shared.clone();
        let text = Arc::<str>::from(text);
        let take = move |x: &mut Arc<X>| {
            let max = x.conn.maximum_request_bytes() - REQUEST_HEAD_BYTES;
            if text.len() > max {
                return Err(Code::TooLarge
                    .error(format!("text: the clipboard takes at most {max} bytes."))
                    .remedy("Copy and paste the text in smaller parts.")
                    .into());
            }
            *shared.text.lock() = text;
            // The event of this change tells the thread the server's time.
            x.conn.change_property32(PropMode::REPLACE, window, x.atoms.TIMESTAMP, AtomEnum::INTEGER, &[])?;
            x.confirm(x.conn.set_selection_owner(window, x.atoms.CLIPBOARD, CURRENT_TIME)?)
        };
        self.worker.run(call, take).await
    }

    /// Empty if there is no owner, or if it has no text. Reads never overlap, since acts take turns.
    pub async fn read(&self, call: &Call) -> Result<String> {
        match self.fetch(call, |x| (x.atoms.CLIPBOARD, x.atoms.UTF8_STRING)).await? {
            Some(text) => Ok(text),
            None => Ok(self.fetch(call, |x| (x.atoms.CLIPBOARD, AtomEnum::STRING.into())).await?.unwrap_or_default()),
        }
    }

    /// Takes the primary selection from its owner, so that whatever is there next is new.
    pub async fn clear_primary(&self, call: &Call) -> Result<()> {
        let clear =
            |x: &mut Arc<X>| x.confirm(x.conn.set_selection_owner(NONE, AtomEnum::PRIMARY.into(), CURRENT_TIME)?);
        self.worker.run(call, clear).await
    }

    /// A spreadsheet's selected cells in SYLK and as text. `None` if the primary selection is no such thing.
    pub async fn read_selected_cells(&self, call: &Call) -> Result<Option<(String, String)>> {
        let Some(sylk) = self.fetch(call, |x| (AtomEnum::PRIMARY.into(), x.atoms.SYLK)).await? else { return Ok(None) };
        let text = self.fetch(call, |x| (AtomEnum::PRIMARY.into(), x.atoms.UTF8_STRING)).await?;
        Ok(Some((sylk, text.unwrap_or_default())))
    }

    /// `wanted` picks a selection and a form. `None` if that has no owner, or no text in that form.
    async fn fetch(&self, call: &Call, wanted: fn(&X) -> (Atom, Atom)) -> Result<Option<String>> {
        let inbox = u32::from(AtomEnum::CUT_BUFFER0) + self.fetches.fetch_add(1, Relaxed) % INBOXES;
        let window = self.window;
        let (reader, mut arrivals) = mpsc::channel(64);
        *self.shared.reader.lock() = Some(reader);
        let ask = move |x: &mut Arc<X>| {
            x.conn.delete_property(window, inbox)?;
            let (selection, target) = wanted(x);
            x.confirm(x.conn.convert_selection(window, selection, target, inbox, CURRENT_TIME)?)?;
            Ok((target, x.atoms))
        };
        let (target, atoms) = self.worker.run(call, ask).await?;
        let max_words = MAX_TEXT_BYTES as u32 / 4 + 1;
        let take =
            move |x: &mut Arc<X>| Ok(x.conn.get_property(true, window, inbox, AtomEnum::ANY, 0, max_words)?.reply()?);
        // A long text comes in chunks, each after we took the one before, and ends with an empty one.
        let mut bytes = Vec::new();
        let mut comes_in_chunks = false;
        loop {
            match call.bound(AWAITED, arrivals.recv()).await?.ok_or_else(|| Error::unavailable("xServer"))? {
                Arrival::Refused(refused) if refused == target => return Ok(None),
                Arrival::Converted(property) if property == inbox && !comes_in_chunks => {}
                Arrival::Chunk(property) if property == inbox && comes_in_chunks => {}
                _ => continue,
            }
            let part = self.worker.run(call, take).await?;
            if part.type_ == atoms.INCR {
                comes_in_chunks = true;
            } else if bytes.len() + part.value.len() > MAX_TEXT_BYTES {
                return Err(Code::TooLarge
                    .error(format!("The clipboard holds more than {MAX_TEXT_BYTES} bytes."))
                    .remedy("Copy a smaller selection, then read the clipboard again."));
            } else if comes_in_chunks && !part.value.is_empty() {
                bytes.extend(part.value);
            } else {
                bytes.extend(part.value);
                // Some owners answer every request with all that they have, which may be a picture.
                let texts = [target, atoms.UTF8_STRING, atoms.PLAIN_TEXT, atoms.UNMARKED_TEXT, AtomEnum::STRING.into()];
                return Ok(texts.contains(&part.type_).then(|| decoded(part.type_, &bytes)));
            }
        }
    }
}

impl Offer<'_> {
    fn serve(&self, request: &SelectionRequestEvent) -> XResult<()> {
        let SelectionRequestEvent { time, requestor, selection, target, property, .. } = *request;
        let (property, is_given) = match property {
            _ if target == self.x.atoms.MULTIPLE => (property, self.give_several(requestor, property)?),
            NONE => (target, self.give(requestor, target, target)?),
            _ => (property, self.give(requestor, target, property)?),
        };
        let response_type = xproto::SELECTION_NOTIFY_EVENT;
        let property = if is_given { property } else { NONE };
        let answer = SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property };
        self.x.conn.send_event(false, requestor, EventMask::NO_EVENT, answer)?;
        Ok(self.x.conn.flush()?)
    }

    /// Puts the text in the form `target` on the requestor's window. False if it has no such form.
    fn give(&self, to: xproto::Window, target: Atom, property: Atom) -> XResult<bool> {
        let X { conn, atoms, .. } = self.x;
        let latin1 = AtomEnum::STRING.into();
        let texts = [atoms.UTF8_STRING, atoms.PLAIN_TEXT, atoms.TEXT, latin1];
        let stored = if target == atoms.TARGETS {
            let offered = [&[atoms.TARGETS, atoms.MULTIPLE, atoms.TIMESTAMP][..], &texts].concat();
            conn.change_property32(PropMode::REPLACE, to, property, AtomEnum::ATOM, &offered)?
        } else if target == atoms.TIMESTAMP {
            conn.change_property32(PropMode::REPLACE, to, property, AtomEnum::INTEGER, &[self.since])?
        } else if target == latin1 {
            let bytes: Vec<u8> = self.text.chars().map(|character| character.try_into().unwrap_or(b'?')).collect();
            conn.change_property8(PropMode::REPLACE, to, property, target, &bytes)?
        } else if texts.contains(&target) {
            // TEXT leaves the encoding to the owner, who names it in the type.
            let kind = if target == atoms.TEXT { atoms.UTF8_STRING } else { target };
            conn.change_property8(PropMode::REPLACE, to, property, kind, self.text.as_bytes())?
        } else {
            return Ok(false);
        };
        Ok(self.x.confirm(stored).is_ok())
    }

    /// `list` has pairs of a target and a property. The targets that fail are struck out.
    fn give_several(&self, to: xproto::Window, list: Atom) -> XResult<bool> {
        let Some(asked) = self.x.property(to, list)?.reply() else { return Ok(false) };
        let mut pairs: Vec<Atom> = asked.value32().into_iter().flatten().collect();
        for (index, [target, property]) in pairs.as_chunks_mut().0.iter_mut().enumerate() {
            if index >= MAX_TARGETS_AT_ONCE || !self.give(to, *target, *property)? {
                *target = NONE;
            }
        }
        self.x.conn.change_property32(PropMode::REPLACE, to, list, asked.type_, &pairs)?;
        Ok(true)
    }
}
