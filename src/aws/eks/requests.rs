//! The model's types as EKS's requests. What is empty is left out, block and all.

use aws_sdk_eks::operation::create_nodegroup::builders::CreateNodegroupInputBuilder;
use aws_sdk_eks::operation::update_nodegroup_config::builders::UpdateNodegroupConfigInputBuilder;
use aws_sdk_eks::operation::update_nodegroup_version::builders::UpdateNodegroupVersionInputBuilder;
use aws_sdk_eks::types as sdk;

use crate::model::{
    Config, ConfigPatch, NodeRepair, RemoteAccess, RepairOverride, Roll, Scaling, Taint, TemplateRef, UpdateConfig,
    WarmPool,
};

pub fn create(config: &Config) -> CreateNodegroupInputBuilder {
    CreateNodegroupInputBuilder::default()
        .set_node_role(config.node_role_arn.clone())
        .set_subnets(config.subnet_ids.clone().and_then(filled))
        .set_instance_types(config.instance_types.clone().and_then(filled))
        .set_capacity_type(config.capacity_type.as_deref().map(Into::into))
        .set_ami_type(config.ami_type.as_deref().map(Into::into))
        .set_disk_size(config.disk_size)
        .set_remote_access(config.remote_access.as_ref().and_then(remote_access))
        .set_launch_template(config.launch_template.as_ref().map(template))
        .set_version(config.version.clone())
        .set_release_version(config.release_version.clone())
        .set_scaling_config(scaling(config.scaling_config))
        .set_labels(config.labels.clone().and_then(filled))
        .set_taints(filled(config.taints.iter().flatten().map(taint)))
        .set_tags(config.tags.clone().and_then(filled))
        .set_update_config(config.update_config.as_ref().and_then(update_config))
        .set_node_repair_config(config.node_repair_config.as_ref().and_then(node_repair))
        .set_warm_pool_config(config.warm_pool_config.as_ref().and_then(warm_pool))
}

pub fn configure(patch: &ConfigPatch) -> UpdateNodegroupConfigInputBuilder {
    let labels = sdk::UpdateLabelsPayload::builder()
        .set_add_or_update_labels(filled(patch.set_labels.clone()))
        .set_remove_labels(filled(patch.remove_labels.clone()));
    let taints = sdk::UpdateTaintsPayload::builder()
        .set_add_or_update_taints(filled(patch.set_taints.iter().map(taint)))
        .set_remove_taints(filled(patch.remove_taints.iter().map(taint)));
    UpdateNodegroupConfigInputBuilder::default()
        .set_scaling_config(scaling(patch.scaling))
        .set_labels(said(labels).map(|block| block.build()))
        .set_taints(said(taints).map(|block| block.build()))
        .set_update_config(patch.blocks.update_config.as_ref().and_then(update_config))
        .set_node_repair_config(patch.blocks.node_repair.as_ref().and_then(node_repair))
        .set_warm_pool_config(patch.blocks.warm_pool.as_ref().and_then(warm_pool))
}

pub fn roll(roll: &Roll) -> UpdateNodegroupVersionInputBuilder {
    UpdateNodegroupVersionInputBuilder::default()
        .set_version(roll.version.clone())
        .set_release_version(roll.release_version.clone())
        .set_launch_template(roll.launch_template.as_ref().map(template))
        .set_force(roll.force.then_some(true))
}

/// The collection, unless it would be empty.
pub fn filled<T, C: FromIterator<T>>(items: impl IntoIterator<Item = T>) -> Option<C> {
    let mut items = items.into_iter().peekable();
    items.peek().is_some().then(|| items.collect())
}

/// The block, unless nothing is set in it.
pub fn said<T: Default + PartialEq>(block: T) -> Option<T> {
    (block != T::default()).then_some(block)
}

fn scaling(scaling: Scaling) -> Option<sdk::NodegroupScalingConfig> {
    let block = sdk::NodegroupScalingConfig::builder()
        .set_min_size(scaling.min_size)
        .set_max_size(scaling.max_size)
        .set_desired_size(scaling.desired_size);
    said(block).map(|block| block.build())
}

fn remote_access(access: &RemoteAccess) -> Option<sdk::RemoteAccessConfig> {
    let block = sdk::RemoteAccessConfig::builder()
        .set_ec2_ssh_key(access.ec2_ssh_key.clone())
        .set_source_security_groups(filled(access.source_security_group_ids.clone()));
    said(block).map(|block| block.build())
}

/// EKS takes the ID or the name, never both.
fn template(template: &TemplateRef) -> sdk::LaunchTemplateSpecification {
    sdk::LaunchTemplateSpecification::builder()
        .set_id(template.id.clone())
        .set_name(template.name.clone().filter(|_| template.id.is_none()))
        .set_version(template.version.clone())
        .build()
}

fn taint(taint: &Taint) -> sdk::Taint {
    sdk::Taint::builder()
        .key(&taint.key)
        .set_value(said(taint.value.clone()))
        .effect(taint.effect.as_str().into())
        .build()
}

fn update_config(config: &UpdateConfig) -> Option<sdk::NodegroupUpdateConfig> {
    let block = sdk::NodegroupUpdateConfig::builder()
        .set_max_unavailable(config.max_unavailable)
        .set_max_unavailable_percentage(config.max_unavailable_percentage)
        .set_update_strategy(config.update_strategy.as_deref().map(Into::into));
    said(block).map(|block| block.build())
}

fn node_repair(repair: &NodeRepair) -> Option<sdk::NodeRepairConfig> {
    // An empty list is sent, since that is how the overrides are removed.
    let overrides = repair.node_repair_config_overrides.as_ref().map(|all| all.iter().map(repair_override).collect());
    let block = sdk::NodeRepairConfig::builder()
        .set_enabled(repair.enabled)
        .set_max_unhealthy_node_threshold_count(repair.max_unhealthy_node_threshold_count)
        .set_max_unhealthy_node_threshold_percentage(repair.max_unhealthy_node_threshold_percentage)
        .set_max_parallel_nodes_repaired_count(repair.max_parallel_nodes_repaired_count)
        .set_max_parallel_nodes_repaired_percentage(repair.max_parallel_nodes_repaired_percentage)
        .set_node_repair_config_overrides(overrides);
    said(block).map(|block| block.build())
}

fn repair_override(rule: &RepairOverride) -> sdk::NodeRepairConfigOverrides {
    sdk::NodeRepairConfigOverrides::builder()
        .node_monitoring_condition(&rule.node_monitoring_condition)
        .node_unhealthy_reason(&rule.node_unhealthy_reason)
        .min_repair_wait_time_mins(rule.min_repair_wait_time_mins)
        .repair_action(rule.repair_action.as_str().into())
        .build()
}

fn warm_pool(pool: &WarmPool) -> Option<sdk::WarmPoolConfig> {
    let block = sdk::WarmPoolConfig::builder()
        .set_enabled(pool.enabled)
        .set_min_size(pool.min_size)
        .set_max_group_prepared_capacity(pool.max_group_prepared_capacity)
        .set_pool_state(pool.pool_state.as_deref().map(Into::into))
        .set_reuse_on_scale_in(pool.reuse_on_scale_in);
    said(block).map(|block| block.build())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::model::{Blocks, Field};

    /// Fails when an upgrade of the SDK brings a member that the API does not offer yet.
    #[test]
    fn every_member_of_create_nodegroup_has_a_field() {
        let shown = format!("{:#?}", CreateNodegroupInputBuilder::default());
        let members: BTreeSet<_> = shown.lines().filter_map(|line| Some(line.trim().split_once(':')?.0)).collect();
        let fields = Field::ALL.iter().filter_map(|field| field.request_member());
        assert_eq!(members, fields.chain(["client_request_token"]).collect());
    }

    #[test]
    fn a_patch_holds_no_empty_block() {
        let blocks = Blocks { update_config: Some(UpdateConfig::default()), ..Blocks::default() };
        let patch = ConfigPatch { blocks, ..ConfigPatch::default() };
        assert_eq!(configure(&patch), UpdateNodegroupConfigInputBuilder::default());
    }
}
