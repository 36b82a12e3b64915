//! Finding the right groups after a move, and among names that are much alike.

use super::*;

/// As docs/ownership.md says, to another name, which changes the owner tag as another namespace does.
fn move_midway(w: &World) {
    let mut spec = w.edit("workers", "deletionPolicy: Orphan")["spec"].clone();
    w.delete("workers");
    w.wait_gone("workers");
    spec["adoptionPolicy"] = "Always".into();
    spec["forProvider"]["nodeGroupName"] = spec["forProvider"]["nodeGroupName"].as_str().unwrap_or("workers").into();
    w.aws.take_calls();
    w.create("moved", spec);
}

#[test]
fn an_object_that_is_moved_midway_takes_both_groups_along() {
    for edit in [TO_ARM, "forProvider: {nodeGroupName: pool}"] {
        let w = World::start();
        w.settled("workers", WAITS);
        w.edit("workers", edit);
        w.wait_reason("workers", "WaitingForApproval");
        let name = successor(&w, "ACTIVE");
        // The second claim is lost at first, and must not be forgotten.
        w.aws.inject(Fault::hang_up().on("TagResource").after(1).times(3));
        move_midway(&w);

        assert_eq!(w.wait_reason("moved", "WaitingForApproval")["status"]["successor"]["name"], name);
        w.annotate("moved", RETIRE, "workers");
        w.wait_synced("moved");
        assert_eq!(w.aws.groups(), [format!("prod:{name}")]);
        assert_eq!(
            (w.aws.count("CreateNodegroup"), w.aws.group(&name)["tags"]["paddock.dev/owner"].text()),
            (0, &*w.owner_tag("moved"))
        );
    }
}

#[test]
fn names_that_share_their_first_56_characters_do_not_block_each_other() {
    let w = World::start();
    let spec = |end: &str| json!({"replacementPolicy": "CreateBeforeDelete", "forProvider": {"nodeGroupName": format!("{}-{end}", "n".repeat(56))}});
    w.settled("first", spec("000001"));
    for (other, size) in [("second", 30), ("third", 40)] {
        w.edit("first", json!({"forProvider": {"diskSize": size}}));
        w.wait_synced("first");
        w.settled(other, spec(&format!("0000{size}")));
    }
    w.wipe_status("second");
    w.wait_synced("second");
    assert_eq!(w.aws.groups().len(), 3);
}

#[test]
fn a_twice_replaced_long_name_is_still_not_doubled_by_another_installation() {
    let w = World::start();
    let stem = "n".repeat(56);
    let tags =
        json!({"paddock.dev/owner": "earlier/platform/workers", "paddock.dev/replaces": format!("{stem}-a1b2c3")});
    w.aws.add_group(&format!("{stem}-d4e5f6"), json!({"tags": tags}));
    w.create("workers", json!({"forProvider": {"nodeGroupName": format!("{stem}-long")}}));
    w.wait_reason("workers", "NotOwned");
}
