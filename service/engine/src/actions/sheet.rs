//! A spreadsheet's cells by address: reading and selecting ranges.

use model::{Code, Result};

use super::paging::Text;
use crate::act::{ActContext, Done};
use crate::read::ReadContext;

pub(super) async fn read_cells(_: &mut ReadContext<'_>, _range: &str, _formulas: bool) -> Result<Text> {
    Err(Code::Unsupported.error("Ranges can't be read yet."))
}

pub(super) async fn select_cells(_: &mut ActContext<'_>, _range: &str) -> Result<Done<String>> {
    Err(Code::Unsupported.error("Ranges can't be selected yet."))
}
