//! One batch of nodes: closed, listed, emptied, detached, and then waited on until what moved is ready.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::choice::choose;
use super::pods::{self, Fate};
use super::timeout::Wait;
use super::{Job, some_of};
use crate::api::Reason;
use crate::api::drain::{Blocker, OnTimeout};
use crate::engine::plan::Inquiry;
use crate::engine::plan::facts::Flow;
use crate::engine::plan::planner::Planner;
use crate::model::Instance;
use crate::model::mark::{Batch, Mark};
use crate::model::workload::{Node, Owner, Pod};
use crate::ports::workload::Eviction;

/// Seconds for the scheduler to see that a node is closed, and for a pod that it had just placed there to show.
pub const SETTLE: i64 = 5;

/// The least advanced state of any node that has been taken.
#[derive(Debug)]
enum Stage<'a> {
    Marking,
    Closing(Timestamp),
    /// These nodes have no record yet of their pods.
    Listing(Vec<&'a Node>),
    Evicting(Vec<(&'a Pod, Fate)>),
    Detaching(Vec<&'a Node>),
    /// Workloads with fewer ready pods than before, in words.
    Recovering(Vec<String>),
    Done,
}

fn number(node: &Node) -> u32 {
    node.batch().map_or(0, |batch| batch.number)
}

impl<'a> Planner<'a> {
    /// True once every node that has been taken is empty, and what left it is as ready as it was.
    pub(super) fn finish_batches(&mut self, job: &Job<'_>, nodes: &[&'a Node]) -> Flow<bool> {
        let batch = nodes.iter().map(|node| number(node)).max().unwrap_or(0);
        let forces = self.drain_settings()?.on_timeout == OnTimeout::Force;
        let taken = nodes.iter().copied().filter(|node| node.batch().is_some());
        let (forced, open): (Vec<&Node>, Vec<&Node>) =
            taken.partition(|it| forces && it.batch().is_some_and(|it| it.forced));
        let (given_up, stage) = (self.fates(&forced)?, self.stage(nodes, &open, batch)?);
        self.show(job, nodes, self.surplus(job));
        let closed = Reason::Draining.because(format!("batch {batch} of {} is closed to pods", job.names()));
        let (what, fates) = match stage {
            Stage::Done => {
                // Pods that were given up are waited for no longer, and still leave if they can.
                self.name_blockers(&given_up)?;
                self.plan.work.evictions = self.evictions(&given_up, true);
                let memory = &mut self.plan.memory.drain;
                memory.refused.retain(|_| !given_up.is_empty());
                memory.clock = None;
                return Ok(true);
            }
            Stage::Closing(until) => {
                self.keep_turn(job)?;
                self.wake_at(Some(until));
                return Err(closed.into());
            }
            Stage::Listing(unlisted) => {
                self.keep_turn(job)?;
                self.list(job, &unlisted)?;
                return Err(closed.into());
            }
            Stage::Marking => ("the nodes to be marked".into(), Vec::new()),
            Stage::Evicting(fates) => (self.name_blockers(&fates)?, fates),
            Stage::Detaching(nodes) => {
                (format!("volumes to detach from {}", some_of(nodes.iter().map(|node| &node.name))), Vec::new())
            }
            Stage::Recovering(workloads) => (format!("moved pods to be ready: {}", some_of(workloads)), Vec::new()),
        };
        let is_forced = self.await_drain(job, &Wait { batch, what, can_force: !self.is_marking(nodes) })?;
        let evictions = self.evictions(&fates, is_forced);
        if is_forced {
            open.iter().for_each(|node| self.amend(job, node, |batch| batch.forced = true));
            self.wait(Reason::Draining.because(format!("giving up batch {batch} of {}", job.names())));
        } else if evictions.len() > self.plan.memory.drain.refused.len()
            && self.plan.memory.drain.refused.len() < Blocker::MOST
        {
            // A batch that has stalled gave up its turn, and needs one again now that pods can move.
            self.keep_turn(job)?;
        }
        self.plan.work.evictions = evictions;
        Ok(false)
    }

    /// Of the pods that have to leave these nodes.
    fn fates(&self, nodes: &[&'a Node]) -> Flow<Vec<(&'a Pod, Fate)>> {
        let fates = self.pods_on(nodes)?.into_iter().map(|(node, pod)| (pod, pods::fate(pod, node, self.at.time.now)));
        Ok(fates.filter(|(_, fate)| *fate != Fate::Stays).collect())
    }

    /// With `is_last_call`, critical pods wait for no other.
    fn evictions(&self, fates: &[(&Pod, Fate)], is_last_call: bool) -> Vec<Eviction> {
        let critical_go = is_last_call || fates.iter().all(|(_, fate)| *fate == Fate::EvictLast);
        let goes = |(pod, fate): &&(&Pod, Fate)| {
            let is_due = *fate == Fate::Evict || (*fate == Fate::EvictLast && critical_go);
            // A budget may let a pod go that is not ready, whatever it allows.
            is_due && !(pod.is_ready && self.budget_objection(pod).is_some())
        };
        let eviction = |(pod, _): &(&Pod, Fate)| Eviction {
            namespace: pod.namespace.clone(),
            name: pod.name.clone(),
            uid: pod.uid.clone(),
        };
        fates.iter().filter(goes).map(eviction).collect()
    }

    fn stage(&self, nodes: &[&'a Node], open: &[&'a Node], batch: u32) -> Flow<Stage<'a>> {
        let (time, facts) = (self.at.time, &self.facts.workload);
        let current: Vec<&Node> = open.iter().copied().filter(|node| number(node) == batch).collect();
        self.pods_on(&current)?;
        if self.is_marking(nodes) {
            return Ok(Stage::Marking);
        }
        let unlisted: Vec<&Node> =
            open.iter().copied().filter(|it| it.batch().is_some_and(|it| it.pods.is_none())).collect();
        if !unlisted.is_empty() {
            let closed_at = unlisted.iter().filter_map(|node| Some(node.mark.as_ref()?.since)).max();
            let settles_at = closed_at.and_then(|closed_at| time.pause_until(closed_at, SETTLE));
            return Ok(settles_at.map_or(Stage::Listing(unlisted), Stage::Closing));
        }
        // The nodes of earlier batches are read again only when this one is empty.
        for nodes in [&current[..], open] {
            let fates = self.fates(nodes)?;
            if !fates.is_empty() {
                return Ok(Stage::Evicting(fates));
            }
        }

        let had_volumes = |node: &&Node| node.is_ready && node.batch().is_some_and(|batch| batch.volumes);
        let mut attached: Vec<&Node> = current.into_iter().filter(had_volumes).collect();
        facts.require(&facts.attachments, attached.iter().map(|node| &node.name), Inquiry::Attachments)?;
        // The volumes of DaemonSet pods stay.
        let staying = |node: &Node| self.known_pods(node).into_iter().flatten().map(|pod| pod.volumes).sum::<usize>();
        attached.retain(|node| facts.attachments.get(&node.name).is_some_and(|count| *count > staying(node)));
        if !attached.is_empty() {
            return Ok(Stage::Detaching(attached));
        }
        let unready = self.unready(open, batch)?;
        Ok(if unready.is_empty() { Stage::Done } else { Stage::Recovering(unready) })
    }

    fn unready(&self, nodes: &[&Node], batch: u32) -> Flow<Vec<String>> {
        let facts = &self.facts.workload;
        let batches = || nodes.iter().filter_map(|node| node.batch());
        let owners = batches().flat_map(|it| &it.ready).map(|(owner, _)| owner);
        facts.require(&facts.readiness, owners, Inquiry::Readiness)?;
        let mut unready = BTreeMap::new();
        for (number, (owner, before)) in batches().flat_map(|it| it.ready.iter().map(|ready| (it.number, ready))) {
            let now = facts.readiness.get(owner).copied().unwrap_or_default();
            // Paddock cannot see what an operator wants. Once that has made up for the evictions, its pods say so.
            let has_recovered = number < batch || self.plan.memory.drain.emptied_at.is_some();
            let needed = now.wanted.unwrap_or(if has_recovered { now.existing } else { *before }).min(*before);
            if now.ready < needed {
                unready.insert(owner, format!("{owner} has {} of {needed}", now.ready));
            }
        }
        Ok(unready.into_values().collect())
    }

    /// Writes on each node which pods it has, and how ready their workloads are, before any of them is evicted.
    fn list(&mut self, job: &Job<'_>, nodes: &[&'a Node]) -> Flow {
        let facts = &self.facts.workload;
        let all = self.pods_on(nodes)?;
        facts.require(&facts.readiness, all.iter().filter_map(|(_, pod)| pod.owner()), Inquiry::Readiness)?;
        for node in nodes {
            let pods: Vec<&Pod> = self.known_pods(node).into_iter().flatten().filter(|pod| pod.must_move()).collect();
            let owners: BTreeSet<&Owner> = pods.iter().filter_map(|pod| pod.owner()).collect();
            let ready = owners.into_iter().filter_map(|it| Some((it.clone(), facts.readiness.get(it)?.ready)));
            self.amend(job, node, |batch| {
                // What an earlier listing found stands, since pods may have been evicted after it.
                let all: BTreeMap<Owner, u32> = ready.chain(std::mem::take(&mut batch.ready)).collect();
                batch.ready = all.into_iter().filter(|(_, ready)| *ready > 0).collect();
                batch.pods = Some(pods.iter().map(|pod| pod.short_uid().into()).collect());
                batch.volumes |= pods.iter().any(|pod| pod.volumes > 0);
            });
            let memory = &mut self.plan.memory.drain;
            memory.emptied_at.take_if(|_| !pods.is_empty());
            memory.clock = None;
        }
        Ok(())
    }

    fn amend(&mut self, job: &Job<'_>, node: &Node, change: impl FnOnce(&mut Batch)) {
        let mut mark = node.mark_as(job.role(), self.at.time.now);
        change(mark.batch.get_or_insert_default());
        self.mark(node, Some(mark));
    }

    /// Puts into status the pods that do not leave, and gives the words for all that are left.
    fn name_blockers(&mut self, fates: &[(&Pod, Fate)]) -> Flow<String> {
        let (facts, refused) = (&self.facts.workload, &self.plan.memory.drain.refused);
        let refusal = |pod: &Pod| refused.iter().find(|refusal| refusal.pod == pod.to_string());
        let evictable = fates.iter().filter(|(_, fate)| matches!(fate, Fate::Evict | Fate::EvictLast));
        let namespaces = evictable.map(|(pod, _)| &pod.namespace);
        facts.require(&facts.budgets, namespaces, Inquiry::Budgets)?;
        let blocker = |(pod, fate): &(&Pod, Fate)| {
            let reason = match fate {
                Fate::Blocks(reason) => reason.clone(),
                Fate::Terminating => "it is terminating".into(),
                _ if pod.is_ready => self.budget_objection(pod).or_else(|| Some(refusal(pod)?.reason.clone()))?,
                _ => {
                    let said = refusal(pod)?.reason.clone();
                    let hint = "only unhealthyPodEvictionPolicy: AlwaysAllow lets an unready pod go then";
                    self.budget_objection(pod).map_or(said, |objection| format!("{objection}; {hint}"))
                }
            };
            Some((*fate == Fate::Terminating, Blocker { pod: pod.to_string(), reason }))
        };
        let mut blockers: Vec<(bool, Blocker)> = fates.iter().filter_map(blocker).collect();
        blockers.sort();
        let named = self.show_blockers(blockers.into_iter().map(|(_, blocker)| blocker).collect());
        let left = if fates.len() == 1 { "1 pod to leave".into() } else { format!("{} pods to leave", fates.len()) };
        Ok(if named.is_empty() { left } else { format!("{left}: {named}") })
    }

    /// By the budgets that this pass has read.
    pub(super) fn budget_objection(&self, pod: &Pod) -> Option<String> {
        pods::budget_objection(pod, self.facts.workload.budgets.get(&pod.namespace)?)
    }

    pub(super) fn show_blockers(&mut self, mut blockers: Vec<Blocker>) -> String {
        let words = some_of(blockers.iter().map(|blocker| format!("{} ({})", blocker.pod, blocker.reason)));
        blockers.truncate(Blocker::MOST);
        if let Some(status) = &mut self.plan.drain {
            status.blocked_by = blockers;
        }
        words
    }

    /// Takes the next nodes. True if none is left.
    pub(super) fn next_batch(&mut self, job: &Job<'_>, nodes: &[&'a Node]) -> Flow<bool> {
        let mut instances = self.instances_of(&job.givers)?;
        let untaken: BTreeSet<&String> =
            nodes.iter().filter(|it| it.batch().is_none()).map(|it| &it.instance).collect();
        instances.retain(|instance| untaken.contains(&instance.id));
        if instances.is_empty() {
            return Ok(true);
        }
        self.keep_turn(job)?;
        let chosen = self.lightest(&instances, nodes, self.drain_settings()?.batch.of(nodes.len()))?;
        let chosen: Vec<&Node> = nodes.iter().copied().filter(|node| chosen.contains(&node.instance)).collect();
        self.show(job, nodes, None);
        let moving = self.pods_on(&chosen)?.iter().filter(|(node, pod)| pods::is_awaited(pod, node)).count();
        let memory = &mut self.plan.memory.drain;
        memory.pods_ahead = memory.pods_ahead.saturating_sub(u32::try_from(moving).unwrap_or(u32::MAX));
        self.close(job, &chosen, nodes.iter().map(|node| number(node)).max().unwrap_or(0).saturating_add(1));
        Ok(false)
    }

    /// Of a zone, one that never joined goes first, then a dead one, and one with a pod that cannot be evicted last.
    pub(super) fn lightest(
        &self,
        instances: &[&'a Instance],
        nodes: &[&'a Node],
        count: usize,
    ) -> Flow<BTreeSet<&'a String>> {
        let ids: BTreeSet<&String> = instances.iter().map(|instance| &instance.id).collect();
        let nodes: Vec<&Node> = nodes.iter().copied().filter(|node| ids.contains(&node.instance)).collect();
        self.pods_on(&nodes)?;
        let load = |node: &Node| {
            let fates = self.known_pods(node).into_iter().flatten().map(|pod| pods::fate(pod, node, self.at.time.now));
            let fates: Vec<Fate> = fates.filter(|fate| *fate != Fate::Stays).collect();
            (fates.iter().any(|fate| matches!(fate, Fate::Blocks(_))), node.takes_pods(), fates.len())
        };
        let loads: BTreeMap<&String, _> = nodes.iter().map(|node| (&node.instance, load(node))).collect();
        let candidates = instances.iter().map(|it| (it.zone.as_str(), loads.get(&it.id).copied(), &it.id));
        Ok(choose(candidates.collect(), count).into_iter().collect())
    }

    /// Closes the nodes to pods, and takes them out of the load balancers.
    pub(super) fn close(&mut self, job: &Job<'_>, nodes: &[&Node], number: u32) {
        let (now, batch) = (self.at.time.now, Batch { number, ..Batch::default() });
        for node in nodes {
            self.mark(node, Some(Mark { since: now, batch: Some(batch.clone()), ..node.mark_as(job.role(), now) }));
        }
        let message =
            format!("batch {number} of {} takes {}", job.names(), some_of(nodes.iter().map(|node| &node.name)));
        self.plan.work.notice = Some(message.clone());
        self.wait(Reason::Draining.because(message));
    }
}
