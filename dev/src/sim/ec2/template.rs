//! Launch templates as EC2 keeps them, and an outsider's edits to them.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Ec2, template_calls};
use crate::{
    json::{Doc, Lenient},
    sim::{
        Sim,
        error::{Error, Result},
    },
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Template {
    pub id: String,
    pub name: String,
    /// A map.
    pub tags: Value,
    pub default_version: u64,
    pub versions: BTreeMap<u64, TemplateVersion>,
    pub(super) created: Timestamp,
    /// Numbers are never used twice, even after a deletion.
    pub(super) versions_made: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TemplateVersion {
    pub description: Option<String>,
    /// As in a request: `{"MetadataOptions": {"HttpTokens": "required"}, "SecurityGroupId": ["sg-1"]}`.
    pub data: Value,
    pub(super) created: Timestamp,
}

impl TemplateVersion {
    /// The user data, decoded.
    pub fn user_data(&self) -> String {
        let bytes = BASE64_STANDARD.decode(self.data["UserData"].text()).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

impl Template {
    pub fn latest_version(&self) -> u64 {
        self.versions.keys().next_back().copied().unwrap_or_default()
    }

    /// The version that a number, `$Latest` or `$Default` stands for.
    pub(in crate::sim) fn resolve(&self, version: &str) -> Result<u64> {
        let number = match version {
            "$Latest" => Some(self.latest_version()),
            "$Default" => Some(self.default_version),
            _ => version.parse().ok(),
        };
        number.filter(|it| self.versions.contains_key(it)).ok_or_else(|| {
            Error::bad(
                "InvalidLaunchTemplateId.VersionNotFound",
                format!("Could not find launch template version {version} for template {}", self.id),
            )
        })
    }

    pub(super) fn add_version(&mut self, version: TemplateVersion) -> u64 {
        self.versions_made += 1;
        self.versions.insert(self.versions_made, version);
        self.versions_made
    }
}

impl Ec2 {
    pub fn put_template(&mut self, template: Template) {
        self.template_ids_by_name.insert(template.name.clone(), template.id.clone());
        self.templates.insert(template.id.clone(), template);
    }

    pub fn template(&mut self, id: Option<&str>, name: Option<&str>) -> Result<&mut Template> {
        let id = match (id, name) {
            (Some(id), None) => id,
            (None, Some(name)) => self.template_ids_by_name.get(name).ok_or_else(|| {
                Error::bad(
                    "InvalidLaunchTemplateName.NotFoundException",
                    format!("The specified launch template, with template name {name}, does not exist."),
                )
            })?,
            _ => {
                let message = "Either provide launch template ID or launch template name in the request.";
                return Err(Error::bad("InvalidParameterCombination", message));
            }
        };
        self.templates.get_mut(id).ok_or_else(|| {
            Error::bad(
                "InvalidLaunchTemplateId.NotFound",
                format!("The specified launch template, with template ID {id}, does not exist."),
            )
        })
    }
}

/// A template is named by its name or its ID. `data` has the keys of a request, such as `ImageId`.
impl Sim {
    /// Returns the new template's ID.
    pub fn add_template(&self, name: &str, data: impl Doc) -> String {
        let request = json!({"LaunchTemplateName": name, "LaunchTemplateData": data.value()});
        let reply = self.must(|region| template_calls::create(region, &request));
        reply["launchTemplate"]["launchTemplateId"].text().into()
    }

    /// Returns the new version's number. The default version stays.
    pub fn add_template_version(&self, template: &str, data: impl Doc) -> u64 {
        let id = self.template(template).id;
        let request = json!({"LaunchTemplateId": id, "LaunchTemplateData": data.value()});
        self.must(|region| template_calls::create_version(region, &request));
        self.template(template).latest_version()
    }

    /// For its tags, its default version or its versions.
    pub fn edit_template(&self, template: &str, edit: impl FnOnce(&mut Template)) {
        let id = self.template(template).id;
        self.must(|region| region.ec2.template(Some(&id), None).map(edit));
    }

    pub fn remove_template(&self, template: &str) {
        let request = json!({"LaunchTemplateId": self.template(template).id});
        self.must(|region| template_calls::delete(region, &request));
    }

    pub fn template(&self, template: &str) -> Template {
        self.must(|region| {
            let id = region.ec2.template_ids_by_name.get(template).cloned();
            region.ec2.template(Some(id.as_deref().unwrap_or(template)), None).cloned()
        })
    }

    pub fn templates(&self) -> Vec<Template> {
        self.here(|region| region.ec2.templates.values().cloned().collect())
    }
}
