//! Whatever a model writes, each of its calls gets one answer or the turn gets a 400.

use std::pin::pin;
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};

use model::{Code, Download, Error, Rect, Result, Size};
use protocol::report::Content;
use protocol::vendors::TurnOutcome;
use protocol::{Envelope, Report, Request, parse_body};
use serde_json::{Value, json};

use crate::fuzzer::fuzz;
use crate::{Machine, anthropic, gemini, openai};

/// Checks each action as the engine first does, and does nothing.
#[derive(Default)]
struct Validator {
    refusals: Mutex<Vec<Error>>,
}

impl Machine for Validator {
    async fn act(&self, action: Value) -> Envelope {
        let picture = Content::Image { mime_type: "image/png", data: "AA==".into() };
        let content = Vec::from_iter((action["action"] == "screenshot").then_some(picture));
        let error = Request::parse(action, 25).err();
        self.refusals.lock().unwrap().extend(error.clone());
        Envelope { content, structured_content: Report::default(), is_error: error.is_some(), error }
    }

    async fn refuse(&self, _: &'static str, _: &Value, error: Error) {
        self.refusals.lock().unwrap().push(error);
    }

    async fn monitor(&self) -> Result<Rect> {
        Ok(Rect::new(0, 0, 1920, 1080))
    }

    async fn viewport(&self, _: Option<&str>) -> Option<Size> {
        Some(Size::new(1920, 950))
    }

    fn has_room_for(&self, _: usize) -> bool {
        true
    }

    fn downloads(&self) -> Option<Vec<Download>> {
        Some(Vec::new())
    }
}

fn now<T>(work: impl Future<Output = T>) -> T {
    match pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => panic!("the validator never waits"),
    }
}

/// Each of `bodies` has one call, which must pass as it is.
fn check(vendor: &str, bodies: Vec<Value>, answer: impl Fn(&Validator, Value) -> Result<(Vec<Value>, TurnOutcome)>) {
    for sound in &bodies {
        let (blocks, outcome) = answer(&Validator::default(), sound.clone()).unwrap();
        assert_eq!((blocks.len(), outcome.completed), (1, 1), "{sound}: {:?}", outcome.error);
    }
    fuzz(vendor, 2000, |fuzzer| {
        let machine = Validator::default();
        match answer(&machine, fuzzer.json(&bodies)) {
            Err(error) => assert_eq!(error.code.http_status(), 400, "{error}"),
            Ok((blocks, TurnOutcome { error: Some(error), ok, .. })) => {
                let awaits_a_person = ["safetyChecks", "blocked"].iter().any(|name| error.details.contains_key(*name));
                let told = match error.details.get("field").and_then(Value::as_str) {
                    // Its failures go into a message with the user's role, which quotes nothing of the call.
                    Some(field) if vendor == "OpenAI" && error.code == Code::InvalidRequest => {
                        format!("{field} is not valid.")
                    }
                    _ => json!(error.message).to_string(),
                };
                let is_told = json!(blocks).to_string().contains(told.trim_matches('"'));
                assert!(!ok && (awaits_a_person || (is_told && error.code.http_status() == 400)), "{error}");
                assert_eq!(machine.refusals.lock().unwrap().len(), 1);
            }
            Ok((blocks, outcome)) => {
                // One of OpenAI's calls holds several actions.
                assert!(outcome.ok && (blocks.len() == outcome.completed || vendor == "OpenAI"));
                assert!(machine.refusals.lock().unwrap().is_empty());
                return true;
            }
        }
        false
    });
}

#[test]
fn fuzz_anthropic_turns() {
    let shared = json!({"text": "a", "duration": 1, "repeat": 2, "region": [1, 2, 30, 40], "scroll_direction": "up", "scroll_amount": 2});
    let block = |toolset: Value, name: &str, input: Value| {
        let input = crate::fields::with(shared.clone(), input);
        json!({"content": [{"type": "tool_use", "id": "a", "toolset_name": toolset, "name": name, "input": input}]})
    };
    let computer = anthropic::COMPUTER_MEMBERS.split(' ').flat_map(|name| {
        let input = json!({"action": name, "coordinate": [1, 2], "start_coordinate": [3, 4]});
        [block("computer".into(), name, input.clone()), block(Value::Null, "computer", input)]
    });
    let browser = anthropic::BROWSER_MEMBERS.split(' ').map(|name| {
        let input = json!({"target": {"type": "ref", "ref": "ref_7"}, "from": {"type": "coordinate", "x": 1, "y": 2}, "tab_id": "t1",
            "url": "a.test", "value": 1, "paths": ["a"], "query": "a", "filter": "all", "depth": 2, "ref": "ref_1", "modifiers": "ctrl"});
        block("browser".into(), name, input)
    });
    check("Anthropic", computer.chain(browser).collect(), |machine, body| {
        let results = now(anthropic::answer(machine, &mut Default::default(), &parse_body(body)?))?;
        Ok((results.content, results.deskhand))
    });
}

#[test]
fn fuzz_openai_turns() {
    let bodies = openai::ACTIONS.split(' ').map(|name| {
        let action = json!({"type": name, "x": 1, "y": 2, "button": "wheel", "keys": ["CTRL"], "text": "a",
            "scroll_x": 1, "scroll_y": -300, "path": [{"x": 1, "y": 2}, [3, 4]]});
        let call = json!({"type": "computer_call", "call_id": "a", "actions": [action], "pending_safety_checks": [{"id": "b"}]});
        json!({"output": [call], "acknowledge": ["b"]})
    });
    check("OpenAI", bodies.collect(), |machine, body| {
        now(openai::answer(machine, &parse_body(body)?)).map(|results| (results.input, results.deskhand))
    });
}

#[test]
fn fuzz_gemini_turns() {
    let bodies = gemini::FUNCTIONS.split(' ').map(|name| {
        let args = json!({"x": 1, "y": 2, "end_x": 3, "destination_y": 4, "text": "a", "press_enter": true, "key": "a", "seconds": 1,
            "direction": "up", "magnitude": 5, "url": "a.test", "safety_decision": {"decision": "require_confirmation"}});
        json!({"parts": [{"functionCall": {"id": "a", "name": name, "args": args}}], "acknowledge": true})
    });
    check("Gemini", bodies.collect(), |machine, body| {
        now(gemini::answer(machine, &parse_body(body)?)).map(|results| (results.parts, results.deskhand))
    });
}
