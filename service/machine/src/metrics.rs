//! What `/metrics` gives.

use std::sync::Arc;

use engine::{Engine, Services};
use journal::Journal;
use model::{Error, Result};
use prometheus::{IntCounterVec, IntGauge, Opts, Registry, TextEncoder};

use crate::archiver::Archiver;
use crate::health::Health;
use crate::leases::Leases;
use crate::recordings::Recordings;
use crate::sessions::Sessions;
use crate::step_metrics::StepMetrics;

pub struct Metrics {
    pub(crate) steps: StepMetrics,
    pub(crate) services: Arc<Services>,
    pub(crate) engine: Arc<Engine>,
    pub(crate) journal: Arc<Journal>,
    pub(crate) health: Arc<Health>,
    pub(crate) sessions: Arc<Sessions>,
    pub(crate) recordings: Arc<Recordings>,
    pub(crate) leases: Arc<Leases>,
    pub(crate) archiver: Arc<Archiver>,
}

impl Metrics {
    /// In Prometheus's text format.
    pub async fn text(&self) -> Result<String> {
        let unarchived = self.archiver.state().await?.map_or(0, |archive| archive.pending);
        let gauges = [
            ("ready", "Whether the desktop can be driven.", u64::from(self.health.check_ready().await.is_ok())),
            ("sessions_open", "Sessions that have not ended.", self.sessions.all().len() as u64),
            ("acts_queued", "Acts waiting or running.", self.engine.queued_acts()),
            ("leases_waiting", "Requests that wait for a lease.", self.leases.waiting()),
            ("recordings_running", "Videos being filmed.", self.recordings.running()),
            ("viewers", "Connections to the live view.", self.services.notes.receiver_count() as u64),
            ("archive_pending", "Sessions and snapshots that the archive still lacks.", unarchived),
            ("store_bytes", "Size of the journal, pictures and videos.", self.journal.stored_bytes().await?),
        ];
        self.encode(&gauges).map_err(Error::internal)
    }

    /// Each gauge is a name, a help text and a value.
    fn encode(&self, gauges: &[(&str, &str, u64)]) -> prometheus::Result<String> {
        let registry = Registry::new_custom(Some("deskhand".into()), None)?;
        for &(name, help, value) in gauges {
            let gauge = IntGauge::new(name, help)?;
            gauge.set(value as i64);
            registry.register(Box::new(gauge))?;
        }
        let restarts = IntCounterVec::new(Opts::new("restarts_total", "Restarts of each component."), &["component"])?;
        for (component, count) in self.health.restarts() {
            restarts.with_label_values(&[component]).inc_by(count.into());
        }
        registry.register(Box::new(restarts))?;
        self.steps.register_in(&registry)?;
        TextEncoder::new().encode_to_string(&registry.gather())
    }
}
