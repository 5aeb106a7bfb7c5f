//! A session as one zip, streamed as it is made.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Seek, Write};
use std::sync::Arc;

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use http::pages::PAGE;
use machine::{Machine, VideoFile};
use model::Result;
use protocol::history::{EXPORT_FORMAT, EXPORT_VERSION, ExportHeader, SessionInfo, Step, StepsQuery};
use tokio::runtime::Handle;
use tokio_util::io::{ReaderStream, SyncIoBridge};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::har::Har;
use crate::request::ApiRequest;

const CHUNK_BYTES: usize = 256 * 1024;

struct Export {
    machine: Arc<Machine>,
    session: SessionInfo,
    videos: Vec<(String, VideoFile)>,
}

pub(crate) async fn export(request: &ApiRequest) -> Result<Response> {
    let machine = request.machine().clone();
    let permit = request.open_stream()?;
    let session = machine.history.session(request.caller(), request.id()).await?;
    machine.services.journal.catch_up_logs().await;
    machine.services.journal.await_pictures().await;
    let videos = machine.recordings.files_of(&session).await?;
    let headers = [
        (CONTENT_TYPE, "application/zip".into()),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{}.zip\"", session.id)),
    ];
    let export = Export { machine, session, videos };
    let (writer, reader) = tokio::io::duplex(CHUNK_BYTES);
    let writer = BufWriter::with_capacity(CHUNK_BYTES, SyncIoBridge::new(writer));
    let written = tokio::task::spawn_blocking(move || {
        let mut zip = ZipWriter::new_stream(writer);
        export.write(&mut zip)?;
        zip.finish()?.flush()
    });
    // A failure breaks the connection, so that half a zip never passes for a whole one.
    let ending = stream::once(async { written.await?.map(|()| Default::default()) });
    let body = Body::from_stream(ReaderStream::with_capacity(reader, CHUNK_BYTES).chain(ending));
    Ok(request.streamed((headers, body).into_response(), permit))
}

impl Export {
    fn write(&self, zip: &mut ZipWriter<impl Write + Seek>) -> io::Result<()> {
        let text = SimpleFileOptions::default().large_file(true);
        for file in PAGE.files() {
            let name = match file.path().to_string_lossy() {
                name if name == "export.html" => "index.html".into(),
                name if name.ends_with(".html") => continue,
                name => format!("assets/{name}"),
            };
            zip.start_file(name, text)?;
            zip.write_all(file.contents())?;
        }

        let (count, missing) = self.write_media(zip, text.compression_method(CompressionMethod::Stored))?;

        zip.start_file("steps.jsonl", text)?;
        let session = self.session.clone();
        let header = ExportHeader { format: EXPORT_FORMAT.into(), version: EXPORT_VERSION, session, missing };
        writeln!(zip, "{}", serde_json::to_string(&header)?)?;
        self.each_step(count, |step| writeln!(zip, "{}", serde_json::to_string(&step)?))?;

        // A page that is opened from a folder can't fetch, so it gets the steps as a script.
        zip.start_file("data.js", text)?;
        let session = serde_json::to_string(&header.session)?;
        let missing = serde_json::to_string(&header.missing)?;
        writeln!(zip, "window.DESKHAND_EXPORT = {{session: {session}, missing: {missing}, steps: [")?;
        self.each_step(count, |step| writeln!(zip, "{},", serde_json::to_string(&step)?))?;
        writeln!(zip, "]}};")?;

        zip.start_file("network.har", text)?;
        let mut har = Har::begin(zip)?;
        self.each_step(count, |step| har.add(&step))?;
        har.finish()
    }

    /// Returns how many steps there are, and the names of the files that have been swept.
    fn write_media(
        &self,
        zip: &mut ZipWriter<impl Write + Seek>,
        options: SimpleFileOptions,
    ) -> io::Result<(u64, Vec<String>)> {
        // By their names: each one's folder, and where it is.
        let mut files = BTreeMap::new();
        let count = self.each_step(self.session.step_count, |mut step| {
            for (folder, name) in step.files_mut() {
                files.insert(name.clone(), (folder, Some(self.machine.history.path_of_picture(name))));
            }
            files.extend(step.clip().map(|name| (name.to_owned(), ("videos", None))));
            Ok(())
        })?;
        files.extend(self.videos.iter().map(|(name, file)| (name.clone(), ("videos", Some(file.path().into())))));
        let mut missing = Vec::new();
        for (name, (folder, path)) in files {
            match path.and_then(|path| std::fs::File::open(path).ok()) {
                Some(mut file) => {
                    zip.start_file(format!("{folder}/{name}"), options)?;
                    io::copy(&mut file, zip)?;
                }
                None => missing.push(name),
            }
        }
        Ok((count, missing))
    }

    /// At most `count`, so that an export of a busy session ends. Returns how many there were.
    fn each_step(&self, count: u64, mut take: impl FnMut(Step) -> io::Result<()>) -> io::Result<u64> {
        let mut page = StepsQuery::default();
        let mut taken = 0;
        loop {
            let list = Handle::current()
                .block_on(self.machine.history.steps(&self.session, &page))
                .map_err(io::Error::other)?;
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
}
