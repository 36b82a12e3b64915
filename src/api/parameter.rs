//! `spec.parameters`: values that arrive late.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Parameter {
    /// The name that $(name) uses.
    pub name: String,
    /// The value, which may use earlier parameters.
    pub value: Option<super::Number>,
    /// Where the value is read, in place of value.
    pub value_from: Option<ValueFrom>,
    /// The value where the source does not exist; never where it could not be read, or once had a value. A missing key
    /// or field counts as a missing source.
    pub default: Option<super::Number>,
    /// With no value, drops the field, element or map entry that uses it, rather than waiting. A block that needs the
    /// field goes too: a taint, remoteAccess or launchTemplate.
    pub optional: Option<bool>,
    /// Steps applied in order to the value, or to the default.
    pub transforms: Option<Vec<Transform>>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ValueFrom {
    /// A key of a ConfigMap in this namespace.
    pub config_map_key_ref: Option<ConfigMapKeyRef>,
    /// A field of an object of a referenceable kind, in this namespace or cluster-scoped. It may hold text, a number or
    /// a list of those.
    pub object_field_ref: Option<ObjectFieldRef>,
    /// A CloudFormation export.
    pub cloud_formation_export: Option<Named>,
    /// An output of a CloudFormation stack.
    pub cloud_formation_output: Option<StackOutput>,
    /// An SSM String, or a StringList as a list; never a SecureString.
    pub ssm_parameter: Option<Named>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConfigMapKeyRef {
    /// The ConfigMap's name.
    pub name: String,
    /// The key in its data.
    pub key: String,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ObjectFieldRef {
    /// The object's group and version, such as ec2.aws.upbound.io/v1beta1.
    pub api_version: String,
    /// The object's kind.
    pub kind: String,
    /// The object's name.
    pub name: String,
    /// The field, such as status.atProvider.id or metadata.annotations[example.org/key].
    pub field_path: String,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Named {
    /// Its name in AWS, which may use earlier parameters.
    pub name: String,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StackOutput {
    /// The stack's name, which may use earlier parameters.
    pub stack: String,
    /// The output's key.
    pub key: String,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Transform {
    /// Splits text into a list at this separator. Spaces around each element are removed. Empty text gives an empty
    /// list.
    pub split: Option<String>,
    /// Joins a list into text with this separator.
    pub join: Option<String>,
    /// Takes this element of a list, counting from 0.
    pub select: Option<i32>,
    /// Replaces the value, or each element of a list, by its entry in this map. A missing entry is InvalidSpec.
    pub map: Option<BTreeMap<String, String>>,
}
