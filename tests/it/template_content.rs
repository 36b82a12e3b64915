//! What `launchTemplate.data` puts into EC2, and what a change to it does.

use crate::examples::example;
use crate::parameters::config_map;
use crate::pinning::target;
use crate::support::*;
use crate::template_life::{running, with_data};

#[test]
fn the_hardened_example_is_one_template_and_one_group_and_is_then_quiet() {
    let w = World::start();
    w.apply(example("hardened"));
    w.wait_synced("hardened");

    assert_eq!(w.aws.written(), ["CreateLaunchTemplate", "CreateNodegroup"]);
    assert!(w.aws.requests("CreateLaunchTemplate")[0]["ClientToken"].is_string());
    assert_eq!(w.aws.templates()[0].tags["paddock.dev/owner"], w.owner_tag("hardened"));
    let version = running(&w, "hardened");
    assert_eq!(version.data["SecurityGroupId"].sorted(), ["sg-0123456789abcdef0", "sg-cluster-prod"]);
    assert_eq!(version.data["MetadataOptions"]["HttpTokens"], "required");
    assert_eq!(version.data["BlockDeviceMapping"][0]["Ebs"]["Encrypted"], "true");
    let tagged: Vec<_> = version.data["TagSpecification"].items().iter().map(|it| it["ResourceType"].text()).collect();
    assert_eq!(tagged, ["instance", "network-interface", "volume"]);
    let written = example("hardened").value();
    let script = written["spec"]["forProvider"]["launchTemplate"]["data"]["userData"].text();
    assert_contains(&version.user_data(), &["multipart/mixed", script, "$(hostname)"]);
    w.assert_quiet_for(10);
}

#[test]
fn the_custom_image_example_joins_the_cluster_and_follows_its_image() {
    let w = World::start();
    w.aws.put_parameter("/paddock/images/eks-node", "ami-0000000000000000a");
    w.apply(example("custom-image-template"));
    w.wait_synced("golden");

    let request = &w.aws.requests("CreateNodegroup")[0];
    assert!(request["amiType"].is_null() && request["version"].is_null(), "{request}");
    let cluster = w.aws.cluster(CLUSTER);
    let wanted = json!({
        "name": CLUSTER,
        "apiServerEndpoint": cluster["endpoint"],
        "certificateAuthority": cluster["certificateAuthority"]["data"],
        "cidr": cluster["kubernetesNetworkConfig"]["serviceIpv4Cidr"],
    });
    let user_data = running(&w, "golden").user_data();
    let (_, part) = user_data.split_once("application/node.eks.aws").unwrap();
    let (node_config, _) = part.split_once("\n\n").unwrap().1.split_once("\n--paddock").unwrap();
    assert_eq!(node_config.value()["spec"]["cluster"], wanted);

    w.aws.put_parameter("/paddock/images/eks-node", "ami-0000000000000000b");
    w.wait_for("golden", |it| is_synced(it) && it["status"]["atProvider"]["releaseVersion"] == "ami-0000000000000000b");
    assert_eq!(w.aws.rolls("golden"), 1);
}

#[test]
fn the_gpu_example_has_its_security_groups_on_each_interface() {
    let w = World::start();
    w.apply(example("gpu-capacity-reservation"));
    assert_eq!(w.wait_synced("training")["status"]["atProvider"]["amiType"], "AL2023_x86_64_NVIDIA");

    let data = running(&w, "training").data;
    let reservation = &data["CapacityReservationSpecification"]["CapacityReservationTarget"];
    assert_eq!(reservation["CapacityReservationId"], "cr-0123456789abcdef0");
    assert!(data["SecurityGroupId"].is_null());
    let groups: Vec<_> = data["NetworkInterface"].items().iter().map(|it| it["SecurityGroupId"].sorted()).collect();
    assert_eq!(groups, [["sg-0123456789abcdef0", "sg-cluster-prod"]; 2]);
}

#[test]
fn a_capacity_block_has_its_one_instance_type_in_the_template() {
    let w = World::start();
    let mut spec = with_data(
        "{instanceMarketOptions: {marketType: capacity-block},
          capacityReservationSpecification: {capacityReservationTarget: {capacityReservationId: cr-1}}}",
    );
    merge(
        &mut spec["forProvider"],
        &"{capacityType: CAPACITY_BLOCK, instanceTypes: [p5.48xlarge, p4d.24xlarge]}".value(),
    );
    w.create("workers", spec);
    assert_contains(message(&w.wait_reason("workers", "InvalidSpec")), &["instanceTypes", "exactly one"]);

    w.edit("workers", "forProvider: {instanceTypes: [p5.48xlarge]}");
    assert_eq!(w.wait_synced("workers")["status"]["atProvider"]["amiType"], "AL2023_x86_64_NVIDIA");
    assert_eq!(running(&w, "workers").data["InstanceType"], "p5.48xlarge");
    assert!(w.aws.requests("CreateNodegroup")[0]["instanceTypes"].is_null());
}

#[test]
fn reordering_lists_changes_nothing() {
    let w = World::start();
    let (root, data) =
        ("{deviceName: /dev/xvda, ebs: {volumeSize: 20}}", "{deviceName: /dev/xvdb, ebs: {volumeSize: 90}}");
    w.settled(
        "workers",
        with_data(format!("{{securityGroupIds: [sg-1, sg-2], blockDeviceMappings: [{root}, {data}]}}")),
    );

    w.edit(
        "workers",
        with_data(format!("{{securityGroupIds: [sg-2, sg-1], blockDeviceMappings: [{data}, {root}], tags: {{}}}}")),
    );
    w.wait_synced("workers");
    assert!(w.aws.writes().is_empty());
}

#[test]
fn the_clusters_security_group_is_added_only_where_eks_would_leave_it_out_unasked() {
    let w = World::start();
    w.settled("none-named", with_data("keyName: ops"));
    w.settled("left-out", with_data("{securityGroupIds: [sg-1], includeClusterSecurityGroup: false}"));

    assert!(running(&w, "none-named").data["SecurityGroupId"].is_null());
    assert_eq!(running(&w, "left-out").data["SecurityGroupId"], json!(["sg-1"]));
}

#[test]
fn selected_security_groups_stay_pinned_when_status_is_lost() {
    let w = World::start();
    w.apply(target("securityGroup", "first", "sg-1"));
    let selector = "securityGroupIdSelector: {matchLabels: {tier: private}}";
    let interfaces = "networkInterfaces: [{deviceIndex: 0}, {deviceIndex: 1, groups: [sg-9]}]";
    w.settled("plain", with_data(selector));
    w.settled("interfaces", with_data(format!("{{{selector}, {interfaces}}}")));
    w.apply(target("securityGroup", "second", "sg-2"));

    w.aws.inject(Fault::deny().on("DescribeLaunchTemplateVersions"));
    w.run();
    for name in ["plain", "interfaces"] {
        w.wipe_status(name);
        w.wait_reason(name, "AccessDenied");
    }
    w.aws.clear_faults();
    for name in ["plain", "interfaces"] {
        assert_eq!(w.wait_synced(name)["status"]["resolved"]["securityGroupIds"], json!(["sg-1"]));
    }
    assert!(w.aws.writes().is_empty());
}

#[test]
fn user_data_is_wrapped_for_the_live_family_where_the_spec_names_none() {
    let w = World::start();
    let mut spec = with_data("userData: Get-Date");
    spec["forProvider"]["amiFamily"] = "WindowsServer2022Core".into();
    w.settled("workers", spec);
    assert_eq!(running(&w, "workers").user_data(), "<powershell>\nGet-Date\n</powershell>\n");

    w.edit("workers", "forProvider: {amiFamily: null}");
    w.wait_synced("workers");
    assert!(w.aws.writes().is_empty());
}

#[test]
fn user_data_is_in_no_log_event_or_status() {
    let w = World::setup().env("RUST_LOG", "debug").start();
    w.apply(config_map("join", "token: hunter2"));
    let mut spec = with_data("userDataTemplate: echo swordfish $(token)");
    spec["parameters"] = "[{name: token, valueFrom: {configMapKeyRef: {name: join, key: token}}}]".value();
    let mut seen = w.settled("workers", spec)["status"].to_string();
    let first = running(&w, "workers");
    assert_contains(&first.user_data(), &["echo swordfish hunter2"]);

    w.apply(config_map("join", "token: hunter2-again"));
    seen += &w.wait_for("workers", |it| is_synced(it) && it["status"]["atProvider"]["launchTemplate"]["version"] == "2")["status"].to_string();

    w.aws.take_calls();
    w.apply(config_map("join", json!({"token": "hunter2".repeat(2330)})));
    let too_large = w.wait_reason("workers", "InvalidSpec");
    assert_contains(message(&too_large), &["userDataTemplate", "16384"]);
    assert_eq!(w.aws.count("CreateLaunchTemplateVersion"), 0);

    seen += &format!("{}{:?}{}", too_large["status"], w.events("workers"), w.controller().log_tail(usize::MAX));
    for secret in ["hunter2", "swordfish", &first.data["UserData"].text()[..40]] {
        assert!(!seen.contains(secret), "{secret} was shown");
    }
}
