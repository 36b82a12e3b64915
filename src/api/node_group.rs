//! The `NodeGroup` kind and its policies.

// Clippy takes the same argument in two `printcolumn`s for a repeated attribute.
#![allow(clippy::duplicated_attributes)]

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::{CustomResource, ResourceExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::drain::Drain;
use super::parameter::Parameter;
use super::{ForProvider, NodeGroupStatus, annotation};

/// The node group that should exist, and how Paddock may get there.
#[skip_serializing_none]
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "eks.paddock.dev",
    version = "v1alpha1",
    kind = "NodeGroup",
    namespaced,
    shortname = "ng",
    status = "NodeGroupStatus",
    doc = "An Amazon EKS managed node group.",
    printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].status"),
    printcolumn(name = "Synced", type_ = "string", json_path = ".status.conditions[?(@.type==\"Synced\")].status"),
    printcolumn(name = "External-Name", type_ = "string", json_path = ".status.externalName"),
    printcolumn(name = "Status", type_ = "string", json_path = ".status.atProvider.status"),
    printcolumn(name = "Version", type_ = "string", json_path = ".status.atProvider.version"),
    printcolumn(name = "Desired", type_ = "integer", json_path = ".status.atProvider.scalingConfig.desiredSize"),
    printcolumn(name = "Reason", type_ = "string", json_path = ".status.summary.reason"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(name = "Message", type_ = "string", priority = "1", json_path = ".status.summary.message")
)]
#[serde(rename_all = "camelCase")]
pub struct NodeGroupSpec {
    /// The ProviderConfig whose credentials are used. Without it, the controller's own are.
    pub provider_config_ref: Option<ProviderConfigRef>,
    /// What Paddock may do in AWS: `["*"]` (the default), or Observe with any of Create, Update and Delete.
    pub management_policies: Option<Vec<ManagementPolicy>>,
    /// Whether deleting this object deletes the group (Delete, the default) or leaves it (Orphan).
    pub deletion_policy: Option<DeletionPolicy>,
    /// Whether an existing group is taken over: Never (the default), IfUnowned, or Always, which also takes another owner's.
    pub adoption_policy: Option<AdoptionPolicy>,
    /// What a change of an immutable field does: Block (the default), CreateBeforeDelete, or CreateThenWait, which keeps both groups until the annotation paddock.dev/retire names the old one.
    pub replacement_policy: Option<ReplacementPolicy>,
    /// Whether desiredSize is held (Enforce, the default) or sent only when its value changes (OnChange). OnChange
    /// sends none on adoption. Under Enforce, the third correction in a row raises a SizeContested Warning.
    pub desired_size_policy: Option<DesiredSizePolicy>,
    /// Adds the node-template tags with which cluster-autoscaler scales up from zero to the Auto Scaling groups: one
    /// for each label and taint. Where there is room, more follow for Windows, Neuron devices, ephemeral storage, the
    /// capacity type and the group's name. A tag that you write wins.
    pub autoscaler_hints: Option<bool>,
    /// Empties nodes through the Eviction API before a replacement, a shrink or a deletion takes them away. `{}` takes the defaults.
    pub drain: Option<Drain>,
    /// Which upgrades happen unasked, how, and when nodes may roll. Durations are days, hours, minutes and seconds,
    /// such as 14d or 1h30m.
    pub upgrade: Option<Upgrade>,
    /// Values that forProvider uses as $(name).
    pub parameters: Option<Vec<Parameter>>,
    /// The group as EKS should have it. An absent field is not managed.
    pub for_provider: ForProvider,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProviderConfigRef {
    /// The name of the ProviderConfig.
    pub name: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ManagementPolicy {
    #[default]
    #[serde(rename = "*")]
    All,
    Observe,
    Create,
    Update,
    Delete,
    LateInitialize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum DeletionPolicy {
    #[default]
    Delete,
    Orphan,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum AdoptionPolicy {
    #[default]
    Never,
    IfUnowned,
    Always,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ReplacementPolicy {
    #[default]
    Block,
    CreateBeforeDelete,
    CreateThenWait,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum DesiredSizePolicy {
    #[default]
    Enforce,
    OnChange,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Upgrade {
    /// Manual (the default), or FollowCluster to follow the control plane. A written forProvider.version beats it. A
    /// written Amazon Linux or Windows releaseVersion stalls it once the control plane moves on.
    pub version: Option<VersionPolicy>,
    /// Manual (the default), or Latest to follow the release that AWS recommends. A written forProvider.releaseVersion
    /// beats it. It serves Amazon Linux, Bottlerocket and Windows. If EKS refuses the release, Paddock tries once
    /// without it and then asks daily, or every ten minutes in a RolloutPlan.
    pub release: Option<ReleasePolicy>,
    /// How old a recommended release must be before Latest takes it, such as 72h or 3d. It counts from the last change
    /// of AWS's SSM parameter. A release that AWS replaces sooner is never taken. FollowCluster waits for it too. A new
    /// group, or a written version, takes the newest release whatever its age.
    pub min_release_age: Option<String>,
    /// How long FollowCluster waits after it first sees a newer control plane, such as 7d, in which EKS can roll that back.
    pub min_version_age: Option<String>,
    /// The RolloutPlan that says when Latest and FollowCluster take a release, and how many groups roll at once.
    pub rollout_plan: Option<String>,
    /// Roll (the default) has EKS replace the nodes. BlueGreen makes a successor and drains to it, and needs drain.
    pub strategy: Option<Strategy>,
    /// When a roll or either half of a replacement may start. Without any, at any time.
    pub windows: Option<Vec<Window>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum VersionPolicy {
    #[default]
    Manual,
    FollowCluster,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ReleasePolicy {
    #[default]
    Manual,
    Latest,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Strategy {
    #[default]
    Roll,
    BlueGreen,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Window {
    /// The days on which the window opens. Without any, every day. It may run past midnight.
    pub days: Option<Vec<Day>>,
    /// The local time at which it opens, such as "02:00".
    pub start: String,
    /// How long it stays open, such as 4h or 1h30m; at most 168h. It keeps that length when the clocks change.
    pub duration: String,
    /// An IANA time zone, such as Europe/Stockholm. The default is UTC.
    pub time_zone: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Day {
    Mon,
    Tue,
    Wed,
    Thu,
    Fri,
    Sat,
    Sun,
}

impl NodeGroupSpec {
    pub fn allows(&self, policy: ManagementPolicy) -> bool {
        self.management_policies
            .as_ref()
            .is_none_or(|list| list.contains(&policy) || list.contains(&ManagementPolicy::All))
    }

    /// The policy by which deleting the object leaves its group in AWS, if one does.
    pub fn orphaned_by(&self) -> Option<&'static str> {
        match self.deletion_policy {
            Some(DeletionPolicy::Orphan) => Some("deletionPolicy is Orphan"),
            _ => (!self.allows(ManagementPolicy::Delete)).then_some("managementPolicies lacks Delete"),
        }
    }

    pub fn rollout_plan(&self) -> Option<&str> {
        self.upgrade.as_ref()?.rollout_plan.as_deref()
    }

    pub fn follows_cluster(&self) -> bool {
        self.upgrade.as_ref().is_some_and(|upgrade| upgrade.version == Some(VersionPolicy::FollowCluster))
    }

    pub fn follows_releases(&self) -> bool {
        self.upgrade.as_ref().is_some_and(|upgrade| upgrade.release == Some(ReleasePolicy::Latest))
    }

    pub fn is_blue_green(&self) -> bool {
        self.upgrade.as_ref().is_some_and(|upgrade| upgrade.strategy == Some(Strategy::BlueGreen))
    }
}

impl NodeGroup {
    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations().get(key).map(String::as_str)
    }

    pub fn condition(&self, kind: &str) -> Option<&Condition> {
        self.status.as_ref()?.conditions.iter().find(|condition| condition.type_ == kind)
    }

    /// Status describes the present generation.
    pub fn is_observed(&self) -> bool {
        self.status.as_ref().is_some_and(|status| status.observed_generation == self.metadata.generation)
    }

    /// A verb of the command line for this object, quoted for a message.
    pub fn command(&self, verb: &str) -> String {
        let namespace = self.metadata.namespace.as_ref().map(|it| format!(" -n {it}")).unwrap_or_default();
        format!("`paddock {verb} {}{namespace}`", self.name_any())
    }

    /// The annotation that pauses this object, if one does.
    pub fn paused_by(&self) -> Option<&'static str> {
        annotation::PAUSED.into_iter().find(|key| self.annotation(key) == Some("true"))
    }
}
