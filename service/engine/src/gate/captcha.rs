//! Finding human checks. deskhand never solves one: it calls for a person.

use std::sync::Arc;
use std::time::Duration;

use model::driver::Tab;
use model::{Call, Modifier, Point, Rect, Target};
use protocol::Action;

use crate::config::Drivers;
use crate::surface::AnySurface;

/// A page that is too busy to say is no reason to hold input back.
const LOOK_LIMIT: Duration = Duration::from_millis(500);

pub(crate) struct Captcha {
    /// What a reply calls it.
    pub name: String,
    /// `None` for one that the agent has seen on the desktop.
    pub tab: Option<Arc<dyn Tab>>,
}

/// Whether the action could be an attempt to solve one.
pub(crate) fn may_answer_one(action: &Action, target: Target) -> bool {
    use Action::*;
    let is_command = |key: &model::Key| matches!(key.modifier(), Some(Modifier::Ctrl | Modifier::Alt));
    match action {
        // These chords are how a person leaves a page.
        Key(press) if target == Target::Desktop => !press.key.0.keys().iter().any(is_command),
        Click(_) | DoubleClick(_) | RightClick(_) | Drag(_) | MouseDown(_) => true,
        Type(_) | Key(_) | KeyDown(_) | Fill(_) | Upload(_) | Evaluate(_) => true,
        _ => false,
    }
}

/// What to call the one in the browser's front tab.
pub(crate) async fn in_front(drivers: &Drivers) -> Option<String> {
    drivers.front_tab()?.captcha(&Call::detached(LOOK_LIMIT)).await.ok()?
}

/// The one on the page that input would reach: in `window`, else at `point`, else at the focus.
pub(crate) async fn in_the_way(
    drivers: &Drivers,
    call: &Call,
    surface: &AnySurface,
    window: Option<u32>,
    point: Option<Point>,
) -> Option<Captcha> {
    let call = call.within(LOOK_LIMIT);
    let screen = match surface {
        AnySurface::Page(tab) => {
            return Some(Captcha { name: tab.captcha(&call).await.ok()??, tab: Some(tab.clone()) });
        }
        AnySurface::Desktop(screen) => screen,
    };
    let browser = drivers.browser.running().ok()?;
    let is_the_browser = match (window, point) {
        (None, Some(point)) => screen.has_process_at(&call, point, browser.pid()).await.ok()?,
        (xid, _) => {
            let stack = screen.stack(&call).await.ok()?;
            xid.map_or(stack.focused(), |xid| stack.window(xid))?.pid == Some(browser.pid())
        }
    };
    let tab = browser.tab(None).ok().filter(|_| is_the_browser)?;
    let name = tab.captcha(&call).await.ok()??;
    let reaches_the_page = match point {
        None => tab.has_focus(&call).await.ok()?,
        Some(point) => {
            let viewport = tab.viewport(&call).await.ok()?;
            viewport.origin().is_none_or(|origin| Rect::from(viewport.size).moved(origin.x, origin.y).contains(point))
        }
    };
    reaches_the_page.then_some(Captcha { name, tab: Some(tab) })
}
