//! Filming the screen for a time.

use std::time::Duration;

use model::{Code, Result};
use protocol::args::Record;

use crate::read::timeouts::DEFAULT_CLIP_MS;
use crate::read::{Output, ReadContext, Truncated};
use crate::reply::Reply;

struct Recorded {
    name: String,
    duration: Duration,
}

impl Output for Recorded {
    fn write(self, reply: &mut Reply) {
        let uri = format!("data://machine-core/recordings/{}", self.name);
        let url = format!("/v1/recordings/{}", self.name);
        let ms = self.duration.as_millis();
        reply.say(format!(
            "Recorded {ms} ms as {uri}. For pictures of it, give that as read_file's path, or GET {url}/frames."
        ));
        reply.report.uri = Some(uri);
        reply.report.url = Some(url);
        reply.report.duration_ms = Some(ms as f64);
    }
}

pub(super) async fn record(read: &mut ReadContext<'_>, record: &Record) -> Result<Option<Truncated>> {
    let ms = read.clamp("durationMs", record.duration_ms, DEFAULT_CLIP_MS, read.limits().max_record_ms);
    let format = record.format.unwrap_or_default();
    let recorder = &read.services.recorder;
    let clip =
        recorder.record_clip(&read.call, &read.context.session, format, record.fps, Duration::from_millis(ms)).await?;
    // A clip that was cut short still plays, so a failure names it too.
    read.attach(Recorded { name: clip.name, duration: clip.duration });
    match clip.cut_short {
        Some(error) if error.code == Code::TooLarge => {
            read.note(error.message);
            Ok(Some(Truncated(true)))
        }
        Some(error) => Err(error),
        None => Ok(None),
    }
}
