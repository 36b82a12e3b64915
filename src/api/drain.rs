//! `spec.drain`, `status.drain`, and the notes that go with them.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::memory::Approval;
use super::{Number, is_default};

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Drain {
    /// How many nodes are emptied at a time: a number, or a percentage that is rounded down, to at least one. The default is 10%.
    pub batch: Option<Number>,
    /// How long a batch may take, and how long a successor's nodes may take to be Ready. The default is 30m. The clock
    /// stops during a pause, a Freeze or a wait for a turn, without the Update policy, and while the cluster cannot be
    /// reached. It runs while Paddock is down.
    pub timeout: Option<String>,
    /// What follows the timeout: Stall (the default) keeps trying, RollBack returns to the old group, and Force gives
    /// up the pods that are left. RollBack also acts if the successor fails to create, or stays degraded or short of
    /// Ready nodes that long. With no group to return to, it is Stall. Force never goes on without a successor's
    /// capacity.
    pub on_timeout: Option<OnTimeout>,
    /// How long an emptied old group is kept, as the way back. The default is 0s.
    pub soak: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum OnTimeout {
    #[default]
    Stall,
    RollBack,
    Force,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DrainStatus {
    /// The group whose nodes are being emptied.
    pub group: String,
    /// How many nodes are to go.
    pub nodes: u32,
    /// How many of them are empty.
    pub drained: u32,
    /// How many pods have still to leave them.
    pub pods: u32,
    /// When the soak ends.
    #[schemars(with = "Option<String>")]
    pub soak_until: Option<Timestamp>,
    /// The first ten pods that the drain waits for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blocked_by: Vec<Blocker>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Blocker {
    /// The pod, as namespace/name.
    pub pod: String,
    /// What keeps it on its node.
    pub reason: String,
}

impl Blocker {
    /// No list in status has more.
    pub const MOST: usize = 10;
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DrainMemory {
    /// The latest value of the tag paddock.dev/drain on the group's Auto Scaling group.
    pub tag: Option<String>,
    /// Status cannot vouch for that value, so the tag must be read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unread: bool,
    /// Since when it could not be read.
    #[schemars(with = "Option<String>")]
    pub unread_since: Option<Timestamp>,
    /// The group's nodes may carry marks from the drain of the group that it replaced.
    #[serde(default, skip_serializing_if = "is_default")]
    pub marked: bool,
    /// Why the target in the tag was rejected.
    pub cause: Option<String>,
    /// A person has asked for another try at that target.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retry: bool,
    /// What paddock.dev/roll-back names.
    pub roll_back: Option<Approval>,
    /// What paddock.dev/skip-drain names.
    pub skip: Option<Approval>,
    /// The drain that this annotation has begun to stand in for, and with which it ends.
    pub skipping: Option<String>,
    /// What drain.timeout is measured by.
    pub clock: Option<DrainClock>,
    /// When the old group was first seen empty, which starts the soak.
    #[schemars(with = "Option<String>")]
    pub emptied_at: Option<Timestamp>,
    /// The evictions that were last refused, in the API server's words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<Blocker>,
    /// The pods on the nodes of later batches, when they were last counted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pods_ahead: u32,
    /// The group's size when its shrink last looked.
    pub size: Option<i32>,
    /// How often something has grown the group during that shrink.
    #[serde(default, skip_serializing_if = "is_default")]
    pub regrowths: u32,
    /// Since when a drain that is skipped has tried to lift its marks.
    #[schemars(with = "Option<String>")]
    pub lifting_since: Option<Timestamp>,
    /// Since when an object that is orphaned has.
    #[schemars(with = "Option<String>")]
    pub leaving_since: Option<Timestamp>,
    /// The ID of the failed roll whose pods have been looked up.
    pub explained: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DrainClock {
    /// The drain and the batch that it times.
    pub of: String,
    /// When it started, moved on by each time that it stood still.
    #[schemars(with = "String")]
    pub since: Timestamp,
    /// Since when it stands still.
    #[schemars(with = "Option<String>")]
    pub stopped_at: Option<Timestamp>,
}
