//! Frozen rows and columns, or a split, divide a sheet's view into up to four panes. Each is a table with all the cells.

use atspi::Role;
use futures::future::try_join_all;
use model::{Call, Cell, CellRange, Error, Point, Rect, Result};

use super::{address_of, gone};
use crate::a11y::object::Object;

pub(super) struct Pane {
    pub document: Object,
    pub table: Object,
    pub area: Rect,
}

pub(super) struct Panes {
    /// It holds them, the headers and the scroll bars.
    pub frame: Object,
    /// In reading order, and never empty.
    pub each: Vec<Pane>,
}

impl Panes {
    /// All of the view that `table` is a pane of.
    pub async fn around(call: &Call, table: &Object) -> Result<Self> {
        let frame = table.parent(call).await?.ok_or_else(gone)?.parent(call).await?.ok_or_else(gone)?;
        let each = frame.children(call).await?.into_iter().map(async |document| {
            if !document.role(call).await?.is(&[Role::DocumentSpreadsheet]) {
                return Ok(None);
            }
            let Some(table) = super::in_boxes(call, &document, Role::Table).await? else { return Ok(None) };
            Ok::<_, Error>(table.bounds(call).await?.map(|area| Pane { document, table, area }))
        });
        let mut each: Vec<Pane> = try_join_all(each).await?.into_iter().flatten().collect();
        each.sort_by_key(|pane| (pane.area.y, pane.area.x));
        if each.is_empty() { Err(gone()) } else { Ok(Self { frame, each }) }
    }

    /// The one at the top left, which is frozen both ways if there are four.
    pub fn corner(&self) -> &Pane {
        &self.each[0]
    }

    /// The one that scrolls both ways.
    pub fn main(&self) -> &Pane {
        &self.each[self.each.len() - 1]
    }

    pub async fn cell_at(&self, call: &Call, point: Point) -> Result<Option<Cell>> {
        let Some(pane) = self.each.iter().find(|pane| pane.area.contains(point)) else { return Ok(None) };
        match pane.table.child_at(call, point).await? {
            Some(cell) => address_of(call, &cell).await,
            None => Ok(None),
        }
    }

    /// The one that shows `cell`, or would once it is scrolled.
    pub async fn home_of(&self, call: &Call, cell: Cell) -> Result<&Pane> {
        let (corner, main) = (self.corner().area, self.main().area);
        if corner == main {
            return Ok(self.main());
        }
        let ends = [Point::new(corner.x + 1, corner.y + 1), Point::new(corner.right() - 2, corner.bottom() - 2)];
        let (first, last) = futures::try_join!(self.cell_at(call, ends[0]), self.cell_at(call, ends[1]))?;
        let CellRange { first, last } = CellRange::between(first.ok_or_else(gone)?, last.ok_or_else(gone)?);
        let x = if (first.column..=last.column).contains(&cell.column) { corner.x } else { main.x };
        let y = if (first.row..=last.row).contains(&cell.row) { corner.y } else { main.y };
        Ok(self.each.iter().find(|pane| (pane.area.x, pane.area.y) == (x, y)).unwrap_or(self.main()))
    }
}
