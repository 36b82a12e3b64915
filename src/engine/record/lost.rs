//! Status that is lost, or older than the groups. Either may delay something, and neither may touch a node.

use super::pins;
use crate::api::memory::{AttemptState, TemplateMemory};
use crate::api::resolved::{ParameterState, Resolved};
use crate::api::upgrade::Unread;
use crate::api::{NodeGroup, NodeGroupStatus, tag};
use crate::engine::plan::Action;
use crate::model::{Config, Group};

/// As a size that was acted on: the spec had none, which is not the same as status having been lost.
pub const NO_SIZE: i32 = -1;

/// Status was written for an earlier object, so anything may have happened since.
pub fn is_restored(object: &NodeGroup, status: &NodeGroupStatus) -> bool {
    status.memory.uid.as_ref().zip(object.metadata.uid.as_ref()).is_some_and(|(recorded, uid)| recorded != uid)
}

/// Forgets what status cannot know, if it was restored or one of `ours` is news to it.
pub(super) fn recover(object: &NodeGroup, status: &mut NodeGroupStatus, ours: &[&Group], template_name: &str) {
    let is_restored = is_restored(object, status);
    status.memory.uid.clone_from(&object.metadata.uid);
    if !is_restored && ours.iter().all(|group| is_expected(status, group)) {
        if let Some(group) = ours.first() {
            doubt_template_groups(status, group);
        }
        return;
    }
    let memory = &mut status.memory;
    memory.forget_attempts();
    memory.spend_approval();
    memory.drain.doubt();
    (memory.desired_size, memory.remake, memory.adopted_template) = (None, None, None);
    // A replacement, even an abandoned one, may have left a template behind.
    memory.template.get_or_insert_with(|| TemplateMemory { name: template_name.into(), ..TemplateMemory::default() });
    if !status.history.is_empty() {
        memory.upgrade.unread = Some(Unread::Lost);
    }
    (status.successor, status.update, status.stage) = (None, None, None);

    let resolved = &mut status.resolved;
    resolved.sources.retain(|path, _| path == pins::CLUSTER);
    resolved.pins.clear();
    // That a source once had a value stays true. That it never had one may not be.
    resolved.parameters.retain(|parameter| parameter.state == ParameterState::Resolved);
    resolved.pinned = false;
}

/// Status has the group's ARN, or none under its name and a create or an adoption that accounts for it.
fn is_expected(status: &NodeGroupStatus, group: &Group) -> bool {
    let name = group.id.name();
    let own = status.identity.as_ref().filter(|it| it.node_group_name == name).and_then(|it| it.arn.as_ref());
    let successor = status.successor.as_ref().filter(|it| it.name == name).and_then(|it| it.at_provider.as_ref());
    match own.or(successor.map(|successor| &successor.arn)) {
        Some(arn) => *arn == group.arn,
        None => {
            let create = status.memory.state_of(Action::Create, name);
            create.is_some_and(|state| !matches!(state, AttemptState::Confirmed | AttemptState::Failed))
                || status.memory.attempt(Action::Tag, name).is_some()
        }
    }
}

/// The group runs a later template version than status knows, and no roll on record led there.
fn doubt_template_groups(status: &mut NodeGroupStatus, group: &Group) {
    let version = |config: &Config| config.launch_template.as_ref()?.version.as_ref()?.parse::<i64>().ok();
    let recorded = status.at_provider.as_ref().filter(|it| it.arn == group.arn).and_then(|it| version(&it.config));
    let roll = status.memory.state_of(Action::Roll, group.id.name());
    let is_ours = matches!(roll, Some(AttemptState::Sent | AttemptState::Accepted | AttemptState::Succeeded));
    if recorded.is_some() && version(&group.config) > recorded && !is_ours {
        pins::doubt(&mut status.resolved, pins::TEMPLATE_GROUPS);
    }
}

/// The size that counts as acted on: the spec's, once there is nothing to send for it.
/// With no record, as after an adoption or lost status, that is at once.
pub fn size_baseline(last: Option<i32>, wanted: Option<i32>, live: Option<i32>) -> Option<i32> {
    if wanted.is_none() || wanted == live || last.is_none() { Some(wanted.unwrap_or(NO_SIZE)) } else { last }
}

/// How far status can tell that a parameter's missing source never had a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// There is no group that a default could change.
    Unneeded,
    /// Status has followed the group all along.
    Full,
    /// A group that Paddock made is seen for the first time: only what status records counts.
    Recorded,
    /// The group was made by someone else.
    None,
}

pub fn trust(resolved: &Resolved, live: Option<&Group>) -> Trust {
    match live {
        None => Trust::Unneeded,
        Some(_) if resolved.pinned => Trust::Full,
        Some(group) if group.tag(tag::OWNER).is_some() => Trust::Recorded,
        Some(_) => Trust::None,
    }
}
