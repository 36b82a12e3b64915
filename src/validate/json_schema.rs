//! The CRDs as one JSON Schema, for editors and kubeconform. It says nothing of a document of any other kind.

use serde_json::{Map, Value, json};

use super::{API_VERSION, metadata};
use crate::model::checks::{self, Kind};
use crate::model::crd;

/// The newest that both editors and kubeconform know well.
const DIALECT: &str = "http://json-schema.org/draft-07/schema#";

pub fn of_all_kinds() -> Value {
    let kinds: Map<_, _> = crd::all().iter().map(of_kind).collect();
    let names: Vec<_> = kinds.keys().collect();
    let when = |field: &str, test: Value| json!({"type": "object", "required": [field], "properties": {field: test}});
    let of_each = names.iter().map(
        |name| json!({"if": when("kind", json!({"const": name})), "then": {"$ref": format!("#/definitions/{name}")}}),
    );
    json!({
        "$schema": DIALECT,
        "title": "Paddock",
        // Other projects have a NodeGroup and a ProviderConfig too.
        "if": when("apiVersion", json!({"type": "string", "pattern": "^([a-z]+[.])?paddock[.]"})),
        "then": {
            "required": ["kind"],
            "properties": {"apiVersion": {"const": API_VERSION}, "kind": {"enum": names}},
            "allOf": of_each.collect::<Value>(),
        },
        "definitions": kinds,
    })
}

fn of_kind(definition: &Value) -> (String, Value) {
    let name = definition["spec"]["names"]["kind"].as_str().unwrap_or_default();
    let stored = definition.pointer(crd::SCHEMA).unwrap_or(&Value::Null);
    let mut schema = json!({
        "description": stored["description"],
        "type": "object",
        "required": ["metadata", "spec"],
        "properties": {"apiVersion": {}, "kind": {}, "metadata": metadata::schema(), "spec": stored["properties"]["spec"]},
    });
    if stored["properties"].get("status").is_some() {
        schema["properties"]["status"] =
            json!({"description": "Written by the controller, and ignored in a manifest."});
    }
    translate(&mut schema);
    let spec = &mut schema["properties"]["spec"];
    match name {
        "NodeGroup" => checks::add_as_keywords(Kind::NodeGroup, spec),
        "ProviderConfig" => checks::add_as_keywords(Kind::ProviderConfig, spec),
        _ => {}
    }
    (name.to_owned(), schema)
}

/// Says in JSON Schema's words what Kubernetes says in its own, or takes for granted.
fn translate(schema: &mut Value) {
    if schema["x-kubernetes-int-or-string"] == true {
        schema["type"] = json!(["integer", "string"]);
    }
    if schema["x-kubernetes-list-type"] == "set" {
        schema["uniqueItems"] = json!(true);
    }
    if schema.get("properties").is_some() {
        schema["additionalProperties"] = json!(false);
    }
    // Plans and freezes have their rules as CEL alone.
    for rule in schema["x-kubernetes-validations"].as_array().cloned().unwrap_or_default() {
        let pattern = rule["rule"].as_str().and_then(|rule| rule.strip_prefix("self.matches('")?.strip_suffix("')"));
        if let Some((pattern, message)) =
            pattern.filter(|pattern| !pattern.contains('\'')).zip(rule["message"].as_str())
        {
            checks::add_pattern(schema, pattern, message);
        }
    }
    let Some(keywords) = schema.as_object_mut() else { return };
    // OpenAPI's formats name the sizes of integers, which the bounds say too.
    keywords.retain(|keyword, _| !keyword.starts_with("x-kubernetes-") && keyword != "format");
    for (keyword, below) in keywords {
        match (keyword.as_str(), below) {
            ("properties", Value::Object(fields)) => fields.values_mut().for_each(translate),
            ("items" | "additionalProperties", below) => translate(below),
            _ => {}
        }
    }
}
