//! Choosing in an application's list or combo box, whose options are rows of the tree.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use model::driver::Element;
use model::text::comparable;
use model::{Code, Error, Key, Keysym, Presence, Reach, Result, Stack, State, TextStyle};
use protocol::args::FillValue;
use protocol::report::Via;
use serde_json::Value;
use tree::{Row, descendants};

use super::options::{disabled_option, discreet, names, no_such_option, option_named, position_of};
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
use crate::waiter::await_windows;

const OPTION_ROLES: [&str; 7] = ["option", "listitem", "treeitem", "row", "cell", "menuitem", "menuitemradio"];
const ANSWER_LIMIT: Duration = Duration::from_millis(1500);
const MAX_PAGES: usize = 300;
const MAX_CORRECTIONS: usize = 8;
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

/// A row goes by its first cell, which is the one to click.
fn innermost<'a>(rows: &[Row], mut options: Vec<(usize, &'a str)>) -> Vec<(usize, &'a str)> {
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
async fn view_around(read: &mut ReadContext<'_>, control: &dyn Element) -> Result<(View, Option<usize>)> {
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
        (Ok(option), None) => open_and_step(act, control, option).await,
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

/// The options of a list that has opened. They may appear anywhere in the tree, so they are known by being new.
fn new_options<'a>(open: &'a View, closed: &View) -> Vec<(usize, &'a str)> {
    let shown = closed.rows.iter().filter(|row| row.node.presence != Presence::Hidden);
    let was_there: HashSet<_> = shown.map(|row| &row.node.key).collect();
    let is_new =
        |at: &usize| open.rows[*at].node.presence != Presence::Hidden && !was_there.contains(&open.rows[*at].node.key);
    innermost(&open.rows, options_in(&open.rows, (0..open.rows.len()).filter(is_new)))
}

/// LibreOffice's drop-downs tell their choice only while they are open.
async fn peek(act: &mut ActContext<'_>, combo: &Control, closed: &View) -> Result<Vec<String>> {
    open(act, combo).await?;
    let open = view_around(act, &*combo.element).await;
    close_popups(act).await?;
    let (open, _) = open?;
    let is_chosen = |(at, _): &(usize, &str)| open.rows[*at].node.states.contains(&State::Selected);
    Ok(new_options(&open, closed).into_iter().filter(is_chosen).map(|(_, name)| name.into()).take(1).collect())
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

/// Keys that follow go to the list only once that shows.
async fn open(act: &mut ActContext<'_>, combo: &Control) -> Result<()> {
    let screen = act.screen().await?;
    let before = act.stack().await?.menu_makers;
    click_on(act, &combo.element, &[], false).await?;
    let has_opened = |now: &Stack| now.menu_makers.iter().any(|menu| !before.contains(menu)).then_some(());
    let opened = await_windows(&act.call, &screen, ANSWER_LIMIT, has_opened).await?;
    opened.ok_or_else(|| Code::NotActionable.error(format!("{} did not open its list.", combo.element)))?;
    screen.catch_up(&act.call).await
}

/// The option of the open list that the keys have reached. A browser tells that too late to be of use.
async fn highlighted(read: &ReadContext<'_>, combo: &Control) -> Result<Option<usize>> {
    let stack = read.stack().await?;
    let native = combo.element.as_native().filter(|native| !native.is_in_web_page());
    let Some(window) = native.and_then(|native| stack.window(native.window())) else { return Ok(None) };
    let focus = read.services.drivers.desktop.focused_by_now(&read.call, window).await?;
    let focus = focus.filter(|focus| focus.role() != "combobox");
    Ok(focus.and_then(|focus| combo.field.options.iter().position(|(label, ..)| label == focus.name())))
}

/// Arrow keys reach an option however far down it is, and pass over those that are disabled.
async fn open_and_step(act: &mut ActContext<'_>, combo: &Control, option: usize) -> Result<()> {
    act.attach(Via::Keyboard);
    open(act, combo).await?;
    let options = &combo.field.options;
    let steps = |key, passed: &[(String, String, bool)]| {
        chord(&[key]).repeat(passed.iter().filter(|(.., is_enabled)| *is_enabled).count())
    };
    keys::send(act, &[chord(&[Keysym::Home]), steps(Keysym::Down, &options[..option])].concat()).await?;
    // Qt also passes over separators and disabled options, which it lists like the others.
    for correction in 0..=MAX_CORRECTIONS {
        let keys = match highlighted(act, combo).await? {
            Some(at) if at != option && correction == MAX_CORRECTIONS => {
                return Err(disabled_option(&options[option].0));
            }
            Some(at) if at > option => steps(Keysym::Up, &options[option..at]),
            Some(at) if at < option => steps(Keysym::Down, &options[at..option]),
            _ => break,
        };
        keys::send(act, &keys).await?;
    }
    press_enter(act).await
}

async fn press_enter(act: &mut ActContext<'_>) -> Result<()> {
    let last = act.begin_last_input(None);
    let sent = keys::send(act, &chord(&[Keysym::Return])).await;
    act.end_last_input(last, sent).map(drop)
}

/// For one that has options only while it is open.
async fn open_and_search(act: &mut ActContext<'_>, combo: &Control, closed: &View, name: &str) -> Result<()> {
    open(act, combo).await?;
    let mut waiter = act.waiter(ANSWER_LIMIT).await?;
    loop {
        let (open, index) = view_around(act, &*combo.element).await?;
        let inside = index.map_or(0..0, |own| descendants(&open.rows, own));
        match new_options(&open, closed).first() {
            Some((at, _)) if inside.contains(at) => return step_to(act, &*combo.element, name).await,
            None if waiter.again().await? => {}
            _ => return page_and_click(act, combo, closed, name).await,
        }
    }
}

/// GTK 4 keeps some 200 options around its view as hidden rows, so arrow keys can go straight to one, or to the last.
async fn step_to(act: &mut ActContext<'_>, combo: &dyn Element, name: &str) -> Result<()> {
    act.attach(Via::Keyboard);
    let window = combo.as_native().map(|native| native.window());
    let mut keys = chord(&[Keysym::Home]);
    let mut seen = BTreeSet::new();
    for _ in 0..MAX_PAGES {
        keys::send(act, &keys).await?;
        // It makes its rows anew in its next frame.
        act.settle().await;
        let all = view(act, &ViewOptions { window, ..ViewOptions::reaching(Reach::Everything) }).await?;
        let options =
            options_in(&all.rows, all.position_of(&combo.key()).map_or(0..0, |at| descendants(&all.rows, at)));
        let known = seen.len();
        seen.extend(options.iter().map(|(_, text)| text.to_string()));
        let from = options.iter().position(|(at, _)| all.rows[*at].node.states.contains(&State::Selected));
        let from = from.ok_or_else(|| Code::NotActionable.error(format!("The list of {combo} takes no keys.")))?;
        let to = match position_of(name, options.iter().map(|(_, text)| *text))? {
            Some(to) if to == from => return press_enter(act).await,
            Some(to) => to,
            None if seen.len() == known => break,
            None => options.len() - 1,
        };
        keys = chord(&[if to < from { Keysym::Up } else { Keysym::Down }]).repeat(from.abs_diff(to));
    }
    Err(no_such_option(name, seen.iter().map(String::as_str)))
}

/// A long list has only the options near its view.
async fn page_and_click(act: &mut ActContext<'_>, combo: &Control, closed: &View, name: &str) -> Result<()> {
    act.attach(Via::Pointer);
    let mut seen = BTreeSet::new();
    let mut waiter = act.waiter(ANSWER_LIMIT).await?;
    let mut pages = 0;
    loop {
        let (open, _) = view_around(act, &*combo.element).await?;
        let options = new_options(&open, closed);
        if let Some(at) = position_of(name, options.iter().map(|(_, text)| *text))? {
            return click_on(act, &discreet(act, open.element(options[at].0)), &[], true).await;
        }
        let known = seen.len();
        seen.extend(options.iter().map(|(_, text)| text.to_string()));
        // Neither Home nor the first Page Down need bring another option into view.
        if (seen.len() > known || (1..=2).contains(&pages)) && pages < MAX_PAGES {
            keys::send(act, &chord(&[if pages == 0 { Keysym::Home } else { Keysym::Page_Down }])).await?;
            pages += 1;
            waiter = act.waiter(ANSWER_LIMIT).await?;
        } else if !waiter.again().await? {
            return Err(no_such_option(name, seen.iter().map(String::as_str)));
        }
    }
}
