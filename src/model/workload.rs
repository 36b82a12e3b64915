//! Nodes and pods of the cluster that a group serves, with only what a drain needs of them.

use std::collections::BTreeSet;
use std::fmt;

use jiff::Timestamp;
use kube::core::{Selector, SelectorExt};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Tags;
use super::mark::{Flags, Mark};

pub const GROUP_LABEL: &str = "eks.amazonaws.com/nodegroup";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub name: String,
    pub resource_version: String,
    /// The EC2 instance, by which alone a node is known to be a group's.
    pub instance: String,
    /// The value of [`GROUP_LABEL`].
    pub group: Option<String>,
    pub is_ready: bool,
    /// An autoscaler has chosen to remove it.
    pub is_doomed: bool,
    /// As they are stored, since a patch replaces the whole list.
    pub taints: Vec<Value>,
    /// Whoever set them.
    pub flags: Flags,
    /// The value of the autoscaler's annotation, where that does not pin the node.
    pub other_pin: Option<String>,
    pub mark: Option<Mark>,
}

/// A pod that has not finished.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pod {
    pub namespace: String,
    pub name: String,
    pub uid: String,
    pub labels: Tags,
    pub kind: PodKind,
    pub is_ready: bool,
    pub is_terminating: bool,
    pub is_critical: bool,
    /// The annotation that forbids its eviction, and until when.
    pub protected: Option<(&'static str, Timestamp)>,
    /// The values of [`GROUP_LABEL`] that it is confined to, if it is.
    pub groups: Option<BTreeSet<String>>,
    /// How many persistent volumes it uses.
    pub volumes: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum PodKind {
    /// Nothing would start it again.
    #[default]
    Bare,
    /// A static pod, which belongs to its node.
    Static,
    Daemon,
    /// It runs to an end, so its readiness says nothing.
    Task,
    Replica(Owner),
}

/// The controller of pods that are meant to keep running. Stored on nodes, so no name here may change.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Owner {
    pub namespace: String,
    /// `Deployment`, `ReplicaSet`, `StatefulSet`, or any other with its group, such as `Cluster.postgresql.cnpg.io`.
    pub kind: String,
    pub name: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Readiness {
    /// By the pods themselves: a controller's own figure lags while many of them move.
    pub ready: u32,
    /// Ready or not, and not terminating.
    pub existing: u32,
    /// `None` for a kind that Paddock does not read.
    pub wanted: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Budget {
    pub name: String,
    pub selector: Selector,
    pub allowed: i32,
}

impl Node {
    /// New pods could run on it, Paddock's own taint aside.
    pub fn takes_pods(&self) -> bool {
        self.is_ready && !self.is_doomed && !self.flags.cordon
    }
}

impl Pod {
    /// It must leave before its node may go.
    pub fn must_move(&self) -> bool {
        !matches!(self.kind, PodKind::Static | PodKind::Daemon)
    }

    pub fn owner(&self) -> Option<&Owner> {
        match &self.kind {
            PodKind::Replica(owner) => Some(owner),
            _ => None,
        }
    }

    /// Enough of its UID to tell it from the other pods of its node.
    pub fn short_uid(&self) -> &str {
        self.uid.get(..8).unwrap_or(&self.uid)
    }
}

impl Budget {
    /// For a pod of the budget's namespace.
    pub fn covers(&self, pod: &Pod) -> bool {
        self.selector.matches(&pod.labels)
    }
}

impl fmt::Display for Pod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}/{}", self.kind, self.namespace, self.name)
    }
}
