//! The packets that the packet filter has rejected, which the kernel reports through NFLOG.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::os::fd::OwnedFd;

use model::Blocked;
use rustix::net::netlink::{self, SocketAddrNetlink};
use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType};

use super::blocked::Reader;

/// What the rules log to. Groups are counted in each network namespace.
pub const LOG_GROUP: u16 = 8722;

// From linux/netlink.h and linux/netfilter/nfnetlink_log.h.
const MESSAGE_HEAD_BYTES: usize = 16;
const NETFILTER_HEAD_BYTES: usize = 4;
const REQUEST_WITH_ACK: u16 = 1 | 4;
const PACKET_MESSAGE: u16 = 4 << 8;
const CONFIG_MESSAGE: u16 = 4 << 8 | 1;
const PAYLOAD_ATTRIBUTE: u16 = 9;
const COMMAND_ATTRIBUTE: u16 = 1;
const BIND_COMMAND: u8 = 1;
const MODE_ATTRIBUTE: u16 = 2;
const COPY_PACKET_MODE: u8 = 2;

const COPIED_BYTES: u32 = 512;
const UDP: u8 = 17;
/// From a UDP header's start to the name in its DNS question.
const QUESTION_OFFSET: usize = 8 + 12;

pub struct PacketLog(pub(super) OwnedFd);

impl PacketLog {
    /// It takes `NET_ADMIN` to open, and nothing to read.
    pub fn open() -> io::Result<Self> {
        let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
        let socket =
            rustix::net::socket_with(AddressFamily::NETLINK, SocketType::RAW, flags, Some(netlink::NETFILTER))?;
        let attribute = |kind: u16, value: &[u8]| {
            let mut bytes = [&(4 + value.len() as u16).to_ne_bytes(), &kind.to_ne_bytes(), value].concat();
            bytes.resize(bytes.len().next_multiple_of(4), 0);
            bytes
        };
        let mode = [&COPIED_BYTES.to_be_bytes()[..], &[COPY_PACKET_MODE, 0]].concat();
        let group = [[0, 0], LOG_GROUP.to_be_bytes()].concat();
        let body = [group, attribute(COMMAND_ATTRIBUTE, &[BIND_COMMAND]), attribute(MODE_ATTRIBUTE, &mode)].concat();
        let length = ((MESSAGE_HEAD_BYTES + body.len()) as u32).to_ne_bytes();
        let message = [&length[..], &CONFIG_MESSAGE.to_ne_bytes(), &REQUEST_WITH_ACK.to_ne_bytes(), &[0; 8], &body];
        rustix::net::sendto(&socket, &message.concat(), SendFlags::empty(), &SocketAddrNetlink::new(0, 0))?;

        // The kernel answers before the send returns, with a negated error number.
        let mut answer = [0; 256];
        rustix::net::recv(&socket, &mut answer, RecvFlags::empty())?;
        match bytes_at(&answer, MESSAGE_HEAD_BYTES).map(i32::from_ne_bytes) {
            Some(error @ ..0) => Err(io::Error::from_raw_os_error(-error)),
            _ => Ok(Self(socket)),
        }
    }
}

fn bytes_at<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

/// The rules send each packet in a message of its own.
pub(super) fn reader() -> Reader {
    Box::new(|message| {
        payload_of(message).and_then(destination_of).map(|host| Blocked { host, direct: true }).into_iter().collect()
    })
}

fn payload_of(message: &[u8]) -> Option<&[u8]> {
    bytes_at(message, 4).filter(|kind| u16::from_ne_bytes(*kind) == PACKET_MESSAGE)?;
    let mut attributes = message.get(MESSAGE_HEAD_BYTES + NETFILTER_HEAD_BYTES..)?;
    loop {
        let length = usize::from(u16::from_ne_bytes(bytes_at(attributes, 0)?));
        let value = attributes.get(4..length)?;
        if u16::from_ne_bytes(bytes_at(attributes, 2)?) == PAYLOAD_ATTRIBUTE {
            return Some(value);
        }
        attributes = attributes.get(length.next_multiple_of(4)..)?;
    }
}

/// The name that an IP packet asks DNS for, or else its address and port.
fn destination_of(packet: &[u8]) -> Option<String> {
    let (address, protocol, head_bytes) = match packet.first()? >> 4 {
        4 => (IpAddr::from(bytes_at::<4>(packet, 16)?), packet[9], usize::from(packet[0] & 0xf) * 4),
        _ => (IpAddr::from(bytes_at::<16>(packet, 24)?), packet[6], 40),
    };
    let segment = packet.get(head_bytes..)?;
    let port = u16::from_be_bytes(bytes_at(segment, 2)?);
    // Docker's resolver has been given another port by now. Nothing else on loopback is rejected.
    let is_lookup = protocol == UDP && (port == 53 || address.is_loopback());
    let name = segment.get(QUESTION_OFFSET..).filter(|_| is_lookup).and_then(name_in);
    Some(name.unwrap_or_else(|| SocketAddr::new(address, port).to_string()))
}

fn name_in(mut question: &[u8]) -> Option<String> {
    let mut labels = Vec::new();
    while let (length @ 1.., rest) = question.split_first().map(|(length, rest)| (*length, rest))? {
        let (label, rest) = rest.split_at_checked(length.into())?;
        labels.push(String::from_utf8_lossy(label));
        question = rest;
    }
    Some(labels.join(".")).filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packet_gives_its_address_or_the_name_that_it_asks_for() {
        let packet = |protocol: u8, port: u8, rest: &[u8]| {
            let head = [&[0x45][..], &[0; 8], &[protocol], &[0; 6], &[10, 0, 0, 7], &[0, 0, 0, port], &[0; 16]];
            [&head.concat(), rest].concat()
        };
        assert_eq!(destination_of(&packet(6, 80, b"")).unwrap(), "10.0.0.7:80");
        let lookup = packet(UDP, 53, b"\x05other\x04test\0");
        assert_eq!(destination_of(&lookup).unwrap(), "other.test");
        for length in 0..lookup.len() {
            assert_ne!(destination_of(&lookup[..length]).as_deref(), Some("other.test"));
            assert_eq!(payload_of(&lookup[..length]), None);
        }
    }
}
