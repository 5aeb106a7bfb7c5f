//! From pixels of a picture to a place on the target.

use model::text::{quote, shorten};
use model::{Anchor, Code, Error, Frame, Point, Rect, Result, Size};
use protocol::args::{AtPixel, Region};

use super::context::ReadContext;
use crate::surface::AnySurface;

pub(crate) fn stale(cause: &str) -> Error {
    Code::StaleFrame.error(format!("The picture is out of date: {cause}."))
}

fn outside(field: &str, what: impl std::fmt::Display, size: Size, frame: Option<&Frame>) -> Error {
    let space = frame.map_or("the screen or viewport".into(), |frame| format!("the picture {}", frame.id));
    Code::OutOfBounds
        .error(format!("{field}: {what} is outside {space}, which is {size}."))
        .detail("field", field)
        .detail("size", size)
}

/// The frame that `name` names, or the session's current one. `None` means unscaled pixels.
fn frame_named(read: &ReadContext, name: Option<&str>) -> Result<Option<Frame>> {
    let session = &read.context.session;
    let Some(id) = name else { return Ok(session.current_frame(read.target())) };
    match session.frame(id) {
        _ if id == "screen" => Ok(None),
        Some(frame) if frame.anchor.target() == read.target() => Ok(Some(frame)),
        Some(_) => Err(Error::invalid("frame", format!("{id} is a picture of the other target"))
            .remedy("Send that picture's target, or take a screenshot of this one.")),
        None => {
            let message = format!("frame: this session has no picture {}.", quote(id));
            Err(Code::StaleFrame.error(message).detail("field", "frame"))
        }
    }
}

/// The size of the frame's picture, if that still shows the same place. Without a frame, the surface's size.
async fn size_if_fresh(read: &ReadContext<'_>, surface: &AnySurface, frame: Option<&Frame>) -> Result<Size> {
    let Some(frame) = frame else { return surface.size(&read.call).await };
    let check_size = |then: &Size, now: Size| {
        if *then == now { Ok(frame.picture) } else { Err(stale(&format!("the view went from {then} to {now}"))) }
    };
    match (&frame.anchor, surface) {
        (Anchor::Window { screen: size, id, bounds }, AnySurface::Desktop(screen)) => {
            let stack = screen.stack(&read.call).await?;
            check_size(size, stack.size)?;
            match stack.windows().find(|window| window.id == *id) {
                None => Err(stale("its window has closed")),
                Some(window) if window.bounds != *bounds => Err(stale("its window has moved or been resized")),
                Some(_) => Ok(frame.picture),
            }
        }
        (Anchor::Viewport { tab, .. } | Anchor::Page { tab, .. }, AnySurface::Page(now)) if tab != now.id() => {
            Err(stale(&format!("it shows the tab {tab}, and this call is for {}", now.id())))
        }
        (
            Anchor::Screen { size }
            | Anchor::Viewport { size, .. }
            | Anchor::Page { viewport: size, .. }
            | Anchor::Window { screen: size, .. },
            _,
        ) => check_size(size, surface.size(&read.call).await?),
    }
}

/// A point in unscaled pixels, and what the picture that it is from was of. `prefix` is the path of its fields.
pub(crate) async fn point(read: &mut ReadContext<'_>, at: &AtPixel, prefix: &str) -> Result<(Point, Option<Anchor>)> {
    let surface = read.surface().await?;
    let target = read.target();
    let name = at.frame.as_deref().or(read.request.frame().filter(|_| !prefix.is_empty()));
    let frame = frame_named(read, name)?;
    let is_unsaid = name.is_none() && read.request.common.target.is_none();
    if let Some(other) = read.context.session.target_of_last_picture().filter(|last| is_unsaid && *last != target) {
        read.note(format!("This is for the {target} target. For the last picture, send target: \"{other}\"."));
    }
    if frame.is_none() && name.is_none() {
        let message = format!(
            "{prefix}x and {prefix}y are pixels of a picture, and this session has none of the {target} target yet."
        );
        return Err(Code::FrameRequired.error(message).detail("field", format!("{prefix}x")));
    }
    let size = size_if_fresh(read, &surface, frame.as_ref()).await?;
    let x = at.x.unwrap_or_default();
    let y = at.y.unwrap_or_default();
    for (axis, value, length) in [("x", x, size.width), ("y", y, size.height)] {
        if !(0.0..f64::from(length)).contains(&value) {
            return Err(outside(&format!("{prefix}{axis}"), shorten(&format!("({x}, {y})"), 60), size, frame.as_ref()));
        }
    }
    let point = frame.as_ref().and_then(|frame| frame.point_on_target(x, y)).unwrap_or(Point::new(x as i32, y as i32));
    Ok((point, frame.map(|frame| frame.anchor)))
}

/// A region in unscaled pixels.
#[derive(Clone, Copy)]
pub(crate) struct Area {
    pub bounds: Rect,
    /// Whether it counts from the corner of the whole page, and not of the screen or viewport.
    pub is_of_page: bool,
}

pub(crate) async fn area(
    read: &mut ReadContext<'_>,
    region: &Region,
    frame: Option<&str>,
    field: &str,
) -> Result<Area> {
    let surface = read.surface().await?;
    let frame = frame_named(read, frame)?;
    let [x, y, width, height] = [region.x, region.y, region.width, region.height].map(|value| value.round() as i32);
    let asked = Rect::new(x, y, width, height);
    let size = size_if_fresh(read, &surface, frame.as_ref()).await?;
    if !Rect::from(size).encloses(asked) {
        return Err(outside(field, asked, size, frame.as_ref()));
    }
    Ok(Area {
        bounds: frame.as_ref().and_then(|frame| frame.region_on_target(asked)).unwrap_or(asked),
        is_of_page: frame.is_some_and(|frame| matches!(frame.anchor, Anchor::Page { .. })),
    })
}
