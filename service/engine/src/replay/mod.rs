//! Running a session's acts again, through the same pipeline as any other.

mod plan;
mod source;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use model::{CANCELLED, Call, Code, Error, MASK, Result, Target};
use protocol::Feature;
use protocol::history::{Difference, Door, Replay, Replayed, Step, StepKind};
use protocol::resources::NewSession;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use self::plan::{Move, Plan};
pub use self::source::Source;
use crate::{Context, Engine, Reply};

const USUAL_PAUSE_MS: u64 = 1000;
const TITLE_PATIENCE: Duration = Duration::from_secs(3);
const GLANCE: Duration = Duration::from_secs(2);
/// The fields of a result that have to come out the same, if the recorded one has them.
const COMPARED: [&str; 5] = ["/exitCode", "/httpStatus", "/closed", "/dialog/type", "/download/name"];

struct Run<'a> {
    engine: &'a Arc<Engine>,
    context: Context,
    options: &'a Replay,
    /// The recorded tabs' ids, and those that they have now.
    tabs: HashMap<String, String>,
}

impl Engine {
    /// Runs in the caller's session if it named one, else in a new one. Dropping the future stops it.
    pub async fn replay(self: &Arc<Self>, context: &Context, source: Source, options: Replay) -> Result<Replayed> {
        context.caller.require(Feature::Drive)?;
        let secrets = options.secrets.clone().unwrap_or_default();
        let plan = plan::plan(source.steps, &secrets)?;
        if plan.moves.iter().any(|each| each.recorded.kind == StepKind::Command) {
            context.caller.require(Feature::Exec).map_err(|error| error.also("The session has shell commands."))?;
        }
        secrets.values().for_each(|secret| self.ledger.remember(&context.caller, secret));
        let (engine, mut context, cancel) = (self.clone(), context.clone(), self.stopping.child_token());
        let _cancel_if_dropped = cancel.clone().drop_guard();
        let stoppable = self.stoppable(&context, "replay", crate::people::Reason::Abort, &cancel);
        let run = tokio::spawn(async move {
            let is_in_its_own = context.session.is_default;
            if is_in_its_own {
                let label = Some(format!(
                    "replay of {}",
                    model::text::shorten(&source.session.label.unwrap_or(source.session.id), 900)
                ));
                let new = NewSession { label, defaults: Some(source.session.defaults), ..NewSession::default() };
                let id = engine.create_session(&context.caller, new).await?.id;
                context.session = engine.enter_session(&context.caller, &id).await?;
            }
            let id = context.session.id.clone();
            let run = Run {
                engine: &engine,
                context: Context { door: Door::Replay, ..context },
                options: &options,
                tabs: HashMap::new(),
            };
            let replayed = cancel.run_until_cancelled(run.through(plan)).await;
            drop(stoppable);
            if is_in_its_own {
                let outcome =
                    replayed.as_ref().map_or("aborted", |replayed| if replayed.ok { "passed" } else { "failed" });
                engine.close_session(&id, Some(outcome)).await.ok();
            }
            replayed.ok_or_else(|| {
                engine.with_cause(Code::Aborted.error(CANCELLED).also("The replay was stopped.").detail("sent", true))
            })
        });
        run.await.map_err(Error::internal)?
    }
}

impl Run<'_> {
    async fn through(mut self, Plan { moves, skipped }: Plan) -> Replayed {
        let mut replayed =
            Replayed { session: self.context.session.id.clone(), total: moves.len(), skipped, ..Replayed::default() };
        for (index, each) in moves.iter().enumerate() {
            let reply = self.run(each).await;
            let next = moves.get(index + 1).map(|next| &next.recorded);
            if let Some((field, expected, actual)) = self.compare(&each.recorded, next, &reply).await {
                let lines = reply.account().into_iter().chain(reply.error.map(|error| error.message));
                let (step, action, text) =
                    (each.recorded.id.clone(), each.recorded.action.clone(), lines.collect::<Vec<_>>().join("\n"));
                replayed.difference =
                    Some(Difference { step, action, field, expected, actual, text: self.masked(&text) });
                return replayed;
            }
            replayed.completed += 1;
        }
        Replayed { ok: true, ..replayed }
    }

    /// As the journal would store it.
    fn masked(&self, text: &str) -> String {
        self.engine.ledger.masked(&self.context.caller, text)
    }

    async fn run(&mut self, Move { recorded, request, parts, pause }: &Move) -> Reply {
        let mut request = request.clone();
        // An element is awaited. Anything else relies on the time that the agent took.
        if request["element"].is_null() && request["selector"].is_null() && !recorded.action.starts_with("wait") {
            sleep(Duration::from_millis(self.options.max_pause_ms.unwrap_or(USUAL_PAUSE_MS)).min(*pause)).await;
        }
        if recorded.kind == StepKind::Command {
            return self.engine.exec(&self.context, request).await;
        }
        self.adapt(recorded, &mut request).await;
        for (part, request) in
            parts.iter().zip(request.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten())
        {
            self.adapt(part, request).await;
        }
        let (reply, result) =
            (self.engine.act(&self.context, request).await, recorded.result.clone().unwrap_or_default());
        for (then, now) in [(&result["tab"], &reply.report.tab), (&result["newTab"], &reply.report.new_tab)] {
            self.tabs.extend(then["id"].as_str().zip(now.as_ref()).map(|(then, now)| (then.into(), now.id.clone())));
        }
        reply
    }

    /// To the windows and tabs as they are now.
    async fn adapt(&self, recorded: &Step, request: &mut Value) {
        self.follow_window(recorded, request).await;
        if let Some(then) = request["tab"].as_str() {
            let result = recorded.result.clone().unwrap_or_default();
            let address = result["tab"]["url"].as_str().or(result["after"]["url"].as_str());
            request["tab"] = json!(self.tab_now(&Call::detached(GLANCE), then, address).await);
        }
    }

    /// The tab that an earlier step opened, else the one at the same address, else the oldest that stands for none.
    async fn tab_now(&self, call: &Call, then: &str, address: Option<&str>) -> Option<String> {
        if let Some(now) = self.tabs.get(then) {
            return Some(now.clone());
        }
        let mut free = self.engine.chromium.running().ok()?.open_tabs();
        free.retain(|tab| self.tabs.values().all(|taken| *taken != tab.id));
        for tab in &free {
            if tab.info(call).await.is_ok_and(|info| Some(self.masked(&info.url).as_str()) == address) {
                return Some(tab.id.clone());
            }
        }
        Some(free.first()?.id.clone())
    }

    /// Moves the request's points as far as their window has moved. If titles vary, its application tells which it is.
    async fn follow_window(&self, recorded: &Step, request: &mut Value) -> Option<()> {
        let then = recorded.window.as_ref()?;
        let stack = self.engine.desktop.current()?.stack(&Call::detached(GLANCE)).await.ok()?;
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

    /// What differs, as it was and as it is.
    async fn compare(&self, recorded: &Step, next: Option<&Step>, reply: &Reply) -> Option<(String, Value, Value)> {
        let outcome = |error: &Option<Error>| json!(error.as_ref().map_or("ok".into(), |error| error.code.name()));
        if outcome(&recorded.error) != outcome(&reply.error) {
            return Some(("outcome".into(), outcome(&recorded.error), outcome(&reply.error)));
        }
        let (then, now) = (recorded.result.as_ref()?, json!(reply.report));
        let read_back =
            (recorded.action == "fill" && !then["value"].to_string().contains(MASK) && now["value"] != MASK)
                .then_some("/value");
        for pointer in COMPARED.into_iter().chain(read_back) {
            if let Some(expected) = then.pointer(pointer).filter(|expected| now.pointer(pointer) != Some(expected)) {
                return Some((
                    pointer[1..].replace('/', "."),
                    expected.clone(),
                    now.pointer(pointer).cloned().unwrap_or_default(),
                ));
            }
        }
        let is_certain = then["after"]["settled"] == true && self.options.ignore_titles != Some(true);
        let title = then["after"]["window"].as_str().filter(|title| is_certain && !title.contains(MASK))?;
        // The recorded title may be one that was about to change.
        let later = next.and_then(|next| next.result.as_ref()?["after"]["window"].as_str());
        let (mut actual, until) = (now["after"]["window"].as_str().map(String::from), Instant::now() + TITLE_PATIENCE);
        while actual.as_deref().is_none_or(|actual| actual != title && Some(actual) != later) {
            if Instant::now() >= until {
                return Some(("title".into(), title.into(), json!(actual.map(|actual| self.masked(&actual)))));
            }
            sleep(Duration::from_millis(25)).await;
            actual = self.title_in_front(recorded.target?).await;
        }
        None
    }

    async fn title_in_front(&self, target: Target) -> Option<String> {
        let call = Call::detached(GLANCE);
        Some(match target {
            Target::Desktop => self.engine.desktop.current()?.stack(&call).await.ok()?.front()?.title.clone(),
            Target::Chromium => self.engine.chromium.running().ok()?.tab(None).ok()?.info(&call).await.ok()?.title,
        })
    }
}
