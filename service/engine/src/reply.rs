//! What a call has to say, gathered as it goes.

use std::time::Duration;

use model::text::{comparable, quote};
use model::{Error, MASK, Pixels, Point, Receiver, Secrets};
use protocol::history::{Hit, HitWindow};
use protocol::report::{After, Change, Content};
use protocol::{Envelope, Report};
use serde_json::Value;

use crate::image::Image;

#[derive(Default)]
pub struct Reply {
    pub report: Report,
    pub images: Vec<Image>,
    pub error: Option<Error>,
    /// The action's name, if it has a known one.
    pub action: Option<&'static str>,
    pub(crate) evidence: Evidence,
    lines: Vec<String>,
    /// What was seen afterwards, which is always the text's last line.
    pub(crate) last_line: Option<String>,
}

/// What a step notes for those who review, watch or replay it.
#[derive(Default)]
pub(crate) struct Evidence {
    pub hits: Vec<Hit>,
    pub origin: Option<Point>,
    pub window: Option<HitWindow>,
    pub before: Option<Still>,
    pub after: Option<Still>,
    pub receiver: Receiver,
    /// What the step found to be secret, besides what its request says is.
    pub secrets: Vec<String>,
}

/// A picture of the whole screen. It has no pixels if the session already has it.
pub(crate) struct Still {
    pub name: String,
    pub pixels: Option<Pixels>,
}

pub(crate) fn milliseconds(duration: Duration) -> f64 {
    (duration.as_secs_f64() * 10_000.0).round() / 10.0
}

impl Reply {
    pub fn saying(text: String) -> Self {
        Self { report: Report { ok: true, ..Report::default() }, lines: vec![text], ..Self::default() }
    }

    /// Recompresses its pictures, or else leaves some out with a note, until together they have at most `bytes`.
    pub async fn with_pictures_within(mut self, bytes: usize) -> Self {
        let count = self.images.len();
        if self.images.iter().map(|image| image.bytes.len()).sum::<usize>() > bytes {
            let images = std::mem::take(&mut self.images);
            let squeeze = move || images.into_iter().filter_map(|image| image.squeezed(bytes / count)).collect();
            self.images = tokio::task::spawn_blocking(squeeze).await.unwrap_or_default();
        }
        if self.images.len() < count {
            self.note(format!(
                "{} of {count} pictures did not fit one message. Use a smaller scale or quality.",
                count - self.images.len()
            ));
        }
        self
    }

    pub fn say(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    pub fn note(&mut self, note: impl Into<String>) {
        let notes = self.report.notes.get_or_insert_default();
        let note = note.into();
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    /// `asked`, or `cap` with a note.
    pub fn clamp(&mut self, field: &str, asked: u64, cap: u64) -> u64 {
        if asked > cap {
            self.note(format!("{field} was lowered from {asked} to its cap of {cap}."));
        }
        asked.min(cap)
    }

    /// Masks the request's `secret`, and those that the step has found, in all that is quoted from the application.
    pub(crate) fn mask(&mut self, secret: &Value) {
        let texts = [model::secrets::texts_in(secret), self.evidence.secrets.clone()].concat();
        let mut secrets = Secrets::default();
        texts.iter().for_each(|text| secrets.add(text));
        // A secret that is too short to be searched for is still masked where it is all that is quoted.
        let mask = |text: &mut String| {
            *text = secrets.masked(text);
            for secret in texts.iter().filter(|secret| !secret.trim().is_empty()) {
                let is_all = comparable(text) == comparable(secret);
                *text = if is_all { MASK.into() } else { text.replace(&quote(secret), &quote(MASK)) };
            }
        };
        self.change_quoted_texts(&mask);
    }

    /// Applies `change` to each text of an act's reply that can quote the request or the application.
    fn change_quoted_texts(&mut self, change: &impl Fn(&mut String)) {
        let report = &mut self.report;
        let mut texts: Vec<&mut String> = self.lines.iter_mut().chain(report.notes.iter_mut().flatten()).collect();
        texts.extend([&mut self.last_line, &mut report.url, &mut report.title, &mut report.href].into_iter().flatten());
        if let Some(After { window, dialog, focus, url, noticed, .. }) = &mut report.after {
            texts.extend([window, dialog, focus, url].into_iter().flatten().chain(noticed.iter_mut().flatten()));
        }
        for tab in report.tab.iter_mut().chain(&mut report.new_tab) {
            texts.extend([&mut tab.title, &mut tab.url]);
        }
        for Change { node, .. } in report.changes.iter_mut().flatten() {
            texts.extend([&mut node.name].into_iter().chain(&mut node.value).chain(node.details.texts_mut()));
        }
        texts.extend(report.window.iter_mut().map(|window| &mut window.title));
        texts.extend(report.dialog.iter_mut().map(|dialog| &mut dialog.message));
        texts.extend(report.download.iter_mut().flat_map(|download| [&mut download.url, &mut download.name]));
        if let Some(error) = &mut self.error {
            texts.extend([&mut error.message].into_iter().chain(error.details.values_mut().flat_map(texts_of)));
        }
        texts.into_iter().for_each(change);
    }

    /// False if it failed before it had changed anything.
    pub fn has_acted(&self) -> bool {
        self.error.as_ref().is_none_or(|error| error.has_sent() || self.report.completed.is_some_and(|steps| steps > 0))
    }

    /// The text without the error.
    pub fn account(&self) -> Vec<String> {
        let notes = self.report.notes.iter().flatten().map(|note| format!("Note: {note}"));
        self.lines.iter().cloned().chain(notes).chain(self.last_line.clone()).collect()
    }

    pub fn into_envelope(mut self, took: Duration) -> Envelope {
        let mut lines = self.account();
        lines.extend(self.error.iter().map(|error| format!("{}\n{}", error.message, error.remedy)));
        let images =
            self.images.into_iter().map(|image| Content::Image { mime_type: image.mime_type, data: image.base64() });
        self.report.ok &= self.error.is_none();
        self.report.timings.total_ms = milliseconds(took);
        Envelope {
            content: [Content::Text { text: lines.join("\n") }].into_iter().chain(images).collect(),
            structured_content: self.report,
            is_error: self.error.is_some(),
            error: self.error,
        }
    }
}

fn texts_of(value: &mut Value) -> Vec<&mut String> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter_mut().flat_map(texts_of).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(texts_of).collect(),
        _ => Vec::new(),
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}
