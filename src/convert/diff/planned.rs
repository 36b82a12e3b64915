//! What a plan of Terraform's destroys or forgets, which its values alone do not show.

use std::collections::HashMap;

use super::meaning::Meaning;
use super::{GroupDiff, LEFT, Status};
use crate::convert::terraform::Leaving;
use crate::risk::{Risk, Risks};

/// `groups` starts with one entry for each of `old`.
pub fn account_for(leaving: &[Leaving], old: &[Meaning<'_>], groups: &mut Vec<GroupDiff>) {
    let id = |group: &Meaning<'_>| format!("{}:{}", group.field("clusterName"), group.field("nodeGroupName"));
    let mut places: HashMap<_, Vec<_>> = HashMap::new();
    old.iter().enumerate().for_each(|(index, group)| places.entry(id(group)).or_default().push(index));
    for Leaving { address, id, is_destroyed } in leaving {
        // Groups of several regions may share an ID.
        let place = match places.get(id).map(Vec::as_slice).unwrap_or_default() {
            [only] => Some(*only),
            several => several.iter().copied().find(|index| old[*index].name() == address),
        };
        match (place.and_then(|index| groups.get_mut(index)), is_destroyed) {
            (Some(group), false) if group.status == Status::Removed => {
                (group.risks, group.notes) = (Risks::new(), vec![LEFT.into()]);
            }
            (Some(group), true) if group.status != Status::Removed => {
                group.status = Status::Changed;
                group.risks.extend([Risk::Replace, Risk::Delete]);
                group.notes.push("the plan destroys the group and makes another".into());
            }
            (None, true) => groups.push(GroupDiff {
                name: address.clone(),
                namespace: None,
                region: None,
                cluster: id.split_once(':').map(|(cluster, _)| cluster.to_owned()),
                node_group_name: id.split_once(':').map(|(_, name)| name.to_owned()),
                status: Status::Removed,
                changes: Vec::new(),
                risks: [Risk::Delete].into(),
                notes: vec!["the plan destroys the group".into()],
            }),
            _ => {}
        }
    }
}
