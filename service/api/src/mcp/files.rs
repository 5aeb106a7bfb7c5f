//! The file tools, and recordings as resources.

use std::io::SeekFrom;

use base64::prelude::*;
use engine::{Entry, Image, Reply};
use host::Opened;
use model::text::{counted, quote};
use model::{Code, Error, Result};
use protocol::history::{FramesQuery, StepKind};
use protocol::tools::{ReadFile, WriteFile};
use protocol::{Feature, parse_body};
use rmcp::model::ResourceContents;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncSeekExt};

use super::result::MAX_PICTURE_BYTES;
use super::{RECORDINGS, Server};

const TEXT_BYTES_AT_ONCE: u64 = 40_000;
const PICTURES: [(&[u8], &str); 3] =
    [(b"\x89PNG", "image/png"), (b"\xff\xd8\xff", "image/jpeg"), (b"GIF8", "image/gif")];

impl Server {
    async fn open_step(&self, action: &str, arguments: &Value) -> Entry {
        let path = model::text::shorten(arguments["path"].as_str().unwrap_or_default(), 4096);
        self.engine.ledger.open(&self.context, StepKind::File, action, json!({"path": path})).await
    }

    pub(super) async fn read_file(&self, arguments: Value) -> Reply {
        let entry = self.open_step("get_file", &arguments).await;
        let read = async {
            let wanted: ReadFile = parse_body(arguments)?;
            self.engine.check_uri(wanted.uri.as_deref())?;
            match wanted.path.strip_prefix(RECORDINGS) {
                Some(name) => self.read_frames(name).await,
                None => self.read_path(wanted).await,
            }
        };
        close(entry, read.await).await
    }

    pub(super) async fn write_file(&self, arguments: Value) -> Reply {
        let entry = self.open_step("put_file", &arguments).await;
        let write = async {
            let _permit = self
                .context
                .caller
                .require(Feature::Files)
                .and_then(|()| self.engine.open_stream(&self.context.caller))?;
            let WriteFile { path, content, base64, uri } = parse_body(arguments)?;
            self.engine.check_uri(uri.as_deref())?;
            let bytes = match base64 {
                Some(true) => BASE64_STANDARD
                    .decode(content)
                    .map_err(|error| Error::invalid("content", format!("is not base64: {error}")))?,
                _ => content.into_bytes(),
            };
            let limit = self.engine.config.limits.max_file_bytes;
            if bytes.len() as u64 > limit {
                let message = format!("content: it is larger than the cap of {limit} bytes.");
                return Err(Code::TooLarge.error(message).detail("field", "content").detail("limit", limit));
            }
            entry.check()?;
            self.engine.permit_file_change(&self.context, "put_file", &path).await?;
            let mut upload = self.engine.host.create(&path).await?;
            upload.write(&bytes).await?;
            let path = upload.commit().await?;
            Ok(Reply::saying(format!("Wrote {} to {}.", counted(bytes.len(), "byte"), quote(&path.to_string_lossy()))))
        };
        let written = write.await;
        close(entry, written).await
    }

    async fn read_path(&self, wanted: ReadFile) -> Result<Reply> {
        let _permit =
            self.context.caller.require(Feature::Files).and_then(|()| self.engine.open_stream(&self.context.caller))?;
        let (offset, limit) = (wanted.offset.unwrap_or(0), self.engine.config.limits.max_entries as usize);
        let (mut text, next) = match self.engine.host.open(&wanted.path, offset as usize, limit).await? {
            Opened::Folder { entries, more, .. } => {
                let lines: Vec<_> =
                    entries.iter().map(|it| format!("{} ({}, {} bytes)", quote(&it.name), it.kind, it.size)).collect();
                (
                    if lines.is_empty() { "The folder is empty.".into() } else { lines.join("\n") },
                    more.then_some(offset + lines.len() as u64),
                )
            }
            Opened::File { mut file, size } => {
                let mut bytes = Vec::new();
                file.seek(SeekFrom::Start(offset.min(size))).await.map_err(Error::internal)?;
                (&mut file).take(TEXT_BYTES_AT_ONCE).read_to_end(&mut bytes).await.map_err(Error::internal)?;
                let kind = PICTURES.into_iter().find(|(start, _)| offset == 0 && bytes.starts_with(start));
                if let Some((_, mime_type)) = kind.filter(|_| size <= MAX_PICTURE_BYTES as u64) {
                    file.take(size).read_to_end(&mut bytes).await.map_err(Error::internal)?;
                    let mut reply = Reply::saying(format!("A picture of {size} bytes."));
                    reply.images.push(Image::new(mime_type, bytes));
                    return Ok(reply);
                }
                if kind.is_some() || bytes.contains(&0) {
                    let message = format!("It is neither text nor a small picture: it has {size} bytes.");
                    return Err(Code::Unsupported
                        .error(message)
                        .remedy("Open it on the desktop, or look into it with execute."));
                }
                // The next read starts at a whole character.
                let is_cut = offset + (bytes.len() as u64) < size;
                let split = bytes.utf8_chunks().last().filter(|_| is_cut).map_or(0, |last| last.invalid().len());
                bytes.truncate(bytes.len() - split);
                (String::from_utf8_lossy(&bytes).into_owned(), is_cut.then_some(offset + bytes.len() as u64))
            }
        };
        text.extend(next.map(|next| format!("\n[There is more, from offset {next}.]")));
        let mut reply = Reply::saying(text);
        (reply.report.truncated, reply.report.next_offset) = (Some(next.is_some()), next);
        Ok(reply)
    }

    async fn read_frames(&self, name: &str) -> Result<Reply> {
        self.context.caller.require(Feature::Read)?;
        let frames =
            self.engine.frames(&self.context.caller, name, FramesQuery { count: None, max_width: None }).await?;
        let times: Vec<_> = frames.iter().map(|(at, _)| at.as_millis().to_string()).collect();
        let mut reply = Reply::saying(format!("The recording at {} ms.", times.join(", ")));
        reply.images.extend(frames.into_iter().map(|(_, image)| image));
        Ok(reply)
    }

    /// The video, or frames of it if it would not fit one message.
    pub(super) async fn recording_contents(&self, uri: &str) -> Result<Vec<ResourceContents>> {
        let name = uri
            .strip_prefix(RECORDINGS)
            .ok_or_else(|| Code::NotFound.error(format!("There is no resource {}.", quote(uri))))?;
        let _permit =
            self.context.caller.require(Feature::Read).and_then(|()| self.engine.open_stream(&self.context.caller))?;
        let recording = self.engine.journal.recording(self.context.caller.confined_to(), name).await?;
        if recording.duration_ms.is_none() || recording.bytes > MAX_PICTURE_BYTES as u64 {
            let frames = self.read_frames(name).await?.with_pictures_within(MAX_PICTURE_BYTES).await.images;
            return Ok(frames
                .iter()
                .map(|frame| ResourceContents::blob(frame.base64(), uri).with_mime_type(frame.mime_type))
                .collect());
        }
        let video = tokio::fs::read(self.engine.journal.path_of(name)).await.map_err(Error::internal)?;
        let kind = format!("video/{}", recording.format.extension());
        Ok(vec![ResourceContents::blob(BASE64_STANDARD.encode(video), uri).with_mime_type(kind)])
    }
}

/// The journal gets no file's body.
async fn close(entry: Entry, outcome: Result<Reply>) -> Reply {
    entry.close_with(outcome.as_ref().map(|_| json!({})).map_err(Error::clone)).await;
    outcome.unwrap_or_else(Reply::from)
}
