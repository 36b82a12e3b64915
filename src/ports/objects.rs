//! The port for reading the Kubernetes objects that a NodeGroup names.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use kube::ResourceExt;

use crate::api::{NodeGroup, ProviderConfigSpec};

/// Names a NodeGroup.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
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

/// Whether Kubernetes takes this as the name of an object, a namespace, an API group or a version.
/// Such a name is one step of a URL's path, and means nothing else there.
pub fn is_name(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| is_plain(byte) || byte == b'-')
    };
    text.len() <= 253 && text.split('.').all(is_label)
}

/// `group/version`, or a version alone for the core group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApiVersion(String);

impl ApiVersion {
    pub fn parse(text: &str) -> Option<Self> {
        text.splitn(2, '/').all(is_name).then(|| Self(text.into()))
    }

    pub fn group(&self) -> &str {
        self.0.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn version(&self) -> &str {
        self.0.split_once('/').map_or(&self.0, |(_, version)| version)
    }
}

impl fmt::Display for ApiVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The most that a parameter's value holds: as much as the largest field, user data, can.
pub const MAX_VALUE_BYTES: usize = 16 * 1024;
pub const MAX_VALUE_ELEMENTS: usize = 256;

/// What a field of another object holds. Numbers and booleans are text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FieldValue {
    Text(String),
    /// It ends one element past the limit.
    List(Vec<String>),
    /// Far past the limit of bytes, and so not kept.
    TooLarge,
    /// A map, or a list that holds more than scalars.
    Structure,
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
    async fn config_map_value(&self, reader: &Key, name: &str, key: &str) -> Result<Option<FieldValue>, Unreadable>;
    /// A field of the object with this version, kind and name. A kind that is not referenceable is unreadable.
    async fn object_field(
        &self,
        reader: &Key,
        object: (&ApiVersion, &str, &str),
        path: &str,
    ) -> Result<Option<FieldValue>, Unreadable>;
}
