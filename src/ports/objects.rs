//! The port for reading the Kubernetes objects that a NodeGroup names.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use kube::ResourceExt;

use crate::api::{NodeGroup, ProviderConfigSpec};

/// Names a NodeGroup.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    pub namespace: String,
    pub name: String,
}

impl Key {
    pub fn of(object: &NodeGroup) -> Self {
        Self { namespace: object.namespace().unwrap_or_else(|| "default".into()), name: object.name_any() }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

/// The source could not be read, which is never the same as its not existing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unreadable(pub String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TargetKind {
    Cluster,
    Role,
    Subnet,
    SecurityGroup,
    LaunchTemplate,
}

/// All that is kept of an object that a ref or selector can find.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// Such as `Subnet.ec2.aws.upbound.io` or `ConfigMap`.
    pub kind: Arc<str>,
    pub name: String,
    pub labels: BTreeMap<String, String>,
    pub controller_uid: Option<String>,
    pub ready: bool,
    pub value: Option<String>,
}

/// Every part that is set must match.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub kind: TargetKind,
    /// The empty text means ConfigMaps.
    pub api_group: Option<String>,
    pub name: Option<String>,
    pub labels: kube::core::Selector,
    pub controller_uid: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Found {
    /// Those in the reader's namespace or cluster-scoped, without any that are being deleted.
    pub targets: Vec<Arc<Target>>,
    /// The kinds that are installed and were searched.
    pub searched: Vec<String>,
    /// Why further kinds could not be searched, such as RBAC forbidding it.
    pub unreadable: Vec<Unreadable>,
}

/// Each read is made for a `reader`, whose namespace it is confined to and which is woken when the answer may have changed.
#[async_trait]
pub trait Objects: Send + Sync {
    async fn provider_config(&self, reader: &Key, name: &str) -> Result<Option<ProviderConfigSpec>, Unreadable>;
    /// Fails while a kind has not been listed yet, since the answer could be partial.
    async fn targets(&self, reader: &Key, query: &Query) -> Result<Found, Unreadable>;
    async fn config_map_value(&self, reader: &Key, name: &str, key: &str) -> Result<Option<String>, Unreadable>;
    /// A whole object of a referenceable kind. Any other kind is unreadable.
    async fn object(
        &self,
        reader: &Key,
        api_version: &str,
        kind: &str,
        name: &str,
    ) -> Result<Option<Arc<serde_json::Value>>, Unreadable>;
}
