//! The description that the first release gave the version for a spec. Such a version still stands for that spec, so
//! that a correction rolls no nodes by itself. Nothing here may change.

use serde_json::{Map, Value as Json, json};

use super::canonical::{self, Repeats};
use super::content::{Surroundings, members};
use crate::api::launch_template::TemplateData;
use crate::model::ami::Family;
use crate::model::{FIRST_HASH_PREFIX, digest};

/// A field that the release lacked goes in as it is, so that a spec with one matches none of its versions.
pub fn hash(data: &TemplateData, surroundings: Surroundings<'_>) -> String {
    let mut all = members(data, surroundings);
    let tags: Vec<_> = data.tags.iter().flatten().map(|(key, value)| json!({"key": key, "value": value})).collect();
    let tagged = ["instance", "volume"].map(|resource| json!({"resourceType": resource, "tags": tags}));
    let joins = data.join_cluster.filter(|joins| *joins);
    let later = json!([data.disk_size, data.disk_encrypted, joins, data.user_data_parts, data.tag_specifications]);
    all.insert(
        "later".into(),
        later.as_array().filter(|it| !it.iter().all(Json::is_null)).map(|it| digest(it, 32)).into(),
    );
    all.insert("tagSpecifications".into(), json!((!tags.is_empty()).then_some(tagged)));
    let mut meaning: Map<String, Json> = canonical::block(all, Repeats::Dropped);

    let text = data.user_data.as_ref().or(data.user_data_template.as_ref()).filter(|text| !text.trim().is_empty());
    if let Some(text) = text {
        meaning.insert("UserData".into(), json!({"text": text, "wrapping": wrapping(text, surroundings.family)}));
    }
    format!("{FIRST_HASH_PREFIX}{}", digest(&meaning, 32))
}

fn wrapping(text: &str, family: Option<Family>) -> &'static str {
    let start = text.trim_start_matches(['\u{feff}', '\r', '\n']);
    let is_header = |line: &&str| {
        line.starts_with([' ', '\t']) || line.split_once(':').is_some_and(|(name, _)| !name.contains([' ', '#']))
    };
    let is_multipart = |line: &str| line.to_ascii_lowercase().replace(' ', "").starts_with("content-type:multipart/");
    match family {
        Some(Family::Windows { .. }) if !start.to_ascii_lowercase().contains("<powershell>") => "powershell",
        Some(Family::Al2 | Family::Al2023) if !start.lines().take_while(is_header).any(is_multipart) => "mime",
        _ => "none",
    }
}
