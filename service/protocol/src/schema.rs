//! The JSON Schemas of all types. Requests are validated against the same ones that `openapi.yaml` shows.

use std::collections::HashMap;
use std::sync::LazyLock;

use model::{Error, Result};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::action::{SPECS, Spec};
use crate::route::Route;
use crate::validate::{decode, validate};

pub(crate) const PREFIX: &str = "#/components/schemas/";

pub(crate) struct Catalog {
    pub definitions: Map<String, Value>,
    pub actions: HashMap<&'static str, Value>,
    /// Each action's fields, without the groups that it shares.
    pub own_fields: HashMap<&'static str, Vec<String>>,
}

pub(crate) static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = PREFIX.into());
    let mut generator = settings.into_generator();
    let actions = SPECS
        .iter()
        .map(|spec| {
            (spec.name, action_schema(spec, spec.field_groups.iter().map(|group| group(&mut generator).into())))
        })
        .collect();
    let mut own = |spec: &Spec| {
        let fields = spec.field_groups[0](&mut generator).get("properties").and_then(Value::as_object).cloned();
        (spec.name, fields.unwrap_or_default().keys().cloned().collect())
    };
    let own_fields = SPECS.iter().map(&mut own).collect();
    generator.subschema_for::<crate::tools::ReadFile>();
    generator.subschema_for::<crate::tools::WriteFile>();
    generator.subschema_for::<crate::tools::AskAboutJob>();
    generator.subschema_for::<crate::resources::Failure>();
    for route in Route::ALL {
        route.describe(&mut generator);
    }
    Catalog { definitions: generator.take_definitions(true), actions, own_fields }
});

fn action_schema(spec: &Spec, groups: impl Iterator<Item = Value>) -> Value {
    let mut properties = Map::from_iter([("action".into(), json!({"type": "string", "const": spec.name}))]);
    let mut required = vec![json!("action")];
    for group in groups {
        properties.extend(group["properties"].as_object().cloned().unwrap_or_default());
        required.extend(group["required"].as_array().cloned().unwrap_or_default());
    }
    json!({
        "description": spec.summary,
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    })
}

pub fn definition<T: JsonSchema>() -> &'static Value {
    &CATALOG.definitions[T::schema_name().as_ref()]
}

pub fn schema_of(action: &str) -> Option<&'static Value> {
    CATALOG.actions.get(action)
}

/// The alternatives that `schema` allows; none if it allows anything.
pub fn forms(schema: &Value) -> Vec<&Value> {
    if let Some(name) = schema["$ref"].as_str() {
        // `Action` has no definition here: a batch parses its steps itself.
        return CATALOG.definitions.get(name.trim_start_matches(PREFIX)).map(forms).unwrap_or_default();
    }
    match schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        Some(alternatives) => alternatives.iter().flat_map(forms).collect(),
        None => schema.get("type").map(|_| schema).into_iter().collect(),
    }
}

pub(crate) fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice).iter().filter_map(Value::as_str)
}

pub fn types(form: &Value) -> impl Iterator<Item = &str> {
    strings(&form["type"])
}

pub fn choices(form: &Value) -> impl Iterator<Item = &str> {
    strings(&form["enum"]).chain(strings(&form["const"]))
}

/// Reads the JSON body of a route other than `/v1/actions`.
pub fn parse_body<T: JsonSchema + DeserializeOwned>(mut body: Value) -> Result<T> {
    validate(&mut body, definition::<T>(), "")?;
    decode(&body)
}

/// Turns query parameters into the JSON body that they stand for. A region is `x,y,width,height`, or JSON.
pub fn query_as_body<T: JsonSchema>(parameters: Vec<(String, String)>) -> Result<Value> {
    let mut body = Map::new();
    for (name, text) in parameters {
        let kind = &definition::<T>()["properties"][&name]["type"];
        let value = match text.split(',').collect::<Vec<_>>()[..] {
            _ if *kind == "string" || kind[0] == "string" => text.into(),
            [x, y, width, height] if !x.starts_with('{') => {
                json!({"x": literal(x), "y": literal(y), "width": literal(width), "height": literal(height)})
            }
            _ => literal(&text),
        };
        if body.insert(name.clone(), value).is_some() {
            return Err(Error::invalid(&name, "is given twice"));
        }
    }
    let mut body = body.into();
    validate(&mut body, definition::<T>(), "").map(|()| body)
}

fn literal(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}
