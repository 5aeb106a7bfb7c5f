//! From recorded steps to the requests that do the same on a machine where ids and places differ.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use jiff::Timestamp;
use model::{Code, MASK, Result, role};
use protocol::Access;
use protocol::action::{SPECS, can_be_secret};
use protocol::history::{Hit, Skipped, Status, Step, StepKind};
use serde_json::{Value, json};

use super::results::READS;

/// Failures that say something about the application, and not about that moment's pictures, refs or people.
const REPEATABLE_FAILURES: [Code; 7] = [
    Code::NoMatch,
    Code::Ambiguous,
    Code::NotActionable,
    Code::Missed,
    Code::Timeout,
    Code::NavigationFailed,
    Code::ScriptError,
];
/// In anything taller, such as an editor, it matters where the click was.
const MAX_ONE_LINE_FIELD_HEIGHT: i32 = 60;

#[derive(Default)]
pub(super) struct Plan {
    pub steps: Vec<PlannedStep>,
    pub skipped: Vec<Skipped>,
    /// The values that were never stored, and were not given either.
    needed: Vec<Value>,
}

pub(super) struct PlannedStep {
    pub recorded: Step,
    pub request: Value,
    /// The recorded steps of a batch that runs as one.
    pub parts: Vec<Step>,
    /// How long after the step before it began.
    pub pause: Duration,
}

impl Plan {
    /// Fails if a step lacks a value.
    pub fn complete(self) -> Result<Self> {
        if self.needed.is_empty() {
            return Ok(self);
        }
        let names: Vec<_> = self.needed.iter().map(|each| each["name"].to_string()).collect();
        let problem = format!("must give {}, which the journal never stored. Nothing was done.", names.join(", "));
        Err(model::Error::invalid("secrets", problem)
            .remedy("Send each value in secrets, under the name that details.needed gives.")
            .detail("needed", self.needed))
    }
}

/// Whether a replay has any use for it.
pub(super) fn is_relevant(step: &Step) -> bool {
    let acts = SPECS.iter().any(|spec| spec.name == step.action && spec.access != Access::Read);
    let is_transfer = ["put_file", "delete_file", "put_storage_state", "take_control", "reset", "clean"]
        .contains(&step.action.as_str());
    let is_run_again = acts || step.action == "exec" || step.action.starts_with("wait");
    (step.status != Status::Refused && (is_run_again || is_transfer)) || (step.status == Status::Ok && is_a_read(step))
}

pub(super) fn is_a_read(step: &Step) -> bool {
    READS.contains(&step.action.as_str())
}

pub(super) fn plan(steps: Vec<Step>, secrets: &BTreeMap<String, String>) -> Plan {
    let mut plan = Plan::default();
    let mut last_end = None;
    let holds_keys: HashSet<String> =
        steps.iter().filter(|step| step.action == "key_down").filter_map(|step| step.parent.clone()).collect();
    let mut front_window: Option<String> = None;
    for step in steps {
        let is_batch = ["batch", "sequence"].contains(&step.action.as_str());
        if is_batch && !holds_keys.contains(&step.id) {
            continue;
        }
        let request = if is_batch {
            Ok(json!({"action": "batch", "steps": []}))
        } else {
            restate(&step, front_window.as_deref())
        };
        let mut request = match request {
            Ok(request) => request,
            Err(reason) => {
                plan.skipped.push(Skipped { step: step.id, action: step.action, reason: reason.into() });
                continue;
            }
        };
        let mut missing = Vec::new();
        supply(&mut request, &step.id, "", secrets, &mut missing);
        let is_in_a_whole_batch = step.parent.as_ref().is_some_and(|batch| holds_keys.contains(batch));
        let reason = match (missing.is_empty(), is_a_read(&step)) {
            (false, _) if step.error.is_some() => Some("it failed, and its text is not stored"),
            (false, true) => Some("what it looked for is not stored"),
            (true, true) if is_in_a_whole_batch => Some("a read is not compared while keys are held"),
            _ => None,
        };
        if let Some(reason) = reason {
            plan.skipped.push(Skipped { step: step.id, action: step.action, reason: reason.into() });
            continue;
        }
        let element =
            step.hits.iter().flatten().next().and_then(|hit| Some(tree::label(hit.role.as_ref()?, hit.name.as_ref()?)));
        plan.needed.extend(
            missing
                .into_iter()
                .map(|name| json!({"name": name, "action": step.action, "element": element, "label": step.label})),
        );
        front_window =
            step.result.as_ref().and_then(|result| result["after"]["window"].as_str()).map(Into::into).or(front_window);

        let started = step.started_at.parse::<Timestamp>().map_or(0, Timestamp::as_millisecond);
        let pause = Duration::from_millis(last_end.map_or(0, |end: i64| started.saturating_sub(end).max(0) as u64));
        last_end = Some(started.saturating_add(step.duration_ms.unwrap_or_default() as i64));
        // Keys stay down only inside a batch, so such a batch is run as one.
        let batch =
            plan.steps.iter_mut().rev().take(100).find(|earlier| Some(&earlier.recorded.id) == step.parent.as_ref());
        match batch.and_then(|batch| Some((batch.request.get_mut("steps")?.as_array_mut()?, &mut batch.parts))) {
            Some((steps, parts)) => {
                steps.push(request);
                parts.push(step);
            }
            None => plan.steps.push(PlannedStep { recorded: step, request, parts: Vec::new(), pause }),
        }
    }
    plan
}

/// Or why it can't be run again.
fn restate(step: &Step, front_window: Option<&str>) -> Result<Value, &'static str> {
    let mut request = step.request.clone();
    match (step.kind, step.status, &step.error) {
        (StepKind::File | StepKind::Browser, ..) => return Err("files and logins are not replayed"),
        (StepKind::Machine, ..) => return Err("a reset is not replayed"),
        (StepKind::Person, ..) => return Err("what a person does is not stored"),
        (_, Status::Running | Status::Interrupted, _) => return Err("it never finished"),
        (.., Some(error)) if !REPEATABLE_FAILURES.contains(&error.code) => {
            return Err("it failed for a reason of that moment");
        }
        _ if !request.is_object() => return Err("its request is not stored"),
        _ => remove(&mut request, &["uri", "capture", "verify"]),
    }
    if step.kind == StepKind::Command {
        return Ok(request);
    }
    request["target"] = json!(step.target);
    if request["until"]["holder"].is_string() || request["until"]["approval"].is_string() {
        return Err("it waited for a person");
    }
    let title = step.window.as_ref().map(|window| window.title.as_str()).filter(|title| !title.is_empty());
    let had_ref = has_ref(&request);
    if step.revision.is_none() {
        rank_as_recorded(&mut request);
    }
    for hit in step.hits.iter().flatten() {
        if let Some(aim) = request.pointer_mut(&pointer_to(hit)).filter(|aim| aim.is_object()) {
            re_aim(aim, hit, step.action == "drag" || step.action.starts_with("mouse_"));
        }
    }
    if step.action == "drag" {
        remove(&mut request, &["frame"]);
    }
    let points_at_nothing = step.action != "move_window" && request["x"].is_number() && request["frame"] != "screen";
    if has_ref(&request) || points_at_nothing {
        return Err("it is not known what its ref or pixels stood for");
    }
    let is_by_id =
        request["window"].as_str().is_some_and(|name| name.parse::<u32>().is_ok()) || request["pid"].is_number();
    if is_by_id || (had_ref && title.is_some() && title != front_window && request["element"].is_object()) {
        remove(&mut request, &["pid"]);
        request["window"] = json!(title.or(step.result.as_ref().and_then(|result| result["window"]["title"].as_str())));
    }
    Ok(request)
}

/// Where in the request the hit's aim is.
pub(super) fn pointer_to(hit: &Hit) -> String {
    if hit.field.is_empty() { String::new() } else { format!("/{}", hit.field.replace('[', "/").replace(']', "")) }
}

/// `is_exact` keeps a point a point.
fn re_aim(aim: &mut Value, hit: &Hit, is_exact: bool) {
    let is_pixel = aim["x"].is_number();
    if !is_pixel && !has_ref(aim) {
        return;
    }
    let role = hit.role.as_deref().unwrap_or_default();
    let name = hit.name.as_deref().unwrap_or_default();
    let is_tall = hit.bounds.is_some_and(|bounds| bounds.height > MAX_ONE_LINE_FIELD_HEIGHT);
    let place_matters =
        is_exact || ["slider", "spinbutton", "terminal", "listbox"].contains(&role) || (role == "textbox" && is_tall);
    let has_name = !role.is_empty() && !name.contains(MASK);
    let by_name = has_name && (!is_pixel || (role::is_control(role) && !name.is_empty() && !place_matters));
    let instead = match hit.point {
        _ if hit.ocr == Some(true) && !name.contains(MASK) => json!({"element": {"text": name, "ocr": true}}),
        _ if by_name && let Some(text) = &hit.row => {
            json!({"element": {"role": role, "name": name, "within": {"role": "row", "text": text}}})
        }
        _ if by_name => {
            json!({"element": {"role": role, "name": name, "nth": hit.nth, "asRecorded": hit.nth.map(|_| true)}})
        }
        Some(point) => json!({"x": point.x, "y": point.y, "frame": "screen"}),
        None => return,
    };
    remove(aim, &["x", "y", "frame", "ref", "element"]);
    if instead["element"].is_null() {
        remove(aim, &["position"]);
    }
    if let (Value::Object(aim), Value::Object(instead)) = (aim, instead) {
        aim.extend(instead);
    }
}

/// Has each locator in a step of the first release find what it found then.
fn rank_as_recorded(holder: &mut Value) {
    for (field, value) in holder.as_object_mut().into_iter().flatten() {
        let is_locator = ["element", "within", "until"].contains(&field.as_str());
        if is_locator && (value["nth"].is_number() || !value["text"].is_null()) {
            value["asRecorded"] = true.into();
        }
        match value {
            Value::Array(places) => places.iter_mut().for_each(rank_as_recorded),
            inner => rank_as_recorded(inner),
        }
    }
}

fn remove(object: &mut Value, fields: &[&str]) {
    if let Value::Object(object) = object {
        object.retain(|name, _| !fields.contains(&name.as_str()));
    }
}

fn has_ref(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.get("ref").is_some_and(Value::is_number) || fields.values().any(has_ref),
        Value::Array(items) => items.iter().any(has_ref),
        _ => false,
    }
}

/// Puts secrets where values are withheld. Typed text goes by its step's id, and the rest by `ID.FIELD`.
fn supply(request: &mut Value, step: &str, path: &str, secrets: &BTreeMap<String, String>, missing: &mut Vec<String>) {
    let mut is_secret = false;
    for (field, value) in request.as_object_mut().into_iter().flatten() {
        let path = format!("{path}.{field}");
        let Some(length) = value["withheld"].as_u64() else {
            supply(value, step, &path, secrets, missing);
            continue;
        };
        let is_typed = [".text", ".value"].contains(&path.as_str());
        let name = if is_typed { step.into() } else { format!("{step}{path}") };
        let masked = value["masked"].as_str();
        // What is given under its name is the whole value, or else just the part that is masked.
        let given = secrets.get(&name).map(|given| {
            let filled = masked.map(|masked| masked.replace(MASK, given));
            filled.filter(|filled| filled.chars().count() as u64 == length).unwrap_or(given.clone())
        });
        match given.or_else(|| unmasked(masked?, length, secrets)) {
            Some(text) => {
                is_secret |= is_typed && value["masked"].is_null();
                *value = text.into();
            }
            None => missing.push(name),
        }
    }
    if is_secret && request["action"].as_str().is_some_and(can_be_secret) {
        request["secret"] = true.into();
    }
}

/// A secret that was given for one step also fills the masks that it left in others. `None` unless exactly one text fits
/// the mask by its length.
fn unmasked(masked: &str, length: u64, secrets: &BTreeMap<String, String>) -> Option<String> {
    // A command's own secrets leave no mask in a request.
    let leaves_masks = |name: &str| !name.contains(".env.") && !name.ends_with(".stdin");
    let given = secrets.iter().filter(|(name, _)| leaves_masks(name));
    let texts = given.flat_map(|(_, secret)| secret.split(['\n', '\t'])).map(|part| masked.replace(MASK, part));
    let mut fitting = texts.filter(|text| text.chars().count() as u64 == length);
    fitting.next().filter(|first| fitting.all(|other| other == *first))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn step(id: &str, request: Value, more: Value) -> Step {
        let mut step = json!({"id": id, "session": "s", "token": "t", "door": "rest", "kind": "action", "action": request["action"],
            "startedAt": "2026-01-01T00:00:00.000Z", "status": "ok", "target": "desktop", "request": request});
        step.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap());
        serde_json::from_value(step).unwrap()
    }

    fn requests(steps: Vec<Step>, secrets: Value) -> Result<Vec<Value>> {
        let mut planned = plan(steps, &serde_json::from_value(secrets).unwrap()).complete()?.steps;
        planned.iter_mut().for_each(|each| remove(&mut each.request, &["target"]));
        Ok(planned.into_iter().map(|each| each.request).collect())
    }

    #[test]
    fn refs_and_pixels_become_names_where_that_is_safe() {
        let hit = |role: &str| json!({"hits": [{"field": "", "role": role, "name": "Go", "nth": 2, "point": {"x": 4, "y": 6}}]});
        let steps = vec![
            step("1", json!({"action": "click", "ref": 7, "capture": true}), hit("button")),
            step("2", json!({"action": "click", "x": 3, "y": 4.5}), hit("link")),
            step("3", json!({"action": "click", "x": 3, "y": 4.5}), hit("slider")),
            step("4", json!({"action": "click", "ref": 8}), json!({})),
        ];
        let named = |role: &str| json!({"action": "click", "element": {"role": role, "name": "Go", "nth": 2, "asRecorded": true}});
        let at_pixels = json!({"action": "click", "x": 4, "y": 6, "frame": "screen"});
        assert_eq!(requests(steps, json!({})).unwrap(), [named("button"), named("link"), at_pixels]);
    }

    #[test]
    fn only_a_step_of_the_first_release_counts_from_the_view() {
        let request = json!({"action": "drag", "from": {"element": {"name": "A", "nth": 2}},
            "waypoints": [{"element": {"name": "B", "within": {"text": "C"}}}], "to": {"element": {"name": "D"}}});
        let steps = vec![step("1", request.clone(), json!({})), step("2", request.clone(), json!({"revision": 2}))];
        let mut old = request.clone();
        old["from"]["element"]["asRecorded"] = true.into();
        old["waypoints"][0]["element"]["within"]["asRecorded"] = true.into();
        assert_eq!(requests(steps, json!({})).unwrap(), [old, request]);
    }

    #[test]
    fn one_secret_fills_each_place_that_it_was_kept_from() {
        let steps = vec![
            step("1", json!({"action": "type", "text": {"withheld": 5}}), json!({})),
            step("2", json!({"action": "focus", "selector": {"withheld": 6, "masked": format!("#{MASK}")}}), json!({})),
        ];
        assert_eq!(requests(steps.clone(), json!({})).unwrap_err().details["needed"][1]["name"], "2.selector");
        let expected = [
            json!({"action": "type", "text": "admin", "secret": true}),
            json!({"action": "focus", "selector": "#admin"}),
        ];
        assert_eq!(requests(steps.clone(), json!({"1": "admin", "0.env.A": "other"})).unwrap(), expected);
        for part_or_whole in ["admin", "#admin"] {
            assert_eq!(requests(steps.clone(), json!({"1": "admin", "2.selector": part_or_whole})).unwrap(), expected);
        }
        let undecided = requests(steps, json!({"1": "admin", "0": "other"})).unwrap_err();
        assert_eq!(undecided.details["needed"][0]["name"], "2.selector");
    }
}
