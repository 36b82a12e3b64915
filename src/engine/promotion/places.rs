//! `maxConcurrent`: which groups of a stage may roll.

use std::collections::HashMap;

use super::{Member, Part};
use crate::api::rollout_plan::Place;
use crate::api::upgrade::Activity;

/// A place is taken back only once its group has dropped the ticket, which that group then never uses again.
pub(super) fn assign(limit: Option<i32>, before: &[Place], members: &[&Member], may_grant: bool) -> Vec<Place> {
    let Some(limit) = limit.map(|limit| usize::try_from(limit).unwrap_or(0)) else { return Vec::new() };
    let before: HashMap<&String, &Place> = before.iter().map(|place| (&place.group, place)).collect();
    // A group that has lost its status may be rolling.
    let kept = |member: &Member| {
        before.get(&member.name).copied().filter(|it| member.is_unreported() || member.ticket() == Some(it.ticket))
    };
    let rank = |member: &Member| match (kept(member).is_some(), member.activity()) {
        (true, Some(_)) => 0,
        (true, None) => 1,
        (false, Some(Activity::Rolling)) => 2,
        (false, Some(Activity::Failed)) => 3,
        (false, None) => 4,
    };
    let mut occupied = members.iter().filter(|member| kept(member).is_some() || member.is_busy()).count();
    let mut queue: Vec<&Member> =
        members.iter().copied().filter(|it| kept(it).is_some() || it.ticket().is_some()).collect();
    queue.sort_by_cached_key(|member| (rank(member), member.ticket()));

    let mut places = Vec::new();
    for member in queue {
        let holds_one = kept(member).is_some() || member.activity().is_some();
        let is_next = may_grant && occupied < limit && member.part == Part::Counts;
        if places.len() < limit && (holds_one || is_next) {
            occupied += usize::from(!holds_one && !member.is_busy());
            let asked = member.ticket().map(|ticket| Place { group: member.name.clone(), ticket });
            places.extend(kept(member).cloned().or(asked));
        }
    }
    places.sort_by(|a, b| a.group.cmp(&b.group));
    places
}
