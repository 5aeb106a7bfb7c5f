//! What a call has to say, gathered as it goes.

use std::time::Duration;

use model::text::{comparable, quote};
use model::{Error, LogEntry, MASK, Pixels, Point, Receiver, Secrets};
use protocol::history::{Attachment, Hit, HitWindow};
use protocol::report::Content;
use protocol::{Envelope, Report, texts_of_error};
use serde_json::Value;

use crate::image::{AddedFrame, Image};
use crate::session::Session;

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
    pub tree: Option<String>,
    /// The requests that were open when it failed.
    pub unanswered: Vec<LogEntry>,
    pub attachment: Option<Attachment>,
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
    pub async fn with_pictures_within(mut self, bytes: usize, session: &Session) -> Self {
        let count = self.images.len();
        if self.images.iter().map(|image| image.bytes.len()).sum::<usize>() <= bytes {
            return self;
        }
        let images = self.images.clone();
        let squeezed = tokio::task::spawn_blocking(move || Image::squeezed_together(images, bytes));
        let squeezed = squeezed.await.unwrap_or_else(|_| vec![None; count]);
        let all = std::mem::take(&mut self.images);
        let left_out = all.into_iter().zip(&squeezed).filter(|(_, it)| it.is_none()).map(|(image, _)| image).collect();
        self.images = squeezed.into_iter().flatten().collect();
        self.withdraw(left_out, session, "to fit one message. Use a smaller scale or quality");
        self
    }

    /// For a door whose clients take no picture with a failure.
    pub fn without_pictures(mut self, session: &Session) -> Self {
        let all = std::mem::take(&mut self.images);
        self.withdraw(all, session, "since a failure has only text");
        self
    }

    /// Pixels have to mean a picture that the model has seen, so these are no longer the session's frames.
    fn withdraw(&mut self, images: Vec<Image>, session: &Session, why: &str) {
        let mut names = Vec::new();
        for image in images.into_iter().rev() {
            names.insert(0, image.frame.as_ref().map_or("a picture".into(), |it| format!("the picture {}", it.id)));
            if let Some(AddedFrame { id, replaced }) = image.frame {
                self.report.frame.take_if(|frame| frame.id == id);
                session.withdraw_frame(&id, replaced);
            }
        }
        if !names.is_empty() {
            let names = names.join(" and ");
            self.note(format!("This leaves out {names}, {why}. x and y mean the last picture that you got."));
        }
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
        self.texts_mut().into_iter().for_each(mask);
    }

    /// Each text that can quote the request, a page, an application or a command.
    pub(crate) fn texts_mut(&mut self) -> Vec<&mut String> {
        let mut texts = self.report.texts_mut();
        texts.extend(self.lines.iter_mut().chain(&mut self.last_line));
        texts.extend(self.error.iter_mut().flat_map(texts_of_error));
        texts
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

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}
