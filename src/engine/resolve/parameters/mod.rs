//! Reads parameters, and decides from what status remembers whether a default may stand in for a source.

mod scope;
mod source;
mod usage;
mod value;

use std::collections::BTreeSet;

pub use scope::{CLUSTER_NAME, Outcome, Scope, built_ins};
pub use usage::with_ancestors;
pub use value::Value;

use super::obstacle::{Obstacle, clipped};
use super::{Sources, describe_cluster};
use crate::api::Reason;
use crate::api::parameter::Parameter;
use crate::api::resolved::{ParameterState, ResolvedParameter};
use scope::{AWS_FACTS, CLUSTER_FACTS};

const LONGEST_SHOWN: usize = 256;

/// How far status can tell that a missing source never had a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// No group exists, or status has followed it all along.
    Full,
    /// A group that Paddock made is seen for the first time: only what status records counts.
    Recorded,
    /// The group was made by someone else.
    None,
}

/// Binds the built-ins. The cluster is described only if one of `wanted` needs it.
pub async fn bind_built_ins(
    scope: &mut Scope<'_>,
    sources: Sources<'_>,
    cluster: Option<&str>,
    wanted: &BTreeSet<&str>,
) {
    let place = sources.cloud.account_region();
    for (name, value) in AWS_FACTS.into_iter().zip([&place.region, &place.account, &place.partition]) {
        scope.bind_built_in(name, Ok(value.clone()));
    }
    let too_early =
        |name| Obstacle::invalid(format!("$({name}) is not known until this field is, which is a cycle; leave it out"));
    scope.bind_built_in(CLUSTER_NAME, cluster.map(str::to_owned).ok_or_else(|| too_early(CLUSTER_NAME)));
    for (index, name) in CLUSTER_FACTS.into_iter().enumerate() {
        let value = match cluster.filter(|_| wanted.contains(name)) {
            None => Err(too_early(name)),
            Some(cluster) => describe_cluster(sources.cloud, cluster).await.and_then(|found| {
                let missing = || {
                    Obstacle::new(
                        Reason::WaitingForCluster,
                        format!("the cluster {cluster} has no value for $({name}) yet"),
                    )
                };
                [&found.endpoint, &found.certificate_authority, &found.service_cidr][index].clone().ok_or_else(missing)
            }),
        };
        scope.bind_built_in(name, value);
    }
}

/// Binds the `wanted` parameters, and gives what status should say of them.
pub async fn bind(
    scope: &mut Scope<'_>,
    sources: Sources<'_>,
    wanted: &BTreeSet<&str>,
    remembered: &[ResolvedParameter],
    trust: Trust,
) -> Vec<ResolvedParameter> {
    let mut records = Vec::new();
    let parameters = scope.parameters;
    for (index, parameter) in
        parameters.iter().enumerate().filter(|(_, parameter)| wanted.contains(parameter.name.as_str()))
    {
        let before = remembered.iter().find(|record| record.name == parameter.name);
        let is_vouched_for = match before {
            Some(before) => trust != Trust::None && before.state != ParameterState::Unconfirmed,
            None => trust == Trust::Full,
        };
        let doubted = |state| if is_vouched_for { state } else { ParameterState::Unconfirmed };
        let mut record = ResolvedParameter {
            name: parameter.name.clone(),
            state: doubted(ParameterState::Waiting),
            ..Default::default()
        };
        let outcome = evaluate(scope, sources, parameter, before, &mut record).await;
        match (&outcome, before) {
            (Ok(value), _) => {
                record.value = value.as_ref().map(|value| clipped(&value.to_string(), LONGEST_SHOWN));
                if record.state != ParameterState::Resolved {
                    record.state = doubted(ParameterState::Defaulted);
                }
            }
            (Err(_), Some(before)) if before.state == ParameterState::Resolved => record = before.clone(),
            (Err(_), _) => {}
        }
        record.value.take_if(|_| scope.is_secret(&parameter.name));
        records.push(record);
        scope.bind(index, parameter, outcome);
    }
    records
}

/// Notes in `record` where the value is read, and whether one was there.
async fn evaluate(
    scope: &Scope<'_>,
    sources: Sources<'_>,
    parameter: &Parameter,
    before: Option<&ResolvedParameter>,
    record: &mut ResolvedParameter,
) -> Outcome {
    let Some(source) = scope.source(parameter)? else {
        (record.from, record.state) = ("the spec".into(), ParameterState::Resolved);
        return scope.evaluate(parameter, None);
    };
    record.from = source.to_string();
    let read = source.read(sources).await?;
    let waiting = |message| Err(Obstacle::new(Reason::WaitingForParameter, message));
    if read.is_some() {
        record.state = ParameterState::Resolved;
    } else if before.is_some_and(|before| before.state == ParameterState::Resolved && before.from == record.from) {
        return waiting(format!(
            "{source} had a value and is gone, so what uses it stays as it is; restore it, or write a value"
        ));
    } else if parameter.default.is_none() && parameter.optional != Some(true) {
        return waiting(format!("{source} does not exist; create it, or write a default"));
    }
    scope.evaluate(parameter, read)
}
