//! Changes that roll nodes: each happens once, and only when the spec asks.

use super::unhurried_world;
use crate::support::*;

const ROLL: &str = "UpdateNodegroupVersion";

fn only_roll(w: &World) -> Value {
    assert_eq!(w.aws.written(), [ROLL]);
    w.aws.requests(ROLL).remove(0)
}

#[test]
fn a_template_alias_is_quiet_until_it_moves_and_then_rolls_once() {
    let w = World::start();
    w.aws.add_template("nodes", "{}");
    w.settled("latest", "forProvider: {launchTemplate: {name: nodes, version: $Latest}}");
    w.settled("default", "forProvider: {launchTemplate: {name: nodes, version: $Default}}");
    w.assert_quiet();
    let release = w.aws.group("latest")["releaseVersion"].clone();
    w.aws.recommend("AL2023_x86_64_STANDARD", "1.33", "1.33.5-20251001", std::time::Duration::ZERO);

    w.aws.add_template_version("nodes", "KeyName: ops");
    w.wait_for("latest", |it| it["status"]["atProvider"]["launchTemplate"]["version"] == "2" && is_synced(it));
    assert_eq!(only_roll(&w)["releaseVersion"], release, "the release stays");

    w.aws.edit_template("nodes", |template| template.default_version = 2);
    w.wait_for("default", |it| it["status"]["atProvider"]["launchTemplate"]["version"] == "2" && is_synced(it));
    w.assert_quiet();
    assert_eq!((w.aws.rolls("latest"), w.aws.rolls("default")), (1, 1));
}

#[test]
fn a_custom_image_is_made_and_rolled_by_its_template_alone() {
    let w = World::start();
    w.aws.add_template("nodes", "ImageId: ami-0001");
    w.aws.add_template_version("nodes", "ImageId: ami-0002");
    w.create("workers", "forProvider: {instanceTypes: [m5.large], launchTemplate: {name: nodes, version: 1}}");
    w.wait_synced("workers");
    let create = w.aws.requests("CreateNodegroup").remove(0);
    assert!(["amiType", "version", "releaseVersion"].iter().all(|field| create[field].is_null()), "{create}");
    w.aws.take_calls();

    w.edit("workers", "forProvider: {launchTemplate: {version: 2}}");
    assert_eq!(w.wait_synced("workers")["status"]["atProvider"]["releaseVersion"], "ami-0002");
    let roll = only_roll(&w);
    assert_eq!(roll["launchTemplate"]["version"], "2");
    assert!(roll["version"].is_null() && roll["releaseVersion"].is_null(), "{roll}");
    w.assert_quiet();
}

#[test]
fn a_custom_image_is_asked_for_a_new_template_version_rather_than_moved() {
    let w = World::start();
    w.aws.add_template("nodes", "ImageId: ami-0001");
    w.settled("workers", "forProvider: {launchTemplate: {name: nodes}}");
    w.aws.patch_cluster("prod", "version: '1.34'");
    for edit in ["forProvider: {version: '1.34'}", "{forProvider: {version: null}, upgrade: {version: FollowCluster}}"]
    {
        w.edit("workers", edit);
        assert_contains(
            message(&w.wait_reason("workers", "InvalidSpec")),
            &["custom image", "new launch template version"],
        );
    }
    assert!(w.aws.writes().is_empty());
}

#[test]
fn a_version_three_minors_up_is_one_roll_with_no_stale_release() {
    let w = World::start();
    w.settled("workers", "forProvider: {version: '1.30'}");
    let hold = w.aws.hold(Phase::Roll);
    w.edit("workers", "forProvider: {version: '1.33'}");

    let rolling = w.wait_for("workers", |it| it["status"]["atProvider"]["status"] == "UPDATING");
    assert!(is_true(&rolling, "Ready") && !is_true(&rolling, "Synced"));
    assert_eq!(rolling["status"]["update"]["id"], w.aws.updates("workers")[0]["id"]);
    assert_eq!(
        rolling["status"]["pendingChanges"],
        json!([{"field": "version", "from": "1.30", "to": "1.33", "effect": "RollsNodes"}])
    );

    hold.release();
    assert!(w.wait_synced("workers")["status"]["update"].is_null());
    let roll = only_roll(&w);
    assert!(roll["version"] == "1.33" && roll["releaseVersion"].is_null() && roll["force"] != true, "{roll}");
    w.assert_quiet();
}

#[test]
fn a_lower_version_is_refused_by_eks_once() {
    let w = unhurried_world();
    w.settled("workers", "");
    w.edit("workers", "forProvider: {version: '1.31'}");
    assert_contains(message(&w.wait_reason("workers", "Rejected")), &["should be equal to Cluster kubernetes version"]);
    w.assert_quiet();
    only_roll(&w);
}

#[test]
fn a_release_of_the_next_minor_needs_its_version_in_the_same_call() {
    let w = unhurried_world();
    w.settled("workers", "forProvider: {version: '1.32'}");
    w.edit("workers", "forProvider: {version: null, releaseVersion: 1.33.0-20250704}");
    w.wait_says("workers", "InvalidSpec", "is for Kubernetes 1.33, and the group is to run 1.32");
    assert!(w.aws.writes().is_empty());

    w.edit("workers", "forProvider: {version: '1.33', forceUpdateVersion: true}");
    w.wait_synced("workers");
    let roll = only_roll(&w);
    assert!(
        roll["version"] == "1.33" && roll["releaseVersion"] == "1.33.0-20250704" && roll["force"] == true,
        "{roll}"
    );
}

#[test]
fn no_kubernetes_version_is_read_from_a_release() {
    let w = World::start();
    w.aws.add_cluster("old", "1.24");
    w.settled("rocket", "forProvider: {amiType: BOTTLEROCKET_x86_64}");
    w.settled("windows", "forProvider: {clusterName: old, amiType: WINDOWS_CORE_2022_x86_64}");
    let recent = jiff::Timestamp::now().strftime("1.24-%Y.%m.%d").to_string();
    for (name, release, version) in [("rocket", "1.47.0-abcdef12", "1.33"), ("windows", &recent, "1.24")] {
        w.edit(name, json!({"forProvider": {"releaseVersion": release}}));
        assert_eq!(w.wait_synced(name)["status"]["atProvider"]["releaseVersion"], release);
        assert_eq!(only_roll(&w)["version"], version);
        w.aws.take_calls();
    }
}

#[test]
fn a_version_above_the_control_plane_waits_for_it() {
    let w = World::start();
    w.settled("workers", "");
    w.edit("workers", "forProvider: {version: '1.34', labels: {team: data}}");
    assert_contains(message(&w.wait_reason("workers", "WaitingForCluster")), &["1.34", "1.33"]);
    assert_eq!(w.aws.written(), ["UpdateNodegroupConfig"]);

    w.aws.patch_cluster("prod", "version: '1.34'");
    assert_eq!(w.wait_synced("workers")["status"]["atProvider"]["version"], "1.34");
}

#[test]
fn a_deleted_template_is_named_and_holds_up_neither_scaling_nor_deletion() {
    let w = World::start();
    w.aws.add_template("nodes", "{}");
    w.settled("workers", "forProvider: {launchTemplate: {name: nodes, version: $Latest}}");
    w.aws.remove_template("nodes");
    w.wait_for("workers", |it| !is_true(it, "Synced") && message(it).contains("nodes"));

    w.edit("workers", "forProvider: {scalingConfig: {maxSize: 8}}");
    w.wait_for("workers", |it| it["status"]["atProvider"]["scalingConfig"]["maxSize"] == 8);
    w.delete("workers");
    w.wait_gone("workers");
    assert_eq!(w.aws.written(), ["UpdateNodegroupConfig", "DeleteNodegroup"]);
}

#[test]
fn someone_elses_update_is_waited_for_and_then_the_cheap_change_goes_first() {
    let w = World::start();
    w.settled("workers", "forProvider: {version: '1.32'}");
    let hold = w.aws.hold(Phase::Config);
    w.aws.start_config_update("workers", "labels: {addOrUpdateLabels: {theirs: x}}").unwrap();
    w.edit("workers", "forProvider: {version: '1.33', scalingConfig: {maxSize: 5}}");
    w.wait_reason("workers", "Updating");
    w.assert_quiet();
    assert!(w.aws.writes().is_empty());

    hold.release();
    w.wait_synced("workers");
    assert_eq!(w.aws.written(), ["UpdateNodegroupConfig", ROLL]);
}

#[test]
fn a_busy_answer_is_asked_again_after_growing_pauses() {
    let w = World::start();
    w.settled("workers", "");
    let busy = Fault::error(
        409,
        "ResourceInUseException",
        "Nodegroup cannot be updated as it is currently not in Active State",
    );
    w.aws.inject(busy.on("UpdateNodegroupConfig").times(5));
    w.edit("workers", "forProvider: {labels: {team: data}}");
    w.wait_synced("workers");

    let calls = w.aws.calls_to("UpdateNodegroupConfig");
    assert_eq!(calls.len(), 6);
    // 2 + 4 + 8 + 16 + 32 seconds, at 60 times the speed.
    assert!(calls[5].at.duration_since(calls[0].at).as_millis() >= 1000);
}

#[test]
fn a_roll_that_succeeds_and_leaves_a_difference_is_not_sent_again() {
    let w = World::start();
    w.settled("workers", "");
    let stuck = |reply: &mut Value| reply["nodegroup"]["releaseVersion"] = "1.33.0-20250704".into();
    w.aws.inject(Fault::rewrite(stuck).on("DescribeNodegroup"));
    w.edit("workers", "forProvider: {releaseVersion: 1.33.1-20250801}");

    assert_contains(message(&w.wait_reason("workers", "UpdateFailed")), &["left a difference", "releaseVersion"]);
    w.assert_quiet();
    only_roll(&w);
}
