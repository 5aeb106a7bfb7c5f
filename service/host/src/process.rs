//! Starting, reaping and ending processes.
//!
//! The service adopts orphans, so that all it started stays its descendant. One reaper therefore waits for every child,
//! and hands each exit status to whoever started that child.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use parking_lot::Mutex;
use rustix::process::{self, Pid, Signal, WaitOptions};
use tokio::net::unix::pipe;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use crate::proc_files::{descendants, lineage, processes_of};

const KILL_TIMEOUT: Duration = Duration::from_secs(5);

static AWAITED: Mutex<BTreeMap<i32, watch::Sender<Option<i32>>>> = Mutex::new(BTreeMap::new());

pub(crate) fn start_reaper() -> io::Result<()> {
    process::set_child_subreaper(Some(process::getpid()))?;
    let mut exits = signal(SignalKind::child())?;
    tokio::spawn(async move {
        while exits.recv().await.is_some() {
            let mut awaited = AWAITED.lock();
            while let Ok(Some((pid, status))) = process::wait(WaitOptions::NOHANG) {
                if let Some(exit) = awaited.remove(&pid.as_raw_pid()) {
                    exit.send_replace(status.exit_status().or(status.terminating_signal().map(|signal| 128 + signal)));
                }
            }
        }
    });
    Ok(())
}

/// A child that leads its own session and process group.
#[derive(Clone, Debug)]
pub struct Process {
    pid: Pid,
    exit: watch::Receiver<Option<i32>>,
}

impl Process {
    /// Takes the command by value, which closes this side's copies of the child's streams.
    pub(crate) fn spawn(mut command: Command) -> io::Result<Self> {
        // SAFETY: setsid is async-signal-safe.
        unsafe { command.pre_exec(|| Ok(process::setsid().map(drop)?)) };
        // Held across the spawn, so that the reaper can't take the status of a child that is not yet listed.
        let mut awaited = AWAITED.lock();
        let pid = Pid::from_child(&command.spawn()?);
        let (sender, exit) = watch::channel(None);
        awaited.insert(pid.as_raw_pid(), sender);
        Ok(Self { pid, exit })
    }

    /// Like `spawn`, for a child that must not outlive the service, even a killed one.
    pub(crate) fn spawn_dependent(mut command: Command) -> io::Result<Self> {
        // SAFETY: prctl is async-signal-safe.
        unsafe { command.pre_exec(|| Ok(process::set_parent_process_death_signal(Some(Signal::TERM))?)) };
        Self::spawn(command)
    }

    /// A child that still runs.
    pub(crate) fn find(pid: u32) -> Option<Self> {
        Some(Self { pid: Pid::from_raw(pid as i32)?, exit: AWAITED.lock().get(&(pid as i32))?.subscribe() })
    }

    pub fn pid(&self) -> u32 {
        self.pid.as_raw_pid() as u32
    }

    /// 128 plus the number, if a signal ended it.
    pub fn exit_code(&self) -> Option<i32> {
        *self.exit.borrow()
    }

    pub async fn wait(&self) -> i32 {
        self.exit.clone().wait_for(Option::is_some).await.ok().and_then(|code| *code).unwrap_or(-1)
    }

    pub fn is_ancestor_of(&self, pid: Option<u32>) -> bool {
        lineage(pid).any(|pid| pid == self.pid())
    }

    /// Kills the process alone: what a panel launched outlives the panel.
    pub fn kill(&self) {
        if AWAITED.lock().contains_key(&self.pid.as_raw_pid()) && self.exit_code().is_none() {
            process::kill_process(self.pid, Signal::KILL).ok();
        }
    }

    pub fn kill_group(&self) {
        // Once the leader is gone, the number may have passed to an unrelated process.
        if self.exit_code().is_none() || descendants().iter().any(|each| each.pgrp == self.pid.as_raw_pid()) {
            process::kill_process_group(self.pid, Signal::KILL).ok();
        }
    }
}

/// A pipe from a child: our end and the child's.
pub(crate) fn pipe_from_child() -> io::Result<(pipe::Receiver, OwnedFd)> {
    let (theirs, ours) = pipe::pipe()?;
    Ok((ours, theirs.into_blocking_fd()?))
}

/// A pipe to a child: our end and the child's.
pub(crate) fn pipe_to_child() -> io::Result<(pipe::Sender, OwnedFd)> {
    let (ours, theirs) = pipe::pipe()?;
    Ok((ours, theirs.into_blocking_fd()?))
}

/// Asks every descendant, and every process of `user`, to end, and kills those that haven't after `grace`.
/// False if some are left.
pub(crate) async fn end_all(user: Option<u32>, grace: Duration) -> bool {
    let signal_all = |signal| {
        let mut listed = descendants();
        // A group's signal also reaches what is forked meanwhile. Each child of the service starts a session of its own.
        let groups =
            listed.iter().filter_map(|each| Pid::from_raw(each.pgrp)).filter(|group| *group != process::getpgrp());
        for group in groups.filter(|_| signal == Signal::KILL) {
            process::kill_process_group(group, signal).ok();
        }
        listed.extend(user.into_iter().flat_map(processes_of));
        for pid in listed.iter().filter_map(|each| Pid::from_raw(each.pid)) {
            process::kill_process(pid, signal).ok();
        }
        !listed.is_empty()
    };
    let started = Instant::now();
    signal_all(Signal::TERM);
    // A stopped process handles the first signal only once it runs.
    while signal_all(if started.elapsed() < grace { Signal::CONT } else { Signal::KILL }) {
        if started.elapsed() > grace + KILL_TIMEOUT {
            return false;
        }
        sleep(Duration::from_millis(5)).await;
    }
    true
}
