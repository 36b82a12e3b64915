//! The group that a spec asks for. Each field is unset, not known yet, or known.

use std::collections::BTreeSet;
use std::fmt;

use super::ami::Family;
use super::{AsgTags, Config, Field, NodeSettings};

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
    /// The content of a launch template that Paddock owns.
    pub template: Option<TemplateContent>,
    /// `autoScalingGroupTags`, without the autoscaler's hints.
    pub asg_tags: AsgTags,
}

impl Desired {
    pub fn knows(&self, field: Field) -> bool {
        !self.unknown.contains(&field)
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

/// How the description of each template version that Paddock makes begins.
pub const HASH_PREFIX: &str = "paddock:v1:";

#[derive(Clone, PartialEq)]
pub struct TemplateContent {
    /// EC2's `RequestLaunchTemplateData`, with the member names of its API model, and user data in base64.
    pub data: serde_json::Value,
    /// `paddock:v1:<hash of the meaning>`. It is the version's description in EC2, by which the version is found again.
    pub hash: String,
}

/// The hash stands for the content.
impl serde::Serialize for TemplateContent {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.hash)
    }
}

/// User data may hold secrets.
impl fmt::Debug for TemplateContent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.hash)
    }
}
