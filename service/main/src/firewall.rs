//! The packet filter's rules: closing the container to other desktops, and keeping the desktop to its proxy.

use std::process::Command;

use anyhow::{Context, ensure};
use host::{LOG_GROUP, PacketLog};

/// Lets in only connections to `port`, and keeps `user` from that port of other machines.
///
/// It needs `NET_ADMIN`, which the service then drops. The rules last as long as the network namespace.
pub(crate) fn install(port: u16, user: Option<&str>) -> anyhow::Result<()> {
    ensure!(user.is_some(), "it needs the setting user, or the desktop could undo it");
    // The first two commands replace the rules of an earlier run.
    let rules = format!(
        "add table inet deskhand
         delete table inet deskhand
         table inet deskhand {{
           chain input {{
             type filter hook input priority filter; policy drop;
             iif lo accept
             ct state established,related accept
             icmpv6 type {{ nd-neighbor-solicit, nd-neighbor-advert, nd-router-advert }} accept
             tcp dport {port} accept
             meta l4proto tcp reject with tcp reset
           }}
           chain output {{
             type filter hook output priority filter;
             oif != lo meta skuid != 0 tcp dport {port} reject with tcp reset
           }}
         }}\n"
    );
    apply(&rules)
}

/// Lets `user` connect only to loopback, and not to a resolver there, which would carry names to any host.
///
/// Docker's resolver is at 127.0.0.11, on a port that it has rewritten by then. Returns the log of what is rejected.
pub(crate) fn keep_to_loopback(user: Option<&str>) -> anyhow::Result<PacketLog> {
    let uid = uzers::get_user_by_name(user.context("it needs the setting user, or the desktop could undo it")?);
    let uid = uid.context("the account in the setting user does not exist")?.uid();
    ensure!(
        uid != rustix::process::geteuid().as_raw(),
        "the setting user must name a different account from the service's"
    );
    apply(&format!(
        "add table inet deskhand_hosts
         delete table inet deskhand_hosts
         table inet deskhand_hosts {{
           chain output {{
             type filter hook output priority filter;
             meta skuid {uid} jump desktop
           }}
           chain desktop {{
             ip daddr 127.0.0.11 goto blocked
             meta l4proto {{ tcp, udp }} th dport 53 goto blocked
             oif lo accept
             goto blocked
           }}
           chain blocked {{
             limit rate 100/second burst 100 packets log group {LOG_GROUP} queue-threshold 1
             meta l4proto tcp reject with tcp reset
             reject
           }}
         }}\n"
    ))?;
    PacketLog::open().context("could not listen to the packet filter's log")
}

fn apply(rules: &str) -> anyhow::Result<()> {
    let nft = Command::new("nft").arg(rules).output().context("could not run nft (package nftables)")?;
    let complaint = String::from_utf8_lossy(&nft.stderr);
    ensure!(
        nft.status.success(),
        "nft failed. It needs the capability NET_ADMIN, and nftables in the kernel: {complaint}"
    );
    Ok(())
}
