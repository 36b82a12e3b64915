//! The fields that take a literal, a ref or a selector, and where each lies in a spec and in status.

use super::lookup::Pointer;
use crate::api::ForProvider;
use crate::api::resolved::Resolved;
use crate::engine::record::pins;
use crate::ports::objects::TargetKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Cluster,
    Role,
    Subnets,
    SshSources,
    Template,
    TemplateGroups,
}

/// One value or several, read and written alike.
pub enum Cell<'a> {
    One(&'a mut Option<String>),
    Many(&'a mut Option<Vec<String>>),
}

impl Cell<'_> {
    pub fn get(&self) -> Vec<String> {
        match self {
            Self::One(value) => value.iter().cloned().collect(),
            Self::Many(values) => values.iter().flatten().cloned().collect(),
        }
    }

    pub fn set(&mut self, mut new: Vec<String>) {
        new.sort();
        match self {
            Self::One(value) => **value = new.pop(),
            Self::Many(values) => **values = (!new.is_empty()).then_some(new),
        }
    }
}

impl Slot {
    /// The literal's path below `forProvider`, which is also the key in `status.resolved.sources`.
    pub fn path(self) -> &'static str {
        match self {
            Self::Cluster => pins::CLUSTER,
            Self::Role => "nodeRoleArn",
            Self::Subnets => "subnetIds",
            Self::SshSources => "remoteAccess.sourceSecurityGroupIds",
            Self::Template => "launchTemplate.id",
            Self::TemplateGroups => pins::TEMPLATE_GROUPS,
        }
    }

    pub fn pointer_path(self, pointer: Pointer<'_>) -> String {
        match (pointer, self.path().strip_suffix('s')) {
            (Pointer::Refs(_), Some(stem)) => format!("{stem}Refs"),
            (Pointer::Refs(_), None) => format!("{}Ref", self.path()),
            (Pointer::Selector(_), stem) => format!("{}Selector", stem.unwrap_or(self.path())),
        }
    }

    pub fn kind(self) -> TargetKind {
        match self {
            Self::Cluster => TargetKind::Cluster,
            Self::Role => TargetKind::Role,
            Self::Subnets => TargetKind::Subnet,
            Self::SshSources | Self::TemplateGroups => TargetKind::SecurityGroup,
            Self::Template => TargetKind::LaunchTemplate,
        }
    }

    pub fn pointer(self, spec: &ForProvider) -> Option<Pointer<'_>> {
        let (refs, selector) = match self {
            Self::Cluster => (spec.cluster_name_ref.as_slice(), &spec.cluster_name_selector),
            Self::Role => (spec.node_role_arn_ref.as_slice(), &spec.node_role_arn_selector),
            Self::Subnets => (spec.subnet_id_refs.as_deref().unwrap_or_default(), &spec.subnet_id_selector),
            Self::SshSources => {
                let access = spec.remote_access.as_ref()?;
                (
                    access.source_security_group_id_refs.as_deref().unwrap_or_default(),
                    &access.source_security_group_id_selector,
                )
            }
            Self::Template => {
                let template = spec.launch_template.as_ref().filter(|template| template.name.is_none())?;
                (template.id_ref.as_slice(), &template.id_selector)
            }
            Self::TemplateGroups => {
                let data = spec.launch_template.as_ref()?.data.as_ref()?;
                (data.security_group_id_refs.as_deref().unwrap_or_default(), &data.security_group_id_selector)
            }
        };
        Pointer::of(refs, selector.as_ref())
    }

    pub fn in_spec(self, spec: &mut ForProvider) -> Option<Cell<'_>> {
        Some(match self {
            Self::Cluster => Cell::One(&mut spec.cluster_name),
            Self::Role => Cell::One(&mut spec.node_role_arn),
            Self::Subnets => Cell::Many(&mut spec.subnet_ids),
            Self::SshSources => Cell::Many(&mut spec.remote_access.as_mut()?.source_security_group_ids),
            Self::Template => Cell::One(&mut spec.launch_template.as_mut()?.id),
            Self::TemplateGroups => Cell::Many(&mut spec.launch_template.as_mut()?.data.as_mut()?.security_group_ids),
        })
    }

    pub fn in_status(self, resolved: &mut Resolved) -> Cell<'_> {
        match self {
            Self::Cluster => Cell::One(&mut resolved.cluster_name),
            Self::Role => Cell::One(&mut resolved.node_role_arn),
            Self::Subnets => Cell::Many(&mut resolved.subnet_ids),
            Self::SshSources => Cell::Many(&mut resolved.source_security_group_ids),
            Self::Template => Cell::One(&mut resolved.launch_template_id),
            Self::TemplateGroups => Cell::Many(&mut resolved.security_group_ids),
        }
    }
}
