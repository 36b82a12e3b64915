//! A person lowers a group in AWS: once, twice, or in the middle of a replacement.

use super::*;

const DEV: &str = "dev-0";
const LOWERED: &str = "someone has lowered";

impl World {
    /// Dev runs R1, and soaks it.
    fn soaking_in_dev() -> Self {
        let w = cluster_wide().start();
        w.fleet(&[("dev", "soak: 1h"), ("prod", "")], &[DEV, "prod-0"]);
        w.publish(R1);
        w.wait_runs(DEV, R1);
        w
    }

    /// The ID of the successor, once it waits for approval.
    fn replace_dev(&self) -> String {
        self.edit(DEV, "{replacementPolicy: CreateThenWait, forProvider: {capacityType: SPOT}}");
        format!("{DEV}:{}", self.wait_reason(DEV, "WaitingForApproval")["status"]["successor"]["name"].text())
    }

    fn lower(&self, group: &str, release: &str) {
        self.aws.start_roll(group, json!({"releaseVersion": release})).unwrap();
    }

    /// Even with the soak taken out.
    #[track_caller]
    fn assert_prod_is_spared(&self) {
        self.plan(&[("dev", ""), ("prod", "")]);
        self.wait_for(PLAN, is_current);
        self.wait_says("prod-0", "WaitingForStage", "has failed in the stage dev");
        self.assert_quiet();
        assert!(self.rolled_to("prod-0").is_empty());
    }
}

#[test]
fn a_release_that_a_person_takes_out_of_dev_reaches_nobody_else() {
    let w = cluster_wide().start();
    w.fleet(&[("dev", "soak: 1h"), ("prod", "")], &[DEV, "dev-1", "prod-0"]);
    w.publish(R1);
    [DEV, "dev-1"].iter().for_each(|name| w.wait_runs(name, R1));
    w.lower(&id(DEV), R0);
    w.wait_says(DEV, "Drifted", LOWERED);

    w.delete(DEV);
    w.wait_gone(DEV);
    w.assert_prod_is_spared();
}

#[test]
fn lowering_a_successor_stops_the_release_at_once_and_lasts_when_it_takes_over() {
    let w = World::soaking_in_dev();
    let successor = w.replace_dev();
    w.lower(&successor, R0);
    w.wait_says("prod-0", "WaitingForStage", "has failed in the stage dev");

    w.annotate(DEV, "paddock.dev/retire", DEV);
    w.wait_says(DEV, "Drifted", LOWERED);
    w.assert_prod_is_spared();
    assert_eq!(w.aws.group(&successor)["releaseVersion"], R0);
}

#[test]
fn a_lowered_group_is_not_retired_for_a_successor_with_that_release_until_a_pass_is_requested() {
    let w = World::soaking_in_dev();
    let successor = w.replace_dev();
    w.lower(&id(DEV), R0);
    w.wait_for(DEV, |it| it["status"]["atProvider"]["releaseVersion"] == R0);
    w.annotate(DEV, "paddock.dev/retire", DEV);
    w.wait_says(DEV, "Drifted", "from what the successor");
    w.assert_prod_is_spared();
    assert_eq!(w.aws.count("DeleteNodegroup"), 0);

    w.annotate(DEV, RETRY, "now");
    w.wait_runs("prod-0", R1);
    assert_eq!(w.aws.groups(), [successor, id("prod-0")]);
}

#[test]
fn a_second_lowering_does_not_let_the_first_release_back() {
    let w = cluster_wide().start();
    w.fleet(&[("dev", "")], &[DEV]);
    for release in [R1, R2] {
        w.publish(release);
        w.wait_runs(DEV, release);
    }
    for release in [R1, R0] {
        w.lower(&id(DEV), release);
        w.wait_for(DEV, |it| it["status"]["history"][0]["releaseVersion"] == release);
    }
    w.wait_polls(4);
    w.wait_says(DEV, "Drifted", LOWERED);
    assert_eq!(w.rolled_to(DEV), [R1, R2, R1, R0]);

    w.wipe_status(DEV);
    w.wait_says(DEV, "Drifted", LOWERED);
    // The plan's status follows the group's by up to a second.
    w.wait_for(PLAN, |plan| {
        let summary = &plan["status"]["summary"];
        summary["current"] == "dev=1/1"
            && summary["offered"] == format!("dev={R0}")
            && stage_of(plan, "dev")["lines"][0]["delayedBy"].is_null()
    });
    w.assert_quiet();
    w.publish(R3);
    w.wait_runs(DEV, R3);
}
