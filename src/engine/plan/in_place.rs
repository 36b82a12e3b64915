//! Sending what changes with no new node: tags, sizes, labels, taints and settings.

use super::compare::{InPlace, Restraint, Tagging};
use super::facts::Flow;
use super::gate::Disruption;
use super::planner::Planner;
use super::refusals::refuse;
use super::roll::WantedRoll;
use super::{Action, Step, Write};
use crate::api::Reason;
use crate::engine::diff::{Difference, in_words};
use crate::model::{Group, State, refusals};

/// How the spec stands to a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is the group that the spec describes.
    Current,
    /// The spec describes other nodes: those of a group that the policies forbid, or those that a roll will bring.
    Superseded,
    /// It serves until a replacement is finished or undone.
    Outgoing,
}

impl Planner<'_> {
    /// The part of `whole` that `group` may have now. What is left out goes into the plan as withheld.
    pub fn permitted(&mut self, group: &Group, whole: &InPlace, role: Role) -> Flow<InPlace> {
        let is_unasked = self.objection(Disruption::Reconfigure { is_superseded: role != Role::Current }).is_some();
        // The reader of a forecast wants to know of what follows the freeze too.
        let is_refused = is_unasked || (self.is_frozen() && !self.at.forecasts);
        let restraint = Restraint {
            // A lower bound that removes no node today would still cap an outgoing group for as long as it serves.
            growth_only: role == Role::Outgoing || (is_refused && whole.configure.shrinks()),
            keeps_taints: is_refused && whole.configure.evicts(),
            floor: None,
        };
        if restraint == Restraint::default() {
            return Ok(whole.clone());
        }
        let part = self.in_place(group, restraint, None)?;
        let withheld = whole.configure.differences.iter().filter(|it| !part.configure.differences.contains(it));
        let withheld: Vec<&Difference> = withheld.collect();
        self.plan.withheld = withheld.iter().map(|difference| difference.change()).collect();
        if !is_unasked && let Some(hold) = self.frozen(&format!("changing {}", in_words(withheld))) {
            self.hold(hold);
        }
        Ok(part)
    }

    pub fn change_in_place(&mut self, group: &Group, changes: &InPlace, roll: Option<&WantedRoll>) -> Flow {
        let is_busy = self.is_busy(group);
        if is_busy {
            self.wait_for_update(group, changes, roll);
        }
        self.tag(group, &changes.tagging);
        let configure = &changes.configure;
        if !configure.differences.is_empty() && !is_busy && group.state() != State::CreateFailed {
            self.part(|planner| match configure.shrinks() && planner.drains() {
                true => planner.shrink(group, changes),
                false => planner.configure(group, changes),
            })?;
        }
        self.tag(group, &changes.asg_tagging);

        if !is_busy && self.desired.unknown.is_empty() {
            let tagging = changes.tagging.iter().chain(&changes.asg_tagging);
            let mut wanted: Vec<_> = tagging.map(|(write, _)| write.action()).collect();
            wanted.extend((!configure.differences.is_empty()).then_some(Action::Configure));
            if !changes.is_complete {
                wanted.extend([Action::Configure, Action::TagAsg, Action::UntagAsg]);
            }
            for action in [Action::Tag, Action::Untag, Action::Configure, Action::TagAsg, Action::UntagAsg] {
                if !wanted.contains(&action) {
                    self.settle(action, group);
                }
            }
        }
        Ok(())
    }

    pub fn configure(&mut self, group: &Group, changes: &InPlace) -> Flow {
        let step = configure_step(group, changes);
        refuse(
            refusals::of_update_config(&changes.after)
                .filter(|_| changes.configure.patch.blocks.update_config.is_some()),
        )?;
        if changes.configure.shrinks() || changes.configure.evicts() {
            let what = step.why.message.clone();
            self.disrupt(Disruption::Reconfigure { is_superseded: false }, &what, step)?;
        } else if self.admits(&step) {
            self.active_cluster()?;
            self.offer(step);
        }
        Ok(())
    }

    /// Reads do not show the last update yet. Let it finish its retries before a long roll starts.
    pub fn is_catching_up(&self, group: &Group, changes: &InPlace) -> bool {
        let previous = self.plan.memory.previous(&configure_step(group, changes));
        previous.is_some_and(|attempt| attempt.is_catching_up(self.at.time))
    }

    pub fn tag(&mut self, group: &Group, writes: &[Tagging]) {
        for (write, differences) in writes {
            let why = Reason::Updating.because(format!("changing {}", in_words(differences)));
            self.offer(Step::new(&group.id, write.clone(), why));
        }
    }

    /// Nothing else is written to a group until it carries our tag.
    pub fn claim(&mut self, group: &Group, what: &str) {
        let why = Reason::Updating.because(format!("{what} {}", group.id));
        self.offer(Step::new(&group.id, Write::Tag { arn: group.arn.clone(), tags: self.owner_tags() }, why));
    }

    /// Says what the running update changes, and what has to wait for it.
    fn wait_for_update(&mut self, group: &Group, changes: &InPlace, roll: Option<&WantedRoll>) {
        let memory = &self.plan.memory;
        let running = memory.running_updates().find(|(_, attempt)| attempt.group == group.id.name());
        let updates = [(configure_step(group, changes), &changes.configure.differences)];
        let updates = updates.into_iter().chain(roll.map(|roll| (roll.step(group), &roll.differences)));
        let (mut under_way, mut queued) = (Vec::new(), Vec::new());
        for (step, differences) in updates {
            let is_running = running.is_some_and(|(_, attempt)| attempt.hash == step.hash());
            if is_running { &mut under_way } else { &mut queued }.extend(differences);
        }
        let mut message = match running {
            Some((_, attempt)) => format!("update {} is in progress", attempt.update_id.as_deref().unwrap_or_default()),
            None if queued.is_empty() => return,
            None => format!("{} is {}", group.id, group.status),
        };
        if !under_way.is_empty() {
            message += &format!(": {}", in_words(under_way));
        }
        if !queued.is_empty() {
            message += &format!("; these wait until it ends: {}", in_words(queued));
        }
        let is_growth = running.is_some_and(|(action, _)| action == Action::Grow);
        self.wait(if is_growth { Reason::Replacing } else { Reason::Updating }.because(message));
    }
}

fn configure_step(group: &Group, changes: &InPlace) -> Step {
    let configure = &changes.configure;
    let why = Reason::Updating.because(format!("changing {}", in_words(&configure.differences)));
    let write = Write::Configure(configure.patch.clone().into());
    Step { written_size: configure.written_size, ..Step::new(&group.id, write, why) }
}
