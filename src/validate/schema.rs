//! Holds an object against its CRD's own schema, as the API server does under strict field validation.
//! The schema's `pattern`s and CEL are left to `Kind::broken_rules`.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::suggest::{self, clip};
use super::{Fault, Kind, MOST_SHOWN, fixes, metadata};
use crate::input::Node;
use crate::model::crd;

#[derive(Default)]
pub struct Faults {
    /// Unknown and missing fields, wrong types and unknown words: with any, the object does not decode.
    pub shape: Vec<Fault>,
    /// Sizes and ranges, of which a rule may have more to say.
    pub bounds: Vec<Fault>,
}

pub fn of_object(definition: &Value) -> Value {
    let spec = definition.pointer(crd::SCHEMA).map(|schema| &schema["properties"]["spec"]);
    json!({
        "type": "object",
        "required": ["metadata", "spec"],
        "properties": {"apiVersion": {}, "kind": {}, "metadata": metadata::schema(), "spec": spec},
    })
}

/// Also drops the fields that are null, as the API server does, and blanks the values of a wrong type.
pub fn check(kind: Kind, object: &mut Value, source: Option<&Node>) -> Faults {
    let root = kind.schema();
    let mut walk = Walk { root, source, faults: Faults::default() };
    walk.value("", root, object);
    walk.faults
}

/// What a schema asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Text,
    Integer,
    IntegerOrText,
    Boolean,
    List,
    Map,
    Object,
}

impl Type {
    pub fn of(schema: &Value) -> Option<Self> {
        Some(match schema["type"].as_str() {
            Some("string") => Self::Text,
            Some("integer") => Self::Integer,
            Some("boolean") => Self::Boolean,
            Some("array") => Self::List,
            Some("object") if schema.get("additionalProperties").is_some() => Self::Map,
            Some("object") => Self::Object,
            _ => return (schema["x-kubernetes-int-or-string"] == true).then_some(Self::IntegerOrText),
        })
    }

    fn takes(self, value: &Value) -> bool {
        match self {
            Self::Text => value.is_string(),
            Self::Integer => value.is_i64(),
            Self::IntegerOrText => value.is_i64() || value.is_string(),
            Self::Boolean => value.is_boolean(),
            Self::List => value.is_array(),
            Self::Map | Self::Object => value.is_object(),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Integer => "a whole number",
            Self::IntegerOrText => "a whole number or text",
            Self::Boolean => "true or false",
            Self::List => "a list",
            Self::Map => "a map",
            Self::Object => "a block of fields",
        }
    }
}

struct Walk<'a> {
    root: &'a Value,
    source: Option<&'a Node>,
    faults: Faults,
}

impl Walk<'_> {
    /// Finding a fix is slow, so it is left out for a fault that will not be shown.
    fn fix(&self, find: impl FnOnce() -> Option<String>) -> Option<String> {
        (self.faults.shape.len() < MOST_SHOWN).then(find)?
    }

    fn value(&mut self, path: &str, schema: &Value, value: &mut Value) {
        let Some(wanted) = Type::of(schema) else { return };
        if !wanted.takes(value) {
            let fix = self.fix(|| fixes::for_type(schema, value, self.source.and_then(|source| source.at(path))));
            let message = format!("must be {}, not {}", wanted.name(), describe(value));
            // What lies within it is not for the rules to judge.
            *value = Value::Null;
            return self.faults.shape.push(Fault::new(path, message).fix(fix));
        }
        if let Some(fields) = value.as_object_mut() {
            fields.retain(|name, field| {
                !field.is_null() || wanted == Type::Object && schema["properties"][name].is_null()
            });
        }
        self.faults.bounds.extend(out_of_bounds(path, schema, value));
        match value {
            Value::String(text) => self.word(path, schema, text),
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.value(&format!("{path}[{index}]"), &schema["items"], item);
                }
            }
            Value::Object(entries) if wanted == Type::Map => {
                for (key, entry) in entries {
                    self.value(&format!("{path}[{key}]"), &schema["additionalProperties"], entry);
                }
            }
            Value::Object(fields) => self.fields(path, schema, fields),
            _ => {}
        }
    }

    fn word(&mut self, path: &str, schema: &Value, text: &str) {
        let words: Vec<_> = texts(&schema["enum"]).collect();
        if !words.is_empty() && !words.contains(&text) {
            let fault = Fault::new(path, format!("{:?} must be one of {}", clip(text), words.join(", ")));
            self.faults.shape.push(fault.fix(self.fix(|| suggest::word(text, &words))));
        }
    }

    fn fields(&mut self, path: &str, schema: &Value, fields: &mut Map<String, Value>) {
        for name in texts(&schema["required"]).filter(|name| !fields.contains_key(*name)) {
            self.faults.shape.push(Fault::new(below(path, name), "is required"));
        }
        for (name, field) in fields {
            match schema["properties"].get(name) {
                Some(schema) => self.value(&below(path, name), schema, field),
                None => {
                    let fault = Fault { in_name: true, ..Fault::new(below(path, name), "is not a known field") };
                    let fix = self.fix(|| Some(suggest::field(name, path, schema, self.root)));
                    self.faults.shape.push(fault.fix(fix));
                }
            }
        }
    }
}

fn out_of_bounds(path: &str, schema: &Value, value: &Value) -> Option<Fault> {
    let over = |keyword: &str, size: usize, unit: &str| {
        let most = schema[keyword].as_u64().filter(|most| size as u64 > *most)?;
        Some(Fault::new(path, format!("must have at most {most} {unit}, not {size}")))
    };
    match value {
        Value::String(text) => over("maxLength", text.chars().count(), "characters"),
        Value::Object(entries) => over("maxProperties", entries.len(), "entries"),
        Value::Array(items) if schema["x-kubernetes-list-type"] == "set" => {
            let mut seen = HashSet::new();
            let twice = items.iter().filter_map(Value::as_str).find(|item| !seen.insert(*item))?;
            Some(Fault::new(path, format!("must not hold {:?} twice", clip(twice))))
        }
        Value::Array(items) => over("maxItems", items.len(), "entries"),
        Value::Number(number) => {
            let range = schema["minimum"].as_i64()?..=schema["maximum"].as_i64()?;
            let fix =
                (Type::of(schema) == Some(Type::IntegerOrText)).then(|| format!("if it is text, write \"{number}\""));
            let fault = Fault::new(path, format!("{number} must be from {} to {}", range.start(), range.end()));
            (!range.contains(&number.as_i64()?)).then(|| fault.fix(fix))
        }
        _ => None,
    }
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

pub fn below(path: &str, name: &str) -> String {
    match path {
        _ if name.is_empty() || name.contains(['.', '[']) => format!("{path}[{name}]"),
        "" => name.to_owned(),
        _ => format!("{path}.{name}"),
    }
}

fn describe(value: &Value) -> String {
    match value {
        Value::Null => "empty".into(),
        Value::Bool(value) => format!("the boolean {value}"),
        Value::Number(number) => format!("the number {number}"),
        Value::String(_) => "text".into(),
        Value::Array(_) => "a list".into(),
        Value::Object(_) => "a map".into(),
    }
}
