//! From what a user wrote, with references and placeholders filled in, to one spelling.

use super::{AsgTag, AsgTags, Blocks, Config, RemoteAccess, Scaling, Taint, TemplateRef};
use crate::api::{ForProvider, Number, for_provider};

/// Text that is no number counts as absent: the checks have refused it already.
pub fn number(value: Option<&Number>) -> Option<i32> {
    match value? {
        Number::Int(number) => Some(*number),
        Number::String(text) => text.trim().parse().ok(),
    }
}

impl Config {
    /// Reads literals only. A template of our own is not part of the result.
    pub fn from_spec(spec: &ForProvider) -> Self {
        let template = spec.launch_template.as_ref().filter(|template| template.data.is_none());
        Self {
            node_role_arn: spec.node_role_arn.clone(),
            subnet_ids: spec.subnet_ids.as_ref().map(|ids| ids.iter().cloned().collect()),
            instance_types: spec.instance_types.clone().filter(|types| !types.is_empty()),
            capacity_type: spec.capacity_type.clone(),
            ami_type: spec.ami_type.clone(),
            disk_size: number(spec.disk_size.as_ref()),
            remote_access: spec.remote_access.as_ref().map(|access| RemoteAccess {
                ec2_ssh_key: access.ec2_ssh_key.clone(),
                source_security_group_ids: access.source_security_group_ids.iter().flatten().cloned().collect(),
            }),
            launch_template: template.map(|template| TemplateRef {
                id: template.id.clone(),
                name: template.name.clone(),
                version: template.version.as_ref().map(|version| match version {
                    Number::Int(number) => number.to_string(),
                    Number::String(text) => text.clone(),
                }),
            }),
            version: spec.version.clone(),
            release_version: spec.release_version.clone(),
            scaling_config: spec.scaling_config.as_ref().map_or_else(Scaling::default, |scaling| Scaling {
                min_size: number(scaling.min_size.as_ref()),
                max_size: number(scaling.max_size.as_ref()),
                desired_size: number(scaling.desired_size.as_ref()),
            }),
            labels: spec.labels.clone(),
            taints: spec.taints.as_ref().map(|taints| {
                taints.iter().map(|taint| Taint::new(&taint.key, taint.value.as_deref(), &taint.effect)).collect()
            }),
            tags: spec.tags.clone(),
            ..Blocks::from_spec(spec)
        }
    }
}

impl AsgTag {
    pub fn from_spec(spec: &ForProvider) -> AsgTags {
        let entry = |tag: &for_provider::AutoScalingGroupTag| {
            let value = tag.value.clone().unwrap_or_default();
            (tag.key.clone(), Self { value, propagate_at_launch: tag.propagate_at_launch.unwrap_or(false) })
        };
        spec.auto_scaling_group_tags.iter().flatten().map(entry).collect()
    }
}
