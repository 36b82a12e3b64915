//! What may hold a node group and was not read, so that the two sides cannot be compared.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Side;
use crate::api::GROUP;
use crate::convert::{Format, cloudformation, terraform};
use crate::input::{Document, Error, Node};

pub fn find(side: &Side<'_>) -> Vec<Error> {
    let found: Vec<_> = side.conversion.unread().cloned().collect();
    if found.is_empty() { Vec::from_iter(unknown_format(side)) } else { found }
}

/// What decides groups without being evaluated, where the sides differ in it. `resources` are those that differ between templates.
pub fn influences(old: &Side<'_>, new: &Side<'_>, resources: &BTreeSet<String>) -> Vec<Error> {
    let found = [old, new].map(|side| -> HashMap<_, _> {
        let composed = composed_kinds(side);
        let influences = side.documents.iter().filter(|it| composed.contains(it.kind()) || may_decide_groups(it, side));
        let content = |it: &Document| {
            ["metadata.name", "metadata.namespace", "spec", "data"].map(|path| it.root.at(path).map(sorted))
        };
        influences.map(|document| ((document.kind(), content(document)), document)).collect()
    });
    let mut errors = Vec::new();
    for (own, other) in [(&found[0], &found[1]), (&found[1], &found[0])] {
        for (_, document) in own.iter().filter(|(content, _)| !other.contains_key(content)) {
            let message =
                format!("this {} differs and may decide a node group, which diff cannot work out", document.kind());
            errors.push(document.error(document.root.span, message));
        }
    }
    for document in old.documents.iter().chain(new.documents) {
        let all = document.root.get("Resources").into_iter().flat_map(Node::entries);
        let stacks = all.filter(|it| {
            it.value.text_at("Type") == Some("AWS::CloudFormation::Stack") && resources.contains(&*it.name)
        });
        let message =
            |name: &str| format!("the nested stack {name} differs and may hold node groups; compare its own template");
        errors.extend(stacks.map(|stack| document.error(stack.key.span, message(&stack.name))));
    }
    errors.sort_by_cached_key(Error::to_string);
    errors
}

fn sorted(node: &Node) -> String {
    let mut json = node.to_json();
    json.sort_all_objects();
    json.to_string()
}

/// The kinds whose objects a Composition of node groups reads.
fn composed_kinds<'a>(side: &Side<'a>) -> HashSet<&'a str> {
    if !side.groups().any(|group| group.format == Format::Composition) {
        return HashSet::new();
    }
    let named = |document: &'a Document| {
        ["spec.compositeTypeRef.kind", "spec.claimNames.kind"].map(|path| document.root.text_at(path))
    };
    side.documents
        .iter()
        .flat_map(named)
        .flatten()
        .chain(["CompositeResourceDefinition", "EnvironmentConfig"])
        .collect()
}

fn may_decide_groups(document: &Document, side: &Side<'_>) -> bool {
    match document.kind() {
        // A NodeGroup's ref to one is compared by what it finds, but not the template's content.
        "LaunchTemplate" | "LaunchTemplateVersion" => side.groups().next().is_some(),
        "HelmRelease" | "Application" | "ApplicationSet" => {
            sorted(&document.root).to_lowercase().replace(['-', '_'], "").contains("nodegroup")
        }
        _ => false,
    }
}

fn is_recognised(document: &Document) -> bool {
    let has_template_section =
        ["AWSTemplateFormatVersion", "Description"].iter().any(|it| document.root.get(it).is_some());
    has_template_section
        || cloudformation::is_template(document)
        || terraform::is_terraform(document)
        || document.group() == GROUP
}

/// A side of which nothing was read, and which is not just other Kubernetes objects.
fn unknown_format(side: &Side<'_>) -> Option<Error> {
    if side.groups().next().is_some() || side.documents.iter().any(is_recognised) {
        return None;
    }
    let stands_for_others = |document: &&Document| {
        let is_source = matches!(document.kind(), "Kustomization" | "HelmRelease" | "Application" | "ApplicationSet");
        is_source || document.api_version().is_empty() || document.kind().is_empty()
    };
    let document = side.documents.iter().find(stands_for_others)?;
    let message = "this is in no format that diff reads, and may stand for node groups; render it first";
    Some(document.error(document.root.span, message))
}
