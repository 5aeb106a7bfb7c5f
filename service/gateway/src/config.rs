//! A gateway's settings.

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use archive::Archive;
use axum::http::HeaderValue;
use http::tokens::Tokens;
use model::KeyDenylist;
use url::Url;

const DEFAULT_PORT: u16 = 8722;

pub struct Config {
    pub sources: Vec<Source>,
    pub archive: Option<Arc<Archive>>,
    pub poll: Duration,
    /// How long a machine may be silent before its calls are failed.
    pub lost_after: Duration,
    /// A token with `machine.lease`, to ask machines how they are.
    pub watching_token: HeaderValue,
    /// To copy snapshots between machines.
    pub admin_token: Option<HeaderValue>,
    pub tokens: Tokens,
    pub denylist: Arc<KeyDenylist>,
    pub max_body_bytes: u64,
    pub pages: http::pages::Config,
}

/// A host and a port. Each address that the host has is a machine.
#[derive(Clone, Debug, PartialEq)]
pub struct Source(pub(crate) String);

impl FromStr for Source {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bare = text.trim().trim_start_matches("http://").trim_end_matches('/');
        // A scheme that has no default port, so that a given :80 is kept.
        let url = Url::parse(&format!("machine://{bare}")).ok().filter(|_| !bare.contains(['/', '@', '?', '#']));
        url.and_then(|url| Some(Self(format!("{}:{}", url.host_str()?, url.port().unwrap_or(DEFAULT_PORT)))))
            .ok_or(format!("\"{text}\" is not a host with an optional port, such as desktop:8722"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_a_host_and_perhaps_a_port() {
        for (text, source) in [
            ("desktop", "desktop:8722"),
            (" http://10.0.0.1:80/ ", "10.0.0.1:80"),
            ("[::1]:9", "[::1]:9"),
            ("my_desktop.ns.svc.cluster.local.", "my_desktop.ns.svc.cluster.local.:8722"),
        ] {
            assert_eq!(text.parse(), Ok(Source(source.into())));
        }
        for text in ["", "https://a", "a:b", "a:70000", "a/b", "user@a", "a b", ":1"] {
            assert!(text.parse::<Source>().is_err(), "{text}");
        }
    }
}
