//! The two kinds of EKS update. A create is a whole `Config`.
//!
//! Status stores a hash of each request's JSON. A new member is an `Option`, which is left out while it is unset, so
//! that the requests of earlier releases keep their hashes. `serialize_always` marks those that were released.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_with::skip_serializing_none;

use super::{Blocks, Scaling, Tags, Taint, TemplateRef};

/// UpdateNodegroupConfig. What is empty or `None` is left out of the request, block and all.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ConfigPatch {
    pub scaling: Scaling,
    pub set_labels: Tags,
    pub remove_labels: BTreeSet<String>,
    pub set_taints: BTreeSet<Taint>,
    pub remove_taints: BTreeSet<Taint>,
    #[serde(flatten)]
    pub blocks: Blocks,
}

/// UpdateNodegroupVersion.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Roll {
    #[serialize_always]
    pub version: Option<String>,
    #[serialize_always]
    pub release_version: Option<String>,
    /// EKS takes the ID or the name, never both: the ID is sent where it is known.
    #[serialize_always]
    pub launch_template: Option<TemplateRef>,
    pub force: bool,
}
