//! Differences that only a new group can remove.

use std::collections::BTreeSet;

use super::differences::change;
use super::planner::Planner;
use crate::model::ami::Family;
use crate::model::{Change, Field, Group, RemoteAccess, TemplateRef};

impl Planner<'_> {
    /// A member that EKS always sends and has left out is no difference: a short reply must not replace nodes.
    pub fn immutable_differences(&self, group: &Group) -> Vec<Change> {
        let (wanted, live) = (&self.desired.config, &group.config);
        let has_template = live.launch_template.is_some();
        let mut changes = Vec::new();
        let mut compare = |field: Field, from: Option<String>, to: Option<String>, may_be_absent: bool| {
            if self.desired.knows(field) && to.is_some() && from != to && (from.is_some() || may_be_absent) {
                changes.push(change(field, from, to));
            }
        };
        let size = |size: Option<i32>| size.map(|size| size.to_string());
        let family = |family: Option<Family>| family.map(|family| family.to_string());
        let access = wanted.remote_access.as_ref().map(|access| access.over(live.remote_access.as_ref()));

        compare(Field::NodeRoleArn, live.node_role_arn.clone(), wanted.node_role_arn.clone(), false);
        compare(Field::SubnetIds, sorted(live.subnet_ids.as_ref()), sorted(wanted.subnet_ids.as_ref()), false);
        let (live_types, wanted_types) = (sorted(live.instance_types.as_ref()), sorted(wanted.instance_types.as_ref()));
        compare(Field::InstanceTypes, live_types, wanted_types, has_template);
        compare(Field::CapacityType, live.capacity_type.clone(), wanted.capacity_type.clone(), false);
        compare(Field::AmiType, live.ami_type.clone(), wanted.ami_type.clone(), false);
        compare(
            Field::AmiFamily,
            family(live.ami_type.as_deref().and_then(Family::of)),
            family(self.desired.ami_family),
            false,
        );
        compare(Field::DiskSize, size(live.disk_size), size(wanted.disk_size), has_template);
        compare(
            Field::RemoteAccess,
            live.remote_access.as_ref().and_then(show_access),
            access.as_ref().and_then(show_access),
            true,
        );
        changes.extend(self.template_difference(group));
        changes
    }

    pub fn rename(&self, group: &Group) -> Option<Change> {
        let base = self.at.status.identity.as_ref().and_then(|identity| identity.base_name.as_deref());
        let (live, wanted) = (group.id.name(), self.at.wanted_name);
        (wanted != live && Some(wanted) != base).then(|| change(Field::NodeGroupName, Some(live), Some(wanted)))
    }

    fn template_difference(&self, group: &Group) -> Option<Change> {
        if !self.desired.knows(Field::LaunchTemplate) {
            return None;
        }
        let (wanted, live) = (self.desired.config.launch_template.as_ref(), group.config.launch_template.as_ref());
        let swap = |to: Option<String>| Some(change(Field::LaunchTemplate, live.and_then(show_template), to));
        let image_is_known = if self.wants_own_template() {
            if !self.uses_own_template(group) {
                return swap(Some(self.template_name()));
            }
            self.desired.template.is_some() && self.desired.knows(Field::LaunchTemplateData)
        } else if let Some(wanted) = wanted {
            if !live.is_some_and(|live| wanted.is_same_template(live)) {
                return swap(show_template(wanted));
            }
            wanted.version.is_some() && self.desired.knows(Field::LaunchTemplateVersion)
        } else if self.uses_own_template(group) {
            return swap(None);
        } else {
            false
        };
        let image = |custom: bool| Some(if custom { "one with an imageId" } else { "one without an imageId" });
        let (had, wants) = (group.has_custom_image(), self.desired.custom_image);
        let differs = image_is_known && group.config.ami_type.is_some() && had != wants;
        differs.then(|| change(Field::LaunchTemplate, image(had), image(wants)))
    }
}

fn sorted<'a>(values: Option<impl IntoIterator<Item = &'a String>>) -> Option<String> {
    let set: BTreeSet<&str> = values?.into_iter().map(String::as_str).collect();
    (!set.is_empty()).then(|| Vec::from_iter(set).join(","))
}

fn show_access(access: &RemoteAccess) -> Option<String> {
    let key = access.ec2_ssh_key.as_ref().map(|key| format!("key {key}"));
    let groups = sorted(Some(&access.source_security_group_ids)).map(|groups| format!("open to {groups}"));
    key.into_iter().chain(groups).reduce(|key, groups| format!("{key} {groups}"))
}

fn show_template(template: &TemplateRef) -> Option<String> {
    template.name.clone().or_else(|| template.id.clone())
}
