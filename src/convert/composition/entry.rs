//! A patch, readiness check or connection detail, as function-patch-and-transform needs it written.
//!
//! In resources mode the API server filled in defaults and pruned unknown fields. In a step's input it does neither.

use serde_json::{Map, Value as Json, json};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum List {
    Patches,
    ReadinessChecks,
    ConnectionDetails,
}

impl List {
    pub const ALL: [Self; 3] = [Self::Patches, Self::ReadinessChecks, Self::ConnectionDetails];

    pub fn key(self) -> &'static str {
        match self {
            Self::Patches => "patches",
            Self::ReadinessChecks => "readinessChecks",
            Self::ConnectionDetails => "connectionDetails",
        }
    }

    /// Writes the defaults out, and returns the unknown fields, which it removes.
    pub fn complete(self, entry: &mut Json) -> Vec<String> {
        let Some(entry) = entry.as_object_mut() else { return Vec::new() };
        match self {
            Self::Patches => patch(entry),
            Self::ReadinessChecks => readiness_check(entry),
            Self::ConnectionDetails => connection_detail(entry),
        }
    }
}

/// False for a patch that reads the composed resource.
pub fn writes_resource(patch: &Json) -> bool {
    let kind = patch["type"].as_str().unwrap_or_default();
    !kind.starts_with("To") && !kind.starts_with("CombineTo")
}

/// A patch without `toFieldPath` writes to the path that it reads.
pub fn target(patch: &Json) -> &str {
    patch["toFieldPath"].as_str().or(patch["fromFieldPath"].as_str()).unwrap_or_default()
}

pub fn each<'a>(parent: &'a mut Map<String, Json>, key: &str) -> impl Iterator<Item = &'a mut Json> + use<'a> {
    parent.get_mut(key).and_then(Json::as_array_mut).into_iter().flatten()
}

/// Removes, and returns, the keys that are not `known`.
pub fn prune(map: &mut Map<String, Json>, known: &[&str]) -> Vec<String> {
    let unknown = map.keys().filter(|key| !known.contains(&key.as_str())).cloned().collect();
    map.retain(|key, _| known.contains(&key.as_str()));
    unknown
}

pub fn default(map: &mut Map<String, Json>, key: &str, value: impl Into<Json>) {
    if map.get(key).is_none_or(Json::is_null) {
        map.shift_insert(0, key.to_owned(), value.into());
    }
}

fn block<'a>(parent: &'a mut Map<String, Json>, key: &str) -> Option<&'a mut Map<String, Json>> {
    parent.get_mut(key)?.as_object_mut()
}

fn patch(patch: &mut Map<String, Json>) -> Vec<String> {
    let known = ["type", "fromFieldPath", "toFieldPath", "combine", "patchSetName", "transforms", "policy"];
    let mut unknown = prune(patch, &known);
    default(patch, "type", "FromCompositeFieldPath");
    if let Some(policy) = block(patch, "policy") {
        if let Some(options) = policy.shift_remove("mergeOptions").filter(Json::is_object) {
            let force = if options["keepMapValues"] == true { "" } else { "Force" };
            let append = if options["appendSlice"] == true { "AppendArrays" } else { "" };
            policy.insert("toFieldPath".to_owned(), format!("{force}MergeObjects{append}").into());
        }
        unknown.extend(prune(policy, &["fromFieldPath", "toFieldPath"]));
    }
    unknown.extend(each(patch, "transforms").filter_map(Json::as_object_mut).flat_map(transform));
    unknown
}

fn transform(transform: &mut Map<String, Json>) -> Vec<String> {
    let known = ["type", "math", "map", "match", "string", "convert"];
    let unknown = prune(transform, &known);
    if let Some(kind) = known.into_iter().find(|kind| transform.contains_key(*kind)) {
        default(transform, "type", kind);
    }
    for (kind, implied) in [("math", "Multiply"), ("string", "Format")] {
        block(transform, kind).into_iter().for_each(|settings| default(settings, "type", implied));
    }
    let patterns = block(transform, "match").into_iter().flat_map(|settings| each(settings, "patterns"));
    patterns.filter_map(Json::as_object_mut).for_each(|pattern| default(pattern, "type", "literal"));
    unknown
}

fn readiness_check(check: &mut Map<String, Json>) -> Vec<String> {
    if check.get("type").is_some_and(|kind| kind == "MatchCondition") {
        default(check, "matchCondition", json!({}));
    }
    if let Some(condition) = block(check, "matchCondition") {
        default(condition, "status", "True");
        default(condition, "type", "Ready");
    }
    prune(check, &["type", "fieldPath", "matchString", "matchInteger", "matchCondition"])
}

fn connection_detail(detail: &mut Map<String, Json>) -> Vec<String> {
    let kinds = [
        ("value", "FromValue"),
        ("fromConnectionSecretKey", "FromConnectionSecretKey"),
        ("fromFieldPath", "FromFieldPath"),
    ];
    if let Some((_, kind)) = kinds.into_iter().find(|(source, _)| detail.contains_key(*source)) {
        default(detail, "type", kind);
    }
    if let Some(key) = detail.get("fromConnectionSecretKey").cloned() {
        default(detail, "name", key);
    }
    prune(detail, &["name", "type", "value", "fromConnectionSecretKey", "fromFieldPath"])
}
