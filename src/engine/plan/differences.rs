//! What differs between the spec and a live group, and the writes that would remove each difference.

use std::collections::{BTreeMap, BTreeSet};

use super::Write;
use super::facts::Flow;
use super::planner::Planner;
use super::roll::WantedRoll;
use crate::api::{Hold, Reason};
use crate::model::{Change, Config, Effect, Field, Group};

#[derive(Default)]
pub struct Differences {
    pub changes: Vec<Change>,
    /// The writes that leave nodes alone, in order, each with the changes that it makes.
    pub cheap: Vec<(Write, Vec<Change>)>,
    /// The group's settings once those writes are made.
    pub after: Config,
    /// False where the Auto Scaling groups' tags differ or could not be compared.
    pub asg_tags_match: bool,
    pub roll: Option<WantedRoll>,
}

impl Differences {
    pub fn add(&mut self, write: Write, changes: Vec<Change>) {
        if !changes.is_empty() {
            self.changes.extend(changes.iter().cloned());
            self.cheap.push((write, changes));
        }
    }

    pub fn immutable(&self) -> Vec<Change> {
        self.changes.iter().filter(|change| change.effect == Effect::Replaces).cloned().collect()
    }
}

impl Planner<'_> {
    pub fn differences(&mut self, group: &Group) -> Flow<Differences> {
        let found = self.compare(group)?;
        let changed = found.changes.iter().filter_map(|change| Field::holding(&change.field));
        let doubtful: BTreeSet<Field> = changed.filter(|field| self.desired.provisional.contains(field)).collect();
        if doubtful.is_empty() {
            return Ok(found);
        }
        for field in doubtful {
            self.desired.to_mut().unknown.insert(field);
            self.hold(doubted_default(field));
        }
        self.compare(group)
    }

    fn compare(&mut self, group: &Group) -> Flow<Differences> {
        let mut found = self.in_place_differences(group)?;
        found.changes.extend(self.at.moves.iter().cloned());
        found.changes.extend(self.rename(group));
        found.changes.extend(self.immutable_differences(group));
        let roll = self.part(|planner| planner.wanted_roll(group, &found.immutable()))?.flatten();
        found.changes.extend(roll.iter().flat_map(|roll| roll.changes.iter().cloned()));
        found.roll = roll;
        Ok(found)
    }
}

pub fn doubted_default(field: Field) -> Hold {
    Reason::WaitingForParameter.because(format!(
        "forProvider.{} comes from a parameter's default, which may not change a live group: \
         restore the parameter's source, or give it a value",
        field.path()
    ))
}

pub fn change(field: Field, from: Option<impl ToString>, to: Option<impl ToString>) -> Change {
    let (from, to) = (from.map(|value| value.to_string()), to.map(|value| value.to_string()));
    Change { field: field.path().into(), from, to, effect: field.effect() }
}

/// How one map becomes another.
pub struct MapEdit<V> {
    pub set: BTreeMap<String, V>,
    pub remove: BTreeSet<String>,
    pub set_changes: Vec<Change>,
    pub remove_changes: Vec<Change>,
}

impl<V: Clone + PartialEq> MapEdit<V> {
    pub fn between(
        field: Field,
        from: &BTreeMap<String, V>,
        to: &BTreeMap<String, V>,
        show: impl Fn(&V) -> String,
    ) -> Self {
        let differing = to.iter().filter(|(key, value)| from.get(*key) != Some(value));
        let set: BTreeMap<_, _> = differing.map(|(key, value)| (key.clone(), value.clone())).collect();
        let remove: BTreeSet<_> = from.keys().filter(|key| !to.contains_key(*key)).cloned().collect();
        let entry = |key: &String| Change {
            field: format!("{}[{key}]", field.path()),
            ..change(field, from.get(key).map(&show), to.get(key).map(&show))
        };
        Self {
            set_changes: set.keys().map(entry).collect(),
            remove_changes: remove.iter().map(entry).collect(),
            set,
            remove,
        }
    }
}

/// The first few changes in words.
pub fn summary(changes: &[Change]) -> String {
    const SHOWN: usize = 5;
    let words = |change: &Change| match (&change.from, &change.to) {
        (Some(from), Some(to)) => format!("{} from {from} to {to}", change.field),
        (None, Some(to)) => format!("{} to {to}", change.field),
        (Some(from), None) => format!("{} from {from} to none", change.field),
        (None, None) => change.field.clone(),
    };
    let mut parts: Vec<String> = changes.iter().take(SHOWN).map(words).collect();
    if changes.len() > SHOWN {
        parts.push(format!("and {} more in status.pendingChanges", changes.len() - SHOWN));
    }
    parts.join(", ")
}
