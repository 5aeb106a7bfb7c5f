//! Lists, which a gateway merges from its machines.

use model::text::counted;
use reqwest::Method;
use serde::Serialize;
use serde_json::{Value, json};

use crate::client::Client;
use crate::output::{items, print_stderr};

const MAX_PAGE_SIZE: usize = 1000;

/// The answer of `GET /v1/NAME`.
pub(crate) async fn whole(client: &Client, name: &str) -> anyhow::Result<Value> {
    let list = client.json(client.request(Method::GET, &["v1", name])).await?;
    warn_of_missing(unreachable_in(&list));
    Ok(list)
}

/// Follows `next` through a list whose field is named as its route's last part, and gives the pages as one.
pub(crate) async fn pages(
    client: &Client,
    path: &[&str],
    cursor: &str,
    filter: &impl Serialize,
    max_items: usize,
) -> anyhow::Result<Value> {
    let field = path[path.len() - 1];
    let mut all = Vec::new();
    let mut next = None::<String>;
    let mut unreachable = 0;
    loop {
        let limit = (max_items - all.len()).min(MAX_PAGE_SIZE);
        let request = client.request(Method::GET, path).query(filter).query(&[("limit", limit)]);
        let page = client.json(request.query(next.map(|next| (cursor, next)).as_slice())).await?;
        let found = items(&page[field]);
        all.extend_from_slice(found);
        unreachable = unreachable_in(&page).max(unreachable);
        next = page["next"].as_str().map(String::from);
        if next.is_none() || found.is_empty() || all.len() >= max_items {
            break;
        }
    }
    warn_of_missing(unreachable);
    Ok(if unreachable == 0 { json!({field: all}) } else { json!({field: all, "unreachable": unreachable}) })
}

fn unreachable_in(list: &Value) -> u64 {
    list["unreachable"].as_u64().unwrap_or_default()
}

fn warn_of_missing(count: u64) {
    if count > 0 {
        let machines = counted(count as usize, "machine");
        print_stderr(&format!("deskhand: {machines} could not be asked, so this list may be incomplete"));
    }
}
