//! Scrolling a sheet. Its bars take no value, only steps of a line or a page.

use atspi::{Role, State};
use model::driver::{Authorized, Sheet as _};
use model::{Call, Cell, Result};

use super::Sheet;
use crate::a11y::object::Object;

const MAX_STEPS: usize = 200;
/// Rows of other heights make the first guess miss.
const MAX_GUESSES: usize = 4;
/// The indexes of a bar's actions, backward and forward.
const BY_LINE: [i32; 2] = [0, 1];
const BY_PAGE: [i32; 2] = [2, 3];

/// Its value is the number of rows or columns that are scrolled away.
struct Bar {
    object: Object,
    is_vertical: bool,
    /// Its value when it was found.
    start: i64,
}

pub(super) struct View<'a> {
    sheet: &'a Sheet,
    bars: Vec<Bar>,
}

async fn value_of(call: &Call, bar: &Object) -> Result<i64> {
    Ok(bar.property::<f64>(call, "Value.CurrentValue").await?.unwrap_or_default() as i64)
}

impl Bar {
    /// Pages until it would pass `wanted`, and then goes by lines. Returns whether it came that far.
    async fn move_to(&self, call: &Authorized, wanted: i64) -> Result<bool> {
        let mut now = value_of(call, &self.object).await?;
        for actions in [BY_PAGE, BY_LINE] {
            let direction = (wanted - now).signum();
            let mut step = 1;
            for _ in 0..MAX_STEPS {
                if (wanted - now) * direction < step {
                    break;
                }
                self.object.ask::<bool>(call, "Action.DoAction", &actions[usize::from(direction > 0)]).await?;
                let before = std::mem::replace(&mut now, value_of(call, &self.object).await?);
                step = (now - before).abs();
                if step == 0 || (wanted - now).abs() > step * MAX_STEPS as i64 {
                    return Ok(false);
                }
            }
        }
        Ok(now == wanted)
    }
}

impl<'a> View<'a> {
    pub async fn of(call: &Call, sheet: &'a Sheet) -> Result<Self> {
        let mut bars = Vec::new();
        for object in sheet.pane.children(call).await? {
            if object.role(call).await?.is(&[Role::ScrollBar]) && object.has(call, State::Showing).await? {
                let (is_vertical, start) =
                    futures::try_join!(object.has(call, State::Vertical), value_of(call, &object))?;
                bars.push(Bar { object, is_vertical, start });
            }
        }
        Ok(Self { sheet, bars })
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
    pub async fn scroll_to(&self, call: &Authorized, cell: &Object, address: Cell) -> Result<bool> {
        let Some(area) = self.sheet.table.bounds(call).await? else { return Ok(false) };
        let is_whole = async |cell: &Object, is_vertical: bool| {
            let bounds = cell.bounds(call).await?.filter(|bounds| bounds.overlaps(area));
            Ok::<_, model::Error>(bounds.is_some_and(|bounds| {
                if is_vertical { bounds.bottom() < area.bottom() } else { bounds.right() < area.right() }
            }))
        };
        for _ in 0..MAX_GUESSES {
            let Some(middle) = self.sheet.cell_at(call, area.centre()).await? else { return Ok(false) };
            for bar in &self.bars {
                let (in_line, distance) = if bar.is_vertical {
                    (Cell { row: address.row, ..middle }, i64::from(address.row) - i64::from(middle.row))
                } else {
                    (Cell { column: address.column, ..middle }, i64::from(address.column) - i64::from(middle.column))
                };
                if !is_whole(&self.sheet.cell(call, in_line).await?, bar.is_vertical).await? {
                    bar.move_to(call, (value_of(call, &bar.object).await? + distance).max(0)).await?;
                }
            }
            if cell.has(call, State::Showing).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
