//! The parts of a Composition that Crossplane 2 has dropped, as steps of a pipeline.

use std::collections::HashSet;

use serde_json::{Map, Value as Json, json};

use super::entry::{self, List, default, each, prune};
use crate::convert::{Level, Remark};
use crate::input::{Document, Node, Span};

const PATCH_AND_TRANSFORM: &str = "pt.fn.crossplane.io/v1beta1";
pub const ENVIRONMENT_CONFIGS: &str = "environmentconfigs.fn.crossplane.io/v1beta1";

const SPEC: [&str; 4] = ["compositeTypeRef", "writeConnectionSecretsToNamespace", "mode", "pipeline"];
const RESOURCE: [&str; 5] = ["name", "base", "patches", "readinessChecks", "connectionDetails"];

const NEEDS_UPGRADE: &str = "Crossplane 1 cannot compose a namespaced kind and 2 has no resources mode, so this is now \
    a pipeline. Install function-patch-and-transform 0.7 or later, apply this, see that every composite has its \
    revision, and only then upgrade to Crossplane 2, which deletes the resources of a composite in resources mode. The \
    XRD can stay as it is";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Resources,
    Pipeline,
}

impl Mode {
    /// The default is `Resources` in Crossplane 1 and `Pipeline` in 2.
    pub fn of(document: &Document) -> Self {
        let has_resources = document.root.at("spec.resources").is_some_and(|list| !list.items().is_empty());
        if has_resources && document.root.text_at("spec.mode") != Some("Pipeline") {
            Self::Resources
        } else {
            Self::Pipeline
        }
    }

    /// What holds `resources` and `patchSets`, each with its JSON pointer.
    pub fn holders(self, document: &Document) -> Vec<(String, &Node)> {
        let spec = document.root.get("spec").filter(|_| self == Self::Resources).map(|spec| ("/spec".to_owned(), spec));
        let inputs = self.steps(document).iter().enumerate();
        let inputs = inputs.filter_map(|(n, step)| Some((format!("/spec/pipeline/{n}/input"), patch_input(step)?)));
        spec.into_iter().chain(inputs).collect()
    }

    pub fn steps(self, document: &Document) -> &[Node] {
        document.root.at("spec.pipeline").filter(|_| self == Self::Pipeline).map(Node::items).unwrap_or_default()
    }
}

/// The step's input, if it is function-patch-and-transform's.
pub fn patch_input(step: &Node) -> Option<&Node> {
    step.get("input").filter(|input| match input.text_at("apiVersion") {
        Some(version) => version.starts_with("pt.fn.crossplane.io/"),
        None => input.get("resources").is_some(),
    })
}

/// A resource with no name gets the one that Crossplane's own converter would give it.
pub fn resource_names(resources: &[Node]) -> Vec<String> {
    let taken: HashSet<_> = resources.iter().filter_map(written_name).collect();
    let name = |(index, resource)| {
        written_name(resource).map(str::to_owned).unwrap_or_else(|| {
            let mut name = format!("resource-{index}");
            while taken.contains(name.as_str()) {
                name.push('x');
            }
            name
        })
    };
    resources.iter().enumerate().map(name).collect()
}

fn written_name(resource: &Node) -> Option<&str> {
    resource.text_at("name").filter(|name| !name.is_empty())
}

/// Rewrites `manifest`, whose NodeGroups are converted already.
pub fn upgrade(document: &Document, mode: Mode, manifest: &mut Json) -> Vec<Remark> {
    let mut upgrade = Upgrade { document, remarks: Vec::new() };
    if let (Some(source), Some(spec)) =
        (document.root.get("spec"), manifest.get_mut("spec").and_then(Json::as_object_mut))
    {
        upgrade.spec(source, mode, spec);
    }
    manifest["apiVersion"] = "apiextensions.crossplane.io/v1".into();
    upgrade.remarks
}

struct Upgrade<'a> {
    document: &'a Document,
    remarks: Vec<Remark>,
}

impl Upgrade<'_> {
    fn remark(&mut self, level: Level, span: Span, message: impl Into<String>) {
        self.remarks.push(Remark { level, about: self.document.error(span, message) });
    }

    fn spec(&mut self, source: &Node, mode: Mode, spec: &mut Map<String, Json>) {
        let mut steps = Vec::new();
        let mut input = json!({"apiVersion": PATCH_AND_TRANSFORM, "kind": "Resources"});
        if let Some(environment) = source.get("environment") {
            steps.extend(self.environment(environment));
            spec.shift_remove("environment");
            // A pipeline never ran these patches.
            if mode == Mode::Resources && !environment.items_at("patches").is_empty() {
                input["environment"] = json!({"patches": environment_patches(environment)});
                environment.items_at("patches").iter().for_each(|patch| self.check_entry(List::Patches, patch));
            }
        }
        if mode == Mode::Resources {
            self.remark(Level::Incomplete, source.nearest("resources").0, NEEDS_UPGRADE);
            self.check_resources(source);
            complete_resources(source.items_at("resources"), spec);
            for (key, value) in ["patchSets", "resources"].into_iter().filter_map(|key| spec.shift_remove_entry(key)) {
                input[key] = value;
            }
            steps.push(step("patch-and-transform", input));
            if !source.items_at("pipeline").is_empty() {
                self.name_pruned(source, vec!["pipeline".to_owned()]);
            }
        } else {
            let message = "the result needs Crossplane 2, and function-patch-and-transform 0.7 or later";
            self.remark(Level::Note, source.nearest("pipeline").0, message);
            steps.extend(each(spec, "pipeline").map(Json::take));
        }
        if let Some(store) = spec.shift_remove("publishConnectionDetailsWithStoreConfigRef") {
            // Crossplane 1 writes the default into every Composition.
            let level = if store["name"] == "default" { Level::Note } else { Level::Incomplete };
            let message =
                "publishConnectionDetailsWithStoreConfigRef is left out: Crossplane 2 has no external secret stores";
            self.remark(level, source.nearest("publishConnectionDetailsWithStoreConfigRef").0, message);
        }
        let unknown = prune(spec, &SPEC);
        self.name_pruned(source, unknown);
        spec.insert("mode".to_owned(), "Pipeline".into());
        spec.shift_remove("pipeline");
        spec.insert("pipeline".to_owned(), steps.into());
    }

    fn environment(&mut self, environment: &Node) -> Option<Json> {
        let spec = environment_configs(environment)?;
        let message = "the environment is now a step; install function-environment-configs";
        self.remark(Level::Note, environment.span, message);
        if environment.items_at("environmentConfigs").is_empty() {
            let message =
                "the function ignores defaultData unless it loads an EnvironmentConfig; move the data into one";
            self.remark(Level::Incomplete, environment.span, message);
        } else if environment.text_at("policy.resolve") != Some("Always") {
            let message = "environment.policy.resolve is gone: EnvironmentConfigs are now selected again on every pass";
            self.remark(Level::Note, environment.nearest("policy.resolve").0, message);
        }
        Some(step("environment-configs", json!({"apiVersion": ENVIRONMENT_CONFIGS, "kind": "Input", "spec": spec})))
    }

    /// Says what the function will do otherwise than resources mode did.
    fn check_resources(&mut self, spec: &Node) {
        for set in spec.items_at("patchSets") {
            set.items_at("patches").iter().for_each(|patch| self.check_entry(List::Patches, patch));
        }
        let resources = spec.items_at("resources");
        let mut seen = HashSet::new();
        for (resource, name) in resources.iter().zip(resource_names(resources)) {
            if written_name(resource).is_none() {
                let message = format!(
                    "this resource is now named {name}; on Crossplane 1, first name it so in the old Composition"
                );
                self.remark(Level::Incomplete, resource.span, message);
            } else if !seen.insert(name.clone()) {
                self.remark(Level::Incomplete, resource.span, format!("two resources are named {name}"));
            }
            if let Some(discarded) = resource.at("base.metadata.name") {
                let message = format!("{name}: the base's metadata.name is left out: resources mode never used it");
                self.remark(Level::Note, discarded.span, message);
            }
            let unknown = resource.entries().map(|entry| entry.name.to_string());
            self.name_pruned(resource, unknown.filter(|key| !RESOURCE.contains(&key.as_str())).collect());
            for list in List::ALL {
                resource.items_at(list.key()).iter().for_each(|entry| self.check_entry(list, entry));
            }
        }
    }

    fn check_entry(&mut self, list: List, node: &Node) {
        let mut entry = node.to_json();
        let unknown = list.complete(&mut entry);
        self.name_pruned(node, unknown);
        let target = entry::target(&entry);
        let writes_composite = matches!(entry["type"].as_str(), Some("ToCompositeFieldPath" | "CombineToComposite"));
        if writes_composite && crate::input::segments(target).next() != Some("status") {
            let message =
                format!("a pipeline writes only the composite's status, so the patch of {target} does nothing");
            self.remark(Level::Incomplete, node.span, message);
        }
        if list == List::ConnectionDetails && entry["name"].is_null() {
            self.remark(Level::Incomplete, node.span, "this connection detail needs a name");
        }
    }

    fn name_pruned(&mut self, parent: &Node, keys: Vec<String>) {
        for key in keys {
            let span = parent.entry(&key).map_or(parent.span, |entry| entry.key.span);
            self.remark(
                Level::Note,
                span,
                format!("{key} is left out: Crossplane ignored it, and would now refuse it"),
            );
        }
    }
}

fn step(name: &str, input: Json) -> Json {
    json!({"step": name, "functionRef": {"name": format!("function-{name}")}, "input": input})
}

fn complete_resources(sources: &[Node], spec: &mut Map<String, Json>) {
    for set in each(spec, "patchSets").filter_map(Json::as_object_mut) {
        prune(set, &["name", "patches"]);
        each(set, "patches").for_each(|patch| _ = List::Patches.complete(patch));
    }
    for (resource, name) in each(spec, "resources").zip(resource_names(sources)) {
        // The function would use it, and give every composite's object the same name.
        if let Some(metadata) = resource.pointer_mut("/base/metadata").and_then(Json::as_object_mut) {
            metadata.shift_remove("name");
        }
        let Some(resource) = resource.as_object_mut() else { continue };
        prune(resource, &RESOURCE);
        resource.shift_insert(0, "name".to_owned(), name.into());
        for list in List::ALL {
            each(resource, list.key()).for_each(|entry| _ = list.complete(entry));
        }
    }
}

pub fn environment_patches(environment: &Node) -> Vec<Json> {
    let mut patches: Vec<_> = environment.items_at("patches").iter().map(Node::to_json).collect();
    patches.iter_mut().for_each(|patch| _ = List::Patches.complete(patch));
    patches
}

/// The `spec` of function-environment-configs, if there is anything for it to load.
pub fn environment_configs(environment: &Node) -> Option<Json> {
    let Json::Object(mut spec) = environment.to_json() else { return None };
    prune(&mut spec, &["defaultData", "environmentConfigs"]);
    if spec.values().all(Json::is_null) {
        return None;
    }
    for source in each(&mut spec, "environmentConfigs").filter_map(Json::as_object_mut) {
        default(source, "type", "Reference");
        let labels = source.get_mut("selector").and_then(Json::as_object_mut).map(|it| each(it, "matchLabels"));
        for label in labels.into_iter().flatten().filter_map(Json::as_object_mut) {
            default(label, "fromFieldPathPolicy", "Required");
            default(label, "type", "FromCompositeFieldPath");
        }
    }
    if let Some(resolution) = environment.text_at("policy.resolution") {
        spec.insert("policy".to_owned(), json!({"resolution": resolution}));
    }
    Some(spec.into())
}
