//! One connection to the X server.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};

use host::Display;
use model::{Code, Error, Point, Size};
use x11rb::connection::Connection;
use x11rb::cookie::{Cookie, VoidCookie};
use x11rb::errors::{ConnectionError, ReplyError, ReplyOrIdError};
use x11rb::protocol::xproto::{self, AtomEnum, ConnectionExt, GetPropertyReply};
use x11rb::rust_connection::{DefaultStream, RustConnection};

const MAX_PROPERTY_WORDS: u32 = 16 * 1024;

x11rb::atom_manager! {
    pub(crate) Atoms: AtomsCookie {
        CLIPBOARD,
        INCR,
        MULTIPLE,
        PLAIN_TEXT: b"text/plain;charset=utf-8",
        SYLK: br#"application/x-openoffice-sylk;windows_formatname="Sylk""#,
        TARGETS,
        TEXT,
        TIMESTAMP,
        UNMARKED_TEXT: b"text/plain",
        UTF8_STRING,
        WM_CHANGE_STATE,
        WM_PROTOCOLS,
        _GTK_FRAME_EXTENTS,
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST,
        _NET_CLIENT_LIST_STACKING,
        _NET_CLOSE_WINDOW,
        _NET_FRAME_EXTENTS,
        _NET_MOVERESIZE_WINDOW,
        _NET_REQUEST_FRAME_EXTENTS,
        _NET_SUPPORTED,
        _NET_SUPPORTING_WM_CHECK,
        _NET_WM_NAME,
        _NET_WM_PID,
        _NET_WM_PING,
        _NET_WM_STATE,
        _NET_WM_STATE_HIDDEN,
        _NET_WM_STATE_MAXIMIZED_HORZ,
        _NET_WM_STATE_MAXIMIZED_VERT,
        _NET_WM_STATE_MODAL,
        _NET_WM_STATE_SKIP_TASKBAR,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_DESKTOP,
        _NET_WM_WINDOW_TYPE_DIALOG,
        _NET_WM_WINDOW_TYPE_DND,
        _NET_WM_WINDOW_TYPE_DOCK,
        _NET_WM_WINDOW_TYPE_SPLASH,
        _NET_WM_WINDOW_TYPE_TOOLTIP,
    }
}

/// Lets `?` carry both x11rb's errors and ours.
pub(crate) struct Fault(pub Error);

pub(crate) type XResult<T> = Result<T, Fault>;

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<ConnectionError> for Fault {
    fn from(error: ConnectionError) -> Self {
        Self(Error::unavailable("xServer").also(format!("({error})")))
    }
}

impl From<ReplyError> for Fault {
    fn from(error: ReplyError) -> Self {
        ReplyOrIdError::from(error).into()
    }
}

impl From<ReplyOrIdError> for Fault {
    fn from(error: ReplyOrIdError) -> Self {
        match error {
            ReplyOrIdError::ConnectionError(error) => error.into(),
            refused => Self(Error::internal(format!("The X server refused a request: {refused}"))),
        }
    }
}

pub(crate) struct X {
    pub conn: RustConnection,
    pub root: xproto::Window,
    pub atoms: Atoms,
}

impl X {
    pub fn connect(display: &Display) -> XResult<Self> {
        let (conn, screen) = open(display).map_err(|cause| {
            let message = format!("Could not connect to the X display {}: {cause}.", display.name);
            Code::Unavailable.error(message).detail("component", "xServer")
        })?;
        let root = conn.setup().roots[screen].root;
        let atoms = Atoms::new(&conn)?.reply()?;
        Ok(Self { conn, root, atoms })
    }

    pub fn size(&self) -> XResult<Size> {
        let root = self.conn.get_geometry(self.root)?.reply()?;
        Ok(Size::new(root.width.into(), root.height.into()))
    }

    pub fn pointer(&self) -> XResult<Point> {
        let pointer = self.conn.query_pointer(self.root)?.reply()?;
        Ok(Point::new(pointer.root_x.into(), pointer.root_y.into()))
    }

    pub fn property(&self, window: xproto::Window, name: impl Into<xproto::Atom>) -> XResult<Property<'_>> {
        Ok(Property(self.conn.get_property(false, window, name, AtomEnum::ANY, 0, MAX_PROPERTY_WORDS)?))
    }

    /// Waits until the server has carried out a request that has no reply. x11rb's `check` alone skips its round trip if
    /// an event with the request's number has been read already, as by another thread, and then waits for ever.
    #[expect(clippy::disallowed_methods)]
    pub fn confirm(&self, request: VoidCookie<'_, RustConnection>) -> XResult<()> {
        self.conn.get_input_focus()?.reply()?;
        Ok(request.check()?)
    }

    /// Returns once the server has handled everything sent so far.
    pub fn sync(&self) -> XResult<()> {
        self.conn.get_input_focus()?.reply()?;
        // Errors of unchecked requests, and keymap changes, arrive as events that nobody else reads.
        while self.conn.poll_for_event()?.is_some() {}
        Ok(())
    }
}

fn open(display: &Display) -> Result<(RustConnection, usize), Box<dyn std::error::Error>> {
    let Some(cookie) = display.cookie else { return Ok(RustConnection::connect(Some(&display.name))?) };
    let address = SocketAddr::from_abstract_name(format!("/tmp/.X11-unix/X{}", &display.name[1..]))?;
    let (stream, _) = DefaultStream::from_unix_stream(UnixStream::connect_addr(&address)?)?;
    Ok((RustConnection::connect_to_stream_with_auth_info(stream, 0, b"MIT-MAGIC-COOKIE-1".into(), cookie.into())?, 0))
}

/// A property that has been asked for. That of a window which has gone meanwhile reads as empty.
pub(crate) struct Property<'a>(Cookie<'a, RustConnection, GetPropertyReply>);

impl Property<'_> {
    pub fn reply(self) -> Option<GetPropertyReply> {
        self.0.reply().ok().filter(|reply| reply.format != 0)
    }

    pub fn words(self) -> Vec<u32> {
        self.reply().and_then(|reply| Some(reply.value32()?.collect())).unwrap_or_default()
    }

    pub fn word(self) -> Option<u32> {
        self.words().first().copied().filter(|word| *word != 0)
    }

    pub fn text(self) -> Option<String> {
        self.reply().map(|reply| decoded(reply.type_, &reply.value))
    }
}

/// ICCCM's STRING is Latin-1.
pub(crate) fn decoded(kind: xproto::Atom, text: &[u8]) -> String {
    if kind == u32::from(AtomEnum::STRING) {
        text.iter().copied().map(char::from).collect()
    } else {
        String::from_utf8_lossy(text).into()
    }
}
