//! Policies that follow the control plane and AWS's recommended release.

use std::time::Duration;

use super::version;
use crate::support::*;

const X86: &str = "AL2023_x86_64_STANDARD";
const FOLLOWS: &str = "upgrade: {version: FollowCluster}";
const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);

fn wait_release(w: &World, name: &str, release: &str) {
    w.wait_for(name, |it| is_synced(it) && it["status"]["atProvider"]["releaseVersion"] == release);
}

#[test]
fn only_a_following_group_rolls_and_only_once_the_cluster_is_active() {
    let w = World::start();
    w.settled("follower", FOLLOWS);
    w.settled("stayer", "");
    w.settled("pinned", "{upgrade: {version: FollowCluster}, forProvider: {version: '1.33'}}");
    w.aws.patch_cluster("prod", "{version: '1.34', status: UPDATING}");
    w.wait_reason("follower", "WaitingForCluster");
    assert!(w.aws.writes().is_empty());

    w.aws.patch_cluster("prod", "status: ACTIVE");
    w.wait_synced("follower");
    w.aws.patch_cluster("prod", "version: '1.33'");
    w.assert_quiet();
    assert_eq!(["follower", "stayer", "pinned"].map(|name| version(&w, name)), ["1.34", "1.33", "1.33"]);
}

#[test]
fn latest_follows_each_family_forwards_and_never_back() {
    let w = World::start();
    let families = [
        ("al2023", X86, "1.32", "1.32.9-20251001", "1.32.8-20251101"),
        ("al2", "AL2_ARM_64", "1.32", "1.32.10-20251001", "1.32.9-20251001"),
        ("rocket", "BOTTLEROCKET_x86_64_NVIDIA", "1.33", "1.100.0-0a0a0a0a", "1.99.0-ffffffff"),
    ];
    for (name, ami_type, version, newer, _) in families {
        let instance_type = if ami_type.contains("ARM") { "m7g.large" } else { "g5.xlarge" };
        let wanted = json!({"amiType": ami_type, "version": version, "instanceTypes": [instance_type]});
        w.settled(name, json!({"upgrade": {"release": "Latest"}, "forProvider": wanted}));
        w.aws.recommend(ami_type, version, newer, WEEK);
        wait_release(&w, name, newer);
    }
    for (_, ami_type, version, _, older) in families {
        w.aws.recommend(ami_type, version, older, WEEK);
    }
    w.assert_quiet();
    assert_eq!(families.map(|(name, ..)| w.aws.rolls(name)), [1, 1, 1]);
}

#[test]
fn a_release_is_taken_once_it_is_old_enough() {
    let w = World::start();
    w.settled("workers", "upgrade: {version: FollowCluster, release: Latest, minReleaseAge: 72h}");
    w.aws.recommend(X86, "1.33", "1.33.5-20251001", Duration::from_secs(3600));
    w.assert_quiet();
    w.aws.recommend(X86, "1.33", "1.33.5-20251001", WEEK);
    wait_release(&w, "workers", "1.33.5-20251001");

    w.aws.recommend(X86, "1.34", "1.34.1-20251101", Duration::from_secs(3600));
    w.aws.patch_cluster("prod", "version: '1.34'");
    assert_contains(message(&w.wait_reason("workers", "WaitingForWindow")), &["1.34.1-20251101", "minReleaseAge"]);
    w.aws.recommend(X86, "1.34", "1.34.1-20251101", WEEK);
    wait_release(&w, "workers", "1.34.1-20251101");
    assert_eq!(w.aws.rolls("workers"), 2);
}

#[test]
fn an_al2_group_asked_for_1_33_is_told_to_change_family_and_how() {
    let w = World::start();
    w.settled("workers", "forProvider: {amiFamily: AL2, version: '1.32'}");
    w.edit("workers", "forProvider: {amiFamily: null, version: '1.33'}");
    assert_contains(
        message(&w.wait_reason("workers", "InvalidSpec")),
        &["amiFamily: AL2023", "replacementPolicy: CreateBeforeDelete"],
    );
    assert!(w.aws.writes().is_empty());

    w.edit("workers", "{replacementPolicy: CreateBeforeDelete, forProvider: {amiFamily: AL2023}}");
    let live = &w.wait_synced("workers")["status"]["atProvider"];
    assert_eq!((live["amiType"].text(), live["version"].text()), (X86, "1.33"));
    assert_eq!(w.aws.written(), ["CreateNodegroup", "DeleteNodegroup"]);
}

#[test]
fn groups_that_share_a_cluster_and_a_release_share_their_lookups() {
    let w = World::setup().flag("--poll-interval", "1s").start();
    for index in 0..8 {
        w.create(&format!("workers-{index}"), "upgrade: {version: FollowCluster, release: Latest}");
    }
    for index in 0..8 {
        w.wait_synced(&format!("workers-{index}"));
    }
    w.aws.take_calls();
    w.wait_polls(3);

    let calls = w.aws.take_calls();
    let seconds = calls[calls.len() - 1].at.duration_since(calls[0].at).as_secs_f64();
    for shared in ["DescribeCluster", "GetParameter"] {
        let count = calls.iter().filter(|call| call.operation == shared).count();
        assert!(count >= 1 && count as f64 <= seconds * 1.25 + 1.0, "{count} of {shared} in {seconds} s");
    }
}
