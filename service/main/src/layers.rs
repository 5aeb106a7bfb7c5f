//! Variables and the settings file. Each becomes the flag that it stands for, so one parser reads all three.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, CommandFactory, Parser};
use model::text::offer_near;

use crate::Cli;

const PREFIX: &str = "DESKHAND_";
/// For `serve`. A gateway runs from the same image, and nobody meant these for it.
const SET_BY_THE_IMAGE: [&str; 6] = ["DATA", "USER", "DEDICATED", "TEMP", "TEMPLATE", "HOOKS"];

/// Also returns the `DESKHAND_*` variables that are no settings.
pub(crate) fn parse(mut arguments: Vec<OsString>) -> anyhow::Result<(Cli, Vec<String>)> {
    let command = Cli::command();
    let given = command.clone().get_matches_from(&arguments);
    let (name, flags) = given.subcommand().context("no command")?;
    let settings_of =
        |name| Vec::from_iter(command.find_subcommand(name).into_iter().flat_map(|it| it.get_arguments()));
    let settings: Vec<&Arg> = settings_of(name);
    // A client's flags are no settings.
    if settings.iter().all(|setting| setting.get_id() != "config") {
        return Ok((Cli::parse_from(arguments), Vec::new()));
    }
    let is_flag = |setting: &Arg| flags.value_source(setting.get_id().as_str()) == Some(ValueSource::CommandLine);
    if let Some(secret) = settings.iter().find(|setting| setting.is_hide_set() && is_flag(setting)) {
        bail!(
            "--{0}: every user can read a command line. Use --{0}-file or {1}",
            secret.get_long().unwrap_or_default(),
            variable_of(secret)
        );
    }

    let config =
        flags.try_get_one::<PathBuf>("config").ok().flatten().cloned().or(variable("DESKHAND_CONFIG").map(Into::into));
    // `token` reads a few keys of the service's file.
    let keys = settings_of(if name == "token" { "serve" } else { name });
    let mut file = config.map(|path| read_file(path, &keys)).transpose()?.unwrap_or_default();
    for setting in settings.iter().filter(|setting| !is_flag(setting)) {
        let (source, values) = match (variable(&variable_of(setting)), file.remove(setting.get_id().as_str())) {
            (Some(value), _) => (variable_of(setting), items_of(value, setting)),
            (None, Some(value)) => (format!("{} in the settings file", setting.get_id()), texts_of(value, setting)?),
            (None, None) => continue,
        };
        let layer = values
            .into_iter()
            .map(|value| OsString::from_iter([format!("--{}=", setting.get_long().unwrap_or_default()).into(), value]));
        let layer: Vec<_> = layer.collect();
        command.clone().try_get_matches_from([&arguments[..1], &[name.into()], &layer].concat()).map_err(|error| {
            let cause = std::error::Error::source(&error).map(ToString::to_string);
            let whole = error.to_string();
            anyhow!(
                "{source}: {}",
                cause.unwrap_or_else(|| whole.split("\n\n").next().unwrap_or_default().replace("error: ", ""))
            )
        })?;
        arguments.extend(layer);
    }

    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let is_known = |name: &String| {
        cli::VARIABLES.contains(&name.as_str())
            || SET_BY_THE_IMAGE.contains(&&name[PREFIX.len()..])
            || settings.iter().any(|setting| variable_of(setting) == *name)
    };
    Ok((Cli::parse_from(arguments), names.filter(|name| name.starts_with(PREFIX) && !is_known(name)).collect()))
}

/// Whether a settings file sets something that may not stand on a command line.
pub(crate) fn holds_a_secret(config: &Path) -> bool {
    let file: toml::Table = std::fs::read_to_string(config).ok().and_then(|text| text.parse().ok()).unwrap_or_default();
    let command = Cli::command();
    let mut settings = command.get_subcommands().flat_map(|it| it.get_arguments());
    settings.any(|setting| setting.is_hide_set() && file.contains_key(setting.get_id().as_str()))
}

fn variable_of(setting: &Arg) -> String {
    format!("{PREFIX}{}", setting.get_id().as_str().to_uppercase())
}

/// Compose passes a variable that is not set as an empty one, and a file saved on Windows leaves a carriage return.
fn variable(name: &str) -> Option<OsString> {
    let value = std::env::var_os(name)?;
    Some(OsStr::from_bytes(value.as_bytes().trim_ascii()).to_owned()).filter(|value| !value.is_empty())
}

/// A list may have spaces after its commas, and a comma at its end.
fn items_of(value: OsString, setting: &Arg) -> Vec<OsString> {
    if setting.get_value_delimiter().is_none() {
        return vec![value];
    }
    let items = value.as_bytes().split(|byte| *byte == b',').map(<[u8]>::trim_ascii);
    items.filter(|item| !item.is_empty()).map(|item| OsStr::from_bytes(item).into()).collect()
}

fn read_file(path: PathBuf, settings: &[&Arg]) -> anyhow::Result<toml::Table> {
    let text = std::fs::read_to_string(&path).with_context(|| format!("config: {}", path.display()))?;
    // The parser's own report quotes the line, which may hold a token.
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
        anyhow!("{}, line {line}: {}", path.display(), error.message())
    })?;
    let keys = || settings.iter().map(|setting| setting.get_id().as_str()).filter(|key| *key != "config");
    if let Some(unknown) = table.keys().find(|key| keys().all(|known| known != *key)) {
        bail!("{}: unknown key \"{unknown}\".{}", path.display(), offer_near(unknown, keys()));
    }
    Ok(table)
}

fn texts_of(value: toml::Value, setting: &Arg) -> anyhow::Result<Vec<OsString>> {
    match value {
        toml::Value::String(text) => Ok(items_of(text.into(), setting)),
        toml::Value::Array(items) if matches!(setting.get_action(), ArgAction::Append) => {
            Ok(items.into_iter().map(|item| texts_of(item, setting)).collect::<anyhow::Result<Vec<_>>>()?.concat())
        }
        toml::Value::Array(_) | toml::Value::Table(_) => {
            bail!("{} in the settings file: it takes a single value", setting.get_id())
        }
        scalar => Ok(vec![scalar.to_string().into()]),
    }
}
