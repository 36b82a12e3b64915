//! What cluster-autoscaler is told of a group that has no nodes.

use std::collections::BTreeMap;

use super::warnings;
use crate::support::*;

const HINT: &str = "k8s.io/cluster-autoscaler/node-template/";

/// By the last part of their keys.
fn hints(w: &World, group: &str) -> Value {
    let short = |(key, (value, _)): (String, (String, bool))| {
        Some((key.strip_prefix(HINT)?.rsplit('/').next()?.to_owned(), value))
    };
    json!(BTreeMap::from_iter(w.aws.scaling_group_tags(group).into_iter().filter_map(short)))
}

fn hinted(for_provider: impl Doc) -> Value {
    json!({"autoscalerHints": true, "forProvider": for_provider.value()})
}

fn labels(count: usize) -> Value {
    json!({"labels": BTreeMap::from_iter((0..count).map(|n| (format!("l{n}"), "v")))})
}

#[test]
fn hints_follow_from_the_image_the_types_and_the_disk() {
    let w = World::start();
    for (name, spec, expected) in [
        ("spot", "{capacityType: SPOT, diskSize: 100}", "{capacityType: SPOT, ephemeral-storage: 89Gi}"),
        (
            "windows",
            "{amiFamily: WindowsServer2022Core, instanceTypes: [m6i.xlarge, m6i.large]}",
            "{os: windows, windows-build: 10.0.20348, PrivateIPv4Address: '9', ephemeral-storage: 44Gi}",
        ),
        ("neuron", "instanceTypes: [inf2.xlarge]", "{neuron: '1', neuroncore: '2', ephemeral-storage: 17Gi}"),
        ("rocket", "{amiFamily: Bottlerocket, launchTemplate: {data: {diskSize: 200}}}", "ephemeral-storage: 179Gi"),
    ] {
        w.settled(name, hinted(spec));
        let mut all = json!({"capacityType": "ON_DEMAND", "nodegroup": name});
        merge(&mut all, &expected.value());
        assert_eq!(hints(&w, name), all);
    }
    w.assert_quiet();

    w.edit("rocket", "forProvider: {launchTemplate: {data: {diskSize: 50}}}");
    w.wait_synced("rocket");
    assert_eq!(hints(&w, "rocket")["ephemeral-storage"], "44Gi");
}

#[test]
fn a_successor_has_its_own_name_and_a_written_tag_wins() {
    let w = World::start();
    let own = json!({"autoScalingGroupTags": [{"key": format!("{HINT}resources/ephemeral-storage"), "value": "5Gi"}]});
    w.settled("workers", hinted(own));
    w.edit("workers", "{replacementPolicy: CreateBeforeDelete, forProvider: {capacityType: SPOT}}");
    let successor = w.wait_synced("workers")["status"]["identity"]["nodeGroupName"].text().to_owned();
    assert_eq!(
        hints(&w, &successor),
        json!({"capacityType": "SPOT", "nodegroup": successor, "ephemeral-storage": "5Gi"})
    );
}

#[test]
fn a_label_that_would_mislead_the_autoscaler_gets_no_hint() {
    let w = World::start();
    let object = w.settled("workers", hinted("labels: {cluster-name: blue, team: data}"));
    assert_eq!((&hints(&w, "workers")["cluster-name"], hints(&w, "workers")["team"].text()), (&Value::Null, "data"));
    assert_contains(&warnings(&object), &["labels[cluster-name]", "gets no autoscaler hint"]);
    assert_contains(w.wait_event("workers", "SpecWarning")["note"].text(), &["labels[cluster-name]"]);
}

#[test]
fn hints_that_do_not_fit_are_never_half_written() {
    let w = World::start();
    w.create("workers", hinted(labels(46)));
    w.wait_says("workers", "InvalidSpec", "has room for 45");
    assert!(w.aws.writes().is_empty());

    // Those that follow from the group give way to those that are written.
    w.settled("workers", hinted(labels(43)));
    let before = w.aws.scaling_group_tags("workers");
    assert_eq!((before.len(), hints(&w, "workers")["ephemeral-storage"].text()), (49, "17Gi"));

    w.edit("workers", hinted(labels(48)));
    w.wait_says("workers", "Drifted", "so none is written");
    w.wait_until("the labels", || w.aws.group("workers")["labels"]["l47"] == "v");
    w.assert_quiet();
    assert_eq!((w.aws.count("CreateOrUpdateTags"), w.aws.scaling_group_tags("workers")), (0, before));
}

#[test]
fn a_quantity_is_still_paddocks_after_status_is_lost() {
    let w = World::start();
    w.settled("workers", hinted("launchTemplate: {data: {diskSize: 200}}"));
    w.wipe_status("workers");
    w.wait_synced("workers");
    w.edit("workers", "forProvider: {launchTemplate: {data: {diskSize: 50}}}");
    w.wait_synced("workers");
    assert_eq!(hints(&w, "workers")["ephemeral-storage"], "44Gi");
}
