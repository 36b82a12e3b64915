//! What each stage of a RolloutPlan is offered, from the plan and its groups' status alone. It reads and writes nothing.

mod failures;
mod member;
mod offer;
mod places;
mod proof;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

pub use failures::{Bar, bar};
pub use member::{Member, Part};

use crate::api::RolloutPlan;
use crate::api::rollout_plan::{
    FailedRelease, Line, LineStatus, PlanSummary, RolloutPlanSpec, RolloutPlanStatus, Stage, StageStatus,
};
use crate::api::upgrade::Activity;
use crate::model::window::parse_duration;

/// No list of groups in status has more.
const MOST_NAMED: usize = 50;

/// The plan's status, if it describes this object and its present spec.
pub fn current_status(plan: &RolloutPlan) -> Option<&RolloutPlanStatus> {
    let is_current = |status: &&RolloutPlanStatus| {
        status.observed_generation == plan.metadata.generation && status.uid == plan.metadata.uid
    };
    plan.status.as_ref().filter(is_current)
}

/// A soak that cannot be read never ends.
pub fn soak_end(stage: &Stage, start: Timestamp) -> Timestamp {
    let soak = stage.soak.as_deref().map_or(Ok(Default::default()), parse_duration);
    soak.ok().and_then(|soak| start.checked_add(soak).ok()).unwrap_or(Timestamp::MAX)
}

/// What admission should have refused.
pub fn problem(spec: &RolloutPlanSpec) -> Option<String> {
    let of_stage = |(index, stage): (usize, &Stage)| {
        Some(format!("stages[{index}].soak: {}", parse_duration(stage.soak.as_deref()?).err()?))
    };
    spec.stages.iter().enumerate().find_map(of_stage)
}

/// One stage, while it is being decided.
struct Context<'a> {
    spec: &'a RolloutPlanSpec,
    index: usize,
    stage: &'a Stage,
    members: &'a [&'a Member],
    failures: &'a [FailedRelease],
    /// The earlier stages, each with whether one of its groups has not said what it follows.
    earlier: &'a [(StageStatus, bool)],
    now: Timestamp,
}

/// The plan's next status, with its conditions as they were. `members` are in the order of their names.
pub fn decide(plan: &RolloutPlan, members: &[&Member], now: Timestamp) -> RolloutPlanStatus {
    let (spec, stored) = (&plan.spec, plan.status.clone().unwrap_or_default());
    let mut by_stage = vec![Vec::new(); spec.stages.len()];
    for member in members {
        let stage = spec.stage_of(&member.namespace, &member.labels);
        stage.into_iter().for_each(|index| by_stage[index].push(*member));
    }
    let failures = failures::update(spec, &stored.failures, &by_stage);
    // A restored status may lack failures and places from since its backup.
    let records = if stored.uid == plan.metadata.uid { &stored.stages[..] } else { &[] };

    let mut decided: Vec<(StageStatus, bool)> = Vec::new();
    for (index, (stage, members)) in spec.stages.iter().zip(&by_stage).enumerate() {
        let context = Context { spec, index, stage, members, failures: &failures, earlier: &decided, now };
        let status = context.decide(records.iter().find(|record| record.name == stage.name));
        decided.push((status, members.iter().any(|member| member.is_unreported())));
    }
    let stages: Vec<StageStatus> = decided.into_iter().map(|(status, _)| status).collect();
    RolloutPlanStatus {
        observed_generation: plan.metadata.generation,
        uid: plan.metadata.uid.clone(),
        summary: Some(summary(&stages)),
        stages,
        failures,
        conditions: stored.conditions,
    }
}

impl Context<'_> {
    fn decide(&self, record: Option<&StageStatus>) -> StageStatus {
        // Once every group has been heard, the plan remembers their failures and places even if they forget.
        let is_complete = record.is_some_and(|record| record.awaited.is_empty());
        let unheard = self.members.iter().filter(|member| !is_complete && member.is_unheard);
        let awaited: Vec<String> = unheard.map(|member| member.name.clone()).take(MOST_NAMED).collect();
        let may_offer = awaited.is_empty() && self.earlier.iter().all(|(stage, _)| stage.awaited.is_empty());

        let mut followers: BTreeMap<&Line, Vec<&Member>> = BTreeMap::new();
        for member in self.members.iter().filter(|member| member.part != Part::None) {
            member.follows().iter().for_each(|followed| followers.entry(&followed.line).or_default().push(member));
        }
        // The group that has lost its status may be the only one of a line.
        if self.members.iter().any(|member| member.is_unreported()) {
            record.iter().flat_map(|record| &record.lines).for_each(|it| _ = followers.entry(&it.line).or_default());
        }
        let decide_line = |(line, mut followers): (&Line, Vec<&Member>)| {
            // A paused group keeps its line in the stage, so that pausing a stage does not let a release past it.
            followers.retain(|member| member.part == Part::Counts);
            self.decide_line(line, &followers, record.and_then(|record| record.line(line)), may_offer)
        };
        let lines: Vec<LineStatus> = followers.into_iter().map(decide_line).collect();

        let count = |test: &dyn Fn(&Member) -> bool| self.members.iter().filter(|member| test(member)).count() as u32;
        let unreported = self.members.iter().filter(|member| member.is_unreported());
        let before = record.map_or(&[][..], |record| &record.places);
        StageStatus {
            name: self.stage.name.clone(),
            groups: count(&|_| true),
            current: count(&|member| member.is_current(&lines)),
            rolling: count(&|member| member.activity() == Some(Activity::Rolling)),
            failed: count(&|member| member.activity() == Some(Activity::Failed)),
            places: places::assign(self.stage.max_concurrent, before, self.members, awaited.is_empty()),
            unreported: unreported.map(|member| member.name.clone()).take(MOST_NAMED).collect(),
            awaited,
            lines,
        }
    }

    fn decide_line(
        &self,
        line: &Line,
        followers: &[&Member],
        record: Option<&LineStatus>,
        may_offer: bool,
    ) -> LineStatus {
        let mut status = LineStatus { line: line.clone(), ..record.cloned().unwrap_or_default() };
        self.note_proof(&mut status, followers);
        if may_offer {
            self.choose_offer(&mut status, followers);
        }
        self.note_proof(&mut status, followers);
        if status.delayed_by.is_empty() {
            status.delayed_by = offer::laggards(line, followers);
        }
        status
    }
}

/// When time alone will change the status.
pub fn next_change(status: &RolloutPlanStatus, now: Timestamp) -> Option<Timestamp> {
    let lines = status.stages.iter().flat_map(|stage| &stage.lines);
    lines.filter_map(|line| line.soak_until).filter(|until| *until > now).min()
}

fn summary(stages: &[StageStatus]) -> PlanSummary {
    let column = |cell: &dyn Fn(&StageStatus) -> String| {
        stages.iter().map(|stage| format!("{}={}", stage.name, cell(stage))).collect::<Vec<_>>().join(" ")
    };
    let offered = |stage: &StageStatus| {
        let releases: BTreeSet<&str> = stage.lines.iter().flat_map(|it| &it.offered).map(|it| &*it.release).collect();
        if releases.is_empty() { "-".into() } else { Vec::from_iter(releases).join(",") }
    };
    PlanSummary {
        offered: column(&offered),
        current: column(&|stage| format!("{}/{}", stage.current, stage.groups)),
        rolling: column(&|stage| stage.rolling.to_string()),
        failed: column(&|stage| stage.failed.to_string()),
    }
}
