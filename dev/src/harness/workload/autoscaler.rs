//! A stand-in for cluster-autoscaler, with the rules of it that bear on a drain.
//!
//! It grows the oldest group that would take a pod that cannot be scheduled. It judges that by a Ready node of the group
//! that is not cordoned, else by its copy of one, else by the group's settings. It removes nodes that stay empty.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde_json::Value;

use super::{WorkloadCluster, kubelets::taints, worker::Worker};
use crate::{
    harness::{Kube, poll},
    json::Lenient,
    sim::Sim,
};

const SCAN: Duration = Duration::from_millis(100);
const PIN: &str = "cluster-autoscaler.kubernetes.io/scale-down-disabled";

pub struct Autoscaler {
    state: Arc<Mutex<State>>,
    _worker: Worker,
}

#[derive(Default)]
struct State {
    /// The taints of a node of each group.
    copies: HashMap<String, Vec<Value>>,
    empty_since: HashMap<String, Instant>,
    /// A pod makes it grow once.
    served: Vec<Value>,
    deeds: Vec<String>,
    scans: usize,
}

impl Autoscaler {
    /// A node goes once it has been empty for `unneeded`.
    pub fn start(cluster: &WorkloadCluster, unneeded: Duration) -> Self {
        let (kube, aws, state) = (cluster.kube.clone(), cluster.aws.clone(), Arc::<Mutex<State>>::default());
        let shared = state.clone();
        Self { state, _worker: Worker::every(SCAN, move || shared.lock().scan(&kube, &aws, unneeded)) }
    }

    /// It forgets all that it has seen.
    pub fn restart(&self) {
        let state = &mut *self.state.lock();
        *state = State { deeds: std::mem::take(&mut state.deeds), scans: state.scans, ..State::default() };
    }

    /// Such as `grew prod:workers` and `shrank prod:workers`, in order.
    pub fn deeds(&self) -> Vec<String> {
        self.state.lock().deeds.clone()
    }

    /// Waits for as many scans as fit into this time, however slow the machine.
    pub fn wait_scans(&self, time: Duration) {
        let goal = self.state.lock().scans + time.div_duration_f32(SCAN) as usize;
        poll(|| (self.state.lock().scans > goal).then_some(())).expect("the autoscaler has stopped");
    }
}

impl State {
    fn scan(&mut self, kube: &Kube, aws: &Sim, unneeded: Duration) {
        let (Ok(nodes), Ok(pods)) = (kube.list("Node"), kube.list("Pod")) else { return };
        let machines = aws.machines(crate::sim::CLUSTER);
        let mut groups: Vec<(String, Value)> =
            aws.groups().into_iter().filter_map(|id| Some((id.clone(), aws.find_group(&id)?))).collect();
        groups.sort_by(|(_, a), (_, b)| {
            a["createdAt"].as_f64().unwrap_or(0.0).total_cmp(&b["createdAt"].as_f64().unwrap_or(0.0))
        });
        for (id, group) in &groups {
            let own = machines.iter().filter(|machine| machine.group["nodegroupArn"] == group["nodegroupArn"]);
            let own = own.filter_map(|it| {
                Some((&it.id, nodes.iter().find(|node| node["spec"]["providerID"].text().ends_with(&it.id))?))
            });
            let own: Vec<(&String, &Value)> = own.collect();
            let is_model = |node: &Value| {
                node["status"]["conditions"][0]["status"] == "True" && node["spec"]["unschedulable"] != true
            };
            if let Some((_, node)) = own.iter().find(|(_, node)| is_model(node)) {
                self.copies.insert(id.clone(), node["spec"]["taints"].items().to_vec());
            }
            self.grow(aws, id, group, &pods);
            for (instance, node) in own {
                let is_used = |pod: &Value| {
                    pod["spec"]["nodeName"] == node["metadata"]["name"]
                        && pod["metadata"]["ownerReferences"][0]["kind"] != "DaemonSet"
                };
                if pods.iter().any(is_used) || node["metadata"]["annotations"][PIN] == "true" {
                    self.empty_since.remove(instance);
                } else if self.empty_since.entry(instance.clone()).or_insert_with(Instant::now).elapsed() > unneeded
                    && aws.terminate(instance, true)
                {
                    self.deeds.push(format!("shrank {id}"));
                }
            }
        }
        self.scans += 1;
    }

    fn grow(&mut self, aws: &Sim, id: &str, group: &Value, pods: &[Value]) {
        let taints = self.copies.get(id).cloned().unwrap_or_else(|| taints(group));
        let is_waiting = |pod: &&Value| {
            let tolerations = pod["spec"]["tolerations"].items();
            let tolerates =
                |taint: &Value| tolerations.iter().any(|it| it["key"].is_null() || it["key"] == taint["key"]);
            pod["status"]["conditions"][0]["reason"] == "Unschedulable"
                && taints.iter().all(tolerates)
                && !self.served.contains(&pod["metadata"]["uid"])
        };
        let size = aws.size(id).filter(|size| Some(*size) < group["scalingConfig"]["maxSize"].as_i64());
        if let Some((pod, size)) =
            pods.iter().find(is_waiting).zip(size).filter(|_| !group["status"].text().starts_with("DELET"))
        {
            aws.autoscale(id, size + 1);
            self.served.push(pod["metadata"]["uid"].clone());
            self.deeds.push(format!("grew {id}"));
        }
    }
}
