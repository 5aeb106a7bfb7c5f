//! The desktop's user, and acting with exactly its rights.

use std::io;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Context;
use model::{Error, Result};
use rustix::process::{DumpableBehavior, Gid, Uid, getegid, geteuid};
use rustix::thread::{self, CapabilitySet, CapabilitySets};
use uzers::os::unix::UserExt;

const TO_SWITCH_USERS: CapabilitySet = CapabilitySet::SETUID.union(CapabilitySet::SETGID).union(CapabilitySet::KILL);

#[derive(Clone, Debug)]
pub struct User {
    pub name: String,
    pub uid: u32,
    gid: u32,
    /// Whether this is another user than the service's.
    pub separate: bool,
}

impl User {
    /// The named user and its home if the service can be that user, else the service's own user and no home.
    pub(crate) fn choose(wanted: Option<&str>) -> anyhow::Result<(Self, Option<PathBuf>)> {
        let uid = geteuid().as_raw();
        let gid = getegid().as_raw();
        if let Some(name) = wanted {
            let account =
                uzers::get_user_by_name(name).with_context(|| format!("user: there is no user \"{name}\""))?;
            let separate = account.uid() != uid;
            if !separate || can_switch_users() {
                let user = Self { name: name.into(), uid: account.uid(), gid: account.primary_group_id(), separate };
                return Ok((user, Some(account.home_dir().into())));
            }
            tracing::warn!(
                user = name,
                "not root with SETUID, SETGID and KILL, so the desktop shares the service's user"
            );
        }
        let name = uzers::get_user_by_uid(uid).map_or(uid.to_string(), |own| own.name().to_string_lossy().into());
        Ok((Self { name, uid, gid, separate: false }, None))
    }

    pub(crate) fn apply(&self, command: &mut Command) {
        if self.separate {
            command.uid(self.uid).gid(self.gid);
        }
    }

    /// Runs blocking `work` on a thread that has this user's rights and no others.
    ///
    /// Linux keeps ids per thread. Only the effective ones change: with the real and saved ids still the service's,
    /// the desktop's user can neither signal nor trace the thread.
    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let user = self.clone();
        let (done, result) = tokio::sync::oneshot::channel();
        let thread = std::thread::Builder::new().name("as-desktop-user".into());
        thread.spawn(move || done.send(user.become_effective().map(|()| work())).ok()).map_err(Error::internal)?;
        result.await.map_err(Error::internal)?.map_err(Error::internal)
    }

    fn become_effective(&self) -> io::Result<()> {
        if self.separate {
            thread::set_thread_groups(&[])?;
            thread::set_thread_res_gid(None, Gid::from_raw(self.gid), None)?;
            thread::set_thread_res_uid(None, Uid::from_raw(self.uid), None)?;
        }
        Ok(())
    }

    /// Connects as this user, since buses and applications turn away others, root included. `@name` is abstract.
    pub async fn connect(&self, socket: String) -> io::Result<tokio::net::UnixStream> {
        let connect = move || match socket.strip_prefix('@') {
            Some(name) => UnixStream::connect_addr(&SocketAddr::from_abstract_name(name)?),
            None => UnixStream::connect(socket),
        };
        let stream = self.run(connect).await.map_err(io::Error::other)??;
        stream.set_nonblocking(true)?;
        tokio::net::UnixStream::from_std(stream)
    }
}

fn can_switch_users() -> bool {
    geteuid().is_root() && thread::capabilities(None).is_ok_and(|sets| sets.effective.contains(TO_SWITCH_USERS))
}

/// Hides the service's memory and environment, and drops the capabilities that a separate desktop user doesn't need.
///
/// Call it before any thread starts: capabilities are per thread, and inherited.
pub fn keep_only_needed_privileges(has_desktop_user: bool) -> io::Result<()> {
    rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    if has_desktop_user && can_switch_users() {
        let kept = TO_SWITCH_USERS;
        thread::set_capabilities(
            None,
            CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() },
        )?;
    }
    Ok(())
}
