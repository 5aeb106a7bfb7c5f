//! Getting a place ready for input: its window or tab in front, and its element in view, enabled, uncovered and still.

use std::sync::Arc;
use std::time::Duration;

use model::driver::{Element, NativeElement};
use model::text::duration;
use model::{Anchor, Code, Error, Need, Obstacle, Point, Reach, Result, Stack, Target, Window, role};
use protocol::args::{Aim, AtElement, Position};
use tokio::time::Instant;
use tree::Row;
use tree::refs::Source;

use super::context::{ActContext, Setup};
use super::popups::close_popups_in_the_way;
use crate::read::evidence::{note_element, note_pixel};
use crate::read::frames;
use crate::read::lookup::{Found, Lookup};
use crate::read::ocr_search::needs_pixels;
use crate::read::view::{ViewOptions, view};
use crate::read::windows::{window_named, window_to_read};
use crate::surface::AnySurface;
use crate::waiter::give_up_at;

pub(crate) const FOR_POINTER: Need = Need { pointer: true, enabled: true };
pub(crate) const FOR_HOVER: Need = Need { pointer: true, enabled: false };
pub(crate) const FOR_KEYS: Need = Need { pointer: false, enabled: true };
/// It raises no window, which would break a drag.
pub(crate) const IN_VIEW: Need = Need { pointer: false, enabled: false };

pub(crate) const READ_ONLY_REMEDY: &str =
    "Choose another field, or first use the control that unlocks this one, such as an Edit button.";

/// Centred, then at either edge.
const SCROLL_POSITIONS: usize = 3;
/// A window that has drawn nothing for this long has probably finished.
const QUIET: Duration = Duration::from_millis(30);
const DRAWING_LIMIT: Duration = Duration::from_millis(240);

/// A place that is ready for input.
pub(crate) struct Spot {
    pub point: Point,
    pub element: Option<Arc<dyn Element>>,
    /// Such as `button#save "Save"` or `(10, 20)`.
    pub name: String,
}

/// An element that was found, and still wasn't ready when the time was up.
pub(crate) struct Unready {
    pub element: Arc<dyn Element>,
    pub obstacle: Obstacle,
    waited_ms: u128,
}

impl From<Unready> for Error {
    fn from(Unready { element, obstacle, waited_ms }: Unready) -> Self {
        let message = format!("{element} is {obstacle}. That did not change within {}.", duration(waited_ms));
        let mut error = Code::NotActionable.error(message).remedy(obstacle.remedy());
        if let Obstacle::Covered(Some(cover)) = &obstacle {
            error = error.detail("coveredBy", cover);
        }
        error.detail("waitingFor", obstacle.name())
    }
}

/// Returns the window that then has the focus: itself or its modal dialog.
async fn raise(act: &mut ActContext<'_>, stack: &Stack, window: &Window) -> Result<Window> {
    let call = act.authorize_setup(Setup::Window(stack, window)).await?;
    act.screen().await?.activate(&call, window).await
}

/// The surface, with the request's window or tab brought to the front.
pub(crate) async fn surface_in_front(act: &mut ActContext<'_>) -> Result<AnySurface> {
    let surface = act.surface().await?;
    match &surface {
        AnySurface::Desktop(screen) => {
            if let Some(name) = act.request.window.as_ref().filter(|_| !act.request.in_background) {
                let stack = screen.stack(&act.call).await?;
                raise(act, &stack, &window_named(&stack, name)?).await?;
            }
        }
        AnySurface::Page(tab) => {
            tab.check()?;
            if !tab.is_in_front() {
                tab.bring_to_front(&act.authorize_setup(Setup::Browser).await?).await?;
            }
        }
    }
    Ok(surface)
}

/// Brings the aim's window or tab to the front, and waits until the aim is ready. `prefix` is the path of its fields.
pub(crate) async fn try_spot(
    act: &mut ActContext<'_>,
    aim: &Aim,
    need: Need,
    prefix: &str,
) -> Result<Result<Spot, Unready>> {
    if aim.element.is_given() {
        surface_in_front(act).await?;
        return ready_element(act, aim, need).await;
    }
    if aim.pixel.x.is_none() {
        let point = surface_in_front(act).await?.pointer(&act.call).await?;
        return Ok(Ok(Spot { point, element: None, name: "the pointer's place".into() }));
    }
    let (point, anchor) = frames::point(act, &aim.pixel, prefix).await?;
    surface_in_front(act).await?;
    exposed_pixel(act, aim, point, anchor.as_ref()).await.map(Ok)
}

pub(crate) async fn spot(act: &mut ActContext<'_>, aim: &Aim, need: Need, prefix: &str) -> Result<Spot> {
    Ok(try_spot(act, aim, need, prefix).await??)
}

/// Makes the aim's checked point reachable: raises the window that its picture shows, or scrolls to it in a whole page.
pub(crate) async fn exposed_pixel(
    act: &mut ActContext<'_>,
    aim: &Aim,
    mut point: Point,
    anchor: Option<&Anchor>,
) -> Result<Spot> {
    match (act.surface().await?, anchor) {
        (AnySurface::Page(tab), Some(Anchor::Page { .. })) => {
            point = tab.reveal(&act.authorize_setup(Setup::Browser).await?, point).await?;
        }
        (AnySurface::Desktop(screen), Some(Anchor::Window { id, .. })) => {
            let stack = screen.stack(&act.call).await?;
            let window = stack.windows().find(|window| window.id == *id);
            let window = window.ok_or_else(|| frames::stale("its window has closed"))?;
            let call = act.authorize_setup(Setup::Window(&stack, window)).await?;
            let is_its_own = stack.at(point).is_some_and(|under| stack.belongs_to(under, window.xid));
            if !is_its_own && !stack.popups.iter().any(|popup| popup.contains(point)) {
                screen.activate(&call, window).await?;
            }
        }
        _ => {}
    }
    note_pixel(act, aim, point).await;
    let name = format!("({}, {})", aim.pixel.x.unwrap_or_default(), aim.pixel.y.unwrap_or_default());
    Ok(Spot { point, element: None, name })
}

/// The request's element, or the one at its point, ready for `need`.
pub(crate) async fn aimed_element(act: &mut ActContext<'_>, need: Need) -> Result<(Arc<dyn Element>, Point)> {
    let Spot { point, element, .. } = spot(act, &act.request.aim, need, "").await?;
    if let Some(element) = element {
        return Ok((element, point));
    }
    if let AnySurface::Page(tab) = act.surface().await? {
        return Ok((tab.element_at(&act.call, point).await?, point));
    }
    let window = act.stack().await?.at(point).map(|window| window.xid);
    let view = view(act, &ViewOptions { window, ..ViewOptions::reaching(Reach::InView) }).await?;
    let is_there = |row: &Row| role::is_control(&row.node.role) && row.node.bounds.contains(point);
    let index = view.rows.iter().rposition(is_there);
    let index = index.ok_or_else(|| {
        Code::NoMatch
            .error("The accessibility tree has no control at that point.")
            .remedy("Name the control with element or ref, or use click and type.")
    })?;
    Ok((view.element(index), point))
}

/// The element, ready or not.
pub(crate) async fn element(act: &mut ActContext<'_>, at: &AtElement) -> Result<Arc<dyn Element>> {
    let lookup = Lookup::start(act, at).await?;
    if !act.request.in_background {
        show_pixels(act, at).await?;
    }
    let window = act.raised_window();
    lookup.finish(act, window).await
}

pub(crate) async fn ready_element(act: &mut ActContext<'_>, aim: &Aim, need: Need) -> Result<Result<Spot, Unready>> {
    let at = &aim.element;
    let mut lookup = Lookup::start(act, at).await?;
    let mut scrolls = 0;
    let may_raise = need != IN_VIEW;
    if may_raise {
        show_pixels(act, at).await?;
    }
    loop {
        let window = act.raised_window();
        let mut found = lookup.next(act, window).await?;
        if let Some(position) = &aim.pixel.position {
            found.element = at_position(&*found.element, position)?;
        }
        if may_raise {
            keep_its_window_in_front(act, &found).await?;
        }
        match make_ready(act, &*found.element, need, &mut scrolls).await {
            Ok(Ok(point)) => {
                if may_raise {
                    check_still_in_front(act).await?;
                }
                note_element(act, at, &found, Some(point)).await;
                return Ok(Ok(Spot { point, name: found.element.to_string(), element: Some(found.element) }));
            }
            Ok(Err(obstacle)) if lookup.is_last() => {
                note_element(act, at, &found, None).await;
                return Ok(Err(Unready { element: found.element, obstacle, waited_ms: lookup.waited_ms() }));
            }
            Ok(Err(_)) => {}
            // The application has replaced the node, or is busy.
            Err(error) if (error.code == Code::StaleRef && !lookup.is_last()) || lookup.can_outwait(&error) => {}
            Err(error) => return Err(error),
        }
    }
}

fn at_position(element: &dyn Element, position: &Position) -> Result<Arc<dyn Element>> {
    let point = Point::new(position.x as i32, position.y as i32);
    let aimed = element.described_as(format!("{element} at {point}")).at_position(point);
    aimed.ok_or_else(|| {
        Code::Unsupported
            .error(format!("position: {element} has no box to measure a position in."))
            .remedy("Leave out position, or point with x and y.")
            .detail("field", "position")
    })
}

/// Gets an element that is already in hand ready for `need`.
pub(crate) async fn point_of(act: &mut ActContext<'_>, element: &Arc<dyn Element>, need: Need) -> Result<Point> {
    let limit = act.element_wait(None);
    let mut waiter = act.waiter(limit).await?;
    let mut scrolls = 0;
    loop {
        if let Some(native) = element.as_native() {
            keep_in_front(act, native, native.window()).await?;
        }
        let obstacle = match make_ready(act, &**element, need, &mut scrolls).await? {
            Ok(point) => return Ok(point),
            Err(obstacle) => obstacle,
        };
        if !waiter.again().await? {
            return Err(Unready { element: element.clone(), obstacle, waited_ms: waiter.waited_ms() }.into());
        }
    }
}

async fn make_ready(
    act: &mut ActContext<'_>,
    element: &dyn Element,
    need: Need,
    scrolls: &mut usize,
) -> Result<Result<Point, Obstacle>> {
    let mut seen = element.inspect(&act.call, need).await?;
    // One that is out of view is always scrolled to. One that is covered is tried in each position once.
    for _ in 0..SCROLL_POSITIONS {
        match seen {
            Err(Obstacle::OutOfView) => {}
            Err(Obstacle::Covered(_)) if *scrolls < SCROLL_POSITIONS => {}
            _ => break,
        }
        // Some toolkits are scrolled with the wheel, which an open list would take.
        if element.as_native().is_some_and(|native| !native.is_in_popup()) && !act.request.in_background {
            close_popups_in_the_way(act).await?;
        }
        let call = act.authorize_setup(Setup::Scroll(element)).await?;
        element.scroll_into_view(&call, *scrolls, act.request.has_modifiers()).await?;
        *scrolls += 1;
        seen = element.inspect(&act.call, need).await?;
    }
    let Some(point) = seen.clone().ok().filter(|_| need.pointer) else { return Ok(seen) };
    if *scrolls == 0 && element.is_at_rest(&act.call).await? {
        return Ok(seen);
    }
    element.let_it_move(&act.call).await?;
    let now = element.inspect(&act.call, need).await?;
    Ok(now.and_then(|now| if now == point { Ok(now) } else { Err(Obstacle::Moving) }))
}

async fn keep_its_window_in_front(act: &mut ActContext<'_>, found: &Found) -> Result<()> {
    let Source::Window(xid) = found.source else { return Ok(()) };
    match found.element.as_native() {
        Some(native) => keep_in_front(act, native, xid).await,
        // `show_pixels` has raised it.
        None => {
            act.set_raised_window(act.raised_window().unwrap_or(xid));
            Ok(())
        }
    }
}

/// Raises the element's window when it is first found. From then on, no other may come to the front.
async fn keep_in_front(act: &mut ActContext<'_>, native: &dyn NativeElement, found_in: u32) -> Result<()> {
    if act.raised_window().is_some() {
        return check_still_in_front(act).await;
    }
    let stack = act.stack().await?;
    act.set_raised_window(found_in);
    let was_found_in_front = act.request.window.is_none() && act.request.reference().is_none();
    if was_found_in_front {
        check_front(&stack, found_in)?;
    }
    if let Some(window) = stack.window(native.window()) {
        raise(act, &stack, window).await?;
        act.set_raised_window(if stack.belongs_to(window, found_in) { found_in } else { window.xid });
    }
    Ok(())
}

pub(crate) async fn check_still_in_front(act: &ActContext<'_>) -> Result<()> {
    match act.raised_window() {
        Some(xid) => check_front(&act.stack().await?, xid),
        None => Ok(()),
    }
}

fn check_front(stack: &Stack, xid: u32) -> Result<()> {
    match stack.front().filter(|front| stack.window(xid).is_some() && !stack.belongs_to(front, xid)) {
        Some(other) => Err(Code::FocusChanged
            .error(format!("The {other} came to the front after the element was found."))
            .detail("window", other)),
        None => Ok(()),
    }
}

/// An element that is found in pixels needs its window in front and drawn before it can be looked for.
async fn show_pixels(act: &mut ActContext<'_>, at: &AtElement) -> Result<()> {
    let Some(wanted) = at.locator().filter(|wanted| act.target() == Target::Desktop && needs_pixels(act, wanted))
    else {
        return Ok(());
    };
    let screen = act.screen().await?;
    let stack = act.stack().await?;
    let of_ref = match wanted.anchor().map(|reference| act.services.refs.meaning(reference)).transpose()? {
        Some((_, Source::Window(xid))) => Some(xid),
        _ => None,
    };
    let Ok(window) = window_to_read(act.request, &stack, of_ref.or(act.raised_window())) else { return Ok(()) };
    let is_in_front = stack.front().is_some_and(|front| stack.belongs_to(front, window.xid));
    if !is_in_front && (of_ref.is_some() || act.request.window.is_some()) && stack.window(window.xid).is_some() {
        let call = act.authorize_setup(Setup::Window(&stack, &window)).await?;
        act.save_layout().await?;
        screen.activate(&call, &window).await?;
        screen.ping(&call, &window).await?;
        call.pause(QUIET).await?;
    }
    let until = give_up_at(&act.call, DRAWING_LIMIT);
    while screen.has_drawn_since(Instant::now() - QUIET, window.bounds) && Instant::now() < until {
        act.call.pause(QUIET / 3).await?;
    }
    Ok(())
}
