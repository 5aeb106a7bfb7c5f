//! Privoxy: its settings, its start, and what its log says was refused.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use base64::prelude::*;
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
use crate::user::User;

/// In a folder that only root has in its `PATH`.
pub(crate) const PROGRAM: &str = "/usr/sbin/privoxy";
/// It parses what the desktop sends, so it is not root. Nor is it the desktop's user, who could then change it.
const UID: u32 = 65_533;
const LOOPBACK: &str = "localhost\nPCRE-HOST-PATTERN:^127(\\.[0-9]+){3}$\n<::1>\n";
/// Where Privoxy shows its settings, which can hold a login.
const OWN_PAGES: &str = "p.p\nconfig.privoxy.org\n";
/// With Privoxy's templates, an unknown host would get a 404, as if from the site. Without them, each failure is a 500.
const SETTINGS: &str = "actionsfile /proc/self/fd/4
templdir /nonexistent
enforce-blocks 1
allow-cgi-request-crunching 1
debug 1024 # what it refuses
max-client-connections 1024
listen-backlog 1024
receive-buffer-size 65536
buffer-limit 131072 # kB of a request in chunks, which it reads whole
socket-timeout 86400 # a WebSocket may be silent for long
";
const BLOCK: &str = "{+block{not allowed} +handle-as-empty-document}";
const REFUSAL_IN_LOG: &str = " Crunch: Blocked: ";
const MAX_LINE_BYTES: usize = 4096;

/// The proxy of the settings, which ours passes allowed requests on to.
pub(super) struct Upstream {
    /// A line of Privoxy's settings.
    forward: String,
    /// The login of an HTTP proxy, as its header has it.
    authorization: Option<String>,
    /// Patterns, one on each line, of the hosts that are reached directly.
    bypass: String,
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
        let [user, password] =
            [url.username(), url.password().unwrap_or_default()].map(|it| percent_decode_str(it).decode_utf8_lossy());
        let login = (!user.is_empty()).then(|| format!("{user}:{password}"));
        let server = |port| format!("{}:{}", url.host_str().unwrap_or_default(), url.port().unwrap_or(port));
        let is_syntax = |it: char| it.is_whitespace() || it.is_control() || "#@:\\".contains(it);
        let (forward, authorization) = match url.scheme() {
            "http" => (format!("forward / {}", server(80)), login.map(|login| BASE64_STANDARD.encode(login))),
            "socks4" => (format!("forward-socks4a / {} .", server(1080)), None),
            "socks5" | "socks5h" if user.contains(is_syntax) || password.contains(is_syntax) => {
                return Err("Privoxy takes no SOCKS login with white space, #, @, : or \\".into());
            }
            "socks5" | "socks5h" => {
                let login = login.map(|login| login + "@").unwrap_or_default();
                (format!("forward-socks5 / {login}{} .", server(1080)), None)
            }
            other => return Err(format!("Privoxy can't pass requests on to an {other} proxy")),
        };
        let hosts = bypass.split(',').filter_map(|host| host.trim().trim_start_matches(['*', '.']).parse().ok());
        // A leading dot takes in the subdomains.
        let line = |host: HostPattern| {
            format!("{}{}", if host.to_string().starts_with('[') { "" } else { "." }, pattern(&host))
        };
        Ok(Self { forward, authorization, bypass: hosts.map(line).chain([LOOPBACK.into()]).collect() })
    }
}

/// A line of its own. A host has only letters, digits and `._-:[]`.
fn pattern(host: &HostPattern) -> String {
    match host {
        HostPattern::Exact(host) => format!("{}\n", host.replace('[', "<").replace(']', ">")),
        HostPattern::Subdomains(parent) => format!(".*.{parent}\n"),
    }
}

/// Of the sections or `forward` lines that match a request, the last decides.
fn settings_and_actions(port: u16, hosts: Option<&AllowedHosts>, upstream: Option<&Upstream>) -> [String; 2] {
    let mut settings = format!("listen-address 127.0.0.1:{port}\n{SETTINGS}");
    let mut actions = String::new();
    if let Some(hosts) = hosts {
        let listed: String = hosts.0.iter().map(pattern).collect();
        actions += &format!("{BLOCK}\n/\n{{-block -handle-as-empty-document}}\n{listed}{LOOPBACK}");
    }
    if let Some(Upstream { forward, authorization, bypass }) = upstream {
        settings += &format!("{forward}\n");
        settings.extend(bypass.lines().map(|host| format!("forward {host} .\n")));
        if let Some(login) = authorization {
            actions += &format!("{{+add-header{{Proxy-Authorization: Basic {login}}}}}\n/\n{{-add-header}}\n{bypass}");
        }
    }
    [settings, format!("{actions}{BLOCK}\n{OWN_PAGES}")]
}

fn in_memory(text: &str) -> io::Result<OwnedFd> {
    let mut file = File::from(memfd_create("deskhand-proxy", MemfdFlags::CLOEXEC)?);
    file.write_all(text.as_bytes())?;
    Ok(file.into())
}

/// Its files are descriptors, so that the desktop's user can't read the login of the proxy behind it.
pub(crate) fn command(network: &Network, desktop_user: &User) -> io::Result<Command> {
    let upstream = network.upstream.as_ref().map_err(|cause| io::Error::other(cause.clone()))?;
    let files = settings_and_actions(network.port, network.allowed_hosts().as_deref(), upstream.as_ref());
    let mappings = (3..).zip(files).map(|(child_fd, text)| Ok(FdMapping { parent_fd: in_memory(&text)?, child_fd }));
    let (log, stderr) = pipe_from_child()?;
    network.blocked.follow(log.into_nonblocking_fd()?, log_reader())?;

    let mut command = Command::new(PROGRAM);
    command.args(["--no-daemon", "/proc/self/fd/3"]).env_clear().current_dir("/");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr);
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
            // An address, or for a tunnel a host and a port.
            let target = line.split_once(REFUSAL_IN_LOG)?.1;
            let url = Url::parse(&format!("http://{}", target.split_once("://").map_or(target, |(_, rest)| rest)));
            let host = url.as_ref().ok().and_then(Url::host_str).unwrap_or("?");
            // Privoxy's page for a failure asks for its icon there, which is none of the desktop's doing.
            (host != "config.privoxy.org").then(|| Blocked { host: host.into(), direct: false })
        };
        String::from_utf8_lossy(&lines).lines().filter_map(refused).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_setting_can_add_a_line_to_the_proxys_own() {
        let upstream = Upstream::parse("http://ann:p%0A@proxy.test:3128", "*.lan, ::2,10.0.0.0/8,a\n/").unwrap();
        assert_eq!(upstream.forward, "forward / proxy.test:3128");
        assert_eq!(upstream.authorization.unwrap(), BASE64_STANDARD.encode("ann:p\n"));
        assert_eq!(upstream.bypass, format!(".lan\n<::2>\n{LOOPBACK}"));
        for refused in ["socks5://ann:a%0Adebug@proxy.test", "socks5://ann:a%40b@proxy.test", "https://proxy.test"] {
            assert!(Upstream::parse(refused, "").is_err(), "{refused}");
        }
    }
}
