//! Finding an object's groups in a cluster when the record does not lead to them.

use crate::api::{Hold, Reason, tag};
use crate::model::owner::is_named_after;
use crate::model::{ExternalId, Group};
use crate::ports::cloud::Cloud;

/// Adds to `found` the groups that have one of `names`, suffixed or not, and those that they replace.
/// The list also confirms that a group which could not be described is really gone.
pub async fn search(cloud: &dyn Cloud, id: &ExternalId, names: &[&str], found: &mut Vec<Group>) -> Result<(), Hold> {
    let mut unread = cloud.group_names(id.cluster()).await?.unwrap_or_default();
    unread.retain(|name| found.iter().all(|group| group.id.name() != name));
    unread.sort();
    loop {
        let is_replaced = |name: &str| found.iter().any(|group| group.tag(tag::REPLACES) == Some(name));
        let next =
            unread.iter().position(|name| names.iter().any(|base| is_named_after(name, base)) || is_replaced(name));
        let Some(name) = next.map(|index| unread.remove(index)) else { return Ok(()) };
        let Ok(listed) = id.sibling(&name) else { continue };
        let lagging = || Reason::AwsError.because(format!("EKS lists {listed} but does not describe it; asking again"));
        found.push(cloud.group(&listed).await?.ok_or_else(lagging)?);
    }
}

/// Puts an old group before its successor.
pub fn oldest_first(groups: &mut [Group]) {
    groups.sort_by_key(|group| group.created_at);
    if let [first, second, ..] = groups
        && first.replaces(second)
        && !second.replaces(first)
    {
        std::mem::swap(first, second);
    }
}
