//! The live view: a WebSocket between one viewer and a VNC server of its own, so a slow viewer slows nobody else.

use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use axum::response::Response;
use engine::Hands;
use host::VncServer;
use model::{Error, Point, Result};
use protocol::Feature;
use protocol::live::{FromViewer, LiveMode, LiveQuery, NewLiveTicket, Note};
use protocol::people::Control;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::broadcast::{self, error::RecvError};
use tokio::sync::watch;
use tokio::time::{interval, timeout};

use crate::handlers::Call;
use crate::rfb;
use crate::tickets::{Opens, not_valid};

const LARGEST_MESSAGE_BYTES: usize = 2 << 20;
const CHUNK_BYTES: usize = 64 * 1024;
const SEND_LIMIT: Duration = Duration::from_secs(30);
/// Keeps proxies from closing the view of a still desktop.
const PING: Duration = Duration::from_secs(20);

struct Viewing {
    socket: WebSocket,
    server: VncServer,
    notes: broadcast::Receiver<Note>,
    wants_notes: bool,
    control: watch::Receiver<Control>,
    /// Only for a viewer that may control the desktop.
    hands: Option<Hands>,
}

/// Why the view ended, for the viewer.
type Ended = &'static str;

impl Call {
    fn check_mode(&self, mode: LiveMode) -> Result<LiveMode> {
        self.context
            .caller
            .require(if mode == LiveMode::Control { Feature::Supervise } else { Feature::Read })
            .map(|()| mode)
    }

    pub fn live_ticket(&self, wanted: NewLiveTicket) -> Result<Response> {
        let mode = self.check_mode(wanted.mode.unwrap_or_default())?;
        self.issue_ticket(Opens::Live(mode), wanted.ttl_seconds.unwrap_or(60), "live#")
    }

    pub async fn watch_live(&mut self) -> Result<Response> {
        let query: LiveQuery = self.query()?;
        let mode = match &self.ticket {
            Some(Opens::Live(mode)) => *mode,
            Some(_) => return Err(not_valid()),
            None => self.check_mode(query.mode.unwrap_or_default())?,
        };
        let (upgrade, engine) = (self.upgrade(LARGEST_MESSAGE_BYTES).await?, self.engine());
        let (permit, server, notes) =
            (engine.open_viewer(&self.context.caller)?, engine.host.start_vnc()?, engine.notes());
        let (revoked, wants_notes) = (self.bearer.revoked.clone(), query.notes == Some(true));
        let (control, hands) =
            (engine.control(), (mode == LiveMode::Control).then(|| Hands::new(engine.clone(), self.context.clone())));
        Ok(upgrade.on_upgrade(async move |socket| {
            let mut viewing = Viewing { socket, server, notes, wants_notes, control, hands };
            let reason = revoked
                .run_until_cancelled(viewing.pump())
                .await
                .map_or("The token was revoked.", |Err(reason)| reason);
            drop((viewing.server, viewing.hands, permit));
            let farewell = Message::Close(Some(CloseFrame { code: close_code::NORMAL, reason: reason.into() }));
            timeout(Duration::from_secs(1), viewing.socket.send(farewell)).await.ok();
        }))
    }
}

impl Viewing {
    async fn pump(&mut self) -> Result<std::convert::Infallible, Ended> {
        let (mut parser, mut chunk, mut pings) = (rfb::Parser::default(), vec![0; CHUNK_BYTES], interval(PING));
        self.tell(Note::Hello { mode: if self.hands.is_some() { LiveMode::Control } else { LiveMode::View } }).await?;
        self.control.mark_changed();
        loop {
            tokio::select! {
                read = self.server.stream.read(&mut chunk) => match read {
                    Ok(length @ 1..) => self.send(Message::binary(chunk[..length].to_vec())).await?,
                    _ => return Err("The VNC server stopped."),
                },
                received = self.socket.recv() => match received {
                    Some(Ok(Message::Binary(bytes))) => for message in parser.feed(&bytes)? {
                        self.take(message).await?;
                    },
                    Some(Ok(Message::Text(message))) => self.take_text(&message).await?,
                    Some(Ok(_)) => {}
                    _ => return Err("The viewer left."),
                },
                note = self.notes.recv() => match note {
                    Ok(note) => self.tell(note).await?,
                    Err(RecvError::Lagged(_)) => {}
                    Err(RecvError::Closed) => return Err("The service is stopping."),
                },
                Ok(()) = self.control.changed() => {
                    let holder = self.control.borrow().holder;
                    self.tell(Note::Holder { holder }).await?;
                }
                _ = pings.tick() => self.send(Message::Ping(Default::default())).await?,
            }
        }
    }

    async fn take(&mut self, message: rfb::Message) -> Result<(), Ended> {
        let (action, sent) = match (message, &mut self.hands) {
            (rfb::Message::Forward(bytes), _) => {
                let written = timeout(SEND_LIMIT, self.server.stream.write_all(&bytes)).await;
                return written.ok().and_then(Result::ok).ok_or("The VNC server stopped.");
            }
            (rfb::Message::Key { keysym, is_down }, Some(hands)) => ("key", hands.key(keysym, is_down).await),
            (rfb::Message::Pointer { x, y, buttons }, Some(hands)) => {
                ("move", hands.pointer(Point::new(x.into(), y.into()), buttons).await)
            }
            _ => return Ok(()),
        };
        self.tell_if_refused(action, sent).await
    }

    async fn take_text(&mut self, message: &str) -> Result<(), Ended> {
        let Some(hands) = &mut self.hands else { return Ok(()) };
        let sent = match serde_json::from_str(message) {
            Ok(FromViewer::Text { text }) => hands.text(&text).await,
            Err(_) => Err(Error::invalid("message", "is not known")),
        };
        self.tell_if_refused("type", sent).await
    }

    /// Input that the desktop refuses, such as a denied chord, is no reason to end the view.
    async fn tell_if_refused(&mut self, action: &'static str, sent: Result<()>) -> Result<(), Ended> {
        let Err(error) = sent else { return Ok(()) };
        self.tell(Note::Done { action, ok: false, code: Some(error.code) }).await
    }

    async fn tell(&mut self, note: Note) -> Result<(), Ended> {
        if self.wants_notes { self.send(Message::text(serde_json::json!(note).to_string())).await } else { Ok(()) }
    }

    async fn send(&mut self, message: Message) -> Result<(), Ended> {
        timeout(SEND_LIMIT, self.socket.send(message))
            .await
            .ok()
            .and_then(Result::ok)
            .ok_or("The viewer stopped reading.")
    }
}
