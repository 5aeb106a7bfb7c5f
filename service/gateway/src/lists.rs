//! Lists of all machines as one. Each item says which machine it is from.

use std::cmp::Reverse;
use std::time::Duration;

use axum::response::Response;
use futures::StreamExt;
use http::answer::plain;
use http::body::parameters;
use http::tokens::hash;
use model::{Code, Error, Result};
use protocol::history::{NewestFirst, SessionsQuery};
use protocol::{Route, parse_body, query_as_body};
use serde_json::{Value, json};
use tokio::time::timeout;
use url::form_urlencoded::Serializer;

use crate::incoming::Incoming;
use crate::machine::{Machine, read_json};
use crate::search::{Answers, Refusals, ask_each};
use crate::state::State;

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

/// Fails only if every machine refuses. Otherwise returns how many could not be asked.
async fn gather(mut answers: Answers<'_, Vec<Value>>, mut take: impl FnMut(Vec<Value>)) -> Result<usize> {
    let mut refusals = Refusals::default();
    let mut has_any = false;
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

pub(crate) async fn merge_lists(state: &State, incoming: &Incoming, field: &str) -> Result<Response> {
    let answers = ask_each(state.fleet.all(), |machine| async move {
        let mut list = read_json(machine.send(incoming.get_as_caller(incoming.route.path())?).await?).await?;
        Ok(items_of(&machine, &mut list, field))
    });
    let mut items = Vec::new();
    let unreachable = gather(answers, |more| items.extend(more)).await?;
    items.sort_by(|a, b| a["machine"].as_str().cmp(&b["machine"].as_str()));
    Ok(listed(json!({field: items}), unreachable + state.fleet.departed()))
}

/// Newest first. The cursor is the last item's position, so any gateway can go on from it.
pub(crate) async fn merge_pages(state: &State, incoming: &Incoming, field: &str, id: &str) -> Result<Response> {
    let query = parameters(&incoming.parts.uri)?;
    let page: NewestFirst = match incoming.route {
        Route::ListSessions => parse_body::<SessionsQuery>(query_as_body::<SessionsQuery>(query)?)?.page,
        _ => parse_body(query_as_body::<NewestFirst>(query)?)?,
    };
    let cursor = |text: String| text.split_once('~').map(|(time, id)| (time.to_owned(), id.to_owned()));
    let not_ours = || Error::invalid("before", "is not an id that this route gave");
    let before = &page.before.map(|text| cursor(text).ok_or_else(not_ours)).transpose()?;
    let limit = page.limit.unwrap_or(DEFAULT_PAGE_SIZE) as usize;
    let answers = ask_each(state.fleet.all(), |machine| async move {
        let items = timeout(PAGING_TIMEOUT, items_before(incoming, &machine, field, id, before, limit)).await;
        items.unwrap_or_else(|_| Err(Code::Unavailable.error("A machine took too long to list them.")))
    });
    let mut items = Vec::new();
    let keep_the_newest = |more| {
        items.extend(more);
        items.sort_by_cached_key(|item| Reverse(position(item, id)));
        items.truncate(limit + 1);
    };
    let unreachable = gather(answers, keep_the_newest).await? + state.fleet.departed();
    let has_more = items.len() > limit;
    items.truncate(limit);
    for item in &items {
        let machine = item["machine"].as_str().unwrap_or_default();
        state.owners.insert(hash(position(item, id).1.as_bytes()), machine.into());
    }
    let next = items.last().filter(|_| has_more).map(|last| position(last, id));
    Ok(listed(json!({field: items, "next": next.map(|(time, id)| format!("{time}~{id}"))}), unreachable))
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
