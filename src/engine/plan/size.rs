//! The size and its bounds. A size is sent only when the spec asks for one, or new bounds force it.

use super::differences::change;
use super::facts::Flow;
use super::planner::Planner;
use crate::api::Reason;
use crate::api::node_group::DesiredSizePolicy;
use crate::model::{Change, Effect, Field, Group, Scaling};

/// In `memory.desiredSize`: the spec had no size, which is not the same as status having been lost.
pub const NO_SIZE: i32 = -1;

impl Scaling {
    pub fn over(self, live: Self) -> Self {
        Self {
            min_size: self.min_size.or(live.min_size),
            max_size: self.max_size.or(live.max_size),
            desired_size: self.desired_size.or(live.desired_size),
        }
    }

    /// A create takes all three numbers or none.
    pub fn for_create(self) -> Self {
        if self == Self::default() {
            return self;
        }
        let min = self.min_size.unwrap_or(self.desired_size.map_or(1, |size| size.min(1)));
        let size = self.desired_size.unwrap_or(min);
        Self { min_size: Some(min), max_size: Some(self.max_size.unwrap_or(size.max(2))), desired_size: Some(size) }
    }
}

impl Planner<'_> {
    /// Only the numbers that must change.
    pub fn resize(&self, group: &Group) -> Flow<(Scaling, Vec<Change>)> {
        let (wanted, live) = (self.desired.config.scaling_config, group.config.scaling_config);
        let (true, Some(live_min), Some(live_max), Some(live_size)) =
            (self.knows_sizes(), live.min_size, live.max_size, live.desired_size)
        else {
            return Ok(Default::default());
        };
        let (min, max) = (wanted.min_size.unwrap_or(live_min), wanted.max_size.unwrap_or(live_max));
        let written = wanted.desired_size.filter(|size| match self.spec.desired_size_policy.unwrap_or_default() {
            DesiredSizePolicy::Enforce => true,
            DesiredSizePolicy::OnChange => self.plan.memory.desired_size.is_some_and(|last| last != *size),
        });
        let bounds_move = (min, max) != (live_min, live_max);
        let size = written.unwrap_or(if bounds_move { live_size.max(min).min(max) } else { live_size });
        if (bounds_move || written.is_some()) && !(min..=max).contains(&size) {
            return Err(Reason::InvalidSpec
                .because(format!(
                    "forProvider.scalingConfig: with the group's present values that makes minSize {min}, desiredSize {size} \
                     and maxSize {max}; write both bounds"
                ))
                .into());
        }
        let mut changes = Vec::new();
        let mut differing = |field, from: i32, to: i32, removes: bool| {
            let effect = if removes { Effect::RemovesNodes } else { Effect::InPlace };
            (from != to).then(|| changes.push(Change { effect, ..change(field, Some(from), Some(to)) })).map(|()| to)
        };
        let scaling = Scaling {
            min_size: differing(Field::MinSize, live_min, min, false),
            max_size: differing(Field::MaxSize, live_max, max, max < live_size),
            desired_size: differing(Field::DesiredSize, live_size, size, size < live_size),
        };
        Ok((scaling, changes))
    }

    /// Records the spec's size once there is nothing to send for it. With no record, as after an adoption, that is at once.
    pub fn remember_size(&mut self, group: &Group) {
        let (wanted, live) =
            (self.desired.config.scaling_config.desired_size, group.config.scaling_config.desired_size);
        if self.knows_sizes() && (wanted.is_none() || wanted == live || self.plan.memory.desired_size.is_none()) {
            self.plan.memory.desired_size = Some(wanted.unwrap_or(NO_SIZE));
        }
    }

    fn knows_sizes(&self) -> bool {
        [Field::MinSize, Field::MaxSize, Field::DesiredSize].into_iter().all(|field| self.desired.knows(field))
    }
}
