//! What `/metrics` gives. Labels are our own words, so they need no escaping and their number is bounded.

use std::collections::BTreeMap;
use std::fmt::Write;

use model::{Code, Result};
use parking_lot::Mutex;
use protocol::history::Step;

use crate::Engine;

const BUCKETS_SECONDS: [f64; 11] = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 30.0];

#[derive(Default)]
pub(crate) struct Metrics(Mutex<Counts>);

/// Each by its labels.
#[derive(Default)]
struct Counts {
    steps: BTreeMap<String, u64>,
    errors: BTreeMap<String, u64>,
    durations: BTreeMap<String, Histogram>,
}

#[derive(Default)]
struct Histogram {
    buckets: [u64; BUCKETS_SECONDS.len()],
    count: u64,
    seconds: f64,
}

impl Metrics {
    pub fn count(&self, step: &Step, code: Option<Code>) {
        let (mut counts, action) = (self.0.lock(), format!("action=\"{}\"", step.action));
        *counts.steps.entry(format!("{action},status=\"{}\"", step.status.name())).or_default() += 1;
        if let Some(code) = code {
            *counts.errors.entry(format!("code=\"{}\"", code.name())).or_default() += 1;
        }
        let (histogram, seconds) =
            (counts.durations.entry(action).or_default(), step.duration_ms.unwrap_or(0.0) / 1000.0);
        (histogram.count, histogram.seconds) = (histogram.count + 1, histogram.seconds + seconds);
        histogram
            .buckets
            .iter_mut()
            .zip(BUCKETS_SECONDS)
            .for_each(|(count, most)| *count += u64::from(seconds <= most));
    }
}

/// `samples` are what follows the name, and a value.
fn family(text: &mut String, name: &str, kind: &str, help: &str, samples: impl IntoIterator<Item = (String, f64)>) {
    writeln!(text, "# HELP deskhand_{name} {help}\n# TYPE deskhand_{name} {kind}").ok();
    for (labels, value) in samples {
        writeln!(text, "deskhand_{name}{labels} {value}").ok();
    }
}

impl Engine {
    pub async fn metrics(&self) -> Result<String> {
        let mut text = String::new();
        for (name, help, value) in [
            ("ready", "Whether the desktop can be driven.", u64::from(self.check_ready().await.is_ok())),
            ("sessions_open", "Sessions that have not ended.", self.sessions.open().len() as u64),
            ("acts_queued", "Acts waiting or running.", self.queued_acts.total()),
            ("recordings_running", "Videos being filmed.", self.studio.running.total()),
            ("viewers", "Connections to the live view.", self.notes.receiver_count() as u64),
            ("store_bytes", "Size of the journal, pictures and videos.", self.journal.stored_bytes().await?),
        ] {
            family(&mut text, name, "gauge", help, [(String::new(), value as f64)]);
        }
        let starts = self
            .host
            .components()
            .into_iter()
            .map(|it| (it.name, it.starts))
            .chain([("chromium", self.chromium.starts())]);
        let restarts =
            starts.map(|(name, starts)| (format!("{{component=\"{name}\"}}"), starts.saturating_sub(1).into()));
        family(&mut text, "restarts_total", "counter", "Restarts of each component.", restarts);

        let counts = self.ledger.metrics.0.lock();
        let sample = |(labels, count): (&String, &u64)| (format!("{{{labels}}}"), *count as f64);
        family(&mut text, "steps_total", "counter", "Steps that are over.", counts.steps.iter().map(sample));
        family(&mut text, "errors_total", "counter", "Steps that ended in an error.", counts.errors.iter().map(sample));
        let durations = counts.durations.iter().flat_map(|(labels, histogram)| {
            let bounds = BUCKETS_SECONDS
                .iter()
                .map(f64::to_string)
                .zip(histogram.buckets)
                .chain([("+Inf".into(), histogram.count)]);
            let buckets = bounds.map(move |(most, count)| (format!("_bucket{{{labels},le=\"{most}\"}}"), count as f64));
            buckets.chain([
                (format!("_sum{{{labels}}}"), histogram.seconds),
                (format!("_count{{{labels}}}"), histogram.count as f64),
            ])
        });
        family(&mut text, "step_duration_seconds", "histogram", "From a step's arrival to its end.", durations);
        Ok(text)
    }
}
