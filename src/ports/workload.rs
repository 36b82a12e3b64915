//! The port to the Kubernetes API of the cluster that a group serves.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use async_trait::async_trait;

use crate::model::mark::NodePatch;
use crate::model::workload::{Budget, Node, Owner, Pod, Readiness};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("it does not know these credentials")]
    Unauthorized,
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    Unreachable(String),
}

/// As DescribeCluster gives it, with a token.
pub struct Endpoint {
    pub url: String,
    /// PEM, in base64.
    pub certificate_authority: String,
    pub token: String,
}

#[derive(Debug)]
pub struct Eviction {
    pub namespace: String,
    pub name: String,
    pub uid: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Evicted,
    /// It has gone or changed since it was read.
    Gone,
    Refused(String),
}

pub trait Workloads: Send + Sync {
    /// Opens nothing until the first call, and leaves nothing open once it is dropped.
    fn connect(&self, endpoint: Endpoint) -> Result<Arc<dyn Workload>>;
}

#[async_trait]
pub trait Workload: Send + Sync {
    /// The nodes of these instances. They are looked for first under the label of one of `groups`.
    async fn nodes(&self, groups: &[String], instances: &BTreeSet<String>) -> Result<Vec<Node>>;
    /// Any node of no NodeGroup that is being deleted, as far as marks tell, and of none of these instances and groups.
    async fn other_node(&self, groups: &[String], instances: &BTreeSet<String>) -> Result<Option<Node>>;
    /// By node.
    async fn pods(&self, nodes: &[String]) -> Result<BTreeMap<String, Vec<Pod>>>;
    async fn readiness(&self, owners: &[Owner]) -> Result<BTreeMap<Owner, Readiness>>;
    /// By namespace.
    async fn budgets(&self, namespaces: &[String]) -> Result<BTreeMap<String, Vec<Budget>>>;
    /// How many volumes are attached to each of these nodes.
    async fn attachments(&self, nodes: &[String]) -> Result<BTreeMap<String, usize>>;
    /// What a drain needs and these credentials may not do, such as `patch nodes`.
    async fn denied(&self) -> Result<Vec<String>>;

    /// False if a node has changed since it was read, or is gone.
    async fn patch(&self, patches: &[&NodePatch]) -> Result<bool>;
    /// The answers that came, each with its pod. What there is no time for is left for the next call.
    async fn evict<'e>(&self, pods: &'e [Eviction]) -> Result<Vec<(&'e Eviction, Answer)>>;
}
