//! A Crossplane Composition comes out as a pipeline for Crossplane 2, in which each NodeGroup is Paddock's.

mod entry;
mod facts;
mod guards;
mod path;
mod pipeline;
mod resource;
mod unread;

pub use self::facts::is_made_by_converting;

use std::collections::HashMap;
use std::rc::Rc;

use indexmap::IndexMap;

use super::{Context, Level, Object, Remark, crossplane};
use crate::api::GROUP;
use crate::input::{Document, Node};
use pipeline::Mode;
use resource::{Composed, Part};

/// Where a provider-kubernetes `Object` holds its object.
const WRAPPED: &str = "spec.forProvider.manifest";

const SWITCH: &str = "a composite that has an old NodeGroup stops until you switch it, as docs/compositions.md says; \
                      let Crossplane's service account manage nodegroups.eks.paddock.dev; comments are not kept";

pub fn convert(document: &Document, context: &mut Context<'_>) {
    let mode = Mode::of(document);
    let found = find(document, mode);
    let is_rewritten = found.values().any(|composed| composed.needs_rewriting(mode));
    let mut object = Object { manifest: document.root.to_json(), remarks: Vec::new(), groups: Vec::new() };
    if is_rewritten {
        object.remarks.push(Remark { level: Level::Note, about: document.error(document.root.span, SWITCH) });
    }
    unread::name(document, mode, &mut object.remarks, &mut context.done.remarks);
    if found.is_empty() {
        return;
    }
    let environment = facts::environment(document, mode);
    for composed in found.values() {
        if composed.is_too_long() {
            let message = format!("{}: its last patches were not read", composed.name);
            context.done.remark(Level::Incomplete, document.error(composed.base.root.span, message));
        }
        let converted = composed.convert(mode, &environment, context.options, &mut object.manifest);
        object.remarks.extend(converted.remarks);
        object.groups.extend(converted.groups);
    }
    if is_rewritten {
        object.remarks.extend(pipeline::upgrade(document, mode, &mut object.manifest));
    }
    context.done.objects.push(object);
}

/// The node groups, by resource name.
fn find(document: &Document, mode: Mode) -> IndexMap<String, Composed<'_>> {
    let mut found = IndexMap::<String, Composed<'_>>::new();
    for (pointer, holder) in mode.holders(document) {
        let sets =
            holder.items_at("patchSets").iter().filter_map(|set| Some((set.text_at("name")?, set.items_at("patches"))));
        let sets = Rc::new(sets.collect::<HashMap<_, _>>());
        let resources = holder.items_at("resources");
        for (index, (node, name)) in resources.iter().zip(pipeline::resource_names(resources)).enumerate() {
            let part = Part { node, sets: sets.clone(), pointer: format!("{pointer}/resources/{index}") };
            match (node_group(document, node), found.get_mut(&name)) {
                (Some((base, is_wrapped)), None) => {
                    found.insert(name.clone(), Composed { name, base, is_wrapped, parts: vec![part] });
                }
                // A later step patches the resource that an earlier one made.
                (_, Some(composed)) => composed.parts.push(part),
                (None, None) => {}
            }
        }
    }
    found
}

/// A resource's NodeGroup, and whether an `Object` holds it. Only Paddock's is read inside one.
fn node_group(document: &Document, resource: &Node) -> Option<(Document, bool)> {
    let part = |root: &Node| Document { source: document.source.clone(), root: root.clone() };
    let base = part(resource.get("base")?);
    if is_ours(&base) || crossplane::is_node_group(&base) {
        return Some((base, false));
    }
    let inside = part(base.root.at(WRAPPED)?);
    is_ours(&inside).then_some((inside, true))
}

fn is_ours(base: &Document) -> bool {
    base.group() == GROUP && base.kind() == "NodeGroup"
}
