//! What a client may give as the place to go to.

use url::{Host, Url};

use crate::address::without_password;
use crate::text::quote;
use crate::{Error, Result};

pub const SCHEMES: [&str; 8] = ["http", "https", "file", "about", "data", "blob", "chrome", "view-source"];
const LOCAL_SUFFIXES: [&str; 5] = [".localhost", ".local", ".internal", ".test", ".svc"];

#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    Url(Url),
    Back,
    Forward,
    Reload,
}

impl Destination {
    pub fn parse(address: &str) -> Result<Self> {
        let address = address.trim();
        let refuse = |problem: &str| Error::invalid("url", format!("{} {problem}", quote(&without_password(address))));
        let url = match (address, Url::parse(address)) {
            ("back", _) => return Ok(Self::Back),
            ("forward", _) => return Ok(Self::Forward),
            ("reload", _) => return Ok(Self::Reload),
            (_, Ok(url)) if SCHEMES.contains(&url.scheme()) => url,
            // `web:8000` reads as a scheme and a path.
            (_, Ok(url)) if !url.path().starts_with(|first: char| first.is_ascii_digit()) => {
                return Err(refuse(&format!("has a scheme other than {}", SCHEMES.join(", "))));
            }
            _ if address.starts_with('/') => {
                Url::from_file_path(address).map_err(|()| refuse("is not a valid path"))?
            }
            (_, Err(error)) if error != url::ParseError::RelativeUrlWithoutBase => {
                return Err(refuse(&format!("is not a valid address: {error}")));
            }
            _ => complete(address).map_err(|error| refuse(&format!("is not a valid address: {error}")))?,
        };
        Ok(Self::Url(url))
    }

    /// The local file that it shows.
    pub fn file(&self) -> Option<String> {
        let Self::Url(url) = self else { return None };
        let shown = if url.scheme() == "view-source" { Url::parse(url.path()).ok()? } else { url.clone() };
        (shown.scheme() == "file")
            .then(|| shown.to_file_path().map_or("/".into(), |path| path.to_string_lossy().into()))
    }
}

/// HTTPS for a public name, and HTTP for what looks like a local service.
fn complete(bare: &str) -> Result<Url, url::ParseError> {
    let plain = Url::parse(&format!("http://{bare}"))?;
    let is_local = match plain.host() {
        Some(Host::Domain(name)) => !name.contains('.') || LOCAL_SUFFIXES.iter().any(|suffix| name.ends_with(suffix)),
        _ => true,
    };
    let secure = Url::parse(&format!("https://{bare}"))?;
    let is_secure = plain.port() == Some(443) || (!is_local && secure.port().is_none());
    Ok(if is_secure { secure } else { plain })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bare_names_are_completed() {
        for (given, url) in [
            ("example.com", "https://example.com/"),
            (" example.com/a?b=http://c ", "https://example.com/a?b=http://c"),
            ("example.com:443", "https://example.com/"),
            ("example.com:8080/x", "http://example.com:8080/x"),
            ("example.com:80", "http://example.com/"),
            ("web", "http://web/"),
            ("web:8000", "http://web:8000/"),
            ("127.0.0.1:3000", "http://127.0.0.1:3000/"),
            ("[::1]:3000", "http://[::1]:3000/"),
            ("/tmp/a b.html", "file:///tmp/a%20b.html"),
        ] {
            assert_eq!(Destination::parse(given).unwrap(), Destination::Url(url.parse().unwrap()), "{given}");
        }
        for bad in ["javascript:alert(1)", "ftp://a", "two words", "http://", "mailto:a@b"] {
            assert!(Destination::parse(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn a_file_is_seen_behind_any_spelling() {
        for address in ["FILE:///etc/x", "view-source:file:///etc/x", "file:///tmp/%2e%2e/etc/x", "/etc/x"] {
            assert_eq!(Destination::parse(address).unwrap().file().unwrap(), "/etc/x", "{address}");
        }
    }
}
