//! From the value of a `fill` to what its control takes.

use std::sync::Arc;

use model::driver::Element;
use model::text::{comparable, fold, quote, ranked};
use model::{Code, Error, Field, Result};
use protocol::args::FillValue;

use crate::read::ReadContext;

/// Which of `labels` is `name`: exactly, or else in another case. Two that are as good are `ambiguous`.
pub(super) fn position_of<'a>(name: &str, labels: impl Iterator<Item = &'a str> + Clone) -> Result<Option<usize>> {
    let spellings: [fn(&str) -> String; 3] = [str::to_owned, fold, comparable];
    for spell in spellings {
        let wanted = spell(name);
        let fitting: Vec<_> = labels.clone().enumerate().filter(|(_, label)| spell(label) == wanted).collect();
        match fitting[..] {
            [] => {}
            [(index, _)] => return Ok(Some(index)),
            _ => {
                return Err(Code::Ambiguous
                    .error(format!("{} options are called {}.", fitting.len(), quote(name)))
                    .remedy("Open the list and click the one that you mean, or give a select's option by its value."));
            }
        }
    }
    Ok(None)
}

/// The option with this label, else with this value.
pub(super) fn option_named(field: &Field, name: &str) -> Result<usize> {
    let labels = field.options.iter().map(|(label, ..)| label.as_str());
    let by_value = || field.options.iter().position(|(_, value, _)| value == name && !value.is_empty());
    match position_of(name, labels.clone())?.or_else(by_value) {
        Some(index) if field.options[index].2 => Ok(index),
        Some(_) => Err(disabled_option(name)),
        None => Err(no_such_option(name, labels)),
    }
}

pub(super) fn disabled_option(name: &str) -> Error {
    Code::NotActionable
        .error(format!("The option {} is disabled.", quote(name)))
        .remedy("Choose another option, or first do what enables this one.")
}

/// The labels that `value` gives.
pub(super) fn names(value: &FillValue, control: &dyn Element, takes_several: bool) -> Result<Vec<String>> {
    match value {
        FillValue::Options(names) if takes_several || names.len() == 1 => Ok(names.clone()),
        _ => Ok(vec![scalar(value, control, "one option's label")?]),
    }
}

/// An error about an option would quote its label, so a secret one goes unnamed.
pub(super) fn discreet(read: &ReadContext, option: Arc<dyn Element>) -> Arc<dyn Element> {
    if read.request.enters_a_secret() { option.described_as("the option".into()) } else { option }
}

pub(super) fn no_such_option<'a>(name: &str, labels: impl Iterator<Item = &'a str>) -> Error {
    let nearest = ranked(name, labels, |label| label, 3);
    let list: Vec<_> = nearest.iter().map(|label| quote(label)).collect();
    let error = Code::NoMatch
        .error(format!("There is no option {}.", quote(name)))
        .remedy("Use an option's exact label. Click the control to see its options.")
        .detail("nearest", nearest);
    if list.is_empty() { error } else { error.also(format!("The nearest are: {}.", list.join(", "))) }
}

/// The options that are nearest to a mistyped secret would give it away.
pub(super) fn without_nearest(error: Error) -> Error {
    if error.code == Code::NoMatch && error.details.contains_key("nearest") {
        return Code::NoMatch
            .error("There is no option with the secret value.")
            .remedy("Check that this is the right list, and that the value is an option's label.");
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
