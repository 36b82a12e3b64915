//! What becomes of each pod of a batch, and why one does not leave.

use jiff::Timestamp;

use crate::model::workload::{Budget, Node, Pod, PodKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It goes with its node.
    Stays,
    Evict,
    /// It is critical, so the others go first.
    EvictLast,
    Terminating,
    /// Only its owner can make it leave.
    Blocks(String),
}

/// No kubelet will say that a terminating pod of a dead node has ended.
pub fn is_awaited(pod: &Pod, node: &Node) -> bool {
    pod.must_move() && (node.is_ready || !pod.is_terminating)
}

pub fn fate(pod: &Pod, node: &Node, now: Timestamp) -> Fate {
    let listed = node.batch().and_then(|batch| batch.pods.as_ref());
    match pod.protected.filter(|(_, until)| *until > now) {
        _ if !is_awaited(pod, node) => Fate::Stays,
        _ if pod.is_terminating => Fate::Terminating,
        Some((key, _)) => Fate::Blocks(format!("it is marked {key}")),
        None if pod.kind == PodKind::Bare => Fate::Blocks("it has no controller to start it again: delete it".into()),
        // Evicting it would bring it back again, for ever.
        None if listed.is_some_and(|listed| listed.iter().all(|uid| uid != pod.short_uid())) => Fate::Blocks(format!(
            "it started on {} after that was closed, so it tolerates the drain or names the node",
            node.name
        )),
        None if pod.is_critical => Fate::EvictLast,
        None => Fate::Evict,
    }
}

/// Why the budgets of its namespace allow no eviction of the pod now.
pub fn budget_objection(pod: &Pod, budgets: &[Budget]) -> Option<String> {
    let covering: Vec<&Budget> = budgets.iter().filter(|budget| budget.covers(pod)).collect();
    let names = super::some_of(covering.iter().map(|budget| format!("{}/{}", pod.namespace, budget.name)));
    match covering[..] {
        [] => None,
        [only] => (only.allowed <= 0).then(|| format!("budget {names} allows 0")),
        _ => Some(format!("it is under the budgets {names}, and Kubernetes evicts no pod that is under two")),
    }
}

#[cfg(test)]
mod tests {
    use kube::core::Selector;

    use super::*;
    use crate::model::mark::{Batch, Role};

    #[test]
    fn each_pod_has_one_fate() {
        let now = Timestamp::UNIX_EPOCH;
        let mut mark = Node::default().mark_as(Role::Leaving, now);
        mark.batch = Some(Batch { pods: Some(vec!["listed".into()]), ..Batch::default() });
        let node = Node { is_ready: true, mark: Some(mark), ..Node::default() };
        let dead = Node { is_ready: false, ..node.clone() };
        let pod = || Pod { uid: "listed".into(), kind: PodKind::Task, ..Pod::default() };
        let protected = |until| Pod { protected: Some(("key", until)), ..pod() };
        let table = [
            (pod(), &node, "Evict"),
            (pod(), &dead, "Evict"),
            (Pod { is_critical: true, ..pod() }, &node, "EvictLast"),
            (Pod { kind: PodKind::Daemon, uid: "new".into(), ..protected(Timestamp::MAX) }, &node, "Stays"),
            (Pod { kind: PodKind::Static, ..pod() }, &node, "Stays"),
            (Pod { is_terminating: true, ..pod() }, &node, "Terminating"),
            (Pod { is_terminating: true, ..pod() }, &dead, "Stays"),
            (protected(now), &node, "Evict"),
            (protected(Timestamp::MAX), &node, "Blocks(\"it is marked key"),
            (Pod { kind: PodKind::Bare, ..pod() }, &node, "Blocks(\"it has no controller"),
            (Pod { uid: "new".into(), ..pod() }, &node, "Blocks(\"it started on"),
        ];
        for (pod, node, expected) in table {
            let found = format!("{:?}", fate(&pod, node, now));
            assert!(found == expected || (expected.contains('(') && found.starts_with(expected)), "{pod:?}: {found}");
        }
    }

    #[test]
    fn budgets_object_when_one_allows_nothing_or_two_cover_the_pod() {
        let pod = Pod { namespace: "db".into(), labels: [("app".into(), "pg".into())].into(), ..Pod::default() };
        let budget = |name: &'static str, allowed| Budget {
            name: name.into(),
            selector: Selector::from_iter([("app", name)]),
            allowed,
        };
        let all = Budget { name: "all".into(), selector: Selector::default(), allowed: 5 };
        assert_eq!(budget_objection(&pod, &[budget("pg", 1), budget("web", 0)]), None);
        assert_eq!(budget_objection(&pod, &[budget("pg", 0)]).unwrap(), "budget db/pg allows 0");
        assert!(budget_objection(&pod, &[budget("pg", 1), all]).unwrap().contains("db/pg, db/all"));
    }
}
