//! What may hold a node group and was not read, so that the two sides cannot be compared.

use std::collections::{BTreeSet, HashSet};

use super::Side;
use super::surroundings::OWN_GROUP;
use crate::convert::{Level, cloudformation};
use crate::input::{Document, Error, Node};

pub fn find(old: &Side<'_>, new: &Side<'_>) -> Vec<Error> {
    let mut errors = Vec::new();
    let hidden = [old, new].map(hidden_groups);
    let contents = hidden.each_ref().map(|found| found.iter().map(|(_, content)| content).collect::<HashSet<_>>());
    for ((side, hidden), others) in [old, new].into_iter().zip(&hidden).zip(contents.iter().rev()) {
        let remarks = side.conversion.remarks.iter().filter(|remark| remark.level == Level::Incomplete);
        let mut found: Vec<_> = remarks.map(|remark| &remark.about).chain(&side.conversion.errors).cloned().collect();
        if found.is_empty() {
            // Beside groups that were read, such a thing does no harm while it is the same on both sides.
            let matters = |content| !others.contains(content) || side.groups().next().is_none();
            found.extend(hidden.iter().filter(|(_, content)| matters(content)).map(|(error, _)| error.clone()));
        }
        if found.is_empty() {
            found.extend(unknown_format(side));
        }
        errors.extend(found);
    }
    errors
}

fn is_recognised(document: &Document) -> bool {
    let has_template_section =
        ["AWSTemplateFormatVersion", "Description"].iter().any(|it| document.root.get(it).is_some());
    has_template_section || cloudformation::is_template(document) || document.group() == OWN_GROUP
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

/// Manifests, templates and patches of a NodeGroup from which no group came, each with its content.
fn hidden_groups(side: &Side<'_>) -> Vec<(Error, String)> {
    let origins = side.groups().filter_map(|group| Some((group.origin.file.as_str(), group.origin.span?.start)));
    let origins: BTreeSet<_> = origins.collect();
    let mut found = Vec::new();
    for document in side.documents {
        let file = document.source.name.as_str();
        let was_read = |node: &Node| origins.range((file, node.span.start)..=(file, node.span.end)).next().is_some();
        if document.group() == "kustomize.config.k8s.io" {
            // The files that it lists are compared by themselves.
            let edits = document.root.entries().filter(|entry| &*entry.name != "resources");
            let content = edits.map(|entry| format!("{}: {}\n", entry.name, entry.value.to_json())).collect();
            let message = "a Kustomization is not built; compare the output of kubectl kustomize";
            found.push((document.error(document.root.span, message), content));
            continue;
        }
        let mut pending = vec![&document.root];
        while let Some(node) = pending.pop() {
            if !describes_a_group(node) {
                // What `kubectl get` exports repeats the object in an annotation.
                let entries = node.entries().filter(|entry| &*entry.name != "annotations");
                pending.extend(node.items().iter().chain(entries.map(|entry| &entry.value)));
            } else if !was_read(node) {
                let message = "a NodeGroup is written or patched here in a way that diff does not read";
                found.push((document.error(node.span, message), node.to_json().to_string()));
            }
        }
    }
    found
}

fn describes_a_group(node: &Node) -> bool {
    let is_group = |path| node.text_at(path).is_some_and(|kind| kind.eq_ignore_ascii_case("NodeGroup"));
    match node.as_text() {
        Some(text) => text.contains("NodeGroup") && text.contains("forProvider"),
        None => (is_group("kind") && node.at("spec.forProvider").is_some()) || is_group("target.kind"),
    }
}
