//! `status.stage`: what a group tells its RolloutPlan, and the failures that it adds to `status.history`.

use jiff::Timestamp;

use super::facts::Flow;
use super::planner::Planner;
use super::rollout::{Claim, Outlook};
use super::{Action, Time};
use crate::api::memory::AttemptState;
use crate::api::status::RolloutState;
use crate::api::upgrade::{Activity, Outcome, Revision, StageReport, Unread};
use crate::api::{NodeGroupStatus, Reason};
use crate::engine::promotion;
use crate::model::{Group, State, revisions};

impl Planner<'_> {
    /// At the end of the plan for a living object, however far that came.
    pub fn report_upgrades(&mut self) -> Flow {
        self.note_idle_policies();
        // No policy had anything to raise, so nothing that a person lowered can have been forgotten.
        let is_sure = self.policies.follows.is_some() && !self.may_miss_a_difference();
        if is_sure && self.facts.history.is_none() && self.plan.memory.upgrade.unread == Some(Unread::Lost) {
            self.plan.memory.upgrade.unread = Some(Unread::New);
        }
        let Some(plan) = self.spec.rollout_plan() else {
            self.plan.stage = None;
            return Ok(());
        };
        if let Some(cause) = self.why_no_stage() {
            self.policy_waits(Reason::WaitingForStage.because(format!("no policy rolls the group: {cause}")), None);
        }
        let before = self.plan.stage.take().filter(|report| report.plan == plan);
        if before.is_none() && self.at.group.is_some() && self.plan.memory.upgrade.unread.is_some() {
            // A report would say that nothing has failed here.
            return Ok(());
        }
        let mut report = StageReport { plan: plan.into(), ..before.unwrap_or_default() };
        report.name = self.own_stage().map(|stage| stage.name.clone());
        let follows = self.policies.follows.take().filter(|_| !self.facts.cluster.as_ref().is_some_and(Result::is_err));
        report.stale = follows.is_none() && self.at.group.is_some();
        report.follows = follows.unwrap_or(report.follows);
        let lowered = self.plan.successor.as_ref().and_then(|record| record.lowered_from.as_deref().cloned());
        let runs = self.at.group.and_then(|group| self.written_back_from(group)).or(lowered);
        report.leaves =
            runs.map(|runs| report.leaves.take().filter(|known| known.is_same(&runs)).unwrap_or(runs.into()));
        let group = self.at.group.filter(|_| !report.follows.is_empty() && self.may_update());
        self.part(|planner| planner.time_soak(group, &mut report))?;
        self.plan.stage = Some(report);
        Ok(())
    }

    /// The group itself says that its soak is over, so that a shard that is down proves nothing.
    fn time_soak(&mut self, group: Option<&Group>, report: &mut StageReport) -> Flow {
        let is_healthy = |it: &&Group| matches!(it.state(), State::Active | State::Updating) && it.issues.is_empty();
        let (now, was_soaked) = (self.at.time.now, std::mem::take(&mut report.soaked));
        let Some(group) = group.filter(is_healthy) else {
            (report.healthy_since, report.had_nodes) = (None, false);
            return Ok(());
        };
        let may_have_nodes = group.config.scaling_config.desired_size > Some(0);
        if !report.had_nodes && may_have_nodes && self.count(group)?.in_service > 0 {
            // Time without a node says nothing of a release.
            (report.healthy_since, report.had_nodes) = (Some(now), true);
        }
        let since = *report.healthy_since.get_or_insert(now);
        let Some(stage) = self.own_stage() else {
            report.soaked = was_soaked;
            return Ok(());
        };
        let until = promotion::soak_end(stage, since);
        report.soaked = until <= now;
        self.wake_at(Some(until).filter(|_| !report.soaked));
        Ok(())
    }

    /// What the group runs, if the spec writes a lower version or release.
    fn written_back_from(&self, group: &Group) -> Option<Revision> {
        let (runs, written) =
            (Revision::of(&group.config, Outcome::RolledBack, self.at.time.now), &self.desired.config);
        let wanted = Revision {
            version: written.version.clone().or(runs.version.clone()),
            release_version: written.release_version.clone().or(runs.release_version.clone()),
            ..runs.clone()
        };
        (wanted.is_lower_than(&runs) && self.may_update()).then_some(runs)
    }

    /// A successor that stood in for a roll fails as that roll would have.
    pub fn note_failed_successor(&mut self, group: &Group) {
        let now = self.at.time.now;
        if let Some(successor) =
            self.at.successor.filter(|it| it.state() == State::CreateFailed && self.is_upgrade(group, it))
        {
            revisions::add(&mut self.plan.history, Revision::of(&successor.config, Outcome::Failed, now));
        }
        let upgrade = self.at.successor.filter(|it| self.is_upgrade(group, it));
        if let Some(left) = upgrade.and_then(|successor| self.written_back_from(successor)) {
            revisions::add(&mut self.plan.history, left);
        }
        if let Some(rejected) = self.drain_tag().rejected.filter(|rejected| rejected.is_upgrade) {
            let made = self.at.successor.map(|successor| Revision::of(&successor.config, Outcome::RolledBack, now));
            let remembered = Revision {
                version: rejected.version,
                release_version: rejected.release,
                template_version: None,
                ..Revision::of(&group.config, Outcome::RolledBack, now)
            };
            let known = made.or(Some(remembered).filter(|it| it.release_version.is_some()));
            known.into_iter().for_each(|revision| revisions::add(&mut self.plan.history, revision));
        }
    }
}

/// Brings the group's claim to a place up to date. Call it after `status.rollout` has been derived.
pub fn note_place(status: &mut NodeGroupStatus, outlook: Outlook, time: Time) {
    let activity = activity(status, time);
    let Some(report) = &mut status.stage else { return };
    report.activity = activity;
    report.ticket = ticket(report.ticket, activity, outlook, time.now);
}

/// A replacement counts from end to end, unlike for a turn: a bad change must not spread while its drain is stuck.
fn activity(status: &NodeGroupStatus, time: Time) -> Option<Activity> {
    let (memory, rollout) = (&status.memory, status.rollout.as_ref().map(|rollout| rollout.state));
    let successor = status.successor.as_ref().and_then(|record| record.at_provider.as_ref());
    let has_failed = matches!(rollout, Some(RolloutState::Retrying | RolloutState::Stalled))
        || memory.drain.tag().rejected.is_some()
        || successor.is_some_and(|successor| State::of(&successor.status) == State::CreateFailed);
    let may_have_arrived = memory.state_of(Action::Roll, &status.identity.as_ref()?.node_group_name)
        == Some(AttemptState::Sent)
        && memory.may_lag_until(Action::Roll, time).is_some();
    let is_at_work = rollout == Some(RolloutState::Rolling) || status.successor.is_some() || memory.remake.is_some();
    if has_failed { Some(Activity::Failed) } else { (is_at_work || may_have_arrived).then_some(Activity::Rolling) }
}

/// A ticket is never used again once it is dropped, so a place that the plan has taken back cannot be used by mistake.
fn ticket(
    before: Option<Timestamp>,
    activity: Option<Activity>,
    outlook: Outlook,
    now: Timestamp,
) -> Option<Timestamp> {
    match outlook.claim {
        _ if outlook.wants_place || activity.is_some() => before.or(Some(now)),
        Claim::KeepsPlace | Claim::KeepsTurn => before,
        Claim::None | Claim::Waits | Claim::Holds => None,
    }
}
