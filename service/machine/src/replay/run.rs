//! One replay: running its steps, and comparing each outcome with the recorded one.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use engine::{Context, Drivers, Engine, JournalWriter, Reply};
use model::text::shorten;
use model::{Call, Error, MASK, Stack, Target};
use policy::stored;
use protocol::history::{Difference, Replay, Replayed, Step, StepKind};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::plan::{self, Plan, PlannedStep};
use super::results::{self, Mismatch};
use crate::jobs::Jobs;

const DEFAULT_MAX_PAUSE_MS: u64 = 1000;
const TITLE_LIMIT: Duration = Duration::from_secs(3);
const TITLE_RECHECK: Duration = Duration::from_millis(25);
const LOOK_LIMIT: Duration = Duration::from_secs(2);
/// A page may be slower than it was, so a read that differs is repeated after each of these pauses.
const READ_PAUSES: [Duration; 2] = [Duration::from_millis(200), Duration::from_millis(800)];
const MAX_DIFFERENCES: usize = 1000;
const MAX_DIFFERENCE_TEXT_CHARS: usize = 2000;
/// The fields of a result that have to come out the same, if the recorded one has them.
const COMPARED: [&str; 5] = ["/exitCode", "/httpStatus", "/closed", "/dialog/type", "/download/name"];

pub(super) struct Run<'a> {
    journal: &'a JournalWriter,
    engine: &'a Arc<Engine>,
    jobs: &'a Jobs,
    drivers: &'a Drivers,
    context: &'a Context,
    options: &'a Replay,
    /// The recorded tabs' ids, and those that they have now.
    tabs: HashMap<String, String>,
}

impl<'a> Run<'a> {
    pub fn new(
        journal: &'a JournalWriter,
        engine: &'a Arc<Engine>,
        jobs: &'a Jobs,
        drivers: &'a Drivers,
        context: &'a Context,
        options: &'a Replay,
    ) -> Self {
        Self { journal, engine, jobs, drivers, context, options, tabs: HashMap::new() }
    }

    /// Stops at the first step that comes out differently, or if it is strict, that returns something else.
    pub async fn through(mut self, plan: Plan) -> Replayed {
        let Plan { steps, skipped, .. } = plan;
        let session = self.context.session.id().into();
        let mut replayed = Replayed { session, total: steps.len(), skipped, ..Replayed::default() };
        for (index, step) in steps.iter().enumerate() {
            let recorded = &step.recorded;
            let (reply, returned) = self.run_and_compare(step).await;
            let differences: Vec<_> = returned.into_iter().map(|it| self.difference(recorded, &reply, it)).collect();
            let next_act = steps[index + 1..].iter().map(|next| &next.recorded).find(|next| !plan::is_a_read(next));
            let outcome = if plan::is_a_read(recorded) { None } else { self.compare(recorded, next_act, &reply).await };
            replayed.difference = outcome.map(|mismatch| self.difference(recorded, &reply, mismatch));
            if self.options.strict == Some(true) {
                replayed.difference = replayed.difference.or(differences.first().cloned());
            }
            replayed.differences.extend(differences);
            replayed.differences.truncate(MAX_DIFFERENCES);
            if replayed.difference.is_some() {
                return replayed;
            }
            replayed.completed += 1;
        }
        Replayed { ok: true, ..replayed }
    }

    /// Also returns how what the step returned differs.
    async fn run_and_compare(&mut self, step: &PlannedStep) -> (Reply, Vec<Mismatch>) {
        let is_a_read = plan::is_a_read(&step.recorded);
        let mut pauses = READ_PAUSES.into_iter().filter(|_| is_a_read);
        self.keep_pause(step).await;
        loop {
            let reply = self.run(step).await;
            if reply.error.is_some() {
                let failed = compare_outcomes(&step.recorded, &reply).filter(|_| is_a_read);
                return (reply, failed.into_iter().collect());
            }
            let mut result = json!(reply.report);
            self.journal.mask_result(&self.context.caller, &mut result);
            stored::cut_result(&mut result);
            let text = stored::cut_text(&self.masked(&reply.account().join("\n")));
            let mismatches = results::compare(&step.recorded, &text, &result);
            match pauses.next().filter(|_| !mismatches.is_empty()) {
                Some(pause) => sleep(pause).await,
                None => return (reply, mismatches),
            }
        }
    }

    fn difference(&self, recorded: &Step, reply: &Reply, Mismatch { field, expected, actual }: Mismatch) -> Difference {
        let mut lines = reply.account();
        lines.extend(reply.error.as_ref().map(|error| error.message.clone()));
        let text = shorten(&self.masked(&lines.join("\n")), MAX_DIFFERENCE_TEXT_CHARS);
        Difference { step: recorded.id.clone(), action: recorded.action.clone(), field, expected, actual, text }
    }

    /// As the journal would store it.
    fn masked(&self, text: &str) -> String {
        self.journal.masked(&self.context.caller, text)
    }

    /// An element is awaited. Anything else relies on the time that the agent took.
    async fn keep_pause(&self, PlannedStep { recorded, request, pause, .. }: &PlannedStep) {
        if request["element"].is_null() && request["selector"].is_null() && !recorded.action.starts_with("wait") {
            let max_pause = Duration::from_millis(self.options.max_pause_ms.unwrap_or(DEFAULT_MAX_PAUSE_MS));
            sleep(max_pause.min(*pause)).await;
        }
    }

    async fn run(&mut self, PlannedStep { recorded, request, parts, .. }: &PlannedStep) -> Reply {
        let mut request = request.clone();
        if recorded.kind == StepKind::Command {
            return self.jobs.exec(self.context, request).await;
        }
        self.adapt(recorded, &mut request).await;
        if let Some(Value::Array(requests)) = request.get_mut("steps") {
            for (part, request) in parts.iter().zip(requests) {
                self.adapt(part, request).await;
            }
        }
        let reply = self.engine.act(self.context, request).await;
        let result = recorded.result.clone().unwrap_or_default();
        for (then, now) in [(&result["tab"], &reply.report.tab), (&result["newTab"], &reply.report.new_tab)] {
            if let (Some(then), Some(now)) = (then["id"].as_str(), now) {
                self.tabs.insert(then.into(), now.id.clone());
            }
        }
        reply
    }

    /// To the windows and tabs as they are now.
    async fn adapt(&self, recorded: &Step, request: &mut Value) {
        self.follow_window(recorded, request).await;
        if let Some(then) = request["tab"].as_str() {
            let result = recorded.result.clone().unwrap_or_default();
            let address = result["tab"]["url"].as_str().or(result["after"]["url"].as_str());
            request["tab"] = json!(self.tab_now(&Call::detached(LOOK_LIMIT), then, address).await);
        }
    }

    /// The tab that an earlier step opened, else the one at the same address, else the oldest that stands for none.
    async fn tab_now(&self, call: &Call, then: &str, address: Option<&str>) -> Option<String> {
        if let Some(now) = self.tabs.get(then) {
            return Some(now.clone());
        }
        let mut free = self.drivers.browser.running().ok()?.open_tabs();
        free.retain(|tab| self.tabs.values().all(|taken| taken != tab.id()));
        for tab in &free {
            if tab.info(call).await.is_ok_and(|info| Some(self.masked(&info.url).as_str()) == address) {
                return Some(tab.id().into());
            }
        }
        Some(free.first()?.id().into())
    }

    /// Moves the request's points as far as their window has moved. If titles vary, its application tells which it is.
    async fn follow_window(&self, recorded: &Step, request: &mut Value) -> Option<()> {
        let then = recorded.window.as_ref()?;
        let stack = self.stack().await?;
        let of_its_app = || stack.windows().filter(|window| window.app == then.app);
        let now = of_its_app().find(|window| window.title == then.title);
        let now = now.or(of_its_app().next().filter(|_| self.options.ignore_titles == Some(true)))?;
        if now.title != then.title && request["window"] == then.title {
            request["window"] = json!(now.id);
        }
        for hit in
            recorded.hits.iter().flatten().filter(|hit| hit.point.is_some_and(|point| then.bounds.contains(point)))
        {
            let Some(aim) = request.pointer_mut(&plan::pointer_to(hit)).filter(|aim| aim["frame"] == "screen") else {
                continue;
            };
            for (axis, shift) in [("x", now.bounds.x - then.bounds.x), ("y", now.bounds.y - then.bounds.y)] {
                aim[axis] = (aim[axis].as_f64()? + f64::from(shift)).into();
            }
        }
        Some(())
    }

    async fn compare(&self, recorded: &Step, next: Option<&Step>, reply: &Reply) -> Option<Mismatch> {
        if let Some(mismatch) = compare_outcomes(recorded, reply) {
            return Some(mismatch);
        }
        let then = recorded.result.as_ref()?;
        let now = json!(reply.report);
        let has_values = recorded.action == "fill" && !then["value"].to_string().contains(MASK) && now["value"] != MASK;
        for pointer in COMPARED.into_iter().chain(has_values.then_some("/value")) {
            let actual = now.pointer(pointer);
            if let Some(expected) = then.pointer(pointer).filter(|expected| actual != Some(expected)) {
                let field = pointer[1..].replace('/', ".");
                return Some(Mismatch {
                    field,
                    expected: expected.clone(),
                    actual: actual.cloned().unwrap_or_default(),
                });
            }
        }
        self.compare_titles(recorded, next, now["after"]["window"].as_str().map(String::from)).await
    }

    /// `actual` is the title that the step's reply gave. It has a moment to become the recorded one.
    async fn compare_titles(
        &self,
        recorded: &Step,
        next: Option<&Step>,
        mut actual: Option<String>,
    ) -> Option<Mismatch> {
        let after = &recorded.result.as_ref()?["after"];
        let is_certain = after["settled"] == true && self.options.ignore_titles != Some(true);
        let title = after["window"].as_str().filter(|title| is_certain && !title.contains(MASK))?;
        // The recorded title may be one that was about to change.
        let later = next.and_then(|next| next.result.as_ref()?["after"]["window"].as_str());
        let until = Instant::now() + TITLE_LIMIT;
        while actual.as_deref().is_none_or(|actual| actual != title && Some(actual) != later) {
            if Instant::now() >= until {
                let actual = json!(actual.map(|actual| self.masked(&actual)));
                return Some(Mismatch { field: "title".into(), expected: title.into(), actual });
            }
            sleep(TITLE_RECHECK).await;
            actual = self.title_in_front(recorded.target?).await;
        }
        None
    }

    async fn title_in_front(&self, target: Target) -> Option<String> {
        match target {
            Target::Desktop => Some(self.stack().await?.front()?.title.clone()),
            Target::Chromium => {
                let tab = self.drivers.browser.running().ok()?.tab(None).ok()?;
                Some(tab.info(&Call::detached(LOOK_LIMIT)).await.ok()?.title)
            }
        }
    }

    async fn stack(&self) -> Option<Stack> {
        self.drivers.desktop.current_screen()?.stack(&Call::detached(LOOK_LIMIT)).await.ok()
    }
}

fn compare_outcomes(recorded: &Step, reply: &Reply) -> Option<Mismatch> {
    let outcome = |error: &Option<Error>| json!(error.as_ref().map_or("ok".into(), |error| error.code.name()));
    let expected = outcome(&recorded.error);
    let actual = outcome(&reply.error);
    (expected != actual).then(|| Mismatch { field: "outcome".into(), expected, actual })
}
