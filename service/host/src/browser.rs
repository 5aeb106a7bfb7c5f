//! Starting Chromium on the desktop, with the DevTools protocol on a pipe and so no open port.

use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::time::Duration;

use command_fds::{CommandFdExt, FdMapping};
use futures::{Stream, StreamExt};
use model::{Error, Result};
use rustix::thread::{UnshareFlags, unshare_unsafe};
use tokio::net::unix::pipe;
use tokio_util::codec::{FramedRead, LinesCodec};

use crate::environment::Environment;
use crate::files::Files;
use crate::output::Collector;
use crate::process::{Process, pipe_from_child, pipe_to_child};
use crate::profile::PROFILE;
use crate::shell::{ShellCommand, start_command};

const MAX_REQUEST_BYTES: usize = 64 * 1024;
const MAX_STDERR_BYTES: usize = 1024;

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
    // A covered page must keep painting, and nothing may be animated.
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
    // Otherwise an error page repeats its request, and turns into the site with no act that explains it.
    "--disable-auto-reload",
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

/// The address bar's pop-ups would otherwise be web pages, which take a third of the CPU time of the browser's start.
const DISABLED_FEATURES: &str = "AimEnabled,AimServerEligibilityEnabled,AutofillServerCommunication,\
    CertificateTransparencyComponentUpdater,DialMediaRouteProvider,GlobalMediaControls,HttpsFirstBalancedModeAutoEnable,\
    HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,Prerender2,Translate,\
    WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,WebUIOmniboxPopup";

/// Replaces the authorities that an earlier start added to the user's NSS database, where Chromium looks.
const TRUST_SCRIPT: &str = r#"set -e
folder=$HOME/.pki/nssdb
[ "$COUNT" != 0 ] || [ -e "$folder/deskhand" ] || exit 0
mkdir -p "$folder" && touch "$folder/deskhand"
[ -e "$folder/cert9.db" ] || certutil -d "sql:$folder" -N --empty-password
for name in $(certutil -d "sql:$folder" -L | grep -o '^deskhand-[0-9]*'); do certutil -d "sql:$folder" -D -n "$name"; done
for ((n = 0; n < COUNT; n++)); do printenv "PEM_$n" | certutil -d "sql:$folder" -A -a -t C,, -n "deskhand-$n"; done"#;

pub struct BrowserProcess {
    pub process: Process,
    pub commands: pipe::Sender,
    pub messages: pipe::Receiver,
    pub stderr: Box<dyn Fn() -> String + Send + Sync>,
}

/// Chromium's sandbox needs new namespaces, which Docker's default seccomp profile forbids, and a user other than root.
pub(crate) async fn can_sandbox(env: &Environment) -> bool {
    let mut command = env.command("/bin/true");
    let enter = || {
        // SAFETY: none of the flags unshares descriptors.
        unsafe { unshare_unsafe(UnshareFlags::NEWUSER | UnshareFlags::NEWPID | UnshareFlags::NEWNET) }
    };
    // SAFETY: unshare is async-signal-safe.
    unsafe { command.pre_exec(move || Ok(enter()?)) };
    let switched_off = env.config.browser.iter().flat_map(|config| &config.flags).any(|flag| flag == "--no-sandbox");
    match Process::spawn(command) {
        Ok(probe) => probe.wait().await == 0 && env.user.uid != 0 && !switched_off,
        Err(_) => false,
    }
}

pub(crate) async fn trust_authorities(env: &Environment, files: &Files) -> anyhow::Result<()> {
    let Some(config) = &env.config.browser else { return Ok(()) };
    let certificates = config.authorities.iter().enumerate().map(|(at, pem)| (format!("PEM_{at}"), pem.clone()));
    let command = ShellCommand {
        script: TRUST_SCRIPT.into(),
        env: certificates.chain([("COUNT".into(), config.authorities.len().to_string())]).collect(),
        cwd: None,
        stdin: None,
        timeout: Duration::from_secs(60),
        max_output_bytes: MAX_STDERR_BYTES,
    };
    let report = start_command(env, files, command).await?.finish().await;
    anyhow::ensure!(report.succeeded(), "ca_certificates: {}", report.stderr.trim());
    Ok(())
}

/// The caller has made sure that no earlier browser still runs.
pub(crate) async fn start_browser(env: &Environment, is_sandboxed: bool, has_window: bool) -> Result<BrowserProcess> {
    let (Some(program), Some(config)) = (&env.browser, &env.config.browser) else {
        return Err(Error::internal("The chromium target is off."));
    };
    let profile = env.home.join(PROFILE);
    // A killed container leaves these behind, under a host name that Chromium takes for another machine's.
    let locks = ["SingletonLock", "SingletonSocket", "SingletonCookie"].map(|name| profile.join(name));
    env.user.run(move || locks.map(|lock| std::fs::remove_file(lock).ok())).await?;

    let mut command = env.command(program);
    command.args(FLAGS).arg(format!("--user-data-dir={}", profile.display()));
    command.args((!is_sandboxed).then_some("--no-sandbox"));
    if let Some(language) = &config.language {
        command.args([format!("--lang={language}"), format!("--accept-lang={language}")]);
        command.env("LANGUAGE", language.replace('-', "_"));
    }
    if let Some(server) = &config.proxy_server {
        command.arg(format!("--proxy-server={server}"));
        command.arg(format!("--proxy-bypass-list={}", env.config.proxy_bypass.join(";")));
    }
    // Chromium reads only the last flag of a name, so the user's features join ours.
    let joined = |name: &str, ours| {
        let theirs = config.flags.iter().filter_map(|flag| flag.strip_prefix(name));
        format!("{name}{}", theirs.chain([ours]).collect::<Vec<_>>().join(","))
    };
    command.args(&config.flags).args(env.network.browser_flags()).arg(joined("--enable-features=", ENABLED_FEATURES));
    command.arg(joined("--disable-features=", DISABLED_FEATURES));
    command.arg(if has_window { "about:blank" } else { "--no-startup-window" });
    spawn_with_pipes(command)
        .map_err(|error| Error::unavailable("chromium").also(format!("It could not start: {error}")))
}

/// What the desktop asks the browser to open: a URL or path a line, or an empty line for the browser itself.
pub(crate) async fn browser_requests(env: &Environment) -> anyhow::Result<impl Stream<Item = String> + use<>> {
    let path = env.runtime.join("browser-requests");
    // Open for writing too, so that the stream doesn't end with each writer.
    let fifo = env.user.run(move || File::options().read(true).write(true).open(path)).await??;
    let lines = FramedRead::new(pipe::Receiver::from_file(fifo)?, LinesCodec::new_with_max_length(MAX_REQUEST_BYTES));
    // A framed stream pauses with `None` after a bad line, and then reads on.
    Ok(futures::stream::unfold(lines, |mut lines| async { Some((lines.next().await, lines)) })
        .filter_map(|line| std::future::ready(line.and_then(Result::ok))))
}

/// Chromium reads commands on descriptor 3 and writes on 4.
fn spawn_with_pipes(mut command: std::process::Command) -> io::Result<BrowserProcess> {
    let (commands, reads) = pipe_to_child()?;
    let (messages, writes) = pipe_from_child()?;
    let mappings = vec![FdMapping { parent_fd: reads, child_fd: 3 }, FdMapping { parent_fd: writes, child_fd: 4 }];
    command.fd_mappings(mappings).map_err(io::Error::other)?;
    let stderr = Collector::new(MAX_STDERR_BYTES);
    command.stderr(stderr.attach()?);
    let process = Process::spawn_dependent(command)?;
    Ok(BrowserProcess { process, commands, messages, stderr: Box::new(move || stderr.text()) })
}
