//! The routes that take a model's turn in its vendor's own format.

use std::sync::{Arc, Weak};

use axum::response::Response;
use engine::{Context, Engine, Session};
use http::answer::{DidNothing, plain};
use model::{Code, Download, Error, Rect, Result, Size};
use parking_lot::Mutex;
use protocol::action::{SPECS, Spec};
use protocol::history::{Door, StepKind};
use protocol::vendors::{AnthropicQuery, GeminiQuery, OpenaiQuery, TurnOutcome};
use protocol::{Access, Envelope, Feature, Route, parse_body};
use providers::anthropic::Memory;
use providers::{Machine, anthropic, gemini, openai};
use serde::Serialize;
use serde_json::Value;
use tokio::time::Instant;

use crate::handlers::Call;

/// What each session's model has been told, for as long as the session is open.
#[derive(Default)]
pub(crate) struct Memories(Mutex<Vec<(Weak<Session>, Memory)>>);

impl Memories {
    fn recall(&self, session: &Arc<Session>) -> Memory {
        let all = self.0.lock();
        all.iter().find(|(of, _)| of.as_ptr() == Arc::as_ptr(session)).map(|(_, it)| it.clone()).unwrap_or_default()
    }

    fn keep(&self, session: &Arc<Session>, memory: Memory) {
        let mut all = self.0.lock();
        all.retain(|(of, _)| of.strong_count() > 0 && of.as_ptr() != Arc::as_ptr(session));
        all.push((Arc::downgrade(session), memory));
    }
}

struct Driver<'a> {
    engine: &'a Arc<Engine>,
    context: &'a Context,
    stops_at_start: u64,
}

impl Machine for Driver<'_> {
    async fn act(&self, action: Value) -> Envelope {
        let started = Instant::now();
        // An abort that comes between two actions finds nothing to cancel. The model still gets its picture.
        let is_meant =
            |spec: &Spec| action["action"] == spec.name && (spec.access == Access::Drive || spec.name == "wait");
        let reply = if self.engine.stops() != self.stops_at_start && SPECS.iter().any(is_meant) {
            let error = Code::Aborted.error("The turn was stopped before this action.").detail("sent", false);
            self.engine.refuse(self.context, &action, error).await
        } else {
            self.engine.act(self.context, action).await
        };
        reply.into_envelope(started.elapsed())
    }

    async fn refuse(&self, kind: &'static str, block: &Value, error: Error) {
        self.engine.ledger.refuse(self.context, StepKind::Action, kind, block, error).await;
    }

    async fn monitor(&self) -> Result<Rect> {
        self.context.caller.require(Feature::Read)?;
        self.engine.primary_monitor().await
    }

    async fn viewport(&self, tab: Option<&str>) -> Option<Size> {
        self.engine.viewport(tab).await.ok()
    }

    fn has_room_for(&self, picture_bytes: usize) -> bool {
        self.context.pictures.take(picture_bytes).is_ok()
    }

    fn downloads(&self) -> Option<Vec<Download>> {
        self.engine.browser_downloads()
    }
}

impl Call {
    pub async fn declare_tools(&self) -> Result<Response> {
        let (monitor, targets) = (self.engine().primary_monitor().await?, &self.engine().config.targets);
        Ok(plain(match self.route {
            Route::DeclareAnthropic => anthropic::declare(self.query::<AnthropicQuery>()?.tool, targets, monitor),
            Route::DeclareOpenai => openai::declare(self.query::<OpenaiQuery>()?.tool, monitor),
            _ => gemini::declare(self.query::<GeminiQuery>()?.environment, monitor),
        }))
    }

    pub async fn answer_turn(&self, body: Value) -> Result<Response> {
        let (driver, session) = (
            Driver { engine: self.engine(), context: &self.context, stops_at_start: self.engine().stops() },
            &self.context.session,
        );
        match self.context.door {
            Door::Anthropic => {
                let mut memory = self.api.memories.recall(session);
                let results = anthropic::answer(&driver, &mut memory, &parse_body(body)?).await?;
                self.api.memories.keep(session, memory);
                Ok(answered(&results, &results.deskhand))
            }
            Door::Openai => openai::answer(&driver, &parse_body(body)?).await.map(|it| answered(&it, &it.deskhand)),
            _ => gemini::answer(&driver, &parse_body(body)?).await.map(|it| answered(&it, &it.deskhand)),
        }
    }
}

fn answered(results: impl Serialize, outcome: &TurnOutcome) -> Response {
    let mut response = plain(results);
    if let Some(error) = &outcome.error {
        response.extensions_mut().insert(error.code);
        if outcome.completed == 0 && !error.has_sent() {
            response.extensions_mut().insert(DidNothing);
        }
    }
    response
}
