//! Running one action, alone or as a step of a batch.

use model::{Code, Result, Target};
use policy::rules::App;
use protocol::live::Note;
use protocol::{Access, Action};
use tokio::time::Instant;

use super::failure::{note_failure, with_errors_since};
use crate::act::ActContext;
use crate::actions;
use crate::gate::hosts::Navigations;
use crate::journal::Journalled;
use crate::read::evidence::note_end;
use crate::read::{ReadContext, preflight};
use crate::reply::Reply;

/// `front_on_arrival` is the application that was in front before the wait for the input lock, if rules apply.
pub(super) async fn run_step(
    mut read: ReadContext<'_>,
    journalled: Journalled,
    front_on_arrival: Option<App>,
) -> Reply {
    let ReadContext { services, context, request, .. } = read;
    let action = request.spec.name;
    let reads = request.access() == Access::Read;
    services.tell_viewers(Note::Act { action, reads });
    let last_act = context.session.start_of_last_act().unwrap_or_else(Instant::now);
    warn_of_the_default_target(&mut read);
    if !reads && read.target() == Target::Desktop {
        services.control.note_desktop_input();
    }

    if read.target() == Target::Desktop {
        services.await_paint(&read.call).await;
    }

    let checked = preflight::check(&mut read, front_on_arrival.as_ref()).await;
    let (mut read, outcome) = match checked {
        Ok(()) if reads => {
            let outcome = actions::read(&mut read).await;
            (read, outcome)
        }
        Err(error) if reads => (read, Err(error)),
        checked => run_act(ActContext::new(read, journalled), checked).await,
    };

    let error = outcome.err().map(|error| with_errors_since(&read, last_act, services.with_cause(error)));
    for loss in services.restarts.note_step(&context.session, request, read.target(), &read.call).await {
        read.note(loss);
    }
    note_end(&mut read).await;
    if error.as_ref().is_some_and(|error| !error.code.is_refusal() && error.code != Code::Aborted) {
        Box::pin(note_failure(&mut read)).await;
    }
    let mut reply = read.into_reply();
    let code = error.as_ref().map(|error| error.code);
    reply.error = error;
    services.blocked.tell(&context.session, &mut reply);
    if let Some(secret) = request.secret() {
        reply.mask(secret);
    }
    services.tell_viewers(Note::Done { action, ok: code.is_none(), code });
    reply
}

async fn run_act<'a>(mut act: ActContext<'a>, checked: Result<()>) -> (ReadContext<'a>, Result<()>) {
    let drivers = &act.services.drivers;
    let navigations = Navigations::watch(drivers);
    let outcome = match checked {
        Ok(()) => actions::act(&mut act).await,
        refused => refused,
    };
    let early_picture = if outcome.is_ok() { actions::settle_with_early_picture(&mut act).await } else { None };
    let (mut read, mut outcome) = act.close(outcome).await;
    if let Some(navigations) = navigations.filter(|_| read.call.has_sent()) {
        outcome = navigations.judge(drivers, outcome).await;
    }
    if outcome.is_ok() {
        actions::capture_if_asked(&mut read, early_picture).await;
    }
    (read, outcome)
}

/// After `launch_app`, callers often forget that an action without `target` still goes to the browser.
fn warn_of_the_default_target(read: &mut ReadContext) {
    let request = read.request;
    let session = &read.context.session;
    let is_unsaid = request.common.target.or(session.defaults().target).is_none()
        && request.reference().is_none()
        && request.frame().is_none();
    let has_no_place = matches!(&request.action, Action::ReleaseAll(_) | Action::Wait(_) | Action::Secrets(_))
        || matches!(&request.action, Action::ReadText(text) if text.path.is_some());
    let has_left_the_desktop =
        read.target() == Target::Chromium && session.target_of_last_act() == Some(Target::Desktop);
    if is_unsaid && !has_no_place && has_left_the_desktop {
        read.note(
            "This is for the browser, as is any action without a target. For the desktop, send target: \"desktop\".",
        );
    }
    if request.spec.access == Access::Drive {
        session.note_act(read.target());
    }
}
