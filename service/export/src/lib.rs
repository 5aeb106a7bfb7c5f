//! A session as one zip, streamed as it is made. A machine makes it from its journal, and a gateway from the archive.

mod atif;
mod har;
mod whole;

use std::io::{self, BufWriter, Read, Seek, Write};

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use model::Result;
use protocol::history::{ExportFormat, SessionInfo, Step, StepList, StepsQuery};
use tokio_util::io::{ReaderStream, SyncIoBridge};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

const CHUNK_BYTES: usize = 256 * 1024;

/// Where a session is kept. Its methods are called on a thread that may block.
pub trait Source: Send + 'static {
    fn session(&self) -> &SessionInfo;

    /// The names of its videos and clips.
    fn videos(&self) -> Vec<String>;

    fn steps(&self, page: &StepsQuery) -> Result<StepList>;

    /// A picture, an attachment or a video. `None` if it is no longer kept.
    fn open(&self, name: &str) -> Result<Option<impl Read>>;
}

pub fn respond(source: impl Source, format: ExportFormat) -> Response {
    let headers = [
        (CONTENT_TYPE, "application/zip".into()),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{}.zip\"", source.session().id)),
    ];
    let (writer, reader) = tokio::io::duplex(CHUNK_BYTES);
    let writer = BufWriter::with_capacity(CHUNK_BYTES, SyncIoBridge::new(writer));
    let written = tokio::task::spawn_blocking(move || {
        let mut zip = ZipWriter::new_stream(writer);
        match format {
            ExportFormat::Deskhand => whole::write(&source, &mut zip)?,
            ExportFormat::Atif => atif::write(&source, &mut zip)?,
        }
        zip.finish()?.flush()
    });
    // A failure breaks the connection, so that half a zip never passes for a whole one.
    let ending = stream::once(async { written.await?.map(|()| Default::default()) });
    (headers, Body::from_stream(ReaderStream::with_capacity(reader, CHUNK_BYTES).chain(ending))).into_response()
}

fn start_text(zip: &mut ZipWriter<impl Write + Seek>, path: &str) -> io::Result<()> {
    Ok(zip.start_file(path, SimpleFileOptions::default().large_file(true))?)
}

/// False if it is no longer kept.
fn add_file(
    source: &impl Source,
    zip: &mut ZipWriter<impl Write + Seek>,
    folder: &str,
    name: &str,
) -> io::Result<bool> {
    let Some(mut file) = source.open(name).map_err(io::Error::other)? else { return Ok(false) };
    let as_it_is = SimpleFileOptions::default().large_file(true).compression_method(CompressionMethod::Stored);
    zip.start_file(format!("{folder}/{name}"), as_it_is)?;
    io::copy(&mut file, zip).map(|_| true)
}

/// At most `count`, so that an export of a busy session ends. Returns how many there were.
fn each_step(source: &impl Source, count: u64, mut take: impl FnMut(Step) -> io::Result<()>) -> io::Result<u64> {
    let mut page = StepsQuery::default();
    let mut taken = 0;
    loop {
        let list = source.steps(&page).map_err(io::Error::other)?;
        for step in list.steps.into_iter().take((count - taken) as usize) {
            take(step)?;
            taken += 1;
        }
        page.after = list.next;
        if page.after.is_none() || taken == count {
            return Ok(taken);
        }
    }
}
