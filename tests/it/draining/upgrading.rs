//! Under `BlueGreen`, what would roll makes a successor instead.

use super::*;

const AL2023: &str = "AL2023_x86_64_STANDARD";

#[test]
fn a_version_and_then_a_template_each_move_the_pods_to_a_successor() {
    let w = World::start();
    let mut spec = with_drain("batch: 100%", BLUE_GREEN);
    spec["forProvider"]["launchTemplate"] = "data: {userData: echo 1}".value();
    w.serving(spec);
    w.edit(WORKERS, UPGRADE);
    w.wait_synced(WORKERS);
    let first = w.assert_replaced();
    assert_eq!(w.aws.group(&first)["version"], "1.33");

    w.edit(WORKERS, "forProvider: {launchTemplate: {data: {userData: echo 2}}}");
    w.wait_synced(WORKERS);
    let second = w.assert_replaced();
    let group = w.aws.group(&second);
    assert!(first != second && group["version"] == "1.33" && group["launchTemplate"]["version"] == "2", "{group}");
    w.assert_on(&second);
    w.assert_gentle();
    assert_eq!((w.aws.count("UpdateNodegroupVersion"), w.aws.count("CreateNodegroup")), (0, 2));
    w.wait_until("the old version to be pruned", || w.aws.templates()[0].versions.len() == 1);
    w.assert_quiet();
}

#[test]
fn a_release_that_comes_meanwhile_waits_for_the_next_round() {
    let w = World::start();
    w.serving("{drain: {batch: 100%}, upgrade: {strategy: BlueGreen, release: Latest}}");
    w.set_budget(WEB, 8);
    w.aws.recommend(AL2023, "1.33", "1.33.9-20990101", std::time::Duration::ZERO);
    let held = w.wait_held();
    w.aws.recommend(AL2023, "1.33", "1.33.9-20990202", std::time::Duration::ZERO);
    w.wait_for(WORKERS, |it| it["status"]["pendingChanges"][0]["to"] == "1.33.9-20990202");
    w.assert_quiet();
    assert_eq!(successor(&w.get(WORKERS)), successor(&held));

    w.set_budget(WEB, 7);
    w.wait_calls("CreateNodegroup", 2);
    w.wait_synced(WORKERS);
    let releases: Vec<_> = w.aws.requests("CreateNodegroup").iter().map(|it| it["releaseVersion"].clone()).collect();
    assert_eq!(releases, ["1.33.9-20990101", "1.33.9-20990202"]);
    w.assert_replaced();
    w.assert_gentle();
}

#[test]
fn it_never_serves_an_immutable_change_and_one_that_is_refused_sends_no_pod_back() {
    let w = World::start();
    w.serving(with_drain("{batch: 100%, soak: 1h}", BLUE_GREEN));
    w.edit(WORKERS, "forProvider: {version: '1.33', capacityType: SPOT}");
    w.wait_words("ImmutableField", "version from 1.32 to 1.33 waits too");
    assert_eq!(w.aws.written(), [""; 0]);

    w.edit(WORKERS, "forProvider: {capacityType: null}");
    let soaking = w.wait_reason(WORKERS, "Soaking");
    w.edit(WORKERS, "forProvider: {capacityType: SPOT}");
    w.wait_words("ImmutableField", "stays until then");
    w.assert_quiet();
    w.assert_on(successor(&soaking));

    // Pods have moved, so a change of strategy does not undo that either.
    w.edit(WORKERS, "{drain: {soak: 0s}, upgrade: null, forProvider: {capacityType: null}}");
    w.wait_synced(WORKERS);
    assert_eq!((w.assert_replaced(), w.evictions()), (format!("prod:{}", successor(&soaking)), 8));
    w.assert_gentle();
}

#[test]
fn losing_status_starts_a_soak_again_and_never_ends_it() {
    let w = World::start();
    w.serving(with_drain("{batch: 100%, soak: 1h}", BLUE_GREEN));
    w.annotate(WORKERS, "paddock.dev/retire", "an-earlier-group");
    w.edit(WORKERS, UPGRADE);
    let until = |object: &Value| object["status"]["drain"]["soakUntil"].text().parse::<jiff::Timestamp>().unwrap();
    let before = until(&w.wait_reason(WORKERS, "Soaking"));
    // Requests that are present count as handled.
    w.controller().kill();
    w.annotate(WORKERS, "paddock.dev/retire", WORKERS);
    w.annotate(WORKERS, SKIP, WORKERS);
    w.wipe_status(WORKERS);
    w.run();
    assert!(until(&w.wait_reason(WORKERS, "Soaking")) > before);
    w.assert_quiet();
    assert_eq!((w.aws.groups().len(), w.evictions()), (2, 8));
}

#[test]
fn a_roll_that_fails_at_eviction_names_the_node_its_pods_and_their_budget() {
    let w = World::start();
    let cluster = w.serving("{drain: {}, forProvider: {version: '1.32'}}");
    w.set_budget(WEB, 8);
    let host = cluster.hosts(WEB).remove(0);
    w.aws.fail(Failure::new(Phase::Roll, "PodEvictionFailure").naming(&[&host]).always());
    w.edit(WORKERS, UPGRADE);
    assert_contains(
        message(&w.wait_words("Updating", "that was try")),
        &[&host, "default/web-", "budget default/web allows 0"],
    );
    assert!(cluster.proxy.writes().is_empty());
}
