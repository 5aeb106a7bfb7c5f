//! A frame ties the pixels of a returned picture to the place that it shows.

use crate::{Point, Rect, Size, Target};

/// What must still be true for a picture's pixels to mean the same place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Anchor {
    Screen {
        size: Size,
    },
    Window {
        screen: Size,
        id: String,
        bounds: Rect,
    },
    Viewport {
        tab: String,
        size: Size,
    },
    /// The area is in the page's own coordinates, and may lie outside the viewport.
    Page {
        tab: String,
        viewport: Size,
    },
}

impl Anchor {
    pub fn target(&self) -> Target {
        match self {
            Self::Screen { .. } | Self::Window { .. } => Target::Desktop,
            Self::Viewport { .. } | Self::Page { .. } => Target::Chromium,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Frame {
    pub id: String,
    /// What the picture shows, in unscaled pixels.
    pub area: Rect,
    pub picture: Size,
    pub scale: f64,
    pub anchor: Anchor,
}

impl Frame {
    /// The unscaled pixel that a pixel of the picture shows, if the picture has that pixel.
    pub fn point_on_target(&self, x: f64, y: f64) -> Option<Point> {
        let along = |at: f64, picture: i32, start: i32, length: i32| {
            let inside = (0.0..f64::from(picture)).contains(&at);
            inside.then(|| start + ((at.floor() + 0.5) * f64::from(length) / f64::from(picture)) as i32)
        };
        let area = self.area;
        let picture = self.picture;
        Some(Point::new(along(x, picture.width, area.x, area.width)?, along(y, picture.height, area.y, area.height)?))
    }

    /// Where an unscaled pixel is in the picture; it may be off its edge.
    pub fn point_in_picture(&self, point: Point) -> Point {
        let along = |at: i32, picture: i32, start: i32, length: i32| {
            ((f64::from(at - start) + 0.5) * f64::from(picture) / f64::from(length)).floor() as i32
        };
        let area = self.area;
        let picture = self.picture;
        Point::new(
            along(point.x, picture.width, area.x, area.width),
            along(point.y, picture.height, area.y, area.height),
        )
    }

    /// The unscaled area that the part of `region` inside the picture shows.
    pub fn region_on_target(&self, region: Rect) -> Option<Rect> {
        let region = region.intersection(self.picture.into())?;
        let span = |from: i32, to: i32, picture: i32, length: i32| {
            let unscaled = |edge: i32| f64::from(edge) * f64::from(length) / f64::from(picture);
            let start = unscaled(from).floor() as i32;
            (start, unscaled(to).ceil() as i32 - start)
        };
        let (x, width) = span(region.x, region.right(), self.picture.width, self.area.width);
        let (y, height) = span(region.y, region.bottom(), self.picture.height, self.area.height);
        Some(Rect::new(x, y, width, height).moved(self.area.x, self.area.y))
    }

    /// Whether pixels mean the same in both.
    pub fn maps_like(&self, other: &Self) -> bool {
        self.area == other.area && self.picture == other.picture && self.anchor == other.anchor
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_frame(rng: &mut fastrand::Rng) -> Frame {
        let area = Rect::new(rng.i32(0..2000), rng.i32(0..2000), rng.i32(1..3000), rng.i32(1..3000));
        let scale = [0.1, 0.33, 0.75, 1.0, 2.5][rng.usize(..5)];
        let anchor = Anchor::Screen { size: Size::new(5000, 5000) };
        Frame { id: "f1".into(), area, picture: area.size().scaled(scale), scale, anchor }
    }

    #[test]
    fn every_pixel_lands_in_the_area_and_maps_back() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let frame = random_frame(&mut rng);
            let pixel = Point::new(rng.i32(0..frame.picture.width), rng.i32(0..frame.picture.height));
            let point = frame.point_on_target(pixel.x.into(), pixel.y.into()).unwrap();
            assert!(frame.area.contains(point), "{frame:?} {pixel}");
            if frame.scale <= 1.0 {
                assert_eq!(frame.point_in_picture(point), pixel, "{frame:?}");
            }
            let region = frame.region_on_target(Rect::new(pixel.x, pixel.y, rng.i32(1..9000), 1)).unwrap();
            assert!(frame.area.encloses(region) && region.contains(point), "{frame:?} {pixel}");
        }
    }

    #[test]
    fn pixels_off_the_picture_map_nowhere() {
        let frame = random_frame(&mut fastrand::Rng::with_seed(2));
        for (x, y) in [(-0.5, 0.0), (frame.picture.width.into(), 0.0), (0.0, 1e300), (f64::NAN, 0.0)] {
            assert_eq!(frame.point_on_target(x, y), None);
        }
    }
}
