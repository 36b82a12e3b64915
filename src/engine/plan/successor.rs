//! What a successor is made of: the spec, and the old group for all that the spec leaves unset.

use super::differences::Differences;
use super::facts::Flow;
use super::planner::Planner;
use super::target::Target;
use crate::api::{Reason, tag};
use crate::model::owner::suffixed_name;
use crate::model::{Config, ExternalId, Group, TemplateRef};

impl Planner<'_> {
    /// A new name in the spec is taken as it is. The same name needs a suffix, since both groups exist for a while.
    pub fn successor_id(&self, old: &Group, found: &Differences) -> Flow<ExternalId> {
        let wanted = self.at.wanted_name;
        let name = if self.rename(old).is_some() {
            wanted.into()
        } else {
            suffixed_name(wanted, &(old.id.name(), found.immutable()))
        };
        Ok(old.id.sibling(&name).map_err(|error| Reason::InvalidSpec.because(error))?)
    }

    pub fn successor_config(&mut self, old: &Group, found: &Differences) -> Flow<Config> {
        let ami_type = self.successor_ami_type(old);
        let target = if self.successor_has_custom_image(old) {
            Target { version: self.desired.config.version.clone(), ..Target::default() }
        } else {
            self.target(old, ami_type.as_deref())?
        };
        let (wanted, inherited) = (self.desired.config.clone(), found.after.clone());
        let launch_template = self.successor_template(old);
        let has_template = launch_template.is_some() || self.wants_own_template();
        let keeps_template = launch_template
            .as_ref()
            .zip(inherited.launch_template.as_ref())
            .is_some_and(|(new, old)| new.is_same_template(old));
        let names_a_type = wanted.instance_types.is_some()
            || inherited.instance_types.is_some()
            || self.desired.template_has_instance_type;
        if inherited.launch_template.is_some() && !keeps_template && !names_a_type && !self.uses_own_template(old) {
            let message = format!(
                "the instance type of {} is in the launch template that it leaves: write forProvider.instanceTypes",
                old.id
            );
            return Err(Reason::InvalidSpec.because(message).into());
        }
        let mut tags = inherited.tags.unwrap_or_default();
        tags.retain(|key, _| !tag::is_reserved(key));
        tags.extend(self.owner_tags());
        tags.insert(tag::REPLACES.into(), old.id.name().into());
        let inherited_access = inherited.remote_access.filter(|_| !has_template);
        Ok(Config {
            node_role_arn: wanted.node_role_arn.or(inherited.node_role_arn),
            subnet_ids: wanted.subnet_ids.or(inherited.subnet_ids),
            instance_types: wanted
                .instance_types
                .or(inherited.instance_types.filter(|_| !self.desired.template_has_instance_type)),
            capacity_type: wanted.capacity_type.or(inherited.capacity_type),
            ami_type,
            disk_size: wanted.disk_size.or(inherited.disk_size.filter(|_| !has_template)),
            remote_access: wanted
                .remote_access
                .map(|access| access.over(inherited_access.as_ref()))
                .or(inherited_access),
            launch_template,
            version: target.version,
            release_version: target.release,
            tags: Some(tags),
            ..inherited
        })
    }

    pub fn successor_ami_type(&self, old: &Group) -> Option<String> {
        let written = self.desired.config.ami_type.clone();
        if self.successor_has_custom_image(old) {
            return written;
        }
        let inherited = old.config.ami_type.clone().filter(|_| !old.has_custom_image());
        written.or_else(|| self.desired.inferred_ami_type.clone()).or(inherited)
    }

    pub fn successor_has_custom_image(&self, old: &Group) -> bool {
        let old_template = old.config.launch_template.as_ref();
        let template = self.successor_template(old);
        let is_unchanged = template
            .zip(old_template)
            .is_some_and(|(new, old)| new.is_same_template(old) && new.version == old.version);
        if is_unchanged { old.has_custom_image() } else { self.desired.custom_image }
    }

    /// A template that is not ours.
    fn successor_template(&self, old: &Group) -> Option<TemplateRef> {
        let live = old.config.launch_template.as_ref();
        match &self.desired.config.launch_template {
            Some(wanted) => {
                let same = live.filter(|live| wanted.is_same_template(live));
                Some(TemplateRef {
                    version: wanted.version.clone().or_else(|| same?.version.clone()),
                    ..wanted.clone()
                })
            }
            None if self.wants_own_template() || self.uses_own_template(old) => None,
            None => live.cloned(),
        }
    }
}
