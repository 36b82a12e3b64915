//! What takes time: a creation, update or deletion begins, may be held, and ends well or badly.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Change, GroupId, config};
use crate::{
    json::{Lenient, merge},
    sim::{
        Sim,
        error::Result,
        region::{Region, epoch_seconds},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    Create,
    /// An UpdateNodegroupConfig.
    Config,
    /// An UpdateNodegroupVersion.
    Roll,
    Delete,
}

pub(super) struct Transition {
    serial: u64,
    pub phase: Phase,
    pub change: Value,
    failure: Option<Ending>,
}

/// How a transition will fail.
struct Ending {
    code: String,
    message: String,
    nodes: Option<i64>,
    /// What the error names, where that is not the group.
    resource_ids: Option<Vec<String>>,
}

#[derive(Default)]
pub(super) struct Schedule {
    serial: u64,
    due: BTreeMap<(Timestamp, u64), GroupId>,
    /// Past their time, and kept from ending by a hold.
    held: Vec<(u64, GroupId)>,
    holds: BTreeMap<u64, Phase>,
    failures: Vec<Failure>,
}

impl Schedule {
    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    fn take_failure(&mut self, phase: Phase, id: &GroupId) -> Option<Ending> {
        self.failures.retain(|failure| failure.times > 0);
        let failure = self.failures.iter_mut().find(|it| it.scope.covers(phase, id))?;
        failure.times -= 1;
        let message = failure.message.clone().unwrap_or_else(|| usual_message(&failure.code, &id.name));
        Some(Ending {
            code: failure.code.clone(),
            message,
            nodes: failure.nodes,
            resource_ids: failure.resource_ids.clone(),
        })
    }
}

struct Scope(Phase, Option<GroupId>);

impl Scope {
    fn covers(&self, phase: Phase, id: &GroupId) -> bool {
        self.0 == phase && self.1.as_ref().is_none_or(|it| it == id)
    }
}

/// Makes the next transition that begins end badly: in CREATE_FAILED or DELETE_FAILED with a
/// health issue, or as a Failed update that leaves the old values.
#[must_use]
pub struct Failure {
    scope: Scope,
    code: String,
    message: Option<String>,
    nodes: Option<i64>,
    resource_ids: Option<Vec<String>>,
    times: usize,
}

impl Failure {
    pub fn new(phase: Phase, code: &str) -> Self {
        Self { scope: Scope(phase, None), code: code.into(), message: None, nodes: None, resource_ids: None, times: 1 }
    }

    pub fn group(mut self, group: &str) -> Self {
        self.scope.1 = Some(GroupId::parse(group));
        self
    }

    pub fn message(self, message: &str) -> Self {
        Self { message: Some(message.into()), ..self }
    }

    /// A create leaves this many instances running, as when one zone lacks capacity.
    pub fn leaving_nodes(self, nodes: i64) -> Self {
        Self { nodes: Some(nodes), ..self }
    }

    /// An update's error names these, as PodEvictionFailure names nodes.
    pub fn naming(self, resource_ids: &[&str]) -> Self {
        Self { resource_ids: Some(resource_ids.iter().map(ToString::to_string).collect()), ..self }
    }

    pub fn times(self, times: usize) -> Self {
        Self { times, ..self }
    }

    pub fn always(self) -> Self {
        self.times(usize::MAX)
    }
}

pub(super) fn usual_message(code: &str, name: &str) -> String {
    match code {
        "NodeCreationFailure" => {
            format!("Couldn't proceed with upgrade process as new nodes are not joining node group {name}")
        }
        "PodEvictionFailure" => {
            format!("Reached max retries while trying to evict pods from nodes in node group {name}")
        }
        _ => format!("{code} in node group {name}"),
    }
}

/// Keeps transitions from ending until it is released or dropped.
#[must_use]
pub struct Hold(Sim, u64);

impl Hold {
    pub fn release(self) {}
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.here(|region| {
            let schedule = &mut region.eks.schedule;
            schedule.holds.remove(&self.1);
            for (serial, id) in schedule.held.drain(..) {
                schedule.due.insert((region.now, serial), id);
            }
        });
    }
}

impl Sim {
    pub fn fail(&self, failure: Failure) {
        self.here(|region| region.eks.schedule.failures.push(failure));
    }

    pub fn clear_failures(&self) {
        self.here(|region| region.eks.schedule.failures.clear());
    }

    /// Ends the group's transition now, if it has one, whatever its duration or holds.
    pub fn finish(&self, group: &str) {
        self.here(|region| region.end(&GroupId::parse(group)).ok());
    }

    pub fn hold(&self, phase: Phase) -> Hold {
        self.here(|region| {
            let serial = region.eks.schedule.next_serial();
            region.eks.schedule.holds.insert(serial, phase);
            Hold(self.clone(), serial)
        })
    }
}

impl Region {
    pub(super) fn begin(&mut self, id: &GroupId, phase: Phase, change: Value) -> Result<()> {
        let (status, takes) = match phase {
            Phase::Create => ("CREATING", self.settings.create_takes),
            Phase::Config => ("UPDATING", self.settings.config_takes),
            Phase::Roll => ("UPDATING", self.settings.roll_takes),
            Phase::Delete => ("DELETING", self.settings.delete_takes),
        };
        let group = self.eks.group(id)?.doc.clone();
        let doomed =
            self.user_data_failure(group["amiType"].text(), if phase == Phase::Create { &group } else { &change });
        let doomed = doomed.map(|(code, message)| Ending { code, message, nodes: None, resource_ids: None });
        let schedule = &mut self.eks.schedule;
        let (serial, failure) = (schedule.next_serial(), doomed.or_else(|| schedule.take_failure(phase, id)));
        schedule.due.insert((self.now + takes, serial), id.clone());
        self.eks.group(id)?.transition = Some(Transition { serial, phase, change, failure });
        if phase == Phase::Roll {
            self.record(id, Change::RollStarted);
        }
        let now = epoch_seconds(self.now);
        self.change(id, |group| merge(group, &json!({"status": status, "modifiedAt": now})))
    }

    /// Ends the transitions whose time has come, each at its own time.
    pub(in crate::sim) fn catch_up(&mut self, now: Timestamp) {
        while let Some(entry) = self.eks.schedule.due.first_entry().filter(|it| it.key().0 <= now) {
            let ((time, serial), id) = entry.remove_entry();
            let transition = self.eks.group(&id).ok().and_then(|it| it.transition.as_ref());
            // The group may be gone, or a deletion may have overtaken the transition.
            let Some(phase) = transition.filter(|it| it.serial == serial).map(|it| it.phase) else {
                continue;
            };
            if self.eks.schedule.holds.values().any(|held| *held == phase) {
                self.eks.schedule.held.push((serial, id));
            } else {
                self.now = time;
                self.end(&id).expect("the group was just seen");
            }
        }
        self.now = now;
        self.report_sizes();
    }

    pub(super) fn end(&mut self, id: &GroupId) -> Result<()> {
        let Some(Transition { phase, change, failure, .. }) = self.eks.group(id)?.transition.take() else {
            return Ok(());
        };
        match (phase, failure) {
            (Phase::Create, None) => self.end_creation(id),
            (Phase::Delete, None) => self.remove_group(id),
            (Phase::Config | Phase::Roll, failure) => self.end_update(id, phase, &change, failure),
            (Phase::Create, Some(ending)) => self.fail_creation(id, ending),
            (Phase::Delete, Some(ending)) => self.conclude(id, &failed("DELETE_FAILED", id, ending)),
        }
    }

    fn conclude(&mut self, id: &GroupId, patch: &Value) -> Result<()> {
        let now = epoch_seconds(self.now);
        self.change(id, |group| {
            merge(group, patch);
            group["modifiedAt"] = now;
        })
    }

    fn end_creation(&mut self, id: &GroupId) -> Result<()> {
        let name = self.add_scaling_group(id, None)?;
        let has_ssh = self.eks.group(id)?.doc["remoteAccess"].is_object();
        let for_ssh = has_ssh.then(|| format!("sg-0{}", self.hex(16)));
        let resources = json!({"autoScalingGroups": [{"name": name}], "remoteAccessSecurityGroup": for_ssh});
        self.conclude(id, &json!({"status": "ACTIVE", "resources": resources}))
    }

    /// Instances that could not join still run. Other failures leave only those that the test names.
    fn fail_creation(&mut self, id: &GroupId, ending: Ending) -> Result<()> {
        let room = match (ending.nodes, ending.code.as_str()) {
            (None, "NodeCreationFailure") => None,
            (None, "AsgInstanceLaunchFailures") => Some(0),
            // It failed before the Auto Scaling group was made.
            (None, _) => return self.conclude(id, &failed("CREATE_FAILED", id, ending)),
            (nodes, _) => nodes,
        };
        let mut patch = failed("CREATE_FAILED", id, ending);
        patch["resources"] = json!({"autoScalingGroups": [{"name": self.add_scaling_group(id, room)?}]});
        self.conclude(id, &patch)
    }

    fn end_update(&mut self, id: &GroupId, phase: Phase, change: &Value, failure: Option<Ending>) -> Result<()> {
        let succeeded = failure.is_none();
        if let Some(update) = self.eks.group(id)?.updates.last_mut() {
            update["status"] = if succeeded { "Successful" } else { "Failed" }.into();
            let error = |it: Ending| {
                let named = it.resource_ids.unwrap_or_else(|| vec![id.name.clone()]);
                json!({"errorCode": it.code, "errorMessage": it.message, "resourceIds": named})
            };
            update["errors"] = failure.into_iter().map(error).collect();
        }
        if phase == Phase::Roll {
            self.record(id, if succeeded { Change::RollSucceeded } else { Change::RollFailed });
        }
        let now = epoch_seconds(self.now);
        self.change(id, |group| {
            match phase {
                Phase::Roll if succeeded => merge(group, change),
                Phase::Config if succeeded => config::apply(group, change),
                _ => {}
            }
            keep_size_in_bounds(group);
            group["status"] = resting_status(group).into();
            group["modifiedAt"] = now;
        })?;
        // A size that is sent reaches the Auto Scaling group, though EKS's own figure was the same already.
        self.resize(id, change["scalingConfig"]["desiredSize"].as_i64().filter(|_| succeeded));
        Ok(())
    }
}

fn failed(status: &str, id: &GroupId, Ending { code, message, .. }: Ending) -> Value {
    json!({"status": status, "health": {"issues": [{"code": code, "message": message, "resourceIds": [id.name]}]}})
}

pub(super) fn resting_status(group: &Value) -> &'static str {
    if group["health"]["issues"].items().is_empty() { "ACTIVE" } else { "DEGRADED" }
}

/// An autoscaler cannot leave the bounds, even if they moved while it did.
fn keep_size_in_bounds(group: &mut Value) {
    let scaling = &mut group["scalingConfig"];
    let [min, desired, max] = ["minSize", "desiredSize", "maxSize"].map(|key| scaling[key].as_i64());
    scaling["desiredSize"] = desired.max(min).min(max).into();
}
