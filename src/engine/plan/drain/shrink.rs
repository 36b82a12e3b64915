//! A shrink under `drain`: Paddock chooses the nodes, empties them, and terminates them itself.

use std::collections::BTreeSet;

use super::timeout::Wait;
use super::{Job, some_of};
use crate::api::Reason;
use crate::engine::plan::attempt::TO_TRY_NOW;
use crate::engine::plan::compare::{InPlace, Restraint};
use crate::engine::plan::facts::Flow;
use crate::engine::plan::gate::Disruption;
use crate::engine::plan::planner::Planner;
use crate::engine::plan::{Action, Step, Write};
use crate::engine::record::NO_SIZE;
use crate::model::drain_tag::Course;
use crate::model::mark::Role;
use crate::model::workload::Node;
use crate::model::{Group, Instance, InstanceState};

/// Each takes a call, and a pass is to be short.
const MOST_TERMINATIONS: usize = 20;
/// An autoscaler that wants the nodes would otherwise have pods moved for ever.
const MOST_REGROWTHS: u32 = 3;
const SHRINK: Disruption<'static> = Disruption::Reconfigure { is_superseded: false };

impl<'a> Planner<'a> {
    /// `changes` would remove nodes.
    pub fn shrink(&mut self, group: &Group, changes: &InPlace) -> Flow {
        let Some(size) = changes.configure.patch.scaling.desired_size else { return self.configure(group, changes) };
        let what = format!("shrinking {} to {size}", group.id);
        let job =
            Job { disruption: SHRINK, course: Course::Shrink(size), givers: vec![group], taker: None, what: &what };
        if !self.is_asked_for(SHRINK, &what)? {
            return Ok(());
        }
        self.outside_freeze(&what)?;
        self.draining.is_asked_for = true;
        if self.skips_this(&job) {
            self.skip(&job, None)?;
            return self.configure(group, changes);
        }
        // A read from before the last termination would have the same instance terminated, or the size raised, again.
        if let Some(until) = self.plan.memory.may_be_stale_until(Action::Terminate, group.id.name(), self.at.time) {
            self.wake_at(Some(until));
            return Err(Reason::Draining.because(format!("{what}: Auto Scaling is terminating instances")).into());
        }
        let instances = self.members(group)?;
        let present = self.count(group)?.desired;
        let floor = present.min(i32::try_from(instances.len()).unwrap_or(i32::MAX));
        if floor <= size {
            return self.configure(group, changes);
        }

        let nodes = self.part(|planner| {
            let nodes = planner.nodes_on(&[group], &instances)?;
            Ok(planner.store_course(Some(job.course), Reason::Draining.because(&what))?.then_some(nodes))
        })?;
        // The bounds move first, as far as they can without removing a node, and with them all that is harmless.
        let first = self.in_place(group, Restraint { floor: Some(floor), ..Restraint::default() }, None)?;
        if !first.configure.differences.is_empty() {
            return self.configure(group, &first);
        }
        let Some(nodes) = nodes.flatten() else { return Ok(()) };
        self.check_regrowth(&job, present)?;
        self.remove_surplus(&job, &instances, &nodes)
    }

    /// The instances that count towards the group's size.
    fn members(&self, group: &Group) -> Flow<Vec<&'a Instance>> {
        let mut instances = self.instances_of(&[group])?;
        instances.retain(|instance| matches!(instance.state, InstanceState::Serving | InstanceState::NotServing));
        Ok(instances)
    }

    /// How many nodes a shrink has still to remove.
    pub(super) fn surplus(&self, job: &Job<'_>) -> Option<usize> {
        let Course::Shrink(size) = job.course else { return None };
        Some(usize::try_from(self.plan.memory.drain.size?.saturating_sub(size)).unwrap_or(0))
    }

    fn check_regrowth(&mut self, job: &Job<'_>, present: i32) -> Flow {
        let memory = &mut self.plan.memory.drain;
        memory.regrowths += u32::from(memory.size.replace(present).is_some_and(|before| present > before));
        if memory.regrowths < MOST_REGROWTHS {
            return Ok(());
        }
        let message = format!(
            "{} has stopped, since something has grown the group {MOST_REGROWTHS} times meanwhile; if that is an autoscaler, \
             lower maxSize, or undo the shrink; to go on, {TO_TRY_NOW}",
            job.what
        );
        Err(Reason::DrainBlocked.because(message).into())
    }

    fn remove_surplus(&mut self, job: &Job<'_>, instances: &[&'a Instance], nodes: &[&'a Node]) -> Flow {
        let surplus = self.surplus(job).unwrap_or(0);
        let is_taken = |node: &&Node| node.has_role(Role::Surplus) && node.batch().is_some();
        // The size may have been raised since the batch was taken.
        let taken: Vec<&Node> = nodes.iter().copied().filter(is_taken).take(surplus).collect();
        nodes.iter().for_each(|node| self.mark(node, None));
        self.mark_all(&taken, Role::Surplus);
        // Each of these is about to lower the size, and terminating one as well might lower it twice.
        let doomed: Vec<&String> = nodes.iter().filter(|node| node.is_doomed).map(|node| &node.name).collect();
        if !doomed.is_empty() {
            let what = format!("an autoscaler to remove {}, as it has begun to", some_of(doomed));
            return self.await_drain(job, &Wait { batch: 0, what, can_force: false }).map(drop);
        }
        if !taken.is_empty() {
            let is_empty = self.finish_batches(job, &taken)?;
            return if is_empty {
                self.terminate(job, taken.iter().map(|node| &node.instance).collect())
            } else {
                Ok(())
            };
        }
        let chosen = self.lightest(instances, nodes, self.drain_settings()?.batch.of(instances.len()).min(surplus))?;
        self.show(job, &[], Some(surplus));
        let batch: Vec<&Node> = nodes.iter().copied().filter(|node| chosen.contains(&node.instance)).collect();
        let unjoined = &chosen - &batch.iter().map(|node| &node.instance).collect();
        if !unjoined.is_empty() {
            return self.terminate(job, unjoined);
        }
        self.close(job, &batch, 1);
        Ok(())
    }

    fn terminate(&mut self, job: &Job<'_>, instances: BTreeSet<&String>) -> Flow {
        let instances: Vec<String> = instances.into_iter().take(MOST_TERMINATIONS).cloned().collect();
        let why = Reason::Draining.because(format!("{}: terminating {}", job.what, some_of(&instances)));
        let is_written = self.desired.config.scaling_config.desired_size.map(Course::Shrink) == Some(job.course);
        if self.disrupt(SHRINK, job.what, Step::new(self.at.id, Write::Terminate { instances }, why))? && is_written {
            // The group has neither size now, so under `OnChange` the old one is as due as the new.
            self.plan.memory.desired_size = Some(NO_SIZE);
        }
        Ok(())
    }

    /// Ends the drain of a shrink that is done, or no longer wanted. `changes` is what the group may have now.
    pub fn review_shrink(&mut self, group: &Group, changes: &InPlace) -> Flow {
        let is_known = changes.is_complete && self.is_resolved() && !self.is_busy(group);
        let is_fresh = self.plan.memory.may_be_stale_until(Action::Terminate, group.id.name(), self.at.time).is_none();
        if !matches!(self.drain_tag().course, Some(Course::Shrink(_))) || changes.configure.shrinks() {
            return Ok(());
        }
        if is_known && is_fresh {
            return self.end_drain_first();
        }
        let message = format!("the shrink of {} is ending", group.id);
        if is_fresh {
            self.hold(Reason::Draining.because(message))
        } else {
            self.wait(Reason::Draining.because(message))
        }
        Ok(())
    }
}
