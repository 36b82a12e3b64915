//! Defaults that status does not vouch for. The source may once have had another value, so the live group must confirm them.

use std::collections::{BTreeMap, BTreeSet};

use super::parameters::with_ancestors;
use super::substitute::Use;
use super::{Draft, Live, fields_at, template};
use crate::api::memory::Applied;
use crate::api::parameter::Parameter;
use crate::api::resolved::{ParameterState, ResolvedParameter};
use crate::engine::diff::{self, Comparer};
use crate::model::{AsgTags, Desired, Effect, Field, Group};
use crate::ports::cloud::Cloud;

/// Confirms each doubted default with which the newest group agrees, and marks the fields of the others.
pub async fn settle(
    draft: &mut Draft,
    cloud: &dyn Cloud,
    parameters: &[Parameter],
    records: &mut [ResolvedParameter],
    live: Live<'_>,
) {
    let is_doubted = |state| matches!(state, ParameterState::Unconfirmed | ParameterState::Redirected);
    if !records.iter().any(|record| is_doubted(record.state)) {
        return;
    }
    let mut decided = fields_by_parameter(parameters, &draft.filled.uses);
    for record in records.iter_mut().filter(|record| is_doubted(record.state)) {
        let mut fields = decided.remove(record.name.as_str()).unwrap_or_default();
        let data = draft.filled.spec.launch_template.as_ref().and_then(|template| template.data.as_ref());
        if data.is_some_and(|data| template::inputs(data).iter().any(|field| fields.contains(field))) {
            fields.insert(Field::LaunchTemplateData);
        }
        if record.state == ParameterState::Redirected {
            fields.retain(|field| may_disturb(*field, &draft.desired, live.newest()));
        }
        let comparer = Comparer { desired: &draft.desired, template_name: live.template_name };
        let is_confirmed =
            fields.is_disjoint(&draft.desired.unknown) && agrees(&fields, comparer, cloud, live.newest()).await;
        if is_confirmed {
            record.state = ParameterState::Defaulted;
        } else {
            draft.desired.provisional.extend(&fields - &draft.desired.unknown);
        }
    }
}

/// The fields that each parameter decides, itself or through those that are built from it.
fn fields_by_parameter(parameters: &[Parameter], uses: &[Use]) -> BTreeMap<String, BTreeSet<Field>> {
    let mut users = BTreeMap::<_, BTreeSet<_>>::new();
    for used in uses {
        fields_at(&used.path)
            .into_iter()
            .for_each(|field| _ = users.entry(field).or_default().insert(used.name.as_str()));
    }
    let mut decided = BTreeMap::<_, BTreeSet<_>>::new();
    for (field, names) in users {
        with_ancestors(parameters, names)
            .into_iter()
            .for_each(|name| _ = decided.entry(name.into()).or_default().insert(field));
    }
    decided
}

/// Whether the spec's value for `field` could cost `group` a node or a pod, if it differs.
fn may_disturb(field: Field, desired: &Desired, group: &Group) -> bool {
    let (wanted, live) = (desired.config.scaling_config, group.config.scaling_config);
    match field {
        Field::MaxSize => wanted.max_size < live.max_size,
        Field::DesiredSize | Field::Taints => true,
        _ => field.effect() != Effect::InPlace,
    }
}

async fn agrees(fields: &BTreeSet<Field>, comparer: Comparer<'_>, cloud: &dyn Cloud, group: &Group) -> bool {
    let desired = comparer.desired;
    if !fields.is_disjoint(&comparer.differing_fields(group)) {
        return false;
    }
    if fields.contains(&Field::LaunchTemplateData) {
        let Ok(version) = template::own_live_version(cloud, group).await else { return false };
        if version.and_then(|version| version.description).as_ref() != desired.template.as_ref().map(|it| &it.hash) {
            return false;
        }
    }
    if fields.contains(&Field::AutoScalingGroupTags) {
        for asg in &group.auto_scaling_groups {
            let Ok(live) = cloud.asg_tags(asg).await else { return false };
            let edit =
                diff::asg_tags(&desired.asg_tags, &live, &Applied::default(), &AsgTags::new(), group.id.cluster());
            if !edit.set.is_empty() {
                return false;
            }
        }
        return !group.auto_scaling_groups.is_empty();
    }
    true
}
