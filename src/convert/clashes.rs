//! What is wrong only between the objects of one conversion.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::json;

use super::{Format, Object};
use crate::input::Error;

/// Both of two objects that would manage one group fall short, and so do groups that one credential cannot all reach.
pub fn check(objects: &mut [Object]) {
    let claims: Vec<_> = objects.iter().enumerate().filter_map(|(n, object)| Claim::of(n, object)).collect();
    let problems: Vec<_> = rivals(&claims).chain(accounts(&claims)).collect();
    for (claim, message) in problems {
        let about = Error { message: format!("{}: {message}", claim.origin.message), ..claim.origin.clone() };
        if let Some(object) = objects.get_mut(claim.object).filter(|_| claim.is_converted) {
            object.fall_short(about);
        }
    }
}

/// The group that an object would manage.
struct Claim {
    object: usize,
    origin: Error,
    is_converted: bool,
    id: String,
    /// The ref or selector that gives the cluster, with its namespace.
    scope: String,
    provider_config: String,
    region: Option<String>,
    account: Option<String>,
}

impl Claim {
    fn of(index: usize, object: &Object) -> Option<Self> {
        let spec = &object.manifest["spec"];
        let manages = object.is_node_group() && spec["managementPolicies"] != json!(["Observe"]);
        let group = object.groups.first().filter(|_| manages)?;
        let (fields, namespace) = (&spec["forProvider"], &object.manifest["metadata"]["namespace"]);
        let name = |field: &str| group.names.get(field).map_or("", String::as_str);
        let finder = json!([namespace, fields["clusterNameRef"], fields["clusterNameSelector"]]);
        Some(Self {
            object: index,
            origin: group.origin.clone(),
            is_converted: group.format != Format::Paddock,
            id: format!("{}:{}", name("clusterName"), name("nodeGroupName")),
            scope: if fields.get("clusterName").is_some() { String::new() } else { finder.to_string() },
            provider_config: spec["providerConfigRef"]["name"].to_string(),
            region: spec["forProvider"]["region"].as_str().map(str::to_owned),
            account: group.account.clone(),
        })
    }
}

fn rivals(claims: &[Claim]) -> impl Iterator<Item = (&Claim, String)> {
    let mut namesakes: HashMap<_, BTreeMap<_, Vec<_>>> = HashMap::new();
    for claim in claims {
        let by_region = namesakes.entry((&claim.id, &claim.scope, &claim.provider_config)).or_default();
        by_region.entry(&claim.region).or_default().push(claim);
    }
    claims.iter().filter_map(move |claim| {
        let by_region = namesakes.get(&(&claim.id, &claim.scope, &claim.provider_config))?;
        // An object without a region may mean any.
        let others: Vec<_> = match &claim.region {
            None => by_region.values().take(2).collect(),
            region => [region, &None].into_iter().filter_map(|region| by_region.get(region)).collect(),
        };
        let Error { file, span, .. } = &others.into_iter().flatten().find(|other| other.object != claim.object)?.origin;
        let line = span.map_or(1, |span| span.line);
        Some((claim, format!("two objects name {}, this and the one at {file}:{line}; keep one", claim.id)))
    })
}

fn accounts(claims: &[Claim]) -> impl Iterator<Item = (&Claim, String)> {
    let mut reached: HashMap<_, BTreeSet<_>> = HashMap::new();
    claims.iter().for_each(|claim| reached.entry(&claim.provider_config).or_default().extend(&claim.account));
    claims.iter().filter_map(move |claim| {
        let own = claim.account.as_ref()?;
        let other = reached.get(&claim.provider_config)?.iter().find(|other| **other != own)?;
        let message = format!(
            "it is in the account {own}, and a group with the same credentials is in {other}; give each account's \
             groups a providerConfigRef of their own"
        );
        Some((claim, message))
    })
}
