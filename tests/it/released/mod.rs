//! What a release stored, in Kubernetes and in AWS, is taken up by this build with no write of its own.

mod record;
mod starting;

use std::{fs, path::PathBuf};

use crate::support::*;

const RELEASE: &str = "c13e14b";

fn namespace(release: &str, state: &str) -> String {
    format!("{release}-{state}")
}

fn fixture_path(release: &str, state: &str) -> PathBuf {
    repository().join(format!("tests/it/released/{release}/{state}.json"))
}

/// This build, started on what the release left behind.
fn upgraded_from(state: &str) -> World {
    let fixture: Value = serde_json::from_str(&fs::read_to_string(fixture_path(RELEASE, state)).unwrap()).unwrap();
    let w = World::setup().namespace(&namespace(RELEASE, state)).idle();
    w.aws.restore(&fixture["aws"]);
    for stored in fixture["objects"].items() {
        let mut object = stored.clone();
        merge(&mut object, &"metadata: {generation: ~, deletionTimestamp: ~, deletionGracePeriodSeconds: ~}".value());
        if object["kind"] == "NodeGroup" {
            // The generation starts again, and this status is not to pass for the new build's.
            object["status"]["observedGeneration"] = json!(0);
        }
        w.apply(&object);
        if stored["metadata"]["deletionTimestamp"].is_string() {
            w.delete("workers");
        }
    }
    w.run();
    w
}

fn assert_rests(w: &World, reason: &str, written: &[&str]) -> Value {
    let object = w.wait_reason("workers", reason);
    w.assert_quiet();
    assert_eq!(w.aws.written(), written);
    object
}

#[test]
fn a_settled_group_stays_as_it_is_and_keeps_its_pins_and_keys() {
    let w = upgraded_from("settled");
    assert_eq!(assert_rests(&w, "InSync", &[])["status"]["resolved"]["subnetIds"], json!(["subnet-a"]));

    w.delete("ConfigMap/sizes");
    w.edit("workers", "forProvider: {tags: null}");
    w.wait_calls("UntagResource", 1);
    assert_rests(&w, "WaitingForParameter", &["UntagResource"]);
}

#[test]
fn an_owned_template_gets_no_new_version_and_is_deleted_in_the_end() {
    let w = upgraded_from("template");
    assert_rests(&w, "InSync", &[]);
    w.delete("workers");
    w.wait_gone("workers");
    assert_eq!(w.aws.written(), ["DeleteNodegroup", "DeleteLaunchTemplate"]);
}

#[test]
fn a_replacement_goes_on_with_the_successor_that_it_had() {
    let w = upgraded_from("creating-successor");
    let object = assert_rests(&w, "InSync", &["CreateOrUpdateTags", "DeleteNodegroup"]);
    assert_eq!(object["status"]["atProvider"]["instanceTypes"], json!(["m7g.large"]));
    assert_eq!(w.aws.nodes(object["status"]["externalName"].text()), 5);
}

#[test]
fn a_replacement_for_an_edited_selector_still_waits_for_its_approval() {
    let w = upgraded_from("awaiting-approval");
    assert_rests(&w, "WaitingForApproval", &[]);
    w.annotate("workers", "paddock.dev/retire", "workers");
    let object = assert_rests(&w, "InSync", &["DeleteNodegroup"]);
    assert_eq!(object["status"]["atProvider"]["subnetIds"], json!(["subnet-a", "subnet-b"]));
}

#[test]
fn a_retirement_ends_with_no_write() {
    let w = upgraded_from("retiring");
    let object = assert_rests(&w, "InSync", &[]);
    assert_eq!(w.aws.groups(), [object["status"]["externalName"].text()]);
}

#[test]
fn a_roll_is_followed_to_its_end() {
    let w = upgraded_from("rolling");
    assert_rests(&w, "InSync", &["ModifyLaunchTemplate", "DeleteLaunchTemplateVersions"]);
}

#[test]
fn what_had_stalled_stays_stalled() {
    for (state, reason) in
        [("stalled-roll", "UpdateFailed"), ("stalled-config", "UpdateFailed"), ("stalled-create", "CreateFailed")]
    {
        let w = upgraded_from(state);
        assert_rests(&w, reason, &[]);
        if state == "stalled-create" {
            w.edit("workers", "forProvider: {subnetIds: [subnet-b]}");
            assert_rests(&w, "InSync", &["DeleteNodegroup", "CreateNodegroup"]);
        }
    }
}

#[test]
fn a_deletion_is_finished() {
    let w = upgraded_from("deleting");
    w.wait_gone("workers");
    assert_eq!(w.aws.written(), ["DeleteLaunchTemplate"]);
    assert!(w.aws.groups().is_empty());
}
