//! How a group stands to the other objects of its input: what its refs find, and what its labels choose.

use jiff::Timestamp;
use serde_json::Value as Json;

use super::meaning::{Facts, Meaning, flatten, is_written, setting};
use super::outcome::Outcome;
use super::own_kinds::{freezes, has_ended, thaws};
use super::{Difference, unequal};
use crate::api::scope::{LabelSelector, Labels};
use crate::convert::schema::field_of;
use crate::ports::objects::TargetKind;

/// The literal, its ref and its selector, below `forProvider`.
const SLOTS: [(TargetKind, &str, [&str; 3]); 6] = [
    (TargetKind::Cluster, "", ["clusterName", "clusterNameRef", "clusterNameSelector"]),
    (TargetKind::Role, "", ["nodeRoleArn", "nodeRoleArnRef", "nodeRoleArnSelector"]),
    (TargetKind::Subnet, "", ["subnetIds", "subnetIdRefs", "subnetIdSelector"]),
    (
        TargetKind::SecurityGroup,
        "remoteAccess.",
        ["sourceSecurityGroupIds", "sourceSecurityGroupIdRefs", "sourceSecurityGroupIdSelector"],
    ),
    (TargetKind::LaunchTemplate, "launchTemplate.", ["id", "idRef", "idSelector"]),
    (
        TargetKind::SecurityGroup,
        "launchTemplate.data.",
        ["securityGroupIds", "securityGroupIdRefs", "securityGroupIdSelector"],
    ),
];

/// Where a ref or a selector is unchanged, and finds something else.
pub fn targets(old: &Meaning<'_>, new: &Meaning<'_>) -> Vec<Difference> {
    let mut changes = Vec::new();
    for (kind, block, names) in SLOTS {
        let path = format!("{block}{}", names[0]);
        let found = |side: &Meaning<'_>| {
            let each = pointers(side, block, names).into_iter();
            let mut all: Vec<_> = each.filter_map(|it| side.around.targets(kind, side.namespace, it)).collect();
            all.sort();
            (!all.is_empty()).then(|| format!("[{}]", all.join(", ")))
        };
        let (from, to) = (found(old), found(new));
        if from == to || old.field(&path) != new.field(&path) {
            continue;
        }
        let follows = pointers(new, block, names).iter().any(|pointer| pointer["policy"]["resolve"] == "Always");
        let outcome = match field_of(&path).filter(|_| follows) {
            Some(field) => Outcome::of(field.effect()),
            None => Outcome::may(&[], "a running group keeps its value"),
        };
        changes.push(Difference { field: path, from, to, outcome });
    }
    changes
}

/// A literal beats refs, and they beat a selector.
fn pointers<'a>(side: &Meaning<'a>, block: &str, names: [&str; 3]) -> Vec<&'a Json> {
    let block = block.split_terminator('.').fold(&side.group.manifest["spec"]["forProvider"], |json, key| &json[key]);
    match names.iter().map(|name| &block[name]).enumerate().find(|(_, json)| is_written(json)) {
        None | Some((0, _)) => Vec::new(),
        Some((_, Json::Array(refs))) => refs.iter().collect(),
        Some((_, one)) => vec![one],
    }
}

/// Where other labels put the group in another stage or Freeze. A change of those objects is an entry of its own.
pub fn memberships(old: &Meaning<'_>, new: &Meaning<'_>, now: Timestamp) -> Vec<Difference> {
    let [before, after] = [old, new].map(labels);
    if before == after {
        return Vec::new();
    }
    let mut changes = Vec::new();
    let selects = |spec: &Json, labels: &Labels| {
        let mut namespaces = spec["namespaces"].as_array().into_iter().flatten();
        let selector = serde_json::from_value::<LabelSelector>(spec["selector"].clone());
        namespaces.any(|it| it == "*" || new.namespace.is_none_or(|namespace| it == namespace))
            && selector.ok().is_none_or(|selector| selector.matches(labels))
    };
    for (name, freeze) in new.around.own.get("Freeze").into_iter().flatten().filter(|(_, it)| !has_ended(it, now)) {
        let [from, to] = [&before, &after].map(|labels| selects(freeze, labels).then(|| "selects it".to_owned()));
        if from != to {
            let outcome = if to.is_some() { freezes() } else { thaws() };
            changes.push(Difference { field: format!("Freeze/{name}"), from, to, outcome });
        }
    }
    let Some(name) = new.setting("spec.upgrade.rolloutPlan") else { return changes };
    let in_plan = match new.around.spec_of("RolloutPlan", name) {
        Some(plan) => {
            let [from, to] = [&before, &after].map(|labels| {
                let stages = plan["stages"].as_array().into_iter().flatten().filter(|stage| selects(stage, labels));
                // Which is the first depends on the namespace.
                let possible = stages.take(if new.namespace.is_some() { 1 } else { usize::MAX });
                let names: Vec<_> = possible.filter_map(|stage| stage["name"].as_str()).collect();
                (!names.is_empty()).then(|| format!("stage {}", names.join(" or ")))
            });
            let outcome = if to.is_some() { Outcome::may_roll() } else { Outcome::holds("stops its upgrades") };
            Vec::from_iter((from != to).then(|| Difference { field: format!("RolloutPlan/{name}"), from, to, outcome }))
        }
        // Any label may choose the stage of a plan that is not here.
        None => {
            let [before, after] = [old, new].map(|side| {
                let mut facts = Facts::new();
                flatten("metadata.labels", &setting("", &side.group.manifest["metadata"]["labels"]), &mut facts);
                facts
            });
            let with_outcome = |change| Difference { outcome: Outcome::may_roll(), ..change };
            unequal(&before, &after).into_iter().map(with_outcome).collect()
        }
    };
    changes.extend(in_plan);
    changes
}

fn labels(side: &Meaning<'_>) -> Labels {
    let written = side.group.manifest["metadata"]["labels"].as_object().into_iter().flatten();
    written.map(|(key, value)| (key.clone(), value.as_str().map_or_else(|| value.to_string(), str::to_owned))).collect()
}
