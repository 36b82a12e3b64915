//! The planner's working state.

use std::borrow::Cow;

use jiff::Timestamp;

use super::drain::Progress;
use super::facts::{Flow, Stop, answer};
use super::target::Policies;
use super::{Action, Facts, Plan, Question, Situation};
use crate::api::node_group::ManagementPolicy;
use crate::api::{Hold, NodeGroupSpec, Reason, tag};
use crate::engine::diff::Comparer;
use crate::engine::record;
use crate::model::{Cluster, Desired, ExternalId, Group, State, Tags, Update};

/// Of those that resolving finds.
const MOST_WARNINGS: usize = 16;

pub struct Planner<'a> {
    pub at: &'a Situation<'a>,
    pub spec: &'a NodeGroupSpec,
    pub facts: &'a Facts,
    pub desired: Cow<'a, Desired>,
    pub plan: Plan,
    /// Kinds of write to a group that are pausing. Status has room for one attempt of each, which must not be overwritten.
    pub pausing: Vec<(Action, ExternalId)>,
    pub draining: Progress,
    pub policies: Policies,
}

impl<'a> Planner<'a> {
    pub fn run(
        at: &'a Situation<'a>,
        facts: &'a Facts,
        decide: impl FnOnce(&mut Self) -> Flow,
    ) -> Result<Plan, Question> {
        let plan = Plan {
            holds: at.holds.to_vec(),
            standing_warnings: at.desired.warnings.iter().take(MOST_WARNINGS).cloned().collect(),
            memory: at.status.memory.clone(),
            update: at.status.update.clone(),
            successor: at.status.successor.clone(),
            drain: at.status.drain.clone(),
            history: at.status.history.clone(),
            stage: at.status.stage.clone(),
            ..Plan::default()
        };
        let desired = Cow::Borrowed(at.desired);
        let (spec, draining, policies) = (&at.object.spec, Progress::default(), Policies::default());
        let mut planner = Self { at, spec, facts, desired, plan, pausing: Vec::new(), draining, policies };
        match decide(&mut planner) {
            Ok(()) => {}
            Err(Stop::Hold(hold)) => planner.hold(hold),
            Err(Stop::Ask(question)) => return Err(question),
        }
        planner.conclude_drain();
        planner.plan.holds.append(&mut planner.policies.waits);
        planner.plan.next_at = planner.plan.next_at.or(planner.policies.next_at);
        planner.plan.memory.uncounted_since.take_if(|_| facts.counts.values().all(Result::is_ok));
        let is_replacing = planner.plan.replaces || planner.plan.successor.is_some();
        planner.plan.outlook.can_act =
            planner.may_update() && !at.read_only && planner.knows_what_rolls() && !is_replacing;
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
        if !self.plan.holds.contains(&hold) {
            self.plan.holds.push(hold);
        }
    }

    pub fn warn(&mut self, warning: String) {
        if !self.plan.standing_warnings.contains(&warning) {
            self.plan.standing_warnings.push(warning);
        }
    }

    /// EKS is at work on something.
    pub fn wait(&mut self, hold: Hold) {
        self.plan.in_transition = true;
        self.hold(hold);
    }

    pub fn wake_at(&mut self, time: Option<Timestamp>) {
        self.plan.wake = self.plan.wake.into_iter().chain(time).min();
    }

    /// A wait that someone chose ends then.
    pub fn goes_on_at(&mut self, time: Option<Timestamp>) {
        self.wake_at(time);
        self.plan.next_at = self.plan.next_at.max(time);
    }

    pub fn own_groups(&self) -> impl Iterator<Item = &'a Group> + use<'a> {
        self.at.group.into_iter().chain(self.at.successor)
    }

    pub fn comparer(&self) -> Comparer<'_> {
        Comparer { desired: &self.desired, template_name: self.at.template_name }
    }

    /// The spec is valid, and every value in it is known.
    pub fn is_resolved(&self) -> bool {
        !self.at.read_only && self.desired.unknown.is_empty()
    }

    pub fn may_update(&self) -> bool {
        self.spec.allows(ManagementPolicy::Update)
    }

    pub fn may_remake(&self) -> bool {
        use ManagementPolicy::{Create, Delete, Update};
        [Create, Update, Delete].into_iter().all(|policy| self.spec.allows(policy))
    }

    /// EKS is at work on the group, for Paddock or for anyone.
    pub fn is_busy(&self, group: &Group) -> bool {
        self.plan.memory.running_updates().any(|(_, attempt)| attempt.group == group.id.name())
            || !matches!(group.state(), State::Active | State::Degraded | State::CreateFailed)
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

    pub fn annotation_value<'g>(&self, key: &str, group: &'g Group) -> &'g str {
        record::annotation_value(self.at.object, key, group)
    }

    pub fn owner_tags(&self) -> Tags {
        Tags::from([(tag::OWNER.into(), self.at.owner.into())])
    }

    pub fn history(&self) -> Flow<&'a [Update]> {
        Ok(answer(self.facts.history.as_ref(), || Question::History)?)
    }

    /// No write of this kind is wanted for the group.
    pub fn settle(&mut self, action: Action, group: &Group) {
        let memory = &mut self.plan.memory;
        memory.settle(action, group.id.name(), self.at.time);
        let id = memory.attempt(action, group.id.name()).and_then(|attempt| attempt.update_id.as_ref());
        self.plan.update.take_if(|update| Some(&update.id) == id && update.status != "InProgress");
    }
}
