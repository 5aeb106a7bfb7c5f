//! What happened, in order. Readers pull it, so one that stops holds up nobody.

use model::{Code, Result};
use protocol::{Caller, Feature};
use serde::Serialize;
use sqlx::{Row, query};

use crate::{Journal, to_json};

const EVENT_BATCH: i64 = 32;

pub struct Event {
    pub id: i64,
    pub kind: String,
    /// JSON.
    pub body: String,
}

impl Journal {
    /// An event that is no step and no session. One without a session is for every token.
    pub async fn announce(&self, kind: &str, session: Option<&str>, body: &impl Serialize) -> Result<()> {
        let insert = query("INSERT INTO events (kind, session, body) VALUES (?, ?, ?)");
        self.write(insert.bind(kind).bind(session).bind(to_json(body))).await.map(drop)
    }

    pub async fn latest_event(&self) -> Result<i64> {
        Ok(self.read(query("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'events'")).await?[0].get(0))
    }

    /// Some of the events after `cursor` that `caller` may see, and moves it on. Empty only if there are no more.
    pub async fn events(&self, caller: &Caller, session: Option<&str>, cursor: &mut i64) -> Result<Vec<Event>> {
        let latest = self.latest_event().await?;
        let mut events = Vec::new();
        while events.is_empty() && *cursor < latest {
            let select = query(
                "SELECT events.id, kind, events.session, coalesce(events.body, steps.body) AS body FROM events
                 LEFT JOIN sessions ON sessions.id = events.session LEFT JOIN steps ON steps.id = events.step
                 WHERE events.id > ?1 AND events.id <= ?2 AND (events.session IS NULL OR (
                     NOT is_deleted AND events.session = coalesce(?3, events.session)
                     AND (coalesce(?4, owner) IN (owner, leased_by) OR (?5 AND events.body IS NOT NULL))))
                 ORDER BY events.id LIMIT ?6",
            );
            let select = select.bind(*cursor).bind(latest).bind(session).bind(caller.confined_to());
            let rows = self.read(select.bind(caller.has(Feature::Supervise)).bind(EVENT_BATCH)).await?;
            *cursor = rows.get(EVENT_BATCH as usize - 1).map_or(latest, |last| last.get("id"));
            for row in rows {
                let kind: String = row.get("kind");
                let body = match kind.as_str() {
                    "session" => match self.session(None, row.get("session")).await {
                        Err(error) if error.code == Code::NotFound => None,
                        session => Some(to_json(&session?)),
                    },
                    _ => row.get("body"),
                };
                events.extend(body.map(|body| Event { id: row.get("id"), kind, body }));
            }
        }
        Ok(events)
    }
}
