//! Stages that no group can reach, groups that no stage takes, and approvals that cannot count.

use std::collections::BTreeSet;

use kube::ResourceExt;

use super::warning;
use crate::api::NodeGroup;
use crate::api::reference::Operator::{self, DoesNotExist, Exists, In, NotIn};
use crate::api::rollout_plan::{RolloutPlanSpec, Stage};
use crate::validate::Fault;

pub fn of_plan(plan: &RolloutPlanSpec) -> Vec<Fault> {
    let mut warnings = Vec::new();
    for (index, stage) in plan.stages.iter().enumerate() {
        if let Some(earlier) = shadowing(&plan.stages[..index], stage) {
            let message = format!("{} can have no group: all that it selects belong to {earlier}", stage.name);
            let fix = "a group belongs to the first stage that selects it: narrow the earlier one";
            warnings.push(warning(format!("spec.stages[{index}].name"), message, fix));
        }
        for (place, release) in stage.approved.iter().flatten().enumerate().filter(|(_, it)| plan.blocks(it)) {
            let message = format!("{release} is also in blockedReleases, so no stage takes it");
            let fix = "take it out of one of the two lists";
            warnings.push(warning(format!("spec.stages[{index}].approved[{place}]"), message, fix));
        }
    }
    warnings
}

/// Nothing can be said of a group whose namespace is left to the tool that applies it.
pub fn of_staging(group: &NodeGroup, plan: &RolloutPlanSpec) -> Option<Fault> {
    let namespace = group.metadata.namespace.as_deref().filter(|namespace| !namespace.is_empty())?;
    let name = group.spec.rollout_plan()?;
    plan.stage_of(namespace, group.labels()).is_none().then(|| {
        let message = format!("{name} has no stage for this group, which is then neither created nor upgraded");
        let fix = format!("give the group the labels of a stage that lists the namespace {namespace}, or add one");
        warning("spec.upgrade.rolloutPlan", message, &fix)
    })
}

/// The names of the earlier stages that between them take every group of `stage`, if they do.
fn shadowing(earlier: &[Stage], stage: &Stage) -> Option<String> {
    let own = terms(stage);
    let is_wider = |other: &&Stage| terms(other).iter().all(|wide| own.iter().any(|term| term.implies(wide)));
    let wider: Vec<_> = earlier.iter().filter(is_wider).collect();
    let taker = |namespace| wider.iter().position(|it| it.namespaces.iter().any(|it| it == "*" || it == namespace));
    let takers: BTreeSet<_> = stage.namespaces.iter().map(taker).collect::<Option<_>>()?;
    Some(takers.into_iter().map(|index| wider[index].name.as_str()).collect::<Vec<_>>().join(" or "))
}

/// One demand of a selector.
struct Term<'a> {
    key: &'a str,
    operator: Operator,
    values: BTreeSet<&'a String>,
}

fn terms(stage: &Stage) -> Vec<Term<'_>> {
    let Some(selector) = &stage.selector else { return Vec::new() };
    let labels = selector.match_labels.iter().flatten();
    let labels = labels.map(|(key, value)| Term { key, operator: In, values: [value].into() });
    let requirements = selector.match_expressions.iter().flatten();
    let requirements = requirements.map(|it| Term {
        key: &it.key,
        operator: it.operator,
        values: it.values.iter().flatten().collect(),
    });
    labels.chain(requirements).collect()
}

impl Term<'_> {
    fn implies(&self, other: &Self) -> bool {
        self.key == other.key
            && match (self.operator, other.operator) {
                (In, In) => self.values.is_subset(&other.values),
                (In, NotIn) => self.values.is_disjoint(&other.values),
                (NotIn, NotIn) => self.values.is_superset(&other.values),
                (In | Exists, Exists) | (DoesNotExist, NotIn | DoesNotExist) => true,
                _ => false,
            }
    }
}

#[cfg(test)]
mod tests {
    use paddock_dev::json::Doc;

    use super::*;

    fn stage(name: &str, namespaces: &str, selector: &str) -> Stage {
        let stage = format!("{{name: {name}, namespaces: [{namespaces}], selector: {{{selector}}}}}");
        serde_json::from_value(stage.value()).unwrap()
    }

    #[test]
    fn a_stage_is_shadowed_only_if_each_of_its_namespaces_is() {
        let earlier = [stage("one", "a, b", ""), stage("two", "c", ""), stage("all", "'*'", "matchLabels: {k: v}")];
        for (namespaces, selector, expected) in [
            ("a", "", Some("one")),
            ("c, b, a", "", Some("one or two")),
            ("a, d", "", None),
            ("'*'", "", None),
            ("'*'", "matchLabels: {k: v, more: v}", Some("all")),
            ("d", "matchLabels: {other: v}", None),
        ] {
            let found = shadowing(&earlier, &stage("last", namespaces, selector));
            assert_eq!(found.as_deref(), expected, "{namespaces} {selector}");
        }
    }

    #[test]
    fn a_selector_shadows_another_exactly_where_it_takes_all_of_its_groups() {
        let demands = ["In [a]", "In [b]", "In [a, b]", "NotIn [a]", "NotIn [a, b]", "Exists []", "DoesNotExist []"];
        let stages = demands.map(|demand| {
            let (operator, values) = demand.split_once(' ').unwrap();
            stage("s", "ns", &format!("matchExpressions: [{{key: k, operator: {operator}, values: {values}}}]"))
        });
        for (first, second) in stages.iter().flat_map(|first| stages.iter().map(move |second| (first, second))) {
            let plan = RolloutPlanSpec { stages: vec![first.clone(), second.clone()], blocked_releases: None };
            let is_reached = [None, Some("a"), Some("b"), Some("c")].iter().any(|value| {
                plan.stage_of("ns", &value.iter().map(|value| ("k".into(), (*value).into())).collect()) == Some(1)
            });
            assert_eq!(of_plan(&plan).is_empty(), is_reached, "{plan:?}");
        }
    }
}
