//! An export that a client sends: keeping it on the disk, opening it, and importing it.

use std::fs::File;
use std::io::Read;

use axum::body::Bytes;
use axum::response::Response;
use futures::{Stream, StreamExt};
use http::answer::plain;
use http::body::Chunks;
use machine::ExportFiles;
use model::{Code, Error, Result};
use tokio::io::AsyncWriteExt;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::request::ApiRequest;

const STEPS_FILE: &str = "steps.jsonl";

pub(crate) struct Zip {
    archive: ZipArchive<File>,
    /// An export that was unpacked and zipped again often has its files in a folder.
    folder: String,
}

impl Zip {
    pub fn open(file: File) -> Result<Self> {
        let archive = ZipArchive::new(file).map_err(|error| {
            Error::invalid("export", format!("is not a zip, or is truncated: {error}"))
                .remedy("Send the whole file that the export gave.")
        })?;
        let folders = archive.file_names().filter_map(|name| Some(name.ok()?.strip_suffix(STEPS_FILE)?.to_owned()));
        let folder =
            folders.filter(|it| it.is_empty() || it.ends_with('/')).min_by_key(String::len).unwrap_or_default();
        Ok(Self { archive, folder })
    }
}

impl ExportFiles for Zip {
    fn open(&mut self, path: &str) -> Result<Option<(u64, impl Read + '_)>> {
        match self.archive.by_name(&format!("{}{path}", self.folder)) {
            Ok(file) => Ok(Some((file.size(), file))),
            Err(ZipError::FileNotFound) => Ok(None),
            Err(error) => Err(Error::invalid("export", format!("{path} can't be read: {error}"))),
        }
    }
}

/// A zip is read from its end, and may hold hours of video.
pub(crate) async fn spool(request: &ApiRequest, chunks: impl Stream<Item = Result<Bytes>>) -> Result<File> {
    let no_room = |error| {
        Code::TooLarge
            .error(format!("The export could not be stored: {error}."))
            .remedy("Free some disk space in the data folder, then try again.")
    };
    let mut file =
        tokio::fs::File::from_std(tempfile::tempfile_in(request.machine().storage.scratch()).map_err(no_room)?);
    let mut chunks = std::pin::pin!(chunks);
    while let Some(chunk) = chunks.next().await {
        file.write_all(&chunk?).await.map_err(no_room)?;
    }
    file.flush().await.map_err(no_room)?;
    Ok(file.into_std().await)
}

pub(crate) async fn import(request: &ApiRequest, body: Chunks) -> Result<Response> {
    let permit = request.open_stream()?;
    let file = spool(request, body.into_stream()).await?;
    let machine = request.machine().clone();
    let caller = request.caller().clone();
    let import = move || {
        let _permit = permit;
        machine.imports.import(&caller, &mut Zip::open(file)?)
    };
    tokio::task::spawn_blocking(import).await.map_err(Error::internal)?.map(plain)
}
