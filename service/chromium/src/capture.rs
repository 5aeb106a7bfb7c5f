//! Pictures of a page: cut from the X screen when that certainly shows it, else from DevTools.

use std::time::Duration;

use base64::prelude::*;
use desktop::Screen;
use model::{Call, Error, Pixels, Point, Rect, Result, Viewport};
use serde_json::{Value, json};

use crate::Tab;
use crate::command::Command;
use crate::events::text;

/// By then a page that nobody has seen settle is taken to be painted.
const PAINT_LIMIT: Duration = Duration::from_secs(1);
/// More than the height of the status bubble, in the viewport's bottom left corner.
const STATUS_HEIGHT: i32 = 32;

pub(crate) async fn viewport(tab: &Tab, call: &Call) -> Result<Viewport> {
    let viewport = tab.run(call, "viewport", json!([])).await?;
    Ok(Viewport { is_emulated: tab.browser.0.shared.metrics.lock().is_some(), ..viewport })
}

/// Scrolls a point of the page into view, and returns where in the viewport it then is.
pub(crate) async fn reveal(tab: &Tab, call: &Call, point: Point) -> Result<Point> {
    tab.touch();
    let revealed = tab.run(call, "reveal", json!([point])).await?;
    tab.next_frame(call).await?;
    Ok(revealed)
}

/// Where the viewport is on the screen, if it is there pixel for pixel with nothing over it.
pub(crate) async fn on_screen(tab: &Tab, call: &Call, viewport: &Viewport) -> Option<(Screen, Rect)> {
    let has_inspector = !tab.browser.0.state.borrow().inspectors.is_empty();
    if !viewport.is_visible || viewport.pixel_ratio != 1.0 || has_inspector || tab.browser.0.relays.are_open() {
        return None;
    }
    let screen = tab.browser.0.shared.desktop.current()?;
    let stack = screen.stack(call).await.ok()?;
    let mut ours =
        stack.windows().filter(|window| window.pid == Some(tab.browser.pid()) && window.client == viewport.window);
    let window = ours.next()?;
    if ours.next().is_some() {
        return None;
    }
    let client = window.client;
    let size = viewport.size;
    let area = Rect::new(client.x, client.bottom() - size.height, size.width, size.height);
    let fills_the_window = size.width == client.width && viewport.origin().is_some();
    let is_clear = stack.covering(window.xid, area).is_none() && !stack.popups.iter().any(|popup| popup.overlaps(area));
    (fills_the_window && is_clear && stack.is_showing(window.xid) && Rect::from(stack.size).encloses(area))
        .then_some((screen, area))
}

/// Chromium draws its find bar, prompts and bubbles inside its own window, where X knows nothing of them. So that
/// no page can fake one, each crosses the line under the toolbar. Only the status bubble doesn't.
async fn has_no_bubble(tab: &Tab, call: &Call, viewport: &Viewport, screen: &Screen, place: Rect) -> bool {
    let is_plain = async |strip: Rect| {
        let Ok(pixels) = screen.capture(call, strip, false).await else { return false };
        pixels.data.chunks_exact(4).all(|pixel| pixel[..3] == pixels.data[..3])
    };
    let may_show_status = viewport.may_show_status || tab.read(|state| state.loading.pending.is_some()) == Some(true);
    is_plain(Rect::new(place.x, place.y - 1, place.width, 1)).await
        && (!may_show_status || is_plain(Rect::new(place.x, place.bottom() - STATUS_HEIGHT, 1, STATUS_HEIGHT)).await)
}

/// `area` of the viewport. The picture has the screen's own density, which a zoom changes.
pub(crate) async fn capture_viewport(tab: &Tab, call: &Call, viewport: &Viewport, area: Rect) -> Result<Pixels> {
    crate::paint::wait(&tab.browser, call).await;
    let is_painted = tab.read(|state| state.unpainted_since.is_none_or(|since| since.elapsed() > PAINT_LIMIT));
    if is_painted == Some(true)
        && !viewport.is_over_link
        && let Some((screen, place)) = on_screen(tab, call, viewport).await
        && has_no_bubble(tab, call, viewport, &screen, place).await
    {
        return screen.capture(call, area.moved(place.x, place.y), false).await;
    }
    // A clip would make Chromium resize the page's view for a moment.
    let whole = screenshot(tab, call, None).await?;
    let density = f64::from(whole.size.width) / f64::from(viewport.size.width);
    let scaled = |length: i32| (f64::from(length) * density).round() as i32;
    Ok(picture::crop(whole, Rect::new(scaled(area.x), scaled(area.y), scaled(area.width), scaled(area.height))))
}

/// `area` of the whole page, in view or not.
pub(crate) async fn capture_page(tab: &Tab, call: &Call, area: Rect) -> Result<Pixels> {
    let metrics = tab.ask(call, Command::new("Page.getLayoutMetrics")).await?;
    let zoom = metrics["cssVisualViewport"]["zoom"].as_f64().unwrap_or(1.0);
    let [x, y, width, height] = [area.x, area.y, area.width, area.height].map(|length| f64::from(length) * zoom);
    let clip = json!({"x": x, "y": y, "width": width, "height": height, "scale": 1});
    let pixels = screenshot(tab, call, Some(clip)).await;
    tab.touch();
    pixels
}

async fn screenshot(tab: &Tab, call: &Call, clip: Option<Value>) -> Result<Pixels> {
    let capture = Command::new("Page.captureScreenshot")
        .with("optimizeForSpeed", true)
        .with("captureBeyondViewport", clip.is_some())
        .with("clip", clip);
    let shot = tab.ask(call, capture).await?;
    let decode = move || picture::from_png(&BASE64_STANDARD.decode(text(&shot["data"])).map_err(Error::internal)?);
    call.bound("the picture", tokio::task::spawn_blocking(decode)).await?.map_err(Error::internal)?
}
