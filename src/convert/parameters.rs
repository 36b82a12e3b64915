//! Writes values that are not literal as `$(placeholders)`, and declares the parameters behind them.

use std::collections::{HashMap, HashSet};

use serde_json::{Value as Json, json};

use super::value::Value;
use crate::model::digest;
use crate::model::placeholder;

const MAX_NAME: usize = 56;
const BUILT_IN: [(&str, &str); 3] =
    [("AWS::Region", "aws.region"), ("AWS::AccountId", "aws.accountId"), ("AWS::Partition", "aws.partition")];

/// The ConfigMap in which an object finds the values that its source left open.
pub fn config_map(object_name: &str) -> String {
    format!("{object_name}-parameters")
}

/// Something that the user should hear about a parameter that has just been declared.
pub enum News {
    /// It waits for this key of the ConfigMap.
    Unknown(String, Value),
    FollowsSsm,
}

#[derive(Default)]
pub struct Parameters {
    pub config_map: String,
    pub declared: Vec<Json>,
    /// What each key of the ConfigMap stands for.
    pub unknown: HashMap<String, Value>,
    pub news: Vec<News>,
    by_definition: HashMap<String, String>,
    names: HashSet<String>,
    suffixes: HashMap<String, usize>,
}

impl Parameters {
    pub fn text(&mut self, value: &Value) -> String {
        let parts = match value {
            Value::Concat(parts) => parts.to_vec(),
            other => vec![other.clone()],
        };
        let mut written = String::new();
        for part in dynamic_references(&parts) {
            if let Value::Text(text) = &part {
                written.push_str(&placeholder::escape(text));
                continue;
            }
            // Before a placeholder, a `$` would turn it into the escape `$$(`.
            let dollars = written.split_off(written.trim_end_matches('$').len());
            if !dollars.is_empty() {
                written.push_str(&self.declare("dollar", json!({"value": dollars})));
            }
            written.push_str(&self.placeholder(&part));
        }
        written
    }

    /// The one element that is spliced into a list.
    pub fn list(&mut self, value: &Value) -> String {
        let is_list = matches!(value, Value::Call(name, _) if &**name == "Split");
        self.placeholder(&if is_list { value.clone() } else { Value::apply("Split", [",".into(), value.clone()]) })
    }

    fn placeholder(&mut self, value: &Value) -> String {
        if let Value::Ref(name) = value
            && let Some((_, ours)) = BUILT_IN.iter().find(|(theirs, _)| *theirs == &**name)
        {
            return format!("$({ours})");
        }
        let (name, definition) = self.define(value);
        self.declare(&name, definition)
    }

    /// A name to suggest, and a parameter without one.
    fn define(&mut self, value: &Value) -> (String, Json) {
        match value {
            Value::Parameter(parameter) if let Some(text) = &parameter.value => {
                (parameter.name.to_string(), json!({"value": self.text(&Value::Text(text.clone()))}))
            }
            Value::Call(function, name) if matches!(&**function, "ImportValue" | "Ssm") && is_text(name) => {
                let source = if &**function == "Ssm" { "ssmParameter" } else { "cloudFormationExport" };
                (suggestion(name), json!({"valueFrom": {source: {"name": self.text(name)}}}))
            }
            Value::Call(function, argument) if let Some((input, step)) = transform(function, argument.items()) => {
                let (name, mut definition) = match &input {
                    Value::Call(..) => self.define(&input),
                    other => (suggestion(other), json!({"value": self.text(other)})),
                };
                let mut steps = definition["transforms"].as_array().cloned().unwrap_or_default();
                steps.push(step);
                definition["transforms"] = steps.into();
                let kind = if &**function == "Split" { "List" } else { "Value" };
                (format!("{name}{kind}"), definition)
            }
            _ => match value.settle() {
                settled @ Value::Text(_) => (suggestion(value), json!({"value": self.text(&settled)})),
                settled => self.wait_for(settled),
            },
        }
    }

    fn wait_for(&mut self, value: Value) -> (String, Json) {
        let is_key = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        let key = match &value {
            Value::Ref(name) if !name.is_empty() && is_key(name) => name.to_string(),
            Value::Parameter(parameter) if is_key(&parameter.name) => parameter.name.to_string(),
            Value::Ref(name) if let Some(pseudo) = name.strip_prefix("AWS::").filter(|rest| is_key(rest)) => {
                format!("AWS.{pseudo}")
            }
            other => format!("{}-{}", identifier(&suggestion(other)), digest(&other.to_string(), 6)),
        };
        if self.unknown.insert(key.clone(), value.clone()).is_none() {
            self.news.push(News::Unknown(key.clone(), value));
        }
        (key.clone(), json!({"valueFrom": {"configMapKeyRef": {"name": self.config_map, "key": key}}}))
    }

    fn declare(&mut self, suggestion: &str, mut definition: Json) -> String {
        let base = identifier(suggestion);
        let identity = format!("{base} {definition}");
        if !self.by_definition.contains_key(&identity) {
            let mut name = base.clone();
            let suffix = self.suffixes.entry(base.clone()).or_insert(1);
            while !self.names.insert(name.clone()) {
                *suffix += 1;
                name = format!("{base}{suffix}");
            }
            self.news.extend(definition["valueFrom"].get("ssmParameter").map(|_| News::FollowsSsm));
            definition["name"] = name.as_str().into();
            self.declared.push(definition);
            self.by_definition.insert(identity.clone(), name);
        }
        format!("$({})", self.by_definition[&identity])
    }
}

fn is_text(value: &Value) -> bool {
    !matches!(value, Value::Absent | Value::List(_) | Value::Map(_))
}

/// The input of a function that Paddock has too, and the function as a step of `transforms`.
fn transform(function: &str, arguments: &[Value]) -> Option<(Value, Json)> {
    let is_split = |value: &Value| matches!(value, Value::Call(name, _) if &**name == "Split");
    match (function, arguments) {
        ("Split", [Value::Text(at), text]) if is_text(text) => Some((text.clone(), json!({"split": **at}))),
        ("Join", [Value::Text(with), list]) if is_split(list) => Some((list.clone(), json!({"join": **with}))),
        ("Select", [index, list]) if is_split(list) => {
            Some((list.clone(), json!({"select": index.settle().as_text()?.parse::<u16>().ok()?})))
        }
        ("Lookup", [key, table]) => {
            let row = |row: &super::value::Field| Some((row.key.as_text()?.to_owned(), row.value.as_text()?.into()));
            let rows: serde_json::Map<_, _> = table.fields().iter().map(row).collect::<Option<_>>()?;
            (!rows.is_empty()).then(|| (key.clone(), json!({"map": rows})))
        }
        _ => None,
    }
}

/// Turns each `{{resolve:…}}`, which may span several parts, into a call.
fn dynamic_references(parts: &[Value]) -> Vec<Value> {
    const OPENING: &str = "{{resolve:";
    let (mut outside, mut inside): (Vec<Value>, Option<Vec<Value>>) = Default::default();
    for part in parts {
        let Some(mut text) = part.as_text() else {
            inside.as_mut().unwrap_or(&mut outside).push(part.clone());
            continue;
        };
        while let Some((before, after)) = text.split_once(if inside.is_some() { "}}" } else { OPENING }) {
            match inside.take() {
                Some(mut reference) => {
                    reference.push(before.into());
                    outside.push(dynamic_reference(reference));
                }
                None => {
                    outside.push(before.into());
                    inside = Some(Vec::new());
                }
            }
            text = after;
        }
        inside.as_mut().unwrap_or(&mut outside).push(text.into());
    }
    outside.extend(inside.into_iter().flat_map(|unclosed| [OPENING.into()].into_iter().chain(unclosed)));
    outside
}

fn dynamic_reference(mut parts: Vec<Value>) -> Value {
    let name = parts.first().and_then(Value::as_text).and_then(|text| text.strip_prefix("ssm:")).map(Value::from);
    let function = if name.is_some() { "Ssm" } else { "Secret" };
    parts.splice(..usize::from(name.is_some()), name);
    Value::call(function, Value::concat(parts))
}

fn suggestion(value: &Value) -> String {
    let mut words = String::new();
    value.leaves(&mut |leaf| match leaf {
        _ if words.len() > MAX_NAME => {}
        Value::Text(text) | Value::Ref(text) => words.extend([" ", text]),
        Value::Parameter(parameter) => words.extend([" ", &parameter.name]),
        _ => {}
    });
    words
}

/// `eksctl-prod::Subnets` gives `eksctlProdSubnets`.
fn identifier(text: &str) -> String {
    let mut name = String::new();
    for word in text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
        let mut letters = word.chars();
        let first = letters.next().map(|first| if name.is_empty() { first } else { first.to_ascii_uppercase() });
        name.extend(first.into_iter().chain(letters));
    }
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        name.insert_str(0, "value");
    }
    name.truncate(MAX_NAME);
    name
}
