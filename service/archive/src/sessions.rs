//! Archived sessions.
//!
//! ```text
//! sessions/ID/session.json    its record, written after all that it names
//! sessions/ID/steps/N.json    a page of its steps
//! sessions/ID/files/NAME      a picture, an attachment or a video
//! recordings/NAME.json        the id of the session that has this video
//! index/DAY/TIME_ID.json      the record again, where a list finds it in order
//! scores/ID.json              a score that it got while its machine was away
//! ```

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use model::{Code, Error, Result};
use moka::sync::Cache;
use object_store::ObjectMeta;
use object_store::path::Path;
use protocol::Caller;
use protocol::history::{Recording, SessionInfo, SessionsQuery, Status, Step, StepKind, StepList, StepsQuery};
use serde::{Deserialize, Serialize};

use crate::store::{Store, StoredFile, damaged};

/// Fields are only added. Any other change takes a new number.
const VERSION: u32 = 1;
const CONCURRENT_CALLS: usize = 16;
const MAX_CACHED_BYTES: u64 = 64 << 20;
const MAX_FAILURE_TEXT_BYTES: usize = 4096;
const DEFAULT_STEPS_PER_PAGE: u32 = 200;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    version: u32,
    pub machine: String,
    /// The ids of its token, and of the token that took its lease.
    pub owners: Vec<String>,
    pub session: SessionInfo,
    /// What `record` filmed.
    pub clips: Vec<Recording>,
    /// The id of the last step on each page.
    step_pages: Vec<u64>,
    /// The first of its failures' messages, for searches.
    failures: String,
    has_acted: bool,
}

impl Record {
    pub fn new(machine: String, owners: Vec<String>, session: SessionInfo, clips: Vec<Recording>) -> Self {
        Self { version: VERSION, machine, owners, session, clips, ..Self::default() }
    }

    pub fn is_visible_to(&self, caller: &Caller) -> bool {
        caller.confined_to().is_none_or(|id| self.owners.iter().any(|owner| owner == id))
    }

    pub fn videos(&self) -> impl Iterator<Item = &Recording> {
        self.session.videos.iter().chain(&self.clips)
    }

    /// As the journal filters its own.
    fn matches(&self, wanted: &SessionsQuery) -> bool {
        let session = &self.session;
        let exact = [(&wanted.run, &session.run), (&wanted.task, &session.task), (&wanted.outcome, &session.outcome)];
        let has_text = |text: &String| {
            let optional = [&session.outcome, &session.imported_from, &session.label, &session.run, &session.task];
            let metadata = serde_json::json!(session.metadata).to_string();
            let mut fields = optional.into_iter().flatten().chain([&session.id, &metadata, &self.failures]);
            fields.any(|field| field.to_lowercase().contains(&text.to_lowercase()))
        };
        exact.iter().all(|(wanted, own)| wanted.is_none() || wanted == own)
            && wanted.text.as_ref().is_none_or(has_text)
            && (wanted.empty != Some(false) || !session.is_default || self.has_acted)
    }

    fn index_path(&self) -> Path {
        index_path(self.session.imported_at.as_ref().unwrap_or(&self.session.started_at), &self.session.id)
    }
}

/// For a machine that comes back with the session, and would otherwise show its own score.
#[derive(Serialize, Deserialize)]
pub struct LateScore {
    /// The machine's score. If that is another by now, it is newer than this one.
    pub replaces: Option<f64>,
    pub score: f64,
    pub outcome: Option<String>,
}

/// Times are all in one format, so these sort as sessions are listed.
fn index_path(time: &str, id: &str) -> Path {
    let day = time.split('T').next().unwrap_or_default();
    Path::from_iter(["index", day, &format!("{}_{id}.json", time.replace(':', "-"))])
}

fn record_path(id: &str) -> Path {
    Path::from_iter(["sessions", id, "session.json"])
}

fn page_path(id: &str, number: usize) -> Path {
    Path::from_iter(["sessions", id, "steps", &format!("{number}.json")])
}

fn file_path(id: &str, name: &str) -> Path {
    Path::from_iter(["sessions", id, "files", name])
}

fn score_path(id: &str) -> Path {
    Path::from_iter(["scores", &format!("{id}.json")])
}

fn recording_path(name: &str) -> Path {
    Path::from_iter(["recordings", &format!("{name}.json")])
}

fn number_of(step: &Step) -> u64 {
    step.id.parse().unwrap_or_default()
}

pub struct Sessions {
    store: Store,
    /// The index's records and their sizes, by the path and the tag of their files.
    index: Cache<(Path, Option<String>), (Arc<Record>, u32)>,
}

impl Sessions {
    pub(crate) fn new(store: Store) -> Self {
        Self { store, index: Cache::builder().max_capacity(MAX_CACHED_BYTES).weigher(|_, (_, bytes)| *bytes).build() }
    }

    /// It may have been stored before, in part or whole.
    pub async fn begin_upload(&self, record: Record) -> Result<Upload<'_>> {
        let files = self.store.files_under(&Path::from_iter(["sessions", &record.session.id, "files"])).await?;
        let stored = files.into_iter().map(|file| (file.location, file.size)).collect();
        Ok(Upload { sessions: self, record, stored })
    }

    /// Replaces the record of a session whose steps and files are there.
    pub async fn put_record(&self, record: &Record) -> Result<()> {
        self.store.put_json(&record_path(&record.session.id), record).await?;
        self.store.put_json(&record.index_path(), record).await
    }

    /// For a session whose machine can't be reached.
    pub async fn set_score(&self, record: &mut Record, score: f64, outcome: Option<String>) -> Result<()> {
        let session = &mut record.session;
        let replaces = self.late_score(&session.id).await?.map_or(session.score, |earlier| earlier.replaces);
        session.score = Some(score);
        session.outcome = outcome.or(session.outcome.take());
        self.store
            .put_json(&score_path(&session.id), &LateScore { replaces, score, outcome: session.outcome.clone() })
            .await?;
        self.put_record(record).await
    }

    /// The ids of the sessions that have one.
    pub async fn late_scores(&self) -> Result<Vec<String>> {
        let files = self.store.children(&Path::from("scores")).await?.objects;
        Ok(files.iter().filter_map(|file| Some(file.location.filename()?.strip_suffix(".json")?.into())).collect())
    }

    pub async fn late_score(&self, id: &str) -> Result<Option<LateScore>> {
        self.store.json(&score_path(id)).await
    }

    pub async fn forget_late_score(&self, id: &str) -> Result<()> {
        self.store.delete(&score_path(id)).await
    }

    pub async fn record(&self, id: &str) -> Result<Option<Record>> {
        self.read_record(&record_path(id)).await
    }

    pub async fn record_of_video(&self, name: &str) -> Result<Option<Record>> {
        let Some(id) = self.store.json::<String>(&recording_path(name)).await? else { return Ok(None) };
        self.record(&id).await
    }

    async fn read_record(&self, path: &Path) -> Result<Option<Record>> {
        match self.store.json::<Record>(path).await? {
            Some(record) if record.version > VERSION => Err(damaged(path, "it is from a newer deskhand")),
            record => Ok(record),
        }
    }

    /// The newest `limit` that come after the time and id `before`. Also returns how many could not be read.
    pub async fn list(
        &self,
        caller: &Caller,
        wanted: &SessionsQuery,
        before: Option<&(String, String)>,
        limit: usize,
    ) -> Result<(Vec<Arc<Record>>, usize)> {
        let before = before.map(|(time, id)| index_path(time, id));
        let is_older = |path: &Path| before.as_ref().is_none_or(|before| path < before);
        let mut days = self.store.children(&Path::from("index")).await?.common_prefixes;
        days.sort();
        let mut found = Vec::new();
        let mut unreadable = 0;
        for day in days.iter().rev().filter(|day| is_older(day)) {
            let mut entries = self.store.children(day).await?.objects;
            entries.retain(|entry| entry.location.extension() == Some("json") && is_older(&entry.location));
            entries.sort_by(|one, other| other.location.cmp(&one.location));
            let mut records = stream::iter(entries).map(|entry| self.indexed(entry)).buffered(CONCURRENT_CALLS);
            while let Some(record) = records.next().await {
                match record {
                    Ok(record) => found.extend(record.filter(|it| it.is_visible_to(caller) && it.matches(wanted))),
                    Err(error) if error.code == Code::Internal => unreadable += 1,
                    Err(error) => return Err(error),
                }
                if found.len() >= limit {
                    return Ok((found, unreadable));
                }
            }
        }
        Ok((found, unreadable))
    }

    async fn indexed(&self, entry: ObjectMeta) -> Result<Option<Arc<Record>>> {
        let key = (entry.location, entry.e_tag);
        if let Some((record, _)) = self.index.get(&key).filter(|_| key.1.is_some()) {
            return Ok(Some(record));
        }
        let record = self.read_record(&key.0).await?.map(Arc::new);
        Ok(record.inspect(|record| self.index.insert(key, (record.clone(), entry.size as u32))))
    }

    /// A page ends where a stored one does, so it may be shorter than its limit.
    pub async fn steps(&self, record: &Record, wanted: &StepsQuery) -> Result<StepList> {
        let after = wanted.after.as_deref().map_or(Ok(0), str::parse::<u64>);
        let after = after.map_err(|_| Error::invalid("after", "is not an id from an earlier reply of this route"))?;
        let limit = wanted.limit.unwrap_or(DEFAULT_STEPS_PER_PAGE) as usize;
        let pages = &record.step_pages;
        for number in pages.partition_point(|last| *last <= after)..pages.len() {
            let path = page_path(&record.session.id, number);
            let mut steps: Vec<Step> = self.store.json(&path).await?.ok_or_else(|| damaged(&path, "it is missing"))?;
            steps.retain(|step| number_of(step) > after && (wanted.failed != Some(true) || step.status != Status::Ok));
            let has_more = steps.len() > limit || number + 1 < pages.len();
            steps.truncate(limit);
            if let Some(last) = steps.last() {
                return Ok(StepList { next: has_more.then(|| last.id.clone()), steps });
            }
        }
        Ok(StepList { steps: Vec::new(), next: None })
    }

    pub async fn file(&self, record: &Record, name: &str) -> Result<Option<StoredFile>> {
        self.store.file(file_path(&record.session.id, name)).await
    }

    /// The record goes last, so a deletion that fails can be done again.
    pub async fn delete(&self, id: &str) -> Result<()> {
        let files = self.store.files_under(&Path::from_iter(["sessions", id])).await?;
        let mut paths: Vec<_> =
            files.into_iter().map(|file| file.location).filter(|it| *it != record_path(id)).collect();
        if let Some(record) = self.record(id).await? {
            self.store.delete(&record.index_path()).await?;
            paths.extend(record.videos().map(|video| recording_path(&video.name)).chain([score_path(id)]));
        }
        let delete = |path: Path| async move { self.store.delete(&path).await };
        stream::iter(paths).map(Ok).try_for_each_concurrent(CONCURRENT_CALLS, delete).await?;
        self.store.delete(&record_path(id)).await
    }
}

/// A session on its way into the archive.
pub struct Upload<'a> {
    sessions: &'a Sessions,
    record: Record,
    /// The sizes of the files that an earlier upload brought.
    stored: HashMap<Path, u64>,
}

impl Upload<'_> {
    /// The next page.
    pub async fn add_steps(&mut self, steps: &[Step]) -> Result<()> {
        let record = &mut self.record;
        let Some(last) = steps.last() else { return Ok(()) };
        self.sessions.store.put_json(&page_path(&record.session.id, record.step_pages.len()), &steps).await?;
        record.step_pages.push(number_of(last));
        for step in steps {
            record.has_acted |=
                step.status != Status::Refused && matches!(step.kind, StepKind::Action | StepKind::Command);
            let message = step.error.as_ref().map(|error| &error.message).or(step.text.as_ref());
            if let Some(message) = message.filter(|_| step.status != Status::Ok) {
                let room = MAX_FAILURE_TEXT_BYTES.saturating_sub(record.failures.len());
                record.failures.extend(message.chars().chain(['\n']).take(room));
            }
        }
        Ok(())
    }

    /// Each by its name, and where it is. One that is no longer kept is left out.
    pub async fn add_files(&self, files: Vec<(String, PathBuf)>) -> Result<()> {
        let add = |(name, source): (String, PathBuf)| async move {
            let file = match tokio::fs::File::open(&source).await {
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(()),
                file => file.map_err(Error::internal)?,
            };
            let bytes = file.metadata().await.map_err(Error::internal)?.len();
            let path = file_path(&self.record.session.id, &name);
            if self.stored.get(&path) == Some(&bytes) {
                return Ok(());
            }
            self.sessions.store.put(&path, bytes, file).await
        };
        stream::iter(files).map(Ok).try_for_each_concurrent(CONCURRENT_CALLS, add).await
    }

    /// Only now do readers see it.
    pub async fn finish(self) -> Result<()> {
        for video in self.record.videos() {
            self.sessions.store.put_json(&recording_path(&video.name), &self.record.session.id).await?;
        }
        self.sessions.put_record(&self.record).await
    }
}
