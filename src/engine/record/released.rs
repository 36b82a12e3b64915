//! Status as earlier releases wrote it.

use super::pins;
use crate::api::memory::{Approval, Attempt};
use crate::api::{ForProvider, NodeGroup, NodeGroupStatus, annotation};
use crate::model::{Desired, Effect, Field, digest};

/// The layout of `status.memory` that this build writes.
const REVISION: i32 = 1;

pub(super) fn migrate(object: &NodeGroup, status: &mut NodeGroupStatus) {
    if status.memory.revision >= REVISION {
        return;
    }
    status.memory.revision = REVISION;
    status.memory.key_attempts_by_group();
    if let Some(successor) = &mut status.successor {
        successor.written_size = status.memory.desired_size;
    }

    // The first release left no trace of whether an approval had served.
    let is_replacing =
        status.successor.is_some() || status.pending_changes.iter().any(|change| change.effect == Effect::Replaces);
    if let Some(value) =
        object.annotation(annotation::RETIRE).filter(|value| !is_replacing && !value.starts_with("arn:"))
    {
        status.memory.approval = Some(Approval { value: value.into(), arn: None });
    }

    // A source was the group's pin unless its field still had to change.
    let resolved = &mut status.resolved;
    for (path, source) in resolved.sources.clone() {
        let is_pending = status.pending_changes.iter().any(|it| Field::holding(&it.field) == Field::holding(&path));
        if resolved.pinned && !source.pending && !is_pending && status.successor.is_none() && path != pins::CLUSTER {
            let values = resolved.security_group_ids.clone().unwrap_or_default();
            pins::add(resolved, &path, &source.hash, &values);
        }
    }
}

/// For a create that the first release sent, whose hash covers the whole spec.
pub fn is_edited_since_release(create: &Attempt, spec: &ForProvider, desired: &Desired) -> bool {
    let mut config = desired.config.clone();
    config.launch_template.iter_mut().for_each(|template| template.version = None);
    create.spec_hash.as_ref() != Some(&digest(&(spec, config, desired.first_template_hash()), 16))
}
