//! The `computer` and `computer_use_preview` tools of OpenAI's Responses API.

use model::{Chord, Code, Error, Rect, Result, Target};
use protocol::vendors::{Declaration, OpenaiResults, OpenaiTool, OpenaiTurn};
use serde_json::{Value, json};

use crate::Machine;
use crate::fields::{Field, action, wheel_clicks, with};
use crate::turn::{Picture, Turn, told};
use crate::view::View;

pub(crate) const ACTIONS: &str = "click double_click drag keypress move screenshot scroll type wait";
const MAX_PRESSES: usize = 100;
/// One black pixel. The API refuses a call's output without a picture, even if none could be taken.
const BLANK: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNgYGAAAAAEAAH2FzhVAAAAAElFTkSuQmCC";

pub fn declare(tool: Option<OpenaiTool>, monitor: Rect) -> Declaration {
    let display = View::of_desktop(monitor).size();
    let tool = tool.unwrap_or(OpenaiTool::Computer);
    // The API refuses the preview tool without it.
    let truncation = matches!(tool, OpenaiTool::Preview).then(|| ("truncation".into(), "auto".into()));
    let tool = match tool {
        OpenaiTool::Computer => json!({"type": "computer"}),
        OpenaiTool::Preview => json!({
            "type": "computer_use_preview",
            "display_width": display.width,
            "display_height": display.height,
            "environment": "linux",
        }),
    };
    Declaration { tools: vec![tool], betas: Vec::new(), parameters: truncation.into_iter().collect(), display }
}

struct Call<'a> {
    item: Field<'a>,
    id: &'a str,
    actions: Vec<Field<'a>>,
    checks: Vec<Value>,
}

impl<'a> Call<'a> {
    fn read(item: Field<'a>) -> Result<Self> {
        let batch = item.get("actions").optional(Field::items)?.unwrap_or_default();
        let actions = if batch.is_empty() { vec![item.get("action")] } else { batch };
        let checks = item.get("pending_safety_checks").optional(Field::items)?.unwrap_or_default();
        let restate = |check: &Field| {
            let code = check.value["code"].as_str();
            let message = check.value["message"].as_str();
            Ok(with(json!({"id": check.get("id").text()?}), json!({"code": code, "message": message})))
        };
        let checks = checks.iter().map(restate).collect::<Result<_>>()?;
        Ok(Self { id: item.get("call_id").text()?, item, actions, checks })
    }

    /// Its id, unless that could pass for a sentence.
    fn name(&self) -> &str {
        let is_plain = self.id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        if is_plain { self.id } else { &self.item.path }
    }
}

pub async fn answer(machine: &impl Machine, request: &OpenaiTurn) -> Result<OpenaiResults> {
    let items = Field::list(&request.output, "output").filter(|item| item.value["type"] == "computer_call");
    let calls = items.map(Call::read).collect::<Result<Vec<_>>>()?;
    let mut turn = Turn::new(machine, "computer_call", "output", calls.iter().map(|call| call.actions.len()).sum())?;
    let checks = calls.iter().flat_map(|call| call.checks.iter().map(|check| (&call.item, check.clone()))).collect();
    if !turn.is_confirmed(checks, request.acknowledge.as_ref()).await {
        return Ok(OpenaiResults { input: Vec::new(), deskhand: turn.outcome() });
    }

    let mut input = Vec::new();
    let mut remarks = Vec::new();
    let mut picture = None;
    for call in &calls {
        if turn.has_failed() {
            remarks.push(format!("The computer call {} was not executed.", call.name()));
            picture = turn.repeated(picture);
        } else {
            picture = carry_out(&mut turn, call, &mut remarks).await;
        }
        let (mime_type, data) = picture.as_ref().map_or(("image/png", BLANK), |it| (it.mime_type, &it.data));
        let output = json!({"type": "computer_screenshot", "image_url": format!("data:{mime_type};base64,{data}")});
        // Otherwise the API may scale the picture, and clicks then miss. The preview's models don't know the value.
        let output = with(output, json!({"detail": call.item.get("actions").is_given().then_some("original")}));
        input.push(with(
            json!({"type": "computer_call_output", "call_id": call.id, "output": output}),
            json!({"acknowledged_safety_checks": Some(&call.checks).filter(|checks| !checks.is_empty())}),
        ));
    }
    // An output has no room for text.
    if !remarks.is_empty() {
        let text = format!("The computer tool reports:\n{}", remarks.join("\n"));
        input.push(json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}));
    }
    Ok(OpenaiResults { input, deskhand: turn.outcome() })
}

/// Returns the picture that answers the call.
async fn carry_out(turn: &mut Turn<'_, impl Machine>, call: &Call<'_>, remarks: &mut Vec<String>) -> Option<Picture> {
    let total = call.actions.len();
    let mut picture = None;
    for (number, wanted) in (1..).zip(&call.actions) {
        let outcome = match turn.prepare(wanted, |monitor| translate(wanted, &View::of_desktop(monitor))).await {
            Ok(actions) => turn.run(Target::Desktop, actions).await,
            Err(error) => Err(error),
        };
        match turn.conclude(outcome).await {
            Ok(done) => picture = done.picture,
            Err(_) => {
                let failure = turn.error().map(in_own_words).unwrap_or_default();
                let rest = if number < total { ", and the later ones were not executed" } else { "" };
                remarks.push(format!("Action {number} of {total} in the call {} failed{rest}. {failure}", call.name()));
                picture = None;
                break;
            }
        }
    }
    if picture.is_some() {
        return picture;
    }
    turn.picture()
        .await
        .inspect_err(|error| remarks.push(format!("There is no screenshot. {}", in_own_words(error))))
        .ok()
}

/// The model takes a message with the user's role for permission. So it gets nothing that quotes the screen, which a
/// page can write on, or the model's own call, which a page can steer.
fn in_own_words(error: &Error) -> String {
    use Code::*;
    let what = match error.code {
        KeyDenied | OutOfBounds | FeatureRequired | HumanActive | Aborted | Interrupted | Restarted | Busy
        | TooLarge => {
            return told(error);
        }
        InvalidRequest => {
            // A field's path has only names that we asked for.
            let field = error.details.get("field").and_then(Value::as_str).unwrap_or("The action");
            return format!("{field} is not valid.\nCorrect the call, and make it again.");
        }
        NotActionable if error.details.get("waitingFor").is_some_and(|it| it == "focus") => {
            return "No window has the focus, so nothing was typed.\nClick into a window first.".into();
        }
        AppDenied => "The application is denied.",
        HostDenied => "It led to a host that is not allowed.",
        ApprovalRequired => return "It needs a person's approval.\nTell the user, and wait for their answer.".into(),
        Captcha => "The page shows a human check.",
        FocusChanged => "Another window came to the front.",
        Timeout => "It timed out.",
        Unavailable => "A part of the desktop is restarting.",
        _ => "It could not be done.",
    };
    let sent = if error.has_sent() { "Some of its input was sent." } else { "No input was sent." };
    format!("{what} {sent} The error code is {}.\n{}", error.code.name(), error.code.default_remedy())
}

/// A list holds its modifiers down, and presses each other key in turn: `["DOWN", "DOWN"]` is two presses.
fn chords_in(keys: &Field) -> Result<Vec<String>> {
    let whole = keys.chord()?;
    let names = keys.items().unwrap_or_default().iter().map(Field::chord).collect::<Result<Vec<_>>>()?;
    let is_modifier =
        |name: &&String| name.parse::<Chord>().is_ok_and(|it| it.keys().iter().all(|key| key.modifier().is_some()));
    let (held, pressed): (Vec<_>, Vec<_>) = names.iter().partition(is_modifier);
    if pressed.len() > MAX_PRESSES {
        return Err(keys.must_be(format!("at most {MAX_PRESSES} keys")));
    } else if pressed.len() < 2 {
        return Ok(vec![whole]);
    }
    let held: String = held.iter().map(|name| format!("{name}+")).collect();
    // A key that doesn't exist must refuse the call before any is pressed.
    let checked =
        |name: &&String| name.parse::<Chord>().map(|_| format!("{held}{name}")).map_err(|why| keys.invalid(why));
    pressed.iter().map(checked).collect()
}

fn translate(wanted: &Field, view: &View) -> Result<Vec<Value>> {
    let keys = wanted.get("keys");
    let pointing = |name, more| Ok(action(name, [view.place(wanted)?, keys.modifiers()?, more]));
    Ok(vec![match wanted.get("type").text()? {
        "screenshot" => view.screenshot(),
        "wait" => action("wait", [json!({"durationMs": 1000})]),
        "type" => action("type", [json!({"text": wanted.get("text").text()?})]),
        "keypress" => return Ok(chords_in(&keys)?.into_iter().map(|it| action("key", [json!({"key": it})])).collect()),
        "double_click" => pointing("double_click", Value::Null)?,
        "click" => {
            let button = wanted.get("button").optional(Field::text)?;
            pointing("click", json!({"button": button.map(|name| if name == "wheel" { "middle" } else { name })}))?
        }
        "move" => {
            let glide = action("move", [view.place(wanted)?]);
            let held = keys.modifiers()?["modifiers"].take();
            let change = |name| action(name, [json!({"key": held, "settleMs": 0})]);
            match held {
                Value::Null => glide,
                _ => action("batch", [json!({"steps": [change("key_down"), glide, change("key_up")]})]),
            }
        }
        "drag" => {
            let path = wanted.get("path");
            let places = path.items()?.iter().map(|point| view.place(point)).collect::<Result<Vec<_>>>()?;
            let [from, between @ .., to] = &places[..] else { return Err(path.must_be("two points or more")) };
            action("drag", [json!({"from": from, "waypoints": between, "to": to}), keys.modifiers()?])
        }
        "scroll" => {
            let mut turns = Vec::new();
            for (name, [back, on]) in [("scroll_y", ["up", "down"]), ("scroll_x", ["left", "right"])] {
                let distance = wanted.get(name).optional(|it| it.within(-100_000.0..=100_000.0))?;
                if let Some(distance) = distance.filter(|distance| *distance != 0.0) {
                    let direction = if distance < 0.0 { back } else { on };
                    turns.push(pointing("scroll", json!({"direction": direction, "amount": wheel_clicks(distance)}))?);
                }
            }
            return Ok(if turns.is_empty() { vec![action("move", [view.place(wanted)?])] } else { turns });
        }
        _ => return Err(wanted.get("type").unknown("action", ACTIONS.split(' '))),
    }])
}
