//! Tinyproxy: its settings, its start, and what its log says was refused.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use command_fds::{CommandFdExt, FdMapping};
use model::{AllowedHosts, Blocked, HostPattern};
use percent_encoding::percent_decode_str;
use rustix::fs::{MemfdFlags, memfd_create};
use tokio::net::TcpStream;
use url::Url;

use super::Network;
use super::blocked::Reader;
use crate::config::Config;
use crate::process::pipe_from_child;
use crate::programs;
use crate::user::User;

pub(crate) const PROGRAM: &str = "tinyproxy";
/// It parses what the desktop sends, so it is not root. Nor is it the desktop's user, who could then change it.
const UID: u32 = 65_533;
const LOOPBACK_FILTERS: &str = "^localhost\\.?$\n^127(\\.[0-9]{1,3}){3}$\n^::1$\n";
const REFUSAL_IN_LOG: &str = "Proxying refused on filtered domain \"";
const REFUSAL_PAGE: &str = "<!doctype html><title>Host not allowed</title>\n\
    <p>deskhand blocked this request: its host is not among those that this desktop may reach.\n";
const MAX_LINE_BYTES: usize = 4096;

/// The proxy of the settings, which ours passes allowed requests on to.
pub(super) struct Upstream {
    /// As Tinyproxy's `Upstream` takes it.
    server: String,
    bypass: Vec<String>,
}

impl Upstream {
    pub fn of(config: &Config) -> Result<Option<Self>, String> {
        let variable = |name: &str| {
            [name.to_owned(), name.to_uppercase()]
                .iter()
                .filter_map(|it| std::env::var(it).ok())
                .find(|it| !it.is_empty())
        };
        let (address, bypass) = match &config.proxy {
            Some(proxy) => (Some(proxy.clone()), config.proxy_bypass.join(",")),
            None => (
                ["https_proxy", "http_proxy", "all_proxy"].into_iter().find_map(variable),
                variable("no_proxy").unwrap_or_default(),
            ),
        };
        address.map(|address| Self::parse(&address, &bypass)).transpose()
    }

    fn parse(address: &str, bypass: &str) -> Result<Self, String> {
        let address = if address.contains("://") { address.into() } else { format!("http://{address}") };
        let url = Url::parse(&address).map_err(|error| format!("its proxy's address can't be read: {error}"))?;
        let (kind, default_port) = match url.scheme() {
            "http" => ("http", 80),
            "socks4" => ("socks4", 1080),
            "socks5" | "socks5h" => ("socks5", 1080),
            other => return Err(format!("tinyproxy can't pass requests on to an {other} proxy")),
        };
        let [user, password] =
            [url.username(), url.password().unwrap_or_default()].map(|it| percent_decode_str(it).decode_utf8_lossy());
        if user.contains(':') || password.contains('@') || format!("{user}{password}").contains(char::is_whitespace) {
            return Err(
                "tinyproxy takes no proxy login with white space, a : in its user or an @ in its password".into()
            );
        }
        let login = if user.is_empty() { String::new() } else { format!("{user}:{password}@") };
        let server =
            format!("{kind} {login}{}:{}", url.host_str().unwrap_or_default(), url.port().unwrap_or(default_port));
        let is_plain = |host: &&str| {
            !host.is_empty() && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:/".contains(&byte))
        };
        let hosts = bypass.split(',').map(|host| host.trim().trim_start_matches(['*', '.'])).filter(is_plain);
        let with_subdomains = |host: &str| {
            let is_name = !host.contains([':', '/']);
            [Some(host.to_owned()), is_name.then(|| format!(".{host}"))]
        };
        Ok(Self { server, bypass: hosts.flat_map(with_subdomains).flatten().collect() })
    }
}

/// One regular expression on each line. A pattern has only letters, digits and `._-:[]`.
fn filters(hosts: &AllowedHosts) -> String {
    let escaped = |host: &str| host.trim_matches(['[', ']']).replace('.', "\\.");
    let line = |pattern: &HostPattern| match pattern {
        HostPattern::Exact(host) => format!("^{}\\.?$\n", escaped(host)),
        HostPattern::Subdomains(parent) => format!("^[a-z0-9._-]+\\.{}\\.?$\n", escaped(parent)),
    };
    hosts.0.iter().map(line).chain([LOOPBACK_FILTERS.into()]).collect()
}

/// Its files are descriptors, so that the desktop's user can't read the login of the proxy behind it.
fn settings(network: &Network, is_filtered: bool) -> String {
    let mut lines = vec![
        format!("Port {}", network.port),
        "Listen 127.0.0.1\nLogLevel Notice\nDisableViaHeader Yes\nMaxClients 1024".into(),
        // A WebSocket may be silent for long.
        "Timeout 86400".into(),
    ];
    if is_filtered {
        lines.push("Filter \"/proc/self/fd/4\"\nFilterType ere\nFilterDefaultDeny Yes".into());
        lines.push("ErrorFile 403 \"/proc/self/fd/5\"".into());
    }
    if let Ok(Some(Upstream { server, bypass })) = &network.upstream {
        lines.push(format!("Upstream {server}"));
        let direct = ["localhost", "127.0.0.0/8", "::1"].into_iter().chain(bypass.iter().map(String::as_str));
        lines.extend(direct.map(|host| format!("Upstream none \"{host}\"")));
    }
    lines.join("\n") + "\n"
}

fn in_memory(text: &str) -> io::Result<OwnedFd> {
    let mut file = File::from(memfd_create("deskhand-proxy", MemfdFlags::CLOEXEC)?);
    file.write_all(text.as_bytes())?;
    Ok(file.into())
}

pub(crate) fn command(network: &Network, desktop_user: &User) -> io::Result<Command> {
    let hosts = network.allowed_hosts();
    let files = [&settings(network, hosts.is_some()), &hosts.as_deref().map(filters).unwrap_or_default(), REFUSAL_PAGE];
    let mappings = (3..).zip(files).map(|(child_fd, text)| Ok(FdMapping { parent_fd: in_memory(text)?, child_fd }));
    let (log, stdout) = pipe_from_child()?;
    network.blocked.follow(log.into_nonblocking_fd()?, log_reader())?;

    let mut command = Command::new(programs::find(PROGRAM).ok_or(io::ErrorKind::NotFound)?);
    command.args(["-d", "-c", "/proc/self/fd/3"]).env_clear().current_dir("/").stdin(Stdio::null()).stdout(stdout);
    command.fd_mappings(mappings.collect::<io::Result<_>>()?).map_err(io::Error::other)?;
    if desktop_user.separate {
        let uid = if desktop_user.uid == UID { UID - 1 } else { UID };
        command.uid(uid).gid(uid);
    }
    Ok(command)
}

/// The caller sets the deadline.
pub(crate) async fn await_listening(network: &Network) {
    while TcpStream::connect(("127.0.0.1", network.port)).await.is_err() {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

fn log_reader() -> Reader {
    let mut unfinished = Vec::new();
    Box::new(move |bytes| {
        unfinished.extend(bytes);
        let end = unfinished.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1);
        let lines: Vec<u8> = unfinished.drain(..end).collect();
        unfinished.truncate(MAX_LINE_BYTES);
        let refused = |line: &str| {
            let host = line.split_once(REFUSAL_IN_LOG)?.1.strip_suffix('"')?;
            Some(Blocked { host: host.into(), direct: false })
        };
        String::from_utf8_lossy(&lines).lines().filter_map(refused).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_setting_can_add_a_line_to_the_proxys_own() {
        let upstream = Upstream::parse("http://ann:p%3Aw@proxy.test:3128", "*.lan, 10.0.0.0/8,a\"\nb").unwrap();
        assert_eq!(upstream.server, "http ann:p:w@proxy.test:3128");
        assert_eq!(upstream.bypass, ["lan", ".lan", "10.0.0.0/8"]);
        for refused in ["http://ann:a%0APort@proxy.test", "http://ann:a%40b@proxy.test", "https://proxy.test"] {
            assert!(Upstream::parse(refused, "").is_err(), "{refused}");
        }
    }
}
