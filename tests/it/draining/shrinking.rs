//! A shrink removes only nodes that Paddock has emptied.

use std::time::Duration;

use super::*;

const SIX: &str = "{drain: {}, forProvider: {scalingConfig: {minSize: 6, desiredSize: 6, maxSize: 9}}}";
const TO_THREE: &str = "forProvider: {scalingConfig: {minSize: 1, desiredSize: 3}}";
const TERMINATE: &str = "TerminateInstanceInAutoScalingGroup";

#[test]
fn a_falling_bound_follows_the_nodes_down_and_zones_stay_level() {
    let w = World::start();
    w.aws.configure(|settings| settings.size_lags = Duration::from_secs(2));
    let cluster = w.serving(SIX);
    w.edit(WORKERS, "forProvider: {labels: {a: b}, scalingConfig: {minSize: 1, desiredSize: null, maxSize: 3}}");
    w.wait_synced(WORKERS);
    w.assert_gentle();
    let bounds: Vec<_> =
        w.aws.requests("UpdateNodegroupConfig").iter().map(|it| it["scalingConfig"]["maxSize"].clone()).collect();
    assert_eq!((bounds, w.aws.count(TERMINATE)), (vec![json!(6), json!(5), json!(4), json!(3)], 3));
    let zones: Value = cluster
        .nodes(WORKERS)
        .iter()
        .map(|it| it["metadata"]["labels"]["topology.kubernetes.io/zone"].clone())
        .collect();
    assert_eq!(zones.sorted(), ["eu-north-1a", "eu-north-1b", "eu-north-1c"]);
    assert_eq!(w.aws.group(WORKERS)["labels"]["a"], "b");
    w.assert_quiet();
}

/// The other tests could not fail if the simulator spared busy nodes.
#[test]
fn without_drain_a_shrink_ends_pods_and_never_connects_to_the_cluster() {
    let w = World::start();
    let cluster = w.serving("forProvider: {scalingConfig: {desiredSize: 4}}");
    w.edit(WORKERS, "forProvider: {scalingConfig: {minSize: 0, desiredSize: 1}}");
    w.wait_synced(WORKERS);
    assert!(!cluster.lost_pods().is_empty() && cluster.proxy.requests().is_empty());
    w.wait_until("the budget to be broken", || cluster.fewest_ready(WEB) < 7);
}

#[test]
fn a_shrink_that_is_undone_opens_its_nodes_again() {
    let w = World::start();
    w.serving("{drain: {batch: 100%}, forProvider: {scalingConfig: {desiredSize: 4}}}");
    w.set_budget(WEB, 8);
    w.edit(WORKERS, "forProvider: {scalingConfig: {minSize: 1, desiredSize: 1}}");
    let held = w.wait_held();
    assert_eq!(held["status"]["drain"]["nodes"], 3);
    assert_eq!(w.marks().iter().filter(|mark| mark.ends_with("cordon")).count(), 3);
    w.edit(WORKERS, "forProvider: {scalingConfig: {desiredSize: 3}}");
    w.wait_until("one cordon", || w.marks().iter().filter(|mark| mark.ends_with("cordon")).count() == 1);
    w.edit(WORKERS, "{drain: null, forProvider: {scalingConfig: {desiredSize: 4}}}");
    w.wait_synced(WORKERS);
    w.assert_gentle();
    assert_eq!((w.aws.size(WORKERS), w.aws.count(TERMINATE)), (Some(4), 0));
}

#[test]
fn under_on_change_it_outlasts_lost_status_and_the_loss_of_drain() {
    let w = World::start();
    let mut spec = SIX.value();
    spec["desiredSizePolicy"] = "OnChange".into();
    w.serving(spec);
    w.set_budget(WEB, 8);
    w.edit(WORKERS, TO_THREE);
    w.wait_held();
    w.controller().kill();
    w.edit(WORKERS, "drain: null");
    w.wipe_status(WORKERS);
    w.set_budget(WEB, 7);
    w.run();
    w.wait_synced(WORKERS);
    assert_eq!(w.aws.size(WORKERS), Some(3));
    w.assert_gentle();
    w.aws.autoscale(WORKERS, 5);
    w.wait_for(WORKERS, |it| it["status"]["atProvider"]["scalingConfig"]["desiredSize"] == 5);
    w.assert_quiet();
}

#[test]
fn a_termination_whose_reply_is_lost_is_not_sent_again() {
    let w = World::start();
    w.serving(SIX);
    w.aws.inject(Fault::lose_reply().on(TERMINATE));
    w.edit(WORKERS, TO_THREE);
    w.wait_synced(WORKERS);
    assert_eq!((w.aws.size(WORKERS), w.aws.count(TERMINATE)), (Some(3), 3));
    w.assert_gentle();
}

#[test]
fn a_group_that_keeps_growing_back_stalls_the_shrink() {
    let w = World::start();
    w.serving(SIX);
    w.set_budget(WEB, 8);
    w.edit(WORKERS, TO_THREE);
    let size = w.wait_held()["status"]["memory"]["drain"]["size"].as_i64().unwrap();
    for size in size + 1..=size + 3 {
        w.aws.autoscale(WORKERS, size);
        w.wait_for(WORKERS, |it| it["status"]["memory"]["drain"]["size"] == size);
    }
    w.wait_words("DrainBlocked", "grown the group 3 times");
    w.set_budget(WEB, 7);
    w.edit(WORKERS, "drain: {batch: 100%}");
    w.annotate(WORKERS, RETRY, "1");
    w.wait_synced(WORKERS);
    assert_eq!(w.aws.size(WORKERS), Some(3));
    w.assert_gentle();
}
