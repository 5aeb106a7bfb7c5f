//! `openapi.yaml`, from the tables of routes and actions.

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::action::SPECS;
use crate::schema::{CATALOG, PREFIX};
use crate::{Feature, Guard, Route};

pub fn yaml() -> String {
    serde_norway::to_string(&document()).expect("JSON is YAML")
}

pub fn document() -> Value {
    let mut paths = json!({});
    for &route in Route::ALL {
        paths[route.path().replace('*', "")][route.method().to_lowercase()] = operation(route);
    }
    let header = |name, description| json!({"name": name, "in": "header", "description": description, "schema": {"type": "string"}});
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "deskhand",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "A Linux desktop and browser that agents drive over HTTP. Clients must tolerate new fields and codes.",
            "license": {"name": "MIT OR Apache-2.0", "identifier": "MIT OR Apache-2.0"},
        },
        "security": [{"bearer": []}, {"header": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer"},
                "header": {"type": "apiKey", "in": "header", "name": "X-Deskhand-Token"},
            },
            "parameters": {
                "Session": header("X-Deskhand-Session", "A session of this token; by default the token's own."),
                "Machine": header("X-Deskhand-Machine", "The machine's name."),
                "Key": header("Idempotency-Key", "For 24 hours, the same key and body give the first result."),
            },
            "schemas": schemas(),
        },
    })
}

fn schemas() -> Map<String, Value> {
    let mut schemas = CATALOG.definitions.clone();
    let mut each = Vec::new();
    let mut mapping = Map::new();
    for spec in SPECS {
        let name: String = spec.name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        let pointer = format!("{PREFIX}{name}Action");
        let mut schema = CATALOG.actions[spec.name].clone();
        schema["x-feature"] = spec.access.feature().to_string().into();
        schemas.insert(format!("{name}Action"), schema);
        each.push(json!({"$ref": pointer}));
        mapping.insert(spec.name.into(), pointer.into());
    }
    let action = json!({"oneOf": each, "discriminator": {"propertyName": "action", "mapping": mapping}});
    schemas.insert("Action".into(), action);
    schemas.sort_keys();
    schemas
}

fn operation(route: Route) -> Value {
    let mut generator = SchemaSettings::draft2020_12().with(|it| it.definitions_path = PREFIX.into()).into_generator();
    let shapes = route.describe(&mut generator);
    let failure = format!("{PREFIX}{}", if route.is_enveloped() { "Envelope" } else { "Failure" });
    let success = if route.is_socket() { "101" } else { "200" };
    let mut operation = json!({
        "operationId": format!("{route:?}"),
        "summary": route.summary(),
        "parameters": parameters(route, shapes.query.as_deref()),
        "responses": {
            success: {"description": "Done.", "content": shapes.answer},
            "default": {"description": "Refused or failed.", "content": {"application/json": {"schema": {"$ref": failure}}}},
        },
    });
    if route == Route::Mcp {
        operation["responses"]["default"] = json!({
            "description": "A JSON-RPC error. If deskhand refused the request, its data is an Error.",
            "content": {"application/json": {}},
        });
    }
    if let Some(content) = shapes.body {
        operation["requestBody"] = json!({"content": content});
    }
    match route.guard() {
        Guard::Open => operation["security"] = json!([]),
        Guard::ByAction => operation["x-feature"] = "by action".into(),
        _ if route.is_about_records() => operation["x-feature"] = "machine.read or machine.lease".into(),
        Guard::ReadOrTicket => operation["x-feature"] = Feature::Read.to_string().into(),
        Guard::Needs(feature) => operation["x-feature"] = feature.to_string().into(),
    }
    operation
}

fn parameters(route: Route, query: Option<&str>) -> Vec<Value> {
    let mut parameters = Vec::new();
    if route.guard() != Guard::Open {
        parameters
            .extend(["Session", "Machine"].map(|name| json!({"$ref": format!("#/components/parameters/{name}")})));
    }
    if route.guard() != Guard::Open && route.method() != "GET" {
        parameters.push(json!({"$ref": "#/components/parameters/Key"}));
    }
    for name in route.path().split('/').filter(|part| part.starts_with('{')) {
        let name = name.trim_matches(['{', '*', '}']);
        parameters.push(json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}));
    }
    let Some(query) = query.map(|name| &CATALOG.definitions[name]) else { return parameters };
    for (name, schema) in query["properties"].as_object().into_iter().flatten() {
        let required = query["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
        let schema = match name.as_str() {
            "region" | "clip" => json!({"type": "string", "description": "x,y,width,height"}),
            _ => schema.clone(),
        };
        parameters.push(json!({"name": name, "in": "query", "required": required, "schema": schema}));
    }
    parameters
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_committed_document_is_current() {
        let committed = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../openapi.yaml")).unwrap();
        assert!(committed == super::yaml(), "openapi.yaml is stale. Run: cargo run -- openapi > openapi.yaml");
    }
}
