//! `status.upgrade`, `status.history` and `status.stage`, and the notes that the upgrade policies keep.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::is_default;
use super::rollout_plan::{Line, Release};

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpgradeStatus {
    /// The version of the control plane.
    pub cluster_version: Option<String>,
    /// The release that AWS recommends for the group's AMI type and version.
    pub latest_release: Option<String>,
    /// Since when the group is known to lack one of the two. Absent while it has both. It counts from when AWS
    /// published the release, or Paddock first saw the version. A roll starts it again.
    #[schemars(with = "Option<String>")]
    pub behind_since: Option<Timestamp>,
    /// When the wait for an age, a soak, a window or a freeze ends.
    #[schemars(with = "Option<String>")]
    pub next_at: Option<Timestamp>,
}

/// Something that the group has run, or was to run.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Revision {
    /// The AMI type.
    pub ami_type: Option<String>,
    /// The Kubernetes version.
    pub version: Option<String>,
    /// The AMI release.
    pub release_version: Option<String>,
    /// The version of the launch template.
    pub template_version: Option<String>,
    /// Initial for what the group was made or found with, Succeeded, Failed, or RolledBack.
    pub outcome: Outcome,
    /// When that happened, or was first seen.
    #[schemars(with = "String")]
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Outcome {
    #[default]
    Initial,
    Succeeded,
    Failed,
    RolledBack,
}

impl Outcome {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::RolledBack)
    }
}

/// What a group tells its RolloutPlan.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct StageReport {
    /// The RolloutPlan.
    pub plan: String,
    /// The stage, if one selects the group.
    pub name: Option<String>,
    /// The last pass could not look at the group, so the rest may be out of date.
    #[serde(skip_serializing_if = "is_default")]
    pub stale: bool,
    /// The AMI types and versions that the group's policies follow.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub follows: Vec<Followed>,
    /// What it runs while its spec writes something lower, or what its successor was lowered from. That stops the release at once.
    pub leaves: Option<Box<Revision>>,
    /// Since when it has run its release and been healthy.
    #[schemars(with = "Option<String>")]
    pub healthy_since: Option<Timestamp>,
    /// It has had nodes since then.
    #[serde(skip_serializing_if = "is_default")]
    pub had_nodes: bool,
    /// It was seen healthy after the stage's soak had passed.
    #[serde(skip_serializing_if = "is_default")]
    pub soaked: bool,
    /// When it asked for a place under maxConcurrent. It is dropped when the place is no longer needed.
    #[schemars(with = "Option<String>")]
    pub ticket: Option<Timestamp>,
    /// Rolling or Failed, while it counts against maxConcurrent.
    pub activity: Option<Activity>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Followed {
    #[serde(flatten)]
    pub line: Line,
    /// It runs this version, and keeps its release, since upgrade.release is Manual.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keeps_release: bool,
    /// In the first stage: the release that the group would take with no plan.
    pub recommended: Option<Release>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Activity {
    Rolling,
    Failed,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpgradeMemory {
    /// status.history has to be filled in from EKS's list of updates.
    pub unread: Option<Unread>,
    /// The control plane's newer version, and when it was first seen. minVersionAge counts from then.
    pub cluster: Option<SeenVersion>,
    /// The releases that have waited out minReleaseAge or are waiting, which AWS may since have followed with others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ripening: Vec<Followed>,
    /// What someone has lowered the group from.
    pub lowered: Option<Lowered>,
    /// A release that EKS has refused.
    pub refused: Option<Refused>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Unread {
    // The group is adopted, or an earlier release of Paddock kept no history.
    New,
    // Status was lost, and with it any note that a person had lowered the group.
    Lost,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SeenVersion {
    /// The version.
    pub version: String,
    /// When it was first seen.
    #[schemars(with = "String")]
    pub since: Timestamp,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Lowered {
    /// No policy raises the group to this version.
    pub version: Option<String>,
    /// Nor to this release of its present version, or an older one.
    pub release: Option<String>,
    /// Where a lowering is only suspected, when the control plane can no longer be rolled back.
    #[schemars(with = "Option<String>")]
    pub until: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Refused {
    /// The release.
    pub release: String,
    /// When it was last refused.
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// The one try without it has been made.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tried_without: bool,
}
