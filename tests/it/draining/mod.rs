//! Drains, against the real Eviction API and under the shipped ClusterRole alone.

mod access;
mod autoscaling;
mod awkward_pods;
mod aws_trouble;
mod deleting;
mod freezing;
mod planning;
mod replacing;
mod rolling_back;
mod shrinking;
mod soaking;
mod staging;
mod upgrading;

use crate::support::*;

const OLD: &str = "prod:workers";
const REPLACE: &str = "{replacementPolicy: CreateBeforeDelete, forProvider: {instanceTypes: [m7i.large]}}";
const UNDO: &str = "forProvider: {instanceTypes: [m5.large]}";
const BLUE_GREEN: &str = "{upgrade: {strategy: BlueGreen}, forProvider: {version: '1.32'}}";
const UPGRADE: &str = "forProvider: {version: '1.33'}";
const RETRY: &str = "paddock.dev/reconcile-requested-at";
const SKIP: &str = "paddock.dev/skip-drain";

/// `spec` with this `drain`.
fn with_drain(drain: &str, spec: &str) -> Value {
    let mut spec = spec.value();
    spec["drain"] = drain.value();
    spec
}

fn successor(object: &Value) -> &str {
    object["status"]["successor"]["name"].text()
}

fn name(node: &Value) -> &str {
    node["metadata"]["name"].text()
}

fn is_tainted(node: &Value) -> bool {
    node["spec"]["taints"].items().iter().any(|taint| taint["key"] == "paddock.dev/draining")
}

impl World {
    /// Waits until the message of the reason has these words.
    #[track_caller]
    fn wait_words(&self, wanted: &str, words: &str) -> Value {
        self.wait_says(WORKERS, wanted, words)
    }

    /// Waits until a budget that allows nothing holds the drain up.
    #[track_caller]
    fn wait_held(&self) -> Value {
        self.wait_for(WORKERS, |it| is_current(it) && message(it).contains("budget default/web allows 0"))
    }

    /// The pods of `web`, which has no budget, have moved to the successor of a replacement.
    #[track_caller]
    fn soaking(&self) -> Value {
        self.serving("drain: {batch: 100%, soak: 1h}").kube.delete("PodDisruptionBudget/web").unwrap();
        self.edit(WORKERS, REPLACE);
        self.wait_reason(WORKERS, "Soaking")
    }

    fn make_unready(&self, pod: &Value) {
        let status = "conditions: [{type: Ready, status: 'False'}]".value();
        self.cluster().kube.patch_status(&format!("Pod/{}", name(pod)), &status).unwrap();
    }

    /// Every pod of `web` is on a node of this group.
    #[track_caller]
    fn assert_on(&self, group: &str) {
        let nodes = self.cluster().nodes(group.trim_start_matches("prod:"));
        let hosts = self.cluster().hosts(WEB);
        assert!(hosts.len() == 8 && hosts.iter().all(|host| nodes.iter().any(|node| name(node) == host)), "{hosts:?}");
    }

    /// The one group that is left, which is not the first.
    #[track_caller]
    fn assert_replaced(&self) -> String {
        let groups = self.aws.groups();
        assert!(groups.len() == 1 && groups[0] != OLD, "{groups:?}");
        groups[0].clone()
    }
}
