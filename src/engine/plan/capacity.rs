//! Counting a group's instances, and seeing to it that the group that takes over has enough.

use super::attempt::{TO_TRY_NOW, describe};
use super::facts::{Flow, reply};
use super::failed::own_create;
use super::planner::Planner;
use super::rollout::Claim;
use super::{Action, Question, Step, Write};
use crate::api::Reason;
use crate::api::memory::AttemptState;
use crate::api::node_group::DesiredSizePolicy;
use crate::model::{ConfigPatch, Count, Group, Scaling, ScalingGroup, State};
use crate::ports::cloud::ErrorKind;

/// How many seconds an error that may pass is waited out, before EKS's figure stands in for a count.
const PATIENCE: i64 = 300;
/// An autoscaler rereads its groups once a minute, and until then may write back the size that it read.
const POLLS_AFTER_GROWTH: u32 = 2;
/// The least that this wait lasts, however short the polls.
const SECONDS_AFTER_GROWTH: i64 = 70;

impl Planner<'_> {
    /// By the Auto Scaling group. Where that cannot be read, EKS's figure stands in.
    pub fn count(&mut self, group: &Group) -> Flow<Count> {
        let reported = group.config.scaling_config.desired_size.unwrap_or(0);
        let (empty, estimate) =
            (Count { desired: reported, in_service: 0 }, Count { desired: reported, in_service: reported });
        let has_no_asg = group.auto_scaling_groups.is_empty();
        match group.state() {
            State::Deleting | State::DeleteFailed => return Ok(empty),
            State::Creating | State::CreateFailed if has_no_asg => return Ok(empty),
            _ if has_no_asg => return Ok(estimate),
            _ => {}
        }
        let mut total = Count::default();
        for asg in &group.auto_scaling_groups {
            let count = match reply(self.facts.counts.get(asg), || Question::Count { asg: asg.clone() })? {
                Ok(found) => found.as_ref().map_or(empty, ScalingGroup::count),
                Err(error) if error.kind == ErrorKind::Retry => {
                    let since = *self.plan.memory.uncounted_since.get_or_insert(self.at.time.now);
                    if self.at.time.pause_until(since, PATIENCE).is_none() {
                        return Ok(estimate);
                    }
                    return Err(Reason::AwsError
                        .because(format!("counting the instances of {}: {error}", group.id))
                        .into());
                }
                Err(_) => return Ok(estimate),
            };
            total.desired = total.desired.saturating_add(count.desired);
            total.in_service = total.in_service.saturating_add(count.in_service);
        }
        Ok(total)
    }

    /// How many of the group's instances may be running pods. Those of a group that Paddock saw fail to join run none.
    pub fn serving(&mut self, group: &Group) -> Flow<i32> {
        let in_service = self.count(group)?.in_service;
        let could_not_join = group.state() == State::CreateFailed
            && own_create(group, &self.plan.memory).is_some()
            && !group.issues.is_empty()
            && group.issues.iter().all(|issue| issue.code == "NodeCreationFailure");
        // Where EKS names fewer instances than there are, the others may have joined.
        let named = group.issues.iter().flat_map(|issue| &issue.resource_ids).filter(|id| id.starts_with("i-")).count();
        let names_all = named == 0 || i32::try_from(named).is_ok_and(|named| named >= in_service);
        // They may have joined since, which under `drain` the cluster can tell.
        let is_idle = could_not_join && names_all && (!self.will_drain() || self.nodes_of(&[group])?.is_empty());
        Ok(if is_idle { 0 } else { in_service })
    }

    /// Whether `taker` has the instances to take over from `giver`. If not, it is grown or waited for.
    pub fn has_capacity(&mut self, giver: &Group, taker: &Group) -> Flow<bool> {
        let needed = self.needed(giver, taker)?;
        if needed == 0 {
            return Ok(true);
        }
        let stays = |until: &str| Reason::Replacing.because(format!("{} stays until {} {until}", giver.id, taker.id));
        let mut short = stays(&format!("has {needed} instances in service"));
        if !taker.issues.is_empty() {
            let way_out = match giver.state() == State::CreateFailed && !self.is_retiring(giver) {
                true => format!("to delete {} all the same, {TO_TRY_NOW}", giver.id),
                false => format!("mend that, or empty {} and scale it down", giver.id),
            };
            short.message += &format!(", and it reports {}; {way_out}", describe(&taker.issues));
        }
        let growth = self.plan.memory.state_of(Action::Grow, taker.id.name());
        if growth == Some(AttemptState::Accepted) {
            self.wait(short);
            return Ok(false);
        }
        let count = self.count(taker)?;
        if count.desired >= needed && growth != Some(AttemptState::Succeeded) {
            self.settle(Action::Grow, taker);
        }
        let grown = self.plan.memory.attempt(Action::Grow, taker.id.name());
        let grown = grown.filter(|it| matches!(it.state, AttemptState::Succeeded | AttemptState::Confirmed));
        let time = self.at.time;
        let ends = |at| time.polls_until(at, POLLS_AFTER_GROWTH).max(time.pause_until(at, SECONDS_AFTER_GROWTH));
        if let Some(until) = grown.and_then(|it| ends(it.at)) {
            self.wake_at(Some(until));
            self.hold(stays("has kept its new size for two polls, and for over a minute"));
        } else if count.desired < needed && !self.is_busy(taker) && taker.state() != State::CreateFailed {
            self.grow(giver, taker, needed)?;
        } else if count.desired < needed || count.in_service < needed {
            self.plan.in_transition |= taker.issues.is_empty();
            self.hold(short);
        } else {
            return Ok(true);
        }
        Ok(false)
    }

    fn is_retiring(&self, giver: &Group) -> bool {
        self.at.group.is_some_and(|old| old.id == giver.id)
    }

    pub fn needed(&mut self, giver: &Group, taker: &Group) -> Flow<i32> {
        let count = self.count(giver)?;
        let serving = if self.is_retiring(giver) { count.in_service } else { self.serving(giver)? };
        if self.is_superseded(taker) {
            // The spec's sizes are meant for other nodes than these.
            let max_size = taker.config.scaling_config.max_size;
            return Ok(needed(serving, Scaling { max_size, ..Scaling::default() }, false));
        }
        // An `OnChange` size that was held back from the old group stands for the load of that time.
        let has_not_grown = self.plan.successor.as_ref().is_some_and(|record| record.old_size >= Some(count.desired));
        let size_is_written = self.spec.desired_size_policy.unwrap_or_default() == DesiredSizePolicy::Enforce
            || (self.is_retiring(giver) && self.size_is_due(giver) && has_not_grown);
        Ok(needed(serving, self.desired.config.scaling_config, size_is_written))
    }

    fn grow(&mut self, giver: &Group, taker: &Group, size: i32) -> Flow {
        // Only a bound that the spec leaves out can lie below the size.
        let max_size = Some(size).filter(|size| taker.config.scaling_config.max_size.is_some_and(|max| max < *size));
        let scaling = Scaling { min_size: None, max_size, desired_size: Some(size) };
        let why = Reason::Replacing.because(format!("growing {} to {size}, to take over from {}", taker.id, giver.id));
        self.active_cluster()?;
        if !self.offer(Step::new(&taker.id, Write::Grow(ConfigPatch { scaling, ..ConfigPatch::default() }.into()), why))
        {
            // The growth is refused or keeps failing, and others are not to wait for that.
            (self.plan.turn, self.plan.outlook.claim) = (None, Claim::None);
        }
        Ok(())
    }
}

/// How many instances must be in service before a group that has `serving` may go.
fn needed(serving: i32, wanted: Scaling, size_is_written: bool) -> i32 {
    match wanted.desired_size {
        _ if serving == 0 => 0,
        Some(size) if size_is_written => size,
        _ => serving.max(wanted.min_size.unwrap_or(0)).min(wanted.max_size.unwrap_or(i32::MAX)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_taker_needs_what_the_giver_serves_inside_the_specs_bounds() {
        let sizes = |min_size, desired_size, max_size| Scaling { min_size, desired_size, max_size };
        let table = [
            (37, sizes(Some(1), None, Some(50)), true, 37),
            (37, sizes(Some(1), None, Some(5)), true, 5),
            (2, sizes(Some(4), None, Some(5)), true, 4),
            (37, sizes(None, None, None), true, 37),
            (24, sizes(Some(1), Some(3), Some(30)), true, 3),
            (24, sizes(Some(1), Some(3), Some(30)), false, 24),
            (0, sizes(Some(4), Some(4), Some(5)), true, 0),
        ];
        for (serving, wanted, size_is_written, expected) in table {
            assert_eq!(needed(serving, wanted, size_is_written), expected, "{serving} {wanted:?} {size_is_written}");
        }
    }
}
