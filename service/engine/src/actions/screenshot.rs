//! Pictures, and the frames that tie their pixels to the target.

use std::time::Duration;

use model::driver::{Authorized, Screen, Tab};
use model::text::quote;
use model::{
    Anchor, Code, Error, Frame, Monitor, Need, Obstacle, Pixels, Presence, Reach, Rect, Result, Size, Stack, Viewport,
};
use picture::Label;
use policy::rules::App;
use protocol::args::{AtElement, Locator, ScreenName, Shot};
use protocol::history::Door;
use tokio::sync::OwnedSemaphorePermit;
use tokio::task::JoinHandle;
use tokio::time::Instant;

use super::early_picture::EarlyPicture;
use super::marks::marks;
use super::picture_size::scale_for;
use crate::image::{AddedFrame, Image};
use crate::read::frames::{self, Area};
use crate::read::lookup::await_element;
use crate::read::ocr_search::needs_pixels;
use crate::read::search::search;
use crate::read::view::ViewOptions;
use crate::read::windows::window_named;
use crate::read::{Output, ReadContext, Truncated};
use crate::reply::{Reply, milliseconds};
use crate::surface::AnySurface;

const DEFAULT_DESKTOP_SCALE: f64 = 0.75;

/// What a picture is to show.
struct Subject {
    area: Rect,
    anchor: Anchor,
    name: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Encoding {
    pub size: Size,
    quality: Option<u8>,
    is_for_a_model: bool,
}

impl Encoding {
    fn of(read: &ReadContext, shot: &Shot, size: Size) -> Self {
        let is_for_a_model = read.context.is_vendor_call() || read.context.door == Door::Mcp;
        Self { size, quality: shot.options.quality, is_for_a_model }
    }

    pub fn start(self, pixels: Pixels, labels: Vec<Label>, permit: OwnedSemaphorePermit) -> JoinHandle<Result<Image>> {
        tokio::task::spawn_blocking(move || {
            let _permit = permit;
            let pixels = picture::with_labels(picture::resize(pixels, self.size)?, &labels);
            if self.quality.is_none() && self.is_for_a_model {
                Image::encode_compactly(pixels)
            } else {
                Image::encode(pixels, self.size, self.quality)
            }
        })
    }
}

pub(super) struct Picture {
    image: Image,
    frame: Frame,
    summary: String,
    took: Duration,
}

impl Output for Picture {
    fn write(self, reply: &mut Reply) {
        reply.say(self.summary);
        reply.images.push(self.image);
        reply.report.width = Some(self.frame.picture.width);
        reply.report.height = Some(self.frame.picture.height);
        reply.report.frame = Some((&self.frame).into());
        reply.report.timings.capture_ms = Some(milliseconds(self.took));
    }
}

/// Adds the picture that an act's `capture` asks for. The act is done, so a failure is only noted.
pub(crate) async fn capture_if_asked(read: &mut ReadContext<'_>, early: Option<EarlyPicture>) {
    let Some(shot) = read.request.effect.shot() else { return };
    match screenshot(read, &shot, "capture.", early).await {
        Ok(picture) => read.attach(picture),
        Err(error) => read.note(format!("There is no picture. {error}")),
    }
}

/// `prefix` is the path of the options' fields.
pub(super) async fn screenshot(
    read: &mut ReadContext<'_>,
    shot: &Shot,
    prefix: &str,
    early: Option<EarlyPicture>,
) -> Result<Picture> {
    let started = Instant::now();
    let surface = read.surface().await?;
    read.services.await_paint(&read.call).await;
    let options = &shot.options;
    let field = format!("{prefix}{}", if options.clip.is_some() { "clip" } else { "region" });
    let region = match shot.region() {
        Some(region) => Some(frames::area(read, region, options.frame.as_deref(), &field).await?),
        None => None,
    };
    let (Subject { area, anchor, name }, viewport) = match &surface {
        AnySurface::Desktop(screen) => {
            (desktop_subject(read, &**screen, shot, region.map(|it| it.bounds)).await?, None)
        }
        AnySurface::Page(tab) => {
            page_subject(read, &**tab, shot, region).await.map(|(subject, it)| (subject, Some(it)))?
        }
    };
    let default_scale = if viewport.is_some() { 1.0 } else { DEFAULT_DESKTOP_SCALE };
    let scale = scale_for(read, options, area.size(), default_scale);
    let size = area.size().scaled(scale);
    let cap = read.limits().max_picture_pixels;
    if size.area() as u64 > cap {
        let problem = format!("would make a picture of {size}, and the cap is {cap} pixels");
        return Err(Error::invalid(&format!("{prefix}scale"), problem));
    }

    let labels = match (options.marks, &anchor, viewport) {
        (Some(true), Anchor::Page { .. }, Some(it)) => {
            marks(read, area.moved(-it.scroll.x, -it.scroll.y), scale, Reach::Rendered).await?
        }
        (Some(true), ..) => marks(read, area, scale, Reach::InView).await?,
        _ => Vec::new(),
    };
    let call = &read.call;
    let permit = read.services.pictures.permit(call, size.area().max(area.size().area()) as u64).await?;
    let pixels = match (&surface, viewport, &anchor) {
        (AnySurface::Desktop(screen), ..) => screen.capture(call, area, options.cursor == Some(true)).await?,
        (AnySurface::Page(tab), Some(viewport), Anchor::Viewport { .. }) => {
            tab.capture_viewport(call, &viewport, area).await?
        }
        (AnySurface::Page(tab), ..) => tab.capture_page(call, area).await?,
    };
    let encoding = Encoding::of(read, shot, size);
    let early = early.filter(|_| labels.is_empty()).and_then(|early| early.job_for(&pixels, encoding));
    let job = early.unwrap_or_else(|| encoding.start(pixels, labels, permit));
    let mut image = call.bound("the picture", job).await?.map_err(Error::internal)??;
    read.context.pictures.take(image.bytes.len())?;

    let frame = Frame { id: read.services.next_frame_id(), area, picture: size, scale, anchor };
    let keeps_frame = options.keep_frame == Some(true);
    let replaced = read.context.session.add_frame(frame.clone(), !keeps_frame, read.limits().max_frames as usize);
    let warning = match &replaced {
        _ if keeps_frame => " x and y still mean pixels of the earlier picture.",
        Some(earlier) if !earlier.maps_like(&frame) => {
            " The frame changed: x and y on this target now mean pixels of this picture."
        }
        _ => "",
    };
    image.frame = Some(AddedFrame { id: frame.id.clone(), replaced });
    let summary = format!("Picture {} of {name}, {size}.{warning}", frame.id);
    Ok(Picture { image, frame, summary, took: started.elapsed() })
}

/// The area and encoding of an act's `capture`, if that is of one whole screen with nothing drawn over it.
pub(super) async fn whole_screen(read: &mut ReadContext<'_>) -> Result<Option<(Rect, Encoding)>> {
    let is_plain = |shot: &Shot| {
        let is_of_a_part = shot.element.is_given() || shot.window.window.is_some() || shot.region().is_some();
        !is_of_a_part && shot.options.marks != Some(true) && shot.options.cursor != Some(true)
    };
    let Some(shot) = read.request.effect.shot().filter(is_plain) else { return Ok(None) };
    let screen = read.screen().await?;
    let area = desktop_subject(read, &*screen, &shot, None).await?.area;
    let size = area.size().scaled(scale_for(read, &shot.options, area.size(), DEFAULT_DESKTOP_SCALE));
    Ok((size.area() as u64 <= read.limits().max_picture_pixels).then(|| (area, Encoding::of(read, &shot, size))))
}

async fn desktop_subject(
    read: &mut ReadContext<'_>,
    screen: &dyn Screen,
    shot: &Shot,
    region: Option<Rect>,
) -> Result<Subject> {
    if let Some(wanted) = shot.element.locator() {
        return control_subject(read, screen, &wanted).await;
    }
    if let Some(name) = &shot.window.window {
        let stack = screen.stack(&read.call).await?;
        return window_subject(read, &stack, name, region);
    }
    let (size, monitors) = screen.layout(&read.call).await?;
    let monitor = monitor_named(&monitors, shot.options.screen.as_ref())?;
    let name = match region {
        Some(area) => format!("the screen's {area}"),
        None if monitors.len() == 1 => "the screen".into(),
        None => format!("the screen {}", quote(&monitor.name)),
    };
    Ok(Subject { area: region.unwrap_or(monitor.bounds), anchor: Anchor::Screen { size }, name })
}

async fn control_subject(read: &mut ReadContext<'_>, screen: &dyn Screen, wanted: &Locator) -> Result<Subject> {
    let (view, index) = search(read, wanted, &ViewOptions::reaching(Reach::Rendered).seeking(read, wanted)).await??;
    let row = &view.rows[index];
    let stack = screen.stack(&read.call).await?;
    let Some(area) = row.node.bounds.intersection(stack.size.into()).filter(|_| row.node.presence == Presence::InView)
    else {
        return Err(Code::NotActionable
            .error(format!("{} is not in view.", row.label()))
            .remedy("Bring it into view first: use scroll with the element and no direction."));
    };
    if let Some(native) = view.element(index).as_native() {
        note_cover(read, &stack, native.window(), area);
    }
    Ok(Subject { area, anchor: Anchor::Screen { size: stack.size }, name: row.label() })
}

fn window_subject(read: &mut ReadContext, stack: &Stack, name: &str, region: Option<Rect>) -> Result<Subject> {
    let window = window_named(stack, name)?;
    read.gate().check_picture(&read.services.access.app_of(&window))?;
    let area = window.bounds.intersection(region.unwrap_or(stack.size.into()));
    let Some(area) = area.filter(|_| stack.is_showing(window.xid)) else {
        let cause = match region {
            _ if window.minimized => "minimized",
            Some(_) => "not in that region",
            None => "not on the screen",
        };
        let error = Code::NotActionable.error(format!("The {window} is {cause}."));
        return Err(error.remedy("Bring it into view with focus_window."));
    };
    note_cover(read, stack, window.xid, area);
    let name = window.to_string();
    Ok(Subject { area, name, anchor: Anchor::Window { screen: stack.size, id: window.id, bounds: window.bounds } })
}

fn note_cover(read: &mut ReadContext, stack: &Stack, xid: u32, area: Rect) {
    if let Some(cover) = stack.covering(xid, area) {
        read.note(format!("The {cover} covers part of it, and shows in the picture."));
    }
}

/// An element's place in the viewport, which it may be outside of, and its name.
async fn place_in_page(read: &mut ReadContext<'_>, at: &AtElement) -> Result<(Rect, String)> {
    read.gate().check_browser().await?;
    if let Some(wanted) = at.locator().filter(|wanted| needs_pixels(read, wanted)) {
        let (view, index) = search(read, &wanted, &ViewOptions::reaching(Reach::InView)).await??;
        return Ok((view.rows[index].node.bounds, view.rows[index].label()));
    }
    let element = await_element(read, at).await?;
    let element = element.as_page().ok_or_else(|| Error::internal("Not an element of a page."))?;
    if element.bounds(&read.call).await?.is_clipped
        && element.inspect(&read.call, Need { pointer: false, enabled: false }).await? != Err(Obstacle::Hidden)
    {
        #[expect(clippy::disallowed_methods, reason = "what a scroller hides has no pixels, and the reply says so")]
        element.scroll_into_view(&Authorized::assume(read.call.clone()), 0, false).await?;
        read.note("It was hidden in a scroller, so that was scrolled. The picture shows what is at its place.");
    }
    Ok((element.bounds(&read.call).await?.area, element.to_string()))
}

async fn page_subject(
    read: &mut ReadContext<'_>,
    tab: &dyn Tab,
    shot: &Shot,
    region: Option<Area>,
) -> Result<(Subject, Viewport)> {
    read.gate().check_picture(&App::browser())?;
    let element = if shot.element.is_given() { Some(place_in_page(read, &shot.element).await?) } else { None };
    let viewport = tab.viewport(&read.call).await?;
    let view = Rect::from(viewport.size);
    let page = Rect::from(viewport.page);
    let (mut area, is_of_page, name) = match (element, region) {
        (Some((area, name)), _) if view.encloses(area) => (area, false, name),
        (Some((area, name)), _) => {
            let hidden = || {
                Code::NotActionable
                    .error(format!("{name} is not visible, so it has no picture."))
                    .remedy(Obstacle::Hidden.remedy())
            };
            (area.moved(viewport.scroll.x, viewport.scroll.y).intersection(page).ok_or_else(hidden)?, true, name)
        }
        (_, Some(Area { bounds, is_of_page })) => (bounds, is_of_page, format!("the page's {bounds}")),
        _ if shot.options.full_page == Some(true) && !view.encloses(page) => (page, true, "the whole page".into()),
        _ => (view, false, "the viewport".into()),
    };
    let max_height = (read.limits().max_picture_pixels / area.width.max(1) as u64).clamp(1, u16::MAX.into()) as i32;
    if area.height > max_height && is_of_page {
        read.note(format!("The picture stops at {max_height} of {} pixels in height, which is the cap.", area.height));
        read.attach(Truncated(true));
        area.height = max_height;
    }
    let tab = tab.id().into();
    let size = viewport.size;
    let anchor = if is_of_page { Anchor::Page { tab, viewport: size } } else { Anchor::Viewport { tab, size } };
    Ok((Subject { area, anchor, name }, viewport))
}

fn monitor_named<'a>(monitors: &'a [Monitor], name: Option<&ScreenName>) -> Result<&'a Monitor> {
    let name = match name {
        None => "1".into(),
        Some(ScreenName::Rank(rank)) => rank.to_string(),
        Some(ScreenName::Name(name)) => name.clone(),
    };
    monitors
        .iter()
        .find(|monitor| monitor.name.eq_ignore_ascii_case(&name) || monitor.rank.to_string() == name)
        .ok_or_else(|| {
            let names: Vec<_> = monitors.iter().map(|monitor| monitor.name.as_str()).collect();
            let message = format!("screen: there is no screen {}. There are: {}.", quote(&name), names.join(", "));
            Code::NoMatch
                .error(message)
                .remedy("Use one of those names, or leave out screen.")
                .detail("field", "screen")
                .detail("nearest", names)
        })
}
