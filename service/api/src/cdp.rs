//! The WebSocket that relays CDP.

use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use axum::response::Response;
use machine::Relay;
use model::Result;
use protocol::people::Holder;
use tokio::time::timeout;

use crate::request::ApiRequest;

const MAX_MESSAGE_BYTES: usize = 100 << 20;
const SEND_LIMIT: Duration = Duration::from_secs(30);

pub(crate) async fn relay(request: &mut ApiRequest) -> Result<Response> {
    request.machine().logins.check_relay()?;
    let upgrade = request.upgrade(MAX_MESSAGE_BYTES).await?;
    let permit = request.open_stream()?;
    let relay = request.machine().logins.relay_cdp(&request.context).await?;
    let revoked = request.bearer.revoked.clone();
    let mut control = request.machine().services.control.subscribe();
    Ok(upgrade.on_upgrade(async move |socket| {
        tokio::select! {
            _ = revoked.run_until_cancelled(pump(socket, relay)) => {}
            _ = control.wait_for(|control| control.holder == Holder::Human) => {}
        }
        drop(permit);
    }))
}

/// Returns when either side has gone.
async fn pump(mut socket: WebSocket, mut relay: Relay) -> Option<()> {
    loop {
        tokio::select! {
            from_browser = relay.receive() => {
                timeout(SEND_LIMIT, socket.send(Message::text(from_browser?))).await.ok()?.ok()?;
            }
            from_client = socket.recv() => if let Message::Text(command) = from_client?.ok()? {
                relay.send(&command).ok()?;
            },
        }
    }
}
