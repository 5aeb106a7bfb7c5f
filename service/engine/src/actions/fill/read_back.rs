//! Reading a control once things have settled, and judging whether it has taken the value.

use std::time::Duration;

use model::text::quote;
use model::{Code, Error, MASK, Receiver, Result};
use serde_json::Value;

use super::Control;
use super::spelling::is_same_value;
use crate::act::{ActContext, Done};
use crate::read::{Output, ReadContext};
use crate::reply::Reply;

/// How long an application has to show the value, since some set it a moment later.
const READ_BACK_LIMIT: Duration = Duration::from_millis(400);
/// A browser passes its pages' changes on to accessibility in batches.
const WEB_PAGE_LIMIT: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    Exact,
    Reformatted,
    /// Completes "The value was not accepted: …".
    Refused(&'static str),
}

/// What the control holds afterwards, as a reply may show it.
pub(in crate::actions) struct ReadBack(pub Value);

impl Output for ReadBack {
    fn write(self, reply: &mut Reply) {
        reply.report.value = Some(self.0);
    }
}

pub(super) type Filled = Done<(String, Option<ReadBack>)>;

/// Sliders keep their numbers with single precision, or add up steps.
pub(super) fn is_same_number(one: f64, other: f64) -> bool {
    (one - other).abs() <= 1e-6_f64.max(one.abs() * 1e-12)
}

pub(super) fn judge(wanted: &Value, before: &Value, now: &Value, may_be_respelt: bool) -> Verdict {
    match (wanted, now) {
        _ if wanted == now => Verdict::Exact,
        _ if wanted.as_f64().zip(now.as_f64()).is_some_and(|(wanted, now)| is_same_number(wanted, now)) => {
            Verdict::Exact
        }
        (Value::String(wanted), Value::String(now)) if may_be_respelt && is_same_value(wanted, now) => {
            Verdict::Reformatted
        }
        _ if now == before => Verdict::Refused("the control kept its value"),
        (Value::String(_), Value::String(now)) if now.is_empty() => Verdict::Refused("the field refused it"),
        (Value::String(wanted), Value::String(now)) if wanted.starts_with(now.as_str()) => {
            Verdict::Refused("the field truncated it")
        }
        _ => Verdict::Refused("the control has another value"),
    }
}

/// For a control that has been given `wanted`, and that can simply be asked for its value.
pub(super) async fn read_back(act: &mut ActContext<'_>, control: &Control, wanted: Value) -> Result<Filled> {
    let Control { element, field: before } = control;
    // An application shows only how long a password is.
    let is_masked = before.is_password && element.as_native().is_some();
    let comparable = |value: &Value| {
        if is_masked { "x".repeat(value.as_str().unwrap_or_default().chars().count()).into() } else { value.clone() }
    };
    let unread = |why: &str| Ok(Done::sent((format!("Sent the value to {element}, {why}."), None)));

    act.settle().await;
    let is_relayed = element.as_native().is_some_and(|native| native.is_in_web_page());
    let mut waiter = act.waiter(if is_relayed { WEB_PAGE_LIMIT } else { READ_BACK_LIMIT }).await?;
    loop {
        let field = match element.field(&act.call).await {
            Err(error) if error.code == Code::StaleRef => {
                return unread("which then went away, so it could not be read back");
            }
            field => field?,
        };
        if field.takes_secrets {
            act.evidence().receiver = Receiver::Password;
        }
        let verdict =
            judge(&comparable(&wanted), &comparable(&before.value), &comparable(&field.value), !before.is_password);
        let verdict = if field.is_out_of_range { Verdict::Refused("it is outside the field's range") } else { verdict };
        if !matches!(verdict, Verdict::Refused(_)) || !waiter.again().await? {
            if field.is_invalid {
                act.note("The page marks the field as invalid.");
            }
            // The stand-in for a password's length is no spelling of the secret.
            return conclude(act, control, if is_masked { before.value.clone() } else { field.value }, verdict);
        }
    }
}

/// The reply for a control that holds `now`.
pub(super) fn conclude(read: &mut ReadContext, control: &Control, now: Value, verdict: Verdict) -> Result<Filled> {
    let element = &control.element;
    if !matches!(verdict, Verdict::Refused(_)) && read.evidence().receiver == Receiver::Unknown {
        read.evidence().receiver = Receiver::Plain;
    }
    let is_secret = read.request.enters_a_secret() || read.evidence().receiver == Receiver::Password;
    // The application may spell it in another way than the request did.
    if is_secret && now != control.field.value {
        model::secrets::texts_in(&now).iter().for_each(|text| read.keep_secret(text));
    }
    let shown = if is_secret { MASK.into() } else { now };
    let text = shown.as_str().map_or(shown.to_string(), quote);
    match verdict {
        Verdict::Refused(cause) => {
            read.attach(ReadBack(shown));
            return Err(did_not_take(cause).also(format!("{element} holds {text}.")));
        }
        Verdict::Reformatted => read.note("The application reformatted the value."),
        Verdict::Exact => {}
    }
    Ok(Done::confirmed((format!("Filled {element}; it holds {text}."), Some(ReadBack(shown)))))
}

pub(super) fn did_not_take(cause: &str) -> Error {
    Code::NotActionable
        .error(format!("The value was not accepted: {cause}."))
        .remedy("Check the control's format, length or range, and send a value that fits.")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_read_back_is_judged() {
        for (wanted, before, now, is_taken) in [
            (json!("a"), json!("a"), json!("a"), true),
            (json!(5.0), json!(1), json!(5), true),
            (json!(0.3), json!(1), json!(0.1 + 0.2), true),
            (json!("5551234"), json!(""), json!("555-1234"), true),
            (json!("5551234"), json!("555-1234"), json!("555-1234"), true),
            (json!(7.0), json!(0), json!(5), false),
            (json!("abcdef"), json!(""), json!("abc"), false),
            (json!("abc"), json!("1"), json!(""), false),
            (json!("abc"), json!("old"), json!("old"), false),
            (json!(true), json!(false), json!(false), false),
        ] {
            assert_eq!(!matches!(judge(&wanted, &before, &now, true), Verdict::Refused(_)), is_taken, "{wanted} {now}");
        }
    }
}
