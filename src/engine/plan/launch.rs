//! What EC2 can tell of a launch beforehand. Only `paddock plan` asks: the controller hears the same from EKS.

use std::collections::BTreeSet;

use super::Question;
use super::facts::{Flow, reply};
use super::planner::Planner;
use super::refusals::refuse;
use crate::engine::resolve::listed;
use crate::model::checks::Problem;
use crate::model::{Config, Subnet};
use crate::ports::cloud;

impl<'a> Planner<'a> {
    pub fn check_launch(&mut self, config: &Config, types: Option<Vec<String>>) -> Flow {
        if !self.at.forecasts {
            return Ok(());
        }
        let mut problems = Vec::from_iter(self.foreign_role(config));
        let subnets = self.check_subnets(&config.subnet_ids.clone().unwrap_or_default(), &mut problems)?;
        if let Some(types) = types {
            let path = match (&config.instance_types, self.desired.wants_own_template) {
                (Some(_), _) => "instanceTypes",
                (None, true) => "launchTemplate.data.instanceType",
                (None, false) => "launchTemplate",
            };
            let found = self.check_types(&types, subnets)?;
            problems.extend(found.into_iter().map(|message| Problem { path: path.into(), message }));
        }
        refuse(problems)
    }

    fn foreign_role(&self, config: &Config) -> Option<Problem> {
        let (own, role) =
            (&self.at.status.identity.as_ref()?.account, config.node_role_arn.as_ref()?.split(':').nth(4)?);
        let message = format!("the role is in the account {role}, and EKS takes only one of {own}");
        (role != own).then(|| Problem { path: "nodeRoleArn".into(), message })
    }

    fn check_subnets(&mut self, ids: &BTreeSet<String>, problems: &mut Vec<Problem>) -> Flow<&'a [Subnet]> {
        let read = reply(self.facts.subnets.get(ids), || Question::Subnets(ids.clone()))?;
        let Some(subnets) = self.if_read("the subnets", read) else { return Ok(&[]) };
        let vpc = self.cluster()?.vpc_id.as_ref();
        let fault = |id: &String| match (subnets.iter().find(|subnet| subnet.id == *id), vpc) {
            (None, _) => Some(format!("{id} does not exist in this account and region")),
            (Some(subnet), Some(vpc)) if subnet.vpc_id != *vpc => {
                Some(format!("{id} is in {}, and the cluster in {vpc}", subnet.vpc_id))
            }
            _ => None,
        };
        problems.extend(ids.iter().filter_map(fault).map(|message| Problem { path: "subnetIds".into(), message }));
        Ok(subnets)
    }

    fn check_types(&mut self, names: &[String], subnets: &[Subnet]) -> Flow<Vec<String>> {
        let read = reply(self.facts.instance_types.get(names), || Question::InstanceTypes(names.into()))?;
        let Some(known) = self.if_read("the instance types", read) else { return Ok(Vec::new()) };
        let read = reply(self.facts.offerings.get(names), || Question::Offerings(names.into()))?;
        let offerings = self.if_read("the zones' instance types", read);
        let fault = |name: &String| {
            if !known.contains_key(name) {
                return Some(format!("this region has no instance type {name}"));
            }
            let offered = offerings?.get(name);
            let zones = subnets.iter().map(|subnet| &subnet.zone);
            let lacking: BTreeSet<_> =
                zones.filter(|zone| offered.is_none_or(|offered| !offered.contains(*zone))).collect();
            (!lacking.is_empty())
                .then(|| format!("{name} is not offered in {}: drop the type, or that zone's subnets", listed(lacking)))
        };
        Ok(names.iter().filter_map(fault).collect())
    }

    /// The controller needs none of these reads, so a failure is no failure of the plan.
    fn if_read<T>(&mut self, what: &str, read: &'a cloud::Result<T>) -> Option<&'a T> {
        read.as_ref().inspect_err(|error| self.warn(format!("{what} were not checked: {error}"))).ok()
    }
}
