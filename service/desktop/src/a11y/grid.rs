//! A huge table, which is read by asking what is at each place on the screen, since its indexes overflow.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::TryStreamExt;
use futures::future::try_join_all;
use futures::stream::FuturesOrdered;
use model::{GapKind, Point, Reach, Rect, Result, Tree};

use super::long_list::{self, Matches};
use super::native::Native;
use super::object::Object;
use super::sheet::is_sheet;
use super::walk::{Place, Walk};

/// How far to move on where there is no child.
const PROBE_STEP: i32 = 6;
const MAX_COLUMNS: i32 = 100;

impl Walk {
    /// What is in view of a table with `count` children, and for a wider reach what a search looks for.
    pub async fn read_grid(self: &Arc<Self>, table: &Object, count: i32, place: &Place) -> Result<Tree<Native>> {
        let cells = self.cells_in_view(table, place).await?;
        let is_wider = self.options.reach > Reach::InView;
        if is_sheet(count) {
            let nodes = self.read_sheet(table, cells, place).await?;
            let reason = "Of a spreadsheet, only the cells in view are searched. read_text with range reads any.";
            let gaps = Vec::from_iter(is_wider.then(|| GapKind::SheetCells.because(reason)));
            return Ok(Tree { nodes, gaps, unread: usize::from(!is_wider), ..Tree::default() });
        }
        let call = &self.call;
        let [rows, columns] = ["Table.NRows", "Table.NColumns"].map(|name| table.property::<i32>(call, name));
        let (rows, columns) = futures::try_join!(rows, columns)?;
        let (rows, columns) = (rows.unwrap_or_default(), columns.unwrap_or_default());
        let mut headers = Vec::new();
        for column in 0..columns.min(MAX_COLUMNS) {
            headers.extend(table.related(call, "Table.GetColumnHeader", &column).await?);
        }
        let matches = match &self.options.filter {
            Some(filter) if is_wider && rows > 0 && columns <= MAX_COLUMNS => {
                long_list::search(call, table, (rows, columns), filter).await?
            }
            _ => Matches::default(),
        };
        let cells: Vec<Object> = cells.into_iter().map(|(cell, _)| cell).collect();
        let mut read = headers.len();
        let mut tree = self.visit_all(headers, place, false).await?;
        if matches.rows.is_empty() {
            read += cells.len();
            tree.graft(self.visit_all(cells, place, false).await?, 0);
        } else {
            let in_view = try_join_all(cells.into_iter().map(|cell| long_list::row_of(call, table, cell))).await?;
            let wanted: BTreeSet<i32> = in_view.into_iter().flatten().chain(matches.rows).collect();
            read += wanted.len() * columns as usize;
            let each = wanted.into_iter().map(async |row| {
                let cells =
                    try_join_all((0..columns).map(|column| long_list::cell_at(call, table, row, column))).await?;
                let place = Place { fraction: Some(f64::from(row) / f64::from(rows)), ..place.clone() };
                self.visit_all(cells.into_iter().flatten().collect(), &place, false).await
            });
            try_join_all(each).await?.into_iter().for_each(|row| tree.graft(row, 0));
        }
        if !matches.is_complete {
            tree.unread += (count as usize).saturating_sub(read);
            // A table's children are its cells and headers.
            let items = if rows > 0 { rows } else { count };
            let reason = format!(
                "A list has {items} items, and not all were read. Search it by a whole name, or raise timeoutMs."
            );
            tree.gaps.extend(is_wider.then(|| GapKind::ListRows.because(reason)));
        }
        Ok(tree)
    }

    /// Each with its place.
    async fn cells_in_view(&self, table: &Object, place: &Place) -> Result<Vec<(Object, Rect)>> {
        let Some(area) = place.clip else { return Ok(Vec::new()) };
        let mut rows = self.scan(table, Point::new(area.x + area.width.min(40) / 2, area.y + 1), area, true).await?;
        // Qt has no child where the rows' headers are.
        if rows.is_empty()
            && let Some(first) = self.scan(table, Point::new(area.x + 1, area.centre().y), area, false).await?.pop()
            && let Some(shown) = first.intersection(area)
        {
            rows = self.scan(table, Point::new(shown.x + 1, area.y + 1), area, true).await?;
        }
        let Some(last) = rows.last().and_then(|row| row.intersection(area)) else { return Ok(Vec::new()) };
        let columns = self.scan(table, Point::new(area.x + 1, last.centre().y), area, false).await?;
        let places = rows
            .iter()
            .flat_map(|row| columns.iter().map(|column| Rect::new(column.x, row.y, column.width, row.height)));
        let cells = places.map(|bounds| async move {
            let point = bounds.intersection(area).unwrap_or(bounds).centre();
            Ok::<_, model::Error>(table.child_at(&self.call, point).await?.map(|cell| (cell, bounds)))
        });
        cells.collect::<FuturesOrdered<_>>().try_filter_map(async |cell| Ok(cell)).try_collect().await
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
