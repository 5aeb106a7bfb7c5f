//! What a step notes for those who review, watch or replay it. None of this can fail the step.

use std::time::Duration;

use model::{Call, Pixels, Point, Receiver, Rect, Surface, Target, role};
use protocol::args::{Aim, AtElement, Locator};
use protocol::history::{Hit, HitWindow};
use protocol::live::Note;
use tokio::time::Instant;

use crate::actions::windows::window_named;
use crate::handle::Handle;
use crate::step::{Stage, Step};
use crate::tree::matching::{best, matches};
use crate::tree::{Row, label};

const GLANCE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(crate) struct Trace {
    pub hits: Vec<Hit>,
    pub origin: Option<Point>,
    pub window: Option<HitWindow>,
    pub before: Option<Still>,
    pub after: Option<Still>,
    pub receiver: Receiver,
    /// What the step found to be secret, besides what its request says is.
    pub secrets: Vec<String>,
}

/// A picture of the whole screen. It has no pixels if the session already has it.
pub(crate) struct Still {
    pub name: String,
    pub pixels: Option<Pixels>,
}

/// The row at `index`, with what it takes to find it again by name.
pub(crate) fn hit_on(rows: &[Row], index: usize) -> Hit {
    let node = &rows[index].node;
    if let Some(seen) = &rows[index].seen {
        let (traits, name) = (&seen.traits, Some(node.name.clone()).filter(|name| !name.is_empty()));
        let ocr = (name.is_some() && traits.is_unique && !traits.is_doubtful && traits.part.is_none()).then_some(true);
        return Hit { name, ocr, bounds: Some(node.bounds), ..Hit::default() };
    }
    let (role, name) = (Some(node.role.clone()), Some(node.name.clone()));
    let namesakes =
        matches(rows, 0..rows.len(), &Locator { role: role.clone(), name: name.clone(), ..Locator::default() });
    let place = namesakes.iter().position(|other| *other == index).filter(|_| best(rows, &namesakes, None) != [index]);
    Hit { role, name, nth: place.map(|place| place as u32 + 1), bounds: Some(node.bounds), ..Hit::default() }
}

impl Step<'_> {
    fn is_recorded(&self) -> bool {
        self.context.session.is_recorded()
    }

    fn keep_hit(&mut self, is_it: impl Fn(&Aim) -> bool, hit: Hit) {
        if let Some((field, _)) = self.request.aims().into_iter().find(|(_, aim)| is_it(aim)) {
            self.reply.trace.hits.retain(|earlier| earlier.field != field);
            self.reply.trace.hits.push(Hit { field, ..hit });
        }
    }

    /// `at` was found to be `element`, and with `point` also ready.
    pub(crate) async fn note_element(&mut self, at: &AtElement, element: &Handle, point: Option<Point>) {
        let mut hit = self.last_found.take().unwrap_or_default();
        if let Some(element) = element.page().filter(|_| hit.role.is_none() && self.is_recorded()) {
            let call = self.call.within(GLANCE);
            let (named, bounds) = tokio::join!(element.role_and_name(&call), element.bounds(&call));
            ((hit.role, hit.name), hit.bounds) = (named.ok().unzip(), bounds.ok().map(|bounds| bounds.area));
        }
        // It may have been scrolled to since it was found.
        if let (Some(bounds), Some(point)) = (hit.bounds.as_mut(), point)
            && !bounds.contains(point)
        {
            *bounds = bounds.moved(point.x - bounds.centre().x, point.y - bounds.centre().y);
        }
        self.keep_hit(|aim| std::ptr::eq(&aim.element, at), Hit { point, ..hit });
    }

    pub(crate) async fn note_pixel(&mut self, at: &Aim, point: Point) {
        let hit = self.surveyed(point).await.unwrap_or_default();
        self.keep_hit(|aim| std::ptr::eq(aim, at), Hit { point: Some(point), ..hit });
    }

    /// Where the target's top left corner is on the screen.
    pub(crate) async fn origin(&mut self) -> Option<Point> {
        if self.reply.trace.origin.is_none() {
            self.reply.trace.origin = match self.stage.as_ref()? {
                Stage::Desktop(_) => Some(Point::default()),
                Stage::Page(tab) => tab.viewport(&self.call.within(GLANCE)).await.ok()?.origin(),
            };
        }
        self.reply.trace.origin
    }

    /// Call it just before the first input.
    pub(crate) async fn note_scene(&mut self, near: Option<Point>) {
        let names_a_window = self.request.window.is_some() || self.request.reference().is_some();
        if let Some(Stage::Desktop(screen)) = &self.stage
            && self.reply.trace.window.is_none()
            && (self.is_recorded() || names_a_window)
            && let Ok(stack) = screen.stack(&self.call.within(GLANCE)).await
        {
            let named = self.request.window.as_ref().and_then(|name| window_named(&stack, name).ok());
            let found = self.acted_on.and_then(|xid| stack.window(xid));
            let window = named.as_ref().or(found).or_else(|| near.map_or(stack.focused(), |point| stack.at(point)));
            self.reply.trace.window = window.map(|window| HitWindow {
                title: window.title.clone(),
                app: window.app.clone(),
                bounds: window.bounds,
            });
        }
        if self.is_recorded() && self.reply.trace.before.is_none() {
            if !self.reply.trace.hits.is_empty() {
                self.origin().await;
            }
            self.reply.trace.before = self.still().await;
        }
    }

    pub(crate) async fn note_outcome(&mut self) {
        if self.is_recorded() {
            // An act that failed before its input has no scene yet.
            if self.reply.trace.before.is_none() && !self.reply.trace.hits.is_empty() {
                self.origin().await;
            }
            self.reply.trace.after = self.still().await;
        }
    }

    async fn still(&self) -> Option<Still> {
        let (screen, call, now) = (self.engine.desktop.current()?, Call::detached(GLANCE), Instant::now());
        let whole = Rect::from(screen.size(&call).await.ok()?);
        let last = self.context.session.last_still.lock().clone();
        if let Some((_, name)) = last.filter(|(taken, _)| !screen.has_drawn_since(*taken, whole)) {
            return Some(Still { name, pixels: None });
        }
        let (pixels, name) = (screen.capture(&call, whole, false).await.ok()?, host::random_id("p_") + ".png");
        *self.context.session.last_still.lock() = Some((now, name.clone()));
        Some(Still { name, pixels: Some(pixels) })
    }

    /// Tells the live view's viewers where pointer input goes.
    pub(crate) async fn show_pointer(&mut self, point: Point, click: bool) {
        if self.engine.notes.receiver_count() > 0
            && let Some(origin) = self.origin().await
        {
            let hit = self.reply.trace.hits.last();
            let name = hit.and_then(|hit| Some(label(hit.role.as_ref()?, hit.name.as_ref()?)));
            self.engine.tell_viewers(Note::Point { x: origin.x + point.x, y: origin.y + point.y, click, name });
        }
    }

    /// What the tree had at `point` when the session's last picture was taken, if that still holds.
    async fn surveyed(&mut self, point: Point) -> Option<Hit> {
        let survey = self.context.session.survey.lock().clone()?;
        let (screen, origin) = (self.engine.desktop.current()?, self.origin().await?);
        let (dx, dy) = (origin.x - survey.origin.x, origin.y - survey.origin.y);
        let (rows, at) = (&survey.rows, Point::new(point.x + dx, point.y + dy));
        let there = (0..rows.len()).filter(|index| {
            let row = &rows[*index];
            role::is_control(&row.node.role) && !row.is_blocked && row.node.bounds.contains(at)
        });
        // A menu lies over the rest, wherever the tree has it.
        let index = there.max_by_key(|index| rows[*index].node.role.starts_with("menuitem"))?;
        let on_screen = rows[index].node.bounds.moved(survey.origin.x, survey.origin.y);
        let stack = screen.stack(&self.call.within(GLANCE)).await.ok()?;
        let is_uncovered = self.target == Target::Chromium
            || stack.at(point).is_some_and(|under| stack.belongs_to(under, survey.window))
            || stack.popups.iter().any(|popup| popup.contains(point));
        let bounds = Some(on_screen.moved(-origin.x, -origin.y));
        (is_uncovered && !screen.has_drawn_since(survey.at, on_screen)).then(|| Hit { bounds, ..hit_on(rows, index) })
    }
}
