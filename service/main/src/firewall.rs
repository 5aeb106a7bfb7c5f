//! Closing the container's network to other desktops.

use std::process::Command;

use anyhow::{Context, ensure};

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
    let nft = Command::new("nft").arg(rules).output().context("could not run nft (package nftables)")?;
    let complaint = String::from_utf8_lossy(&nft.stderr);
    ensure!(
        nft.status.success(),
        "nft failed. It needs the capability NET_ADMIN, and nftables in the kernel: {complaint}"
    );
    Ok(())
}
