//! One NodeGroup of the fleet: where it belongs, what its spec asks for, and what EKS runs for it.

use jiff::Timestamp;
use paddock_dev::json::{Doc, Lenient, merge};
use paddock_dev::sim::{ROLE, SUBNETS, Sim};
use serde_json::{Value, json};

use super::evidence::Record;
use crate::api::annotation;
use crate::histories::kubernetes::Kubernetes;
use crate::histories::wish::THEIRS;

/// The `stage` label of each stage's groups, which is also their namespace.
pub const STAGES: [&str; 3] = ["dev", "staging", "prod"];
pub const VERSIONS: [&str; 2] = ["1.32", "1.33"];

const SPEC: &str = "
upgrade: {version: FollowCluster, release: Latest, rolloutPlan: fleet}
desiredSizePolicy: OnChange
forProvider: {scalingConfig: {minSize: 0, maxSize: 4, desiredSize: 2}, instanceTypes: [t3.small]}";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Name {
    Dev1,
    Dev2,
    Dev3,
    Staging1,
    Staging2,
    Prod1,
    Prod2,
    Prod3,
    Prod4,
    /// It has the label of dev, in a namespace that no stage lists.
    Tenant,
}

impl Name {
    pub const ALL: [Self; 10] = {
        use Name::*;
        [Dev1, Dev2, Dev3, Staging1, Staging2, Prod1, Prod2, Prod3, Prod4, Tenant]
    };

    /// Of the object, its group and its cluster.
    pub fn text(self) -> &'static str {
        ["dev1", "dev2", "dev3", "staging1", "staging2", "prod1", "prod2", "prod3", "prod4", "tenant"][self as usize]
    }

    pub fn stage(self) -> Option<usize> {
        STAGES.iter().position(|stage| self.text().starts_with(stage))
    }

    pub fn label(self) -> &'static str {
        STAGES[self.stage().unwrap_or(0)]
    }

    pub fn namespace(self) -> &'static str {
        self.stage().map_or("tenant", |stage| STAGES[stage])
    }
}

/// The `number`th that AWS publishes, from 0. A later one of a version is the greater text.
pub fn release(version: &str, number: usize) -> String {
    format!("{version}.0-202601{:02}", number + 1)
}

pub fn version_of(release: &str) -> &str {
    &release[..4]
}

/// By which the simulator knows a group that it has described.
pub fn id(group: &Value) -> String {
    format!("{}:{}", group["clusterName"].text(), group["nodegroupName"].text())
}

pub struct Group {
    pub name: Name,
    pub kubernetes: Kubernetes,
    pub record: Record,
    /// When it gets its next pass.
    pub due: Option<Timestamp>,
    pub stale_object: usize,
    /// A status.
    pub backup: Value,
    /// What it ran at the last `HasMovedOn`.
    pub milestone: Option<String>,
    sim: Sim,
}

impl Group {
    pub fn new(name: Name, sim: &Sim) -> Self {
        let mut spec = SPEC.value();
        let place = json!({"clusterName": name.text(), "nodeRoleArn": ROLE, "subnetIds": SUBNETS});
        merge(&mut spec["forProvider"], &place);
        spec["forProvider"]["launchTemplate"] = json!({"name": THEIRS, "version": "1"});
        let metadata = json!({"namespace": name.namespace(), "labels": {"stage": name.label()}});
        Self {
            name,
            kubernetes: Kubernetes::new("NodeGroup", name.text(), metadata, spec),
            record: Record::default(),
            due: Some(sim.now()),
            stale_object: 0,
            backup: Value::Null,
            milestone: None,
            sim: sim.clone(),
        }
    }

    pub fn spec(&self) -> &Value {
        &self.kubernetes.latest()["spec"]
    }

    pub fn is_deleted(&self) -> bool {
        !self.kubernetes.latest()["metadata"]["deletionTimestamp"].is_null()
    }

    pub fn is_paused(&self) -> bool {
        self.kubernetes.latest()["metadata"]["annotations"][annotation::PAUSED[0]] == "true"
    }

    pub fn pin(&self) -> Option<&str> {
        self.spec()["forProvider"]["releaseVersion"].as_str()
    }

    pub fn follows_releases(&self) -> bool {
        self.spec()["upgrade"]["release"] == "Latest" && self.pin().is_none()
    }

    pub fn written_template(&self) -> &Value {
        &self.spec()["forProvider"]["launchTemplate"]["version"]
    }

    /// The groups of its cluster as EKS describes them, oldest first.
    pub fn in_eks(&self) -> Vec<Value> {
        let ids = self.sim.groups().into_iter().filter(|id| id.starts_with(self.name.text()));
        let mut groups: Vec<Value> = ids.map(|id| self.sim.group(&id)).collect();
        groups.sort_by_key(|group| group["createdAt"].as_f64().map(f64::to_bits));
        groups
    }

    /// The one that serves.
    pub fn running(&self) -> Option<Value> {
        self.in_eks().into_iter().find(|group| matches!(group["status"].text(), "ACTIVE" | "DEGRADED" | "UPDATING"))
    }

    pub fn lacks_its_type(&self) -> bool {
        self.running().is_some_and(|group| group["instanceTypes"] != self.spec()["forProvider"]["instanceTypes"])
    }

    pub fn release(&self) -> Option<String> {
        Some(self.running()?["releaseVersion"].text().into())
    }

    pub fn lacks_its_template(&self) -> bool {
        self.running().is_some_and(|group| group["launchTemplate"]["version"] != *self.written_template())
    }

    pub fn cluster_version(&self) -> String {
        self.sim.cluster(self.name.text())["version"].text().into()
    }

    /// The status of the last roll, if the controller sent it.
    pub fn own_roll(&self) -> Option<String> {
        let rolls = self.sim.updates(&id(&self.running()?));
        let last = rolls.into_iter().rfind(|update| update["type"] == "VersionUpdate")?;
        self.record.roll.as_ref().filter(|roll| roll.is_ours).map(|_| last["status"].text().into())
    }
}
