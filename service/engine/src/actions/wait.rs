//! Waiting for a time, or for a condition.

use std::time::Duration;

use model::text::capitalized;
use model::{Code, Error, Finding, Result, Target, Window};
use protocol::Action;
use protocol::args::{Locator, Until, Wait, WaitForSelector, WaitForText};

use super::conditions::Condition;
use crate::read::timeouts::default_wait_ms;
use crate::read::{Output, ReadContext};
use crate::reply::Reply;

const LOOK_LIMIT: Duration = Duration::from_millis(250);
const UNKNOWN_REMEDY: &str = "Check with a screenshot. A longer wait helps only if it is still loading.";

pub(super) struct Waited {
    summary: String,
    /// The name of the field whose condition held.
    condition: Option<&'static str>,
    front: FrontWindow,
}

impl Output for Waited {
    fn write(self, reply: &mut Reply) {
        reply.say(self.summary);
        reply.report.condition = self.condition.map(Into::into);
        self.front.write(reply);
    }
}

/// The window in front, before a wait and after it.
struct FrontWindow {
    before: Option<Window>,
    now: Option<Window>,
}

impl Output for FrontWindow {
    fn write(self, reply: &mut Reply) {
        let has_changed = self.before.map(|window| window.xid) != self.now.as_ref().map(|window| window.xid);
        if has_changed {
            reply
                .say(self.now.map_or("No window is in front now.".into(), |now| format!("The {now} is now in front.")));
        }
        reply.report.front_window_changed = Some(has_changed);
    }
}

async fn front_window(read: &ReadContext<'_>) -> Option<Window> {
    read.services.drivers.front_window(LOOK_LIMIT).await
}

pub(super) async fn wait(read: &mut ReadContext<'_>, wait: &Wait) -> Result<Waited> {
    // The other waits for a condition are bounded by timeoutMs, so this one takes that too.
    let asked = wait.duration_ms.or(read.request.common.timeout_ms.filter(|_| wait.until.is_some()));
    let duration = read.duration("durationMs", asked, default_wait_ms(wait));
    if let Some(until) = wait.until.as_deref() {
        if until.is_only_of_a_person() {
            read.set_target(Target::Desktop);
        }
        return wait_until(read, &Condition::all_of(until), until.gone == Some(true), duration).await;
    }
    let before = front_window(read).await;
    read.call.pause(duration).await?;
    let front = FrontWindow { before, now: front_window(read).await };
    Ok(Waited { summary: format!("Waited {} ms.", duration.as_millis()), condition: None, front })
}

pub(super) async fn wait_for_text(read: &mut ReadContext<'_>, wait: &WaitForText) -> Result<Waited> {
    let element = Locator { text: Some(wait.text.clone()), ocr: Some(true), ..Locator::default() };
    let by_ocr = Until { element, ..Until::default() };
    let condition = if wait.ocr == Some(true) { Condition::Element(&by_ocr) } else { Condition::Text(&wait.text) };
    wait_until(read, &[condition], wait.gone == Some(true), Duration::MAX).await
}

pub(super) async fn wait_for_selector(read: &mut ReadContext<'_>, wait: &WaitForSelector) -> Result<Waited> {
    let at = &read.request.aim.element;
    let condition = Condition::Selector(at.selector.as_deref().unwrap_or_default());
    wait_until(read, &[condition], wait.gone == Some(true), at.wait_ms.map_or(Duration::MAX, Duration::from_millis))
        .await
}

/// Ends when one of `conditions` is seen to hold, or with `gone` when one is seen not to.
async fn wait_until(
    read: &mut ReadContext<'_>,
    conditions: &[Condition<'_>],
    gone: bool,
    limit: Duration,
) -> Result<Waited> {
    let mut waiter = read.waiter(limit).await?;
    let before = front_window(read).await;
    // Why the latest look could not tell.
    let mut doubt: Option<Error> = None;
    let mut has_looked = false;
    'waiting: loop {
        let earlier_doubt = doubt.take();
        let is_last_moment = has_looked && read.call.remaining() < LOOK_LIMIT;
        for condition in conditions {
            match condition.evaluate(read).await {
                Ok(finding) if finding == Finding::from(!gone) => {
                    let state = if gone { "gone" } else { "there" };
                    let window = condition.matching_window(read).await.filter(|_| !gone);
                    let place =
                        window.as_ref().map(|window| format!(": {window} (id {})", window.id)).unwrap_or_default();
                    let summary = format!("After {} ms, {condition} is {state}{place}.", waiter.waited_ms());
                    read.attach(window);
                    let front = FrontWindow { before, now: front_window(read).await };
                    return Ok(Waited { summary, condition: Some(condition.field()), front });
                }
                Ok(Finding::Unknown(reason)) => doubt = Some(Code::Timeout.error(reason).remedy(UNKNOWN_REMEDY)),
                Ok(_) => {}
                // An application that is busy with what is being waited for doesn't answer meanwhile.
                Err(error) if error.is_of_a_busy_app() => doubt = Some(error),
                // The call's time ran out during a look, which began too late, or which the same thing held up as the last.
                Err(error) if error.code == Code::Timeout && (earlier_doubt.is_some() || is_last_moment) => {
                    doubt = earlier_doubt;
                    break 'waiting;
                }
                Err(error) => return Err(error),
            }
        }
        has_looked = true;
        if !waiter.again().await? {
            break;
        }
    }

    let subjects: Vec<_> = conditions.iter().map(Condition::to_string).collect();
    let subject = subjects.join(" or ");
    let verb = match (conditions, gone) {
        ([Condition::Holder(_)], false) => "start",
        ([Condition::Holder(_)], true) => "end",
        (_, false) => "appear",
        (_, true) => "disappear",
    };
    let waited = model::text::duration(waiter.waited_ms());
    let now = front_window(read).await;
    read.attach(FrontWindow { before, now });
    let bound = if matches!(read.request.action, Action::Wait(_)) { "durationMs" } else { "timeoutMs" };
    Err(match doubt {
        Some(doubt) => doubt.also(format!("Could not tell within {waited} whether {subject} {verb}ed.")),
        None => Code::Timeout
            .error(format!("{} did not {verb} within {waited}.", capitalized(&subject)))
            .remedy(format!("Check with a screenshot, or wait again with a larger {bound}.")),
    })
}
