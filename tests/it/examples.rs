//! Each example does what its head says.

use std::fs;

use crate::support::*;
use crate::template_life::running;

pub fn example(name: &str) -> String {
    fs::read_to_string(repository().join(format!("examples/{name}.yaml"))).unwrap()
}

/// The objects of Paddock's kinds in `examples/*.yaml`.
pub fn manifests() -> Vec<Value> {
    let mut paths: Vec<_> = fs::read_dir(repository().join("examples")).unwrap().map(|it| it.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "yaml"));
    paths.sort();
    let documents = paths.iter().flat_map(|path| fs::read_to_string(path).unwrap().documents());
    documents.filter(|it| it["apiVersion"].text().starts_with("eks.paddock.dev/")).collect()
}

/// Applies the example, whose NodeGroup has its name, and returns the group as EKS has it once it is in sync.
fn settle(w: &World, name: &str) -> Value {
    w.apply(example(name));
    w.aws.group(w.wait_synced(name)["status"]["identity"]["nodeGroupName"].text())
}

#[test]
fn every_example_is_valid() {
    let w = World::idle();
    let ran = w.paddock(&["validate", "--output", "json", "examples"]);
    let report = ran.exits(0).value();
    assert!(report["checked"].as_u64().unwrap() >= manifests().len() as u64);
    assert_eq!(report["warnings"], json!([]));
}

#[test]
fn each_kind_of_machine_gets_its_image() {
    let w = World::start();
    for (name, ami_type, capacity_type) in [
        ("minimal", "AL2023_x86_64_STANDARD", "ON_DEMAND"),
        ("spot", "AL2023_x86_64_STANDARD", "SPOT"),
        ("arm", "AL2023_ARM_64_STANDARD", "ON_DEMAND"),
        ("gpu", "AL2023_x86_64_NVIDIA", "ON_DEMAND"),
        ("spot-by-shape", "AL2023_x86_64_STANDARD", "SPOT"),
    ] {
        let group = settle(&w, name);
        assert_eq!((group["amiType"].text(), group["capacityType"].text()), (ami_type, capacity_type), "{name}");
    }
    // The last one asks for autoscaler hints.
    assert_eq!(w.aws.written(), [&["CreateNodegroup"; 5][..], &["CreateOrUpdateTags"]].concat());
    w.assert_quiet();
}

#[test]
fn a_large_disk_is_the_one_that_pods_use() {
    let w = World::start();
    for (name, ami_type, device) in
        [("bottlerocket", "BOTTLEROCKET_x86_64", "/dev/xvdb"), ("windows", "WINDOWS_CORE_2022_x86_64", "/dev/sda1")]
    {
        assert_eq!(settle(&w, name)["amiType"], ami_type);
        let disks = json!([{"DeviceName": device, "Ebs": {"VolumeSize": "200", "Encrypted": "true"}}]);
        assert_eq!(running(&w, name).data["BlockDeviceMapping"], disks);
    }
}

#[test]
fn each_zone_gets_a_group_of_its_own() {
    let w = World::start();
    for id in ["subnet-d", "subnet-e", "subnet-f"] {
        w.aws.add_subnet(id, VPC, "{kubernetes.io/cluster/prod: shared, tier: private}");
    }
    w.apply(example("zones"));
    for (name, subnet) in [("stateful-a", "subnet-d"), ("stateful-b", "subnet-e"), ("stateful-c", "subnet-f")] {
        assert_eq!(w.wait_synced(name)["status"]["atProvider"]["subnetIds"], json!([subnet]));
    }
}

#[test]
fn the_existing_template_brings_its_custom_image() {
    let w = World::start();
    w.aws.add_template("golden-nodes", "ImageId: ami-0123456789abcdef0");
    let group = settle(&w, "existing-template");
    assert_eq!((group["amiType"].text(), group["releaseVersion"].text()), ("CUSTOM", "ami-0123456789abcdef0"));
}

#[test]
fn the_adopted_group_gets_only_a_tag_and_the_observed_one_nothing() {
    let w = World::start();
    w.aws.add_group("legacy-workers", "scalingConfig: {minSize: 2, maxSize: 10, desiredSize: 7}");
    w.aws.add_group("system", "");
    assert_eq!(settle(&w, "adopted")["tags"]["paddock.dev/owner"], w.owner_tag("adopted"));
    assert_eq!(settle(&w, "observed")["tags"], json!({}));
    assert_eq!(w.aws.written(), ["TagResource"]);
}

#[test]
fn the_upgrading_group_follows_its_cluster_when_it_may_roll() {
    let w = World::start();
    assert_eq!(settle(&w, "upgrades")["version"], "1.33");
    w.annotate("upgrades", "paddock.dev/roll-now-until", "2999-01-01T00:00:00Z");
    w.aws.patch_cluster(CLUSTER, "version: '1.34'");
    w.wait_until("the upgrade", || w.aws.group("upgrades")["version"] == "1.34");
}

#[test]
fn the_replaceable_group_takes_another_instance_type() {
    let w = World::start();
    settle(&w, "replacement");
    w.edit("replacement", "forProvider: {instanceTypes: [m7g.large]}");
    w.wait_synced("replacement");
    let [successor] = &w.aws.groups()[..] else { panic!("{:?}", w.aws.groups()) };
    assert_eq!(w.aws.group(successor)["amiType"], "AL2023_ARM_64_STANDARD");
}

#[test]
fn the_autoscaled_group_tells_the_autoscaler_what_its_nodes_would_be() {
    let w = World::start();
    assert_eq!(settle(&w, "autoscaler")["scalingConfig"]["desiredSize"], 0);
    let tags = w.aws.scaling_group_tags("autoscaler");
    assert_eq!(tags["k8s.io/cluster-autoscaler/node-template/label/workload"].0, "batch");
    assert_eq!(tags["cost-center"], ("42".into(), true));
}

#[test]
fn the_provider_config_leads_to_another_account() {
    let w = World::start();
    let other = w.aws.at("444455556666", "eu-west-1").seeded();
    other.allow_assume_role("arn:aws:iam::444455556666:role/paddock-nodes", Some("platform-hub"));
    w.apply(example("provider-config").replace("team-data", &w.namespace));
    w.wait_synced("analytics");
    assert_eq!((other.groups().len(), w.aws.groups().len()), (1, 0));
}

/// The fleet is never stored, since its plan and its freeze would reach beyond this test.
#[test]
fn the_fleet_is_admitted_and_each_group_falls_in_the_stage_of_its_label() {
    let w = World::idle();
    let objects = w.kubectl(&["kustomize", "examples/fleet"]).exits(0).documents();
    let warned_of = |objects: &[Value]| {
        let lines: String = objects.iter().map(|object| format!("--- {object}\n")).collect();
        let ran = run_with_input(w.command("paddock").args(["validate", "--output", "json", "-"]), lines);
        let report = ran.exits(0).value();
        assert_eq!(report["checked"], 10);
        report["warnings"].items().iter().map(|it| it["line"].as_u64().unwrap() as usize - 1).collect::<Vec<_>>()
    };
    assert_eq!(warned_of(&objects), [0; 0]);
    for object in &objects {
        if let Some(namespace) = object["metadata"]["namespace"].as_str() {
            w.kube.create_namespace(namespace).unwrap();
        }
        w.kube.dry_run(object).unwrap();
    }

    // Without a stage, exactly its groups have none.
    let plan = objects.iter().position(|it| it["kind"] == "RolloutPlan").unwrap();
    for (stage, count) in [("dev", 2), ("staging", 2), ("prod", 4)] {
        let mut lacking = objects.clone();
        lacking[plan]["spec"]["stages"].as_array_mut().unwrap().retain(|it| it["name"] != stage);
        let labels: Vec<_> =
            warned_of(&lacking).iter().map(|at| objects[*at]["metadata"]["labels"]["stage"].text()).collect();
        assert_eq!(labels, vec![stage; count]);
    }
}
