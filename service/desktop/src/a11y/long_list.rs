//! Searching a table that is too long to walk. Only its cells' names are asked, one column after the other.

use std::collections::BTreeSet;
use std::time::Duration;

use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt};
use model::{Call, Clue, Result, RowFilter};

use super::object::Object;

/// What a long list's rows consist of.
const ROLES: [&str; 6] = ["row", "cell", "listitem", "option", "treeitem", "text"];
const MAX_MATCHES: usize = 200;
const ROWS_AT_ONCE: usize = 64;
/// Kept back for reading the rows that were found, and for acting on one.
const RESERVE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Matches {
    pub rows: BTreeSet<i32>,
    /// Whether no other row can be meant.
    pub is_complete: bool,
}

/// `name` is in lower case. A row's text may run over several cells, so for that the longest word will do.
fn may_fit(clue: &Clue, name: &str) -> bool {
    if clue.roles.iter().any(|role| role == "row") {
        return clue.words.iter().max_by_key(|word| word.len()).is_some_and(|word| name.contains(word));
    }
    if clue.is_text {
        clue.words.iter().all(|word| name.contains(word))
    } else {
        Clue::words_in(name).windows(clue.words.len()).any(|run| clue.words == run)
    }
}

pub(super) async fn cell_at(call: &Call, table: &Object, row: i32, column: i32) -> Result<Option<Object>> {
    table.related(call, "Table.GetAccessibleAt", &(row, column)).await
}

/// The row of a cell, or of a part of one.
pub(super) async fn row_of(call: &Call, table: &Object, mut cell: Object) -> Result<Option<i32>> {
    for _ in 0..2 {
        let Some(parent) = cell.parent(call).await? else { break };
        if parent.path == table.path {
            let Some(index) = cell.ask::<i32>(call, "Accessible.GetIndexInParent", &()).await? else { break };
            return Ok(table.ask::<i32>(call, "Table.GetRowAtIndex", &index).await?.filter(|row| *row >= 0));
        }
        cell = parent;
    }
    Ok(None)
}

/// Which parts of a column's cells have text, such as the name beside an icon. `None` if its cells have no parts.
async fn parts_with_text(call: &Call, table: &Object, column: i32) -> Result<Option<Vec<i32>>> {
    let Some(cell) = cell_at(call, table, 0, column).await? else { return Ok(None) };
    let parts = cell.children(call).await?;
    let texts = try_join_all(parts.iter().map(|part| part.line(call))).await?;
    let indexes = (0..).zip(texts).filter(|(_, text)| text.is_some()).map(|(index, _)| index);
    Ok((!parts.is_empty()).then(|| indexes.collect()))
}

async fn name_at(call: &Call, table: &Object, row: i32, column: i32, parts: Option<&[i32]>) -> Result<String> {
    let Some(cell) = cell_at(call, table, row, column).await? else { return Ok(String::new()) };
    let Some(parts) = parts else { return cell.name(call).await };
    let mut names = Vec::new();
    for index in parts {
        if let Some(part) = cell.related(call, "Accessible.GetChildAtIndex", index).await? {
            names.push(part.name(call).await?);
        }
    }
    Ok(names.join(" "))
}

/// The rows that `filter` may mean. A column in which a cell is just what is sought is the last to be searched.
pub(super) async fn search(call: &Call, table: &Object, size: (i32, i32), filter: &RowFilter) -> Result<Matches> {
    let (rows, columns) = size;
    let mut matches = Matches::default();
    for object in filter.keys.iter().filter_map(|key| table.with_key(key.trim_end_matches("/row"))) {
        matches.rows.extend(row_of(call, table, object).await?);
    }
    let is_of_a_row = |clue: &&Clue| clue.roles.is_empty() || clue.roles.iter().any(|role| ROLES.contains(&&**role));
    let clues: Vec<&Clue> = filter.clues.iter().filter(is_of_a_row).collect();
    if clues.is_empty() || clues.iter().any(|clue| clue.words.is_empty()) {
        return Ok(Matches { is_complete: filter.clues.is_empty() && !matches.rows.is_empty(), ..matches });
    }
    for column in 0..columns {
        let parts = parts_with_text(call, table, column).await?;
        let parts = parts.as_deref();
        let mut names =
            futures::stream::iter(0..rows)
                .map(|row| async move {
                    name_at(call, table, row, column, parts).await.map(|name| (row, name.to_lowercase()))
                })
                .buffer_unordered(ROWS_AT_ONCE);
        let mut is_found = false;
        while let Some((row, name)) = names.try_next().await? {
            if clues.iter().any(|clue| may_fit(clue, &name)) {
                is_found |= clues.last().is_some_and(|clue| clue.words == Clue::words_in(&name));
                matches.rows.insert(row);
            }
            if matches.rows.len() > MAX_MATCHES || call.remaining() < RESERVE {
                return Ok(matches);
            }
        }
        if is_found {
            break;
        }
    }
    Ok(Matches { is_complete: true, ..matches })
}
