//! Rolling a replacement back, and not trying the same target again unasked.

use super::attempt::TO_TRY_NOW;
use super::compare::Diff;
use super::facts::Flow;
use super::fit::template_version;
use super::phase::Verdict;
use super::planner::Planner;
use crate::api::Reason;
use crate::api::drain::OnTimeout;
use crate::api::status::Phase;
use crate::engine::diff::Difference;
use crate::model::drain_tag::{DrainTag, Rejection};
use crate::model::{Change, Group, State, digest};

const LONGEST_CAUSE: usize = 1000;

impl Planner<'_> {
    pub fn is_told_to_roll_back(&self, old: &Group, successor: &Group) -> bool {
        let named = self.plan.memory.drain.roll_back.as_ref().and_then(|request| request.arn.as_ref());
        let is_going = matches!(self.phase(old, successor, Verdict::Unknown), Phase::Retiring | Phase::Abandoning);
        named == Some(&successor.arn) && !is_going
    }

    /// A timeout sends the pods back, and there is something to go back to.
    pub fn rolls_back_to(&self, old: &Group) -> bool {
        let on_timeout = self.spec.drain.as_ref().and_then(|drain| drain.on_timeout);
        on_timeout == Some(OnTimeout::RollBack) && old.state() != State::CreateFailed
    }

    /// Records that the successor, which is what the spec describes, is to be abandoned.
    pub fn reject(&mut self, old: &Group, successor: &Group, cause: String) -> Flow {
        let image = |value: &Option<String>| value.clone().filter(|_| !successor.has_custom_image());
        let is_upgrade = self.is_upgrade(old, successor);
        let rejection = Rejection {
            // An immutable edit that was refused meanwhile is no part of an upgrade.
            target: self.written_target(Some(old).filter(|_| !is_upgrade)),
            version: image(&successor.config.version),
            release: image(&successor.config.release_version),
            is_upgrade,
        };
        let cause: String = cause.chars().take(LONGEST_CAUSE).collect();
        let why = Reason::Replacing.because(format!("rolling back from {} to {}: {cause}", successor.id, old.id));
        self.hold(why.clone());
        let was_free = self.is_free();
        self.store(DrainTag { rejected: Some(rejection), ..self.drain_tag() }, why.clone())?;
        if was_free && !self.is_free() {
            self.plan.warnings.push(Reason::RolledBack.because(why.message));
        }
        self.plan.memory.drain.cause = Some(cause);
        Ok(())
    }

    /// For a replacement that is being rolled back. A requested pass calls that off, until the delete commits.
    pub fn review_rejection(&mut self, old: &Group, successor: &Group) -> Flow {
        let tag = self.drain_tag();
        let is_going = matches!(self.phase(old, successor, Verdict::Unknown), Phase::Retiring | Phase::Abandoning);
        let memory = &mut self.plan.memory;
        if tag.rejected.is_none() {
            memory.drain.retry = false;
            return Ok(());
        }
        memory.spend_approval();
        memory.drain.roll_back.iter_mut().for_each(|request| request.arn = None);
        let why = Reason::Replacing.because(format!("calling off the rollback from {}", successor.id));
        if memory.drain.retry && !is_going && !self.store(DrainTag { rejected: None, ..tag }, why.clone())? {
            return Err(why.into());
        }
        Ok(())
    }

    /// For a group with no successor. Holds while the spec asks for a target that was rejected, and otherwise forgets it.
    pub fn check_rejection(&mut self, group: &Group, diff: &Diff) -> Flow {
        let wants_nodes = self.plan.replaces || diff.roll.is_some() || group.state() == State::CreateFailed;
        if wants_nodes && self.spec.drain.is_some() {
            self.recall_drain(group, true)?;
        }
        let tag = self.drain_tag();
        let Some(rejected) = tag.rejected.as_ref().filter(|_| !self.has_successor()) else {
            self.plan.memory.drain.retry &= wants_nodes;
            return Ok(());
        };
        // An edit that is refused changes no target.
        let is_refused = self.is_blocked(diff) && !self.may_replace();
        if is_refused && wants_nodes {
            self.hold(self.blocked(&diff.immutable));
        }
        let lacks_release = self.facts.releases.values().any(|release| matches!(release, Ok(None)));
        let is_same = wants_nodes && (is_refused || self.is_still_wanted(rejected, group, diff)?);
        if (is_same && !self.plan.memory.drain.retry)
            || !self.is_resolved()
            || self.may_miss_a_difference()
            || lacks_release
        {
            let cause =
                self.plan.memory.drain.cause.as_ref().map(|cause| format!(", since {cause}")).unwrap_or_default();
            let way_out = format!("change what the nodes are made of or, to try the same again, {TO_TRY_NOW}");
            let message = format!("the replacement of {} was rolled back{cause}; {way_out}", group.id);
            return Err(Reason::RolledBack.because(message).into());
        }
        if !wants_nodes && !self.plan.memory.drain.retry && self.may_be_offered_again(rejected, group) {
            return Ok(());
        }
        let why = Reason::Updating.because(format!("forgetting the target that {} was rolled back from", group.id));
        if !self.store(DrainTag { rejected: None, ..tag }, why.clone())? {
            return Err(why.into());
        }
        Ok(())
    }

    /// A plan that is new, or has lost its status, offers nothing for a while. That is no change of target.
    fn may_be_offered_again(&self, rejected: &Rejection, group: &Group) -> bool {
        let follows = self.spec.follows_releases() || self.spec.follows_cluster();
        self.is_in_plan()
            && follows
            && !rejected.release.as_ref().is_some_and(|release| self.plan_blocks(release))
            && self.desired.config.release_version.is_none()
            && rejected.target == self.written_target(Some(group))
    }

    fn is_still_wanted(&mut self, rejected: &Rejection, old: &Group, diff: &Diff) -> Flow<bool> {
        if rejected.target != self.written_target(Some(old)) {
            return Ok(false);
        }
        let wanted = self.inherited_config(old, diff)?;
        // A release that is left to EKS counts as the same until a policy or a person names another.
        let agrees = |a: &Option<String>, b: &Option<String>| a.is_none() || b.is_none() || a == b;
        Ok(agrees(&wanted.version, &rejected.version) && agrees(&wanted.release_version, &rejected.release))
    }

    /// Stored in AWS, so it never changes.
    fn written_target(&self, old: Option<&Group>) -> String {
        let immutable =
            old.into_iter().flat_map(|old| self.rename(old).into_iter().chain(self.comparer().immutable(old)));
        let changes: Vec<Change> = immutable.map(|difference| Difference::change(&difference)).collect();
        digest(&(changes, self.desired.first_template_hash(), template_version(&self.desired.config)), 12)
    }
}
