//! Beside a stand-in for cluster-autoscaler.

use std::time::Duration;

use super::*;

const UNNEEDED: Duration = Duration::from_secs(2);
const ELASTIC: &str = "forProvider: {scalingConfig: {minSize: 1}}";
/// Too large for any node that has one already, so that pods wait for new nodes.
const LARGE: &str = "spec: {containers: [{name: main, image: none, resources: {requests: {cpu: 3}}}]}";

/// Every node has a pod, and the bounds leave the autoscaler room both ways.
fn busy(w: &World, spec: &str) -> Autoscaler {
    w.serving(spec);
    w.edit(WORKERS, ELASTIC);
    w.wait_synced(WORKERS);
    w.deploy("large", 4, LARGE);
    Autoscaler::start(w.cluster(), UNNEEDED)
}

#[test]
fn it_neither_grows_the_old_group_nor_removes_the_way_back_also_across_its_restart() {
    let w = World::start();
    let autoscaler = busy(&w, "drain: {batch: 100%, soak: 1h}");
    w.edit(WORKERS, REPLACE);
    let soaking = w.wait_reason(WORKERS, "Soaking");
    let [grew, shrank] = ["grew", "shrank"].map(|deed| format!("{deed} prod:{}", successor(&soaking)));
    // On a busy machine the empty successor is shrunk before the drain marks its nodes, and Paddock grows it again.
    let mut deeds = vec![shrank; autoscaler.deeds().len()];
    deeds.extend([grew.clone(), grew]);
    for (replicas, restarts) in [(5, false), (6, true)] {
        if restarts {
            autoscaler.restart();
        }
        w.deploy("large", replicas, LARGE);
        autoscaler.wait_scans(UNNEEDED + Duration::from_millis(300));
    }
    assert_eq!((autoscaler.deeds(), w.aws.size(WORKERS)), (deeds, Some(4)));

    w.edit(WORKERS, UNDO);
    w.wait_synced(WORKERS);
    w.assert_on(OLD);
    w.assert_gentle();
    w.cluster().wait_ready("large", 6).unwrap();
}

/// The test above could not fail with a stand-in that did nothing.
#[test]
fn without_drain_it_shrinks_an_idle_successor_and_grows_a_cordoned_group() {
    let w = World::start();
    let autoscaler = busy(&w, "");
    w.edit(WORKERS, "{replacementPolicy: CreateThenWait, forProvider: {instanceTypes: [m7i.large]}}");
    let waiting = w.wait_reason(WORKERS, "WaitingForApproval");
    w.wait_until("one node in the successor", || w.aws.size(successor(&waiting)) == Some(1));
    for node in w.cluster().nodes(WORKERS) {
        w.cluster().kube.patch(&format!("Node/{}", name(&node)), &"spec: {unschedulable: true}".value()).unwrap();
    }
    w.deploy("large", 6, LARGE);
    assert_eq!(autoscaler.deeds().last().unwrap(), "grew prod:workers");
}

#[test]
fn it_does_not_finish_a_shrink_that_leaves_a_pod_no_room() {
    let w = World::start();
    let autoscaler = busy(&w, "drain: {}");
    let cluster = w.cluster();
    let chosen = format!("Node/{}", name(&cluster.nodes(WORKERS)[0]));
    let doom = "spec: {taints: [{key: ToBeDeletedByClusterAutoscaler, effect: NoSchedule}]}";
    cluster.kube.patch(&chosen, &doom.value()).unwrap();
    w.edit(WORKERS, "forProvider: {scalingConfig: {maxSize: 3}}");
    w.wait_words("Draining", "an autoscaler to remove");
    assert_eq!(w.evictions(), 0);

    cluster.kube.patch(&chosen, &"spec: {taints: null}".value()).unwrap();
    w.wait_words("Draining", "Deployment default/large has 3 of 4");
    autoscaler.wait_scans(UNNEEDED + Duration::from_millis(300));
    assert_eq!((autoscaler.deeds(), w.aws.size(WORKERS)), (vec![], Some(4)));
}
