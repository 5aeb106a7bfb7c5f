//! From the value of a `fill` to what its control takes.

use model::driver::Element;
use model::text::{fold, quote, ranked};
use model::{Code, Error, Field, Result};
use protocol::args::FillValue;

/// The option with this label, else with this value.
pub(super) fn option_named(field: &Field, name: &str) -> Result<usize> {
    let options = || field.options.iter().enumerate();
    type Fits<'a> = &'a dyn Fn(&(String, String, bool)) -> bool;
    let tiers: [Fits; 3] =
        [&|(label, ..)| label == name, &|(label, ..)| fold(label) == fold(name), &|(_, value, _)| value == name];
    match tiers.iter().find_map(|fits| options().find(|(_, option)| fits(option))) {
        Some((index, (_, _, true))) => Ok(index),
        Some(_) => Err(Code::NotActionable.error(format!("The option {} is disabled.", quote(name)))),
        None => Err(no_such_option(name, options().map(|(_, (label, ..))| label.as_str()))),
    }
}

pub(super) fn no_such_option<'a>(name: &str, labels: impl Iterator<Item = &'a str>) -> Error {
    let nearest = ranked(name, labels, |label| label, 3);
    let list: Vec<_> = nearest.iter().map(|label| quote(label)).collect();
    Code::NoMatch
        .error(format!("There is no option {}. The nearest are: {}.", quote(name), list.join(", ")))
        .detail("nearest", nearest)
}

/// The options that are nearest to a mistyped secret would give it away.
pub(super) fn without_nearest(error: Error) -> Error {
    if error.code == Code::NoMatch && error.details.contains_key("nearest") {
        return Code::NoMatch.error("There is no option with the secret value.");
    }
    error
}

pub(super) fn scalar(value: &FillValue, control: &dyn Element, takes: &str) -> Result<String> {
    match value {
        FillValue::Text(text) => Ok(text.replace("\r\n", "\n")),
        FillValue::Number(number) => Ok(number.to_string()),
        FillValue::Checked(word) => Ok(word.to_string()),
        _ => Err(Error::invalid("value", format!("{control} takes {takes}"))),
    }
}
