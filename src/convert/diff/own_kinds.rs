//! ProviderConfigs, RolloutPlans and Freezes. They also reach groups that are not in the input.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value as Json;

use super::meaning::{Facts, flatten, setting};
use super::outcome::Outcome;
use super::surroundings::Surroundings;
use super::{Difference, Status, unequal};
use crate::risk::Risks;

#[derive(Debug, Serialize)]
pub struct ObjectDiff {
    pub kind: String,
    pub name: String,
    pub status: Status,
    pub changes: Vec<Difference>,
    pub risks: Risks,
    /// What adding or removing it does.
    #[serde(skip)]
    pub words: &'static str,
}

/// Those that differ.
pub fn compare(old: &Surroundings<'_>, new: &Surroundings<'_>, now: Timestamp) -> Vec<ObjectDiff> {
    let kinds = [old, new].into_iter().flat_map(|side| &side.own);
    let keys: BTreeSet<_> = kinds.flat_map(|(kind, all)| all.keys().map(move |name| (*kind, *name))).collect();
    let mut diffs = Vec::new();
    for (kind, name) in keys {
        let (status, whole, changes) = match [old, new].map(|side| side.spec_of(kind, name)) {
            [Some(before), Some(after)] => {
                let mut changes = unequal(&facts(before), &facts(after));
                for change in &mut changes {
                    change.outcome = match kind {
                        "Freeze" if has_ended(before, now) && has_ended(after, now) => Outcome::NONE,
                        "Freeze" => of_freeze(change, before, after),
                        "RolloutPlan" => of_plan(change, before, after),
                        "ProviderConfig" => of_config(change, before, after),
                        _ => Outcome::unknown(),
                    };
                }
                (Status::Changed, Outcome::NONE, changes)
            }
            [Some(before), None] => (Status::Removed, removed(kind, before, now), Vec::new()),
            [None, after] => (Status::Added, added(kind, after.is_some_and(|it| has_ended(it, now))), Vec::new()),
        };
        if status != Status::Changed || !changes.is_empty() {
            let outcomes = changes.iter().map(|change| &change.outcome).chain([&whole]);
            let risks = outcomes.flat_map(|outcome| &outcome.risks).copied().collect();
            diffs.push(ObjectDiff { kind: kind.into(), name: name.into(), status, changes, risks, words: whole.words });
        }
    }
    diffs
}

fn facts(spec: &Json) -> Facts {
    let (mut facts, mut spec) = (Facts::new(), spec.clone());
    // Their order is their meaning.
    if let Some(stages) = spec.get_mut("stages").and_then(Json::as_array_mut).map(std::mem::take) {
        let names: Vec<_> = stages.iter().map(|stage| stage["name"].as_str().unwrap_or_default()).collect();
        facts.insert("spec.stages".into(), names.join(" then "));
        for (stage, name) in stages.iter().zip(names) {
            let path = format!("spec.stages[{name}]");
            flatten(&path, &setting("", stage), &mut facts);
            facts.remove(&format!("{path}.name"));
        }
    }
    flatten("spec", &setting("", &spec), &mut facts);
    for member in ["from", "until"] {
        facts.extend(time(&spec, member).map(|time| (format!("spec.{member}"), time.to_string())));
    }
    // An empty list allows none, where no list allows all.
    if spec["allowedClusters"].as_array().is_some_and(Vec::is_empty) {
        facts.insert("spec.allowedClusters".into(), "[]".into());
    }
    let defaults = [("].soak", "0s"), ("].requireApproval", "false"), ("spec.allowAdoption", "false")];
    facts.retain(|path, value| !defaults.iter().any(|(end, default)| path.ends_with(end) && value == default));
    facts
}

fn time(spec: &Json, member: &str) -> Option<Timestamp> {
    spec[member].as_str()?.parse().ok()
}

pub fn has_ended(freeze: &Json, now: Timestamp) -> bool {
    time(freeze, "until").is_some_and(|until| until <= now)
}

fn items<'a>(spec: &'a Json, list: &str) -> BTreeSet<&'a str> {
    spec[list].as_array().into_iter().flatten().filter_map(Json::as_str).collect()
}

/// Whether the list of `outer` takes in all that the list of `inner` does.
fn covers(outer: &Json, inner: &Json, list: &str) -> bool {
    items(outer, list).contains("*") || items(outer, list).is_superset(&items(inner, list))
}

pub fn freezes() -> Outcome {
    Outcome::holds("holds disruptions")
}

pub fn thaws() -> Outcome {
    Outcome::releases("may let go what a Freeze holds")
}

fn shuts_out() -> Outcome {
    Outcome::holds("may stop the groups that use it")
}

fn lets_in() -> Outcome {
    Outcome::releases("may let groups act that could not")
}

fn added(kind: &str, has_ended: bool) -> Outcome {
    match kind {
        "Freeze" if has_ended => Outcome::NONE,
        "Freeze" => freezes(),
        "RolloutPlan" => Outcome::may_roll(),
        "ProviderConfig" => Outcome::NONE,
        _ => Outcome::unknown(),
    }
}

fn removed(kind: &str, spec: &Json, now: Timestamp) -> Outcome {
    match kind {
        "Freeze" if has_ended(spec, now) => Outcome::NONE,
        "Freeze" => thaws(),
        "RolloutPlan" | "ProviderConfig" => shuts_out(),
        _ => Outcome::unknown(),
    }
}

fn of_freeze(change: &Difference, old: &Json, new: &Json) -> Outcome {
    let times = |member, open| [old, new].map(|spec| time(spec, member).unwrap_or(open));
    let holds_more = match change.field.as_str() {
        "spec.reason" => return Outcome::NONE,
        "spec.from" => matches!(times("from", Timestamp::MIN), [before, after] if after < before),
        "spec.until" => matches!(times("until", Timestamp::MAX), [before, after] if after > before),
        "spec.namespaces" => covers(new, old, "namespaces"),
        _ => change.to.is_none(),
    };
    if holds_more { freezes() } else { thaws() }
}

fn of_plan(change: &Difference, old: &Json, new: &Json) -> Outcome {
    match change.field.as_str() {
        "spec.blockedReleases" if covers(new, old, "blockedReleases") => Outcome::NONE,
        _ => Outcome::may_roll(),
    }
}

fn of_config(change: &Difference, old: &Json, new: &Json) -> Outcome {
    let by_reach = |narrows| if narrows { shuts_out() } else { lets_in() };
    match change.field.as_str() {
        "spec.assumeRole.externalId" => Outcome::NONE,
        "spec.assumeRole.roleArn" if account(change.from.as_deref()) == account(change.to.as_deref()) => Outcome::NONE,
        "spec.allowedNamespaces" => by_reach(covers(old, new, "allowedNamespaces")),
        "spec.allowedClusters" => {
            by_reach(change.from.is_none() || (change.to.is_some() && covers(old, new, "allowedClusters")))
        }
        "spec.allowAdoption" => by_reach(change.to.is_none()),
        _ => Outcome::unknown(),
    }
}

/// `None` for the controller's own.
pub fn account(role_arn: Option<&str>) -> Option<&str> {
    role_arn.map(|arn| arn.split(':').nth(4).unwrap_or(arn))
}
