//! Node groups inside other objects: converted where the wrapper is understood, and otherwise named.

use super::{Context, Level, Omitted, Remark, convert_document, kubernetes};
use crate::input::{Document, Entry, Error, Node};

const OBJECT_GROUPS: [&str; 2] = ["kubernetes.crossplane.io", "kubernetes.m.crossplane.io"];
const GROUP_KINDS: [&str; 4] = ["NodeGroup", "Nodegroup", "AWSManagedMachinePool", "AWSManagedMachinePoolTemplate"];
const IN_TEXT: [&str; 3] = ["managedNodeGroups:", "AWS::EKS::Nodegroup", "resource \"aws_eks_node_group\""];

/// For a document that no format claims.
pub fn convert(document: &Document, context: &mut Context<'_>) {
    let root = &document.root;
    match (document.group(), document.kind()) {
        (group, "Object") if OBJECT_GROUPS.contains(&group) => object(document, context),
        ("kro.run", "ResourceGraphDefinition") => {
            for resource in root.items_at("spec.resources") {
                let steering = ["includeWhen", "forEach"].map(|key| (key, resource.get(key)));
                let steering = steering.into_iter().chain([("schema", root.at("spec.schema.spec"))]);
                let first = context.done.objects.len();
                unwrap(document, resource.get("template"), &steering.collect::<Vec<_>>(), context);
                for Entry { name, key, .. } in ["includeWhen", "forEach"].iter().filter_map(|key| resource.entry(key)) {
                    let about = document.error(
                        key.span,
                        format!("{name} decides which groups exist; convert the objects that kro made"),
                    );
                    context.done.objects.iter_mut().skip(first).for_each(|object| object.fall_short(about.clone()));
                }
            }
        }
        ("services.k8s.aws", "AdoptedResource") if root.text_at("spec.kubernetes.kind") == Some("Nodegroup") => {
            let message = "an AdoptedResource holds no settings; convert the Nodegroup that ACK made of it";
            context.done.remark(Level::Incomplete, document.error(root.span, message));
        }
        // A kustomization is named as a whole.
        ("apiextensions.k8s.io" | "kustomize.config.k8s.io", _) => {}
        _ => {
            if let Some(node) = hidden_group(root) {
                let holder = Some(document.kind()).filter(|kind| !kind.is_empty()).unwrap_or("document");
                let message = format!(
                    "this {holder} holds or patches a node group that is not read; pass the group as it is applied"
                );
                context.done.remark(Level::Incomplete, document.error(node.span, message));
            }
        }
    }
}

/// provider-kubernetes applies `manifest`, in whatever cluster its ProviderConfig reaches.
fn object(document: &Document, context: &mut Context<'_>) {
    let (root, first) = (&document.root, context.done.objects.len());
    let steering = ["references", "providerConfigRef", "deletionPolicy", "managementPolicies", "managementPolicy"];
    let steering = steering.map(|key| (key, root.get("spec").and_then(|spec| spec.get(key))));
    let names = ["metadata.name", "metadata.namespace"].map(|path| (path, root.at(path)));
    unwrap(document, root.at("spec.forProvider.manifest"), &[&steering[..], &names].concat(), context);

    let name = root.text_at("metadata.name").unwrap_or("Object");
    let references = root.items_at("spec.references");
    let patch = references.iter().find(|reference| reference.get("patchesFrom").is_some());
    let policies = root.items_at("spec.managementPolicies");
    let updates = |policy: &Node| matches!(policy.as_text(), Some("*" | "Update"));
    let is_applied = (root.at("spec.managementPolicies").is_none() || policies.iter().any(updates))
        && !matches!(root.text_at("spec.managementPolicy"), Some("Observe" | "ObserveDelete"));
    for object in context.done.objects.iter_mut().skip(first) {
        if !is_applied {
            let message =
                format!("{name}: the Object's policies do not apply this manifest; convert the object that runs");
            object.fall_short(document.error(root.span, message));
        }
        let message = format!("{name}: the group comes out without this Object, which would make the old one again");
        object.remarks.push(Remark { level: Level::Note, about: document.error(root.span, message) });
        if let Some(patch) = patch {
            let message = format!("{name}: the Object patches the group from another object; write that value in");
            object.fall_short(document.error(patch.span, message));
        }
    }
}

/// `steering` is what in the wrapper decides the group, for `diff`.
fn unwrap(wrapper: &Document, inner: Option<&Node>, steering: &[(&str, Option<&Node>)], context: &mut Context<'_>) {
    let Some(root) = inner.cloned() else { return };
    let first = context.done.objects.len();
    convert_document(&Document { source: wrapper.source.clone(), root }, context);
    for group in context.done.objects.iter_mut().skip(first).flat_map(|object| &mut object.groups) {
        for (key, node) in steering {
            let value = node.map(|node| kubernetes::read(node, None)).unwrap_or_default();
            group.omitted.insert(format!("{}.{key}", wrapper.kind()), Omitted { value, affects: None });
        }
    }
}

/// A group's manifest, as a tree or as text, or a patch of one.
fn hidden_group(node: &Node) -> Option<&Node> {
    if let Some(text) = node.as_text() {
        let names_kind =
            |line: &str| line.trim().strip_prefix("kind: ").is_some_and(|kind| GROUP_KINDS.contains(&kind));
        let is_manifest = (text.contains("spec:") && text.lines().any(names_kind))
            || (text.contains("NodeGroup") && text.contains("forProvider"));
        return (is_manifest || text.contains('\n') && IN_TEXT.iter().any(|mark| text.contains(mark))).then_some(node);
    }
    let names_kind = |path: &str| node.text_at(path).is_some_and(|kind| GROUP_KINDS.contains(&kind));
    // A reference to a group has its kind too, and no spec.
    let is_group = names_kind("kind") && node.get("spec").is_some();
    let is_patch = names_kind("target.kind");
    let is_of_another_tool =
        node.get("managedNodeGroups").is_some() || node.text_at("Type") == Some("AWS::EKS::Nodegroup");
    if is_group || is_patch || is_of_another_tool {
        return Some(node);
    }
    // What `kubectl get` exports repeats the object in an annotation.
    let entries = node.entries().filter(|entry| &*entry.name != "annotations");
    node.items().iter().chain(entries.map(|entry| &entry.value)).find_map(hidden_group)
}

/// What Kustomize or Helm would change first is not what runs, so nothing of the input is complete.
pub fn refuse_unrendered(unrendered: Vec<Error>, context: &mut Context<'_>) {
    if let Some(first) = unrendered.first() {
        let converted =
            |object: &&mut super::Object| object.groups.iter().any(|it| it.format != super::Format::Paddock);
        context.done.objects.iter_mut().filter(converted).for_each(|object| object.fall_short(first.clone()));
    }
    unrendered.into_iter().for_each(|about| context.done.remark(Level::Incomplete, about));
}
