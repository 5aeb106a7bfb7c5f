//! Rows as a model reads them.

use model::text::{quote, shorten};
use model::{Presence, State};
use protocol::report::NodeInfo;

use crate::{Appearance, Row};

/// Longer ones are for `read_text`.
const MAX_TEXT_CHARS: usize = 2000;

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
    NodeInfo {
        reference,
        role: node.role.clone(),
        name,
        value,
        states: states(row),
        bounds: node.bounds,
        depth,
        details: node.details.clone(),
        scene,
    }
}

/// Such as `[7] textbox "Name" = "notes.txt" (focused)`.
pub fn line(node: &NodeInfo) -> String {
    let mut line = format!("[{}] {}", node.reference, node.role);
    line.extend(node.scene.shape.filter(|_| node.role.is_empty()).map(|shape| format!("<{shape}>")));
    if !node.name.is_empty() {
        line += &format!(" {}", serde_json::Value::from(node.name.as_str()));
    }
    line.extend(node.value.iter().map(|value| format!(" = {}", quote(value))));
    if !node.states.is_empty() {
        line += &format!(" ({})", node.states.iter().map(|state| state.name()).collect::<Vec<_>>().join(", "));
    }
    line.extend(node.scene.shown.iter().map(|shown| format!(" shows {}", quote(shown))));
    line.extend(node.scene.checked.map(|is_on| if is_on { " (looks on)" } else { " (looks off)" }));
    line.extend(node.scene.uncertain.map(|_| " (uncertain)"));
    line
}

/// What a person would read in `rows`, a row a line.
pub fn prose(rows: &[Row]) -> String {
    let shown = rows.iter().filter(|row| row.node.presence != Presence::Hidden && !is_blank(row));
    let lines = shown.map(|row| match (row.node.name.as_str(), row.node.value.as_deref()) {
        (name, None) => name.into(),
        (_, Some(screen)) if row.node.role == "terminal" => screen.trim_end().into(),
        (name, Some(value)) if name.is_empty() || rows.len() == 1 => value.into(),
        (name, Some(value)) => {
            format!("{}:{}{value}", name.trim_end_matches(':'), if value.contains('\n') { '\n' } else { ' ' })
        }
    });
    lines.filter(|line: &String| !line.is_empty()).collect::<Vec<_>>().join("\n")
}
