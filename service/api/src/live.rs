//! The live view: a WebSocket between one viewer and a VNC server of its own, so a slow viewer slows nobody else.

use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use axum::response::Response;
use machine::{HumanInput, Viewer};
use model::{Error, Point, Result};
use protocol::Feature;
use protocol::live::{FromViewer, LiveMode, LiveQuery, NewLiveTicket, Note};
use protocol::people::Control;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::watch;
use tokio::time::{interval, timeout};

use crate::links::issue_ticket;
use crate::request::ApiRequest;
use crate::rfb;
use crate::tickets::{Opens, not_valid};

const MAX_MESSAGE_BYTES: usize = 2 << 20;
const DEFAULT_TICKET_SECONDS: u64 = 60;
const CHUNK_BYTES: usize = 64 * 1024;
const SEND_LIMIT: Duration = Duration::from_secs(30);
const CLOSE_LIMIT: Duration = Duration::from_secs(1);
/// Keeps proxies from closing the view of a still desktop.
const PING_INTERVAL: Duration = Duration::from_secs(20);

struct Viewing {
    socket: WebSocket,
    viewer: Viewer,
    wants_notes: bool,
    control: watch::Receiver<Control>,
    /// Only for a viewer that may control the desktop.
    input: Option<HumanInput>,
}

/// Why the view ended, for the viewer.
type Ended = &'static str;

fn check_mode(request: &ApiRequest, mode: LiveMode) -> Result<LiveMode> {
    request.caller().require(if mode == LiveMode::Control { Feature::Supervise } else { Feature::Read })?;
    Ok(mode)
}

pub(crate) fn ticket(request: &ApiRequest, wanted: NewLiveTicket) -> Result<Response> {
    let mode = check_mode(request, wanted.mode.unwrap_or_default())?;
    issue_ticket(request, Opens::Live(mode), wanted.ttl_seconds.unwrap_or(DEFAULT_TICKET_SECONDS), "live#")
}

pub(crate) async fn watch(request: &mut ApiRequest) -> Result<Response> {
    let query: LiveQuery = request.query()?;
    let mode = match &request.ticket {
        Some(Opens::Live(mode)) => *mode,
        Some(_) => return Err(not_valid()),
        None => check_mode(request, query.mode.unwrap_or_default())?,
    };
    let upgrade = request.upgrade(MAX_MESSAGE_BYTES).await?;
    let machine = request.machine();
    let viewer = machine.viewers.open(request.caller())?;
    let input = (mode == LiveMode::Control).then(|| machine.viewers.input_of(request.context.clone()));
    let control = machine.services.control.subscribe();
    let revoked = request.bearer.revoked.clone();
    Ok(upgrade.on_upgrade(async move |socket| {
        let mut viewing = Viewing { socket, viewer, wants_notes: query.notes == Some(true), control, input };
        let reason = match revoked.run_until_cancelled(viewing.pump()).await {
            Some(Err(reason)) => reason,
            None => "The token was revoked.",
        };
        // A viewer that reconnects as soon as it is told must find its place free.
        drop((viewing.viewer, viewing.input));
        let close = Message::Close(Some(CloseFrame { code: close_code::NORMAL, reason: reason.into() }));
        timeout(CLOSE_LIMIT, viewing.socket.send(close)).await.ok();
    }))
}

impl Viewing {
    async fn pump(&mut self) -> Result<std::convert::Infallible, Ended> {
        let mut parser = rfb::Parser::default();
        let mut chunk = vec![0; CHUNK_BYTES];
        let mut pings = interval(PING_INTERVAL);
        self.tell(Note::Hello { mode: if self.input.is_some() { LiveMode::Control } else { LiveMode::View } }).await?;
        self.control.mark_changed();
        loop {
            tokio::select! {
                read = self.viewer.server.stream.read(&mut chunk) => match read {
                    Ok(length @ 1..) => self.send(Message::binary(chunk[..length].to_vec())).await?,
                    _ => return Err("The VNC server stopped."),
                },
                received = self.socket.recv() => match received {
                    Some(Ok(Message::Binary(bytes))) => for message in parser.feed(&bytes)? {
                        self.handle_rfb(message).await?;
                    },
                    Some(Ok(Message::Text(message))) => self.handle_text(&message).await?,
                    Some(Ok(_)) => {}
                    _ => return Err("The viewer left."),
                },
                note = self.viewer.notes.recv() => match note {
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

    async fn handle_rfb(&mut self, message: rfb::Message) -> Result<(), Ended> {
        let (action, sent) = match (message, &mut self.input) {
            (rfb::Message::Forward(bytes), _) => {
                let written = timeout(SEND_LIMIT, self.viewer.server.stream.write_all(&bytes)).await;
                return written.ok().and_then(Result::ok).ok_or("The VNC server stopped.");
            }
            (rfb::Message::Key { keysym, is_down }, Some(input)) => ("key", input.key(keysym, is_down).await),
            (rfb::Message::Pointer { x, y, buttons }, Some(input)) => {
                ("move", input.pointer(Point::new(x.into(), y.into()), buttons).await)
            }
            _ => return Ok(()),
        };
        self.tell_if_refused(action, sent).await
    }

    async fn handle_text(&mut self, message: &str) -> Result<(), Ended> {
        let Some(input) = &mut self.input else { return Ok(()) };
        let sent = match serde_json::from_str(message) {
            Ok(FromViewer::Text { text }) => input.text(&text).await,
            Err(_) => Err(Error::invalid("message", "is not a valid live view message")),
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
