//! Setting a control's value as a person would, and reading it back.

mod cell;
mod date;
mod drop_down;
mod keys;
mod native_list;
mod options;
mod page_list;
mod range;
mod read_back;
mod segments;
mod spelling;
mod text;

use std::sync::Arc;

use model::driver::Element;
use model::{Code, Error, Field, FieldKind, Result};
use protocol::args::FillValue;
use protocol::report::Via;
use serde_json::Value;

use self::options::{option_named, scalar, without_nearest};
pub(super) use self::read_back::ReadBack;
use self::read_back::{Filled, read_back};
use super::background::{self, authorize_in_background, check_enabled};
use super::click::click_on;
use crate::act::ready::{self, FOR_KEYS};
use crate::act::receivers::receiver_of_field;
use crate::act::{ActContext, Recipient};
use crate::waiter::give_up_at;

/// The control that is being filled, and how it was before.
struct Control {
    element: Arc<dyn Element>,
    field: Field,
}

pub(super) async fn fill(act: &mut ActContext<'_>, value: &FillValue) -> Result<Filled> {
    let at = &act.request.aim.element;
    let wait = act.element_wait(at.wait_ms);
    let until = give_up_at(&act.call, wait);
    let (named, point) = if act.request.in_background {
        (ready::element(act, at).await?, None)
    } else {
        ready::aimed_element(act, FOR_KEYS).await.map(|(element, point)| (element, Some(point)))?
    };
    // An application's handler for the change runs before it answers.
    act.call = act.call.patient_until(until);
    if let Some(native) = named.as_native() {
        check_enabled(act, native).await?;
    }
    let (mut element, field) = match named.as_page() {
        Some(named) => named.control(&act.call).await?,
        None => (named.clone(), named.field(&act.call).await?),
    };
    act.evidence().receiver = receiver_of_field(&field);
    // A combo box that only offers its options is often a read-only input.
    if field.is_read_only && !field.has_list {
        return Err(Code::NotActionable.error(format!("{element} is read-only.")).remedy(ready::READ_ONLY_REMEDY));
    }
    let call = match element.as_native().filter(|_| point.is_none()) {
        Some(native) => authorize_in_background(act, native).await?,
        None => act.authorize(Recipient::Element(&*element, point)).await?,
    };
    let is_secret = act.request.enters_a_secret();
    // A list that was found by a selector is described by its text, which has the options.
    if let Some(list) = element.as_page().filter(|_| is_secret && field.kind == FieldKind::Other) {
        let (role, name) = list.role_and_name(&call).await?;
        element = element.described_as(tree::label(&role, &name));
    }
    let filled = set_and_read_back(act, &Control { element, field }, value).await;
    filled.map_err(|error| if is_secret { without_nearest(error) } else { error })
}

async fn set_and_read_back(act: &mut ActContext<'_>, control: &Control, value: &FillValue) -> Result<Filled> {
    let Control { element, field } = control;
    let invalid = |takes: &str| Error::invalid("value", format!("{element} takes {takes}"));
    let native = element.as_native();
    let wanted: Value = match field.kind {
        _ if field.has_list => return page_list::fill(act, control, value).await,
        FieldKind::Choice if native.is_some() => return native_list::fill(act, control, value).await,
        FieldKind::Other => return segments::fill(act, control, value).await,
        FieldKind::Text => {
            let text = scalar(value, &**element, "text")?;
            return match native.filter(|native| native.is_grid_cell()) {
                Some(cell) => cell::fill(act, control, cell, &text).await,
                None => text::fill(act, control, &text).await,
            };
        }
        FieldKind::Toggle => {
            // MCP's schema can give a value only one type, which is text.
            let wanted = scalar(value, &**element, "true or false")?.to_lowercase();
            let wanted = wanted.parse().map_err(|_| invalid("true or false"))?;
            toggle(act, control, wanted).await.map(|()| wanted.into())?
        }
        FieldKind::Choice => select(act, control, value).await?,
        FieldKind::Range => return range::fill(act, control, value).await,
        FieldKind::Picked => {
            let takes = format!("a value such as {}", field.example.as_deref().unwrap_or_default());
            let text = scalar(value, &**element, &takes)?;
            act.attach(Via::Dom);
            let call = act.authorize(Recipient::Element(&**element, None)).await?;
            if act.deliver(element.set_value(&call, &text)).await? == Some(false) {
                return Err(invalid(&takes));
            }
            keys::let_key_handlers_run(act).await?;
            text.into()
        }
    };
    read_back(act, control, wanted).await
}

/// A page's `select`, whose list is a window of the browser's. Returns what it should then hold.
async fn select(act: &mut ActContext<'_>, Control { element, field }: &Control, value: &FillValue) -> Result<Value> {
    let names = options::names(value, &**element, field.takes_several)?;
    let mut chosen = names.iter().map(|name| option_named(field, name)).collect::<Result<Vec<_>>>()?;
    chosen.sort_unstable();
    chosen.dedup();
    act.attach(Via::Dom);
    let call = act.authorize(Recipient::Element(&**element, None)).await?;
    act.deliver(element.choose(&call, &chosen)).await?;
    let mut labels = chosen.into_iter().map(|index| Value::from(field.options[index].0.clone()));
    Ok(if field.takes_several { labels.collect() } else { labels.next().unwrap_or_default() })
}

async fn toggle(act: &mut ActContext<'_>, Control { element, field }: &Control, wanted: bool) -> Result<()> {
    if field.value == wanted {
        return Ok(());
    }
    if field.is_radio && !wanted {
        let error = Code::NotActionable.error(format!("{element} is a radio button, so it can't be unchecked."));
        return Err(error.remedy("Check another radio button in its group."));
    }
    press(act, element).await?;
    // Where a mixed box goes next is up to the application.
    if !field.value.is_boolean() {
        act.settle().await;
        if element.field(&act.call).await?.value == !wanted {
            return press(act, element).await;
        }
    }
    Ok(())
}

async fn press(act: &mut ActContext<'_>, element: &Arc<dyn Element>) -> Result<()> {
    if let Some(native) = element.as_native().filter(|_| act.request.in_background)
        && background::press(act, native).await?
    {
        return Ok(());
    }
    act.attach(Via::Pointer);
    click_on(act, element, &[], true).await
}
