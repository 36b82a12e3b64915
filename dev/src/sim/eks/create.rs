//! CreateNodegroup: its refusals, and the defaults that it fills in.

use serde_json::{Value, json};

use super::{
    Group, GroupId, INVALID, Phase, checks, config, from_ec2,
    image::{self, UsedTemplate, minor},
    in_use, read, role_not_trusted, tags,
};
use crate::{
    json::{Lenient, merge},
    sim::{
        error::{Error, Result, refuse_if},
        region::{Region, epoch_seconds},
    },
};

pub(super) fn create(region: &mut Region, request: &Value) -> Result {
    let id = GroupId::of(request);
    let quota = region.settings.groups_per_cluster;
    let cluster = region.eks.active_cluster(&id.cluster)?;
    if cluster.groups.contains_key(&id.name) {
        let GroupId { cluster, name } = id;
        return Err(in_use(format!("NodeGroup already exists with name {name} and cluster name {cluster}")));
    }
    refuse_if!(
        cluster.groups.len() >= quota,
        "ResourceLimitExceededException",
        "A cluster may have at most {quota} node groups"
    );
    let cluster = cluster.doc.clone();
    check_name(&id.name)?;
    check_placement(region, request, &cluster)?;

    let resource = format!("nodegroup/{}/{}/{}", id.cluster, id.name, region.uuid());
    let mut doc = json!({
        "nodegroupName": id.name,
        "nodegroupArn": region.arn("eks", &resource),
        "clusterName": id.cluster,
        "createdAt": epoch_seconds(region.now),
        "subnets": request["subnets"],
        "nodeRole": request["nodeRole"],
        "health": {"issues": []},
    });
    merge(&mut doc, &nodes(region, request, cluster["version"].text())?);
    let settings = settings(request, doc["amiType"].text())?;
    merge(&mut doc, &settings);
    config::replace_settings(&mut doc, request);
    checks::unavailable(&doc)?;
    checks::in_region(request, &region.name)?;

    let group = Group { doc, previous: None, updates: Vec::new(), transition: None };
    region.eks.cluster(&id.cluster)?.groups.insert(id.name.clone(), group);
    region.begin(&id, Phase::Create, Value::Null)?;
    let group = region.eks.group(&id)?;
    group.previous = None;
    let doc = group.doc.clone();
    Ok(read::reply(region, doc))
}

fn check_name(name: &str) -> Result<()> {
    let plain = |c: char| c.is_ascii_alphanumeric();
    refuse_if!(
        name.len() > 63 || !name.starts_with(plain) || !name.chars().all(|c| plain(c) || "-_".contains(c)),
        INVALID,
        "The nodegroup name must match ^[0-9A-Za-z][A-Za-z0-9\\-_]* and have at most 63 characters."
    );
    Ok(())
}

fn check_placement(region: &Region, request: &Value, cluster: &Value) -> Result<()> {
    let role: Vec<_> = request["nodeRole"].text().split(':').collect();
    match role[..] {
        ["arn", _, "iam", "", account, name] if name.starts_with("role/") => {
            if account != region.account {
                return Err(Error::new(403, "AccessDeniedException", "Cross-account pass role is not allowed."));
            }
        }
        _ => return Err(role_not_trusted(&request["nodeRole"])),
    }
    let subnets = request["subnets"].texts();
    refuse_if!(subnets.is_empty(), INVALID, "Subnets are required");
    let vpc = cluster["resourcesVpcConfig"]["vpcId"].text();
    for id in subnets {
        let subnet = region.ec2.subnet(id).map_err(from_ec2)?;
        refuse_if!(subnet["vpcId"] != vpc, INVALID, "Subnets specified must belong to the VPC: {vpc}");
    }
    Ok(())
}

/// The members that say what the nodes are. Those that are null stay out of the group.
fn nodes(region: &mut Region, request: &Value, cluster_version: &str) -> Result {
    let template = UsedTemplate::look_up(region, &request["launchTemplate"])?;
    let mut nodes = software(region, request, cluster_version, template.as_ref())?;
    let ami_type = nodes["amiType"].text().to_owned();
    let given = |key: &str| !request[key].is_null();

    checks::one_of(request, "capacityType", &["ON_DEMAND", "SPOT", "CAPACITY_BLOCK"])?;
    nodes["capacityType"] = request["capacityType"].as_str().unwrap_or("ON_DEMAND").into();
    refuse_if!(
        nodes["capacityType"] == "CAPACITY_BLOCK"
            && !template.as_ref().is_some_and(UsedTemplate::targets_a_capacity_block),
        INVALID,
        "Capacity type CAPACITY_BLOCK needs a launch template with the market type capacity-block, a capacity \
         reservation ID and an instance type"
    );
    let mut types = request["instanceTypes"].texts();
    let template_type = template.as_ref().and_then(|it| it.data["InstanceType"].as_str());
    if types.is_empty() && template_type.is_none() {
        types.push("t3.medium");
    }
    if !types.is_empty() {
        nodes["instanceTypes"] = json!(types);
    }
    if let Some(template) = &template {
        template.check_beside(&request["instanceTypes"])?;
        refuse_if!(given("diskSize"), INVALID, "Disk size must be specified within the launch template.");
        refuse_if!(
            given("remoteAccess"),
            INVALID,
            "Remote access configuration cannot be specified with a launch template."
        );
        nodes["launchTemplate"] = template.echo.clone();
    } else {
        let default = if ami_type.starts_with("WINDOWS") { 50 } else { 20 };
        let disk = request["diskSize"].as_i64().unwrap_or(default);
        refuse_if!(disk < 1, INVALID, "diskSize must be > 0");
        let keyless = given("remoteAccess") && request["remoteAccess"]["ec2SshKey"].text().is_empty();
        refuse_if!(keyless, INVALID, "ec2SshKey in remote-access can't be empty");
        nodes["diskSize"] = disk.into();
        nodes["remoteAccess"] = request["remoteAccess"].clone();
    }
    types.extend(template_type);
    image::check_instance_types(region, &types, &ami_type)?;
    Ok(nodes)
}

fn software(region: &Region, request: &Value, cluster_version: &str, template: Option<&UsedTemplate>) -> Result {
    let ami_type = request["amiType"].as_str();
    if let Some(image) = template.and_then(UsedTemplate::image) {
        refuse_if!(
            ami_type.is_some_and(|it| it != "CUSTOM"),
            INVALID,
            "You cannot specify an AMI Type other than CUSTOM, when specifying an image id in your launch template."
        );
        refuse_if!(
            !request["version"].is_null() || !request["releaseVersion"].is_null(),
            INVALID,
            "You cannot specify a kubernetes version to use when specifying an image id to use within the launch template."
        );
        return Ok(json!({"amiType": "CUSTOM", "version": cluster_version, "releaseVersion": image}));
    }
    refuse_if!(
        ami_type == Some("CUSTOM"),
        INVALID,
        "Launch template details can't be null for Custom ami type node group"
    );
    let version = request["version"].as_str().unwrap_or(cluster_version);
    let newest = minor(cluster_version)?;
    let supported: Vec<_> = (newest.saturating_sub(3)..=newest).rev().map(|it| format!("1.{it}")).collect();
    refuse_if!(
        !supported.iter().any(|it| it == version),
        INVALID,
        "Cluster Kubernetes version {cluster_version} supports the following Nodegroup Kubernetes versions: [{}]",
        supported.join(", ")
    );
    let default = if minor(version)? < 30 { "AL2_x86_64" } else { "AL2023_x86_64_STANDARD" };
    let ami_type = ami_type.unwrap_or(default);
    let release = image::release(region, ami_type, version, &request["releaseVersion"])?;
    Ok(json!({"amiType": ami_type, "version": version, "releaseVersion": release}))
}

/// The members that can later change in place.
fn settings(request: &Value, ami_type: &str) -> Result {
    checks::settings(request, ami_type)?;
    checks::labels(&request["labels"])?;
    checks::taints(request["taints"].items())?;
    let mut settings = json!({
        "scalingConfig": {"minSize": 1, "maxSize": 2, "desiredSize": 2},
        "updateConfig": {"maxUnavailable": 1},
        "labels": request["labels"],
        "tags": {},
    });
    if let Some(scaling) = request.get("scalingConfig") {
        let [min, desired, max] = checks::sizes(scaling)?;
        refuse_if!(min > desired, INVALID, "minSize can't be greater than desiredSize");
        refuse_if!(desired > max, INVALID, "desiredSize can't be greater than maxSize");
        settings["scalingConfig"] = scaling.clone();
    }
    if let Some(tags) = request.get("tags") {
        tags::check(tags, &Value::Null, INVALID)?;
        settings["tags"] = tags.clone();
    }
    config::set_taints(&mut settings, request["taints"].items().to_vec());
    Ok(settings)
}
