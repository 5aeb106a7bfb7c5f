//! Choosing in a list or combo box whose options are rows of the tree: an application's, or a page's own widget.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

use model::driver::Element;
use model::text::comparable;
use model::{Code, Error, Field, FieldKind, Key, Keysym, MASK, Presence, Reach, Result, State};
use protocol::args::FillValue;
use protocol::report::Via;
use serde_json::Value;
use tree::{Row, descendants};

use super::background::Pattern;
use super::enter_text::enter_text;
use super::focus::chord;
use super::options::{no_such_option, option_named, scalar};
use super::pointer::click_on;
use crate::act::{ActContext, Recipient};
use crate::read::ReadContext;
use crate::read::view::{View, ViewOptions, view};

const OPTION_ROLES: [&str; 7] = ["option", "listitem", "treeitem", "row", "cell", "menuitem", "menuitemradio"];
const ANSWER_LIMIT: Duration = Duration::from_millis(1000);
/// A selection that accessibility made shows at once or never.
const SELECTION_LIMIT: Duration = Duration::from_millis(100);

/// The options among `scope`, each with the text that it goes by.
fn options_in(rows: &[Row], scope: impl Iterator<Item = usize>) -> Vec<(usize, &str)> {
    let text_of = |index: usize| {
        (index..descendants(rows, index).end).map(|at| rows[at].node.name.as_str()).find(|name| !name.is_empty())
    };
    let options = scope.filter(|index| OPTION_ROLES.contains(&rows[*index].node.role.as_str()));
    options.filter_map(|index| Some((index, text_of(index)?))).collect()
}

/// A combo box's value, or the names of a list's selected options.
fn chosen(view: &View, index: usize) -> Vec<String> {
    let rows = &view.rows;
    let inside = descendants(rows, index);
    if rows[index].node.role == "combobox" {
        let field = inside.map(|at| &rows[at].node).find(|node| node.role == "textbox");
        return field.unwrap_or(&rows[index].node).value.clone().into_iter().collect();
    }
    options_in(rows, inside)
        .into_iter()
        .filter(|(at, _)| rows[*at].node.states.contains(&State::Selected))
        .map(|(_, name)| name.into())
        .collect()
}

fn none_among(name: &str, options: &[(usize, &str)]) -> Error {
    no_such_option(name, options.iter().map(|(_, label)| *label))
}

/// The tree that `control` is in, and its row there.
async fn view_around(read: &mut ReadContext<'_>, control: &dyn Element) -> Result<(View, Option<usize>)> {
    let window = control.as_native().map(|native| native.window());
    let view = view(read, &ViewOptions { window, ..ViewOptions::reaching(Reach::Rendered) }).await?;
    let index = view.position_of(&control.key());
    Ok((view, index))
}

/// Returns what it then holds, or `None` if `control` is no such thing.
pub(super) async fn choose_in_tree(
    act: &mut ActContext<'_>,
    control: &Arc<dyn Element>,
    field: &Field,
    value: &FillValue,
) -> Result<Option<Value>> {
    if field.kind != if control.as_native().is_some() { FieldKind::Choice } else { FieldKind::Other } {
        return Ok(None);
    }
    let (view, Some(index)) = view_around(act, &**control).await? else { return Ok(None) };
    let is_combo = view.rows[index].node.role == "combobox";
    if !is_combo && options_in(&view.rows, descendants(&view.rows, index)).is_empty() {
        return Ok(None);
    }
    let names = match value {
        FillValue::Options(names) if !names.is_empty() && (!is_combo || names.len() == 1) => names.clone(),
        _ => vec![scalar(value, &**control, "an option's label")?],
    };
    let known: Result<Vec<usize>> = names.iter().map(|name| option_named(field, name)).collect();
    let entry = descendants(&view.rows, index).find(|at| is_combo && view.rows[*at].node.role == "textbox");
    match (known, entry) {
        (Err(_), Some(entry)) => enter_text(act, &view.element(entry), &names[0]).await?,
        (Err(error), None) if is_combo && field.options.iter().any(|(label, ..)| !label.is_empty()) => {
            return Err(error);
        }
        (Ok(options), _) if select(act, &**control, &options, &names).await? => act.attach(Pattern("Selection".into())),
        _ if is_combo => open_and_click(act, control, &view, &names[0]).await?,
        _ => click_each(act, &view, index, &names).await?,
    }
    match await_choice(act, &**control, &names, ANSWER_LIMIT).await? {
        Ok(held) if matches!(value, FillValue::Options(_)) && !is_combo => Ok(Some(held.into())),
        Ok(mut held) => Ok(Some(held.swap_remove(0).into())),
        Err(held) => {
            let held = if act.request.secret().is_some() { Value::from(MASK) } else { held.into() };
            Err(Code::NotActionable.error(format!("The value did not take. {control} holds {held}.")))
        }
    }
}

/// Whether accessibility could choose them. Silence is an error, since clicking as well might choose twice.
async fn select(act: &mut ActContext<'_>, control: &dyn Element, options: &[usize], names: &[String]) -> Result<bool> {
    match control.choose(&act.authorize(Recipient::Element(control, None)).await?, options).await {
        Ok(()) => Ok(await_choice(act, control, names, SELECTION_LIMIT).await?.is_ok()),
        Err(error) if error.code == Code::Unsupported => Ok(false),
        Err(error) => Err(error),
    }
}

/// What it holds: `Ok` once that is `names`, `Err` if the time is up first.
async fn await_choice(
    read: &mut ReadContext<'_>,
    control: &dyn Element,
    names: &[String],
    limit: Duration,
) -> Result<Result<Vec<String>, Vec<String>>> {
    let set_of = |names: &[String]| names.iter().map(|name| comparable(name)).collect::<BTreeSet<_>>();
    let mut waiter = read.waiter(limit).await?;
    loop {
        let (view, index) = view_around(read, control).await?;
        let held = index.map(|index| chosen(&view, index)).unwrap_or_default();
        if set_of(&held) == set_of(names) {
            return Ok(Ok(held));
        } else if !waiter.again().await? {
            return Ok(Err(held));
        }
    }
}

/// An error about an option would quote its label, so a secret one goes unnamed.
fn option_at(read: &ReadContext, view: &View, index: usize) -> Arc<dyn Element> {
    let option = view.element(index);
    if read.request.secret().is_some() { option.described_as("the option".into()) } else { option }
}

async fn click_each(act: &mut ActContext<'_>, view: &View, list: usize, names: &[String]) -> Result<()> {
    let options = options_in(&view.rows, descendants(&view.rows, list));
    let row_of = |name: &String| {
        let mut fitting =
            options.iter().filter(|(_, text)| comparable(text) == comparable(name)).map(|(index, _)| *index);
        let first = fitting.next().ok_or_else(|| none_among(name, &options))?;
        // A row goes by its first cell, which is the one to click.
        Ok(fitting.next().filter(|inner| descendants(&view.rows, first).contains(inner)).unwrap_or(first))
    };
    let rows: Vec<usize> = names.iter().map(row_of).collect::<Result<_>>()?;
    act.attach(Via::Pointer);
    for (done, row) in rows.iter().enumerate() {
        let option = option_at(act, view, *row);
        let keys: &[Key] = if done == 0 { &[] } else { &[Key(Keysym::Control_L)] };
        click_on(act, &option, keys, done + 1 == rows.len()).await?;
    }
    Ok(())
}

/// Its options may appear anywhere in the tree, so they are known by being new.
async fn open_and_click(act: &mut ActContext<'_>, combo: &Arc<dyn Element>, closed: &View, name: &str) -> Result<()> {
    act.attach(Via::Pointer);
    click_on(act, combo, &[], false).await?;
    let shown = closed.rows.iter().filter(|row| row.node.presence == Presence::InView);
    let was_there: HashSet<_> = shown.map(|row| &row.node.key).collect();
    let is_new = |row: &Row| row.node.presence != Presence::Hidden && !was_there.contains(&row.node.key);
    let mut waiter = act.waiter(ANSWER_LIMIT).await?;
    loop {
        let (open, _) = view_around(act, &**combo).await?;
        let options = options_in(&open.rows, (0..open.rows.len()).filter(|at| is_new(&open.rows[*at])));
        if let Some((index, _)) = options.iter().find(|(_, text)| comparable(text) == comparable(name)) {
            let option = option_at(act, &open, *index);
            return click_on(act, &option, &[], true).await;
        } else if !waiter.again().await? {
            if !options.is_empty() {
                let call = act.authorize(Recipient::Focus).await?;
                act.surface().await?.send(&call, &chord(&[Keysym::Escape])).await?;
            }
            return Err(none_among(name, &options));
        }
    }
}
