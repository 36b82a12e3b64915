//! Blue/green under a RolloutPlan.

use std::time::Duration;

use super::*;

const RELEASE: &str = "1.33.5-20261101";
const PLAN: &str = "
apiVersion: eks.paddock.dev/v1alpha1
kind: RolloutPlan
metadata: {name: fleet}
spec: {stages: [{name: dev, namespaces: [$NS]}]}";

fn soaking_under_a_plan() -> (World, Value) {
    let w = World::setup().cluster_wide().start();
    w.apply(PLAN);
    let spec = "{drain: {batch: 100%, soak: 1h}, upgrade: {strategy: BlueGreen, release: Latest, rolloutPlan: fleet}}";
    w.serving(spec).kube.delete("PodDisruptionBudget/web").unwrap();
    w.aws.recommend("AL2023_x86_64_STANDARD", "1.33", RELEASE, Duration::ZERO);
    let soaking = w.wait_reason(WORKERS, "Soaking");
    (w, soaking)
}

#[test]
fn a_rollback_stops_the_release_and_is_not_tried_again_while_the_plan_is_away() {
    let (w, soaking) = soaking_under_a_plan();
    w.annotate(WORKERS, "paddock.dev/roll-back", successor(&soaking));
    w.wait_reason(WORKERS, "RolledBack");
    w.wait_for("RolloutPlan/fleet", |it| it["status"]["failures"][0]["release"] == RELEASE);

    w.delete("RolloutPlan/fleet");
    w.wipe_status(WORKERS);
    w.wait_reason(WORKERS, "RolledBack");
    w.apply(PLAN);
    w.wait_for("RolloutPlan/fleet", |it| it["status"]["stages"][0]["lines"][0]["stopped"]["release"] == RELEASE);
    w.wait_polls(4);
    w.assert_quiet();
    assert_eq!((w.aws.count("CreateNodegroup"), reason(&w.get(WORKERS))), (1, "RolledBack"));
}

#[test]
fn a_successor_that_is_lowered_goes_and_its_release_waits_for_a_request() {
    let (w, soaking) = soaking_under_a_plan();
    w.aws.start_roll(&format!("prod:{}", successor(&soaking)), json!({"releaseVersion": "1.33.0-20250704"})).unwrap();
    w.wait_until("the successor to go", || w.aws.groups() == [OLD]);
    w.wait_words("Drifted", "someone has lowered");
    w.assert_on(OLD);

    w.wipe_status("RolloutPlan/fleet");
    w.wait_for("RolloutPlan/fleet", |it| it["status"]["failures"][0]["release"] == RELEASE);
    w.wait_polls(4);
    assert_eq!(w.aws.count("CreateNodegroup"), 1);
    w.annotate(WORKERS, RETRY, "now");
    w.wait_calls("CreateNodegroup", 2);
}

#[test]
fn writing_the_old_release_stops_the_successors() {
    let (w, _) = soaking_under_a_plan();
    w.edit(WORKERS, "forProvider: {releaseVersion: 1.33.0-20250704}");
    w.wait_synced(WORKERS);
    w.wait_for("RolloutPlan/fleet", |it| it["status"]["failures"][0]["release"] == RELEASE);
}

#[test]
fn the_old_group_stays_while_the_successors_release_is_blocked() {
    let (w, _) = soaking_under_a_plan();
    w.edit("RolloutPlan/fleet", json!({"blockedReleases": [RELEASE]}));
    w.edit(WORKERS, "drain: {soak: 0s}");
    w.wait_words("WaitingForStage", "blockedReleases; to go on");
    assert_eq!(w.aws.groups().len(), 2);
    w.edit(WORKERS, "forProvider: {releaseVersion: 1.33.0-20250704}");
    w.wait_synced(WORKERS);
    w.assert_on(OLD);
}
