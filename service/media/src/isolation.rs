//! What a new worker gives up, and how its life is tied to the service's.

use std::ffi::c_int;
use std::io;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use rustix::process::{DumpableBehavior, getppid, set_dumpable_behavior};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

/// A service that runs as root may need these to reach its data folder.
const FILE_CAPABILITIES: CapabilitySet =
    CapabilitySet::DAC_OVERRIDE.union(CapabilitySet::DAC_READ_SEARCH).union(CapabilitySet::FOWNER);

unsafe extern "C" {
    fn closefrom(lowest: c_int);
}

/// It must run before any file is opened or any thread started.
pub fn enter() -> io::Result<()> {
    // SAFETY: nothing in this process owns a descriptor yet. Any that is open came from whoever started the service.
    unsafe { closefrom(3) };
    // A terminal or systemd sends these to the service and its workers at once, and the service has videos to finish.
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: ignoring a signal runs no code.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    drop_privileges()?;
    std::thread::Builder::new().name("lifeline".into()).spawn(exit_with_the_service)?;
    Ok(())
}

/// A program that root starts gets back all the capabilities that the service has dropped.
fn drop_privileges() -> io::Result<()> {
    let own = thread::capabilities(None)?.permitted;
    let kept = own & thread::capabilities(getppid())?.effective & FILE_CAPABILITIES;
    let sets = CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() };
    thread::set_capabilities(None, sets)?;
    thread::set_no_new_privs(true)?;
    Ok(set_dumpable_behavior(DumpableBehavior::NotDumpable)?)
}

/// Ends the process when the service's end of the channel closes, even if a job is stuck in a library.
/// The parent-death signal won't do, since it comes when the thread that started the worker ends.
fn exit_with_the_service() {
    let channel = io::stdin();
    // With no events asked for, only a hang-up ends the wait.
    retry_on_intr(|| poll(&mut [PollFd::new(&channel, PollFlags::empty())], None)).ok();
    // SAFETY: `_exit` runs no destructors, so none can meet a job in progress.
    unsafe { libc::_exit(0) }
}
