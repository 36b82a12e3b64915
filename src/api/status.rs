//! What a `NodeGroup` reports.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::change::Change;
use super::drain::DrainStatus;
use super::handover::Handover;
use super::is_default;
use super::memory::Memory;
use super::provider_config::AssumeRole;
use super::resolved::Resolved;
use super::settings::Config;
use super::update::{Issue, Update};
use super::upgrade::{Revision, StageReport, UpgradeStatus};

/// What Paddock sees and remembers. Losing it never touches a node.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeGroupStatus {
    /// The generation that this status describes; -1 until the controller has seen the object.
    pub observed_generation: Option<i64>,
    /// The external ID, cluster-name:nodegroup-name.
    pub external_name: Option<String>,
    /// What `kubectl get` shows: why the group is not synced or, if it is, its health issues.
    pub summary: Option<Summary>,
    /// Where the group is. Recorded before it is created, and used for every later call.
    pub identity: Option<Identity>,
    /// What references and parameters resolved to, and from where.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resolved: Resolved,
    /// The group as EKS last described it.
    pub at_provider: Option<AtProvider>,
    /// The EKS update that is running, or that failed last.
    pub update: Option<Update>,
    /// The group that is replacing this one.
    pub successor: Option<Successor>,
    /// The drain that is under way.
    pub drain: Option<DrainStatus>,
    /// Who takes over the groups of an object that is being deleted.
    pub handover: Option<Handover>,
    /// The group's place among those of its cluster that roll nodes. A group holds a turn while it rolls, waits to
    /// retry a roll, or works on a replacement. It holds none while it soaks or waits for a person.
    pub rollout: Option<Rollout>,
    /// When the next maintenance window opens, while a change waits for it.
    #[schemars(with = "Option<String>")]
    pub next_window: Option<Timestamp>,
    /// How far the group is behind its control plane and the newest release. What the role may not read is absent.
    pub upgrade: Option<UpgradeStatus>,
    /// The last five versions, releases and template versions with their outcomes, newest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<Revision>,
    /// What the group tells its RolloutPlan.
    pub stage: Option<StageReport>,
    /// What differs between the spec and AWS, and what changing it does to nodes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pending_changes: Vec<Change>,
    /// What nobody refuses, and yet may not do what the spec's author meant.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// The controller's own notes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub memory: Memory,
    /// Ready, Synced, and Reconciling or Stalled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// The reason of Synced or, for a synced group that is degraded, the code of its first health issue.
    pub reason: String,
    /// The words that go with it.
    pub message: String,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    /// The AWS account.
    pub account: String,
    /// The AWS region.
    pub region: String,
    /// The role that the controller assumes to get there.
    pub assume_role: Option<AssumeRole>,
    /// The cluster's name.
    pub cluster_name: String,
    /// The group's name.
    pub node_group_name: String,
    /// The name that the spec asked for, where a replacement has added a suffix to it.
    pub base_name: Option<String>,
    /// The group's ARN, once it exists and is this object's.
    pub arn: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AtProvider {
    /// EKS's state of the group, such as ACTIVE.
    pub status: String,
    /// The group's ARN.
    pub arn: String,
    #[serde(flatten)]
    pub config: Config,
    /// The group's health.
    #[serde(default)]
    pub health: Health,
    /// What EKS made for the group.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resources: Resources,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    /// What EKS finds wrong.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub issues: Vec<Issue>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Resources {
    /// The names of the Auto Scaling groups.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub auto_scaling_groups: Vec<String>,
    /// The security group that allows SSH.
    pub remote_access_security_group: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Successor {
    /// Its name, recorded before it is created.
    pub name: String,
    /// The name that the spec asked for, where this one has a suffix.
    pub base_name: Option<String>,
    /// Creating, Verifying, Draining, Soaking, WaitingForApproval, Retiring or Abandoning.
    #[serde(default)]
    pub phase: Phase,
    /// The last desiredSize that was acted on for the successor; -1 where the spec had none.
    pub written_size: Option<i32>,
    /// The size of the old group when the successor was made.
    pub old_size: Option<i32>,
    /// The successor as EKS last described it.
    pub at_provider: Option<AtProvider>,
    /// What it ran until someone lowered it. That stops the release, and no policy raises it again once it has taken over.
    pub lowered_from: Option<Box<Revision>>,
    /// The old group's delete has been sent and not refused, so the replacement finishes whatever the spec says.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retiring: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Phase {
    #[default]
    Creating,
    Verifying,
    Draining,
    Soaking,
    WaitingForApproval,
    Retiring,
    Abandoning,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rollout {
    /// Waiting for its turn, Rolling, Retrying after a failure, or Stalled.
    pub state: RolloutState,
    /// Since when. Waiting groups are served in this order.
    #[schemars(with = "String")]
    pub since: Timestamp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum RolloutState {
    #[default]
    Waiting,
    Rolling,
    Retrying,
    Stalled,
}
