//! JSON or YAML whose numbers and booleans keep their spelling, since a field may take `12.50` or `007` as text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::{Context, bail};
use protocol::resources::{Exec, NewSession};
use protocol::schema::{definition, forms, schema_of, types};
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Document {
    Null,
    Text(String),
    /// What JSON or YAML reads as a number or a boolean.
    Bare {
        value: Value,
        spelling: String,
    },
    List(Vec<Document>),
    Fields(Vec<(String, Document)>),
}

impl Document {
    /// JSON goes first, since YAML lacks its surrogate pairs and its tabs.
    pub fn parse(text: &str, is_json: bool) -> anyhow::Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        match serde_json::from_str::<Value>(text) {
            Ok(_) => Ok(Self::of_json(serde_json::from_str(text)?)?),
            Err(error) if is_json => bail!("it is not valid JSON: {error}"),
            Err(_) => {
                // The parser gives a scalar's type or its spelling, but not both at once.
                let typed: Self = serde_norway::from_str(text).context("it is neither JSON nor YAML")?;
                Ok(Spelling(&typed).deserialize(serde_norway::Deserializer::from_str(text))?)
            }
        }
    }

    fn of_json(raw: &RawValue) -> serde_json::Result<Self> {
        let text = raw.get();
        Ok(match text.as_bytes()[0] {
            b'[' => Self::List(
                serde_json::from_str::<Vec<_>>(text)?.into_iter().map(Self::of_json).collect::<Result<_, _>>()?,
            ),
            b'{' => {
                let fields = serde_json::from_str::<BTreeMap<String, _>>(text)?.into_iter();
                Self::Fields(
                    fields.map(|(name, raw)| Ok((name, Self::of_json(raw)?))).collect::<serde_json::Result<_>>()?,
                )
            }
            b'"' => Self::Text(serde_json::from_str(text)?),
            b'n' => Self::Null,
            _ => Self::Bare { value: serde_json::from_str(text)?, spelling: text.into() },
        })
    }

    /// A step, a list of steps, or a session's fields with `steps`.
    pub fn into_steps(self) -> Value {
        match self {
            Self::List(steps) => steps.into_iter().map(Self::into_steps).collect(),
            Self::Fields(fields) => {
                let schema = match fields.iter().find(|(name, _)| name == "action") {
                    Some((_, Self::Text(action))) if action == "exec" => Some(definition::<Exec>()),
                    Some((_, Self::Text(action))) => schema_of(action),
                    _ => Some(definition::<NewSession>()),
                };
                let each = fields.into_iter().map(|(name, field)| {
                    let value = if name == "steps" {
                        field.into_steps()
                    } else {
                        field.into_value(&inside(schema.as_slice(), Some(&name)))
                    };
                    (name, value)
                });
                each.collect::<Map<_, _>>().into()
            }
            other => other.into_value(&[]),
        }
    }

    /// `schemas` are those that it may fit. With none, it keeps the type that it was read as.
    fn into_value(self, schemas: &[&'static Value]) -> Value {
        let takes = |kind: &str| schemas.iter().flat_map(|schema| forms(schema)).flat_map(types).any(|it| it == kind);
        match self {
            Self::Null => Value::Null,
            Self::Text(text) => text.into(),
            Self::Bare { value, spelling } => {
                let fits = if value.is_boolean() { takes("boolean") } else { takes("number") || takes("integer") };
                let is_as_spelt = serde_json::to_string(&value).is_ok_and(|written| written == spelling);
                // JSON has no infinity, and null would pass for a field that was left out.
                if value.is_null() || (takes("string") && !(fits && is_as_spelt)) { spelling.into() } else { value }
            }
            Self::List(items) => items.into_iter().map(|item| item.into_value(&inside(schemas, None))).collect(),
            Self::Fields(fields) => {
                let each = fields.into_iter().map(|(name, field)| {
                    let value = field.into_value(&inside(schemas, Some(&name)));
                    (name, value)
                });
                each.collect::<Map<_, _>>().into()
            }
        }
    }
}

/// The schemas of the field `name`, or with none those of a list's items.
fn inside(schemas: &[&'static Value], name: Option<&str>) -> Vec<&'static Value> {
    let each = schemas.iter().flat_map(|schema| forms(schema)).filter_map(|form| match name {
        Some(name) => form["properties"].get(name).or(form.get("additionalProperties")),
        None => form.get("items"),
    });
    each.collect()
}

/// The first pass over YAML, which leaves the spellings empty.
impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Types)
    }
}

struct Types;

fn bare<E>(value: impl Into<Value>) -> Result<Document, E> {
    Ok(Document::Bare { value: value.into(), spelling: String::new() })
}

impl<'de> Visitor<'de> for Types {
    type Value = Document;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value without a tag; put text that begins with ! in quotes")
    }

    fn visit_unit<E>(self) -> Result<Document, E> {
        Ok(Document::Null)
    }

    fn visit_none<E>(self) -> Result<Document, E> {
        Ok(Document::Null)
    }

    fn visit_str<E>(self, text: &str) -> Result<Document, E> {
        Ok(Document::Text(text.into()))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Document, E> {
        bare(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Document, E> {
        bare(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Document, E> {
        bare(value)
    }

    fn visit_i128<E>(self, value: i128) -> Result<Document, E> {
        bare(value as f64)
    }

    fn visit_u128<E>(self, value: u128) -> Result<Document, E> {
        bare(value as f64)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Document, E> {
        bare(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Document, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Document::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Document, A::Error> {
        std::iter::from_fn(|| fields.next_entry().transpose()).collect::<Result<_, _>>().map(Document::Fields)
    }
}

/// The second pass, which follows the first one's result, adds the spellings and applies merge keys.
struct Spelling<'a>(&'a Document);

impl<'de> DeserializeSeed<'de> for Spelling<'_> {
    type Value = Document;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Document, D::Error> {
        match self.0 {
            Document::Bare { value, .. } => {
                String::deserialize(deserializer).map(|spelling| Document::Bare { value: value.clone(), spelling })
            }
            Document::List(_) | Document::Fields(_) => deserializer.deserialize_any(self),
            other => IgnoredAny::deserialize(deserializer).map(|_| other.clone()),
        }
    }
}

impl<'de> Visitor<'de> for Spelling<'_> {
    type Value = Document;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("what the first pass found")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Document, A::Error> {
        let Document::List(typed) = self.0 else { return Err(de::Error::invalid_type(de::Unexpected::Seq, &self)) };
        let each = typed.iter().filter_map(|item| items.next_element_seed(Spelling(item)).transpose());
        each.collect::<Result<_, _>>().map(Document::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Document, A::Error> {
        let Document::Fields(typed) = self.0 else { return Err(de::Error::invalid_type(de::Unexpected::Map, &self)) };
        let mut fields = Vec::new();
        let mut merged = Vec::new();
        let mut names = BTreeSet::new();
        for (name, field) in typed {
            entries.next_key::<IgnoredAny>()?;
            match entries.next_value_seed(Spelling(field))? {
                _ if !names.insert(name.clone()) => return Err(de::Error::custom(format!("{name} is given twice"))),
                Document::List(sources) if name == "<<" => merged = sources,
                source if name == "<<" => merged = vec![source],
                value => fields.push((name.clone(), value)),
            }
        }
        for source in merged {
            let Document::Fields(more) = source else { return Err(de::Error::custom("<< takes only fields")) };
            fields.extend(more.into_iter().filter(|(name, _)| names.insert(name.clone())));
        }
        Ok(Document::Fields(fields))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn steps(text: &str) -> Value {
        Document::parse(text, false).unwrap().into_steps()
    }

    #[test]
    fn what_is_entered_as_text_keeps_its_spelling() {
        let spellings =
            "12.50 +4915112345678 007 1e3 0x1F 0o17 1_000 -0 .5 5. .inf .NaN True 1.10 89014103211118510720";
        for spelling in spellings.split(' ') {
            let file = format!(
                "label: {spelling}
steps:
- {{action: fill, value: &it {spelling}, element: {{within: {{name: *it}}}}}}
- {{action: batch, steps: [{{action: type, text: *it}}, {{action: fill, value: [*it]}}]}}
- {{action: exec, command: *it, env: {{A: *it}}}}"
            );
            let inner = json!([{"action": "type", "text": spelling}, {"action": "fill", "value": [spelling]}]);
            let expected = json!([
                {"action": "fill", "value": spelling, "element": {"within": {"name": spelling}}},
                {"action": "batch", "steps": inner},
                {"action": "exec", "command": spelling, "env": {"A": spelling}},
            ]);
            assert_eq!(steps(&file), json!({"label": spelling, "steps": expected}));
        }
        assert_eq!(steps(r#"[{"action": "fill", "value": 12.50}]"#)[0]["value"], "12.50");
    }

    #[test]
    fn numbers_and_booleans_stay_so_where_they_are_meant() {
        let file = "metadata: {a: 1.50}\nsteps: [{action: click, x: 1.50, capture: True}, {action: fill, value: 12}, {action: fill, value: true}]";
        let expected = json!([{"action": "click", "x": 1.5, "capture": true}, {"action": "fill", "value": 12}, {"action": "fill", "value": true}]);
        assert_eq!(steps(file), json!({"metadata": {"a": 1.5}, "steps": expected}));
    }

    #[test]
    fn a_field_of_its_own_wins_over_a_merged_one_and_none_is_given_twice() {
        let merged = steps("- &first {action: type, text: 1.0, delayMs: 1}\n- {text: 2.0, <<: [*first]}");
        assert_eq!(merged[1], json!({"action": "type", "text": "2.0", "delayMs": 1}));
        assert!(Document::parse("{text: a, text: b}", false).unwrap_err().to_string().contains("twice"));
    }
}
