//! What a machine needs of its desktop beyond the engine's drivers. `native` has the real one.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use chromium::Chromium;
use host::{ComponentStatus, Host, OpenSnapshot};
use jiff::Timestamp;
use model::{AllowedHosts, Call, Error, Input, Result, Size};
use protocol::args::VideoFormat;
use protocol::cluster::Cleaned;
use protocol::resources::{Enforcement, Memory};

#[async_trait]
pub trait Platform: Send + Sync {
    /// Starts the desktop's processes, once.
    async fn start(&self);

    /// Waits until a desktop that is starting can be driven, and runs its hooks.
    async fn await_desktop(&self) -> Result<()>;

    /// Asks the desktop whether it can be driven now.
    async fn check_desktop(&self) -> Result<()>;

    fn check_resettable(&self) -> Result<()>;

    /// Whether the desktop runs as a user who can't read the service's files.
    fn has_separate_user(&self) -> bool;

    /// Checks a lease's `allowHosts` against what this machine allows, and can enforce.
    fn check_hosts_of_lease(&self, hosts: &[String]) -> Result<AllowedHosts>;

    /// In place of the list of the settings, from the next reset or from the start.
    fn set_hosts_of_lease(&self, hosts: Option<AllowedHosts>);

    /// The largest size that the screen can have.
    fn max_screen(&self) -> Size;

    /// In place of the size of the settings, from the next reset, start or `restore_screen`.
    fn set_screen_of_lease(&self, size: Option<Size>);

    /// Gives the screen the size that it would start with, and waits for the desktop to follow.
    async fn restore_screen(&self) -> Result<()>;

    /// Has the next start begin with a reset, unless one is finished before.
    fn schedule_reset(&self) -> Result<()>;

    /// Starts the browser without a window.
    async fn warm_up_browser(&self) -> Result<()>;

    /// Ends all that runs, gives the desktop a new home, and lets it start again.
    async fn reset(&self, snapshot: Option<OpenSnapshot>) -> Result<()>;

    /// Closes all windows, and empties the browser, the downloads and the clipboard.
    async fn clean(&self, call: &Call, has_had_desktop_input: bool) -> Result<Cleaned>;

    async fn shut_down(&self);

    /// The desktop's processes, without the browser.
    fn components(&self) -> Vec<ComponentStatus>;

    /// Since the last reset.
    fn browser_starts(&self) -> u32;

    fn describe(&self) -> Description;

    /// Sends a person's input as it is, without the pauses that keep an agent's clicks apart.
    async fn relay_input(&self, call: &Call, inputs: &[Input]) -> Result<()>;

    /// Returns once the first frame is in the file.
    async fn start_video(&self, options: VideoOptions) -> Result<Arc<dyn Video>>;

    /// For commands, files, snapshots and the live view. A platform without processes refuses.
    fn host(&self) -> Result<&Host>;

    /// For logins and the CDP relay. A platform without processes refuses.
    fn chromium(&self) -> Result<&Chromium>;
}

/// The part of a machine's health that only its platform knows.
#[derive(Default)]
pub struct Description {
    pub display: Option<String>,
    pub memory: Option<Memory>,
    pub browser_sandbox: bool,
    pub enforcement: Enforcement,
    pub granted_folders: Vec<String>,
}

pub struct VideoOptions {
    pub file: PathBuf,
    pub format: VideoFormat,
    pub fps: u32,
    pub max_bytes: u64,
}

/// A video of the screen that is being written.
#[async_trait]
pub trait Video: Send + Sync {
    /// The wall time of the video's time 0.
    fn started_at(&self) -> Timestamp;

    /// Afterwards the file reaches up to now.
    async fn flush(&self);

    /// Resolves when the file is finished, as it is at the size cap or on a full disk.
    async fn ended(&self);

    async fn finish(&self) -> VideoOutcome;
}

#[derive(Clone, Default)]
pub struct VideoOutcome {
    pub duration: Duration,
    /// Why the video stopped early. The file plays up to there.
    pub cut_short: Option<Error>,
}
