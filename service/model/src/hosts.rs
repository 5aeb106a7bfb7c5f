//! Hosts and origins as settings name them, and the list of those that the desktop may reach.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Serialize;
use url::{Host, Url};

use crate::text::quote;
use crate::{Code, Error, Result};

const MAX_NAME_BYTES: usize = 253;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostPattern {
    /// A name in lower case and Punycode, or an address as a URL writes it.
    Exact(String),
    /// `*.example.com`: every name that ends in `.example.com`.
    Subdomains(String),
}

impl HostPattern {
    /// `host` is written as in a parsed URL.
    pub fn matches(&self, host: &str) -> bool {
        let host = host.strip_suffix('.').unwrap_or(host);
        match self {
            Self::Exact(own) => own == host,
            Self::Subdomains(parent) => host.strip_suffix(parent).is_some_and(|rest| rest.ends_with('.')),
        }
    }

    fn covers(&self, other: &Self) -> bool {
        match other {
            Self::Exact(host) => self.matches(host),
            Self::Subdomains(parent) => self == other || (matches!(self, Self::Subdomains(_)) && self.matches(parent)),
        }
    }
}

impl FromStr for HostPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let parent = text.strip_prefix("*.");
        let bare = parent.unwrap_or(text);
        let bare = bare.strip_suffix('.').unwrap_or(bare);
        let is_label = |label: &str| {
            !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        match bare.parse::<Ipv6Addr>().map(Host::Ipv6).or_else(|_| Host::parse(bare)) {
            Ok(Host::Domain(name)) if name.len() <= MAX_NAME_BYTES && name.split('.').all(is_label) => {
                Ok(if parent.is_some() { Self::Subdomains(name) } else { Self::Exact(name) })
            }
            Ok(address @ (Host::Ipv4(_) | Host::Ipv6(_))) if parent.is_none() => Ok(Self::Exact(address.to_string())),
            _ => Err(format!(
                "{} is not a host. Give a name or an address with no scheme, port or path, such as example.com or *.example.com",
                quote(&crate::address::without_password(text))
            )),
        }
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact(host) => f.write_str(host),
            Self::Subdomains(parent) => write!(f, "*.{parent}"),
        }
    }
}

/// The hosts that the desktop may reach, besides loopback.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AllowedHosts(pub Vec<HostPattern>);

fn is_loopback(host: &str) -> bool {
    let host = host.strip_suffix('.').unwrap_or(host);
    let is_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
    is_address || host == "localhost" || host.ends_with(".localhost")
}

impl AllowedHosts {
    /// Reads the list in a request's `field`. It may only narrow the `outer` one.
    pub fn parse(field: &str, hosts: &[String], outer: Option<&Self>) -> Result<Self> {
        let patterns = hosts.iter().enumerate().map(|(index, host)| {
            let invalid = |problem| Error::invalid(&format!("{field}[{index}]"), problem);
            let pattern: HostPattern = host.parse().map_err(invalid)?;
            match outer.filter(|outer| !outer.covers(&pattern)) {
                Some(outer) => Err(invalid(format!("{pattern} is outside this machine's allow_hosts: {outer}"))),
                None => Ok(pattern),
            }
        });
        patterns.collect::<Result<_>>().map(Self)
    }

    fn covers(&self, pattern: &HostPattern) -> bool {
        is_loopback(&pattern.to_string()) || self.0.iter().any(|own| own.covers(pattern))
    }

    pub fn allows(&self, host: &str) -> bool {
        is_loopback(host) || self.0.iter().any(|pattern| pattern.matches(host))
    }

    /// The host of `address`, if loading it would be blocked.
    pub fn denied_host(&self, address: &str) -> Option<String> {
        let url = Url::parse(address.strip_prefix("view-source:").unwrap_or(address)).ok()?;
        let host = url.host_str().filter(|_| matches!(url.scheme(), "http" | "https"))?;
        (!self.allows(host)).then(|| host.into())
    }

    pub fn refusal(&self, host: &str) -> Error {
        Code::HostDenied
            .error(format!("The host {} is not allowed. This desktop may reach {self}.", quote(host)))
            .detail("host", host)
    }

    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(ToString::to_string).collect()
    }
}

impl fmt::Display for AllowedHosts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_SHOWN: usize = 20;
        let names = self.names();
        match names.len() {
            0 => f.write_str("only loopback"),
            1..=MAX_SHOWN => write!(f, "loopback and {}", names.join(", ")),
            all => write!(f, "loopback, {} and {} more", names[..MAX_SHOWN].join(", "), all - MAX_SHOWN),
        }
    }
}

/// What the desktop tried to reach, and could not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Blocked {
    /// A name. For a connection that went around the proxy, an address and a port.
    pub host: String,
    /// Whether it went around the proxy, which is blocked whatever its host.
    pub direct: bool,
}

/// An origin such as `https://shop.example.com`, or `https://*.example.com` for those of its subdomains.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OriginPattern {
    scheme: String,
    host: HostPattern,
    /// Absent for the scheme's default.
    port: Option<u16>,
}

impl OriginPattern {
    /// An opaque origin, which is written `null`, never matches.
    pub fn matches(&self, origin: &str) -> bool {
        Url::parse(origin).is_ok_and(|url| {
            // To a browser, a name with a final dot is another origin.
            let host = url.host_str().filter(|host| !host.ends_with('.'));
            url.scheme() == self.scheme && url.port() == self.port && host.is_some_and(|host| self.host.matches(host))
        })
    }
}

impl FromStr for OriginPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_bare = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && &url[url::Position::BeforePath..] == "/"
                && (url.username(), url.password()) == ("", None)
        };
        let pattern = Url::parse(text.trim()).ok().filter(is_bare).and_then(|url| {
            Some(Self { scheme: url.scheme().into(), host: url.host_str()?.parse().ok()?, port: url.port() })
        });
        pattern.ok_or_else(|| {
            let shown = quote(&crate::address::masked(text));
            format!("{shown} is not an origin. Give a scheme and a host with no path, such as https://shop.example.com")
        })
    }
}

impl fmt::Display for OriginPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", self.scheme, self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

/// A user and a password that answer the HTTP challenges of some origins.
#[derive(Clone, PartialEq, Eq)]
pub struct SiteLogin {
    pub origins: Vec<OriginPattern>,
    pub username: String,
    pub password: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(hosts: &str, outer: Option<&AllowedHosts>) -> Result<AllowedHosts> {
        AllowedHosts::parse("allowHosts", &hosts.split(' ').map(String::from).collect::<Vec<_>>(), outer)
    }

    #[test]
    fn only_listed_hosts_and_loopback_are_allowed() {
        let allowed = list("Shop.Test. *.cdn.test bücher.test 10.0.0.7 fd00::1", None).unwrap();
        let hosts =
            "shop.test shop.test.:81 a.b.cdn.test xn--bcher-kva.test 10.0.0.7 [fd00:0::1] a.localhost 127.9.0.1 [::1]";
        for host in hosts.split(' ') {
            assert_eq!(allowed.denied_host(&format!("https://{host}/")), None, "{host}");
        }
        let hosts =
            "www.shop.test shop.test.evil.test shop.test@evil.test cdn.test evilcdn.test 10.0.0.70 127.0.0.1.evil.test";
        for host in hosts.split(' ') {
            assert!(allowed.denied_host(&format!("view-source:http://{host}/")).is_some(), "{host}");
        }
    }

    #[test]
    fn what_is_no_host_is_refused_by_its_place() {
        for bad in
            ["https://a.test", "a.test:80", "a.test/x", "*", "a.*.test", "*.10.0.0.1", "a..test", "a\nb", "a|b", ""]
        {
            assert_eq!(list(&format!("fine.test {bad}"), None).unwrap_err().details["field"], "allowHosts[1]", "{bad}");
        }
    }

    #[test]
    fn a_list_can_only_be_narrowed() {
        let outer = list("shop.test *.cdn.test", None).unwrap();
        assert!(list("shop.test a.cdn.test *.cdn.test *.a.cdn.test localhost", Some(&outer)).is_ok());
        for wider in ["*.shop.test", "cdn.test", "*.test", "other.test"] {
            assert!(list(wider, Some(&outer)).is_err(), "{wider}");
        }
    }

    #[test]
    fn an_origin_matches_no_look_alike() {
        let exact: OriginPattern = "HTTPS://Shop.Test:443/".parse().unwrap();
        assert!(exact.matches("https://shop.test"));
        for other in ["http://shop.test", "https://shop.test:8443", "https://shop.test.", "https://a.shop.test", "null"]
        {
            assert!(!exact.matches(other), "{other}");
        }
        let below: OriginPattern = "https://*.shop.test".parse().unwrap();
        assert!(below.matches("https://a.shop.test") && !below.matches("https://ashop.test"));
        for bad in [
            "shop.test",
            "https://shop.test/login",
            "https://shop.test?a",
            "https://me@shop.test",
            "file:///",
            "https://*",
        ] {
            assert!(bad.parse::<OriginPattern>().is_err(), "{bad}");
        }
    }
}
