//! All that comes before the first eviction: the gate's other questions, room for the pods, the tag and the taints.

use std::collections::BTreeSet;

use super::timeout::Wait;
use super::{Job, pods, some_of};
use crate::api::drain::{Blocker, OnTimeout};
use crate::engine::plan::facts::Flow;
use crate::engine::plan::gate::Disruption;
use crate::engine::plan::planner::Planner;
use crate::model::Group;
use crate::model::drain_tag::Course;
use crate::model::mark::Role;
use crate::model::workload::{Node, Pod, PodKind};

/// For how many seconds going back waits for DaemonSet pods. One of them may be broken, and must not bar the way back.
const DAEMONS: i64 = 300;

impl<'a> Planner<'a> {
    /// True once the first batch may be taken.
    pub(super) fn start(&mut self, job: &Job<'_>, nodes: &[&'a Node]) -> Flow<bool> {
        // Going back opens the old nodes at once, whatever else has to wait.
        if job.course == Course::Back
            && self.has_begun_draining()
            && !self.store_course(Some(job.course), job.beginning())?
        {
            return Ok(false);
        }
        self.may_move_pods(job)?;
        let has_capacity = self.may_start(job.disruption, job.what)?;
        let pods = self.pods_on(nodes)?;
        self.show(job, nodes, None);
        let taking = self.nodes_of(job.taker.as_slice())?;
        if let Some(taker) = job.taker
            && let Some(lack) = self.lack_of_room(job, taker, &taking, &pods, has_capacity)?
        {
            self.await_drain(job, &Wait { batch: 0, what: lack, can_force: false })?;
            return Ok(false);
        }
        // With enough nodes Ready, only Paddock's own wait after growing the group is left, which is not timed.
        if !has_capacity
            || !self.have_somewhere_to_go(job, &pods, &taking)?
            || !self.store_course(Some(job.course), job.beginning())?
        {
            return Ok(false);
        }
        self.mark_all(&taking, Role::Kept);
        self.mark_all(nodes, job.role());
        let what = match self.is_marking(&taking) || self.is_marking(nodes) {
            true => "the nodes to be marked".into(),
            false if job.course != Course::Back => return Ok(true),
            false => match self.unready_daemons(&taking)? {
                Some(what) => what,
                None => return Ok(true),
            },
        };
        self.await_drain(job, &Wait { batch: 0, what, can_force: false })?;
        Ok(false)
    }

    /// What the group that takes over lacks.
    fn lack_of_room(
        &mut self,
        job: &Job<'_>,
        taker: &Group,
        taking: &[&Node],
        pods: &[(&Node, &Pod)],
        has_capacity: bool,
    ) -> Flow<Option<String>> {
        let mut needed = usize::try_from(self.needed(job.givers[0], taker)?).unwrap_or(0);
        if job.course == Course::Back {
            // One old node that has died meanwhile must not bar the way back for the few pods that have moved.
            let in_use = pods.iter().filter(|(node, pod)| pods::is_awaited(pod, node)).map(|(node, _)| &node.name);
            needed = needed.min(in_use.collect::<BTreeSet<_>>().len());
        }
        let ready = taking.iter().filter(|node| node.takes_pods()).count();
        Ok(match (ready < needed, has_capacity) {
            (true, _) => {
                Some(format!("{needed} nodes of {} to be Ready and open to pods, of which {ready} are", taker.id))
            }
            (false, false) if job.course == Course::Back => Some(format!("{} to have the instances", taker.id)),
            (false, _) => None,
        })
    }

    /// A pod that selects only the names of the groups that go would be evicted to nowhere.
    fn have_somewhere_to_go(&mut self, job: &Job<'_>, pods: &[(&Node, &Pod)], taking: &[&Node]) -> Flow<bool> {
        let is_going = |name: &String| {
            job.givers.iter().any(|group| group.id.name() == name)
                && !taking.iter().any(|node| node.group.as_ref() == Some(name))
        };
        let is_stranded = |pod: &Pod| pod.groups.as_ref().is_some_and(|groups| groups.iter().all(is_going));
        let stranded = pods.iter().map(|(_, pod)| pod).filter(|pod| pod.must_move() && !pod.is_terminating);
        let stranded: Vec<&&Pod> = stranded.filter(|pod| is_stranded(pod)).collect();
        // This drain began by force, which started its clock again.
        let forces = self.drain_settings()?.on_timeout == OnTimeout::Force;
        if stranded.is_empty() || (forces && job.taker.is_some() && self.is_under_way(job.disruption)) {
            return Ok(true);
        }
        let reason = "it selects the name of a group that is to go: select a label of your own";
        let blockers = stranded.iter().map(|pod| Blocker { pod: pod.to_string(), reason: reason.into() });
        let what = self.show_blockers(blockers.collect());
        let wait = Wait { batch: 0, what, can_force: true };
        if self.is_overdue(job, 0)? {
            return self.await_drain(job, &wait);
        }
        self.run_clock(job, 0)?;
        Err(self.drain_blocked(job, &wait).into())
    }

    /// A DaemonSet pod that ended on a tainted node starts again only now.
    fn unready_daemons(&mut self, nodes: &[&'a Node]) -> Flow<Option<String>> {
        let Some(opened) = nodes.iter().filter_map(|node| Some(node.mark.as_ref()?.since)).min() else {
            return Ok(None);
        };
        if self.at.time.pause_until(opened, DAEMONS).is_none() {
            return Ok(None);
        }
        if self.at.time.pause_until(opened, super::batch::SETTLE).is_some() {
            return Ok(Some("DaemonSets to see the old nodes open again".into()));
        }
        let is_unready = |(node, pod): &(&Node, &Pod)| node.is_ready && pod.kind == PodKind::Daemon && !pod.is_ready;
        let unready: Vec<&Pod> = self.pods_on(nodes)?.into_iter().filter(is_unready).map(|(_, pod)| pod).collect();
        Ok((!unready.is_empty()).then(|| format!("the DaemonSet pods {} to be ready", some_of(unready))))
    }

    /// The timeout also bounds the wait for a successor that EKS calls degraded.
    pub fn await_health(&mut self, old: &Group, successor: &Group, message: &str) -> Flow {
        let is_committed = self.plan.memory.delete_is_committed(old.id.name());
        if !self.rolls_back_to(old) || !self.will_drain() || is_committed || self.is_frozen() {
            return Ok(());
        }
        let disruption = Disruption::Retire { old, successor };
        let job = Job { disruption, course: Course::Forward, givers: vec![old], taker: Some(successor), what: message };
        if self.run_clock(&job, 0)? { self.reject(old, successor, message.into()) } else { Ok(()) }
    }
}
