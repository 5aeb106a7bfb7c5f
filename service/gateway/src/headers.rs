//! The headers that a gateway reads, adds and removes.

use axum::http::header::{CONNECTION, UPGRADE};
use axum::http::{HeaderMap, HeaderValue};
use model::{Error, Result};

pub(crate) const MACHINE_HEADER: &str = "x-deskhand-machine";
/// On all that a gateway sends. A dead machine's address may pass to a gateway, and a call must not loop.
pub(crate) const GATEWAY_HEADER: &str = "x-deskhand-gateway";
pub(crate) const TOKEN_HEADER: &str = "x-deskhand-token";
pub(crate) const SESSION_HEADER: &str = "x-deskhand-session";
pub(crate) const KEY_HEADER: &str = "idempotency-key";

const HOP_BY_HOP: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

pub(crate) fn keep_end_to_end(headers: &mut HeaderMap, is_upgrade: bool) {
    let upgrade = headers.get(UPGRADE).cloned().filter(|_| is_upgrade);
    for name in HOP_BY_HOP {
        headers.remove(name);
    }
    if let Some(upgrade) = upgrade {
        headers.extend([(UPGRADE, upgrade), (CONNECTION, HeaderValue::from_static("upgrade"))]);
    }
}

pub(crate) fn header_value(text: &str) -> Result<HeaderValue> {
    HeaderValue::from_bytes(text.as_bytes()).map_err(Error::internal)
}
