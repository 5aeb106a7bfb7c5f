//! Opening an application's combo box and reaching an option in its list, where accessibility can't choose it.

use std::collections::{BTreeSet, HashSet};

use model::driver::Element;
use model::{Code, Keysym, Presence, Reach, Result, Stack, State};
use protocol::report::Via;
use tree::descendants;

use super::native_list::{ANSWER_LIMIT, innermost, options_in, view_around};
use super::options::{disabled_option, discreet, no_such_option, position_of};
use super::{Control, keys};
use crate::act::ActContext;
use crate::act::popups::close_popups;
use crate::actions::click::click_on;
use crate::actions::focus::chord;
use crate::read::ReadContext;
use crate::read::view::{View, ViewOptions, view};
use crate::waiter::await_windows;

const MAX_PAGES: usize = 300;
const MAX_CORRECTIONS: usize = 8;

/// The options of a list that has opened. They may appear anywhere in the tree, so they are known by being new.
fn new_options<'a>(open: &'a View, closed: &View) -> Vec<(usize, &'a str)> {
    let shown = closed.rows.iter().filter(|row| row.node.presence != Presence::Hidden);
    let was_there: HashSet<_> = shown.map(|row| &row.node.key).collect();
    let is_new =
        |at: &usize| open.rows[*at].node.presence != Presence::Hidden && !was_there.contains(&open.rows[*at].node.key);
    innermost(&open.rows, options_in(&open.rows, (0..open.rows.len()).filter(is_new)))
}

/// LibreOffice's drop-downs tell their choice only while they are open.
pub(super) async fn peek(act: &mut ActContext<'_>, combo: &Control, closed: &View) -> Result<Vec<String>> {
    open(act, combo).await?;
    let open = view_around(act, &*combo.element).await;
    close_popups(act).await?;
    let (open, _) = open?;
    let is_chosen = |(at, _): &(usize, &str)| open.rows[*at].node.states.contains(&State::Selected);
    Ok(new_options(&open, closed).into_iter().filter(is_chosen).map(|(_, name)| name.into()).take(1).collect())
}

/// Keys that follow go to the list only once that shows.
async fn open(act: &mut ActContext<'_>, combo: &Control) -> Result<()> {
    let screen = act.screen().await?;
    let before = act.stack().await?.menu_makers;
    click_on(act, &combo.element, &[], false).await?;
    let has_opened = |now: &Stack| now.menu_makers.iter().any(|menu| !before.contains(menu)).then_some(());
    let opened = await_windows(&act.call, &screen, ANSWER_LIMIT, has_opened).await?;
    opened.ok_or_else(|| {
        Code::NotActionable
            .error(format!("{} did not open its list.", combo.element))
            .remedy("Click it, take a screenshot, and click the option.")
    })?;
    screen.catch_up(&act.call).await
}

/// The option of the open list that the keys have reached. A browser tells that too late to be of use.
async fn highlighted(read: &mut ReadContext<'_>, combo: &Control) -> Result<Option<usize>> {
    let stack = read.stack().await?;
    let native = combo.element.as_native().filter(|native| !native.is_in_web_page());
    let Some(window) = native.and_then(|native| stack.window(native.window())) else { return Ok(None) };
    // After many keys, Qt's announcements are still on their way.
    let mut waiter = read.waiter(ANSWER_LIMIT).await?;
    loop {
        let focus = read.services.drivers.desktop.focused_by_now(&read.call, window).await?;
        if focus.is_some() || !waiter.again().await? {
            let focus = focus.filter(|focus| focus.role() != "combobox");
            return Ok(focus.and_then(|focus| combo.field.options.iter().position(|(label, ..)| label == focus.name())));
        }
    }
}

/// Arrow keys reach an option however far down it is, and pass over those that are disabled.
pub(super) async fn open_and_step(
    act: &mut ActContext<'_>,
    combo: &Control,
    closed: &View,
    option: usize,
) -> Result<()> {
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
            Some(_) => return click_highlighted(act, combo, closed, &options[option].0).await,
            None => break,
        };
        keys::send(act, &keys).await?;
    }
    press_enter(act).await
}

/// With accessibility on, Qt takes an Enter in a list twice, and so would run the application's handler twice.
async fn click_highlighted(act: &mut ActContext<'_>, combo: &Control, closed: &View, label: &str) -> Result<()> {
    let (open, _) = view_around(act, &*combo.element).await?;
    match new_options(&open, closed).into_iter().find(|(_, text)| *text == label) {
        Some((at, _)) => click_on(act, &discreet(act, open.element(at)), &[], true).await,
        None => press_enter(act).await,
    }
}

async fn press_enter(act: &mut ActContext<'_>) -> Result<()> {
    let last = act.begin_last_input(None);
    let sent = keys::send(act, &chord(&[Keysym::Return])).await;
    act.end_last_input(last, sent).map(drop)
}

/// For one that has options only while it is open.
pub(super) async fn open_and_search(
    act: &mut ActContext<'_>,
    combo: &Control,
    closed: &View,
    name: &str,
) -> Result<()> {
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

/// GTK 4 keeps some 200 options around its view as hidden rows, so arrow keys can go straight to one.
async fn step_to(act: &mut ActContext<'_>, combo: &dyn Element, name: &str) -> Result<()> {
    act.attach(Via::Keyboard);
    let window = combo.as_native().map(|native| native.window());
    keys::send(act, &chord(&[Keysym::Home])).await?;
    // The option that the last keys started from.
    let mut left: Option<String> = None;
    let mut seen = BTreeSet::new();
    for _ in 0..MAX_PAGES {
        // It makes its rows anew in its next frame.
        act.settle().await;
        let mut waiter = act.waiter(ANSWER_LIMIT).await?;
        let (labels, from) = loop {
            let all = view(act, &ViewOptions { window, ..ViewOptions::reaching(Reach::Everything) }).await?;
            let options =
                options_in(&all.rows, all.position_of(&combo.key()).map_or(0..0, |at| descendants(&all.rows, at)));
            let from = options.iter().position(|(at, _)| all.rows[*at].node.states.contains(&State::Selected));
            let has_moved = from.is_some_and(|at| left.as_ref().map_or(at == 0, |left| options[at].1 != left));
            if has_moved || !waiter.again().await? {
                break (options.into_iter().map(|(_, text)| text.to_owned()).collect::<Vec<_>>(), from);
            }
        };
        let from = from.ok_or_else(|| {
            Code::NotActionable
                .error(format!("The list of {combo} does not respond to keys."))
                .remedy("Open the list with click, then click the option.")
        })?;
        seen.extend(labels.iter().cloned());
        let to = match position_of(name, labels.iter().map(String::as_str))? {
            Some(to) if to == from => return press_enter(act).await,
            Some(to) => to,
            None if from == labels.len() - 1 => break,
            // The rows trail behind the highlight, so it has to go past them to bring up new ones.
            None => labels.len() * 3 / 2,
        };
        left = Some(labels[from].clone());
        keys::send(act, &chord(&[if to < from { Keysym::Up } else { Keysym::Down }]).repeat(from.abs_diff(to))).await?;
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
