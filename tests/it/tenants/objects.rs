//! Whatever the API server accepts costs only that object, and a watch that stops all the same is seen.

use paddock_dev::costly::{LAST_SECOND, late_manager};

use super::{assert_served, config_map};
use crate::support::*;

const OURS: &str = "eks.paddock.dev/v1alpha1";

#[test]
fn a_time_that_cannot_be_decoded_costs_nothing_in_any_kind() {
    let w = World::setup()
        .private_plane()
        .without("--installation-id")
        .flag("--leader-elect", "")
        .flag("--lease-name", "paddock")
        .start();
    w.apply(config_map("values", json!({"id": "subnet-a"})));
    w.patch("ConfigMap/values", "metadata: {labels: {paddock.dev/kind: subnet}}");
    w.apply(json!({"apiVersion": OURS, "kind": "ProviderConfig", "metadata": {"name": "own"}, "spec": {"allowedNamespaces": ["*"]}}));
    let spec = "
providerConfigRef: {name: own}
parameters: [{name: a, valueFrom: {configMapKeyRef: {name: values, key: id}}}]
forProvider: {subnetIds: null, subnetIdRefs: [{name: values}], tags: {a: $(a)}}";
    w.settled("late", spec);
    w.settled("workers", "");
    let make_late = |object: &str, api_version: &str| {
        assert!(w.patch(object, late_manager(api_version)).to_string().contains(LAST_SECOND), "{object}");
    };
    make_late("late", OURS);
    make_late("ProviderConfig/own", OURS);
    make_late("ConfigMap/values", "v1");
    make_late("Namespace/kube-system", "v1");
    make_late("CustomResourceDefinition/nodegroups.eks.paddock.dev", "apiextensions.k8s.io/v1");
    assert_served(&w, "workers", "watching");

    w.controller().terminate().unwrap();
    w.patch("Lease/paddock", json!({"spec": {"renewTime": "9999-12-31T23:59:59.000000Z"}}));
    make_late("Lease/paddock", "coordination.k8s.io/v1");
    w.run();
    w.controller().wait_until_ready().unwrap();
    assert_served(&w, "workers", "restarted");
    assert_served(&w, "late", "restarted");
    let plan = run_with_input(w.command("paddock").args(["plan", "-"]), node_group("late", spec).to_string());
    assert_contains(plan.exits(1), &["served"]);
    w.delete("late");
    w.wait_gone("late");
    assert_eq!(w.aws.groups(), ["prod:workers"]);
}

#[test]
fn bytes_that_are_not_utf_8_cost_nothing() {
    let w = World::start();
    w.settled("workers", "parameters: [{name: a, default: none, valueFrom: {configMapKeyRef: {name: odd, key: a}}}]");
    let mut object = w.apply(config_map("odd", json!({"a": "found"})));
    merge(&mut object, &late_manager("v1"));
    let bytes: Vec<_> =
        object.to_string().replace("f:late", "f:~").bytes().map(|it| if it == b'~' { 0xff } else { it }).collect();
    let path = w.kube.path("ConfigMap/odd").unwrap();
    let stored = run_with_input(w.command("kubectl").args(["replace", "--raw", &path, "-f", "-"]), bytes);
    assert_contains(stored.exits(0), &["f:\u{fffd}"]);

    w.run();
    w.edit("workers", "forProvider: {labels: {a: $(a)}}");
    w.wait_synced("workers");
    w.patch("ConfigMap/odd", "data: {a: changed}");
    w.wait_until("the change", || w.aws.group("workers")["labels"]["a"] == "changed");
}

#[test]
fn a_target_that_is_too_large_to_keep_is_named_and_waited_for() {
    let w = World::start();
    let labels: Value = (0..100).map(|key| (format!("k{key}"), "v")).collect();
    for (name, id, labels) in [("long", "x".repeat(3000), json!({})), ("labelled", "subnet-a".into(), labels)] {
        let mut target = config_map(name, json!({"id": id}));
        target["metadata"]["labels"] = labels;
        target["metadata"]["labels"]["paddock.dev/kind"] = "subnet".into();
        w.apply(target);
        w.create(name, json!({"forProvider": {"subnetIds": null, "subnetIdRefs": [{"name": name}]}}));
        w.wait_for(name, |group| message(group).contains(&format!("ConfigMap/{name} is not ready")));
        assert_contains(&w.controller().log(), &["is never ready", &format!("name=\"{name}\"")]);
    }
}

#[test]
fn a_watch_that_stands_still_fails_the_liveness_probe_until_it_moves() {
    let w = World::start();
    w.settled("workers", "");
    let health = || w.controller().http_get("/healthz").unwrap();
    assert_eq!(health().0, 200);
    w.proxy.freeze_watches();
    w.wait_until("the probe to fail", || matches!(health(), (503, why) if why.contains("NodeGroup")));
    assert_contains(&w.controller().log(), &["made no progress"]);
    w.proxy.restore();
    w.wait_until("the probe to pass", || health().0 == 200);
    assert_served(&w, "workers", "again");
}

#[test]
fn neither_a_quiet_cluster_nor_an_outage_fails_the_liveness_probe() {
    let (quiet, cut_off) = (World::start(), World::start());
    for w in [&quiet, &cut_off] {
        w.settled("workers", "");
    }
    cut_off.proxy.cut();
    // Five watches in a row outlast the time after which one counts as stopped.
    let watches = || quiet.proxy.requests().iter().filter(|it| it.is_watch() && it.is_about("nodegroups")).count();
    let before = watches();
    quiet.wait_until("five more watches", || {
        assert!([&quiet, &cut_off].iter().all(|w| w.controller().http_get("/healthz").unwrap().0 == 200));
        watches() > before + 5
    });
}
