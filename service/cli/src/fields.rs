//! `FIELD=VALUE` words, and the help about them, both read with the schemas of `openapi.yaml`.

use anyhow::{Context, bail, ensure};
use protocol::schema::{choices, forms, schema_of, types};
use serde_json::{Value, json};

use crate::output::{as_text, items, table};

fn types_at(action: &str, path: &[&str]) -> Vec<&'static str> {
    let field = |schema: &'static Value, name| forms(schema).into_iter().find_map(|form| form["properties"].get(name));
    let schema = path.iter().fold(schema_of(action), |schema, name| field(schema?, *name));
    schema.into_iter().flat_map(forms).flat_map(types).collect()
}

/// What an unknown action takes is for the service to say.
pub(crate) fn takes(action: &str, field: &str) -> bool {
    schema_of(action).is_none_or(|schema| schema["properties"].get(field).is_some())
}

/// Text stays text wherever the field takes it, unless the field also takes the very JSON that the text spells.
fn value_of(text: &str, types: &[&str]) -> Value {
    let takes = |kind| types.contains(&kind);
    let parsed = serde_json::from_str::<Value>(text).ok().filter(|value| match value {
        _ if !takes("string") => true,
        Value::Bool(_) => takes("boolean"),
        Value::Number(number) => (takes("number") || takes("integer")) && number.to_string() == text,
        Value::Array(_) => takes("array"),
        Value::Object(_) => takes("object"),
        Value::String(_) => takes("number") || takes("integer"),
        Value::Null => false,
    });
    match parsed {
        Some(value) => value,
        None if takes("array") && !takes("string") => text.split(',').collect(),
        None => text.into(),
    }
}

/// Sets one field of an action. A dot goes into an object, as in `element.role=button`.
pub(crate) fn assign(request: &mut Value, word: &str) -> anyhow::Result<()> {
    let (name, text) = word.split_once('=').with_context(|| format!("\"{word}\" is not FIELD=VALUE"))?;
    let path: Vec<&str> = name.split('.').collect();
    ensure!(path.len() <= 32 && !path.contains(&""), "\"{name}\" is not a valid field name");
    let value = match path[..] {
        [_, .., "env"] => text.into(),
        _ => value_of(text, &types_at(&as_text(&request["action"]), &path)),
    };
    let mut place = request;
    for part in path {
        ensure!(place.is_object() || place.is_null(), "{name} is given twice");
        place = &mut place[part];
    }
    ensure!(place.is_null(), "{name} is given twice");
    *place = value;
    Ok(())
}

pub(crate) fn list_of_actions() -> String {
    let row = |spec: &protocol::action::Spec| vec![format!("  {}", spec.name), spec.summary.to_owned()];
    table(&protocol::action::SPECS.iter().map(row).collect::<Vec<_>>())
}

pub(crate) fn help_on(action: &str) -> anyhow::Result<String> {
    let Some(schema) = schema_of(action) else { bail!("{}", protocol::vocabulary::unknown_action(action).message) };
    let mut help =
        format!("{}\n\nUsage: deskhand do {action} [FIELD=VALUE]...\n\nFields:", as_text(&schema["description"]));
    for (name, field) in schema["properties"].as_object().into_iter().flatten().filter(|(name, _)| *name != "action") {
        let required = if items(&schema["required"]).contains(&json!(name)) { "  (required)" } else { "" };
        help += &format!("\n  {name}={}{required}", shape(field));
        if let Some(about) = [field].into_iter().chain(forms(field)).find_map(|it| it["description"].as_str()) {
            help += &format!("\n      {}", about.replace('\n', " "));
        }
    }
    Ok(help)
}

fn shape(field: &'static Value) -> String {
    let mut shapes: Vec<String> = Vec::new();
    for form in forms(field) {
        let choices: Vec<_> = choices(form).map(String::from).collect();
        match form["properties"].as_object() {
            Some(fields) => shapes.push(format!("{{{}}}", fields.keys().cloned().collect::<Vec<_>>().join(", "))),
            None if choices.is_empty() => {
                shapes.extend(types(form).filter(|kind| *kind != "null").map(str::to_uppercase));
            }
            None => shapes.extend(choices),
        }
    }
    shapes.join("|")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_gets_its_fields_type() {
        for (action, word, expected) in [
            ("type", "text=123", json!({"text": "123"})),
            ("type", "text=\"a=b\"", json!({"text": "\"a=b\""})),
            ("type", "text=null", json!({"text": "null"})),
            ("type", "text.env=1", json!({"text": {"env": "1"}})),
            ("click", "x=1.50", json!({"x": 1.5})),
            ("click", "element.within.name=7", json!({"element": {"within": {"name": "7"}}})),
            ("click", "element={\"nth\": 2}", json!({"element": {"nth": 2}})),
            ("click", "capture.scale=1", json!({"capture": {"scale": 1}})),
            ("fill", "value=true", json!({"value": true})),
            ("fill", "value=12", json!({"value": 12})),
            ("fill", "value=\"12\"", json!({"value": "12"})),
            ("fill", "value=1.50", json!({"value": "1.50"})),
            ("fill", "value=007", json!({"value": "007"})),
            ("invoke_menu", "path=File,Save As", json!({"path": ["File", "Save As"]})),
            ("of_a_newer_service", "n=1", json!({"n": 1})),
        ] {
            let mut request = json!({"action": action});
            assign(&mut request, word).unwrap();
            request.as_object_mut().unwrap().remove("action");
            assert_eq!(request, expected, "{word}");
        }
    }

    #[test]
    fn each_action_has_help() {
        for spec in protocol::action::SPECS {
            assert!(help_on(spec.name).unwrap().contains("\n  target=desktop|chromium\n"), "{}", spec.name);
        }
    }
}
