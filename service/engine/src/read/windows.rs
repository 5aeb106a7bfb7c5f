//! Finding the window that a request means.

use model::text::{counted, fold, quote, ranked};
use model::{Call, Code, Error, Result, Stack, Window};
use protocol::Request;

use super::context::ReadContext;

/// By id, else by whole title, else by part of a title.
pub(crate) fn window_named(stack: &Stack, name: &str) -> Result<Window> {
    let folded = fold(name);
    let hexadecimal = name.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let tiers: [&dyn Fn(&Window) -> bool; 4] = [
        &|window| window.id == name || Some(window.xid) == hexadecimal,
        &|window| window.title == name,
        &|window| fold(&window.title) == folded,
        &|window| fold(&window.title).contains(&folded),
    ];
    let fitting = tiers.iter().map(|fits| stack.windows().filter(|window| fits(window)).collect::<Vec<_>>());
    match fitting.into_iter().find(|windows| !windows.is_empty()).as_deref() {
        Some([only]) => Ok((*only).clone()),
        Some(several) => {
            let shown = &several[..several.len().min(8)];
            let message =
                format!("window: {} matches {}: {}.", quote(name), counted(several.len(), "window"), list(shown));
            Err(Code::Ambiguous
                .error(message)
                .remedy("Name the window by its id.")
                .detail("field", "window")
                .detail("candidates", shown))
        }
        None => Err(no_such_window("window", name, stack)),
    }
}

pub(crate) fn no_such_window(field: &str, name: &str, stack: &Stack) -> Error {
    let nearest = ranked(name, stack.windows(), |window| &window.title, 3);
    let others =
        if nearest.is_empty() { "No window is open.".into() } else { format!("The nearest are: {}.", list(&nearest)) };
    Code::NoMatch
        .error(format!("{field}: no window matches {}. {others}", quote(name)))
        .remedy("Use a window that the windows action lists, or open one with launch_app.")
        .detail("field", field)
        .detail("nearest", nearest)
}

fn list(windows: &[&Window]) -> String {
    windows.iter().map(|window| format!("{} (id {})", quote(&window.title), window.id)).collect::<Vec<_>>().join(", ")
}

/// The request's window, or else the front one. A dialog stands for the window that it belongs to.
pub(crate) fn window_to_read(request: &Request, stack: &Stack, pinned: Option<u32>) -> Result<Window> {
    if let Some(xid) = pinned {
        let window = stack.all().find(|window| window.xid == xid);
        return window.cloned().ok_or_else(|| Code::StaleRef.error("The element's window has closed."));
    }
    if let Some(name) = &request.window {
        return window_named(stack, name);
    }
    let front = stack.focused().or_else(|| stack.windows().find(|window| !window.minimized));
    let none =
        || Code::NoMatch.error("No window is in front.").remedy("Open one with launch_app, or name a minimized one.");
    Ok(stack.owner_of(front.ok_or_else(none)?).clone())
}

/// The address that Chromium shows, if its window is in front and the step may read it.
pub(crate) async fn front_tab_url(read: &ReadContext<'_>, call: &Call) -> Option<String> {
    let drivers = &read.services.drivers;
    let tab = drivers.front_tab()?;
    drivers.browser_of(drivers.desktop.current_screen()?.stack(call).await.ok()?.front()?)?;
    read.gate().check_browser().await.ok()?;
    Some(tab.info(call).await.ok()?.url)
}
