//! A session's script as the source of a pytest test. Whatever came from the session is written as a literal.

use protocol::action::{SPECS, can_be_secret};
use protocol::history::Script;
use serde_json::Value;

use crate::output::as_text;

const SESSION: &str = "deskhand_session";
const MAX_NAME_CHARS: usize = 60;

pub(crate) fn test_of(script: &Script) -> String {
    let mut head = Vec::new();
    head.extend((!script.variables.is_empty()).then(|| "import os\n".to_owned()));
    let marker =
        script.given_defaults().map(|defaults| format!("@pytest.mark.deskhand(defaults={})\n", literal(&defaults)));
    head.extend(marker.is_some().then(|| "import pytest\n".to_owned()));
    let imports = if head.is_empty() { String::new() } else { head.join("\n") + "\n\n" };
    let body: String = script.steps.iter().flat_map(statements).map(|line| format!("    {line}\n")).collect();
    format!("{imports}{}def test_{}({SESSION}):\n{body}", marker.unwrap_or_default(), name_of(&script.label))
}

fn name_of(label: &str) -> String {
    let own_part = label.rsplit("::").next().unwrap_or(label).to_ascii_lowercase();
    let words: Vec<_> =
        own_part.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name: String = words.strip_prefix(&["test"]).unwrap_or(&words).join("_").chars().take(MAX_NAME_CHARS).collect();
    if name.is_empty() { "session".into() } else { name }
}

fn statements(step: &Value) -> Vec<String> {
    let action = as_text(&step["action"]);
    let fields =
        step.as_object().into_iter().flatten().filter(|(name, _)| !["action", "expect"].contains(&name.as_str()));
    let mut arguments: Vec<_> = fields.map(|(name, value)| argument(name, value)).collect();
    let enters_a_variable = ["text", "value"].iter().any(|field| variable_in(&step[field]).is_some());
    if enters_a_variable && step["secret"].is_null() && can_be_secret(&action) {
        arguments.push("secret=True".into());
    }
    let method = match action.as_str() {
        "exec" => {
            arguments.push("check=True".into());
            "exec"
        }
        known if SPECS.iter().any(|spec| spec.name == known) => known,
        _ => {
            arguments.insert(0, literal(&step["action"]));
            "act"
        }
    };
    let call = format!("{SESSION}.{method}({})", arguments.join(", "));
    let expected: Vec<_> = step["expect"].as_object().into_iter().flatten().collect();
    let check = |result: &str, (field, value): &(&String, &Value)| {
        format!("assert {result}[{}] == {}", Value::from(field.as_str()), plain_literal(value))
    };
    match &expected[..] {
        [] => vec![call],
        [only] => vec![check(&call, only)],
        several => {
            [format!("result = {call}")].into_iter().chain(several.iter().map(|it| check("result", it))).collect()
        }
    }
}

fn argument(name: &str, value: &Value) -> String {
    match (name, value["nth"].as_u64()) {
        ("tab", Some(nth)) => format!(r#"tab={SESSION}.tabs()["tabs"][{}]["id"]"#, nth.saturating_sub(1)),
        ("from", _) => format!("from_={}", literal(value)),
        _ if !name.is_empty() && name.chars().all(|it| it.is_ascii_alphabetic()) => {
            format!("{name}={}", literal(value))
        }
        _ => format!("**{{{}: {}}}", Value::from(name), literal(value)),
    }
}

fn variable_in(value: &Value) -> Option<&Value> {
    value.as_object().filter(|fields| fields.len() == 1)?.get("env").filter(|name| name.is_string())
}

/// With `{env: NAME}` as that variable's value.
fn literal(value: &Value) -> String {
    variable_in(value).map_or_else(|| written(value, literal), |name| format!("os.environ[{name}]"))
}

fn plain_literal(value: &Value) -> String {
    written(value, plain_literal)
}

/// JSON's texts and numbers are Python's too.
fn written(value: &Value, part: fn(&Value) -> String) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
        Value::Array(items) => format!("[{}]", items.iter().map(part).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let each = fields.iter().map(|(name, value)| format!("{}: {}", Value::from(name.as_str()), part(value)));
            format!("{{{}}}", each.collect::<Vec<_>>().join(", "))
        }
        Value::String(_) | Value::Number(_) => value.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_session_s_texts_never_become_code() {
        let step = json!({"action": "x); print(1", "a=print(1),b": "\"\n", "expect": {"value": {"env": "A"}}});
        let expected =
            r#"assert deskhand_session.act("x); print(1", **{"a=print(1),b": "\"\n"})["value"] == {"env": "A"}"#;
        assert_eq!(super::statements(&step), [expected]);
        assert_eq!(super::name_of("tests/a.py::test_Buy(): print(1)"), "buy_print_1");
    }
}
