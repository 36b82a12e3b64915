//! A turn is held only while there is work, and a failed roll bars policies exactly while it is wanted.

use super::*;

/// With one turn: `failing`, whose roll has just failed for the first time, and `follower`, which wants a policy roll.
/// The clock is not sped up, so the second try is a minute away.
fn after_a_failure(spec: &str) -> World {
    let w = World::setup().flag("--max-concurrent-rollouts", "1").flag("--time-scale", "1").start();
    w.apply("{apiVersion: eks.paddock.dev/v1alpha1, kind: ProviderConfig, metadata: {name: $NS}, spec: {allowedNamespaces: [$NS]}}");
    w.settled("failing", "{providerConfigRef: {name: $NS}, forProvider: {version: '1.32'}}");
    w.settled("follower", "forProvider: {version: '1.32'}");
    w.aws.fail(Failure::new(Phase::Roll, "NodeCreationFailure").group("failing").always());
    w.edit("failing", "forProvider: {version: '1.33'}");
    w.wait_for("failing", |it| state(it) == "Retrying");
    w.edit("follower", spec);
    w.wait_reason("follower", "WaitingForTurn");
    w
}

const FOLLOWS: &str = "{upgrade: {version: FollowCluster}, forProvider: {version: null}}";
const IS_EDITED: &str = "forProvider: {version: '1.33'}";

fn state(object: &Value) -> &str {
    object["status"]["rollout"]["state"].text()
}

#[test]
fn a_failed_roll_goes_on_barring_policies_once_its_window_has_closed() {
    let w = after_a_failure(FOLLOWS);
    w.edit("failing", closed_window());
    w.annotate("failing", REQUEST, "now");
    assert_eq!(state(&w.wait_reason("failing", "WaitingForWindow")), "Retrying");
    w.run();
    w.assert_quiet();
    assert_contains(message(&w.get("follower")), &["has failed"]);

    w.edit("failing", "forProvider: {version: '1.32'}");
    w.wait_synced("follower");
}

#[test]
fn a_group_that_is_shut_out_keeps_neither_its_turn_nor_its_bar() {
    let w = after_a_failure(FOLLOWS);
    w.patch(&format!("ProviderConfig/{}", w.namespace), "spec: {allowedNamespaces: [elsewhere]}");
    w.wait_synced("follower");
    assert_eq!(reason(&w.get("failing")), "NotAllowed");
}

#[test]
fn a_group_that_cannot_retry_gives_up_its_turn_and_keeps_its_bar() {
    let stops: [fn(&World) -> Value; 3] = [
        |w| w.annotate("failing", "paddock.dev/paused", "true"),
        |w| w.edit("failing", "managementPolicies: [Observe]"),
        |w| w.edit("failing", "forProvider: {labels: {team: $(undeclared)}}"),
    ];
    for stop in stops {
        let w = after_a_failure(IS_EDITED);
        stop(&w);
        w.wait_synced("follower");
        assert_eq!(state(&w.get("failing")), "Stalled");
    }
}

#[test]
fn a_group_that_is_mended_by_hand_under_observe_bars_nobody() {
    let w = after_a_failure(FOLLOWS);
    w.edit("failing", "managementPolicies: [Observe]");
    w.wait_reason("failing", "Drifted");
    w.aws.clear_failures();
    w.aws.start_roll("failing", "version: '1.33'").unwrap();

    let mended = w.wait_synced("failing");
    assert_eq!((state(&mended), message(&mended)), ("", "AWS matches the spec"));
    w.wait_synced("follower");
}

#[test]
fn a_group_that_is_paused_in_the_middle_of_a_roll_frees_its_turn_when_the_roll_ends() {
    let w = World::setup().flag("--max-concurrent-rollouts", "1").start();
    for name in ["paused", "next"] {
        w.settled(name, "forProvider: {version: '1.32'}");
    }
    let rolling = w.aws.hold(Phase::Roll);
    w.edit("paused", IS_EDITED);
    w.wait_calls("UpdateNodegroupVersion", 1);
    w.annotate("paused", "paddock.dev/paused", "true");
    assert_eq!(state(&w.wait_reason("paused", "Paused")), "Rolling");
    w.edit("next", IS_EDITED);
    w.wait_reason("next", "WaitingForTurn");

    rolling.release();
    w.wait_synced("next");
}

#[test]
fn a_group_that_waits_for_a_person_holds_no_turn() {
    let w = World::setup().flag("--max-concurrent-rollouts", "1").start();
    w.settled("next", "forProvider: {version: '1.32'}");
    awaiting_approval(&w, 2);
    w.edit("next", IS_EDITED);
    w.wait_synced("next");
}

#[test]
fn nor_does_one_whose_failed_roll_a_replacement_has_overtaken() {
    let w = World::setup().flag("--max-concurrent-rollouts", "1").start();
    let mut spec = WAITS.value();
    spec["forProvider"]["version"] = "1.32".into();
    w.settled("workers", spec);
    w.settled("other", "forProvider: {version: '1.32'}");
    w.aws.fail(Failure::new(Phase::Roll, "PodEvictionFailure").group("workers").always());
    let rolling = w.aws.hold(Phase::Roll);
    w.edit("workers", "forProvider: {version: '1.33'}");
    w.wait_calls("UpdateNodegroupVersion", 1);
    w.edit("workers", "forProvider: {instanceTypes: [m5.4xlarge]}");
    w.wait_for("workers", is_current);
    rolling.release();
    w.wait_reason("workers", "WaitingForApproval");

    w.edit("other", "forProvider: {version: '1.33'}");
    w.wait_synced("other");
    assert_eq!(w.aws.rolls("other"), 1);
}

#[test]
fn a_failed_roll_bars_again_after_lost_status_though_its_window_is_closed() {
    let w = World::start();
    w.settled("workers", "forProvider: {version: '1.32'}");
    w.aws.fail(Failure::new(Phase::Roll, "PodEvictionFailure").always());
    w.edit("workers", "forProvider: {version: '1.33'}");
    w.wait_reason("workers", "UpdateFailed");
    w.edit("workers", closed_window());

    w.wipe_status("workers");
    assert_eq!(state(&w.wait_reason("workers", "UpdateFailed")), "Stalled");
}
