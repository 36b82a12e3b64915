//! Launch templates: as EC2 has them, and the content that a spec asks for.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::Tags;
use super::template_data::settings;

/// How the description of each version that Paddock makes begins.
pub const HASH_PREFIX: &str = "paddock:v2:";
/// The same in the first release.
pub const FIRST_HASH_PREFIX: &str = "paddock:v1:";

#[derive(Clone, Default, PartialEq)]
pub struct TemplateContent {
    /// EC2's `RequestLaunchTemplateData`, with the member names of its API model, and user data in base64.
    pub data: Value,
    /// A hash of the meaning. It is the version's description in EC2, by which the version is found again.
    pub hash: String,
    /// The description that the first release gave its version of the same spec, which may hold something else.
    pub first_hash: String,
    /// The tags of the template itself.
    pub tags: Tags,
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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template {
    pub id: String,
    pub name: String,
    pub tags: Tags,
    pub default_version: i64,
    pub versions: Vec<TemplateVersion>,
}

impl Template {
    pub fn version(&self, number: Option<&str>) -> Option<&TemplateVersion> {
        self.versions.iter().find(|version| Some(version.number.to_string().as_str()) == number)
    }

    /// The version that holds `content`: the one `in_use` if it does, so that nothing rolls.
    pub fn holding(&self, content: &TemplateContent, in_use: Option<&str>) -> Option<&TemplateVersion> {
        let described = |hash: &String| self.versions.iter().rfind(|it| it.description.as_ref() == Some(hash));
        (self.version(in_use).filter(|version| version.holds(content)))
            .or_else(|| described(&content.hash))
            .or_else(|| described(&content.first_hash))
            .or_else(|| self.versions.iter().rfind(|version| version.holds(content)))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TemplateVersion {
    pub template_id: String,
    pub template_name: String,
    pub number: i64,
    pub description: Option<String>,
    pub image_id: Option<String>,
    pub instance_type: Option<String>,
    pub security_group_ids: Vec<String>,
    pub node_settings: NodeSettings,
    pub data: StoredData,
}

impl TemplateVersion {
    pub fn is_paddocks(&self) -> bool {
        let is_hash = |text: &String| text.starts_with(HASH_PREFIX) || text.starts_with(FIRST_HASH_PREFIX);
        self.description.as_ref().is_some_and(is_hash)
    }

    /// Paddock made it from the same spec, or anyone made it with the same settings.
    pub fn holds(&self, content: &TemplateContent) -> bool {
        self.description.as_ref().is_some_and(|text| *text == content.hash || *text == content.first_hash)
            || settings(&self.data.to_json()) == settings(&content.data)
    }
}

/// A version's content, with the member names of a request and text for every value. As a tree it would be ten times as large.
#[derive(Clone, Default, PartialEq)]
pub struct StoredData(Arc<str>);

impl StoredData {
    pub fn new(data: &Value) -> Self {
        Self(data.to_string().into())
    }

    pub fn to_json(&self) -> Value {
        serde_json::from_str(&self.0).unwrap_or_default()
    }
}

/// User data may hold secrets.
impl fmt::Debug for StoredData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.0.len())
    }
}

/// What a launch template says in place of `diskSize` and `remoteAccess`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeSettings {
    /// In GiB, by device name.
    pub disk_sizes: BTreeMap<String, String>,
    /// Empty where a spec says that there is to be none.
    pub key_name: Option<String>,
}

impl NodeSettings {
    /// `data` has the member names of a request.
    pub fn of(data: &Value) -> Self {
        let sized = |disk: &Value| {
            let size = super::template_data::scalar(&disk["Ebs"]["VolumeSize"])?;
            Some((disk["DeviceName"].as_str()?.to_owned(), size))
        };
        let disk_sizes = data["BlockDeviceMappings"].as_array().into_iter().flatten().filter_map(sized).collect();
        Self { disk_sizes, key_name: data["KeyName"].as_str().map(Into::into) }
    }
}
