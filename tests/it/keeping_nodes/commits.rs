//! A delete commits from when it is recorded until AWS has plainly refused every send of it.

use super::*;

const DELETE: &str = "DeleteNodegroup";

fn allow_again(w: &World) {
    w.aws.clear_faults();
    w.annotate("workers", REQUEST, "now");
}

#[test]
fn a_refused_delete_of_the_old_group_leaves_the_way_back_open() {
    let w = World::start();
    let before = w.settled("workers", WAITS);
    w.aws.inject(Fault::deny().on(DELETE));
    w.edit("workers", "{replacementPolicy: CreateBeforeDelete, forProvider: {instanceTypes: [m7g.large]}}");
    assert!(w.wait_reason("workers", "AccessDenied")["status"]["successor"]["retiring"].is_null());
    w.edit("workers", UNDO);
    w.wait_for("workers", |it| is_current(it) && phase(it) == "Abandoning");
    allow_again(&w);

    assert_eq!(survivor(&w)["nodegroupArn"], before["status"]["identity"]["arn"]);
    assert_eq!(w.aws.count("CreateNodegroup"), 1);
}

#[test]
fn a_refused_delete_of_the_successor_lets_the_edit_be_redone() {
    let w = World::start();
    let name = awaiting_approval(&w, 2);
    w.aws.inject(Fault::deny().on(DELETE));
    w.edit("workers", UNDO);
    w.wait_reason("workers", "AccessDenied");
    w.edit("workers", TO_ARM);
    w.wait_reason("workers", "WaitingForApproval");
    allow_again(&w);
    w.annotate("workers", RETIRE, "workers");

    assert_eq!(survivor(&w)["nodegroupName"], name);
    assert_eq!(w.aws.count("CreateNodegroup"), 1);
}

#[test]
fn a_delete_whose_reply_was_lost_commits_though_later_sends_are_refused() {
    let w = World::start();
    let name = awaiting_approval(&w, 2);
    let deleting = w.aws.hold(Phase::Delete);
    let still_active = Fault::rewrite(|reply| reply["nodegroup"]["status"] = "ACTIVE".into());
    w.aws.inject(still_active.on("DescribeNodegroup").group("workers"));
    w.aws.inject(Fault::lose_reply().on(DELETE).times(1));
    w.aws.inject(Fault::deny().on(DELETE).group("workers"));
    w.annotate("workers", RETIRE, "workers");
    w.wait_for("workers", |it| it["status"]["memory"]["attempts"]["delete/workers"]["state"] == "Denied");

    w.edit("workers", UNDO);
    w.annotate("workers", REQUEST, "again");
    w.wait_for("workers", is_current);
    w.wait_polls(4);
    assert_eq!((phase(&w.get("workers")), w.aws.group(&name)["status"].text()), ("Retiring", "ACTIVE"));

    w.aws.clear_faults();
    deleting.release();
    w.edit("workers", "replacementPolicy: CreateBeforeDelete");
    assert_eq!(survivor(&w)["instanceTypes"], json!(["m5.large"]));
    crate::day_two::replacement::assert_no_gap(&w);
}

#[test]
fn a_revert_that_comes_too_late_does_not_shrink_the_successor() {
    let w = World::start();
    let large = "forProvider: {instanceTypes: [m5.4xlarge], scalingConfig: {minSize: 3, maxSize: 4, desiredSize: 3}}";
    let small = "forProvider: {instanceTypes: [m5.large], scalingConfig: {minSize: 20, maxSize: 30, desiredSize: 24}}";
    w.settled("workers", large);
    w.aws.inject(Fault::unavailable().on("DeleteNodegroup"));
    w.edit("workers", "replacementPolicy: CreateBeforeDelete");
    w.edit("workers", small);
    w.wait_calls("DeleteNodegroup", 1);
    let name = successor(&w, "ACTIVE");

    w.edit("workers", "replacementPolicy: null");
    w.edit("workers", large);
    w.wait_for("workers", is_current);
    w.aws.clear_faults();
    w.wait_reason("workers", "ImmutableField");
    w.assert_quiet();
    assert_eq!(w.aws.nodes(&name), 24);
}
