//! Moving the keyboard's focus to where a request aims.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use model::driver::{ArrivalCheck, Authorized, Checkpoint, Element, NativeElement, Screen};
use model::text::quote;
use model::{Button, Call, Caret, Code, Error, Expected, Input, Key, Keysym, Point, Result, Stack, Window};
use protocol::Action;

use super::background::lend_focus;
use super::click::click_on;
use super::pointer::authorize_at;
use crate::act::popups::close_popups_in_the_way;
use crate::act::ready::{self, FOR_KEYS, FOR_POINTER};
use crate::act::{ActContext, Done, Recipient};
use crate::surface::AnySurface;
use crate::waiter::await_windows;

/// A new window gets the focus a moment after it shows.
const FOCUS_LIMIT: Duration = Duration::from_secs(1);
/// For a grid's cursor to follow a click.
const CURSOR_LIMIT: Duration = Duration::from_millis(1500);
/// For a field that was clicked to take the focus.
const EDITING_LIMIT: Duration = Duration::from_millis(500);
const MAX_CELL_CLICKS: usize = 3;
const MAX_FOCUS_ATTEMPTS: usize = 3;

/// Who gets the keys.
pub(super) struct KeyTarget {
    pub call: Authorized,
    pub surface: AnySurface,
    /// On the desktop, the one that has the focus.
    pub window: Option<Window>,
    /// The element that the request aims at.
    pub element: Option<Arc<dyn Element>>,
    /// What a reply calls it.
    pub name: String,
}

impl KeyTarget {
    /// Starts to follow `count` keys, which are `input` to the element. Without one, a page only counts them.
    pub async fn expect(&self, count: usize, input: Expected) -> Result<Box<dyn ArrivalCheck>> {
        match (&self.element, &self.surface) {
            _ if count == 0 => Ok(Box::new(())),
            (Some(element), _) => element.expect(&self.call, input).await,
            (None, AnySurface::Page(tab)) => tab.expect_keys(&self.call, count).await,
            (None, AnySurface::Desktop(_)) => Ok(Box::new(())),
        }
    }
}

pub(super) fn chord(keys: &[Keysym]) -> Vec<Input> {
    Input::holding(&keys.iter().copied().map(Key).collect::<Vec<_>>(), [])
}

pub(super) async fn focus(act: &mut ActContext<'_>) -> Result<Done<String>> {
    let (element, point) = ready::aimed_element(act, FOR_KEYS).await?;
    let last = act.begin_last_input(None);
    let focused = give_focus(act, &element, Some(point), Caret::Keep).await;
    if act.end_last_input(last, focused)? != Some(true) {
        return Ok(Done::sent(format!("Sent a click to {element}, to give it the focus.")));
    }
    act.settle().await;
    if let Some(other) = thief_in_page(act, &*element).await? {
        return Err(stolen(&*element, other));
    }
    Ok(Done::confirmed(format!("Focused {element}.")))
}

/// What has the focus in `element`'s page, if that is no part of it.
pub(super) async fn thief_in_page(act: &mut ActContext<'_>, element: &dyn Element) -> Result<Option<String>> {
    let Some(element) = element.as_page() else { return Ok(None) };
    if element.has_focus(&act.call).await.unwrap_or(true) {
        return Ok(None);
    }
    Ok(Some(act.tab()?.focused(&act.call).await?.map_or("the page".into(), |other| other.to_string())))
}

/// Moves the focus to where the request aims, and authorizes keys for what then has it.
pub(super) async fn aim_keys(act: &mut ActContext<'_>, caret: Caret) -> Result<KeyTarget> {
    let aim = &act.request.aim;
    let mut field = None;
    if aim.element.is_given() {
        act.save_layout().await?;
        let (element, point) = ready::aimed_element(act, FOR_KEYS).await?;
        give_focus(act, &element, Some(point), caret).await?;
        field = Some(element);
    } else if aim.is_given() {
        let point = ready::spot(act, aim, FOR_POINTER, "").await?.point;
        let click = Input::clicking(point, Button::Left, 1, &[]);
        let call = authorize_at(act, point, &click).await?;
        act.surface().await?.send(&call, &click).await?;
    } else if act.request.in_background {
        lend_focus(act).await?;
    } else {
        ready::surface_in_front(act).await?;
    }
    let surface = act.surface().await?;
    let (window, place) = match &surface {
        AnySurface::Desktop(screen) => {
            let window = focused_window(act, screen).await?;
            act.attach(window.clone());
            let place = window.as_ref().map_or("the desktop, where no window has the focus".into(), Window::to_string);
            let is_in_popup = field.is_none() && screen.stack(&act.call).await?.has_grabbing_popup;
            (window, if is_in_popup { format!("the open menu or list over {place}") } else { place })
        }
        AnySurface::Page(tab) => {
            let info = tab.info(&act.call).await?;
            let place = format!("page {}", quote(&info.title));
            act.attach(info);
            (None, place)
        }
    };
    let name = field.as_ref().map_or(place.clone(), |field| format!("{field} in {place}"));
    Ok(KeyTarget { call: act.authorize(Recipient::Focus).await?, surface, window, element: field, name })
}

async fn focused_window(act: &ActContext<'_>, screen: &Arc<dyn Screen>) -> Result<Option<Window>> {
    screen.let_clicks_arrive(&act.call).await?;
    ready::check_still_in_front(act).await?;
    // Text for the bare desktop would be lost. A chord may still be a shortcut of the window manager's.
    let is_text = matches!(act.request.action, Action::Type(_));
    let front = |stack: &Stack| (!is_text || stack.takes_text()).then(|| stack.front().cloned());
    await_windows(&act.call, screen, FOCUS_LIMIT, front).await?.ok_or_else(|| {
        Code::NotActionable
            .error("No window has the focus, so the text would go nowhere.")
            .remedy("Name a window, click into one, or open one with launch_app.")
            .detail("waitingFor", "focus")
    })
}

/// Returns whether it was seen to take the focus. If not, it was clicked.
///
/// On the desktop no key can be stopped on its way, so a field whose application moves the focus on is focused again.
pub(super) async fn give_focus(
    act: &mut ActContext<'_>,
    element: &Arc<dyn Element>,
    point: Option<Point>,
    caret: Caret,
) -> Result<bool> {
    let field = element.as_native().filter(|native| native.role() == "textbox");
    let mut miss = String::new();
    for _ in 0..MAX_FOCUS_ATTEMPTS {
        let has_taken_it = focus_once(act, element, point, caret).await?;
        match field {
            Some(field) if let Some(thief) = thief_on_desktop(act, field).await? => miss = thief,
            _ => return Ok(has_taken_it),
        }
    }
    Err(stolen(&**element, miss))
}

fn stolen(element: &dyn Element, thief: String) -> Error {
    Code::Missed
        .error(format!("{element} took the focus, and lost it to {thief}."))
        .remedy("The application moves the focus. Use the element that has it now, or close that first.")
        .detail("receivedBy", thief)
}

/// The other field that has the focus, once the application has dealt with `field` taking it.
async fn thief_on_desktop(act: &ActContext<'_>, field: &dyn NativeElement) -> Result<Option<String>> {
    let screen = act.screen().await?;
    let stack = screen.stack(&act.call).await?;
    let Some(window) = stack.window(field.window()).filter(|_| !field.is_in_web_page()) else { return Ok(None) };
    screen.let_clicks_arrive(&act.call).await?;
    // The first answer can come before the handlers that the focus has set off.
    screen.ping(&act.call, window).await?;
    screen.ping(&act.call, window).await?;
    if field.has_focus(&act.call).await? {
        return Ok(None);
    }
    let focus = act.services.drivers.desktop.focused_by_now(&act.call, window).await?;
    let other = focus.map(|focus| tree::label(focus.role(), focus.name()));
    Ok(other.filter(|other| !field.to_string().starts_with(other.as_str())))
}

async fn focus_once(
    act: &mut ActContext<'_>,
    element: &Arc<dyn Element>,
    point: Option<Point>,
    caret: Caret,
) -> Result<bool> {
    let call = act.authorize(Recipient::Element(&**element, point)).await?;
    let native = element.as_native();
    // A key such as Down may be meant for the control's own list.
    if let Some(native) = native.filter(|native| !native.is_in_popup())
        && act.stack().await?.has_grabbing_popup
        && (caret != Caret::Keep || !native.has_focus(&call).await?)
    {
        close_popups_in_the_way(act).await?;
    }
    // A spreadsheet's cursor doesn't follow the focus.
    if let Some(cell) = native.filter(|native| native.is_grid_cell()) {
        return click_cell(act, element, cell).await.map(|()| true);
    }
    if element.focus(&call, caret).await? {
        return Ok(true);
    }
    // GTK 4 can't be told to move its focus, and pixels have none. A click in text is harmless.
    let role = native.map(|native| native.role());
    let is_pixels = native.is_none() && element.as_page().is_none();
    if !is_pixels && !matches!(role, Some("textbox" | "spinbutton" | "terminal" | "document")) {
        return Err(Code::NotActionable
            .error(format!("{element} does not take the focus."))
            .remedy("Click it, or name the input field itself."));
    }
    click_on(act, element, &[], false).await?;
    if let Some(field) = native.filter(|_| role == Some("textbox")) {
        // Impress starts to edit only after it has answered the click, and keys before that choose another shape.
        let mut waiter = act.waiter(EDITING_LIMIT).await?;
        while !field.has_focus(&act.call).await.unwrap_or(true) && waiter.again().await? {}
    }
    if role == Some("textbox") && caret == Caret::End {
        let call = act.authorize(Recipient::Focus).await?;
        act.surface().await?.send(&call, &chord(&[Keysym::Control_L, Keysym::End])).await?;
    }
    Ok(false)
}

/// Moves a grid's cursor to `cell`. If a click misses or is dropped, keys would overwrite another cell.
pub(super) async fn click_cell(
    act: &mut ActContext<'_>,
    element: &Arc<dyn Element>,
    cell: &dyn NativeElement,
) -> Result<()> {
    for _ in 0..MAX_CELL_CLICKS {
        click_on(act, element, &[], false).await?;
        let mut waiter = act.waiter(CURSOR_LIMIT).await?;
        loop {
            if cell.is_current_cell(&act.call).await? {
                return Ok(());
            } else if !waiter.again().await? {
                break;
            }
        }
    }
    Err(Code::NotActionable
        .error(format!("The cursor did not move to {cell} when it was clicked, so nothing was typed."))
        .remedy("Close any dialog or unfinished entry, and try again."))
}

/// Authorizes keys that follow earlier ones, which may have brought another application to the front.
pub(super) async fn authorize_more_keys(act: &mut ActContext<'_>, surface: &AnySurface) -> Result<Authorized> {
    if act.gate().is_active() {
        surface.catch_up(&act.call).await?;
    }
    act.authorize(Recipient::Focus).await
}

/// Fails if another application than `window`'s has come to the front.
pub(super) struct FocusGuard<'a> {
    pub call: &'a Call,
    pub surface: &'a AnySurface,
    pub window: Option<&'a Window>,
}

#[async_trait]
impl Checkpoint for FocusGuard<'_> {
    async fn check(&self) -> Result<()> {
        let (AnySurface::Desktop(screen), Some(window)) = (self.surface, self.window) else { return Ok(()) };
        let stack = screen.stack(self.call).await?;
        match stack.front().filter(|front| front.pid != window.pid && stack.window(window.xid).is_some()) {
            Some(other) => Err(Code::FocusChanged
                .error(format!(
                    "The {other} came to the front during the input, and may have received some of the keys."
                ))
                .detail("window", other)),
            None => Ok(()),
        }
    }
}
