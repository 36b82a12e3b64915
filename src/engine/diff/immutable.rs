//! Differences that only a new group can remove.

use std::collections::BTreeSet;

use super::{Comparer, Difference};
use crate::model::ami::Family;
use crate::model::{Config, Desired, Field, Group, RemoteAccess, TemplateRef, arn};

impl Comparer<'_> {
    /// In the order of the field table, on which the name of a successor depends.
    pub fn immutable(&self, group: &Group) -> Vec<Difference> {
        let plain = Field::ALL.iter().filter_map(|field| immutable_field(*field, self.desired, &group.config));
        plain.chain(self.moved_type(group)).chain(self.template(group)).collect()
    }

    /// EKS takes instance types from the request or from the template, and a group keeps those of its request.
    fn moved_type(&self, group: &Group) -> Option<Difference> {
        let wanted = self.desired.template_instance_type.as_ref();
        let wanted = wanted.filter(|_| self.desired.typed_groups.contains(group.id.name()))?;
        let from = sorted(group.config.instance_types.as_ref());
        Some(Difference::new(Field::InstanceTypes, from, Some(format!("{wanted} in the launch template"))))
    }

    fn template(&self, group: &Group) -> Option<Difference> {
        let desired = self.desired;
        if !desired.knows(Field::LaunchTemplate) {
            return None;
        }
        let (wanted, live) = (desired.config.launch_template.as_ref(), group.config.launch_template.as_ref());
        let swap = |to: Option<String>| Some(Difference::new(Field::LaunchTemplate, live.and_then(show_template), to));
        let image_is_known = if desired.wants_own_template {
            if !desired.describes_template_of(group, self.template_name) {
                return swap(
                    desired.adopted_template.as_ref().and_then(show_template).or(Some(self.template_name.into())),
                );
            }
            desired.template.is_some() && desired.knows(Field::LaunchTemplateData)
        } else if let Some(wanted) = wanted {
            if !live.is_some_and(|live| wanted.is_same_template(live)) {
                return swap(show_template(wanted));
            }
            wanted.version.is_some() && desired.knows(Field::LaunchTemplateVersion)
        } else if group.uses_template(self.template_name) {
            return swap(None);
        } else {
            false
        };
        let image = |custom: bool| Some(if custom { "one with an imageId" } else { "one without an imageId" });
        let (had, wants) = (group.has_custom_image(), desired.custom_image);
        let differs = image_is_known && group.config.ami_type.is_some() && had != wants;
        differs.then(|| Difference::new(Field::LaunchTemplate, image(had), image(wants)))
    }
}

/// For an immutable field other than the launch template and the names.
/// A member that EKS always sends and has left out is no difference: a short reply must not replace nodes.
pub fn immutable_field(field: Field, desired: &Desired, live: &Config) -> Option<Difference> {
    let (wanted, has_template) = (&desired.config, live.launch_template.is_some());
    let both = |show: fn(&Config) -> Option<String>| (show(live), show(wanted));
    let ((from, to), may_be_absent) = match field {
        Field::NodeRoleArn
            if live
                .node_role_arn
                .as_ref()
                .zip(wanted.node_role_arn.as_ref())
                .is_some_and(|(live, wanted)| arn::is_same_role(live, wanted)) =>
        {
            return None;
        }
        Field::NodeRoleArn => (both(|config| config.node_role_arn.clone()), false),
        Field::SubnetIds => (both(|config| sorted(config.subnet_ids.as_ref())), false),
        Field::InstanceTypes => (both(|config| sorted(config.instance_types.as_ref())), has_template),
        Field::CapacityType => (both(|config| config.capacity_type.clone()), false),
        Field::AmiType => (both(|config| config.ami_type.clone()), false),
        Field::AmiFamily => {
            let show = |family: Option<Family>| family.map(|family| family.to_string());
            ((show(live.ami_type.as_deref().and_then(Family::of)), show(desired.ami_family)), false)
        }
        Field::DiskSize => (both(|config| config.disk_size.map(|size| size.to_string())), has_template),
        Field::RemoteAccess => {
            let access = wanted.remote_access.as_ref().map(|access| access.over(live.remote_access.as_ref()));
            ((live.remote_access.as_ref().and_then(show_access), access.as_ref().and_then(show_access)), true)
        }
        _ => return None,
    };
    (to.is_some() && from != to && (from.is_some() || may_be_absent)).then(|| Difference::new(field, from, to))
}

/// Whether a roll could make the one group of the other. An instance type that is `in_template` changes by a roll.
pub fn same_immutables(one: &Config, other: &Config, in_template: bool) -> bool {
    let as_desired = Desired { config: one.clone(), ..Desired::default() };
    let mut fields = Field::ALL.iter().filter(|field| !(in_template && **field == Field::InstanceTypes));
    let same_template = match (&one.launch_template, &other.launch_template) {
        (Some(one), Some(other)) => one.is_same_template(other),
        (one, other) => one.is_none() && other.is_none(),
    };
    same_template
        && one.remote_access.as_ref().and_then(show_access) == other.remote_access.as_ref().and_then(show_access)
        && fields.all(|field| immutable_field(*field, &as_desired, other).is_none())
}

fn sorted<'a>(values: Option<impl IntoIterator<Item = &'a String>>) -> Option<String> {
    let set: BTreeSet<&str> = values?.into_iter().map(String::as_str).collect();
    (!set.is_empty()).then(|| Vec::from_iter(set).join(","))
}

pub fn show_access(access: &RemoteAccess) -> Option<String> {
    let key = access.ec2_ssh_key.as_ref().map(|key| format!("key {key}"));
    let groups = sorted(Some(&access.source_security_group_ids)).map(|groups| format!("open to {groups}"));
    key.into_iter().chain(groups).reduce(|key, groups| format!("{key} {groups}"))
}

fn show_template(template: &TemplateRef) -> Option<String> {
    template.name.clone().or_else(|| template.id.clone())
}
