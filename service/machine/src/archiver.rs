//! Copying ended sessions and snapshots to the archive, in the background, until it has them.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use archive::{Archive, LateScore, Record};
use engine::Services;
use journal::{FileKind, Journal, Unarchived};
use model::{Code, Error, Result};
use parking_lot::Mutex;
use protocol::cluster::Snapshot;
use protocol::history::{SessionInfo, Status, StepsQuery};
use protocol::resources::ArchiveState;
use tokio::sync::{OnceCell, watch};
use tokio::time::{Instant, sleep, timeout};

use crate::recordings::Recordings;
use crate::snapshots::Snapshots;
use crate::storage::Storage;

/// Every step changes the journal, and not each of them is worth a look.
const PAUSE: Duration = Duration::from_millis(100);
const MAX_RETRY_PAUSE: Duration = Duration::from_secs(10);
const IDLE_CHECK_INTERVAL: Duration = Duration::from_secs(60);
const DELETION_LIMIT: Duration = Duration::from_secs(60);

/// Does nothing without an archive.
pub struct Archiver {
    archive: Option<Arc<Archive>>,
    /// Held during an upload, so that none brings back what is being deleted.
    session_turn: tokio::sync::Mutex<()>,
    snapshot_turn: tokio::sync::Mutex<()>,
    /// The names, times and digests of the snapshots that the archive is known to have.
    archived_snapshots: Mutex<HashSet<[String; 3]>>,
    /// Why the last round of each kind failed.
    problems: Mutex<BTreeMap<Kind, String>>,
    /// Only once for each start: an archive that goes missing later is down, and must not be replaced by an empty one.
    created: OnceCell<()>,
    id_file: tokio::sync::Mutex<PathBuf>,
    services: Arc<Services>,
    journal: Arc<Journal>,
    recordings: Arc<Recordings>,
    snapshots: Arc<Snapshots>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Sessions,
    Snapshots,
}

fn key_of(snapshot: &Snapshot) -> [String; 3] {
    [&snapshot.name, &snapshot.saved_at, &snapshot.digest].map(String::clone)
}

impl Archiver {
    pub(crate) fn start(
        archive: Option<Arc<Archive>>,
        storage: &Storage,
        services: Arc<Services>,
        recordings: Arc<Recordings>,
        snapshots: Arc<Snapshots>,
    ) -> Arc<Self> {
        let archiver = Arc::new(Self {
            archive,
            session_turn: ().into(),
            snapshot_turn: ().into(),
            archived_snapshots: Mutex::default(),
            problems: Mutex::default(),
            created: OnceCell::new(),
            id_file: storage.archive_id_file().into(),
            services,
            journal: storage.journal().clone(),
            recordings,
            snapshots,
        });
        if let Some(archive) = &archiver.archive {
            tokio::spawn(archiver.clone().keep_taking_late_scores(archive.clone()));
            // Apart, so that a large snapshot holds no session up.
            tokio::spawn(archiver.clone().keep_up(archive.clone(), Kind::Sessions, archiver.journal.changes()));
            tokio::spawn(archiver.clone().keep_up(archive.clone(), Kind::Snapshots, archiver.snapshots.changes()));
        }
        archiver
    }

    pub async fn state(&self) -> Result<Option<ArchiveState>> {
        if self.archive.is_none() {
            return Ok(None);
        }
        let pending = self.journal.count_due_for_the_archive().await? + self.due_snapshots().await.len() as u64;
        Ok(Some(ArchiveState { pending, problem: self.problems.lock().values().next().cloned() }))
    }

    /// For a machine that has shut down, and may never start again. Its open sessions are stored too, as they stand.
    pub async fn finish(&self, limit: Duration) {
        let Some(archive) = &self.archive else { return };
        let last_round = async || {
            self.upload_due(archive, Kind::Sessions).await?;
            self.upload_sessions(archive, self.journal.open_for_the_archive().await?).await?;
            self.upload_due(archive, Kind::Snapshots).await?;
            self.journal.count_due_for_the_archive().await
        };
        let until_done = async {
            while !matches!(last_round().await, Ok(0)) {
                sleep(5 * PAUSE).await;
            }
        };
        if timeout(limit, until_done).await.is_err() {
            tracing::warn!("the archive lacks some of what is in the data folder, until the next start");
        }
    }

    /// Deletes it from the archive, and only then runs `delete_here`.
    pub(crate) async fn delete_session(&self, id: &str, delete_here: impl Future<Output = Result<()>>) -> Result<()> {
        let _turn = timeout(DELETION_LIMIT, self.session_turn.lock()).await.map_err(|_| uploading())?;
        if let Some(archive) = &self.archive {
            archive.sessions.delete(id).await?;
        }
        delete_here.await
    }

    /// From the archive too.
    pub async fn delete_snapshot(&self, name: &str) -> Result<()> {
        let _turn = timeout(DELETION_LIMIT, self.snapshot_turn.lock()).await.map_err(|_| uploading())?;
        if let Some(archive) = &self.archive {
            self.snapshots.open(name).await?;
            archive.snapshots.delete(name).await?;
            self.archived_snapshots.lock().retain(|[known, ..]| known != name);
        }
        self.snapshots.delete(name)
    }

    async fn keep_up(self: Arc<Self>, archive: Arc<Archive>, kind: Kind, mut changes: watch::Receiver<()>) {
        let mut pause = PAUSE;
        let mut checked_at: Option<Instant> = None;
        loop {
            changes.mark_unchanged();
            let is_check_due = pause > PAUSE || checked_at.is_none_or(|then| then.elapsed() >= IDLE_CHECK_INTERVAL);
            let round = async {
                if is_check_due || self.has_any_due(kind).await? {
                    checked_at = Some(Instant::now());
                    self.upload_due(&archive, kind).await?;
                }
                Ok::<_, Error>(())
            };
            if let Err(error) = round.await {
                if self.problems.lock().insert(kind, error.message.clone()).is_none() {
                    tracing::warn!(%error, "could not upload to the archive, and will keep trying");
                }
                pause = MAX_RETRY_PAUSE.min(2 * pause);
            } else {
                self.problems.lock().remove(&kind);
                pause = PAUSE;
                timeout(IDLE_CHECK_INTERVAL, changes.changed()).await.ok();
            }
            sleep(pause).await;
        }
    }

    /// A gateway stores a score in the archive while it can't reach this machine.
    async fn keep_taking_late_scores(self: Arc<Self>, archive: Arc<Archive>) {
        loop {
            // Uploads report an archive that is down.
            for id in archive.sessions.late_scores().await.unwrap_or_default() {
                self.take_late_score(&archive, &id).await.ok();
            }
            sleep(IDLE_CHECK_INTERVAL).await;
        }
    }

    /// Fails for another machine's session.
    async fn take_late_score(&self, archive: &Archive, id: &str) -> Result<()> {
        self.journal.session(None, id).await?;
        let Some(LateScore { replaces, score, outcome }) = archive.sessions.late_score(id).await? else {
            return Ok(());
        };
        let own = self.journal.session(None, id).await?;
        if own.score == replaces {
            self.journal.set_score(id, score, outcome.as_deref().filter(|_| own.ended_at.is_some())).await?;
        }
        archive.sessions.forget_late_score(id).await
    }

    async fn has_any_due(&self, kind: Kind) -> Result<bool> {
        Ok(match kind {
            Kind::Sessions => self.journal.count_due_for_the_archive().await? > 0,
            Kind::Snapshots => !self.due_snapshots().await.is_empty(),
        })
    }

    /// All is due again if this is another archive than before, as after a changed setting or a late mount.
    async fn check_identity(&self, archive: &Archive) -> Result<()> {
        self.created.get_or_try_init(|| archive.create()).await?;
        let id = archive.id().await?;
        let file = self.id_file.lock().await;
        if tokio::fs::read_to_string(&*file).await.unwrap_or_default() == id {
            return Ok(());
        }
        self.archived_snapshots.lock().clear();
        self.snapshots.announce_change();
        self.journal.forget_archived().await?;
        tokio::fs::write(&*file, id).await.map_err(Error::internal)
    }

    async fn upload_due(&self, archive: &Archive, kind: Kind) -> Result<()> {
        self.check_identity(archive).await?;
        if kind == Kind::Sessions {
            return self.upload_sessions(archive, self.journal.due_for_the_archive().await?).await;
        }
        for listed in self.due_snapshots().await {
            let _turn = self.snapshot_turn.lock().await;
            // It may have been deleted or replaced meanwhile.
            let Ok((snapshot, content)) = self.snapshots.open(&listed.name).await else { continue };
            archive.snapshots.put(&snapshot, content).await?;
            let mut archived = self.archived_snapshots.lock();
            archived.retain(|[name, ..]| *name != snapshot.name);
            archived.insert(key_of(&snapshot));
        }
        Ok(())
    }

    async fn due_snapshots(&self) -> Vec<Snapshot> {
        let mut snapshots = self.snapshots.list().await.map(|list| list.snapshots).unwrap_or_default();
        snapshots.retain(|snapshot| !self.archived_snapshots.lock().contains(&key_of(snapshot)));
        snapshots
    }

    /// One that can't be read holds no other up.
    async fn upload_sessions(&self, archive: &Archive, due: Vec<Unarchived>) -> Result<()> {
        let mut outcome = Ok(());
        for session in due {
            let _turn = self.session_turn.lock().await;
            match self.upload_session(archive, session).await {
                Err(error) if error.details.get("component").is_some_and(|it| it == "archive") => return Err(error),
                uploaded => outcome = outcome.and(uploaded),
            }
        }
        outcome
    }

    async fn upload_session(&self, archive: &Archive, Unarchived { id, owners, version }: Unarchived) -> Result<()> {
        let session = match self.journal.session(None, &id).await {
            Err(deleted) if deleted.code == Code::NotFound => return Ok(()),
            session => session?,
        };
        let machine = self.services.config.name.clone();
        if session.ended_at.is_none() && version.is_some() {
            // So that a gateway can tell that this episode lost its machine, if it does.
            let bare = SessionInfo { videos: Vec::new(), step_count: 0, failure_count: 0, ..session };
            archive.sessions.put_record(&Record::new(machine, owners, bare, Vec::new())).await?;
        } else {
            self.services.journal.await_pictures().await;
            let videos = self.recordings.files_of(&session).await?;
            let clips = self.journal.videos_of(&id, FileKind::Clip).await?;
            let mut upload = archive.sessions.begin_upload(Record::new(machine, owners, session, clips)).await?;
            let mut page = StepsQuery::default();
            loop {
                let mut list = self.journal.steps(&id, &page).await?;
                // Its end will change the journal, and bring another round.
                if version.is_some() && list.steps.iter().any(|step| step.status == Status::Running) {
                    return Ok(());
                }
                let names = list.steps.iter_mut().flat_map(|step| step.files_mut()).map(|(_, name)| name.clone());
                let files: BTreeMap<_, _> = names.map(|name| (name.clone(), self.journal.path_of(&name))).collect();
                upload.add_files(files.into_iter().collect()).await?;
                upload.add_steps(&list.steps).await?;
                page.after = list.next;
                if page.after.is_none() {
                    break;
                }
            }
            upload.add_files(videos.iter().map(|(name, file)| (name.clone(), file.path().into())).collect()).await?;
            upload.finish().await?;
        }
        match version {
            Some(version) => self.journal.note_archived(&id, &version).await,
            None => Ok(()),
        }
    }
}

fn uploading() -> Error {
    Code::Busy.error("An upload to the archive is in progress.")
}
