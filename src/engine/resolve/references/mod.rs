//! Refs and selectors: looked up afresh until the group exists, and pinned from then on.

mod lookup;
mod slot;

use std::collections::BTreeSet;

use lookup::Pointer;
pub use slot::Slot;

use super::obstacle::Obstacle;
use super::substitute::Substituted;
use super::{Sources, describe_cluster, template};
use crate::api::resolved::{ReferenceSource, Resolved};
use crate::api::{ForProvider, Hold, Reason};
use crate::model::Group;

const LIVE_GROUP: &str = "the live group";

/// The cluster that the spec points at. With `pinned`, it stays as it was while the ref or selector does.
pub async fn cluster(sources: Sources<'_>, resolved: &mut Resolved, pinned: bool) -> Result<String, Hold> {
    let slot = Slot::Cluster;
    let Some(pointer) = slot.pointer(&sources.object.spec.for_provider) else {
        return Err(Obstacle::invalid("no cluster is named; write clusterName, clusterNameRef or clusterNameSelector")
            .at(slot.path()));
    };
    let path = slot.pointer_path(pointer);
    let is_unchanged = resolved.sources.get(slot.path()).is_some_and(|source| source.hash == pointer.hash());
    if !(pinned && is_unchanged) || pointer.follows() {
        look_up(sources, resolved, slot, pointer, "").await.map_err(|obstacle| obstacle.at(&path))?;
    }
    let nothing =
        || Obstacle::new(Reason::WaitingForReference, "nothing matches, and a group needs a cluster").at(&path);
    resolved.cluster_name.clone().ok_or_else(nothing)
}

pub fn record_literal(resolved: &mut Resolved, slot: Slot, values: Vec<String>) {
    slot.in_status(resolved).set(values);
    resolved.sources.remove(slot.path());
}

/// Writes what each ref or selector stands for into the spec as a literal. Gives those that could not be resolved.
pub async fn fill(
    sources: Sources<'_>,
    resolved: &mut Resolved,
    filled: &mut Substituted,
    cluster: &str,
    live: Option<&Group>,
) -> Vec<(Slot, Hold)> {
    let mut failures = Vec::new();
    for slot in [Slot::Role, Slot::Subnets, Slot::SshSources, Slot::Template, Slot::TemplateGroups] {
        if filled.gaps.iter().any(|(path, _)| path.starts_with(slot.path())) {
            continue;
        }
        let literal = slot.in_spec(&mut filled.spec).map(|cell| cell.get()).unwrap_or_default();
        let Some(pointer) = slot.pointer(&filled.spec).filter(|_| literal.is_empty()) else {
            record_literal(resolved, slot, literal);
            continue;
        };
        let result = match live {
            Some(group) if !pointer.follows() => pin(sources, resolved, slot, pointer, &filled.spec, group).await,
            _ => look_up(sources, resolved, slot, pointer, cluster).await,
        };
        match result {
            Ok(()) => {
                let values = slot.in_status(resolved).get();
                if slot == Slot::Template && values.is_empty() {
                    filled.spec.launch_template = None;
                } else if let Some(mut cell) = slot.in_spec(&mut filled.spec) {
                    cell.set(values);
                }
            }
            Err(obstacle) => {
                failures.push((slot, obstacle.at(&slot.pointer_path(pointer))));
                // A live group keeps its old pin, to which undoing the edit returns.
                if live.is_none() {
                    record_literal(resolved, slot, Vec::new());
                }
            }
        }
    }
    failures
}

async fn look_up(
    sources: Sources<'_>,
    resolved: &mut Resolved,
    slot: Slot,
    pointer: Pointer<'_>,
    cluster: &str,
) -> Result<(), Obstacle> {
    let answer = pointer.look_up(sources, slot.kind(), cluster).await?;
    slot.in_status(resolved).set(answer.values.into_iter().collect());
    let source = ReferenceSource { from: answer.from.into_iter().collect(), hash: pointer.hash(), pending: false };
    resolved.sources.insert(slot.path().into(), source);
    Ok(())
}

async fn pin(
    sources: Sources<'_>,
    resolved: &mut Resolved,
    slot: Slot,
    pointer: Pointer<'_>,
    spec: &ForProvider,
    group: &Group,
) -> Result<(), Obstacle> {
    let hash = pointer.hash();
    let source = resolved.sources.get(slot.path());
    if source.map_or(resolved.pinned, |source| source.hash != hash) {
        return look_up(sources, resolved, slot, pointer, group.id.cluster()).await;
    }
    // A template mixes its security groups with others, so a record of them is more exact than the template is.
    if source.is_some_and(|source| !source.pending) && (resolved.pinned || slot == Slot::TemplateGroups) {
        return Ok(());
    }
    let source = resolved.sources.entry(slot.path().into()).or_default();
    (source.hash, source.pending) = (hash, true);
    let values: Vec<_> = live_values(sources, slot, spec, group).await?.into_iter().collect();
    if values.is_empty() && !pointer.is_optional() {
        return look_up(sources, resolved, slot, pointer, group.id.cluster()).await;
    }
    let is_as_recorded = slot.in_status(resolved).get() == values;
    slot.in_status(resolved).set(values);
    let source = resolved.sources.entry(slot.path().into()).or_default();
    source.pending = false;
    if !is_as_recorded {
        source.from = vec![LIVE_GROUP.into()];
    }
    Ok(())
}

async fn live_values(
    sources: Sources<'_>,
    slot: Slot,
    spec: &ForProvider,
    group: &Group,
) -> Result<BTreeSet<String>, Obstacle> {
    let config = &group.config;
    Ok(match slot {
        Slot::Cluster => [group.id.cluster().to_owned()].into(),
        Slot::Role => config.node_role_arn.iter().cloned().collect(),
        Slot::Subnets => config.subnet_ids.clone().unwrap_or_default(),
        Slot::SshSources => {
            config.remote_access.iter().flat_map(|access| access.source_security_group_ids.clone()).collect()
        }
        Slot::Template => config.launch_template.iter().filter_map(|template| template.id.clone()).collect(),
        Slot::TemplateGroups => live_template_groups(sources, spec, group).await?,
    })
}

/// The security groups of the live version of our own template, less those that get there by other ways.
async fn live_template_groups(
    sources: Sources<'_>,
    spec: &ForProvider,
    group: &Group,
) -> Result<BTreeSet<String>, Obstacle> {
    let data = spec.launch_template.as_ref().and_then(|template| template.data.as_ref());
    let (Some(data), Some(version)) = (data, template::own_live_version(sources.cloud, group).await?) else {
        return Ok(BTreeSet::new());
    };
    let all: BTreeSet<_> = version.security_group_ids.into_iter().collect();
    let mut others = template::interface_groups(data);
    // Where the cluster's is the only one, the selector must have named it.
    if data.include_cluster_security_group != Some(false) && all.len() > 1 {
        others.extend(describe_cluster(sources.cloud, group.id.cluster()).await?.security_group_id.clone());
    }
    Ok(&all - &others)
}
