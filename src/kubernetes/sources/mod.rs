//! Where the objects that NodeGroups name are read from: watches for the controller, plain reads for `plan`.

mod api;
mod direct;
mod fetched;
mod field;
mod fleet;
mod follow;
mod index;
mod kinds;
mod watched;

use kube::core::SelectorExt;

use crate::kubernetes::catalogue::{Catalogue, Kind, MOST_LABELS};
use crate::ports::objects::{ApiVersion, Query, Target, TargetKind, Unreadable};
pub use direct::Direct;
pub use fleet::{Changed, WatchedFleet, list as list_fleet};
pub use follow::{News, keep_following};
pub use watched::Watched;

fn matches(query: &Query, kind: TargetKind, target: &Target) -> bool {
    query.kind == kind
        && query.name.as_ref().is_none_or(|name| *name == target.name)
        && (query.controller_uid.is_none() || query.controller_uid == target.controller_uid)
        // Not all its labels are kept, and to leave out a subnet by mistake would replace a group.
        && (target.labels.len() > MOST_LABELS || query.labels.matches(&target.labels))
}

fn referenceable<'a>(catalogue: &'a Catalogue, api_version: &ApiVersion, kind: &str) -> Result<&'a Kind, Unreadable> {
    catalogue.find(api_version.group(), kind).map(|kind| &**kind).ok_or_else(|| {
        Unreadable(format!(
            "{kind} of {api_version} is not a referenceable kind; a CRD can be added with --reference-kinds"
        ))
    })
}
