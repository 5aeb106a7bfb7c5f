//! What a row shows besides its role, name, value and states. Few controls have any, so it is asked after the walk.

use std::collections::HashMap;
use std::ops::Range;

use atspi::Role;
use futures::future::try_join_all;
use model::{Call, Details, Node, Presence, Result, State, Tree};

use super::native::Native;
use super::words::{EMBEDDED, PADDING};

/// A wider range only says that the field has no limits of its own.
const MAX_SPAN: f64 = 1e6;
/// HTML's own limit.
const MAX_COLUMN_SPAN: i32 = 1000;
/// They say what kind of widget it is, and not what it is for.
const WIDGET_WORDS: [&str; 12] =
    ["button", "btn", "tool", "push", "toggle", "check", "box", "combo", "entry", "line", "widget", "qt"];

pub(super) async fn add_details(call: &Call, tree: &mut Tree<Native>, max_chars: usize) -> Result<()> {
    // An unnamed button goes by what is in it.
    let named_inside: Vec<bool> = (0..tree.nodes.len())
        .map(|index| {
            let (node, _) = &tree.nodes[index];
            let mut inside = tree.nodes[index + 1..].iter().take_while(|(other, _)| other.depth > node.depth);
            node.role == "button" && inside.any(|(other, _)| !other.name.is_empty())
        })
        .collect();
    let rows = tree.nodes.iter_mut().zip(named_inside).filter(|((node, _), _)| {
        node.presence != Presence::Hidden && (model::role::is_control(&node.role) || node.role == "heading")
    });
    let each = rows.map(async |((node, native), is_named_inside)| {
        let is_unnamed = node.name.is_empty() && !is_named_inside && !native.kind.is(&[Role::Paragraph]);
        let (hint, kind, range, options, selection) = futures::try_join!(
            async { if is_unnamed { hint(call, native).await } else { Ok(None) } },
            kind(call, node, native),
            range(call, native),
            options(call, native),
            selection(call, node, native, max_chars),
        )?;
        let hint = node.details.hint.take().or(hint);
        node.details = Details { hint, kind, range, options, selection, ..Details::default() };
        // Writer marks the paragraph that has the caret as selected.
        if native.kind.is(&[Role::Paragraph, Role::Heading]) {
            node.states.retain(|state| *state != State::Selected);
        }
        Ok::<_, model::Error>(())
    });
    try_join_all(each).await?;
    add_spans(call, tree).await
}

/// Only a page's table has cells that span others.
async fn add_spans(call: &Call, tree: &mut Tree<Native>) -> Result<()> {
    let each = tree.nodes.iter().map(async |(node, native)| {
        if !(native.around.is_web_page && model::role::is_cell(&node.role)) {
            return Ok(None);
        }
        native.object.ask::<(i32, i32, i32, i32)>(call, "TableCell.GetRowColumnSpan", &()).await
    });
    let spans = try_join_all(each).await?;
    // Firefox's own column numbers ignore the spans. A table inside another is at another depth.
    let mut grids: HashMap<usize, Grid> = HashMap::new();
    for ((node, _), span) in tree.nodes.iter_mut().zip(spans) {
        grids.retain(|depth, _| node.role != "table" || *depth < node.depth);
        if let Some((row, _, rows, columns)) = span {
            node.details.kind = grids.entry(node.depth).or_default().place(row, rows, columns);
        }
    }
    Ok(())
}

/// Where a table's cells lie, going by their spans.
#[derive(Default)]
struct Grid {
    row: i32,
    next_column: usize,
    /// For each column, the first row that no earlier cell reaches into.
    free_from: HashMap<usize, i32>,
}

impl Grid {
    /// Takes the next cell, and returns its kind.
    fn place(&mut self, row: i32, rows: i32, columns: i32) -> Option<String> {
        let wanted = if std::mem::replace(&mut self.row, row) == row { self.next_column } else { 0 };
        let column = (wanted..).find(|column| self.free_from.get(column).is_none_or(|free| *free <= row))?;
        self.next_column = column + columns.clamp(1, MAX_COLUMN_SPAN) as usize;
        self.free_from.extend((column..self.next_column).map(|column| (column, row.saturating_add(rows))));
        if columns > 1 {
            return Some(format!("{columns} columns"));
        }
        (column > wanted).then(|| format!("column {}", column + 1))
    }
}

async fn hint(call: &Call, Native { object, around, .. }: &Native) -> Result<Option<String>> {
    let id = if around.is_web_page {
        object.attributes(call).await?.remove("id")
    } else {
        object.property::<String>(call, "Accessible.AccessibleId").await?
    };
    Ok(id.and_then(|id| words_of(&id)))
}

/// The words of an id such as `deleteButton2`. Qt's is a path, which ends in a class if the widget has no name.
fn words_of(id: &str) -> Option<String> {
    let own = id.rsplit('.').next().filter(|own| !(id.contains('.') && own.starts_with('Q')))?;
    let mut spaced = String::new();
    for (before, letter) in [' '].into_iter().chain(own.chars()).zip(own.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.extend(if letter.is_alphabetic() { letter } else { ' ' }.to_lowercase());
    }
    let words: Vec<_> =
        spaced.split_whitespace().filter(|word| word.len() > 1 && !WIDGET_WORDS.contains(word)).collect();
    Some(model::text::shorten(&words.join(" "), 40)).filter(|words| !words.is_empty())
}

async fn kind(call: &Call, node: &Node, native: &Native) -> Result<Option<String>> {
    let value = node.value.as_deref().unwrap_or_default();
    Ok(match native.role {
        "spinbutton" if value.parse::<f64>().is_err() && native.is_date(call).await? => {
            Some(if value.find(':').is_some_and(|at| at <= 2) { "time" } else { "date" }.into())
        }
        "textbox" if native.around.is_web_page && node.details.kind.is_none() && native.kind.is(&[Role::Entry]) => {
            native.object.attributes(call).await?.remove("text-input-type").filter(|kind| kind != "text")
        }
        _ => node.details.kind.clone(),
    })
}

async fn range(call: &Call, Native { object, role, .. }: &Native) -> Result<Option<[f64; 2]>> {
    if !["slider", "spinbutton"].contains(role) {
        return Ok(None);
    }
    let [min, max] = ["Value.MinimumValue", "Value.MaximumValue"].map(|name| object.property::<f64>(call, name));
    let (min, max) = futures::try_join!(min, max)?;
    Ok(min.zip(max).filter(|(min, max)| min < max && max - min < MAX_SPAN).map(Into::into))
}

async fn options(call: &Call, native: &Native) -> Result<Option<Vec<String>>> {
    if native.role != "combobox" {
        return Ok(None);
    }
    let options = native.options(call, Details::MAX_OPTIONS).await?;
    let mut names = try_join_all(options.iter().map(|option| option.name(call))).await?;
    names.retain(|name| !name.is_empty());
    Ok(Some(names).filter(|names| (1..=Details::MAX_OPTIONS).contains(&names.len())))
}

/// Of the field that has the focus, and of each of Writer's paragraphs that the selection runs through.
async fn selection(call: &Call, node: &Node, native: &Native, max_chars: usize) -> Result<Option<String>> {
    let has = |state| node.states.contains(&state);
    let is_text = ["textbox", "spinbutton", "heading", "terminal"].contains(&native.role);
    if !is_text || has(State::Password) || !(has(State::Focused) || has(State::Selected)) {
        return Ok(None);
    }
    let Some(Range { start, end }) = native.object.selected(call).await? else { return Ok(None) };
    let end = end.min(start.saturating_add(max_chars.try_into().unwrap_or(i32::MAX)));
    let text: Option<String> = native.object.ask(call, "Text.GetText", &(start, end)).await?;
    Ok(text.map(|text| text.replace([EMBEDDED, PADDING], "")).filter(|text| !text.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_gives_the_words_that_say_what_it_is_for() {
        for (id, words) in [
            ("deleteButton2", Some("delete")),
            ("zoom_in-btn", Some("zoom in")),
            ("QApplication.MainWindow.trash", Some("trash")),
            ("QApplication.MainWindow.QSlider", None),
            ("toolButton_3", None),
            ("", None),
        ] {
            assert_eq!(words_of(id).as_deref(), words, "{id}");
        }
    }
}
