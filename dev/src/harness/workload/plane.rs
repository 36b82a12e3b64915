//! A control plane that schedules pods and honours budgets, and that takes EKS's tokens.

use std::{fs, sync::Arc};

use anyhow::{Context, Result};
use axum::{Router, body::Bytes, extract::State, http::header::CONTENT_TYPE, response::IntoResponse};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::{
    background::Server,
    harness::{ControlPlane, Process, Scratch, kube::kubeconfig, poll},
    json::{Doc, Lenient},
    repository,
    sim::{CLUSTER, Sim},
};

/// The node lifecycle controller is left out, so that nodes need no heartbeats.
const CONTROLLERS: &str = "deployment,replicaset,daemonset,statefulset,disruption,garbagecollector";
/// Controllers come before what they control.
const CLEARED: &str = "Deployment StatefulSet DaemonSet ReplicaSet PodDisruptionBudget VolumeAttachment Node Pod";

type Reviewer = Arc<Mutex<Option<Sim>>>;

/// It takes seconds to start, so one can serve several simulators in turn.
pub struct WorkloadPlane {
    _clients: [Process; 2],
    pub control: ControlPlane,
    reviewer: Reviewer,
    _webhook: (Server, Scratch),
}

impl WorkloadPlane {
    pub fn start() -> Result<Self> {
        let (reviewer, scratch) = (Reviewer::default(), Scratch::new()?);
        let server = Server::start(Router::new().fallback(review).with_state(reviewer.clone()))?;
        let webhook = scratch.write("webhook", kubeconfig(json!({"server": server.url}), json!({}), "default"))?;
        let control = ControlPlane::start_with(&format!(
            "--authentication-token-webhook-config-file {} --authentication-token-webhook-version v1
             --authentication-token-webhook-cache-ttl 1s --disable-admission-plugins ServiceAccount,TaintNodesByCondition",
            webhook.display()
        ))?;
        let clients = [
            control.spawn_client("kube-scheduler", "")?,
            control.spawn_client(
                "kube-controller-manager",
                &format!("--controllers={CONTROLLERS} --flex-volume-plugin-dir volumes"),
            )?,
        ];
        Ok(Self { _clients: clients, control, reviewer, _webhook: (server, scratch) })
    }

    /// Empties the cluster, gives it the shipped ClusterRole, and has `aws` review its tokens.
    pub(super) fn serve_for(&self, aws: &Sim) -> Result<()> {
        *self.reviewer.lock() = Some(aws.clone());
        let kube = self.control.admin();
        for document in fs::read_to_string(repository().join("deploy/workload/rbac.yaml"))?.documents() {
            kube.apply(&document)?;
        }
        let clear = || -> Result<bool> {
            for kind in CLEARED.split(' ') {
                kube.request("DELETE", &format!("{}?gracePeriodSeconds=0", kube.collection(kind)?), None)?;
            }
            let left = kube.list("Pod")?;
            for pod in &left {
                _ = kube.patch(
                    &format!("Pod/{}", pod["metadata"]["name"].text()),
                    &json!({"metadata": {"finalizers": null}}),
                );
            }
            Ok(left.is_empty())
        };
        poll(|| clear().map(|is_empty| is_empty.then_some(())).transpose())
            .context("the cluster could not be emptied")?
    }
}

async fn review(State(reviewer): State<Reviewer>, body: Bytes) -> impl IntoResponse {
    let request: Value = serde_json::from_slice(&body).unwrap_or_default();
    let verdict = reviewer.lock().as_ref().map(|aws| aws.review_token(CLUSTER, request["spec"]["token"].text()));
    let status = match verdict {
        Some(Ok((principal, groups))) => {
            json!({"authenticated": true, "user": {"username": principal, "groups": groups}})
        }
        _ => json!({"authenticated": false}),
    };
    let reply = json!({"apiVersion": "authentication.k8s.io/v1", "kind": "TokenReview", "status": status});
    ([(CONTENT_TYPE, "application/json")], reply.to_string())
}
