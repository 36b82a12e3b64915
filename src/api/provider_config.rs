//! The `ProviderConfig` kind: whose credentials, for which namespaces.

// Clippy takes the same argument in two `printcolumn`s for a repeated attribute.
#![allow(clippy::duplicated_attributes)]

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

/// A way into an AWS account, and who may use it.
#[skip_serializing_none]
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "eks.paddock.dev",
    version = "v1alpha1",
    kind = "ProviderConfig",
    doc = "AWS credentials for NodeGroups, and the namespaces that may use them.",
    printcolumn(name = "Region", type_ = "string", json_path = ".spec.region"),
    printcolumn(name = "Role", type_ = "string", json_path = ".spec.assumeRole.roleArn"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[serde(rename_all = "camelCase")]
pub struct ProviderConfigSpec {
    /// The namespaces whose NodeGroups may use this, or "*" for all. In a namespace that is taken out, groups can
    /// still be observed and deleted, but not changed.
    pub allowed_namespaces: Vec<String>,
    /// The EKS clusters that they may reach. Absent means any.
    pub allowed_clusters: Option<Vec<String>>,
    /// Whether they may take over existing groups. The default is false.
    pub allow_adoption: Option<bool>,
    /// The region of NodeGroups that name none.
    pub region: Option<String>,
    /// A role that the controller assumes. Without it, the controller's own credentials are used.
    pub assume_role: Option<AssumeRole>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AssumeRole {
    /// The role's ARN.
    pub role_arn: String,
    /// The external ID that the role's trust policy asks for.
    pub external_id: Option<String>,
}
