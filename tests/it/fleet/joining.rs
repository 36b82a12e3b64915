//! New groups, groups with no plan or stage, and what is written.

use super::*;

#[test]
fn a_group_waits_for_its_plan_and_its_stage_before_it_is_made() {
    let w = cluster_wide().start();
    w.apply(w.member("prod-0", ""));
    let waiting = w.wait_says("prod-0", "WaitingForStage", "the RolloutPlan fleet does not exist");
    assert!(!is_true(&waiting, "Reconciling") && !is_true(&waiting, "Stalled"));
    w.plan(&[("dev", "")]);
    w.wait_says("prod-0", "WaitingForStage", "no stage of the RolloutPlan fleet selects");
    w.plan(&[("dev", ""), ("prod", "")]);
    w.wait_says("prod-0", "WaitingForStage", "or the release to approved");
    assert!(w.aws.writes().is_empty());

    w.publish(R2);
    w.plan(&[("dev", ""), ("prod", &format!("approved: [{R1}, 1.32.9-20261201, 1.50.0-0a1b2c3d]"))]);
    w.wait_runs("prod-0", R1);
    assert_eq!(w.aws.written(), ["CreateNodegroup"]);
}

#[test]
fn a_new_group_and_a_successor_in_prod_get_the_proven_release_and_not_the_newest() {
    let w = cluster_wide().start();
    w.fleet(&[("dev", "soak: 1h"), ("prod", "")], &["dev-0", "prod-0"]);
    w.publish(R1);
    w.wait_runs("dev-0", R1);
    w.apply(w.member("prod-1", ""));
    w.edit("prod-0", "{replacementPolicy: CreateBeforeDelete, forProvider: {capacityType: SPOT}}");
    w.wait_calls("DeleteNodegroup", 1);
    w.wait_runs("prod-1", R0);
    let creates = w.aws.requests("CreateNodegroup");
    assert_eq!(creates.iter().map(|create| create["releaseVersion"].text()).collect::<Vec<_>>(), [R0, R0]);
}

#[test]
fn without_its_plan_a_group_takes_what_is_written_comes_back_if_deleted_and_follows_nothing() {
    let w = cluster_wide().start();
    w.fleet(&[("dev", "soak: 1h"), ("prod", "")], &["dev-0", "prod-0"]);
    w.delete(PLAN);
    w.publish(R2);
    w.wait_says("dev-0", "WaitingForStage", "does not exist");
    w.assert_quiet();

    w.aws.remove_group(&id("prod-0"));
    w.wait_calls("CreateNodegroup", 1);
    w.wait_runs("prod-0", R0);
    w.edit("prod-0", json!({"forProvider": {"releaseVersion": R1}}));
    w.wait_runs("prod-0", R1);
}

#[test]
fn a_written_version_waits_for_no_proof_and_takes_no_blocked_release() {
    let w = cluster_wide().start();
    w.fleet(&[("dev", "soak: 1h"), ("prod", "")], &["dev-0", "prod-0"]);
    let (blocked, next) = ("1.34.1-20261101", "1.34.2-20261201");
    w.publish(blocked);
    w.edit(PLAN, json!({"blockedReleases": [blocked]}));
    w.edit("prod-0", "forProvider: {version: '1.34'}");
    w.aws.patch_cluster("prod-0", "version: '1.34'");
    w.wait_says("prod-0", "WaitingForStage", "blockedReleases");
    w.publish(next);
    w.wait_runs("prod-0", next);
    assert_eq!(w.rolled_to("prod-0"), [next]);
}

#[test]
fn plan_shows_the_offer_and_the_wait() {
    let w = cluster_wide().start();
    w.fleet(&[("dev", "soak: 1h"), ("prod", "")], &["dev-0", "prod-0"]);
    w.publish(R1);
    w.wait_says("prod-0", "WaitingForStage", "whose soak ends at");
    let groups = [manifest("prod-0", ""), w.member("prod-1", "")].map(|group| group.to_string()).join("\n---\n");
    let ran = run_with_input(w.command("paddock").args(["plan", "-"]), groups);
    assert_contains(
        ran.exits(1),
        &["has yet to prove 1.33.5-20261101", "will be created", &format!("releaseVersion: {R0}")],
    );
}
