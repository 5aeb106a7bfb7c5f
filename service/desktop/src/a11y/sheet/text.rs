//! Reading a block of cells.
//!
//! Accessibility gives a number without its format, an error as a blank, and a formula only up to its first `:` or `;`.
//! So the cells are selected and read from X's primary selection, and a formula that is cut from the formula line.

use std::collections::BTreeMap;
use std::time::Duration;

use atspi::{Role, State};
use futures::future::try_join_all;
use model::driver::Authorized;
use model::{Call, Cell, CellRange, Code, Error, Observed, Result};

use super::view::View;
use super::{Sheet, gone};
use crate::a11y::native::FRAME;
use crate::a11y::object::Object;

/// Each takes a few calls.
const MAX_SINGLE_READS: usize = 10_000;
/// LibreOffice looks at each, blank or not. This is 32 whole columns.
const MAX_SELECTED_CELLS: u64 = 1 << 25;
const OFFER_LIMIT: Duration = Duration::from_secs(1);
const RESTORE_LIMIT: Duration = Duration::from_secs(5);
const MAX_NAMED_CELLS: usize = 10;

type Cells = BTreeMap<Cell, String>;

/// What accessibility tells of a cell's formula.
pub(in crate::a11y) struct Formula {
    pub text: String,
    pub is_cut: bool,
}

pub(in crate::a11y) async fn formula_of(call: &Call, cell: &Object) -> Result<Option<Formula>> {
    Ok(cell.attributes(call).await?.remove("Formula").filter(|it| !it.is_empty()).map(|it| unescaped(&it)))
}

/// It is cut just after the backslash that was to escape a `:` or `;`.
fn unescaped(attribute: &str) -> Formula {
    let mut formula = Formula { text: "=".into(), is_cut: false };
    let mut characters = attribute.trim_start_matches('=').chars();
    while let Some(character) = characters.next() {
        let meant = if character == '\\' { characters.next() } else { Some(character) };
        formula.is_cut = meant.is_none();
        formula.text.extend(meant);
    }
    formula
}

/// SYLK says which cells are in use, counted from `origin`. The text has those as shown, without blank margins.
fn combine(origin: Cell, sylk: &str, text: &str) -> Option<Cells> {
    let place = |record: &str| {
        let mut fields = record.strip_prefix("C;")?.split(';');
        let mut number = |name| fields.next()?.strip_prefix(name)?.parse::<u32>().ok()?.checked_sub(1);
        let (column, row) = (number('X')?, number('Y')?);
        Some(Cell { row: origin.row.checked_add(row)?, column: origin.column.checked_add(column)? })
    };
    let used: Vec<Cell> = sylk.lines().filter_map(place).collect();
    let (Some(top), Some(bottom)) = (used.first(), used.last()) else { return Some(Cells::new()) };
    let left = used.iter().map(|cell| cell.column).min()?;
    let right = used.iter().map(|cell| cell.column).max()?;
    let lines = text.strip_suffix('\n').unwrap_or(text).split('\n');
    let rows: Vec<Vec<&str>> = lines.map(|line| line.split('\t').collect()).collect();
    let (height, width) = (bottom.row.checked_sub(top.row)? as usize + 1, (right - left) as usize + 1);
    if rows.len() != height || rows.iter().any(|row| row.len() != width) {
        return None;
    }
    let shown = |cell: &Cell| rows.get(cell.row.checked_sub(top.row)? as usize)?.get((cell.column - left) as usize);
    used.iter().map(|cell| Some((*cell, shown(cell)?.to_string()))).collect()
}

fn too_many(count: u64, limit: u64) -> Error {
    Code::TooLarge
        .error(format!("range: it has {count} cells to read, and the limit is {limit}."))
        .remedy("Read it as several smaller ranges.")
        .detail("field", "range")
}

pub(super) async fn read(
    call: &Authorized,
    sheet: &Sheet,
    range: CellRange,
    formulas: bool,
) -> Result<Observed<Cells>> {
    if range.count() > MAX_SELECTED_CELLS {
        return Err(too_many(range.count(), MAX_SELECTED_CELLS));
    }
    let name_box = match sheet.name_box(call).await {
        Err(error) if error.code == Code::NotActionable => {
            return read_singly(call, sheet, range, formulas, &error.message).await;
        }
        name_box => name_box?,
    };
    let Some(before) = Before::of(call, sheet, &name_box).await? else {
        return read_singly(call, sheet, range, formulas, "What is selected could not have been put back.").await;
    };
    let outcome = async {
        let Some(mut cells) = read_as_shown(call, sheet, &name_box, range).await? else { return Ok(None) };
        if formulas {
            put_in_formulas(call, sheet, &mut cells).await?;
        }
        Ok::<_, Error>(Some(cells))
    };
    let outcome = outcome.await;
    let is_in_place = before.restore(&call.for_cleanup(RESTORE_LIMIT), sheet, &name_box).await;
    match outcome? {
        Some(value) => Ok(Observed { value, gap: (!is_in_place?).then(|| "The sheet has scrolled a little.".into()) }),
        None => {
            read_singly(
                call,
                sheet,
                range,
                formulas,
                "LibreOffice offers no copy while a filter hides rows or a shape is selected.",
            )
            .await
        }
    }
}

/// What a read has to put back.
struct Before<'a> {
    selection: CellRange,
    cursor: Object,
    view: View<'a>,
}

impl<'a> Before<'a> {
    /// `None` unless one block is selected, with the cursor in a corner.
    async fn of(call: &Call, sheet: &'a Sheet, name_box: &Object) -> Result<Option<Self>> {
        let Some(selection) = sheet.selection_by(call, name_box).await? else { return Ok(None) };
        let CellRange { first, last } = selection;
        for corner in [first, last, Cell { row: last.row, ..first }, Cell { row: first.row, ..last }] {
            let cursor = sheet.cell(call, corner).await?;
            if cursor.has(call, State::Focused).await? {
                return Ok(Some(Self { selection, cursor, view: View::of(call, sheet).await? }));
            }
        }
        Ok(None)
    }

    /// Returns whether the view is where it was, too.
    async fn restore(&self, call: &Authorized, sheet: &Sheet, name_box: &Object) -> Result<bool> {
        sheet.enter(call, name_box, self.selection).await?;
        self.cursor.ask::<bool>(call, "Component.GrabFocus", &()).await?;
        self.view.restore(call).await
    }
}

/// `None` if the application does not offer them.
async fn read_as_shown(call: &Authorized, sheet: &Sheet, name_box: &Object, range: CellRange) -> Result<Option<Cells>> {
    // One cell alone would only get the cursor.
    let neighbour = Cell { column: range.first.column ^ 1, ..range.first };
    let block = if range.count() == 1 { CellRange::between(range.first, neighbour) } else { range };
    let clipboard = &sheet.screen.0.clipboard;
    sheet.enter(call, name_box, block.first.into()).await?;
    sheet.screen.catch_up(call).await?;
    clipboard.clear_primary(call).await?;
    sheet.screen.catch_up(call).await?;
    sheet.enter(call, name_box, block).await?;
    // It takes in all of a merged cell.
    let Some(selected) = sheet.selection_by(call, name_box).await? else { return Ok(None) };
    let soon = call.within(OFFER_LIMIT);
    loop {
        sheet.screen.catch_up(call).await?;
        if let Some((sylk, text)) = clipboard.read_selected_cells(call).await? {
            let cells = combine(selected.first, &sylk, &text);
            return Ok(cells.map(|cells| cells.into_iter().filter(|(cell, _)| range.contains(*cell)).collect()));
        } else if soon.pause(FRAME).await.is_err() {
            return Ok(None);
        }
    }
}

async fn put_in_formulas(call: &Authorized, sheet: &Sheet, cells: &mut Cells) -> Result<()> {
    if cells.len() > MAX_SINGLE_READS {
        return Err(too_many(cells.len() as u64, MAX_SINGLE_READS as u64));
    }
    let each = cells.keys().map(async |cell| formula_of(call, &sheet.cell(call, *cell).await?).await);
    let formulas = try_join_all(each).await?;
    let line = sheet.in_formula_bar(call, Role::Paragraph).await?.ok_or_else(gone)?;
    let editor = line.parent(call).await?.ok_or_else(gone)?;
    for ((cell, text), formula) in cells.iter_mut().zip(formulas) {
        let Some(Formula { text: start, is_cut }) = formula else { continue };
        if !is_cut {
            *text = start;
            continue;
        }
        sheet.cell(call, *cell).await?.ask::<bool>(call, "Component.GrabFocus", &()).await?;
        let lines = try_join_all(editor.children(call).await?.iter().map(|line| line.line(call))).await?;
        *text = lines.into_iter().flatten().collect::<Vec<_>>().join("\n");
        // An array's formula is in braces.
        if !text.trim_start_matches('{').starts_with(&start) {
            return Err(Code::NotActionable
                .error(format!("The formula line does not show the formula of {cell}."))
                .remedy("Try again, or select the cell with select_cells and take a screenshot."));
        }
    }
    Ok(())
}

/// Through accessibility alone, which changes nothing. `cause` is a sentence that says why.
async fn read_singly(
    call: &Call,
    sheet: &Sheet,
    range: CellRange,
    formulas: bool,
    cause: &str,
) -> Result<Observed<Cells>> {
    if range.count() > MAX_SINGLE_READS as u64 {
        return Err(too_many(range.count(), MAX_SINGLE_READS as u64).also(cause));
    }
    let each = range.cells().map(async |cell| {
        let object = sheet.cell(call, cell).await?;
        let (text, formula) = futures::try_join!(object.line(call), formula_of(call, &object))?;
        let text = text.unwrap_or_default();
        Ok::<_, Error>(match formula {
            Some(Formula { text, is_cut }) if formulas => (cell, text + if is_cut { "…" } else { "" }, is_cut),
            formula => (cell, text.clone(), formula.is_some() && text.is_empty()),
        })
    });
    let cells = try_join_all(each).await?;
    let doubtful: Vec<_> =
        cells.iter().filter(|(.., is_doubtful)| *is_doubtful).map(|(cell, ..)| cell.to_string()).collect();
    let mut gap = format!("{cause} So numbers may lack their format.");
    if !doubtful.is_empty() {
        let what = if formulas { "These formulas are cut short" } else { "These blanks may be errors" };
        let more = if doubtful.len() > MAX_NAMED_CELLS { ", and more" } else { "" };
        gap += &format!(" {what}: {}{more}.", doubtful[..doubtful.len().min(MAX_NAMED_CELLS)].join(", "));
    }
    let value = cells.into_iter().filter(|(_, text, _)| !text.is_empty()).map(|(cell, text, _)| (cell, text)).collect();
    Ok(Observed { value, gap: Some(gap) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shown_text_is_placed_by_the_cells_in_use() {
        let origin = Cell::parse("D18").unwrap();
        let sylk = "ID;PCALCOOO32\nC;X3;Y2;K7\nC;X2;Y4;K\"C;;X9\"\nE\n";
        let cells = combine(origin, sylk, "\t$7.00\n\t\nC;X9\t\n").unwrap();
        let cells: Vec<_> = cells.iter().map(|(cell, text)| format!("{cell} {text}")).collect();
        assert_eq!(cells, ["F19 $7.00", "E21 C;X9"]);
        assert_eq!(combine(origin, sylk, "\t$7.00\nC;X9\t\n"), None);
        assert_eq!(combine(origin, "ID;PCALCOOO32\nE\n", ""), Some(Cells::new()));
    }

    #[test]
    fn a_formula_that_ends_in_half_an_escape_is_cut() {
        for (attribute, text, is_cut) in
            [(r"SUM(A2\", "=SUM(A2", true), (r#"IF(A1\=1\,"\\")"#, r#"=IF(A1=1,"\")"#, false)]
        {
            let formula = unescaped(attribute);
            assert_eq!((formula.text.as_str(), formula.is_cut), (text, is_cut));
        }
    }
}
