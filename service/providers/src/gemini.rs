//! Gemini's `computer_use` tool: its current functions, and those of the preview models.

use model::{Code, Rect, Result, Target};
use protocol::vendors::{
    Declaration, GeminiApi, GeminiEnvironment, GeminiQuery, GeminiResults, GeminiTurn, MAX_PAUSE_MS,
};
use serde_json::{Value, json};

use crate::Machine;
use crate::fields::{Field, action, click, wheel_clicks, with};
use crate::turn::{Done, NOT_EXECUTED, Picture, Turn, no_picture};
use crate::view::View;

/// Any other function is the client's own.
pub(crate) const FUNCTIONS: &str = "click double_click triple_click middle_click right_click mouse_down mouse_up move \
    type drag_and_drop scroll press_key key_down key_up hotkey wait take_screenshot navigate go_back go_forward \
    open_web_browser wait_5_seconds search click_at hover_at type_text_at key_combination scroll_document scroll_at";
/// The search engine of the built-in home's browser.
const SEARCH_PAGE: &str = "https://duckduckgo.com/";
/// The preview's scroll distance on the grid: most of a screen.
const DEFAULT_MAGNITUDE: f64 = 800.0;

pub fn declare(query: &GeminiQuery, monitor: Rect) -> Declaration {
    let environment = match query.environment.unwrap_or(GeminiEnvironment::Desktop) {
        GeminiEnvironment::Desktop => "desktop",
        GeminiEnvironment::Browser => "browser",
    };
    let tool = match query.api.unwrap_or(GeminiApi::GenerateContent) {
        GeminiApi::GenerateContent => {
            json!({"computer_use": {"environment": format!("ENVIRONMENT_{}", environment.to_uppercase())}})
        }
        GeminiApi::Interactions => json!({"type": "computer_use", "environment": environment}),
    };
    let display = View::of_desktop(monitor).size();
    Declaration { tools: vec![tool], betas: Vec::new(), parameters: Default::default(), display }
}

/// How a call was written, which is how it is answered.
#[derive(Clone, Copy)]
enum Spelling {
    Rest,
    Python,
    Interactions,
}

struct Call<'a> {
    field: Field<'a>,
    name: &'a str,
    id: Option<&'a str>,
    spelling: Spelling,
}

impl<'a> Call<'a> {
    fn read(part: Field<'a>) -> Option<Result<Self>> {
        let (field, spelling) = match (part.get("functionCall"), part.get("function_call")) {
            (call, _) if call.is_given() => (call, Spelling::Rest),
            (_, call) if call.is_given() => (call, Spelling::Python),
            _ if part.value["type"] == "function_call" => (part, Spelling::Interactions),
            _ => return None,
        };
        match field.get("name").text() {
            Ok(name) if !FUNCTIONS.split(' ').any(|known| known == name) => None,
            name => Some(
                name.and_then(|name| Ok(Self { id: field.get("id").optional(Field::text)?, field, name, spelling })),
            ),
        }
    }

    fn arguments(&self) -> Field<'a> {
        self.field.either("args", "arguments")
    }

    /// What a person has to confirm. A decision that is not known to be harmless counts too.
    fn check(&self) -> Option<Value> {
        let safety = self.arguments().either("safety_decision", "safetyDecision").value;
        let is_harmless = safety.is_null() || matches!(safety["decision"].as_str(), Some("regular" | "allowed"));
        let id = self.id.unwrap_or(self.name);
        (!is_harmless).then(|| json!({"id": id, "code": safety["decision"], "message": safety["explanation"]}))
    }

    /// The decision is `blocked` in the API, and a name such as `BLOCKED` in an SDK's enum.
    fn is_blocked(&self) -> bool {
        self.check().is_some_and(|check| check["code"].as_str().is_some_and(|it| it.to_lowercase().contains("block")))
    }

    fn respond(&self, response: Value, picture: Option<Picture>) -> Value {
        let [whole, blob, kind] = match self.spelling {
            Spelling::Rest => ["functionResponse", "inlineData", "mimeType"],
            Spelling::Python => ["function_response", "inline_data", "mime_type"],
            Spelling::Interactions => {
                let mut result = vec![json!({"type": "text", "text": response.to_string()})];
                result.extend(picture.map(|it| json!({"type": "image", "mime_type": it.mime_type, "data": it.data})));
                let step = json!({"type": "function_result", "name": self.name, "result": result});
                return with(step, json!({"call_id": self.id, "is_error": response.get("error").map(|_| true)}));
            }
        };
        let parts = picture.map(|it| json!([{blob: {kind: it.mime_type, "data": it.data}}]));
        json!({whole: with(json!({"name": self.name, "response": response}), json!({"id": self.id, "parts": parts}))})
    }
}

pub async fn answer(machine: &impl Machine, request: &GeminiTurn) -> Result<GeminiResults> {
    let calls = Field::list(&request.parts, "parts").filter_map(Call::read).collect::<Result<Vec<_>>>()?;
    let mut turn = Turn::new(machine, "function_call", "parts", calls.len())?;
    let checks = calls.iter().filter_map(|call| Some((&call.field, call.check()?))).collect();
    if let Some(blocked) = calls.iter().find(|call| call.is_blocked()) {
        let error = Code::Disabled
            .error(format!("{}: the model's safety decision is blocked. Nothing was done.", blocked.field.path))
            .remedy("Stop, and tell the user. No acknowledgement lets a blocked call run.")
            .detail("blocked", blocked.check());
        turn.refuse(&blocked.field, error).await;
    }
    if turn.has_failed() || !turn.is_confirmed(checks, request.acknowledge.as_ref()).await {
        return Ok(GeminiResults { parts: Vec::new(), deskhand: turn.outcome() });
    }

    let mut parts = Vec::new();
    let mut url = String::new();
    let mut picture = None;
    for call in &calls {
        let mut response = json!({});
        if turn.has_failed() {
            response["error"] = NOT_EXECUTED.into();
            picture = turn.repeated(picture);
        } else {
            let outcome = carry_out(&mut turn, call).await;
            let done = turn.conclude(outcome).await.unwrap_or_else(|failure| {
                response["error"] = failure.into();
                Done::default()
            });
            picture = match done.picture {
                Some(picture) => Some(picture),
                None => turn.picture().await.inspect_err(|error| response["note"] = no_picture(error).into()).ok(),
            };
            url = match done.report.after.and_then(|after| after.url) {
                Some(url) => url,
                None => address(&mut turn).await.unwrap_or_else(|| "about:blank".into()),
            };
        }
        let rest = json!({"url": url, "safety_acknowledgement": call.check().map(|_| "true")});
        parts.push(call.respond(with(response, rest), picture.clone()));
    }
    Ok(GeminiResults { parts, deskhand: turn.outcome() })
}

async fn carry_out(turn: &mut Turn<'_, impl Machine>, call: &Call<'_>) -> Result<Done> {
    let has_browser = turn.machine.downloads().is_some();
    let plan = |monitor| translate(call.name, call.arguments().arguments()?, &View::of_desktop(monitor), has_browser);
    let actions = turn.prepare(&call.field, plan).await?;
    turn.run(Target::Desktop, actions).await.map_err(|error| match error.code {
        Code::NoPage => error.remedy("Open a page with navigate."),
        Code::DialogOpen => error.remedy("Click one of the dialog's buttons."),
        _ => error,
    })
}

/// Of the browser's front tab. The API wants one in every response.
async fn address(turn: &mut Turn<'_, impl Machine>) -> Option<String> {
    turn.machine.downloads()?;
    let tabs = turn.act(Target::Chromium, action("tabs", [])).await.ok()?.report.tabs?;
    tabs.into_iter().find(|tab| tab.active).map(|tab| tab.url)
}

fn translate(name: &str, args: &Field, view: &View, has_browser: bool) -> Result<Vec<Value>> {
    let place = |x: Field, y: Field| Ok(view.place_on_grid(on_grid(&x)?, on_grid(&y)?));
    let here = || place(args.get("x"), args.get("y"));
    let here_if_said = || if args.get("x").is_given() || args.get("y").is_given() { here() } else { Ok(Value::Null) };
    let press = |chord: &str| action("key", [json!({"key": chord})]);
    let show_browser = action("focus_window", [json!({"app": "chromium"})]);
    let visit = |url: &str| vec![action("navigate", [json!({"target": "chromium", "url": url})]), show_browser.clone()];
    Ok(match name {
        "take_screenshot" => vec![view.screenshot()],
        "move" | "hover_at" => vec![action("move", [here()?])],
        "mouse_down" | "mouse_up" => vec![action(name, [here_if_said()?])],
        "drag_and_drop" => {
            let from = place(args.either("start_x", "x"), args.either("start_y", "y"))?;
            let to = place(args.either("end_x", "destination_x"), args.either("end_y", "destination_y"))?;
            vec![action("drag", [json!({"from": from, "to": to})])]
        }
        "type" | "type_text_at" => {
            let is_aimed = name == "type_text_at";
            let text = args.get("text").text()?;
            let mut actions = if is_aimed { vec![action("click", [here()?])] } else { Vec::new() };
            if is_aimed && args.get("clear_before_typing").flag(true)? {
                actions.extend(["ctrl+a", "BackSpace"].map(press));
            }
            actions.push(action("type", [json!({"text": text})]));
            actions.extend(args.get("press_enter").flag(is_aimed)?.then(|| press("Return")));
            actions
        }
        "press_key" | "hotkey" | "key_combination" => vec![press(&args.either("keys", "key").chord()?)],
        "key_down" | "key_up" => vec![action(name, [json!({"key": args.get("key").chord()?})])],
        "scroll" | "scroll_at" | "scroll_document" => {
            let direction = args.get("direction").direction()?;
            let size = view.size();
            let length = f64::from(if matches!(direction, "up" | "down") { size.height } else { size.width });
            let distance = |name| args.get(name).optional(|it| it.within(0.0..=100_000.0));
            let pixels = match (distance("magnitude_in_pixels")?, distance("magnitude")?) {
                (Some(pixels), _) => pixels,
                (None, None) if name == "scroll" => 300.0,
                (None, steps) => steps.unwrap_or(DEFAULT_MAGNITUDE) / 1000.0 * length,
            };
            let place = if name == "scroll_document" { view.place_on_grid(500.0, 500.0) } else { here_if_said()? };
            vec![action("scroll", [place, json!({"direction": direction, "amount": wheel_clicks(pixels)})])]
        }
        "wait" | "wait_5_seconds" => {
            let asked = args.get("seconds").optional(|it| it.duration_ms(MAX_PAUSE_MS))?;
            vec![action("wait", [json!({"durationMs": asked.unwrap_or(if name == "wait" { 1000 } else { 5000 })})])]
        }
        "navigate" => visit(args.get("url").text()?),
        "go_back" => visit("back"),
        "go_forward" => visit("forward"),
        "search" => visit(SEARCH_PAGE),
        "open_web_browser" if has_browser => vec![show_browser],
        "open_web_browser" => visit("about:blank"),
        _ => vec![click(name, here()?, Value::Null)],
    })
}

fn on_grid(field: &Field) -> Result<f64> {
    let at = field.number()?;
    let outside = || Code::OutOfBounds.error(format!("{}: must be from 0 to 999.", field.path));
    if (0.0..1000.0).contains(&at) { Ok(at) } else { Err(outside().detail("field", &field.path)) }
}
