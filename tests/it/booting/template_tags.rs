//! `data.tags` on the launch template itself.

use super::warnings;
use crate::support::*;
use crate::template_life::with_data;

fn tags(w: &World) -> Value {
    let mut tags = w.aws.templates()[0].tags.clone();
    tags.as_object_mut().unwrap().remove("paddock.dev/owner").unwrap();
    tags
}

#[test]
fn the_template_is_created_with_the_tags_and_follows_them() {
    let w = World::start();
    w.create("workers", with_data("tags: {cost: '1', team: data}"));
    w.wait_synced("workers");
    assert_eq!((tags(&w), w.aws.count("CreateTags")), (json!({"cost": "1", "team": "data"}), 0));

    w.aws.edit_template(&w.aws.templates()[0].id, |it| it.tags["theirs"] = "x".into());
    w.edit("workers", with_data("tags: {cost: '2', team: null}"));
    w.wait_calls("DeleteLaunchTemplateVersions", 1);
    w.wait_synced("workers");
    assert_eq!(tags(&w), json!({"cost": "2", "theirs": "x"}));
    w.assert_quiet();
}

#[test]
fn a_role_that_may_not_tag_it_stalls_nothing() {
    let w = World::start();
    w.settled("workers", with_data("tags: {cost: '1'}"));
    w.aws.inject(Fault::deny().on("CreateTags"));
    w.edit("workers", with_data("tags: {cost: '2'}"));
    w.wait_calls("DeleteLaunchTemplateVersions", 1);
    assert_contains(&warnings(&w.wait_synced("workers")), &["allow ec2:CreateTags"]);
    w.assert_quiet();

    w.aws.clear_faults();
    let refused = w.aws.count("CreateTags");
    w.annotate("workers", "paddock.dev/reconcile-requested-at", "now");
    w.wait_calls("CreateTags", refused + 1);
    w.wait_for("workers", |it| is_synced(it) && warnings(it).is_empty());
    assert_eq!((tags(&w), w.aws.rolls("workers")), (json!({"cost": "2"}), 1));
}
