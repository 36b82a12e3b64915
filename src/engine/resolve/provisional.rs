//! Defaults that status does not vouch for. The source may once have had another value, so the live group must confirm them.

use std::collections::{BTreeMap, BTreeSet};

use super::parameters::with_ancestors;
use super::references::Slot;
use super::substitute::Use;
use super::{Draft, Live, fields_at, instance_types, template};
use crate::api::ForProvider;
use crate::api::memory::Applied;
use crate::api::parameter::Parameter;
use crate::api::resolved::{ParameterState, Resolved, ResolvedParameter};
use crate::engine::diff::{self, Comparer};
use crate::engine::record::pins;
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
    let in_selectors = draft.filled.uses.iter().filter(|used| is_in_selector(&used.path));
    let selecting = with_ancestors(parameters, in_selectors.map(|used| used.name.as_str()));
    for record in records.iter_mut().filter(|record| is_doubted(record.state)) {
        // Such a selector has taken the live group's values, so their agreement shows nothing.
        let is_untestable = record.state == ParameterState::Unconfirmed && selecting.contains(record.name.as_str());
        let mut fields = decided.remove(record.name.as_str()).unwrap_or_default();
        let data = draft.filled.spec.launch_template.as_ref().and_then(|template| template.data.as_ref());
        if data.is_some_and(|data| template::inputs(data).iter().any(|field| fields.contains(field))) {
            fields.insert(Field::LaunchTemplateData);
        }
        if record.state == ParameterState::Redirected {
            fields.retain(|field| may_disturb(*field, &draft.desired, live.newest()));
        }
        let comparer = Comparer { desired: &draft.desired, template_name: live.template_name };
        let is_confirmed = !is_untestable
            && fields.is_disjoint(&draft.desired.unknown)
            && agrees(&fields, comparer, &draft.filled.spec, cloud, live.newest()).await;
        if is_confirmed {
            record.state = ParameterState::Defaulted;
        } else {
            draft.desired.provisional.extend(&fields - &draft.desired.unknown);
        }
    }
}

fn is_in_selector(path: &str) -> bool {
    ["subnetIdSelector", "instanceTypeSelector"].iter().any(|selector| path.starts_with(selector))
}

pub fn unconfirmed(resolved: &Resolved) -> BTreeSet<String> {
    let records = resolved.parameters.iter().filter(|record| record.state == ParameterState::Unconfirmed);
    records.map(|record| record.name.clone()).collect()
}

/// A parameter that was `unconfirmed` and now has a value is no edit of the selectors that it decides.
pub fn unpin_guesses(resolved: &mut Resolved, before: &BTreeSet<String>, parameters: &[Parameter], uses: &[Use]) {
    let known = before - &unconfirmed(resolved);
    if known.is_empty() {
        return;
    }
    let decided = fields_by_parameter(parameters, uses);
    let fields: BTreeSet<&Field> = known.iter().filter_map(|name| decided.get(name)).flatten().collect();
    if fields.contains(&Field::SubnetIds) {
        pins::doubt(resolved, Slot::Subnets.path());
    }
    if instance_types::INPUTS.iter().any(|field| fields.contains(field)) {
        pins::doubt(resolved, instance_types::PATH);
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

async fn agrees(
    fields: &BTreeSet<Field>,
    comparer: Comparer<'_>,
    spec: &ForProvider,
    cloud: &dyn Cloud,
    group: &Group,
) -> bool {
    let desired = comparer.desired;
    if !fields.is_disjoint(&comparer.differing_fields(group)) {
        return false;
    }
    if fields.contains(&Field::LaunchTemplateData) {
        let Ok(version) = template::own_live_version(cloud, spec, group).await else { return false };
        if !version.zip(desired.template.as_ref()).is_some_and(|(version, content)| version.holds(content)) {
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
