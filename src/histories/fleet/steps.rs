//! What can happen to a fleet, and the drawing of a history from a seed.

use fastrand::Rng;

use super::group::Name::{self, *};
use crate::histories::freezes::Freezing;
use crate::histories::mishaps::Mishap;
use crate::histories::steps::one_of;

pub const HOUR: u64 = 3600;
pub const DAY: u64 = 24 * HOUR;

/// A stage is given by its position.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// So many rounds, in each of which the groups that are due get a pass. Between them the clock leaps to the next that is.
    Run(u8),
    /// The same for so many seconds.
    RunFor(u64),
    /// Seconds pass with no pass.
    Wait(u64),
    /// The history fails unless the group runs another release than at the last such step, or than the first release.
    HasMovedOn(Name),

    /// AWS recommends a new release of each version.
    Publish,
    UpgradeCluster(Name),
    UpgradeClusters(usize),
    /// The group's next so many rolls fail.
    Fail(Name, usize),
    Degrade(Name, bool),
    Autoscale(Name, i64),
    /// A person rolls the group back to what it ran before.
    Lower(Name),

    /// The group exists in EKS at the first release, and its object is applied.
    Found(Name),
    /// Only the object is applied.
    Apply(Name),
    Delete(Name),
    Pause(Name, bool),
    Request(Name),
    /// The stage's groups are given a new version of their launch template.
    WriteTemplate(usize),
    /// Its instance type is changed, or changed back, which takes a successor.
    Replace(Name),
    /// `releaseVersion` is written, as the newest of the group's version.
    Pin(Name),
    /// `upgrade.release: Manual`.
    Manual(Name),
    /// Takes back `Pin` and `Manual`.
    Follow(Name),
    LoseStatus(Name),
    /// A backup tool saves every status, and puts one back.
    BackUp,
    RestoreStatus(Name),

    /// In seconds.
    Soak(usize, u64),
    MaxConcurrent(usize, Option<u8>),
    RequireApproval(usize, bool),
    /// The releases that were published so many times ago.
    Approve(usize, usize),
    Block(usize),
    Unblock,
    Rename(usize),
    DeletePlan,
    /// Where it has been deleted.
    ApplyPlan,
    LosePlanStatus,
    RestorePlanStatus,
    Freeze(Freezing),

    /// For so many rounds nobody serves the plan.
    ServerDown(u8),
    /// For so many rounds its server hears nothing of the groups.
    ServerLags(u8),
    /// For so many rounds the passes' watch shows the plan as it is now.
    WatchLags(u8),
    /// The group's next pass gets the object as it was so many versions ago.
    StaleObject(Name, usize),
    /// After so many more writes, to AWS or Kubernetes, the next meets a mishap.
    Trap(u8, Mishap),
    Restart,
}

fn any(rng: &mut Rng) -> Name {
    one_of(
        rng,
        &[Dev1, Dev1, Dev2, Dev2, Dev3, Staging1, Staging1, Staging2, Prod1, Prod1, Prod2, Prod3, Prod4, Tenant],
    )
}

fn stage(rng: &mut Rng) -> usize {
    rng.usize(..3)
}

fn soak(rng: &mut Rng, stage: usize) -> Step {
    Step::Soak(stage, one_of(rng, &[0, HOUR, HOUR, DAY]))
}

fn limit(rng: &mut Rng, stage: usize) -> Step {
    Step::MaxConcurrent(stage, one_of(rng, &[None, Some(1), Some(1), Some(2)]))
}

type Draw = fn(&mut Rng) -> Step;

/// Each with its weight.
const DRAWS: &[(usize, Draw)] = {
    use Step::*;
    &[
        (3, |rng| if rng.bool() { UpgradeCluster(any(rng)) } else { UpgradeClusters(stage(rng)) }),
        (5, |rng| Fail(any(rng), one_of(rng, &[1, 4, 4]))),
        (3, |rng| Degrade(any(rng), rng.u8(..3) > 0)),
        (2, |rng| Autoscale(any(rng), one_of(rng, &[0, 0, 2]))),
        (3, |rng| Lower(one_of(rng, &[Dev1, Dev2, Staging1]))),
        (2, |rng| Apply(one_of(rng, &[Dev2, Dev3, Staging2, Prod4]))),
        (1, |rng| Delete(any(rng))),
        (2, |rng| Pause(any(rng), rng.u8(..3) > 0)),
        (1, |rng| Request(any(rng))),
        (2, |rng| WriteTemplate(stage(rng))),
        (3, |rng| Replace(any(rng))),
        (2, |rng| one_of(rng, &[Pin, Manual, Follow])(any(rng))),
        (4, |rng| LoseStatus(any(rng))),
        (3, |rng| if rng.u8(..3) == 0 { BackUp } else { RestoreStatus(any(rng)) }),
        (4, |rng| one_of(rng, &[LosePlanStatus, LosePlanStatus, RestorePlanStatus])),
        (2, |rng| {
            let stage = stage(rng);
            if rng.bool() { soak(rng, stage) } else { limit(rng, stage) }
        }),
        (2, |rng| {
            if rng.u8(..3) == 0 { RequireApproval(stage(rng), rng.bool()) } else { Approve(stage(rng), rng.usize(..2)) }
        }),
        (2, |rng| one_of(rng, &[Block(0), Block(0), Block(1), Unblock])),
        (1, |rng| Rename(stage(rng))),
        (2, |rng| one_of(rng, &[DeletePlan, ApplyPlan])),
        (2, |rng| Freeze(Freezing::draw(rng))),
        (4, |rng| one_of(rng, &[ServerDown, ServerLags, WatchLags])(rng.u8(2..8))),
        (1, |rng| StaleObject(any(rng), rng.usize(1..4))),
        (5, |rng| Trap(rng.u8(..6), one_of(rng, &Mishap::ALL))),
        (1, |rng| one_of(rng, &[Restart, Wait(HOUR), Wait(DAY)])),
    ]
};

/// Each history leaves out some kinds of step and favours others, so that those meet each other more often.
pub fn history(seed: u64) -> Vec<Step> {
    let rng = &mut Rng::with_seed(seed);
    let weigh = |(weight, draw): &(usize, Draw)| std::iter::repeat_n(*draw, weight * one_of(rng, &[0, 0, 1, 1, 5]));
    let draws: Vec<Draw> = DRAWS.iter().flat_map(weigh).collect();

    let mut steps = vec![soak(rng, 0), soak(rng, 1), limit(rng, 0), limit(rng, 2)];
    let arrive = if rng.u8(..6) == 0 { Step::Apply } else { Step::Found };
    steps.extend([Dev1, Dev2, Staging1, Prod1, Prod2].map(arrive));
    steps.push(arrive(one_of(rng, &[Staging2, Prod3, Prod3])));
    steps.extend(rng.bool().then_some(Step::Found(Tenant)));
    steps.extend([Step::Run(3), Step::BackUp]);
    for _ in 0..rng.usize(2..5) {
        steps.push(Step::Publish);
        for _ in 0..rng.usize(5..18) {
            let step = one_of(rng, &draws)(rng);
            // A failure is set up in vain unless a roll follows it.
            steps.extend(
                [step].into_iter().chain((matches!(step, Step::Fail(..)) && rng.bool()).then_some(Step::Publish)),
            );
            steps.extend((rng.u8(..3) > 0).then(|| Step::Run(one_of(rng, &[1, 1, 2, 3, 6]))));
            steps.extend((matches!(step, Step::DeletePlan) && rng.bool()).then_some(Step::ApplyPlan));
        }
    }
    steps
}
