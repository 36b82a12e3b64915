//! An exported object, a state or a reply holds what EKS sent back, some of which EKS refuses in a request.

use super::draft::Draft;
use super::{Format, Level};
use crate::api::tag;
use crate::model::Field;

/// What EKS reports whether or not anyone wrote it, and what moves without an edit of the source.
pub const LIVE_VALUES: [&str; 4] = ["version", "releaseVersion", "launchTemplate.version", "scalingConfig.desiredSize"];

pub fn drop(draft: &mut Draft<'_>) {
    let is_recorded = matches!(draft.format, Format::Terraform | Format::Described);
    if let Some(tags) = draft.manifest.pointer_mut("/spec/forProvider/tags").and_then(|tags| tags.as_object_mut()) {
        let had_some = !tags.is_empty();
        tags.retain(|key, _| !tag::is_reserved(key));
        if tags.is_empty() && (had_some || is_recorded) {
            draft.unset("spec.forProvider.tags");
        }
    }
    let fields = &draft.manifest["spec"]["forProvider"];
    let mut echoes = Vec::new();
    if fields["launchTemplate"].get("id").is_some() {
        echoes.push(("launchTemplate.name", "the ID names the template"));
    }
    if fields["amiType"] == "CUSTOM" {
        echoes.extend(["version", "releaseVersion"].map(|path| (path, "a custom image decides it")));
    }
    if fields.get("launchTemplate").is_some() && (is_recorded || fields["diskSize"] == 0) {
        echoes.push(("diskSize", "the launch template decides it"));
    }
    if fields.get("launchTemplate").is_some() && is_recorded {
        echoes.push(("remoteAccess", "the launch template decides it"));
    }
    for path in ["updateConfig.maxUnavailable", "updateConfig.maxUnavailablePercentage"] {
        if fields.pointer(&format!("/{}", path.replace('.', "/"))).is_some_and(|number| number == 0) {
            echoes.push((path, "0 stands for unset"));
        }
    }
    for (path, why) in echoes {
        let Some(value) = draft.unset(&format!("spec.forProvider.{path}")) else { continue };
        if value != 0 {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            draft.remember(path, &text.into(), Field::holding(path));
        }
        // Every record of a group with a template has both its ID and its name.
        if !(is_recorded && path == "launchTemplate.name") {
            draft.remark(Level::Note, draft.span, format_args!("{path} is not carried over: {why}"));
        }
    }
}
