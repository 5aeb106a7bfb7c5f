//! Lists of all machines as one. Each item says which machine it is from.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use archive::Record;
use axum::response::Response;
use futures::StreamExt;
use http::answer::plain;
use http::body::parameters;
use http::tokens::hash;
use model::{Code, Error, Result};
use protocol::history::{NewestFirst, SessionsQuery};
use serde_json::{Value, json};
use tokio::time::timeout;
use url::form_urlencoded::Serializer;

use crate::archived::without_its_machine;
use crate::incoming::Incoming;
use crate::machine::{Machine, read_json};
use crate::search::{Answers, Refusals, ask_each};
use crate::state::{Identity, State};

const DEFAULT_PAGE_SIZE: u32 = 100;
const MAX_PAGE_SIZE: usize = 1000;
const PAGING_TIMEOUT: Duration = Duration::from_secs(30);

/// When an item started or was imported, and its id. Times are all in one format, so their texts sort.
type Position = (String, String);

fn position(item: &Value, id: &str) -> Position {
    let time = item["importedAt"].as_str().or(item["startedAt"].as_str());
    (time.unwrap_or_default().into(), item[id].as_str().unwrap_or_default().into())
}

fn items_of(machine: &Machine, list: &mut Value, field: &str) -> Vec<Value> {
    let mut items = list.get_mut(field).and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default();
    for item in items.iter_mut().filter_map(Value::as_object_mut) {
        item.insert("machine".into(), machine.name().into());
    }
    items
}

/// Fails only if every machine refuses, and the archive adds nothing. Otherwise returns how many could not be asked.
async fn gather(
    mut answers: Answers<'_, Vec<Value>>,
    has_archive: bool,
    mut take: impl FnMut(Vec<Value>),
) -> Result<usize> {
    let mut refusals = Refusals::default();
    let mut has_any = has_archive;
    let mut missing = 0;
    while let Some((_, answer)) = answers.next().await {
        has_any |= answer.is_ok();
        match answer {
            Ok(items) => take(items),
            Err(error) => {
                // A token that one machine doesn't know has nothing there.
                missing += usize::from(error.code != Code::Unauthorized);
                refusals.add(error);
            }
        }
    }
    if has_any { Ok(missing) } else { Err(refusals.most_informative()) }
}

fn listed(mut list: Value, unreachable: usize) -> Response {
    if unreachable > 0 {
        list["unreachable"] = unreachable.into();
    }
    let mut response = plain(list);
    response.headers_mut().insert("x-deskhand-unreachable", unreachable.into());
    response
}

/// What the archive adds to a list.
struct Archived {
    items: Vec<Value>,
    /// Whether it stands in for the machines that have gone.
    has_answered: bool,
    missing: usize,
}

impl Archived {
    fn none() -> Self {
        Self { items: Vec::new(), has_answered: false, missing: 0 }
    }

    /// Its own failure is the answer only if no machine can give one.
    fn from(state: &State, answer: Result<Vec<Value>>) -> Result<Self> {
        match answer {
            Ok(items) => Ok(Self { items, has_answered: true, missing: 0 }),
            Err(error) if !state.fleet.does_any_answer() => Err(error),
            Err(_) => Ok(Self { missing: 1, ..Self::none() }),
        }
    }

    fn missing_besides_the_machines_asked(&self, state: &State) -> usize {
        self.missing + if self.has_answered { 0 } else { state.fleet.departed() }
    }
}

pub(crate) async fn merge_lists(state: &State, incoming: &Incoming, field: &str) -> Result<Response> {
    merge_lists_with(state, incoming, field, Archived::none()).await
}

/// The archive's are listed, without a `machine`, unless a machine has the same.
pub(crate) async fn merge_snapshots(state: &State, incoming: &Incoming) -> Result<Response> {
    let Some(archive) = &state.config.archive else { return merge_lists(state, incoming, "snapshots").await };
    let items = archive.snapshots.list().await.map(|snapshots| snapshots.iter().map(|it| json!(it)).collect());
    merge_lists_with(state, incoming, "snapshots", Archived::from(state, items)?).await
}

async fn merge_lists_with(state: &State, incoming: &Incoming, field: &str, mut archived: Archived) -> Result<Response> {
    let answers = ask_each(state.fleet.all(), |machine| async move {
        let mut list = read_json(machine.send(incoming.get_as_caller(incoming.route.path())?).await?).await?;
        Ok(items_of(&machine, &mut list, field))
    });
    let mut items = Vec::new();
    let unreachable = gather(answers, archived.has_answered, |more| items.extend(more)).await?;
    items.sort_by(|a, b| a["machine"].as_str().cmp(&b["machine"].as_str()));
    archived.items.retain(|own| !items.iter().any(|it| it["name"] == own["name"] && it["digest"] == own["digest"]));
    items.append(&mut archived.items);
    Ok(listed(json!({field: items}), unreachable + archived.missing_besides_the_machines_asked(state)))
}

/// The cursor is the last item's position, so any gateway can go on from it.
fn page_of(page: &NewestFirst) -> Result<(Option<Position>, usize)> {
    let cursor = |text: &String| text.split_once('~').map(|(time, id)| (time.to_owned(), id.to_owned()));
    let not_ours = || Error::invalid("before", "is not an id from an earlier reply of this route");
    let before = page.before.as_ref().map(|text| cursor(text).ok_or_else(not_ours)).transpose()?;
    Ok((before, page.limit.unwrap_or(DEFAULT_PAGE_SIZE) as usize))
}

pub(crate) async fn merge_recordings(state: &State, incoming: &Incoming) -> Result<Response> {
    merge_pages(state, incoming, "recordings", "name", &incoming.query()?, Archived::none()).await
}

pub(crate) async fn merge_sessions(state: &State, incoming: &Incoming, identity: &Identity) -> Result<Response> {
    let wanted: SessionsQuery = incoming.query()?;
    let mut archived = Archived::none();
    // The archive is read first. An open session that it has is then either on a machine's list too, or lost.
    if let Some(archive) = state.archive_for(identity) {
        let (before, limit) = page_of(&wanted.page)?;
        let listing =
            timeout(PAGING_TIMEOUT, archive.sessions.list(&identity.caller, &wanted, before.as_ref(), limit + 1));
        let listing = listing
            .await
            .unwrap_or_else(|_| Err(Code::Unavailable.error("The archive took too long to send its list.")));
        let is_damaged = listing.as_ref().is_ok_and(|(_, unreadable)| *unreadable > 0);
        let item = |record: &Arc<Record>| {
            let mut item = json!(without_its_machine(record));
            item["machine"] = record.machine.as_str().into();
            item
        };
        archived = Archived::from(state, listing.map(|(records, _)| records.iter().map(item).collect()))?;
        archived.missing += usize::from(is_damaged);
    }
    merge_pages(state, incoming, "sessions", "id", &wanted.page, archived).await
}

/// Newest first. A machine's item takes the place of the archive's.
async fn merge_pages(
    state: &State,
    incoming: &Incoming,
    field: &str,
    id: &str,
    page: &NewestFirst,
    mut archived: Archived,
) -> Result<Response> {
    let (before, limit) = page_of(page)?;
    let before = &before;
    let answers = ask_each(state.fleet.all(), |machine| async move {
        let items = timeout(PAGING_TIMEOUT, items_before(incoming, &machine, field, id, before, limit)).await;
        items.unwrap_or_else(|_| Err(Code::Unavailable.error("A machine took too long to send its list.")))
    });
    let mut items = std::mem::take(&mut archived.items);
    let mut archived_ids: HashSet<_> = items.iter().map(|item| item[id].clone()).collect();
    let keep_the_newest = |more: Vec<Value>| {
        for item in &more {
            archived_ids.remove(&item[id]);
        }
        items.splice(..0, more);
        items.sort_by_cached_key(|item| Reverse(position(item, id)));
        items.dedup_by(|later, first| later[id] == first[id]);
        items.truncate(limit + 1);
    };
    let unreachable = gather(answers, archived.has_answered, keep_the_newest).await?;
    let has_more = items.len() > limit;
    items.truncate(limit);
    for item in &items {
        let machine = item["machine"].as_str().unwrap_or_default();
        // An archived session's machine may be gone, or may have handed its journal to another.
        if !archived_ids.contains(&item[id]) {
            state.owners.insert(hash(position(item, id).1.as_bytes()), machine.into());
        }
    }
    let next = items.last().filter(|_| has_more).map(|last| position(last, id));
    let list = json!({field: items, "next": next.map(|(time, id)| format!("{time}~{id}"))});
    Ok(listed(list, unreachable + archived.missing_besides_the_machines_asked(state)))
}

/// A machine's own cursors mean nothing to the others, so its list is read from the top.
async fn items_before(
    incoming: &Incoming,
    machine: &Machine,
    field: &str,
    id: &str,
    before: &Option<Position>,
    limit: usize,
) -> Result<Vec<Value>> {
    let mut items = Vec::new();
    let mut filters = parameters(&incoming.parts.uri)?;
    filters.retain(|(name, _)| name != "limit" && name != "before");
    let filters = Serializer::for_suffix(String::from("&"), 1).extend_pairs(filters).finish();
    let mut cursor = String::new();
    let mut size = limit + 1;
    loop {
        let path = format!("{}?limit={}{cursor}{filters}", incoming.route.path(), size.min(MAX_PAGE_SIZE));
        let mut page: Value = read_json(machine.send(incoming.get_as_caller(&path)?).await?).await?;
        let is_older = |item: &Value| before.as_ref().is_none_or(|before| position(item, id) < *before);
        items.extend(items_of(machine, &mut page, field).into_iter().filter(is_older));
        // Items of one millisecond may come in any order, so a page doesn't end among them.
        let is_enough =
            items.len() > limit && position(&items[items.len() - 1], id).0 != position(&items[limit - 1], id).0;
        match page["next"].as_str() {
            Some(next) if !is_enough => {
                cursor = format!("&before={next}");
                size = size.saturating_mul(2);
            }
            _ => return Ok(items),
        }
    }
}
