//! The `Freeze` kind: a time in which no node is taken away.

// Clippy takes the same argument in two `printcolumn`s for a repeated attribute.
#![allow(clippy::duplicated_attributes)]

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::scope::{self, LabelSelector, Labels};

/// Which NodeGroups are frozen, and when.
#[skip_serializing_none]
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "eks.paddock.dev",
    version = "v1alpha1",
    kind = "Freeze",
    plural = "freezes",
    status = "FreezeStatus",
    derive = "PartialEq",
    doc = "Holds every roll, shrink, replacement and deletion of the NodeGroups that it selects. Growth and harmless changes go on.",
    printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].status"),
    printcolumn(name = "State", type_ = "string", json_path = ".status.state"),
    printcolumn(name = "From", type_ = "string", json_path = ".spec.from"),
    printcolumn(name = "Until", type_ = "string", json_path = ".spec.until"),
    printcolumn(name = "Reason", type_ = "string", json_path = ".spec.reason"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[serde(rename_all = "camelCase")]
pub struct FreezeSpec {
    /// The namespaces whose NodeGroups are frozen, or "*" for all.
    pub namespaces: Vec<String>,
    /// The labels that those NodeGroups must have. Without it, all of them are frozen.
    pub selector: Option<LabelSelector>,
    /// When the freeze begins, such as 2026-11-26T00:00:00Z. Without it, at once.
    pub from: Option<String>,
    /// When it ends, such as 2026-12-01T08:00:00+01:00. Without it, when the object is deleted.
    pub until: Option<String>,
    /// Why. It is shown in the status of each group that waits.
    pub reason: Option<String>,
}

/// What the controller has made of the Freeze. It is obeyed whatever this says.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FreezeStatus {
    /// The generation that this status describes; -1 until the controller has seen the object.
    pub observed_generation: Option<i64>,
    /// Scheduled, InForce or Ended.
    pub state: Option<FreezeState>,
    /// Ready, and Stalled if the spec cannot be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum FreezeState {
    Scheduled,
    InForce,
    Ended,
}

impl FreezeSpec {
    pub fn selects(&self, namespace: &str, labels: &Labels) -> bool {
        scope::selects(&self.namespaces, self.selector.as_ref(), namespace, labels)
    }
}
