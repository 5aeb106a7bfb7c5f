//! Choosing in an application's list or combo box, whose options are rows of the tree.

use std::collections::BTreeSet;
use std::time::Duration;

use model::driver::Element;
use model::text::comparable;
use model::{Code, Error, Key, Keysym, Reach, Result, State, TextStyle};
use protocol::args::FillValue;
use protocol::report::Via;
use serde_json::Value;
use tree::{Row, descendants};

use super::drop_down::{open_and_search, open_and_step, peek};
use super::options::{discreet, names, no_such_option, option_named, position_of};
use super::read_back::{Filled, Verdict, conclude};
use super::spelling::is_same_value;
use super::{Control, keys, text};
use crate::act::popups::{close_popups, close_popups_in_the_way};
use crate::act::{ActContext, Recipient};
use crate::actions::background::Pattern;
use crate::actions::click::click_on;
use crate::actions::focus::chord;
use crate::read::ReadContext;
use crate::read::view::{View, ViewOptions, view};

const OPTION_ROLES: [&str; 7] = ["option", "listitem", "treeitem", "row", "cell", "menuitem", "menuitemradio"];
pub(super) const ANSWER_LIMIT: Duration = Duration::from_millis(1500);
/// A selection that accessibility made shows at once or never.
const SELECTION_LIMIT: Duration = Duration::from_millis(100);

/// The options among `scope`, each with the text that it goes by.
pub(super) fn options_in(rows: &[Row], scope: impl Iterator<Item = usize>) -> Vec<(usize, &str)> {
    let text_of = |index: usize| {
        let nodes = (index..descendants(rows, index).end).map(|at| &rows[at].node);
        nodes.filter(|node| !node.role.ends_with("header")).map(|node| node.name.as_str()).find(|name| !name.is_empty())
    };
    let options = scope.filter(|index| OPTION_ROLES.contains(&rows[*index].node.role.as_str()));
    options.filter_map(|index| Some((index, text_of(index)?))).collect()
}

/// A row goes by its first cell, which is the one to click.
pub(super) fn innermost<'a>(rows: &[Row], mut options: Vec<(usize, &'a str)>) -> Vec<(usize, &'a str)> {
    options.reverse();
    options.dedup_by(|outer, inner| outer.1 == inner.1 && descendants(rows, outer.0).contains(&inner.0));
    options.reverse();
    options
}

/// A combo box's value, or the names of a list's selected options.
fn chosen_in(view: &View, index: usize) -> Vec<String> {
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
pub(super) async fn view_around(read: &mut ReadContext<'_>, control: &dyn Element) -> Result<(View, Option<usize>)> {
    let window = control.as_native().map(|native| native.window());
    let view = view(read, &ViewOptions { window, ..ViewOptions::reaching(Reach::Rendered) }).await?;
    let index = view.position_of(&control.key());
    Ok((view, index))
}

pub(super) async fn fill(act: &mut ActContext<'_>, control: &Control, value: &FillValue) -> Result<Filled> {
    let element = &*control.element;
    if !act.request.in_background {
        close_popups_in_the_way(act).await?;
    }
    let (view, index) = view_around(act, element).await?;
    let index = index.ok_or_else(|| Code::StaleRef.error(format!("{element} is no longer there.")))?;
    let is_combo = view.rows[index].node.role == "combobox";
    let names = names(value, element, !is_combo)?;
    let chosen = if is_combo {
        choose_in_combo(act, control, &view, index, &names).await
    } else {
        choose_in_list(act, control, &view, index, &names).await
    };
    if is_combo && act.call.has_sent() {
        act.settle().await;
        close_popups(act).await?;
    }
    chosen?;
    act.settle().await;
    let (now, row) = view_around(act, element).await?;
    let mut held = match row {
        Some(row) if is_combo && chosen_in(&now, row).is_empty() && control.field.options.is_empty() => {
            peek(act, control, &now).await?
        }
        _ => await_choice(act, element, &names, ANSWER_LIMIT).await?,
    };
    let verdict = judge(&names, &held);
    let is_a_list = (matches!(value, FillValue::Options(_)) && !is_combo) || held.len() > 1;
    let now: Value = if is_a_list { held.into() } else { held.pop().unwrap_or_default().into() };
    conclude(act, control, now, verdict)
}

async fn choose_in_list(
    act: &mut ActContext<'_>,
    control: &Control,
    view: &View,
    index: usize,
    names: &[String],
) -> Result<()> {
    let known: Result<Vec<usize>> = names.iter().map(|name| option_named(&control.field, name)).collect();
    match known {
        Err(error) if error.code != Code::NoMatch => Err(error),
        Ok(options) if select(act, &*control.element, &options, names).await? => Ok(()),
        _ => click_each(act, view, index, names).await,
    }
}

async fn choose_in_combo(
    act: &mut ActContext<'_>,
    control: &Control,
    view: &View,
    index: usize,
    names: &[String],
) -> Result<()> {
    let Control { element, field } = control;
    let entry = descendants(&view.rows, index).find(|at| view.rows[*at].node.role == "textbox");
    let lists_its_options = field.options.iter().any(|(label, ..)| !label.is_empty());
    match (option_named(field, &names[0]), entry) {
        (Err(error), _) if error.code != Code::NoMatch => Err(error),
        (Ok(option), _) if select(act, &**element, &[option], names).await? => Ok(()),
        (_, Some(entry)) => {
            text::replace(act, &view.element(entry), TextStyle::Line, &names[0], true).await?;
            let is_in_dialog = act.stack().await?.front().is_none_or(|window| window.is_dialog);
            if element.as_native().is_some_and(|native| native.needs_enter()) && !is_in_dialog {
                keys::send(act, &chord(&[Keysym::Return])).await?;
            }
            Ok(())
        }
        (Ok(option), None) => open_and_step(act, control, view, option).await,
        (Err(error), None) if lists_its_options => Err(error),
        (Err(_), None) => open_and_search(act, control, view, &names[0]).await,
    }
}

/// Whether accessibility could choose them. Silence is an error, since clicking as well might choose twice.
async fn select(act: &mut ActContext<'_>, control: &dyn Element, options: &[usize], names: &[String]) -> Result<bool> {
    if control.as_native().is_some_and(|native| native.is_in_web_page()) {
        return Ok(false);
    }
    let is_chosen = match control.choose(&act.authorize(Recipient::Element(control, None)).await?, options).await {
        Err(error) if error.code == Code::Unsupported => false,
        Err(error) => return Err(error),
        Ok(()) => are_same(names, &await_choice(act, control, names, SELECTION_LIMIT).await?),
    };
    act.attach(is_chosen.then(|| Pattern("Selection".into())));
    Ok(is_chosen)
}

fn are_same(names: &[String], held: &[String]) -> bool {
    let set_of = |names: &[String]| names.iter().map(|name| comparable(name)).collect::<BTreeSet<_>>();
    set_of(names) == set_of(held)
}

/// Text that is typed into a combo box may gain a unit.
fn judge(names: &[String], held: &[String]) -> Verdict {
    match (names, held) {
        _ if are_same(names, held) => Verdict::Exact,
        ([wanted], [now]) if is_same_value(wanted, now) => Verdict::Reformatted,
        _ => Verdict::Refused("the control has another choice"),
    }
}

/// What it holds once that is `names`, or else after `limit`.
async fn await_choice(
    read: &mut ReadContext<'_>,
    control: &dyn Element,
    names: &[String],
    limit: Duration,
) -> Result<Vec<String>> {
    let mut waiter = read.waiter(limit).await?;
    loop {
        let (view, index) = view_around(read, control).await?;
        let held = index.map(|index| chosen_in(&view, index)).unwrap_or_default();
        if !matches!(judge(names, &held), Verdict::Refused(_)) || !waiter.again().await? {
            return Ok(held);
        }
    }
}

async fn click_each(act: &mut ActContext<'_>, view: &View, list: usize, names: &[String]) -> Result<()> {
    let options = innermost(&view.rows, options_in(&view.rows, descendants(&view.rows, list)));
    let row_of = |name: &String| {
        let position = position_of(name, options.iter().map(|(_, text)| *text))?;
        position.map(|at| options[at].0).ok_or_else(|| none_among(name, &options))
    };
    let rows: Vec<usize> = names.iter().map(row_of).collect::<Result<_>>()?;
    act.attach(Via::Pointer);
    for (done, row) in rows.iter().enumerate() {
        let option = discreet(act, view.element(*row));
        let keys: &[Key] = if done == 0 { &[] } else { &[Key(Keysym::Control_L)] };
        click_on(act, &option, keys, done + 1 == rows.len()).await?;
    }
    Ok(())
}
