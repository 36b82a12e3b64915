//! `maxConcurrent` over what is written.

use super::*;

const PROD: [&str; 3] = ["prod-0", "prod-1", "prod-2"];

#[test]
fn a_bad_change_stops_by_itself_and_the_group_that_holds_the_place_uses_it_for_the_fix() {
    let w = cluster_wide().start();
    w.fleet(&[("prod", "maxConcurrent: 1")], &PROD);
    w.aws.fail(Failure::new(Phase::Roll, "NodeCreationFailure").times(3));
    let write = |release: &str| {
        PROD.iter().for_each(|name| drop(w.edit(name, json!({"forProvider": {"releaseVersion": release}}))))
    };
    write(R1);
    let failed = w.wait("a stall", || PROD.into_iter().find(|name| reason(&w.get(name)) == "UpdateFailed"));
    for name in PROD.iter().filter(|name| **name != failed) {
        w.wait_says(name, "WaitingForStage", "a failed roll keeps its place");
    }
    w.wipe_status(failed);
    w.wait_reason(failed, "UpdateFailed");
    w.wait_for(PLAN, |plan| {
        let ticket = w.get(failed)["status"]["stage"]["ticket"].clone();
        plan["status"]["summary"]["failed"] == "prod=1" && stage_of(plan, "prod")["places"][0]["ticket"] == ticket
    });
    w.assert_quiet();
    assert_eq!(w.aws.count("UpdateNodegroupVersion"), 3);
    assert_eq!(w.get(PLAN)["status"]["summary"]["failed"], "prod=1");

    write(R2);
    PROD.iter().for_each(|name| w.wait_runs(name, R2));
    assert_eq!(w.most_at_once("prod"), 1);
    assert_eq!(w.aws.calls_to("UpdateNodegroupVersion")[3].target, id(failed));
}

#[test]
fn a_replacement_holds_its_place_until_the_old_group_is_gone() {
    let w = cluster_wide().start();
    w.fleet(&[("prod", "maxConcurrent: 1")], &PROD[..2]);
    let replace = "{replacementPolicy: CreateThenWait, forProvider: {capacityType: SPOT}}";
    w.edit("prod-0", replace);
    w.wait_reason("prod-0", "WaitingForApproval");
    w.edit("prod-1", replace);
    w.wait_reason("prod-1", "WaitingForStage");
    w.assert_quiet();
    w.annotate("prod-0", "paddock.dev/retire", "prod-0");
    w.wait_reason("prod-1", "WaitingForApproval");
    assert_eq!(w.aws.written(), ["CreateNodegroup", "DeleteNodegroup", "CreateNodegroup"]);
}

#[test]
fn a_group_that_waits_for_its_window_keeps_no_place_from_others() {
    let w = cluster_wide().start();
    w.fleet(&[("prod", "maxConcurrent: 1")], &PROD[..2]);
    let start = (Timestamp::now() + Duration::from_hours(12)).strftime("%H:%M").to_string();
    w.edit("prod-0", json!({"upgrade": {"windows": [{"start": start, "duration": "1h"}]}}));
    w.publish(R1);
    w.wait_reason("prod-0", "WaitingForWindow");
    w.wait_runs("prod-1", R1);
}

#[test]
fn deleting_the_plan_does_not_let_its_queue_go() {
    let w = cluster_wide().start();
    w.fleet(&[("prod", "maxConcurrent: 1")], &PROD[..2]);
    let hold = w.aws.hold(Phase::Roll);
    let written = json!({"forProvider": {"releaseVersion": R1}});
    w.edit("prod-0", &written);
    w.wait_calls("UpdateNodegroupVersion", 1);
    w.edit("prod-1", &written);
    w.wait_says("prod-1", "WaitingForStage", "at once");

    w.delete(PLAN);
    w.wait_says("prod-1", "WaitingForStage", "waits: the RolloutPlan fleet does not exist");
    drop(hold);
    w.wait_runs("prod-0", R1);
    assert!(w.rolled_to("prod-1").is_empty());
    w.edit("prod-1", "upgrade: {rolloutPlan: null}");
    w.wait_runs("prod-1", R1);
}

#[test]
fn a_group_that_is_paused_in_the_middle_of_an_update_keeps_no_place() {
    let w = cluster_wide().start();
    w.fleet(&[("prod", "maxConcurrent: 1")], &PROD[..2]);
    let hold = w.aws.hold(Phase::Config);
    w.edit("prod-0", "forProvider: {labels: {a: b}}");
    w.wait_for("prod-0", |it| it["status"]["atProvider"]["status"] == "UPDATING");
    w.annotate("prod-0", "paddock.dev/paused", "true");
    w.wait_reason("prod-0", "Paused");
    drop(hold);
    w.edit("prod-1", json!({"forProvider": {"releaseVersion": R1}}));
    w.wait_runs("prod-1", R1);
}
