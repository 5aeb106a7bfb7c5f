//! A sheet's cells and headers as nodes. Their objects are made for the occasion, so they are known by their address.

use std::collections::HashSet;
use std::sync::Arc;

use atspi::{Role, State as NativeState};
use futures::future::try_join_all;
use model::{Call, Cell, CellRange, Node, Presence, Reach, Rect, Result, State};

use super::panes::Panes;
use super::{cell_object, end_of};
use crate::a11y::native::Native;
use crate::a11y::object::Object;
use crate::a11y::roles::Kind;
use crate::a11y::walk::{Place, Walk};

const COLUMN_HEADER: &str = "columnheader";
const ROW_HEADER: &str = "rowheader";
/// Of the strips above and beside the cells, in the default theme. Bars for groups of rows may lie beyond them.
const HEADER_HEIGHT: i32 = 20;
const HEADER_WIDTH: i32 = 32;

/// Accessibility has no object for a header, so a cell in line with it stands in.
#[derive(Clone)]
pub(crate) struct Header {
    pub table: Object,
    is_of_a_column: bool,
}

impl Header {
    /// `cell` is where the cell is that stands in.
    pub async fn bounds(&self, call: &Call, cell: Rect) -> Result<Option<Rect>> {
        Ok(self.table.bounds(call).await?.filter(|table| table.overlaps(cell)).map(|table| {
            if self.is_of_a_column {
                Rect::new(cell.x, table.y - HEADER_HEIGHT, cell.width, HEADER_HEIGHT)
            } else {
                Rect::new(table.x - HEADER_WIDTH, cell.y, HEADER_WIDTH, cell.height)
            }
        }))
    }
}

impl Walk {
    /// The cells that are `in_view`, and the cells and headers that a search names.
    pub async fn read_sheet(
        self: &Arc<Self>,
        table: &Object,
        in_view: Vec<(Object, Rect)>,
        place: &Place,
    ) -> Result<Vec<(Node, Native)>> {
        let each = in_view.into_iter().map(|(cell, bounds)| self.sheet_cell(table, cell, Some(bounds), place));
        let mut nodes = try_join_all(each).await?;
        let shown: Vec<Cell> = nodes.iter().filter_map(|(node, _)| Cell::parse(&node.name)).collect();
        let sought = self.sought_in(table);
        let far = sought.iter().filter(|_| self.options.reach > Reach::InView);
        let far: Vec<Cell> = far.filter_map(|(_, name)| Cell::parse(name.as_deref()?)).collect();
        let headers = headers(&sought, &shown);
        if !far.is_empty() || !headers.is_empty() {
            let call = &self.call;
            let (panes, end) = futures::try_join!(Panes::around(call, table), end_of(call, table))?;
            let (sheet, corner) = (CellRange::between(Cell::default(), end), panes.corner().area);
            for cell in far.into_iter().filter(|cell| sheet.contains(*cell)) {
                if panes.home_of(call, cell).await?.table.path == table.path
                    && let Some(object) = cell_object(call, table, cell).await?
                {
                    nodes.push(self.sheet_cell(table, object, None, place).await?);
                }
            }
            for (is_of_a_column, cell) in headers.into_iter().filter(|(_, cell)| sheet.contains(*cell)) {
                let home = panes.home_of(call, cell).await?;
                let is_at_the_edge = if is_of_a_column { home.area.y == corner.y } else { home.area.x == corner.x };
                if home.table.path == table.path && is_at_the_edge {
                    let header = Header { table: table.clone(), is_of_a_column };
                    nodes.extend(self.header(header, cell, &panes.frame, place).await?);
                }
            }
        }
        // A merged cell is at several places.
        let mut seen = HashSet::new();
        nodes.retain(|(node, _)| seen.insert(node.key.clone()));
        Ok(nodes)
    }

    /// Roles, each with the name that is wanted if there is one.
    fn sought_in(&self, table: &Object) -> Vec<(Vec<String>, Option<String>)> {
        let Some(filter) = &self.options.filter else { return Vec::new() };
        let prefix = format!("{}/", table.key());
        let of_refs = filter.keys.iter().filter_map(|key| key.strip_prefix(&prefix));
        let of_refs = of_refs.map(|name| (vec![COLUMN_HEADER.into(), ROW_HEADER.into()], Some(name.into())));
        // A text such as "Q3" means what a cell holds, and not the blank cell of that address.
        let of_clues = filter.clues.iter().filter(|clue| !clue.is_text || !clue.roles.is_empty());
        of_clues.map(|clue| (clue.roles.clone(), clue.words.first().cloned())).chain(of_refs).collect()
    }

    async fn header(
        &self,
        header: Header,
        cell: Cell,
        frame: &Object,
        place: &Place,
    ) -> Result<Option<(Node, Native)>> {
        let call = &self.call;
        // The pane's surroundings, since the table would clip it.
        let Some((_, around)) = &place.around.scroller else { return Ok(None) };
        let Some(table) = header.table.bounds(call).await? else { return Ok(None) };
        let has_room = frame.bounds(call).await?.is_some_and(|frame| table.y - frame.y >= HEADER_HEIGHT / 2);
        let Some(object) = cell_object(call, &header.table, cell).await?.filter(|_| has_room) else { return Ok(None) };
        let bounds = match object.bounds(call).await? {
            Some(cell) => header.bounds(call, cell).await?,
            None => None,
        };
        let (role, name) =
            if header.is_of_a_column { (COLUMN_HEADER, cell.column_name()) } else { (ROW_HEADER, cell.row_name()) };
        let node = node(&header.table, role, name, bounds);
        let native = self.handle(object, Kind::Known(Role::TableCell), role, place);
        Ok(Some((node, Native { around: around.clone(), header: Some(header), ..native })))
    }

    async fn sheet_cell(
        &self,
        table: &Object,
        object: Object,
        bounds: Option<Rect>,
        place: &Place,
    ) -> Result<(Node, Native)> {
        let (name, value, states) =
            futures::try_join!(object.name(&self.call), object.line(&self.call), object.states(&self.call))?;
        let marks = [(State::Focused, NativeState::Focused), (State::Selected, NativeState::Selected)];
        let marks = marks.into_iter().filter(|(_, native)| states.is_some_and(|states| states.has(*native)));
        let role = "gridcell";
        let node = Node { value, states: marks.map(|(state, _)| state).collect(), ..node(table, role, name, bounds) };
        Ok((node, Native { fraction: None, ..self.handle(object, Kind::Known(Role::TableCell), role, place) }))
    }
}

fn node(table: &Object, role: &str, name: String, bounds: Option<Rect>) -> Node {
    let presence = if bounds.is_some() { Presence::InView } else { Presence::OutOfView };
    let key = format!("{}/{name}", table.key());
    Node { name, ..crate::a11y::walk::node(key, role, bounds, presence) }
}

/// For each header that is sought by its role: whether it is a column's, and a cell in line with it.
fn headers(sought: &[(Vec<String>, Option<String>)], shown: &[Cell]) -> Vec<(bool, Cell)> {
    let Some(&middle) = shown.get(shown.len() / 2) else { return Vec::new() };
    let mut headers = Vec::new();
    for (roles, name) in sought {
        for (is_of_a_column, role) in [(true, COLUMN_HEADER), (false, ROW_HEADER)] {
            let in_line =
                |cell: &&Cell| if is_of_a_column { cell.row == middle.row } else { cell.column == middle.column };
            let cells: Vec<Cell> = match name {
                _ if !roles.iter().any(|wanted| wanted == role) => Vec::new(),
                None => shown.iter().filter(in_line).copied().collect(),
                Some(name) if is_of_a_column => {
                    Vec::from_iter(Cell::parse_column(name).map(|column| Cell { column, ..middle }))
                }
                Some(name) => Vec::from_iter(Cell::parse_row(name).map(|row| Cell { row, ..middle })),
            };
            headers.extend(cells.into_iter().map(|cell| (is_of_a_column, cell)));
        }
    }
    headers
}
