//! What is read outside the input lock, so that no act has to wait for it.

use std::sync::Arc;
use std::time::Duration;

use model::{Call, Code, Presence, Reach, Result, Target};
use policy::rules::{App, Verdict};
use protocol::Request;
use protocol::people::ApprovalKind;
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::context::Context;
use crate::read::ReadContext;
use crate::read::evidence::origin;
use crate::read::layers::start_ocr;
use crate::read::ocr_search::ocr_parts;
use crate::read::search::options_for;
use crate::read::view::{ViewOptions, view};
use crate::services::Services;
use crate::session::Survey;

const SURVEY_LIMIT: Duration = Duration::from_secs(2);
const THINKING_TIME: Duration = Duration::from_millis(100);
const MAX_NODES: usize = 5000;

/// Runs the OCR that an act points by, and returns how long that took. In its turn the act reads again, and then finds
/// each unchanged line remembered.
pub(super) async fn read_ahead(
    services: &Services,
    context: &Context,
    request: &Request,
    whole: &Call,
) -> Result<Duration> {
    let started = Instant::now();
    // What a batch's later steps will see is not there yet.
    let first = request.steps.first().unwrap_or(request);
    let mut locators = first.aims().into_iter().filter_map(|(_, aim)| aim.element.locator());
    let Some(wanted) = locators.find(|wanted| !ocr_parts(wanted).is_empty()) else { return Ok(Duration::ZERO) };
    let call = ReadContext::new(services, context, request, whole).call;
    let mut read = ReadContext::new(services, context, first, &call).into_aside();
    let ocr = async {
        let window = options_for(&read, Some(&wanted), ViewOptions::reaching(Reach::InView))?.window;
        start_ocr(&mut read, window, None).await?.1.await
    };
    match ocr.await {
        Err(error) if error.code == Code::Timeout && call.remaining().is_zero() && !request.is_batch() => Err(error),
        // The act meets any other obstacle itself, and may have it out of the way by then.
        _ => Ok(started.elapsed()),
    }
}

/// Reads the tree while a recorded session's agent thinks, so that its next click on pixels can be named without being
/// delayed. After an act without a picture, it first waits to see whether the agent thinks at all.
pub(super) async fn survey(services: Arc<Services>, context: Context, follows_a_picture: bool) {
    if !follows_a_picture {
        sleep(THINKING_TIME).await;
        if context.session.has_called_within(THINKING_TIME) {
            return;
        }
    }
    context.session.renew_survey(read_survey(&services, &context)).await;
}

async fn read_survey(services: &Services, context: &Context) -> Option<Survey> {
    let call = Call::new(SURVEY_LIMIT, services.lifecycle.cancellation());
    let mut survey = view_in_front(services, context, &call, None, Reach::InView).await?;
    for row in &mut survey.rows {
        row.is_blocked |= row.node.presence != Presence::InView;
        row.node.value = None;
    }
    Some(survey)
}

/// The tree of the page or window in front, if the rules let the session read it.
pub(super) async fn view_in_front(
    services: &Services,
    context: &Context,
    call: &Call,
    target: Option<Target>,
    reach: Reach,
) -> Option<Survey> {
    let at = Instant::now();
    let stack = services.drivers.desktop.current_screen()?.stack(call).await.ok()?;
    let window = stack.owner_of(stack.front()?);
    // Asking for the browser's tree on the desktop would slow all its pages.
    let is_a_page = target == Some(Target::Chromium) || services.drivers.browser_of(window).is_some();
    let target = if is_a_page { Target::Chromium } else { Target::Desktop };
    let request = Request::parse(json!({"action": "read_a11y", "target": target}), 0).ok()?;
    let mut read = ReadContext::new(services, context, &request, call).into_aside();
    read.gate().check_window(&stack, window).await.ok()?;
    if is_a_page && services.access.verdict(context, ApprovalKind::Read, &App::browser()) != Verdict::Free {
        return None;
    }
    let options = ViewOptions { max_nodes: MAX_NODES, ..ViewOptions::reaching(reach) };
    let rows = view(&mut read, &options).await.ok()?.rows;
    Some(Survey { at, rows, origin: origin(&mut read).await, window: window.xid })
}
