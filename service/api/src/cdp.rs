//! The WebSocket that relays CDP.

use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use engine::Relay;
use model::{Error, Result};
use protocol::people::Holder;
use tokio::time::timeout;

use crate::handlers::Call;

const LARGEST_MESSAGE_BYTES: usize = 100 << 20;
const SEND_LIMIT: Duration = Duration::from_secs(30);

impl Call {
    pub async fn upgrade(&mut self, largest_message: usize) -> Result<WebSocketUpgrade> {
        let upgrade = WebSocketUpgrade::from_request_parts(&mut self.parts, &()).await;
        let upgrade =
            upgrade.map_err(|_| Error::invalid("Upgrade", "this route is a WebSocket: connect to it with ws://"))?;
        Ok(upgrade.max_message_size(largest_message).max_frame_size(largest_message))
    }

    pub async fn relay_cdp(&mut self) -> Result<Response> {
        self.engine().check_relay()?;
        let (upgrade, revoked) = (self.upgrade(LARGEST_MESSAGE_BYTES).await?, self.bearer.revoked.clone());
        let (permit, relay) =
            (self.engine().open_stream(&self.context.caller)?, self.engine().relay_cdp(&self.context).await?);
        let mut control = self.engine().control();
        Ok(upgrade.on_upgrade(async move |socket| {
            tokio::select! {
                _ = revoked.run_until_cancelled(pump(socket, relay)) => {}
                _ = control.wait_for(|control| control.holder == Holder::Human) => {}
            }
            drop(permit);
        }))
    }
}

async fn pump(mut socket: WebSocket, mut relay: Relay) -> Option<()> {
    loop {
        tokio::select! {
            from_browser = relay.receive() => timeout(SEND_LIMIT, socket.send(Message::text(from_browser?))).await.ok()?.ok()?,
            from_client = socket.recv() => if let Message::Text(command) = from_client?.ok()? {
                relay.send(&command).ok()?;
            },
        }
    }
}
