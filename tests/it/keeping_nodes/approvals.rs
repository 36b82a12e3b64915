//! `paddock.dev/retire` serves once, for the group that it named when it was set.

use super::*;

fn assert_waits_despite_the_annotation(w: &World) {
    let waiting = w.wait_reason("workers", "WaitingForApproval");
    let arn = waiting["status"]["identity"]["arn"].text();
    assert_contains(message(&waiting), &[&format!("{RETIRE}={arn}"), "earlier replacement"]);
    w.assert_quiet();
    assert_eq!(w.aws.groups().len(), 2);

    w.annotate("workers", RETIRE, arn);
    survivor(w);
}

#[test]
fn one_that_is_committed_with_the_edit_counts_and_not_for_a_later_group_of_that_name() {
    let w = World::start();
    w.settled("workers", WAITS);
    w.patch(
        "workers",
        "{metadata: {annotations: {paddock.dev/retire: workers}}, spec: {forProvider: {nodeGroupName: pool}}}",
    );
    assert_eq!(survivor(&w)["nodegroupName"], "pool");
    w.edit("workers", "{replacementPolicy: CreateBeforeDelete, forProvider: {nodeGroupName: null}}");
    assert_eq!(survivor(&w)["nodegroupName"], "workers");

    w.edit("workers", "{replacementPolicy: CreateThenWait, forProvider: {instanceTypes: [m7g.large]}}");
    assert_waits_despite_the_annotation(&w);
}

#[test]
fn one_that_an_object_is_made_with_or_that_outlives_its_status_does_not_count() {
    for loses_status in [false, true] {
        let w = World::start();
        let mut object = node_group("workers", WAITS);
        object["metadata"]["annotations"] = json!({RETIRE: "workers"});
        w.apply(object);
        w.wait_synced("workers");
        if loses_status {
            w.wipe_status("workers");
            w.wait_synced("workers");
        }
        w.edit("workers", TO_ARM);
        assert_waits_despite_the_annotation(&w);
    }
}

#[test]
fn one_for_a_replacement_that_was_undone_does_not_count_for_the_next() {
    let w = World::start();
    awaiting_approval(&w, 2);
    w.edit("workers", closed_window());
    w.annotate("workers", RETIRE, "workers");
    w.wait_reason("workers", "WaitingForWindow");
    w.edit("workers", UNDO);
    survivor(&w);

    w.edit("workers", "{upgrade: null, forProvider: {capacityType: SPOT}}");
    assert_waits_despite_the_annotation(&w);
}

#[test]
fn nor_does_one_for_an_edit_that_was_undone_before_its_window() {
    let w = World::start();
    w.settled("workers", WAITS);
    w.edit("workers", closed_window());
    w.annotate("workers", RETIRE, "workers");
    w.edit("workers", TO_ARM);
    w.wait_reason("workers", "WaitingForWindow");
    w.edit("workers", UNDO);
    w.wait_synced("workers");

    w.edit("workers", "{upgrade: null, forProvider: {capacityType: SPOT}}");
    assert_waits_despite_the_annotation(&w);
}
