//! A VNC server for one viewer. It talks over a pair of sockets, so it listens nowhere.

use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;

use model::{Code, Error, Result};
use rustix::process::{Resource, Rlimit, setrlimit};
use tokio::net::UnixStream;

use crate::environment::Environment;
use crate::process::Process;
use crate::programs;

/// It takes no input and shares no clipboard, and leaves the X server's settings alone.
const FLAGS: &str = "-inetd -q -norc -nopw -viewonly -nosel -nobell -noremote -nocmds -repeat -noxrecord -nowf -noscr \
                     -nonap -nodpms -noipv6 -no6 -nolookup -xrandr resize -wait 30 -defer 10";
/// It tries to close every descriptor up to the limit, which is a billion on some hosts.
const MAX_OPEN_FILES: u64 = 256;
const NICENESS: i32 = 10;

/// Dropping it ends the server.
pub struct VncServer {
    pub stream: UnixStream,
    process: Process,
}

pub(crate) fn start_vnc(env: &Environment) -> Result<VncServer> {
    let missing = || {
        Code::Unavailable
            .error("The live view needs x11vnc (package x11vnc).")
            .remedy("Run: sudo apt-get install x11vnc")
    };
    let mut command = env.command(programs::find("x11vnc").ok_or_else(|| missing().detail("component", "vncServer"))?);
    env.display.borrow().as_ref().ok_or_else(|| Error::unavailable("xServer"))?;
    let start = || -> std::io::Result<VncServer> {
        let (stream, theirs) = UnixStream::pair()?;
        let theirs = theirs.into_std()?;
        theirs.set_nonblocking(false)?;
        command.args(FLAGS.split_whitespace()).stdin(OwnedFd::from(theirs.try_clone()?)).stdout(OwnedFd::from(theirs));
        // SAFETY: setrlimit and nice are single system calls.
        unsafe {
            command.pre_exec(|| {
                setrlimit(Resource::Nofile, Rlimit { current: Some(MAX_OPEN_FILES), maximum: Some(MAX_OPEN_FILES) })?;
                Ok(rustix::process::nice(NICENESS).map(drop)?)
            })
        };
        Ok(VncServer { stream, process: Process::spawn_dependent(command)? })
    };
    start().map_err(|error| Error::internal(format!("Could not start x11vnc: {error}.")))
}

impl Drop for VncServer {
    /// It ends by itself once the socket closes, and only then frees its shared memory.
    fn drop(&mut self) {
        let process = self.process.clone();
        tokio::spawn(async move {
            if tokio::time::timeout(std::time::Duration::from_secs(3), process.wait()).await.is_err() {
                process.kill();
            }
        });
    }
}
