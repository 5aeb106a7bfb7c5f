//! From pixels of a picture to a place on the target.

use model::text::{quote, shorten};
use model::{Anchor, Code, Error, Frame, Point, Rect, Result, Size, Target};
use protocol::args::{AtPixel, Region};

use crate::step::{Stage, Step};

fn stale(cause: &str) -> Error {
    Code::StaleFrame.error(format!("The picture is out of date: {cause}."))
}

fn outside(field: &str, what: impl std::fmt::Display, size: Size, frame: Option<&Frame>) -> Error {
    let space = frame.map_or("the screen or viewport".into(), |frame| format!("the picture {}", frame.id));
    Code::OutOfBounds
        .error(format!("{field}: {what} is outside {space}, which is {size}."))
        .detail("field", field)
        .detail("size", size)
}

impl Step<'_> {
    /// The frame that `name` names, or the session's current one. `None` means unscaled pixels.
    fn frame_named(&self, name: Option<&str>) -> Result<Option<Frame>> {
        let session = &self.context.session;
        let Some(id) = name else { return Ok(session.current_frame(self.target)) };
        match session.frame(id) {
            _ if id == "screen" => Ok(None),
            Some(frame) if frame.anchor.target() == self.target => Ok(Some(frame)),
            Some(_) => Err(Error::invalid("frame", format!("{id} is a picture of the other target"))),
            None => Err(Code::StaleFrame
                .error(format!("frame: this session has no picture {}.", quote(id)))
                .detail("field", "frame")),
        }
    }

    async fn check_fresh(&self, stage: &Stage, frame: &Frame) -> Result<()> {
        let resized = |then: &Size, now: Size| {
            if *then == now { Ok(()) } else { Err(stale(&format!("the view went from {then} to {now}"))) }
        };
        match (&frame.anchor, stage) {
            (Anchor::Window { screen: size, id, bounds }, Stage::Desktop(screen)) => {
                let stack = screen.stack(&self.call).await?;
                resized(size, stack.size)?;
                match stack.windows().find(|window| window.id == *id) {
                    None => Err(stale("its window has closed")),
                    Some(window) if window.bounds != *bounds => Err(stale("its window has moved or been resized")),
                    Some(_) => Ok(()),
                }
            }
            (Anchor::Viewport { tab, .. } | Anchor::Page { tab, .. }, Stage::Page(now)) if *tab != now.id => {
                Err(stale(&format!("it shows the tab {tab}, and this call is for {}", now.id)))
            }
            (
                Anchor::Screen { size }
                | Anchor::Viewport { size, .. }
                | Anchor::Page { viewport: size, .. }
                | Anchor::Window { screen: size, .. },
                _,
            ) => resized(size, stage.surface().size(&self.call).await?),
        }
    }

    /// Checks a point against its frame, without touching anything. `prefix` is the path of its fields.
    pub(crate) async fn pixel(&mut self, at: &AtPixel, prefix: &str) -> Result<(Point, Option<Frame>)> {
        let stage = self.stage().await?;
        let (x, y) = (at.x.unwrap_or_default(), at.y.unwrap_or_default());
        let name = at.frame.as_deref().or(self.request.frame().filter(|_| !prefix.is_empty()));
        let frame = self.frame_named(name)?;
        let is_unsaid = name.is_none() && self.request.common.target.is_none();
        if let Some(other) =
            self.context.session.target_of_last_picture().filter(|last| is_unsaid && *last != self.target)
        {
            self.reply.note(format!(
                "This is for the {} target. For the last picture, send target: \"{other}\".",
                self.target
            ));
        }
        let size = match &frame {
            None if name.is_none() => {
                let message = format!(
                    "{prefix}x and {prefix}y are pixels of a picture, and this session has none of the {} target yet.",
                    self.target
                );
                return Err(Code::FrameRequired.error(message).detail("field", format!("{prefix}x")));
            }
            None => stage.surface().size(&self.call).await?,
            Some(frame) => self.check_fresh(&stage, frame).await.map(|()| frame.picture)?,
        };
        let (is_x_inside, is_y_inside) =
            ((0.0..f64::from(size.width)).contains(&x), (0.0..f64::from(size.height)).contains(&y));
        if !(is_x_inside && is_y_inside) {
            let field = format!("{prefix}{}", if is_x_inside { "y" } else { "x" });
            return Err(outside(&field, shorten(&format!("({x}, {y})"), 60), size, frame.as_ref()));
        }
        let point =
            frame.as_ref().and_then(|frame| frame.point_on_target(x, y)).unwrap_or(Point::new(x as i32, y as i32));
        Ok((point, frame))
    }

    /// Makes a checked point reachable: raises the window that its picture shows, or scrolls to it in a whole page.
    pub(crate) async fn expose(&mut self, point: Point, frame: Option<&Frame>) -> Result<Point> {
        match (self.stage().await?, frame.map(|frame| &frame.anchor)) {
            (Stage::Page(tab), Some(Anchor::Page { .. })) => tab.reveal(&self.call, point).await,
            (Stage::Desktop(screen), Some(Anchor::Window { id, .. })) => {
                let stack = screen.stack(&self.call).await?;
                let window =
                    stack.windows().find(|window| window.id == *id).ok_or_else(|| stale("its window has closed"))?;
                self.gate_window(&stack, window).await?;
                let is_its_own = stack.at(point).is_some_and(|under| stack.belongs_to(under, window.xid));
                if !is_its_own && !stack.popups.iter().any(|popup| popup.contains(point)) {
                    screen.activate(&self.call, window).await?;
                }
                Ok(point)
            }
            _ => Ok(point),
        }
    }

    /// A screenshot's region in unscaled pixels, and whether those are of the whole page.
    pub(crate) async fn region(&mut self, region: &Region, frame: Option<&str>, field: &str) -> Result<(Rect, bool)> {
        let (stage, frame) = (self.stage().await?, self.frame_named(frame)?);
        let asked = Rect::new(
            region.x.round() as i32,
            region.y.round() as i32,
            region.width.round() as i32,
            region.height.round() as i32,
        );
        let size = match &frame {
            Some(frame) => self.check_fresh(&stage, frame).await.map(|()| frame.picture)?,
            None => stage.surface().size(&self.call).await?,
        };
        if !Rect::from(size).encloses(asked) {
            return Err(outside(field, asked, size, frame.as_ref()));
        }
        let is_of_page = frame.as_ref().is_some_and(|frame| matches!(frame.anchor, Anchor::Page { .. }));
        Ok((frame.and_then(|frame| frame.region_on_target(asked)).unwrap_or(asked), is_of_page))
    }

    /// Where an unscaled point is in the session's last picture of `target`.
    pub(crate) fn in_last_frame(&self, target: Target, point: Point) -> Option<Point> {
        self.context.session.current_frame(target).map(|frame| frame.point_in_picture(point))
    }
}
