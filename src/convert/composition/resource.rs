//! One composed NodeGroup: its base, and the patches and checks that go with it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::Value as Json;

use super::entry::{self, List};
use super::facts::Facts;
use super::guards::{self, Guards};
use super::pipeline::Mode;
use super::{is_ours, path};
use crate::api::annotation::EXTERNAL_NAME;
use crate::convert::crossplane::{self, ONLY_AT_CREATION};
use crate::convert::draft::{Draft, OWN_PROVIDER_CONFIG};
use crate::convert::value::{Field, Value};
use crate::convert::{Format, Level, Object, Options, kubernetes};
use crate::input::{Document, Node};

/// The most patches of one resource, counting those of its patch sets.
const MAX_PATCHES: usize = 1000;

pub struct Composed<'a> {
    pub name: String,
    pub base: Document,
    /// Inside a provider-kubernetes `Object`.
    pub is_wrapped: bool,
    /// The entry that has the base, then those of later steps.
    pub parts: Vec<Part<'a>>,
}

/// An entry of `resources`.
pub struct Part<'a> {
    pub node: &'a Node,
    pub sets: Rc<HashMap<&'a str, &'a [Node]>>,
    pub pointer: String,
}

impl<'a> Part<'a> {
    /// The patches of the set that `item` names, or else `item` alone.
    fn members(&self, item: &'a Node) -> &'a [Node] {
        let set = item.text_at("patchSetName").and_then(|name| self.sets.get(name).copied());
        set.unwrap_or(std::slice::from_ref(item))
    }
}

impl Composed<'_> {
    pub fn needs_rewriting(&self, mode: Mode) -> bool {
        !is_ours(&self.base) || mode == Mode::Resources && !self.is_wrapped
    }

    /// True if some entries are not read.
    pub fn is_too_long(&self) -> bool {
        let count = |part: &Part<'_>| -> usize {
            List::ALL.iter().flat_map(|list| part.node.items_at(list.key())).map(|item| part.members(item).len()).sum()
        };
        self.parts.iter().map(count).sum::<usize>() > MAX_PATCHES
    }

    /// Rewrites the resource where it stands in `manifest`.
    pub fn convert(&self, mode: Mode, environment: &str, options: &Options, manifest: &mut Json) -> Object {
        let guards = Guards::new(&self.name);
        let mut rewrite = Rewrite {
            base: &self.base,
            draft: self.draft(mode, options),
            facts: Facts::new(&guards, environment),
            enforced: self.enforced(),
            room: MAX_PATCHES,
        };
        let mut lists = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            if index == 0 {
                Facts::resource(&mut rewrite.draft, &self.name, part.node, &self.base);
            }
            lists.extend(List::ALL.map(|list| (index, list, rewrite.list(part, list))));
        }
        let mut object = rewrite.draft.finish();
        if is_ours(&self.base) {
            object.groups.iter_mut().for_each(|group| group.manifest = self.base.root.to_json());
            object.remarks.retain(|remark| remark.level == Level::Incomplete);
            return object;
        }
        let observes = object.shortcomings().next().is_some();
        for (index, list, entries) in lists {
            let mut entries: Vec<_> = entries.into_iter().flat_map(|entry| entry.written(observes)).collect();
            if list == List::Patches && index == 0 {
                entries.splice(..0, guards.checks.clone());
            }
            if list == List::Patches && index + 1 == self.parts.len() {
                entries.push(guards.group_name.clone());
            }
            let Some(Json::Object(output)) = manifest.pointer_mut(&self.parts[index].pointer) else { continue };
            if index == 0 {
                output.insert("base".to_owned(), object.manifest.clone());
            }
            if entries.is_empty() {
                output.shift_remove(list.key());
            } else {
                output.insert(list.key().to_owned(), entries.into());
            }
        }
        object
    }

    fn draft(&self, mode: Mode, options: &Options) -> Draft<'_> {
        let (base, span) = (&self.base, self.base.root.span);
        let source = Field { key: self.name.as_str().into(), value: kubernetes::read(&base.root, None), span };
        let mut draft = Draft::new(base, Format::Composition, source);
        if is_ours(base) {
            ["apiVersion", "kind", "metadata", "spec", "status"].into_iter().for_each(|part| _ = draft.take(part));
            return draft;
        }
        if let Some(field) = kubernetes::annotation(&draft, EXTERNAL_NAME) {
            draft.derive("metadata.annotations", Value::map([field]));
        }
        // Only the composites of namespaced kinds have a namespace to hand down.
        if !base.group().contains(".m.") && draft.peek("metadata.namespace").is_absent() {
            let namespace = options.namespace.as_deref().unwrap_or("default");
            draft.set("metadata.namespace", namespace);
            draft.remark(
                Level::Note,
                span,
                format_args!(
                    "its NodeGroups go in the namespace {namespace}, which must exist; --namespace sets another"
                ),
            );
        }
        if let Some(name) = draft.take("metadata.name").filter(|_| mode == Mode::Pipeline) {
            draft.put("metadata.name", &name);
        }
        draft.carry("metadata.namespace", "metadata.namespace");
        crossplane::carry_all(&mut draft);
        let key = guards::annotation(&self.name);
        draft.remark(Level::Note, span, format_args!("a live composite names its group in the annotation {key}"));
        draft
    }

    /// The paths of `forProvider` that the base or a patch sets. They beat `initProvider`.
    fn enforced(&self) -> HashSet<String> {
        let patches =
            self.parts.iter().flat_map(|part| part.node.items_at("patches").iter().flat_map(|it| part.members(it)));
        let patches = patches.take(MAX_PATCHES).map(Node::to_json).filter(entry::writes_resource);
        let mut paths: Vec<_> = patches.map(|patch| entry::target(&patch).to_owned()).collect();
        let written = self.base.root.at("spec.forProvider").into_iter().flat_map(Node::entries);
        let written = written.filter(|entry| !entry.value.is_null() && &*entry.name != "scalingConfig");
        paths.extend(written.map(|entry| format!("spec.forProvider.{}", entry.name)));
        let sizes = ["spec.forProvider.scalingConfig.desiredSize", "spec.forProvider.scalingConfig[0].desiredSize"];
        paths.extend(
            sizes.into_iter().filter(|path| self.base.root.at(path).is_some_and(|it| !it.is_null())).map(str::to_owned),
        );
        paths.retain(|path| path.starts_with("spec.forProvider."));
        paths.iter().filter_map(|old| path::rewrite(old, &self.base).ok()).map(|new| setting(&new).to_owned()).collect()
    }
}

/// A list is one setting, whichever item is patched.
fn setting(path: &str) -> &str {
    path.split('[').next().unwrap_or(path)
}

/// An item of a list, and the entries that it stands for.
struct Rewritten {
    item: Json,
    entries: Vec<Json>,
    is_changed: bool,
}

impl Rewritten {
    /// Other resources share a patch set, so one that has to change is written out.
    fn written(mut self, observes: bool) -> Vec<Json> {
        let before = self.entries.len();
        // No composite may lift the `[Observe]` of an incomplete base.
        self.entries.retain(|patch| {
            !(observes && entry::writes_resource(patch) && entry::target(patch).starts_with("spec.managementPolicies"))
        });
        if self.is_changed || self.entries.len() < before { self.entries } else { vec![self.item] }
    }
}

struct Rewrite<'a> {
    base: &'a Document,
    draft: Draft<'a>,
    facts: Facts<'a>,
    enforced: HashSet<String>,
    room: usize,
}

impl Rewrite<'_> {
    fn list(&mut self, part: &Part<'_>, list: List) -> Vec<Rewritten> {
        let mut rewritten = Vec::new();
        for item in part.node.items_at(list.key()) {
            let members = part.members(item);
            let Some(left) = self.room.checked_sub(members.len()) else {
                self.draft.remark(Level::Incomplete, item.span, format_args!("more than {MAX_PATCHES} patches"));
                break;
            };
            self.room = left;
            let (mut entries, mut is_changed) = (Vec::new(), false);
            for member in members {
                let old = member.to_json();
                let new = if is_ours(self.base) { Some(old.clone()) } else { self.entry(list, member) };
                self.facts.entry(&mut self.draft, list, new.as_ref().unwrap_or(&old));
                is_changed |= new.as_ref() != Some(&old);
                entries.extend(new);
            }
            rewritten.push(Rewritten { item: item.to_json(), entries, is_changed });
        }
        rewritten
    }

    /// `None` if the entry has to go, which has then been said.
    fn entry(&mut self, list: List, node: &Node) -> Option<Json> {
        let mut json = node.to_json();
        if let Some(key) = node.text_at("fromConnectionSecretKey") {
            self.draft.remark(
                Level::Note,
                node.span,
                format_args!("the connection detail {key} is left out: Paddock writes no Secrets"),
            );
            return None;
        }
        let writes = list == List::Patches && entry::writes_resource(&json);
        let variables = node.at("combine.variables").map_or(0, |variables| variables.items().len());
        let pointers = match (list, writes) {
            (_, true) => vec!["/toFieldPath".to_owned()],
            (List::ReadinessChecks, _) => vec!["/fieldPath".to_owned()],
            _ if variables > 0 => (0..variables).map(|n| format!("/combine/variables/{n}/fromFieldPath")).collect(),
            _ => vec!["/fromFieldPath".to_owned()],
        };
        let implied =
            node.text_at("fromFieldPath").filter(|_| list == List::Patches && node.get("toFieldPath").is_none());
        if let Some(path) = implied {
            json["toFieldPath"] = path.into();
        }
        for pointer in pointers {
            let Some(Json::String(old)) = json.pointer_mut(&pointer) else { continue };
            match path::rewrite(old, self.base)
                .and_then(|new| if writes { self.write(node, old, new) } else { Ok(new) })
            {
                Ok(new) => *old = new,
                Err((level, why)) => {
                    let list = list.key();
                    self.draft.remark(
                        level,
                        node.span,
                        format_args!("the entry of {list} for {old} is left out: {why}"),
                    );
                    return None;
                }
            }
        }
        Some(if implied.is_some() && json["toFieldPath"] == json["fromFieldPath"] { node.to_json() } else { json })
    }

    /// Decides whether a patch may write to `new`.
    fn write(&mut self, patch: &Node, old: &str, new: String) -> Result<String, (Level, &'static str)> {
        if old.starts_with("spec.initProvider.") {
            if self.enforced.contains(setting(&new)) {
                return Err((Level::Note, ONLY_AT_CREATION));
            }
            if new.ends_with("desiredSize") {
                self.draft.leave_size_alone();
            }
        }
        let message = match new.as_str() {
            "apiVersion" | "kind" => return Err((Level::Incomplete, "it would make the NodeGroup another kind")),
            "spec.deletionPolicy" => return Err((Level::Note, "the result orphans its group until you change that")),
            "spec.providerConfigRef.name" => OWN_PROVIDER_CONFIG,
            "spec.forProvider.launchTemplate" if patch.to_json().to_string().contains("\"$") => {
                return Err((
                    Level::Incomplete,
                    "$Latest or $Default could roll the nodes; patch the template's ID or name alone",
                ));
            }
            "spec.forProvider.launchTemplate.version" if patch.to_json().to_string().contains("\"$") => {
                return Err((Level::Note, "$Latest or $Default could roll the nodes, so the version stays as it is"));
            }
            "spec.forProvider.launchTemplate"
            | "spec.forProvider.launchTemplate.version"
            | "spec.forProvider.releaseVersion"
            | "spec.forProvider.version" => {
                "before a composite is switched, see that it gives the value that its group runs, or the nodes roll"
            }
            _ => return Ok(new),
        };
        self.draft.remark(Level::Note, patch.span, format_args!("{new}: {message}"));
        Ok(new)
    }
}
