//! Taking the desktop down, removing all that its user left, and giving it a new home.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use model::{Code, Error, Result};

use crate::environment::Environment;
use crate::process::{self, Process};
use crate::snapshots::OpenSnapshot;
use crate::supervisor::Supervisor;
use crate::wipe::{Wipe, mount_points};
use crate::{archive, home, profile, programs, runtime};

/// Long enough for programs to free what they hold outside their own memory.
const GRACE: Duration = Duration::from_millis(100);
/// Where any user can leave files.
const SHARED_FOLDERS: [&str; 5] = ["/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock"];
/// Names the snapshot, for as long as the home is not whole.
const UNFINISHED: &str = "unfinished-reset";

pub(crate) fn check_resettable(env: &Environment) -> Result<()> {
    let cause = if env.is_attached() {
        "deskhand is attached to an existing desktop, so it may not reset it."
    } else if !env.owns_home && !env.config.dedicated {
        "The home had files before deskhand first used it, so reset may not empty it. The setting dedicated allows that."
    } else {
        return Ok(());
    };
    Err(Code::Disabled.error(cause))
}

/// The snapshot's name, if any, of a reset that the last run did not finish.
pub(crate) fn unfinished_reset(env: &Environment) -> Option<Option<String>> {
    let name = fs::read_to_string(env.config.data.join(UNFINISHED)).ok()?;
    Some(Some(name).filter(|name| !name.is_empty()))
}

/// Has the next start begin with a reset, unless it will already.
pub(crate) fn schedule_reset(env: &Environment) -> std::io::Result<()> {
    File::options().create(true).append(true).open(env.config.data.join(UNFINISHED)).map(drop)
}

/// The desktop then starts again. If the snapshot can't be restored, it has the template.
pub(crate) async fn reset(env: &Environment, supervisor: &Supervisor, snapshot: Option<OpenSnapshot>) -> Result<()> {
    check_resettable(env)?;
    let note = env.config.data.join(UNFINISHED);
    let (name, archive) = snapshot.map(|snapshot| (snapshot.info.name, snapshot.archive)).unzip();
    // A full disk is one of the things that a reset cures.
    fs::write(&note, name.unwrap_or_default()).ok();
    let _paused = supervisor.pause().await;
    let user = (env.config.dedicated && env.user.separate).then_some(env.user.uid);
    if !process::end_all(user, GRACE).await {
        return Err(Error::internal("Some of the desktop's processes can't be ended."));
    }
    env.network.start_afresh();
    if let Some(program) = programs::find("ipcrm").filter(|_| user.is_some()) {
        let mut command = env.command(program);
        command.arg("--all").current_dir("/");
        tokio::time::timeout(10 * GRACE, Process::spawn(command).map_err(Error::internal)?.wait()).await.ok();
    }
    let cleaning = Cleaning {
        wipe: Wipe { uid: env.user.uid, kept: mount_points().map_err(Error::internal)? },
        home: env.home.clone(),
        runtime: env.runtime.clone(),
        temps: SHARED_FOLDERS
            .iter()
            .map(PathBuf::from)
            .chain([env.temp.clone()])
            .filter(|_| env.config.dedicated)
            .collect(),
        template: env.config.template.clone(),
    };
    let data = env.config.data.clone();
    let cookie = env.cookie;
    let browser = env.browser.clone();
    let clean = move || {
        let mut cleaning = cleaning;
        cleaning.wipe.kept.extend([data, cleaning.home.clone(), cleaning.runtime.clone()]);
        cleaning.empty_temporary_folders()?;
        runtime::lay_out(&cleaning.runtime, false, cookie, browser)?;
        let restored = cleaning.make_home(archive.as_ref());
        match restored {
            Err(error) if archive.is_some() => cleaning.make_home(None).map(|()| Err(error)),
            made => made.map(Ok),
        }
    };
    let restored = env
        .user
        .run(clean)
        .await?
        .map_err(|error: anyhow::Error| Error::internal(format!("The reset failed: {error:#}.")))?;
    fs::remove_file(note).ok();
    restored.map_err(|error| {
        let message = format!("The snapshot could not be restored, so the home was reset to the template: {error:#}.");
        Code::Conflict.error(message).remedy("Free some disk space, or upload the snapshot again.").detail("sent", true)
    })
}

#[derive(Clone, Copy)]
pub enum HomeFolder {
    BrowserProfile,
    Downloads,
}

/// Makes it as the template has it. False if it is a mount or a link: what is in it is then someone's own, and stays.
pub(crate) async fn renew_folder(env: &Environment, folder: HomeFolder) -> Result<bool> {
    check_resettable(env)?;
    let name = match folder {
        HomeFolder::BrowserProfile => profile::PROFILE,
        HomeFolder::Downloads => profile::DOWNLOADS,
    };
    let wipe = Wipe { uid: env.user.uid, kept: mount_points().map_err(Error::internal)? };
    let home = env.home.clone();
    let template = env.config.template.clone();
    let renew = move || {
        let path = home.join(name);
        fs::create_dir_all(&path)?;
        let is_in_a_mount = path.ancestors().take_while(|it| *it != home).any(|it| wipe.kept.contains(it));
        if is_in_a_mount || path.canonicalize()? != path {
            return Ok(false);
        }
        wipe.empty(&path, true)?;
        home::seed_folder(&home, template.as_deref(), name).map(|()| true)
    };
    env.user.run(renew).await?.map_err(|error| Error::internal(format!("{name} could not be emptied: {error}.")))
}

struct Cleaning {
    wipe: Wipe,
    home: PathBuf,
    runtime: PathBuf,
    temps: Vec<PathBuf>,
    template: Option<PathBuf>,
}

impl Cleaning {
    fn empty_temporary_folders(&self) -> anyhow::Result<()> {
        self.temps.iter().filter(|folder| folder.is_dir()).try_for_each(|folder| self.wipe.empty(folder, false))?;
        self.empty_own(&self.runtime)
    }

    /// Its user may have locked it, or put something else in its place.
    fn empty_own(&self, folder: &Path) -> anyhow::Result<()> {
        if folder.symlink_metadata().is_ok_and(|file| !file.is_dir()) {
            fs::remove_file(folder)?;
        }
        fs::create_dir_all(folder)?;
        // A volume's root may be another user's.
        fs::set_permissions(folder, Permissions::from_mode(0o700)).ok();
        Ok(self.wipe.empty(folder, true)?)
    }

    fn make_home(&self, snapshot: Option<&File>) -> anyhow::Result<()> {
        self.empty_own(&self.home)?;
        if !snapshot.map_or(Ok(false), archive::is_a_whole_home)? {
            home::seed(&self.home, self.template.as_deref())?;
        }
        Ok(snapshot.map_or(Ok(()), |file| archive::unpack(file, &self.home))?)
    }
}
