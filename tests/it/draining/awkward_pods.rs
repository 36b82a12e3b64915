//! Pods and nodes that make other drains loop for ever each end in a named state.

use super::*;

fn on(node: &Value) -> Value {
    json!({"spec": {"nodeName": name(node), "tolerations": [{"operator": "Exists"}]}})
}

fn blockers(object: &Value) -> String {
    object["status"]["drain"]["blockedBy"].to_string()
}

#[test]
fn each_pod_that_cannot_leave_is_named_and_none_is_evicted_twice() {
    let w = World::start();
    let cluster = w.serving("drain: {batch: 100%, timeout: 1s}");
    cluster.kube.delete("PodDisruptionBudget/web").unwrap();
    w.deploy("tolerant", 1, on(&cluster.nodes(WORKERS)[0]));
    w.deploy("stuck", 1, "metadata: {finalizers: [example.com/never]}");
    w.deploy("protected", 1, "metadata: {annotations: {karpenter.sh/do-not-disrupt: 'true'}}");
    w.deploy("twice", 1, "");
    w.deploy("critical", 1, "spec: {priorityClassName: system-cluster-critical}");
    w.set_budget("twice", 0);
    cluster.apply(WorkloadCluster::budget("again", "twice", 0));
    cluster.apply("{apiVersion: v1, kind: Pod, metadata: {name: bare, labels: {app: bare}}, spec: {containers: [{name: c, image: none}]}}");
    cluster.wait_ready("bare", 1).unwrap();

    w.edit(WORKERS, REPLACE);
    let named = [
        ("tolerant-", "after that was closed"),
        ("stuck-", "it is terminating"),
        ("protected-", "it is marked karpenter.sh/do-not-disrupt"),
        ("twice-", "the budgets default/again, default/twice"),
        ("bare", "it has no controller"),
    ];
    let names_all = |object: &Value| {
        let blockers = object["status"]["drain"]["blockedBy"].items();
        let has = |(pod, why): &(&str, &str)| {
            blockers.iter().any(|it| it["pod"].text().contains(pod) && it["reason"].text().contains(why))
        };
        blockers.len() == named.len() && named.iter().all(has)
    };
    w.wait_for(WORKERS, |it| reason(it) == "DrainBlocked" && names_all(it));
    w.assert_quiet();
    assert_eq!((w.evictions(), w.aws.count("DeleteNodegroup")), (10, 0), "web, the tolerant pod and the stuck one");
    assert_eq!(cluster.fewest_ready("critical"), 1, "critical pods go last");

    let stuck = cluster
        .kube
        .list("Pod")
        .unwrap()
        .into_iter()
        .find(|pod| !pod["metadata"]["deletionTimestamp"].is_null())
        .unwrap();
    cluster.kube.patch(&format!("Pod/{}", name(&stuck)), &"metadata: {finalizers: null}".value()).unwrap();
    for object in ["Pod/bare", "PodDisruptionBudget/again", "Deployment/tolerant", "Deployment/protected"] {
        cluster.kube.delete(object).unwrap();
    }
    w.wait_synced(WORKERS);
    assert_eq!(cluster.lost_pods(), [""; 0]);
    w.assert_no_marks();
}

#[test]
fn a_dead_node_is_emptied_without_waiting_for_its_kubelet() {
    let w = World::start();
    let cluster = w.serving("drain: {batch: 1}");
    w.set_budget(WEB, 4);
    cluster.kill_node(&cluster.hosts(WEB)[0]);
    w.edit(WORKERS, REPLACE);
    w.wait_synced(WORKERS);
    cluster.wait_ready(WEB, 8).unwrap();
    assert_eq!(cluster.lost_pods(), [""; 0]);
    w.assert_no_marks();
}

#[test]
fn a_node_is_the_groups_by_its_instance_and_not_by_its_label() {
    let w = World::start();
    w.cluster().add_flaw(Flaw::Unlabelled, |group| group["nodegroupName"] == WORKERS);
    let cluster = w.serving("drain: {batch: 100%}");
    let spec = json!({"providerID": "aws:///eu-north-1a/i-0123456789abcdef0"});
    cluster.apply(json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "lookalike", "labels": {GROUP_LABEL: WORKERS}}, "spec": spec}));
    cluster.apply("{apiVersion: v1, kind: Pod, metadata: {name: bare}, spec: {nodeName: lookalike, containers: [{name: c, image: none}]}}");
    w.edit(WORKERS, REPLACE);
    w.wait_synced(WORKERS);
    w.assert_gentle();
    assert_eq!(w.evictions(), 8);
    assert!(!cluster.proxy.requests().iter().any(|it| it.path.contains("lookalike") || it.query.contains("lookalike")));
}

#[test]
fn a_pod_that_selects_the_old_name_stalls_the_drain_before_it_begins() {
    let w = World::start();
    let cluster = w.serving("drain: {batch: 100%}");
    w.deploy("pinned", 1, json!({"spec": {"nodeSelector": {GROUP_LABEL: WORKERS}}}));
    w.edit(WORKERS, REPLACE);
    assert_contains(&blockers(&w.wait_reason(WORKERS, "DrainBlocked")), &["default/pinned-", "selects the name"]);
    w.assert_quiet();
    assert!(cluster.proxy.writes().is_empty());
    cluster.kube.delete("Deployment/pinned").unwrap();
    w.wait_synced(WORKERS);
    w.assert_gentle();
}

#[test]
fn a_node_stays_until_its_volumes_have_detached() {
    let w = World::start();
    let cluster = w.serving("drain: {batch: 100%}");
    let node = cluster.nodes(WORKERS).remove(0);
    let mut pod = on(&node);
    pod["spec"]["volumes"] = "[{name: data, persistentVolumeClaim: {claimName: data}}]".value();
    pod["metadata"] = "annotations: {paddock.dev/do-not-evict: 'true'}".value();
    w.deploy("db", 1, pod);
    let spec =
        json!({"attacher": "ebs.csi.aws.com", "nodeName": name(&node), "source": {"persistentVolumeName": "data"}});
    cluster.apply(json!({"apiVersion": "storage.k8s.io/v1", "kind": "VolumeAttachment", "metadata": {"name": "data"}, "spec": spec}));
    w.edit(WORKERS, REPLACE);
    w.wait_words("Draining", "it is marked paddock.dev/do-not-evict");
    cluster.kube.delete("Deployment/db").unwrap();
    w.wait_words("Draining", &format!("volumes to detach from {}", name(&node)));
    w.assert_quiet();
    cluster.kube.delete("VolumeAttachment/data").unwrap();
    w.wait_synced(WORKERS);
    w.assert_gentle();
}
