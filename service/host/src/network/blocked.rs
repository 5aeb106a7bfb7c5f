//! What the desktop was kept from reaching, as the proxy and the packet filter report it.

use std::collections::VecDeque;
use std::io;
use std::os::fd::OwnedFd;
use std::sync::Arc;

use model::Blocked;
use parking_lot::Mutex;
use rustix::io::Errno;
use tokio::net::unix::pipe;
use tokio::sync::Notify;
use tokio::time::Instant;

const MAX_HOSTS: usize = 1000;
const MAX_HOST_CHARS: usize = 260;
const CHUNK_BYTES: usize = 16 * 1024;
/// So that a program that floods the log can't hold a thread.
const MAX_READS_AT_ONCE: usize = 64;

/// Turns each piece that was read into what it reports.
pub(super) type Reader = Box<dyn FnMut(&[u8]) -> Vec<Blocked> + Send>;

#[derive(Default)]
pub(super) struct BlockedLog {
    state: Mutex<State>,
    added: Notify,
}

#[derive(Default)]
struct State {
    /// Each once, with its latest time, oldest first.
    entries: VecDeque<(Instant, Blocked)>,
    sources: Vec<(Arc<pipe::Receiver>, Reader)>,
}

impl BlockedLog {
    /// Reads `source`, which must not block, until it ends.
    pub fn follow(self: &Arc<Self>, source: OwnedFd, reader: Reader) -> io::Result<()> {
        // Only its readiness is used, which a socket has as a pipe does.
        let source = Arc::new(pipe::Receiver::from_owned_fd_unchecked(source)?);
        self.state.lock().sources.push((source.clone(), reader));
        let log = self.clone();
        tokio::spawn(async move {
            // The list holds the other reference, until the source has ended.
            while Arc::strong_count(&source) > 1 && source.readable().await.is_ok() {
                source.try_io(|| if log.catch_up() { Err(io::ErrorKind::WouldBlock.into()) } else { Ok(()) }).ok();
                tokio::task::yield_now().await;
            }
        });
        Ok(())
    }

    /// Reads what has been reported so far. False if there may be more.
    fn catch_up(&self) -> bool {
        let State { entries, sources } = &mut *self.state.lock();
        let mut is_drained = true;
        sources.retain_mut(|(source, reader)| {
            let mut chunk = [0; CHUNK_BYTES];
            for _ in 0..MAX_READS_AT_ONCE {
                match rustix::io::read(&**source, &mut chunk) {
                    Err(Errno::AGAIN) => return true,
                    // The kernel has dropped some of its reports.
                    Err(Errno::INTR | Errno::NOBUFS) => {}
                    Ok(0) | Err(_) => return false,
                    Ok(length) => reader(&chunk[..length]).into_iter().for_each(|it| self.add(entries, it)),
                }
            }
            is_drained = false;
            true
        });
        is_drained
    }

    fn add(&self, entries: &mut VecDeque<(Instant, Blocked)>, mut blocked: Blocked) {
        // The desktop chooses these names, and a model reads them.
        let plain = |it: char| if it.is_ascii_alphanumeric() || ".-_:[]".contains(it) { it } else { '?' };
        blocked.host = blocked.host.chars().take(MAX_HOST_CHARS).map(plain).collect();
        entries.retain(|(_, earlier)| *earlier != blocked);
        entries.push_back((Instant::now(), blocked));
        if entries.len() > MAX_HOSTS {
            entries.pop_front();
        }
        self.added.notify_one();
    }

    /// A refusal is logged before its program hears of it, so this has all that a finished call has caused.
    pub fn since(&self, moment: Instant) -> Vec<Blocked> {
        self.catch_up();
        let state = self.state.lock();
        state.entries.iter().filter(|(time, _)| *time > moment).map(|(_, blocked)| blocked.clone()).collect()
    }

    pub fn clear(&self) {
        self.catch_up();
        self.state.lock().entries.clear();
    }

    pub async fn next(&self) {
        self.added.notified().await;
    }
}
