//! Given a spec, the groups and what AWS answers: the one step, and what is reported.

use std::sync::Arc;
use std::time::Duration;

use paddock_dev::json::{Doc, merge};
use serde_json::json;

use super::*;
use crate::engine::testing::{OWNER, desired, group};
use crate::model::{AsgTag, Cluster, Field, Instance, InstanceState, ScalingGroup};

/// Each text is YAML, merged into a spec, a group or a status that is settled.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub spec: &'static str,
    pub group: Option<&'static str>,
    pub successor: Option<&'static str>,
    pub memory: &'static str,
    /// The desired and the serving instances of the group and of its successor.
    pub counts: [(i32, i32); 2],
    pub unknown: &'static [Field],
    pub has_turn: bool,
}

pub const SETTLED: Case =
    Case { spec: "", group: Some(""), successor: None, memory: "", counts: [(4, 4); 2], unknown: &[], has_turn: true };
const CLOSED: &str = "upgrade: {windows: [{start: '12:00', duration: 1h}]}";

fn plan(case: Case, more_spec: &str) -> Plan {
    plan_with(case, more_spec, WorkloadFacts::default())
}

pub fn plan_with(case: Case, more_spec: &str, workload: WorkloadFacts) -> Plan {
    let mut spec = "forProvider: {nodeRoleArn: role, subnetIds: [subnet-a], instanceTypes: [m5.large]}".value();
    [case.spec, more_spec].into_iter().for_each(|patch| merge(&mut spec, &patch.value()));
    let object: NodeGroup = serde_json::from_value(json!({"metadata": {"name": "workers"}, "spec": spec})).unwrap();
    let identity =
        json!({"account": "1", "region": "r", "clusterName": "prod", "nodeGroupName": "workers", "arn": "workers"});
    let record = case.successor.map(|_| json!({"name": "next", "baseName": "workers"}));
    let status = json!({"identity": identity, "successor": record, "memory": case.memory.value()});
    let mut desired = desired(&object.spec.for_provider);
    case.unknown.iter().for_each(|field| desired.forget(*field));
    let (old, successor) = (case.group.map(|it| group("workers", it)), case.successor.map(|it| group("next", it)));
    let situation = Situation {
        object: &object,
        status: &serde_json::from_value(status).unwrap(),
        orders: &Default::default(),
        owner: OWNER,
        allows_adoption: true,
        template_name: "own",
        id: &ExternalId::new("prod", "workers").unwrap(),
        wanted_name: "workers",
        moves: &[],
        group: old.as_ref(),
        successor: successor.as_ref(),
        desired: &desired,
        holds: &[],
        read_only: false,
        forecasts: false,
        time: Time { now: "2026-01-01T00:00:00Z".parse().unwrap(), scale: 1, poll_interval: Duration::from_secs(60) },
    };
    let mut facts = Facts { workload, ..Facts::default() };
    loop {
        match reconcile(&situation, &facts) {
            Ok(plan) => return plan,
            Err(question) => answer(question, case, &mut facts),
        }
    }
}

fn answer(question: Question, case: Case, facts: &mut Facts) {
    match question {
        Question::Cluster => {
            let cluster = Cluster { status: "ACTIVE".into(), version: Some("1.33".into()), ..Cluster::default() };
            facts.cluster = Some(Ok(Some(Arc::new(cluster))));
        }
        Question::History => facts.history = Some(Ok(Vec::new())),
        Question::AsgTags { asg } => {
            let stored = case.memory.value()["drain"]["tag"].as_str().filter(|_| asg == "workers").map(Into::into);
            let tag = stored.map(|value| (crate::api::tag::DRAIN.into(), AsgTag { value, propagate_at_launch: false }));
            facts.asg_tags.insert(asg, Ok(tag.into_iter().collect()));
        }
        Question::Count { asg } => {
            let (desired, in_service) = case.counts[usize::from(asg == "next")];
            let instance =
                |index| Instance { id: format!("{asg}-{index}"), zone: "a".into(), state: InstanceState::Serving };
            let instances = (0..in_service).map(instance).collect();
            facts.counts.insert(asg, Ok(Some(ScalingGroup { desired, instances })));
        }
        Question::Turn(_) => facts.turn = Some(if case.has_turn { Turn::Granted } else { Turn::Queued(String::new()) }),
        other => panic!("{other:?} has no answer"),
    }
}

/// The step as `<action> <group>`; without one, the reason that is reported.
fn outcome(plan: &Plan) -> String {
    match (&plan.step, principal(&plan.holds)) {
        (Some(step), _) => format!("{:?} {}", step.write.action(), step.group.name().split('-').next().unwrap()),
        (None, hold) => hold.map_or("nothing".into(), |hold| hold.reason.to_string()),
    }
}

/// Each row has the outcome inside a window and outside one.
#[track_caller]
fn check(table: &[(Case, &str, &str)]) {
    for (case, open, closed) in table {
        assert_eq!([outcome(&plan(*case, "")), outcome(&plan(*case, CLOSED))], [*open, *closed], "{case:?}");
    }
}

fn edited(spec: &'static str) -> Case {
    Case { spec, ..SETTLED }
}

#[test]
fn one_group_takes_harmless_changes_at_once_and_rolls_in_its_window_and_turn() {
    let roll = edited("forProvider: {version: '1.33'}");
    check(&[
        (SETTLED, "nothing", "nothing"),
        (Case { group: None, ..SETTLED }, "Create workers", "Create workers"),
        (Case { group: None, unknown: &[Field::Labels], ..SETTLED }, "nothing", "nothing"),
        (Case { group: Some("tags: null"), ..roll }, "Tag workers", "Tag workers"),
        (edited("forProvider: {tags: {a: b}, labels: {a: b}}"), "Tag workers", "Tag workers"),
        (edited("forProvider: {version: '1.33', labels: {a: b}}"), "Configure workers", "Configure workers"),
        (roll, "Roll workers", "WaitingForWindow"),
        (Case { has_turn: false, ..roll }, "WaitingForTurn", "WaitingForWindow"),
        (Case { group: Some("status: UPDATING"), ..roll }, "Updating", "Updating"),
        (Case { unknown: &[Field::ReleaseVersion], ..roll }, "nothing", "nothing"),
        (edited("forProvider: {version: '1.34'}"), "WaitingForCluster", "WaitingForCluster"),
        (edited("{managementPolicies: [Observe], forProvider: {version: '1.33'}}"), "Drifted", "Drifted"),
        (Case { group: Some("status: DELETE_FAILED"), ..SETTLED }, "DeleteFailed", "DeleteFailed"),
    ]);
}

#[test]
fn a_shrink_or_an_eviction_reaches_only_the_group_that_the_spec_describes() {
    let shrink = edited("forProvider: {scalingConfig: {desiredSize: 2}}");
    let evict = edited("forProvider: {taints: [{key: a, effect: NoExecute}]}");
    let other_type = Some("instanceTypes: [t3.small]");
    let mut table = Vec::new();
    for case in [shrink, evict] {
        table.push((case, "Configure workers", "Configure workers"));
        table.push((Case { group: other_type, ..case }, "ImmutableField", "ImmutableField"));
        table.push((Case { unknown: &[Field::InstanceTypes], ..case }, "nothing", "nothing"));
    }
    table.push((Case { group: other_type, counts: [(1, 1); 2], ..shrink }, "Configure workers", "Configure workers"));
    let replaced =
        edited("{replacementPolicy: CreateBeforeDelete, forProvider: {diskSize: 40, scalingConfig: {maxSize: 5}}}");
    table.push((replaced, "Create workers", "WaitingForWindow"));
    check(&table);
}

#[test]
fn a_replacement_moves_through_its_phases_and_never_loses_capacity() {
    let spec = "{replacementPolicy: CreateBeforeDelete, forProvider: {diskSize: 40}}";
    let ready = Case { spec, successor: Some("diskSize: 40"), ..SETTLED };
    let waits = Case { spec: "{replacementPolicy: CreateThenWait, forProvider: {diskSize: 40}}", ..ready };
    let undone = Case { spec: "forProvider: {diskSize: 20}", ..ready };
    let sent = "attempts: {delete/workers: {group: workers, hash: h, token: t, count: 0, state: Sent, at: '2025-01-01T00:00:00Z'}}";
    let denied = "attempts: {delete/workers: {group: workers, hash: h, token: t, count: 0, state: Denied, at: '2025-01-01T00:00:00Z'}}";
    let grown = "attempts: {grow/next: {group: next, hash: h, token: t, count: 0, state: Succeeded, at: '2025-12-31T23:59:00Z'}}";
    check(&[
        (edited(spec), "Create workers", "WaitingForWindow"),
        (Case { successor: Some("{diskSize: 40, status: CREATING}"), ..ready }, "Replacing", "Replacing"),
        (Case { successor: Some("{diskSize: 40, status: DEGRADED, issues: [X]}"), ..ready }, "Replacing", "Replacing"),
        (ready, "Delete workers", "WaitingForWindow"),
        (Case { has_turn: false, ..ready }, "WaitingForTurn", "WaitingForWindow"),
        (Case { counts: [(9, 9), (4, 4)], ..ready }, "Grow next", "WaitingForWindow"),
        (Case { counts: [(9, 9), (9, 8)], ..ready }, "Replacing", "WaitingForWindow"),
        (Case { counts: [(9, 9), (8, 9)], ..ready }, "Grow next", "WaitingForWindow"),
        (Case { memory: grown, ..ready }, "Replacing", "WaitingForWindow"),
        (Case { unknown: &[Field::Labels], ..ready }, "nothing", "nothing"),
        (Case { counts: [(9, 9), (1, 1)], ..waits }, "WaitingForApproval", "WaitingForApproval"),
        (Case { memory: "approval: {value: workers, arn: workers}", ..waits }, "Delete workers", "WaitingForWindow"),
        (
            Case { memory: "approval: {value: workers, arn: earlier}", ..waits },
            "WaitingForApproval",
            "WaitingForApproval",
        ),
        (Case { spec: "forProvider: {diskSize: 40}", ..ready }, "ImmutableField", "ImmutableField"),
        (undone, "Delete next", "Delete next"),
        (Case { counts: [(1, 1), (4, 4)], ..undone }, "Grow workers", "Grow workers"),
        (Case { memory: denied, ..undone }, "Delete next", "Delete next"),
        (Case { memory: sent, ..undone }, "Delete workers", "WaitingForWindow"),
        (
            Case { spec: "{managementPolicies: [Observe, Update], forProvider: {diskSize: 20}}", ..ready },
            "Drifted",
            "Drifted",
        ),
    ]);
}

#[test]
fn a_failed_group_goes_only_if_it_is_paddocks_and_empty_or_a_person_asks() {
    let own = "attempts: {create/workers: {group: workers, hash: h, specHash: 'v2:earlier', token: t, count: 1, state: Failed, at: '2025-01-01T00:00:00Z'}}";
    let found = "attempts: {create/workers: {group: workers, hash: '', token: '', count: 1, state: Failed, at: '2025-01-01T00:00:00Z'}}";
    let requested = "attempts: {create/workers: {group: workers, hash: '', token: '', count: 0, state: Lifted, at: '2025-01-01T00:00:00Z'}}";
    let group = Some("{status: CREATE_FAILED, issues: [AsgInstanceLaunchFailures]}");
    let serving = Case { spec: "forProvider: {diskSize: 40}", group, memory: own, ..SETTLED };
    let empty = Case { counts: [(4, 0); 2], ..serving };
    let replaces = "{replacementPolicy: CreateBeforeDelete, forProvider: {diskSize: 40}}";
    check(&[
        (empty, "Delete workers", "Delete workers"),
        (
            Case { group: Some("{status: CREATE_FAILED, issues: [NodeCreationFailure]}"), ..serving },
            "Delete workers",
            "Delete workers",
        ),
        (serving, "CreateFailed", "CreateFailed"),
        (Case { memory: found, ..empty }, "CreateFailed", "CreateFailed"),
        (Case { spec: replaces, ..serving }, "Create workers", "WaitingForWindow"),
        (
            Case {
                spec: "{replacementPolicy: CreateBeforeDelete, forProvider: {tags: {a: b}}}",
                memory: found,
                ..serving
            },
            "Tag workers",
            "Tag workers",
        ),
        (Case { memory: requested, ..serving }, "Delete workers", "WaitingForWindow"),
        (Case { memory: requested, unknown: &[Field::Labels], ..serving }, "CreateFailed", "CreateFailed"),
    ]);
}
