//! The operations that change nothing.

use serde_json::{Value, json};

use super::{GroupId, INVALID, no_such_resource, not_found};
use crate::{
    json::Lenient,
    sim::{
        error::Result,
        region::{Region, page_size},
    },
};

pub(super) fn describe_cluster(region: &mut Region, request: &Value) -> Result {
    Ok(json!({"cluster": region.eks.cluster(request["clusterName"].text())?.doc}))
}

pub(super) fn list_clusters(region: &mut Region, request: &Value) -> Result {
    let mut names: Vec<_> = region.eks.clusters.keys().map(|name| json!(name)).collect();
    // Backwards, since no order is promised.
    names.sort_by(|a, b| b.text().cmp(a.text()));
    page(region, request, "clusters", names)
}

pub(super) fn list_groups(region: &mut Region, request: &Value) -> Result {
    let cluster = region.eks.cluster(request["clusterName"].text())?;
    let names = cluster.groups.keys().rev().map(|name| json!(name)).collect();
    page(region, request, "nodegroups", names)
}

pub(super) fn describe_group(region: &mut Region, request: &Value) -> Result {
    let group = region.eks.group(&GroupId::of(request))?.doc.clone();
    Ok(reply(region, group))
}

pub fn describe_stale(region: &mut Region, _operation: &str, request: &Value) -> Result {
    let group = region.eks.group(&GroupId::of(request))?.previous.clone();
    Ok(reply(region, group.ok_or_else(no_such_resource)?))
}

/// The group, with whatever has no promised order in a new one.
pub(super) fn reply(region: &mut Region, mut group: Value) -> Value {
    for pointer in ["/subnets", "/taints", "/labels", "/tags", "/remoteAccess/sourceSecurityGroups"] {
        match group.pointer_mut(pointer) {
            Some(Value::Array(items)) => region.random.shuffle(items),
            Some(Value::Object(map)) => {
                let mut entries: Vec<_> = std::mem::take(map).into_iter().collect();
                region.random.shuffle(&mut entries);
                map.extend(entries);
            }
            _ => {}
        }
    }
    Value::from_iter([("nodegroup", group)])
}

/// Without a group's name these are the cluster's own updates, of which there are none.
fn updates<'a>(region: &'a mut Region, request: &Value) -> Result<&'a [Value]> {
    let id = GroupId::of(request);
    region.eks.cluster(&id.cluster)?;
    Ok(if id.name.is_empty() { &[] } else { &region.eks.group(&id)?.updates })
}

pub(super) fn list_updates(region: &mut Region, request: &Value) -> Result {
    let mut ids: Vec<_> = updates(region, request)?.iter().map(|it| it["id"].clone()).collect();
    // By their random IDs, since no order is promised.
    ids.sort_by(|a, b| a.text().cmp(b.text()));
    page(region, request, "updateIds", ids)
}

pub(super) fn describe_update(region: &mut Region, request: &Value) -> Result {
    let id = request["updateId"].text();
    let update = updates(region, request)?.iter().find(|update| update["id"] == id);
    Ok(json!({"update": update.ok_or_else(|| not_found(format!("No update found for ID: {id}")))?}))
}

fn page(region: &Region, request: &Value, key: &str, items: Vec<Value>) -> Result {
    let size = page_size(&request["maxResults"], 1..=100, 100, INVALID)?;
    let (items, next) = region.page(items, &request["nextToken"], size)?;
    Ok(json!({key: items, "nextToken": next}))
}
