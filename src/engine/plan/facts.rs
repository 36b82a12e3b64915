//! What the planner may ask for, and the answers so far.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::api::Hold;
use crate::model::shape::{InstanceType, Offerings};
use crate::model::workload::{Budget, Node, Owner, Pod, Readiness};
use crate::model::{
    AsgTags, Cluster, ExternalId, Group, ScalingGroup, SsmParameter, Subnet, Template, TemplateRef, TemplateVersion,
    Update,
};
use crate::ports::cloud;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    Cluster,
    /// The group's past updates.
    History,
    OwnTemplate,
    /// The template that the spec names beside `data`.
    AdoptedTemplate(TemplateRef),
    /// Whether the object that this owner tag names exists.
    OwnerLives(String),
    /// The template version that a group runs.
    LiveTemplate(TemplateRef),
    InstanceTypes(Vec<String>),
    Offerings(Vec<String>),
    Subnets(BTreeSet<String>),
    Release {
        parameter: String,
    },
    AsgTags {
        asg: String,
    },
    Count {
        asg: String,
    },
    /// Whether a turn is free. Asking does not take it.
    Turn(TurnRequest),
    /// The groups of the cluster.
    GroupNames,
    /// Someone else's group in the same cluster.
    Neighbour(ExternalId),
    Workload(Inquiry),
}

/// A question for the cluster that the group serves. One asks about many objects, since each answer means planning again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Inquiry {
    Nodes { groups: Vec<String>, instances: BTreeSet<String> },
    OtherNode { groups: Vec<String>, instances: BTreeSet<String> },
    Pods(Vec<String>),
    Readiness(Vec<Owner>),
    Budgets(Vec<String>),
    Attachments(Vec<String>),
    Denied,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TurnRequest {
    /// Nobody wrote the change, so another group's failed roll bars it.
    pub by_policy: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Turn {
    Granted,
    Queued(String),
    /// Another group's roll has failed.
    Barred(String),
}

#[derive(Debug, Default)]
pub struct Facts {
    pub cluster: Option<cloud::Result<Option<Arc<Cluster>>>>,
    pub history: Option<cloud::Result<Vec<Update>>>,
    pub own_template: Option<cloud::Result<Option<Template>>>,
    pub adopted_template: Option<cloud::Result<Option<Template>>>,
    pub owner_lives: Option<Result<bool, Hold>>,
    pub live_templates: Vec<(TemplateRef, cloud::Result<Option<TemplateVersion>>)>,
    pub instance_types: BTreeMap<Vec<String>, cloud::Result<BTreeMap<String, InstanceType>>>,
    pub offerings: BTreeMap<Vec<String>, cloud::Result<Arc<Offerings>>>,
    pub subnets: BTreeMap<BTreeSet<String>, cloud::Result<Vec<Subnet>>>,
    pub releases: BTreeMap<String, cloud::Result<Option<SsmParameter>>>,
    pub asg_tags: BTreeMap<String, cloud::Result<AsgTags>>,
    pub counts: BTreeMap<String, cloud::Result<Option<ScalingGroup>>>,
    pub turn: Option<Turn>,
    pub group_names: Option<cloud::Result<Option<Vec<String>>>>,
    pub neighbours: BTreeMap<String, cloud::Result<Option<Group>>>,
    pub workload: WorkloadFacts,
}

#[derive(Debug, Default)]
pub struct WorkloadFacts {
    /// After one failure the cluster is asked nothing more in this pass.
    pub failure: Option<Hold>,
    /// By instance. One that has not joined has none.
    pub nodes: BTreeMap<String, Vec<Node>>,
    /// By the groups that were left out.
    pub other_node: BTreeMap<Vec<String>, Option<Node>>,
    pub pods: BTreeMap<String, Vec<Pod>>,
    pub readiness: BTreeMap<Owner, Readiness>,
    pub budgets: BTreeMap<String, Vec<Budget>>,
    pub attachments: BTreeMap<String, usize>,
    pub denied: Option<Vec<String>>,
}

impl WorkloadFacts {
    pub fn ask(&self, inquiry: Inquiry) -> Stop {
        self.failure.clone().map_or(Stop::Ask(Question::Workload(inquiry)), Stop::Hold)
    }

    /// Sees to it that `known` has all these keys.
    pub fn require<'k, K: Ord + Clone + 'k, V>(
        &self,
        known: &BTreeMap<K, V>,
        keys: impl IntoIterator<Item = &'k K>,
        inquiry: impl FnOnce(Vec<K>) -> Inquiry,
    ) -> Flow {
        let missing: BTreeSet<&K> = keys.into_iter().filter(|key| !known.contains_key(key)).collect();
        if missing.is_empty() { Ok(()) } else { Err(self.ask(inquiry(missing.into_iter().cloned().collect()))) }
    }
}

/// Why a part of planning went no further.
#[derive(Debug)]
pub enum Stop {
    Ask(Question),
    Hold(Hold),
}

impl From<Hold> for Stop {
    fn from(hold: Hold) -> Self {
        Self::Hold(hold)
    }
}

pub type Flow<T = ()> = Result<T, Stop>;

/// What was answered, even if that is a failure.
pub fn reply<T>(known: Option<&T>, question: impl FnOnce() -> Question) -> Flow<&T> {
    known.ok_or_else(|| Stop::Ask(question()))
}

/// A failure holds up whoever asked.
pub fn answer<T>(known: Option<&cloud::Result<T>>, question: impl FnOnce() -> Question) -> Flow<&T> {
    reply(known, question)?.as_ref().map_err(|error| Stop::Hold(error.clone().into()))
}
