//! What a change below `forProvider` does, as the engine would judge it of a group that matches the old side.

use super::Difference;
use super::meaning::Meaning;
use super::outcome::Outcome;
use crate::convert::schema::field_of;
use crate::model::{Effect, Field};

pub fn outcome(change: &Difference, old: &Meaning<'_>, new: &Meaning<'_>) -> Outcome {
    let Some(field) = field_of(&change.field) else {
        return if change.field == "forceUpdateVersion" { Outcome::NONE } else { Outcome::unknown() };
    };
    let is_dropped = change.to.is_none() && new.is_native();
    let follows = |policy| new.setting(policy).is_some();
    Outcome::of(match field {
        Field::LaunchTemplate | Field::LaunchTemplateVersion | Field::LaunchTemplateData if new.is_native() => {
            return template(change, field, old, new).map_or(Outcome::NONE, Outcome::of);
        }
        // The policy was beaten by the written value.
        Field::Version if is_dropped && follows("spec.upgrade.version") => return Outcome::may_roll(),
        Field::ReleaseVersion if is_dropped && follows("spec.upgrade.release") => return Outcome::may_roll(),
        // The controller's own region may be another.
        Field::Region | Field::ClusterName => Effect::Replaces,
        Field::Labels | Field::Taints | Field::Tags | Field::AutoScalingGroupTags => Effect::InPlace,
        // Paddock stops managing the field, and the group keeps its value.
        _ if is_dropped => return Outcome::NONE,
        // An autoscaler may have taken the group past the new size.
        Field::DesiredSize if new.is_native() && follows("spec.desiredSizePolicy") => Effect::RemovesNodes,
        Field::MaxSize | Field::DesiredSize if grows(change) => Effect::InPlace,
        // Paddock moves the type into the template.
        Field::InstanceTypes if [old, new].into_iter().all(is_capacity_block) => Effect::RollsNodes,
        _ => field.effect(),
    })
}

fn grows(change: &Difference) -> bool {
    let [from, to] = [&change.from, &change.to].map(|size| size.as_deref()?.parse::<i64>().ok());
    from.zip(to).is_some_and(|(from, to)| to > from)
}

fn is_capacity_block(group: &Meaning<'_>) -> bool {
    group.is_native() && group.field("capacityType") == "CAPACITY_BLOCK" && group.has(Field::LaunchTemplateData.path())
}

#[derive(PartialEq)]
enum Template<'a> {
    Unmanaged,
    Own,
    /// By ID and name. With `data`, it is adopted.
    Named(&'a str, &'a str),
}

impl<'a> Template<'a> {
    fn of(group: &'a Meaning<'_>) -> Self {
        match (group.field("launchTemplate.id"), group.field("launchTemplate.name")) {
            ("", "") if group.has(Field::LaunchTemplateData.path()) => Self::Own,
            ("", "") => Self::Unmanaged,
            (id, name) => Self::Named(id, name),
        }
    }
}

/// EKS cannot give a group a template, take it away or swap it.
fn template(change: &Difference, field: Field, old: &Meaning<'_>, new: &Meaning<'_>) -> Option<Effect> {
    let (is_added, is_dropped) = (change.from.is_none(), change.to.is_none());
    match (Template::of(old), Template::of(new)) {
        (Template::Named(..), Template::Unmanaged) => None,
        (before, after) if before != after => Some(Effect::Replaces),
        _ if is_dropped && !(field == Field::LaunchTemplateData && new.has(field.path())) => None,
        _ => Some(match change.field.strip_prefix("launchTemplate.data.") {
            Some("imageId") if is_added || is_dropped => Effect::Replaces,
            // A group keeps the types of the request that made it.
            Some("instanceType") if is_added && !is_capacity_block(old) => Effect::Replaces,
            _ => field.effect(),
        }),
    }
}

/// Why the new side would not make all of these changes.
pub fn holds(changes: &[Difference], new: &Meaning<'_>) -> Option<&'static str> {
    let immutable = || changes.iter().filter(|change| change.outcome.effect == Some(Effect::Replaces));
    let moves = |change: &Difference| matches!(field_of(&change.field), Some(Field::Region | Field::ClusterName));
    if !new.is_native() || changes.iter().all(|change| change.outcome.effect.is_none()) {
        None
    } else if new.is_paused() {
        Some("the object is paused")
    } else if !new.allows("Update") {
        Some("managementPolicies lacks Update")
    } else if immutable().any(moves) {
        Some("a group never moves to another cluster or region")
    } else if immutable().next().is_none() {
        None
    } else if new.setting("spec.replacementPolicy").is_none() {
        Some("a new group needs a replacementPolicy")
    } else {
        (!new.allows("Create") || !new.allows("Delete"))
            .then_some("a new group needs Create, Update and Delete in managementPolicies")
    }
}
