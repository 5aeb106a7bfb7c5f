//! Keys that a `fill` sends to its control.

use std::sync::Arc;

use model::driver::{Authorized, Checkpoint, Element, NativeElement};
use model::{Caret, Expected, Input, Keysym, Result, Window};

use crate::act::arrival::{is_confirmed, send_checked};
use crate::act::{ActContext, Recipient};
use crate::actions::focus::{FocusGuard, chord, give_focus};
use crate::surface::AnySurface;

/// Focuses a page's `element` and presses the chord, which goes to no other element.
pub(super) async fn press_in(act: &mut ActContext<'_>, element: &Arc<dyn Element>, keys: &[Keysym]) -> Result<()> {
    repeat_in(act, element, keys, 1, false).await
}

/// The same, `times`. `is_last` if that completes the act.
pub(super) async fn repeat_in(
    act: &mut ActContext<'_>,
    element: &Arc<dyn Element>,
    keys: &[Keysym],
    times: usize,
    is_last: bool,
) -> Result<()> {
    give_focus(act, element, None, Caret::Keep).await?;
    let call = act.authorize(Recipient::Focus).await?;
    let check = element.expect(&call, Expected::Keys { count: times, guarded: times }).await?;
    let arrival = send_checked(act, &call, check, &chord(keys).repeat(times), is_last).await?;
    is_confirmed(arrival, || format!("A key for {element}")).map(drop)
}

/// Sends keys to what has the focus, and waits until they have been read.
pub(super) async fn send(act: &mut ActContext<'_>, inputs: &[Input]) -> Result<()> {
    let call = act.authorize(Recipient::Focus).await?;
    let surface = act.surface().await?;
    surface.send(&call, inputs).await?;
    surface.catch_up(&call).await
}

/// Many widgets take up a value only when a key is let go. Shift is one that does nothing else.
pub(super) async fn let_key_handlers_run(act: &mut ActContext<'_>) -> Result<()> {
    send(act, &chord(&[Keysym::Shift_L])).await
}

/// Types for an application's control. Keys follow the focus, so it stops if another application takes that.
pub(super) struct Typist {
    call: Authorized,
    surface: AnySurface,
    window: Option<Window>,
}

impl Typist {
    pub async fn for_control(act: &mut ActContext<'_>, call: &Authorized, control: &dyn NativeElement) -> Result<Self> {
        let window = act.screen().await?.stack(call).await?.window(control.window()).cloned();
        Ok(Self { call: call.clone(), surface: act.surface().await?, window })
    }

    /// Sends `first`, and then types `text`.
    pub async fn send(&self, first: &[Input], text: &[char]) -> Result<()> {
        let Self { call, surface, window } = self;
        let guard = FocusGuard { call, surface, window: window.as_ref() };
        guard.check().await?;
        surface.send(call, first).await?;
        guard.check().await?;
        surface.type_text(call, text, &guard).await?;
        guard.check().await
    }
}
