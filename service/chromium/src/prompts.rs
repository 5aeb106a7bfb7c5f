//! The browser's own prompts about a tab. DevTools has no word of most, so they are read from its accessibility tree.
//!
//! The first such read makes Chromium keep a tree for every page, which slows them. So it takes a sign of a prompt.

use std::sync::Arc;
use std::time::Duration;

use futures::future::try_join_all;
use model::driver::{Authorized, Element, Screen as _, Surface, WindowChange};
use model::text::{comparable, quote};
use model::{Call, Caret, Code, Destination, Dialog, Error, Node, Result, State, Window, keystrokes};
use serde_json::json;
use tokio::time::Instant;

use crate::clean;
use crate::script::{Frame, in_subframe};
use crate::{Tab, input, navigate, query};

/// A file picker's window comes within this time of its event.
const PICKER_LIMIT: Duration = Duration::from_secs(3);
/// Chromium ignores a press that comes within half a second of a prompt's opening, or of the press before.
const PRESS_INTERVAL: Duration = Duration::from_millis(600);
const MAX_PRESSES: usize = 5;
const RECHECK: Duration = Duration::from_millis(50);
const DISMISSING_BUTTONS: [&str; 2] = ["cancel", "close"];

/// The nodes of a prompt in the browser's window, with its own first.
struct Panel {
    window: Window,
    nodes: Vec<(Node, Arc<dyn Element>)>,
}

impl Panel {
    fn with_role(&self, role: &str) -> Vec<&(Node, Arc<dyn Element>)> {
        self.nodes.iter().filter(|(node, _)| node.role == role).collect()
    }

    fn dialog(&self) -> Dialog {
        let title = &self.nodes[0].0.name;
        let fields = self.with_role("textbox");
        let is_told = |text: &&str| title.contains(text) || fields.iter().any(|(field, _)| field.name == *text);
        let texts =
            self.with_role("text").into_iter().map(|(node, _)| node.name.as_str()).filter(|text| !is_told(text));
        let message = [title.as_str()].into_iter().chain(texts).collect::<Vec<_>>().join(" · ");
        let kind = if fields.iter().any(|(node, _)| node.states.contains(&State::Password)) {
            Dialog::LOGIN
        } else if self.nodes[0].0.role.starts_with("alert") {
            "permission"
        } else if !self.with_role("tablist").is_empty() {
            "sharing"
        } else if ["passkey", "security key"].iter().any(|words| message.to_lowercase().contains(words)) {
            "passkey"
        } else {
            "browser"
        };
        let buttons = self.with_role("button").into_iter().map(|(node, _)| node.name.clone()).collect();
        Dialog { kind: kind.into(), message, buttons }
    }

    /// A permission may offer to allow in several ways, the widest first. Other prompts end with Cancel and then OK.
    fn button_for(&self, accept: bool, name: Option<&str>) -> Result<&Arc<dyn Element>> {
        let buttons = self.with_role("button");
        let named =
            |names: &[&str]| buttons.iter().rposition(|(node, _)| names.contains(&comparable(&node.name).as_str()));
        let dismissing = named(&DISMISSING_BUTTONS).unwrap_or(0);
        let index = match name {
            Some(name) => named(&[&comparable(name)]),
            None if accept && self.dialog().kind == "permission" => {
                buttons.iter().position(|(node, _)| comparable(&node.name).starts_with("allow"))
            }
            None if accept => Some(dismissing + 1),
            None => Some(dismissing),
        };
        let usable =
            index.and_then(|index| buttons.get(index)).filter(|(node, _)| !node.states.contains(&State::Disabled));
        usable.map(|(_, button)| button).ok_or_else(|| {
            let dialog = self.dialog();
            let names: Vec<_> = dialog.buttons.iter().map(|name| quote(name)).collect();
            Code::NotActionable
                .error(format!("The {dialog} has no enabled button for that answer. It has {}.", names.join(", ")))
                .remedy("Send accept: false, name a button in text, or click in the dialog on the desktop target.")
        })
    }
}

/// The browser's windows, front first.
async fn windows(tab: &Tab, call: &Call) -> Result<Vec<Window>> {
    let stack = tab.browser.0.shared.desktop.screen(call).await?.stack(call).await?;
    Ok(stack.windows().filter(|window| window.pid == Some(tab.browser.pid())).cloned().collect())
}

async fn main_window(tab: &Tab, call: &Call) -> Result<Option<Window>> {
    Ok(windows(tab, call).await?.into_iter().find(|window| !window.is_dialog))
}

async fn picker_window(tab: &Tab, call: &Call) -> Result<Option<Window>> {
    Ok(windows(tab, call).await?.into_iter().find(|window| window.is_dialog))
}

/// Unless one `is_suspected`, it looks only if the window itself hints at one.
async fn panel(tab: &Tab, call: &Call, is_suspected: bool) -> Result<Option<Panel>> {
    let Some(window) = main_window(tab, call).await?.filter(|_| tab.is_in_front()) else { return Ok(None) };
    let nodes = tab.browser.0.shared.desktop.browser_prompt(call, &window, is_suspected).await?;
    Ok(Some(Panel { window, nodes }).filter(|panel| !panel.with_role("button").is_empty()))
}

/// Whether there has been a sign of a prompt: the page lost the focus, or one was open.
fn may_have_one(tab: &Tab) -> bool {
    tab.read(|state| state.has_lost_focus || state.prompt.as_ref().is_some_and(|known| !known.buttons.is_empty()))
        == Some(true)
}

async fn is_window_focused(tab: &Tab, call: &Call) -> Result<bool> {
    Ok(main_window(tab, call).await?.is_some_and(|window| window.focused))
}

/// Under a modal prompt, input is acknowledged and dropped. A pointer move that goes nowhere tests the way.
async fn drops_input(tab: &Tab, call: &Call) -> Result<bool> {
    let frames = tab.frames();
    let in_each = |name| {
        let run =
            move |frame| in_subframe(call, move |call| async move { Frame::run(frame, &call, name, json!([])).await });
        try_join_all(frames.iter().map(run))
    };
    in_each("expectPointer").await?;
    input::move_in_place(tab, call).await?;
    let seen: Vec<Option<Option<bool>>> = in_each("sawPointer").await?;
    Ok(seen.iter().all(|seen| seen.flatten() == Some(false)))
}

fn remember(tab: &Tab, prompt: Option<Dialog>) -> Option<Dialog> {
    tab.update(|state| state.prompt.clone_from(&prompt));
    if prompt.is_some() {
        clean::note_lasting_change(&tab.browser);
    }
    prompt
}

/// The prompt that keeps input from the page.
pub(crate) async fn blocking(tab: &Tab, call: &Call) -> Result<Option<Dialog>> {
    if !drops_input(tab, call).await? {
        return Ok(None);
    }
    Ok(remember(tab, panel(tab, call, true).await?.map(|panel| panel.dialog())))
}

pub(crate) async fn refuse_if_blocked(tab: &Tab, call: &Call) -> Result<()> {
    // In the middle of a drag or a chord, the test would be input of its own.
    if !may_have_one(tab) || !tab.held.controls().is_empty() {
        return Ok(());
    }
    // Input gives the page the focus, so a later prompt will take it again. In another window's shadow it won't.
    let is_watched = is_window_focused(tab, call).await?;
    tab.update(|state| state.has_lost_focus = !is_watched);
    // Every document starts without the focus. If it has got that by itself since, no prompt holds it.
    let is_untouched = tab.read(|state| !state.has_had_input && state.prompt.is_none()) == Some(true);
    if is_watched && is_untouched && !tab.browser.0.relays.are_open() && query::has_focus(tab, call).await? {
        return Ok(());
    }
    let Some(dialog) = blocking(tab, call).await? else { return Ok(()) };
    let error = Code::DialogOpen.error(format!("The page can't receive input while the {dialog} is open."));
    Err(error.remedy(dialog.how_to_answer()).detail("dialog", dialog))
}

async fn has_picker(tab: &Tab, call: &Call) -> Result<bool> {
    let Some(opened) = tab.read(|state| state.picker_opened).flatten() else { return Ok(false) };
    let has_window = picker_window(tab, call).await?.is_some();
    let is_open = has_window || opened.elapsed() < PICKER_LIMIT;
    // Once its window has shown, only that counts.
    let opened = if has_window { opened.min(Instant::now() - PICKER_LIMIT) } else { opened };
    tab.update(|state| state.picker_opened = is_open.then_some(opened));
    Ok(is_open)
}

pub(crate) async fn prompt(tab: &Tab, call: &Call) -> Result<Option<Dialog>> {
    let plain = |kind: &str, message: String| Dialog { kind: kind.into(), message, buttons: Vec::new() };
    if has_picker(tab, call).await? {
        return Ok(remember(tab, Some(plain(Dialog::FILE_PICKER, "Open File".into()))));
    }
    let was_open = tab.read(|state| state.prompt.as_ref().is_some_and(|known| !known.buttons.is_empty())) == Some(true);
    let is_suspected =
        was_open || (may_have_one(tab) && is_window_focused(tab, call).await? && !query::has_focus(tab, call).await?);
    let found = panel(tab, call, is_suspected).await?.map(|panel| panel.dialog());
    let popup = tab.read(|state| state.blocked_popup().map(model::address::without_password)).flatten();
    Ok(remember(tab, found.or(popup.map(|url| plain(Dialog::BLOCKED_POPUP, url)))))
}

/// One that is left open would keep later pages from opening windows.
pub(crate) async fn close_picker(tab: &Tab, call: &Authorized) -> Result<()> {
    let screen = tab.browser.0.shared.desktop.screen(call).await?;
    while has_picker(tab, call).await? {
        if let Some(window) = picker_window(tab, call).await? {
            screen.change_window(call, &window, WindowChange::Close).await?;
        }
        call.pause(RECHECK).await?;
    }
    Ok(())
}

pub(crate) async fn answer(tab: &Tab, call: &Authorized, accept: bool, text: Option<String>) -> Result<Dialog> {
    let dialog = prompt(tab, call).await?.ok_or_else(|| {
        Code::Conflict
            .error("No dialog is open in that tab.")
            .remedy("Check tab. A dialog that is part of the page is answered with click.")
    })?;
    match dialog.kind.as_str() {
        Dialog::FILE_PICKER if accept => {
            return Err(Code::NotActionable
                .error("A file picker can't be accepted without files.")
                .remedy(dialog.how_to_answer()));
        }
        Dialog::FILE_PICKER => close_picker(tab, call).await?,
        Dialog::BLOCKED_POPUP => answer_popup(tab, call, accept).await?,
        _ => answer_panel(tab, call, &dialog, accept, text.as_deref()).await?,
    }
    remember(tab, None);
    Ok(dialog)
}

async fn answer_popup(tab: &Tab, call: &Authorized, accept: bool) -> Result<()> {
    let address = tab.read(|state| state.blocked_popup().map(String::from)).flatten().unwrap_or_default();
    if accept {
        // Any other scheme would give a page what it may not open itself.
        let url = match Destination::parse(&address) {
            Ok(Destination::Url(url)) if url.scheme().starts_with("http") => url,
            _ => {
                return Err(Code::NotActionable
                    .error("Only a pop-up with an http or https address can be opened.")
                    .remedy("Dismiss it with dialog and accept: false."));
            }
        };
        navigate::start_loading(&tab.browser.new_tab(call).await?, &url);
    }
    tab.update(|state| state.asked_for_popup = None);
    Ok(())
}

async fn answer_panel(tab: &Tab, call: &Authorized, dialog: &Dialog, accept: bool, text: Option<&str>) -> Result<()> {
    let is_login = dialog.kind == Dialog::LOGIN;
    let Some(open) = panel(tab, call, true).await? else { return Ok(()) };
    let button = open.button_for(accept, text.filter(|_| !is_login))?;
    if is_login && accept {
        enter_login(tab, call, &open, text.unwrap_or_default()).await?;
    }
    let native = button.as_native().ok_or_else(|| Error::internal("Not a native button."))?;
    for _ in 0..MAX_PRESSES {
        let pressed = native.press(call).await;
        let next_press = Instant::now() + PRESS_INTERVAL;
        while Instant::now() < next_press {
            call.pause(RECHECK).await?;
            if panel(tab, call, true)
                .await?
                .is_none_or(|now| now.nodes.iter().all(|(node, _)| node.key != button.key()))
            {
                return Ok(());
            }
        }
        pressed?;
    }
    Err(Code::NotActionable
        .error(format!("The {dialog} stayed open after its button was pressed."))
        .remedy("Take a screenshot of the desktop target, and click the button there."))
}

/// Its fields take only real keys.
async fn enter_login(tab: &Tab, call: &Authorized, panel: &Panel, login: &str) -> Result<()> {
    let parts = login.split_once(':').filter(|_| !login.contains(char::is_control));
    let (user, password) = parts.ok_or_else(|| Error::invalid("text", "must be USER:PASSWORD for a login prompt"))?;
    let screen = tab.browser.0.shared.desktop.screen(call).await?;
    screen.activate(call, &panel.window).await?;
    for ((node, field), text) in panel.with_role("textbox").into_iter().zip([user, password]) {
        if !field.focus(call, Caret::Keep).await? {
            return Err(Code::NotActionable
                .error(format!("The field {} does not take the focus.", quote(&node.name)))
                .remedy("Take a screenshot of the desktop target, and close what is in front of the prompt."));
        }
        Surface::type_text(&screen, call, &keystrokes(text)?, &()).await?;
        Surface::catch_up(&screen, call).await?;
    }
    Ok(())
}
