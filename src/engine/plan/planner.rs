//! The planner's working state, and the one gate through which every write passes.

use std::borrow::Cow;

use jiff::Timestamp;
use kube::ResourceExt;

use super::facts::{Flow, Stop, answer};
use super::{Action, Facts, Plan, Question, Situation, Step, Write};
use crate::api::memory::Attempt;
use crate::api::node_group::ManagementPolicy;
use crate::api::{Hold, NodeGroupSpec, Reason, tag};
use crate::model::{Cluster, Desired, Group, Tags, Taint};

pub struct Planner<'a> {
    pub at: &'a Situation<'a>,
    pub spec: &'a NodeGroupSpec,
    pub facts: &'a Facts,
    pub desired: Cow<'a, Desired>,
    pub plan: Plan,
    /// Kinds of write that are pausing. Status has room for one attempt of each, which must not be overwritten.
    pausing: Vec<Action>,
}

impl<'a> Planner<'a> {
    pub fn run(
        at: &'a Situation<'a>,
        facts: &'a Facts,
        decide: impl FnOnce(&mut Self) -> Flow,
    ) -> Result<Plan, Question> {
        let plan = Plan {
            holds: at.holds.to_vec(),
            memory: at.status.memory.clone(),
            update: at.status.update.clone(),
            successor: at.status.successor.clone(),
            ..Plan::default()
        };
        let desired = Cow::Borrowed(at.desired);
        let mut planner = Self { at, spec: &at.object.spec, facts, desired, plan, pausing: Vec::new() };
        match decide(&mut planner) {
            Ok(()) => {}
            Err(Stop::Hold(hold)) => planner.hold(hold),
            Err(Stop::Ask(question)) => return Err(question),
        }
        Ok(planner.plan)
    }

    /// Plans one part, whose being held up stops no other.
    pub fn part<T>(&mut self, decide: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<Option<T>> {
        match decide(self) {
            Ok(value) => Ok(Some(value)),
            Err(Stop::Hold(hold)) => {
                self.hold(hold);
                Ok(None)
            }
            Err(question) => Err(question),
        }
    }

    pub fn hold(&mut self, hold: Hold) {
        self.plan.holds.push(hold);
    }

    /// EKS is at work on something.
    pub fn wait(&mut self, hold: Hold) {
        self.plan.in_transition = true;
        self.hold(hold);
    }

    pub fn wake_at(&mut self, time: Option<Timestamp>) {
        self.plan.wake = self.plan.wake.into_iter().chain(time).min();
    }

    pub fn may_remake(&self) -> bool {
        use ManagementPolicy::{Create, Delete, Update};
        [Create, Update, Delete].into_iter().all(|policy| self.spec.allows(policy))
    }

    pub fn cluster(&self) -> Flow<&'a Cluster> {
        let name = self.at.id.cluster();
        let missing =
            || Reason::WaitingForCluster.because(format!("there is no cluster {name} in this account and region"));
        Ok(answer(self.facts.cluster.as_ref(), || Question::Cluster)?.as_deref().ok_or_else(missing)?)
    }

    pub fn active_cluster(&self) -> Flow<&'a Cluster> {
        let cluster = self.cluster()?;
        if cluster.is_active() {
            return Ok(cluster);
        }
        let message = format!("the cluster {} is {}, not ACTIVE", self.at.id.cluster(), cluster.status);
        Err(Reason::WaitingForCluster.because(message).into())
    }

    pub fn owner_tags(&self) -> Tags {
        Tags::from([(tag::OWNER.into(), self.at.owner.into())])
    }

    /// The last attempt at this very request.
    pub fn previous(&self, step: &Step) -> Option<&Attempt> {
        self.plan.memory.attempt(step.write.action(), step.group.name()).filter(|attempt| attempt.hash == step.hash())
    }

    /// Whether a step could still be chosen in this pass.
    pub fn is_free(&self) -> bool {
        !self.at.read_only && self.plan.step.is_none()
    }

    /// Whether `step` may be the one. If an earlier attempt stands against it, that becomes a hold.
    pub fn admits(&mut self, step: &Step) -> bool {
        let action = step.write.action();
        if let Some((hold, until)) = self.previous(step).and_then(|attempt| attempt.pause(step, self.at.time)) {
            self.hold(hold);
            self.wake_at(until);
            self.pausing.push(action);
        }
        self.is_free() && !self.pausing.contains(&action)
    }

    /// Makes `step` the one, if it is admitted.
    pub fn offer(&mut self, step: Step) -> bool {
        if !self.admits(&step) {
            return false;
        }
        let object = self.at.object;
        let salt = format!("{:?}{:?}", object.uid(), object.resource_version());
        let attempt = Attempt::begin(&step, self.previous(&step), &salt, self.at.time);
        self.plan.memory.attempts.insert(step.write.action().key().into(), attempt);
        self.remember_keys(&step.write);
        self.plan.step = Some(step);
        true
    }

    /// No write of this kind is wanted for the group.
    pub fn settle(&mut self, action: Action, group: &Group) {
        let Some(attempt) = self.plan.memory.attempt_mut(action, group.id.name()) else { return };
        attempt.settle(self.at.time);
        self.plan
            .update
            .take_if(|update| Some(&update.id) == attempt.update_id.as_ref() && update.status != "InProgress");
    }

    fn remember_keys(&mut self, write: &Write) {
        let applied = &mut self.plan.memory.applied;
        match write {
            // A successor's inherited entries were someone else's, and stay so.
            Write::Create(_) => {
                let wanted = &self.desired.config;
                applied.labels.extend(wanted.labels.iter().flat_map(Tags::keys).cloned());
                applied.taints.extend(wanted.taints.iter().flatten().map(Taint::identity));
                applied.tags.extend(wanted.tags.iter().flat_map(Tags::keys).cloned());
            }
            Write::Configure(patch) => {
                applied.labels.extend(patch.set_labels.keys().cloned());
                applied.taints.extend(patch.set_taints.iter().map(Taint::identity));
            }
            Write::Tag { tags, .. } => applied.tags.extend(tags.keys().filter(|key| !tag::is_reserved(key)).cloned()),
            Write::TagAsg { tags, .. } => applied.auto_scaling_group_tags.extend(tags.keys().cloned()),
            _ => {}
        }
    }
}
