//! No policy raises what a person has lowered, until there is a newer target or a pass is requested.

use jiff::{SignedDuration, Timestamp};

use super::attempt::TO_TRY_NOW;
use super::facts::Flow;
use super::planner::Planner;
use crate::api::Reason;
use crate::api::upgrade::{Lowered, Outcome, Revision, Unread, UpgradeMemory};
use crate::engine::record;
use crate::model::Group;
use crate::model::release::{is_later_release, is_later_version};

/// How long after its upgrade EKS can roll a control plane back.
const ROLLBACK_PERIOD: SignedDuration = SignedDuration::from_hours(7 * 24);

impl UpgradeMemory {
    /// Once the control plane has been rolled back, its next upgrade is a new target.
    pub(super) fn end_lowering(&mut self, cluster: Option<&String>, now: Timestamp) {
        if let Some(lowered) = self.lowered.as_mut().filter(|it| it.until.is_some_and(|until| until <= now)) {
            (lowered.version, lowered.until) = (None, None);
        }
        if let Some((lowered, cluster)) = self.lowered.as_mut().zip(cluster) {
            lowered.version.take_if(|version| is_later_version(version, cluster));
        }
        self.lowered.take_if(|lowered| lowered.version.is_none() && lowered.release.is_none());
    }
}

impl Lowered {
    fn bars_version(&self, version: &str) -> bool {
        self.version.as_ref().is_some_and(|left| !is_later_version(version, left))
    }

    fn bars_release(&self, group: &Group, release: &str) -> bool {
        let ami_type = group.config.ami_type.as_deref().unwrap_or_default();
        self.release.as_ref().is_some_and(|left| !is_later_release(ami_type, release, left))
    }
}

impl Planner<'_> {
    pub fn was_lowered_from_version(&mut self, group: &Group, version: &str) -> Flow<bool> {
        self.recall_lowering(group)?;
        let is_barred = |it: &Lowered| it.bars_version(version);
        let Some(lowered) = self.plan.memory.upgrade.lowered.clone().filter(is_barred) else { return Ok(false) };
        let (id, follow) = (&group.id, format!("to follow it now, {TO_TRY_NOW}"));
        let message = match lowered.until {
            None => {
                format!("someone has lowered {id} from {version}, so it does not follow the control plane; {follow}")
            }
            Some(until) => format!(
                "status was lost, and the last roll of {id} may have lowered it for a rollback of the control plane, \
                 so it does not follow that until {until:.0}; {follow}"
            ),
        };
        self.policy_waits(Reason::Drifted.because(message), lowered.until);
        Ok(true)
    }

    pub fn was_lowered_from_release(&mut self, group: &Group, release: &str) -> Flow<bool> {
        self.recall_lowering(group)?;
        let Some(lowered) = self.plan.memory.upgrade.lowered.as_mut() else { return Ok(false) };
        // Whoever lowered the version chose its release too, over what was there to take at the time.
        lowered.release.get_or_insert_with(|| release.into());
        if !lowered.bars_release(group, release) {
            return Ok(false);
        }
        // The wait for the version says that the lowering is only suspected.
        if lowered.until.is_some() && self.spec.follows_cluster() {
            return Ok(true);
        }
        let message = format!(
            "someone has lowered {}, so it waits for a newer release than {release}; to take that now, {TO_TRY_NOW}",
            group.id
        );
        self.policy_waits(Reason::Drifted.because(message), None);
        Ok(true)
    }

    /// No pod moves to a successor that runs what a person has since taken the old group off.
    pub fn keep_lowered_group(&self, old: &Group, successor: &Group, what: &str) -> Flow {
        let Some(lowered) = self.plan.memory.upgrade.lowered.as_ref() else { return Ok(()) };
        let revision = |group: &Group| Revision::of(&group.config, Outcome::Succeeded, self.at.time.now);
        let (kept, next, written) = (revision(old), revision(successor), &self.desired.config);
        let is_undone = if kept.has_lower_version_than(&next) {
            let is_certain = lowered.until.is_none() && written.version.is_none();
            is_certain && next.version.is_some_and(|version| lowered.bars_version(&version))
        } else {
            let is_raised = kept.is_lower_than(&next) && written.release_version.is_none();
            is_raised && next.release_version.is_some_and(|release| lowered.bars_release(successor, &release))
        };
        if !is_undone || self.plan.memory.delete_is_committed(old.id.name()) {
            return Ok(());
        }
        let message = format!(
            "{what} waits: someone has lowered {} from what the successor {} runs; lower that too, undo the edit, \
             or, to go on, {TO_TRY_NOW}",
            old.id, successor.id
        );
        Err(Reason::Drifted.because(message).into())
    }

    fn recall_lowering(&mut self, group: &Group) -> Flow {
        if self.plan.memory.upgrade.unread == Some(Unread::Lost) { self.recall_history(group) } else { Ok(()) }
    }

    /// Fills `status.history` in from EKS. That takes a call for each update, so it waits until something hangs on it.
    pub fn recall_history(&mut self, group: &Group) -> Flow {
        let Some(unread) = self.plan.memory.upgrade.unread else { return Ok(()) };
        let (live, now) = (&group.config, self.at.time.now);
        let recalled = record::recall(self.history()?, live, now);
        if unread == Unread::Lost {
            let until =
                recalled.only_roll_at.and_then(|at| at.checked_add(ROLLBACK_PERIOD).ok()).filter(|it| *it > now);
            let version = match until.is_some() && self.spec.follows_cluster() {
                true => self.cluster()?.version.clone().filter(|cluster| Some(cluster) != live.version.as_ref()),
                false => None,
            };
            let suspected = version.is_some().then_some(Lowered { version, release: None, until });
            let known = self.plan.memory.upgrade.lowered.take();
            self.plan.memory.upgrade.lowered = known.or(recalled.lowered).or(suspected);
        }
        // EKS knows nothing of the groups that this one replaced, or of a successor that was rolled back.
        if self.plan.history.len() <= recalled.history.len() {
            self.plan.history = recalled.history;
        }
        self.plan.memory.upgrade.unread = None;
        Ok(())
    }
}
