//! Starting Chromium on the desktop, with the DevTools protocol on a pipe and so no open port.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::time::Duration;

use futures::{Stream, StreamExt};
use model::{Error, Result};
use rustix::fs::{CWD, OFlags, RenameFlags, renameat_with};
use rustix::io::{dup2, fcntl_dupfd_cloexec};
use rustix::thread::{UnshareFlags, unshare_unsafe};
use tokio::net::unix::pipe;
use tokio_util::codec::{FramedRead, LinesCodec};

use crate::output::Collector;
use crate::process::{pipe_from_child, pipe_to_child};
use crate::{Host, Process, ShellCommand};

const PROFILE: &str = ".config/deskhand-chromium";
const ORIGINS: &str = "deskhand-origins";
const READ_ORIGINS_BYTES: u64 = 1 << 20;
const LONGEST_REQUEST_BYTES: usize = 64 * 1024;
const MOST_NAMESAKES: u32 = 10_000;
const KEPT_STDERR_BYTES: usize = 1024;

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--ozone-platform=x11",
    "--class=chromium",
    "--start-maximized",
    // Containers often have 64 MB of shared memory.
    "--disable-dev-shm-usage",
    // No wizard, keyring, banner or bubble. The test type hides the bar about unsupported flags.
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--password-store=basic",
    "--hide-crash-restore-bubble",
    "--disable-hang-monitor",
    "--test-type",
    // A covered page must keep painting, and nothing may glide.
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-background-timer-throttling",
    "--disable-ipc-flooding-protection",
    "--disable-smooth-scrolling",
    "--wm-window-animations-disabled",
    "--force-color-profile=srgb",
    // Otherwise input is dropped until a new page has painted.
    "--allow-pre-commit-input",
    // A page restored from this cache fires no load events.
    "--disable-back-forward-cache",
    // WebGL without a GPU.
    "--enable-unsafe-swiftshader",
    // No calls of its own to the network. The services that have no switch get an address that goes nowhere.
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-field-trial-config",
    "--disable-sync",
    "--no-pings",
    "--gaia-url=http://127.0.0.1:9/",
    "--gcm-checkin-url=http://127.0.0.1:9/",
    "--component-updater=url-source=http://127.0.0.1:9/",
];

/// Without it, DevTools never finishes a picture of a background tab.
const ENABLED_FEATURES: &str = "CDPScreenshotNewSurface";

const DISABLED_FEATURES: &str = "AimEnabled,AimServerEligibilityEnabled,AutofillServerCommunication,\
    CertificateTransparencyComponentUpdater,DialMediaRouteProvider,GlobalMediaControls,HttpsFirstBalancedModeAutoEnable,\
    HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,Prerender2,Translate";

/// Replaces the authorities that an earlier start added to the user's NSS database, where Chromium looks.
const TRUST_SCRIPT: &str = r#"set -e
folder=$HOME/.pki/nssdb
[ "$COUNT" != 0 ] || [ -e "$folder/deskhand" ] || exit 0
mkdir -p "$folder" && touch "$folder/deskhand"
[ -e "$folder/cert9.db" ] || certutil -d "sql:$folder" -N --empty-password
for name in $(certutil -d "sql:$folder" -L | grep -o '^deskhand-[0-9]*'); do certutil -d "sql:$folder" -D -n "$name"; done
for ((n = 0; n < COUNT; n++)); do printenv "PEM_$n" | certutil -d "sql:$folder" -A -a -t C,, -n "deskhand-$n"; done"#;

pub struct BrowserConfig {
    pub program: Option<String>,
    pub flags: Vec<String>,
    pub language: Option<String>,
    /// Without credentials.
    pub proxy_server: Option<String>,
    /// One PEM certificate each.
    pub authorities: Vec<String>,
}

pub(crate) struct Installed {
    program: PathBuf,
    sandboxed: bool,
}

pub struct BrowserProcess {
    pub process: Process,
    pub commands: pipe::Sender,
    pub messages: pipe::Receiver,
    pub stderr: Box<dyn Fn() -> String + Send + Sync>,
}

impl Installed {
    /// Chromium's sandbox needs new namespaces, which Docker's default seccomp profile forbids, and a user other than root.
    pub async fn probe(host: &Host, program: PathBuf) -> Self {
        let mut command = host.command("/bin/true");
        let enter = || {
            // SAFETY: none of the flags unshares descriptors.
            unsafe { unshare_unsafe(UnshareFlags::NEWUSER | UnshareFlags::NEWPID | UnshareFlags::NEWNET) }
        };
        // SAFETY: unshare is async-signal-safe.
        unsafe { command.pre_exec(move || Ok(enter()?)) };
        let switched_off =
            host.config.browser.iter().flat_map(|config| &config.flags).any(|flag| flag == "--no-sandbox");
        let sandboxed = match Process::spawn(command) {
            Ok(probe) => probe.wait().await == 0 && host.user.uid != 0 && !switched_off,
            Err(_) => false,
        };
        Self { program, sandboxed }
    }
}

impl Host {
    pub fn browser_is_sandboxed(&self) -> bool {
        self.browser.as_ref().is_some_and(|browser| browser.sandboxed)
    }

    pub fn downloads_folder(&self) -> PathBuf {
        self.home.join("Downloads")
    }

    /// Gives the finished download `id` its name, with a number if that is taken.
    pub async fn name_download(&self, id: &str, name: &str) -> Result<PathBuf> {
        let folder = self.downloads_folder();
        let (saved, name) = (folder.join(id), name.replace('/', "_"));
        let rename = move || {
            let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
            let numbered = (1..MOST_NAMESAKES).map(|number| format!("{stem} ({number}){extension}"));
            let mut paths = [name.clone()].into_iter().chain(numbered).map(|name| folder.join(name));
            saved.metadata()?;
            io::Result::Ok(
                paths
                    .find(|path| renameat_with(CWD, &saved, CWD, path, RenameFlags::NOREPLACE).is_ok())
                    .unwrap_or(saved),
            )
        };
        self.user.run(rename).await?.map_err(Error::internal)
    }

    /// Notes in the profile that pages of `origin` may have stored something.
    pub async fn note_origin(&self, origin: String) -> Result<()> {
        let path = self.home.join(PROFILE).join(ORIGINS);
        let append = move || origins_file(path)?.write_all(format!("{origin}\n").as_bytes());
        self.user.run(append).await?.map_err(Error::internal)
    }

    /// The latest notes, newest first. The desktop's user can edit them, so a line may hold anything.
    pub async fn noted_origins(&self) -> Result<Vec<String>> {
        let path = self.home.join(PROFILE).join(ORIGINS);
        let read = move || {
            let (mut file, mut tail) = (origins_file(path)?, Vec::new());
            file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(READ_ORIGINS_BYTES)))?;
            file.take(READ_ORIGINS_BYTES).read_to_end(&mut tail)?;
            io::Result::Ok(String::from_utf8_lossy(&tail).lines().rev().map(Into::into).collect())
        };
        self.user.run(read).await?.map_err(Error::internal)
    }

    pub async fn trust_authorities(&self) -> anyhow::Result<()> {
        let Some(config) = &self.config.browser else { return Ok(()) };
        let certificates = config.authorities.iter().enumerate().map(|(at, pem)| (format!("PEM_{at}"), pem.clone()));
        let command = ShellCommand {
            script: TRUST_SCRIPT.into(),
            env: certificates.chain([("COUNT".into(), config.authorities.len().to_string())]).collect(),
            cwd: None,
            stdin: None,
            timeout: Duration::from_secs(60),
            most_output: KEPT_STDERR_BYTES,
        };
        let report = self.start_command(command).await?.finish().await;
        anyhow::ensure!(report.succeeded(), "ca_certificates: {}", report.stderr.trim());
        Ok(())
    }

    /// The caller has made sure that no earlier browser still runs.
    pub async fn start_browser(&self) -> Result<BrowserProcess> {
        let (Some(installed), Some(config)) = (&self.browser, &self.config.browser) else {
            return Err(Error::internal("The chromium target is off."));
        };
        let profile = self.home.join(PROFILE);
        // A killed container leaves these behind, under a host name that Chromium takes for another machine's.
        let locks = ["SingletonLock", "SingletonSocket", "SingletonCookie"].map(|name| profile.join(name));
        self.user.run(move || locks.map(|lock| std::fs::remove_file(lock).ok())).await?;

        let mut command = self.command(&installed.program);
        command.args(FLAGS).arg(format!("--user-data-dir={}", profile.display()));
        command.args((!installed.sandboxed).then_some("--no-sandbox"));
        if let Some(language) = &config.language {
            command.args([format!("--lang={language}"), format!("--accept-lang={language}")]);
            command.env("LANGUAGE", language.replace('-', "_"));
        }
        if let Some(server) = &config.proxy_server {
            command.arg(format!("--proxy-server={server}"));
            command.arg(format!("--proxy-bypass-list={}", self.config.proxy_bypass.join(";")));
        }
        // Chromium reads only the last flag of a name, so the user's features join ours.
        let joined = |name: &str, ours| {
            let theirs = config.flags.iter().filter_map(|flag| flag.strip_prefix(name));
            format!("{name}{}", theirs.chain([ours]).collect::<Vec<_>>().join(","))
        };
        command.args(&config.flags).arg(joined("--enable-features=", ENABLED_FEATURES));
        command.arg(joined("--disable-features=", DISABLED_FEATURES)).arg("about:blank");
        spawn_with_pipes(command)
            .map_err(|error| Error::unavailable("chromium").also(format!("It could not start: {error}")))
    }

    /// What the desktop asks the browser to open: a URL or path a line, or an empty line for the browser itself.
    pub async fn browser_requests(&self) -> anyhow::Result<impl Stream<Item = String> + use<>> {
        let path = self.runtime.join("browser-requests");
        // Open for writing too, so that the stream doesn't end with each writer.
        let fifo = self.user.run(move || File::options().read(true).write(true).open(path)).await??;
        let lines =
            FramedRead::new(pipe::Receiver::from_file(fifo)?, LinesCodec::new_with_max_length(LONGEST_REQUEST_BYTES));
        // A framed stream pauses with `None` after a bad line, and then reads on.
        Ok(futures::stream::unfold(lines, |mut lines| async { Some((lines.next().await, lines)) })
            .filter_map(|line| std::future::ready(line.and_then(Result::ok))))
    }
}

fn origins_file(path: PathBuf) -> io::Result<File> {
    // It must not wait, even if it was swapped for a pipe.
    File::options().read(true).append(true).create(true).custom_flags(OFlags::NONBLOCK.bits().cast_signed()).open(path)
}

/// Chromium reads commands on descriptor 3 and writes on 4.
fn spawn_with_pipes(mut command: std::process::Command) -> io::Result<BrowserProcess> {
    let ((commands, reads), (messages, writes)) = (pipe_to_child()?, pipe_from_child()?);
    let ends = [(fcntl_dupfd_cloexec(reads, 5)?, 3), (fcntl_dupfd_cloexec(writes, 5)?, 4)];
    let place_ends = move || {
        ends.iter().try_for_each(|(end, number)| {
            // SAFETY: the descriptor is only a target for dup2, and is never closed here.
            let mut target = std::mem::ManuallyDrop::new(unsafe { OwnedFd::from_raw_fd(*number) });
            Ok(dup2(end, &mut target)?)
        })
    };
    // SAFETY: dup2 is async-signal-safe.
    unsafe { command.pre_exec(place_ends) };
    let stderr = Collector::new(KEPT_STDERR_BYTES);
    command.stderr(stderr.attach()?);
    let process = Process::spawn_dependent(command)?;
    Ok(BrowserProcess { process, commands, messages, stderr: Box::new(move || stderr.text()) })
}
