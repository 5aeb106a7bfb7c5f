//! A secret that agents enter by name: its value, and who may get it.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::*;
use model::secrets::MIN_CHARACTERS;
use model::text::quote;
use model::{Code, Error, OriginPattern, Result, Secrets, SiteLogin};
use protocol::secrets::{NewSecret, SecretInfo, SecretKind, SecretSource};
use totp_rs::{Builder, Totp};

use crate::rules::{App, BROWSER_CLASS};

const MAX_NAME_BYTES: usize = 100;
/// A shorter value is masked only as a whole word, since it may well be a part of others.
const MIN_CHARS_INSIDE_WORDS: usize = 8;
/// The usual seed of 16 characters.
const MIN_SEED_BYTES: usize = 10;

/// It has no `Debug` and no `Serialize`, so that it can't be logged or stored.
pub struct Secret {
    info: SecretInfo,
    content: Content,
    origins: Vec<OriginPattern>,
    mask: Arc<Secrets>,
}

enum Content {
    Value(String),
    Totp(Totp),
}

impl Secret {
    /// `given` has its file's text as its `value` by now. No refusal quotes a value.
    pub fn new(name: &str, source: SecretSource, given: NewSecret) -> Result<Self> {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        if !is_plain || !(1..=MAX_NAME_BYTES).contains(&name.len()) {
            return Err(Error::invalid("name", "must have 1 to 100 letters, digits, dots, dashes and underscores"));
        }
        let origins = (0..).zip(given.origins.unwrap_or_default()).map(|(index, origin): (usize, _)| {
            origin.parse().map_err(|problem| Error::invalid(&format!("origins[{index}]"), problem))
        });
        let origins: Vec<OriginPattern> = origins.collect::<Result<_>>()?;
        let apps = given.apps.unwrap_or_default();
        check_apps(&apps)?;
        let (kind, content, text) = match (given.value, given.totp) {
            (Some(_), Some(_)) => {
                return Err(Error::invalid("totp", "can't go with value; make a second secret for it"));
            }
            (None, None) => return Err(Error::invalid("value", "is required, unless totp or file is given")),
            (Some(value), None) => {
                check_value(&value, !apps.is_empty())?;
                (SecretKind::Value, Content::Value(value.clone()), value)
            }
            (None, Some(seed)) => {
                let totp = read_seed(&seed).map_err(|problem| Error::invalid("totp", problem))?;
                let seed = totp.secret().to_base32();
                (SecretKind::Totp, Content::Totp(totp), seed)
            }
        };
        if origins.is_empty() && apps.is_empty() {
            return Err(Error::invalid(
                "origins",
                "is required, unless apps is given. They say where the secret may be entered",
            ));
        }
        let is_long = text.chars().count() >= MIN_CHARS_INSIDE_WORDS;
        let mut mask = if is_long { Secrets::matching_inside_words() } else { Secrets::default() };
        mask.add(&text);
        if let Some(username) = &given.username {
            if kind == SecretKind::Totp
                || origins.is_empty()
                || username.contains(|it: char| it == ':' || it.is_control())
            {
                return Err(Error::invalid("username", "needs a value and origins, and must have no colon"));
            }
            mask.add(&BASE64_STANDARD.encode(format!("{username}:{text}")));
        }
        let listed = origins.iter().map(ToString::to_string).collect();
        let info = SecretInfo { name: name.into(), kind, username: given.username, origins: listed, apps, source };
        Ok(Self { info, content, origins, mask: mask.into() })
    }

    pub fn info(&self) -> &SecretInfo {
        &self.info
    }

    pub fn mask(&self) -> Arc<Secrets> {
        self.mask.clone()
    }

    pub fn login(&self) -> Option<SiteLogin> {
        let Content::Value(password) = &self.content else { return None };
        let username = self.info.username.clone()?;
        Some(SiteLogin { origins: self.origins.clone(), username, password: password.clone() })
    }

    /// What to enter at `now`, which counts from 1970.
    pub fn text_at(&self, now: Duration) -> String {
        match &self.content {
            Content::Value(value) => value.clone(),
            Content::Totp(totp) => totp.generate(now.as_secs()).to_string(),
        }
    }

    /// How long the one-time code of `now` still holds.
    pub fn time_left_at(&self, now: Duration) -> Option<Duration> {
        let Content::Totp(totp) = &self.content else { return None };
        Some(Duration::from_secs(totp.next_step(now.as_secs())) - now)
    }

    pub fn check_origin(&self, origin: &str) -> Result<()> {
        if self.origins.iter().any(|pattern| pattern.matches(origin)) {
            return Ok(());
        }
        let place = if origin == "null" { "a document without an origin".into() } else { quote(origin) };
        Err(self.refusal(&place).detail("origin", origin))
    }

    pub fn check_app(&self, app: &App) -> Result<()> {
        if app.is_in(&self.info.apps) {
            return Ok(());
        }
        let name = app.name().unwrap_or_default();
        Err(self.refusal(&format!("the application {}", quote(name))).detail("application", name))
    }

    /// `place` is where it would have gone.
    pub fn refusal(&self, place: &str) -> Error {
        let SecretInfo { name, origins, apps, .. } = &self.info;
        let listed = [&origins[..], apps].concat().join(", ");
        let message = format!("The secret {} was not entered: it is for {listed}, and this is {place}.", quote(name));
        Code::SecretDenied.error(message).detail("secretName", name)
    }
}

fn check_apps(apps: &[String]) -> Result<()> {
    for (index, app) in apps.iter().map(|app| app.trim()).enumerate() {
        let invalid = |problem| Err(Error::invalid(&format!("apps[{index}]"), problem));
        if app.eq_ignore_ascii_case(BROWSER_CLASS) {
            return invalid("can't be the browser, where any page would get it; list origins");
        } else if !(1..=MAX_NAME_BYTES).contains(&app.len()) {
            return invalid("must be a window class, such as Mousepad");
        }
    }
    Ok(())
}

fn check_value(value: &str, is_for_apps: bool) -> Result<()> {
    if value.lines().all(|line| line.trim().chars().count() < MIN_CHARACTERS) {
        return Err(Error::invalid(
            "value",
            format!("must have at least {MIN_CHARACTERS} characters, or it can't be masked"),
        ));
    }
    if is_for_apps && value.contains(char::is_control) {
        return Err(Error::invalid("value", "can't have a line break or a tab with apps, where those move the focus"));
    }
    Ok(())
}

/// Sites show a seed in either case, in groups, and with or without padding.
fn read_seed(given: &str) -> Result<Totp, &'static str> {
    let given = given.trim();
    let address = url::Url::parse(given).ok().filter(|url| url.scheme() == "otpauth");
    if address.as_ref().is_some_and(|url| url.host_str() != Some("totp")) {
        return Err("must begin with otpauth://totp/, since only time-based codes are supported");
    }
    let parameter = |name: &str| Some(address.as_ref()?.query_pairs().find(|(it, _)| it == name)?.1.into_owned());
    let seed = if address.is_some() { parameter("secret").unwrap_or_default() } else { given.into() };
    let seed = seed.replace(|it: char| it.is_whitespace() || "-=".contains(it), "").to_uppercase();
    let seed = totp_rs::Secret::try_from_base32(seed).ok().filter(|seed| seed.as_bytes().len() >= MIN_SEED_BYTES);
    let seed =
        seed.ok_or("must be a seed of at least 16 letters and digits from 2 to 7, or an otpauth://totp/ address")?;
    let digits = parameter("digits").map_or(Some(6), |it| it.parse().ok().filter(|it| (6..=8).contains(it)));
    let period = parameter("period").map_or(Some(30), |it| it.parse().ok().filter(|it| (10..=3600).contains(it)));
    let algorithm = parameter("algorithm").unwrap_or("SHA1".into()).to_uppercase().try_into().ok();
    let builder = Builder::new()
        .with_secret(seed)
        .with_digits(digits.ok_or("must have digits from 6 to 8")?)
        .with_step_duration(period.ok_or("must have a period from 10 to 3600")?)
        .with_algorithm(algorithm.ok_or("must have the algorithm SHA1, SHA256 or SHA512")?);
    // The standard asks for a longer seed than most sites give.
    Ok(builder.build_noncompliant())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// "12345678901234567890", the seed of RFC 6238's examples.
    const SEED: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";

    fn secret(mut fields: Value) -> Result<Secret> {
        fields.as_object_mut().unwrap().entry("origins").or_insert(json!(["https://shop.test"]));
        Secret::new("shop", SecretSource::Admin, serde_json::from_value(fields).unwrap())
    }

    #[test]
    fn codes_are_the_standards() {
        let now = Duration::from_secs(1_111_111_109);
        let grouped = secret(json!({"totp": "gezd gnbv gy3t qojq gezd gnbv gy3t qojq\n"})).unwrap();
        assert_eq!((grouped.text_at(now), grouped.time_left_at(now)), ("081804".into(), Some(Duration::from_secs(1))));
        let address = format!("otpauth://totp/Shop:ann?secret={SEED}&issuer=Other&digits=8&algorithm=sha1");
        assert_eq!(secret(json!({"totp": address})).unwrap().text_at(now), "07081804");
    }

    #[test]
    fn a_refusal_names_the_field_and_never_the_value() {
        for (fields, field) in [
            (json!({}), "value"),
            (json!({"value": "ab"}), "value"),
            (json!({"value": "dummy\n", "apps": ["Mousepad"]}), "value"),
            (json!({"value": "dummy", "totp": SEED}), "totp"),
            (json!({"totp": "dummy-1890-dummy-1890"}), "totp"),
            (json!({"totp": "dummy"}), "totp"),
            (json!({"totp": format!("otpauth://hotp/dummy?secret={SEED}")}), "totp"),
            (json!({"totp": format!("otpauth://totp/dummy?secret={SEED}&period=0")}), "totp"),
            (json!({"totp": SEED, "username": "ann"}), "username"),
            (json!({"value": "dummy", "origins": []}), "origins"),
            (json!({"value": "dummy", "origins": ["https://a.test", "https://ann:dummy@a.test"]}), "origins[1]"),
            (json!({"value": "dummy", "apps": ["Chromium"]}), "apps[0]"),
        ] {
            let error = secret(fields.clone()).err().unwrap();
            assert_eq!(error.details["field"], field, "{fields}");
            assert!(!error.message.contains("dummy") && !error.message.contains(SEED), "{error}");
        }
    }
}
