//! Shell commands, run as the desktop's user.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use model::{Error, Result};
use tokio::io::AsyncWriteExt;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::environment::Environment;
use crate::files::Files;
use crate::output::Collector;
use crate::process::{Process, pipe_to_child};

/// A killed process that is stuck in the kernel is not waited for longer than this.
const KILL_TIMEOUT: Duration = Duration::from_secs(2);

pub struct ShellCommand {
    pub script: String,
    pub cwd: Option<String>,
    pub env: BTreeMap<String, String>,
    pub stdin: Option<String>,
    pub timeout: Duration,
    pub max_output_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited,
    TimedOut,
    Cancelled,
}

#[derive(Clone)]
pub struct Job {
    process: Process,
    stdout: Collector,
    stderr: Collector,
    cancel: CancellationToken,
    ending: watch::Receiver<Option<Ending>>,
}

pub struct JobReport {
    /// Absent while it runs.
    pub ending: Option<Ending>,
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub truncated: bool,
}

impl JobReport {
    pub fn succeeded(&self) -> bool {
        self.ending == Some(Ending::Exited) && self.exit_code == Some(0)
    }

    /// Completes "The command …".
    pub fn outcome(&self) -> String {
        match self.ending {
            None => "is running".into(),
            Some(Ending::Exited) => format!("exited with code {}", self.exit_code.unwrap_or(-1)),
            Some(Ending::TimedOut) => "timed out and was killed".into(),
            Some(Ending::Cancelled) => "was cancelled".into(),
        }
    }
}

pub(crate) async fn start_command(env: &Environment, files: &Files, request: ShellCommand) -> Result<Job> {
    if request.script.contains('\0') {
        return Err(Error::invalid("command", "can't hold a NUL character"));
    }
    if request.env.iter().any(|(name, value)| name.is_empty() || name.contains(['=', '\0']) || value.contains('\0')) {
        return Err(Error::invalid("env", "a name can't be empty or hold \"=\", and nothing can hold a NUL character"));
    }
    let mut command = env.command("/bin/bash");
    command.args(["-c", "--", &request.script]).envs(&request.env);
    if let Some(cwd) = &request.cwd {
        command.current_dir(files.granted_folder("cwd", cwd).await?);
    }
    spawn_job(command, request).map_err(|error| match error.kind() {
        io::ErrorKind::ArgumentListTooLong => Error::invalid("env", "is larger than the system allows"),
        _ => Error::internal(format!("Could not start the shell: {error}")),
    })
}

fn spawn_job(mut command: std::process::Command, request: ShellCommand) -> io::Result<Job> {
    let stdout = Collector::new(request.max_output_bytes);
    let stderr = Collector::new(request.max_output_bytes);
    command.stdout(stdout.attach()?).stderr(stderr.attach()?);
    if let Some(text) = request.stdin {
        let (mut ours, theirs) = pipe_to_child()?;
        command.stdin(theirs);
        tokio::spawn(timeout(request.timeout, async move { ours.write_all(text.as_bytes()).await }));
    }
    let (ended, ending) = watch::channel(None);
    let job = Job { process: Process::spawn(command)?, stdout, stderr, cancel: CancellationToken::new(), ending };
    let watched = job.clone();
    tokio::spawn(async move { ended.send_replace(Some(watched.run(request.timeout).await)) });
    Ok(job)
}

impl Job {
    /// The command is over when its shell is, whatever it left running.
    async fn run(self, limit: Duration) -> Ending {
        let ending = tokio::select! {
            biased;
            () = self.cancel.cancelled() => Ending::Cancelled,
            _ = self.process.wait() => Ending::Exited,
            () = sleep(limit) => Ending::TimedOut,
        };
        if ending != Ending::Exited {
            self.process.kill_group();
            timeout(KILL_TIMEOUT, self.process.wait()).await.ok();
        }
        self.stdout.close();
        self.stderr.close();
        ending
    }

    pub fn is_running(&self) -> bool {
        self.ending.borrow().is_none()
    }

    /// Ends the whole process group, also of a command whose shell has exited.
    pub fn cancel(&self) {
        self.cancel.cancel();
        self.process.kill_group();
    }

    pub async fn finish(&self) -> JobReport {
        self.ending.clone().wait_for(Option::is_some).await.ok();
        self.report()
    }

    pub fn report(&self) -> JobReport {
        let ending = *self.ending.borrow();
        let (stdout, stderr, truncated) = self.stdout.share(&self.stderr);
        JobReport { ending, exit_code: ending.and(self.process.exit_code()), stdout, stderr, truncated }
    }
}
