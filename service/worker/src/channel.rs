//! One end of a socket pair. A message is one packet of JSON, and may have shared memory attached.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use rustix::net::sockopt::{Timeout, set_socket_timeout};
use rustix::net::{
    self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, ReturnFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, SocketFlags, SocketType,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::SharedMemory;

const MAX_MESSAGE_BYTES: usize = 128 * 1024;
const CONTROL_BYTES: usize = rustix::cmsg_space!(ScmRights(1));
const SEND_TIMEOUT: Duration = Duration::from_secs(20);
/// If the whole container was paused past a deadline, the other side still gets this long.
const MIN_WAIT: Duration = Duration::from_secs(1);

pub struct Channel {
    socket: OwnedFd,
    buffer: Box<[u8]>,
}

impl Channel {
    pub fn new(socket: OwnedFd) -> io::Result<Self> {
        set_socket_timeout(&socket, Timeout::Send, Some(SEND_TIMEOUT))?;
        Ok(Self { socket, buffer: vec![0; MAX_MESSAGE_BYTES].into() })
    }

    /// Our end, and the socket for the other. The pair has no address, so nobody else can connect.
    pub(crate) fn pair() -> io::Result<(Self, OwnedFd)> {
        let (ours, theirs) = net::socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
        Ok((Self::new(ours)?, theirs))
    }

    pub fn send(&self, message: &impl Serialize, memory: Option<&SharedMemory>) -> io::Result<()> {
        let json = serde_json::to_vec(message)?;
        let descriptor = memory.map(SharedMemory::descriptor);
        let mut space = [MaybeUninit::uninit(); CONTROL_BYTES];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if descriptor.is_some() {
            control.push(SendAncillaryMessage::ScmRights(descriptor.as_slice()));
        }
        retry_on_intr(|| net::sendmsg(&self.socket, &[IoSlice::new(&json)], &mut control, SendFlags::NOSIGNAL))?;
        Ok(())
    }

    /// Fails with `UnexpectedEof` if the other end is closed, and with `WouldBlock` after the timeout.
    pub fn receive<T: DeserializeOwned>(&mut self, timeout: Option<Duration>) -> io::Result<(T, Option<SharedMemory>)> {
        let started = Instant::now();
        let mut space = [MaybeUninit::uninit(); CONTROL_BYTES];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let received = retry_on_intr(|| {
            let remaining = timeout.map(|timeout| timeout.saturating_sub(started.elapsed()).max(MIN_WAIT));
            set_socket_timeout(&self.socket, Timeout::Recv, remaining)?;
            net::recvmsg(&self.socket, &mut [IoSliceMut::new(&mut self.buffer)], &mut control, RecvFlags::CMSG_CLOEXEC)
        })?;
        if received.bytes == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if received.flags.contains(ReturnFlags::TRUNC) {
            return Err(io::Error::other(format!("a message is over the limit of {MAX_MESSAGE_BYTES} bytes")));
        }
        let descriptor = control.drain().find_map(|attachment| match attachment {
            RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
            _ => None,
        });
        let message = serde_json::from_slice(&self.buffer[..received.bytes]).map_err(io::Error::other)?;
        let memory = descriptor.map(SharedMemory::map).transpose()?;
        Ok((message, memory))
    }

    /// Whether the other end is open. With no events asked for, `poll` reports only a hang-up.
    pub(crate) fn is_open(&self) -> bool {
        let mut socket = [PollFd::new(&self.socket, PollFlags::empty())];
        retry_on_intr(|| poll(&mut socket, Some(&Timespec::default()))) == Ok(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn both_ends() -> (Channel, Channel) {
        let (ours, theirs) = Channel::pair().unwrap();
        (ours, Channel::new(theirs).unwrap())
    }

    #[test]
    fn attached_memory_is_shared_and_not_copied() {
        let (ours, mut theirs) = both_ends();
        let mut memory = SharedMemory::new(3).unwrap();
        ours.send(&"pixels", Some(&memory)).unwrap();
        let (message, attached) = theirs.receive::<String>(None).unwrap();
        memory.as_mut().copy_from_slice(&[1, 2, 3]);
        assert_eq!(message, "pixels");
        assert_eq!(attached.unwrap().as_ref(), [1, 2, 3]);
    }

    #[test]
    fn an_overlong_message_silence_and_a_closed_end_are_told_apart() {
        let (mut ours, theirs) = both_ends();
        let mut next_error = || ours.receive::<String>(Some(Duration::ZERO)).err().unwrap();
        theirs.send(&"x".repeat(MAX_MESSAGE_BYTES), None).unwrap();
        assert!(next_error().to_string().contains("limit"));
        assert_eq!(next_error().kind(), io::ErrorKind::WouldBlock);
        drop(theirs);
        assert_eq!(next_error().kind(), io::ErrorKind::UnexpectedEof);
        assert!(!ours.is_open());
    }
}
