//! One batch of nodes: closed, listed, emptied, detached, and then waited on until what moved is ready.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::pods::Fate;
use super::timeout::Wait;
use super::{Job, some_of};
use crate::api::Reason;
use crate::api::drain::{Blocker, OnTimeout};
use crate::engine::plan::Inquiry;
use crate::engine::plan::facts::Flow;
use crate::engine::plan::planner::Planner;
use crate::model::mark::Batch;
use crate::model::workload::{Node, Owner, Pod};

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

pub(super) fn number(node: &Node) -> u32 {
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
}
