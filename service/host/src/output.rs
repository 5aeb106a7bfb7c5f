//! A child's output, of which only the head and the tail are kept.

use std::collections::VecDeque;
use std::io;
use std::os::fd::OwnedFd;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::net::unix::pipe;

use crate::process::pipe_from_child;

const CHUNK_BYTES: usize = 64 * 1024;
/// The most that a pipe can hold, at Linux's default limit.
const MAX_PIPE_BYTES: usize = 1 << 20;
const CUT_MARK: &str = "\n[… output cut …]\n";

struct HeadAndTail {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    half: usize,
    dropped: bool,
}

impl HeadAndTail {
    fn push(&mut self, bytes: &[u8]) {
        let (to_head, to_tail) = bytes.split_at(bytes.len().min(self.half - self.head.len()));
        self.head.extend(to_head);
        self.tail.extend(to_tail);
        let excess = self.tail.len().saturating_sub(self.half);
        self.tail.drain(..excess);
        self.dropped |= excess > 0;
    }

    /// At most `budget` bytes of text, and whether anything is missing.
    fn text(&self, budget: usize) -> (String, bool) {
        let (first, second) = self.tail.as_slices();
        let bytes = [&self.head, first, second].concat();
        let text = String::from_utf8_lossy(&bytes);
        if !self.dropped && text.len() <= budget {
            return (text.into(), false);
        }
        let half = budget.min(bytes.len()).saturating_sub(CUT_MARK.len()) / 2;
        let head = &text[..text.floor_char_boundary(half)];
        let tail = &text[text.ceil_char_boundary(text.len() - half)..];
        (format!("{head}{CUT_MARK}{tail}"), true)
    }
}

struct State {
    kept: HeadAndTail,
    /// Present while what comes is still to be kept.
    pipe: Option<Arc<pipe::Receiver>>,
}

#[derive(Clone)]
pub(crate) struct Collector {
    limit: usize,
    /// Reading happens under this lock, so a flush and the reading task can't reorder bytes.
    state: Arc<Mutex<State>>,
}

impl Collector {
    pub fn new(limit: usize) -> Self {
        let kept = HeadAndTail { head: Vec::new(), tail: VecDeque::new(), half: limit / 2, dropped: false };
        Self { limit, state: Arc::new(Mutex::new(State { kept, pipe: None })) }
    }

    /// Returns the child's end of a pipe. It is read until its last writer goes, so that a program which a command
    /// left running never meets a broken pipe.
    pub fn attach(&self) -> io::Result<OwnedFd> {
        let (pipe, childs_end) = pipe_from_child()?;
        let pipe = Arc::new(pipe);
        let state = Arc::downgrade(&self.state);
        self.state.lock().pipe = Some(pipe.clone());
        tokio::spawn(async move {
            let mut chunk = vec![0; CHUNK_BYTES];
            while pipe.readable().await.is_ok() {
                {
                    let state = state.upgrade();
                    let mut state = state.as_ref().map(|state| state.lock());
                    match (pipe.try_read(&mut chunk), state.as_deref_mut()) {
                        (Ok(0), None) => break,
                        (Ok(0), Some(state)) => {
                            state.pipe = None;
                            break;
                        }
                        (Ok(length), Some(State { kept, pipe: Some(_) })) => kept.push(&chunk[..length]),
                        _ => {}
                    }
                }
                tokio::task::yield_now().await;
            }
        });
        Ok(childs_end)
    }

    /// Takes what is in the pipe now, and keeps nothing that comes later.
    pub fn close(&self) {
        let mut state = self.state.lock();
        let Some(pipe) = state.pipe.take() else { return };
        let mut chunk = vec![0; CHUNK_BYTES];
        for _ in 0..MAX_PIPE_BYTES / CHUNK_BYTES {
            match rustix::io::read(&*pipe, &mut chunk[..]) {
                Ok(length @ 1..) => state.kept.push(&chunk[..length]),
                _ => break,
            }
        }
    }

    pub fn text(&self) -> String {
        self.close();
        self.state.lock().kept.text(self.limit).0
    }

    /// Both texts within one limit, and whether either was cut. A short one leaves its share to the other.
    pub fn share(&self, other: &Self) -> (String, String, bool) {
        let other_needs = other.state.lock().kept.text(self.limit / 2).0.len();
        let (first, first_cut) = self.state.lock().kept.text(self.limit - other_needs);
        let (second, second_cut) = other.state.lock().kept.text(self.limit - first.len());
        (first, second, first_cut || second_cut)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_streams_keep_their_ends_within_the_limit() {
        let mut rng = fastrand::Rng::with_seed(8);
        for _ in 0..500 {
            let limit = 2 * rng.usize(100..400);
            let streams = [(); 2].map(|()| {
                let text: String = (0..rng.usize(..500)).map(|_| ['a', 'é', '漢', '\n'][rng.usize(..4)]).collect();
                let collector = Collector::new(limit);
                text.as_bytes().chunks(rng.usize(1..300)).for_each(|chunk| collector.state.lock().kept.push(chunk));
                (text, collector)
            });
            let (first, second, cut) = streams[0].1.share(&streams[1].1);
            assert!(first.len() + second.len() <= limit);
            assert_eq!(cut, streams[0].0.len() + streams[1].0.len() > limit);
            for (kept, (whole, _)) in [first, second].iter().zip(&streams) {
                match kept.split_once(CUT_MARK) {
                    Some((head, tail)) => assert!(whole.starts_with(head) && whole.ends_with(tail), "{kept:?}"),
                    None => assert_eq!(kept, whole),
                }
            }
        }
    }
}
