//! Reading the value of a setting.

use std::net::SocketAddr;
use std::path::Path;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction};
use model::Target;
use url::Url;

#[derive(Clone)]
pub(crate) struct Flags(pub Vec<String>);

pub(crate) trait Switch {
    /// On by its bare flag. It also takes a value, since a variable or a key of the file has one.
    fn switch(self) -> Self;
}

impl Switch for Arg {
    fn switch(self) -> Self {
        let with_value = self.action(ArgAction::Set).value_name("BOOL").value_parser(BoolishValueParser::new());
        with_value.num_args(0..=1).default_value("false").default_missing_value("true")
    }
}

pub(crate) fn address(text: &str) -> Result<SocketAddr, String> {
    let text = text.replacen("localhost:", "127.0.0.1:", 1);
    text.parse().map_err(|_| format!("\"{text}\" is not an address and port, such as 127.0.0.1:8722"))
}

pub(crate) fn origin(text: &str) -> Result<String, String> {
    let origin = Url::parse(text.trim())
        .ok()
        .filter(|url| url.has_host() && url.path() == "/")
        .map(|url| url.origin().ascii_serialization());
    origin
        .filter(|origin| !origin.contains([';', '\'']))
        .ok_or(format!("\"{text}\" is not an origin, such as https://ci.example.com"))
}

pub(crate) fn target(text: &str) -> Result<Target, String> {
    let known = [Target::Desktop, Target::Chromium].into_iter().find(|target| target.to_string() == text.trim());
    known.ok_or(format!("\"{text}\" is neither desktop nor chromium"))
}

pub(crate) fn label(text: &str) -> Result<(String, String), String> {
    let pair = text.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()));
    pair.filter(|(name, _)| !name.is_empty()).ok_or(format!("\"{text}\" is not a label such as apps=office"))
}

pub(crate) fn timezone(text: &str) -> Result<String, String> {
    let is_known =
        !text.contains('.') && !text.starts_with('/') && Path::new("/usr/share/zoneinfo").join(text).is_file();
    if is_known {
        Ok(text.into())
    } else {
        Err(format!("\"{text}\" is not a zone of the package tzdata, such as Europe/Berlin"))
    }
}

pub(crate) fn ocr_language(name: &str) -> Result<String, String> {
    let is_plain = name.len() >= 3 && name.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '_');
    if is_plain { Ok(name.into()) } else { Err("expected names such as eng,deu,chi_sim".into()) }
}

pub(crate) fn language(text: &str) -> Result<String, String> {
    let tag = text.replace('_', "-");
    let is_tag =
        tag.split('-').all(|part| (2..=8).contains(&part.len()) && part.chars().all(|it| it.is_ascii_alphanumeric()));
    let has_language = tag.split('-').next().is_some_and(|language| language.len() <= 3);
    if is_tag && has_language { Ok(tag) } else { Err(format!("\"{text}\" is not a language tag, such as de-DE")) }
}

pub(crate) fn flags(text: &str) -> Result<Flags, String> {
    let flags = shlex::split(text).ok_or("it has an unclosed quote")?;
    match flags.iter().find(|flag| !flag.starts_with("--")) {
        Some(stray) => Err(format!("\"{stray}\" is not a flag; quote a value that has spaces")),
        None => Ok(Flags(flags)),
    }
}

pub(crate) fn proxy(text: &str) -> Result<Url, String> {
    let url = Url::parse(&if text.contains("://") { text.into() } else { format!("http://{text}") })
        .map_err(|error| error.to_string())?;
    match url.scheme() {
        "http" | "https" => Ok(url),
        "socks4" | "socks5" if url.username().is_empty() => Ok(url),
        _ => Err("it must be an http or https proxy, or a socks4 or socks5 one without a login".into()),
    }
}
