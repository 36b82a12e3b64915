//! Under a Freeze no node goes, and all else goes on.

use super::*;

const THREE: &str = "{replacementPolicy: CreateBeforeDelete, forProvider: {scalingConfig: {desiredSize: 3}}}";

#[test]
fn every_way_to_take_nodes_waits_and_goes_on_afterwards() {
    let w = World::start();
    let edits = [
        ("rolled", json!({"forProvider": {"releaseVersion": R1}})),
        ("shrunk", "forProvider: {scalingConfig: {desiredSize: 1}}".value()),
        ("capped", "forProvider: {scalingConfig: {desiredSize: null, maxSize: 2}}".value()),
        ("tainted", "forProvider: {taints: [{key: a, effect: NoExecute}]}".value()),
        ("replaced", "forProvider: {capacityType: SPOT}".value()),
    ];
    w.aws.fail(Failure::new(Phase::Create, "NodeCreationFailure").group("remade"));
    for name in edits.iter().map(|(name, _)| *name).chain(["remade", "deleted", "retired", "abandoned"]) {
        w.create(name, THREE);
        w.wait_for(name, |it| is_synced(it) || reason(it) == "CreateFailed");
    }
    for name in ["retired", "abandoned"] {
        w.edit(name, "{replacementPolicy: CreateThenWait, forProvider: {capacityType: SPOT}}");
        w.wait_reason(name, "WaitingForApproval");
    }

    let freeze = w.freeze("reason: Black Friday");
    w.aws.take_calls();
    edits.iter().for_each(|(name, edit)| drop(w.edit(name, edit)));
    w.edit("remade", "forProvider: {diskSize: 50}");
    w.edit("abandoned", "forProvider: {capacityType: ON_DEMAND}");
    w.annotate("retired", "paddock.dev/retire", "retired");
    w.annotate("rolled", "paddock.dev/roll-now-until", "2999-01-01T00:00:00Z");
    w.delete("deleted");
    let held: Vec<&str> = edits.iter().map(|(name, _)| *name).chain(["remade", "retired", "abandoned"]).collect();
    for name in held.iter().chain(&["deleted"]) {
        let group = w.wait_says(name, "Frozen", "(Black Friday) is in force until it is deleted");
        assert!(!is_true(&group, "Reconciling") && !is_true(&group, "Stalled"));
    }
    w.assert_quiet();
    assert!(w.aws.writes().is_empty());

    w.delete(&freeze);
    held.iter().for_each(|name| drop(w.wait_synced(name)));
    w.wait_gone("deleted");
}

#[test]
fn growth_and_the_harmless_half_of_an_edit_go_on_and_a_degraded_group_shows() {
    let w = World::start();
    w.settled("workers", "{desiredSizePolicy: OnChange, forProvider: {scalingConfig: {desiredSize: 3}}}");
    let freeze = w.freeze("");
    w.edit("workers", "forProvider: {labels: {team: a}, scalingConfig: {maxSize: 9, desiredSize: 1}}");
    w.wait_for("workers", |it| reason(it) == "Frozen" && it["status"]["atProvider"]["labels"]["team"] == "a");
    assert_eq!(w.aws.group("workers")["scalingConfig"], json!({"minSize": 1, "maxSize": 9, "desiredSize": 3}));
    w.settled("new", "");

    w.aws.set_issues("workers", &["AsgInstanceLaunchFailures"]);
    let group = w.wait_reason("workers", "Degraded");
    assert_eq!((reason(&group), group["status"]["summary"]["reason"].text()), ("Frozen", "AsgInstanceLaunchFailures"));

    w.aws.set_issues("workers", &[]);
    w.delete(&freeze);
    w.wait_synced("workers");
    assert_eq!(w.aws.size("workers"), Some(1), "the size that was held back is not lost");
}

#[test]
fn a_freeze_holds_only_what_it_selects_and_only_for_its_time() {
    let w = cluster_wide().start();
    ["prod-0", "dev-0"].iter().for_each(|name| drop(w.apply(w.member(name, "upgrade: {rolloutPlan: null}"))));
    ["prod-0", "dev-0"].iter().for_each(|name| w.wait_runs(name, R0));
    let freeze = w.freeze("selector: {matchLabels: {stage: prod}}, from: '2999-01-01T00:00:00Z'");
    let state = |state: &str| {
        w.wait_for(&freeze, |it| is_current(it) && is_true(it, "Ready") && it["status"]["state"] == state)
    };
    state("Scheduled");
    w.publish(R1);
    w.wait_runs("prod-0", R1);

    w.edit(&freeze, "{from: '2020-01-01T00:00:00Z', until: '2999-01-01T00:00:00+01:00'}");
    state("InForce");
    w.publish(R2);
    w.wait_runs("dev-0", R2);
    assert_eq!(w.wait_reason("prod-0", "Frozen")["status"]["upgrade"]["nextAt"], "2998-12-31T23:00:00Z");

    let end = Timestamp::now() + Duration::from_secs(1);
    w.edit(&freeze, json!({"until": end}));
    state("Ended");
    w.wait_runs("prod-0", R2);
    assert!(w.times("prod-0", Change::RollStarted)[1] >= end);
}

#[test]
fn a_freeze_that_the_watch_has_not_shown_yet_holds_all_the_same() {
    let w = World::start();
    w.settled("workers", "upgrade: {release: Latest}");
    w.proxy.freeze_watches();
    w.freeze("");
    w.publish(R1);
    w.wait_reason("workers", "Frozen");
    assert!(w.aws.writes().is_empty());
}

#[test]
fn while_freezes_cannot_be_read_disruptions_are_held() {
    let w = World::start();
    w.settled("workers", THREE);
    w.proxy.answer_404("no such page", |request| request.is_about("freezes"));
    w.edit("workers", "forProvider: {scalingConfig: {desiredSize: 1}}");
    w.wait_says("workers", "Frozen", "a Freeze may be in force");
    assert!(w.aws.writes().is_empty());
    w.proxy.restore();
    w.wait_synced("workers");
}

#[test]
fn a_deleted_freeze_holds_for_another_poll_so_that_a_rename_leaves_no_gap() {
    let w = World::setup().flag("--poll-interval", "1h").start();
    w.settled("workers", THREE);
    let freeze = w.freeze("");
    w.edit("workers", "forProvider: {scalingConfig: {desiredSize: 1}}");
    w.wait_says("workers", "Frozen", "until it is deleted");
    w.delete(&freeze);
    w.wait_says("workers", "Frozen", "is in force until 2");
    assert!(w.aws.writes().is_empty());
}
