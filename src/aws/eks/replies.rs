//! EKS's replies as the model's types. Enums become text, and any member may be missing.

use aws_sdk_eks::types as sdk;

use super::requests::{filled, said};
use crate::aws::error::{required, steady};
use crate::aws::timestamp;
use crate::model::{
    Cluster, Config, ExternalId, Group, Issue, NodeRepair, RemoteAccess, RepairOverride, Scaling, Taint, TemplateRef,
    Update, UpdateConfig, WarmPool,
};
use crate::ports::cloud::Result;

pub fn cluster(operation: &'static str, cluster: Option<sdk::Cluster>) -> Result<Cluster> {
    let cluster = required(cluster, operation, "cluster")?;
    let (vpc_id, security_group_id) =
        cluster.resources_vpc_config.map(|vpc| (vpc.vpc_id, vpc.cluster_security_group_id)).unwrap_or_default();
    let network = cluster.kubernetes_network_config;
    Ok(Cluster {
        status: required(text(cluster.status), operation, "status")?,
        version: cluster.version,
        vpc_id,
        security_group_id,
        endpoint: cluster.endpoint,
        certificate_authority: cluster.certificate_authority.and_then(|authority| authority.data),
        service_cidr: network.and_then(|network| network.service_ipv6_cidr.or(network.service_ipv4_cidr)),
    })
}

pub fn group(operation: &'static str, id: &ExternalId, group: Option<sdk::Nodegroup>) -> Result<Group> {
    let mut group = required(group, operation, "node group")?;
    let (asgs, remote_access_security_group) =
        group.resources.take().map(|made| (made.auto_scaling_groups, made.remote_access_security_group)).unzip();
    let issues = group.health.take().and_then(|health| health.issues).into_iter().flatten();
    Ok(Group {
        id: id.clone(),
        arn: required(text(group.nodegroup_arn.take()), operation, "ARN")?,
        status: required(text(group.status.take()), operation, "status")?,
        created_at: group.created_at.and_then(timestamp),
        issues: sorted(issues.map(|found| issue(text(found.code), found.message, found.resource_ids))),
        auto_scaling_groups: sorted(asgs.flatten().into_iter().flatten().filter_map(|asg| asg.name)),
        remote_access_security_group: remote_access_security_group.flatten(),
        config: config(group),
    })
}

pub fn update(operation: &'static str, update: Option<sdk::Update>) -> Result<Update> {
    let update = required(update, operation, "update")?;
    let errors = update.errors.into_iter().flatten();
    Ok(Update {
        id: required(text(update.id), operation, "update ID")?,
        kind: text(update.r#type).unwrap_or_default(),
        status: required(text(update.status), operation, "status")?,
        errors: sorted(errors.map(|error| issue(text(error.error_code), error.error_message, error.resource_ids))),
        created_at: update.created_at.and_then(timestamp),
        params: update.params.into_iter().flatten().filter_map(|param| text(param.r#type).zip(param.value)).collect(),
    })
}

fn config(group: sdk::Nodegroup) -> Config {
    let scaling = |sizes: sdk::NodegroupScalingConfig| Scaling {
        min_size: sizes.min_size,
        max_size: sizes.max_size,
        desired_size: sizes.desired_size,
    };
    let template = |template: sdk::LaunchTemplateSpecification| TemplateRef {
        id: template.id,
        name: template.name,
        version: template.version,
    };
    let remote_access = |access: sdk::RemoteAccessConfig| RemoteAccess {
        ec2_ssh_key: text(access.ec2_ssh_key),
        source_security_group_ids: access.source_security_groups.into_iter().flatten().collect(),
    };
    let taint = |taint: sdk::Taint| Some(Taint::new(taint.key()?, taint.value(), taint.effect()?.as_str()));
    Config {
        node_role_arn: group.node_role,
        subnet_ids: group.subnets.and_then(filled),
        instance_types: group.instance_types.and_then(filled),
        capacity_type: text(group.capacity_type),
        ami_type: text(group.ami_type),
        disk_size: group.disk_size,
        remote_access: group.remote_access.map(remote_access).and_then(said),
        launch_template: group.launch_template.map(template).and_then(said),
        version: group.version,
        release_version: group.release_version,
        scaling_config: group.scaling_config.map(scaling).unwrap_or_default(),
        labels: group.labels.and_then(filled),
        taints: filled(group.taints.into_iter().flatten().filter_map(taint)),
        tags: group.tags.and_then(filled),
        update_config: group.update_config.map(update_config).and_then(said),
        node_repair_config: group.node_repair_config.map(node_repair).and_then(said),
        warm_pool_config: group.warm_pool_config.map(warm_pool).and_then(said),
    }
}

fn update_config(config: sdk::NodegroupUpdateConfig) -> UpdateConfig {
    UpdateConfig {
        max_unavailable: config.max_unavailable,
        max_unavailable_percentage: config.max_unavailable_percentage,
        update_strategy: text(config.update_strategy),
    }
}

fn node_repair(repair: sdk::NodeRepairConfig) -> NodeRepair {
    let rule = |rule: sdk::NodeRepairConfigOverrides| RepairOverride {
        node_monitoring_condition: rule.node_monitoring_condition.unwrap_or_default(),
        node_unhealthy_reason: rule.node_unhealthy_reason.unwrap_or_default(),
        min_repair_wait_time_mins: rule.min_repair_wait_time_mins.unwrap_or_default(),
        repair_action: text(rule.repair_action).unwrap_or_default(),
    };
    NodeRepair {
        enabled: repair.enabled,
        max_unhealthy_node_threshold_count: repair.max_unhealthy_node_threshold_count,
        max_unhealthy_node_threshold_percentage: repair.max_unhealthy_node_threshold_percentage,
        max_parallel_nodes_repaired_count: repair.max_parallel_nodes_repaired_count,
        max_parallel_nodes_repaired_percentage: repair.max_parallel_nodes_repaired_percentage,
        node_repair_config_overrides: filled(repair.node_repair_config_overrides.into_iter().flatten().map(rule)),
    }
}

fn warm_pool(pool: sdk::WarmPoolConfig) -> WarmPool {
    WarmPool {
        enabled: pool.enabled,
        min_size: pool.min_size,
        max_group_prepared_capacity: pool.max_group_prepared_capacity,
        pool_state: text(pool.pool_state),
        reuse_on_scale_in: pool.reuse_on_scale_in,
    }
}

fn issue(code: Option<String>, message: Option<String>, resource_ids: Option<Vec<String>>) -> Issue {
    Issue {
        code: code.unwrap_or_else(|| "Unknown".into()),
        message: steady(&message.unwrap_or_default()),
        resource_ids: sorted(resource_ids.into_iter().flatten()),
    }
}

/// The text of a string or an enum, known to the SDK or not, unless it is empty.
fn text(value: Option<impl AsRef<str>>) -> Option<String> {
    value.map(|value| value.as_ref().to_owned()).and_then(said)
}

/// EKS promises no order, and status must not change with it.
fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort();
    items
}
