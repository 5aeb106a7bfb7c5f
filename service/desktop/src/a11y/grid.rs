//! Tables. A huge one is read by asking what is at each place on the screen, since its indexes overflow.

use std::sync::Arc;

use futures::TryStreamExt;
use futures::stream::FuturesOrdered;
use model::{Gap, GapKind, Node, Point, Reach, Rect, Result, State, Tree};

use super::native::Native;
use super::object::Object;
use super::sheet::is_sheet;
use super::walk::{Place, Walk};

/// How far to move on where there is no child.
const PROBE_STEP: i32 = 6;
const MAX_HEADERS: i32 = 100;

impl Walk {
    /// What is in view of a table with `count` children. For a wider reach, the rest is a gap.
    pub async fn read_grid(self: &Arc<Self>, table: &Object, count: i32, place: &Place) -> Result<Tree<Native>> {
        let beyond_view = async {
            if self.options.reach == Reach::InView {
                return Ok(None);
            }
            self.gap_beyond_view(table, count).await.map(Some)
        };
        let (in_view, beyond_view) = futures::try_join!(self.read_cells_in_view(table, count, place), beyond_view)?;
        let all_unread = if is_sheet(count) { 0 } else { count as usize };
        let mut tree = in_view.unwrap_or(Tree { unread: all_unread, ..Tree::default() });
        if let Some(gap) = beyond_view {
            tree.add_gap(gap);
        }
        Ok(tree)
    }

    async fn gap_beyond_view(&self, table: &Object, count: i32) -> Result<Gap> {
        if is_sheet(count) {
            return Ok(GapKind::SheetCells
                .because("Of a spreadsheet, only the cells in view are searched. read_text with range reads any."));
        }
        // A table's children are its cells and headers.
        let items = table.property::<i32>(&self.call, "Table.NRows").await?.filter(|rows| *rows > 0).unwrap_or(count);
        Ok(GapKind::ListRows.because(format!("A list has {items} items, and only those in view can be read.")))
    }

    /// `None` if no cell is found on the screen.
    async fn read_cells_in_view(
        self: &Arc<Self>,
        table: &Object,
        count: i32,
        place: &Place,
    ) -> Result<Option<Tree<Native>>> {
        let Some(area) = place.clip else { return Ok(None) };
        let rows = self.scan(table, Point::new(area.x + area.width.min(40) / 2, area.y + 1), area, true).await?;
        let Some(last) = rows.last().and_then(|row| row.intersection(area)) else { return Ok(None) };
        let columns = self.scan(table, Point::new(area.x + 1, last.centre().y), area, false).await?;
        let places = rows
            .iter()
            .flat_map(|row| columns.iter().map(|column| Rect::new(column.x, row.y, column.width, row.height)));
        let cells = places.map(|bounds| async move {
            let point = bounds.intersection(area).unwrap_or(bounds).centre();
            Ok::<_, model::Error>(table.child_at(&self.call, point).await?.map(|cell| (cell, bounds)))
        });
        let cells: Vec<_> =
            cells.collect::<FuturesOrdered<_>>().try_filter_map(async |cell| Ok(cell)).try_collect().await?;
        if is_sheet(count) {
            let nodes = self.read_sheet(table, cells, place).await?;
            return Ok(Some(Tree { nodes, ..Tree::default() }));
        }
        let mut shown = Vec::new();
        for column in 0..table.property::<i32>(&self.call, "Table.NColumns").await?.unwrap_or_default().min(MAX_HEADERS)
        {
            shown.extend(table.related(&self.call, "Table.GetColumnHeader", &column).await?);
        }
        shown.extend(cells.into_iter().map(|(cell, _)| cell));
        let unread = (count as usize).saturating_sub(shown.len());
        let tree = self.visit_all(shown, place, false).await?;
        Ok(Some(Tree { unread: tree.unread + unread, ..tree }))
    }

    /// The bounds of the children along a line, down or across.
    async fn scan(&self, table: &Object, mut point: Point, area: Rect, is_down: bool) -> Result<Vec<Rect>> {
        let mut found: Vec<Rect> = Vec::new();
        while area.contains(point) {
            let bounds = match table.child_at(&self.call, point).await? {
                Some(child) => child.bounds(&self.call).await?.filter(|bounds| found.last() != Some(bounds)),
                None => None,
            };
            if is_down {
                point.y = bounds.map_or(0, |bounds| bounds.bottom() + 2).max(point.y + PROBE_STEP);
            } else {
                point.x = bounds.map_or(0, |bounds| bounds.right() + 2).max(point.x + PROBE_STEP);
            }
            found.extend(bounds);
        }
        Ok(found)
    }
}

/// Toolkits list a table's cells flat. This puts each row's under a `row`, which stands for its widest cell.
pub(crate) fn in_rows(flat: Tree<Native>, columns: usize) -> Tree<Native> {
    let is_cell = |node: &Node| node.depth == 0 && ["cell", "checkbox"].contains(&node.role.as_str());
    if columns < 2 || !flat.nodes.iter().any(|(node, _)| is_cell(node)) {
        return flat;
    }
    let mut tree = Tree { nodes: Vec::with_capacity(flat.nodes.len()), ..flat };
    let mut row = 0;
    let mut cells_in_row = 0;
    let mut is_in_row = false;
    for (mut node, native) in flat.nodes {
        if node.depth == 0 {
            let is_placed = |bounds: Rect| bounds != Rect::default();
            let current = tree.nodes.get(row).filter(|_| is_in_row).map(|(row, _)| row.bounds);
            let is_below = current
                .is_some_and(|row| is_placed(row) && is_placed(node.bounds) && node.bounds.centre().y >= row.bottom());
            if is_cell(&node) && (current.is_none() || is_below || cells_in_row == columns) {
                let whole = Node {
                    key: format!("{}/row", node.key),
                    role: "row".into(),
                    name: String::new(),
                    states: Vec::new(),
                    ..node.clone()
                };
                row = tree.nodes.len();
                cells_in_row = 0;
                tree.nodes.push((whole, native.clone()));
            }
            is_in_row = is_cell(&node);
            if is_in_row {
                let (whole, stand_in) = &mut tree.nodes[row];
                if node.bounds.width > whole.bounds.width {
                    whole.bounds = node.bounds;
                    *stand_in = native.clone();
                }
                whole.presence = whole.presence.max(node.presence);
                if node.states.contains(&State::Selected) {
                    whole.states = vec![State::Selected];
                }
                cells_in_row += 1;
            }
        }
        if is_in_row {
            node.depth += 1;
            node.states.retain(|state| *state != State::Selected);
        }
        tree.nodes.push((node, native));
    }
    tree
}
