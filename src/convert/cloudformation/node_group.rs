//! `AWS::EKS::Nodegroup`.

use super::template::{LAUNCH_TEMPLATE, Template};
use crate::convert::draft::{Draft, rests_on_a_default};
use crate::convert::schema::Renames;
use crate::convert::value::{Field, Value};
use crate::convert::{Context, Level};
use crate::model::{self, halves};

const RENAMES: Renames = &[
    ("NodeRole", "nodeRoleArn"),
    ("Subnets", "subnetIds"),
    ("SourceSecurityGroups", "sourceSecurityGroupIds"),
    ("ForceUpdateEnabled", "forceUpdateVersion"),
];

/// The properties whose wrong value takes nodes or pods away, and their paths in a NodeGroup.
const DISRUPTIVE: [(&str, &str); 6] = [
    ("ScalingConfig.MinSize", "scalingConfig.minSize"),
    ("ScalingConfig.MaxSize", "scalingConfig.maxSize"),
    ("ScalingConfig.DesiredSize", "scalingConfig.desiredSize"),
    ("Version", "version"),
    ("LaunchTemplate.Version", "launchTemplate.version"),
    ("Taints", "taints"),
];

pub fn carry(draft: &mut Draft<'_>, id: &str, template: &Template<'_>, context: &mut Context<'_>) {
    draft.renames = RENAMES;
    carry_identity(draft, id, template, context);
    carry_template(draft, template, id);
    if !draft.peek("Properties.ScalingConfig.DesiredSize").is_absent() {
        draft.leave_size_alone();
    }
    if let Some(mut tags) = draft.take("Properties.Tags") {
        tags.value = as_map(&tags);
        draft.put("spec.forProvider.tags", &tags);
    }
    // An optional parameter that is left empty means that the property is not set.
    for name in ["Version", "ReleaseVersion", "AmiType"] {
        let path = format!("Properties.{name}");
        if draft.peek(&path).settle().as_text() == Some("") {
            draft.omit(&path, None, "it is empty");
        }
    }
    draft.carry("Properties", "spec.forProvider");
    draft.derive("spec.forProvider.region", template.options.value("AWS::Region").map(Value::from).unwrap_or_default());
    draft.set_account(template.options.value("AWS::AccountId"));
}

/// `certain` is the resource as it is without the parameters' defaults, which the stack need not have taken.
pub fn doubt_defaults(draft: &mut Draft<'_>, certain: &Value) {
    for (from, to) in DISRUPTIVE {
        let path = format!("Properties.{from}");
        let assumed = draft.peek(&path).settle();
        // What is unknown even with the defaults is asked for. Of the taints, only one that evicts is a danger.
        let is_harmless = to == "taints" && !assumed.any(&|part| part.as_text() == Some("NO_EXECUTE"));
        if is_harmless
            || !assumed.unknowns().is_empty()
            || certain.at(&path).settle().to_string() == assumed.to_string()
        {
            continue;
        }
        // Under an open condition, the field is inside the nearest part that exists.
        let mut outer = path.as_str();
        while certain.field(outer).is_none()
            && let Some((parent, _)) = outer.rsplit_once('.')
        {
            outer = parent;
        }
        draft.leave_unmanaged(&[to], &rests_on_a_default(&certain.at(outer), " or --stack NAME"));
    }
}

fn carry_identity(draft: &mut Draft<'_>, id: &str, template: &Template<'_>, context: &mut Context<'_>) {
    let written = draft.take("Properties.NodegroupName").filter(|name| name.value.settle().as_text() != Some(""));
    // The physical ID is `cluster/name`.
    let physical = template.options.value(id).map(halves);
    let name = physical.map(|(_, name)| name.into()).or_else(|| written.as_ref().map(|name| name.value.clone()));
    let known = name.as_ref().map(Value::settle);
    draft.name_object(known.as_ref().and_then(Value::as_text).unwrap_or(id), context);

    let (key, span) =
        written.map_or(("the name that CloudFormation generated".into(), draft.span), |f| (f.key, f.span));
    let value = name.unwrap_or_else(|| Value::Ref(id.into()));
    draft.put("spec.forProvider.nodeGroupName", &Field { key, value, span });
    if let Some((Some(cluster), _)) = physical {
        draft.take("Properties.ClusterName");
        draft.derive("spec.forProvider.clusterName", cluster.into());
        return;
    }
    let resource = template.resources.get(id).map(|resource| resource.value.clone()).unwrap_or_default();
    let is_literal = |path: &str| matches!(resource.at(path), Value::Text(_) | Value::Absent);
    let is_certain = ["Properties.NodegroupName", "Properties.ClusterName"].into_iter().all(is_literal)
        && resource.field("Condition").is_none();
    if !is_certain && !template.defaults_used.borrow().is_empty() {
        draft.doubt_identity("which group this is may rest on a parameter's default");
    }
}

/// A launch template of the same stack is named where its ID is not known, and stays at its present version.
fn carry_template(draft: &mut Draft<'_>, template: &Template<'_>, group: &str) {
    let version = draft.peek("Properties.LaunchTemplate.Version");
    let follows_template = matches!(&version, Value::Ref(attribute) if attribute.ends_with("VersionNumber"));
    if follows_template {
        let why = "the group stays at its present version; write a number, $Latest or $Default to manage it";
        draft.omit("Properties.LaunchTemplate.Version", Some(model::Field::LaunchTemplateVersion), why);
    }
    let Some((id, properties)) = template_of(draft, template, group) else { return };
    let is_alias = matches!(version.settle().as_text(), Some("$Latest" | "$Default")) || version.is_absent();
    let affects = (follows_template || is_alias).then_some(model::Field::LaunchTemplateData);
    draft.remember_harmless("LaunchTemplateData", &properties.at("LaunchTemplateData"), affects);
    let name = properties.at("LaunchTemplateName");
    if template.options.value(&id).is_none()
        && !name.is_absent()
        && let Some(Field { span, .. }) = draft.take("Properties.LaunchTemplate.Id")
    {
        let key = format!("{id}.LaunchTemplateName").into();
        draft.put("spec.forProvider.launchTemplate.name", &Field { key, value: name, span });
    }
    draft.remark(
        Level::Note,
        draft.span,
        format_args!("its launch template {id} is in this stack, and must be retained"),
    );
}

/// The logical ID and properties of the group's template, which it may name by reference, by version or by name.
fn template_of(draft: &Draft<'_>, template: &Template<'_>, group: &str) -> Option<(String, Value)> {
    let written = template.resources.get(group).map(|group| group.value.at("Properties.LaunchTemplate"));
    let blocks = [written.unwrap_or_default(), draft.peek("Properties.LaunchTemplate")];
    let references = ["Id", "Version"].into_iter().flat_map(|part| blocks.iter().map(move |block| block.at(part)));
    let by_name = template.launch_template_named(&draft.peek("Properties.LaunchTemplate.Name"));
    references.chain(by_name).find_map(|reference| template.properties_of(&reference, LAUNCH_TEMPLATE))
}

/// Tags are a map on this resource and a list of `Key` and `Value` on most others, so both are met.
fn as_map(tags: &Field) -> Value {
    let pair = |tag: &Value| {
        Some(Field { key: tag.field("Key")?.value.clone(), value: tag.field("Value")?.value.clone(), span: tags.span })
    };
    match &tags.value {
        Value::List(items) if let Some(pairs) = items.iter().map(pair).collect::<Option<Vec<_>>>() => Value::map(pairs),
        other => other.clone(),
    }
}
