//! What can happen in a history, and the drawing of one from a seed.

use fastrand::Rng;
use paddock_dev::sim::Phase;

use super::freezes::Freezing;
use super::mishaps::Mishap;

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// The controller makes this many passes, and waits this many seconds after each that is not followed at once.
    Run(u8, u64),
    /// Seconds pass with no pass.
    Wait(u64),

    /// The steps that follow are about the other of two objects. The first such step applies the second object.
    Switch,

    /// Merged into `spec`.
    Edit(&'static str),
    /// Takes back the last edit that has not been taken back.
    Undo,
    /// Merged into the ConfigMap that parameters read.
    Values(&'static str),
    Pause(bool),
    Retire,
    Request,
    Delete,
    /// The object is made anew from Git: another UID, no finalizer, no status.
    Restore,
    LoseStatus,
    /// A backup tool saves the status, or puts back the one that it saved.
    BackUpStatus,
    RestoreStatus,
    Freeze(Freezing),

    /// Someone does this to the oldest group of ours, or with `true` to the newest.
    Meddle(Meddling, bool),
    /// A group of our name that is not ours, with or without an owner.
    Squat(bool),
    /// The same with no owner, in CREATE_FAILED with four nodes.
    SquatFailed,
    UpgradeCluster,
    ClusterBusy(bool),
    NewTemplateVersion,
    NewRelease,
    NewSubnet,
    /// Whether EKS refuses to delete a group that is in transition. It may do either.
    RefuseBusyDeletes(bool),
    /// Whether EKS's `desiredSize` lags an autoscaler's moves.
    SizeLags(bool),

    /// The next so many transitions of this kind end badly.
    Fail(Phase, &'static str, usize),
    /// The next create fails, and leaves so many nodes running.
    FailLeaving(i64),
    /// IAM denies this operation until `Allow`.
    Deny(&'static str),
    Allow,
    /// After so many more writes, to AWS or Kubernetes, the next meets a mishap.
    Trap(u8, Mishap),
    Throttle(usize),
    /// The next so many descriptions of a group that has just changed show it as it was.
    StaleGroup(u8),
    /// The next pass gets the object as it was so many versions ago.
    StaleObject(usize),
    Restart,
}

#[derive(Clone, Copy, Debug)]
pub enum Meddling {
    Autoscale(i64),
    /// EC2 has room for only so many of its nodes.
    Limit(i64),
    Drift,
    Configure,
    Roll,
    Degrade(bool),
    Remove,
    StripOwner,
    Steal,
}

const IN_PLACE: &[&str] = &[
    "forProvider: {labels: {team: a}}",
    "forProvider: {labels: {team: b, tier: x}}",
    "forProvider: {labels: {team: null}}",
    "forProvider: {labels: null}",
    "forProvider: {taints: [{key: team, value: a, effect: NO_SCHEDULE}]}",
    "forProvider: {taints: [{key: team, value: b, effect: NO_SCHEDULE}, {key: team, value: b, effect: NO_EXECUTE}]}",
    "forProvider: {taints: null}",
    "forProvider: {tags: {team: a}}",
    "forProvider: {tags: {team: null, tier: $(type)}}",
    "forProvider: {tags: null}",
    "forProvider: {autoScalingGroupTags: [{key: team, value: a}]}",
    "forProvider: {autoScalingGroupTags: [{key: tier, value: b}]}",
    "forProvider: {autoScalingGroupTags: null}",
    "forProvider: {updateConfig: {maxUnavailable: 2}}",
];
const SIZES: &[&str] = &[
    "forProvider: {scalingConfig: {minSize: 1, maxSize: 8, desiredSize: null}}",
    "forProvider: {scalingConfig: {minSize: 3, maxSize: 5, desiredSize: null}}",
    "forProvider: {scalingConfig: {minSize: 0, maxSize: $(max), desiredSize: null}}",
    "forProvider: {scalingConfig: {minSize: 1, maxSize: 8, desiredSize: 2}}",
    "forProvider: {scalingConfig: {minSize: 1, maxSize: $(max), desiredSize: 4}}",
    "forProvider: {scalingConfig: {minSize: 1, maxSize: 2, desiredSize: null}}",
    "desiredSizePolicy: OnChange",
    "desiredSizePolicy: Enforce",
];
const FOLLOW: &str = "upgrade: {version: FollowCluster}";
const ROLLING: &[&str] = &[
    "forProvider: {version: '1.32', releaseVersion: 1.32.0-20250101}",
    "forProvider: {version: '1.32', releaseVersion: 1.32.0-20250115}",
    "forProvider: {version: '1.33', releaseVersion: 1.33.0-20250202}",
    "forProvider: {version: '1.33', releaseVersion: null}",
    "forProvider: {version: null, releaseVersion: null}",
    FOLLOW,
];
const TEMPLATES: &[&str] = &[
    "forProvider: {diskSize: null, launchTemplate: {name: null, version: null, data: {metadataOptions: {httpPutResponseHopLimit: 1}}}}",
    "forProvider: {diskSize: null, launchTemplate: {name: null, version: null, data: {metadataOptions: {httpPutResponseHopLimit: 2}}}}",
    "forProvider: {diskSize: null, launchTemplate: {name: null, version: null, data: {metadataOptions: {httpPutResponseHopLimit: $(max)}}}}",
    "forProvider: {diskSize: null, launchTemplate: {data: null, name: theirs, version: '1'}}",
    "forProvider: {diskSize: null, launchTemplate: {data: null, name: theirs, version: $Latest}}",
    "forProvider: {launchTemplate: null}",
];
const IMMUTABLE: &[&str] = &[
    "forProvider: {instanceTypes: [t3.small]}",
    "forProvider: {instanceTypes: [m6g.large]}",
    "forProvider: {instanceTypes: [$(type)]}",
    "forProvider: {capacityType: SPOT}",
    "forProvider: {capacityType: ON_DEMAND}",
    "forProvider: {subnetIds: [subnet-c, subnet-a]}",
    "forProvider: {subnetIdSelector: {matchLabels: {access: null, zone: c}}}",
    "forProvider: {diskSize: 200, launchTemplate: null}",
    "forProvider: {instanceTypes: [m5.4xlarge], scalingConfig: {minSize: 1, maxSize: 8, desiredSize: 1}}",
    "forProvider: {nodeGroupName: pool}",
    "forProvider: {nodeGroupName: null}",
];
const REPLACEMENT: &[&str] = &[
    "replacementPolicy: CreateBeforeDelete",
    "replacementPolicy: CreateBeforeDelete",
    "replacementPolicy: CreateThenWait",
    "replacementPolicy: CreateThenWait",
    "replacementPolicy: Block",
];
const POLICIES: &[&str] = &[
    "deletionPolicy: Orphan",
    "deletionPolicy: Delete",
    "adoptionPolicy: IfUnowned",
    "adoptionPolicy: Always",
    "managementPolicies: [Observe]",
    "managementPolicies: [Observe, Create, Update]",
    "managementPolicies: null",
    "managementPolicies: null",
];
const WINDOWS: &[&str] = &["upgrade: {windows: [{start: '03:00', duration: 1h}]}", "upgrade: {windows: null}"];
const DENIED: &[&str] =
    &["DeleteNodegroup", "DeleteNodegroup", "CreateNodegroup", "UpdateNodegroupConfig", "UpdateNodegroupVersion"];
const VALUES: &[&str] = &["type: t3.small", "type: t3.large", "type: null", "max: '4'", "max: '9'", "max: null"];

pub fn one_of<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn edit(rng: &mut Rng, edits: &[&'static str]) -> Step {
    Step::Edit(one_of(rng, edits))
}

fn meddle(rng: &mut Rng, choices: &[Meddling]) -> Step {
    Step::Meddle(one_of(rng, choices), rng.bool())
}

type Draw = fn(&mut Rng) -> Step;

/// Each with its weight.
const DRAWS: &[(usize, Draw)] = {
    use {Meddling::*, Step::*};
    &[
        (4, |rng| edit(rng, IN_PLACE)),
        (3, |rng| edit(rng, SIZES)),
        (6, |rng| edit(rng, ROLLING)),
        (2, |rng| edit(rng, TEMPLATES)),
        (3, |rng| edit(rng, &TEMPLATES[..3])),
        (5, |rng| edit(rng, IMMUTABLE)),
        (1, |rng| edit(rng, REPLACEMENT)),
        (1, |rng| edit(rng, POLICIES)),
        (1, |rng| edit(rng, WINDOWS)),
        (4, |_| Undo),
        (2, |rng| Values(one_of(rng, VALUES))),
        (3, |rng| one_of(rng, &[Retire, Retire, Retire, Request, Pause(true), Pause(false), Pause(false)])),
        (1, |_| Delete),
        (2, |rng| one_of(rng, &[LoseStatus, Restore])),
        (3, |rng| one_of(rng, &[BackUpStatus, RestoreStatus, RestoreStatus])),
        (5, |rng| Meddle(Autoscale(rng.i64(0..9)), rng.bool())),
        (1, |rng| Meddle(Limit(rng.i64(1..4)), rng.bool())),
        (1, |rng| FailLeaving(rng.i64(1..4))),
        (3, |rng| if rng.bool() { Deny(one_of(rng, DENIED)) } else { Allow }),
        (2, |rng| meddle(rng, &[Drift, Configure, Meddling::Roll, Degrade(true), Degrade(false)])),
        (1, |rng| meddle(rng, &[Remove, Remove, StripOwner, StripOwner, Steal])),
        (2, |rng| one_of(rng, &[UpgradeCluster, UpgradeCluster, NewTemplateVersion, NewRelease, NewSubnet])),
        (1, |rng| one_of(rng, &[ClusterBusy(true), ClusterBusy(false), Wait(700), Wait(97_000), Restart])),
        (2, |rng| {
            let failures = [
                (Phase::Create, "NodeCreationFailure"),
                (Phase::Create, "IamThrottling"),
                (Phase::Config, "Unknown"),
                (Phase::Roll, "PodEvictionFailure"),
                (Phase::Delete, "Ec2SecurityGroupDeletionFailure"),
            ];
            let (phase, code) = one_of(rng, &failures);
            Fail(phase, code, one_of(rng, &[1, 1, 4]))
        }),
        (8, |rng| Trap(rng.u8(..4), one_of(rng, &Mishap::ALL))),
        (1, |rng| Throttle(rng.usize(1..8))),
        (3, |rng| StaleGroup(rng.u8(1..4))),
        (2, |rng| StaleObject(rng.usize(1..5))),
    ]
};

/// Each history leaves out some kinds of step altogether, so that the others meet each other more often.
pub fn history(seed: u64) -> Vec<Step> {
    let rng = &mut Rng::with_seed(seed);
    let draws = DRAWS.iter().filter(|_| rng.u8(..3) > 0);
    let draws: Vec<Draw> = draws.flat_map(|(weight, draw)| std::iter::repeat_n(*draw, *weight)).collect();

    let mut steps = vec![Step::RefuseBusyDeletes(rng.bool()), Step::SizeLags(rng.bool())];
    let has_two = rng.u8(..4) == 0;
    set_up(rng, &mut steps);
    if has_two {
        steps.extend([Step::Edit(FOLLOW), Step::Switch, Step::Edit(FOLLOW)]);
        set_up(rng, &mut steps);
    }
    steps.extend((rng.u8(..4) > 0).then_some(Step::Run(4, 60)));
    steps.push(Step::BackUpStatus);
    steps.extend(rng.bool().then(|| Step::Meddle(Meddling::Autoscale(rng.i64(2..9)), false)));
    steps.extend((rng.u8(..3) == 0).then_some(Step::UpgradeCluster));
    for _ in 0..rng.usize(6..30) {
        steps.extend((has_two && rng.bool()).then_some(Step::Switch));
        steps.push(one_of(rng, &draws)(rng));
        if rng.u8(..3) > 0 {
            steps.push(Step::Run(rng.u8(1..5), one_of(rng, &[2, 15, 40, 60, 60])));
        }
    }
    for _ in 0..one_of(rng, &[0, 0, 0, 1, 2, 4]) {
        steps.insert(rng.usize(2..steps.len()), Step::Freeze(Freezing::draw(rng)));
    }
    steps
}

/// What an object is first applied with, and what it finds.
fn set_up(rng: &mut Rng, steps: &mut Vec<Step>) {
    steps.push(edit(rng, REPLACEMENT));
    for edits in [IN_PLACE, SIZES, TEMPLATES, IMMUTABLE] {
        steps.extend(rng.bool().then(|| edit(rng, edits)));
    }
    match rng.u8(..16) {
        0 | 1 => steps.extend([Step::Squat(rng.bool()), edit(rng, &POLICIES[1..4])]),
        2 => steps.extend([Step::SquatFailed, edit(rng, &POLICIES[2..4])]),
        _ => {}
    }
}
