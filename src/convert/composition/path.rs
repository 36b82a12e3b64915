//! A field path into one of Crossplane's NodeGroups, as the path into Paddock's.

use crate::convert::Level;
use crate::convert::crossplane::{self, DISPENSABLE, ONLY_AT_CREATION, RENAMES};
use crate::convert::schema::{Schema, Shape, literal_of};
use crate::input::{Document, segments};

const MOVED: [(&str, &str); 7] = [
    ("spec.forProvider.updateConfig.force", "spec.forProvider.forceUpdateVersion"),
    ("spec.providerRef.name", "spec.providerConfigRef.name"),
    ("status.atProvider.id", "status.externalName"),
    ("status.atProvider.clusterName", "status.identity.clusterName"),
    ("status.atProvider.region", "status.identity.region"),
    ("status.atProvider.nodeGroupArn", "status.atProvider.arn"),
    ("status.atProvider.resources[0].autoscalingGroups[0].name", "status.atProvider.resources.autoScalingGroups[0]"),
];

/// Fails with how much the loss matters, and its cause.
pub fn rewrite(path: &str, base: &Document) -> Result<String, (Level, &'static str)> {
    if path.starts_with("metadata.") {
        return Ok(path.to_owned());
    }
    if let Some((_, ours)) = MOVED.iter().find(|(theirs, _)| *theirs == path) {
        return Ok((*ours).to_owned());
    }
    if let Some((.., why)) = DISPENSABLE.iter().find(|(prefix, ..)| path.starts_with(prefix)) {
        return Err((Level::Note, why));
    }
    let mut parts: Vec<_> = segments(path).collect();
    if let [_, holder @ "initProvider", name, rest @ ..] = parts.as_mut_slice() {
        if !crossplane::is_immutable(name) && rest.last() != Some(&"desiredSize") {
            return Err((Level::Note, ONLY_AT_CREATION));
        }
        *holder = "forProvider";
    }

    let (mut schema, mut written) = (Schema::root(), String::new());
    for part in parts {
        let is_index = part == "*" || part.parse::<usize>().is_ok();
        match schema.shape() {
            Shape::Block if is_index => {}
            Shape::Block if let Some((name, field)) = schema.field(part, RENAMES) => {
                written.extend([if written.is_empty() { "" } else { "." }, name]);
                schema = field;
            }
            Shape::Map(inner) if is_plain(part) => (schema, written) = (inner, format!("{written}.{part}")),
            Shape::Map(inner) => (schema, written) = (inner, format!("{written}[{part}]")),
            Shape::List(inner) if is_index => (schema, written) = (inner, format!("{written}[{part}]")),
            _ => return Err((Level::Incomplete, "a NodeGroup has no such field")),
        }
    }
    if matches!(schema.shape(), Shape::Block) && differs_inside(path, &written, base) {
        return Err((Level::Incomplete, "the block has another shape here; patch its fields one by one"));
    }
    Ok(written)
}

fn is_plain(key: &str) -> bool {
    key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
}

/// True if a whole block, as the old provider has it, would not fit in Paddock's.
fn differs_inside(old: &str, new: &str, base: &Document) -> bool {
    let has_lists = base.group().contains(".jet.") || base.api_version() == "eks.aws.upbound.io/v1beta1";
    let is_classic = base.group() == "eks.aws.crossplane.io";
    match new.rsplit('.').next().unwrap_or_default() {
        "spec" | "forProvider" | "status" | "atProvider" => true,
        "remoteAccess" | "updateConfig" | "launchTemplate" if is_classic => true,
        name => has_lists && !old.ends_with(']') && literal_of(name).is_none() && name != "policy",
    }
}
