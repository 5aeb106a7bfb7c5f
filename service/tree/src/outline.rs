//! Rows as a model reads them.

use model::text::{quote, shorten, squeeze};
use model::{Details, Presence, State, role};
use protocol::report::NodeInfo;

use crate::{Appearance, Row, descendants};

/// Longer ones are for `read_text`.
const MAX_TEXT_CHARS: usize = 2000;
/// A table's row with more than this in it takes a line for each.
const MAX_NODES_ON_A_LINE: usize = 60;

pub fn states(row: &Row) -> Vec<State> {
    let presence = match row.node.presence {
        Presence::InView => None,
        Presence::OutOfView => Some(State::Offscreen),
        Presence::Hidden => Some(State::Hidden),
    };
    row.node.states.iter().copied().chain(presence).collect()
}

/// A spreadsheet's empty cell: it can be found by its name, but nobody would notice it.
pub fn is_blank(row: &Row) -> bool {
    row.node.role == "gridcell"
        && row.node.value.is_none()
        && row.node.states.is_empty()
        && is_cell_address(&row.node.name)
        // A spreadsheet's cell is known by its address. A page's may just have such a text.
        && row.node.key.rsplit('/').next() == Some(&row.node.name)
}

pub(crate) fn is_cell_address(name: &str) -> bool {
    let digits = name.trim_start_matches(|letter: char| letter.is_ascii_uppercase());
    digits.len() < name.len() && digits.parse::<u32>().is_ok()
}

pub fn info(row: &Row, reference: u64, depth: usize) -> NodeInfo {
    let node = &row.node;
    let name = shorten(&node.name, MAX_TEXT_CHARS);
    let value = node.value.as_ref().map(|value| shorten(value.trim_end_matches('\n'), MAX_TEXT_CHARS));
    let scene = row.appearance.as_ref().map(Appearance::info).unwrap_or_default();
    let shortened = |text: &Option<String>| text.as_ref().map(|text| shorten(text, MAX_TEXT_CHARS));
    let (marked, selection) = (shortened(&node.details.marked), shortened(&node.details.selection));
    NodeInfo {
        reference,
        role: node.role.clone(),
        name,
        value,
        states: states(row),
        bounds: node.bounds,
        depth,
        details: Details { marked, selection, href: None, ..node.details.clone() },
        scene,
    }
}

/// Such as `[7] textbox "Name" = "notes.txt" (focused)`.
pub fn line(node: &NodeInfo) -> String {
    format!("[{}] {}", node.reference, line_without_ref(node))
}

pub fn line_without_ref(node: &NodeInfo) -> String {
    let mut line = node.role.clone();
    line.extend(node.scene.shape.filter(|_| node.role.is_empty()).map(|shape| format!("<{shape}>")));
    let details = &node.details;
    if !node.name.is_empty() {
        line += &format!(" {}", serde_json::Value::from(details.marked.as_deref().unwrap_or(&node.name)));
    }
    line.extend(details.hint.iter().map(|hint| format!(" hint {}", quote(hint))));
    line.extend(node.value.iter().map(|value| format!(" = {}", quote(value))));
    let range = details.range.map(|[least, most]| format!("{least} to {most}"));
    let traits = details.kind.clone().into_iter().chain(range).chain(node.states.iter().map(|state| state.name()));
    let traits: Vec<_> = traits.collect();
    if !traits.is_empty() {
        line += &format!(" ({})", traits.join(", "));
    }
    line.extend(details.options.iter().map(|options| format!(" options {}", serde_json::json!(options))));
    line.extend(details.selection.iter().map(|selection| {
        let is_all = node.value.as_deref() == Some(selection.trim_end_matches('\n'));
        format!(" selected {}", if is_all { "all".into() } else { quote(selection) })
    }));
    line.extend(details.href.iter().map(|href| format!(" to {}", quote(href))));
    line.extend(node.scene.shown.iter().map(|shown| format!(" shows {}", quote(shown))));
    line.extend(node.scene.checked.map(|is_on| if is_on { " (looks on)" } else { " (looks off)" }));
    line.extend(node.scene.uncertain.map(|_| " (uncertain)"));
    line.extend(details.context.iter().map(|context| format!(" {context}")));
    line
}

/// The nodes, each as `print` has it, indented by their depth. A table's row takes one line, with bars between columns.
pub fn lines(nodes: &[NodeInfo], print: impl Fn(&NodeInfo) -> String) -> String {
    let mut lines = Vec::new();
    let mut rest = nodes;
    while let [node, after @ ..] = rest {
        let inside = if node.role == "row" { after.iter().take_while(|it| it.depth > node.depth).count() } else { 0 };
        let fits = inside <= MAX_NODES_ON_A_LINE && after[..inside].iter().all(|it| it.role != "row");
        let (columns, others) = after.split_at(if fits { inside } else { 0 });
        let mut line = "  ".repeat(node.depth) + &print(node);
        for (at, part) in columns.iter().enumerate() {
            line += match at.checked_sub(1).map(|before| columns[before].depth) {
                Some(before) if part.depth > before => ": ",
                Some(_) if part.depth > node.depth + 1 => ", ",
                _ => " | ",
            };
            line += &print(part);
        }
        lines.push(line);
        rest = others;
    }
    lines.join("\n")
}

fn words_of(row: &Row, is_alone: bool) -> String {
    match (row.node.name.as_str(), row.node.value.as_deref()) {
        (name, None) => name.into(),
        (_, Some(screen)) if row.node.role == "terminal" => screen.trim_end().into(),
        (name, Some(value)) if name.is_empty() || is_alone => value.into(),
        (name, Some(value)) => {
            format!("{}:{}{value}", name.trim_end_matches(':'), if value.contains('\n') { '\n' } else { ' ' })
        }
    }
}

/// A table's row with a tab between its columns. `None` for any other row.
fn tabulated(rows: &[Row], index: usize) -> Option<String> {
    let own = &rows[index].node;
    let inside = &rows[if own.role == "row" { descendants(rows, index) } else { 0..0 }];
    if !inside.iter().any(|row| role::is_cell(&row.node.role)) || inside.iter().any(|row| row.node.role == "row") {
        return None;
    }
    let columns = inside.chunk_by(|_, next| next.node.depth > own.depth + 1);
    let mut texts = Vec::new();
    for column in columns.filter(|column| column[0].node.presence != Presence::Hidden) {
        let kind = column[0].node.details.kind.as_deref().unwrap_or_default();
        let number = |digits: Option<&str>| digits.and_then(|it| it.parse::<u8>().ok()).map_or(0, usize::from);
        texts.resize(texts.len().max(number(kind.strip_prefix("column ")).saturating_sub(1)), String::new());
        let shown = column.iter().filter(|row| row.node.presence != Presence::Hidden);
        texts.push(squeeze(&shown.map(|row| words_of(row, false)).collect::<Vec<_>>().join(" ")));
        texts.resize(texts.len() + number(kind.strip_suffix(" columns")).saturating_sub(1), String::new());
    }
    Some(texts.join("\t"))
}

/// What a person would read in `rows`, a row a line.
pub fn prose(rows: &[Row]) -> String {
    let mut lines = Vec::new();
    let mut index = 0;
    while let Some(row) = rows.get(index) {
        let table_row = tabulated(rows, index);
        index = if table_row.is_some() { descendants(rows, index).end } else { index + 1 };
        if row.node.presence != Presence::Hidden && !is_blank(row) {
            lines.push(table_row.unwrap_or_else(|| words_of(row, rows.len() == 1)));
        }
    }
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prune;
    use crate::samples::node;

    #[test]
    fn a_table_keeps_its_columns_on_one_line_a_row() {
        let nodes = [
            node(0, "table", ""),
            node(1, "row", ""),
            node(2, "cell", "Ann"),
            node(2, "cell", ""),
            node(2, "cell", ""),
            node(3, "button", "Edit"),
            node(3, "button", "Pay"),
            node(2, "cell", ""),
            node(3, "link", "More"),
            node(1, "row", ""),
            node(2, "cell", ""),
            node(2, "cell", ""),
        ];
        let rows = prune(nodes.iter());
        let infos: Vec<_> = (1..).zip(&rows).map(|(number, row)| info(row, number, row.node.depth)).collect();
        let row =
            r#"[2] row | [3] cell "Ann" | [4] cell | [5] cell: [6] button "Edit", [7] button "Pay" | [8] link "More""#;
        assert_eq!(lines(&infos, line), format!("[1] table\n  {row}"));
        assert_eq!(prose(&rows), "Ann\t\tEdit Pay\tMore");
    }
}
