//! Where the objects that NodeGroups name are read from: watches for the controller, plain reads for `plan`.

mod api;
mod direct;
mod feed;
mod index;
mod kinds;
mod raw;
mod watched;

use kube::core::SelectorExt;
use serde::Deserialize;
use serde_json::Value;

use crate::api::ProviderConfigSpec;
use crate::kubernetes::catalogue::{Catalogue, Kind};
use crate::ports::objects::{Query, Target, TargetKind, Unreadable};
pub use direct::Direct;
pub use watched::Watched;

fn matches(query: &Query, kind: TargetKind, target: &Target) -> bool {
    query.kind == kind
        && query.name.as_ref().is_none_or(|name| *name == target.name)
        && (query.controller_uid.is_none() || query.controller_uid == target.controller_uid)
        && query.labels.matches(&target.labels)
}

fn provider_config_spec(name: &str, object: &Value) -> Result<ProviderConfigSpec, Unreadable> {
    ProviderConfigSpec::deserialize(&object["spec"])
        .map_err(|error| Unreadable(format!("ProviderConfig {name} cannot be decoded: {error}")))
}

fn config_map_entry(object: &Value, key: &str) -> Option<String> {
    object["data"][key].as_str().map(str::to_owned)
}

fn referenceable<'a>(catalogue: &'a Catalogue, api_version: &str, kind: &str) -> Result<&'a Kind, Unreadable> {
    catalogue.find(api_version, kind).map(|kind| &**kind).ok_or_else(|| {
        Unreadable(format!(
            "{kind} of {api_version} is not a referenceable kind; a CRD can be added with --reference-kinds"
        ))
    })
}
