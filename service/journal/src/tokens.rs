//! The tokens that were made through the API. Only a hash of each is stored.

use model::Result;
use protocol::tokens::TokenInfo;
use sqlx::{Row, query};

use crate::{Journal, from_json, to_json};

impl Journal {
    pub async fn add_token(&self, sha256: &[u8], info: &TokenInfo) -> Result<()> {
        let insert = query("INSERT INTO tokens (id, sha256, body) VALUES (?, ?, ?)");
        self.write(insert.bind(&info.id).bind(sha256).bind(to_json(info))).await.map(drop)
    }

    /// Oldest first.
    pub async fn tokens(&self) -> Result<Vec<(Vec<u8>, TokenInfo)>> {
        let rows = self.read(query("SELECT sha256, body FROM tokens ORDER BY rowid")).await?;
        rows.iter().map(|row| Ok((row.get(0), from_json(row.get(1))?))).collect()
    }

    pub async fn change_token(&self, info: &TokenInfo) -> Result<()> {
        self.write(query("UPDATE tokens SET body = ? WHERE id = ?").bind(to_json(info)).bind(&info.id)).await.map(drop)
    }

    pub async fn remove_token(&self, id: &str) -> Result<()> {
        self.write(query("DELETE FROM tokens WHERE id = ?").bind(id)).await.map(drop)
    }
}
