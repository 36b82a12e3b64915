//! The Nodes of the run's own instances, through the cluster's Kubernetes API.

use anyhow::{Context, Result, bail, ensure};
use kube::{
    Client, Config,
    config::{KubeConfigOptions, Kubeconfig},
};
use serde_json::{Value, json};

use super::{aws::escaped, group::Group, target::Target};
use crate::{
    harness::{kubeconfig, workload::GROUP_LABEL},
    json::Lenient,
};

/// The taint that the controller puts on a node that it drains.
pub const DRAIN_TAINT: &str = "paddock.dev/draining";

pub fn has_taint(node: &Value, key: &str) -> bool {
    node["spec"]["taints"].items().iter().any(|taint| taint["key"] == key)
}

impl Target {
    /// Signs in as the controller does, so no kubeconfig is read.
    fn kubernetes(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Value> {
        let certificate = &self.cluster["certificateAuthority"]["data"];
        let server = json!({"server": self.cluster["endpoint"], "certificate-authority-data": certificate});
        let user = json!({"token": self.aws.cluster_token(&self.inputs.cluster)?});
        let kubeconfig: Kubeconfig = serde_json::from_str(&kubeconfig(server, user, "default"))?;
        let content_type = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        let request = http::Request::builder().method(method).uri(path).header("content-type", content_type);
        let request = request.body(body.map(Value::to_string).unwrap_or_default().into_bytes())?;
        let is_simulated = self.aws.is_simulated;
        self.aws.within_limits(async move {
            let mut config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await?;
            config.proxy_url.take_if(|_| is_simulated);
            Ok(Client::try_from(config)?.request(request).await?)
        })
    }

    /// Finds out before anything is paid for that the drain would stall. The review stores nothing.
    pub fn check_access(&self) -> Result<()> {
        let review = json!({"spec": {"resourceAttributes": {"verb": "patch", "resource": "nodes"}}});
        let reply = self.kubernetes("POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", Some(&review));
        let advice = "the drain needs access to the cluster's nodes: see \"Give Paddock access\" in docs/draining.md";
        ensure!(reply.context(advice)?["status"]["allowed"] == true, advice);
        Ok(())
    }

    /// Deleting the run's groups may take their role's access away, and with it that of any other node with the role.
    pub fn check_for_other_nodes(&self) -> Result<()> {
        let unmanaged = escaped(&format!("!{GROUP_LABEL},eks.amazonaws.com/compute-type!=fargate"));
        let nodes = self.kubernetes("GET", &format!("/api/v1/nodes?limit=1&labelSelector={unmanaged}"), None)?;
        let Some(node) = nodes["items"].items().first() else { return Ok(()) };
        bail!(
            "the node {} is in no managed group. If it has the role {}, this run may cut it off from the cluster. \
             Give a role that no such node has, and pass --role-is-unshared",
            node["metadata"]["name"].text(),
            self.inputs.role
        )
    }
}

impl Group<'_> {
    /// Waits until it has just so many instances, each with a Ready node, and gives those nodes.
    pub fn ready_nodes(&self, count: usize) -> Result<Vec<Value>> {
        let path = format!("/api/v1/nodes?labelSelector={}", escaped(&format!("{GROUP_LABEL}={}", self.name)));
        self.target.wait(&format!("{count} Ready nodes in {}", self.name), || {
            let instances = self.instances()?;
            let mut nodes = self.target.kubernetes("GET", &path, None)?["items"].items().to_vec();
            nodes.retain(|node| {
                let instance = node["spec"]["providerID"].text().rsplit('/').next().unwrap_or_default();
                instances.iter().any(|id| id == instance) && crate::status::is_true(node, "Ready")
            });
            Ok((instances.len() == count && nodes.len() == count).then_some(nodes))
        })
    }

    /// Taints one of its nodes as a drain would, and gives the node's name.
    pub fn taint_a_node(&self, count: usize) -> Result<String> {
        self.target.wait("a node to take a taint", || {
            let node = self.ready_nodes(count)?.pop().unwrap_or_default();
            let mut taints = node["spec"]["taints"].items().to_vec();
            taints.push(json!({"key": DRAIN_TAINT, "effect": "NoSchedule"}));
            let (name, version) = (node["metadata"]["name"].text(), &node["metadata"]["resourceVersion"]);
            let patch = json!({"metadata": {"resourceVersion": version}, "spec": {"taints": taints}});
            match self.target.kubernetes("PATCH", &format!("/api/v1/nodes/{}", escaped(name)), Some(&patch)) {
                Err(error) if matches!(error.downcast_ref(), Some(kube::Error::Api(it)) if it.code == 409) => Ok(None),
                result => result.map(|_| Some(name.to_owned())),
            }
        })
    }
}
