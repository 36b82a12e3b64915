//! A replacement moves every pod before the old group goes, and can be undone until then.

use super::*;

#[test]
fn a_replacement_keeps_seven_of_eight_ready_and_leaves_no_mark() {
    let w = World::start();
    let cluster = w.serving("drain: {}");
    let daemons = json!({"kind": "DaemonSet", "spec": {"replicas": null}});
    let mut agents = WorkloadCluster::deployment("agent", 0, "");
    merge(&mut agents, &daemons);
    cluster.apply(agents);
    cluster.wait_ready("agent", 4).unwrap();
    w.assert_quiet();
    assert!(cluster.proxy.requests().is_empty(), "a settled group does not connect to its cluster");

    w.edit(WORKERS, REPLACE);
    let done = w.wait_synced(WORKERS);
    w.assert_on(&w.assert_replaced());
    w.assert_gentle();
    assert_eq!(w.evictions(), 8, "each pod moves once, and no DaemonSet's is evicted");
    assert_eq!(w.aws.written(), ["CreateNodegroup", "CreateOrUpdateTags", "DeleteNodegroup"]);
    assert!(done["status"]["drain"].is_null());
    let batches = w.events(WORKERS).iter().filter(|event| event["action"] == "Drain").count();
    assert_eq!(batches, 4, "a tenth of four nodes is one");
    assert_contains(
        &w.controller().http_get("/metrics").unwrap().1,
        &["paddock_evictions_total{result=\"evicted\"} 8"],
    );

    w.assert_quiet();
    let (requests, _) = (cluster.proxy.requests().len(), w.aws.take_calls());
    w.wait_polls(3);
    let is_shared = |operation: &String| ["DescribeCluster", "GetParameter"].contains(&operation.as_str());
    assert_eq!(w.aws.counts().into_keys().filter(|it| !is_shared(it)).collect::<Vec<_>>(), ["DescribeNodegroup"]);
    assert_eq!(cluster.proxy.requests().len(), requests);
}

#[test]
fn a_budget_that_allows_nothing_stalls_until_it_is_mended() {
    let w = World::start();
    let cluster = w.serving("drain: {timeout: 1s, batch: 2}");
    w.set_budget(WEB, 8);
    w.edit(WORKERS, REPLACE);
    let stalled = w.wait_words("DrainBlocked", "budget default/web allows 0");
    let (drain, status) = (&stalled["status"]["drain"], &stalled["status"]);
    assert_eq!((&drain["group"], &drain["nodes"], &drain["pods"]), (&json!(WORKERS), &json!(4), &json!(8)));
    assert_contains(message(&stalled), &[drain["blockedBy"][0]["pod"].text(), "default/web-", SKIP]);
    assert_eq!((&status["successor"]["phase"], &status["rollout"]), (&json!("Draining"), &Value::Null));
    assert!(cluster.nodes(WORKERS).iter().all(is_tainted));
    assert_eq!(w.marks().iter().filter(|mark| mark.contains("exclude-from")).count(), 2, "only the batch is taken out");
    w.assert_quiet();
    assert_eq!((w.evictions(), w.aws.count("DeleteNodegroup")), (0, 0));

    w.set_budget(WEB, 7);
    w.wait_synced(WORKERS);
    w.assert_replaced();
    w.assert_gentle();
}

#[test]
fn force_goes_on_after_the_timeout_with_a_warning() {
    let w = World::start();
    let cluster = w.serving("drain: {timeout: 2s, batch: 100%, onTimeout: Force}");
    w.set_budget(WEB, 8);
    w.deploy("db", 1, "");
    w.set_budget("db", 1);
    w.edit(WORKERS, "{replacementPolicy: CreateThenWait, forProvider: {instanceTypes: [m7i.large]}}");
    w.wait_words("WaitingForApproval", "still has pods, 9 of them");
    // A pod that was given up still leaves if it can.
    w.set_budget("db", 0);
    w.wait_words("WaitingForApproval", "still has pods, 8 of them");
    w.annotate(WORKERS, "paddock.dev/retire", WORKERS);
    w.wait_synced(WORKERS);
    w.assert_replaced();
    let warning = w.wait_event(WORKERS, "DrainBlocked");
    assert_contains(warning["note"].text(), &["onTimeout is Force", "default/web-"]);
    assert_eq!((warning["type"].text(), cluster.lost_pods().len()), ("Warning", 8));
    w.assert_no_marks();
}

#[test]
fn the_soak_comes_before_the_approval_and_an_undone_edit_moves_the_pods_back() {
    let w = World::start();
    let cluster = w.serving("drain: {batch: 50%, soak: 2s}");
    w.edit(WORKERS, "{replacementPolicy: CreateThenWait, forProvider: {instanceTypes: [m7i.large]}}");
    let soaking = w.wait_reason(WORKERS, "Soaking");
    let status = &soaking["status"];
    assert_eq!((&status["successor"]["phase"], &status["rollout"]), (&json!("Soaking"), &Value::Null));
    assert!(
        status["drain"]["soakUntil"].is_string() && status["drain"]["drained"] == 4 && status["drain"]["pods"] == 0
    );
    let waiting = w.wait_reason(WORKERS, "WaitingForApproval");
    w.assert_on(successor(&waiting));

    // A node that joins meanwhile is closed like the others.
    w.aws.autoscale(WORKERS, 5);
    w.wait_until("five closed nodes", || cluster.nodes(WORKERS).iter().filter(|it| is_tainted(it)).count() == 5);

    w.edit(WORKERS, UNDO);
    w.wait_synced(WORKERS);
    assert_eq!(w.aws.groups(), [OLD]);
    w.assert_on(OLD);
    w.assert_gentle();
    assert_eq!(w.evictions(), 16);
}

#[test]
fn an_approval_ends_a_soak_early_and_never_skips_the_drain() {
    let w = World::start();
    w.serving("drain: {batch: 100%, soak: 24h}");
    let mut edit = json!({"spec": REPLACE.value(), "metadata": {"annotations": {"paddock.dev/retire": WORKERS}}});
    edit["spec"]["replacementPolicy"] = "CreateThenWait".into();
    w.patch(WORKERS, edit);
    w.wait_synced(WORKERS);
    w.assert_replaced();
    w.assert_gentle();
}

#[test]
fn reverting_the_commit_that_added_both_drain_and_the_edit_drains_back() {
    let w = World::start();
    let cluster = w.serving("");
    let theirs = cluster.nodes(WORKERS);
    let pinned = json!({"metadata": {"annotations": {"cluster-autoscaler.kubernetes.io/scale-down-disabled": "true"}}});
    cluster.kube.patch(&format!("Node/{}", name(&theirs[0])), &pinned).unwrap();
    cluster.kube.patch(&format!("Node/{}", name(&theirs[1])), &json!({"spec": {"unschedulable": true}})).unwrap();
    let others = w.marks();

    w.edit(WORKERS, with_drain("{batch: 100%, soak: 1h}", REPLACE));
    w.wait_reason(WORKERS, "Soaking");
    w.controller().kill();
    w.edit(WORKERS, "{drain: null, replacementPolicy: null, forProvider: {instanceTypes: [m5.large]}}");
    w.wipe_status(WORKERS);
    w.run();
    // Four nodes have pods, and only three of the old ones are open.
    let waiting = w.wait_words("Draining", "of which 3 are");
    assert!(!cluster.nodes(WORKERS).iter().chain(&cluster.nodes(successor(&waiting))).any(is_tainted));
    w.aws.autoscale(WORKERS, 5);
    w.wait_synced(WORKERS);
    assert_eq!((w.aws.groups(), cluster.lost_pods(), w.marks()), (vec![OLD.to_owned()], vec![], others));
    assert!(cluster.fewest_ready(WEB) >= 7);
}

#[test]
fn the_first_eviction_waits_for_the_window_and_a_pause_stops_the_clock() {
    let w = World::start();
    w.serving("drain: {timeout: 4s, batch: 100%, onTimeout: Force}");
    w.set_budget(WEB, 8);
    let creating = w.aws.hold(Phase::Create);
    w.edit(WORKERS, REPLACE);
    w.wait_calls("CreateNodegroup", 1);
    let start = (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(12)).strftime("%H:%M").to_string();
    let closed = json!({"upgrade": {"windows": [{"start": start, "duration": "1h"}]}});
    w.edit(WORKERS, &closed);
    creating.release();
    w.wait_reason(WORKERS, "WaitingForWindow");
    w.assert_no_marks();

    w.edit(WORKERS, "upgrade: null");
    w.wait_held();
    w.annotate(WORKERS, "paddock.dev/paused", "true");
    w.wait_reason(WORKERS, "Paused");
    w.wait_polls(22);
    w.set_budget(WEB, 7);
    // A window that has closed stops no drain.
    let spec = json!({"upgrade": closed["upgrade"], "drain": {"timeout": "4s", "onTimeout": "Stall"}});
    let resumed = w.patch(WORKERS, json!({"metadata": {"annotations": {"paddock.dev/paused": null}}, "spec": spec}));
    let next = w.wait_for(WORKERS, |it| it["status"]["observedGeneration"] == resumed["metadata"]["generation"]);
    assert_eq!(reason(&next), "Draining");
    w.wait_synced(WORKERS);
    w.assert_gentle();
}

#[test]
fn with_no_room_for_its_tag_a_drain_does_not_begin() {
    let w = World::start();
    let cluster = w.serving("{drain: {}, forProvider: {scalingConfig: {minSize: 1, desiredSize: 4}}}");
    w.aws.edit_scaling_group_tags(WORKERS, |tags| {
        tags.extend((0..45).map(|n| (format!("t{n}"), (String::new(), false))))
    });
    w.edit(WORKERS, "forProvider: {scalingConfig: {desiredSize: 3}}");
    w.wait_words("DrainBlocked", "no room for paddock.dev/drain");
    assert_eq!((cluster.proxy.writes().len(), w.aws.writes().len()), (0, 0));
    w.aws.edit_scaling_group_tags(WORKERS, |tags| tags.remove("t0"));
    w.wait_synced(WORKERS);
    w.assert_gentle();
}

#[test]
fn a_stalled_drain_needs_a_turn_again_before_it_evicts() {
    let w = World::setup().flag("--max-concurrent-rollouts", "1").start();
    w.serving("drain: {timeout: 1s, batch: 100%}");
    w.settled("second", "forProvider: {version: '1.32', taints: [{key: a, effect: NoSchedule}]}");
    w.set_budget(WEB, 8);
    w.edit(WORKERS, REPLACE);
    w.wait_words("DrainBlocked", "allows 0");
    let rolling = w.aws.hold(Phase::Roll);
    w.edit("second", UPGRADE);
    w.wait_calls("UpdateNodegroupVersion", 1);
    w.set_budget(WEB, 0);
    w.wait_for(WORKERS, |it| it["status"]["rollout"]["state"] == "Waiting");
    assert_eq!(w.evictions(), 0);
    rolling.release();
    w.wait_synced(WORKERS);
}

#[test]
fn a_stateful_set_moves_one_pod_at_a_time_off_a_failed_group_that_is_made_again() {
    let w = World::start();
    let cluster = w.cluster();
    w.aws.fail(Failure::new(Phase::Create, "AsgInstanceLaunchFailures").leaving_nodes(2));
    w.create(WORKERS, "{drain: {batch: 100%}, forProvider: {scalingConfig: {minSize: 3}}}");
    w.wait_reason(WORKERS, "CreateFailed");
    let mut set = WorkloadCluster::deployment("pg", 3, "");
    set["kind"] = "StatefulSet".into();
    cluster.apply(set);
    cluster.wait_ready("pg", 3).unwrap();
    w.set_budget("pg", 2);
    w.aws.add_group("others", "");
    w.annotate(WORKERS, RETRY, "1");
    w.wait_synced(WORKERS);
    assert_eq!((w.evictions(), cluster.fewest_ready("pg"), cluster.lost_pods()), (3, 2, vec![]));
    w.assert_no_marks();
}
