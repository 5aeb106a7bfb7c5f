//! Setting a control's value, and reading it back.

use std::time::Duration;

use chromium::KeystrokeLog;
use model::text::{fold, quote, ranked};
use model::{Code, Error, Field, FieldKind, MASK, Receiver, Result};
use protocol::args::{Fill, FillValue};
use protocol::report::Via;
use serde_json::Value;

use crate::handle::Handle;
use crate::ready::FOR_KEYS;
use crate::step::Step;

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
fn without_nearest(error: Error) -> Error {
    if error.code == Code::NoMatch && error.details.contains_key("nearest") {
        return Code::NoMatch.error("There is no option with the secret value.");
    }
    error
}

pub(super) fn scalar(value: &FillValue, control: &Handle, takes: &str) -> Result<String> {
    match value {
        FillValue::Text(text) => Ok(text.replace("\r\n", "\n")),
        FillValue::Number(number) => Ok(number.to_string()),
        FillValue::Checked(word) => Ok(word.to_string()),
        _ => Err(Error::invalid("value", format!("{control} takes {takes}"))),
    }
}

impl Step<'_> {
    pub(crate) async fn fill(&mut self, fill: &Fill) -> Result<()> {
        let patience = self.patience(self.request.aim.element.wait_ms);
        let until = self.give_up_at(patience);
        let (element, point) = match self.request.in_background {
            true => (self.element(&self.request.aim.element).await?, None),
            false => self.aimed_element(FOR_KEYS).await.map(|(element, point)| (element, Some(point)))?,
        };
        // An application's handler for the change runs before it answers.
        self.call = self.call.patient_until(until);
        let control = match &element {
            Handle::Page(element) => Handle::Page(element.control(&self.call).await?),
            Handle::Native(native) if native.is_disabled(&self.call).await? => {
                return Err(Code::NotActionable
                    .error(format!("{native} is disabled."))
                    .detail("waitingFor", "disabled"));
            }
            Handle::Native(_) | Handle::Seen(_) => element,
        };
        let before = control.field(&self.call).await?;
        self.reply.trace.receiver = Receiver::of(before.takes_secrets, before.kind != FieldKind::Other);
        if before.is_read_only {
            return Err(Code::NotActionable.error(format!("{control} is read-only.")));
        }
        match control.native().filter(|_| point.is_none()) {
            Some(native) => self.begin_at(native).await?,
            None => self.begin(point).await?,
        }
        let is_secret = fill.secret == Some(true);
        let control = match control.page() {
            // A list that was found by a selector is described by its text, which has the options.
            Some(list) if is_secret && before.kind == FieldKind::Other => {
                let (role, name) = list.role_and_name(&self.call).await?;
                control.called(crate::tree::label(&role, &name))
            }
            _ => control,
        };
        let filled = self.set_and_read_back(&control, &before, &fill.value, is_secret).await;
        filled.map_err(|error| if is_secret { without_nearest(error) } else { error })
    }

    async fn set_and_read_back(
        &mut self,
        control: &Handle,
        before: &Field,
        value: &FillValue,
        is_secret: bool,
    ) -> Result<()> {
        if let Some(chosen) = self.choose_in_tree(control, before, value).await? {
            self.reply.trace.receiver = Receiver::Plain;
            let chosen = self.shown_value(chosen, is_secret);
            self.reply.say(format!("Filled {control}; it holds {chosen}."));
            self.reply.report.value = Some(chosen);
            return Ok(());
        }
        // An application shows only how long a password is.
        let is_masked = before.is_password && control.native().is_some();
        let comparable = |value: Value| {
            if is_masked { "x".repeat(value.as_str().unwrap_or_default().chars().count()).into() } else { value }
        };
        // A page may move the focus between our look at the field and the insertion.
        let log = control.page().and(self.engine.chromium.running().ok()).map(|browser| browser.log_keystrokes(1));
        let wanted = comparable(self.set(control, before, value).await?);

        let (stage, until) = (self.stage().await?, self.give_up_at(READ_BACK_LIMIT));
        let (now, verdict) = loop {
            let field = control.field(&self.call).await;
            let receivers = log.iter().flat_map(KeystrokeLog::receivers);
            self.reply.trace.receiver = receivers.fold(self.reply.trace.receiver, Receiver::max);
            let now = match field {
                Err(error) if error.code == Code::StaleRef => {
                    self.reply
                        .say(format!("Filled {control}, which then went away, so its value could not be read back."));
                    return Ok(());
                }
                field => comparable(field?.value),
            };
            if is_masked && now == "" && before.value == "" && wanted != "" {
                self.reply.say(format!("Filled {control}, which does not let its password be read back."));
                return Ok(());
            }
            let is_cell = control.native().is_some_and(|native| native.role() == "gridcell");
            match judge(&wanted, &comparable(before.value.clone()), &now) {
                Verdict::Refused(_) if is_cell && is_the_same_number(&wanted, &now) => {
                    break (now, Verdict::Reformatted);
                }
                Verdict::Refused(_) if tokio::time::Instant::now() < until => {
                    self.await_change(stage.next_change(), until).await?
                }
                verdict => break (now, verdict),
            }
        };
        let is_secret = is_secret || self.reply.trace.receiver == Receiver::Password;
        // What the control held before, or the stand-in for a password's length, is no spelling of the secret.
        let is_a_spelling = !is_masked && (now != before.value || verdict == Verdict::Exact);
        let shown = if is_secret && !is_a_spelling { MASK.into() } else { self.shown_value(now, is_secret) };
        let text = shown.as_str().map_or(shown.to_string(), quote);
        self.reply.report.value = Some(shown);
        match verdict {
            Verdict::Refused(cause) => {
                return Err(Code::NotActionable
                    .error(format!("The value did not take: {cause}. {control} holds {text}."))
                    .remedy("Send a value that the control accepts."));
            }
            Verdict::Reformatted => self.reply.note("The application reformatted the value."),
            Verdict::Exact => {}
        }
        self.reply.say(format!("Filled {control}; it holds {text}."));
        Ok(())
    }

    /// Returns what the control should hold afterwards.
    async fn set(&mut self, control: &Handle, field: &Field, value: &FillValue) -> Result<Value> {
        self.reply.report.via = Some(Via::Dom);
        match field.kind {
            FieldKind::Text => {
                let text = scalar(value, control, "text")?;
                self.enter_text(control, &text).await.map(|()| text.into())
            }
            FieldKind::Toggle => self.toggle(control, field, value).await,
            FieldKind::Choice => {
                let names = match value {
                    FillValue::Options(names) if field.takes_several || names.len() == 1 => names.clone(),
                    _ => vec![scalar(value, control, "one option's label")?],
                };
                let mut chosen = names.iter().map(|name| option_named(field, name)).collect::<Result<Vec<_>>>()?;
                chosen.sort_unstable();
                chosen.dedup();
                control.choose(&self.call, &chosen).await?;
                let mut labels = chosen.into_iter().map(|index| Value::from(field.options[index].0.clone()));
                Ok(if field.takes_several { labels.collect() } else { labels.next().unwrap_or_default() })
            }
            FieldKind::Range => {
                let (least, most) = field.range.unwrap_or((f64::MIN, f64::MAX));
                let takes = format!("a number from {least} to {most}");
                let number =
                    scalar(value, control, &takes)?.parse().ok().filter(|number| (least..=most).contains(number));
                let number: f64 = number.ok_or_else(|| Error::invalid("value", format!("{control} takes {takes}")))?;
                if control.native().is_some() {
                    self.note_pattern("Value");
                }
                control.set_value(&self.call, &number.to_string()).await.map(|_| number.into())
            }
            FieldKind::Picked => {
                let takes = format!("a value such as {}", field.example.as_deref().unwrap_or_default());
                let text = scalar(value, control, &takes)?;
                match control.set_value(&self.call, &text).await? {
                    true => Ok(text.into()),
                    false => Err(Error::invalid("value", format!("{control} takes {takes}"))),
                }
            }
            FieldKind::Other => Err(Code::NotActionable
                .error(format!("{control} holds no value that fill can set."))
                .remedy("Aim at the field itself, or use click, type or upload.")),
        }
    }

    async fn toggle(&mut self, control: &Handle, field: &Field, value: &FillValue) -> Result<Value> {
        // MCP's schema can give a value only one type, which is text.
        let wanted = match value {
            FillValue::Checked(wanted) => Some(*wanted),
            FillValue::Text(text) => text.to_lowercase().parse().ok(),
            _ => None,
        };
        let wanted: bool = wanted.ok_or_else(|| Error::invalid("value", format!("{control} takes true or false")))?;
        self.reply.report.via = None;
        if field.value != wanted {
            if field.is_radio && !wanted {
                return Err(Code::NotActionable
                    .error(format!("{control} is a radio button."))
                    .remedy("Choose another of its group."));
            }
            if let Some(native) = control.native().filter(|_| self.request.in_background)
                && self.press_natively(native).await?
            {
                return Ok(wanted.into());
            }
            self.reply.report.via = Some(Via::Pointer);
            self.click_on(control, &[]).await?;
        }
        Ok(wanted.into())
    }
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
