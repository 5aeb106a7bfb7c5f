//! Addresses of a spreadsheet's cells.

use std::fmt;

/// Both count from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell {
    pub row: u32,
    pub column: u32,
}

/// A block of cells. Whole columns or rows end at `u32::MAX`, until they are fitted to a sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellRange {
    pub first: Cell,
    pub last: Cell,
}

impl Cell {
    /// Such as `B2` or `$b$2`.
    pub fn parse(address: &str) -> Option<Self> {
        let address = address.replace('$', "");
        let (letters, digits) = address.split_at(address.find(|it: char| it.is_ascii_digit())?);
        Some(Self { row: Self::parse_row(digits)?, column: Self::parse_column(letters)? })
    }

    pub fn parse_row(digits: &str) -> Option<u32> {
        digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+'))?.checked_sub(1)
    }

    pub fn parse_column(letters: &str) -> Option<u32> {
        let add = |number: u32, letter: u8| {
            let place = letter.is_ascii_alphabetic().then(|| letter.to_ascii_uppercase() - b'A' + 1)?;
            number.checked_mul(26)?.checked_add(place.into())
        };
        letters.bytes().try_fold(0, add)?.checked_sub(1)
    }

    pub fn column_name(self) -> String {
        let places = std::iter::successors(Some(self.column), |column| (column / 26).checked_sub(1));
        let letters: Vec<char> = places.map(|place| char::from(b'A' + (place % 26) as u8)).collect();
        letters.into_iter().rev().collect()
    }

    pub fn row_name(self) -> String {
        (u64::from(self.row) + 1).to_string()
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.column_name(), self.row_name())
    }
}

impl CellRange {
    /// Such as `B2`, `A1:C20`, `A:C` or `3:5`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.replace(['$', ' '], "");
        let Some((one, other)) = text.split_once(':') else { return Cell::parse(&text).map(Self::from) };
        let corners = Cell::parse(one).zip(Cell::parse(other));
        let columns = || {
            let (one, other) = Cell::parse_column(one).zip(Cell::parse_column(other))?;
            Some((Cell { row: 0, column: one }, Cell { row: u32::MAX, column: other }))
        };
        let rows = || {
            let (one, other) = Cell::parse_row(one).zip(Cell::parse_row(other))?;
            Some((Cell { row: one, column: 0 }, Cell { row: other, column: u32::MAX }))
        };
        corners.or_else(columns).or_else(rows).map(|(one, other)| Self::between(one, other))
    }

    pub fn between(one: Cell, other: Cell) -> Self {
        Self {
            first: Cell { row: one.row.min(other.row), column: one.column.min(other.column) },
            last: Cell { row: one.row.max(other.row), column: one.column.max(other.column) },
        }
    }

    /// The same on a sheet that ends at `end`. `None` if it names a row or a column that the sheet lacks.
    pub fn fitted_to(self, end: Cell) -> Option<Self> {
        let fit = |own: u32, end: u32| if own == u32::MAX { Some(end) } else { (own <= end).then_some(own) };
        let last = Cell { row: fit(self.last.row, end.row)?, column: fit(self.last.column, end.column)? };
        Some(Self { last, ..self }).filter(|range| range.contains(self.first))
    }

    pub fn contains(self, cell: Cell) -> bool {
        (self.first.row..=self.last.row).contains(&cell.row)
            && (self.first.column..=self.last.column).contains(&cell.column)
    }

    /// How many rows, and how many columns.
    pub fn shape(self) -> (u64, u64) {
        (u64::from(self.last.row - self.first.row) + 1, u64::from(self.last.column - self.first.column) + 1)
    }

    pub fn count(self) -> u64 {
        let (rows, columns) = self.shape();
        rows.saturating_mul(columns)
    }

    /// Row by row.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        let Self { first, last } = self;
        (first.row..=last.row).flat_map(move |row| (first.column..=last.column).map(move |column| Cell { row, column }))
    }
}

impl From<Cell> for CellRange {
    fn from(cell: Cell) -> Self {
        Self { first: cell, last: cell }
    }
}

impl fmt::Display for CellRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == self.last { self.first.fmt(f) } else { write!(f, "{}:{}", self.first, self.last) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_read_in_any_spelling_and_fitted_to_the_sheet() {
        let end = Cell::parse("AMJ1000").unwrap();
        for (text, expected) in [
            ("b2", Some("B2")),
            ("$C$20:$A$1", Some("A1:C20")),
            ("Z1 : AA2", Some("Z1:AA2")),
            ("B:C", Some("B1:C1000")),
            ("3:3", Some("A3:AMJ3")),
            ("AMK1", None),
            ("A1001", None),
            ("A0", None),
            ("A1:B", None),
            ("Sheet1.A1", None),
            ("total", None),
            ("ZZZZZZZZ1", None),
            (":", None),
        ] {
            let range = CellRange::parse(text).and_then(|range| range.fitted_to(end));
            assert_eq!(range.map(|range| range.to_string()).as_deref(), expected, "{text}");
        }
    }
}
