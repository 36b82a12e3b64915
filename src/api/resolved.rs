//! `status.resolved`: what references and parameters gave, and from where.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::is_default;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Resolved {
    /// The cluster's name.
    pub cluster_name: Option<String>,
    /// The nodes' role.
    pub node_role_arn: Option<String>,
    /// The nodes' subnets.
    pub subnet_ids: Option<Vec<String>>,
    /// What instanceTypeSelector chose.
    pub instance_types: Option<Vec<String>>,
    /// The security groups from which SSH is allowed.
    pub source_security_group_ids: Option<Vec<String>>,
    /// The security groups of launchTemplate.data.
    pub security_group_ids: Option<Vec<String>>,
    /// The referenced launch template.
    pub launch_template_id: Option<String>,
    /// Where each referenced value came from, by field.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sources: BTreeMap<String, ReferenceSource>,
    /// The refs and selectors that the live group stands for, by field.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub pins: BTreeMap<String, Pin>,
    /// What each parameter resolved to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<ResolvedParameter>,
    /// Whether these values are those of a group that exists. Until then they are resolved afresh.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pinned: bool,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReferenceSource {
    /// The objects that gave the value.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub from: Vec<String>,
    /// A hash of the ref or selector. The value stays pinned while it is the same.
    pub hash: String,
    /// The value is to be taken from the live group, and could not be read yet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pending: bool,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pin {
    /// The hashes of the last few refs and selectors that gave the group's value.
    pub hashes: Vec<String>,
    /// That value, where EKS's description of the group does not show it.
    pub values: Option<Vec<String>>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResolvedParameter {
    /// The parameter's name.
    pub name: String,
    /// Its last known value, cut to 256 characters; a list is shown with commas. Left out where only user data uses it.
    pub value: Option<String>,
    /// Where the value is read.
    pub from: String,
    /// Resolved; Defaulted, where the source does not exist; Unconfirmed, where a default may not change the live group; Redirected, where the name or the source is new and a default may not disturb a node; or Waiting for a first value.
    #[serde(default)]
    pub state: ParameterState,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ParameterState {
    #[default]
    Resolved,
    Defaulted,
    Unconfirmed,
    Redirected,
    Waiting,
}
