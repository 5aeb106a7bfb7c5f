//! Saved homes, which a reset can restore.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use engine::{Context, Engine, Services};
use futures::{Stream, StreamExt};
use host::OpenSnapshot;
use jiff::Timestamp;
use model::{Call, Code, Error, Result, time_text};
use protocol::cluster::{Snapshot, SnapshotList};
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;
use tokio::sync::watch;

use crate::platform::Platform;
use crate::resets::Resets;

const BROWSER_LIMIT: Duration = Duration::from_secs(30);

pub struct Snapshots {
    scratch: PathBuf,
    services: Arc<Services>,
    engine: Arc<Engine>,
    platform: Arc<dyn Platform>,
    resets: Arc<Resets>,
    stored: watch::Sender<()>,
}

fn no_room(error: io::Error) -> Error {
    Code::TooLarge
        .error(format!("The snapshot can't be stored: {error}."))
        .remedy("Free some disk space, for example with DELETE /v1/snapshots/{id}.")
}

impl Snapshots {
    pub(crate) fn new(
        scratch: PathBuf,
        services: Arc<Services>,
        engine: Arc<Engine>,
        platform: Arc<dyn Platform>,
        resets: Arc<Resets>,
    ) -> Arc<Self> {
        Arc::new(Self { scratch, services, engine, platform, resets, stored: watch::Sender::default() })
    }

    /// Changes each time that one has been stored.
    pub(crate) fn changes(&self) -> watch::Receiver<()> {
        self.stored.subscribe()
    }

    /// Wakes those who wait for `changes`.
    pub(crate) fn announce_change(&self) {
        self.stored.send_replace(());
    }

    pub async fn list(&self) -> Result<SnapshotList> {
        let mut snapshots = Vec::new();
        for name in self.platform.host()?.snapshot_names() {
            // It may have been deleted meanwhile.
            if let Ok((snapshot, _)) = self.open(&name).await {
                snapshots.push(snapshot);
            }
        }
        Ok(SnapshotList { snapshots })
    }

    /// The file is its archive.
    pub async fn open(&self, name: &str) -> Result<(Snapshot, File)> {
        let OpenSnapshot { info, archive } = self.platform.host()?.open_snapshot("name", name).await?;
        let saved_at = time_text(Timestamp::try_from(info.saved).unwrap_or_default());
        Ok((Snapshot { name: info.name, bytes: info.bytes, saved_at, digest: info.digest }, archive))
    }

    /// Saves the home as it is now. The browser is closed first, since only then is its profile whole on the disk.
    pub async fn save(&self, context: &Context, name: &str) -> Result<Snapshot> {
        let services = &self.services;
        let limits = &services.config.limits;
        services.lifecycle.check_open()?;
        services.control.check_holder()?;
        let draft = self.new_draft(name)?;

        let (reset_turn, input_lock) = self.resets.take_machine(&self.engine).await?;

        let chromium = self.platform.chromium()?;
        if let Ok(browser) = chromium.running() {
            chromium::keep_session_cookies(&browser, &Call::detached(BROWSER_LIMIT)).await?;
            services.restarts.forget_browser(&context.session).await;
        }
        chromium.shut_down().await;
        self.platform.host()?.save_snapshot(name, draft, limits.max_snapshot_bytes).await?;
        drop((reset_turn, input_lock));
        self.just_stored(name).await
    }

    /// Takes an archive from outside. A copy has the `saved_at` of its original, and never replaces a newer snapshot.
    pub async fn upload(
        &self,
        name: &str,
        saved_at: Option<Timestamp>,
        archive: impl Stream<Item = Result<Bytes>>,
    ) -> Result<Snapshot> {
        let draft = self.new_draft(name)?;
        let mut file = tokio::fs::File::from_std(draft.as_file().try_clone().map_err(Error::internal)?);
        let mut archive = std::pin::pin!(archive);
        while let Some(chunk) = archive.next().await {
            file.write_all(&chunk?).await.map_err(no_room)?;
        }
        file.flush().await.map_err(no_room)?;
        let max_bytes = self.services.config.limits.max_snapshot_bytes;
        self.platform.host()?.adopt_snapshot(name, draft, max_bytes, saved_at.map(Into::into)).await?;
        self.just_stored(name).await
    }

    pub(crate) fn delete(&self, name: &str) -> Result<()> {
        self.platform.host()?.delete_snapshot(name)
    }

    /// An empty file for the snapshot `name`, if there is room for one more.
    fn new_draft(&self, name: &str) -> Result<NamedTempFile> {
        let host = self.platform.host()?;
        let limit = self.services.config.limits.max_snapshots;
        let exists = host.snapshot_path("name", name)?.exists();
        if !exists && host.snapshot_names().len() as u64 >= limit {
            let error = Code::Busy.error(format!("There are {limit} snapshots, which is the cap."));
            return Err(error.remedy("Delete one with DELETE /v1/snapshots/{id}."));
        }
        NamedTempFile::new_in(&self.scratch).map_err(no_room)
    }

    async fn just_stored(&self, name: &str) -> Result<Snapshot> {
        self.announce_change();
        match self.open(name).await {
            Ok((snapshot, _)) => Ok(snapshot),
            Err(_) => Err(Code::Conflict
                .error("Another call deleted the snapshot just after it was stored.")
                .remedy("Save or upload it again.")),
        }
    }
}
