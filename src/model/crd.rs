//! The CustomResourceDefinitions: the schemas of the types, with what Kubernetes needs beyond them.

use kube::CustomResourceExt;
use serde_json::{Value, json};

use super::checks::{self, Kind};
use super::fleet_rules;
use crate::api::{Freeze, NodeGroup, ProviderConfig, RolloutPlan};

/// Where a definition keeps its schema.
pub const SCHEMA: &str = "/spec/versions/0/schema/openAPIV3Schema";

pub fn all() -> [Value; 4] {
    [node_group(), provider_config(), rollout_plan(), freeze()]
}

pub fn node_group() -> Value {
    definition::<NodeGroup>(|fields| {
        checks::add_to_schema(Kind::NodeGroup, &mut fields["spec"]);
        fields["spec"]["properties"]["managementPolicies"]["x-kubernetes-list-type"] = json!("set");
        follow_kstatus(&mut fields["status"]);
    })
}

pub fn provider_config() -> Value {
    definition::<ProviderConfig>(|fields| checks::add_to_schema(Kind::ProviderConfig, &mut fields["spec"]))
}

pub fn rollout_plan() -> Value {
    definition::<RolloutPlan>(|fields| {
        fleet_rules::rollout_plan(&mut fields["spec"]);
        follow_kstatus(&mut fields["status"]);
    })
}

pub fn freeze() -> Value {
    definition::<Freeze>(|fields| {
        fleet_rules::freeze(&mut fields["spec"]);
        follow_kstatus(&mut fields["status"]);
    })
}

fn follow_kstatus(status: &mut Value) {
    // Without it, tools that compare generations take a new object for a finished one.
    status["default"] = json!({"observedGeneration": -1});
    let conditions = &mut status["properties"]["conditions"];
    conditions["x-kubernetes-list-type"] = json!("map");
    conditions["x-kubernetes-list-map-keys"] = json!(["type"]);
}

fn definition<T: CustomResourceExt>(finish: impl FnOnce(&mut Value)) -> Value {
    let mut definition = json!(T::crd());
    if let Some(schema) = definition.pointer_mut(SCHEMA) {
        tidy(schema);
        let spec = &mut schema["properties"]["spec"];
        mark_atomic("spec", spec);
        bound_integers(spec);
        finish(&mut schema["properties"]);
    }
    definition
}

/// The schemas directly below `schema`, each with its field's name.
fn children(schema: &mut Value) -> Vec<(&str, &mut Value)> {
    let mut children = Vec::new();
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(fields)) => {
                children.extend(fields.iter_mut().map(|(name, field)| (name.as_str(), field)));
            }
            ("items" | "additionalProperties", child) => children.push(("", child)),
            _ => {}
        }
    }
    children
}

/// Nothing is nullable, so the API server drops a null; and nothing has a default, so absent stays absent.
fn tidy(schema: &mut Value) {
    if let Some(keywords) = schema.as_object_mut() {
        keywords.retain(|keyword, _| !matches!(keyword.as_str(), "nullable" | "default" | "title" | "uniqueItems"));
        // Kubernetes knows no unsigned format.
        if keywords.get("format").is_some_and(|format| format == "uint32") {
            keywords.extend([("format".into(), json!("int32")), ("minimum".into(), json!(0))]);
        }
        if let Some(Value::Array(values)) = keywords.get_mut("enum") {
            values.retain(|value| !value.is_null());
        }
    }
    children(schema).into_iter().for_each(|(_, child)| tidy(child));
}

/// Two managers must not be able to merge their lists, refs or selectors into one that neither wrote.
fn mark_atomic(name: &str, schema: &mut Value) {
    if schema["type"] == "array" {
        schema["x-kubernetes-list-type"] = json!("atomic");
    } else if name.ends_with("Selector") || name.ends_with("Ref") {
        schema["x-kubernetes-map-type"] = json!("atomic");
    } else {
        children(schema).into_iter().for_each(|(name, child)| mark_atomic(name, child));
    }
}

/// Whatever the API server stores must decode.
fn bound_integers(schema: &mut Value) {
    if schema["type"] == "integer" || schema["x-kubernetes-int-or-string"] == true {
        schema["minimum"] = json!(i32::MIN);
        schema["maximum"] = json!(i32::MAX);
    }
    children(schema).into_iter().for_each(|(_, child)| bound_integers(child));
}
