//! `spec.forProvider`: the fields of EKS's CreateNodegroup, as users write them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Number;
use super::launch_template::LaunchTemplate;
use super::reference::{Reference, Selector};

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ForProvider {
    /// The AWS region. The default is the ProviderConfig's, then the controller's.
    pub region: Option<String>,
    /// The group's name in EKS. The default is the annotation crossplane.io/external-name, then metadata.name.
    pub node_group_name: Option<String>,
    /// The name of the EKS cluster.
    pub cluster_name: Option<String>,
    /// The object that gives the cluster's name.
    pub cluster_name_ref: Option<Reference>,
    /// Selects the one object that gives the cluster's name.
    pub cluster_name_selector: Option<Selector>,
    /// The ARN of the nodes' IAM role. Needed only to create the group. Immutable. It is the same with or without its
    /// path.
    pub node_role_arn: Option<String>,
    /// The object that gives the role's ARN.
    pub node_role_arn_ref: Option<Reference>,
    /// Selects the one object that gives the role's ARN.
    pub node_role_arn_selector: Option<Selector>,
    /// The IDs of the nodes' subnets. Needed only to create the group. Immutable.
    pub subnet_ids: Option<Vec<String>>,
    /// The objects that give the subnets' IDs.
    pub subnet_id_refs: Option<Vec<Reference>>,
    /// Selects the subnets, by their objects or by their tags in EC2.
    pub subnet_id_selector: Option<Selector>,
    /// The group's size and its bounds. Without it, a create takes EKS's defaults.
    pub scaling_config: Option<ScalingConfig>,
    /// EC2 instance types, in order of priority. Immutable.
    pub instance_types: Option<Vec<String>>,
    /// Chooses the instance types by their shape, in place of instanceTypes. They are pinned once the group exists. The
    /// newest types without local disks or faster networks come first. Prices are not read.
    pub instance_type_selector: Option<InstanceTypeSelector>,
    /// ON_DEMAND, SPOT or CAPACITY_BLOCK. Immutable.
    pub capacity_type: Option<String>,
    /// The family within which the AMI type is inferred from the instance types: AL2023 (the default), AL2,
    /// Bottlerocket, or WindowsServer{2019,2022,2025}{Core,Full}. Immutable. One accelerated type selects the
    /// accelerated AMI. An inferred type never changes an existing group. A successor's is inferred again in the old
    /// family, and stays FIPS. With a custom image, this says what the image is built on.
    pub ami_family: Option<String>,
    /// An EKS AMI type, such as AL2023_x86_64_STANDARD, in place of amiFamily. Immutable.
    pub ami_type: Option<String>,
    /// The root disk's size in GiB. Not with a launch template. Immutable.
    pub disk_size: Option<Number>,
    /// The Kubernetes version, in quotes, such as "1.33". A change rolls the nodes. A version above the control plane's
    /// waits for it. Without releaseVersion, a new version takes the newest release.
    pub version: Option<String>,
    /// The AMI release, such as 1.33.0-20250704. A change rolls the nodes. It does not set the Kubernetes version, so
    /// write both to change the minor.
    pub release_version: Option<String>,
    /// Lets a roll evict pods that a PodDisruptionBudget protects. It starts no roll by itself.
    pub force_update_version: Option<bool>,
    /// Kubernetes labels for the nodes, as a map. When present, the group has exactly these. Keys that start with
    /// kubernetes.io/, k8s.io/, eks.amazonaws.com/ or node-role.kubernetes.io/ are refused.
    pub labels: Option<BTreeMap<String, String>>,
    /// Kubernetes taints for the nodes. When present, the group has exactly these.
    pub taints: Option<Vec<Taint>>,
    /// AWS tags on the node group itself, as a map. Tags that others set stay. Keys that start with aws: are
    /// refused, and never touched. Paddock's own, such as paddock.dev/owner, are refused too.
    pub tags: Option<BTreeMap<String, String>>,
    /// AWS tags on the group's Auto Scaling groups. Tags that others set stay. There is room for 45 with the hints, or
    /// 44 with drain. If they do not fit, none is written. Keys that start with aws: or eks: are refused.
    pub auto_scaling_group_tags: Option<Vec<AutoScalingGroupTag>>,
    /// How EKS rolls the nodes.
    pub update_config: Option<UpdateConfig>,
    /// Whether and how EKS repairs unhealthy nodes.
    pub node_repair_config: Option<NodeRepairConfig>,
    /// A pool of instances that are kept ready to join.
    pub warm_pool_config: Option<WarmPoolConfig>,
    /// An existing EC2 launch template, or the data of one that Paddock owns. It cannot be added, removed or swapped later.
    pub launch_template: Option<LaunchTemplate>,
    /// SSH access to the nodes. Not with a launch template. Immutable.
    pub remote_access: Option<RemoteAccess>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InstanceTypeSelector {
    /// The exact number of vCPUs. Required.
    pub v_cpus: Option<Number>,
    /// The exact memory in GiB. Required. Write a fraction in quotes, such as "0.5".
    #[serde(rename = "memoryGiB")]
    pub memory_gib: Option<Number>,
    /// x86_64 or arm64. The default is that of amiType, then of the live group, then x86_64.
    pub architecture: Option<String>,
    /// The number of NVIDIA GPUs. The default is no accelerator.
    pub gpus: Option<Number>,
    /// Only types that match one of these patterns, such as m7*. Burstable, metal, accelerated and previous-generation
    /// types are left out, unless a pattern matches nothing else.
    pub allow: Option<Vec<String>>,
    /// No type that matches one of these patterns.
    pub deny: Option<Vec<String>>,
    /// The most types, 1 to 20 (the default).
    pub max_matches: Option<Number>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScalingConfig {
    /// The fewest nodes. A create defaults it to 1, or to 0 for a desiredSize of 0.
    pub min_size: Option<Number>,
    /// The most nodes; at least 1. A create defaults it to the size or 2, whichever is more.
    pub max_size: Option<Number>,
    /// The number of nodes. Leave it out when an autoscaler owns the size: the group then starts at minSize.
    pub desired_size: Option<Number>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Taint {
    /// The taint's key.
    pub key: String,
    /// The taint's value.
    pub value: Option<String>,
    /// NoSchedule, PreferNoSchedule or NoExecute. EKS's spellings, such as NO_SCHEDULE, are the same.
    pub effect: String,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AutoScalingGroupTag {
    /// The tag's key.
    pub key: String,
    /// The tag's value.
    pub value: Option<String>,
    /// Whether instances launched from now on get the tag too.
    pub propagate_at_launch: Option<bool>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateConfig {
    /// How many nodes may be unavailable at once, 1 to 100.
    pub max_unavailable: Option<Number>,
    /// What percentage of the nodes may be unavailable at once, in place of maxUnavailable.
    pub max_unavailable_percentage: Option<Number>,
    /// DEFAULT launches new nodes first; MINIMAL terminates old ones first.
    pub update_strategy: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeRepairConfig {
    /// Whether EKS repairs unhealthy nodes.
    pub enabled: Option<bool>,
    /// Repairs stop while more nodes than this are unhealthy.
    pub max_unhealthy_node_threshold_count: Option<Number>,
    /// The same threshold as a percentage, in place of the count.
    pub max_unhealthy_node_threshold_percentage: Option<Number>,
    /// How many nodes are repaired at once.
    pub max_parallel_nodes_repaired_count: Option<Number>,
    /// The same limit as a percentage, in place of the count.
    pub max_parallel_nodes_repaired_percentage: Option<Number>,
    /// Other actions and waits for particular conditions.
    pub node_repair_config_overrides: Option<Vec<NodeRepairOverride>>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeRepairOverride {
    /// The node condition that this applies to.
    pub node_monitoring_condition: String,
    /// The reason of that condition.
    pub node_unhealthy_reason: String,
    /// Minutes to wait before the repair.
    pub min_repair_wait_time_mins: Number,
    /// Replace, Reboot or NoAction.
    pub repair_action: String,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WarmPoolConfig {
    /// Whether the group has a warm pool. False removes it.
    pub enabled: Option<bool>,
    /// The fewest instances in the pool.
    pub min_size: Option<Number>,
    /// The most instances in the pool and the group together.
    pub max_group_prepared_capacity: Option<Number>,
    /// STOPPED, RUNNING or HIBERNATED.
    pub pool_state: Option<String>,
    /// Whether instances return to the pool on scale-in.
    pub reuse_on_scale_in: Option<bool>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RemoteAccess {
    /// The name of an EC2 key pair. Without source security groups, SSH is open to the internet.
    pub ec2_ssh_key: Option<String>,
    /// The security groups from which SSH is allowed.
    pub source_security_group_ids: Option<Vec<String>>,
    /// The objects that give those security groups' IDs.
    pub source_security_group_id_refs: Option<Vec<Reference>>,
    /// Selects the objects that give those security groups' IDs.
    pub source_security_group_id_selector: Option<Selector>,
}
