//! A node group as a flat list of facts, in which two spellings of one value are the same text.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value as Json;

use super::surroundings::Surroundings;
use crate::api::annotation::{self, EXTERNAL_NAME};
use crate::convert::schema::literal_of;
use crate::convert::value::{Field, Value};
use crate::convert::{Format, Group, Options, parameters};
use crate::engine::resolve;
use crate::input::Span;
use crate::model::halves;
use crate::model::placeholder::{self, Piece};
use crate::model::window::parse_duration;

/// Values that say no more than their absence.
const DEFAULTS: [(&str, &str); 17] = [
    ("forceUpdateVersion", "false"),
    ("spec.adoptionPolicy", "Never"),
    ("spec.autoscalerHints", "false"),
    ("spec.deletionPolicy", "Delete"),
    ("spec.desiredSizePolicy", "Enforce"),
    ("spec.drain.batch", "10%"),
    ("spec.drain.onTimeout", "Stall"),
    ("spec.drain.soak", "0s"),
    ("spec.drain.timeout", "30m"),
    ("spec.managementPolicies", "[*]"),
    ("spec.managementPolicies", "[Create, Delete, Observe, Update]"),
    ("spec.replacementPolicy", "Block"),
    ("spec.upgrade.minReleaseAge", "0s"),
    ("spec.upgrade.minVersionAge", "0s"),
    ("spec.upgrade.release", "Manual"),
    ("spec.upgrade.strategy", "Roll"),
    ("spec.upgrade.version", "Manual"),
];

/// The settings that hold a duration.
const DURATIONS: [&str; 5] = ["duration", "minReleaseAge", "minVersionAge", "soak", "timeout"];

/// The annotations that the controller or the deletion guard acts on, apart from those that pause.
const ANNOTATIONS: [&str; 6] = [
    annotation::RECONCILE_REQUESTED_AT,
    annotation::ROLL_NOW_UNTIL,
    annotation::RETIRE,
    annotation::ROLL_BACK,
    annotation::SKIP_DRAIN,
    annotation::ALLOW_DELETION,
];

pub type Facts = BTreeMap<String, String>;

pub struct Meaning<'a> {
    pub group: &'a Group,
    /// By path below `forProvider`.
    pub fields: Facts,
    /// The rest of the spec and the annotations that act, by path from the object's root.
    pub settings: Facts,
    pub namespace: Option<&'a str>,
    pub around: &'a Surroundings<'a>,
    /// What the source says beyond the manifest, by the source's path.
    pub omitted: BTreeMap<String, (String, Option<crate::model::Field>)>,
}

impl<'a> Meaning<'a> {
    pub fn of(group: &'a Group, around: &'a Surroundings<'a>, options: &'a Options) -> Self {
        let (metadata, spec) = (&group.manifest["metadata"], &group.manifest["spec"]);
        let namespace = metadata["namespace"].as_str().filter(|it| !it.is_empty()).or(options.namespace.as_deref());
        let of_config = || around.provider_config(spec["providerConfigRef"]["name"].as_str()?)?["region"].as_str();
        let region = spec["forProvider"]["region"].as_str().or_else(of_config);
        let scope = Scope::new(group, region, (around, namespace), options);
        let (mut fields, mut settings) = (Facts::new(), Facts::new());
        flatten("", &scope.read("", &spec["forProvider"]), &mut fields);
        fields.extend(region.map(|region| ("region".to_owned(), region.to_owned())));
        let external_name = metadata["annotations"][EXTERNAL_NAME].as_str().filter(|it| !it.is_empty()).map(halves);
        if let Some(name) = external_name.map(|(_, name)| name).or(metadata["name"].as_str()) {
            fields.entry("nodeGroupName".to_owned()).or_insert_with(|| name.to_owned());
        }
        // The controller refuses one that names another cluster than the spec.
        if let Some((Some(cluster), _)) = external_name
            && fields.get("clusterName").is_none_or(|written| written != cluster)
            && group.format == Format::Paddock
        {
            settings.insert(annotation_path(EXTERNAL_NAME), format!("in {cluster}"));
        }
        let written = |key: &str| Some(literal(&metadata["annotations"][key])).filter(|value| !value.is_absent());
        settings.extend(ANNOTATIONS.iter().filter_map(|key| Some((annotation_path(key), written(key)?.to_string()))));
        if annotation::PAUSED.iter().any(|key| metadata["annotations"][key] == "true") {
            settings.insert(annotation_path(annotation::PAUSED[0]), "true".into());
        }
        for (name, value) in spec.as_object().into_iter().flatten() {
            if name != "forProvider" && name != "parameters" {
                flatten(&format!("spec.{name}"), &setting(name, value), &mut settings);
            }
        }
        if !spec.is_object() {
            flatten("spec", &literal(spec), &mut settings);
        }
        // It counts even when it is empty.
        settings.extend(spec["drain"].is_object().then(|| ("spec.drain".into(), "set".into())));
        for facts in [&mut fields, &mut settings] {
            facts.retain(|path, value| !DEFAULTS.contains(&(path, value)));
        }
        let mut omitted = BTreeMap::new();
        for (path, entry) in &group.omitted {
            let mut facts = Facts::new();
            flatten_in_order(path, &entry.value, &mut facts);
            omitted.extend(facts.into_iter().map(|(path, value)| (path, (value, entry.affects))));
        }
        Self { group, fields, settings, namespace, around, omitted }
    }

    pub fn field(&self, path: &str) -> &str {
        self.fields.get(path).map_or("", String::as_str)
    }

    pub fn is_native(&self) -> bool {
        self.group.format == Format::Paddock
    }

    pub fn setting(&self, path: &str) -> Option<&str> {
        self.settings.get(path).map(String::as_str)
    }

    /// Whether the field or block at `path` is written.
    pub fn has(&self, path: &str) -> bool {
        let below = format!("{path}.");
        self.fields.contains_key(path)
            || self.fields.range(below.clone()..).next().is_some_and(|(found, _)| found.starts_with(&below))
    }

    /// For a policy such as `Update`. Another tool is taken to do all that it can.
    pub fn allows(&self, policy: &str) -> bool {
        let list = self.group.manifest["spec"]["managementPolicies"].as_array().filter(|_| self.is_native());
        list.is_none_or(|list| list.iter().any(|item| item == policy || item == "*"))
    }

    pub fn is_paused(&self) -> bool {
        self.settings.contains_key(&annotation_path(annotation::PAUSED[0]))
    }

    pub fn leaves_its_group(&self) -> bool {
        self.is_native() && (self.setting("spec.deletionPolicy") == Some("Orphan") || !self.allows("Delete"))
    }

    /// The source's name for it.
    pub fn name(&self) -> &str {
        &self.group.origin.message
    }

    /// Which group it is in EKS.
    pub fn identity(&self) -> [&str; 3] {
        ["region", "clusterName", "nodeGroupName"].map(|path| self.field(path))
    }
}

fn annotation_path(key: &str) -> String {
    format!("metadata.annotations[{key}]")
}

/// An input, and the namespace from which it is read.
type Reader<'a> = (&'a Surroundings<'a>, Option<&'a str>);

/// What each `$(name)` of one group stands for.
struct Scope(HashMap<String, Value>);

impl Scope {
    fn new(group: &Group, region: Option<&str>, reader: Reader<'_>, options: &Options) -> Self {
        let spec = &group.manifest["spec"];
        let mut scope = Self(HashMap::new());
        scope.0.extend(region.map(|region| ("aws.region".to_owned(), region.into())));
        // A parameter may name its source by the cluster.
        let plain_cluster = spec["forProvider"]["clusterName"].as_str().filter(|name| !name.contains("$("));
        scope.0.extend(plain_cluster.map(|name| ("cluster.name".to_owned(), name.into())));
        for parameter in spec["parameters"].as_array().into_iter().flatten() {
            let name = parameter["name"].as_str().unwrap_or_default();
            let given = options.value(name).filter(|_| group.format == Format::Paddock).map(Value::from);
            let start = given.unwrap_or_else(|| scope.source(parameter, group, reader));
            let value = parameter["transforms"].as_array().into_iter().flatten().fold(start, transform);
            // Otherwise parameters could multiply each other.
            scope.0.insert(name.to_owned(), value.digest_if_long());
        }
        if let Some(cluster) = spec["forProvider"]["clusterName"].as_str() {
            scope.0.insert("cluster.name".to_owned(), scope.text(cluster));
        }
        scope
    }

    fn source(&self, parameter: &Json, group: &Group, reader: Reader<'_>) -> Value {
        let Some((kind, from)) = parameter["valueFrom"].as_object().and_then(|from| from.iter().next()) else {
            return self.read("value", &parameter["value"]);
        };
        if let Some(value) = self.in_input(kind, from, reader) {
            return literal(&value);
        }
        let own = parameters::config_map(group.manifest["metadata"]["name"].as_str().unwrap_or_default());
        let source = match (kind.as_str(), from["key"].as_str()) {
            ("configMapKeyRef", Some(key)) if from["name"] == own => {
                group.unknown.get(key).cloned().unwrap_or_else(|| Value::Ref(key.replacen("AWS.", "AWS::", 1).into()))
            }
            ("cloudFormationExport", _) => Value::call("ImportValue", self.read("name", &from["name"])),
            ("ssmParameter", _) => Value::call("Ssm", self.read("name", &from["name"])),
            _ => Value::call(kind, self.read("", from)),
        };
        match (&parameter["default"], parameter["optional"] == true) {
            (Json::Null, false) => source,
            (default, _) => Value::apply("OrElse", [source, self.read("default", default)]),
        }
    }

    /// What a parameter reads, where its source is in the same input.
    fn in_input(&self, kind: &str, from: &Json, (around, namespace): Reader<'_>) -> Option<Json> {
        let text = |member: &str| Some(self.text(from[member].as_str()?).as_text()?.to_owned());
        let node = match kind {
            "configMapKeyRef" => {
                around.object(("", "ConfigMap"), namespace, &text("name")?)?.get("data")?.get(&text("key")?)?
            }
            "objectFieldRef" => {
                let group = from["apiVersion"].as_str()?.split_once('/').map_or("", |(group, _)| group);
                let object = around.object((group, from["kind"].as_str()?), namespace, &text("name")?)?;
                object.at(from["fieldPath"].as_str()?)?
            }
            _ => return None,
        };
        Some(around.value_of(node)).filter(|value| !value.is_null())
    }

    /// Fills in placeholders. Of a literal, a ref and a selector for one field, only the one in force is kept.
    fn read(&self, name: &str, json: &Json) -> Value {
        match json {
            Json::String(text) if name == "effect" => effect(self.text(text)),
            Json::String(text) if !matches!(name, "userData" | "userDataParts") => self.text(text),
            Json::Array(items) => Value::list(items.iter().flat_map(|item| match self.read(name, item) {
                Value::List(spliced) => spliced.to_vec(),
                item => vec![item],
            })),
            Json::Object(map) if matches!(name, "labels" | "tags" | "matchTags") => {
                Value::map(map.iter().map(|(key, value)| field(self.text(key), self.read("", value))))
            }
            Json::Object(map) => {
                let mut fields = BTreeMap::new();
                let mut written: Vec<_> = map.iter().filter(|(_, value)| is_written(value)).collect();
                written.sort_by_key(|(key, _)| (key.ends_with("Selector"), literal_of(key).is_some()));
                for (key, value) in written {
                    let (key, value) = match literal_of(key) {
                        Some(literal) => (literal, self.reference(key, value)),
                        None => (key.clone(), self.read(key, value)),
                    };
                    fields.entry(key).or_insert(value);
                }
                Value::map(fields.into_iter().map(|(key, value)| field(key.into(), value)))
            }
            other => literal(other),
        }
    }

    fn reference(&self, key: &str, json: &Json) -> Value {
        let is_late = |member: &str| !resolve::is_literal("", key) && !resolve::is_literal(key, member);
        let read = |member: &str, value: &Json| if is_late(member) { self.read(member, value) } else { literal(value) };
        reference(key, json, &read)
    }

    fn text(&self, text: &str) -> Value {
        let fill = |piece: Piece<'_>| match piece {
            Piece::Text(text) => text.into(),
            Piece::Name(name) => self.0.get(name).cloned().unwrap_or_else(|| Value::Ref(name.into())),
        };
        placeholder::parse(text).map_or_else(|_| text.into(), |pieces| Value::concat(pieces.into_iter().map(fill)))
    }
}

/// An empty list gives way to a ref or a selector.
pub fn is_written(json: &Json) -> bool {
    !json.is_null() && json.as_array().is_none_or(|items| !items.is_empty())
}

fn field(key: Value, value: Value) -> Field {
    Field { key, value, span: Span::default() }
}

fn literal(json: &Json) -> Value {
    match json {
        Json::Null => Value::Absent,
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => Value::list(items.iter().map(literal)),
        Json::Object(map) => Value::map(map.iter().map(|(key, value)| field(key.as_str().into(), literal(value)))),
        other => other.to_string().into(),
    }
}

/// Like [`literal`], with one spelling for each duration.
pub fn setting(name: &str, json: &Json) -> Value {
    match json {
        Json::String(text) if DURATIONS.contains(&name) => duration(text).map_or_else(|| literal(json), Value::from),
        Json::Array(items) => Value::list(items.iter().map(|item| setting(name, item))),
        Json::Object(map) => Value::map(map.iter().map(|(key, value)| field(key.as_str().into(), setting(key, value)))),
        other => literal(other),
    }
}

fn duration(text: &str) -> Option<String> {
    let seconds = parse_duration(text).ok()?.as_secs();
    let parts = [(seconds / 86_400, 'd'), (seconds / 3600 % 24, 'h'), (seconds / 60 % 60, 'm'), (seconds % 60, 's')];
    let parts = parts.iter().filter(|(count, _)| *count > 0).map(|(count, unit)| format!("{count}{unit}"));
    Some(if seconds == 0 { "0s".into() } else { parts.collect() })
}

fn transform(value: Value, step: &Json) -> Value {
    match step.as_object().and_then(|step| step.iter().next()).map(|(name, with)| (name.as_str(), literal(with))) {
        Some(("split", at)) => Value::apply("Split", [at, value]),
        Some(("join", with)) => Value::apply("Join", [with, value]),
        Some(("select", index)) => Value::apply("Select", [index, value]),
        Some((_, table)) => Value::apply("Lookup", [value, table]),
        None => value,
    }
}

fn effect(value: Value) -> Value {
    let squeezed = |text: &str| text.replace('_', "").to_ascii_lowercase();
    let same = |name: &&str| value.as_text().is_some_and(|text| squeezed(text) == squeezed(name));
    ["NoSchedule", "PreferNoSchedule", "NoExecute"].into_iter().find(same).map_or(value.clone(), Value::from)
}

/// A ref or a selector as the sorted terms that it consists of, without those that are defaults.
fn reference(key: &str, json: &Json, read: &dyn Fn(&str, &Json) -> Value) -> Value {
    if let Some(references) = json.as_array() {
        return Value::list(references.iter().map(|one| reference(key, one, read)));
    }
    let mut facts = Facts::new();
    let mut terms = Vec::new();
    for (name, value) in json.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), read(name, value)))
    {
        match name {
            "matchLabels" => terms.extend(value.fields().iter().map(|label| format!("{}={}", label.key, label.value))),
            "matchExpressions" => terms.extend(value.items().iter().map(|requirement| {
                let [key, operator, values] = ["key", "operator", "values"].map(|part| requirement.at(part));
                match (operator.as_text(), values.items()) {
                    (Some("In"), [only]) => format!("{key}={only}"),
                    (_, values) => format!("{key} {operator} {}", set(values)),
                }
            })),
            "availabilityZones" | "allow" | "deny" => terms.push(format!("{name} {}", set(value.items()))),
            _ => flatten(name, &value, &mut facts),
        }
    }
    let defaults =
        ["matchControllerRef=false", "minMatches=1", "policy.resolve=IfNotPresent", "policy.resolution=Required"];
    let others = facts.iter().map(|(path, value)| format!("{path}={value}"));
    terms.extend(others.filter(|term| !defaults.contains(&term.as_str())));
    terms.sort();
    terms.dedup();
    Value::call(if key.ends_with("Selector") { "selector" } else { "ref" }, terms.join(", ").into())
}

fn set(items: &[Value]) -> String {
    let mut shown: Vec<_> = items.iter().map(Value::to_string).filter(|item| item != "LateInitialize").collect();
    shown.sort();
    shown.dedup();
    format!("[{}]", shown.join(", "))
}

fn child(path: &str, key: &Value) -> String {
    if path.is_empty() { key.to_string() } else { format!("{path}.{key}") }
}

/// Order alone is no difference, so a list is a set, or a map where its items have a key.
pub fn flatten(path: &str, value: &Value, facts: &mut Facts) {
    match value {
        Value::Absent => {}
        Value::Map(fields) => fields.iter().for_each(|field| flatten(&child(path, &field.key), &field.value, facts)),
        Value::List(taints) if path == "taints" => {
            let text = |taint: &Value, part: &str| taint.field(part).map(|f| f.value.to_string()).unwrap_or_default();
            for taint in taints.iter() {
                facts.insert(format!("taints[{}:{}]", text(taint, "key"), text(taint, "effect")), text(taint, "value"));
            }
        }
        Value::List(items) if items.is_empty() => {}
        // A node runs these in order.
        Value::List(_) if path.ends_with(".userDataParts") => _ = facts.insert(path.to_owned(), value.to_string()),
        Value::List(items) => _ = facts.insert(path.to_owned(), set(items)),
        other => _ = facts.insert(path.to_owned(), other.to_string()),
    }
}

/// For what Paddock does not know the meaning of, where order may matter.
fn flatten_in_order(path: &str, value: &Value, facts: &mut Facts) {
    match value {
        Value::Absent => {}
        Value::Map(fields) => fields.iter().for_each(|f| flatten_in_order(&child(path, &f.key), &f.value, facts)),
        Value::List(items) if items.iter().any(|item| matches!(item, Value::Map(_))) => {
            items.iter().enumerate().for_each(|(n, item)| flatten_in_order(&format!("{path}[{n}]"), item, facts));
        }
        Value::List(items) if !path.ends_with("Commands") => _ = facts.insert(path.to_owned(), set(items)),
        other => _ = facts.insert(path.to_owned(), other.to_string()),
    }
}
