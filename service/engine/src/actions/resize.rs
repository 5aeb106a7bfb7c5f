//! Setting the size of the viewport, or of the screen.

use std::time::Duration;

use model::{Code, DeviceMetrics, Rect, Result, Size, Stack, Target, WindowKind};
use protocol::args::Resize;

use crate::act::{ActContext, Done, Setup};
use crate::read::Output;
use crate::reply::Reply;
use crate::waiter::await_windows;

/// For the panel, the backdrop and maximized windows to follow.
const LAYOUT_LIMIT: Duration = Duration::from_secs(3);

pub(super) struct Resized {
    what: &'static str,
    size: Size,
}

impl Output for Resized {
    fn write(self, reply: &mut Reply) {
        reply.say(format!("The {} is {}. Take a new screenshot before you use pixels.", self.what, self.size));
        reply.report.width = Some(self.size.width);
        reply.report.height = Some(self.size.height);
    }
}

pub(super) async fn resize(act: &mut ActContext<'_>, to: &Resize) -> Result<Done<Resized>> {
    let resized = match act.target() {
        Target::Desktop => resize_screen(act, to.size()).await?,
        Target::Chromium => resize_viewport(act, to).await?,
    };
    // What was being observed before would have another size.
    act.note_unobserved_change();
    act.observe(None).await?;
    Ok(Done::confirmed(resized))
}

async fn resize_screen(act: &mut ActContext<'_>, size: Option<Size>) -> Result<Resized> {
    let call = act.authorize_setup(Setup::Screen).await?;
    let screen = act.screen().await?;
    let size = screen.resize(&call, size).await?;
    let whole = Rect::from(size);
    let has_followed = |stack: &Stack| {
        let follows = stack.managed.iter().all(|each| match each.kind {
            WindowKind::Backdrop => each.window.bounds == whole,
            WindowKind::Panel => whole.encloses(each.window.bounds),
            _ if each.window.maximized && !each.window.minimized => each.window.bounds.width == size.width,
            _ => true,
        });
        (stack.size == size && follows).then_some(())
    };
    if await_windows(&call, &screen, LAYOUT_LIMIT, has_followed).await?.is_none() {
        act.note("Some windows have not taken the new size. They may not go that small.");
    }
    Ok(Resized { what: "screen", size: screen.size(&call).await? })
}

async fn resize_viewport(act: &mut ActContext<'_>, to: &Resize) -> Result<Resized> {
    let is_mobile = to.mobile == Some(true);
    let scale_factor = to.device_scale_factor.unwrap_or(1.0);
    let metrics = to.size().map(|size| DeviceMetrics { size, is_mobile, scale_factor });
    let cap = act.limits().max_picture_pixels;
    if to.size().is_some_and(|size| size.scaled(scale_factor).area() as u64 > cap) {
        return Err(model::Error::invalid("width", format!("would make a page of over {cap} device pixels")));
    }
    let call = act.authorize_setup(Setup::Browser).await?;
    let (browser, _) = act.services.drivers.browser.start(&call).await?;
    browser.emulate(&call, metrics).await?;
    let seen = act.tab()?.viewport(&call).await?.size;
    let size = to.size().unwrap_or(seen);
    if seen != size && is_mobile {
        act.note(format!("This page is not made for that width, so it is laid out at {seen} and shown smaller."));
    } else if seen != size {
        let error = Code::NotActionable.error(format!("The page's viewport is {seen} instead of {size}."));
        return Err(error.remedy("The page may be zoomed. Press ctrl+0 on the desktop target, and try again."));
    }
    let window = act.stack().await.map(|stack| stack.size).unwrap_or(size);
    if !Rect::from(window).encloses(size.into()) {
        act.note("It is larger than the screen, so videos and the live view show only a part of it.");
    }
    Ok(Resized { what: "viewport", size })
}
