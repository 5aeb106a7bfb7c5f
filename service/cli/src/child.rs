//! A program that runs in this command's place: it gets the signals that would end the command, and sets its exit code.

use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::task::Poll;
use std::time::Duration;

use procfs::process::Process;
use rustix::process::{Pid, Signal, kill_process};
use tokio::signal::unix::{self, SignalKind, signal};
use tokio::time::{Instant, sleep_until};

use crate::output::print_stderr;

/// As a shell has them.
const NOT_EXECUTABLE: u8 = 126;
const NOT_FOUND: u8 = 127;
const SIGNALLED: i32 = 128;

/// While this exists, none of these signals ends the process.
pub(crate) struct Signals(Vec<(Signal, unix::Signal)>);

impl Signals {
    pub fn listen() -> io::Result<Self> {
        // What nohup ignores must stay ignored, and the program inherits that only if nothing here listens for it.
        let ignored = Process::myself().and_then(|it| it.status()).map_or(0, |status| status.sigign);
        let ending = [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM, Signal::USR1, Signal::USR2, Signal::ALARM];
        let heeded = ending.into_iter().filter(|it| ignored & (1 << (it.as_raw() - 1)) == 0);
        heeded.map(|it| Ok((it, signal(SignalKind::from_raw(it.as_raw()))?))).collect::<io::Result<_>>().map(Self)
    }

    pub async fn next(&mut self) -> Signal {
        poll_fn(|context| {
            let arrived =
                self.0.iter_mut().find_map(|(it, stream)| stream.poll_recv(context).is_ready().then_some(*it));
            arrived.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}

pub(crate) fn exit_code_after(signal: i32) -> u8 {
    (SIGNALLED + signal).try_into().unwrap_or(u8::MAX)
}

/// Gives the program's exit code. If it is still there `grace` after it was told to end, it is killed.
pub(crate) async fn run(mut command: Command, signals: &mut Signals, grace: Duration) -> io::Result<u8> {
    let mut changes = signal(SignalKind::child())?;
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => {
            print_stderr(&format!("deskhand: could not run {}: {error}", command.get_program().display()));
            return Ok(if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { NOT_EXECUTABLE });
        }
    };
    let mut kill_at = None;
    // Only this reaps it, so its id can't be another's when it is signalled.
    loop {
        if let Some(status) = child.try_wait()? {
            let code = status.code().map(|code| code.try_into().unwrap_or(u8::MAX));
            return Ok(code.or(status.signal().map(exit_code_after)).unwrap_or(u8::MAX));
        }
        tokio::select! {
            _ = changes.recv() => {}
            signal = signals.next() => {
                if !came_from_the_terminal(signal) {
                    kill_process(Pid::from_child(&child), signal).ok();
                    if [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM].contains(&signal) {
                        kill_at.get_or_insert(Instant::now() + grace);
                    }
                }
            }
            () = sleep_until(kill_at.unwrap_or_else(Instant::now)), if kill_at.is_some() => {
                print_stderr("deskhand: the command did not end when it was told to, so it is killed");
                child.kill()?;
                kill_at = None;
            }
        }
    }
}

/// A terminal sends Ctrl+C to the program too, which may take a second one as "skip the clean-up", or may go on as a prompt does.
fn came_from_the_terminal(signal: Signal) -> bool {
    let is_in_front = || Process::myself().and_then(|it| it.stat()).is_ok_and(|stat| stat.tpgid == stat.pgrp);
    [Signal::INT, Signal::QUIT].contains(&signal) && is_in_front()
}
