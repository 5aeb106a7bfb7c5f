//! What a step notes for those who review, watch or replay it. None of this can fail the step.

use std::time::Duration;

use model::{Call, Point, Presence, Rect, Target, role};
use protocol::args::{Aim, AtElement, Locator};
use protocol::history::{Hit, HitWindow};
use protocol::live::Note;
use tokio::time::Instant;
use tree::matching::{best, matches};
use tree::{Row, label, text_of_own_row};

use super::context::ReadContext;
use super::lookup::Found;
use super::view::View;
use super::windows::window_named;
use crate::journal::picture_name;
use crate::reply::Still;
use crate::services::Services;
use crate::session::Session;
use crate::surface::AnySurface;

const LOOK_LIMIT: Duration = Duration::from_millis(500);

/// The row at `index`, with what it takes to find it again by name.
pub(super) fn hit_on(rows: &[Row], index: usize) -> Hit {
    let node = &rows[index].node;
    let bounds = Some(node.bounds);
    if let Some(appearance) = &rows[index].appearance {
        let name = Some(node.name.clone()).filter(|name| !name.is_empty());
        let is_findable =
            name.is_some() && appearance.is_unique && !appearance.is_doubtful && appearance.part.is_none();
        return Hit { name, ocr: is_findable.then_some(true), bounds, ..Hit::default() };
    }
    let by_name = Locator {
        role: Some(node.role.clone()),
        name: Some(node.name.clone()),
        as_recorded: Some(true),
        ..Locator::default()
    };
    let namesakes = matches(rows, 0..rows.len(), &by_name);
    let place =
        namesakes.iter().position(|other| *other == index).filter(|_| best(rows, &namesakes, &by_name) != [index]);
    Hit { role: by_name.role, name: by_name.name, nth: place.map(|place| place as u32 + 1), bounds, ..Hit::default() }
}

/// The same for a search's view. Its equals can't be counted if rows of a long list were left out.
pub(super) fn hit_in(view: &View, index: usize) -> Hit {
    let hit = hit_on(&view.rows, index);
    let may_lack_equals = view.unread > 0 && view.rows[index].node.presence != Presence::InView;
    match text_of_own_row(&view.rows, index).filter(|_| may_lack_equals) {
        Some(text) => Hit { nth: None, row: Some(text.into()), ..hit },
        None => hit,
    }
}

fn keep_hit(read: &mut ReadContext, is_its_aim: impl Fn(&Aim) -> bool, hit: Hit) {
    if let Some((field, _)) = read.request.aims().into_iter().find(|(_, aim)| is_its_aim(aim)) {
        let hits = &mut read.evidence().hits;
        hits.retain(|earlier| earlier.field != field);
        hits.push(Hit { field, ..hit });
    }
}

/// `at` was found, and with `point` also ready.
pub(crate) async fn note_element(read: &mut ReadContext<'_>, at: &AtElement, found: &Found, point: Option<Point>) {
    let mut hit = found.hit.clone().unwrap_or_default();
    if let Some(element) = found.element.as_page().filter(|_| hit.role.is_none() && read.context.session.is_recorded())
    {
        let call = read.call.within(LOOK_LIMIT);
        let (named, bounds) = tokio::join!(element.role_and_name(&call), element.bounds(&call));
        (hit.role, hit.name) = named.ok().unzip();
        hit.bounds = bounds.ok().map(|bounds| bounds.area);
    }
    // It may have been scrolled to since it was found.
    if let (Some(bounds), Some(point)) = (hit.bounds.as_mut(), point)
        && !bounds.contains(point)
    {
        *bounds = bounds.moved(point.x - bounds.centre().x, point.y - bounds.centre().y);
    }
    keep_hit(read, |aim| std::ptr::eq(&aim.element, at), Hit { point, ..hit });
}

pub(crate) async fn note_pixel(read: &mut ReadContext<'_>, at: &Aim, point: Point) {
    let hit = surveyed(read, point).await.unwrap_or_default();
    keep_hit(read, |aim| std::ptr::eq(aim, at), Hit { point: Some(point), ..hit });
}

/// Where the target's top left corner is on the screen.
pub(crate) async fn origin(read: &mut ReadContext<'_>) -> Option<Point> {
    if read.evidence().origin.is_none() {
        read.evidence().origin = match read.chosen_surface()? {
            AnySurface::Desktop(_) => Some(Point::default()),
            AnySurface::Page(tab) => tab.viewport(&read.call.within(LOOK_LIMIT)).await.ok()?.origin(),
        };
    }
    read.evidence().origin
}

/// Notes the screen before an act, and the window that gets its input: `window`, else the one at `near` or in front.
pub(crate) async fn note_start(read: &mut ReadContext<'_>, window: Option<u32>, near: Option<Point>) {
    let is_recorded = read.context.session.is_recorded();
    let names_a_window = read.request.window.is_some() || read.request.reference().is_some();
    if (is_recorded || names_a_window)
        && read.evidence().window.is_none()
        && let Some(AnySurface::Desktop(screen)) = read.chosen_surface()
        && let Ok(stack) = screen.stack(&read.call.within(LOOK_LIMIT)).await
    {
        let named = read.request.window.as_ref().and_then(|name| window_named(&stack, name).ok());
        let found = window.and_then(|xid| stack.window(xid));
        let window = named.as_ref().or(found).or_else(|| near.map_or(stack.focused(), |point| stack.at(point)));
        read.evidence().window = window.map(|window| HitWindow {
            title: window.title.clone(),
            app: window.app.clone(),
            bounds: window.bounds,
        });
    }
    if is_recorded && read.evidence().before.is_none() {
        if !read.evidence().hits.is_empty() {
            origin(read).await;
        }
        read.evidence().before = still(read.services, &read.context.session).await;
    }
}

/// Notes the screen after a step.
pub(crate) async fn note_end(read: &mut ReadContext<'_>) {
    if read.context.session.is_recorded() {
        // An act that failed before its input has noted no start.
        if read.evidence().before.is_none() && !read.evidence().hits.is_empty() {
            origin(read).await;
        }
        read.evidence().after = still(read.services, &read.context.session).await;
    }
}

pub(crate) async fn still(services: &Services, session: &Session) -> Option<Still> {
    let screen = services.drivers.desktop.current_screen()?;
    services.await_paint(&Call::detached(LOOK_LIMIT)).await;
    let call = Call::detached(LOOK_LIMIT);
    let now = Instant::now();
    let whole = Rect::from(screen.size(&call).await.ok()?);
    if let Some((_, name)) = session.last_still().filter(|(taken, _)| !screen.has_drawn_since(*taken, whole)) {
        return Some(Still { name, pixels: None });
    }
    let pixels = screen.capture(&call, whole, false).await.ok()?;
    let name = picture_name(picture::has_photographs(&pixels));
    session.set_last_still(now, name.clone());
    Some(Still { name, pixels: Some(pixels) })
}

/// Tells the live view's viewers where pointer input goes.
pub(crate) async fn show_pointer(read: &mut ReadContext<'_>, point: Point, click: bool) {
    if read.services.notes.receiver_count() > 0
        && let Some(origin) = origin(read).await
    {
        let name = read.evidence().hits.last().and_then(|hit| Some(label(hit.role.as_ref()?, hit.name.as_ref()?)));
        read.services.tell_viewers(Note::Point { x: origin.x + point.x, y: origin.y + point.y, click, name });
    }
}

/// What the tree had at `point` in the session's last survey, if that still holds.
async fn surveyed(read: &mut ReadContext<'_>, point: Point) -> Option<Hit> {
    let survey = read.context.session.survey()?;
    let screen = read.services.drivers.desktop.current_screen()?;
    let origin = origin(read).await?;
    let rows = &survey.rows;
    let surveyed_origin = survey.origin?;
    let at = Point::new(point.x + origin.x - surveyed_origin.x, point.y + origin.y - surveyed_origin.y);
    let is_there = |row: &Row| role::is_control(&row.node.role) && !row.is_blocked && row.node.bounds.contains(at);
    let there = (0..rows.len()).filter(|index| is_there(&rows[*index]));
    // A menu lies over the rest, wherever the tree has it.
    let index = there.max_by_key(|index| rows[*index].node.role.starts_with("menuitem"))?;
    let on_screen = rows[index].node.bounds.moved(surveyed_origin.x, surveyed_origin.y);
    let stack = screen.stack(&read.call.within(LOOK_LIMIT)).await.ok()?;
    let is_uncovered = read.target() == Target::Chromium
        || stack.at(point).is_some_and(|under| stack.belongs_to(under, survey.window))
        || stack.popups.iter().any(|popup| popup.contains(point));
    let bounds = Some(on_screen.moved(-origin.x, -origin.y));
    (is_uncovered && !screen.has_drawn_since(survey.at, on_screen)).then(|| Hit { bounds, ..hit_on(rows, index) })
}
