//! What AWS would refuse, or accept and fail at, is said before anything is sent.

use super::fields;
use crate::planning::planned;
use crate::support::*;
use crate::template_life::{running, with_data};

const EFA: &str = "{interfaceType: efa}";

#[test]
fn validate_plan_and_the_controller_refuse_alike() {
    let w = World::start();
    let data = |data: &str| with_data(data)["forProvider"].clone();
    let table = [
        (data("metadataOptions: {instanceMetadataTags: enabled}"), "instanceMetadataTags"),
        (data(&format!("networkInterfaces: [{}]", [EFA; 4].join(","))), "two are at deviceIndex 0 of network card 0"),
        (data("networkInterfaces: [{deviceIndex: 1}]"), "none is the primary one"),
        (data("userData: IyEvYmluL2Jhc2gKZWNobyBoZWxsbwo="), "it is base64"),
        ("{amiType: AL2023_x86_64_STANDARD, instanceTypes: [m7g.large]}".value(), "m7g.large is arm64"),
        ("updateConfig: {maxUnavailable: 4}".value(), "above the maxSize of 3"),
    ];
    for (index, (for_provider, words)) in table.into_iter().enumerate() {
        let name = format!("case-{index}");
        let group = node_group(&name, json!({"forProvider": for_provider}));
        let validated = run_with_input(w.command("paddock").args(["validate", "-"]), group.to_string());
        assert_contains(&[validated.exits(1), &validated.stderr].concat(), &[words]);
        assert_contains(&planned(&w, &group, 2)["holds"].to_string(), &[words]);
        w.apply(&group);
        w.wait_says(&name, "InvalidSpec", words);
    }
    assert!(w.aws.writes().is_empty());
}

#[test]
fn plan_asks_ec2_what_only_ec2_knows() {
    let w = World::idle();
    w.aws.withhold_instance_type("m7i.large", "eu-north-1c");
    w.aws.add_subnet("subnet-far", "vpc-other", "{}");
    for (spec, words) in [
        ("instanceTypes: [m5.large, m5.lrage]", "instanceTypes: this region has no instance type m5.lrage"),
        ("launchTemplate: {data: {instanceType: m5.lrage}}", "data.instanceType: this region has no instance type"),
        ("instanceTypes: [m7i.large]", "m7i.large is not offered in eu-north-1c"),
        ("subnetIds: [subnet-a, subnet-gone]", "subnet-gone does not exist"),
        ("subnetIds: [subnet-far]", "subnet-far is in vpc-other"),
        ("nodeRoleArn: arn:aws:iam::444455556666:role/nodes", "the role is in the account 444455556666"),
    ] {
        let plan = planned(&w, &node_group("workers", json!({"forProvider": spec.value()})), 2);
        assert_contains(&plan["holds"].to_string(), &[words]);
    }
    let fitting = node_group("workers", "forProvider: {instanceTypes: [m7i.large], subnetIds: [subnet-a, subnet-b]}");
    assert_eq!(planned(&w, &fitting, 1)["action"], "Create");

    // A role from before these checks still gets its plan.
    w.aws.inject(Fault::deny().on("DescribeInstanceTypeOfferings"));
    assert_contains(planned(&w, &fitting, 1)["warnings"][0].text(), &["were not checked"]);
}

#[test]
fn interfaces_on_their_own_cards_are_all_kept() {
    let w = World::start();
    let further = (1..4).map(|card| format!("{{interfaceType: efa, deviceIndex: 1, networkCardIndex: {card}}}"));
    w.settled("workers", with_data(format!("networkInterfaces: [{EFA}, {}]", Vec::from_iter(further).join(","))));
    assert_eq!(running(&w, "workers").data["NetworkInterface"].items().len(), 4);
}

#[test]
fn repair_that_is_off_is_not_sent_where_the_region_has_none() {
    let w = World::setup().env("AWS_REGION", "cn-north-1").start();
    let china = w.aws.at(ACCOUNT, "cn-north-1").seeded();
    w.create("workers", json!({"forProvider": {"nodeRoleArn": china.role(), "nodeRepairConfig": {"enabled": false}}}));
    w.wait_synced("workers");
    w.assert_quiet();
    assert_eq!((china.groups().len(), w.aws.written()), (1, vec!["CreateNodegroup".into()]));
}

#[test]
fn a_type_in_the_template_changes_by_a_roll_that_names_its_fields() {
    let w = World::setup().flag("--max-concurrent-rollouts", "1").start();
    w.settled("workers", with_data("{instanceType: m5.large, diskSize: 50, userData: echo first}"));
    let edit = with_data("{instanceType: m6i.large, diskSize: 80, userData: echo second}");
    let named = ["blockDeviceMappings[/dev/xvda].ebs.volumeSize", "instanceType", "userData"];
    let named = named.map(|field| format!("launchTemplate.data.{field}"));
    let plan = planned(&w, &node_group("workers", &edit), 1);
    assert_eq!(fields(&plan["changes"]), named);

    let rolling = w.aws.hold(Phase::Roll);
    w.edit("workers", edit);
    w.wait_calls("UpdateNodegroupVersion", 1);
    let object = w.wait_for("workers", |it| fields(&it["status"]["pendingChanges"]) == named);
    w.wait_until("an Event", || w.events("workers").iter().any(|it| it["note"].text().contains("data.instanceType")));
    let shown = format!("{plan}{}{:?}", object["status"], w.events("workers"));
    assert!(!shown.contains("second") && !shown.contains("echo"), "{shown}");
    rolling.release();
    w.wait_synced("workers");
    assert_eq!((running(&w, "workers").data["InstanceType"].text(), w.aws.count("CreateNodegroup")), ("m6i.large", 0));

    w.edit("workers", with_data("instanceType: null"));
    w.wait_says("workers", "InvalidSpec", "write m6i.large or another");
    assert_eq!(w.aws.rolls("workers"), 1);
}

#[test]
fn a_successor_is_not_made_without_the_type_that_the_template_had() {
    let w = World::start();
    w.settled("workers", with_data("{instanceType: m5.large, diskSize: 50}"));
    let mut edit = with_data("instanceType: null");
    merge(&mut edit, &"{replacementPolicy: CreateBeforeDelete, forProvider: {capacityType: SPOT}}".value());
    w.edit("workers", edit);
    w.wait_says("workers", "InvalidSpec", "m5.large, is in the launch template that it leaves");
    assert!(w.aws.writes().is_empty());
}

#[test]
fn a_roll_to_a_type_that_the_image_has_no_drivers_for_is_warned_of() {
    let w = World::start();
    w.settled("workers", with_data("instanceType: m5.large"));
    let plan = planned(&w, &node_group("workers", with_data("instanceType: g5.2xlarge")), 1);
    assert_contains(plan["warnings"][0].text(), &["has no drivers", "a roll keeps the AMI type"]);
}
