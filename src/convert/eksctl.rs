//! The `managedNodeGroups` of eksctl's `ClusterConfig`, with what eksctl adds to them unasked.

use std::collections::HashMap;

use serde_json::json;

use super::draft::Draft;
use super::value::{Field, Value};
use super::{Context, Format, Level, kubernetes};
use crate::input::{Document, Node};
use crate::model::Field::{AmiType, InstanceTypes, LaunchTemplateData, NodeRoleArn, SubnetIds};
use crate::model::ami::Family;

const DEFAULT_INSTANCE_TYPE: &str = "m5.large";
const ONLY_AT_CREATION: &str = "eksctl upgrade does not update the file, so the group may run another by now";
const NAME_KEY: &str = "alpha.eksctl.io/nodegroup-name";

/// What eksctl writes into the launch template that it generates.
const IN_TEMPLATE: [&str; 26] = [
    "additionalVolumes",
    "ami",
    "bottlerocket",
    "capacityReservation",
    "disableIMDSv1",
    "disablePodIMDS",
    "ebsOptimized",
    "efaEnabled",
    "enableDetailedMonitoring",
    "instanceMarketOptions",
    "instanceName",
    "instancePrefix",
    "maxPodsPerNode",
    "outpostARN",
    "overrideBootstrapCommand",
    "placement",
    "preBootstrapCommands",
    "securityGroups",
    "ssh",
    "volumeEncrypted",
    "volumeIOPS",
    "volumeKmsKeyID",
    "volumeName",
    "volumeSize",
    "volumeThroughput",
    "volumeType",
];

/// The IDs under one kind of `vpc.subnets`, by name. One that eksctl creates has none.
type Subnets = HashMap<String, Value>;

pub fn convert(document: &Document, context: &mut Context<'_>) {
    let options = context.options;
    let read = |node: &Node| kubernetes::read(node, Some(options));
    let section = |path: &str| document.root.at(path).map(read).unwrap_or_default();
    let metadata = section("metadata");
    let kinds = ["vpc.subnets.private", "vpc.subnets.public"].map(section);
    let [all_private, all_public] = kinds.each_ref().map(Value::digest_if_long);
    let [private, public] = kinds
        .map(|kind| -> Subnets { kind.fields().iter().map(|row| (row.key.to_string(), row.value.at("id"))).collect() });

    for node in document.root.items_at("nodeGroups") {
        let name = node.text_at("name").unwrap_or("nodeGroups");
        let message = format!("{name}: passed over, since it is self-managed; convert its stack with --stack");
        context.done.remark(Level::Note, document.error(node.span, message));
    }
    for node in document.root.items_at("managedNodeGroups") {
        let value = read(node);
        // Where a name is missing, eksctl makes up a random one.
        let open = |name: &str| Field { key: name.into(), value: options.lookup(name), span: node.span };
        let name = value.field("name").cloned().unwrap_or_else(|| open("nodeGroupName"));
        let cluster = metadata.field("name").cloned().unwrap_or_else(|| open("clusterName"));
        let cluster = Field { key: "metadata.name".into(), ..cluster };
        let mut draft = Draft::new(document, Format::Eksctl, Field { key: name.value.clone(), value, span: node.span });
        draft.name_object(&name.value.to_string(), context);
        draft.take("name");
        draft.put("spec.forProvider.nodeGroupName", &name);
        draft.put("spec.forProvider.clusterName", &cluster);
        if let Some(region) = metadata.field("region") {
            draft.put("spec.forProvider.region", region);
        }
        draft.leave_unmanaged(&["launchTemplate.version"], ONLY_AT_CREATION);
        carry_metadata(&mut draft, &cluster.value, &name.value, &metadata.at("tags"));
        carry_sizes(&mut draft);
        carry_instances(&mut draft);
        let has_efa = draft.peek("efaEnabled").is_true();
        carry_template(&mut draft, &cluster.value, &name.value);
        carry_role(&mut draft);
        let offered = if draft.peek("privateNetworking").is_true() { &all_private } else { &all_public };
        carry_subnets(&mut draft, &private, &public, has_efa);
        if draft.manifest["spec"]["forProvider"].get("subnetIds").is_none() {
            draft.remember("vpc.subnets", offered, Some(SubnetIds));
        }
        for field in ["releaseVersion", "updateConfig", "nodeRepairConfig"] {
            draft.carry(field, &format!("spec.forProvider.{field}"));
        }
        carry_scaling_group_tags(&mut draft);
        draft.omit("asgSuspendProcesses", None, "the Auto Scaling group keeps what it has");
        context.done.objects.push(draft.finish());
    }
}

/// Labels are exact in Paddock, so without eksctl's own two it would take them off the nodes.
fn carry_metadata(draft: &mut Draft<'_>, cluster: &Value, name: &Value, cluster_tags: &Value) {
    let labels = [("alpha.eksctl.io/cluster-name", cluster.clone()), (NAME_KEY, name.clone())];
    let tags = [(NAME_KEY, name.clone()), ("alpha.eksctl.io/nodegroup-type", "managed".into())];
    draft.derive("spec.forProvider.tags", cluster_tags.clone());
    for (field, added) in [("labels", labels), ("tags", tags)] {
        let to = format!("spec.forProvider.{field}");
        draft.carry(field, &to);
        draft.derive(&to, Value::record(draft.span, added));
    }
    if let Some(mut taints) = draft.take("taints") {
        if let Value::Map(fields) = &taints.value {
            taints.value = Value::list(fields.iter().map(taint));
        }
        draft.put("spec.forProvider.taints", &taints);
    }
}

/// The older spelling, `key: value:Effect`.
fn taint(field: &Field) -> Value {
    let (value, effect) = match field.value.as_text().and_then(|text| text.rsplit_once(':')) {
        Some((value, effect)) => (value.into(), effect.into()),
        None => (Value::Absent, field.value.clone()),
    };
    Value::record(field.span, [("key", field.key.clone()), ("value", value), ("effect", effect)])
}

/// eksctl's defaults for a size say nothing of a group that has been scaled since.
fn carry_sizes(draft: &mut Draft<'_>) {
    let missing: Vec<_> = ["minSize", "maxSize"].into_iter().filter(|name| draft.peek(name).is_absent()).collect();
    let message = match missing.as_slice() {
        [] => "eksctl scale does not update the file, so check minSize and maxSize with paddock plan".to_owned(),
        _ => format!("the file gives no {}, so the group keeps what it has", missing.join(" or ")),
    };
    draft.remark(Level::Note, draft.span, message);
    for (from, to) in [("minSize", "minSize"), ("maxSize", "maxSize"), ("desiredCapacity", "desiredSize")] {
        draft.carry(from, &format!("spec.forProvider.scalingConfig.{to}"));
    }
    draft.leave_size_alone();
}

/// eksctl copies the group's tags to the Auto Scaling group, beside hints for its labels and taints.
fn carry_scaling_group_tags(draft: &mut Draft<'_>) {
    draft.carry("propagateASGTags", "spec.autoscalerHints");
    if draft.manifest["spec"]["autoscalerHints"] == true {
        let tags = draft.manifest["spec"]["forProvider"]["tags"].as_object().into_iter().flatten();
        let mut tags: Vec<_> =
            tags.map(|(key, value)| json!({"key": key, "value": value, "propagateAtLaunch": false})).collect();
        tags.sort_by_cached_key(|tag| tag["key"].to_string());
        draft.set("spec.forProvider.autoScalingGroupTags", tags);
    }
}

fn carry_instances(draft: &mut Draft<'_>) {
    let is_block = draft.peek("instanceMarketOptions.marketType").as_text() == Some("capacity-block");
    let is_spot = draft.take("spot").is_some_and(|spot| match spot.value.as_text() {
        Some(_) => spot.value.is_true(),
        None => {
            draft.leave_out(Level::Incomplete, &spot, None, "it must be true or false");
            false
        }
    });
    if is_block || is_spot {
        draft.set("spec.forProvider.capacityType", if is_block { "CAPACITY_BLOCK" } else { "SPOT" });
    }

    let one = draft
        .take("instanceType")
        .filter(|one| one.value.as_text() != Some(""))
        .map(|one| Field { value: Value::list([one.value.clone()]), ..one });
    let several = draft.take("instanceTypes").filter(|types| !matches!(&types.value, Value::List(it) if it.is_empty()));
    if let Some(one) = one.as_ref().filter(|_| several.is_some()) {
        draft.leave_out(Level::Note, one, Some(InstanceTypes), "instanceTypes takes its place");
    }
    match several.or(one) {
        Some(types) if is_block => {
            draft.leave_out(Level::Note, &types, Some(InstanceTypes), "a capacity block's is in the launch template");
        }
        Some(types) => draft.put("spec.forProvider.instanceTypes", &types),
        None if is_block || ["launchTemplate", "instanceSelector"].iter().any(|key| is_set(&draft.peek(key))) => {}
        None => draft.set("spec.forProvider.instanceTypes", vec![DEFAULT_INSTANCE_TYPE]),
    }
    draft.omit("instanceSelector", Some(InstanceTypes), "the group keeps the types that eksctl chose");

    // eksctl's default family has changed over the years, so none is assumed.
    let has_own_image = ["ami", "launchTemplate"].iter().any(|key| is_set(&draft.peek(key)));
    match draft.peek("amiFamily").as_text().and_then(family) {
        Some(family) if !has_own_image => {
            draft.take("amiFamily");
            draft.set("spec.forProvider.amiFamily", family.to_string());
        }
        _ => draft.omit("amiFamily", Some(AmiType), "the group keeps the image that it has"),
    }
}

/// `eksctl --dry-run` writes what is unset as `""` or `{}`.
fn is_set(value: &Value) -> bool {
    !matches!(value.to_string().as_str(), "" | "{}") && !value.is_absent()
}

fn family(name: &str) -> Option<Family> {
    Family::parse(&name.replace("AmazonLinux", "AL").replace("Container", ""))
}

fn carry_template(draft: &mut Draft<'_>, cluster: &Value, name: &Value) {
    if draft.peek("launchTemplate").is_absent() {
        let stack = Value::concat(["eksctl-".into(), cluster.clone(), "-nodegroup-".into(), name.clone()]);
        draft.derive("spec.forProvider.launchTemplate.name", stack);
    }
    draft.carry("launchTemplate", "spec.forProvider.launchTemplate");
    for field in IN_TEMPLATE {
        draft.omit(field, Some(LaunchTemplateData), "it is in the launch template that eksctl made, which stays");
    }
}

fn carry_role(draft: &mut Draft<'_>) {
    match draft.take("iam.instanceRoleARN").filter(|role| is_set(&role.value)) {
        Some(role) => draft.put("spec.forProvider.nodeRoleArn", &role),
        None => draft.remark(Level::Note, draft.span, "eksctl made the role; add nodeRoleArn to allow a re-creation"),
    }
    draft.omit("iam.instanceRoleName", Some(NodeRoleArn), "the group keeps its role");
    if !draft.peek("iam").fields().is_empty() {
        draft.omit("iam", None, "Paddock manages no IAM role, and the group keeps the one that it has");
    }
}

/// eksctl takes a subnet's ID, or its name under `vpc.subnets`.
fn carry_subnets(draft: &mut Draft<'_>, private: &Subnets, public: &Subnets, has_efa: bool) {
    let is_private = draft.peek("privateNetworking").is_true();
    // eksctl lets a private group fall back on a public subnet, and never the reverse.
    let id_of = |name: &Value| {
        let found = private.get(&name.to_string()).filter(|_| is_private).or(public.get(&name.to_string()));
        found.filter(|id| !id.is_absent()).unwrap_or(name).clone()
    };
    let why = "the group keeps the subnets that eksctl chose; add subnetIds to allow a re-creation";
    if draft.peek("availabilityZones").is_absent()
        && let Some(mut subnets) = draft.take("subnets")
    {
        if let Value::List(names) = &subnets.value {
            subnets.value = Value::list(names.iter().map(id_of));
        }
        let is_name = |subnet: &Value| subnet.as_text().is_some_and(|text| !text.starts_with("subnet-"));
        // With EFA, eksctl picks one of them.
        let is_narrowed = has_efa && subnets.value.items().len() > 1;
        if is_narrowed || subnets.value.items().iter().any(is_name) {
            draft.leave_out(Level::Note, &subnets, Some(SubnetIds), why);
        } else {
            draft.put("spec.forProvider.subnetIds", &subnets);
        }
    }
    for field in ["subnets", "availabilityZones", "privateNetworking"] {
        draft.omit(field, Some(SubnetIds), "it only guided eksctl's choice of subnets, which the group keeps");
    }
}
