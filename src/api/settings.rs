//! A group's settings with one spelling for each value: wanted, observed, or sent in a create.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::is_default;

pub type Tags = BTreeMap<String, String>;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Config {
    /// The nodes' role.
    pub node_role_arn: Option<String>,
    /// The nodes' subnets.
    pub subnet_ids: Option<BTreeSet<String>>,
    /// The instance types, in order of priority.
    pub instance_types: Option<Vec<String>>,
    /// The capacity type.
    pub capacity_type: Option<String>,
    /// The AMI type.
    pub ami_type: Option<String>,
    /// The root disk's size in GiB.
    pub disk_size: Option<i32>,
    /// SSH access.
    pub remote_access: Option<RemoteAccess>,
    /// The launch template.
    pub launch_template: Option<TemplateRef>,
    /// The Kubernetes version.
    pub version: Option<String>,
    /// The AMI release, or a custom image's ID.
    pub release_version: Option<String>,
    /// The size and its bounds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scaling_config: Scaling,
    /// The nodes' labels.
    pub labels: Option<Tags>,
    /// The nodes' taints.
    pub taints: Option<BTreeSet<Taint>>,
    /// The group's tags.
    pub tags: Option<Tags>,
    /// How nodes are rolled.
    pub update_config: Option<UpdateConfig>,
    /// How nodes are repaired.
    pub node_repair_config: Option<NodeRepair>,
    /// The warm pool.
    pub warm_pool_config: Option<WarmPool>,
}

#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Scaling {
    /// The fewest nodes.
    pub min_size: Option<i32>,
    /// The most nodes.
    pub max_size: Option<i32>,
    /// The number of nodes.
    pub desired_size: Option<i32>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RemoteAccess {
    /// The EC2 key pair.
    pub ec2_ssh_key: Option<String>,
    /// The security groups from which SSH is allowed.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub source_security_group_ids: BTreeSet<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TemplateRef {
    /// The template's ID.
    pub id: Option<String>,
    /// The template's name.
    pub name: Option<String>,
    /// The version's number.
    pub version: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Taint {
    /// The taint's key.
    pub key: String,
    /// The taint's effect, as EKS spells it.
    pub effect: String,
    /// The taint's value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: String,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateConfig {
    /// How many nodes may be unavailable at once.
    pub max_unavailable: Option<i32>,
    /// What percentage may be unavailable at once.
    pub max_unavailable_percentage: Option<i32>,
    /// The order of launching and terminating.
    pub update_strategy: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeRepair {
    /// Whether EKS repairs unhealthy nodes.
    pub enabled: Option<bool>,
    /// Repairs stop above this many unhealthy nodes.
    pub max_unhealthy_node_threshold_count: Option<i32>,
    /// Repairs stop above this percentage of unhealthy nodes.
    pub max_unhealthy_node_threshold_percentage: Option<i32>,
    /// How many nodes are repaired at once.
    pub max_parallel_nodes_repaired_count: Option<i32>,
    /// What percentage is repaired at once.
    pub max_parallel_nodes_repaired_percentage: Option<i32>,
    /// Other actions and waits for particular conditions.
    pub node_repair_config_overrides: Option<BTreeSet<RepairOverride>>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RepairOverride {
    /// The node condition.
    pub node_monitoring_condition: String,
    /// The reason of that condition.
    pub node_unhealthy_reason: String,
    /// Minutes to wait before the repair.
    pub min_repair_wait_time_mins: i32,
    /// What is done.
    pub repair_action: String,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WarmPool {
    /// Whether the group has a warm pool.
    pub enabled: Option<bool>,
    /// The fewest instances in the pool.
    pub min_size: Option<i32>,
    /// The most instances in the pool and the group together.
    pub max_group_prepared_capacity: Option<i32>,
    /// The state of the pool's instances.
    pub pool_state: Option<String>,
    /// Whether instances return to the pool on scale-in.
    pub reuse_on_scale_in: Option<bool>,
}
