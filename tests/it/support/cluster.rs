//! The cluster that a world's groups serve, for the tests that need pods.
//!
//! ```ignore
//! let w = World::start();
//! let cluster = w.serving("drain: {}"); // four nodes, and eight pods under a budget of seven
//! w.edit("workers", "forProvider: {scalingConfig: {minSize: 1, maxSize: 2}}");
//! w.wait_synced("workers");
//! w.assert_gentle(); // no pod went with its node, seven were always ready, and no mark is left
//! ```
//!
//! The cluster's `add_flaw` and `kill_node` make nodes misbehave. `Autoscaler` stands in for cluster-autoscaler.
//! Tests take turns at a few such clusters.

use std::sync::Arc;

use super::pool::Pool;
use super::{Doc, GROUP_LABEL, Lenient, Value, Verdict, WorkloadCluster, WorkloadPlane, World, merge};

static IDLE: Pool<WorkloadPlane> = Pool::new();

pub const WORKERS: &str = "workers";
pub const WEB: &str = "web";

impl World {
    /// It is attached at the first call, which must come before the controller describes the cluster.
    pub fn cluster(&self) -> &WorkloadCluster {
        self.cluster.get_or_init(|| {
            let idle = IDLE.take();
            WorkloadCluster::attach(idle.unwrap_or_else(|| Arc::new(WorkloadPlane::start().unwrap())), &self.aws)
                .unwrap()
        })
    }

    pub(super) fn give_back_cluster(&mut self) {
        let plane = self.cluster.take().map(|cluster| {
            cluster.proxy.hook(|_, _| Verdict::Proceed);
            cluster.plane.clone()
        });
        IDLE.give_back(plane);
    }

    /// The settled group `workers` with four nodes, and on them eight pods of `web` under a budget of seven.
    #[track_caller]
    pub fn serving(&self, spec: impl Doc) -> &WorkloadCluster {
        let mut whole = "forProvider: {instanceTypes: [m5.large], scalingConfig: {minSize: 4, maxSize: 6}}".value();
        merge(&mut whole, &spec.value());
        let cluster = self.cluster();
        self.settled(WORKERS, whole);
        cluster.wait_for_nodes();
        self.deploy(WEB, 8, "");
        self.set_budget(WEB, 7);
        cluster
    }

    /// Waits until the pods are ready.
    #[track_caller]
    pub fn deploy(&self, app: &str, replicas: usize, pod: impl Doc) {
        self.cluster().apply(WorkloadCluster::deployment(app, replicas, pod));
        self.cluster().wait_ready(app, replicas).unwrap();
    }

    /// Waits until the controller manager has taken it in.
    #[track_caller]
    pub fn set_budget(&self, app: &str, min_available: usize) {
        self.cluster().apply(WorkloadCluster::budget(app, app, min_available));
        let budget = || self.cluster().kube.get(&format!("PodDisruptionBudget/{app}")).unwrap().unwrap();
        self.wait_until("the budget", || budget()["status"]["desiredHealthy"] == min_available);
    }

    /// Each taint, cordon, label or annotation that a drain can put on a node, as `node: mark`.
    pub fn marks(&self) -> Vec<String> {
        self.cluster().wait_for_nodes();
        let of = |node: &Value| {
            let (metadata, spec) = (&node["metadata"], &node["spec"]);
            let keys = metadata["labels"].keys().into_iter().chain(metadata["annotations"].keys());
            let keys = keys.chain(spec["taints"].items().iter().map(|taint| taint["key"].text()));
            let keys =
                keys.filter(|key| ["paddock", "scale-down", "exclude-from"].iter().any(|word| key.contains(word)));
            let marks = keys.chain((spec["unschedulable"] == true).then_some("cordon"));
            marks.map(|mark| format!("{}: {mark}", metadata["name"].text())).collect::<Vec<_>>()
        };
        self.cluster().kube.list("Node").unwrap().iter().flat_map(of).collect()
    }

    /// No node has a mark, and no tag says that a drain is under way.
    #[track_caller]
    pub fn assert_no_marks(&self) {
        assert_eq!(self.marks(), [""; 0]);
        for group in self.aws.groups().iter().filter(|group| self.aws.size(group).is_some()) {
            let tag = self.aws.scaling_group_tags(group).remove("paddock.dev/drain");
            assert!(!tag.as_ref().is_some_and(|(value, _)| value.contains("drain=")), "{group} has {tag:?}");
        }
    }

    /// No pod went with its node, the budget of `web` held, and nothing of the drain is left.
    #[track_caller]
    pub fn assert_gentle(&self) {
        assert_eq!(self.cluster().lost_pods(), [""; 0]);
        let fewest = self.cluster().fewest_ready(WEB);
        assert!(fewest >= 7, "only {fewest} pods were ready");
        self.assert_no_marks();
    }

    pub fn evictions(&self) -> usize {
        self.cluster().proxy.requests().iter().filter(|it| it.is_about("eviction") && it.status == Some(201)).count()
    }

    pub(super) fn cluster_report(&self) -> String {
        let Some(cluster) = self.cluster.get() else { return String::new() };
        let mut lines = vec!["--- nodes and pods".to_owned()];
        for node in cluster.kube.list("Node").unwrap_or_default() {
            let metadata = &node["metadata"];
            lines.push(format!(
                "{} {} {} {}",
                metadata["name"], metadata["labels"][GROUP_LABEL], node["spec"], metadata["annotations"]
            ));
        }
        for pod in cluster.kube.list("Pod").unwrap_or_default() {
            let (metadata, ready) = (&pod["metadata"], &pod["status"]["conditions"][0]);
            lines.push(format!(
                "{} {} {} {ready}",
                metadata["name"], pod["spec"]["nodeName"], metadata["deletionTimestamp"]
            ));
        }
        lines.join("\n") + "\n"
    }
}
