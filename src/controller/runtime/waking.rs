//! Starts a pass for the groups that wait on a Freeze or a RolloutPlan that has changed. The others see it at their next poll.

use std::sync::Arc;

use super::cache::Cache;
use super::scheduler::Scheduler;
use super::stored::Stored;
use crate::api::rollout_plan::{Place, StageStatus};
use crate::api::{Reason, RolloutPlan};
use crate::engine::promotion::current_status;
use crate::kubernetes::sources::Changed;
use crate::ports::objects::Key;

pub fn wake(changed: Changed, cache: &Cache, scheduler: &Scheduler) {
    let waiting = |reason: Reason| {
        let reason = reason.to_string();
        let waits = move |group: &Arc<Stored>| group.summary.synced.as_ref().is_some_and(|it| *it.reason == reason);
        cache.all().into_iter().filter(waits)
    };
    let Changed::Plan(name, [before, after]) = changed else {
        return waiting(Reason::Frozen).for_each(|group| scheduler.wake(&group.key));
    };
    let (earlier, later) = (stages(before.as_deref()), stages(after.as_deref()));
    let places = |stages: &[StageStatus]| stages.iter().flat_map(|stage| stage.places.clone()).collect::<Vec<Place>>();
    let held = places(earlier);
    for place in places(later).iter().filter(|place| !held.contains(place)) {
        let key =
            place.group.split_once('/').map(|(namespace, name)| Key { namespace: namespace.into(), name: name.into() });
        key.filter(|key| cache.get(key).is_some()).iter().for_each(|key| scheduler.wake(key));
    }

    let generation = |plan: &Option<Arc<RolloutPlan>>| plan.as_ref().map(|plan| plan.metadata.generation);
    let is_new = generation(&before) != generation(&after) || earlier.len() != later.len();
    // What the first stage waits for holds the later ones too.
    let first_heard = earlier.iter().zip(later).position(|(a, b)| a.awaited.is_empty() != b.awaited.is_empty());
    let differs = |index: usize, a: &StageStatus, b: &StageStatus| {
        let offers = |stage: &StageStatus| {
            stage.lines.iter().map(|it| (it.offered.clone(), it.stopped.clone())).collect::<Vec<_>>()
        };
        first_heard.is_some_and(|first| first <= index) || offers(a) != offers(b)
    };
    let pairs = earlier.iter().zip(later).enumerate();
    let offered: Vec<&String> =
        pairs.filter(|(index, (a, b))| differs(*index, a, b)).map(|(_, (_, b))| &b.name).collect();
    if !is_new && offered.is_empty() {
        return;
    }
    for group in waiting(Reason::WaitingForStage) {
        let report = &group.value()["status"]["stage"];
        if report["plan"] == *name && (is_new || offered.iter().any(|stage| report["name"] == **stage)) {
            scheduler.wake(&group.key);
        }
    }
}

fn stages(plan: Option<&RolloutPlan>) -> &[StageStatus] {
    plan.and_then(current_status).map_or(&[], |status| &status.stages)
}
