//! Refs and selectors, which find a value in another object.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reference {
    /// The object's name. A namespaced one must be in this namespace.
    pub name: String,
    /// Looks only in this API group; "" means ConfigMaps.
    pub api_group: Option<String>,
    /// When the value is looked up again.
    pub policy: Option<ReferencePolicy>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Selector {
    /// Labels that the object must have.
    pub match_labels: Option<BTreeMap<String, String>>,
    /// Requirements that the object's labels must meet.
    pub match_expressions: Option<Vec<Requirement>>,
    /// The object must have the same controlling owner as this one. Without an owner, nothing matches.
    pub match_controller_ref: Option<bool>,
    /// For subnets only, in place of the other matches: tags that they must have in EC2, within the cluster's VPC.
    pub match_tags: Option<BTreeMap<String, String>>,
    /// For subnets only: keeps those in these zones, by name or ID, and waits until each zone has one.
    pub availability_zones: Option<Vec<String>>,
    /// For lists only: wait until at least this many match. The default is 1.
    pub min_matches: Option<i32>,
    /// Looks only in this API group; "" means ConfigMaps.
    pub api_group: Option<String>,
    /// When the value is looked up again.
    pub policy: Option<ReferencePolicy>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Requirement {
    /// The label's key.
    pub key: String,
    /// In, NotIn, Exists or DoesNotExist.
    pub operator: Operator,
    /// The values, for In and NotIn.
    pub values: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Operator {
    #[default]
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReferencePolicy {
    /// IfNotPresent (the default) pins the value once the group exists; Always follows the target.
    pub resolve: Option<ResolvePolicy>,
    /// Required (the default) waits for the target; Optional goes on without it.
    pub resolution: Option<ResolutionPolicy>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ResolvePolicy {
    #[default]
    IfNotPresent,
    Always,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ResolutionPolicy {
    #[default]
    Required,
    Optional,
}
