//! Defaults that status does not vouch for. The source may once have had another value, so the live group must confirm them.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::parameters::with_ancestors;
use super::{Draft, fields_at, template};
use crate::api::parameter::Parameter;
use crate::api::resolved::{ParameterState, ResolvedParameter};
use crate::model::ami::Family;
use crate::model::{Desired, Field, Group};
use crate::ports::cloud::Cloud;

/// Confirms each doubted default with which `group` agrees, and marks the fields of the others.
pub async fn settle(
    draft: &mut Draft,
    cloud: &dyn Cloud,
    parameters: &[Parameter],
    records: &mut [ResolvedParameter],
    group: &Group,
) {
    for record in records.iter_mut().filter(|record| record.state == ParameterState::Unconfirmed) {
        let uses = draft.filled.uses.iter();
        let uses = uses.filter(|used| with_ancestors(parameters, [used.name.as_str()]).contains(record.name.as_str()));
        let mut fields: BTreeSet<_> = uses.flat_map(|used| fields_at(&used.path)).collect();
        let data = draft.filled.spec.launch_template.as_ref().and_then(|template| template.data.as_ref());
        if data.is_some_and(|data| template::inputs(data).iter().any(|field| fields.contains(field))) {
            fields.insert(Field::LaunchTemplateData);
        }
        let mut is_confirmed = true;
        for field in &fields {
            is_confirmed =
                is_confirmed && draft.desired.knows(*field) && agrees(*field, &draft.desired, cloud, group).await;
        }
        if is_confirmed {
            record.state = ParameterState::Defaulted;
        } else {
            draft.desired.provisional.extend(&fields - &draft.desired.unknown);
        }
    }
}

async fn agrees(field: Field, desired: &Desired, cloud: &dyn Cloud, group: &Group) -> bool {
    let (wanted, live) = (&desired.config, &group.config);
    match field {
        Field::AmiFamily => {
            desired.ami_family.is_none_or(|family| live.ami_type.as_deref().and_then(Family::of) == Some(family))
        }
        Field::Labels => wanted.labels.as_ref().is_none_or(|labels| *labels == live.labels.clone().unwrap_or_default()),
        Field::LaunchTemplate => match (&wanted.launch_template, &live.launch_template) {
            (Some(wanted), Some(live)) => template::is_same(wanted, live),
            (None, Some(_)) => desired.template.is_some() && desired.custom_image == group.has_custom_image(),
            (wanted, None) => wanted.is_none() && desired.template.is_none(),
        },
        Field::LaunchTemplateData => template::own_live_version(cloud, group).await.is_ok_and(|version| {
            version.and_then(|version| version.description).as_ref()
                == desired.template.as_ref().map(|content| &content.hash)
        }),
        Field::AutoScalingGroupTags => {
            for name in &group.auto_scaling_groups {
                let has_all =
                    |tags: crate::model::AsgTags| desired.asg_tags.iter().all(|(key, tag)| tags.get(key) == Some(tag));
                if !cloud.asg_tags(name).await.is_ok_and(has_all) {
                    return false;
                }
            }
            !group.auto_scaling_groups.is_empty()
        }
        _ => {
            let at = |config: Json| field.path().split('.').fold(config, |parent, key| parent[key].clone());
            is_part(&at(json!(wanted)), &at(json!(live)))
        }
    }
}

/// Whether all that `wanted` sets is so in `live`. Order is no difference.
fn is_part(wanted: &Json, live: &Json) -> bool {
    let set = |json: &Json| json.as_array().into_iter().flatten().map(Json::to_string).collect::<BTreeSet<_>>();
    match wanted {
        Json::Null => true,
        Json::Object(members) => members.iter().all(|(key, member)| is_part(member, &live[key])),
        Json::Array(_) => set(wanted) == set(live),
        _ => wanted == live,
    }
}
