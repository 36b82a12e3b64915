//! One stand-in for all kubelets: a Node for each instance in service, and pods that start and stop when told.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use futures::{StreamExt, future::AbortHandle};
use k8s_openapi::api::core::v1::Pod;
use kube::{
    Api,
    api::{ApiResource, DynamicObject},
    runtime::{
        WatchStreamExt,
        watcher::{self, Event},
    },
};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{GROUP_LABEL, worker::Worker};
use crate::{
    block_on,
    harness::Kube,
    json::{Lenient, merge},
    sim::{CLUSTER, Machine, Sim},
};

const ROUND: Duration = Duration::from_millis(25);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    NeverJoins,
    PodsNeverReady,
    /// Custom user data has left the group's label off.
    Unlabelled,
}

type Test = Box<dyn Fn(&Value) -> bool + Send>;

#[derive(Default)]
pub(super) struct Record {
    pub flaws: Vec<(Flaw, Test)>,
    pub dead: HashSet<String>,
    pub lost: Vec<String>,
    /// By app.
    pub fewest: HashMap<String, usize>,
    pub rounds: u64,
    ready: HashMap<String, usize>,
    /// By UID.
    pods: HashMap<String, Seen>,
}

#[derive(Clone)]
struct Seen {
    path: String,
    app: String,
    node: String,
    containers: Vec<String>,
    is_running: bool,
    is_ready: bool,
    is_terminating: bool,
    /// The kubelet has acted on this version.
    is_handled: bool,
}

impl Record {
    pub fn start_counting(&mut self, app: &str, pods: usize) -> Option<()> {
        (self.ready.get(app).copied().unwrap_or(0) == pods).then(|| _ = self.fewest.insert(app.into(), pods))
    }

    fn has(&self, flaw: Flaw, machine: &Machine) -> bool {
        self.flaws.iter().any(|(it, test)| *it == flaw && test(&machine.group))
    }

    fn see(&mut self, pod: DynamicObject, exists: bool) {
        let (metadata, status) = (pod.metadata, &pod.data["status"]);
        let seen = Seen {
            path: format!(
                "/api/v1/namespaces/{}/pods/{}",
                metadata.namespace.unwrap_or_default(),
                metadata.name.unwrap_or_default()
            ),
            app: metadata.labels.and_then(|mut labels| labels.remove("app")).unwrap_or_default(),
            node: pod.data["spec"]["nodeName"].text().into(),
            containers: containers(&pod.data),
            is_running: status["phase"] != "Pending",
            is_ready: status["conditions"].items().iter().any(|it| it["type"] == "Ready" && it["status"] == "True"),
            is_terminating: metadata.deletion_timestamp.is_some(),
            is_handled: false,
        };
        let (uid, app) = (metadata.uid.unwrap_or_default(), seen.app.clone());
        let serves = |seen: &Seen| usize::from(seen.is_ready && !seen.is_terminating);
        let now = if exists { serves(&seen) } else { 0 };
        let before = if exists { self.pods.insert(uid, seen) } else { self.pods.remove(&uid) };
        let ready = self.ready.entry(app.clone()).or_default();
        *ready = (*ready + now).saturating_sub(before.as_ref().map_or(0, serves));
        self.fewest.entry(app).and_modify(|fewest| *fewest = (*fewest).min(*ready));
    }
}

struct Kubelets {
    kube: Kube,
    aws: Sim,
    record: Arc<Mutex<Record>>,
    /// By node.
    joined: BTreeMap<String, Machine>,
    unanswering: HashSet<String>,
    watch: AbortHandle,
}

pub(super) fn start(kube: Kube, aws: Sim, record: Arc<Mutex<Record>>) -> Worker {
    let (pods, seen) = (Api::<DynamicObject>::all_with(kube.client(), &ApiResource::erase::<Pod>(&())), record.clone());
    let events = watcher::watcher(pods, watcher::Config::default()).default_backoff().for_each(move |event| {
        match event {
            Ok(Event::Apply(pod) | Event::InitApply(pod)) => seen.lock().see(pod, true),
            Ok(Event::Delete(pod)) => seen.lock().see(pod, false),
            _ => {}
        }
        async {}
    });
    let (events, watch) = futures::future::abortable(events);
    block_on(async { drop(tokio::spawn(events)) });
    let mut kubelets = Kubelets { kube, aws, record, joined: BTreeMap::new(), unanswering: HashSet::new(), watch };
    Worker::every(ROUND, move || {
        kubelets.follow_instances();
        kubelets.run_pods();
        kubelets.record.lock().rounds += 1;
    })
}

impl Drop for Kubelets {
    fn drop(&mut self) {
        self.watch.abort();
    }
}

impl Kubelets {
    fn follow_instances(&mut self) {
        let machines: BTreeMap<String, Machine> =
            self.aws.machines(CLUSTER).into_iter().map(|it| (node_name(&it.id), it)).collect();
        for (name, _) in self.joined.extract_if(.., |name, _| !machines.contains_key(name)).collect::<Vec<_>>() {
            _ = self.kube.delete(&format!("Node/{name}"));
            self.end_pods(&name);
        }
        for (name, machine) in machines {
            let (joins, is_labelled) = {
                let record = self.record.lock();
                (!record.has(Flaw::NeverJoins, &machine), !record.has(Flaw::Unlabelled, &machine))
            };
            if joins && !self.joined.contains_key(&name) && self.register(&name, &machine, is_labelled) {
                self.joined.insert(name, machine);
            }
        }
        let dead = &self.record.lock().dead - &self.unanswering;
        for name in dead {
            _ = self.kube.patch_status(&format!("Node/{name}"), &ready(false));
            let taints =
                json!({"spec": {"taints": [{"key": "node.kubernetes.io/unreachable", "effect": "NoSchedule"}]}});
            _ = self.kube.patch(&format!("Node/{name}"), &taints);
            self.pods_of(&name).iter().for_each(|pod| self.set_status(&path(pod), &containers(pod), false));
            self.unanswering.insert(name);
        }
    }

    fn register(&self, name: &str, machine: &Machine, is_labelled: bool) -> bool {
        let mut labels = json!({"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "topology.kubernetes.io/zone": machine.zone});
        machine.group["labels"].entries().for_each(|(key, value)| labels[key] = value.clone());
        if is_labelled {
            labels[GROUP_LABEL] = machine.group["nodegroupName"].clone();
        }
        let room = json!({"cpu": "4", "memory": "16Gi", "pods": "110"});
        let mut status = ready(true);
        merge(&mut status, &json!({"capacity": room, "allocatable": room}));
        let spec =
            json!({"providerID": format!("aws:///{}/{}", machine.zone, machine.id), "taints": taints(&machine.group)});
        let node = json!({"metadata": {"name": name, "labels": labels}, "spec": spec, "status": status});
        self.kube.request("POST", "/api/v1/nodes", Some(&node)).is_ok()
    }

    /// From the API server, since the watch may be behind.
    fn pods_of(&self, node: &str) -> Vec<Value> {
        let list = self.kube.request("GET", &format!("/api/v1/pods?fieldSelector=spec.nodeName%3D{node}"), None);
        list.map(|list| list["items"].items().to_vec()).unwrap_or_default()
    }

    fn end_pods(&self, node: &str) {
        for pod in self.pods_of(node) {
            let metadata = &pod["metadata"];
            let had_ended = self.unanswering.contains(node) && !metadata["deletionTimestamp"].is_null();
            if metadata["ownerReferences"][0]["kind"] != "DaemonSet" && !had_ended {
                self.record.lock().lost.push(metadata["name"].text().into());
            }
            self.remove(&path(&pod), metadata["uid"].text());
        }
    }

    fn run_pods(&self) {
        let is_due = |(uid, pod): (&String, &mut Seen)| {
            let is_new = !pod.node.is_empty() && !std::mem::replace(&mut pod.is_handled, true);
            is_new.then(|| (uid.clone(), pod.clone()))
        };
        let due: Vec<_> = self.record.lock().pods.iter_mut().filter_map(is_due).collect();
        for (uid, pod) in due.into_iter().filter(|(_, pod)| !self.unanswering.contains(&pod.node)) {
            match self.joined.get(&pod.node) {
                Some(_) if pod.is_terminating => self.remove(&pod.path, &uid),
                Some(machine) if !pod.is_running => {
                    let is_ready = !self.record.lock().has(Flaw::PodsNeverReady, machine);
                    self.set_status(&pod.path, &pod.containers, is_ready);
                }
                // It was bound just as its node went.
                None if pod.node.starts_with("ip-") => self.remove(&pod.path, &uid),
                _ => {}
            }
        }
    }

    fn set_status(&self, path: &str, containers: &[String], is_ready: bool) {
        let mut status = ready(is_ready);
        status["phase"] = "Running".into();
        // kubectl's READY column counts these, not the condition.
        let running = |name| json!({"name": name, "ready": is_ready, "state": {"running": {}}});
        status["containerStatuses"] = containers.iter().map(running).collect();
        _ = self.kube.request("PATCH", &format!("{path}/status"), Some(&json!({"status": status})));
    }

    fn remove(&self, path: &str, uid: &str) {
        _ = self.kube.request("DELETE", path, Some(&json!({"gracePeriodSeconds": 0, "preconditions": {"uid": uid}})));
    }
}

fn ready(is_ready: bool) -> Value {
    let now = format!("{:.0}", jiff::Timestamp::now());
    json!({"conditions": [{"type": "Ready", "status": if is_ready { "True" } else { "False" }, "lastTransitionTime": now}]})
}

fn path(pod: &Value) -> String {
    format!("/api/v1/namespaces/{}/pods/{}", pod["metadata"]["namespace"].text(), pod["metadata"]["name"].text())
}

fn containers(pod: &Value) -> Vec<String> {
    pod["spec"]["containers"].items().iter().map(|it| it["name"].text().into()).collect()
}

/// EKS names a node after its address.
fn node_name(instance: &str) -> String {
    let number = u32::from_str_radix(&instance[instance.len() - 6..], 16).unwrap_or(0);
    let [_, a, b, c] = number.to_be_bytes();
    format!("ip-10-{a}-{b}-{c}")
}

/// A group's taints, as Kubernetes spells them.
pub(super) fn taints(group: &Value) -> Vec<Value> {
    let taint = |taint: &Value| {
        let effect = match taint["effect"].text() {
            "NO_EXECUTE" => "NoExecute",
            "PREFER_NO_SCHEDULE" => "PreferNoSchedule",
            _ => "NoSchedule",
        };
        json!({"key": taint["key"], "value": taint["value"], "effect": effect})
    };
    group["taints"].items().iter().map(taint).collect()
}
