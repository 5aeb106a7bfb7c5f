//! What `tools/list` says. Clients reject unions and references, so each schema is a flat view of the request types.

use serde_json::{Map, Value, json};

use super::{AskAboutJob, EXECUTE, MACHINE_USE, READ_FILE, ReadFile, VALUES, WRITE_FILE, WriteFile};
use crate::action::{SPECS, Spec};
use crate::resources::Exec;
use crate::schema::{CATALOG, choices, definition, forms, types};
use crate::{Caller, Feature};

const HOW_TO_READ: &str = "Use Chromium, or with target: desktop in each call its Linux desktop. \
    read_a11y lists controls as [7] role \"name\", where 7 is the ref; if it is empty, try read_scene. \
    Take a screenshot only if pixels matter. \
    Point with element {role, name (whole), text (part), nth, within}, ref, selector (CSS), or x and y of your last picture. \
    region is {x, y, width, height}. until is like element, or {title} or {url}, and may hold gone: true; give it a durationMs. \
    The fields window and tab take ids from windows and tabs.";
const HOW_TO_DRIVE: &str = " Start with navigate (url may be back) or launch_app. Clicks, move, scroll, focus and fill take a point; \
    type and key may; from and to are points. fill sets any control: value is text, \"true\" or an option's label. \
    For a password or one-time code, send a secretName from secrets. key is like ctrl+s, a menu's path like File > Save. \
    steps are calls like this one. Each act says what changed; capture: true adds a picture.";
const HOW_TO_EXECUTE: &str = "Run a bash command. With background: true it returns an id at once. \
    Send that id in place of a command to read its output so far, with waitMs to wait for its end, or with cancel: true to end it. \
    timeoutMs (60000) also ends a background command, so give a server a long one.";
const HOW_TO_READ_FILES: &str =
    "Read a text file or a picture, or list a folder. A recording's uri as the path gives frames of it.";
/// Other names for an action or a field.
const SYNONYMS: [&str; 2] = ["sequence", "clip"];
/// Left out of the description, which has to be short. The schema has them.
const RARE_FIELDS: &str = "asRecorded captcha cursor delayMs format fps frame holdMs keepFrame maxWidth ocr pid points \
    quality scope screen secret tree waitUntil waypoints";
/// What the schema offers inside `steps`, where repeating every field would double its size. The service takes all.
const STEP_FIELDS: &str = "action target window tab element ref selector x y text value values secretName key url app \
    path paths direction amount button modifiers until durationMs accept range expression width height";
/// What it offers in an object that is inside another.
const INNER_FIELDS: &str = "role name text ref nth within selector element x y title url gone";
/// Leaving these out means something else than any of their values, so a model that must fill them needs `""`.
const OPEN_CHOICES: [&str; 2] = ["direction", "caret"];

/// Those that `caller` may use, on a machine with these targets.
pub fn list(caller: &Caller, targets: &[model::Target]) -> Vec<Value> {
    let is_usable = |spec: &&Spec| {
        (caller.has(spec.access.feature()) || (spec.name == "batch" && caller.has(Feature::Read)))
            && (spec.name != "upload" || caller.has(Feature::Files))
            && (spec.name != "secrets" || caller.has(Feature::Drive))
            && spec.only_on.is_none_or(|target| targets.contains(&target))
            && !SYNONYMS.contains(&spec.name)
    };
    let specs: Vec<_> = SPECS.iter().filter(is_usable).collect();
    let may_drive = caller.has(Feature::Drive);
    let how_to_use = format!("{HOW_TO_READ}{}\n{}", if may_drive { HOW_TO_DRIVE } else { "" }, signatures(&specs));
    let tools = [
        (Feature::Read, MACHINE_USE, how_to_use.as_str(), machine_use(&specs), !may_drive),
        (Feature::Exec, EXECUTE, HOW_TO_EXECUTE, execute(), false),
        (Feature::Files, READ_FILE, HOW_TO_READ_FILES, flat(definition::<ReadFile>(), 0), true),
        (
            Feature::Files,
            WRITE_FILE,
            "Write a file, making missing folders.",
            flat(definition::<WriteFile>(), 0),
            false,
        ),
    ];
    let describe = |(_, name, description, schema, only_reads)| json!({"name": name, "description": description, "inputSchema": schema, "annotations": {"readOnlyHint": only_reads}});
    tools.into_iter().filter(|(feature, ..)| caller.has(*feature)).map(describe).collect()
}

fn has_word(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

/// The actions and their fields. Some clients strip a schema's descriptions or choices, so the tool's own has them.
fn signatures(specs: &[&Spec]) -> String {
    let signature = |spec: &&Spec| {
        let own = CATALOG.own_fields[spec.name].iter().map(String::as_str);
        let own: Vec<_> = own.filter(|name| !SYNONYMS.contains(name) && !has_word(RARE_FIELDS, name)).collect();
        let is_bare = own.is_empty() || spec.name.ends_with("_click");
        if is_bare { spec.name.into() } else { format!("{}({})", spec.name, own.join(" ")) }
    };
    format!("Actions(own fields): {}", specs.iter().map(signature).collect::<Vec<String>>().join(" "))
}

fn machine_use(specs: &[&Spec]) -> Value {
    let fields_of = |spec: &&Spec| {
        let fields = CATALOG.actions[spec.name]["properties"].as_object().into_iter().flatten();
        fields.filter(|(name, _)| *name != "action" && !SYNONYMS.contains(&name.as_str()))
    };
    let fields: Vec<_> = specs.iter().flat_map(fields_of).collect();
    let names: Vec<_> = specs.iter().map(|spec| spec.name).collect();
    let mut properties = Map::from_iter([("action".into(), json!({"type": "string", "enum": names}))]);
    for (name, schema) in &fields {
        let mut field = flat(schema, 1);
        // A description has to hold for most of the actions that take the field.
        let takers: Vec<_> = fields.iter().filter(|(other, _)| other == name).collect();
        let agreeing = takers.iter().filter(|(_, other)| other["description"] == schema["description"]).count();
        let is_usual = agreeing * 3 >= takers.len() * 2;
        if !is_usual {
            field.as_object_mut().map(|field| field.remove("description"));
        }
        if OPEN_CHOICES.contains(&name.as_str()) {
            let choices: Vec<_> = forms(schema).into_iter().flat_map(choices).collect();
            field = json!({"type": "string", "description": choices.join(" or ")});
        }
        if is_usual || !properties.contains_key(*name) {
            properties.insert((*name).clone(), field);
        }
    }
    if names.contains(&"fill") {
        let values =
            json!({"type": "array", "items": {"type": "string"}, "description": "In place of value: several options"});
        properties.insert(VALUES.into(), values);
    }
    let of_a_step = |(name, field): (&String, &Value)| match fields.iter().find(|(other, _)| *other == name) {
        Some((_, schema)) => (name.clone(), flat(schema, 2)),
        None => (name.clone(), flat(field, 2)),
    };
    let step: Map<_, _> = properties.iter().filter(|(name, _)| has_word(STEP_FIELDS, name)).map(of_a_step).collect();
    properties["steps"]["items"] = json!({"type": "object", "properties": step, "required": ["action"]});
    json!({"type": "object", "properties": properties, "required": ["action"]})
}

fn execute() -> Value {
    let mut properties = Map::new();
    for schema in [definition::<Exec>(), definition::<AskAboutJob>()] {
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            properties.entry(name).or_insert(flat(field, 1));
        }
    }
    // An object whose fields have no fixed names can't be declared to every model.
    properties["env"] = json!({"type": "array", "items": {"type": "string"}, "description": "Each as NAME=value"});
    json!({"type": "object", "properties": properties})
}

/// One plain type for `schema`, which is `depth` objects deep. The service still takes the other forms.
fn flat(schema: &Value, depth: usize) -> Value {
    let forms: Vec<_> = forms(schema).into_iter().filter(|form| form["type"] != "null").collect();
    let as_a_list = forms.iter().find(|form| forms.len() == 2 && form["type"] == "array");
    let form = as_a_list.or(forms.first()).copied().unwrap_or(&Value::Null);
    let mut plain = json!({"type": types(form).next().unwrap_or("object")});
    let all_choices: Vec<_> = forms.iter().flat_map(|form| choices(form)).collect();
    if !all_choices.is_empty() && depth <= 1 {
        plain["enum"] = json!(all_choices);
    }
    if plain["type"] == "array" {
        plain["items"] = flat(&form["items"], depth + 1);
    }
    if let Some(fields) = form["properties"].as_object() {
        // Objects can hold their own kind, so each level offers less.
        let is_offered = |name: &str| match depth {
            0 => true,
            1 => !has_word("asRecorded waitMs frame position", name),
            2 => has_word(INNER_FIELDS, name),
            _ => has_word("role name text", name),
        };
        let offered = fields.iter().filter(|(name, _)| is_offered(name));
        let inner_depth = |name: &str| if name == "within" { 3 } else { depth + 1 };
        plain["properties"] = offered.map(|(name, field)| (name.clone(), flat(field, inner_depth(name)))).collect();
        if depth == 0 {
            plain["required"] = form["required"].clone();
        }
    }
    if let Some(description) = schema["description"].as_str().filter(|_| depth == 1) {
        let first_sentence = description.split(". ").next().unwrap_or_default().trim_end_matches('.');
        plain["description"] = first_sentence.replace('`', "").into();
    }
    plain
}

#[cfg(test)]
mod tests {
    use model::Target;

    use super::*;

    fn all_tools() -> Vec<Value> {
        let admin = Caller::named("admin", vec![Feature::Admin]);
        list(&admin, &[Target::Desktop, Target::Chromium])
    }

    #[test]
    fn the_tools_are_flat_and_small_and_have_every_field() {
        let tools = all_tools();
        let text = json!(tools).to_string();
        assert!(text.len() < 15_500, "{}", text.len());
        for rejected in ["$ref", "oneOf", "anyOf", "allOf", "additionalProperties", "\"type\":[", "null"] {
            assert!(!text.contains(rejected), "{rejected}");
        }
        for name in CATALOG.actions.values().flat_map(|action| action["properties"].as_object().unwrap().keys()) {
            assert!(
                SYNONYMS.contains(&name.as_str()) || tools[0]["inputSchema"]["properties"][name].is_object(),
                "{name}"
            );
        }
    }

    #[test]
    fn every_object_has_properties() {
        let mut schemas: Vec<_> = all_tools().iter().map(|tool| tool["inputSchema"].clone()).collect();
        while let Some(schema) = schemas.pop() {
            let fields = schema["properties"].as_object().cloned().unwrap_or_default();
            assert_eq!(schema["type"] == "object", !fields.is_empty(), "{schema}");
            schemas.extend(fields.into_values().chain(schema.get("items").cloned()));
        }
    }

    #[test]
    fn the_description_is_short_and_names_each_action_and_required_field() {
        let description = all_tools()[0]["description"].as_str().unwrap().to_owned();
        // Some clients cut a description there.
        assert!(description.len() <= 2048, "{}", description.len());
        for spec in SPECS.iter().filter(|spec| !SYNONYMS.contains(&spec.name)) {
            assert!(has_word(&description.replace('(', " "), spec.name), "{}", spec.name);
            let own = description.split_once(&format!(" {}(", spec.name)).and_then(|(_, rest)| rest.split(')').next());
            for field in crate::schema::strings(&CATALOG.actions[spec.name]["required"]).skip(1) {
                assert!(has_word(own.unwrap_or_default(), field), "{} {field}", spec.name);
            }
        }
    }
}
