//! How large a picture is made, which at the MCP door depends on what clients do with it.

use model::Size;
use protocol::args::Screenshot;
use protocol::history::Door;

use crate::read::ReadContext;

/// VS Code scales a picture whose short side is longer.
const MAX_UNSCALED_SHORT_SIDE: i32 = 768;
/// Claude's older models scale one with a longer side, or with more pixels.
const MAX_UNSCALED_LONG_SIDE: i32 = 1568;
const MAX_UNSCALED_PIXELS: i64 = 1_150_000;
/// Anthropic's API refuses a longer side once a request has 20 pictures, which ends the run.
pub const MAX_MCP_PICTURE_SIDE: i32 = 2000;
const MIN_LEGIBLE_SCALE: f64 = 0.4;

/// The largest scale at which no client scales a picture of `area` again, and so none moves its pixels.
fn largest_unscaled(area: Size) -> f64 {
    let long = area.width.max(area.height);
    let fits = |scale: &f64| {
        let size = area.scaled(*scale);
        size.width.min(size.height) <= MAX_UNSCALED_SHORT_SIDE && size.area() <= MAX_UNSCALED_PIXELS
    };
    let mut scales = (1..=MAX_UNSCALED_LONG_SIDE).rev().map(|side| f64::from(side) / f64::from(long));
    scales.find(fits).unwrap_or(1.0)
}

pub(super) fn scale_for(read: &mut ReadContext, options: &Screenshot, area: Size, default: f64) -> f64 {
    let of_width = options.max_width.map_or(f64::MAX, |width| f64::from(width) / f64::from(area.width));
    let asked = options.scale.unwrap_or(default).min(of_width);
    if read.context.door != Door::Mcp {
        return asked;
    }
    let unscaled = largest_unscaled(area);
    let largest = f64::from(MAX_MCP_PICTURE_SIDE) / f64::from(area.width.max(area.height));
    if options.scale.is_none() && asked > unscaled {
        if unscaled < MIN_LEGIBLE_SCALE {
            read.note("It is scaled far down to fit. For detail, take a screenshot with a region of it.");
        }
        return unscaled;
    }
    if asked > largest {
        read.note(format!("scale was lowered, since a model may refuse a side of over {MAX_MCP_PICTURE_SIDE} pixels."));
    }
    if asked > unscaled {
        read.note(
            "Some clients scale a picture of this size, and x and y then miss. Leave scale out to point at pixels.",
        );
    }
    asked.min(largest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_client_scales_the_default_picture() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let area = Size::new(rng.i32(1..9000), rng.i32(1..60_000));
            let size = area.scaled(largest_unscaled(area));
            let sides = (size.width.min(size.height), size.width.max(size.height));
            assert!(sides.0 <= 768 && sides.1 <= 1568 && size.area() <= 1_150_000, "{area} {size}");
        }
        let screen = Size::new(1920, 1080);
        assert_eq!(screen.scaled(largest_unscaled(screen)), Size::new(1366, 768));
    }
}
