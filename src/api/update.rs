//! EKS's updates and health issues, as status shows them.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::settings::Tags;

/// A health issue of a group, or an error of an update.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Issue {
    /// EKS's code for it.
    pub code: String,
    /// EKS's words.
    pub message: String,
    /// The resources concerned.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resource_ids: Vec<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Update {
    /// The update's ID.
    pub id: String,
    /// ConfigUpdate or VersionUpdate.
    #[serde(rename = "type")]
    pub kind: String,
    /// InProgress, Successful, Failed or Cancelled.
    pub status: String,
    /// Why it failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<Issue>,
    #[serde(skip)]
    pub created_at: Option<Timestamp>,
    /// By EKS's names, such as `Version` and `LaunchTemplateVersion`.
    #[serde(skip)]
    pub params: Tags,
}
