//! What LibreOffice leaves when it is ended in a hurry: an offer to recover its documents, which blocks its next start.

use std::fs;
use std::io;
use std::time::Duration;

use model::{Error, Result};
use rustix::process::{Pid, Signal, kill_process};
use tokio::time::{Instant, sleep};

use crate::environment::Environment;
use crate::proc_files::{descendants, read_stat};

const PROGRAM: &str = "soffice.bin";
const SETTINGS: &str = ".config/libreoffice/4/user/registrymodifications.xcu";
/// The file has one item a line.
const RECOVERY_ITEM: &str = r#"<item oor:path="/org.openoffice.Office.Recovery/Recovery"#;
const MAX_SETTINGS_BYTES: u64 = 16 << 20;
const GRACE: Duration = Duration::from_millis(300);
const EXIT_LIMIT: Duration = Duration::from_secs(3);

/// `closed` are the processes whose windows have just been closed. LibreOffice writes its settings as it ends.
pub(crate) async fn forget_recovery(env: &Environment, closed: &[u32]) -> Result<()> {
    let started = Instant::now();
    for pid in closed.iter().map(|pid| pid.cast_signed()) {
        while read_stat(pid).is_some_and(|it| it.comm == PROGRAM && it.state != 'Z') && started.elapsed() < EXIT_LIMIT {
            let is_ours = || descendants().iter().any(|each| each.pid == pid);
            if let Some(pid) = Pid::from_raw(pid).filter(|_| started.elapsed() > GRACE && is_ours()) {
                kill_process(pid, Signal::KILL).ok();
            }
            sleep(Duration::from_millis(10)).await;
        }
    }
    let path = env.home.join(SETTINGS);
    let forget = move || {
        if !path.metadata().is_ok_and(|file| file.is_file() && file.len() < MAX_SETTINGS_BYTES) {
            return Ok(());
        }
        let settings = fs::read_to_string(&path)?;
        let kept: String = settings.split_inclusive('\n').filter(|line| !line.starts_with(RECOVERY_ITEM)).collect();
        if kept.len() < settings.len() { fs::write(path, kept) } else { io::Result::Ok(()) }
    };
    env.user.run(forget).await?.map_err(|error| Error::internal(format!("{SETTINGS}: {error}.")))
}
