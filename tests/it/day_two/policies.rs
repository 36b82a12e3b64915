//! The upgrade policies beside a person, an age, a written value, and an EKS that lacks the release.

use std::time::Duration;

use jiff::Timestamp;

use crate::support::*;

const X86: &str = "AL2023_x86_64_STANDARD";
const WINDOWS: &str = "WINDOWS_CORE_2022_x86_64";
const R0: &str = "1.33.0-20250704";
const R1: &str = "1.33.5-20261101";
const R2: &str = "1.33.5-20261114";
const DAY: Duration = Duration::from_hours(24);
const RETRY: &str = "paddock.dev/reconcile-requested-at";

fn wait_runs(w: &World, field: &str, value: &str) {
    w.wait_for("workers", |it| is_synced(it) && it["status"]["atProvider"][field] == value);
}

fn releases_sent(w: &World) -> Vec<Value> {
    w.aws.requests("UpdateNodegroupVersion").iter().map(|roll| roll["releaseVersion"].clone()).collect()
}

fn days_until_next(group: &Value) -> i64 {
    let next: Timestamp = group["status"]["upgrade"]["nextAt"].text().parse().unwrap();
    assert_contains(message(group), &[&format!("{next:.0}")]);
    (next.duration_since(Timestamp::now()).as_hours() + 12) / 24
}

#[test]
fn a_group_that_is_lowered_for_a_rollback_stays_until_the_control_plane_is_upgraded_again() {
    let w = World::start();
    w.settled("workers", "upgrade: {version: FollowCluster, release: Latest}");
    w.aws.start_roll("workers", "{version: '1.32', releaseVersion: 1.32.0-20250101}").unwrap();
    w.wait_says("workers", "Drifted", "someone has lowered prod:workers from 1.33");
    w.assert_quiet();
    w.wipe_status("workers");
    w.wait_says("workers", "Drifted", "may have lowered it");
    w.assert_quiet();
    assert!(w.aws.writes().is_empty());

    w.aws.patch_cluster(CLUSTER, "version: '1.32'");
    w.wait_for("workers", |it| it["status"]["upgrade"]["clusterVersion"] == "1.32");
    w.aws.patch_cluster(CLUSTER, "version: '1.33'");
    wait_runs(&w, "version", "1.33");
}

#[test]
fn a_lowered_release_stays_until_there_is_a_newer_one_or_a_pass_is_requested() {
    let w = World::start();
    w.settled("workers", "upgrade: {release: Latest}");
    w.aws.recommend(X86, "1.33", R1, DAY);
    wait_runs(&w, "releaseVersion", R1);
    let lower = || {
        w.aws.start_roll("workers", json!({"releaseVersion": R0})).unwrap();
        w.wait_says("workers", "Drifted", "someone has lowered");
        w.assert_quiet();
    };
    lower();
    w.wipe_status("workers");
    w.wait_says("workers", "Drifted", "someone has lowered");
    w.annotate("workers", RETRY, "now");
    wait_runs(&w, "releaseVersion", R1);
    lower();
    w.aws.recommend(X86, "1.33", R2, DAY);
    wait_runs(&w, "releaseVersion", R2);
    assert_eq!(releases_sent(&w), [R1, R1, R2]);
}

#[test]
fn min_version_age_delays_following_and_shows_until_when() {
    let w = World::start();
    w.settled("workers", "upgrade: {version: FollowCluster, minVersionAge: 7d}");
    w.aws.patch_cluster(CLUSTER, "version: '1.34'");
    assert_eq!(days_until_next(&w.wait_says("workers", "WaitingForWindow", "minVersionAge")), 7);
    w.assert_quiet();
    w.edit("workers", "upgrade: {minVersionAge: 1s}");
    wait_runs(&w, "version", "1.34");
}

#[test]
fn a_release_that_has_waited_out_its_age_is_taken_though_a_newer_one_appears() {
    let w = World::start();
    let start = (Timestamp::now() + DAY / 2).strftime("%H:%M").to_string();
    let windows = json!([{"start": start, "duration": "1h"}]);
    w.settled("workers", json!({"upgrade": {"release": "Latest", "minReleaseAge": "3d", "windows": windows}}));
    w.aws.recommend(X86, "1.33", R1, DAY * 4);
    w.wait_says("workers", "WaitingForWindow", R1);
    w.aws.recommend(X86, "1.33", R2, Duration::ZERO);
    w.wait_for("workers", |it| it["status"]["upgrade"]["latestRelease"] == R2);
    w.edit("workers", "upgrade: {windows: null}");
    wait_runs(&w, "releaseVersion", R1);
    assert_eq!(days_until_next(&w.wait_says("workers", "InSync", "waits for upgrade.minReleaseAge")), 3);
    assert_eq!(releases_sent(&w), [R1]);
}

#[test]
fn follow_cluster_beside_a_written_version_or_release_says_why_it_does_not_follow() {
    let w = World::start();
    w.settled("written", "{upgrade: {version: FollowCluster}, forProvider: {version: '1.33'}}");
    w.settled("pinned", json!({"upgrade": {"version": "FollowCluster"}, "forProvider": {"releaseVersion": R0}}));
    w.aws.patch_cluster(CLUSTER, "version: '1.34'");
    w.wait_says("written", "InSync", "FollowCluster does nothing while forProvider.version is written");
    w.wait_says("pinned", "InvalidSpec", "cannot follow its cluster to 1.34");
    assert!(w.aws.writes().is_empty());

    w.edit("pinned", "forProvider: {releaseVersion: 1.34.1-20261101}");
    assert_eq!(w.wait_synced("pinned")["status"]["atProvider"]["version"], "1.34");
}

#[test]
fn a_recommended_release_that_eks_refuses_is_tried_once_without() {
    let w = World::start();
    w.settled("workers", "upgrade: {release: Latest}");
    w.aws.recommend(X86, "1.33", R1, DAY);
    w.aws.announce(X86, "1.33", R2, Duration::ZERO);
    wait_runs(&w, "releaseVersion", R1);
    w.wait_says("workers", "InSync", &format!("EKS has refused the release {R2}"));
    w.wipe_status("workers");
    w.wait_says("workers", "InSync", "EKS has refused");
    w.assert_quiet();
    assert_eq!(releases_sent(&w), [json!(R2), Value::Null, json!(R2)]);
}

#[test]
fn a_written_release_that_eks_refuses_is_never_left_out() {
    let w = World::start();
    w.settled("workers", "upgrade: {release: Latest}");
    w.edit("workers", json!({"forProvider": {"releaseVersion": R0}}));
    w.wait_synced("workers");
    w.aws.announce(X86, "1.33", R1, DAY);
    w.edit("workers", json!({"forProvider": {"releaseVersion": R1}}));
    w.wait_reason("workers", "Rejected");
    w.assert_quiet();
    assert_eq!(releases_sent(&w), [R1]);
}

fn windows_release(days_ago: u32) -> String {
    (Timestamp::now() - DAY * days_ago).strftime("1.33-%Y.%m.%d").to_string()
}

#[test]
fn latest_follows_windows() {
    let w = World::start();
    w.settled("workers", json!({"upgrade": {"release": "Latest"}, "forProvider": {"amiType": WINDOWS}}));
    w.aws.recommend(WINDOWS, "1.33", &windows_release(1), DAY);
    wait_runs(&w, "releaseVersion", &windows_release(1));
}

#[test]
fn a_roll_and_a_successor_keep_a_windows_release_only_while_aws_has_it() {
    for (age, is_kept) in [(30, true), (150, false)] {
        let w = World::start();
        let (own, newest) = (windows_release(age), windows_release(1));
        w.aws.recommend(WINDOWS, "1.33", &own, DAY * age);
        let template = json!({"data": {"metadataOptions": {"httpPutResponseHopLimit": 1}}});
        for name in ["rolled", "replaced"] {
            w.settled(name, json!({"replacementPolicy": "CreateBeforeDelete", "forProvider": {"amiType": WINDOWS, "launchTemplate": template}}));
        }
        w.aws.recommend(WINDOWS, "1.33", &newest, DAY);
        w.assert_quiet();
        w.edit("rolled", "forProvider: {launchTemplate: {data: {metadataOptions: {httpPutResponseHopLimit: 2}}}}");
        w.edit("replaced", "forProvider: {capacityType: SPOT}");
        for name in ["rolled", "replaced"] {
            assert_eq!(
                w.wait_synced(name)["status"]["atProvider"]["releaseVersion"],
                *if is_kept { &own } else { &newest }
            );
        }
        assert!(w.aws.writes().iter().all(Call::took_effect));
    }
}

#[test]
fn a_capacity_block_is_rolled_only_while_it_has_no_nodes() {
    let w = World::start();
    let data = "{InstanceType: p5.48xlarge, InstanceMarketOptions: {MarketType: capacity-block}, \
                CapacityReservationSpecification: {CapacityReservationTarget: {CapacityReservationId: cr-1}}}";
    w.aws.add_template("block", data);
    let group =
        "{capacityType: CAPACITY_BLOCK, launchTemplate: {name: block}, scalingConfig: {minSize: 0, desiredSize: 1}}";
    w.settled("workers", json!({"upgrade": {"version": "FollowCluster"}, "forProvider": group.value()}));
    w.aws.patch_cluster(CLUSTER, "version: '1.34'");
    w.wait_says("workers", "Drifted", "scale it to 0");
    assert!(w.aws.writes().is_empty());
    w.edit("workers", "forProvider: {scalingConfig: {desiredSize: 0}}");
    wait_runs(&w, "version", "1.34");
}
