//! What a launched application writes to standard error, and how it ends.

use std::io;
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::time::Duration;

use model::{ActivityLog, LogEntry, LogKind};
use rustix::fs::{Mode, fchmod};
use rustix::process::Signal;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::net::unix::pipe;
use tokio::time::timeout;

use crate::process::{Process, pipe_from_child};

/// A longer line is taken in parts.
const MAX_LINE_BYTES: u64 = 2000;
/// How long an exit waits for the last lines, since a child of the application may hold the pipe open.
const LAST_LINES_LIMIT: Duration = Duration::from_millis(50);
const SIGNAL_NAMES: [(Signal, &str); 10] = [
    (Signal::ABORT, "SIGABRT"),
    (Signal::BUS, "SIGBUS"),
    (Signal::FPE, "SIGFPE"),
    (Signal::HUP, "SIGHUP"),
    (Signal::ILL, "SIGILL"),
    (Signal::INT, "SIGINT"),
    (Signal::KILL, "SIGKILL"),
    (Signal::SEGV, "SIGSEGV"),
    (Signal::TERM, "SIGTERM"),
    (Signal::TRAP, "SIGTRAP"),
];

#[derive(Clone)]
pub(crate) struct AppLog {
    pub activity: Arc<ActivityLog>,
    pub name: String,
    pub classes: Vec<String>,
}

/// Our end and the application's, which it may open again as `/dev/stderr` although it runs as another user.
pub(crate) fn stderr_pipe() -> io::Result<(pipe::Receiver, OwnedFd)> {
    let (ours, theirs) = pipe_from_child()?;
    fchmod(&theirs, Mode::from_raw_mode(0o622))?;
    Ok((ours, theirs))
}

impl AppLog {
    pub async fn follow(self, process: Process, stderr: Option<pipe::Receiver>) {
        let reading = stderr.map(|pipe| tokio::spawn(self.clone().read(pipe)));
        let code = process.wait().await;
        let _expected = self.activity.expect();
        if let Some(reading) = reading {
            timeout(LAST_LINES_LIMIT, reading).await.ok();
        }
        let name = &self.name;
        let text = match SIGNAL_NAMES.iter().find(|(signal, _)| code == 128 + signal.as_raw()) {
            Some((_, signal)) => format!("{name} was ended by {signal}."),
            None => format!("{name} exited with code {code}."),
        };
        self.activity.add(LogEntry { is_error: code != 0, exit_code: Some(code), ..self.entry(LogKind::Exit, text) });
    }

    /// Until its last writer has gone, so that none meets a broken pipe.
    async fn read(self, pipe: pipe::Receiver) {
        let mut pipe = BufReader::new(pipe);
        let mut line = Vec::new();
        while let Ok(1..) = (&mut pipe).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await {
            let text = String::from_utf8_lossy(line.trim_ascii_end());
            if !text.is_empty() {
                self.activity.add(self.entry(LogKind::Stderr, text.into()));
            }
            line.clear();
            tokio::task::coop::consume_budget().await;
        }
    }

    fn entry(&self, kind: LogKind, text: String) -> LogEntry {
        LogEntry { classes: self.classes.clone(), ..LogEntry::new(kind, &self.name, text) }
    }
}
