//! Setting a control's value, and reading it back.

use std::sync::Arc;
use std::time::Duration;

use model::driver::{Authorized, Element, KeystrokeLog};
use model::text::quote;
use model::{Code, Error, Field, FieldKind, MASK, Receiver, Result};
use protocol::args::{Fill, FillValue};
use protocol::report::Via;
use serde_json::Value;

use super::background::{self, Pattern, authorize_in_background, check_enabled};
use super::choose::choose_in_tree;
use super::enter_text::enter_text;
use super::options::{option_named, scalar, without_nearest};
use super::pointer::click_on;
use crate::act::ready::{self, FOR_KEYS};
use crate::act::receivers::receiver_of_field;
use crate::act::{ActContext, Done, Recipient};
use crate::read::{Output, ReadContext};
use crate::reply::Reply;
use crate::waiter::give_up_at;

/// How long an application has to show the value, since some set it a moment later.
const READ_BACK_LIMIT: Duration = Duration::from_millis(400);

#[derive(Debug, PartialEq)]
enum Verdict {
    Exact,
    Reformatted,
    /// Completes "The value did not take: …".
    Refused(&'static str),
}

fn judge(wanted: &Value, before: &Value, now: &Value) -> Verdict {
    let bare =
        |text: &str| text.chars().filter(|character| character.is_alphanumeric()).collect::<String>().to_lowercase();
    match (wanted, now) {
        _ if wanted == now || wanted.as_f64().is_some_and(|wanted| now.as_f64() == Some(wanted)) => Verdict::Exact,
        (Value::String(wanted), Value::String(now))
            if !now.is_empty() && !wanted.is_empty() && bare(wanted) == bare(now) =>
        {
            Verdict::Reformatted
        }
        _ if now == before => Verdict::Refused("the control kept its value"),
        (Value::String(_), Value::String(now)) if now.is_empty() => Verdict::Refused("the field refused it"),
        (Value::String(wanted), Value::String(now)) if wanted.starts_with(now.as_str()) => {
            Verdict::Refused("the field cut it short")
        }
        (Value::String(_) | Value::Number(_), _) => Verdict::Reformatted,
        _ => Verdict::Refused("the control has another value"),
    }
}

/// A spreadsheet shows `12.50` as `12.5`, and has cut nothing.
fn is_the_same_number(one: &Value, other: &Value) -> bool {
    let number = |value: &Value| value.as_str()?.parse::<f64>().ok();
    number(one).is_some() && number(one) == number(other)
}

/// What the control holds afterwards, as a reply may show it.
pub(super) struct ReadBack(Value);

impl Output for ReadBack {
    fn write(self, reply: &mut Reply) {
        reply.report.value = Some(self.0);
    }
}

type Filled = Done<(String, Option<ReadBack>)>;

pub(super) async fn fill(act: &mut ActContext<'_>, fill: &Fill) -> Result<Filled> {
    let at = &act.request.aim.element;
    let wait = act.element_wait(at.wait_ms);
    let until = give_up_at(&act.call, wait);
    let (element, point) = if act.request.in_background {
        (ready::element(act, at).await?, None)
    } else {
        ready::aimed_element(act, FOR_KEYS).await.map(|(element, point)| (element, Some(point)))?
    };
    // An application's handler for the change runs before it answers.
    act.call = act.call.patient_until(until);
    if let Some(native) = element.as_native() {
        check_enabled(act, native).await?;
    }
    let mut control = match element.as_page() {
        Some(element) => element.control(&act.call).await?,
        None => element.clone(),
    };
    let before = control.field(&act.call).await?;
    act.evidence().receiver = receiver_of_field(&before);
    if before.is_read_only {
        return Err(Code::NotActionable.error(format!("{control} is read-only.")));
    }
    let call = match control.as_native().filter(|_| point.is_none()) {
        Some(native) => authorize_in_background(act, native).await?,
        None => act.authorize(Recipient::Element(&*control, point)).await?,
    };
    let is_secret = fill.secret == Some(true);
    // A list that was found by a selector is described by its text, which has the options.
    if let Some(list) = control.as_page().filter(|_| is_secret && before.kind == FieldKind::Other) {
        let (role, name) = list.role_and_name(&call).await?;
        control = control.described_as(tree::label(&role, &name));
    }
    let filled = set_and_read_back(act, &call, &control, &before, &fill.value).await;
    // Only the value that was read back shows that keys went to this field, and not to a password's.
    if filled.is_err() && act.call.typed() > 0 {
        let evidence = act.evidence();
        evidence.receiver = evidence.receiver.max(Receiver::Unknown);
    }
    filled.map_err(|error| if is_secret { without_nearest(error) } else { error })
}

/// A control's value as a reply may show it.
fn shown(read: &mut ReadContext, value: Value, is_secret: bool) -> Value {
    if !is_secret {
        return value;
    }
    // The application may spell it in another way than the request did.
    model::secrets::texts_in(&value).iter().for_each(|text| read.keep_secret(text));
    MASK.into()
}

async fn set_and_read_back(
    act: &mut ActContext<'_>,
    call: &Authorized,
    control: &Arc<dyn Element>,
    before: &Field,
    value: &FillValue,
) -> Result<Filled> {
    if let Some(chosen) = choose_in_tree(act, control, before, value).await? {
        act.evidence().receiver = Receiver::Plain;
        let is_secret = act.request.secret().is_some();
        let chosen = shown(act, chosen, is_secret);
        return Ok(Done::confirmed((format!("Filled {control}; it holds {chosen}."), Some(ReadBack(chosen)))));
    }
    // A page may move the focus between our look at the field and the insertion.
    let browser = act.services.drivers.browser.running().ok().filter(|_| control.as_page().is_some());
    let log = browser.map(|browser| browser.log_keystrokes(1));
    let wanted = set(act, call, control, before, value).await?;
    read_back(act, &**control, before, wanted, log.as_deref()).await
}

async fn read_back(
    read: &mut ReadContext<'_>,
    control: &dyn Element,
    before: &Field,
    wanted: Value,
    log: Option<&dyn KeystrokeLog>,
) -> Result<Filled> {
    // An application shows only how long a password is.
    let is_masked = before.is_password && control.as_native().is_some();
    let comparable = |value: Value| {
        if is_masked { "x".repeat(value.as_str().unwrap_or_default().chars().count()).into() } else { value }
    };
    let wanted = comparable(wanted);
    let is_cell = control.as_native().is_some_and(|native| native.is_grid_cell());
    let unread = |why: &str| Ok(Done::sent((format!("Filled {control}, {why}."), None)));

    let mut waiter = read.waiter(READ_BACK_LIMIT).await?;
    let (now, verdict) = loop {
        let field = control.field(&read.call).await;
        let evidence = read.evidence();
        evidence.receiver = log.iter().flat_map(|log| log.receivers()).fold(evidence.receiver, Receiver::max);
        let now = match field {
            Err(error) if error.code == Code::StaleRef => {
                return unread("which then went away, so its value could not be read back");
            }
            field => comparable(field?.value),
        };
        if is_masked && now == "" && before.value == "" && wanted != "" {
            return unread("which does not let its password be read back");
        }
        match judge(&wanted, &comparable(before.value.clone()), &now) {
            Verdict::Refused(_) if is_cell && is_the_same_number(&wanted, &now) => break (now, Verdict::Reformatted),
            Verdict::Refused(_) if waiter.again().await? => {}
            verdict => break (now, verdict),
        }
    };

    let is_secret = read.request.secret().is_some() || read.evidence().receiver == Receiver::Password;
    // What the control held before, or the stand-in for a password's length, is no spelling of the secret.
    let is_a_spelling = !is_masked && (now != before.value || verdict == Verdict::Exact);
    let shown = if is_secret && !is_a_spelling { MASK.into() } else { shown(read, now, is_secret) };
    let text = shown.as_str().map_or(shown.to_string(), quote);
    match verdict {
        Verdict::Refused(cause) => {
            read.attach(ReadBack(shown));
            return Err(Code::NotActionable
                .error(format!("The value did not take: {cause}. {control} holds {text}."))
                .remedy("Send a value that the control accepts."));
        }
        Verdict::Reformatted => read.note("The application reformatted the value."),
        Verdict::Exact => {}
    }
    Ok(Done::confirmed((format!("Filled {control}; it holds {text}."), Some(ReadBack(shown)))))
}

/// Returns what the control should hold afterwards.
async fn set(
    act: &mut ActContext<'_>,
    call: &Authorized,
    control: &Arc<dyn Element>,
    field: &Field,
    value: &FillValue,
) -> Result<Value> {
    let invalid = |takes: &str| Error::invalid("value", format!("{control} takes {takes}"));
    match field.kind {
        FieldKind::Text => {
            let text = scalar(value, &**control, "text")?;
            enter_text(act, control, &text).await.map(|()| text.into())
        }
        FieldKind::Toggle => {
            // MCP's schema can give a value only one type, which is text.
            let wanted = scalar(value, &**control, "true or false")?.to_lowercase();
            let wanted = wanted.parse().map_err(|_| invalid("true or false"))?;
            toggle(act, control, field, wanted).await.map(|()| wanted.into())
        }
        FieldKind::Choice => {
            let names = match value {
                FillValue::Options(names) if field.takes_several || names.len() == 1 => names.clone(),
                _ => vec![scalar(value, &**control, "one option's label")?],
            };
            let mut chosen = names.iter().map(|name| option_named(field, name)).collect::<Result<Vec<_>>>()?;
            chosen.sort_unstable();
            chosen.dedup();
            act.attach(Via::Dom);
            act.deliver(control.choose(call, &chosen)).await?;
            let mut labels = chosen.into_iter().map(|index| Value::from(field.options[index].0.clone()));
            Ok(if field.takes_several { labels.collect() } else { labels.next().unwrap_or_default() })
        }
        FieldKind::Range => {
            let (least, most) = field.range.unwrap_or((f64::MIN, f64::MAX));
            let takes = format!("a number from {least} to {most}");
            let number =
                scalar(value, &**control, &takes)?.parse().ok().filter(|number| (least..=most).contains(number));
            let number: f64 = number.ok_or_else(|| invalid(&takes))?;
            match control.as_native() {
                Some(_) => act.attach(Pattern("Value".into())),
                None => act.attach(Via::Dom),
            }
            act.deliver(control.set_value(call, &number.to_string())).await.map(|_| number.into())
        }
        FieldKind::Picked => {
            let takes = format!("a value such as {}", field.example.as_deref().unwrap_or_default());
            let text = scalar(value, &**control, &takes)?;
            act.attach(Via::Dom);
            let is_refused = act.deliver(control.set_value(call, &text)).await? == Some(false);
            if is_refused { Err(invalid(&takes)) } else { Ok(text.into()) }
        }
        FieldKind::Other => Err(Code::NotActionable
            .error(format!("{control} holds no value that fill can set."))
            .remedy("Aim at the field itself, or use click, type or upload.")),
    }
}

async fn toggle(act: &mut ActContext<'_>, control: &Arc<dyn Element>, field: &Field, wanted: bool) -> Result<()> {
    if field.value == wanted {
        return Ok(());
    }
    if field.is_radio && !wanted {
        let error = Code::NotActionable.error(format!("{control} is a radio button."));
        return Err(error.remedy("Choose another of its group."));
    }
    if let Some(native) = control.as_native().filter(|_| act.request.in_background)
        && background::press(act, native).await?
    {
        return Ok(());
    }
    act.attach(Via::Pointer);
    click_on(act, control, &[], true).await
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
            (json!("5551234"), json!(""), json!("555-1234"), true),
            (json!("5551234"), json!("555-1234"), json!("555-1234"), true),
            (json!(7.0), json!(0), json!(5), true),
            (json!("abcdef"), json!(""), json!("abc"), false),
            (json!("abc"), json!("1"), json!(""), false),
            (json!("abc"), json!("old"), json!("old"), false),
            (json!(true), json!(false), json!(false), false),
        ] {
            assert_eq!(!matches!(judge(&wanted, &before, &now), Verdict::Refused(_)), is_taken, "{wanted} {now}");
        }
    }
}
