//! What takes a group's place is made of the spec, and of the old group for all that the spec leaves unset.

use super::Question;
use super::compare::Diff;
use super::facts::{Flow, answer};
use super::planner::Planner;
use super::target::Target;
use crate::api::{Reason, tag};
use crate::engine::diff::{Difference, Sizing, show_access};
use crate::model::ami::{Family, POD_DEVICES};
use crate::model::{Config, Field, Group, NodeSettings, Scaling, TemplateRef, TemplateVersion};

/// What a group has, and the wanted template says nothing of.
struct Unstated {
    disk_size: Option<String>,
    key: Option<String>,
    /// The settings that would keep them.
    to_write: Vec<String>,
}

impl Planner<'_> {
    pub fn inherited_config(&mut self, old: &Group, diff: &Diff) -> Flow<Config> {
        let ami_type = match self.upgrades_by_successor(old, diff) && !old.has_custom_image() {
            true => old.config.ami_type.clone(),
            false => self.inherited_ami_type(old),
        };
        let target = if self.inherits_custom_image(old) {
            Target { version: self.desired.config.version.clone(), ..Target::default() }
        } else {
            self.target(old, ami_type.as_deref())?
        };
        let counted = Some(self.count(old)?.desired);
        let resize = self.checked_resize(old, Sizing { counted, ..self.sizing(old) })?;
        // A written size is no difference where EKS's lagging figure has it, and is still the size to start at.
        let written = self.desired.config.scaling_config.desired_size.filter(|_| self.sizing(old).sends_written);
        let scaling_config =
            resize.scaling.over(Scaling { desired_size: written.or(counted), ..old.config.scaling_config });

        let (wanted, mut inherited) = (self.desired.config.clone(), diff.in_place.after.clone());
        // EKS refuses a count above maxSize, and either means every node at once.
        let is_count_written = wanted.update_config.as_ref().is_some_and(|it| it.max_unavailable.is_some());
        let count = inherited.update_config.as_mut().and_then(|it| it.max_unavailable.as_mut());
        if let Some((count, most)) = count.zip(scaling_config.max_size).filter(|_| !is_count_written) {
            *count = most.min(*count);
        }
        let launch_template = self.inherited_template(old);
        let has_template = launch_template.is_some() || self.desired.wants_own_template;
        let mut tags = inherited.tags.unwrap_or_default();
        tags.retain(|key, _| !tag::is_reserved(key));
        tags.extend(self.owner_tags());
        let inherited_access = inherited.remote_access.filter(|_| !has_template);
        Ok(Config {
            node_role_arn: wanted.node_role_arn.or(inherited.node_role_arn),
            subnet_ids: wanted.subnet_ids.or(inherited.subnet_ids),
            instance_types: wanted
                .instance_types
                .or(inherited.instance_types.filter(|_| self.desired.template_instance_type.is_none())),
            capacity_type: wanted.capacity_type.or(inherited.capacity_type),
            ami_type,
            disk_size: wanted.disk_size.or(inherited.disk_size.filter(|_| !has_template)),
            remote_access: wanted
                .remote_access
                .map(|access| access.over(inherited_access.as_ref()))
                .or(inherited_access),
            launch_template,
            version: target.version,
            release_version: target.release.filter(|_| !target.omits_release),
            scaling_config,
            tags: Some(tags),
            ..inherited
        })
    }

    /// Holds where a setting of `old` has no place in a request with a launch template, and the template lacks it.
    pub fn check_inheritance(&mut self, old: &Group) -> Flow {
        let (desired, template) = (&self.desired, self.inherited_template(old));
        let keeps_template = template
            .as_ref()
            .zip(old.config.launch_template.as_ref())
            .is_some_and(|(new, old)| new.is_same_template(old));
        let wanted = &desired.config;
        let written =
            [(Field::DiskSize, wanted.disk_size.is_some()), (Field::RemoteAccess, wanted.remote_access.is_some())];
        if let Some((field, _)) = written.into_iter().find(|(_, is_written)| keeps_template && *is_written) {
            let message = format!(
                "forProvider.{} cannot go with the launch template of {}, which a new group inherits: \
                 put the setting into a launch template instead",
                field.path(),
                old.id
            );
            return Err(Reason::InvalidSpec.because(message).into());
        }
        if template.is_none() || wanted.launch_template.is_some() {
            self.check_type_is_kept(old)?;
        }
        let devices = pod_devices(self.inherited_ami_type(old).as_deref().filter(|_| !self.inherits_custom_image(old)));
        let moves_disk = desired.wants_own_template && devices != pod_devices(old.config.ami_type.as_deref());
        let was_described =
            (self.uses_own_template(old) || self.uses_described_template(old)) && !self.runs_adopted_version(old)?;
        if keeps_template || (was_described && !moves_disk) || (template.is_none() && !desired.wants_own_template) {
            return Ok(());
        }
        let Unstated { disk_size, key, to_write } = self.unstated(old, &devices)?;
        let is_own = desired.wants_own_template;
        let access = old.config.remote_access.as_ref().and_then(show_access);
        let lost = [
            (Field::DiskSize, disk_size),
            (Field::RemoteAccess, key.map(|key| access.unwrap_or(format!("key {key}")))),
        ];
        let lost = lost.into_iter().filter(|(_, value)| value.is_some());
        self.plan.changes.extend(lost.map(|(field, value)| Difference::new(field, value, None::<&str>).change()));
        if to_write.is_empty() {
            return Ok(());
        }
        let place = if is_own { "forProvider.launchTemplate.data" } else { "the launch template" };
        let message = format!("a new group would lose settings of {}: give {place} {}", old.id, to_write.join(" and "));
        Err(Reason::InvalidSpec.because(message).into())
    }

    /// As `check_inheritance`, for the first roll away from the version that was adopted.
    pub fn check_adopted_settings(&self, group: &Group) -> Flow {
        if !self.runs_adopted_version(group)? {
            return Ok(());
        }
        let Unstated { to_write, .. } = self.unstated(group, &pod_devices(group.config.ami_type.as_deref()))?;
        if to_write.is_empty() {
            return Ok(());
        }
        let to_write = to_write.join(" and ");
        let message = format!(
            "a new version would lose settings of {}: give forProvider.launchTemplate.data {to_write}",
            group.id
        );
        Err(Reason::InvalidSpec.because(message).into())
    }

    /// The group runs a version that someone else made, of the template that `data` is for.
    fn runs_adopted_version(&self, group: &Group) -> Flow<bool> {
        let is_adopted = self.desired.adopted_template.is_some() && self.uses_described_template(group);
        Ok(is_adopted && self.desired.template.is_some() && !self.live_template(group)?.is_paddocks())
    }

    /// With no type named anywhere, EKS would take its default.
    fn check_type_is_kept(&self, old: &Group) -> Flow {
        let desired = &self.desired;
        let fields = [Field::InstanceTypes, Field::LaunchTemplateData, Field::LaunchTemplateVersion];
        let names_a_type = desired.config.instance_types.is_some()
            || old.config.instance_types.is_some()
            || desired.template_instance_type.is_some();
        if names_a_type || !fields.into_iter().all(|field| desired.knows(field)) {
            return Ok(());
        }
        let Some(had) = self.live_template(old)?.instance_type else { return Ok(()) };
        let message = format!(
            "the instance type of {}, {had}, is in the launch template that it leaves: write forProvider.instanceTypes",
            old.id
        );
        Err(Reason::InvalidSpec.because(message).into())
    }

    /// `devices` are those that pods may use on the new nodes.
    fn unstated(&self, old: &Group, devices: &[&str]) -> Flow<Unstated> {
        let (disk_size, key) = self.node_settings(old)?;
        let (stated, is_own) = (&self.desired.template_settings, self.desired.wants_own_template);
        let disk_size = disk_size.filter(|_| devices.iter().all(|device| !stated.disk_sizes.contains_key(*device)));
        let key = key.filter(|_| stated.key_name.is_none());
        let mut to_write = Vec::new();
        if let Some(size) = &disk_size {
            to_write.push(match devices {
                [_] if is_own => format!("diskSize: {size}"),
                _ => format!("blockDeviceMappings: [{{deviceName: {}, ebs: {{volumeSize: {size}}}}}]", devices[0]),
            });
        }
        // Someone else's template cannot say that it is to have no key, so that loss is only shown.
        to_write.extend(key.iter().filter(|_| is_own).map(|key| format!("keyName: {key} (\"\" for none)")));
        Ok(Unstated { disk_size, key, to_write })
    }

    /// The size of the disk that the group's pods use, unless it is the default, and its SSH key.
    fn node_settings(&self, old: &Group) -> Flow<(Option<String>, Option<String>)> {
        let ami_type = old.config.ami_type.as_deref();
        if old.config.launch_template.is_none() {
            let default = ami_type.and_then(Family::of).unwrap_or(Family::Al2023).default_disk_size();
            let key = old.config.remote_access.as_ref().and_then(|access| access.ec2_ssh_key.clone());
            return Ok((old.config.disk_size.filter(|size| *size != default).map(|size| size.to_string()), key));
        }
        // Naming another template is asking for what that one holds.
        if !self.desired.wants_own_template {
            return Ok((None, None));
        }
        let NodeSettings { disk_sizes, key_name } = self.live_template(old)?.node_settings;
        Ok((pod_devices(ami_type).iter().find_map(|device| disk_sizes.get(*device).cloned()), key_name))
    }

    /// The version of a launch template that the group runs. It is empty where there is none.
    pub fn live_template(&self, group: &Group) -> Flow<TemplateVersion> {
        let Some(template) = &group.config.launch_template else { return Ok(TemplateVersion::default()) };
        let template = template.at_version(template.version.clone());
        let known = self.facts.live_templates.iter().find(|(asked, _)| *asked == template).map(|(_, version)| version);
        Ok(answer(known, || Question::LiveTemplate(template))?.clone().unwrap_or_default())
    }

    pub fn inherited_ami_type(&self, old: &Group) -> Option<String> {
        let written = self.desired.config.ami_type.clone();
        if self.inherits_custom_image(old) {
            return written;
        }
        let inherited = old.config.ami_type.clone().filter(|_| !old.has_custom_image());
        written.or_else(|| self.desired.inferred_ami_type.clone()).or(inherited)
    }

    pub fn inherits_custom_image(&self, old: &Group) -> bool {
        let old_template = old.config.launch_template.as_ref();
        let template = self.inherited_template(old);
        let is_unchanged = template
            .zip(old_template)
            .is_some_and(|(new, old)| new.is_same_template(old) && new.version == old.version);
        if is_unchanged { old.has_custom_image() } else { self.desired.custom_image }
    }

    /// A template that is not ours.
    fn inherited_template(&self, old: &Group) -> Option<TemplateRef> {
        let live = old.config.launch_template.as_ref();
        match &self.desired.config.launch_template {
            Some(wanted) => {
                let same = live.filter(|live| wanted.is_same_template(live));
                Some(TemplateRef {
                    version: wanted.version.clone().or_else(|| same?.version.clone()),
                    ..wanted.clone()
                })
            }
            None if self.desired.wants_own_template || self.uses_own_template(old) => None,
            None => live.cloned(),
        }
    }
}

/// The device that `diskSize` stands for. With a custom image it is one of these.
fn pod_devices(ami_type: Option<&str>) -> Vec<&'static str> {
    ami_type.and_then(Family::of).map_or(POD_DEVICES.into(), |family| vec![family.pod_device()])
}
