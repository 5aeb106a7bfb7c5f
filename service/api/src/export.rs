//! A session as one zip, streamed as it is made.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Seek, Write};
use std::sync::Arc;

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use engine::{Engine, VideoFile};
use futures::{StreamExt, stream};
use http::answer::streamed;
use http::pages::PAGE;
use journal::FileKind;
use model::Result;
use protocol::history::{EXPORT_FORMAT, EXPORT_VERSION, ExportHeader, SessionInfo, Step, StepsQuery};
use tokio::runtime::Handle;
use tokio_util::io::{ReaderStream, SyncIoBridge};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::handlers::Call;

const CHUNK_BYTES: usize = 256 * 1024;

struct Export {
    engine: Arc<Engine>,
    session: SessionInfo,
    videos: Vec<(String, VideoFile)>,
}

impl Call {
    pub async fn export(&self) -> Result<Response> {
        let (engine, caller) = (self.engine().clone(), &self.context.caller);
        let (permit, session) =
            (engine.open_stream(caller)?, engine.journal.session(caller.confined_to(), self.id()).await?);
        engine.ledger.await_pictures().await;
        let mut videos = Vec::new();
        for video in session.videos.iter().cloned().chain(engine.journal.videos_of(&session.id, FileKind::Clip).await?)
        {
            // Without room for a copy, it goes as it is: that plays, though it may not seek.
            let as_it_is = |_| VideoFile::Finished(engine.journal.path_of(&video.name));
            videos.push((video.name.clone(), engine.video_file(&video).await.unwrap_or_else(as_it_is)));
        }
        let headers = [
            (CONTENT_TYPE, "application/zip".into()),
            (CONTENT_DISPOSITION, format!("attachment; filename=\"{}.zip\"", session.id)),
        ];
        let (writer, reader) = tokio::io::duplex(CHUNK_BYTES);
        let (writer, export) =
            (BufWriter::with_capacity(CHUNK_BYTES, SyncIoBridge::new(writer)), Export { engine, session, videos });
        let written = tokio::task::spawn_blocking(move || {
            let mut zip = ZipWriter::new_stream(writer);
            export.write(&mut zip)?;
            zip.finish()?.flush()
        });
        // A failure breaks the connection, so that half a zip never passes for a whole one.
        let ending = stream::once(async { written.await?.map(|()| Default::default()) });
        let body = Body::from_stream(ReaderStream::with_capacity(reader, CHUNK_BYTES).chain(ending));
        Ok(streamed((headers, body).into_response(), permit, self.bearer.revoked.clone().cancelled_owned()))
    }
}

impl Export {
    fn write(&self, zip: &mut ZipWriter<impl Write + Seek>) -> io::Result<()> {
        let text = SimpleFileOptions::default().large_file(true);
        let media = text.compression_method(CompressionMethod::Stored);
        for file in PAGE.files() {
            let name = match file.path().to_string_lossy() {
                name if name == "export.html" => "index.html".into(),
                name if name.ends_with(".html") => continue,
                name => format!("assets/{name}"),
            };
            zip.start_file(name, text)?;
            zip.write_all(file.contents())?;
        }

        zip.start_file("steps.jsonl", text)?;
        let header =
            ExportHeader { format: EXPORT_FORMAT.into(), version: EXPORT_VERSION, session: self.session.clone() };
        writeln!(zip, "{}", serde_json::to_string(&header)?)?;
        let mut pictures = BTreeSet::new();
        let count = self.each_step(self.session.step_count, |step| {
            pictures.extend(step.before.iter().chain(&step.after).chain(step.pictures.iter().flatten()).cloned());
            writeln!(zip, "{}", serde_json::to_string(&step)?)
        })?;
        // A page that is opened from a folder can't fetch, so it gets the steps as a script.
        zip.start_file("data.js", text)?;
        writeln!(zip, "window.DESKHAND_EXPORT = {{session: {}, steps: [", serde_json::to_string(&self.session)?)?;
        self.each_step(count, |step| writeln!(zip, "{},", serde_json::to_string(&step)?))?;
        writeln!(zip, "]}};")?;

        let pictures = pictures.iter().map(|name| (format!("pictures/{name}"), self.engine.journal.path_of(name)));
        let videos = self.videos.iter().map(|(name, file)| (format!("videos/{name}"), file.path().into()));
        for (name, path) in pictures.chain(videos) {
            // It may have been swept.
            if let Ok(mut file) = std::fs::File::open(path) {
                zip.start_file(name, media)?;
                io::copy(&mut file, zip)?;
            }
        }
        Ok(())
    }

    /// At most `count`, so that an export of a busy session ends. Returns how many there were.
    fn each_step(&self, count: u64, mut take: impl FnMut(Step) -> io::Result<()>) -> io::Result<u64> {
        let (mut page, mut taken) = (StepsQuery::default(), 0);
        loop {
            let list = Handle::current()
                .block_on(self.engine.journal.steps(&self.session.id, &page))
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
