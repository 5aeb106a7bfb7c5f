//! Which sessions the archive lacks, or has an older state of.

use model::Result;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, query};

use crate::Journal;

pub(crate) const DUE: &str = "SELECT id, owner, leased_by, version FROM sessions INDEXED BY sessions_to_archive
    WHERE version != coalesce(archived_version, '') AND NOT is_deleted ORDER BY rank LIMIT 1000";

pub struct Unarchived {
    pub id: String,
    /// The ids of its token, and of the token that took its lease.
    pub owners: Vec<String>,
    /// Stands for its present state. `None` for an open one that is stored ahead of its end.
    pub version: Option<String>,
}

fn unarchived(row: &SqliteRow) -> Unarchived {
    let owners = ["owner", "leased_by"].into_iter().filter_map(|column| row.get::<Option<String>, _>(column)).collect();
    Unarchived { id: row.get("id"), owners, version: row.get("version") }
}

impl Journal {
    /// The oldest of those that have ended or changed since, and of the open ones of leases.
    pub async fn due_for_the_archive(&self) -> Result<Vec<Unarchived>> {
        Ok(self.read(query(DUE)).await?.iter().map(unarchived).collect())
    }

    pub async fn count_due_for_the_archive(&self) -> Result<u64> {
        let count = "SELECT count(*) FROM sessions WHERE version != coalesce(archived_version, '') AND NOT is_deleted";
        Ok(self.read(query(count)).await?[0].get(0))
    }

    /// All the open ones but the defaults, for a machine that may not come back.
    pub async fn open_for_the_archive(&self) -> Result<Vec<Unarchived>> {
        let open = "SELECT id, owner, leased_by, NULL AS version FROM sessions
                    WHERE ended_ms IS NULL AND NOT is_default AND NOT is_deleted";
        Ok(self.read(query(open)).await?.iter().map(unarchived).collect())
    }

    /// For another archive than the one that they went to.
    pub async fn forget_archived(&self) -> Result<()> {
        self.write(query("UPDATE sessions SET archived_version = NULL")).await.map(drop)
    }

    pub async fn note_archived(&self, id: &str, version: &str) -> Result<()> {
        self.write(query("UPDATE sessions SET archived_version = ? WHERE id = ?").bind(version).bind(id))
            .await
            .map(drop)
    }
}
