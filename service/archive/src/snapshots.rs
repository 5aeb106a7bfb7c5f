//! Archived snapshots, as `snapshots/NAME/MILLISECONDS-SHA256.tar.gz`. Machines that save one name at the same time
//! therefore never write the same file, and the newest counts.

use std::fs::File;

use jiff::Timestamp;
use model::{Error, Result, time_text};
use object_store::ObjectMeta;
use object_store::path::Path;
use protocol::cluster::Snapshot;

use crate::store::{Store, StoredFile};

const FOLDER: &str = "snapshots";
const DIGEST_PREFIX: &str = "sha256:";

pub struct Snapshots {
    store: Store,
}

fn path_of(snapshot: &Snapshot) -> Result<Path> {
    let saved_ms = snapshot.saved_at.parse::<Timestamp>().map_err(Error::internal)?.as_millisecond();
    let file = format!("{saved_ms}-{}.tar.gz", snapshot.digest.trim_start_matches(DIGEST_PREFIX));
    Ok(Path::from_iter([FOLDER, &snapshot.name, &file]))
}

fn described(file: &ObjectMeta) -> Option<Snapshot> {
    let (saved_ms, digest) = file.location.filename()?.strip_suffix(".tar.gz")?.split_once('-')?;
    Some(Snapshot {
        name: file.location.parent()?.filename()?.into(),
        bytes: file.size,
        saved_at: time_text(Timestamp::from_millisecond(saved_ms.parse().ok()?).ok()?),
        digest: format!("{DIGEST_PREFIX}{digest}"),
    })
}

impl Snapshots {
    pub(crate) fn new(store: Store) -> Self {
        Self { store }
    }

    /// By name, and the newest of a name first.
    async fn under(&self, folder: Path) -> Result<Vec<Snapshot>> {
        let mut snapshots: Vec<_> = self.store.files_under(&folder).await?.iter().filter_map(described).collect();
        snapshots.sort_by(|one, other| one.name.cmp(&other.name).then_with(|| other.order().cmp(&one.order())));
        Ok(snapshots)
    }

    async fn named(&self, name: &str) -> Result<Vec<Snapshot>> {
        self.under(Path::from_iter([FOLDER, name])).await
    }

    /// The newest of each name.
    pub async fn list(&self) -> Result<Vec<Snapshot>> {
        let mut snapshots = self.under(FOLDER.into()).await?;
        snapshots.dedup_by(|later, first| later.name == first.name);
        Ok(snapshots)
    }

    pub async fn newest(&self, name: &str) -> Result<Option<Snapshot>> {
        Ok(self.named(name).await?.into_iter().next())
    }

    /// `None` if it has been replaced or deleted meanwhile.
    pub async fn file(&self, snapshot: &Snapshot) -> Result<Option<StoredFile>> {
        self.store.file(path_of(snapshot)?).await
    }

    /// Does nothing if the archive has it, or a newer one.
    pub async fn put(&self, snapshot: &Snapshot, content: File) -> Result<()> {
        let earlier = self.named(&snapshot.name).await?;
        if earlier.first().is_some_and(|newest| newest.order() >= snapshot.order()) {
            return Ok(());
        }
        self.store.put(&path_of(snapshot)?, snapshot.bytes, tokio::fs::File::from_std(content)).await?;
        self.delete_each(&earlier).await
    }

    /// False if it has none of that name.
    pub async fn delete(&self, name: &str) -> Result<bool> {
        let snapshots = self.named(name).await?;
        self.delete_each(&snapshots).await.map(|()| !snapshots.is_empty())
    }

    async fn delete_each(&self, snapshots: &[Snapshot]) -> Result<()> {
        for snapshot in snapshots {
            self.store.delete(&path_of(snapshot)?).await?;
        }
        Ok(())
    }
}
