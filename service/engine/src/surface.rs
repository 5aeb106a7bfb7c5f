//! The screen or the tab where an action takes place.

use std::ops::Deref;
use std::sync::Arc;

use model::driver::{Screen, Surface, Tab};
use model::{Call, Error, Pixels, Rect, Result, Stack};

#[derive(Clone)]
pub(crate) enum AnySurface {
    Desktop(Arc<dyn Screen>),
    Page(Arc<dyn Tab>),
}

impl AnySurface {
    /// One pixel for each unscaled pixel of `area`, whatever the page's zoom.
    pub async fn pixels(&self, call: &Call, area: Rect) -> Result<Pixels> {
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

impl Deref for AnySurface {
    type Target = dyn Surface;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Desktop(screen) => &**screen,
            Self::Page(tab) => &**tab,
        }
    }
}

/// Without a window manager the list of windows is a dead one's, so this fails.
pub(crate) async fn managed_stack(call: &Call, screen: &dyn Screen) -> Result<Stack> {
    let stack = screen.stack(call).await?;
    if stack.has_manager { Ok(stack) } else { Err(Error::unavailable("windowManager")) }
}
