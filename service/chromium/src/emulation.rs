//! Giving pages another viewport than their window's.

use std::time::Duration;

use model::{Call, DeviceMetrics, Point, Result};

use crate::command::Command;
use crate::{Browser, Tab};

const TOUCH_POINTS: i64 = 5;
const LAYOUT_LIMIT: Duration = Duration::from_secs(1);

pub(crate) async fn emulate(browser: &Browser, call: &Call, metrics: Option<DeviceMetrics>) -> Result<()> {
    let front = browser.tab(None)?;
    front.check()?;
    let before = crate::capture::viewport(&front, call).await?.size;
    call.note_sent();
    let earlier = std::mem::replace(&mut *browser.0.shared.metrics.lock(), metrics);
    for tab in browser.open_tabs() {
        apply(browser, &tab.session, metrics);
        // Its old place may be outside the viewport now.
        tab.update(|state| state.pointer = Point::default());
        tab.touch();
    }
    if earlier != metrics {
        await_layout(&front, &call.within(LAYOUT_LIMIT), before).await.ok();
    }
    Ok(())
}

/// The new size reaches the page by another way than our next question does.
async fn await_layout(tab: &Tab, call: &Call, before: model::Size) -> Result<()> {
    while tab.next_frame(call).await.is_ok() && crate::capture::viewport(tab, call).await?.size == before {}
    tab.next_frame(call).await.map(drop)
}

pub(crate) fn apply(browser: &Browser, session: &str, metrics: Option<DeviceMetrics>) {
    let connection = &browser.0.connection;
    let session = Some(session);
    let enabled = metrics.is_some_and(|metrics| metrics.is_mobile);
    let touch = Command::new("Emulation.setTouchEmulationEnabled").with("enabled", enabled);
    connection.tell(session, touch.with("maxTouchPoints", TOUCH_POINTS));
    let Some(DeviceMetrics { size, is_mobile, scale_factor }) = metrics else {
        return connection.tell(session, Command::new("Emulation.clearDeviceMetricsOverride"));
    };
    let metrics = Command::new("Emulation.setDeviceMetricsOverride")
        .with("width", size.width)
        .with("height", size.height)
        .with("screenWidth", size.width)
        .with("screenHeight", size.height)
        .with("deviceScaleFactor", scale_factor)
        .with("mobile", is_mobile);
    connection.tell(session, metrics);
}
