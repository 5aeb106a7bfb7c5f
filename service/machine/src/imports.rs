//! Making a session from an export. Its ids and file names are all given anew, so none can meet one that is in use.

use std::collections::HashMap;
use std::io::{self, Read};
use std::sync::Arc;

use journal::{FileKind, Import, Journal};
use model::{Code, Error, Result, random_id};
use policy::stored::{MAX_DEPTH, depth_of};
use protocol::Caller;
use protocol::history::{Recording, SessionInfo, Status, Step};
use serde_json::json;
use tokio::runtime::Handle;

use crate::export_reader::ExportReader;

/// What a session's pictures and attachments may be served as.
const FILE_ENDINGS: [&str; 4] = [".png", ".jpg", ".txt", ".bin"];
const VIDEO_ENDINGS: [&str; 2] = [".webm", ".mp4"];
const MAX_SESSION_BYTES: usize = 256 << 10;

/// The files of an export, by their paths in it.
pub trait ExportFiles {
    /// With its size. `None` if it has no such file.
    fn open(&mut self, path: &str) -> Result<Option<(u64, impl Read + '_)>>;

    fn steps(&mut self) -> Result<impl Read + '_> {
        Ok(self.open("steps.jsonl")?.ok_or_else(|| Error::invalid("export", "has no steps.jsonl"))?.1)
    }
}

pub struct Imports {
    journal: Arc<Journal>,
    /// For one export, unpacked. A larger one would push most other sessions out of the store.
    max_bytes: u64,
}

/// A file that the export names.
struct Named {
    new_name: String,
    kind: FileKind,
    video: Option<Recording>,
}

impl Imports {
    pub(crate) fn new(journal: Arc<Journal>, max_store_bytes: u64) -> Self {
        Self { journal, max_bytes: max_store_bytes / 2 }
    }

    /// It blocks. After a failure nothing of it is kept.
    pub fn import(&self, caller: &Caller, export: &mut impl ExportFiles) -> Result<SessionInfo> {
        let runtime = Handle::current();
        let (_, session) = ExportReader::open(export.steps()?)?;
        let described = json!(SessionInfo { videos: Vec::new(), ..session.clone() });
        if described.to_string().len() > MAX_SESSION_BYTES || depth_of(&described) > 2 * MAX_DEPTH {
            return Err(Error::invalid("export", "has a session whose metadata is too large or too deep"));
        }
        runtime.block_on(async {
            let import = Import::begin(&self.journal, &caller.id, &session).await?;
            let imported = self.fill(&import, session.videos, export).await;
            if imported.is_err() {
                self.journal.delete_session(import.id()).await.ok();
            }
            imported
        })
    }

    async fn fill(
        &self,
        import: &Import<'_>,
        videos: Vec<Recording>,
        export: &mut impl ExportFiles,
    ) -> Result<SessionInfo> {
        let mut files = HashMap::new();
        for video in videos {
            rename(&mut files, "videos", &mut video.name.clone(), FileKind::SessionVideo, Some(video));
        }
        let mut bytes = self.add_steps(import, export, &mut files).await?;
        let mut files = Vec::from_iter(files);
        files.sort_by_key(|(_, file)| file.video.as_ref().map(|video| video.started_at.clone()));
        for (path, Named { new_name, kind, video }) in files {
            let Some((size, source)) = export.open(&path)? else { continue };
            bytes = bytes.saturating_add(size);
            self.check_size(bytes)?;
            let mut file = import.add_file(&new_name, kind, size, video.as_ref()).await?;
            // One byte more lets the zip check its sum, and shows a size that lies.
            match io::copy(&mut source.take(size + 1), &mut file) {
                Ok(copied) if copied == size => {}
                Ok(_) => {
                    return Err(Error::invalid(
                        "export",
                        format!("{path} does not have the size that the zip declares"),
                    ));
                }
                Err(error) => return Err(Error::invalid("export", format!("{path} could not be unpacked: {error}"))),
            }
        }
        import.finish().await
    }

    /// Returns how many bytes they had.
    async fn add_steps(
        &self,
        import: &Import<'_>,
        export: &mut impl ExportFiles,
        files: &mut HashMap<String, Named>,
    ) -> Result<u64> {
        let (mut reader, _) = ExportReader::open(export.steps()?)?;
        let mut new_ids = HashMap::new();
        while let Some(mut step) = reader.next_step()? {
            self.check_size(reader.bytes_read())?;
            if depth_of(&json!(step)) > 2 * MAX_DEPTH {
                return Err(Error::invalid("export", "has a step that is nested too deeply"));
            }
            rename_files(&mut step, files);
            step.parent = step.parent.and_then(|parent| new_ids.get(&parent).cloned());
            if step.status == Status::Running {
                step.status = Status::Interrupted;
                step.error = Some(Code::Interrupted.error("The session was exported before this step finished."));
            }
            new_ids.insert(step.id.clone(), import.add_step(step).await?);
        }
        Ok(reader.bytes_read())
    }

    fn check_size(&self, bytes: u64) -> Result<()> {
        if bytes <= self.max_bytes {
            return Ok(());
        }
        let message =
            format!("export: unpacked, it has more than {} bytes, which is half of max_store_bytes.", self.max_bytes);
        Err(Code::TooLarge
            .error(message)
            .remedy("Import it on a machine with a larger max_store_bytes.")
            .detail("field", "export")
            .detail("limit", self.max_bytes))
    }
}

fn rename_files(step: &mut Step, files: &mut HashMap<String, Named>) {
    for (folder, name) in step.files_mut() {
        rename(files, folder, name, FileKind::Picture, None);
    }
    if let (Some(old_name), Some(result)) = (step.clip().map(String::from), &mut step.result) {
        let mut name = old_name.clone();
        rename(files, "videos", &mut name, FileKind::Clip, None);
        for field in ["url", "uri"] {
            result[field] = result[field].as_str().map(|address| address.replace(&old_name, &name)).into();
        }
    }
}

fn rename(
    files: &mut HashMap<String, Named>,
    folder: &str,
    name: &mut String,
    kind: FileKind,
    video: Option<Recording>,
) {
    let endings = if kind == FileKind::Picture { &FILE_ENDINGS[..] } else { &VIDEO_ENDINGS };
    let ending = endings.iter().find(|ending| name.ends_with(**ending)).unwrap_or(&endings[endings.len() - 1]);
    let file = files.entry(format!("{folder}/{name}"));
    name.clone_from(&file.or_insert_with(|| Named { new_name: random_id("i_") + ending, kind, video }).new_name);
}
