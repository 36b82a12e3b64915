//! Makes the fixtures with a released binary:
//! `PADDOCK_RECORD=<commit>=<path of its binary> cargo test --test it released::record -- --ignored`.
//! A fixture that exists is kept.

use std::{env, fs};

use paddock_dev::sim::Hold;

use super::{fixture_path, namespace};
use crate::pinning::target;
use crate::support::*;

const RICH: &str = "
replacementPolicy: CreateBeforeDelete
desiredSizePolicy: OnChange
autoscalerHints: true
parameters:
  - {name: max, valueFrom: {configMapKeyRef: {name: sizes, key: max}}, default: 1}
  - {name: team, valueFrom: {configMapKeyRef: {name: sizes, key: team}}, default: data}
forProvider:
  nodeRoleArn: null
  nodeRoleArnRef: {name: role}
  subnetIds: null
  subnetIdSelector: {matchLabels: {tier: private}, matchExpressions: [{key: tier, operator: Exists}]}
  instanceTypes: [m5.large]
  scalingConfig: {maxSize: $(max), desiredSize: 2}
  labels: {team: $(team)}
  taints: [{key: team, value: data, effect: NoExecute}]
  tags: {team: data}
  autoScalingGroupTags: [{key: cost, value: '1'}]
  updateConfig: {maxUnavailable: 2}
  nodeRepairConfig: {enabled: true}
  warmPoolConfig: {enabled: true, minSize: 1}";

const WITH_TEMPLATE: &str = "
replacementPolicy: CreateBeforeDelete
forProvider:
  launchTemplate:
    data:
      userData: echo hello
      securityGroupIdSelector: {matchLabels: {tier: private}}
      blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 50}}]";

const TO_ARM: &str = "forProvider: {instanceTypes: [m7g.large]}";

/// Groups whose `forProvider` the first release took, and that are now refused, corrected or warned of, in these words.
pub const FAULTY: [(&str, &str, &str); 9] = [
    (
        "no-blank-line",
        r#"launchTemplate: {data: {userData: "Content-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: text/x-shellscript\n#!/bin/sh\n--B--\n"}}"#,
        "the version that exists stays",
    ),
    (
        "leading-blank-line",
        r#"launchTemplate: {data: {userData: "\nContent-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: text/x-shellscript\n\n#!/bin/sh\n--B--\n"}}"#,
        "would differ in userData; that takes effect with the next change",
    ),
    ("base64", "launchTemplate: {data: {userData: IyEvYmluL2Jhc2gKZWNobyBoZWxsbwo=}}", "the version that exists stays"),
    (
        "not-ascii",
        "launchTemplate: {data: {userData: echo Göteborg →, tags: {cost: '1'}}}",
        "userData; that takes effect with the next change",
    ),
    (
        "bootstrap",
        "launchTemplate: {data: {imageId: ami-0123456789abcdef0, userData: /etc/eks/bootstrap.sh prod}}",
        "bootstrap.sh does not work on AL2023",
    ),
    (
        "four-efa",
        "launchTemplate: {data: {networkInterfaces: [{interfaceType: efa}, {interfaceType: efa}, {interfaceType: efa}, {interfaceType: efa}]}}",
        "two are at deviceIndex 0",
    ),
    (
        "metadata-tags",
        "{nodeRepairConfig: {enabled: false}, launchTemplate: {data: {metadataOptions: {instanceMetadataTags: enabled}}}}",
        "the version that exists stays",
    ),
    (
        "wrong-disk",
        "{amiFamily: Bottlerocket, launchTemplate: {data: {blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 200}}]}}}",
        "pods use /dev/xvdb",
    ),
    ("hinted", "labels: {cluster-name: blue}", "gets no autoscaler hint"),
];

/// A group of 5 whose selector has come to match a subnet that it is not in.
fn rich(w: &World) {
    w.apply(target("role", "role", ROLE));
    w.apply(target("subnet", "a", "subnet-a"));
    w.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: sizes}, data: {max: '9'}}");
    w.settled("workers", RICH);
    w.apply(target("subnet", "b", "subnet-b"));
    w.aws.autoscale("workers", 5);
    w.wait_for("workers", |it| it["status"]["atProvider"]["scalingConfig"]["desiredSize"] == 5);
}

fn with_template(w: &World) {
    w.apply(target("securityGroup", "first", "sg-1"));
    w.settled("workers", WITH_TEMPLATE);
    w.apply(target("securityGroup", "second", "sg-2"));
}

fn held(w: &World, phase: Phase, operation: &str, begin: impl FnOnce()) -> Option<Hold> {
    let hold = w.aws.hold(phase);
    begin();
    w.wait_calls(operation, 1);
    Some(hold)
}

fn stalled(w: &World, phase: Phase, code: &str, reason: &str, begin: impl FnOnce()) -> Option<Hold> {
    w.aws.fail(Failure::new(phase, code).always());
    begin();
    w.wait_reason("workers", reason);
    None
}

/// Brings `workers` into a state, in which it stays while the hold is kept.
type Reach = fn(&World) -> Option<Hold>;

const STATES: &[(&str, Reach)] = &[
    ("settled", |w| {
        rich(w);
        None
    }),
    ("template", |w| {
        with_template(w);
        None
    }),
    ("creating-successor", |w| {
        rich(w);
        held(w, Phase::Create, "CreateNodegroup", || drop(w.edit("workers", TO_ARM)))
    }),
    ("awaiting-approval", |w| {
        rich(w);
        w.edit("workers", "{replacementPolicy: CreateThenWait, forProvider: {subnetIdSelector: {minMatches: 2}}}");
        w.wait_reason("workers", "WaitingForApproval");
        None
    }),
    ("retiring", |w| {
        with_template(w);
        held(w, Phase::Delete, "DeleteNodegroup", || drop(w.edit("workers", TO_ARM)))
    }),
    ("rolling", |w| {
        with_template(w);
        let edit = "forProvider: {launchTemplate: {data: {userData: echo again}}}";
        held(w, Phase::Roll, "UpdateNodegroupVersion", || drop(w.edit("workers", edit)))
    }),
    ("stalled-roll", |w| {
        with_template(w);
        let edit = "forProvider: {launchTemplate: {data: {userData: echo again}}}";
        stalled(w, Phase::Roll, "PodEvictionFailure", "UpdateFailed", || drop(w.edit("workers", edit)))
    }),
    ("stalled-config", |w| {
        rich(w);
        let edit = "forProvider: {labels: {tier: web}, scalingConfig: {desiredSize: 3}}";
        stalled(w, Phase::Config, "Unknown", "UpdateFailed", || drop(w.edit("workers", edit)))
    }),
    ("stalled-create", |w| {
        stalled(w, Phase::Create, "NodeCreationFailure", "CreateFailed", || drop(w.create("workers", TO_ARM)))
    }),
    ("faulty", |w| {
        for (name, spec, _) in FAULTY {
            w.settled(
                name,
                json!({"autoscalerHints": (name == "hinted").then_some(true), "forProvider": spec.value()}),
            );
        }
        None
    }),
    ("deleting", |w| {
        with_template(w);
        held(w, Phase::Delete, "DeleteNodegroup", || w.delete("workers"))
    }),
];

#[test]
#[ignore = "needs the binary of a release"]
fn record() {
    let wanted = env::var("PADDOCK_RECORD").expect("PADDOCK_RECORD=<commit>=<path of its binary>");
    let (release, binary) = wanted.split_once('=').unwrap();
    for (state, reach) in STATES.iter().filter(|(state, _)| !fixture_path(release, state).exists()) {
        let w = World::setup().namespace(&namespace(release, state)).binary(binary.into()).start();
        let _hold = reach(&w);
        w.wait_polls(4);
        w.controller().kill();
        let mut objects = w.kube.list("ConfigMap").unwrap();
        objects.iter_mut().for_each(|it| merge(it, &json!({"apiVersion": "v1", "kind": "ConfigMap"})));
        objects.extend(w.kube.list("NodeGroup").unwrap());
        let of_the_server = "metadata: {managedFields: ~, resourceVersion: ~, uid: ~, creationTimestamp: ~}".value();
        objects.iter_mut().for_each(|it| merge(it, &of_the_server));
        let path = fixture_path(release, state);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("{:#}\n", json!({"objects": objects, "aws": w.aws.snapshot()}))).unwrap();
    }
}
