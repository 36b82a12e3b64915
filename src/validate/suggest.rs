//! "Did you mean", for fields and for the words of a policy.

use std::collections::VecDeque;

use serde_json::Value;

use super::schema::below;

/// No more of a user's text is shown, or compared with known names.
const LONGEST: usize = 80;

/// What eksctl, Terraform, ACK and Crossplane call a field, where the spelling gives no hint.
const OTHER_NAMES: [(&str, &str); 6] = [
    ("desiredCapacity", "desiredSize"),
    ("kubernetesVersion", "version"),
    ("name", "nodeGroupName"),
    ("spot", "capacityType"),
    ("ssh", "remoteAccess"),
    ("volumeSize", "diskSize"),
];

pub fn clip(text: &str) -> String {
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn word(written: &str, words: &[&str]) -> Option<String> {
    nearest(written, words, 0.8).map(did_you_mean)
}

/// For the unknown field `name` of the block at `path`, whose schema is `block`.
pub fn field(name: &str, path: &str, block: &Value, root: &Value) -> String {
    let names: Vec<_> = fields(block).map(|(name, _)| name.as_str()).collect();
    let renamed = OTHER_NAMES.iter().find(|(other, ours)| *other == name && names.contains(ours));
    let moved = |place: String| format!("move it to {place}");
    (nearest(name, &names, 0.96).or(renamed.map(|(_, ours)| *ours)).map(did_you_mean))
        .or_else(|| find(name, path, block).or_else(|| find(name, "", root)).map(moved))
        .or_else(|| nearest(name, &names, 0.85).map(did_you_mean))
        .unwrap_or_else(|| format!("the fields here are {}", names.join(", ")))
}

pub fn did_you_mean(name: &str) -> String {
    format!("did you mean {name}?")
}

pub fn nearest<'a>(written: &str, names: &[&'a str], least_likeness: f64) -> Option<&'a str> {
    let plain = |name: &str| clip(name).replace(['_', '-'], "").to_lowercase();
    let written = plain(written);
    let scored = names.iter().map(|name| (strsim::jaro_winkler(&written, &plain(name)), *name));
    scored.filter(|(likeness, _)| *likeness >= least_likeness).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

fn fields(block: &Value) -> impl Iterator<Item = (&String, &Value)> {
    block["properties"].as_object().into_iter().flatten()
}

/// The least deep field of that name. Metadata is left out: `labels` out of place are most likely the nodes'.
fn find(name: &str, path: &str, block: &Value) -> Option<String> {
    let mut blocks = VecDeque::from([(path.to_owned(), block)]);
    while let Some((path, block)) = blocks.pop_front() {
        if block["properties"].get(name).is_some() {
            return Some(below(&path, name));
        }
        let is_searched = |(name, field): &(&String, &Value)| {
            field.get("properties").is_some() && *name != "metadata" && field.get("x-kubernetes-map-type").is_none()
        };
        blocks.extend(fields(block).filter(is_searched).map(|(name, field)| (below(&path, name), field)));
    }
    None
}
