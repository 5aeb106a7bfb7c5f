//! What `/proc` says of processes. One that ends while it is read is left out.

use std::collections::HashSet;

use procfs::FromRead;
use procfs::process::{Process, Stat, Status};

const MAX_LINEAGE: usize = 64;

pub(crate) fn read_stat(pid: i32) -> Option<Stat> {
    Process::new(pid).ok()?.stat().ok()
}

pub(crate) fn read_status(pid: i32) -> Option<Status> {
    // `Process::status` fails on a name that is not UTF-8. Any process can give itself one.
    let bytes = std::fs::read(format!("/proc/{pid}/status")).ok()?;
    Status::from_read(String::from_utf8_lossy(&bytes).as_bytes()).ok()
}

pub(crate) fn all_processes() -> impl Iterator<Item = Stat> {
    procfs::process::all_processes().into_iter().flatten().filter_map(|process| process.ok()?.stat().ok())
}

pub(crate) fn threads_of(pid: i32) -> impl Iterator<Item = Stat> {
    let threads = Process::new(pid).and_then(|process| process.tasks());
    threads.into_iter().flatten().filter_map(|thread| thread.ok()?.stat().ok())
}

/// Those that still run, and whose real user is `uid`.
pub(crate) fn processes_of(uid: u32) -> impl Iterator<Item = Stat> {
    // A process whose first thread has ended looks like a zombie, while its other threads run on.
    let running = all_processes().filter(|stat| stat.state != 'Z' || stat.num_threads != 1);
    running.filter(move |stat| read_status(stat.pid).is_some_and(|status| status.ruid == uid))
}

/// The processes that descend from the service.
pub(crate) fn descendants() -> Vec<Stat> {
    let mut others: Vec<Stat> = all_processes().collect();
    let mut parents = HashSet::from([std::process::id() as i32]);
    let mut found = Vec::new();
    while !parents.is_empty() {
        let children: Vec<_> = others.extract_if(.., |each| parents.contains(&each.ppid)).collect();
        parents = children.iter().map(|child| child.pid).collect();
        found.extend(children);
    }
    found
}

/// `pid`, its parent, and so on.
pub(crate) fn lineage(pid: Option<u32>) -> impl Iterator<Item = u32> {
    std::iter::successors(pid, |pid| Some(read_stat(*pid as i32)?.ppid as u32)).take(MAX_LINEAGE)
}

/// The processes that the service descends from, nearest first.
pub fn ancestors() -> Vec<u32> {
    lineage(Some(std::process::id())).skip(1).collect()
}

pub fn started_before(pid: u32, other: u32) -> bool {
    read_stat(pid as i32).zip(read_stat(other as i32)).is_some_and(|(one, other)| one.starttime < other.starttime)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_is_not_text_hides_nothing() {
        let read_own = || {
            rustix::thread::set_name(c"a) \xff: (b").unwrap();
            let id = rustix::thread::gettid().as_raw_pid();
            assert_eq!(read_status(id).unwrap().ruid, rustix::process::getuid().as_raw());
            assert_eq!(read_stat(id).unwrap().pgrp, rustix::process::getpgrp().as_raw_pid());
            assert!(threads_of(std::process::id() as i32).any(|thread| thread.pid == id));
        };
        std::thread::spawn(read_own).join().unwrap();
    }
}
