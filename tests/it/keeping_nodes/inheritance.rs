//! A successor loses nothing that the old group had.

use super::*;
use crate::template_life::{running, with_data};

fn plan_of(w: &World) -> Ran {
    let file = w.scratch.write("workers.yaml", w.get("workers").to_string()).unwrap();
    w.paddock(&["plan", "--installation-id", "test", file.to_str().unwrap()])
}

#[test]
fn a_disk_size_and_an_ssh_key_hold_the_move_to_a_template_until_its_data_states_them() {
    let w = World::start();
    w.settled(
        "workers",
        "{replacementPolicy: CreateBeforeDelete, forProvider: {diskSize: 200, remoteAccess: {ec2SshKey: ops}}}",
    );
    w.edit("workers", "forProvider: {diskSize: null, remoteAccess: null, launchTemplate: {data: {metadataOptions: {httpTokens: required}}}}");

    let held = w.wait_reason("workers", "InvalidSpec");
    let advice = ["data diskSize: 200", "keyName: ops"];
    assert_contains(message(&held), &advice);
    let pending: Vec<_> = held["status"]["pendingChanges"].items().iter().map(|it| it["field"].text()).collect();
    assert_eq!(pending, ["launchTemplate", "diskSize", "remoteAccess"]);
    assert_contains(w.wait_event("workers", "InvalidSpec")["note"].text(), &advice);
    assert_contains(&plan_of(&w).stdout, &["- diskSize: 200", "- remoteAccess: key ops", advice[0]]);

    w.edit(
        "workers",
        with_data("{keyName: '', blockDeviceMappings: [{deviceName: /dev/xvdf, ebs: {volumeSize: 200}}]}"),
    );
    assert!(!message(&w.wait_reason("workers", "InvalidSpec")).contains("keyName"));
    assert!(w.aws.writes().is_empty());

    w.edit("workers", with_data("blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 200}}]"));
    let data = running(&w, survivor(&w)["nodegroupName"].text()).data;
    assert!(data["KeyName"].is_null() && data["BlockDeviceMapping"][0]["Ebs"]["VolumeSize"] == "200", "{data}");
}

#[test]
fn so_do_those_of_a_template_that_is_left_and_a_named_template_that_lacks_the_disk() {
    let w = World::start();
    w.aws.add_template(
        "terraform",
        "{KeyName: ops, BlockDeviceMapping: [{DeviceName: /dev/xvdb, Ebs: {VolumeSize: '90'}}]}",
    );
    w.aws.add_template("bare", "{}");
    let replaces = |name: &str, spec: &str| {
        w.settled(name, format!("{{replacementPolicy: CreateBeforeDelete, forProvider: {spec}}}"))
    };
    replaces("leaves", "{amiFamily: Bottlerocket, launchTemplate: {name: terraform}}");
    replaces("enters", "{diskSize: 70}");

    w.edit("leaves", "forProvider: {launchTemplate: {name: null, data: {monitoring: {enabled: true}}}}");
    w.edit("enters", "forProvider: {diskSize: null, launchTemplate: {name: bare}}");
    assert_contains(message(&w.wait_reason("leaves", "InvalidSpec")), &["data diskSize: 90", "keyName: ops"]);
    assert_contains(message(&w.wait_reason("enters", "InvalidSpec")), &["give the launch template", "volumeSize: 70"]);
    assert!(w.aws.writes().is_empty());
}

#[test]
fn others_tags_reach_the_successor_even_if_they_are_set_during_the_wait_and_stay_theirs() {
    let w = World::start();
    let name = awaiting_approval(&w, 2);
    w.aws.edit_scaling_group_tags("workers", |tags| tags.insert("cost".into(), ("42".into(), true)));
    w.aws.patch_group("workers", "tags: {theirs: x}");
    w.annotate("workers", RETIRE, "workers");

    assert_eq!(survivor(&w)["tags"]["theirs"], "x");
    w.assert_quiet();
    let tags = w.aws.scaling_group_tags(&name);
    assert_eq!((&tags["cost"], &tags["eks:nodegroup-name"].0), (&("42".into(), true), &name));
    assert_contains(w.wait_event("workers", "CreateOrUpdateTags")["note"].text(), &["autoScalingGroupTags[cost]"]);
}

#[test]
fn a_key_that_was_taken_out_is_anyones_again_while_a_roll_waits() {
    let w = World::start();
    let ours = "{version: '1.32', labels: {team: data}, taints: [{key: team, effect: NoSchedule}], tags: {team: data}, autoScalingGroupTags: [{key: team}]}";
    w.settled("workers", json!({"forProvider": ours.value()}));
    w.edit("workers", closed_window());
    w.edit(
        "workers",
        "forProvider: {version: '1.33', labels: null, taints: null, tags: null, autoScalingGroupTags: null}",
    );
    w.wait_calls("DeleteTags", 1);
    w.wait_reason("workers", "WaitingForWindow");
    w.wait_polls(2);

    w.aws.patch_group(
        "workers",
        "{labels: {team: hand}, taints: [{key: team, effect: NO_SCHEDULE}], tags: {team: hand}}",
    );
    w.aws.edit_scaling_group_tags("workers", |tags| tags.insert("team".into(), ("hand".into(), false)));
    w.assert_quiet();
}

#[test]
fn the_version_of_a_failed_roll_that_was_undone_is_kept_until_a_roll_succeeds() {
    let w = World::start();
    w.settled("workers", with_data("keyName: first"));
    w.aws.fail(Failure::new(Phase::Roll, "PodEvictionFailure").always());
    w.edit("workers", with_data("keyName: second"));
    w.wait_reason("workers", "UpdateFailed");
    let versions = || Vec::from_iter(w.aws.templates().remove(0).versions.into_keys());

    w.edit("workers", with_data("keyName: first"));
    for _ in ["as it is", "with status lost"] {
        let said = w.wait_for("workers", |it| {
            is_synced(it) && message(it).contains("version 2 of the launch template is kept")
        });
        assert_contains(message(&said), &["some nodes may still run"]);
        w.assert_quiet();
        assert_eq!(versions(), [1, 2]);
        w.wipe_status("workers");
    }
    assert!(
        w.events("workers").iter().any(|it| it["type"] == "Warning" && it["note"].text().contains("may still run"))
    );

    w.aws.clear_failures();
    w.edit("workers", with_data("keyName: third"));
    w.wait_until("both older versions to go", || versions() == [3]);
    assert_eq!(message(&w.wait_synced("workers")), "AWS matches the spec");
}

#[test]
fn a_family_whose_pods_use_another_device_holds_until_that_has_a_size() {
    let w = World::start();
    let mut spec = with_data("blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 200}}]");
    spec["replacementPolicy"] = "CreateBeforeDelete".into();
    w.settled("workers", spec);

    w.edit("workers", "forProvider: {amiFamily: Bottlerocket}");
    assert_contains(message(&w.wait_reason("workers", "InvalidSpec")), &["data diskSize: 200", "200"]);
    assert_eq!(w.aws.written(), [""; 0]);

    w.edit("workers", with_data("blockDeviceMappings: [{deviceName: /dev/xvdb, ebs: {volumeSize: 200}}]"));
    assert_ne!(w.wait_synced("workers")["status"]["externalName"], "prod:workers");
}

#[test]
fn the_sources_of_ssh_are_named_with_the_key_that_would_be_lost() {
    let w = World::start();
    w.settled("workers", "forProvider: {remoteAccess: {ec2SshKey: ops, sourceSecurityGroupIds: [sg-bastion]}}");
    w.edit(
        "workers",
        "{replacementPolicy: CreateBeforeDelete, forProvider: {remoteAccess: null, launchTemplate: {data: {monitoring: {enabled: true}}}}}",
    );
    let held = w.wait_reason("workers", "InvalidSpec");
    assert_contains(&held["status"]["pendingChanges"].to_string(), &["key ops open to sg-bastion"]);
}

#[test]
fn a_role_that_may_not_read_auto_scaling_tags_still_replaces_and_is_warned() {
    let w = World::start();
    w.aws.inject(Fault::deny().on("autoscaling"));
    w.settled("workers", "replacementPolicy: CreateBeforeDelete");
    w.edit("workers", TO_ARM);
    assert_ne!(w.wait_synced("workers")["status"]["externalName"], "prod:workers");
    assert_contains(w.wait_event("workers", "AccessDenied")["note"].text(), &["Auto Scaling tags"]);
}
