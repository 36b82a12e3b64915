//! The cluster that node groups serve: a real API server, scheduler and controller manager, and stand-ins for the
//! kubelets of the simulator's instances.
//!
//! It serves as the simulator's cluster `prod`. Its API server asks the simulator about each token, and Paddock has
//! only the ClusterRole of `deploy/workload`. No container runs. The stand-ins record each pod that went with its node.

mod autoscaler;
mod kubelets;
mod plane;
mod worker;

use std::sync::Arc;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use serde_json::{Value, json};

pub use self::{autoscaler::Autoscaler, kubelets::Flaw, plane::WorkloadPlane};
use self::{kubelets::Record, worker::Worker};
use super::{Kube, Proxy, Relay, poll};
use crate::{
    json::{Doc, Lenient},
    sim::{CLUSTER, Sim},
};

pub const GROUP_LABEL: &str = "eks.amazonaws.com/nodegroup";

/// A plane that serves as the simulator's cluster [`CLUSTER`]. Its methods panic if the API server refuses.
pub struct WorkloadCluster {
    /// An administrator, in the namespace `default`.
    pub kube: Kube,
    /// The way in that DescribeCluster gives, behind TLS.
    pub proxy: Proxy,
    pub plane: Arc<WorkloadPlane>,
    record: Arc<Mutex<Record>>,
    aws: Sim,
    _kubelets: Worker,
    _relay: Relay,
}

impl WorkloadCluster {
    /// The simulator's own user gets the access entry that `deploy/workload` asks for.
    pub fn attach(plane: Arc<WorkloadPlane>, aws: &Sim) -> Result<Self> {
        plane.serve_for(aws)?;
        let proxy = Proxy::start(&plane.control.anonymous_kubeconfig()?)?;
        let (relay, certificate) = Relay::tls(proxy.url())?;
        set_endpoint(aws, (format!("https://{}", relay.address), BASE64_STANDARD.encode(certificate)));
        aws.set_access_entry(CLUSTER, &aws.user(), Some(&["paddock"]));
        let (kube, record) = (plane.control.admin(), Arc::default());
        let kubelets = kubelets::start(kube.clone(), aws.clone(), Arc::clone(&record));
        Ok(Self { kube, proxy, plane, record, aws: aws.clone(), _kubelets: kubelets, _relay: relay })
    }

    /// DescribeCluster gives the API server itself from now on.
    pub fn bypass_proxy(&self) {
        set_endpoint(&self.aws, self.plane.control.endpoint());
    }

    #[track_caller]
    pub fn apply(&self, documents: impl Doc) {
        documents.documents().iter().for_each(|document| drop(self.kube.apply(document).unwrap()));
    }

    /// A Deployment whose pods have the label `app: <name>`. `pod` is merged into their template.
    pub fn deployment(name: &str, replicas: usize, pod: impl Doc) -> Value {
        let containers = json!([{"name": "main", "image": "none"}]);
        let mut template = json!({"metadata": {"labels": {"app": name}}, "spec": {"containers": containers}});
        crate::json::merge(&mut template, &pod.value());
        let spec = json!({"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template});
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec})
    }

    pub fn budget(name: &str, app: &str, min_available: usize) -> Value {
        let spec = json!({"minAvailable": min_available, "selector": {"matchLabels": {"app": app}}});
        json!({"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": name}, "spec": spec})
    }

    /// Waits until so many of the app's pods are ready, and starts [`Self::fewest_ready`] from there.
    pub fn wait_ready(&self, app: &str, pods: usize) -> Result<()> {
        let reached = poll(|| self.record.lock().start_counting(app, pods));
        reached.with_context(|| format!("{app} did not get {pods} ready pods"))
    }

    /// The fewest ready pods that the app has had, by every event of a watch.
    pub fn fewest_ready(&self, app: &str) -> usize {
        self.record.lock().fewest.get(app).copied().unwrap_or(0)
    }

    /// The pods that were still on a node when its instance went. DaemonSets' do not count.
    pub fn lost_pods(&self) -> Vec<String> {
        self.wait_for_nodes();
        self.record.lock().lost.clone()
    }

    /// Waits until the kubelets have caught up with the simulator's instances as they are now.
    pub fn wait_for_nodes(&self) {
        let rounds = self.record.lock().rounds;
        poll(|| (self.record.lock().rounds > rounds + 1).then_some(())).expect("the kubelets have stopped");
    }

    /// The nodes whose label names this group.
    #[track_caller]
    pub fn nodes(&self, group: &str) -> Vec<Value> {
        let mut nodes = self.kube.list("Node").unwrap();
        nodes.retain(|node| node["metadata"]["labels"][GROUP_LABEL] == group);
        nodes
    }

    /// The names of the nodes that the app's pods are on, one for each pod.
    #[track_caller]
    pub fn hosts(&self, app: &str) -> Vec<String> {
        let pods = self.kube.list("Pod").unwrap();
        let own = pods.iter().filter(|pod| pod["metadata"]["labels"]["app"] == app);
        own.map(|pod| pod["spec"]["nodeName"].text().to_owned()).collect()
    }

    /// Gives a flaw to the instances of every group whose description passes the test, from now on.
    pub fn add_flaw(&self, flaw: Flaw, test: impl Fn(&Value) -> bool + Send + 'static) {
        self.record.lock().flaws.push((flaw, Box::new(test)));
    }

    pub fn clear_flaws(&self) {
        self.record.lock().flaws.clear();
    }

    /// The node's kubelet stops answering, while its instance stays in service.
    pub fn kill_node(&self, name: &str) {
        self.record.lock().dead.insert(name.into());
        self.wait_for_nodes();
    }
}

fn set_endpoint(aws: &Sim, (url, certificate): (String, String)) {
    aws.patch_cluster(CLUSTER, json!({"endpoint": url, "certificateAuthority": {"data": certificate}}));
}
