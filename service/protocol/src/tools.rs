//! MCP's tools. Clients reject unions and references, so each schema is a flat view of the request types.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::action::{SPECS, Spec};
use crate::resources::shapes;
use crate::schema::{CATALOG, choices, definition, forms, types};
use crate::{Caller, Feature};

pub const MACHINE_USE: &str = "machine_use";
pub const EXECUTE: &str = "execute";
pub const READ_FILE: &str = "read_file";
pub const WRITE_FILE: &str = "write_file";

const HOW_TO_READ: &str = "Use a Linux desktop (target: desktop) and its Chromium (target: chromium, the default). \
    Read with read_a11y, which lists each control as `[ref] role \"name\"`, or with read_text. \
    Take a screenshot only when pixels matter. If the tree is empty, use read_scene.";
const HOW_TO_DRIVE: &str = " Start with navigate, or with launch_app and then target: desktop on each call. Act by name, with element: {role, name} or a ref: \
    it is awaited, scrolled to and checked. x and y are pixels of your last screenshot. Set fields with fill. \
    Put steps that you can foresee in one batch. Each act says what changed, so don't look again just to check.";
/// Other names for an action or a field.
const SYNONYMS: [&str; 2] = ["sequence", "clip"];

shapes! { (Deserialize)
    #[serde(deny_unknown_fields)]
    struct ReadFile {
        /// A relative path starts at the home.
        #[schemars(length(max = 4096))]
        pub path: String,
        /// Bytes or entries to skip.
        pub offset: Option<u64>,
        pub uri: Option<String>,
    }

    #[serde(deny_unknown_fields)]
    struct WriteFile {
        #[schemars(length(max = 4096))]
        pub path: String,
        pub content: String,
        /// Whether content is base64.
        pub base64: Option<bool>,
        pub uri: Option<String>,
    }
}

/// Those that `caller` may use, on a machine with these targets.
pub fn list(caller: &Caller, targets: &[model::Target]) -> Vec<Value> {
    let is_usable = |spec: &&Spec| {
        (caller.has(spec.access.feature()) || (spec.name == "batch" && caller.has(Feature::Read)))
            && (spec.name != "upload" || caller.has(Feature::Files))
            && spec.only_on.is_none_or(|target| targets.contains(&target))
            && !SYNONYMS.contains(&spec.name)
    };
    let (specs, may_drive): (Vec<_>, _) = (SPECS.iter().filter(is_usable).collect(), caller.has(Feature::Drive));
    let advice = [HOW_TO_READ, if may_drive { HOW_TO_DRIVE } else { "" }].concat();
    let read_file =
        "Read a text file or a picture, or list a folder. A recording's uri as the path gives frames of it.";
    let tools = [
        (Feature::Read, MACHINE_USE, advice.as_str(), machine_use(&specs), !may_drive),
        (
            Feature::Exec,
            EXECUTE,
            "Run a bash command. To read a background one's output, redirect it to a file.",
            flat(definition::<crate::resources::Exec>(), 0),
            false,
        ),
        (Feature::Files, READ_FILE, read_file, flat(definition::<ReadFile>(), 0), true),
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

fn machine_use(specs: &[&Spec]) -> Value {
    let fields_of = |spec: &Spec| {
        let fields = CATALOG.actions[spec.name]["properties"].as_object().into_iter().flatten();
        fields.filter(|(name, _)| *name != "action" && !SYNONYMS.contains(&name.as_str()))
    };
    let uses = |name: &str, description: &Value| {
        specs
            .iter()
            .flat_map(|spec| fields_of(spec))
            .filter(|(other, it)| *other == name && it["description"] == *description)
            .count()
    };
    let signatures: Vec<_> = specs
        .iter()
        .map(|spec| {
            let own: Vec<_> =
                CATALOG.own_fields[spec.name].iter().map(String::as_str).filter(|it| !SYNONYMS.contains(it)).collect();
            if own.is_empty() { None } else { Some(format!("{}({})", spec.name, own.join(" "))) }
        })
        .collect();
    let names: Vec<_> = specs.iter().map(|spec| spec.name).collect();
    let description = format!("Own fields: {}", signatures.into_iter().flatten().collect::<Vec<_>>().join(" "));
    let mut properties =
        Map::from_iter([("action".into(), json!({"type": "string", "enum": names, "description": description}))]);
    for (name, schema) in specs.iter().flat_map(|spec| fields_of(spec)) {
        let mut field = flat(schema, 1);
        // A description has to hold for most of the actions that take the field.
        let takers = specs.iter().filter(|spec| fields_of(spec).any(|(other, _)| other == name)).count();
        let is_usual = uses(name, &schema["description"]) * 3 >= takers * 2;
        if !is_usual {
            field.as_object_mut().map(|field| field.remove("description"));
        }
        if is_usual || !properties.contains_key(name) {
            properties.insert(name.clone(), field);
        }
    }
    json!({"type": "object", "properties": properties, "required": ["action"]})
}

/// One plain type for `schema`. The service still takes the other forms.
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
        match depth {
            0 => {
                plain["properties"] = fields.iter().map(|(name, field)| (name.clone(), flat(field, 1))).collect();
                plain["required"] = form["required"].clone();
            }
            1 => plain["description"] = format!("{{{}}}", fields.keys().cloned().collect::<Vec<_>>().join(", ")).into(),
            _ => {}
        }
    }
    if let Some(description) = schema["description"].as_str().filter(|_| depth == 1) {
        let shape = plain["description"].as_str().map(|shape| format!("{shape} ")).unwrap_or_default();
        plain["description"] =
            (shape + &description.split(". ").next().unwrap_or_default().trim_end_matches('.').replace('`', "")).into();
    }
    plain
}

#[cfg(test)]
mod tests {
    use model::Target;

    use super::*;

    #[test]
    fn the_tools_are_flat_and_small_and_have_every_field() {
        let admin = Caller { id: String::new(), name: String::new(), features: vec![Feature::Admin] };
        let tools = list(&admin, &[Target::Desktop, Target::Chromium]);
        let text = json!(tools).to_string();
        assert!(text.len() < 11_500, "{}", text.len());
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
}
