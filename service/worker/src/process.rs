//! Starting a worker, asking it, and killing it.
//!
//! Nothing here waits for an exit status, since the service's one reaper takes them all. A worker's end of the channel
//! closes when it exits, and that tells of its end instead.

use std::io::{self, ErrorKind, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use model::{Code, Error, Result};
use rustix::process::{Pid, Signal, kill_process};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::{Channel, SharedMemory, VERSION};

/// For a start, a frame or a line of text. They take milliseconds, but give way to all else on a busy machine.
pub const STEP_TIMEOUT: Duration = Duration::from_secs(20);
/// For work that goes through a whole video.
pub const FILE_TIMEOUT: Duration = Duration::from_secs(60);
const EXIT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_STDERR_BYTES: u64 = 2048;

const PROGRAM_NAME: &str = "deskhand-media";
const INSTALL_REMEDY: &str = "Tell the user to install deskhand-media beside deskhand, from the same build.";
/// They say where the libraries and Tesseract's languages are. The rest of the service's environment may hold tokens.
const INHERITED_VARIABLES: [&str; 2] = ["LD_LIBRARY_PATH", "TESSDATA_PREFIX"];

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// For an executable that has no worker beside it, such as a test. The first call counts.
pub fn set_program(path: PathBuf) {
    PROGRAM.get_or_init(|| path);
}

fn program() -> io::Result<PathBuf> {
    match PROGRAM.get() {
        Some(path) => Ok(path.clone()),
        None => Ok(std::env::current_exe()?.with_file_name(PROGRAM_NAME)),
    }
}

/// A worker that crashes, hangs or breaks the protocol is killed, and fails every later request in the same way.
/// Dropping it kills it too.
pub struct Worker {
    pid: Pid,
    channel: Channel,
    stderr: UnixStream,
    failure: Option<Error>,
}

impl Worker {
    /// It has the priority of the calling thread.
    pub fn start() -> Result<Self> {
        let program = program().map_err(Error::internal)?;
        let mut worker = Self::spawn(Command::new(&program)).map_err(|cause| {
            let message = format!("The media worker {} can't be started: {cause}.", program.display());
            match cause.kind() {
                ErrorKind::NotFound | ErrorKind::PermissionDenied => {
                    Code::Disabled.error(message).remedy(INSTALL_REMEDY)
                }
                _ => Error::internal(message),
            }
        })?;
        let (version, _) = worker.receive::<String>(STEP_TIMEOUT)?;
        if version != VERSION {
            let message = format!("{} has version {version}, and the service has {VERSION}.", program.display());
            return Err(Code::Disabled.error(message).remedy(INSTALL_REMEDY));
        }
        Ok(worker)
    }

    /// The worker stays in the service's process group, which sets it apart from the desktop's processes.
    ///
    /// The command must have no `pre_exec`. With one, `spawn` waits for a child that failed to start, and panics if the
    /// reaper was quicker.
    fn spawn(mut command: Command) -> io::Result<Self> {
        let (channel, their_channel) = Channel::pair()?;
        let (stderr, their_stderr) = UnixStream::pair()?;
        // It is read only after a failure, so what doesn't fit is dropped.
        their_stderr.set_nonblocking(true)?;
        stderr.set_nonblocking(true)?;
        let inherited = INHERITED_VARIABLES.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(inherited);
        command.stdin(their_channel).stdout(Stdio::null()).stderr(OwnedFd::from(their_stderr));
        let pid = Pid::from_child(&command.spawn()?);
        Ok(Self { pid, channel, stderr, failure: None })
    }

    pub fn is_alive(&self) -> bool {
        self.failure.is_none() && self.channel.is_open()
    }

    /// For a request with one answer.
    pub fn ask<T: DeserializeOwned>(
        &mut self,
        request: &impl Serialize,
        memory: Option<&SharedMemory>,
        timeout: Duration,
    ) -> Result<T> {
        self.send(request, memory)?;
        let (answer, _) = self.receive(timeout)?;
        Ok(answer)
    }

    pub fn send(&mut self, request: &impl Serialize, memory: Option<&SharedMemory>) -> Result<()> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        self.channel.send(request, memory).map_err(|cause| self.fail(&cause))
    }

    pub fn receive<T: DeserializeOwned>(&mut self, timeout: Duration) -> Result<(T, Option<SharedMemory>)> {
        match self.channel.receive::<Result<T>>(Some(timeout)) {
            Ok((answer, memory)) => Ok((answer?, memory)),
            Err(cause) => Err(self.fail(&cause)),
        }
    }

    fn fail(&mut self, cause: &io::Error) -> Error {
        self.kill();
        // Once its end has closed, it writes to no file any more.
        self.channel.receive::<IgnoredAny>(Some(EXIT_TIMEOUT)).ok();
        let mut stderr = Vec::new();
        (&self.stderr).take(MAX_STDERR_BYTES).read_to_end(&mut stderr).ok();
        let stderr = String::from_utf8_lossy(&stderr);
        let error = missing_library(&stderr).unwrap_or_else(|| lost_worker(cause));
        tracing::warn!(pid = self.pid.as_raw_pid(), %error, %stderr, "a media worker failed");
        self.failure = Some(error.clone());
        error
    }

    fn kill(&self) {
        // Once it has exited, its id may pass to a stranger.
        if self.is_alive() {
            kill_process(self.pid, Signal::KILL).ok();
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.kill();
    }
}

/// From the dynamic loader's complaint.
fn missing_library(stderr: &str) -> Option<Error> {
    let (_, complaint) = stderr.split_once("error while loading shared libraries: ")?;
    let (path, cause) = complaint.trim_end().split_once(": ")?;
    let file = path.rsplit('/').next()?;
    let package = file.replace(".so.", "");
    let error = Code::Disabled.error(format!("The library {file} can't be loaded: {cause}."));
    Some(error.remedy(format!("Tell the user to install the package {package}.")))
}

fn lost_worker(cause: &io::Error) -> Error {
    let message = match cause.kind() {
        ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => {
            "The media worker crashed or was killed."
        }
        ErrorKind::WouldBlock => "The media worker stopped answering, and was killed.",
        _ => return Error::internal(format!("The exchange with the media worker failed: {cause}.")),
    };
    Code::Unavailable.error(message).remedy("Try again: the next call gets a new worker.").detail("component", "media")
}
