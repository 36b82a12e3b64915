//! What Paddock puts on a node while it drains, and how it takes exactly that off again.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::workload::{Node, Owner};
use crate::api::is_default;

/// Holds a [`Mark`] as JSON.
pub const ANNOTATION: &str = "paddock.dev/drain";
/// A cordon would not do: cluster-autoscaler goes on growing a group whose nodes are cordoned.
pub const TAINT: &str = "paddock.dev/draining";
pub const PIN: &str = "cluster-autoscaler.kubernetes.io/scale-down-disabled";
pub const EXCLUSION: &str = "node.kubernetes.io/exclude-from-external-load-balancers";

/// Stored on nodes, so no name here may change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub role: Role,
    /// When the node got this role, or was taken into its batch.
    pub since: Timestamp,
    /// What Paddock set, which alone it lifts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub set: Flags,
    /// What the autoscaler's annotation said before Paddock pinned the node.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unpinned: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<Batch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// It is to stay, empty or not.
    Kept,
    Leaving,
    /// Its NodeGroup is being deleted, which other groups must know at a teardown.
    Deleted,
    /// A shrink removes it. It is cordoned, since the autoscaler would remember a taint as the group's.
    Surplus,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Flags {
    #[serde(skip_serializing_if = "is_default")]
    pub cordon: bool,
    /// The autoscaler may not remove it.
    #[serde(skip_serializing_if = "is_default")]
    pub pin: bool,
    /// It is out of the load balancers.
    #[serde(skip_serializing_if = "is_default")]
    pub exclusion: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Batch {
    /// From 1.
    pub number: u32,
    /// The pods that were there before the first eviction, by their short UIDs. Any other has come back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pods: Option<Vec<String>>,
    /// The controllers of those pods, and how many ready pods each had.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ready: Vec<(Owner, u32)>,
    /// Some of those pods had persistent volumes.
    #[serde(skip_serializing_if = "is_default")]
    pub volumes: bool,
    /// The timeout has passed under `Force`, so nothing more is waited for.
    #[serde(skip_serializing_if = "is_default")]
    pub forced: bool,
}

/// One write to a node, which holds only if the node is as it was read.
#[derive(Clone, Debug, PartialEq)]
pub struct NodePatch {
    pub name: String,
    /// The node's role afterwards.
    pub role: Option<Role>,
    /// A JSON merge patch.
    pub body: Value,
}

impl Role {
    fn taints(self) -> bool {
        matches!(self, Self::Leaving | Self::Deleted)
    }
}

impl Node {
    pub fn has_role(&self, role: Role) -> bool {
        self.mark.as_ref().is_some_and(|mark| mark.role == role)
    }

    pub fn batch(&self) -> Option<&Batch> {
        self.mark.as_ref()?.batch.as_ref()
    }

    pub fn has_taint(&self) -> bool {
        self.taints.iter().any(|taint| taint["key"] == TAINT)
    }

    /// Its mark in this role. If someone has opened the node meanwhile, its pods are listed afresh.
    pub fn mark_as(&self, role: Role, now: Timestamp) -> Mark {
        let Some(mut mark) = self.mark.clone().filter(|mark| mark.role == role) else {
            return Mark { role, since: now, set: Flags::default(), unpinned: None, batch: None };
        };
        let is_closed = if role == Role::Surplus { self.flags.cordon } else { self.has_taint() };
        if let Some(batch) = mark.batch.as_mut().filter(|_| !is_closed) {
            (batch.pods, mark.since) = (None, now);
        }
        mark
    }

    /// What it takes to give the node this mark, or none. `None` if it is so already.
    pub fn patch(&self, wanted: Option<Mark>) -> Option<NodePatch> {
        let role = wanted.as_ref().map(|mark| mark.role);
        let needs = Flags {
            cordon: role == Some(Role::Surplus),
            pin: role.is_some(),
            exclusion: wanted.as_ref().is_some_and(|mark| mark.batch.is_some()),
        };
        let own = self.mark.as_ref().map(|mark| mark.set).unwrap_or_default();
        let mut body = json!({});
        // Gives whether the flag is Paddock's afterwards.
        let mut flag = |pick: fn(Flags) -> bool, path: &[&str], value: Value| {
            let (needs, has, own) = (pick(needs), pick(self.flags), pick(own));
            if needs != has && (needs || own) {
                *path.iter().fold(&mut body, |body, key| &mut body[key]) = if needs { value } else { Value::Null };
            }
            needs && (own || !has)
        };
        let set = Flags {
            cordon: flag(|it| it.cordon, &["spec", "unschedulable"], true.into()),
            pin: flag(|it| it.pin, &["metadata", "annotations", PIN], "true".into()),
            exclusion: flag(|it| it.exclusion, &["metadata", "labels", EXCLUSION], "paddock".into()),
        };
        let unpinned = self.other_pin.clone().or_else(|| self.mark.as_ref()?.unpinned.clone());
        if let Some(pin) =
            body.pointer_mut(&format!("/metadata/annotations/{}", PIN.replace('/', "~1"))).filter(|_| !needs.pin)
        {
            *pin = unpinned.clone().into();
        }
        let taints = role.is_some_and(Role::taints);
        if taints != self.has_taint() {
            let others = self.taints.iter().filter(|taint| taint["key"] != TAINT).cloned();
            body["spec"]["taints"] =
                others.chain(taints.then(|| json!({"key": TAINT, "effect": "NoSchedule"}))).collect();
        }
        let wanted = wanted.map(|mark| Mark { set, unpinned: unpinned.filter(|_| set.pin), ..mark });
        if wanted != self.mark {
            body["metadata"]["annotations"][ANNOTATION] = wanted.map(|mark| json!(mark).to_string()).into();
        }
        if body == json!({}) {
            return None;
        }
        body["metadata"]["resourceVersion"] = self.resource_version.as_str().into();
        Some(NodePatch { name: self.name.clone(), role, body })
    }
}

#[cfg(test)]
mod tests {
    use paddock_dev::json::{Lenient, merge};

    use super::*;

    const NOW: Timestamp = Timestamp::UNIX_EPOCH;

    fn read(stored: &Value) -> Node {
        let (metadata, spec) = (&stored["metadata"], &stored["spec"]);
        let flags = Flags {
            cordon: spec["unschedulable"] == true,
            pin: metadata["annotations"][PIN] == "true",
            exclusion: metadata["labels"][EXCLUSION].is_string(),
        };
        let other_pin = metadata["annotations"][PIN].as_str().filter(|_| !flags.pin).map(Into::into);
        let mark = serde_json::from_str(metadata["annotations"][ANNOTATION].text()).ok();
        Node { taints: spec["taints"].items().to_vec(), flags, other_pin, mark, ..Node::default() }
    }

    fn give(stored: &mut Value, role: Option<Role>, batch: Option<Batch>) {
        let node = read(stored);
        let mark = role.map(|role| Mark { batch, ..node.mark_as(role, NOW) });
        node.patch(mark.clone()).into_iter().for_each(|patch| merge(stored, &patch.body));
        assert_eq!(read(stored).patch(mark), None, "one patch is enough");
    }

    #[test]
    fn any_roles_in_a_row_leave_a_node_as_others_had_made_it() {
        let roles = [Role::Kept, Role::Leaving, Role::Deleted, Role::Surplus];
        for others in 0..16 {
            let mut before = json!({
                "metadata": {"resourceVersion": "", "annotations": {}, "labels": {}},
                "spec": {"taints": [{"key": "gpu", "effect": "NoExecute", "timeAdded": "2026-01-01T00:00:00Z"}]},
            });
            let theirs = [
                json!({"spec": {"unschedulable": true}}),
                json!({"metadata": {"annotations": {PIN: "true"}}}),
                json!({"metadata": {"labels": {EXCLUSION: ""}}}),
                json!({"metadata": {"annotations": {PIN: "false"}}}),
            ];
            (0..4).filter(|bit| others >> bit & 1 == 1).for_each(|bit| merge(&mut before, &theirs[bit]));
            for (first, second) in roles.iter().flat_map(|first| roles.map(|second| (*first, second))) {
                let mut stored = before.clone();
                give(&mut stored, Some(first), Some(Batch::default()));
                let node = read(&stored);
                assert!(node.flags.exclusion && node.has_taint() == first.taints(), "{stored}");
                assert!(node.flags.pin && (node.flags.cordon || first != Role::Surplus), "{stored}");
                give(&mut stored, Some(second), None);
                give(&mut stored, None, None);
                assert_eq!(stored, before, "{first:?} {second:?}");
            }
        }
    }

    #[test]
    fn a_node_that_was_opened_meanwhile_has_its_pods_listed_again() {
        let mut stored = json!({});
        give(&mut stored, Some(Role::Leaving), Some(Batch { pods: Some(Vec::new()), ..Batch::default() }));
        let pods = |stored: &Value| read(stored).mark_as(Role::Leaving, NOW).batch.unwrap().pods;
        assert_eq!(pods(&stored), Some(Vec::new()));
        stored["spec"]["taints"] = json!([]);
        assert_eq!(pods(&stored), None);
    }

    #[test]
    fn stored_marks_never_change() {
        let text = r#"{"role":"Leaving","since":"1970-01-01T00:00:00Z","set":{"cordon":true,"pin":true,"exclusion":true},"batch":{"number":2,"pods":["0a1b2c3d"],"ready":[[{"namespace":"db","kind":"StatefulSet","name":"pg"},3]],"volumes":true,"forced":true}}"#;
        assert_eq!(json!(serde_json::from_str::<Mark>(text).unwrap()).to_string(), text);
    }
}
