//! A spreadsheet's cells by address: reading and selecting ranges, and telling what a drag did to them.

use std::collections::BTreeMap;
use std::time::Duration;

use model::driver::Sheet;
use model::text::quote;
use model::{Cell, CellRange, Code, Error, Key, Keysym, Point, Result, Stack, Target, Window};

use super::paging::{Text, excerpt};
use crate::act::popups::close_popups_in_the_way;
use crate::act::{ActContext, Done, Recipient, Setup, ready};
use crate::read::windows::window_to_read;

/// For an application to show a selection that it has accepted, or to carry out a drop.
const READ_BACK_LIMIT: Duration = Duration::from_secs(1);

/// The request's window and its sheet, with `range` fitted to that.
struct Subject {
    stack: Stack,
    window: Window,
    sheet: Box<dyn Sheet>,
    range: CellRange,
}

async fn subject(act: &mut ActContext<'_>, address: &str) -> Result<Subject> {
    let range = CellRange::parse(address).ok_or_else(|| {
        Error::invalid("range", "must look like B2, A1:C20, A:C or 3:5")
            .remedy("Leave out the sheet's name. To use another sheet, click its tab first.")
    })?;
    ready::surface_in_front(act).await?;
    let limit = act.element_wait(None);
    let mut waiter = act.waiter(limit).await?;
    loop {
        let stack = act.stack().await?;
        let window = stack.owner_of(&window_to_read(act.request, &stack, None)?).clone();
        act.check_rules(Recipient::Window(&stack, &window)).await?;
        if let Some(sheet) = act.services.drivers.desktop.clone().sheet(&act.call, &stack, &window).await? {
            let outside = || {
                Error::invalid(
                    "range",
                    format!("{} is outside the sheet, which ends at {}", quote(address), sheet.end()),
                )
            };
            let range = range.fitted_to(sheet.end()).ok_or_else(outside)?;
            close_popups_in_the_way(act).await?;
            return Ok(Subject { stack, window, sheet, range });
        } else if !waiter.again().await? {
            let error = Code::NoMatch.error(format!("The {window} shows no sheet."));
            return Err(error.remedy("Name a window of LibreOffice Calc."));
        }
    }
}

/// It is an act, since the driver has to select the cells to learn what they show.
pub(super) async fn read_cells(act: &mut ActContext<'_>, address: &str, formulas: bool) -> Result<Done<Text>> {
    let Subject { stack, window, sheet, range } = subject(act, address).await?;
    let call = act.authorize_setup(Setup::Window(&stack, &window)).await?;
    let cells = sheet.read(&call, range, formulas).await?;
    if let Some(gap) = cells.gap {
        act.note(gap);
    }
    let text = tab_separated(&cells.value, range, range.last.column == sheet.end().column);
    Ok(Done::confirmed(Text { text: excerpt(act, &text), if_empty: "(The cells are blank.)" }))
}

/// Blank rows at the end are left out. So are blank columns at the end, if the range `has_whole_rows`.
fn tab_separated(cells: &BTreeMap<Cell, String>, range: CellRange, has_whole_rows: bool) -> String {
    let Some(row) = cells.keys().map(|cell| cell.row).max() else { return String::new() };
    let last_in_use = cells.keys().map(|cell| cell.column).max().filter(|_| has_whole_rows);
    let block = CellRange::between(range.first, Cell { row, column: last_in_use.unwrap_or(range.last.column) });
    let mut text = String::new();
    for cell in block.cells() {
        text.extend(cells.get(&cell).map(|shown| shown.replace(['\t', '\n', '\r'], " ")));
        text.push(if cell.column == block.last.column { '\n' } else { '\t' });
    }
    text.pop();
    text
}

pub(super) async fn select_cells(act: &mut ActContext<'_>, address: &str) -> Result<Done<String>> {
    let Subject { stack, window, sheet, range } = subject(act, address).await?;
    let call = act.authorize(Recipient::Window(&stack, &window)).await?;
    act.deliver(sheet.select(&call, range)).await?;
    act.settle().await;
    let mut waiter = act.waiter(READ_BACK_LIMIT).await?;
    loop {
        match sheet.selection(&act.call).await? {
            Some(now) if now == range => return Ok(Done::confirmed(format!("Selected {range}."))),
            Some(now) if now.contains(range.first) && now.contains(range.last) => {
                return Ok(Done::confirmed(format!("Selected {now}, since {range} has a part of a merged cell.")));
            }
            _ if waiter.again().await? => {}
            _ => {
                let error = Code::NotActionable.error(format!("The sheet did not select {range}."));
                return Err(error.remedy("Check whether the sheet is protected, or the cells are hidden or merged."));
            }
        }
    }
}

/// A drag that starts on selected cells moves them, where any other only selects.
pub(super) struct SheetDrag {
    sheet: Box<dyn Sheet>,
    selected: CellRange,
    is_held: bool,
}

impl SheetDrag {
    /// Call it before the press. `None` if there is no sheet at `point`.
    pub async fn at(act: &mut ActContext<'_>, point: Point) -> Option<Self> {
        if act.target() != Target::Desktop {
            return None;
        }
        let stack = act.stack().await.ok()?;
        let window = stack.at(point)?;
        act.check_rules(Recipient::Window(&stack, window)).await.ok()?;
        let sheet = act.services.drivers.desktop.clone().sheet(&act.call, &stack, window).await.ok()??;
        let selected = sheet.selection(&act.call).await.ok()??;
        Some(Self { sheet, selected, is_held: false })
    }

    /// Call it after the press, since LibreOffice's positions are wrong until the pointer has come.
    pub async fn note_press(&mut self, act: &ActContext<'_>, point: Point) {
        let cell = self.sheet.cell_at(&act.call, point).await.ok().flatten();
        self.is_held = cell.is_some_and(|cell| self.selected.contains(cell));
    }

    /// A sentence on what the drag has done, if it has done something.
    pub async fn outcome(self, act: &mut ActContext<'_>, keys: &[Key]) -> Option<String> {
        let before = self.selected;
        act.settle().await;
        let mut waiter = act.waiter(READ_BACK_LIMIT).await.ok()?;
        loop {
            match self.sheet.selection(&act.call).await.ok()?.filter(|now| *now != before) {
                Some(now) if self.is_held && now.shape() == before.shape() => {
                    let verb = if keys.contains(&Key(Keysym::Control_L)) { "copied" } else { "moved" };
                    return Some(format!(
                        "It began on the selected cells, so it {verb} {before} to {now}. ctrl+z undoes that."
                    ));
                }
                Some(now) => return Some(format!("{now} is now selected.")),
                None if self.is_held && waiter.again().await.ok()? => {}
                None => return self.is_held.then(|| format!("{before} is still selected, and has not moved.")),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blank_cells_keep_their_place() {
        let cells = [("B2", "a\tb"), ("C4", "7")].map(|(cell, text)| (Cell::parse(cell).unwrap(), text.into())).into();
        let range = CellRange::parse("A1:D9").unwrap();
        assert_eq!(tab_separated(&cells, range, false), "\t\t\t\n\ta b\t\t\n\t\t\t\n\t\t7\t");
        assert_eq!(tab_separated(&cells, range, true), "\t\t\n\ta b\t\n\t\t\n\t\t7");
    }
}
