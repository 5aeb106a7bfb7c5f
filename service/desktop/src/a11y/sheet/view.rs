//! Scrolling a sheet. The value of its bars is the number of rows or columns that are scrolled away.

use atspi::State;
use model::driver::{Authorized, Sheet as _};
use model::{Call, Cell, Result};

use super::panes::Pane;
use super::{Sheet, cell_object, gone};
use crate::a11y::object::Object;
use crate::a11y::office_bar::Bar;

/// Rows of other heights make the first guess miss.
const MAX_GUESSES: usize = 4;

pub(super) struct View<'a> {
    sheet: &'a Sheet,
    bars: Vec<Bar>,
}

impl<'a> View<'a> {
    pub async fn of(call: &Call, sheet: &'a Sheet) -> Result<Self> {
        Ok(Self { sheet, bars: Bar::all_in(call, &sheet.panes.frame).await? })
    }

    /// Scrolls back to where it was when it was found. Returns whether it got there.
    pub async fn restore(&self, call: &Authorized) -> Result<bool> {
        let mut is_back = true;
        for bar in &self.bars {
            is_back &= bar.move_to(call, bar.start).await?;
        }
        Ok(is_back)
    }

    /// Brings `cell` to the middle, along each axis on which it is not in view. Returns whether it then shows.
    pub async fn scroll_to(&self, call: &Authorized, address: Cell) -> Result<bool> {
        let Pane { table, area, .. } = self.sheet.panes.home_of(call, address).await?;
        let area = *area;
        let in_pane = async |cell: Cell| cell_object(call, table, cell).await?.ok_or_else(gone);
        let is_whole = async |cell: &Object, is_vertical: bool| {
            let bounds = cell.bounds(call).await?.filter(|bounds| bounds.overlaps(area));
            Ok::<_, model::Error>(bounds.is_some_and(|bounds| {
                if is_vertical { bounds.bottom() < area.bottom() } else { bounds.right() < area.right() }
            }))
        };
        for _ in 0..MAX_GUESSES {
            let Some(middle) = self.sheet.cell_at(call, area.centre()).await? else { return Ok(false) };
            for bar in self.bars.iter().filter(|bar| bar.runs_along(area)) {
                let (in_line, distance) = if bar.is_vertical {
                    (Cell { row: address.row, ..middle }, i64::from(address.row) - i64::from(middle.row))
                } else {
                    (Cell { column: address.column, ..middle }, i64::from(address.column) - i64::from(middle.column))
                };
                if !is_whole(&in_pane(in_line).await?, bar.is_vertical).await? {
                    bar.move_to(call, (bar.value(call).await? + distance).max(0)).await?;
                }
            }
            if in_pane(address).await?.has(call, State::Showing).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
