//! Acts on the desktop that leave the pointer, the focus and the stacking as they were.

use model::driver::{Authorized, NativeElement};
use model::text::quote;
use model::{Code, Result};
use protocol::report::Via;

use crate::act::{ActContext, Recipient, Setup};
use crate::read::Output;
use crate::read::windows::window_named;
use crate::reply::Reply;

/// The accessibility call that an act was delivered by.
pub(super) struct Pattern(pub String);

impl Output for Pattern {
    fn write(self, reply: &mut Reply) {
        reply.report.via = Some(Via::A11y);
        reply.report.pattern = Some(self.0);
    }
}

/// The element's own window is observed, which need not be the one in front.
pub(super) async fn authorize_in_background(
    act: &mut ActContext<'_>,
    native: &dyn NativeElement,
) -> Result<Authorized> {
    act.aim_at_background_window(native.window());
    act.authorize(Recipient::Element(native, None)).await
}

pub(super) async fn check_enabled(act: &ActContext<'_>, native: &dyn NativeElement) -> Result<()> {
    if native.is_disabled(&act.call).await? {
        return Err(Code::NotActionable
            .error(format!("{native} is disabled."))
            .remedy(model::Obstacle::Disabled.remedy())
            .detail("waitingFor", "disabled"));
    }
    Ok(())
}

/// Does through accessibility what a click would. False if the element refuses.
pub(super) async fn press(act: &mut ActContext<'_>, native: &dyn NativeElement) -> Result<bool> {
    check_enabled(act, native).await?;
    if let Some(modal) = act.screen().await?.stack(&act.call).await?.modal_over(native.window()) {
        let message = format!("{native} is blocked by the modal dialog {}.", quote(&modal.title));
        return Err(Code::NotActionable.error(message).remedy("Answer or close that dialog first."));
    }
    let call = authorize_in_background(act, native).await?;
    let Some(pattern) = act.deliver(native.press(&call)).await?.flatten() else { return Ok(false) };
    act.attach(Pattern(pattern));
    Ok(true)
}

/// Gives the keys to the request's window without raising it.
pub(super) async fn lend_focus(act: &mut ActContext<'_>) -> Result<()> {
    let stack = act.stack().await?;
    let Some(name) = &act.request.window else { return Ok(()) };
    let window = window_named(&stack, name)?;
    let window = stack.modal_over(window.xid).unwrap_or(&window);
    if !stack.is_showing(window.xid) {
        let message = format!("The {window} is minimized, so it can't receive keys in the background.");
        return Err(Code::NotActionable.error(message).remedy("Use restore_window first, or leave out delivery."));
    }
    let call = act.authorize_setup(Setup::Window(&stack, window)).await?;
    act.save_layout().await?;
    act.aim_at_background_window(window.xid);
    act.screen().await?.focus_without_raising(&call, window).await
}
