//! From the arguments that clients and models really send to the request that they mean.
//!
//! What can't be made sense of is left as it is, for the usual validation to refuse by name.

use serde_json::{Map, Value, json};

use super::{AskAboutJob, EXECUTE, MACHINE_USE, READ_FILE, ReadFile, VALUES, WRITE_FILE, WriteFile};
use crate::action::SPECS;
use crate::resources::Exec;
use crate::schema::{CATALOG, choices, definition, forms, strings, types};

/// Gemini CLI adds this to every tool, and forwards it.
const CLIENTS_OWN_FIELDS: [&str; 1] = ["wait_for_previous"];
/// Empty text means something in these, as in clearing a field.
const MAY_BE_EMPTY: [&str; 3] = ["text", "value", "name"];

pub struct Arguments {
    pub request: Value,
    /// The fields that had a value, and were dropped as another action's.
    pub ignored: Vec<String>,
}

pub fn read_arguments(tool: &str, mut request: Value) -> Arguments {
    let mut ignored = Vec::new();
    if let Some(fields) = request.as_object_mut() {
        fields.retain(|name, value| !value.is_null() && !CLIENTS_OWN_FIELDS.contains(&name.as_str()));
        match tool {
            MACHINE_USE => read_action(fields, false, &mut ignored),
            EXECUTE => read_command(fields),
            READ_FILE => read_fields(fields, definition::<ReadFile>(), true),
            WRITE_FILE => read_fields(fields, definition::<WriteFile>(), true),
            _ => {}
        }
    }
    Arguments { request, ignored }
}

/// What a model writes in a field that it has no use for.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(fields) => fields.iter().all(|(name, value)| is_blank(value) || is_choice(name)),
    }
}

fn field_of_any_action(name: &str) -> Option<&'static Value> {
    CATALOG.actions.values().find_map(|action| action["properties"].get(name))
}

/// Such a field has no blank value.
fn is_choice(name: &str) -> bool {
    let has_choices = |field| forms(field).into_iter().any(|form| choices(form).next().is_some());
    name == "holder" || (name != "action" && field_of_any_action(name).is_some_and(has_choices))
}

/// With strict tools a model has to fill every field. Such a call `is_padded`, which its blank fields of other actions show.
fn read_action(fields: &mut Map<String, Value>, is_padded: bool, ignored: &mut Vec<String>) {
    let named = SPECS.iter().find(|spec| fields.get("action").is_some_and(|name| name == spec.name));
    let Some(spec) = named else { return };
    let schema = &CATALOG.actions[spec.name];
    let is_foreign = |name: &str| {
        schema["properties"].get(name).is_none() && (name == VALUES || field_of_any_action(name).is_some())
    };
    let is_padded = is_padded || fields.iter().any(|(name, value)| is_foreign(name) && is_blank(value));
    if spec.name == "fill" && fields.get("value").is_none_or(is_blank) {
        let values = fields.remove(VALUES).map(|values| parsed(&values).unwrap_or(values));
        fields.extend(values.filter(|values| !is_blank(values)).map(|values| ("value".into(), values)));
    }
    // The schema has one type for `path`, which is also a file's.
    if let Some(path) = fields.get_mut("path").filter(|path| spec.name == "invoke_menu" && parsed(path).is_none())
        && let Some(text) = path.as_str()
    {
        *path = text.split(" > ").collect();
    }
    if is_padded {
        let dropped = fields.iter().filter(|(name, value)| is_foreign(name) && !is_blank(value) && !is_choice(name));
        ignored.extend(dropped.map(|(name, _)| name.clone()));
        fields.retain(|name, _| !is_foreign(name));
        // Neither can be left blank, and the action or the door knows better.
        fields.retain(|name, value| !(name == "target" && spec.only_on.is_some() || name == "scale" && *value == 1));
    }
    let entered = [("fill", "value"), ("type", "text")].into_iter().find(|(action, _)| *action == spec.name);
    let entered = entered.and_then(|(_, field)| fields.remove_entry(field));
    let corner =
        if spec.name == "move_window" { ["x", "y"].map(|axis| fields.remove_entry(axis)) } else { [None, None] };
    read_fields(fields, schema, is_padded);
    let is_entered = |(_, value): &(String, Value)| value != "" || !fields.contains_key("secretName");
    let entered = entered.filter(is_entered).map(|(name, value)| match value {
        Value::Number(number) if name == "text" => (name, number.to_string().into()),
        value => (name, value),
    });
    fields.extend(entered);
    fields.extend(corner.into_iter().flatten().map(|(axis, at)| (axis, parsed(&at).unwrap_or(at))));

    for step in fields.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten() {
        *step = parsed(step).unwrap_or(step.take());
        if let Some(step) = step.as_object_mut() {
            read_action(step, is_padded, ignored);
        }
    }
}

fn read_command(fields: &mut Map<String, Value>) {
    if let Some(env) = fields.get_mut("env") {
        *env = parsed(env).unwrap_or(env.take());
        let pair = |item: &Value| item.as_str()?.split_once('=').map(|(name, value)| (name.to_owned(), json!(value)));
        if let Some(pairs) = env.as_array().and_then(|items| items.iter().map(pair).collect::<Option<Map<_, _>>>()) {
            *env = pairs.into();
        }
    }
    let is_about_a_job = fields.get("id").is_some_and(|id| !is_blank(id));
    let schema = if is_about_a_job { definition::<AskAboutJob>() } else { definition::<Exec>() };
    let env = fields.remove_entry("env").filter(|(_, env)| *env != json!({}));
    // A command beside an id is refused, and the fields that only go with a command mean nothing there.
    let is_kept = |name: &str| schema["properties"].get(name).is_some() || name == "command";
    let is_known = |name: &str| {
        [definition::<AskAboutJob>(), definition::<Exec>()].iter().any(|it| it["properties"].get(name).is_some())
    };
    fields.retain(|name, value| {
        (is_kept(name) || !is_known(name)) && !(name == "command" && is_about_a_job && is_blank(value))
    });
    read_fields(fields, schema, true);
    fields.extend(env.filter(|_| !is_about_a_job));
}

/// Reads JSON that came as text, and drops the optional fields that are blank.
fn read_fields(fields: &mut Map<String, Value>, schema: &Value, is_padded: bool) {
    fields.retain(|_, value| !value.is_null());
    for (name, value) in fields.iter_mut() {
        read_value(value, &schema["properties"][name], is_padded);
    }
    let is_a_point = ["x", "y"].iter().any(|axis| fields.get(*axis).is_some_and(|at| !is_blank(at)));
    fields.retain(|name, value| {
        let is_required = strings(&schema["required"]).any(|required| required == name);
        let is_unused = match value {
            // Mostly it is the default, and where it is not, it is meant.
            Value::Bool(_) => false,
            Value::Number(_) => is_padded && !(is_a_point && ["x", "y"].contains(&name.as_str())),
            Value::String(_) => is_padded || !MAY_BE_EMPTY.contains(&name.as_str()),
            Value::Array(items) => is_padded || items.is_empty(),
            // `capture: {}` asks for a picture.
            Value::Object(inner) => is_padded || (inner.is_empty() && name != "capture"),
            Value::Null => true,
        };
        // A model that has to say who holds the machine says `agent`, which would end every wait at once.
        let is_forced = is_padded && name == "holder";
        is_required || schema["properties"].get(name).is_none() || !(is_unused && is_blank(value) || is_forced)
    });
}

fn read_value(value: &mut Value, schema: &Value, is_padded: bool) {
    let forms = forms(schema);
    let form_of = |kind: &str| forms.iter().find(|form| types(form).any(|own| own == kind));
    let takes_text = form_of("string").is_some();
    let fits = |json: &Value| match json {
        Value::Object(_) => form_of("object").is_some(),
        Value::Array(_) => form_of("array").is_some() && form_of("boolean").is_none(),
        Value::Number(_) => !takes_text && form_of("number").or(form_of("integer")).is_some(),
        Value::Bool(_) => !takes_text && form_of("boolean").is_some(),
        Value::String(_) | Value::Null => false,
    };
    if let Some(json) = parsed(value).filter(fits) {
        *value = json;
    } else if value.is_number() && takes_text && form_of("number").or(form_of("integer")).is_none() {
        // A window's id is text that looks like a number.
        *value = value.to_string().into();
    }
    match (value, form_of("object"), form_of("array")) {
        (Value::Object(fields), Some(form), _) => read_fields(fields, form, is_padded),
        (Value::Array(items), _, Some(form)) => {
            items.iter_mut().for_each(|item| read_value(item, &form["items"], is_padded));
        }
        _ => {}
    }
}

/// The JSON that a string spells.
fn parsed(value: &Value) -> Option<Value> {
    serde_json::from_str(value.as_str()?).ok()
}

#[cfg(test)]
mod tests {
    use model::Target;

    use super::*;
    use crate::{Caller, Feature, Request};

    fn read(tool: &str, arguments: Value) -> Value {
        read_arguments(tool, arguments).request
    }

    /// `meant`, with every other field of `schema` filled in as a model with strict tools would.
    fn padded(schema: &Value, meant: &Value) -> Value {
        match (schema["type"].as_str().unwrap(), meant) {
            ("object", _) => {
                let fields = schema["properties"].as_object().unwrap();
                fields.iter().map(|(name, field)| (name.clone(), padded(field, &meant[name]))).collect()
            }
            ("array", _) => meant.as_array().into_iter().flatten().map(|item| padded(&schema["items"], item)).collect(),
            ("string", Value::Null) => schema["enum"].get(0).cloned().unwrap_or(json!("")),
            ("boolean", Value::Null) => false.into(),
            (_, Value::Null) => 0.into(),
            _ => meant.clone(),
        }
    }

    /// Without the flags and choices that a padded call keeps, and that change nothing.
    fn essence(value: &Value) -> Value {
        let is_default = |(name, value): &(&String, &Value)| **value == false || has_default(name, value);
        match value {
            Value::Object(fields) => {
                fields.iter().filter(|it| !is_default(it)).map(|(name, it)| (name.clone(), essence(it))).collect()
            }
            Value::Array(items) => items.iter().map(essence).collect(),
            other => other.clone(),
        }
    }

    fn has_default(name: &str, value: &Value) -> bool {
        [("button", "left"), ("delivery", "foreground"), ("scope", "window")]
            .iter()
            .any(|it| it.0 == name && *value == it.1)
    }

    #[test]
    fn a_call_with_every_field_filled_means_what_its_real_fields_say() {
        let admin = Caller::named("admin", vec![Feature::Admin]);
        let tools = super::super::list(&admin, &[Target::Desktop, Target::Chromium]);
        let save = json!({"role": "button", "name": "Save", "within": {"text": "Row"}});
        let step = json!({"action": "fill", "ref": 7, "value": "a"});
        for meant in [
            json!({"action": "click", "target": "chromium", "element": save}),
            json!({"action": "click", "target": "desktop", "x": 0, "y": 40}),
            json!({"action": "fill", "target": "chromium", "selector": "#a", "value": ""}),
            json!({"action": "fill", "target": "chromium", "ref": 3, "secretName": "shop"}),
            json!({"action": "type", "target": "desktop", "text": "a"}),
            json!({"action": "scroll", "target": "chromium", "element": save}),
            json!({"action": "wait", "target": "chromium", "until": {"title": "Done"}}),
            json!({"action": "drag", "target": "chromium", "from": {"ref": 1}, "to": {"x": 5, "y": 6}}),
            json!({"action": "screenshot", "target": "chromium", "region": {"x": 0, "y": 0, "width": 9, "height": 9}}),
            json!({"action": "read_a11y", "target": "chromium"}),
            json!({"action": "resize", "target": "desktop"}),
            json!({"action": "tabs"}),
            json!({"action": "batch", "target": "chromium", "steps": [step]}),
        ] {
            let Arguments { request, ignored } = read_arguments(MACHINE_USE, padded(&tools[0]["inputSchema"], &meant));
            assert_eq!((essence(&request), ignored), (meant, Vec::new()));
            Request::parse(request, 25).map(drop).unwrap();
        }
        for meant in [json!({"command": "ls"}), json!({"id": "j_1", "waitMs": 5})] {
            assert_eq!(essence(&read(EXECUTE, padded(&tools[1]["inputSchema"], &meant))), meant);
        }
    }

    #[test]
    fn what_clients_send_is_read() {
        for (sent, meant) in [
            (json!({"action": "windows", "wait_for_previous": true}), json!({"action": "windows"})),
            (
                json!({"action": "click", "element": "{\"name\": \"7\"}", "window": 42, "count": "2", "capture": "true"}),
                json!({"action": "click", "element": {"name": "7"}, "window": "42", "count": 2, "capture": true}),
            ),
            (
                json!({"action": "batch", "steps": ["{\"action\": \"type\", \"text\": 12}"]}),
                json!({"action": "batch", "steps": [{"action": "type", "text": "12"}]}),
            ),
            (
                json!({"action": "invoke_menu", "path": "File > Save As"}),
                json!({"action": "invoke_menu", "path": ["File", "Save As"]}),
            ),
            (json!({"action": "fill", "ref": 1, "values": ["a"]}), json!({"action": "fill", "ref": 1, "value": ["a"]})),
        ] {
            assert_eq!(read(MACHINE_USE, sent), meant);
        }
        let command = read(EXECUTE, json!({"command": "ls", "env": ["A=b=c", "E="]}));
        assert_eq!(command, json!({"command": "ls", "env": {"A": "b=c", "E": ""}}));
    }

    #[test]
    fn what_was_meant_or_misspelt_stays() {
        for sent in [
            json!({"action": "fill", "ref": 1, "value": "[\"a\"]"}),
            json!({"action": "type", "text": "{\"a\": 1}", "settleMs": 0}),
            json!({"action": "click", "x": 0, "y": 0, "selecter": ""}),
            json!({"action": "click", "element": {"role": "button", "name": ""}, "url": "a.test"}),
            json!({"action": "wait", "until": {"role": "row", "count": 0}}),
        ] {
            assert_eq!(read(MACHINE_USE, sent.clone()), sent);
        }
    }

    #[test]
    fn a_value_that_is_dropped_is_named() {
        let sent = json!({"action": "type", "text": "a", "key": "Enter", "url": "", "waitUntil": "load"});
        assert_eq!(read_arguments(MACHINE_USE, sent).ignored, ["key"]);
    }
}
