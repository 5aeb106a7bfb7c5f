//! The pixels that a scene is made of.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use desktop::{Screen, Stack};
use model::{Call, Code, Error, Pixels, Point, Rect, Result, Window};
use protocol::Access;
use protocol::args::Locator;
use scene::Sight;
use tokio::time::Instant;

use crate::people::App;
use crate::step::{Stage, Step};
use crate::tree::refs::Source;

/// A window that has drawn nothing for this long has probably finished.
const QUIET: Duration = Duration::from_millis(30);
const LONGEST_DRAWING: Duration = Duration::from_millis(240);

/// A window, a dialog, a menu or a page's viewport, with what lies over it blanked.
pub(crate) struct Layer {
    /// A menu and a page have none.
    pub window: Option<Window>,
    pub area: Rect,
    pub pixels: Pixels,
    pub covered: Vec<Rect>,
    /// Whether a modal dialog keeps input from it.
    pub is_blocked: bool,
    pub pointer: Point,
}

pub(crate) struct Layers {
    /// Front first.
    pub each: Vec<Arc<Layer>>,
    pub source: Source,
    pub window: Option<Window>,
    /// Another application's window that hides some of them.
    pub cover: Option<Window>,
}

impl fmt::Debug for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.area.fmt(f)
    }
}

impl Layer {
    /// What moves with its contents.
    pub fn origin(&self) -> Point {
        self.window.as_ref().map_or(Point::default(), |window| Point::new(window.client.x, window.client.y))
    }

    pub fn cut(&self, patch: Rect) -> Pixels {
        picture::crop(self.pixels.clone(), patch.moved(-self.area.x, -self.area.y))
    }

    pub fn is_covered(&self, area: Rect) -> bool {
        self.covered.iter().any(|cover| cover.overlaps(area))
    }
}

impl Stage {
    /// One pixel for each unscaled pixel of `area`, whatever the page's zoom.
    pub(super) async fn pixels(&self, call: &Call, area: Rect) -> Result<Pixels> {
        let tab = match self {
            Self::Desktop(screen) => return screen.capture(call, area, false).await,
            Self::Page(tab) => tab,
        };
        let viewport = tab.viewport(call).await?;
        let whole = tab.capture_viewport(call, &viewport, viewport.size.into()).await?;
        let cut = move || picture::resize(whole, viewport.size).map(|whole| picture::crop(whole, area));
        call.bound("the picture", tokio::task::spawn_blocking(cut)).await?.map_err(Error::internal)?
    }
}

/// Each layer's window, area, and what lies over it.
fn arrangement(stack: &Stack, family: &[Window]) -> Vec<(Option<Window>, Rect, Vec<Rect>)> {
    // X doesn't say whose a menu is, but only the application in front has one open.
    let menus = if family.iter().any(|window| window.focused) { &stack.popups[..] } else { &[] };
    let menus = menus.iter().enumerate().map(|(at, area)| (None, *area, menus[..at].to_vec()));
    let windows = family.iter().filter_map(|window| {
        let above = stack.all().take_while(|other| other.xid != window.xid).filter(|it| stack.is_showing(it.xid));
        let covers = above.map(|other| other.bounds).chain(stack.popups.iter().copied());
        Some((Some(window.clone()), window.client.intersection(window.bounds)?, covers.collect()))
    });
    menus.chain(windows).collect()
}

impl Step<'_> {
    /// The request's window with its dialogs and menus, or its tab. `pinned` is as in `Look`.
    pub(crate) async fn layers(&mut self, pinned: Option<u32>, region: Option<Rect>) -> Result<Layers> {
        let stage = self.stage().await?;
        let (mut layers, places, blocked) = match &stage {
            Stage::Page(tab) => {
                self.gate_app(App::browser(), None).await?;
                let viewport = Rect::from(stage.surface().size(&self.call).await?);
                let layers =
                    Layers { each: Vec::new(), source: Source::Tab(tab.id.clone()), window: None, cover: None };
                (layers, vec![(None, region.unwrap_or(viewport), Vec::new())], Vec::new())
            }
            Stage::Desktop(_) => {
                let stack = self.managed_stack().await?;
                let window = self.window_to_read(&stack, pinned)?;
                let family = stack.family(&window, false);
                for member in &family {
                    self.gate_window(&stack, member).await?;
                }
                let shown = region.unwrap_or(stack.size.into());
                if !stack.is_showing(window.xid) || !family.iter().any(|it| it.bounds.overlaps(shown)) {
                    let cause = if window.minimized { "minimized" } else { "outside the screen or the region" };
                    return Err(Code::NotActionable
                        .error(format!("The {window} is {cause}, so it has no pixels to read."))
                        .remedy("Bring it into view with focus_window."));
                }
                let above = stack.all().take_while(|other| other.xid != window.xid);
                let mut strangers = above.filter(|it| stack.is_showing(it.xid) && !family.contains(it));
                let cover = strangers.find(|it| it.bounds.overlaps(window.client)).cloned();
                let blocked =
                    family.iter().map(|it| it.xid).filter(|xid| stack.dialog_in_the_way(*xid).is_some()).collect();
                let places = arrangement(&stack, &family).into_iter();
                let places = places.filter_map(|(it, area, covers)| Some((it, area.intersection(shown)?, covers)));
                let source = Source::Window(window.xid);
                (Layers { each: Vec::new(), source, window: Some(window), cover }, places.collect(), blocked)
            }
        };
        let pointer = stage.surface().pointer(&self.call).await?;
        for (window, area, mut covered) in places {
            covered.retain(|cover| cover.overlaps(area));
            let blanks: Vec<_> = covered.iter().map(|cover| cover.moved(-area.x, -area.y)).collect();
            let pixels = scene::blanked(stage.pixels(&self.call, area).await?, &blanks);
            let is_blocked = window.as_ref().is_some_and(|window| blocked.contains(&window.xid));
            layers.each.push(Arc::new(Layer { window, area, pixels, covered, is_blocked, pointer }));
        }
        Ok(layers)
    }

    /// Takes the layers, and starts to read them.
    pub(crate) async fn start_reading(
        &mut self,
        pinned: Option<u32>,
        region: Option<Rect>,
    ) -> Result<(Layers, impl Future<Output = Result<Vec<Sight>>> + use<>)> {
        let turn = match self.request.access() == Access::Drive && !self.only_looks {
            true => self.engine.reader.out_of_turn(),
            false => self.engine.reader.turn(&self.call).await?,
        };
        let layers = self.layers(pinned, region).await?;
        let reading = turn.read(&self.call, layers.each.iter().map(|layer| layer.pixels.clone()).collect());
        Ok((layers, reading))
    }

    /// Before an act looks at pixels, their window has to be in front and drawn.
    pub(crate) async fn bring_into_sight(&mut self, wanted: &Locator) -> Result<()> {
        let is_due = self.request.access() != Access::Read && self.is_by_sight(wanted);
        let (Stage::Desktop(screen), true) = (self.stage().await?, is_due) else { return Ok(()) };
        let stack = self.managed_stack().await?;
        let of_ref = match wanted.anchor().map(|reference| self.meaning_of(reference)).transpose()? {
            Some((_, Source::Window(xid))) => Some(xid),
            _ => None,
        };
        let Ok(window) = self.window_to_read(&stack, of_ref.or(self.raised)) else { return Ok(()) };
        let is_in_front = stack.front().is_some_and(|front| stack.belongs_to(front, window.xid));
        if !is_in_front && (of_ref.is_some() || self.request.window.is_some()) && stack.window(window.xid).is_some() {
            self.gate_window(&stack, &window).await?;
            self.remember_scene().await?;
            screen.activate(&self.call, &window).await?;
            screen.ping(&self.call, &window).await?;
            self.call.pause(QUIET).await?;
        }
        self.await_drawing(&screen, window.bounds).await
    }

    async fn await_drawing(&self, screen: &Screen, area: Rect) -> Result<()> {
        let until = self.give_up_at(LONGEST_DRAWING);
        while screen.has_drawn_since(Instant::now() - QUIET, area) && Instant::now() < until {
            self.call.pause(QUIET / 3).await?;
        }
        Ok(())
    }
}
