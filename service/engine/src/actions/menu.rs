//! Choosing from a menu bar through accessibility.

use std::sync::Arc;
use std::time::Duration;

use model::driver::Element;
use model::text::{comparable, quote};
use model::{Code, Error, Presence, Reach, Result, State};
use protocol::args::{InvokeMenu, Locator};
use tree::descendants;
use tree::matching::nearest;

use super::background;
use super::click::click_on;
use crate::act::popups::close_popups;
use crate::act::{ActContext, Done};
use crate::read::ReadContext;
use crate::read::view::{View, ViewOptions, patient_view, view};

const OPENING_LIMIT: Duration = Duration::from_secs(2);
const REFRESH_LIMIT: Duration = Duration::from_millis(600);

/// The menus on the path, and last its item.
async fn follow_path(act: &mut ActContext<'_>, menu: &InvokeMenu) -> Result<Vec<Arc<dyn Element>>> {
    let menu_path = Some(menu.path.iter().map(|name| comparable(name)).collect());
    let options = ViewOptions { menu_path, ..ViewOptions::reaching(Reach::Everything) };
    let mut view = patient_view(act, &options).await?;
    let mut at = view.rows.iter().position(|row| row.node.role == "menubar").ok_or_else(|| {
        let error = Code::NoMatch.error("The window has no menu bar.").remedy("Click its menu button, then the item.");
        view.absence.as_ref().map_or(error.clone(), |absence| error.also(absence))
    })?;
    let mut elements = Vec::new();
    for (level, name) in menu.path.iter().enumerate() {
        let mut items = items_of(&view, at);
        if items.is_empty() && level > 0 {
            (view, items) = open_to_list(act, &view, at, &options).await?;
        }
        let name_of = |index: &usize| view.rows[*index].node.name.as_str();
        let has_whole = items.iter().any(|index| comparable(name_of(index)) == comparable(name));
        // "Undo" becomes "Undo: Typing" once there is something to undo.
        let is_named = |index: &usize| {
            let own = name_of(index);
            comparable(if has_whole { own } else { own.split(": ").next().unwrap_or(own) }) == comparable(name)
        };
        // Applications keep hidden twins of items that come and go.
        let is_enabled = |index: &usize| !view.rows[*index].node.states.contains(&State::Disabled);
        at = match items.iter().copied().filter(is_named).rev().max_by_key(is_enabled) {
            Some(item) => item,
            None => return Err(no_such_item(act, &view, &items, level, name)?),
        };
        elements.push(view.element(at));
    }
    let inside: Vec<_> = items_of(&view, at).into_iter().map(|index| quote(&view.rows[index].node.name)).collect();
    if !inside.is_empty() {
        let message = format!("{} is a menu, with {}.", path_of(menu), inside.join(", "));
        return Err(Code::NotActionable.error(message).remedy("Add one of those items to path."));
    }
    Ok(elements)
}

fn path_of(menu: &InvokeMenu) -> String {
    menu.path.iter().map(|name| quote(name)).collect::<Vec<_>>().join(" > ")
}

pub(super) async fn invoke_menu(act: &mut ActContext<'_>, menu: &InvokeMenu) -> Result<Done<String>> {
    let found = follow_path(act, menu).await;
    if found.is_err() && act.call.has_sent() {
        close_popups(act).await?;
    }
    let mut elements = found?;
    let mut opened = 0;
    let pressed = async {
        // Many applications enable a menu's items only when it opens, and may make them anew.
        while opened + 1 < elements.len() && is_disabled(act, &elements).await? {
            // GTK 4's menu bar has no action, and its menu is open already.
            if !try_to_press(act, &*elements[opened]).await? {
                break;
            }
            opened += 1;
            let mut waiter = act.waiter(REFRESH_LIMIT).await?;
            while is_disabled(act, &elements).await? && waiter.again().await? {
                elements = follow_path(act, menu).await?;
            }
        }
        press(act, &*elements[elements.len() - 1]).await
    };
    let pressed = pressed.await;
    if opened > 0 || (pressed.is_err() && act.call.has_sent()) {
        act.settle().await;
        close_popups(act).await?;
    }
    pressed.map(|()| Done::confirmed(format!("Chose {}.", path_of(menu))))
}

/// Whether the path's item is disabled, or has been replaced.
async fn is_disabled(read: &ReadContext<'_>, elements: &[Arc<dyn Element>]) -> Result<bool> {
    let Some(item) = elements.last().and_then(|item| item.as_native()) else { return Ok(false) };
    match item.is_disabled(&read.call).await {
        Err(error) if error.code == Code::StaleRef => Ok(true),
        is_disabled => is_disabled,
    }
}

async fn try_to_press(act: &mut ActContext<'_>, item: &dyn Element) -> Result<bool> {
    match item.as_native() {
        Some(native) => background::press(act, native).await,
        None => Ok(false),
    }
}

async fn press(act: &mut ActContext<'_>, item: &dyn Element) -> Result<()> {
    if try_to_press(act, item).await? {
        return Ok(());
    }
    let error = Code::NotActionable.error(format!("{item} can't be chosen through accessibility."));
    Err(error.remedy("Open the menu with click, then click the item."))
}

/// Some applications make a menu's items only when it opens.
async fn open_to_list(
    act: &mut ActContext<'_>,
    closed: &View,
    at: usize,
    options: &ViewOptions,
) -> Result<(View, Vec<usize>)> {
    let menu = closed.element(at);
    let node = &closed.rows[at].node;
    let is_menu = node.depth <= 2 || node.states.contains(&State::Collapsed);
    let Some(native) = menu.as_native().filter(|_| is_menu) else {
        return Err(Code::NoMatch
            .error(format!("path: {menu} is not a menu."))
            .remedy("End path at that item.")
            .detail("field", "path"));
    };
    // GTK 4's menu bar has no action.
    if !background::press(act, native).await? && node.presence == Presence::InView {
        if !native.is_in_popup() {
            close_popups(act).await?;
        }
        click_on(act, &menu, &[], false).await?;
    }
    if node.depth <= 2 {
        act.note(format!("{menu} had to be opened to list its items. Escape closes it, if it is still open."));
    }
    let mut waiter = act.waiter(OPENING_LIMIT).await?;
    loop {
        let open = view(act, options).await?;
        let mut items = open.position_of(&node.key).map(|at| items_of(&open, at)).unwrap_or_default();
        if items.is_empty() {
            let is_new = |index: &usize| {
                let node = &open.rows[*index].node;
                node.presence == Presence::InView && closed.position_of(&node.key).is_none()
            };
            items = (0..open.rows.len()).filter(is_new).collect();
        }
        if !items.is_empty() || !waiter.again().await? {
            return Ok((open, items));
        }
    }
}

fn no_such_item(read: &ReadContext, view: &View, items: &[usize], level: usize, name: &str) -> Result<Error> {
    let rows: Vec<_> = items.iter().map(|index| view.rows[*index].clone()).collect();
    let wanted = Locator { name: Some(name.into()), ..Locator::default() };
    let closest = nearest(&rows, 0..rows.len(), &wanted, 3).into_iter().map(|at| items[at]);
    let closest = view.numbered(read, closest, usize::MAX)?;
    let names: Vec<_> = closest.iter().map(|node| quote(&node.name)).collect();
    let message =
        format!("path[{level}]: the menu has no item {}. The nearest are: {}.", quote(name), names.join(", "));
    Ok(Code::NoMatch
        .error(message)
        .remedy("Correct that item of path. A path that ends at a menu lists its items.")
        .detail("field", format!("path[{level}]"))
        .detail("nearest", closest))
}

/// The items of the menu at `index`, without those of its submenus.
fn items_of(view: &View, index: usize) -> Vec<usize> {
    let inside = descendants(&view.rows, index);
    let mut items = Vec::new();
    let mut at = inside.start;
    while at < inside.end {
        let is_item = view.rows[at].node.role.starts_with("menuitem");
        items.extend(is_item.then_some(at));
        at = if is_item { descendants(&view.rows, at).end } else { at + 1 };
    }
    items
}
