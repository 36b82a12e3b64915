//! Nodes and pods from their JSON. Nothing here fails: what is missing or odd reads as absent.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::Selector;

use crate::kubernetes::json::Json;
use crate::kubernetes::rest::Object;
use crate::model::mark::{self, Flags};
use crate::model::workload::{GROUP_LABEL, Node, Owner, Pod, PodKind};

const DO_NOT_EVICT: [&str; 2] = ["paddock.dev/do-not-evict", "karpenter.sh/do-not-disrupt"];
const DOOMED: &str = "ToBeDeletedByClusterAutoscaler";
/// That of `system-cluster-critical`. No user's class can reach it.
const CRITICAL: i64 = 2_000_000_000;

fn is_ready(status: Json<'_>) -> bool {
    status.get("conditions").find(|it| it.get("type").is_text("Ready")).get("status").is_text("True")
}

/// With the size of the texts that it keeps.
pub fn node(object: &Object<'_>) -> (Node, usize) {
    let [labels, annotations, deleted] = object.metadata.members(["labels", "annotations", "deletionTimestamp"]);
    let (spec, status) = (object.spec, object.status);
    let [provider, taints, unschedulable] = spec.members(["providerID", "taints", "unschedulable"]);
    let [group, exclusion] = labels.members([GROUP_LABEL, mark::EXCLUSION]);
    let [own, pin] = annotations.members([mark::ANNOTATION, mark::PIN]);
    let provider = provider.text().unwrap_or_default();
    let node = Node {
        name: object.name.clone(),
        resource_version: object.resource_version.clone(),
        instance: provider.rsplit('/').next().unwrap_or_default().into(),
        group: group.text(),
        is_ready: is_ready(status),
        is_doomed: !deleted.is_null() || !taints.find(|taint| taint.get("key").is_text(DOOMED)).is_null(),
        taints: taints.decode().unwrap_or_default(),
        flags: Flags {
            cordon: unschedulable.decode().unwrap_or(false),
            pin: pin.is_text("true"),
            exclusion: !exclusion.is_null(),
        },
        other_pin: pin.text().filter(|value| value != "true"),
        mark: own.text().and_then(|text| serde_json::from_str(&text).ok()),
    };
    (node, own.size() + taints.size())
}

/// With the size of the texts that it keeps.
pub fn pod(object: Object<'_>) -> (Pod, usize) {
    let [uid, labels, annotations, owners, deleted] =
        object.metadata.members(["uid", "labels", "annotations", "ownerReferences", "deletionTimestamp"]);
    let (spec, status) = (object.spec, object.status);
    let [restart, priority, selector, affinity, volumes] =
        spec.members(["restartPolicy", "priority", "nodeSelector", "affinity", "volumes"]);
    let controller = owners.find(|owner| owner.get("controller").decode().unwrap_or(false));
    let kind = match owner(&object.namespace, controller).map(|owner| deployment_or(owner, labels)) {
        _ if !annotations.get("kubernetes.io/config.mirror").is_null() => PodKind::Static,
        None => PodKind::Bare,
        Some(owner) if owner.kind.split('.').next() == Some("DaemonSet") => PodKind::Daemon,
        Some(owner) if restart.is_text("Always") => PodKind::Replica(owner),
        Some(_) => PodKind::Task,
    };
    let mut claims = 0;
    volumes.each(|_, volume| {
        claims += usize::from(volume.members(["persistentVolumeClaim", "ephemeral"]).iter().any(|it| !it.is_null()));
    });
    let protected = DO_NOT_EVICT.into_iter().filter_map(|key| {
        let value = annotations.get(key).text().or_else(|| labels.get(key).text())?;
        Some((key, protected_until(&value, status.get("startTime"))?))
    });
    let groups = groups(selector, affinity);
    let size = labels.size() + groups.iter().flatten().map(String::len).sum::<usize>();
    let pod = Pod {
        uid: uid.text().unwrap_or_default(),
        labels: labels.decode().unwrap_or_default(),
        kind,
        is_ready: is_ready(status),
        is_terminating: !deleted.is_null(),
        is_critical: priority.decode().is_ok_and(|priority: i64| priority >= CRITICAL),
        protected: protected.max_by_key(|(_, until)| *until),
        groups,
        volumes: claims,
        namespace: object.namespace,
        name: object.name,
    };
    (pod, size)
}

fn owner(namespace: &str, reference: Json<'_>) -> Option<Owner> {
    let [version, kind, name] = reference.members(["apiVersion", "kind", "name"]).map(Json::text);
    let kind = match version?.split_once('/') {
        Some((group, _)) if group != "apps" => format!("{}.{group}", kind?),
        _ => kind?,
    };
    // An owner reference is anyone's text, and goes into a node's annotation.
    let cut = |text: String| text.chars().take(253).collect();
    Some(Owner { namespace: namespace.into(), kind: cut(kind), name: cut(name?) })
}

/// A rollout leaves a ReplicaSet with no pods to wait for, so its Deployment is waited for instead.
fn deployment_or(owner: Owner, labels: Json<'_>) -> Owner {
    let hash = labels.get("pod-template-hash").text().filter(|_| owner.kind == "ReplicaSet");
    match hash.and_then(|hash| Some(owner.name.strip_suffix(&hash)?.strip_suffix('-')?.to_owned())) {
        Some(name) => Owner { kind: "Deployment".into(), name, ..owner },
        None => owner,
    }
}

/// A duration counts from the pod's start. Any other value but `false` protects it for good.
fn protected_until(value: &str, started: Json<'_>) -> Option<Timestamp> {
    let end = || started.decode::<Timestamp>().ok()?.checked_add(value.parse::<SignedDuration>().ok()?).ok();
    (value != "false").then(|| end().unwrap_or(Timestamp::MAX))
}

/// A node must pass the selector and one of the terms.
fn groups(selector: Json<'_>, affinity: Json<'_>) -> Option<BTreeSet<String>> {
    if let Some(group) = selector.get(GROUP_LABEL).text() {
        return Some([group].into());
    }
    let mut terms: Vec<Option<Vec<String>>> = Vec::new();
    let required = affinity.at(["nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"]);
    required.each(|_, term| {
        let names_groups = |it: Json<'_>| it.get("key").is_text(GROUP_LABEL) && it.get("operator").is_text("In");
        terms.push(term.get("matchExpressions").find(names_groups).get("values").decode().ok());
    });
    let terms: Vec<Vec<String>> = terms.into_iter().collect::<Option<_>>()?;
    Some(terms.into_iter().flatten().collect()).filter(|groups: &BTreeSet<String>| !groups.is_empty())
}

/// `None` for none, which selects nothing. An empty one selects everything.
pub fn selector(labels: Json<'_>) -> Option<Selector> {
    labels.decode::<Option<LabelSelector>>().ok()??.try_into().ok()
}

#[cfg(test)]
mod tests {
    use paddock_dev::json::Doc;

    use super::*;

    fn read(yaml: &str) -> Pod {
        let text = yaml.value().to_string();
        pod(serde_json::from_str::<Json<'_>>(&text).unwrap().into()).0
    }

    #[test]
    fn a_pods_kind_follows_from_its_controller() {
        let owned = |version: &str, kind: &str, restart: &str| {
            let owner = format!("{{apiVersion: {version}, kind: {kind}, name: o, controller: true}}");
            read(&format!("{{metadata: {{ownerReferences: [{owner}]}}, spec: {{restartPolicy: {restart}}}}}")).kind
        };
        let replica =
            |kind: &str| PodKind::Replica(Owner { namespace: "".into(), kind: kind.into(), name: "o".into() });
        assert_eq!(owned("apps/v1", "ReplicaSet", "Always"), replica("ReplicaSet"));
        assert_eq!(owned("apps.kruise.io/v1", "StatefulSet", "Always"), replica("StatefulSet.apps.kruise.io"));
        let of_deployment = "metadata: {labels: {pod-template-hash: 5d}, \
                             ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: o-5d, controller: true}]}";
        assert_eq!(read(&format!("{{{of_deployment}, spec: {{restartPolicy: Always}}}}")).kind, replica("Deployment"));
        assert_eq!(owned("apps/v1", "DaemonSet", "Always"), PodKind::Daemon);
        assert_eq!(owned("batch/v1", "Job", "Never"), PodKind::Task);
        assert_eq!(
            read("metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: o}]}").kind,
            PodKind::Bare
        );
        assert_eq!(read("metadata: {annotations: {kubernetes.io/config.mirror: x}}").kind, PodKind::Static);
    }

    #[test]
    fn protection_lasts_for_good_or_for_its_duration() {
        let table = [
            ("annotations: {paddock.dev/do-not-evict: 'true'}", Some(Timestamp::MAX)),
            ("labels: {paddock.dev/do-not-evict: ''}", Some(Timestamp::MAX)),
            ("annotations: {paddock.dev/do-not-evict: 'false'}", None),
            ("annotations: {karpenter.sh/do-not-disrupt: 1h30m}", "2026-01-01T01:30:00Z".parse().ok()),
        ];
        for (metadata, until) in table {
            let pod = read(&format!("{{metadata: {{{metadata}}}, status: {{startTime: '2026-01-01T00:00:00Z'}}}}"));
            assert_eq!(pod.protected.map(|(_, until)| until), until, "{metadata}");
        }
    }

    #[test]
    fn a_pod_is_confined_only_if_every_term_names_groups() {
        let named =
            |names: &str| format!("{{matchExpressions: [{{key: {GROUP_LABEL}, operator: In, values: [{names}]}}]}}");
        let terms = |terms: &[&str]| {
            let required = format!("{{nodeSelectorTerms: [{}]}}", terms.join(","));
            format!("affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {required}}}}}")
        };
        let table = [
            (String::new(), None),
            (format!("nodeSelector: {{{GROUP_LABEL}: a}}"), Some("a")),
            (terms(&[&named("a, b"), &named("c")]), Some("a b c")),
            (terms(&[&named("a"), "{matchExpressions: [{key: zone, operator: Exists}]}"]), None),
        ];
        for (spec, groups) in table {
            let found = read(&format!("spec: {{{spec}}}")).groups.map(|groups| Vec::from_iter(groups).join(" "));
            assert_eq!(found.as_deref(), groups, "{spec}");
        }
    }
}
