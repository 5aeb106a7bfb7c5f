//! A session as the steps of a test: a replay's plan, with what was read as expectations.

use std::collections::{BTreeMap, BTreeSet};

use model::MASK;
use protocol::history::{Script, Skipped, Status, Step, StepKind};
use serde_json::{Map, Value, json};

use super::plan::{self, PlannedStep};
use super::results::{has_rows, returned_fields};
use super::source::Source;

/// A longer text, such as a whole page's, would make the test fail at any change of wording.
const MAX_EXPECTED_CHARS: usize = 1000;

pub(super) fn script(Source { session, steps, .. }: Source) -> Script {
    let mut tabs = tabs_in(&steps);
    let plan = plan::plan(steps, &BTreeMap::new());
    let mut skipped = plan.skipped;
    let mut variables = BTreeSet::new();
    let mut steps = Vec::new();
    let mut last_title = None;
    for PlannedStep { recorded, mut request, .. } in plan.steps {
        let expected = expectations(&recorded);
        let reason = if recorded.status != Status::Ok {
            Some("it failed")
        } else if has_rows(&recorded.action) || (plan::is_a_read(&recorded) && expected.is_empty()) {
            Some("what it read is too long or too detailed to expect again")
        } else {
            None
        };
        if let Some(reason) = reason {
            skipped.push(Skipped { step: recorded.id, action: recorded.action, reason: reason.into() });
            continue;
        }
        if recorded.kind == StepKind::Command {
            let fields = request.as_object().cloned().unwrap_or_default();
            request = [("action".to_owned(), json!("exec"))].into_iter().chain(fields).collect();
        }
        tabs.name_by_place(&recorded, &mut request);
        use_variables(&mut request, &format!("SECRET_{}", steps.len() + 1), &mut variables);
        tidy(&mut request, &json!(session.defaults.target.unwrap_or(model::Target::Chromium)));
        if !expected.is_empty() {
            request["expect"] = expected.into();
        }
        let after = recorded.result.as_ref().map_or(&Value::Null, |result| &result["after"]);
        if after.is_object() {
            let title = after["window"].as_str().filter(|title| after["settled"] == true && is_checkable(title));
            last_title =
                title.map(|title| json!({"action": "wait", "until": {"title": title}, "target": recorded.target}));
        }
        steps.push(request);
    }
    steps.extend(last_title);
    let label = session.label.unwrap_or(session.id);
    Script { label, defaults: session.defaults, steps, variables: Vec::from_iter(variables), skipped }
}

fn is_checkable(text: &str) -> bool {
    !text.is_empty() && !text.contains(MASK)
}

fn expectations(recorded: &Step) -> Map<String, Value> {
    let Some(result) = recorded.result.as_ref().filter(|it| it["truncated"] != true && it["running"] != true) else {
        return Map::new();
    };
    let is_worth_expecting = |value: &Value| {
        let json = value.to_string();
        !value.is_null()
            && value != ""
            && value["withheld"].is_null()
            && is_checkable(&json)
            && json.len() <= MAX_EXPECTED_CHARS
    };
    let fields = returned_fields(&recorded.action).iter().filter(|field| **field != "stderr");
    fields
        .filter(|field| is_worth_expecting(&result[field]))
        .map(|field| (field.to_string(), result[field].clone()))
        .collect()
}

/// Puts `{env: NAME}` where a value was never stored. A command's variable keeps its own name.
fn use_variables(value: &mut Value, name: &str, variables: &mut BTreeSet<String>) {
    match value {
        _ if value["withheld"].is_number() => {
            variables.insert(name.into());
            *value = json!({"env": name});
        }
        Value::Array(items) => {
            (1..).zip(items).for_each(|(number, item)| use_variables(item, &format!("{name}_{number}"), variables));
        }
        Value::Object(fields) => {
            for (field, inner) in fields {
                match (field.as_str(), inner) {
                    ("env", Value::Object(env)) => {
                        env.iter_mut().for_each(|(own, it)| use_variables(it, own, variables))
                    }
                    ("text" | "value", inner) => use_variables(inner, name, variables),
                    (field, inner) => use_variables(inner, &format!("{name}_{}", field.to_uppercase()), variables),
                }
            }
        }
        _ => {}
    }
}

/// Leaves out what says nothing: nulls, and a target that is the default.
fn tidy(value: &mut Value, default_target: &Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| tidy(item, &Value::Null)),
        Value::Object(fields) => {
            fields.retain(|name, field| !field.is_null() && (name != "target" || field != default_target));
            fields.values_mut().for_each(|field| tidy(field, &Value::Null));
        }
        _ => {}
    }
}

/// Tabs by the numbers in their ids, which are given out in the order of opening.
struct Tabs {
    /// With those that the session has yet to open.
    not_closed: BTreeSet<u64>,
    front: Option<u64>,
}

fn tab_number(id: &Value) -> Option<u64> {
    id.as_str()?.strip_prefix('t')?.parse().ok()
}

fn tabs_in(steps: &[Step]) -> Tabs {
    let mut opened = BTreeSet::new();
    let mut all = BTreeSet::new();
    let mut has_had_a_tab = false;
    for step in steps {
        let result = step.result.as_ref().unwrap_or(&Value::Null);
        let own = tab_number(&result["tab"]["id"]);
        opened
            .extend(tab_number(&result["newTab"]["id"]).or(own.filter(|_| step.action == "new_tab" && has_had_a_tab)));
        all.extend(own.into_iter().chain(tab_number(&step.request["tab"])));
        has_had_a_tab |= step.target == Some(model::Target::Chromium);
    }
    // The tab that the session began in may never have been named.
    if all.is_subset(&opened) {
        all.insert(0);
    }
    Tabs { not_closed: &all | &opened, front: None }
}

impl Tabs {
    /// Turns the id in `tab` into `{nth}`, its place among the open tabs.
    fn name_by_place(&mut self, recorded: &Step, request: &mut Value) {
        let named = tab_number(&request["tab"]);
        if let Some(number) = named {
            request["tab"] = json!({"nth": self.not_closed.range(..number).count() + 1});
        }
        for step in request.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten() {
            step.as_object_mut().map(|fields| fields.shift_remove("tab"));
        }
        let result = recorded.result.as_ref().unwrap_or(&Value::Null);
        if recorded.action == "close_tab" || result["closed"] == true {
            let closed = named.or(self.front.take());
            self.not_closed.retain(|number| Some(*number) != closed);
        }
        self.front = tab_number(&result["newTab"]["id"]).or(tab_number(&result["tab"]["id"])).or(self.front);
    }
}
