//! What tests, other people and AWS itself do to clusters and groups.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{
    Cluster, GroupId, create,
    transition::{resting_status, usual_message},
    update,
};
use crate::{
    json::{Doc, Lenient, merge, remove},
    sim::{
        SUBNETS, Sim, VPC,
        error::Result,
        region::{Region, epoch_seconds},
    },
};

impl Sim {
    /// Adds an ACTIVE cluster in [`VPC`], whose security group is `sg-cluster-<name>`.
    pub fn add_cluster(&self, name: &str, version: &str) {
        self.here(|region| {
            let doc = json!({
                "name": name,
                "arn": region.arn("eks", &format!("cluster/{name}")),
                "status": "ACTIVE",
                "version": version,
                "createdAt": epoch_seconds(region.now),
                "endpoint": format!("https://{name}.eks.example"),
                "certificateAuthority": {"data": "c2ltdWxhdGVkIGNlcnRpZmljYXRl"},
                "kubernetesNetworkConfig": {"ipFamily": "ipv4", "serviceIpv4Cidr": "172.20.0.0/16"},
                "resourcesVpcConfig": {
                    "vpcId": VPC,
                    "subnetIds": region.ec2.subnets_of(VPC),
                    "securityGroupIds": [],
                    "clusterSecurityGroupId": format!("sg-cluster-{name}"),
                },
            });
            region.eks.clusters.insert(name.into(), Cluster { doc, groups: BTreeMap::new() });
        });
    }

    /// The cluster as DescribeCluster shows it.
    pub fn cluster(&self, name: &str) -> Value {
        self.must(|region| Ok(region.eks.cluster(name)?.doc.clone()))
    }

    /// Merges into what DescribeCluster shows, such as `{version: "1.34", status: UPDATING}`.
    pub fn patch_cluster(&self, name: &str, patch: impl Doc) {
        let patch = patch.value();
        self.must(|region| region.eks.cluster(name).map(|it| merge(&mut it.doc, &patch)));
    }

    /// Removes the cluster with its groups.
    pub fn remove_cluster(&self, name: &str) {
        for group in self.groups() {
            if GroupId::parse(&group).cluster == name {
                self.remove_group(&group);
            }
        }
        self.here(|region| region.eks.clusters.remove(name));
    }

    /// Adds a group that is ACTIVE at once. `request` is merged into a CreateNodegroup request that
    /// has a role and [`SUBNETS`], and is checked like one, except that any tags will do.
    #[track_caller]
    pub fn add_group(&self, group: &str, request: impl Doc) -> Value {
        let id = GroupId::parse(group);
        let mut full = addressed(&id, json!({"nodeRole": self.role(), "subnets": SUBNETS}));
        merge(&mut full, &request.value());
        let tags = full.get("tags").cloned().unwrap_or_else(|| json!({}));
        remove(&mut full, "tags");
        self.must(|region| {
            create::create(region, &full)?;
            region.eks.group(&id)?.doc["tags"] = tags;
            region.end(&id)
        });
        self.group(group)
    }

    /// The group as DescribeNodegroup shows it, without reordering.
    #[track_caller]
    pub fn group(&self, group: &str) -> Value {
        match self.find_group(group) {
            Some(doc) => doc,
            None => panic!("no group {group} among {:?}", self.groups()),
        }
    }

    pub fn find_group(&self, group: &str) -> Option<Value> {
        self.here(|region| Some(region.eks.group(&GroupId::parse(group)).ok()?.doc.clone()))
    }

    /// Every group of this account and region, as sorted `cluster:name`s.
    pub fn groups(&self) -> Vec<String> {
        let mut ids = Vec::new();
        self.here(|region| {
            for (cluster, Cluster { groups, .. }) in &region.eks.clusters {
                ids.extend(groups.keys().map(|name| format!("{cluster}:{name}")));
            }
        });
        ids.sort();
        ids
    }

    /// The group's updates as DescribeUpdate shows them, oldest first.
    pub fn updates(&self, group: &str) -> Vec<Value> {
        self.must(|region| Ok(region.eks.group(&GroupId::parse(group))?.updates.clone()))
    }

    /// Merges into the group at once and unchecked, such as `{tags: {team: null}, labels: {a: b}}`.
    #[track_caller]
    pub fn patch_group(&self, group: &str, patch: impl Doc) {
        let patch = patch.value();
        self.edit_group(group, |doc| merge(doc, &patch));
    }

    #[track_caller]
    fn edit_group(&self, group: &str, edit: impl FnOnce(&mut Value)) {
        self.must(|region| region.change(&GroupId::parse(group), edit));
    }

    /// Sets the health issues by their codes. With any, a group at rest is DEGRADED.
    #[track_caller]
    pub fn set_issues(&self, group: &str, codes: &[&str]) {
        self.edit_group(group, |doc| {
            let name = doc["nodegroupName"].text().to_owned();
            let issue =
                |code: &&str| json!({"code": code, "message": usual_message(code, &name), "resourceIds": [name]});
            doc["health"]["issues"] = codes.iter().map(issue).collect();
            if matches!(doc["status"].text(), "ACTIVE" | "DEGRADED") {
                doc["status"] = resting_status(doc).into();
            }
        });
    }

    /// Someone else's UpdateNodegroupConfig. Returns the update's ID, or EKS's refusal.
    pub fn start_config_update(&self, group: &str, request: impl Doc) -> std::result::Result<String, String> {
        self.start(group, request.value(), update::config)
    }

    /// Someone else's UpdateNodegroupVersion. Returns the update's ID, or EKS's refusal.
    pub fn start_roll(&self, group: &str, request: impl Doc) -> std::result::Result<String, String> {
        self.start(group, request.value(), update::version)
    }

    /// Someone else's DeleteNodegroup, which takes its time. Fails with EKS's refusal.
    pub fn start_delete(&self, group: &str) -> std::result::Result<(), String> {
        self.start(group, json!({}), update::delete).map(drop)
    }

    fn start(
        &self,
        group: &str,
        request: Value,
        operation: fn(&mut Region, &Value) -> Result,
    ) -> std::result::Result<String, String> {
        let request = addressed(&GroupId::parse(group), request);
        let reply = self.here(|region| operation(region, &request)).map_err(|it| it.message)?;
        Ok(reply["update"]["id"].text().into())
    }

    /// Makes the group vanish at once.
    #[track_caller]
    pub fn remove_group(&self, group: &str) {
        self.must(|region| region.remove_group(&GroupId::parse(group)));
    }
}

fn addressed(id: &GroupId, mut request: Value) -> Value {
    merge(&mut request, &json!({"clusterName": id.cluster, "nodegroupName": id.name}));
    request
}
