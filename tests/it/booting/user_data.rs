//! User data is read before it is sent. The formats have their own table tests.

use super::warnings;
use crate::planning::plan;
use crate::support::*;
use crate::template_life::{running, with_data};

const IMAGE: &str = "ami-0123456789abcdef0";
const MIME: &str = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\n\n#!/bin/sh\n--B--\n";

#[test]
fn an_edit_that_no_node_could_read_makes_no_version() {
    let w = World::start();
    w.settled("workers", with_data("userData: echo good"));
    let mime = "Content-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: text/x-shellscript\n#!/bin/sh\n--B--\n";
    w.edit("workers", with_data(json!({"userData": mime})));
    w.wait_says("workers", "InvalidSpec", "userData: line 5");
    w.assert_quiet();
    assert!(w.aws.writes().is_empty());
}

#[test]
fn a_custom_image_that_may_not_join_is_made_with_a_warning_everywhere() {
    let w = World::start();
    let group = node_group("workers", with_data(json!({"imageId": IMAGE, "userData": "echo hello"})));
    let words = ["the nodes may never join", "joinCluster: true"];
    let validated = run_with_input(w.command("paddock").args(["validate", "-"]), group.to_string());
    assert_contains(&[validated.exits(0), &validated.stderr].concat(), &words);
    assert_contains(plan(&w, &[&group]).exits(1), &words);
    w.apply(&group);
    assert_contains(&warnings(&w.wait_synced("workers")), &words);

    w.edit("workers", with_data("joinCluster: true"));
    assert_contains(&warnings(&w.wait_synced("workers")), &["put together for AL2023: write amiFamily"]);
    w.edit("workers", "forProvider: {amiFamily: AL2023}");
    assert_eq!((&*warnings(&w.wait_synced("workers")), w.aws.rolls("workers")), ("", 1));
    let endpoint = w.aws.cluster(CLUSTER)["endpoint"].clone();
    assert_contains(&running(&w, "workers").user_data(), &["kind: NodeConfig", endpoint.text(), "echo hello"]);
}

#[test]
fn a_custom_bottlerocket_image_gets_the_clusters_settings_beside_its_own() {
    let w = World::start();
    let parts = ["[settings.kubernetes]\nmax-pods = 58", "[settings.kernel]\nlockdown = 'integrity'"];
    let mut spec = with_data(json!({"imageId": IMAGE, "joinCluster": true, "userDataParts": parts}));
    spec["forProvider"]["amiFamily"] = "Bottlerocket".into();
    w.settled("workers", spec);

    let settings = json!(running(&w, "workers").user_data().parse::<toml::Table>().unwrap())["settings"].take();
    let kubernetes = &settings["kubernetes"];
    assert_eq!(
        (kubernetes["cluster-name"].text(), &kubernetes["api-server"]),
        (CLUSTER, &w.aws.cluster(CLUSTER)["endpoint"])
    );
    assert_eq!((&kubernetes["max-pods"], settings["kernel"]["lockdown"].text()), (&json!(58), "integrity"));
    w.assert_quiet();
}

#[test]
fn a_size_on_another_familys_device_is_warned_of() {
    let w = World::start();
    let mut spec = with_data("blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 200}}]");
    spec["forProvider"]["amiFamily"] = "Bottlerocket".into();
    assert_contains(&warnings(&w.settled("workers", spec)), &["pods use /dev/xvdb", "data.diskSize"]);
}

#[test]
fn user_data_that_has_run_on_one_family_does_not_pass_for_another() {
    let w = World::start();
    let mut spec = with_data(json!({"userData": "[settings.kubernetes]\nmax-pods = 58"}));
    merge(&mut spec, &"{replacementPolicy: CreateBeforeDelete, forProvider: {amiFamily: Bottlerocket}}".value());
    w.settled("rocket", spec);
    w.settled("linux", with_data(json!({"userData": MIME})));
    for (name, family) in [("rocket", "AL2023"), ("linux", "Bottlerocket")] {
        w.edit(name, json!({"replacementPolicy": "CreateBeforeDelete", "forProvider": {"amiFamily": family}}));
        w.wait_says(name, "InvalidSpec", "written for another AMI family");
    }
    assert!(w.aws.writes().is_empty());
}
