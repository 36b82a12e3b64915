//! The next step for a group that exists: cheap changes first, then a roll or a replacement.

use super::attempt::describe;
use super::differences::{Differences, summary};
use super::facts::Flow;
use super::ownership::is_ours;
use super::planner::Planner;
use super::roll::standing;
use super::{Action, Step, Write};
use crate::api::memory::AttemptState;
use crate::api::node_group::ManagementPolicy;
use crate::api::status::RolloutState;
use crate::api::{Reason, tag};
use crate::model::{Group, State, Taint};

const CHEAP: [Action; 5] = [Action::Tag, Action::Untag, Action::Configure, Action::TagAsg, Action::UntagAsg];

impl Planner<'_> {
    pub fn existing(&mut self, group: &Group) -> Flow {
        let id = &group.id;
        if group.state() == State::Deleting {
            self.plan.rollout = self.at.successor.map(|_| RolloutState::Rolling);
            self.wait(match self.at.successor {
                Some(successor) => {
                    Reason::Replacing.because(format!("EKS is deleting {id}, which {} replaces", successor.id))
                }
                None => Reason::Deleting.because(format!("EKS is deleting {id}")),
            });
            return Ok(());
        }
        self.plan.rollout = self.plan.memory.attempt(Action::Roll, id.name()).and_then(standing);
        let found = self.differences(group)?;
        self.plan.changes.clone_from(&found.changes);
        self.plan.replaces = self.replaces(&found.immutable());
        self.part(|planner| planner.windows())?;
        let recorded = self.at.status.identity.as_ref().and_then(|identity| identity.arn.as_deref());
        let owned = is_ours(group, self.at.owner, recorded);
        if owned {
            self.remember_size(self.at.successor.unwrap_or(group));
            if self.uses_own_template(group) {
                self.remember_template();
            }
        }
        if self.spec.allows(ManagementPolicy::Update) && group.tag(tag::OWNER) != Some(self.at.owner) {
            self.claim(group, if owned { "putting back the owner tag of" } else { "adopting" });
            self.keep_place();
            return Ok(());
        }
        match group.state() {
            State::CreateFailed => return self.create_failed(group, !found.immutable().is_empty()),
            State::DeleteFailed => return self.delete_failed(group),
            State::Creating => {
                self.wait(Reason::Creating.because(format!("EKS is creating {id}")));
                return Ok(());
            }
            _ => {}
        }
        if !self.spec.allows(ManagementPolicy::Update) {
            if !found.changes.is_empty() {
                let message =
                    format!("managementPolicies lacks Update, so these stay undone: {}", summary(&found.changes));
                self.hold(Reason::Drifted.because(message));
            }
            return Ok(());
        }
        self.update(group, &found)
    }

    fn update(&mut self, group: &Group, found: &Differences) -> Flow {
        let is_busy = self.change_in_place(group, found)?;
        let immutable = found.immutable();
        if self.replaces(&immutable) || self.plan.successor.is_some() {
            return self.replace(group, found, is_busy);
        }
        if !immutable.is_empty() {
            self.hold(self.blocked(&immutable));
        }
        let roll_state = self.plan.memory.state_of(Action::Roll, group.id.name());
        let is_configuring =
            self.plan.memory.state_of(Action::Configure, group.id.name()) == Some(AttemptState::Accepted);
        // What is cheap goes first, and a roll must not run under an updateConfig that is still to be changed.
        let config_is_pending = found
            .cheap
            .iter()
            .any(|(write, _)| matches!(write, Write::Configure(patch) if patch.update_config.is_some()));
        match (&found.roll, roll_state) {
            (_, Some(AttemptState::Accepted)) => {}
            // Perhaps our own roll, whose reply or whose record was lost.
            (Some(_), None | Some(AttemptState::Sent)) if is_busy && !is_configuring => {
                self.plan.rollout = Some(RolloutState::Rolling);
            }
            (Some(_), _) if is_busy || !self.is_free() || self.is_about_to_change() => self.keep_place(),
            (Some(_), _) if config_is_pending => {}
            (Some(wanted), _) => self.roll(group, wanted)?,
            (None, _) if is_busy => {}
            (None, _) if self.may_miss_a_difference() => {}
            (None, _) => {
                self.plan.rollout = None;
                self.settle(Action::Roll, group);
                self.tidy_template(group)?;
            }
        }
        if self.plan.holds.is_empty() && self.plan.step.is_none() && !is_busy {
            self.forget_withdrawn_keys(found);
        }
        Ok(())
    }

    /// Offers the writes that leave nodes alone. Says whether EKS is busy with the group.
    pub fn change_in_place(&mut self, group: &Group, found: &Differences) -> Flow<bool> {
        let is_followed = |action: Action| {
            self.plan.memory.attempts.get(action.key()).filter(|attempt| attempt.state == AttemptState::Accepted)
        };
        let ours =
            is_followed(Action::Configure).or(is_followed(Action::Roll)).map(|attempt| attempt.update_id.clone());
        let is_busy = ours.is_some() || !matches!(group.state(), State::Active | State::Degraded);
        let rest = if found.changes.is_empty() { String::new() } else { format!(": {}", summary(&found.changes)) };
        if let Some(update) = ours {
            self.wait(Reason::Updating.because(format!("update {} is in progress{rest}", update.unwrap_or_default())));
        } else if is_busy && !found.changes.is_empty() {
            self.wait(Reason::Updating.because(format!("{} is {}, so these wait{rest}", group.id, group.status)));
        }
        for (write, changes) in &found.cheap {
            let why = Reason::Updating.because(format!("changing {}", summary(changes)));
            let step = Step { group: group.id.clone(), write: write.clone(), why };
            let may_go = write.action() != Action::Configure
                || (!is_busy && self.admits(&step) && self.part(|planner| planner.active_cluster())?.is_some());
            if may_go {
                self.offer(step);
            }
        }
        if !is_busy && self.desired.unknown.is_empty() {
            for action in
                CHEAP.into_iter().filter(|action| found.cheap.iter().all(|(write, _)| write.action() != *action))
            {
                self.settle(action, group);
            }
        }
        Ok(is_busy)
    }

    /// Nothing else is written to a group until it carries our tag.
    pub fn claim(&mut self, group: &Group, what: &str) {
        let why = Reason::Updating.because(format!("{what} {}", group.id));
        let write = Write::Tag { arn: group.arn.clone(), tags: self.owner_tags() };
        self.offer(Step { group: group.id.clone(), write, why });
    }

    /// Only a delete of our own is finished unasked.
    fn delete_failed(&mut self, group: &Group) -> Flow {
        let id = &group.id;
        let is_replaced = self.at.successor.is_some_and(|successor| successor.state() == State::Active);
        let is_our_delete = is_replaced || self.plan.memory.attempt(Action::Delete, id.name()).is_some();
        if is_our_delete && self.may_remake() {
            self.delete_group(group, Reason::Deleting.because(format!("deleting {id} again")));
            return Ok(());
        }
        let issues = describe(&group.issues);
        let message =
            format!("EKS failed to delete {id}: {issues}; remove the cause and delete the group in EKS again");
        Err(Reason::DeleteFailed.because(message).into())
    }

    /// A cheap change is pausing only briefly.
    fn is_about_to_change(&self) -> bool {
        let configure = self.plan.memory.attempts.get(Action::Configure.key());
        let is_brief =
            configure.is_some_and(|attempt| attempt.state != AttemptState::Failed && !attempt.is_contested());
        is_brief && self.plan.holds.iter().any(|hold| hold.reason == Reason::Updating)
    }

    /// Only now is it certain that what the spec no longer holds is gone from AWS.
    fn forget_withdrawn_keys(&mut self, found: &Differences) {
        let asg_tags = self.wanted_asg_tags(&found.after);
        let (wanted, applied) = (&self.desired.config, &mut self.plan.memory.applied);
        applied.labels.retain(|key| wanted.labels.as_ref().is_some_and(|labels| labels.contains_key(key)));
        applied
            .taints
            .retain(|identity| wanted.taints.iter().flatten().map(Taint::identity).any(|wanted| wanted == *identity));
        applied.tags.retain(|key| wanted.tags.as_ref().is_some_and(|tags| tags.contains_key(key)));
        applied.auto_scaling_group_tags.retain(|key| asg_tags.contains_key(key));
    }
}
