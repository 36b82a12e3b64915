//! The group's names, machines and sizes.

use super::{CLUSTER_NAME, INSTANCE_TYPE, id, region, role_arn};
use crate::model::checks::rule::Test::{Below, Empty, Exceeds, Is, Longer, Set, Unset};
use crate::model::checks::rule::{Scope, like, unlike};

const CAPITALS: &str = r"^[A-Z][A-Z0-9_]*$";

pub fn rules(group: &mut Scope) {
    names(group);
    machines(group);
    images(group);
    scaling(&mut group.at("scalingConfig"));
    updates(&mut group.at("updateConfig"));
    repairs(&mut group.at("nodeRepairConfig"));
    warm_pool(group);
}

fn names(group: &mut Scope) {
    region(group);
    group.forbid(
        "",
        [("clusterName", Unset), ("clusterNameRef", Unset), ("clusterNameSelector", Unset)],
        "must name the cluster: set clusterName, clusterNameRef or clusterNameSelector",
    );
    group.require(
        "clusterName",
        CLUSTER_NAME,
        "must be the cluster's name, not its ARN: at most 100 letters, digits, - and _, starting with a letter or digit",
    );
    group.require(
        "nodeGroupName",
        r"^[0-9A-Za-z][\w-]{0,62}$",
        "must be at most 63 letters, digits, - and _, starting with a letter or digit",
    );
    role_arn(group, "nodeRoleArn");
    id(group, "subnetIds.*", "subnet");
    group.refuse("subnetIds", Empty, "must not be empty: list a subnet, or leave the field out");
}

fn machines(group: &mut Scope) {
    group.refuse("instanceTypes", Longer(20), "must list at most 20 types");
    group.require("instanceTypes.*", INSTANCE_TYPE, "must be one instance type, such as m7g.large");
    group.either("instanceTypeSelector", "instanceTypes");
    shape(&mut group.at("instanceTypeSelector"));
    group.require("capacityType", CAPITALS, "must be spelled as EKS does: ON_DEMAND, SPOT or CAPACITY_BLOCK");
    group.at_least("diskSize", 1);
    group.apart("diskSize", "launchTemplate", "set launchTemplate.data.diskSize, or the size in the template");
    group.apart("remoteAccess.ec2SshKey", "launchTemplate", "drop remoteAccess, and set the template's keyName");

    let access = &mut group.at("remoteAccess");
    access.forbid("", [("ec2SshKey", Unset)], "needs ec2SshKey; for no SSH, leave remoteAccess out");
    access.refuse("ec2SshKey", Empty, "must name an EC2 key pair; for no SSH, leave remoteAccess out");
    id(access, "sourceSecurityGroupIds.*", "sg");
}

fn shape(selector: &mut Scope) {
    for field in ["vCpus", "memoryGiB"] {
        let message = format!("needs {field}: an autoscaler takes all of a group's types for one shape");
        selector.forbid("", [(field, Unset)], &message);
    }
    selector.at_least("vCpus", 1);
    let gibibytes = r#"must be a number of GiB above 0, such as 16 or "0.5""#;
    selector.require("memoryGiB", r"^(0\.\d{0,2}[1-9]0*|[1-9]\d{0,5}(\.\d{1,3})?)$", gibibytes);
    selector.refuse("memoryGiB", Below(1), gibibytes);
    selector.require("architecture", "^(x86_64|arm64)$", "must be x86_64 or arm64");
    selector.at_least("gpus", 0);
    selector.between("maxMatches", 1, 20);
    selector.refuse("allow", Empty, "would allow nothing: list a pattern, or leave the field out");
    for list in ["allow.*", "deny.*"] {
        let message = "must be a type or a pattern with *, such as m7i.large, m7i.* or m7*";
        selector.require(list, r"^[a-z0-9*-]*[.*][a-z0-9.*-]*$", message);
    }
}

fn images(group: &mut Scope) {
    group.require(
        "amiFamily",
        r"^(AL2023|AL2|Bottlerocket|WindowsServer\d{4}(Core|Full))$",
        "must be AL2023, AL2, Bottlerocket, or a Windows family such as WindowsServer2022Core",
    );
    group.require(
        "amiType",
        r"^(CUSTOM|[A-Z][A-Z0-9]*_\w+)$",
        "must be an EKS AMI type, such as AL2023_x86_64_STANDARD; a family goes in amiFamily, and an AMI's ID in launchTemplate.data.imageId",
    );
    // Beside CUSTOM, the family tells how to wrap user data.
    group.forbid(
        "amiFamily",
        [("amiFamily", Set), ("amiType", unlike("^CUSTOM$"))],
        "cannot be set beside amiType: keep one of the two",
    );
    group.require(
        "version",
        r"^(1\.\d{2,}|[2-9]\.\d+)$",
        r#"must be a Kubernetes version with no "v" and no patch number, in quotes, such as "1.30""#,
    );
    group.require(
        "releaseVersion",
        r"^\d[\w.+-]*$",
        "must be an AMI release, such as 1.33.0-20250704; to follow the newest, leave it out and set upgrade.release to Latest",
    );
    for (field, al2) in [("amiFamily", "^AL2$"), ("amiType", "^AL2_")] {
        group.forbid(
            "version",
            [(field, like(al2)), ("version", like(r"^1\.(3[3-9]|[4-9]\d)$"))],
            "has no Amazon Linux 2 image, which ended at 1.32: change the AMI family to AL2023 or Bottlerocket, which needs a new group (see replacementPolicy)",
        );
    }
}

fn scaling(sizes: &mut Scope) {
    sizes.at_least("minSize", 0);
    sizes.at_least("maxSize", 1);
    sizes.at_least("desiredSize", 0);
    sizes.forbid("minSize", [("minSize", Exceeds("maxSize"))], "is above maxSize: lower it, or raise maxSize");
    sizes.forbid(
        "desiredSize",
        [("minSize", Exceeds("desiredSize"))],
        "is below minSize: raise it, or leave it out for an autoscaler to set",
    );
    sizes.forbid(
        "desiredSize",
        [("desiredSize", Exceeds("maxSize"))],
        "is above maxSize: lower it, or leave it out for an autoscaler to set",
    );
}

fn updates(config: &mut Scope) {
    config.between("maxUnavailable", 1, 100);
    config.between("maxUnavailablePercentage", 1, 100);
    config.either("maxUnavailablePercentage", "maxUnavailable");
    config.require("updateStrategy", CAPITALS, "must be spelled as EKS does: DEFAULT or MINIMAL");
}

fn repairs(config: &mut Scope) {
    for (count, percentage) in [
        ("maxUnhealthyNodeThresholdCount", "maxUnhealthyNodeThresholdPercentage"),
        ("maxParallelNodesRepairedCount", "maxParallelNodesRepairedPercentage"),
    ] {
        config.at_least(count, 1);
        config.between(percentage, 1, 100);
        config.either(percentage, count);
    }
    let entry = &mut config.at("nodeRepairConfigOverrides.*");
    entry.at_least("minRepairWaitTimeMins", 1);
    entry.require("repairAction", r"^[A-Z][a-z]\w*$", "must be spelled as EKS does: Replace, Reboot or NoAction");
}

fn warm_pool(group: &mut Scope) {
    let pool = &mut group.at("warmPoolConfig");
    pool.at_least("minSize", 0);
    pool.at_least("maxGroupPreparedCapacity", -1);
    pool.require("poolState", CAPITALS, "must be spelled as EKS does: STOPPED, RUNNING or HIBERNATED");

    let enabled = || ("warmPoolConfig.enabled", Is(true));
    for (field, bottlerocket) in [("amiFamily", "^Bottlerocket$"), ("amiType", "^BOTTLEROCKET_")] {
        group.forbid(
            "warmPoolConfig.poolState",
            [enabled(), ("warmPoolConfig.poolState", like("^HIBERNATED$")), (field, like(bottlerocket))],
            "does not work with Bottlerocket: write STOPPED or RUNNING",
        );
        group.forbid(
            "warmPoolConfig.reuseOnScaleIn",
            [enabled(), ("warmPoolConfig.reuseOnScaleIn", Is(true)), (field, like(bottlerocket))],
            "does not work with Bottlerocket: write false",
        );
    }
    for custom in super::template::custom_image() {
        group.forbid("warmPoolConfig.enabled", [enabled(), custom], "does not work with a custom image: write false");
    }
}
