//! Pressing, holding and releasing keys, on either target.

use std::time::Duration;

use model::driver::{Authorized, Checkpoint, Surface};
use model::{Caret, Chord, Code, Control, Expected, Input, Key, Modifier, Receiver, Result, Target};
use protocol::args::{KeyChange, KeyPress};
use protocol::report::Via;

use super::focus::{FocusGuard, KeyTarget, aim_keys, authorize_more_keys};
use crate::act::arrival::{finish, is_confirmed};
use crate::act::receivers::may_reach_a_password;
use crate::act::{ActContext, Done};
use crate::read::{Output, ReadContext};
use crate::reply::Reply;
use crate::surface::AnySurface;

/// What the reply calls it. A password can be entered one key at a time, so such a key is not named or stored.
async fn name_of(read: &mut ReadContext<'_>, surface: &AnySurface, chord: &Chord) -> String {
    if chord.types_a_character() && may_reach_a_password(read, surface).await {
        read.evidence().receiver = Receiver::Password;
        return "a character's key".into();
    }
    chord.to_string()
}

async fn press_once(call: &Authorized, surface: &dyn Surface, keys: &[Key], hold: Duration) -> Result<()> {
    if hold.is_zero() {
        return surface.send(call, &Input::holding(keys, [])).await;
    }
    surface.send(call, &Input::pressing(keys)).await?;
    call.pause(hold).await?;
    surface.send(call, &Input::releasing(keys)).await
}

pub(super) async fn press(act: &mut ActContext<'_>, press: &KeyPress) -> Result<Done<(Via, String)>> {
    let chord = &press.key.0;
    let repeat = press.repeat.unwrap_or(1);
    let hold = act.duration("holdMs", press.hold_ms, 0);
    let target = aim_keys(act, Caret::Keep).await?;
    let KeyTarget { surface, name: place, .. } = &target;
    let name = name_of(act, surface, chord).await;
    // What an earlier key_down holds stays down.
    let keys: Vec<_> = chord.keys().iter().copied().filter(|key| !surface.held().is_down(Control::Key(*key))).collect();
    if keys.is_empty() {
        return Err(Code::NotActionable.error("The key is already down.").remedy("Release it with key_up first."));
    }
    // The window manager's shortcuts, such as alt+tab, are meant to move the focus.
    let mut down = surface.held().keys().into_iter().chain(keys.iter().copied());
    let may_switch = down.any(|key| matches!(key.modifier(), Some(Modifier::Alt | Modifier::Super)));
    let window = target.window.as_ref().filter(|_| !may_switch);
    let count = keys.iter().filter(|key| key.modifier().is_none()).count() * repeat as usize;
    let check = target.expect(count, Expected::Keys { count, guarded: 1 }).await?;
    let mut call = target.call.clone();
    for _ in 1..repeat {
        press_once(&call, &**surface, &keys, hold).await?;
        call = authorize_more_keys(act, surface).await?;
        FocusGuard { call: &call, surface, window }.check().await?;
    }
    act.deliver(press_once(&call, &**surface, &keys, hold)).await?;
    let is_confirmed = is_confirmed(finish(act, check).await, || format!("The key for {place}"))?;
    let times = if repeat > 1 { format!(" {repeat} times") } else { String::new() };
    let summary = if is_confirmed {
        format!("Pressed {name}{times} in {place}.")
    } else {
        format!("Sent {name}{times} to {place}.")
    };
    Ok(Done::arrived(is_confirmed, (Via::Keyboard, summary)))
}

pub(super) async fn change_keys(
    act: &mut ActContext<'_>,
    change: &KeyChange,
    down: bool,
) -> Result<Done<(Via, String)>> {
    let chord = &change.key.0;
    let KeyTarget { call, surface, name: place, .. } = aim_keys(act, Caret::Keep).await?;
    let name = name_of(act, &surface, chord).await;
    let (inputs, verb) =
        if down { (Input::pressing(chord.keys()), "Holding") } else { (Input::releasing(chord.keys()), "Released") };
    act.deliver(surface.send(&call, &inputs)).await?;
    Ok(Done::sent((Via::Keyboard, format!("{verb} {name} in {place}."))))
}

pub(super) struct Released(Vec<Control>);

impl Output for Released {
    fn write(self, reply: &mut Reply) {
        let names: Vec<_> = self.0.iter().map(Control::to_string).collect();
        reply.say(if names.is_empty() {
            "Nothing was held.".into()
        } else {
            format!("Released: {}.", names.join(", "))
        });
        reply.report.released = Some(names);
    }
}

/// It passes no gate, and has to work with no page or with a blocked one.
pub(super) async fn release_all(act: &mut ActContext<'_>) -> Result<Done<Released>> {
    if act.surface().await.is_err() {
        act.set_target(Target::Desktop);
    }
    act.observe(None).await.ok();
    Ok(Done::confirmed(Released(act.services.held.release_all().await)))
}
