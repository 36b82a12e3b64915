//! Every group says how far it is behind, and what it has run.

use super::*;

#[test]
fn a_group_with_no_policy_says_what_it_lacks_and_since_when() {
    let w = World::start();
    w.settled("workers", "");
    w.wait_for("workers", |it| it["status"]["upgrade"] == json!({"clusterVersion": "1.33", "latestRelease": R0}));

    w.aws.recommend(X86, "1.33", R1, Duration::from_hours(24 * 120));
    w.aws.patch_cluster(CLUSTER, "version: '1.34'");
    let group =
        w.wait_says("workers", "InSync", &format!("behind the control plane's version 1.34 and the release {R1}"));
    let since: Timestamp = group["status"]["upgrade"]["behindSince"].text().parse().unwrap();
    assert_eq!(Timestamp::now().duration_since(since).as_hours() / 24, 120);
    w.assert_quiet();

    w.edit("workers", "forProvider: {version: '1.34'}");
    let group =
        w.wait_for("workers", |it| is_synced(it) && it["status"]["upgrade"]["latestRelease"] == "1.34.0-20250704");
    assert!(group["status"]["upgrade"]["behindSince"].is_null());
    let history = group["status"]["history"].items().iter().map(|it| (it["version"].text(), it["outcome"].text()));
    assert_eq!(history.collect::<Vec<_>>(), [("1.34", "Succeeded"), ("1.33", "Initial")]);
}

#[test]
fn these_lookups_are_shared_and_made_every_ten_polls_and_may_be_denied() {
    let w = World::start();
    w.aws.inject(Fault::deny().on("GetParameter"));
    (0..4).for_each(|number| drop(w.settled(&format!("workers-{number}"), "")));
    w.wait_polls(25);
    let calls = w.aws.take_calls();
    for operation in ["DescribeCluster", "GetParameter"] {
        let times: Vec<_> = calls.iter().filter(|call| call.operation == operation).map(|call| call.at).collect();
        assert!(times.len() > 1 && times.windows(2).all(|pair| pair[1] >= pair[0] + POLL_INTERVAL * 10), "{times:?}");
    }
    assert_eq!(w.wait_synced("workers-0")["status"]["upgrade"], json!({"clusterVersion": "1.33"}));
}

#[test]
fn a_group_that_is_newer_than_its_control_plane_says_so() {
    let w = World::start();
    w.settled("workers", "");
    w.aws.patch_cluster(CLUSTER, "version: '1.32'");
    w.wait_says("workers", "Drifted", "newer than its control plane at 1.32");
    w.edit("workers", "forProvider: {version: '1.32'}");
    w.wait_synced("workers");
}
