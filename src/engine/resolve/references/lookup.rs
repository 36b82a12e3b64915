//! Finds what a ref or selector points at, as things are now.

use std::collections::BTreeSet;
use std::sync::Arc;

use kube::ResourceExt;
use kube::core::Expression;

use super::zones;
use crate::api::Reason;
use crate::api::reference::{Operator, Reference, ReferencePolicy, ResolutionPolicy, ResolvePolicy, Selector};
use crate::engine::resolve::obstacle::{Obstacle, listed};
use crate::engine::resolve::{Sources, describe_cluster};
use crate::model::{Tags, digest};
use crate::ports::objects::{Found, Key, Query, Target, TargetKind};

/// What matches is recorded in status.
const MOST_MATCHES: usize = 256;

#[derive(Clone, Copy)]
pub enum Pointer<'a> {
    Refs(&'a [Reference]),
    Selector(&'a Selector),
}

#[derive(Default)]
pub struct Answer {
    pub values: BTreeSet<String>,
    pub from: BTreeSet<String>,
}

fn is_optional(policy: Option<&ReferencePolicy>) -> bool {
    policy.is_some_and(|policy| policy.resolution == Some(ResolutionPolicy::Optional))
}

fn waiting(message: impl Into<String>) -> Obstacle {
    Obstacle::new(Reason::WaitingForReference, message)
}

impl<'a> Pointer<'a> {
    /// A ref beats a selector.
    pub fn of(refs: &'a [Reference], selector: Option<&'a Selector>) -> Option<Self> {
        if refs.is_empty() { selector.map(Self::Selector) } else { Some(Self::Refs(refs)) }
    }

    fn policies(self) -> Vec<Option<&'a ReferencePolicy>> {
        match self {
            Self::Refs(refs) => refs.iter().map(|reference| reference.policy.as_ref()).collect(),
            Self::Selector(selector) => vec![selector.policy.as_ref()],
        }
    }

    pub fn follows(self) -> bool {
        self.policies().into_iter().flatten().any(|policy| policy.resolve == Some(ResolvePolicy::Always))
    }

    pub fn is_optional(self) -> bool {
        self.policies().into_iter().all(is_optional)
    }

    /// The same for every spelling of one meaning. It is stored in status, so it must never change.
    pub fn hash(self) -> String {
        match self {
            Self::Refs(refs) => {
                let meaning = |it: &'a Reference| (&it.name, &it.api_group, is_optional(it.policy.as_ref()));
                digest(&refs.iter().map(meaning).collect::<BTreeSet<_>>(), 16)
            }
            Self::Selector(selector) => {
                let expressions = selector.match_expressions.iter().flatten();
                let expressions: BTreeSet<_> = expressions
                    .map(|it| (&it.key, it.operator as u8, it.values.iter().flatten().collect::<BTreeSet<_>>()))
                    .collect();
                let maps = [&selector.match_labels, &selector.match_tags].map(|map| map.clone().unwrap_or_default());
                let flags = (selector.match_controller_ref == Some(true), self.is_optional());
                let meaning = (maps, expressions, flags, selector.min_matches.unwrap_or(1), &selector.api_group);
                match &selector.availability_zones {
                    Some(zones) => digest(&(meaning, BTreeSet::from_iter(zones)), 16),
                    None => digest(&meaning, 16),
                }
            }
        }
    }

    pub async fn look_up(self, sources: Sources<'_>, kind: TargetKind, cluster: &str) -> Result<Answer, Obstacle> {
        let answer = self.matches(sources, kind, cluster).await?;
        match self {
            Self::Selector(selector @ Selector { availability_zones: Some(zones), .. })
                if !answer.values.is_empty() =>
            {
                let values = zones::narrow(sources.cloud, &answer.values, zones).await?;
                match shortfall(selector, values.len(), false) {
                    Some(shortfall) => Err(waiting(format!("{shortfall} in {}", listed(zones)))),
                    None => Ok(Answer { values, ..answer }),
                }
            }
            _ => Ok(answer),
        }
    }

    async fn matches(self, sources: Sources<'_>, kind: TargetKind, cluster: &str) -> Result<Answer, Obstacle> {
        let mut targets = Vec::new();
        match self {
            Self::Selector(selector @ Selector { match_tags: Some(tags), .. }) => {
                if kind != TargetKind::Subnet {
                    return Err(Obstacle::invalid("matchTags finds subnets only; use matchLabels"));
                }
                return by_tags(sources, cluster, tags, selector).await;
            }
            Self::Selector(selector) => targets = by_selector(sources, kind, selector).await?,
            Self::Refs(refs) => {
                for reference in refs {
                    targets.extend(by_name(sources, kind, reference).await?);
                }
            }
        }
        answer(&targets)
    }
}

fn label(target: &Target) -> String {
    format!("{}/{}", target.kind, target.name)
}

fn labels<'t>(targets: impl IntoIterator<Item = &'t Arc<Target>>) -> BTreeSet<String> {
    targets.into_iter().map(|target| label(target)).collect()
}

fn answer(targets: &[Arc<Target>]) -> Result<Answer, Obstacle> {
    let unready = targets.iter().filter_map(|target| match (target.ready, target.value.as_deref()) {
        (false, _) => Some(format!("{} is not ready", label(target))),
        (_, None | Some("")) => Some(format!("{} has no value yet", label(target))),
        _ => None,
    });
    let unready: BTreeSet<_> = unready.collect();
    if !unready.is_empty() {
        return Err(waiting(listed(unready)));
    }
    Ok(Answer { values: targets.iter().filter_map(|target| target.value.clone()).collect(), from: labels(targets) })
}

async fn search(sources: Sources<'_>, query: &Query) -> Result<Found, Obstacle> {
    sources.objects.targets(&Key::of(sources.object), query).await.map_err(|error| waiting(error.0))
}

/// The end of a message about what was not found.
fn searched(found: &Found) -> String {
    let kinds = match found.searched.iter().collect::<BTreeSet<_>>() {
        kinds if kinds.is_empty() => "no kind that could match is installed".into(),
        kinds => format!("searched {}", listed(kinds)),
    };
    match found.unreadable.iter().map(|error| &error.0).collect::<BTreeSet<_>>() {
        errors if errors.is_empty() => kinds,
        errors => format!("{kinds}; could not search: {}", listed(errors)),
    }
}

async fn by_name(sources: Sources<'_>, kind: TargetKind, reference: &Reference) -> Result<Vec<Arc<Target>>, Obstacle> {
    let Reference { name, api_group, policy } = reference;
    let query = Query {
        kind,
        api_group: api_group.clone(),
        name: Some(name.clone()),
        labels: Default::default(),
        controller_uid: None,
    };
    let found = search(sources, &query).await?;
    if found.targets.is_empty() && !(is_optional(policy.as_ref()) && found.unreadable.is_empty()) {
        return Err(waiting(format!("no object is named {name:?}; {}", searched(&found))));
    }
    if found.targets.len() > 1 {
        let message =
            format!("several objects are named {name:?}: {}; choose one with apiGroup", listed(labels(&found.targets)));
        return Err(Obstacle::new(Reason::AmbiguousSelector, message));
    }
    Ok(found.targets)
}

fn label_selector(selector: &Selector) -> kube::core::Selector {
    let equal =
        selector.match_labels.iter().flatten().map(|(key, value)| Expression::Equal(key.clone(), value.clone()));
    let others = selector.match_expressions.iter().flatten().map(|requirement| {
        let (key, values) = (requirement.key.clone(), requirement.values.iter().flatten().cloned().collect());
        match requirement.operator {
            Operator::In => Expression::In(key, values),
            Operator::NotIn => Expression::NotIn(key, values),
            Operator::Exists => Expression::Exists(key),
            Operator::DoesNotExist => Expression::DoesNotExist(key),
        }
    });
    equal.chain(others).collect()
}

/// The start of a message, if `count` matches are too few.
fn shortfall(selector: &Selector, count: usize, may_be_none: bool) -> Option<String> {
    let least = selector.min_matches.and_then(|least| usize::try_from(least).ok()).unwrap_or(1).max(1);
    match count {
        0 if may_be_none => None,
        0 => Some("nothing matches".into()),
        _ if count < least => Some(format!("minMatches is {least}, but only {count} of them match")),
        _ => None,
    }
}

async fn by_selector(
    sources: Sources<'_>,
    kind: TargetKind,
    selector: &Selector,
) -> Result<Vec<Arc<Target>>, Obstacle> {
    let optional = is_optional(selector.policy.as_ref());
    let matching = label_selector(selector);
    let mut criteria = if matching.selects_all() { "any labels".into() } else { format!("the labels {matching}") };
    let mut controller_uid = None;
    if selector.match_controller_ref == Some(true) {
        match sources.object.owner_references().iter().find(|owner| owner.controller == Some(true)) {
            Some(owner) => {
                criteria += &format!(" and the controller {}/{}", owner.kind, owner.name);
                controller_uid = Some(owner.uid.clone());
            }
            None if optional => return Ok(Vec::new()),
            None => {
                return Err(waiting("matchControllerRef matches nothing, since this object has no controlling owner"));
            }
        }
    }
    let query = Query { kind, api_group: selector.api_group.clone(), name: None, labels: matching, controller_uid };
    let found = search(sources, &query).await?;
    if let Some(shortfall) = shortfall(selector, found.targets.len(), optional && found.unreadable.is_empty()) {
        return Err(waiting(format!("{shortfall} {criteria}; {}", searched(&found))));
    }
    if found.targets.len() > MOST_MATCHES {
        let message = format!("over {MOST_MATCHES} objects match {criteria}; narrow the selector");
        return Err(Obstacle::new(Reason::AmbiguousSelector, message));
    }
    if found.targets.len() > 1 && !matches!(kind, TargetKind::Subnet | TargetKind::SecurityGroup) {
        let message =
            format!("several objects match {criteria}: {}; narrow the selector to one", listed(labels(&found.targets)));
        return Err(Obstacle::new(Reason::AmbiguousSelector, message));
    }
    Ok(found.targets)
}

async fn by_tags(sources: Sources<'_>, cluster: &str, tags: &Tags, selector: &Selector) -> Result<Answer, Obstacle> {
    let no_vpc = || Obstacle::new(Reason::WaitingForCluster, format!("the cluster {cluster} has no VPC yet"));
    let vpc = describe_cluster(sources.cloud, cluster).await?.vpc_id.clone().ok_or_else(no_vpc)?;
    let subnets = sources
        .cloud
        .subnets(&vpc, tags)
        .await
        .map_err(|error| Obstacle::unreadable(format!("the subnets of {vpc}"), error))?;
    if let Some(shortfall) = shortfall(selector, subnets.len(), is_optional(selector.policy.as_ref())) {
        let tags = listed(tags.iter().map(|(key, value)| format!("{key}={value}")));
        return Err(waiting(format!("{shortfall} the tags {tags}; searched the subnets of {vpc}")));
    }
    Ok(Answer { values: subnets.into_iter().collect(), from: [format!("EC2 tags in {vpc}")].into() })
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    /// Another hash would count as an edit, and could replace a group when Paddock is upgraded.
    #[test]
    fn stored_hashes_never_change() {
        let expressions =
            ["In", "NotIn", "Exists", "DoesNotExist"].map(|it| json!({"key": it, "operator": it, "values": ["v"]}));
        let selectors = [
            (json!({}), "36e908e8e880a392"),
            (
                json!({"matchLabels": {"a": "b"}, "matchExpressions": expressions, "matchControllerRef": true}),
                "41dd94e2a6aca262",
            ),
            (
                json!({"matchTags": {"a": "b"}, "minMatches": 2, "apiGroup": "", "policy": {"resolution": "Optional"}}),
                "fbaddf9f752117c5",
            ),
        ];
        for (selector, hash) in selectors {
            assert_eq!(Pointer::Selector(&from_value(selector).unwrap()).hash(), hash);
        }
        let refs = json!([{"name": "b", "apiGroup": "g", "policy": {"resolution": "Optional"}}, {"name": "a"}]);
        assert_eq!(Pointer::Refs(&from_value::<Vec<Reference>>(refs).unwrap()).hash(), "99ea0b75cc8e2979");
    }
}
