//! The fixed frame that a model sees and points in. It follows from the size of the monitor or viewport alone.

use model::text::shorten;
use model::{Anchor, Code, Error, Frame, Point, Rect, Result, Size};
use serde_json::{Value, json};

use crate::fields::{Field, action};

/// The most that a screenshot enlarges.
const MAX_SCALE: f64 = 16.0;

#[derive(Clone, Copy)]
struct Limit {
    long_edge: i32,
    pixels: i32,
}

/// Within what every model of the three vendors takes. Anthropic's older ones take the least: 1,568 tokens of 750 pixels.
const FOR_COMPUTERS: Limit = Limit { long_edge: 1568, pixels: 1440 * 810 };
/// Anthropic's newer models take 4,784 tokens, so a usual viewport stays unscaled. A request with more than 20 pictures
/// is refused if a side is longer.
const FOR_BROWSERS: Limit = Limit { long_edge: 2000, pixels: 2520 * 1400 };

pub(crate) struct View(Frame);

impl View {
    pub fn of_desktop(monitor: Rect) -> Self {
        Self::fitting(monitor, FOR_COMPUTERS)
    }

    pub fn of_browser(viewport: Size) -> Self {
        Self::fitting(viewport.into(), FOR_BROWSERS)
    }

    fn fitting(area: Rect, limit: Limit) -> Self {
        let size = area.size();
        let long_edge = area.width.max(area.height);
        let scale_to = |edge: i32| f64::from(edge) / f64::from(long_edge);
        let fits = |scale: &f64| size.scaled(*scale).width * size.scaled(*scale).height <= limit.pixels;
        let scale = (1..=long_edge.min(limit.long_edge)).rev().map(scale_to).find(fits).unwrap_or(1.0);
        Self(Frame { id: String::new(), area, picture: size.scaled(scale), scale, anchor: Anchor::Screen { size } })
    }

    pub fn size(&self) -> Size {
        self.0.picture
    }

    pub fn screenshot(&self) -> Value {
        action("screenshot", [json!({"scale": self.0.scale, "keepFrame": true})])
    }

    /// A picture of `[x0, y0, x1, y1]`, as large as fits in the usual one.
    pub fn zoom(&self, region: &Field) -> Result<Value> {
        let ([left, top, right, bottom], size) = (region.numbers()?.map(f64::round), self.size());
        if left >= right || top >= bottom {
            return Err(region.must_be("[x0, y0, x1, y1], with x0 below x1 and y0 below y1"));
        }
        let is_inside = left >= 0.0 && top >= 0.0 && right <= size.width.into() && bottom <= size.height.into();
        let asked = is_inside.then(|| Rect::new(left as i32, top as i32, (right - left) as i32, (bottom - top) as i32));
        let area = asked.and_then(|asked| self.0.region_on_target(asked));
        let area = area.ok_or_else(|| self.outside(region, &format!("[{left}, {top}, {right}, {bottom}]")))?;
        let scale =
            (f64::from(size.width) / f64::from(area.width)).min(f64::from(size.height) / f64::from(area.height));
        let options = json!({"region": area, "frame": "screen", "scale": scale.min(MAX_SCALE), "keepFrame": true});
        Ok(action("screenshot", [options]))
    }

    /// The place of `[x, y]`, or of an object with `x` and `y`.
    pub fn place(&self, at: &Field) -> Result<Value> {
        let [x, y] = if at.value.is_object() { [at.get("x").number()?, at.get("y").number()?] } else { at.numbers()? };
        self.0.point_on_target(x, y).map(unscaled).ok_or_else(|| self.outside(at, &format!("({x}, {y})")))
    }

    /// The place of a point on Gemini's grid, which has 1,000 steps each way.
    pub fn place_on_grid(&self, x: f64, y: f64) -> Value {
        let along = |at: f64, length: i32| (at / 1000.0 * f64::from(length)) as i32;
        let area = self.0.area;
        unscaled(Point::new(area.x + along(x, area.width), area.y + along(y, area.height)))
    }

    /// The nearest pixel of the picture, since the pointer may be on another monitor.
    pub fn in_picture(&self, on_screen: Point) -> Point {
        let point = self.0.point_in_picture(on_screen);
        let size = self.size();
        Point::new(point.x.clamp(0, size.width - 1), point.y.clamp(0, size.height - 1))
    }

    fn outside(&self, field: &Field, what: &str) -> Error {
        let message =
            format!("{}: {} is outside the screenshot, which is {}.", field.path, shorten(what, 60), self.size());
        Code::OutOfBounds.error(message).detail("field", &field.path).detail("size", self.size())
    }
}

/// A point of the screen or viewport, as an action's fields.
pub(crate) fn unscaled(point: Point) -> Value {
    json!({"x": point.x, "y": point.y, "frame": "screen"})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_picture_fits_the_limits_and_every_pixel_maps_back() {
        let mut rng = fastrand::Rng::with_seed(11);
        for _ in 0..2000 {
            let monitor = Rect::new(rng.i32(0..4000), rng.i32(0..2000), rng.i32(200..8000), rng.i32(200..8000));
            for (view, edge, tokens) in
                [(View::of_desktop(monitor), 1568, 1568), (View::of_browser(monitor.size()), 2000, 4784)]
            {
                let size = view.size();
                assert!(size.width.max(size.height) <= edge && size.width * size.height <= tokens * 750, "{monitor}");

                let pixel = Point::new(rng.i32(0..size.width), rng.i32(0..size.height));
                let place = view.place(&Field::new(&json!([pixel.x, pixel.y]), "at")).unwrap();
                assert_eq!(view.in_picture(serde_json::from_value(place).unwrap()), pixel, "{monitor}");

                let region = json!([pixel.x, pixel.y, rng.i32(pixel.x..size.width) + 1, size.height]);
                let zoom = view.zoom(&Field::new(&region, "region")).unwrap();
                let area: Rect = serde_json::from_value(zoom["region"].clone()).unwrap();
                let picture = area.size().scaled(zoom["scale"].as_f64().unwrap());
                assert!(view.0.area.encloses(area) && Rect::from(size).encloses(picture.into()), "{monitor} {region}");
            }
        }
    }

    #[test]
    fn a_small_screen_is_not_scaled() {
        assert_eq!(View::of_desktop(Rect::new(0, 0, 1280, 800)).size(), Size::new(1280, 800));
        assert_eq!(View::of_desktop(Rect::new(0, 0, 1920, 1080)).size(), Size::new(1440, 810));
    }
}
