//! Making the services, each from those that it needs, and ending them in order.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use archive::Archive;
use engine::{Drivers, Engine, Services};
use model::Result;
use protocol::Limits;
use protocol::cluster::Labels;

use crate::archiver::Archiver;
use crate::cleaning::Cleaning;
use crate::files::Files;
use crate::health::Health;
use crate::history::History;
use crate::idempotency::IdempotencyKeys;
use crate::imports::Imports;
use crate::inspector::Inspector;
use crate::jobs::Jobs;
use crate::journal_store::SqliteStore;
use crate::leases::{LeasedDesktop, Leases};
use crate::logins::Logins;
use crate::metrics::Metrics;
use crate::platform::Platform;
use crate::recordings::Recordings;
use crate::replay::Replays;
use crate::resets::Resets;
use crate::secrets::Secrets;
use crate::sessions::Sessions;
use crate::snapshots::Snapshots;
use crate::step_metrics::StepMetrics;
use crate::storage::Storage;
use crate::takeover::Takeover;
use crate::tokens::Tokens;
use crate::upkeep::Upkeep;
use crate::viewers::Viewers;

const LAST_CALLS_LIMIT: Duration = Duration::from_secs(3);

pub struct Config {
    pub engine: engine::Config,
    /// The tokens of the settings.
    pub tokens: http::tokens::Tokens,
    /// What leases can choose it by.
    pub labels: Labels,
    pub archive: Option<Arc<Archive>>,
    pub relay_cdp: bool,
    /// Where secrets' files are.
    pub secrets_folder: PathBuf,
    /// Whether the journal was another machine's, whose home this one doesn't have.
    pub replaces_a_machine: bool,
}

pub struct Machine {
    pub engine: Arc<Engine>,
    /// Those that the engine shares: the journal's writer, approvals, control and the rest.
    pub services: Arc<Services>,
    pub archiver: Arc<Archiver>,
    pub cleaning: Arc<Cleaning>,
    pub files: Files,
    pub health: Arc<Health>,
    pub history: Arc<History>,
    pub idempotency_keys: IdempotencyKeys,
    pub imports: Imports,
    pub inspector: Inspector,
    pub jobs: Arc<Jobs>,
    pub leases: Arc<Leases>,
    pub logins: Logins,
    pub metrics: Metrics,
    pub recordings: Arc<Recordings>,
    pub replays: Arc<Replays>,
    pub resets: Arc<Resets>,
    pub secrets: Secrets,
    pub sessions: Arc<Sessions>,
    pub snapshots: Arc<Snapshots>,
    pub storage: Storage,
    pub takeover: Arc<Takeover>,
    pub tokens: Arc<Tokens>,
    pub viewers: Viewers,
    platform: Arc<dyn Platform>,
}

impl Machine {
    /// It answers about its history at once, and takes actions when [`Self::bring_up`] is done.
    pub async fn start(
        config: Config,
        storage: Storage,
        drivers: Drivers,
        platform: Arc<dyn Platform>,
    ) -> anyhow::Result<Arc<Self>> {
        let limits = config.engine.limits.clone();
        let journal = storage.journal().clone();
        let refs = storage.open_refs(limits.max_refs as usize)?;
        let step_metrics = StepMetrics::new()?;
        let store = Arc::new(SqliteStore::new(journal.clone(), step_metrics.clone(), limits.keep_pictures));
        let recordings = Recordings::new(limits.clone(), storage.scratch(), journal.clone(), platform.clone());
        let services = Services::new(config.engine, drivers.clone(), store, recordings.clone(), refs);
        let engine = Engine::start(services.clone());

        let sessions = Sessions::load(services.clone(), journal.clone(), recordings.clone()).await?;
        sessions.note_service_restart(config.replaces_a_machine).await?;
        let takeover = Takeover::start(storage.takeover_file(), services.clone(), sessions.clone());
        let health = Health::new(services.clone(), drivers.clone(), platform.clone());
        let history = History::new(journal.clone(), services.journal.clone());
        let jobs = Jobs::new(services.clone(), drivers.system.clone(), platform.clone());
        let resets = Resets::new(services.clone(), platform.clone(), sessions.clone(), jobs.clone(), takeover.clone());
        let tokens = Tokens::new(config.tokens, services.clone(), journal.clone(), sessions.clone(), jobs.clone());
        let desktop = LeasedDesktop::new(platform.clone(), health.clone(), resets.clone());
        let leases =
            Leases::new(config.labels, desktop, services.clone(), health.clone(), sessions.clone(), tokens.clone());
        tokio::spawn(recordings.clone().repair_all(journal.unfinished_videos().await?));
        tokio::spawn(Upkeep::new(&limits, config.archive.is_some(), journal.clone(), sessions.clone()).run());
        let snapshots =
            Snapshots::new(storage.scratch(), services.clone(), engine.clone(), platform.clone(), resets.clone());
        let archiver =
            Archiver::start(config.archive, &storage, services.clone(), recordings.clone(), snapshots.clone());
        for (token, expiry) in tokens.load().await? {
            leases.resume(&token, expiry)?;
        }

        Ok(Arc::new(Self {
            cleaning: Cleaning::new(services.clone(), engine.clone(), platform.clone(), resets.clone()),
            imports: Imports::new(journal.clone(), limits.max_store_bytes),
            files: Files::new(services.clone(), platform.clone()),
            idempotency_keys: IdempotencyKeys::new(journal.clone()),
            inspector: Inspector::new(services.lifecycle.clone(), drivers.clone()),
            logins: Logins::new(config.relay_cdp, services.clone(), platform.clone()),
            metrics: Metrics {
                steps: step_metrics,
                services: services.clone(),
                engine: engine.clone(),
                journal,
                health: health.clone(),
                sessions: sessions.clone(),
                recordings: recordings.clone(),
                leases: leases.clone(),
                archiver: archiver.clone(),
            },
            replays: Replays::new(
                services.clone(),
                engine.clone(),
                drivers.clone(),
                history.clone(),
                sessions.clone(),
                jobs.clone(),
            ),
            secrets: Secrets::new(config.secrets_folder, services.clone(), leases.clone()),
            viewers: Viewers::new(services.clone(), drivers.desktop, platform.clone(), takeover.clone()),
            engine,
            services,
            archiver,
            snapshots,
            health,
            history,
            jobs,
            leases,
            recordings,
            resets,
            sessions,
            storage,
            takeover,
            tokens,
            platform,
        }))
    }

    pub fn limits(&self) -> &Limits {
        &self.services.config.limits
    }

    /// With its steps, pictures and videos, and from the archive too.
    pub async fn delete_session(&self, id: &str) -> Result<()> {
        self.storage.journal().session(None, id).await?;
        self.archiver.delete_session(id, self.sessions.discard(id)).await
    }

    /// Starts the desktop, and lets calls in once its hooks have run.
    pub async fn bring_up(&self) -> Result<()> {
        self.resets.bring_up().await
    }

    /// Stops what runs, lets go of what is held, and closes the browser.
    pub async fn shut_down(&self) {
        let services = &self.services;
        services.lifecycle.stop();
        self.jobs.cancel_running(None);
        services.lifecycle.await_last_calls(LAST_CALLS_LIMIT).await;
        services.held.release_all().await;
        services.journal.finish_logs(None).await;
        self.recordings.stop(None).await;
        services.journal.await_pictures().await;
        self.storage.journal().flush().await.ok();
        self.platform.shut_down().await;
    }
}
