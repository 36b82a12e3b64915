//! The whole status of a RolloutPlan and of a Freeze, with their conditions.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};

use crate::api::freeze::{FreezeState, FreezeStatus};
use crate::api::rollout_plan::RolloutPlanStatus;
use crate::api::{Freeze, Reason, RolloutPlan};
use crate::engine::promotion::{self, Member};
use crate::model::freeze::Period;

pub fn of_plan(plan: &RolloutPlan, members: &[&Member], now: Timestamp) -> RolloutPlanStatus {
    let mut status = promotion::decide(plan, members, now);
    let awaited = status.stages.iter().find_map(|stage| Some((&stage.name, stage.awaited.first()?)));
    let message = match (awaited, status.failures.first()) {
        (Some((stage, group)), _) => format!("the stage {stage} waits for {group} to report"),
        (None, Some(it)) => {
            format!("the latest failure is of {} in {}, in the stage {}", it.release, it.group, it.stage)
        }
        (None, None) => "no release has failed".into(),
    };
    let verdict = promotion::problem(&plan.spec).map_or(Ok(("InEffect".into(), message)), Err);
    status.conditions = conditions(&status.conditions, verdict, plan.metadata.generation, now);
    status
}

pub fn of_freeze(freeze: &Freeze, now: Timestamp) -> FreezeStatus {
    let (generation, state) = (freeze.metadata.generation, Period::of(&freeze.spec).state(now));
    let message = match state {
        FreezeState::Scheduled => "the freeze has not begun",
        FreezeState::InForce => "no node of the selected groups is taken away",
        FreezeState::Ended => "the freeze is over",
    };
    let verdict = Period::parse(&freeze.spec).map(|_| (format!("{state:?}"), message.into()));
    let verdict = verdict.map_err(|problem| format!("{problem}; until that is mended the freeze is in force"));
    let before = freeze.status.as_ref().map_or(&[][..], |status| &status.conditions);
    FreezeStatus {
        observed_generation: generation,
        state: Some(state),
        conditions: conditions(before, verdict, generation, now),
    }
}

/// `verdict` is Ready's reason and message, or what is wrong with the spec.
fn conditions(
    before: &[Condition],
    verdict: Result<(String, String), String>,
    generation: Option<i64>,
    now: Timestamp,
) -> Vec<Condition> {
    let all: &[(&str, &str)] =
        if verdict.is_ok() { &[("Ready", "True")] } else { &[("Ready", "False"), ("Stalled", "True")] };
    let (reason, message) = verdict.unwrap_or_else(|problem| (Reason::InvalidSpec.to_string(), problem));
    let condition = |(kind, status): &(&str, &str)| {
        let same = before.iter().find(|old| old.type_ == *kind && old.status == *status);
        Condition {
            type_: (*kind).into(),
            status: (*status).into(),
            reason: reason.clone(),
            message: message.clone(),
            observed_generation: generation,
            last_transition_time: same.map_or(Time(now), |old| old.last_transition_time.clone()),
        }
    };
    all.iter().map(condition).collect()
}
