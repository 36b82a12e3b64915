//! A self-managed node Auto Scaling group, as a new managed group to run beside it.

use super::template::{LAUNCH_TEMPLATE, Template};
use crate::convert::draft::Draft;
use crate::convert::value::{Field, Value};
use crate::convert::{Context, Level};
use crate::model::Field::LaunchTemplateData;

const CLUSTER_TAG: &str = "kubernetes.io/cluster/";
const MIXED: &str = "Properties.MixedInstancesPolicy";

/// What to do about each launch setting that a managed group cannot take as it is.
const BY_HAND: [(&str, &str); 5] = [
    ("UserData", "EKS joins the nodes itself; move labels and taints to their fields, and the rest to userData"),
    ("ImageId", "EKS picks the image; set amiFamily, or imageId for a custom one"),
    ("SecurityGroupIds", "nodes get the cluster's group; add others under launchTemplate.data.securityGroupIds"),
    ("SecurityGroups", "nodes get the cluster's group; add others under launchTemplate.data.securityGroupIds"),
    ("NetworkInterfaces", "name security groups, and no subnet, under launchTemplate.data"),
];

/// False, with the draft untouched, if the group holds no Kubernetes nodes.
pub fn carry(draft: &mut Draft<'_>, id: &str, template: &Template<'_>, context: &mut Context<'_>) -> bool {
    let Some(cluster) = draft.peek("Properties.Tags").items().iter().find_map(|tag| cluster_of(&tag.at("Key"))) else {
        return false;
    };
    draft.name_object(id, context);
    draft.unset("spec.adoptionPolicy");
    draft.unset("spec.deletionPolicy");
    draft.derive("spec.forProvider.clusterName", cluster);
    draft.derive("spec.forProvider.region", template.options.value("AWS::Region").map(Value::from).unwrap_or_default());
    draft.leave_size_alone();
    for (from, to) in [
        ("Properties.VPCZoneIdentifier", "subnetIds"),
        ("Properties.MinSize", "scalingConfig.minSize"),
        ("Properties.MaxSize", "scalingConfig.maxSize"),
        ("Properties.DesiredCapacity", "scalingConfig.desiredSize"),
        ("Properties.Tags", "autoScalingGroupTags"),
        ("UpdatePolicy.AutoScalingRollingUpdate.MaxBatchSize", "updateConfig.maxUnavailable"),
    ] {
        draft.carry(from, &format!("spec.forProvider.{to}"));
    }
    if !draft.peek("UpdatePolicy").fields().iter().all(|policy| policy.value.to_string() == "{}") {
        draft.omit("UpdatePolicy", None, "EKS drains and replaces the nodes itself");
    }
    carry_launch_settings(draft, id, template);
    carry_mixed_instances(draft);
    let steps = "this is a new group beside the self-managed one; settle the other points, remove managementPolicies, \
                 apply, then drain the old nodes and delete their Auto Scaling group";
    draft.remark(Level::Incomplete, draft.span, steps);
    true
}

fn cluster_of(key: &Value) -> Option<Value> {
    let parts = if let Value::Concat(parts) = key { parts } else { std::slice::from_ref(key) };
    let (first, rest) = parts.split_first()?;
    let start = first.as_text()?.strip_prefix(CLUSTER_TAG)?.into();
    Some(Value::concat([start].into_iter().chain(rest.iter().cloned())))
}

fn carry_mixed_instances(draft: &mut Draft<'_>) {
    if let Some(mut overrides) = draft.take(&format!("{MIXED}.LaunchTemplate.Overrides")) {
        if let Value::List(items) = &overrides.value {
            overrides.value = Value::list(items.iter().map(|item| item.at("InstanceType")));
        }
        draft.put("spec.forProvider.instanceTypes", &overrides);
    }
    draft.take(&format!("{MIXED}.LaunchTemplate"));
    let Some(shares) = draft.take(&format!("{MIXED}.InstancesDistribution")) else { return };
    let [base, above] = ["OnDemandBaseCapacity", "OnDemandPercentageAboveBaseCapacity"]
        .map(|name| Some(shares.value.at(name).settle()).filter(|share| !share.is_absent()).map(|s| s.to_string()));
    match (base.as_deref(), above.as_deref()) {
        (_, None | Some("100")) => draft.leave_out(Level::Note, &shares, None, "all nodes are on demand"),
        (None | Some("0"), Some("0")) => {
            draft.set("spec.forProvider.capacityType", "SPOT");
            draft.leave_out(Level::Note, &shares, None, "all nodes are spot, and EKS picks the pools");
        }
        _ => {
            draft.leave_out(Level::Incomplete, &shares, None, "a group is all spot or all on demand; make one of each")
        }
    }
}

fn carry_launch_settings(draft: &mut Draft<'_>, id: &str, template: &Template<'_>) {
    let written = template.resources.get(id).map(|group| group.value.clone()).unwrap_or_default();
    let mixed = format!("{MIXED}.LaunchTemplate.LaunchTemplateSpecification");
    let mut settings = None;
    for (path, kind) in [
        ("Properties.LaunchTemplate", LAUNCH_TEMPLATE),
        (&mixed, LAUNCH_TEMPLATE),
        ("Properties.LaunchConfigurationName", "AWS::AutoScaling::LaunchConfiguration"),
    ] {
        let Some(field) = draft.take(path) else { continue };
        // As written too, since a deployed stack gives a physical ID in place of the reference.
        let references = [written.at(path), field.value.clone()]
            .map(|v| v.field("LaunchTemplateId").map_or(v.clone(), |id| id.value.clone()));
        settings = references.iter().find_map(|reference| template.properties_of(reference, kind));
        if settings.is_none() {
            let why = "it is not in this template; set nodeRoleArn and instanceTypes from it";
            draft.leave_out(Level::Incomplete, &field, Some(LaunchTemplateData), why);
        }
    }
    let Some((owner, properties)) = settings else { return };
    let data = properties.field("LaunchTemplateData").map_or(&properties, |data| &data.value);
    for setting in data.fields() {
        let name = setting.key.to_string();
        let field = Field { key: format!("{owner}.{name}").into(), ..setting.clone() };
        let with = |value: Value| Field { value, ..field.clone() };
        match name.as_str() {
            "InstanceType" => draft.put("spec.forProvider.instanceTypes", &with(Value::list([field.value.clone()]))),
            "IamInstanceProfile" => draft.put("spec.forProvider.nodeRoleArn", &with(role(&owner, template))),
            "SpotPrice" => draft.set("spec.forProvider.capacityType", "SPOT"),
            "KeyName" if field.value.settle().as_text() == Some("") => {}
            "BlockDeviceMappings" | "MetadataOptions" | "KeyName" | "Monitoring" | "Placement" => {
                let block =
                    Field { key: owner.as_str().into(), value: Value::map([setting.clone()]), span: field.span };
                draft.put("spec.forProvider.launchTemplate.data", &block);
            }
            _ => {
                let advice = BY_HAND.iter().find(|(setting, _)| *setting == name).map(|(_, advice)| *advice);
                let why = advice.unwrap_or("set it under launchTemplate.data if the new nodes need it");
                draft.leave_out(Level::Incomplete, &field, Some(LaunchTemplateData), why);
            }
        }
    }
}

/// A managed group takes the role that is inside the instance profile.
fn role(owner: &str, template: &Template<'_>) -> Value {
    let properties = |id: &str| Some(template.resources.get(id.split('.').next()?)?.value.at("Properties"));
    let inside = || {
        let settings = properties(owner)?;
        let paths = ["LaunchTemplateData.IamInstanceProfile.Arn", "LaunchTemplateData.IamInstanceProfile.Name"];
        let profile = paths.iter().chain(&["IamInstanceProfile"]).find_map(|path| settings.field(path))?;
        let Value::Ref(profile) = &profile.value else { return None };
        match properties(profile)?.at("Roles").items() {
            [Value::Ref(role)] if template.resources.contains_key(role) => Some(format!("{role}.Arn")),
            _ => None,
        }
    };
    template.evaluate(&Value::Ref(inside().unwrap_or_else(|| "nodeRoleArn".to_owned()).into()))
}
