//! What `diff` compares of a composed NodeGroup, beside its base's `forProvider`.

use std::collections::{HashMap, HashSet};

use serde_json::{Value as Json, json};

use super::WRAPPED;
use super::entry::{self, List};
use super::guards::Guards;
use super::pipeline::{self, ENVIRONMENT_CONFIGS, Mode};
use crate::api::GROUP;
use crate::convert::Group;
use crate::convert::draft::Draft;
use crate::convert::schema::field_of;
use crate::convert::value::{Field, Value};
use crate::input::{Document, Node, Span, segments};
use crate::model::{self, digest};

const PROVIDER: &str = "base.apiVersion";

/// True for a difference that lies only in one side being the old provider's NodeGroup and the other Paddock's.
pub fn is_made_by_converting(old: &Group, new: &Group, path: &str) -> bool {
    let is_ours = |group: &Group| Some(group.omitted.get(PROVIDER)?.value.as_text() == Some(GROUP));
    let is_carried =
        List::ALL.iter().map(|list| list.key()).chain(["resource.", "environment"]).any(|key| path.starts_with(key));
    is_ours(old).zip(is_ours(new)).is_some_and(|(old, new)| old != new) && !is_carried
}

/// A digest of all that fills the environment.
pub fn environment(document: &Document, mode: Mode) -> String {
    let mut sources = Vec::new();
    sources.extend(document.root.at("spec.environment").and_then(pipeline::environment_configs));
    let inputs = mode.steps(document).iter().filter_map(|step| step.get("input"));
    let loaders = inputs.filter(|input| input.text_at("apiVersion") == Some(ENVIRONMENT_CONFIGS));
    sources.extend(loaders.filter_map(|input| input.get("spec")).map(Node::to_json));
    for (_, holder) in mode.holders(document) {
        sources.extend(holder.get("environment").map(pipeline::environment_patches).unwrap_or_default());
        let patches = ["patchSets", "resources"].into_iter().flat_map(|key| holder.items_at(key));
        for mut patch in patches.flat_map(|parent| parent.items_at("patches")).map(Node::to_json) {
            List::Patches.complete(&mut patch);
            let fills = patch["type"].as_str().is_some_and(|kind| kind.contains("ToEnvironment"));
            sources.extend((fills && !Guards::is_check(&patch)).then_some(patch));
        }
    }
    digest(&value(&sources.into()).to_string(), 12)
}

pub struct Facts<'a> {
    guards: &'a Guards,
    environment: &'a str,
    uses: HashMap<String, usize>,
    /// The paths that patches have written so far.
    written: HashSet<String>,
}

impl<'a> Facts<'a> {
    pub fn new(guards: &'a Guards, environment: &'a str) -> Self {
        Self { guards, environment, uses: HashMap::new(), written: HashSet::new() }
    }

    pub fn resource(draft: &mut Draft<'_>, name: &str, node: &Node, base: &Document) {
        // Crossplane deletes the object of a resource that is renamed.
        draft.remember("resource.name", &name.into(), Some(model::Field::NodeGroupName));
        let is_read = |key: &str| ["name", "base"].contains(&key) || List::ALL.iter().any(|list| list.key() == key);
        for entry in node.entries().filter(|entry| !is_read(&entry.name)) {
            draft.remember(&format!("resource.{}", entry.name), &value(&entry.value.to_json()), None);
        }
        draft.remember(PROVIDER, &base.group().into(), None);
        for (path, part) in base.root.get("metadata").map(|node| ("metadata".to_owned(), node)).into_iter().chain(
            base.root
                .get("spec")
                .into_iter()
                .flat_map(Node::entries)
                .map(|it| (format!("spec.{}", it.name), &it.value)),
        ) {
            if path != "spec.forProvider" {
                draft.remember(&path, &value(&part.to_json()), None);
            }
        }
        if let Some(mut wrapper) = node.get("base").filter(|outer| outer.at(WRAPPED).is_some()).map(Node::to_json) {
            wrapper.pointer_mut("/spec/forProvider/manifest").map(Json::take);
            draft.remember("resource.base", &value(&wrapper), None);
        }
    }

    /// `entry` has Paddock's paths, unless it was left out.
    pub fn entry(&mut self, draft: &mut Draft<'_>, list: List, entry: &Json) {
        let label = if self.guards.contains(entry) { "guards" } else { list.key() };
        let mut entry = entry.clone();
        let unknown = entry.clone();
        for key in list.complete(&mut entry) {
            entry[&key] = unknown[&key].clone();
        }
        let mut affects = None;
        let mut key = label.to_owned();
        if list == List::Patches && entry.is_object() {
            let target = entry::target(&entry).to_owned();
            if entry::writes_resource(&entry) {
                let path = target.strip_prefix(WRAPPED).map_or(target.as_str(), |path| path.trim_start_matches('.'));
                let field = path.strip_prefix("spec.forProvider.");
                let is_name = path == "metadata.name" || path.contains(crate::api::annotation::EXTERNAL_NAME);
                affects = field.and_then(field_of).or(is_name.then_some(model::Field::NodeGroupName));
                key = format!("{label}[{}]", field.unwrap_or(path));
                entry["toFieldPath"] = Json::Null;
                entry["after"] = json!(self.write(&target));
            } else {
                key = format!("{label}[to {target}]");
            }
            if entry["type"].as_str().is_some_and(|kind| kind.contains("FromEnvironment")) {
                draft.remember("environment", &self.environment.into(), None);
            }
        }
        let uses = self.uses.entry(key.clone()).or_default();
        *uses += 1;
        if *uses > 1 {
            key = format!("{key}#{uses}");
        }
        draft.remember(&key, &value(&entry), affects);
    }

    /// Returns the block around `path` that an earlier patch wrote whole. The order of two patches matters only then.
    fn write(&mut self, path: &str) -> Option<String> {
        let (mut so_far, mut around) = (String::new(), None);
        // No path of a NodeGroup is deeper, and each level costs a lookup.
        for segment in segments(path).take(16) {
            around = self.written.get(&so_far).cloned().or(around);
            so_far.extend([if so_far.is_empty() { "" } else { "." }, segment]);
        }
        self.written.insert(so_far);
        around
    }
}

fn value(json: &Json) -> Value {
    match json {
        Json::Null => Value::Absent,
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => Value::list(items.iter().map(value)),
        // It would leave no fact behind, and `drain: {}` means something.
        Json::Object(map) if map.is_empty() => "{}".into(),
        Json::Object(map) => Value::map(map.iter().map(|(key, item)| Field {
            key: key.as_str().into(),
            value: value(item),
            span: Span::default(),
        })),
        other => other.to_string().into(),
    }
}
