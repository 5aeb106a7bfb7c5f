//! A person's input at an attached display, from XInput's raw events.
//!
//! Our own input comes through XTEST, as does that of someone on a remote desktop. So the injector sets a property before
//! and after its requests, and what XTEST reports between those two events is ours.

use std::collections::HashMap;

use model::{Call, Error, Key, Keysym, Modifier, Point, Result};
use tokio::sync::mpsc;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xinput::{self, ConnectionExt as _, XIEventMask};
use x11rb::protocol::xproto::{self, ConnectionExt as _, CreateWindowAux, EventMask, WindowClass};

use crate::Screen;
use crate::connection::{X, XResult};

const MAX_UNREAD_EVENTS: usize = 256;

/// It never says which key.
#[derive(Debug)]
pub enum PersonDid {
    /// A key, a button or the wheel.
    Press,
    Move {
        from: Point,
        to: Point,
    },
    /// Ctrl+Alt+Shift+H.
    Stop,
}

struct Listener {
    x: X,
    marks: xproto::Window,
    is_injecting: bool,
    /// The keycodes of the modifiers that the person holds.
    modifiers: Vec<(u32, Modifier)>,
    pointer: Point,
    /// Whether each device that has been seen is one.
    xtest_devices: HashMap<u16, bool>,
}

impl Screen {
    /// Ends with the connection.
    pub async fn person(&self, call: &Call) -> Result<mpsc::Receiver<PersonDid>> {
        let display = self.0.display.clone();
        let (sender, doings) = mpsc::channel(MAX_UNREAD_EVENTS);
        let start = move |injector: &mut crate::inject::Injector| {
            let mut listener = Listener::new(X::connect(&display)?)?;
            injector.marks = Some(listener.marks);
            let listen = move || {
                while let Ok(event) = listener.x.conn.wait_for_event() {
                    if listener.read(event).ok().flatten().is_some_and(|did| sender.blocking_send(did).is_err()) {
                        break;
                    }
                }
            };
            Ok(std::thread::Builder::new().name("x-person".into()).spawn(listen).map_err(Error::internal)?)
        };
        self.0.input.run(call, start).await.map(|_| doings)
    }
}

impl Listener {
    fn new(x: X) -> XResult<Self> {
        x.conn.xinput_xi_query_version(2, 2)?.reply()?;
        let mask = XIEventMask::RAW_KEY_PRESS
            | XIEventMask::RAW_KEY_RELEASE
            | XIEventMask::RAW_BUTTON_PRESS
            | XIEventMask::RAW_MOTION;
        x.conn.xinput_xi_select_events(
            x.root,
            &[xinput::EventMask { deviceid: xinput::Device::ALL.into(), mask: vec![mask] }],
        )?;
        let marks = x.conn.generate_id()?;
        let watched = CreateWindowAux::new().event_mask(EventMask::PROPERTY_CHANGE);
        x.confirm(x.conn.create_window(0, marks, x.root, 0, 0, 1, 1, 0, WindowClass::INPUT_OUTPUT, 0, &watched)?)?;
        Ok(Self {
            pointer: x.pointer()?,
            x,
            marks,
            is_injecting: false,
            modifiers: Vec::new(),
            xtest_devices: HashMap::new(),
        })
    }

    fn read(&mut self, event: Event) -> XResult<Option<PersonDid>> {
        match event {
            Event::PropertyNotify(mark) => {
                self.is_injecting = mark.state == xproto::Property::NEW_VALUE;
                if !self.is_injecting {
                    self.pointer = self.x.pointer()?;
                }
            }
            Event::XinputRawKeyRelease(key) if self.is_a_persons(key.deviceid, key.sourceid)? => {
                self.modifiers.retain(|(keycode, _)| *keycode != key.detail)
            }
            Event::XinputRawKeyPress(key) if self.is_a_persons(key.deviceid, key.sourceid)? => {
                return self.read_key(key.detail).map(Some);
            }
            Event::XinputRawButtonPress(button) if self.is_a_persons(button.deviceid, button.sourceid)? => {
                return Ok(Some(PersonDid::Press));
            }
            Event::XinputRawMotion(motion) if self.is_a_persons(motion.deviceid, motion.sourceid)? => {
                let to = self.x.pointer()?;
                return Ok(Some(PersonDid::Move { from: std::mem::replace(&mut self.pointer, to), to }));
            }
            _ => {}
        }
        Ok(None)
    }

    /// A real keyboard counts even while we type, so that the shortcut stops a long text.
    fn is_a_persons(&mut self, device: u16, source: u16) -> XResult<bool> {
        // The master device repeats each event, and after our closing mark if a grab has frozen it.
        if device != source {
            return Ok(false);
        }
        if !self.is_injecting {
            return Ok(true);
        }
        if !self.xtest_devices.contains_key(&device) {
            let infos = self.x.conn.xinput_xi_query_device(device)?.reply()?.infos;
            self.xtest_devices
                .insert(device, infos.iter().any(|info| String::from_utf8_lossy(&info.name).contains("XTEST")));
        }
        Ok(!self.xtest_devices[&device])
    }

    fn read_key(&mut self, keycode: u32) -> XResult<PersonDid> {
        let keysyms = self.x.conn.get_keyboard_mapping(keycode as u8, 1)?.reply()?.keysyms;
        let key = Key(Keysym::new(keysyms.first().copied().unwrap_or_default()));
        self.modifiers.retain(|(held, _)| *held != keycode);
        self.modifiers.extend(key.modifier().map(|modifier| (keycode, modifier)));
        let holds = |wanted| self.modifiers.iter().any(|(_, held)| *held == wanted);
        let is_stop = keysyms.contains(&Keysym::h.raw())
            && [Modifier::Ctrl, Modifier::Alt, Modifier::Shift].into_iter().all(holds);
        Ok(if is_stop { PersonDid::Stop } else { PersonDid::Press })
    }
}
