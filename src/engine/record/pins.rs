//! A pin belongs to a group: it lists the refs and selectors that the group's own value stands for.

use crate::api::resolved::Resolved;

pub const CLUSTER: &str = "clusterName";
/// The one pinned field that a description of the group does not show, and that changes without a new group.
pub const TEMPLATE_GROUPS: &str = "launchTemplate.data.securityGroupIds";
const MOST_HASHES: usize = 8;

/// How a ref or selector stands to the live group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// The group stands for it, as it did before any edit that was since undone. The group's value holds.
    Pinned,
    /// It was edited earlier, and the group does not have what it found yet. That value holds.
    Outstanding,
    /// It has just been edited, so it is looked up.
    Edited,
    /// Status cannot tell, so the newest group's value holds.
    Unknown,
}

pub fn standing(resolved: &Resolved, path: &str, hash: &str) -> Standing {
    if resolved.pins.get(path).is_some_and(|pin| pin.hashes.iter().any(|known| known == hash)) {
        return Standing::Pinned;
    }
    match resolved.sources.get(path) {
        Some(source) if source.hash.is_empty() => Standing::Unknown,
        Some(source) if source.hash != hash => Standing::Edited,
        None if resolved.pinned => Standing::Edited,
        // A template mixes its security groups with others, so a record of them is more exact than the template is.
        Some(source) if !source.pending && (resolved.pinned || path == TEMPLATE_GROUPS) => Standing::Outstanding,
        _ => Standing::Unknown,
    }
}

/// The group has `values`, which is what the ref or selector with this hash gave.
pub fn add(resolved: &mut Resolved, path: &str, hash: &str, values: &[String]) {
    let pin = resolved.pins.entry(path.into()).or_default();
    let values = (path == TEMPLATE_GROUPS).then(|| values.to_vec());
    if pin.values != values {
        (pin.values, pin.hashes) = (values, Vec::new());
    }
    if !pin.hashes.iter().any(|known| known == hash) {
        // The first is what the group was made with, to which a revert is likeliest to return.
        if pin.hashes.len() >= MOST_HASHES {
            pin.hashes.remove(1);
        }
        pin.hashes.push(hash.into());
    }
}

/// The group is gone. The next earns its own pins, by having the values that were recorded for it.
pub(super) fn hand_over(resolved: &mut Resolved) {
    resolved.pins.retain(|path, _| path == TEMPLATE_GROUPS);
}

/// The group runs another version of its template, which has the security groups that were last resolved.
pub(super) fn follow_template(resolved: &mut Resolved) {
    let resolved_to = resolved.security_group_ids.clone().unwrap_or_default();
    resolved.pins.retain(|_, pin| pin.values.as_ref().is_none_or(|values| *values == resolved_to));
}

/// The field cannot be resolved in this pass. If status cannot tell how it stands, it must not look edited in the next.
pub fn put_off(resolved: &mut Resolved, path: &str) {
    if !resolved.pinned {
        let source = resolved.sources.entry(path.into()).or_default();
        source.pending |= path != TEMPLATE_GROUPS || source.hash.is_empty();
    }
}

/// Status no longer vouches for this field.
pub fn doubt(resolved: &mut Resolved, path: &str) {
    resolved.pins.remove(path);
    if let Some(source) = resolved.sources.get_mut(path) {
        (source.hash, source.pending) = (String::new(), true);
    }
}
