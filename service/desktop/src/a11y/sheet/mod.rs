//! LibreOffice's sheets. Accessibility gives any cell by its address, but only the Name Box selects a block of them.

mod formula_bar;
mod panes;
mod rows;
mod text;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use atspi::{Role, State};
use futures::future::try_join_all;
use model::driver::{self, Authorized};
use model::{Call, Cell, CellRange, Code, Error, Observed, Point, Result};

pub(super) use self::formula_bar::name_the_name_box;
use self::panes::Panes;
pub(super) use self::rows::Header;
pub(super) use self::text::formula_of;
use self::view::View;
use super::object::Object;
use super::reply::Reply;
use super::toolbar_fields::ToolbarFields;
use crate::Screen;

/// Only a spreadsheet has so many cells, or a count that has overflowed.
const MIN_CELLS: i32 = 1 << 24;
/// How far below its window a sheet is, or below its bar the Name Box.
const MAX_DEPTH: usize = 12;

pub(super) fn is_sheet(child_count: i32) -> bool {
    !(0..MIN_CELLS).contains(&child_count)
}

pub(crate) struct Sheet {
    panes: Panes,
    end: Cell,
    screen: Screen,
    window: u32,
    fields: Arc<ToolbarFields>,
}

/// The first object with the role `wanted` that is below `top` in nothing but boxes.
async fn in_boxes(call: &Call, top: &Object, wanted: Role) -> Result<Option<Object>> {
    use Role::*;
    let mut level = vec![top.clone()];
    for _ in 0..MAX_DEPTH {
        let children = try_join_all(level.iter().map(|object| object.children(call))).await?.concat();
        let kinds = try_join_all(children.iter().map(|child| child.role(call))).await?;
        level.clear();
        for (child, kind) in children.into_iter().zip(kinds) {
            if kind.is(&[wanted]) {
                return Ok(Some(child));
            } else if kind.is(&[Panel, Filler, RootPane, ScrollPane, Viewport, ComboBox, DocumentSpreadsheet]) {
                level.push(child);
            }
        }
    }
    Ok(None)
}

async fn address_of(call: &Call, cell: &Object) -> Result<Option<Cell>> {
    Ok(Cell::parse(&cell.name(call).await?))
}

async fn cell_object(call: &Call, table: &Object, cell: Cell) -> Result<Option<Object>> {
    super::long_list::cell_at(call, table, cell.row as i32, cell.column as i32).await
}

async fn end_of(call: &Call, table: &Object) -> Result<Cell> {
    let [rows, columns] = ["Table.NRows", "Table.NColumns"].map(|name| table.property::<i32>(call, name));
    let (rows, columns) = futures::try_join!(rows, columns)?;
    let last = |count: Option<i32>| count.unwrap_or(1).max(1) as u32 - 1;
    Ok(Cell { row: last(rows), column: last(columns) })
}

fn gone() -> Error {
    Code::StaleRef.error("The sheet is no longer there.")
}

impl Sheet {
    pub async fn in_window(
        call: &Call,
        top: &Object,
        screen: Screen,
        window: u32,
        fields: Arc<ToolbarFields>,
    ) -> Result<Option<Self>> {
        let Some(document) = in_boxes(call, top, Role::DocumentSpreadsheet).await? else { return Ok(None) };
        let Some(table) = in_boxes(call, &document, Role::Table).await? else { return Ok(None) };
        Self::of(call, table, screen, window, fields).await
    }

    /// `None` if `table` is no sheet.
    pub async fn of(
        call: &Call,
        table: Object,
        screen: Screen,
        window: u32,
        fields: Arc<ToolbarFields>,
    ) -> Result<Option<Self>> {
        let count = table.property::<i32>(call, "Accessible.ChildCount").await?;
        if !count.is_some_and(is_sheet) {
            return Ok(None);
        }
        let (panes, end) = futures::try_join!(Panes::around(call, &table), end_of(call, &table))?;
        Ok(Some(Self { panes, end, screen, window, fields }))
    }

    /// Any pane will do for what does not depend on the view.
    fn table(&self) -> &Object {
        &self.panes.main().table
    }

    async fn cell(&self, call: &Call, cell: Cell) -> Result<Object> {
        cell_object(call, self.table(), cell).await?.ok_or_else(gone)
    }

    /// The cells that are merged into `cell`, or else just that one.
    async fn span_of(&self, call: &Call, cell: Cell) -> Result<CellRange> {
        let place = (cell.row as i32, cell.column as i32);
        let extent = async |method| {
            self.table().ask::<i32>(call, method, &place).await.map(|count| count.unwrap_or(1).max(1) as u32 - 1)
        };
        let (rows, columns) = futures::try_join!(extent("Table.GetRowExtentAt"), extent("Table.GetColumnExtentAt"))?;
        Ok(CellRange::between(cell, Cell { row: cell.row + rows, column: cell.column + columns }))
    }

    /// It is the only toolbar beside the sheet's frame.
    async fn formula_bar(&self, call: &Call) -> Result<Option<Object>> {
        for sibling in self.panes.frame.parent(call).await?.ok_or_else(gone)?.children(call).await? {
            if sibling.role(call).await?.is(&[Role::ToolBar]) && sibling.has(call, State::Showing).await? {
                return Ok(Some(sibling));
            }
        }
        Ok(None)
    }

    /// The first text of the role `wanted` in the formula bar.
    async fn in_formula_bar(&self, call: &Call, wanted: Role) -> Result<Option<Object>> {
        let Some(bar) = self.formula_bar(call).await? else { return Ok(None) };
        if let Some(found) = in_boxes(call, &bar, wanted).await? {
            return Ok(Some(found));
        }
        for item in bar.children(call).await? {
            if item.role(call).await?.is(&[Role::Panel])
                && let Some(field) = self.fields.on(call, &item).await?
                && let Some(found) = in_boxes(call, &field, wanted).await?
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// A cell's editor is a panel beside the table, with a name such as "Cell D4".
    async fn is_being_edited(&self, call: &Call) -> Result<bool> {
        let is_editor = async |child: Object| {
            let (kind, name) = futures::try_join!(child.role(call), child.name(call))?;
            let has_address = name.split_whitespace().any(|word| Cell::parse(word).is_some());
            Ok::<_, Error>(kind.is(&[Role::Panel]) && has_address && child.has(call, State::MultiLine).await?)
        };
        let children = try_join_all(self.panes.each.iter().map(|pane| pane.document.children(call))).await?.concat();
        Ok(try_join_all(children.into_iter().map(is_editor)).await?.contains(&true))
    }

    /// The Name Box, if it can be used now.
    async fn name_box(&self, call: &Call) -> Result<Object> {
        if let Some(dialog) = self.screen.stack(call).await?.modal_over(self.window) {
            return Err(Code::NotActionable
                .error(format!("The {dialog} blocks the sheet."))
                .remedy("Answer or close that dialog first."));
        }
        if self.is_being_edited(call).await? {
            let error = Code::NotActionable.error("A cell is being edited.");
            return Err(error.remedy("Finish with the key Enter, or cancel with Escape."));
        }
        if self.formula_bar(call).await?.is_none() {
            let error = Code::NotActionable.error("The window hides its formula bar, which has the Name Box.");
            return Err(error.remedy(r#"Show it with invoke_menu and the path ["View", "Formula Bar"]."#));
        }
        self.in_formula_bar(call, Role::Text).await?.ok_or_else(|| {
            Code::NotActionable
                .error("The Name Box is not in the accessibility tree. The window may be older than this service.")
                .remedy("Open the document again. Or click the range's first cell, then shift-click its last.")
        })
    }

    async fn enter(&self, call: &Authorized, name_box: &Object, range: CellRange) -> Result<()> {
        let is_written = name_box.ask(call, "EditableText.SetTextContents", &range.to_string()).await? == Some(true);
        let reply = if is_written { name_box.request(call, "Action.DoAction", &0).await } else { Reply::Refused };
        if matches!(reply, Reply::Answer(true) | Reply::Unanswered(_)) {
            call.note_sent();
        }
        let refusal = || {
            Code::NotActionable
                .error("The Name Box did not accept the address.")
                .remedy("Click the range's first cell, then shift-click its last.")
        };
        reply.value()?.filter(|is_taken| *is_taken).map(drop).ok_or_else(refusal)
    }

    /// The Name Box may hold any text, so the cells themselves have to agree with it.
    async fn selection_by(&self, call: &Call, name_box: &Object) -> Result<Option<CellRange>> {
        let named = name_box.line(call).await?.and_then(|text| CellRange::parse(&text)?.fitted_to(self.end));
        let Some(range) = named else { return Ok(None) };
        let count = self.table().property::<i32>(call, "Selection.NSelectedChildren").await?.unwrap_or_default();
        let is_selected = async |cell: Cell| self.cell(call, cell).await?.has(call, State::Selected).await;
        let span = self.span_of(call, range.first).await?;
        let holds = if range.count() == 1 || range == span {
            // With several blocks selected, the Name Box has only the last.
            count as u64 <= span.count() && self.cell(call, range.first).await?.has(call, State::Focused).await?
        } else {
            (range.count() >= i32::MAX as u64 || count as u64 == range.count())
                && is_selected(range.first).await?
                && is_selected(range.last).await?
        };
        Ok(holds.then_some(range))
    }

    /// Scrolls until `cell` shows. Only one that is too far for the scroll bars is selected to get there.
    pub async fn reveal(&self, call: &Authorized, cell: &Object, extends_selection: bool) -> Result<()> {
        let address = address_of(call, cell).await?.ok_or_else(gone)?;
        let needs_the_selection = extends_selection || !self.screen.0.held.controls().is_empty();
        if View::of(call, self).await?.scroll_to(call, address).await? || needs_the_selection {
            return Ok(());
        }
        self.enter(call, &self.name_box(call).await?, address.into()).await
    }
}

#[async_trait]
impl driver::Sheet for Sheet {
    fn end(&self) -> Cell {
        self.end
    }

    async fn cell_at(&self, call: &Call, point: Point) -> Result<Option<Cell>> {
        self.panes.cell_at(call, point).await
    }

    async fn selection(&self, call: &Call) -> Result<Option<CellRange>> {
        match self.in_formula_bar(call, Role::Text).await? {
            Some(name_box) if !self.is_being_edited(call).await? => self.selection_by(call, &name_box).await,
            _ => Ok(None),
        }
    }

    async fn select(&self, call: &Authorized, range: CellRange) -> Result<()> {
        self.enter(call, &self.name_box(call).await?, range).await
    }

    async fn read(
        &self,
        call: &Authorized,
        range: CellRange,
        formulas: bool,
    ) -> Result<Observed<BTreeMap<Cell, String>>> {
        text::read(call, self, range, formulas).await
    }
}
