//! What stands in the way of evictions: for `paddock plan`, and after a roll of EKS's own has failed at them.

use std::collections::BTreeSet;

use super::{pods, some_of};
use crate::api::memory::AttemptState;
use crate::engine::plan::compare::Diff;
use crate::engine::plan::facts::{Flow, Stop};
use crate::engine::plan::planner::Planner;
use crate::engine::plan::{Action, Inquiry};
use crate::model::workload::{Node, Pod};
use crate::model::{Group, Update};

/// How the pods of a group's nodes would fare.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Forecast {
    /// Nodes that a replacement, a shrink or a deletion removes are emptied first. `None` where none is planned.
    pub drains: Option<bool>,
    /// A new `NoExecute` taint evicts pods, which no budget stops.
    pub taints: bool,
    /// Whether a roll is forced. `None` where none is planned.
    pub forces_roll: Option<bool>,
    /// Why these credentials could not drain.
    pub no_access: Option<String>,
    /// Why pods could not be evicted now.
    pub obstacles: Vec<String>,
}

impl<'a> Planner<'a> {
    pub fn forecast(&mut self, group: &Group, diff: &Diff) -> Flow {
        if !self.at.forecasts || !self.may_update() {
            return Ok(());
        }
        let (configure, is_whole) = (&diff.in_place.configure, self.plan.withheld.is_empty());
        let is_replaced = self.plan.replaces || self.has_successor();
        let is_rejected = self.drain_tag().rejected.is_some();
        let rolls = diff.roll.is_some() && !is_replaced && !is_rejected && !self.spec.is_blue_green();
        let mut forecast = Forecast {
            drains: (is_replaced || (configure.shrinks() && is_whole)).then(|| self.will_drain()),
            taints: configure.evicts() && is_whole,
            forces_roll: rolls.then(|| self.spec.for_provider.force_update_version == Some(true)),
            ..Forecast::default()
        };
        if forecast.drains == Some(true) || (forecast.forces_roll == Some(false) && self.spec.drain.is_some()) {
            self.add_obstacles(group, &mut forecast)?;
        }
        self.plan.forecast = Some(forecast).filter(|forecast| *forecast != Forecast::default());
        Ok(())
    }

    pub fn forecast_deletion(&mut self, group: &Group) -> Flow {
        if self.at.forecasts {
            let mut forecast = Forecast { drains: Some(self.will_drain()), ..Forecast::default() };
            if self.will_drain() {
                self.add_obstacles(self.at.group.unwrap_or(group), &mut forecast)?;
            }
            self.plan.forecast = Some(forecast);
        }
        Ok(())
    }

    fn add_obstacles(&self, group: &Group, forecast: &mut Forecast) -> Flow {
        match self.try_out(group) {
            Ok(obstacles) => forecast.obstacles = obstacles,
            Err(Stop::Hold(hold)) => forecast.no_access = Some(hold.message),
            Err(question) => return Err(question),
        }
        let denied = self.facts.workload.denied.as_ref().filter(|denied| !denied.is_empty());
        let denied = denied.map(|denied| format!("they may not {}", denied.join(", ")));
        forecast.no_access = forecast.no_access.take().or(denied);
        Ok(())
    }

    fn try_out(&self, group: &Group) -> Flow<Vec<String>> {
        if self.facts.workload.denied.is_none() {
            return Err(self.facts.workload.ask(Inquiry::Denied));
        }
        let held = self.held_pods(&self.nodes_of(&[group])?)?;
        let reasons: BTreeSet<&String> = held.iter().map(|(_, reason)| reason).collect();
        let pods = |reason: &String| some_of(held.iter().filter(|(_, its)| its == reason).map(|(pod, _)| pod));
        Ok(reasons.into_iter().take(20).map(|reason| format!("{}: {reason}", pods(reason))).collect())
    }

    /// The pods on these nodes that could not be evicted now, and why.
    fn held_pods(&self, nodes: &[&'a Node]) -> Flow<Vec<(&'a Pod, String)>> {
        let facts = &self.facts.workload;
        let mut all = self.pods_on(nodes)?;
        all.retain(|(_, pod)| pod.must_move() && !pod.is_terminating);
        facts.require(&facts.budgets, all.iter().map(|(_, pod)| &pod.namespace), Inquiry::Budgets)?;
        let reason = |node: &Node, pod: &Pod| match pods::fate(pod, node, self.at.time.now) {
            pods::Fate::Blocks(reason) => Some(reason),
            _ => self.budget_objection(pod),
        };
        Ok(all.into_iter().filter_map(|(node, pod)| Some((pod, reason(node, pod)?))).collect())
    }

    /// Looks once for what kept EKS from emptying nodes, and adds it to the failure's message.
    pub fn explain_failed_roll(&mut self, group: &Group) -> Flow {
        let memory = &self.plan.memory;
        let has_failed = memory.state_of(Action::Roll, group.id.name()) == Some(AttemptState::Failed);
        let is_new = |update: &&Update| has_failed && memory.drain.explained.as_ref() != Some(&update.id);
        let Some(update) = self.plan.update.as_ref().filter(is_new).filter(|_| self.spec.drain.is_some()) else {
            self.plan.memory.drain.explained.take_if(|_| !has_failed);
            return Ok(());
        };
        let (id, named) = (update.id.clone(), update.undrained_nodes());
        let held = if named.is_empty() { Ok(Vec::new()) } else { self.held_on(group, &named) };
        match held {
            Ok(held) if !held.is_empty() => {
                let pods = some_of(held.iter().map(|(pod, reason)| format!("{pod} ({reason})")));
                self.plan.memory.explain_roll(group.id.name(), &format!("; these pods could not be evicted: {pods}"));
            }
            Err(Stop::Ask(question)) => return Err(Stop::Ask(question)),
            // The roll's own message says enough.
            Ok(_) | Err(Stop::Hold(_)) => {}
        }
        self.plan.memory.drain.explained = Some(id);
        Ok(())
    }

    fn held_on(&self, group: &Group, named: &[String]) -> Flow<Vec<(&'a Pod, String)>> {
        let mut nodes = self.nodes_of(&[group])?;
        nodes.retain(|node| named.contains(&node.name) || named.contains(&node.instance));
        self.held_pods(&nodes)
    }
}
