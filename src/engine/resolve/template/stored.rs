//! A version that exists, as `launchTemplate.data`. Pure.

use serde_json::{Value as Json, json};

use super::canonical::as_written;
use super::content::{Surroundings, content};
use crate::api::launch_template::{TagSpecification, TemplateData};
use crate::engine::resolve::obstacle::listed;
use crate::model::TemplateVersion;
use crate::model::ami::Family;
use crate::model::template_data::{TAGGED, edits, items, tags_of, user_data};

/// The data that means just what `version` does on this AMI type. The error names the settings that it cannot say.
pub fn as_data(version: &TemplateVersion, ami_type: Option<&str>) -> Result<TemplateData, String> {
    let stored = version.data.to_json();
    let mut written = as_written("", stored.clone());
    for own_form in ["userData", "tagSpecifications"] {
        written.as_object_mut().map(|members| members.remove(own_form));
    }
    let mut data: TemplateData = serde_path_to_error::deserialize(written).map_err(|error| error.path().to_string())?;
    data.user_data = user_data(&stored).and_then(|bytes| String::from_utf8(bytes).ok());
    // The cluster's group is among these, or else the version goes without it.
    data.include_cluster_security_group = (!version.security_group_ids.is_empty()).then_some(false);
    add_tags(&mut data, &stored);

    let family = ami_type.and_then(Family::of).filter(|_| data.image_id.is_none());
    let built = content(&data, Surroundings { family, ..Surroundings::default() });
    let again = built.map_or_else(|_| json!({}), |built| built.content.data);
    match &edits(&stored, &again)[..] {
        [] => Ok(data),
        edits => Err(listed(edits.iter().map(|(path, ..)| path))),
    }
}

/// What all tagged resources have goes into `tags`.
fn add_tags(data: &mut TemplateData, stored: &Json) {
    let [mut shared, volume, interface] = TAGGED.map(|resource| tags_of(stored, resource));
    shared.retain(|key, value| volume.get(key) == Some(value) && interface.get(key) == Some(value));
    let further = |resource: &str| {
        let mut tags = tags_of(stored, resource);
        tags.retain(|key, _| !TAGGED.contains(&resource) || !shared.contains_key(key));
        (!tags.is_empty()).then(|| TagSpecification { resource_type: resource.into(), tags: Some(tags) })
    };
    let resources = items(&stored["TagSpecifications"]).iter().filter_map(|it| it["ResourceType"].as_str());
    let mut specifications: Vec<_> = resources.filter_map(further).collect();
    specifications.sort_by(|a, b| a.resource_type.cmp(&b.resource_type));
    specifications.dedup();
    data.tag_specifications = Some(specifications).filter(|all| !all.is_empty());
    data.tags = Some(shared).filter(|tags| !tags.is_empty());
}
