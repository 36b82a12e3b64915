//! Node groups that a Composition makes or mentions other than as a resource's base.

use std::collections::HashSet;

use super::node_group;
use super::pipeline::{self, Mode};
use crate::convert::{Level, Remark};
use crate::input::{Document, Node, Span};

const KINDS: [&str; 3] = ["NodeGroup", "Nodegroup", "AWSManagedMachinePool"];

/// What CloudFormation, Terraform and eksctl call one.
const MARKERS: [&str; 5] = [
    "AWS::EKS::Nodegroup",
    "aws_eks_node_group",
    "eks_managed_node_group",
    "eks-managed-node-group",
    "managedNodeGroups:",
];

const TEMPLATED: &str = "this step makes a NodeGroup from a template or a program, which must be changed by hand";
const EMBEDDED: &str = "this resource holds a node group inside another object, which is not converted; make a \
                        Crossplane NodeGroup the resource's base, or convert the inner object alone";
const REPLACED: &str = "this base replaces an earlier one of the same name; keep only one of them";
const ELSEWHERE: &str = "this step's program is not in the file; if it makes NodeGroups, change it by hand";
const REFERRED: &str = "this refers to the old kind of NodeGroup; point it at Paddock's, or remove it";

/// What could not be read goes to `unread`, and what only needs editing beside a converted group to `mentions`.
pub fn name(document: &Document, mode: Mode, mentions: &mut Vec<Remark>, unread: &mut Vec<Remark>) {
    let remark = |level, span, message| Remark { level, about: document.error(span, message) };
    let mut search = |node: &Node, message| {
        mentions.extend(find(node, &old_reference).map(|span| remark(Level::Incomplete, span, REFERRED)));
        find(node, &definition).map(|span| remark(Level::Incomplete, span, message))
    };
    let mut groups = HashSet::new();
    for (_, holder) in mode.holders(document) {
        let resources = holder.items_at("resources");
        for (resource, name) in resources.iter().zip(pipeline::resource_names(resources)) {
            let Some(base) = resource.get("base") else { continue };
            if groups.contains(&name) {
                unread.push(remark(Level::Incomplete, base.span, REPLACED));
            } else if node_group(document, resource).is_some() {
                groups.insert(name);
            } else {
                unread.extend(search(resource, EMBEDDED));
            }
        }
    }
    // Most functions have nothing to do with EKS, so one that cannot be read counts only where the rest hints at it.
    let level = if find(&document.root, &hint).is_some() { Level::Incomplete } else { Level::Note };
    for step in mode.steps(document).iter().filter(|step| pipeline::patch_input(step).is_none()) {
        let found = step.get("input").and_then(|input| search(input, TEMPLATED));
        unread.extend(found.or_else(|| runs_outside_code(step).then(|| remark(level, step.span, ELSEWHERE))));
    }
}

fn find(node: &Node, test: &dyn Fn(&Node) -> bool) -> Option<Span> {
    test(node).then_some(node.span).or_else(|| node.children().find_map(|child| find(child, test)))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
}

fn has_kind(node: &Node) -> bool {
    node.text_at("kind").is_some_and(|kind| KINDS.contains(&kind))
}

/// An object of one of the kinds, or a template or program that names one.
fn definition(node: &Node) -> bool {
    let Some(text) = node.as_text() else { return has_kind(node) && node.get("spec").is_some() };
    let is_code = text.contains(['\n', '{', '(']) || text.contains("eks.");
    MARKERS.iter().any(|marker| text.contains(marker))
        || text.contains("NodeGroup") && text.contains("eks.aws.")
        || is_code && words(text).any(|word| KINDS.contains(&word))
}

/// As in a `Usage`, or in the `references` of an `Object`.
fn old_reference(node: &Node) -> bool {
    let version = node.text_at("apiVersion").unwrap_or_default();
    has_kind(node) && node.get("spec").is_none() && version.starts_with("eks.aws.")
}

fn hint(node: &Node) -> bool {
    let text = node.as_text().unwrap_or_default();
    let lower = text.to_ascii_lowercase();
    let names_eks = text.contains("EKS") || text.contains("Eks") || words(&lower).any(|word| word.starts_with("eks"));
    names_eks || lower.replace(['-', '_'], "").contains("nodegroup")
}

fn runs_outside_code(step: &Node) -> bool {
    let Some(input) = step.get("input").filter(|input| !input.is_null()) else {
        return !step.text_at("functionRef.name").is_some_and(|name| name.contains("auto-ready"));
    };
    // function-go-templating names a kind of source, and function-kcl gives either the code or its address.
    let is_address = |text: &str| !text.trim().contains(char::is_whitespace);
    input.text_at("source").is_some_and(|source| ["FileSystem", "Environment"].contains(&source))
        || input.text_at("spec.source").is_some_and(is_address)
}
