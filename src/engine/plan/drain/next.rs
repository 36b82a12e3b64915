//! Taking the nodes of the next batch.

use std::collections::{BTreeMap, BTreeSet};

use super::batch::number;
use super::choice::choose;
use super::pods::{self, Fate};
use super::{Job, some_of};
use crate::api::Reason;
use crate::engine::plan::facts::Flow;
use crate::engine::plan::planner::Planner;
use crate::model::Instance;
use crate::model::mark::{Batch, Mark};
use crate::model::workload::Node;

impl<'a> Planner<'a> {
    /// Takes the next nodes. True if none is left.
    pub(super) fn next_batch(&mut self, job: &Job<'_>, nodes: &[&'a Node]) -> Flow<bool> {
        let mut instances = self.instances_of(&job.givers)?;
        let untaken: BTreeSet<&String> =
            nodes.iter().filter(|it| it.batch().is_none()).map(|it| &it.instance).collect();
        instances.retain(|instance| untaken.contains(&instance.id));
        if instances.is_empty() {
            return Ok(true);
        }
        self.may_move_pods(job)?;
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
