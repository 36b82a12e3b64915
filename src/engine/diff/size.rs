//! The size and its bounds. A size is sent only when the spec asks for one, or new bounds force it.

use super::Difference;
use crate::model::{Effect, Field, Scaling};

#[derive(Clone, Copy, Debug, Default)]
pub struct Sizing {
    /// The spec's `desiredSize` is to be sent.
    pub sends_written: bool,
    /// The Auto Scaling group's size, where it was asked for.
    pub counted: Option<i32>,
    /// No number may fall.
    pub growth_only: bool,
    /// Neither the size nor its upper bound may fall below this, since only a drain removes nodes.
    pub floor: Option<i32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resize {
    /// Only the numbers that must be sent.
    pub scaling: Scaling,
    pub differences: Vec<Difference>,
    /// The spec's `desiredSize`, if that is the size that is sent.
    pub written: Option<i32>,
}

/// Fails with the least, desired and greatest size, where they would be out of order.
pub fn resize(wanted: Scaling, live: Scaling, sizing: Sizing) -> Result<Resize, [i32; 3]> {
    let (Some(live_min), Some(live_max), Some(reported)) = (live.min_size, live.max_size, live.desired_size) else {
        return Ok(Resize::default());
    };
    let present = sizing.counted.unwrap_or(reported);
    let moved = |to: Option<i32>, from: i32| to.filter(|to| !sizing.growth_only || *to >= from);
    let min = moved(wanted.min_size, live_min).unwrap_or(live_min);
    let max = moved(wanted.max_size, live_max).unwrap_or(live_max);
    let written = moved(wanted.desired_size.filter(|_| sizing.sends_written), present);
    let floor = sizing.floor.unwrap_or(i32::MIN);
    let max = max.max(floor.min(live_max));
    let is_floored = written.is_some_and(|written| written < floor);
    let written = if is_floored { Some(floor).filter(|floor| *floor < present) } else { written };
    let bounds_move = (min, max) != (live_min, live_max);
    let size = written.unwrap_or(if bounds_move { present.max(min).min(max) } else { present });
    if (bounds_move || written.is_some()) && !(min..=max).contains(&size) {
        return Err([min, size, max]);
    }
    // EKS checks new bounds against its own figure, so a size goes along where either figure lies outside them.
    let is_forced = bounds_move && (size != present || !(min..=max).contains(&reported));
    let sends_size = is_forced || written.is_some_and(|written| written != reported);

    let difference = |field, from: i32, to: i32, removes: bool| {
        let effect = if removes { Effect::RemovesNodes } else { Effect::InPlace };
        (from != to).then(|| Difference { effect, ..Difference::new(field, Some(from), Some(to)) })
    };
    let from = if size == present && written.is_some() { reported } else { present };
    let differences = [
        difference(Field::MinSize, live_min, min, false),
        difference(Field::MaxSize, live_max, max, max < present),
        difference(Field::DesiredSize, from, size, size < present).filter(|_| sends_size),
    ];
    Ok(Resize {
        scaling: Scaling {
            min_size: Some(min).filter(|min| *min != live_min),
            max_size: Some(max).filter(|max| *max != live_max),
            desired_size: sends_size.then_some(size),
        },
        differences: differences.into_iter().flatten().collect(),
        written: written.filter(|_| sends_size && !is_floored),
    })
}

/// Each written number that is not the live one, whatever the policy.
pub(super) fn as_written(wanted: Scaling, live: Scaling) -> Vec<Difference> {
    [
        (Field::MinSize, live.min_size, wanted.min_size),
        (Field::MaxSize, live.max_size, wanted.max_size),
        (Field::DesiredSize, live.desired_size, wanted.desired_size),
    ]
    .into_iter()
    .filter(|(_, from, to)| to.is_some() && from != to)
    .map(|(field, from, to)| Difference::new(field, from, to))
    .collect()
}
