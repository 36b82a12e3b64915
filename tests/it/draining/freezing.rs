//! A Freeze in the middle of a drain.

use super::*;

#[test]
fn the_open_batch_is_finished_with_its_clock_stopped_and_the_next_waits() {
    let w = World::start();
    w.serving("drain: {batch: 1, timeout: 1h, onTimeout: Force}");
    w.set_budget(WEB, 8);
    w.edit(WORKERS, REPLACE);
    w.wait_held();
    let freeze = w.freeze("");
    w.wait_words("Frozen", "budget default/web allows 0");
    w.edit(WORKERS, "drain: {timeout: 1s}");
    w.wait_words("Frozen", "budget default/web allows 0");
    w.wait_polls(8);
    assert!(w.events(WORKERS).iter().all(|event| event["reason"] != "DrainBlocked"), "nothing is forced");

    w.edit(WORKERS, "drain: {timeout: 1h}");
    w.set_budget(WEB, 7);
    let group = w.wait_for(WORKERS, |it| reason(it) == "Frozen" && !message(it).contains("meanwhile"));
    assert_eq!(group["status"]["drain"]["drained"], 1);
    let evictions = w.evictions();
    w.annotate(WORKERS, SKIP, WORKERS);
    w.wait_polls(5);
    assert_eq!((w.evictions(), w.aws.count("DeleteNodegroup")), (evictions, 0));

    w.annotate(WORKERS, SKIP, Value::Null);
    w.delete(&freeze);
    w.wait_synced(WORKERS);
    w.assert_on(&w.assert_replaced());
    w.assert_gentle();
}

#[test]
fn pods_may_move_back_and_the_successors_delete_waits() {
    let w = World::start();
    let soaking = w.soaking();
    let freeze = w.freeze("");
    w.annotate(WORKERS, "paddock.dev/roll-back", successor(&soaking));
    w.wait_for(WORKERS, |it| {
        reason(it) == "Frozen" && message(it).starts_with("deleting the unwanted") && !message(it).contains("meanwhile")
    });
    w.assert_on(OLD);
    w.assert_quiet();
    assert_eq!(w.aws.groups().len(), 2);

    w.delete(&freeze);
    w.wait_reason(WORKERS, "RolledBack");
    w.assert_no_marks();
}

#[test]
fn a_shrink_gives_its_nodes_back_and_starts_again_afterwards() {
    let w = World::start();
    w.serving("{drain: {batch: 1}, desiredSizePolicy: OnChange, forProvider: {scalingConfig: {desiredSize: 4}}}");
    w.set_budget(WEB, 8);
    w.edit(WORKERS, "forProvider: {scalingConfig: {minSize: 2, desiredSize: 2}}");
    w.wait_held();
    let freeze = w.freeze("");
    w.wait_reason(WORKERS, "Frozen");
    w.set_budget(WEB, 7);
    w.assert_no_marks();
    assert_eq!(w.aws.size(WORKERS), Some(4));

    w.delete(&freeze);
    w.wait_synced(WORKERS);
    assert_eq!(w.aws.size(WORKERS), Some(2));
    w.assert_gentle();
}

#[test]
fn a_deleted_object_is_not_drained() {
    let w = World::start();
    w.serving("drain: {}");
    w.freeze("");
    w.delete(WORKERS);
    w.wait_reason(WORKERS, "Frozen");
    w.assert_quiet();
    assert!(w.aws.writes().is_empty() && w.marks().is_empty());
}
