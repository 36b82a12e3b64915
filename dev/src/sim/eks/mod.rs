//! EKS: clusters and their managed node groups, kept as the JSON that EKS returns.

mod checks;
mod config;
mod create;
mod history;
mod image;
mod outside;
mod read;
mod route;
mod snapshot;
mod tags;
mod transition;
mod update;

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

pub use self::{
    history::{Change, Event},
    transition::{Failure, Hold, Phase},
};
pub(super) use self::{
    read::describe_stale,
    route::{route, target},
};
use super::{
    CLUSTER,
    error::{Error, Result, refuse_if},
    region::Region,
};
use crate::json::Lenient;

const INVALID: &str = "InvalidParameterException";
const INVALID_REQUEST: &str = "InvalidRequestException";

#[derive(Default)]
pub(super) struct Eks {
    clusters: HashMap<String, Cluster>,
    /// When each idempotency token was first used, and the reply.
    tokens: HashMap<String, (Timestamp, Value)>,
    schedule: transition::Schedule,
    history: Vec<Event>,
}

struct Cluster {
    doc: Value,
    groups: BTreeMap<String, Group>,
}

struct Group {
    doc: Value,
    /// What a stale read shows: `doc` before its last change.
    previous: Option<Value>,
    updates: Vec<Value>,
    transition: Option<transition::Transition>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct GroupId {
    pub cluster: String,
    pub name: String,
}

impl GroupId {
    pub fn parse(text: &str) -> Self {
        let (cluster, name) = text.split_once(':').unwrap_or((CLUSTER, text));
        Self { cluster: cluster.into(), name: name.into() }
    }

    fn of(request: &Value) -> Self {
        let name = request["nodegroupName"].text().into();
        Self { cluster: request["clusterName"].text().into(), name }
    }
}

impl fmt::Display for GroupId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.cluster, self.name)
    }
}

impl Eks {
    fn cluster(&mut self, name: &str) -> Result<&mut Cluster> {
        (self.clusters.get_mut(name)).ok_or_else(|| not_found(format!("No cluster found for name: {name}.")))
    }

    fn active_cluster(&mut self, name: &str) -> Result<&mut Cluster> {
        let cluster = self.cluster(name)?;
        let active = cluster.doc["status"] == "ACTIVE";
        refuse_if!(!active, INVALID_REQUEST, "Cluster '{name}' is not in ACTIVE status");
        Ok(cluster)
    }

    /// The group as DescribeNodegroup shows it.
    pub fn doc(&mut self, id: &GroupId) -> Result<&Value> {
        Ok(&self.group(id)?.doc)
    }

    pub fn is_going(&mut self, id: &GroupId) -> bool {
        self.doc(id).is_ok_and(|doc| doc["status"].text().starts_with("DELET"))
    }

    /// A missing cluster and a missing group look alike.
    fn group(&mut self, id: &GroupId) -> Result<&mut Group> {
        let cluster = self.clusters.get_mut(&id.cluster);
        cluster.and_then(|it| it.groups.get_mut(&id.name)).ok_or_else(no_such_resource)
    }
}

pub(super) fn serve(region: &mut Region, operation: &str, request: &Value) -> Result {
    let serve = match operation {
        "ListClusters" => read::list_clusters,
        "DescribeCluster" => read::describe_cluster,
        "ListNodegroups" => read::list_groups,
        "DescribeNodegroup" => read::describe_group,
        "ListUpdates" => read::list_updates,
        "DescribeUpdate" => read::describe_update,
        "CreateNodegroup" => create::create,
        "UpdateNodegroupConfig" => update::config,
        "UpdateNodegroupVersion" => update::version,
        "DeleteNodegroup" => update::delete,
        "ListTagsForResource" => tags::list,
        "TagResource" => tags::add,
        "UntagResource" => tags::remove,
        other => return Err(Error::unknown_operation(other)),
    };
    let Some(token) = request["clientRequestToken"].as_str() else {
        return serve(region, request);
    };
    refuse_if!(
        !(33..=126).contains(&token.len()),
        INVALID,
        "The client request token parameter must be between 33 and 126 characters."
    );
    let token = format!("{operation} {token}");
    if let Some(reply) = replay(region, &token, request) {
        region.replayed = true;
        return Ok(reply);
    }
    let reply = serve(region, request)?;
    region.eks.tokens.insert(token, (region.now, reply.clone()));
    Ok(reply)
}

/// For a day a token gives its first result again, even a group since deleted or a failed update.
fn replay(region: &mut Region, token: &str, request: &Value) -> Option<Value> {
    let (used, first) = region.eks.tokens.get(token)?.clone();
    if region.now.duration_since(used) > SignedDuration::from_hours(24) {
        return None;
    }
    let group = region.eks.group(&GroupId::of(request)).ok();
    let update = group.and_then(|it| it.updates.iter().find(|it| it["id"] == first["update"]["id"]));
    Some(update.map_or(first, |update| json!({"update": update})))
}

fn not_found(message: impl Into<String>) -> Error {
    Error::new(404, "ResourceNotFoundException", message)
}

fn in_use(message: impl Into<String>) -> Error {
    Error::new(409, "ResourceInUseException", message)
}

/// EKS passes on what EC2 refused under its own type.
fn from_ec2(error: Error) -> Error {
    Error::bad(INVALID, error.message)
}

pub(super) fn no_such_resource() -> Error {
    not_found("The requested resource does not exist.")
}

pub(super) fn role_not_trusted(role: &Value) -> Error {
    let message = format!(
        "Following required service principals [ec2.amazonaws.com] were not found in the trust \
         relationships of nodeRole {}",
        role.text()
    );
    Error::bad(INVALID, message)
}
