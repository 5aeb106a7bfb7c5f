//! Putting into a few hundred characters what a person would notice after an act.

use std::time::Duration;

use model::text::quote;
use model::{Details, Notice, Reach, Stack, State, role};
use tokio::time::Instant;
use tree::{Row, descendants, outline};

use crate::read::ReadContext;
use crate::read::view::{View, ViewOptions, view};

const MAX_TOTAL_CHARS: usize = 700;
const MAX_PANEL_CHARS: usize = 400;
const MAX_VALUE_CHARS: usize = 300;
const MAX_NODES: usize = 3000;
/// An application that needs longer than this and than `settleMs` to list a dialog only has it named.
const READ_LIMIT: Duration = Duration::from_millis(600);
const MESSAGES_LIMIT: Duration = Duration::from_millis(100);

async fn view_for_notices(read: &ReadContext<'_>, window: Option<u32>, wanted: Vec<String>) -> Option<View> {
    let mut aside = read.aside();
    aside.call = aside.call.within(READ_LIMIT.max(read.settle_limit()));
    let options = ViewOptions {
        window,
        wanted,
        max_nodes: MAX_NODES,
        max_value_chars: MAX_VALUE_CHARS,
        ..ViewOptions::reaching(Reach::InView)
    };
    view(&mut aside, &options).await.ok()
}

/// `rows` on one line after their `head`, with their refs. Where not all fit, buttons and fields go first.
fn listing(read: &ReadContext, view: &View, head: Option<usize>, rows: impl Iterator<Item = usize>) -> Option<String> {
    let is_worth_telling =
        |row: &Row| row.is_noticed() && (role::is_field(&row.node.role) || !row.node.name.is_empty());
    let mut rows: Vec<usize> = rows.filter(|index| is_worth_telling(&view.rows[*index])).collect();
    let count = rows.len();
    rows.sort_by_key(|index| match view.rows[*index].node.role.as_str() {
        "text" | "heading" | "alert" if count <= 12 => 0,
        "button" | "textbox" => 1,
        role if role::is_control(role) => 2,
        _ => 3,
    });
    let mut room = MAX_PANEL_CHARS;
    let mut told = Vec::new();
    for index in rows {
        let mut node = view.numbered(read, [index], 0).ok()?.pop()?;
        node.name = model::text::shorten(&node.name, MAX_PANEL_CHARS / 2);
        // What a field holds is for a read, and may be what the act typed.
        (node.value, node.details) = (None, Details { hint: node.details.hint, ..Details::default() });
        let line = outline::line(&node);
        let Some(left) = room.checked_sub(line.chars().count()) else { break };
        room = left;
        told.push((view.rows[index].order, line));
    }
    told.sort();
    let more = (told.len() < count).then(|| format!("and {} more", count - told.len()));
    let inside: Vec<_> = told.into_iter().map(|(_, line)| line).chain(more).collect();
    let head = match head {
        Some(index) => outline::line(&view.numbered(read, [index], 0).ok()?.pop()?),
        None if inside.is_empty() => return None,
        None => "a pop-up".into(),
    };
    Some(if inside.is_empty() {
        format!("Opened {head}.")
    } else {
        format!("Opened {head} with {}.", inside.join(", "))
    })
}

/// What has appeared inside the window that was in front all along.
pub(super) async fn in_window(read: &ReadContext<'_>, before: &Stack, now: &Stack, moment: Instant) -> Vec<Notice> {
    let front = now.front().filter(|front| before.front().is_some_and(|earlier| earlier.xid == front.xid));
    match front {
        Some(window) if read.gate().check_window(now, window).await.is_ok() => {
            let desktop = &read.services.drivers.desktop;
            desktop.notices_since(&read.call.within(MESSAGES_LIMIT), window, moment).await.unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

/// As many as fit, with mere text last.
pub(super) async fn sentences(read: &ReadContext<'_>, mut notices: Vec<Notice>) -> Vec<String> {
    notices.sort_by_key(|notice| matches!(notice, Notice::Text(_)));
    let key_of = |notice: &Notice| if let Notice::Panel(key) = notice { Some(key.clone()) } else { None };
    let panels: Vec<_> = notices.iter().filter_map(key_of).collect();
    let view = if panels.is_empty() { None } else { view_for_notices(read, None, panels).await };
    let sentence = |notice: Notice| match notice {
        Notice::Alert(text) => Some(format!("Alert: {}", quote(&text))),
        Notice::Text(text) => Some(format!("New text: {}", quote(&text))),
        Notice::Validation { field, message } => {
            Some(format!("The form was not sent, since {field} is invalid: {}", quote(&message)))
        }
        Notice::Exception(text) => Some(format!("Uncaught error: {}", quote(&text))),
        Notice::FailedRequest { method, url, outcome } => {
            Some(format!("Failed request: {} gave {outcome}.", quote(&format!("{method} {url}"))))
        }
        Notice::Panel(key) => {
            let view = view.as_ref()?;
            let index = view.position_of(&key)?;
            listing(read, view, Some(index), descendants(&view.rows, index))
        }
    };
    let mut sentences: Vec<String> = Vec::new();
    let mut left_out = 0;
    for sentence in notices.into_iter().filter_map(sentence) {
        if sentences.contains(&sentence) {
            continue;
        } else if sentences.iter().chain([&sentence]).map(|each| each.chars().count()).sum::<usize>() > MAX_TOTAL_CHARS
        {
            left_out += 1;
        } else {
            sentences.push(sentence);
        }
    }
    sentences.extend((left_out > 0).then(|| format!("… and {left_out} more.")));
    sentences
}

/// A sentence for the dialog or the menu that has opened.
pub(super) async fn opened_on_desktop(read: &ReadContext<'_>, before: &Stack, now: &Stack) -> Option<String> {
    let is_new_dialog = |window: &&model::Window| window.is_dialog && before.window(window.xid).is_none();
    if let Some(dialog) = now.windows().find(is_new_dialog) {
        let view = view_for_notices(read, Some(dialog.xid), Vec::new()).await.filter(|view| !view.rows.is_empty())?;
        return listing(read, &view, Some(0), descendants(&view.rows, 0));
    }
    let (area, _) = now.menu_makers.iter().find(|menu| !before.menu_makers.contains(menu))?;
    let view = view_for_notices(read, now.front().map(|window| window.xid), Vec::new()).await?;
    // Qt gives wrong places for a combo box's options.
    let is_open_combo = |row: &Row| row.node.role == "combobox" && row.node.states.contains(&State::Expanded);
    let options =
        view.rows.iter().position(is_open_combo).map(|combo| descendants(&view.rows, combo)).unwrap_or_default();
    let is_in_it = |index: &usize| {
        let node = &view.rows[*index].node;
        let is_item = node.role.starts_with("menuitem") || ["option", "cell"].contains(&node.role.as_str());
        // A list of the window may lie under the pop-up.
        let floats = || view.element(*index).as_native().is_some_and(|native| native.is_in_popup());
        is_item && (options.contains(index) || (area.contains(node.bounds.centre()) && floats()))
    };
    listing(read, &view, None, (0..view.rows.len()).filter(is_in_it))
}
