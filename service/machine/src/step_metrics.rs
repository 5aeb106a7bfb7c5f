//! Counts of the steps that are over. Labels are our own words, so their number is bounded.

use model::Code;
use prometheus::{HistogramOpts, HistogramVec, IntCounterVec, Opts, Registry};
use protocol::history::Step;

const BUCKETS_SECONDS: [f64; 11] = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 30.0];

/// Its clones share the counts.
#[derive(Clone)]
pub(crate) struct StepMetrics {
    steps: IntCounterVec,
    errors: IntCounterVec,
    durations: HistogramVec,
}

impl StepMetrics {
    pub fn new() -> prometheus::Result<Self> {
        let durations = HistogramOpts::new("step_duration_seconds", "From a step's arrival to its end.");
        Ok(Self {
            steps: IntCounterVec::new(Opts::new("steps_total", "Steps that are over."), &["action", "status"])?,
            errors: IntCounterVec::new(Opts::new("errors_total", "Steps that ended in an error."), &["code"])?,
            durations: HistogramVec::new(durations.buckets(BUCKETS_SECONDS.into()), &["action"])?,
        })
    }

    pub fn count(&self, step: &Step, error: Option<Code>) {
        self.steps.with_label_values(&[step.action.as_str(), &step.status.name()]).inc();
        if let Some(code) = error {
            self.errors.with_label_values(&[code.name()]).inc();
        }
        self.durations.with_label_values(&[&step.action]).observe(step.duration_ms.unwrap_or(0.0) / 1000.0);
    }

    pub fn register_in(&self, registry: &Registry) -> prometheus::Result<()> {
        registry.register(Box::new(self.steps.clone()))?;
        registry.register(Box::new(self.errors.clone()))?;
        registry.register(Box::new(self.durations.clone()))
    }
}
