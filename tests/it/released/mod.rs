//! What a release stored, in Kubernetes and in AWS, is taken up by this build with no write but new hints.

mod record;
mod starting;

use std::{fs, path::PathBuf};

use crate::booting::warnings;
use crate::support::*;
use crate::template_life::{running, with_data};

const RELEASE: &str = "c13e14b";
/// The release allowed `CreateTags` only as part of a creation.
const NOT_IN_RELEASED_POLICY: [&str; 3] =
    ["CreateTags", "DescribeInstanceTypeOfferings", "TerminateInstanceInAutoScalingGroup"];
/// A group that asks for autoscaler hints gets those that the release did not have.
const HINTS: &str = "CreateOrUpdateTags";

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
    for operation in NOT_IN_RELEASED_POLICY {
        w.aws.inject(Fault::deny().on(operation));
    }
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
    let object = assert_rests(&w, "InSync", &[HINTS]);
    assert_eq!(object["status"]["resolved"]["subnetIds"], json!(["subnet-a"]));
    w.aws.take_calls();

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
    let object = assert_rests(&w, "InSync", &[HINTS, HINTS, "DeleteNodegroup"]);
    assert_eq!(object["status"]["atProvider"]["instanceTypes"], json!(["m7g.large"]));
    assert_eq!(w.aws.nodes(object["status"]["externalName"].text()), 5);
}

#[test]
fn a_replacement_for_an_edited_selector_still_waits_for_its_approval() {
    let w = upgraded_from("awaiting-approval");
    assert_rests(&w, "WaitingForApproval", &[HINTS, HINTS]);
    w.aws.take_calls();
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
        assert_rests(&w, reason, if state == "stalled-config" { &[HINTS] } else { &[] });
        if state == "stalled-create" {
            w.edit("workers", "forProvider: {subnetIds: [subnet-b]}");
            assert_rests(&w, "InSync", &["DeleteNodegroup", "CreateNodegroup"]);
        }
    }
}

#[test]
fn content_that_is_now_refused_or_corrected_is_warned_of_and_neither_rolls_nor_stalls() {
    let w = upgraded_from("faulty");
    for is_status_lost in [false, true] {
        for (name, _, words) in record::FAULTY {
            if is_status_lost {
                w.wipe_status(name);
            }
            assert_contains(&warnings(&w.wait_synced(name)), &[words]);
        }
        w.assert_quiet_for(2);
        // Both are hints: the one that misleads, and those that are new.
        assert_eq!(w.aws.written(), ["DeleteTags", "CreateOrUpdateTags"]);
    }

    // All else about such a group goes on, a successor included.
    let before = running(&w, "four-efa").data;
    w.edit("four-efa", "forProvider: {labels: {a: b}}");
    w.wait_synced("four-efa");
    w.edit("four-efa", "{replacementPolicy: CreateBeforeDelete, forProvider: {instanceTypes: [m6i.large]}}");
    let successor = w.wait_synced("four-efa")["status"]["identity"]["nodeGroupName"].text().to_owned();
    assert_eq!((running(&w, &successor).data, w.aws.count("UpdateNodegroupVersion")), (before, 0));

    w.edit("base64", with_data("keyName: ops"));
    w.wait_says("base64", "InvalidSpec", "it is base64");

    assert!(running(&w, "not-ascii").user_data().contains("Göteborg"));
    w.edit("not-ascii", with_data("keyName: ops"));
    w.wait_for("not-ascii", |it| is_synced(it) && !warnings(it).contains("next change"));
    assert_contains(&running(&w, "not-ascii").user_data(), &["Content-Transfer-Encoding: base64"]);
    assert_eq!((w.aws.count("CreateLaunchTemplateVersion"), w.aws.count("UpdateNodegroupVersion")), (1, 1));
}

#[test]
fn a_deletion_is_finished() {
    let w = upgraded_from("deleting");
    w.wait_gone("workers");
    assert_eq!(w.aws.written(), ["DeleteLaunchTemplate"]);
    assert!(w.aws.groups().is_empty());
}
