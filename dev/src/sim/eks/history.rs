//! Every change to a group goes through here, and leaves a record of what it meant for the nodes.

use jiff::Timestamp;
use serde_json::Value;

use super::GroupId;
use crate::{
    json::Lenient,
    sim::{Sim, error::Result, region::Region},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub at: Timestamp,
    /// `cluster:name`.
    pub group: String,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Status(String),
    /// Of the Auto Scaling group.
    Resized {
        from: i64,
        to: i64,
    },
    RollStarted,
    RollSucceeded,
    RollFailed,
    Gone,
}

impl Region {
    pub(in crate::sim) fn record(&mut self, id: &GroupId, change: Change) {
        if self.settings.keep_log {
            self.eks.history.push(Event { at: self.now, group: id.to_string(), change });
        }
    }

    pub(in crate::sim) fn change(&mut self, id: &GroupId, edit: impl FnOnce(&mut Value)) -> Result<()> {
        let summary = |doc: &Value| (doc["status"].text().to_owned(), doc["scalingConfig"]["desiredSize"].as_i64());
        let group = self.eks.group(id)?;
        let (old_status, old_size) = summary(&group.doc);
        group.previous = Some(group.doc.clone());
        edit(&mut group.doc);
        let (status, size) = summary(&group.doc);
        self.resize(id, size.filter(|_| size != old_size));
        if status != old_status {
            self.record(id, Change::Status(status));
        }
        Ok(())
    }

    pub(super) fn remove_group(&mut self, id: &GroupId) -> Result<()> {
        let scaling_groups = self.eks.group(id)?.doc.pointer("/resources/autoScalingGroups");
        for scaling_group in scaling_groups.into_iter().flat_map(Lenient::items) {
            self.scaling_groups.remove(scaling_group["name"].text());
        }
        self.eks.cluster(&id.cluster)?.groups.remove(&id.name);
        self.record(id, Change::Gone);
        Ok(())
    }
}

impl Sim {
    /// What happened to the groups of this account and region, in order, whoever did it.
    pub fn history(&self) -> Vec<Event> {
        self.here(|region| region.eks.history.clone())
    }

    pub fn history_of(&self, group: &str) -> Vec<Change> {
        let group = GroupId::parse(group).to_string();
        let events = self.history().into_iter().filter(|event| event.group == group);
        events.map(|event| event.change).collect()
    }

    /// How many rolls of the group were started.
    pub fn rolls(&self, group: &str) -> usize {
        self.history_of(group).iter().filter(|change| **change == Change::RollStarted).count()
    }
}
