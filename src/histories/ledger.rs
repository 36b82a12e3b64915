//! What the referee must know of one object's past, and which groups are that object's. Groups go by their ARNs.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde_json::Value;

use super::referee::Ruling;
use super::wish::{NAMES, OWNER_TAG, arn, is_going};
use super::world::{BYSTANDERS, State};

#[derive(Default)]
pub struct Ledger {
    /// On the write that is under way. It stands if the write takes effect.
    pub ruling: Option<Ruling>,
    /// Ours, though the tag was removed.
    pub stripped: BTreeSet<String>,
    pub stolen: BTreeSet<String>,
    /// Their delete may have been sent while the spec asked for it, and was not plainly refused.
    pub condemned: BTreeSet<String>,
    /// The group that a person last approved the retirement of.
    pub approved: Option<String>,
    /// They existed when a person asked for another try.
    pub requested: BTreeSet<String>,
    /// The size of a failed group with nodes that was deleted to be made again.
    pub remade_size: Option<i64>,
    /// The size of the old group when its successor was made.
    pub size_at_successor: i64,
    /// When `desiredSize` or its policy last changed.
    pub size_written_at: Timestamp,
    /// The group of the controller's last roll and what it went to, while the spec asks for just that.
    pub roll: Option<(String, Value)>,
    /// Status has been lost or put back, or the group was someone else's.
    pub has_forgotten: bool,
    /// Status cannot know which selector the group was made under.
    pub pin_is_lost: bool,
    /// Templates that Paddock cannot know to be spare: one that went along with a group to another owner, or one whose
    /// only record was lost before any group used it.
    pub untraceable: BTreeSet<String>,
    pub earlier_specs: Vec<Value>,
    /// A status.
    pub backup: Option<Value>,
}

impl State {
    pub fn names(&self) -> [&'static str; 2] {
        NAMES.into_iter().find(|[name, _]| *name == self.kubernetes.name).unwrap()
    }

    /// Status is lost.
    pub fn forget(&mut self) {
        self.ledger.stripped.clear();
        self.ledger.stolen.clear();
        if self.ours().iter().all(is_going) {
            self.ledger.untraceable.extend(self.sim.templates().into_iter().map(|template| template.id));
        }
        self.ledger.pin_is_lost |= self.wish().has_edited_its_subnets();
        (self.ledger.has_forgotten, self.ledger.roll, self.ledger.remade_size) = (true, None, None);
    }

    /// Drops what a step has overtaken.
    pub fn review(&mut self) {
        let wish = self.wish();
        let is_wanted = |(group, target): &(String, Value)| {
            let is_current = |it: &Value| arn(it) == group && !is_going(it) && !self.may_be_replaced(it);
            *target == wish.roll_target() && !wish.is_deleted() && self.ours().iter().any(is_current)
        };
        self.ledger.roll = self.ledger.roll.clone().filter(is_wanted);
    }

    /// Those with a name that this object can have, oldest first.
    pub fn groups(&self) -> Vec<Value> {
        let is_named = |id: &String| {
            let name = id.split_once(':').unwrap().1;
            !BYSTANDERS.contains(&name) && self.names().iter().any(|base| name.starts_with(base))
        };
        let mut groups: Vec<Value> =
            self.sim.groups().into_iter().filter(is_named).map(|id| self.sim.group(&id)).collect();
        groups.sort_by_key(|group| group["createdAt"].as_f64().map(f64::to_bits));
        groups
    }

    pub fn is_ours(&self, group: &Value) -> bool {
        let tagged = group["tags"][OWNER_TAG].as_str();
        tagged.map_or(self.ledger.stripped.contains(arn(group)), |owner| owner == self.wish().owner())
    }

    pub fn ours(&self) -> Vec<Value> {
        self.groups().into_iter().filter(|group| self.is_ours(group)).collect()
    }
}
