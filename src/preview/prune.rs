//! The stored NodeGroups that some files no longer hold.

use std::collections::BTreeSet;

use anyhow::Context;
use kube::ResourceExt;

use super::Kubernetes;
use crate::api::NodeGroup;
use crate::engine::resolve::listed;
use crate::input::{Document, Node};
use crate::kubernetes::rest::{Object, Part};
use crate::ports::objects::Key;

/// The stored objects that the files stand for.
pub struct Scope {
    /// `None` for all.
    pub namespaces: Option<BTreeSet<String>>,
    pub selector: Option<String>,
}

#[derive(Default)]
pub struct Pruned {
    pub objects: Vec<NodeGroup>,
    /// Why others that the files lack are not among them.
    pub notes: Vec<String>,
}

/// `held` are the files' NodeGroups, and `others` their other documents.
pub async fn find(
    kubernetes: &Kubernetes,
    scope: &Scope,
    held: &BTreeSet<Key>,
    others: &[Document],
) -> anyhow::Result<Pruned> {
    let mut missing = Vec::new();
    let namespaces = scope.namespaces.as_ref().map_or(vec![None], |all| all.iter().map(|it| Some(&**it)).collect());
    for namespace in namespaces {
        let take = |object: Object<'_>| {
            let key = Key { namespace: object.namespace, name: object.name };
            if !held.contains(&key) {
                missing.push((key, serde_json::from_str::<NodeGroup>(&object.whole.only(|key| key != "status"))));
            }
        };
        let place = namespace.unwrap_or("all namespaces");
        let listing = kubernetes.list(namespace, scope.selector.as_deref(), Part::Whole, take).await;
        listing.with_context(|| format!("cannot list the NodeGroups of {place} at {}", kubernetes.url))?;
    }

    let wrapped: BTreeSet<_> = others.iter().filter_map(|document| wrapped_in(&document.root)).collect();
    let mut pruned = Pruned::default();
    let (mut going, mut owned, mut inside) = (Vec::new(), Vec::new(), Vec::new());
    for (key, object) in missing {
        let object = object.with_context(|| format!("cannot read the stored NodeGroup {key}"))?;
        if object.metadata.deletion_timestamp.is_some() {
            going.push(key);
        } else if object.owner_references().iter().any(|owner| owner.controller == Some(true)) {
            owned.push(key);
        } else if [None, Some(&*key.namespace)].iter().any(|namespace| wrapped.contains(&(*namespace, &*key.name))) {
            inside.push(key);
        } else {
            pruned.objects.push(object);
        }
    }
    let reasons = [
        (going, "already being deleted"),
        (owned, "left to the controller that owns them"),
        (inside, "written inside another object, and so not planned"),
    ];
    for (keys, why) in reasons.iter().filter(|(keys, _)| !keys.is_empty()) {
        pruned.notes.push(format!("not pruned, since {why}: {}", listed(keys.iter().map(Key::to_string))));
    }
    Ok(pruned)
}

/// The namespace and name of the NodeGroup in a provider-kubernetes `Object`, which is no owner of what it applies.
pub fn wrapped_in(wrapper: &Node) -> Option<(Option<&str>, &str)> {
    let manifest = wrapper.at("spec.forProvider.manifest")?;
    let is_ours = manifest.text_at("apiVersion")?.starts_with("eks.paddock.dev/");
    let name = manifest.text_at("metadata.name").or(wrapper.text_at("metadata.name"))?;
    (is_ours && manifest.text_at("kind")? == "NodeGroup").then(|| (manifest.text_at("metadata.namespace"), name))
}
