//! The group that a spec asks for. Each field is unset, not known yet, or known.

use std::collections::BTreeSet;

use super::ami::Family;
use super::{AsgTags, Config, Field, Group, NodeSettings, StoredData, TemplateContent, TemplateRef};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Desired {
    /// What is known. A referenced template's `$Latest` or `$Default` is already a number.
    pub config: Config,
    /// Fields that the spec sets but whose value is not known yet. They are absent from `config`, and left alone.
    pub unknown: BTreeSet<Field>,
    /// Fields built from a parameter's default that status does not vouch for. They may not change a live group.
    pub provisional: BTreeSet<Field>,
    /// `amiFamily`, where it is written.
    pub ami_family: Option<Family>,
    /// The inferred AMI type for a group that is about to be made. It never changes an existing one.
    pub inferred_ami_type: Option<String>,
    /// The wanted launch template version names an image of its own.
    pub custom_image: bool,
    /// The instance type that the wanted launch template version names. It is empty while it is not known.
    pub template_instance_type: Option<String>,
    /// What the wanted launch template version says of disks and SSH.
    pub template_settings: NodeSettings,
    /// `launchTemplate.data` is written, whether or not its content is known.
    pub wants_own_template: bool,
    /// The existing template that `launchTemplate.data` is for, if it is for one.
    pub adopted_template: Option<TemplateRef>,
    /// The content of a launch template that Paddock owns.
    pub template: Option<TemplateContent>,
    /// The content of the wanted version of someone else's template.
    pub referenced_data: StoredData,
    /// The groups that were given instance types in their create, and so can never take one from a template.
    pub typed_groups: BTreeSet<String>,
    /// `autoScalingGroupTags`, without the autoscaler's hints.
    pub asg_tags: AsgTags,
    /// What may not do what its author meant, each with its path.
    pub warnings: Vec<String>,
}

impl Desired {
    pub fn knows(&self, field: Field) -> bool {
        !self.unknown.contains(&field)
    }

    /// Whether `group` runs the template that `launchTemplate.data` is for. `own_name` is that of one that Paddock makes.
    pub fn describes_template_of(&self, group: &Group, own_name: &str) -> bool {
        match &self.adopted_template {
            Some(adopted) => group.config.launch_template.as_ref().is_some_and(|live| adopted.is_same_template(live)),
            None => group.uses_template(own_name),
        }
    }

    /// What stands for the template's content in the hashes that are stored.
    pub fn first_template_hash(&self) -> Option<&str> {
        self.template.as_ref().map(|content| content.first_hash.as_str())
    }

    /// Marks a field as not known, which leaves it alone in AWS.
    pub fn forget(&mut self, field: Field) {
        self.unknown.insert(field);
        field.clear(self);
        if field == Field::LaunchTemplateVersion {
            self.config.launch_template.iter_mut().for_each(|template| template.version = None);
        }
    }
}
