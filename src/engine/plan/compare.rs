//! Gathers the facts that the comparer needs, and turns its differences into writes.

use std::collections::BTreeSet;

use super::facts::Flow;
use super::planner::Planner;
use super::roll::WantedRoll;
use super::{Action, Write};
use crate::api::node_group::DesiredSizePolicy;
use crate::api::{Hold, Reason};
use crate::engine::diff::{self, Configure, Difference, Resize, Sizing};
use crate::engine::record;
use crate::model::drain_tag::Course;
use crate::model::{Config, Effect, Field, Group};

/// All that differs between the spec and a group.
pub struct Diff {
    pub in_place: InPlace,
    pub immutable: Vec<Difference>,
    pub roll: Option<WantedRoll>,
}

/// A write of tags, with the differences that it removes.
pub type Tagging = (Write, Vec<Difference>);

/// What changes with no new node. The writes go in this order.
#[derive(Clone, Default)]
pub struct InPlace {
    pub tagging: Vec<Tagging>,
    pub configure: Configure,
    pub asg_tagging: Vec<Tagging>,
    /// The sizes and the Auto Scaling groups' tags could be compared too.
    pub is_complete: bool,
    /// The group's settings once the writes are made.
    pub after: Config,
}

/// What is to stay as it is, whatever the spec says.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Restraint {
    pub growth_only: bool,
    pub keeps_taints: bool,
    /// The size below which only a drain takes the group.
    pub floor: Option<i32>,
}

impl Diff {
    pub fn differences(&self) -> impl Iterator<Item = &Difference> {
        self.in_place.differences().chain(&self.immutable).chain(self.roll.iter().flat_map(|roll| &roll.differences))
    }
}

impl InPlace {
    pub fn differences(&self) -> impl Iterator<Item = &Difference> {
        let [tags, asg_tags] = [&self.tagging, &self.asg_tagging].map(|all| all.iter().flat_map(|(_, found)| found));
        tags.chain(&self.configure.differences).chain(asg_tags)
    }
}

impl Planner<'_> {
    /// A field whose default is in doubt becomes unknown if it differs.
    pub fn diff(&mut self, group: &Group) -> Flow<Diff> {
        let diff = self.compare(group)?;
        let fields = diff.differences().map(|difference| difference.field);
        let doubtful: BTreeSet<Field> = fields.filter(|field| self.desired.provisional.contains(field)).collect();
        if doubtful.is_empty() {
            return Ok(diff);
        }
        for field in doubtful {
            self.desired.to_mut().forget(field);
            self.hold(doubted_default(field));
        }
        self.compare(group)
    }

    fn compare(&mut self, group: &Group) -> Flow<Diff> {
        let in_place = self.in_place(group, Restraint::default(), None)?;
        let immutable: Vec<_> = self.rename(group).into_iter().chain(self.comparer().immutable(group)).collect();
        let roll = self.part(|planner| planner.wanted_roll(group, &immutable))?.flatten();
        Ok(Diff { in_place, immutable, roll })
    }

    pub fn rename(&self, group: &Group) -> Option<Difference> {
        let base = self.at.status.identity.as_ref().and_then(|identity| identity.base_name.as_deref());
        let (live, wanted) = (group.id.name(), self.at.wanted_name);
        (wanted != live && Some(wanted) != base)
            .then(|| Difference::new(Field::NodeGroupName, Some(live), Some(wanted)))
    }

    /// A successor also gets the tags that others have put on the `old` group.
    pub fn in_place(&mut self, group: &Group, restraint: Restraint, old: Option<&Group>) -> Flow<InPlace> {
        let resize = self.part(|planner| planner.resize(group, restraint))?;
        let is_sized = resize.is_some();
        let applied = &self.plan.memory.applied;
        let (configure, mut after) =
            self.comparer().configure(group, applied, resize.unwrap_or_default(), restraint.keeps_taints);

        let inherited = old.map(|old| diff::others_tags(old, applied)).unwrap_or_default();
        let (edit, tags) = diff::tags(&self.desired, group, applied, &inherited);
        after.tags = Some(tags);
        // Removals go first, to make room below the limit of 50.
        let tagging = needed([
            (Write::Untag { arn: group.arn.clone(), keys: edit.remove }, edit.remove_differences),
            (Write::Tag { arn: group.arn.clone(), tags: edit.set }, edit.set_differences),
        ]);

        let asg_tagging = self.part(|planner| planner.asg_tagging(group, &after, old))?.flatten();
        let is_complete = is_sized && asg_tagging.is_some();
        Ok(InPlace { tagging, configure, asg_tagging: asg_tagging.unwrap_or_default(), is_complete, after })
    }

    /// Instances are counted only where a number differs, so that a settled group costs one call.
    fn resize(&mut self, group: &Group, restraint: Restraint) -> Flow<Resize> {
        let sizing = Sizing { growth_only: restraint.growth_only, floor: restraint.floor, ..self.sizing(group) };
        let by_eks = diff::resize(self.desired.config.scaling_config, group.config.scaling_config, sizing);
        if !self.knows_sizes() || by_eks == Ok(Resize::default()) {
            return Ok(Resize::default());
        }
        // A roll raises the Auto Scaling group's size for a while. Nothing is sent until it is over.
        let counted = if self.is_busy(group) { None } else { Some(self.count(group)?.desired) };
        let resize = self.checked_resize(group, Sizing { counted, ..sizing })?;
        let shrinks = resize.differences.iter().any(|difference| difference.effect == Effect::RemovesNodes);
        match resize.written {
            Some(size) if shrinks && self.was_sent(group, size)? => {
                self.checked_resize(group, Sizing { counted, sends_written: false, ..sizing })
            }
            _ => Ok(resize),
        }
    }

    pub fn sizing(&self, group: &Group) -> Sizing {
        let is_enforced = self.spec.desired_size_policy.unwrap_or_default() == DesiredSizePolicy::Enforce;
        Sizing { sends_written: is_enforced || self.size_is_due(group), ..Sizing::default() }
    }

    pub fn checked_resize(&self, group: &Group, sizing: Sizing) -> Flow<Resize> {
        let out_of_order = |[min, size, max]: [i32; 3]| {
            Reason::InvalidSpec.because(format!(
                "forProvider.scalingConfig: with the group's present values that makes minSize {min}, desiredSize {size} \
                 and maxSize {max}; write both bounds"
            ))
        };
        Ok(diff::resize(self.desired.config.scaling_config, group.config.scaling_config, sizing)
            .map_err(out_of_order)?)
    }

    /// The spec's `desiredSize` is not the one that was last acted on for this group.
    pub fn size_is_due(&self, group: &Group) -> bool {
        let successor = self.plan.successor.as_ref().filter(|record| record.name == group.id.name());
        let last = successor.map_or(self.plan.memory.desired_size, |record| record.written_size);
        let Some(wanted) = self.desired.config.scaling_config.desired_size else { return false };
        // Lost status takes the spec's size for acted on, though a shrink to it is under way.
        let is_under_way = successor.is_none() && self.drain_tag().course == Some(Course::Shrink(wanted));
        is_under_way || last.is_some_and(|last| last != wanted)
    }

    /// Under `OnChange` an old status makes a size look new, and an autoscaler may have grown the group since.
    fn was_sent(&mut self, group: &Group, size: i32) -> Flow<bool> {
        if self.spec.desired_size_policy != Some(DesiredSizePolicy::OnChange)
            || group.id != *self.at.id
            || group.arn.is_empty()
            || self.drain_tag().course == Some(Course::Shrink(size))
        {
            return Ok(false);
        }
        let attempts =
            [Action::Configure, Action::Grow].map(|action| self.plan.memory.attempt(action, group.id.name()));
        let known_until = attempts.into_iter().flatten().map(|attempt| attempt.at).max();
        let Some(update) = record::size_was_sent(self.history()?, size, known_until) else { return Ok(false) };
        self.plan.memory.desired_size = Some(size);
        self.plan.warnings.push(Reason::Drifted.because(format!(
            "desiredSize {size} is not sent, since update {} has set it already and the group has grown since; \
             to shrink it all the same, use desiredSizePolicy: Enforce",
            update.id
        )));
        Ok(true)
    }

    pub fn remember_sizes(&mut self, group: &Group) {
        if !self.knows_sizes() || self.desired.provisional.contains(&Field::DesiredSize) {
            return;
        }
        let wanted = self.desired.config.scaling_config.desired_size;
        let baseline =
            |last, group: &Group| record::size_baseline(last, wanted, group.config.scaling_config.desired_size);
        self.plan.memory.desired_size = baseline(self.plan.memory.desired_size, group);
        if let Some((record, successor)) = self.plan.successor.as_mut().zip(self.at.successor) {
            record.written_size = baseline(record.written_size, successor);
        }
    }

    fn knows_sizes(&self) -> bool {
        [Field::MinSize, Field::MaxSize, Field::DesiredSize].into_iter().all(|field| self.desired.knows(field))
    }
}

pub fn needed(writes: [Tagging; 2]) -> Vec<Tagging> {
    writes.into_iter().filter(|(_, differences)| !differences.is_empty()).collect()
}

pub fn doubted_default(field: Field) -> Hold {
    Reason::WaitingForParameter.because(format!(
        "forProvider.{} comes from a parameter's default, which may not change a live group: \
         restore the parameter's source, or give it a value",
        field.path()
    ))
}
