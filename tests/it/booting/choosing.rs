//! Subnets by zone, and instance types by shape.

use crate::parameters::config_map;
use crate::pinning::target;
use crate::support::*;

const BY_SHAPE: &str =
    "{replacementPolicy: CreateBeforeDelete, forProvider: {instanceTypeSelector: {vCpus: 8, memoryGiB: 32}}}";

fn types(object: &Value) -> Vec<&str> {
    object["status"]["atProvider"]["instanceTypes"].texts()
}

#[test]
fn a_shape_gives_the_plain_current_types_that_every_zone_offers() {
    let w = World::start();
    w.aws.withhold_instance_type("m6a.2xlarge", "eu-north-1c");
    let all = w.settled("all", BY_SHAPE);
    assert_eq!(
        all["status"]["resolved"]["instanceTypes"].texts(),
        ["m7i.2xlarge", "m6i.2xlarge", "m5.2xlarge", "m5a.2xlarge", "m5d.2xlarge"]
    );

    for (name, selector, expected, ami_type) in [
        ("zonal", "vCpus: 8, memoryGiB: 32, allow: ['m6*']", "m6a.2xlarge m6i.2xlarge", "AL2023_x86_64_STANDARD"),
        (
            "arm",
            "vCpus: 2, memoryGiB: 8, architecture: arm64, maxMatches: 2",
            "m7g.large m8g.large",
            "AL2023_ARM_64_STANDARD",
        ),
        ("gpu", "vCpus: 8, memoryGiB: 32, gpus: 1", "g5.2xlarge", "AL2023_x86_64_NVIDIA"),
        ("burst", "vCpus: 2, memoryGiB: 4, allow: ['t3*'], deny: ['t3a.*']", "t3.medium", "AL2023_x86_64_STANDARD"),
    ] {
        w.settled(name, format!("forProvider: {{subnetIds: [subnet-a], instanceTypeSelector: {{{selector}}}}}"));
        let group = w.aws.group(name);
        assert_eq!((&*group["instanceTypes"].sorted().join(" "), group["amiType"].text()), (expected, ami_type));
    }
}

#[test]
fn a_new_type_and_lost_status_change_no_group_but_an_edit_does() {
    let w = World::start();
    let first = w.settled("workers", BY_SHAPE);
    w.aws.add_instance_type("m9i.2xlarge", "x86_64", "none");
    w.aws.withhold_instance_type("m5.2xlarge", "eu-north-1a");
    w.run();
    w.assert_quiet();
    w.wipe_status("workers");
    assert_eq!(types(&w.wait_synced("workers")), types(&first));
    w.assert_quiet();
    assert_eq!((w.aws.writes().len(), w.aws.count("DescribeInstanceTypeOfferings")), (0, 0));

    // A successor for another cause keeps the types.
    w.edit("workers", "forProvider: {diskSize: 40}");
    let replaced = w.wait_synced("workers");
    assert_ne!(replaced["status"]["externalName"], first["status"]["externalName"]);
    assert_eq!(
        replaced["status"]["atProvider"]["instanceTypes"].sorted(),
        first["status"]["atProvider"]["instanceTypes"].sorted()
    );

    w.edit("workers", "forProvider: {instanceTypeSelector: {allow: ['m9*']}}");
    assert_eq!(types(&w.wait_synced("workers")), ["m9i.2xlarge"]);
    assert_eq!(w.aws.count("CreateNodegroup"), 2);
}

#[test]
fn an_edit_that_is_undone_brings_back_the_groups_own_types() {
    let w = World::start();
    let first = w.settled("workers", "forProvider: {instanceTypeSelector: {vCpus: 8, memoryGiB: 32}}");
    w.aws.add_instance_type("m9i.2xlarge", "x86_64", "none");
    w.edit("workers", "forProvider: {instanceTypeSelector: {maxMatches: 2}}");
    w.wait_reason("workers", "ImmutableField");
    w.edit("workers", "forProvider: {instanceTypeSelector: {maxMatches: null}}");
    assert_eq!(types(&w.wait_synced("workers")), types(&first));
    assert!(w.aws.writes().is_empty());
}

#[test]
fn a_shape_that_nothing_has_says_why() {
    let w = World::start();
    w.aws.withhold_instance_type("m7i.2xlarge", "eu-north-1b");
    for (selector, words) in [
        ("vCpus: 3, memoryGiB: '0.5', allow: null", "no type in this region has 3 vCPUs and 0.5 GiB"),
        ("vCpus: 8, memoryGiB: 32, allow: ['c*']", "none fits the rest of the selector"),
        ("vCpus: 8, memoryGiB: 32, allow: ['m7*']", "none of m7i.2xlarge is offered in all of"),
    ] {
        w.create("workers", format!("forProvider: {{instanceTypeSelector: {{{selector}}}}}"));
        w.wait_says("workers", "WaitingForReference", words);
    }
    assert!(w.aws.writes().is_empty());
}

fn in_zones(selector: &str) -> String {
    format!("forProvider: {{subnetIds: null, subnetIdSelector: {{{selector}}}}}")
}

#[test]
fn zones_narrow_any_selector_by_name_or_id_and_wait_for_each() {
    let w = World::start();
    for letter in ["a", "b"] {
        w.apply(target("subnet", letter, &format!("subnet-{letter}")));
    }
    w.create("workers", in_zones("matchLabels: {tier: private}, availabilityZones: [eu-north-1a, eun1-az1]"));
    w.wait_says("workers", "WaitingForReference", "no subnet that matches is in eun1-az1");

    w.apply(target("subnet", "c", "subnet-c"));
    assert_eq!(w.wait_synced("workers")["status"]["atProvider"]["subnetIds"], json!(["subnet-a", "subnet-c"]));

    w.aws.add_subnet("subnet-d", VPC, "{}");
    w.apply(target("subnet", "d", "subnet-d"));
    w.aws.take_calls();
    w.wipe_status("workers");
    w.wait_synced("workers");
    w.assert_quiet();
    assert_eq!((w.aws.writes().len(), w.aws.count("DescribeSubnets")), (0, 0));
}

#[test]
fn subnet_tags_take_placeholders_and_a_new_value_is_an_edit() {
    let w = World::start();
    w.aws.add_subnet("subnet-d", VPC, "{kubernetes.io/cluster/prod: owned, tier: web}");
    w.aws.add_subnet("subnet-e", VPC, "{kubernetes.io/cluster/prod: owned, tier: data}");
    w.aws.add_subnet("subnet-f", VPC, "{kubernetes.io/cluster/dev: owned, tier: web}");
    let mut spec = in_zones("matchTags: {kubernetes.io/cluster/$(cluster.name): owned, tier: $(tier)}").value();
    spec["parameters"] = json!([{"name": "tier", "value": "web"}]);
    assert_eq!(w.settled("workers", spec)["status"]["atProvider"]["subnetIds"], json!(["subnet-d"]));

    w.edit("workers", "parameters: [{name: tier, value: data}]");
    assert_eq!(w.wait_reason("workers", "ImmutableField")["status"]["pendingChanges"][0]["to"], "subnet-e");
}

/// A group whose selectors take their values from SSM, after AWS has gained matches for both.
fn selected_by_parameters(w: &World) {
    w.aws.put_parameter("/tier", "web");
    w.aws.put_parameter("/cpus", "8");
    w.aws.add_subnet("subnet-d", VPC, "tier: web");
    let parameter = |name: &str| format!("{{name: {name}, valueFrom: {{ssmParameter: {{name: /{name}}}}}}}");
    let mut spec = in_zones("matchTags: {tier: $(tier)}").value();
    merge(&mut spec, &BY_SHAPE.replace("vCpus: 8", "vCpus: $(cpus)").value());
    spec["parameters"] = format!("[{}, {}]", parameter("tier"), parameter("cpus")).value();
    w.settled("workers", spec);
    w.aws.add_subnet("subnet-e", VPC, "tier: web");
    w.aws.add_instance_type("m9i.2xlarge", "x86_64", "none");
}

#[test]
fn status_that_is_lost_while_a_parameter_cannot_be_read_is_no_edit_of_a_selector() {
    let w = World::start();
    selected_by_parameters(&w);
    w.aws.inject(Fault::deny().on("GetParameter"));
    w.run();
    w.wipe_status("workers");
    w.wait_reason("workers", "AccessDenied");
    w.assert_quiet();

    w.aws.clear_faults();
    w.run();
    w.wait_synced("workers");
    w.assert_quiet();
    assert!(w.aws.writes().is_empty());
}

#[test]
fn a_default_that_stood_in_for_a_while_is_no_edit_of_a_selector() {
    let w = World::start();
    w.apply(config_map("shape", "cpus: '8'"));
    let mut spec = BY_SHAPE.replace("vCpus: 8", "vCpus: $(cpus)").value();
    spec["parameters"] = "[{name: cpus, valueFrom: {configMapKeyRef: {name: shape, key: cpus}}, default: 2}]".value();
    w.settled("workers", spec);
    w.aws.add_instance_type("m9i.2xlarge", "x86_64", "none");
    let state = |object: &Value| object["status"]["resolved"]["parameters"][0]["state"].clone();

    w.delete("ConfigMap/shape");
    w.wait_reason("workers", "WaitingForParameter");
    w.wipe_status("workers");
    w.wait_synced("workers");
    w.assert_quiet();
    assert_eq!(state(&w.get("workers")), "Unconfirmed");

    w.apply(config_map("shape", "cpus: '8'"));
    w.wait_for("workers", |it| state(it) == "Resolved" && is_synced(it));
    w.assert_quiet();
    assert!(w.aws.writes().is_empty());
}
