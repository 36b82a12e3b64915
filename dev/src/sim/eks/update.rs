//! The operations that start an update or a deletion.

use serde_json::{Value, json};

use super::{
    GroupId, INVALID, INVALID_REQUEST, Phase, checks, config,
    image::{self, UsedTemplate},
    in_use, not_found, read,
};
use crate::{
    json::Lenient,
    sim::{
        error::{Error, Result, refuse_if},
        region::{Region, epoch_seconds},
    },
};

/// The issues with which a DEGRADED group still takes an update.
const TOLERATED: [&str; 5] = [
    "AsgInstanceLaunchFailures",
    "InstanceLimitExceeded",
    "InsufficientFreeAddresses",
    "ClusterUnreachable",
    "Ec2LaunchTemplateVersionMismatch",
];

const VERSION_PARAMS: [(&str, &str); 4] = [
    ("Version", "/version"),
    ("ReleaseVersion", "/releaseVersion"),
    ("LaunchTemplateName", "/launchTemplate/name"),
    ("LaunchTemplateVersion", "/launchTemplate/version"),
];

/// The group, if it can take an update now.
fn updatable(region: &mut Region, id: &GroupId) -> Result {
    let group = region.eks.group(id)?;
    if group.transition.is_some() || !matches!(group.doc["status"].text(), "ACTIVE" | "DEGRADED") {
        return Err(in_use("Nodegroup cannot be updated as it is currently not in Active State"));
    }
    let group = group.doc.clone();
    refuse_if!(
        group["health"]["issues"].items().iter().any(|it| !TOLERATED.contains(&it["code"].text())),
        INVALID_REQUEST,
        "Nodegroup health has issues other than [ {} ]",
        TOLERATED.join(", ")
    );
    region.eks.active_cluster(&id.cluster)?;
    Ok(group)
}

pub(super) fn config(region: &mut Region, request: &Value) -> Result {
    let id = GroupId::of(request);
    config::check(&updatable(region, &id)?, request)?;
    checks::in_region(request, &region.name)?;
    start(region, &id, Phase::Config, request.clone())
}

/// What is left out moves to the newest, and a request that changes nothing still rolls the nodes.
pub(super) fn version(region: &mut Region, request: &Value) -> Result {
    let id = GroupId::of(request);
    let group = updatable(region, &id)?;
    refuse_if!(
        group["capacityType"] == "CAPACITY_BLOCK" && group["scalingConfig"]["desiredSize"] != 0,
        INVALID_REQUEST,
        "A node group in a Capacity Block must have a desired size of 0 to be upgraded."
    );
    let template = UsedTemplate::look_up(region, &request["launchTemplate"])?;
    let mut target = if group["amiType"] == "CUSTOM" {
        custom_image(request, template.as_ref())?
    } else {
        let with_image = template.as_ref().is_some_and(|it| it.image().is_some());
        refuse_if!(with_image, INVALID, "An image id cannot be added to a node group's launch template.");
        eks_image(region, &group, request)?
    };
    if let Some(template) = template {
        refuse_if!(
            template.echo["id"] != group["launchTemplate"]["id"],
            INVALID,
            "The launch template of a node group cannot be added or replaced."
        );
        template.check_beside(&group["instanceTypes"])?;
        target["launchTemplate"] = template.echo;
    }
    start(region, &id, Phase::Roll, target)
}

fn custom_image(request: &Value, template: Option<&UsedTemplate>) -> Result {
    for (key, field) in [("version", "kubernetesVersion"), ("releaseVersion", "releaseVersion")] {
        let given = !request[key].is_null();
        refuse_if!(given, INVALID, "You cannot specify the field {field} when using custom AMIs.");
    }
    let image = template
        .and_then(UsedTemplate::image)
        .ok_or_else(|| Error::bad(INVALID, "Launch template details can't be null for Custom ami type node group"))?;
    Ok(json!({"releaseVersion": image}))
}

fn eks_image(region: &mut Region, group: &Value, request: &Value) -> Result {
    let newest = region.eks.cluster(group["clusterName"].text())?.doc["version"].text().to_owned();
    let present = group["version"].text();
    let version = request["version"].as_str().unwrap_or(&newest);
    // A group is lowered by one minor before its control plane is rolled back.
    let is_one_down = image::minor(version)? + 1 == image::minor(present)?;
    refuse_if!(
        version != newest && version != present && !is_one_down,
        INVALID,
        "Nodegroup Kubernetes version should be equal to Cluster kubernetes version {newest} or \
         NodeGroup kubernetes version {present}"
    );
    let release = image::release(region, group["amiType"].text(), version, &request["releaseVersion"])?;
    Ok(json!({"version": version, "releaseVersion": release}))
}

fn start(region: &mut Region, id: &GroupId, phase: Phase, change: Value) -> Result {
    let (kind, params) = match phase {
        Phase::Roll => ("VersionUpdate", &VERSION_PARAMS[..]),
        _ => ("ConfigUpdate", &config::PARAMS[..]),
    };
    let params = params.iter().filter_map(|(name, member)| {
        let value = change.pointer(member)?;
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        Some(json!({"type": name, "value": value}))
    });
    let update = json!({
        "id": region.uuid(),
        "status": "InProgress",
        "type": kind,
        "params": params.collect::<Value>(),
        "createdAt": epoch_seconds(region.now),
        "errors": [],
    });
    region.eks.group(id)?.updates.push(update.clone());
    region.begin(id, phase, change)?;
    Ok(json!({"update": update}))
}

pub(super) fn delete(region: &mut Region, request: &Value) -> Result {
    let id = GroupId::of(request);
    let GroupId { cluster, name } = &id;
    let group =
        (region.eks.group(&id)).map_err(|_| not_found(format!("nodeGroup {name} not found for cluster {cluster}")))?;
    let status = group.doc["status"].text();
    if group.transition.is_some() && region.settings.refuse_busy_delete {
        return Err(in_use(format!("Nodegroup {name} cannot be deleted as it is currently {status}")));
    }
    if status != "DELETING" {
        if let Some(update) = group.updates.last_mut().filter(|it| it["status"] == "InProgress") {
            update["status"] = "Cancelled".into();
        }
        region.begin(&id, Phase::Delete, Value::Null)?;
    }
    let doc = region.eks.group(&id)?.doc.clone();
    Ok(read::reply(region, doc))
}
