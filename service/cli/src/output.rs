//! What commands print.

use std::io::{self, ErrorKind, Write};

use serde_json::{Value, json};

use crate::client::Refusal;

/// Text from a page or an application must not steer the terminal.
fn without_control_characters(text: &str) -> String {
    text.replace("\r\n", "\n").replace(|it: char| it.is_control() && it != '\n' && it != '\t', "\u{fffd}")
}

/// A reader that has seen enough, such as `head`, is no failure.
pub(crate) fn print_raw(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

pub(crate) fn print(text: &str) -> io::Result<()> {
    print_raw(&(without_control_characters(text) + "\n"))
}

pub(crate) fn print_json(value: &Value) -> io::Result<()> {
    print_raw(&format!("{value}\n"))
}

pub(crate) fn print_either(as_json: bool, value: &Value, text: &str) -> io::Result<()> {
    if as_json { print_json(value) } else { print(text) }
}

/// Progress and errors go to standard error.
pub(crate) fn print_stderr(text: &str) {
    writeln!(io::stderr(), "{}", without_control_characters(text)).ok();
}

pub(crate) fn error_as_json(error: &anyhow::Error) -> Value {
    match error.downcast_ref::<Refusal>() {
        Some(refusal) => json!(refusal),
        None => json!({"code": "client_error", "message": format!("{error:#}"), "remedy": "", "details": {}}),
    }
}

/// A field as a person reads it: text without quotes, and nothing for null.
pub(crate) fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default();
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{:width$}", cell.replace(['\n', '\t'], " ")));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// To the second, in UTC.
pub(crate) fn short_time(time: &Value) -> String {
    as_text(time).chars().take("2000-01-01T00:00:00".len()).collect::<String>().replace('T', " ")
}

pub(crate) fn table_with_header<const N: usize>(head: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    table(&[head.map(String::from)].into_iter().chain(rows).map(Vec::from).collect::<Vec<_>>())
}

pub(crate) fn joined(list: &Value) -> String {
    items(list).iter().map(as_text).collect::<Vec<_>>().join(",")
}
