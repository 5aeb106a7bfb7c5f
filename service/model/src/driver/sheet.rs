//! The sheet that a spreadsheet's window shows.

use std::collections::BTreeMap;

use async_trait::async_trait;

use super::Authorized;
use crate::{Call, Cell, CellRange, Observed, Point, Result};

#[async_trait]
pub trait Sheet: Send + Sync {
    /// Its last cell.
    fn end(&self) -> Cell;

    async fn cell_at(&self, call: &Call, point: Point) -> Result<Option<Cell>>;

    /// The selected cells, or else the cursor's. `None` if that is not one block, or while a cell is being edited.
    async fn selection(&self, call: &Call) -> Result<Option<CellRange>>;

    /// Selects `range`, scrolls to it, and gives the sheet the focus.
    async fn select(&self, call: &Authorized, range: CellRange) -> Result<()>;

    /// The cells of `range` that are not blank, as they are shown, or with `formulas` in place of their results.
    /// It may select them to learn that, and then puts the selection and the view back.
    async fn read(
        &self,
        call: &Authorized,
        range: CellRange,
        formulas: bool,
    ) -> Result<Observed<BTreeMap<Cell, String>>>;
}
