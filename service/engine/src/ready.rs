//! The one loop that finds an element and waits until it can take input.

use std::time::Duration;

use desktop::Native;
use futures::future::BoxFuture;
use model::{Actionable, Code, Error, Need, Obstacle, Point, Reach, Result, role};
use protocol::args::{Aim, AtElement};
use tokio::time::Instant;

use crate::handle::Handle;
use crate::step::{Stage, Step};
use crate::tree::Row;
use crate::tree::refs::Source;
use crate::view::Look;

pub(crate) const FOR_POINTER: Need = Need { pointer: true, enabled: true };
pub(crate) const FOR_HOVER: Need = Need { pointer: true, enabled: false };
pub(crate) const FOR_KEYS: Need = Need { pointer: false, enabled: true };
pub(crate) const IN_VIEW: Need = Need { pointer: false, enabled: false };

/// Centred, then at either edge.
const SCROLL_POSITIONS: usize = 3;
/// A wait looks again after this long even if it saw no event.
const LONGEST_UNWATCHED: Duration = Duration::from_millis(100);
/// Keeps a wait from spinning on something that never stops changing.
const SHORTEST_RECHECK: Duration = Duration::from_millis(10);
/// Left of the call's time for saying what a wait was held up by.
const FOR_THE_REPORT: Duration = Duration::from_millis(150);

/// A place that is ready for input.
pub(crate) struct Spot {
    pub point: Point,
    pub element: Option<Handle>,
    /// Such as `button#save "Save"` or `(10, 20)`.
    pub name: String,
}

/// An element that was found, and still wasn't ready when the time was up.
pub(crate) struct Unready {
    pub element: Box<Handle>,
    pub obstacle: Obstacle,
    waited: Duration,
}

impl From<Unready> for Error {
    fn from(Unready { element, obstacle, waited }: Unready) -> Self {
        let error = Code::NotActionable
            .error(format!("{element} is {obstacle}. Waited {} ms for that to change.", waited.as_millis()));
        match &obstacle {
            Obstacle::Covered(Some(cover)) => {
                error.detail("coveredBy", cover).remedy("Close or move what covers it, then try again.")
            }
            _ => error,
        }
        .detail("waitingFor", obstacle.name())
    }
}

impl Stage {
    /// Starts to listen at once, so that a change during the look before the wait isn't missed.
    pub(crate) fn next_change(&self) -> BoxFuture<'static, ()> {
        let change: BoxFuture<_> = match self {
            Self::Desktop(screen) => Box::pin(screen.next_change(LONGEST_UNWATCHED)),
            Self::Page(tab) => Box::pin(tab.next_change(LONGEST_UNWATCHED)),
        };
        Box::pin(async move { tokio::join!(change, tokio::time::sleep(SHORTEST_RECHECK)).0 })
    }
}

impl Step<'_> {
    /// When a wait of `patience` that starts now has to give up.
    pub(crate) fn give_up_at(&self, patience: Duration) -> Instant {
        Instant::now() + patience.min(self.call.remaining().saturating_sub(FOR_THE_REPORT))
    }

    pub(crate) async fn await_change(&self, change: impl Future<Output = ()>, until: Instant) -> Result<()> {
        self.call.bound("a change", tokio::time::timeout_at(until, change)).await.map(drop)
    }

    /// Waits for the element, and with `need` until it is ready.
    pub(crate) async fn await_element(
        &mut self,
        at: &AtElement,
        need: Option<Need>,
    ) -> Result<Result<(Handle, Point), Unready>> {
        let found = self.look_until_ready(at, need).await?;
        match &found {
            Ok((element, point)) => self.note_element(at, element, need.map(|_| *point)).await,
            Err(unready) => self.note_element(at, &unready.element, None).await,
        }
        Ok(found)
    }

    /// It is looked up anew each time, since applications replace their nodes.
    async fn look_until_ready(
        &mut self,
        at: &AtElement,
        need: Option<Need>,
    ) -> Result<Result<(Handle, Point), Unready>> {
        let (stage, started, patience) = (self.stage().await?, Instant::now(), self.patience(at.wait_ms));
        let (until, mut scrolls, mut attempt) = (self.give_up_at(patience), 0, 0);
        // What a ref stood for doesn't come by waiting.
        let is_ref = at.locator().is_some_and(|locator| locator.reference.is_some());
        let may_outwait = |error: &Error| error.is_of_a_busy_app() && Instant::now() < until;
        // In a drag, raising a window would break it.
        let may_raise = need.map_or(!self.request.in_background, |need| need != IN_VIEW);
        if let Some(wanted) = at.locator().filter(|_| may_raise) {
            self.bring_into_sight(&wanted).await?;
        }
        loop {
            // The first look usually finds it, and listening costs a pass over the page.
            let change = (attempt > 0).then(|| stage.next_change());
            let is_last = attempt > 0 && Instant::now() >= until;
            let reach = if is_last || is_ref { Reach::Everything } else { Reach::Rendered };
            let look = Look { thorough: attempt == 1 || is_last, window: self.raised, ..Look::reaching(reach) };
            let found = match self.look_up(at, &look).await {
                Err(error) if may_outwait(&error) => Err(error),
                found => found?,
            };
            match (found, need) {
                (Err(missing), _) if missing.code == Code::StaleRef => return Err(missing),
                (Err(missing), _) if is_last => {
                    return Err(missing.also(format!("Waited {} ms.", started.elapsed().as_millis())));
                }
                (Err(_), _) => {}
                (Ok((element, _)), None) => return Ok(Ok((element, Point::default()))),
                (Ok((element, source)), Some(need)) => {
                    if let (Some(native), Source::Window(xid), true) =
                        (element.native(), source.clone(), need != IN_VIEW)
                    {
                        self.keep_in_front(native, xid).await?;
                    }
                    if let (Handle::Seen(_), Source::Window(xid), true) = (&element, source, need != IN_VIEW) {
                        self.raised.get_or_insert(xid);
                    }
                    match self.make_ready(&*element, need, &mut scrolls).await {
                        Ok(Ok(point)) if need == IN_VIEW => return Ok(Ok((element, point))),
                        Ok(Ok(point)) => return self.check_still_in_front().await.map(|()| Ok((element, point))),
                        Ok(Err(obstacle)) if is_last => {
                            return Ok(Err(Unready { element: element.into(), obstacle, waited: started.elapsed() }));
                        }
                        Err(error) if may_outwait(&error) => {}
                        Err(error) if error.code != Code::StaleRef || is_last => return Err(error),
                        _ => {}
                    }
                }
            }
            if let Some(change) = change {
                self.await_change(change, until).await?;
            }
            attempt += 1;
        }
    }

    /// Raises the element's window when it is first found. From then on, no other may come to the front.
    pub(crate) async fn keep_in_front(&mut self, native: &Native, found_in: u32) -> Result<()> {
        if self.raised.is_some() {
            return self.check_still_in_front().await;
        }
        let (screen, stack) = (self.screen().await?, self.managed_stack().await?);
        let was_front_one = self.request.window.is_none() && self.request.reference().is_none();
        self.raised = Some(found_in);
        if was_front_one {
            self.check_still_in_front().await?;
        }
        if let Some(window) = stack.window(native.window()) {
            screen.activate(&self.call, window).await?;
            self.raised = Some(if stack.belongs_to(window, found_in) { found_in } else { window.xid });
        }
        Ok(())
    }

    pub(crate) async fn check_still_in_front(&self) -> Result<()> {
        let Some(xid) = self.raised else { return Ok(()) };
        let stack = self.managed_stack().await?;
        match stack.front().filter(|front| stack.window(xid).is_some() && !stack.belongs_to(front, xid)) {
            Some(other) => Err(Code::FocusChanged
                .error(format!("The {other} came to the front after the element was found."))
                .detail("window", other)),
            None => Ok(()),
        }
    }

    /// Where to click an element that is already in hand.
    pub(crate) async fn point_of(&mut self, element: &Handle) -> Result<Point> {
        let (stage, started, patience, mut scrolls) = (self.stage().await?, Instant::now(), self.patience(None), 0);
        let until = self.give_up_at(patience);
        loop {
            if let Some(native) = element.native() {
                self.keep_in_front(native, native.window()).await?;
            }
            match self.make_ready(&**element, FOR_POINTER, &mut scrolls).await? {
                Ok(point) => return Ok(point),
                Err(obstacle) if Instant::now() >= until => {
                    return Err(Unready { element: element.clone().into(), obstacle, waited: started.elapsed() }.into());
                }
                Err(_) => self.await_change(stage.next_change(), until).await?,
            }
        }
    }

    /// In view, enabled, not covered, and still.
    async fn make_ready(
        &self,
        element: &dyn Actionable,
        need: Need,
        scrolls: &mut usize,
    ) -> Result<Result<Point, Obstacle>> {
        let mut seen = element.inspect(&self.call, need).await?;
        // One that is out of view is always scrolled to. One that is covered is tried in each position once.
        for _ in 0..SCROLL_POSITIONS {
            match seen {
                Err(Obstacle::OutOfView) => {}
                Err(Obstacle::Covered(_)) if *scrolls < SCROLL_POSITIONS => {}
                _ => break,
            }
            element.scroll_into_view(&self.call, *scrolls).await?;
            *scrolls += 1;
            seen = element.inspect(&self.call, need).await?;
        }
        let (Ok(point), true) = (&seen, need.pointer) else { return Ok(seen) };
        element.let_it_move(&self.call).await?;
        Ok(element
            .inspect(&self.call, need)
            .await?
            .and_then(|now| if now == *point { Ok(now) } else { Err(Obstacle::Moving) }))
    }

    /// The element, ready or not.
    pub(crate) async fn element(&mut self, at: &AtElement) -> Result<Handle> {
        Ok(self.await_element(at, None).await??.0)
    }

    /// Brings the aim's window or tab to the front, and waits until the aim is ready. `prefix` is the path of its fields.
    pub(crate) async fn try_spot(&mut self, aim: &Aim, need: Need, prefix: &str) -> Result<Result<Spot, Unready>> {
        if aim.element.is_given() {
            self.stage_for_input().await?;
            let found = self.await_element(&aim.element, Some(need)).await?;
            return Ok(found.map(|(element, point)| Spot { point, name: element.to_string(), element: Some(element) }));
        }
        let (Some(x), Some(y)) = (aim.pixel.x, aim.pixel.y) else {
            let point = self.stage_for_input().await?.surface().pointer(&self.call).await?;
            return Ok(Ok(Spot { point, element: None, name: "the pointer's place".into() }));
        };
        let (point, frame) = self.pixel(&aim.pixel, prefix).await?;
        self.stage_for_input().await?;
        let point = self.expose(point, frame.as_ref()).await?;
        self.note_pixel(aim, point).await;
        Ok(Ok(Spot { point, element: None, name: format!("({x}, {y})") }))
    }

    pub(crate) async fn spot(&mut self, aim: &Aim, need: Need, prefix: &str) -> Result<Spot> {
        Ok(self.try_spot(aim, need, prefix).await??)
    }

    /// The request's element, or the one at its point, ready for `need`.
    pub(crate) async fn aimed_element(&mut self, need: Need) -> Result<(Handle, Point)> {
        let spot = self.spot(&self.request.aim, need, "").await?;
        match spot.element {
            Some(element) => Ok((element, spot.point)),
            None => Ok((self.element_at(spot.point).await?, spot.point)),
        }
    }

    async fn element_at(&mut self, point: Point) -> Result<Handle> {
        if let Stage::Page(tab) = self.stage().await? {
            return tab.element_at(&self.call, point).await.map(Handle::Page);
        }
        let window = self.managed_stack().await?.at(point).map(|window| window.xid);
        let view = self.view(&Look { window, ..Look::reaching(Reach::InView) }).await?;
        let is_there = |row: &Row| role::is_control(&row.node.role) && row.node.bounds.contains(point);
        let index = view
            .rows
            .iter()
            .rposition(is_there)
            .ok_or_else(|| Code::NoMatch.error("The tree has no control at that point."))?;
        Ok(view.handle(index))
    }
}
