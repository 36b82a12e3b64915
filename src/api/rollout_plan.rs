//! The `RolloutPlan` kind: the stages that a release passes through, and what each is offered.

// Clippy takes the same argument in two `printcolumn`s for a repeated attribute.
#![allow(clippy::duplicated_attributes)]

use std::fmt;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::is_default;
use super::scope::{self, LabelSelector, Labels};

/// The stages, in order, and the releases that none may take.
#[skip_serializing_none]
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "eks.paddock.dev",
    version = "v1alpha1",
    kind = "RolloutPlan",
    status = "RolloutPlanStatus",
    derive = "PartialEq",
    doc = "Promotes AMI releases and Kubernetes versions from stage to stage. A NodeGroup joins it with upgrade.rolloutPlan.",
    printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].status"),
    printcolumn(name = "Offered", type_ = "string", json_path = ".status.summary.offered"),
    printcolumn(name = "Current", type_ = "string", json_path = ".status.summary.current"),
    printcolumn(name = "Rolling", type_ = "string", json_path = ".status.summary.rolling"),
    printcolumn(name = "Failed", type_ = "string", json_path = ".status.summary.failed"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(
        name = "Message",
        type_ = "string",
        priority = "1",
        json_path = ".status.conditions[?(@.type==\"Ready\")].message"
    )
)]
#[serde(rename_all = "camelCase")]
pub struct RolloutPlanSpec {
    /// The stages, from first to last. A NodeGroup belongs to the first that selects it.
    pub stages: Vec<Stage>,
    /// Releases that no policy takes, in any stage.
    pub blocked_releases: Option<Vec<String>>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Stage {
    /// The stage's name.
    pub name: String,
    /// The namespaces of its NodeGroups, or "*" for all.
    pub namespaces: Vec<String>,
    /// The labels that its NodeGroups must have. Without it, any.
    pub selector: Option<LabelSelector>,
    /// How long its groups must run a release, healthy, before the next stage is offered it, such as 24h or 7d. The
    /// default is 0s. A group's soak starts again when it is degraded, paused or rolled, and when it first gets nodes.
    pub soak: Option<String>,
    /// The most groups of the stage that roll or are replaced at once, over all clusters. A failed roll keeps its
    /// place. Without it, any number. A replacement keeps its place until the old group is gone. Groups go in the order
    /// in which they asked.
    pub max_concurrent: Option<i32>,
    /// Whether a release must be in approved as well as proven. The default is false.
    pub require_approval: Option<bool>,
    /// Releases that a person has approved. They need no proof where no earlier stage runs their AMI type and version.
    pub approved: Option<Vec<String>>,
}

/// What each stage is offered. NodeGroups in every shard obey it.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RolloutPlanStatus {
    /// The generation that this status describes; -1 until the controller has seen the object.
    pub observed_generation: Option<i64>,
    /// The object that this status was made for. A backup tool restores it to another.
    pub uid: Option<String>,
    /// What `kubectl get` shows.
    pub summary: Option<PlanSummary>,
    /// The stages, in the order of the spec.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<StageStatus>,
    /// The releases that have failed or been rolled back. Each is stopped in its stage and all later ones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<FailedRelease>,
    /// Ready, and Stalled if the spec cannot be read. A failed release changes neither.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlanSummary {
    /// The releases that each stage is offered.
    pub offered: String,
    /// How many of each stage's groups are current.
    pub current: String,
    /// How many are rolling.
    pub rolling: String,
    /// How many have failed.
    pub failed: String,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct StageStatus {
    /// The stage's name.
    pub name: String,
    /// How many NodeGroups it has.
    pub groups: u32,
    /// How many of them have all that they are offered.
    pub current: u32,
    /// How many are rolling or being replaced.
    pub rolling: u32,
    /// How many have a roll that failed or was rolled back.
    pub failed: u32,
    /// A stage with no record offers nothing until each of its groups has reported. These have not; at most 50 are named.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub awaited: Vec<String>,
    /// The groups that have not said what they follow, so that no later stage can pass this one over; at most 50 are named.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unreported: Vec<String>,
    /// One entry for each AMI type and minor version that its groups follow.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<LineStatus>,
    /// The groups that may roll, under maxConcurrent.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<Place>,
}

/// An AMI type and a minor version, whose releases follow one another.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    /// The AMI type.
    pub ami_type: String,
    /// The Kubernetes version.
    pub version: String,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LineStatus {
    #[serde(flatten)]
    pub line: Line,
    /// The earlier stage whose proof this one takes.
    pub after: Option<String>,
    /// The release that the stage's groups take.
    pub offered: Option<Release>,
    /// The offer rests on an earlier stage's proof, and so stands if that stage moves on to another version.
    #[serde(default, skip_serializing_if = "is_default")]
    pub was_proven: bool,
    /// A newer one that would be offered had it not failed here. Only the groups in which it failed try it again.
    pub stopped: Option<Release>,
    /// The release that is being proven.
    pub soaking: Option<String>,
    /// When its soak ends, once every group runs it.
    #[schemars(with = "Option<String>")]
    pub soak_until: Option<Timestamp>,
    /// The groups that delay its proof, or the next offer; at most 50 are named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub delayed_by: Vec<Delay>,
    /// How many more delay it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub delayed_by_more: u32,
    /// The last ten releases that the stage has proven, newest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub proven: Vec<Release>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Release {
    /// The release, such as 1.33.5-20261201.
    pub release: String,
    /// When AWS published it or, where that is not known, when it was first seen. minReleaseAge counts from then.
    #[schemars(with = "String")]
    pub since: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Delay {
    /// The NodeGroup, as namespace/name.
    pub group: String,
    /// What it lacks.
    pub reason: String,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    /// The NodeGroup, as namespace/name.
    pub group: String,
    /// The request that this answers, from the group's status.stage.ticket.
    #[schemars(with = "String")]
    pub ticket: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FailedRelease {
    #[serde(flatten)]
    pub line: Line,
    /// The release.
    pub release: String,
    /// The stage in which it failed.
    pub stage: String,
    /// The NodeGroup, as namespace/name. The release goes on if that group takes it after all.
    pub group: String,
    /// When it failed.
    #[schemars(with = "String")]
    pub at: Timestamp,
}

impl RolloutPlanSpec {
    /// The position of the first stage that selects such a group.
    pub fn stage_of(&self, namespace: &str, labels: &Labels) -> Option<usize> {
        self.stages.iter().position(|it| scope::selects(&it.namespaces, it.selector.as_ref(), namespace, labels))
    }

    pub fn blocks(&self, release: &str) -> bool {
        self.blocked_releases.iter().flatten().any(|blocked| blocked == release)
    }
}

impl StageStatus {
    pub fn line(&self, line: &Line) -> Option<&LineStatus> {
        self.lines.iter().find(|status| status.line == *line)
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.ami_type, self.version)
    }
}
