//! Refs and selectors: looked up afresh until the group exists, and pinned from then on.

mod lookup;
mod slot;
pub mod zones;

use std::collections::BTreeSet;

use lookup::Pointer;
pub use slot::Slot;

use super::obstacle::Obstacle;
use super::substitute::Substituted;
use super::{Live, Sources, describe_cluster, template};
use crate::api::resolved::{ReferenceSource, Resolved};
use crate::api::{ForProvider, Hold, Reason};
use crate::engine::record::pins::{self, Standing};
use crate::model::Group;

pub const LIVE_GROUP: &str = "the live group";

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
    live: Option<Live<'_>>,
) -> Vec<(Slot, Hold)> {
    let mut failures = Vec::new();
    if live.is_none() {
        resolved.pins.clear();
    }
    for slot in [Slot::Role, Slot::Subnets, Slot::SshSources, Slot::Template, Slot::TemplateGroups] {
        let stem = slot.path().trim_end_matches('s');
        let literal = slot.in_spec(&mut filled.spec).map(|cell| cell.get()).unwrap_or_default();
        let pointer = slot.pointer(&filled.spec).filter(|_| literal.is_empty());
        if filled.gaps.iter().any(|(path, _)| path.starts_with(stem)) {
            if live.is_some() && pointer.is_some() {
                pins::put_off(resolved, slot.path());
            }
            continue;
        }
        let Some(pointer) = pointer else {
            record_literal(resolved, slot, literal);
            continue;
        };
        let result = match live {
            Some(live) if !pointer.follows() => pin(sources, resolved, slot, pointer, &filled.spec, live).await,
            _ => look_up(sources, resolved, slot, pointer, cluster).await,
        };
        match result {
            Ok(()) => {
                let values = slot.in_status(resolved).get();
                let is_the_groups = match live {
                    Some(live) => has_values(sources, resolved, slot, &filled.spec, live.group, &values).await,
                    None => true,
                };
                if is_the_groups {
                    pins::add(resolved, slot.path(), &pointer.hash(), &values);
                }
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
    live: Live<'_>,
) -> Result<(), Obstacle> {
    let (path, hash, cluster) = (slot.path(), pointer.hash(), live.group.id.cluster());
    let values = match pins::standing(resolved, path, &hash) {
        Standing::Edited => return look_up(sources, resolved, slot, pointer, cluster).await,
        Standing::Outstanding => return Ok(()),
        Standing::Pinned => match pinned_values(resolved, slot) {
            Some(values) => values.clone(),
            None => Vec::from_iter(live_values(sources, slot, spec, live.group).await?),
        },
        Standing::Unknown => {
            let source = resolved.sources.entry(path.into()).or_default();
            (source.hash, source.pending) = (hash.clone(), true);
            Vec::from_iter(live_values(sources, slot, spec, live.newest()).await?)
        }
    };
    if values.is_empty() && !pointer.is_optional() {
        return look_up(sources, resolved, slot, pointer, cluster).await;
    }
    let is_as_recorded = slot.in_status(resolved).get() == values;
    slot.in_status(resolved).set(values);
    let source = resolved.sources.entry(path.into()).or_default();
    if !is_as_recorded || source.hash != hash {
        source.from = vec![LIVE_GROUP.into()];
    }
    (source.hash, source.pending) = (hash, false);
    Ok(())
}

fn pinned_values(resolved: &Resolved, slot: Slot) -> Option<&Vec<String>> {
    resolved.pins.get(slot.path())?.values.as_ref()
}

/// Whether `group` has these values. A settled group's are known without a call.
async fn has_values(
    sources: Sources<'_>,
    resolved: &Resolved,
    slot: Slot,
    spec: &ForProvider,
    group: &Group,
    values: &[String],
) -> bool {
    if pinned_values(resolved, slot).is_some_and(|pinned| pinned == values) {
        return true;
    }
    let Ok(live) = live_values(sources, slot, spec, group).await else { return false };
    if slot != Slot::TemplateGroups {
        return live.iter().eq(values);
    }
    // A selector may also match a security group that gets into the template by another way.
    let Ok(Some(version)) = template::own_live_version(sources.cloud, spec, group).await else { return false };
    live.iter().all(|id| values.contains(id)) && values.iter().all(|id| version.security_group_ids.contains(id))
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
    let (Some(data), Some(version)) = (data, template::own_live_version(sources.cloud, spec, group).await?) else {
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
