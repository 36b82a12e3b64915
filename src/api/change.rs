//! `status.pendingChanges`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum Effect {
    #[default]
    InPlace,
    RemovesNodes,
    RollsNodes,
    Replaces,
}

/// One difference between the spec and AWS.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    /// The field, as a path below forProvider.
    pub field: String,
    /// The present value, if there is one.
    pub from: Option<String>,
    /// The wanted value, if there is one.
    pub to: Option<String>,
    /// What the change does to nodes.
    pub effect: Effect,
}
