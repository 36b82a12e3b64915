//! Given the marks on the old group's nodes and what the cluster answers: what a replacement does next.

use paddock_dev::json::Doc;

use crate::engine::plan::tests::{Case, SETTLED, plan_with};
use crate::engine::plan::{Plan, WorkloadFacts, principal};
use crate::model::mark::{self, Flags, Role};
use crate::model::workload::{Node, Owner, Pod, PodKind, Readiness};

const LONG_AGO: &str = "2025-01-01T00:00:00Z";
const NOW: &str = "2026-01-01T00:00:00Z";
const BEGUN: &str = "drain: {tag: n=1 drain=forward}";
const OVERDUE: &str = "drain: {tag: n=1 drain=forward, clock: {of: forward batch=1, since: '2025-01-01T00:00:00Z'}}";
const LISTED: &str =
    "{number: 1, pods: [web], ready: [[{namespace: ns, kind: ReplicaSet, name: web}, 3]], volumes: true}";

/// The old group has one node, and so has its successor.
#[derive(Clone, Copy, Debug)]
struct Scene {
    drain: &'static str,
    memory: &'static str,
    /// Of the old node, which is tainted once the drain has begun.
    batch: &'static str,
    since: &'static str,
    has_pod: bool,
    attached: usize,
    ready: u32,
    successor_is_ready: bool,
    successor_is_marked: bool,
}

const EMPTIED: Scene = Scene {
    drain: "{}",
    memory: BEGUN,
    batch: LISTED,
    since: LONG_AGO,
    has_pod: false,
    attached: 0,
    ready: 3,
    successor_is_ready: true,
    successor_is_marked: true,
};

fn plan(scene: Scene) -> Plan {
    let node = |name: &str, role: Option<Role>, batch: &str| {
        let mut node = Node { name: name.into(), instance: name.into(), is_ready: true, ..Node::default() };
        let Some(role) = role else { return node };
        let batch = serde_json::from_value(batch.value()).ok().filter(|_| !batch.is_empty());
        node.flags = Flags { cordon: false, pin: true, exclusion: batch.is_some() };
        node.mark =
            Some(mark::Mark { role, since: scene.since.parse().unwrap(), set: node.flags, unpinned: None, batch });
        node.taints.extend((role == Role::Leaving).then(|| serde_json::json!({"key": mark::TAINT})));
        node
    };
    let is_begun = !scene.memory.is_empty();
    let old = node("workers-0", is_begun.then_some(Role::Leaving), scene.batch);
    let new = node("next-0", (is_begun && scene.successor_is_marked).then_some(Role::Kept), "");
    let owner = Owner { namespace: "ns".into(), kind: "ReplicaSet".into(), name: "web".into() };
    let pod =
        Pod { namespace: "ns".into(), uid: "web".into(), kind: PodKind::Replica(owner.clone()), ..Pod::default() };
    let cluster = WorkloadFacts {
        pods: [(old.name.clone(), Vec::from_iter(scene.has_pod.then_some(pod)))].into(),
        attachments: [(old.name.clone(), scene.attached)].into(),
        nodes: [old, Node { is_ready: scene.successor_is_ready, ..new }].map(|it| (it.name.clone(), vec![it])).into(),
        readiness: [(owner, Readiness { ready: scene.ready, existing: 3, wanted: Some(3) })].into(),
        budgets: [("ns".into(), Vec::new())].into(),
        ..WorkloadFacts::default()
    };
    let case = Case {
        spec: "{replacementPolicy: CreateBeforeDelete, forProvider: {capacityType: SPOT}}",
        successor: Some("capacityType: SPOT"),
        memory: scene.memory,
        counts: [(1, 1); 2],
        ..SETTLED
    };
    plan_with(case, &format!("drain: {}", scene.drain), cluster)
}

/// The step, the nodes that are written to, the evictions, and the reason.
fn outcome(plan: &Plan) -> String {
    let step = plan.step.iter().map(|step| format!("{:?}", step.write.action()));
    let evictions = plan.work.evictions.iter().map(|_| "evict".to_owned());
    let reason = principal(&plan.holds).map(|hold| hold.reason.to_string());
    step.chain(plan.work.patches.keys().cloned()).chain(evictions).chain(reason).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_state_of_a_drain_has_one_next_move() {
    let busy = Scene { has_pod: true, ..EMPTIED };
    let overdue = |drain| Scene { drain, memory: OVERDUE, ..busy };
    let batch = "{number: 1, pods: [web], forced: true}";
    let forced = Scene { drain: "{onTimeout: Force}", successor_is_marked: false, batch, ..busy };
    let table = [
        (Scene { memory: "", successor_is_ready: false, ..busy }, "Draining"),
        (Scene { memory: "", ..busy }, "DrainTag"),
        (Scene { batch: "", successor_is_marked: false, ..busy }, "next-0 Draining"),
        (Scene { batch: "", ..busy }, "workers-0 Draining"),
        (Scene { batch: "number: 1", since: NOW, ..busy }, "Draining"),
        (Scene { batch: "number: 1", ..busy }, "workers-0 Draining"),
        (busy, "evict Draining"),
        (Scene { batch: "{number: 1, pods: []}", ..busy }, "Draining"),
        (overdue("{}"), "evict DrainBlocked"),
        (overdue("{onTimeout: Force}"), "workers-0 evict Draining"),
        (overdue("{onTimeout: RollBack}"), "DrainTag Replacing"),
        (Scene { attached: 1, ..EMPTIED }, "Draining"),
        (Scene { ready: 2, ..EMPTIED }, "Draining"),
        (Scene { drain: "{soak: 1s}", ..EMPTIED }, "Soaking"),
        (EMPTIED, "next-0 Draining"),
        (Scene { successor_is_marked: false, ..EMPTIED }, "Delete"),
        (forced, "Delete evict"),
        (Scene { drain: "{}", ..forced }, "next-0 evict Draining"),
        (Scene { successor_is_marked: false, ..busy }, "next-0 evict Draining"),
    ];
    for (scene, expected) in table {
        assert_eq!(outcome(&plan(scene)), expected, "{scene:?}");
    }
}

/// Another hash would have a rejected image tried again when Paddock is upgraded.
#[test]
fn the_hash_of_a_rejected_target_never_changes() {
    let plan = plan(Scene { drain: "{onTimeout: RollBack}", memory: OVERDUE, has_pod: true, ..EMPTIED });
    let written = serde_json::json!(plan.step.unwrap().write);
    assert_eq!(written["DrainTag"]["tag"]["rejected"]["target"], "4e1b9e06ab36");
}
