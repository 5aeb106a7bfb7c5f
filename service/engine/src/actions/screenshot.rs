//! Pictures, and the frames that tie their pixels to the target.

use chromium::Tab;
use desktop::Screen;
use model::text::quote;
use model::{Actionable, Anchor, Code, Error, Frame, Monitor, Presence, Reach, Rect, Result};
use protocol::args::{ScreenName, Shot};
use tokio::time::Instant;

use super::windows::window_named;
use crate::Image;
use crate::people::App;
use crate::reply::milliseconds;
use crate::step::{Stage, Step};
use crate::view::Look;

const DESKTOP_SCALE: f64 = 0.75;

/// What a picture is to show.
struct Subject {
    area: Rect,
    anchor: Anchor,
    name: String,
}

impl Step<'_> {
    /// `prefix` is the path of the options' fields.
    pub(crate) async fn screenshot(&mut self, shot: &Shot, prefix: &str) -> Result<()> {
        let (started, stage, options) = (Instant::now(), self.stage().await?, &shot.options);
        let field = format!("{prefix}{}", if options.clip.is_some() { "clip" } else { "region" });
        let region = match shot.region() {
            Some(region) => Some(self.region(region, options.frame.as_deref(), &field).await?),
            None => None,
        };
        let (subject, viewport, usual_scale) = match &stage {
            Stage::Desktop(screen) => {
                (self.desktop_subject(screen, shot, region.map(|(area, _)| area)).await?, None, DESKTOP_SCALE)
            }
            Stage::Page(tab) => {
                self.page_subject(tab, shot, region).await.map(|(subject, viewport)| (subject, Some(viewport), 1.0))?
            }
        };
        let widest = options.max_width.map_or(f64::MAX, |width| f64::from(width) / f64::from(subject.area.width));
        let scale = options.scale.unwrap_or(usual_scale).min(widest);
        let size = subject.area.size().scaled(scale);
        if size.area() as u64 > self.limits().max_picture_pixels {
            let problem =
                format!("would make a picture of {size}, and the cap is {} pixels", self.limits().max_picture_pixels);
            return Err(Error::invalid(&format!("{prefix}scale"), problem));
        }

        let permit =
            self.engine.pictures.permit(&self.call, size.area().max(subject.area.size().area()) as u64).await?;
        let pixels = match (&stage, viewport, &subject.anchor) {
            (Stage::Desktop(screen), ..) => {
                screen.capture(&self.call, subject.area, options.cursor == Some(true)).await?
            }
            (Stage::Page(tab), Some(viewport), Anchor::Viewport { .. }) => {
                tab.capture_viewport(&self.call, &viewport, subject.area).await?
            }
            (Stage::Page(tab), ..) => tab.capture_page(&self.call, subject.area).await?,
        };
        let quality = options.quality;
        let encoding = tokio::task::spawn_blocking(move || (Image::encode(pixels, size, quality), permit).0);
        let image = self.call.bound("the picture", encoding).await?.map_err(Error::internal)??;
        self.context.pictures.take(image.bytes.len())?;

        let frame = Frame {
            id: self.engine.sessions.next_frame_id(),
            area: subject.area,
            picture: size,
            scale,
            anchor: subject.anchor,
        };
        let is_kept = options.keep_frame == Some(true);
        let replaced = self.context.session.remember(frame.clone(), !is_kept);
        let warning = match replaced {
            _ if is_kept => " x and y still mean pixels of the earlier picture.",
            Some(earlier) if !earlier.maps_like(&frame) => {
                " The frame changed: x and y on this target now mean pixels of this picture."
            }
            _ => "",
        };
        self.reply.say(format!("Picture {} of {}, {size}.{warning}", frame.id, subject.name));
        self.reply.images.push(image);
        let report = &mut self.reply.report;
        (report.width, report.height, report.frame) = (Some(size.width), Some(size.height), Some((&frame).into()));
        report.timings.capture_ms = Some(milliseconds(started.elapsed()));
        Ok(())
    }

    async fn desktop_subject(&mut self, screen: &Screen, shot: &Shot, region: Option<Rect>) -> Result<Subject> {
        if let Some(wanted) = shot.element.locator() {
            let (view, index) = self.search(&wanted, &Look::reaching(Reach::Rendered)).await??;
            let (row, stack) = (&view.rows[index], screen.stack(&self.call).await?);
            let area =
                row.node.bounds.intersection(stack.size.into()).filter(|_| row.node.presence == Presence::InView);
            let area = area.ok_or_else(|| {
                Code::NotActionable.error(format!("{} is not in view.", row.label())).remedy("Scroll it into view.")
            })?;
            if let Some(cover) = view.handle(index).native().and_then(|native| stack.covering(native.window(), area)) {
                self.reply.note(format!("The {cover} covers part of it, and shows in the picture."));
            }
            return Ok(Subject { area, anchor: Anchor::Screen { size: stack.size }, name: row.label() });
        }
        let Some(name) = &shot.window.window else {
            let (size, monitors) = screen.layout(&self.call).await?;
            let monitor = monitor_named(&monitors, shot.options.screen.as_ref())?;
            let name =
                region.map_or(format!("the screen {}", quote(&monitor.name)), |area| format!("the screen's {area}"));
            let name = if monitors.len() == 1 && region.is_none() { "the screen".into() } else { name };
            return Ok(Subject { area: region.unwrap_or(monitor.bounds), anchor: Anchor::Screen { size }, name });
        };
        let stack = screen.stack(&self.call).await?;
        let window = window_named(&stack, name)?;
        self.gate_picture(&self.engine.app_of(&window))?;
        let area =
            window.bounds.intersection(region.unwrap_or(stack.size.into())).filter(|_| stack.is_showing(window.xid));
        let area = area.ok_or_else(|| {
            let cause = if window.minimized {
                "minimized"
            } else if region.is_some() {
                "not in that region"
            } else {
                "not on the screen"
            };
            Code::NotActionable
                .error(format!("The {window} is {cause}."))
                .remedy("Bring it into view with focus_window.")
        })?;
        if let Some(cover) = stack.covering(window.xid, area) {
            self.reply.note(format!("The {cover} covers part of it, and shows in the picture."));
        }
        Ok(Subject {
            area,
            name: window.to_string(),
            anchor: Anchor::Window { screen: stack.size, id: window.id, bounds: window.bounds },
        })
    }

    async fn page_subject(
        &mut self,
        tab: &Tab,
        shot: &Shot,
        region: Option<(Rect, bool)>,
    ) -> Result<(Subject, chromium::Viewport)> {
        self.gate_picture(&App::browser())?;
        if shot.element.is_given() {
            self.gate_app(App::browser(), None).await?;
        }
        let mut element = None;
        if let Some(wanted) = shot.element.locator().filter(|wanted| self.is_by_sight(wanted)) {
            let (view, index) = self.search(&wanted, &Look::reaching(Reach::InView)).await??;
            element = Some((view.rows[index].node.bounds, view.rows[index].label()));
        } else if shot.element.is_given() {
            let found = self.element(&shot.element).await?;
            let found = found.page().ok_or_else(|| Error::internal("Not an element of a page."))?;
            if found.bounds(&self.call).await?.is_clipped
                && found.inspect(&self.call, crate::ready::IN_VIEW).await? != Err(model::Obstacle::Hidden)
            {
                found.scroll_into_view(&self.call, 0).await?;
                self.reply
                    .note("It was hidden in a scroller, so that was scrolled. The picture shows what is at its place.");
            }
            element = Some((found.bounds(&self.call).await?.area, found.to_string()));
        }
        let viewport = tab.viewport(&self.call).await?;
        let (view, page) = (Rect::from(viewport.size), Rect::from(viewport.page));
        let (mut area, is_of_page, name) = match (element, region) {
            (Some((area, name)), _) if view.encloses(area) => (area, false, name),
            (Some((area, name)), _) => {
                let hidden = || Code::NotActionable.error(format!("{name} is not visible, so it has no picture."));
                (area.moved(viewport.scroll.x, viewport.scroll.y).intersection(page).ok_or_else(hidden)?, true, name)
            }
            (_, Some((area, is_of_page))) => (area, is_of_page, format!("the page's {area}")),
            _ if shot.options.full_page == Some(true) && !view.encloses(page) => (page, true, "the whole page".into()),
            _ => (view, false, "the viewport".into()),
        };
        let tallest = (self.limits().max_picture_pixels / area.width.max(1) as u64).clamp(1, u16::MAX.into()) as i32;
        if area.height > tallest && is_of_page {
            self.reply
                .note(format!("The picture stops at {tallest} of {} pixels in height, which is the cap.", area.height));
            (area.height, self.reply.report.truncated) = (tallest, Some(true));
        }
        let (tab, size) = (tab.id.clone(), viewport.size);
        let anchor = if is_of_page { Anchor::Page { tab, viewport: size } } else { Anchor::Viewport { tab, size } };
        Ok((Subject { area, anchor, name }, viewport))
    }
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
            Code::NoMatch.error(message).detail("field", "screen").detail("nearest", names)
        })
}
