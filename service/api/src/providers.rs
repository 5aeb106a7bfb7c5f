//! The routes that take a model's turn in its vendor's own format.

use axum::response::Response;
use engine::{Context, OpenThought};
use http::answer::{DidNothing, plain};
use machine::Machine;
use model::{Code, Download, Error, Rect, Result, Size};
use protocol::action::{SPECS, Spec};
use protocol::history::{Door, StepKind};
use protocol::vendors::{AnthropicQuery, GeminiQuery, OpenaiQuery, TurnOutcome};
use protocol::{Access, Envelope, Feature, Route, parse_body};
use providers::{anthropic, gemini, openai};
use serde::Serialize;
use serde_json::Value;
use tokio::time::Instant;

use crate::request::ApiRequest;

/// The machine, as one turn sees it.
struct Turn<'a> {
    machine: &'a Machine,
    context: &'a Context,
    stops_at_start: u64,
}

impl providers::Machine for Turn<'_> {
    async fn act(&self, action: Value) -> Envelope {
        let started = Instant::now();
        let engine = &self.machine.engine;
        // An abort that comes between two actions finds nothing to cancel. The model still gets its picture.
        let was_stopped = self.machine.services.running.stops() != self.stops_at_start;
        let can_be_stopped =
            |spec: &Spec| action["action"] == spec.name && (spec.access == Access::Drive || spec.name == "wait");
        let reply = if was_stopped && SPECS.iter().any(can_be_stopped) {
            let error = Code::Aborted.error("The turn was stopped before this action.").detail("sent", false);
            engine.refuse(self.context, &action, error).await
        } else {
            engine.act(self.context, action).await
        };
        reply.into_envelope(started.elapsed())
    }

    async fn refuse(&self, kind: &'static str, block: &Value, error: Error) {
        self.machine.services.journal.refuse(self.context, StepKind::Action, kind, block, error).await;
    }

    async fn monitor(&self) -> Result<Rect> {
        self.context.caller.require(Feature::Read)?;
        self.machine.inspector.primary_monitor().await
    }

    async fn viewport(&self, tab: Option<&str>) -> Option<Size> {
        self.machine.inspector.viewport(tab).await.ok()
    }

    fn has_room_for(&self, picture_bytes: usize) -> bool {
        self.context.pictures.take(picture_bytes).is_ok()
    }

    fn downloads(&self) -> Option<Vec<Download>> {
        let masks = self.machine.services.vault.masks();
        let masked = |it: Download| Download {
            url: masks.text(&it.url),
            name: masks.text(&it.name),
            path: it.path.map(|path| masks.text(&path)),
            ..it
        };
        Some(self.machine.inspector.downloads()?.into_iter().map(masked).collect())
    }
}

pub(crate) async fn declare_tools(request: &ApiRequest) -> Result<Response> {
    let monitor = request.machine().inspector.primary_monitor().await?;
    let targets = &request.machine().services.config.targets;
    Ok(plain(match request.route {
        Route::DeclareAnthropic => anthropic::declare(request.query::<AnthropicQuery>()?.tool, targets, monitor),
        Route::DeclareOpenai => openai::declare(request.query::<OpenaiQuery>()?.tool, monitor),
        _ => gemini::declare(&request.query::<GeminiQuery>()?, monitor),
    }))
}

pub(crate) async fn answer_turn(request: &ApiRequest, body: Value) -> Result<Response> {
    let blocks = ["content", "output", "parts"].into_iter().find_map(|list| body[list].as_array());
    let reasoning =
        blocks.and_then(|blocks| providers::reasoning(blocks)).filter(|_| request.caller().has(Feature::Read));
    let Some(text) = reasoning else { return carry_out(request, body).await };
    let thought = OpenThought::open(&request.machine().services, &request.context, text).await;
    let answer = carry_out(request, body).await;
    thought.close().await;
    answer
}

async fn carry_out(request: &ApiRequest, body: Value) -> Result<Response> {
    let machine = request.machine();
    let context = &request.context;
    let turn = Turn { machine, context, stops_at_start: machine.services.running.stops() };
    match context.door {
        Door::Anthropic => {
            let memories = &request.api.vendor_memories;
            let mut memory = memories.get(&context.session);
            let results = anthropic::answer(&turn, &mut memory, &parse_body(body)?).await?;
            memories.set(&context.session, memory);
            Ok(answered(&results, &results.deskhand))
        }
        Door::Openai => {
            let results = openai::answer(&turn, &parse_body(body)?).await?;
            Ok(answered(&results, &results.deskhand))
        }
        _ => {
            let results = gemini::answer(&turn, &parse_body(body)?).await?;
            Ok(answered(&results, &results.deskhand))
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
