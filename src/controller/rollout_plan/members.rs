//! The NodeGroups that name a plan, in every shard, each cut down to what the plan needs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use kube::Client;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::task::JoinSet;

use crate::api::node_group::ManagementPolicy;
use crate::api::scope::Labels;
use crate::api::upgrade::{Revision, StageReport};
use crate::api::{NodeGroup, NodeGroupSpec, Reason, annotation};
use crate::engine::promotion::{Member, Part};
use crate::kubernetes::feed::Event;
use crate::kubernetes::json::Json;
use crate::kubernetes::liveness::Liveness;
use crate::kubernetes::path::Collection;
use crate::kubernetes::rest::Object;
use crate::kubernetes::sources::{News, keep_following};
use crate::model::State;

#[derive(Default)]
struct Known {
    /// By the group's name.
    members: BTreeMap<Box<str>, Box<Member>>,
    /// Most groups have the same few, and a map takes more memory than the rest of a member.
    labels: BTreeSet<Arc<Labels>>,
    /// The list is whole, and its watch is open.
    is_listed: bool,
}

pub struct Members {
    /// The only labels that are kept.
    pub label_keys: BTreeSet<String>,
    known: Arc<Mutex<Known>>,
    /// Dropping it ends the watch.
    _task: JoinSet<()>,
}

impl Members {
    pub fn start(client: Client, liveness: &Liveness, label_keys: BTreeSet<String>, changed: Arc<Notify>) -> Self {
        let (known, keys) = (Arc::<Mutex<Known>>::default(), label_keys.clone());
        let shared = known.clone();
        let take = move |news: News<'_>| {
            if shared.lock().take(news, &keys) {
                changed.notify_one();
            }
        };
        let (mut task, pulse) = (JoinSet::new(), liveness.pulse("NodeGroup, for RolloutPlans"));
        task.spawn(keep_following(client, Collection::of::<NodeGroup>(), None, pulse, take));
        Self { label_keys, known, _task: task }
    }

    /// `None` while they are not all known.
    pub fn of<T>(&self, plan: &str, take: impl FnOnce(&[&Member]) -> T) -> Option<T> {
        let known = self.known.lock();
        let members = known.members.values().map(|member| &**member).filter(|member| member.plan == plan);
        known.is_listed.then(|| take(&members.collect::<Vec<_>>()))
    }
}

impl Known {
    /// True if a plan may have to change.
    fn take(&mut self, news: News<'_>, label_keys: &BTreeSet<String>) -> bool {
        let (object, member) = match news {
            News::Event(Event::ListBegun) | News::Trouble(_) => {
                *self = Self::default();
                return false;
            }
            News::Listed => return !std::mem::replace(&mut self.is_listed, true),
            News::Event(Event::Present(object)) => (name(&object), member(&object, label_keys)),
            News::Event(Event::Deleted(object)) => (name(&object), None),
        };
        let is_news = self.members.get(object.as_str()).map(|known| &**known) != member.as_ref();
        match member {
            Some(member) => {
                let labels = self.shared(member.labels);
                // Decoding leaves spare room in each list, and a copy has none.
                self.members.insert(object.into(), Member { labels, ..member }.clone().into())
            }
            None => self.members.remove(object.as_str()),
        };
        is_news && self.is_listed
    }

    fn shared(&mut self, labels: Arc<Labels>) -> Arc<Labels> {
        if self.labels.len() > 2 * self.members.len() {
            self.labels.retain(|labels| Arc::strong_count(labels) > 1);
        }
        self.labels.insert(labels.clone());
        self.labels.get(&labels).cloned().unwrap_or(labels)
    }
}

fn name(object: &Object<'_>) -> String {
    format!("{}/{}", object.namespace, object.name)
}

/// `None` for a group that names no plan.
pub fn member(object: &Object<'_>, label_keys: &BTreeSet<String>) -> Option<Member> {
    let (spec, status) = (object.spec, object.status);
    let [upgrade, policies] = spec.members(["upgrade", "managementPolicies"]);
    let plan = upgrade.get("rolloutPlan").text()?;
    let [uid, generation, labels, annotations, deleted_at] =
        object.metadata.members(["uid", "generation", "labels", "annotations", "deletionTimestamp"]);
    let [observed, memory, stage, history, group, conditions] =
        status.members(["observedGeneration", "memory", "stage", "history", "atProvider", "conditions"]);

    let allowed = NodeGroupSpec { management_policies: policies.decode().ok(), ..NodeGroupSpec::default() };
    let part = if !deleted_at.is_null() || !allowed.allows(ManagementPolicy::Update) {
        Part::None
    } else if annotation::PAUSED.iter().any(|key| annotations.get(key).is_text("true")) {
        Part::Paused
    } else {
        Part::Counts
    };
    let (is_own, is_current) = (memory.get("uid") == uid, observed == generation);
    let report = stage.decode::<StageReport>().ok().filter(|report| is_own && report.plan == plan);
    let reason = conditions.find(|condition| condition.get("type").is_text("Synced")).get("reason");
    let is_stuck = is_current && !reason.is_null() && !reason.is_text(&Reason::AwsError.to_string());
    let history: Vec<Revision> = history.decode().ok().filter(|_| is_own).unwrap_or_default();
    let label = |key: &String| Some((key.clone(), Json::get(labels, key).text()?));
    let member = Member {
        name: name(object),
        namespace: object.namespace.clone(),
        plan,
        labels: Arc::new(label_keys.iter().filter_map(label).collect()),
        part,
        is_unheard: report.is_none() && part == Part::Counts && !is_stuck,
        report: report.map(|report| StageReport { plan: String::new(), stale: report.stale || !is_current, ..report }),
        is_updating: group.get("status").text().is_some_and(|state| State::of(&state) == State::Updating),
        ..Member::default()
    };
    Some(member.with_history(&history))
}
