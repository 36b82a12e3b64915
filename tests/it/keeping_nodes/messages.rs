//! What status and Events say is so.

use super::*;

#[test]
fn kubectl_get_shows_the_health_issue_of_a_synced_group() {
    let w = World::start();
    w.settled("workers", "");
    assert_contains(w.kubectl(&["get", "ng"]).exits(0), &["InSync"]);
    w.aws.set_issues("workers", &["Ec2SubnetNotFound"]);
    assert!(is_true(&w.wait_reason("workers", "Degraded"), "Synced"));

    let shown = w.kubectl(&["get", "ng", "--output", "wide"]).exits(0).to_owned();
    assert!(!shown.contains("InSync") && shown.contains("Ec2SubnetNotFound in node group workers"), "{shown}");
}

#[test]
fn a_size_that_is_edited_during_a_roll_is_said_to_wait() {
    let w = World::start();
    w.settled("workers", "forProvider: {version: '1.32'}");
    let _rolling = w.aws.hold(Phase::Roll);
    w.edit("workers", "forProvider: {version: '1.33'}");
    w.wait_for("workers", |it| it["status"]["update"].is_object());
    w.edit("workers", "forProvider: {scalingConfig: {maxSize: 9}}");

    let said = "is in progress: version from 1.32 to 1.33; these wait until it ends: scalingConfig.maxSize from 3 to 9";
    assert_contains(message(&w.wait_reason("workers", "Updating")), &[said]);
}

#[test]
fn a_roll_that_is_refused_for_the_groups_health_stalls_and_goes_on_once_that_is_mended() {
    let w = World::setup().flag("--time-scale", "1").start();
    w.settled("workers", "forProvider: {version: '1.32'}");
    w.aws.set_issues("workers", &["IamNodeRoleNotFound"]);
    w.edit("workers", "forProvider: {version: '1.33'}");
    let stalled = w.wait_condition("workers", "Stalled");
    assert_contains(message(&stalled), &["until this is mended: IamNodeRoleNotFound"]);
    assert!(stalled["status"]["rollout"].is_null());
    w.assert_quiet();

    w.aws.set_issues("workers", &[]);
    w.wait_synced("workers");
}

#[test]
fn no_two_events_of_a_groups_life_have_one_text() {
    let w = World::start();
    w.settled("workers", "{replacementPolicy: CreateBeforeDelete, forProvider: {version: '1.32'}}");
    for edit in ["forProvider: {labels: {a: b}}", "forProvider: {version: '1.33'}", TO_ARM] {
        w.edit("workers", edit);
        w.wait_synced("workers");
    }
    w.delete("workers");
    w.wait_event("workers", "Deleted");

    let mut events = w.events("workers");
    events.retain(|event| event["reason"] != "InSync");
    let notes: std::collections::BTreeSet<_> = events.iter().map(|event| event["note"].text()).collect();
    assert!(
        notes.len() == events.len() && notes.len() > 6,
        "{:#?}",
        events.iter().map(|it| &it["note"]).collect::<Vec<_>>()
    );
}
