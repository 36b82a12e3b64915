//! The lists that a drain reads. Each is paged, and read one object at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::Ordering;

use http::header::CONTENT_TYPE;
use k8s_openapi::api::apps::v1::{Deployment, ReplicaSet, StatefulSet};
use k8s_openapi::api::authorization::v1::SelfSubjectAccessReview;
use k8s_openapi::api::core::v1 as core;
use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use k8s_openapi::api::storage::v1::VolumeAttachment;
use kube::api::ListParams;
use serde_json::json;

use super::{Cluster, classify, decode, each, in_time};
use crate::kubernetes::path::Collection;
use crate::kubernetes::rest::{Object, Part, send_apart};
use crate::model::mark::Role;
use crate::model::workload::{Budget, GROUP_LABEL, Node, Owner, Pod, Readiness};
use crate::ports::objects::is_name;
use crate::ports::workload::{Error, Result};

/// Of one pass. The largest group that EKS allows by default, full of pods, takes about half.
const MOST_KEPT: usize = 64 << 20;
/// What a decoded object takes beyond its texts.
const OVERHEAD: usize = 512;
const UNFINISHED: &str = "status.phase!=Succeeded,status.phase!=Failed";
/// Verb, group, resource and subresource. `deploy/workload` grants exactly these.
const NEEDED: [[&str; 4]; 9] = [
    ["list", "", "nodes", ""],
    ["patch", "", "nodes", ""],
    ["list", "", "pods", ""],
    ["create", "", "pods", "eviction"],
    ["list", "apps", "deployments", ""],
    ["list", "apps", "replicasets", ""],
    ["list", "apps", "statefulsets", ""],
    ["list", "policy", "poddisruptionbudgets", ""],
    ["list", "storage.k8s.io", "volumeattachments", ""],
];

impl Cluster {
    async fn scan(
        &self,
        collection: Collection,
        params: ListParams,
        take: impl FnMut(Object<'_>) -> ControlFlow<()>,
    ) -> Result<()> {
        in_time(collection.scan(&self.client, params, Part::Whole, take)).await?.map_err(classify)?;
        match self.kept.load(Ordering::Relaxed) {
            ..=MOST_KEPT => Ok(()),
            _ => Err(Error::Unreachable(format!("its nodes and pods take over {} MiB to hold", MOST_KEPT >> 20))),
        }
    }

    /// Stops a list once too much is kept.
    fn keep(&self, bytes: usize) -> ControlFlow<()> {
        if self.kept.fetch_add(bytes + OVERHEAD, Ordering::Relaxed) > MOST_KEPT { Break(()) } else { Continue(()) }
    }
}

/// `None` where no name could be a label's value, as one that ends in a dash cannot.
fn by_group(operator: &str, groups: &[String]) -> Option<ListParams> {
    let is_value = |name: &&String| {
        let is_edge = |letter: char| letter.is_ascii_alphanumeric();
        let is_plain = name.chars().all(|letter| is_edge(letter) || "-_.".contains(letter));
        name.len() <= 63 && is_plain && name.starts_with(is_edge) && name.ends_with(is_edge)
    };
    let names = groups.iter().filter(is_value).cloned().reduce(|all, name| format!("{all},{name}"))?;
    Some(ListParams::default().labels(&format!("{GROUP_LABEL} {operator} ({names})")))
}

pub async fn nodes(cluster: &Cluster, groups: &[String], instances: &BTreeSet<String>) -> Result<Vec<Node>> {
    let mut found: BTreeMap<String, Node> = BTreeMap::new();
    // Custom user data can leave the label off, or give it another value.
    for params in by_group("in", groups).into_iter().chain([by_group("notin", groups).unwrap_or_default()]) {
        let joined: BTreeSet<&String> = found.values().map(|node| &node.instance).collect();
        if joined.len() == instances.len() {
            break;
        }
        let take = |object: Object<'_>| {
            let (node, size) = decode::node(&object);
            if !instances.contains(&node.instance) {
                return Continue(());
            }
            found.insert(object.name, node);
            cluster.keep(size)
        };
        cluster.scan(Collection::of::<core::Node>(), params, take).await?;
    }
    Ok(found.into_values().collect())
}

pub async fn other_node(cluster: &Cluster, groups: &[String], instances: &BTreeSet<String>) -> Result<Option<Node>> {
    let mut found = None;
    let take = |object: Object<'_>| {
        let is_other = |node: &Node| !instances.contains(&node.instance) && !node.has_role(Role::Deleted);
        found = Some(decode::node(&object).0).filter(is_other);
        if found.is_some() { Break(()) } else { Continue(()) }
    };
    cluster.scan(Collection::of::<core::Node>(), by_group("notin", groups).unwrap_or_default(), take).await?;
    Ok(found)
}

pub async fn pods(cluster: &Cluster, node: &str) -> Result<(String, Vec<Pod>)> {
    let mut pods = Vec::new();
    if is_name(node) {
        let params = ListParams::default().fields(&format!("spec.nodeName={node},{UNFINISHED}"));
        let take = |object: Object<'_>| {
            let (pod, size) = decode::pod(object);
            pods.push(pod);
            cluster.keep(size)
        };
        cluster.scan(Collection::of::<core::Pod>(), params, take).await?;
    }
    pods.shrink_to_fit();
    Ok((node.into(), pods))
}

pub async fn readiness(cluster: &Cluster, owners: &[Owner]) -> Result<BTreeMap<Owner, Readiness>> {
    let (known, others): (Vec<&Owner>, Vec<&Owner>) = owners.iter().partition(|owner| collection(owner).is_some());
    let mut all: BTreeMap<Owner, Readiness> =
        each(known.iter().map(|owner| of_known(cluster, owner)).collect()).await?;
    // Paddock may not read an operator's objects, so it has no selector for their pods.
    let namespaces: BTreeSet<&str> = others.iter().map(|owner| owner.namespace.as_str()).collect();
    let counts = namespaces.into_iter().map(|namespace| count_pods(cluster, namespace, None));
    let counts: Vec<BTreeMap<Owner, Readiness>> = each(counts.collect()).await?;
    let counts: BTreeMap<Owner, Readiness> = counts.into_iter().flatten().collect();
    for owner in others {
        all.insert(owner.clone(), counts.get(owner).copied().unwrap_or_default());
    }
    Ok(all)
}

fn collection(owner: &Owner) -> Option<Collection> {
    let known = [Collection::of::<Deployment>(), Collection::of::<ReplicaSet>(), Collection::of::<StatefulSet>()];
    known
        .into_iter()
        .find(|it| it.kind == owner.kind && is_name(&owner.name))
        .map(|it| it.within(Some(&owner.namespace)))
}

/// One that is gone wants no pod.
async fn of_known(cluster: &Cluster, owner: &Owner) -> Result<(Owner, Readiness)> {
    let (mut wanted, mut selector) = (0, None);
    if let Some(collection) = collection(owner).filter(|_| is_name(&owner.namespace)) {
        let take = |object: Object<'_>| {
            let [replicas, labels] = object.spec.members(["replicas", "selector"]);
            if object.metadata.get("deletionTimestamp").is_null() {
                (wanted, selector) = (replicas.decode().unwrap_or(1), decode::selector(labels));
            }
            Break(())
        };
        cluster.scan(collection, ListParams::default().fields(&format!("metadata.name={}", owner.name)), take).await?;
    }
    let counted = match wanted {
        0 => None,
        _ => count_pods(cluster, &owner.namespace, selector.map(|it| it.to_string())).await?.remove(owner),
    };
    Ok((owner.clone(), Readiness { wanted: Some(wanted), ..counted.unwrap_or_default() }))
}

async fn count_pods(cluster: &Cluster, namespace: &str, labels: Option<String>) -> Result<BTreeMap<Owner, Readiness>> {
    let mut counts: BTreeMap<Owner, Readiness> = BTreeMap::new();
    let take = |object: Object<'_>| {
        let (pod, _) = decode::pod(object);
        if let Some(owner) = pod.owner().filter(|_| !pod.is_terminating) {
            let count = counts.entry(owner.clone()).or_default();
            (count.existing, count.ready) = (count.existing + 1, count.ready + u32::from(pod.is_ready));
        }
        Continue(())
    };
    // The name may come from a node's annotation, which is anyone's text.
    if is_name(namespace) {
        let params = ListParams { label_selector: labels, ..ListParams::default() }.fields(UNFINISHED);
        cluster.scan(Collection::of::<core::Pod>().within(Some(namespace)), params, take).await?;
    }
    Ok(counts)
}

pub async fn budgets(cluster: &Cluster, namespace: &str) -> Result<(String, Vec<Budget>)> {
    let mut budgets = Vec::new();
    let take = |object: Object<'_>| {
        let labels = object.spec.get("selector");
        let allowed = object.status.get("disruptionsAllowed").decode().unwrap_or(0);
        budgets.extend(decode::selector(labels).map(|selector| Budget { name: object.name, selector, allowed }));
        cluster.keep(labels.size())
    };
    let collection = Collection::of::<PodDisruptionBudget>().within(Some(namespace));
    cluster.scan(collection, ListParams::default(), take).await?;
    Ok((namespace.into(), budgets))
}

/// The API server cannot narrow this list.
pub async fn attachments(cluster: &Cluster, nodes: &[String]) -> Result<BTreeMap<String, usize>> {
    let mut counts: BTreeMap<String, usize> = nodes.iter().map(|node| (node.clone(), 0)).collect();
    let take = |object: Object<'_>| {
        let node = object.spec.get("nodeName").text().unwrap_or_default();
        counts.entry(node).and_modify(|count| *count += 1);
        Continue(())
    };
    cluster.scan(Collection::of::<VolumeAttachment>(), ListParams::default(), take).await?;
    Ok(counts)
}

/// A review changes nothing, and anyone may ask for their own.
pub async fn denied(cluster: &Cluster) -> Result<Vec<String>> {
    let path = Collection::of::<SelfSubjectAccessReview>().path().map_err(classify)?;
    let mut denied = Vec::new();
    for [verb, group, resource, subresource] in NEEDED {
        let attributes = json!({"verb": verb, "group": group, "resource": resource, "subresource": subresource});
        let body = json!({"spec": {"resourceAttributes": attributes}}).to_string().into_bytes();
        let request = http::Request::post(path.as_str()).header(CONTENT_TYPE, "application/json").body(body);
        let review = send_apart(&cluster.client, request, |reply| reply.at(["status", "allowed"]).decode().ok());
        if in_time(review).await?.map_err(classify)? != Some(true) {
            denied.push(format!("{verb} {resource}/{subresource}").trim_end_matches('/').into());
        }
    }
    Ok(denied)
}
