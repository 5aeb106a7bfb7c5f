//! Waiting for a time, or for a condition.

use std::time::Duration;

use chromium::Reading;
use model::address::without_password;
use model::text::{fold, quote};
use model::{Call, Code, Presence, Reach, Result, Target, Window};
use protocol::Action;
use protocol::args::{FillValue, Locator, Until, Wait, WaitForSelector, WaitForText};
use protocol::people::Holder;
use tokio::time::Instant;

use crate::step::{Stage, Step};
use crate::tree::matching::describe;
use crate::tree::{Row, outline};
use crate::view::Look;

const USUAL_WAIT_MS: u64 = 1000;
const FOR_A_PERSON_MS: u64 = 30_000;
const GLANCE: Duration = Duration::from_millis(250);

enum Condition<'a> {
    Text(&'a str),
    Selector(&'a str),
    Element(&'a Until),
    Title(&'a str),
    Url(&'a str),
    Holder(Holder),
    Approval(&'a str),
}

impl Condition<'_> {
    /// Its field's name, and what it is about.
    fn describe(&self) -> (&'static str, String) {
        match self {
            Self::Text(text) => ("text", format!("the text {}", quote(text))),
            Self::Selector(selector) => ("selector", format!("an element matching {}", quote(selector))),
            Self::Element(until) => {
                let count = until.count.map(|count| format!("{count} of ")).unwrap_or_default();
                let value = if until.value.is_some() { " with that value" } else { "" };
                ("element", format!("{count}{}{value}", describe(&until.element)))
            }
            Self::Title(title) => ("title", format!("a title with {}", quote(title))),
            Self::Holder(holder) => {
                ("holder", format!("{} control", if *holder == Holder::Agent { "the agent's" } else { "a person's" }))
            }
            Self::Approval(id) => ("approval", format!("an answer to {}", quote(id))),
            Self::Url(url) => ("url", format!("an address with {}", quote(&without_password(url)))),
        }
    }
}

pub(crate) fn usual_wait_ms(wait: &Wait) -> u64 {
    if wait.until.as_ref().is_some_and(|until| until.is_of_a_person()) { FOR_A_PERSON_MS } else { USUAL_WAIT_MS }
}

fn has_value(row: &Row, wanted: &FillValue) -> bool {
    let value = row.node.value.as_deref().unwrap_or_default();
    match wanted {
        FillValue::Text(text) => value == text,
        FillValue::Number(number) => value.trim().parse().ok() == number.as_f64(),
        FillValue::Checked(is_on) => {
            row.node.states.iter().any(|state| matches!(state, model::State::Checked | model::State::Pressed)) == *is_on
        }
        FillValue::Options(options) => value == options.join(","),
    }
}

impl Step<'_> {
    async fn front_window(&self) -> Option<Window> {
        self.engine.desktop.current()?.stack(&Call::detached(GLANCE)).await.ok()?.front().cloned()
    }

    async fn report_front_window(&mut self, before: Option<Window>) {
        let now = self.front_window().await;
        let has_changed = before.map(|window| window.xid) != now.as_ref().map(|window| window.xid);
        if has_changed {
            self.reply.say(
                now.map_or("No window is in front now.".into(), |window| format!("The {window} is now in front.")),
            );
        }
        self.reply.report.front_window_changed = Some(has_changed);
    }

    pub(crate) async fn wait(&mut self, wait: &Wait) -> Result<()> {
        // The other waits for a condition are bounded by timeoutMs, so this one takes that too.
        let asked = wait.duration_ms.or(self.request.common.timeout_ms.filter(|_| wait.until.is_some()));
        let duration = self.duration("durationMs", asked, usual_wait_ms(wait));
        if let Some(until) = wait.until.as_deref() {
            if until.is_only_of_a_person() {
                self.target = Target::Desktop;
            }
            let element = until.element.is_given().then_some(Condition::Element(until));
            let conditions = [
                element,
                until.title.as_deref().map(Condition::Title),
                until.url.as_deref().map(Condition::Url),
                until.holder.map(Condition::Holder),
                until.approval.as_deref().map(Condition::Approval),
            ];
            return self
                .wait_until(&conditions.into_iter().flatten().collect::<Vec<_>>(), until.gone == Some(true), duration)
                .await;
        }
        let before = self.front_window().await;
        self.call.pause(duration).await?;
        self.reply.say(format!("Waited {} ms.", duration.as_millis()));
        self.report_front_window(before).await;
        Ok(())
    }

    pub(crate) async fn wait_for_text(&mut self, wait: &WaitForText) -> Result<()> {
        let element = Locator { text: Some(wait.text.clone()), ocr: Some(true), ..Locator::default() };
        let by_ocr = Until { element, ..Until::default() };
        let condition = if wait.ocr == Some(true) { Condition::Element(&by_ocr) } else { Condition::Text(&wait.text) };
        self.wait_until(&[condition], wait.gone == Some(true), Duration::MAX).await
    }

    pub(crate) async fn wait_for_selector(&mut self, wait: &WaitForSelector) -> Result<()> {
        let at = &self.request.aim.element;
        let limit = at.wait_ms.map_or(Duration::MAX, Duration::from_millis);
        self.wait_until(
            &[Condition::Selector(at.selector.as_deref().unwrap_or_default())],
            wait.gone == Some(true),
            limit,
        )
        .await
    }

    async fn wait_until(&mut self, conditions: &[Condition<'_>], gone: bool, limit: Duration) -> Result<()> {
        let (stage, before, started, until) =
            (self.stage().await?, self.front_window().await, Instant::now(), self.give_up_at(limit));
        let (field, subject) = 'waiting: loop {
            let change = stage.next_change();
            for condition in conditions {
                if self.holds(condition).await? == Some(!gone) {
                    break 'waiting condition.describe();
                }
            }
            if Instant::now() >= until {
                let subjects: Vec<_> = conditions.iter().map(|condition| condition.describe().1).collect();
                let (waited, verb) = (started.elapsed().as_millis(), if gone { "go" } else { "show" });
                let bound = if matches!(self.request.action, Action::Wait(_)) { "durationMs" } else { "timeoutMs" };
                self.report_front_window(before).await;
                let waited = format!("Waited {waited} ms for {} to {verb}", subjects.join(" or "));
                if let Some(silence) = self.silence.take() {
                    return Err(silence.also(format!("{waited}, and could not tell.")));
                }
                return Err(Code::Timeout
                    .error(format!("{waited}, in vain."))
                    .remedy(format!("Look at the current state, or wait again with a larger {bound}.")));
            }
            self.await_change(change, until).await?;
        };
        self.reply.say(format!(
            "After {} ms, {subject} is {}.",
            started.elapsed().as_millis(),
            if gone { "gone" } else { "there" }
        ));
        self.reply.report.condition = Some(field.into());
        self.report_front_window(before).await;
        Ok(())
    }

    /// `None` while it can't be told.
    async fn holds(&mut self, condition: &Condition<'_>) -> Result<Option<bool>> {
        let (stage, longest_value) = (self.stage().await?, self.limits().max_text_chars as usize * 10);
        if let Stage::Page(tab) = &stage {
            tab.touch();
        }
        let has = |whole: &str, part: &str| fold(whole).contains(&fold(part));
        Ok(Some(match (condition, &stage) {
            (Condition::Approval(id), _) => self.engine.is_answered(&self.context.session.id, id)?,
            (Condition::Holder(holder), _) => {
                self.engine.holder() == *holder
                    && !(*holder == Holder::Agent && self.engine.awaits_help(&self.context.session.id))
            }
            (Condition::Text(text), Stage::Page(tab)) => {
                has(&tab.contents(&self.call, None, Reading::Text, longest_value).await?, text)
            }
            (Condition::Text(text), Stage::Desktop(_)) => {
                let look = Look { longest_value, ..Look::reaching(Reach::Rendered) };
                return self.holds_in_tree(&look, |_, view| Ok(has(&outline::prose(&view.rows), text))).await;
            }
            (Condition::Element(until), _) => {
                let look =
                    self.look_for(Some(&until.element), Look { thorough: true, ..Look::reaching(Reach::Rendered) })?;
                let is_there = |step: &Self, view: &crate::view::View| {
                    let found = step.all_matches(view, &until.element)?.unwrap_or_default();
                    let shown = found
                        .iter()
                        .map(|index| &view.rows[*index])
                        .filter(|row| row.node.presence != Presence::Hidden);
                    let nth = until.element.nth.map_or(0..usize::MAX, |nth| nth as usize - 1..nth as usize);
                    let count = shown
                        .skip(nth.start)
                        .take(nth.len())
                        .filter(|row| until.value.as_ref().is_none_or(|value| has_value(row, value)))
                        .count();
                    Ok(until.count.map_or(count > 0, |wanted| count == wanted as usize))
                };
                return self.holds_in_tree(&look, is_there).await;
            }
            (Condition::Selector(selector), _) => self
                .tab()?
                .query(&self.call, selector, true)
                .await?
                .iter()
                .any(|(_, presence)| *presence != Presence::Hidden),
            (Condition::Title(title), Stage::Desktop(_)) => {
                self.managed_stack().await?.windows().any(|window| has(&window.title, title))
            }
            (Condition::Title(title), Stage::Page(tab)) => has(&tab.info(&self.call).await?.title, title),
            (Condition::Url(url), Stage::Page(tab)) => tab.info(&self.call).await?.url.contains(&without_password(url)),
            (Condition::Url(url), Stage::Desktop(_)) => {
                self.front_tab_url(&self.call).await.is_some_and(|address| address.contains(&without_password(url)))
            }
        }))
    }

    async fn holds_in_tree(
        &mut self,
        look: &Look,
        test: impl Fn(&Self, &crate::view::View) -> Result<bool>,
    ) -> Result<Option<bool>> {
        match self.view(look).await {
            // What is not found in half a tree may be in the other half.
            Ok(view) => {
                Ok(Some(test(self, &view)?).filter(|holds| *holds || (view.gap.is_none() && view.absence.is_none())))
            }
            Err(error) if self.target == Target::Desktop && matches!(error.code, Code::NoMatch | Code::StaleRef) => {
                Ok(Some(false))
            }
            // An application that is busy with what is being waited for doesn't answer meanwhile.
            Err(error) if error.is_of_a_busy_app() => Ok(None),
            Err(error) => Err(error),
        }
    }
}
