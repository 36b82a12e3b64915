//! Keeping the marks on nodes while a drain lasts, and lifting them when it ends or is skipped.

use super::Job;
use crate::api::status::Phase;
use crate::api::{Reason, annotation};
use crate::engine::plan::Action;
use crate::engine::plan::compare::Diff;
use crate::engine::plan::facts::{Flow, Stop};
use crate::engine::plan::phase::Verdict;
use crate::engine::plan::planner::Planner;
use crate::model::drain_tag::{Course, DrainTag};
use crate::model::mark::{Mark, Role};
use crate::model::workload::Node;
use crate::model::{Group, InstanceState, State};

/// How many seconds a skipped drain tries to lift marks from a cluster that answers.
const PATIENCE: i64 = 60;

impl Planner<'_> {
    /// The last word on a node in a pass is the one that counts.
    pub(super) fn mark(&mut self, node: &Node, mark: Option<Mark>) {
        match node.patch(mark) {
            Some(patch) => self.plan.work.patches.insert(node.name.clone(), patch),
            None => self.plan.work.patches.remove(&node.name),
        };
    }

    pub(super) fn mark_all(&mut self, nodes: &[&Node], role: Role) {
        nodes.iter().for_each(|node| self.mark(node, Some(node.mark_as(role, self.at.time.now))));
    }

    pub(super) fn is_marking(&self, nodes: &[&Node]) -> bool {
        nodes.iter().any(|node| self.plan.work.patches.contains_key(&node.name))
    }

    /// Whatever a replacement waits for, nodes that join either group are marked like the others.
    pub fn keep_marks(&mut self, old: &Group, successor: &Group) -> Flow {
        let (giver, taker) = match self.drain_tag().course {
            Some(Course::Forward) => (old, successor),
            Some(Course::Back) => (successor, old),
            _ => return Ok(()),
        };
        let is_going = matches!(self.phase(old, successor, Verdict::Unknown), Phase::Retiring | Phase::Abandoning);
        if is_going {
            return self.open_survivor();
        }
        if self.skips() || self.at.read_only {
            return Ok(());
        }
        let (giving, taking) = (self.nodes_of(&[giver])?, self.nodes_of(&[taker])?);
        // The first taint waits until the other group can take the pods.
        let is_closed = giving.iter().any(|node| node.has_role(Role::Leaving));
        self.mark_all(&giving, if is_closed { Role::Leaving } else { Role::Kept });
        self.mark_all(&taking, Role::Kept);
        Ok(())
    }

    /// One of the two groups is going, perhaps by someone else's hand, so its pods need the other's nodes now.
    pub fn open_survivor(&mut self) -> Flow {
        let stays =
            |group: &&Group| !group.state().is_going() && !self.plan.memory.delete_is_committed(group.id.name());
        let survivors: Vec<&Group> = self.own_groups().filter(stays).filter(|_| self.may_update()).collect();
        match self.lift_marks(survivors) {
            Err(Stop::Ask(question)) => Err(Stop::Ask(question)),
            // What stands in the way is reported once the group is gone.
            Ok(_) | Err(Stop::Hold(_)) => Ok(()),
        }
    }

    /// True once the nodes of these groups carry nothing of Paddock's. Those that are being terminated stay closed.
    pub(super) fn lift_marks<'g>(&mut self, groups: impl IntoIterator<Item = &'g Group>) -> Flow<bool> {
        if !self.has_begun_draining() {
            return Ok(true);
        }
        let groups: Vec<&Group> = groups.into_iter().collect();
        let mut instances = self.instances_of(&groups)?;
        instances.retain(|instance| instance.state != InstanceState::Terminating);
        let nodes = self.nodes_on(&groups, &instances)?;
        nodes.iter().for_each(|node| self.mark(node, None));
        let is_lifting = self.is_marking(&nodes);
        if is_lifting {
            let names = super::some_of(groups.iter().map(|group| &group.id));
            self.wait(Reason::Draining.because(format!("lifting Paddock's marks from the nodes of {names}")));
        }
        Ok(!is_lifting)
    }

    /// Lifts every mark, and then takes the drain out of the tag. True once both are done.
    pub fn end_drain(&mut self) -> Flow<bool> {
        if !self.has_begun_draining() {
            return Ok(true);
        }
        let groups = self.own_groups().filter(|group| !group.state().is_going());
        let gives_up = self.skips() && self.plan.memory.drain.skipping.is_none();
        let is_lifted = match gives_up {
            true => self.try_lifting(groups)?,
            false => self.lift_marks(groups)?,
        };
        if !is_lifted {
            return Ok(false);
        }
        self.plan.memory.drain.marked = false;
        self.plan.memory.forget(Action::Terminate, self.at.id.name());
        let is_over =
            self.store_course(None, Reason::Draining.because(format!("the drain of {} is over", self.at.id)))?;
        if gives_up && is_over {
            self.plan.memory.drain.spend_skip();
        } else if gives_up && !self.is_free() {
            self.plan.memory.drain.skipping = Some(DrainTag::default().to_string());
        }
        Ok(is_over)
    }

    /// Nothing else starts until the drain has ended.
    pub(super) fn end_drain_first(&mut self) -> Flow {
        self.draining.is_in_doubt |= self.at.read_only || self.part(Self::end_drain)? != Some(true);
        Ok(())
    }

    /// Ends the drain of a replacement that is over, and a skip whose disruption is.
    pub fn review_drain(&mut self, group: &Group, diff: &Diff) -> Flow {
        let is_committed = self.plan.memory.delete_is_committed(group.id.name());
        if self.has_successor() || is_committed || self.draining.is_in_doubt {
            return Ok(());
        }
        let goes_on = |skipped: &String| match DrainTag::parse(skipped).course {
            Some(Course::Shrink(_)) => self.is_busy(group) || diff.in_place.configure.shrinks(),
            Some(Course::Delete) => group.state() == State::CreateFailed,
            Some(Course::Forward | Course::Back) | None => false,
        };
        if self.plan.memory.drain.skipping.as_ref().is_some_and(|skipped| !goes_on(skipped)) {
            self.plan.memory.drain.spend_skip();
        }
        if self.plan.memory.drain.marked || matches!(self.drain_tag().course, Some(Course::Forward | Course::Back)) {
            self.end_drain_first()?;
        }
        if self.plan.memory.drain.marked && self.facts.workload.failure.is_some() && self.drain_tag().course.is_none() {
            // The tag that knew of these marks went with the old group.
            let why = Reason::Draining.because(format!("noting that the nodes of {} may have marks", group.id));
            self.part(|planner| planner.store_course(Some(Course::Forward), why))?;
        }
        Ok(())
    }

    /// Ends the drain of a failed group that is no longer to be made again.
    pub fn review_remake(&mut self, group: &Group) -> Flow {
        let is_wanted = self.draining.is_asked_for || self.plan.memory.delete_is_committed(group.id.name());
        let is_pausing = self.pausing.contains(&(Action::Delete, group.id.clone()));
        if self.drain_tag().course == Some(Course::Delete) && !is_wanted && !is_pausing && self.is_free() {
            self.end_drain_first()?;
        }
        Ok(())
    }

    /// The annotation names one of the two groups, or has begun to serve the disruption that is under way.
    pub fn skips(&self) -> bool {
        let memory = &self.plan.memory.drain;
        let named = memory.skip.as_ref().and_then(|skip| skip.arn.as_ref());
        named.is_some_and(|arn| memory.skipping.is_some() || self.own_groups().any(|group| group.arn == *arn))
    }

    /// As `skips`, for a drain that is due. The annotation serves no second one.
    pub(super) fn skips_this(&mut self, job: &Job<'_>) -> bool {
        if self.plan.memory.drain.skipping.as_ref().is_some_and(|it| DrainTag::parse(it).course != Some(job.course)) {
            self.plan.memory.drain.spend_skip();
        }
        self.skips()
    }

    /// Goes on without the drain. True once the survivor's marks are lifted, or cannot be.
    pub(super) fn skip(&mut self, job: &Job<'_>, survivor: Option<&Group>) -> Flow<bool> {
        let skipped = DrainTag { course: Some(job.course), ..DrainTag::default() };
        if self.plan.memory.drain.skipping.replace(skipped.to_string()).is_none() {
            let message = format!("{} is not drained, as the annotation {} asks", job.names(), annotation::SKIP_DRAIN);
            self.plan.warnings.push(Reason::Draining.because(message));
        }
        self.try_lifting(survivor)
    }

    fn try_lifting<'g>(&mut self, groups: impl IntoIterator<Item = &'g Group>) -> Flow<bool> {
        let since = *self.plan.memory.drain.lifting_since.get_or_insert(self.at.time.now);
        if self.at.time.pause_until(since, PATIENCE).is_none() {
            return Ok(true);
        }
        match self.lift_marks(groups) {
            Err(Stop::Hold(_)) => Ok(true),
            lifted => lifted,
        }
    }
}
