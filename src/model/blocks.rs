//! The blocks of settings that change in place and are sent whole: how each is read, overlaid and compared.

use serde::Serialize;
use serde_with::skip_serializing_none;

use super::from_spec::number;
use super::{Config, Field, NodeRepair, RepairOverride, UpdateConfig, WarmPool};
use crate::api::{ForProvider, for_provider};

trait Block: Clone + Default + PartialEq + Serialize {
    /// What the spec leaves out of a block stays as it is.
    fn over(&self, live: Option<&Self>) -> Self;
    /// The same for every spelling of one meaning.
    fn meaning(&self) -> Self;

    fn differs_from(&self, live: &Self) -> bool {
        self.meaning() != live.meaning()
    }

    /// `None` where a create leaves the block out.
    fn for_create(self) -> Option<Self> {
        Some(self).filter(|block| *block != Self::default())
    }
}

/// The blocks of an UpdateNodegroupConfig. See `request.rs` for `serialize_always`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Blocks {
    #[serialize_always]
    pub update_config: Option<UpdateConfig>,
    #[serialize_always]
    pub node_repair: Option<NodeRepair>,
    #[serialize_always]
    pub warm_pool: Option<WarmPool>,
}

/// A block that differs, with its present and its wanted value as JSON.
pub type BlockChange = (Field, Option<String>, Option<String>);

impl Blocks {
    /// The blocks to send. Each is sent whole, since EKS does not say whether it merges or replaces one.
    /// `live` becomes what the group will have.
    pub fn between(wanted: &Config, live: &mut Config) -> (Self, Vec<BlockChange>) {
        let mut changes = Vec::new();
        let blocks = Self {
            update_config: edit(Field::UpdateConfig, &wanted.update_config, &mut live.update_config, &mut changes),
            node_repair: edit(
                Field::NodeRepairConfig,
                &wanted.node_repair_config,
                &mut live.node_repair_config,
                &mut changes,
            ),
            warm_pool: edit(Field::WarmPoolConfig, &wanted.warm_pool_config, &mut live.warm_pool_config, &mut changes),
        };
        (blocks, changes)
    }

    pub fn for_create(config: Config) -> Config {
        Config {
            update_config: config.update_config.and_then(Block::for_create),
            node_repair_config: config.node_repair_config.and_then(Block::for_create),
            warm_pool_config: config.warm_pool_config.and_then(Block::for_create),
            ..config
        }
    }

    /// A `Config` with the spec's blocks and nothing else.
    pub(super) fn from_spec(spec: &ForProvider) -> Config {
        Config {
            update_config: spec.update_config.as_ref().map(|config| UpdateConfig {
                max_unavailable: number(config.max_unavailable.as_ref()),
                max_unavailable_percentage: number(config.max_unavailable_percentage.as_ref()),
                update_strategy: config.update_strategy.clone(),
            }),
            node_repair_config: spec.node_repair_config.as_ref().map(node_repair),
            warm_pool_config: spec.warm_pool_config.as_ref().map(|pool| WarmPool {
                enabled: pool.enabled,
                min_size: number(pool.min_size.as_ref()),
                max_group_prepared_capacity: number(pool.max_group_prepared_capacity.as_ref()),
                pool_state: pool.pool_state.clone(),
                reuse_on_scale_in: pool.reuse_on_scale_in,
            }),
            ..Config::default()
        }
    }
}

fn edit<T: Block>(field: Field, wanted: &Option<T>, live: &mut Option<T>, changes: &mut Vec<BlockChange>) -> Option<T> {
    let whole = wanted.as_ref()?.over(live.as_ref());
    if !whole.differs_from(&live.clone().unwrap_or_default()) {
        return None;
    }
    let show = |block: &T| serde_json::to_string(block).ok();
    changes.push((field, live.as_ref().and_then(show), show(&whole)));
    *live = Some(whole.clone());
    Some(whole)
}

fn node_repair(config: &for_provider::NodeRepairConfig) -> NodeRepair {
    let repair_override = |entry: &for_provider::NodeRepairOverride| RepairOverride {
        node_monitoring_condition: entry.node_monitoring_condition.clone(),
        node_unhealthy_reason: entry.node_unhealthy_reason.clone(),
        min_repair_wait_time_mins: number(Some(&entry.min_repair_wait_time_mins)).unwrap_or_default(),
        repair_action: entry.repair_action.clone(),
    };
    NodeRepair {
        enabled: config.enabled,
        max_unhealthy_node_threshold_count: number(config.max_unhealthy_node_threshold_count.as_ref()),
        max_unhealthy_node_threshold_percentage: number(config.max_unhealthy_node_threshold_percentage.as_ref()),
        max_parallel_nodes_repaired_count: number(config.max_parallel_nodes_repaired_count.as_ref()),
        max_parallel_nodes_repaired_percentage: number(config.max_parallel_nodes_repaired_percentage.as_ref()),
        node_repair_config_overrides: config
            .node_repair_config_overrides
            .as_ref()
            .map(|entries| entries.iter().map(repair_override).collect()),
    }
}

/// Of two fields that exclude each other, a written one displaces the other.
fn either(written: (Option<i32>, Option<i32>), live: (Option<i32>, Option<i32>)) -> (Option<i32>, Option<i32>) {
    if written == (None, None) { live } else { written }
}

impl Block for UpdateConfig {
    /// With EKS's defaults filled in, so that two spellings are equal.
    fn over(&self, live: Option<&Self>) -> Self {
        let live = live.cloned().unwrap_or_default();
        let limit = |config: &Self| (config.max_unavailable, config.max_unavailable_percentage);
        let (max_unavailable, max_unavailable_percentage) = either(limit(self), either(limit(&live), (Some(1), None)));
        let update_strategy = self.update_strategy.clone().or(live.update_strategy);
        Self { max_unavailable, max_unavailable_percentage, update_strategy }
    }

    fn meaning(&self) -> Self {
        let filled = self.over(None);
        Self { update_strategy: filled.update_strategy.filter(|strategy| strategy != "DEFAULT"), ..filled }
    }

    fn for_create(self) -> Option<Self> {
        (self != Self::default()).then(|| self.over(None))
    }
}

impl Block for NodeRepair {
    fn over(&self, live: Option<&Self>) -> Self {
        // Turning repairs off does not carry their old thresholds along.
        let live = live.filter(|_| self.enabled != Some(false)).cloned().unwrap_or_default();
        let threshold =
            |repair: &Self| (repair.max_unhealthy_node_threshold_count, repair.max_unhealthy_node_threshold_percentage);
        let parallel =
            |repair: &Self| (repair.max_parallel_nodes_repaired_count, repair.max_parallel_nodes_repaired_percentage);
        let (threshold, parallel) =
            (either(threshold(self), threshold(&live)), either(parallel(self), parallel(&live)));
        Self {
            enabled: self.enabled.or(live.enabled),
            max_unhealthy_node_threshold_count: threshold.0,
            max_unhealthy_node_threshold_percentage: threshold.1,
            max_parallel_nodes_repaired_count: parallel.0,
            max_parallel_nodes_repaired_percentage: parallel.1,
            node_repair_config_overrides: self
                .node_repair_config_overrides
                .clone()
                .or(live.node_repair_config_overrides),
        }
    }

    fn meaning(&self) -> Self {
        let overrides = self.node_repair_config_overrides.clone().filter(|overrides| !overrides.is_empty());
        Self { enabled: self.enabled.or(Some(false)), node_repair_config_overrides: overrides, ..self.clone() }
    }

    /// The old thresholds of repairs that stay off are no difference.
    fn differs_from(&self, live: &Self) -> bool {
        let stays_off = *self == Self { enabled: Some(false), ..Self::default() } && live.enabled != Some(true);
        !stays_off && self.meaning() != live.meaning()
    }

    /// Off is the default, and a region that has no repairs refuses the block even so.
    fn for_create(self) -> Option<Self> {
        Some(self).filter(|repair| repair.meaning() != Self::default().meaning())
    }
}

impl Block for WarmPool {
    fn over(&self, live: Option<&Self>) -> Self {
        if self.enabled == Some(false) {
            return Self { enabled: Some(false), ..Self::default() };
        }
        let live = live.cloned().unwrap_or_default();
        Self {
            enabled: self.enabled.or(live.enabled),
            min_size: self.min_size.or(live.min_size),
            max_group_prepared_capacity: self.max_group_prepared_capacity.or(live.max_group_prepared_capacity),
            pool_state: self.pool_state.clone().or(live.pool_state),
            reuse_on_scale_in: self.reuse_on_scale_in.or(live.reuse_on_scale_in),
        }
    }

    /// Without a pool, its settings mean nothing.
    fn meaning(&self) -> Self {
        if self.enabled != Some(true) {
            return Self { enabled: Some(false), ..Self::default() };
        }
        Self {
            enabled: self.enabled,
            min_size: self.min_size.or(Some(0)),
            max_group_prepared_capacity: self.max_group_prepared_capacity.filter(|capacity| *capacity >= 0),
            pool_state: self.pool_state.clone().or_else(|| Some("STOPPED".into())),
            reuse_on_scale_in: self.reuse_on_scale_in.or(Some(false)),
        }
    }

    fn for_create(self) -> Option<Self> {
        Some(self).filter(|pool| pool.enabled == Some(true))
    }
}
