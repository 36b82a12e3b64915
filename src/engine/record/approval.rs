//! `paddock.dev/retire`. A name can come back and an annotation can stay, so an approval is tied to one group's ARN.

use crate::api::memory::{Approval, Memory};
use crate::api::{NodeGroup, NodeGroupStatus, annotation};
use crate::model::Group;

/// A new value approves the group that status knows by that name. After lost status it knows none.
pub(super) fn take_in(object: &NodeGroup, status: &mut NodeGroupStatus) {
    let value = object.annotation(annotation::RETIRE);
    if value == status.memory.approval.as_ref().map(|approval| approval.value.as_str()) {
        return;
    }
    status.memory.approval = value.map(|value| {
        let named = status.identity.as_ref().filter(|identity| identity.node_group_name == value);
        let arn = if value.starts_with("arn:") { Some(value.into()) } else { named.and_then(|it| it.arn.clone()) };
        Approval { value: value.into(), arn }
    });
}

impl Memory {
    pub fn approves(&self, group: &Group) -> bool {
        self.approval.as_ref().is_some_and(|approval| approval.arn.as_ref() == Some(&group.arn))
    }

    pub fn spend_approval(&mut self) {
        self.approval.iter_mut().for_each(|approval| approval.arn = None);
    }
}
