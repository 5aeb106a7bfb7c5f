//! The file tools, and recordings as resources.

use std::io::SeekFrom;

use base64::prelude::*;
use engine::{Context, Entry, Image, MAX_MCP_PICTURE_SIDE, Permit, Reply};
use http::body::too_large;
use machine::{FolderEntry, Machine, Opened};
use model::text::{counted, quote, shorten};
use model::{Code, Error, Result};
use protocol::history::{FramesQuery, StepKind};
use protocol::tools::{ReadFile, WriteFile};
use protocol::{Feature, parse_body};
use rmcp::model::ResourceContents;
use serde_json::{Value, json};
use tokio::fs::File;
use tokio::io::{AsyncReadExt, AsyncSeekExt};

use super::result::MAX_PICTURE_BYTES;

pub(super) const RECORDINGS: &str = "data://machine-core/recordings/";
const MAX_STORED_PATH_CHARS: usize = 4096;
const TEXT_BYTES_AT_ONCE: u64 = 36_000;
/// The first at which a recording's frames fit one message is taken. At the last, even those of noise do.
const FRAME_WIDTHS: [u32; 3] = [960, 560, 200];
/// How a file starts, and its type.
const PICTURES: [(&[u8], &str); 3] =
    [(b"\x89PNG", "image/png"), (b"\xff\xd8\xff", "image/jpeg"), (b"GIF8", "image/gif")];

pub(super) async fn read_file(machine: &Machine, context: &Context, arguments: Value) -> Reply {
    let entry = open_step(machine, context, "get_file", &arguments).await;
    let read = async {
        let wanted: ReadFile = parse_body(arguments)?;
        machine.services.config.check_uri(wanted.uri.as_deref())?;
        if let Some(name) = wanted.path.strip_prefix(RECORDINGS) {
            return read_frames(machine, context, name).await;
        }
        let _permit = open_stream(machine, context, Feature::Files)?;
        let offset = wanted.offset.unwrap_or(0);
        match machine.files.open(&wanted.path, offset).await? {
            Opened::Folder { entries, more, .. } => Ok(list_folder(&entries, offset, more)),
            Opened::File { file, size } => read_contents(file, size, offset).await,
        }
    };
    close(entry, read.await).await
}

pub(super) async fn write_file(machine: &Machine, context: &Context, arguments: Value) -> Reply {
    let entry = open_step(machine, context, "put_file", &arguments).await;
    let write = async {
        let _permit = open_stream(machine, context, Feature::Files)?;
        let WriteFile { path, content, base64, uri } = parse_body(arguments)?;
        machine.services.config.check_uri(uri.as_deref())?;
        let bytes = if base64 == Some(true) {
            let not_base64 = |error| Error::invalid("content", format!("is not base64: {error}"));
            BASE64_STANDARD.decode(content).map_err(not_base64)?
        } else {
            content.into_bytes()
        };
        let limit = machine.limits().max_file_bytes;
        if bytes.len() as u64 > limit {
            return Err(too_large("content", limit));
        }
        entry.check()?;
        let path = machine.files.write(context, &path, &bytes).await?;
        Ok(Reply::saying(format!("Wrote {} to {}.", counted(bytes.len(), "byte"), quote(&path.to_string_lossy()))))
    };
    let written = write.await;
    close(entry, written).await
}

/// The video, or frames of it if it would not fit one message.
pub(super) async fn recording_contents(
    machine: &Machine,
    context: &Context,
    uri: &str,
) -> Result<Vec<ResourceContents>> {
    let Some(name) = uri.strip_prefix(RECORDINGS) else {
        return Err(Code::NotFound.error(format!("There is no resource {}.", quote(uri))));
    };
    let _permit = open_stream(machine, context, Feature::Read)?;
    let recording = machine.recordings.find(&context.caller, name).await?;
    if recording.duration_ms.is_none() || recording.bytes > MAX_PICTURE_BYTES as u64 {
        let reply = read_frames(machine, context, name).await?;
        let as_blob = |frame: &Image| ResourceContents::blob(frame.base64(), uri).with_mime_type(frame.mime_type);
        return Ok(reply.images.iter().map(as_blob).collect());
    }
    let file = machine.recordings.file(&recording).await?;
    let video = tokio::fs::read(file.path()).await.map_err(Error::internal)?;
    let mime_type = format!("video/{}", recording.format.extension());
    Ok(vec![ResourceContents::blob(BASE64_STANDARD.encode(video), uri).with_mime_type(mime_type)])
}

fn open_stream(machine: &Machine, context: &Context, needed: Feature) -> Result<Permit> {
    context.caller.require(needed)?;
    machine.engine.open_stream(&context.caller)
}

fn list_folder(entries: &[FolderEntry], offset: u64, has_more: bool) -> Reply {
    let line = |entry: &FolderEntry| format!("{} ({}, {} bytes)", quote(&entry.name), entry.kind, entry.size);
    let lines: Vec<_> = entries.iter().map(line).collect();
    let text = if lines.is_empty() { "The folder is empty.".into() } else { lines.join("\n") };
    one_part(text, has_more.then_some(offset + lines.len() as u64))
}

/// A small picture, or else a part of its text.
async fn read_contents(mut file: File, size: u64, offset: u64) -> Result<Reply> {
    if offset > 0 && offset >= size {
        return Ok(one_part(format!("Nothing follows offset {offset}: the file has {size} bytes."), None));
    }
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset)).await.map_err(Error::internal)?;
    (&mut file).take(TEXT_BYTES_AT_ONCE).read_to_end(&mut bytes).await.map_err(Error::internal)?;
    let picture = PICTURES.into_iter().find(|(start, _)| offset == 0 && bytes.starts_with(start));
    if let Some((_, mime_type)) = picture.filter(|_| size <= MAX_PICTURE_BYTES as u64) {
        file.take(size).read_to_end(&mut bytes).await.map_err(Error::internal)?;
        let (width, height) = check_picture(&bytes)?;
        let mut reply = Reply::saying(format!("A picture of {width}x{height}. x and y never mean its pixels."));
        reply.images.push(Image::new(mime_type, bytes));
        return Ok(reply);
    }
    if picture.is_some() || bytes.contains(&0) {
        let message = format!("The file ({size} bytes) is neither text nor a small picture.");
        return Err(Code::Unsupported.error(message).remedy("Open it on the desktop, or inspect it with execute."));
    }
    // The next read starts at a whole character.
    let is_cut = offset + (bytes.len() as u64) < size;
    let split = bytes.utf8_chunks().last().filter(|_| is_cut).map_or(0, |last| last.invalid().len());
    bytes.truncate(bytes.len() - split);
    Ok(one_part(String::from_utf8_lossy(&bytes).into_owned(), is_cut.then_some(offset + bytes.len() as u64)))
}

/// A model's API refuses the whole request for a picture that is damaged or too large.
fn check_picture(file: &[u8]) -> Result<(usize, usize)> {
    let refusal = |why: String| Code::Unsupported.error(why).remedy("Open it with navigate, and take a screenshot.");
    let size = imagesize::blob_size(file).map_err(|_| refusal("The file is a damaged picture.".into()))?;
    if size.width.max(size.height) > MAX_MCP_PICTURE_SIDE as usize {
        let imagesize::ImageSize { width, height } = size;
        return Err(refusal(format!(
            "The picture is {width}x{height}, and no side may be over {MAX_MCP_PICTURE_SIDE}."
        )));
    }
    Ok((size.width, size.height))
}

fn one_part(mut text: String, next_offset: Option<u64>) -> Reply {
    text.extend(next_offset.map(|next| format!("\n[There is more, from offset {next}.]")));
    let mut reply = Reply::saying(text);
    reply.report.truncated = Some(next_offset.is_some());
    reply.report.next_offset = next_offset;
    reply
}

async fn read_frames(machine: &Machine, context: &Context, name: &str) -> Result<Reply> {
    let _permit = open_stream(machine, context, Feature::Read)?;
    let mut frames = Vec::new();
    for width in FRAME_WIDTHS {
        let query = FramesQuery { count: None, max_width: Some(width) };
        frames = machine.recordings.frames(&context.caller, name, query).await?;
        if frames.iter().map(|(_, image)| image.bytes.len()).sum::<usize>() <= MAX_PICTURE_BYTES {
            break;
        }
    }
    let times: Vec<_> = frames.iter().map(|(time, _)| time.as_millis().to_string()).collect();
    let mut reply = Reply::saying(format!("The recording at {} ms.", times.join(", ")));
    reply.images.extend(frames.into_iter().map(|(_, image)| image));
    Ok(reply)
}

async fn open_step(machine: &Machine, context: &Context, action: &str, arguments: &Value) -> Entry {
    let path = shorten(arguments["path"].as_str().unwrap_or_default(), MAX_STORED_PATH_CHARS);
    machine.services.journal.open(context, StepKind::File, action, json!({"path": path})).await
}

/// The journal gets no file's body.
async fn close(entry: Entry, outcome: Result<Reply>) -> Reply {
    entry.close_with(outcome.as_ref().map(|_| json!({})).map_err(Error::clone)).await;
    outcome.unwrap_or_else(Reply::from)
}
