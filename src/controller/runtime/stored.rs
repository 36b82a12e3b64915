//! One version of a NodeGroup in compact form, with the few facts that are needed between passes.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use super::packed::Packed;
use super::schedule::{Lane, Start};
use crate::api::status::{Identity, Rollout};
use crate::api::{FINALIZER, NodeGroup, annotation};
use crate::kubernetes::json::Json;
use crate::kubernetes::rest::Object;
use crate::model::checks::limits;
use crate::model::gitops::LAST_APPLIED;
use crate::ports::objects::Key;

/// All that is kept of metadata that is too large: enough to write the status that says so.
const LEAST_METADATA: [&str; 5] = ["name", "namespace", "uid", "resourceVersion", "generation"];

#[derive(Clone, Debug)]
pub struct Stored {
    pub key: Arc<Key>,
    pub uid: Box<str>,
    pub summary: Summary,
    pub awaited_name: Option<Box<str>>,
    /// What the rollout budget counts.
    pub rollout: Option<Box<(Identity, Rollout)>>,
    /// How pressing a first pass is.
    pub start: Start,
    /// The best guess at its lane until a pass has told its place.
    pub lane: Lane,
    /// In bytes as the API server sends it, which it does in reply to each write.
    pub size: usize,
    /// Empty where the cache had no room for it.
    json: Packed,
    too_large: Option<Box<Undecodable>>,
    resource_version: Option<u64>,
    /// A hash of the metadata that a pass acts on and never writes.
    inputs: u64,
    has_finalizer: bool,
}

/// What the metrics show.
#[derive(Clone, Debug)]
pub struct Summary {
    pub ready: Option<Verdict>,
    pub synced: Option<Verdict>,
    pub stalled: Option<Verdict>,
    /// Least, desired and most.
    pub sizes: [Option<i64>; 3],
    /// Nodes, drained nodes and pods.
    pub drain: Option<[u32; 3]>,
    pub info: Option<Info>,
    pub lag: Lag,
    pub deletion: Option<Deletion>,
}

/// Of an object that is being deleted.
#[derive(Clone, Copy, Debug)]
pub struct Deletion {
    /// A Unix time.
    pub since: i64,
    pub state: DeletionState,
}

#[derive(Clone, Copy, Debug)]
pub enum DeletionState {
    /// EKS is not seen to have the delete, so orphaning may still keep the group.
    Held,
    Deleting,
    Failed,
}

/// The values of [`Info::LABELS`], joined by commas: a string for each would take three times the memory.
#[derive(Clone, Debug)]
pub struct Info(Box<str>);

#[derive(Clone, Copy, Debug)]
pub enum Lag {
    Unknown,
    Current,
    /// Since this Unix time.
    Behind(i64),
}

impl Info {
    const LABELS: [&str; 7] =
        ["cluster", "stage", "version", "cluster_version", "release", "latest_release", "outcome"];
    /// That of a cluster's name.
    const LONGEST: usize = 100;

    /// A value that is not a plain name is left empty, so that none can break a scrape.
    fn new(values: [Json<'_>; Self::LABELS.len()]) -> Self {
        let is_plain = |text: &String| {
            text.len() <= Self::LONGEST && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"._+-".contains(&it))
        };
        Self(values.map(|value| value.text().filter(is_plain).unwrap_or_default()).join(",").into())
    }

    pub fn labels(&self) -> impl Iterator<Item = (&'static str, &str)> {
        Self::LABELS.into_iter().zip(self.0.split(','))
    }
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub holds: bool,
    pub reason: Box<str>,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct Undecodable {
    pub path: String,
    pub cause: String,
}

impl Stored {
    pub fn decode(&self) -> Result<NodeGroup, Undecodable> {
        if let Some(problem) = &self.too_large {
            return Err((**problem).clone());
        }
        // Tracking the path is slow, so it is done only after a failure.
        // It is read as `str`, like every reply: each kind of reader adds its own copy of the decoder to the binary.
        serde_json::from_str(str::from_utf8(&self.json.text()).unwrap_or_default()).or_else(|_| {
            serde_path_to_error::deserialize(self.value())
                .map_err(|error| Undecodable { path: error.path().to_string(), cause: error.inner().to_string() })
        })
    }

    pub fn value(&self) -> Value {
        serde_json::from_slice(&self.json.text()).unwrap_or_default()
    }

    /// The bytes of its text, which is the most that keeping it takes.
    pub fn kept(&self) -> usize {
        self.json.size()
    }

    /// A pass over this must get the object from the API server.
    pub fn without_text(&self) -> Self {
        Self { json: Packed::default(), ..self.clone() }
    }

    pub fn is_older_than(&self, other: &Self) -> bool {
        self.resource_version.zip(other.resource_version).is_some_and(|(this, other)| this < other)
    }

    /// Passes add the finalizer and write conditions, so only the loss of either is news.
    pub fn needs_pass_after(&self, before: &Self) -> bool {
        self.inputs != before.inputs
            || (before.has_finalizer && !self.has_finalizer)
            || (before.summary.synced.is_some() && self.summary.synced.is_none())
    }
}

/// Never fails, and decodes no more than it keeps.
impl From<Object<'_>> for Stored {
    fn from(Object { namespace, name, resource_version, metadata, spec, status, whole }: Object<'_>) -> Self {
        let [uid, generation, deleted_at, labels, annotations, finalizers, owners, managed] = metadata.members([
            "uid",
            "generation",
            "deletionTimestamp",
            "labels",
            "annotations",
            "finalizers",
            "ownerReferences",
            "managedFields",
        ]);
        let metadata_size = metadata.size().saturating_sub(managed.size());
        let too_large = limits::excess(|part| if part == "spec" { spec.size() } else { metadata_size });
        let has_room = limits::excess(|part| if part == "spec" { 0 } else { metadata_size }).is_none();
        let metadata =
            metadata.only(|key| if has_room { key != "managedFields" } else { LEAST_METADATA.contains(&key) });
        let spec = if too_large.is_some() { Json::default() } else { spec };

        let mut inputs = DefaultHasher::new();
        (generation, deleted_at.is_null(), has_room).hash(&mut inputs);
        // Stages and freezes select by label.
        labels.each(|key, value| ("label", key, value).hash(&mut inputs));
        annotations.each(|key, value| {
            (key != LAST_APPLIED).then_some((key, value)).iter().for_each(|it| it.hash(&mut inputs))
        });
        finalizers
            .each(|_, name| (!name.is_text(FINALIZER)).then_some(name).iter().for_each(|it| it.hash(&mut inputs)));
        owners.each(|_, owner| owner.members(["uid", "controller"]).hash(&mut inputs));

        let [observed, memory, rollout, identity, shown @ ..] = status.members([
            "observedGeneration",
            "memory",
            "rollout",
            "identity",
            "conditions",
            "atProvider",
            "successor",
            "drain",
            "upgrade",
            "stage",
            "history",
        ]);
        let summary = summary(identity, shown, deleted_at);
        let [handled, awaited_name] = memory.members(["requestedAt", "awaitedName"]);
        let text = format!(r#"{{"metadata":{metadata},"spec":{spec},"status":{status}}}"#);
        Self {
            key: Arc::new(Key { namespace, name }),
            uid: uid.text().unwrap_or_default().into(),
            start: start(observed == generation, annotations, handled, &summary),
            lane: lane(spec, identity),
            json: Packed::new(text.as_bytes(), summary.synced.as_ref().is_some_and(|synced| synced.holds)),
            summary,
            awaited_name: awaited_name.text().map(Into::into),
            rollout: rollout.decode().ok().flatten().and_then(|it| Some(Box::new((identity.decode().ok()?, it)))),
            size: whole.size(),
            too_large: too_large.map(|(path, cause)| Box::new(Undecodable { path: path.into(), cause })),
            resource_version: resource_version.parse().ok(),
            inputs: inputs.finish(),
            has_finalizer: !finalizers.find(|name| name.is_text(FINALIZER)).is_null(),
        }
    }
}

fn lane(spec: Json<'_>, identity: Json<'_>) -> Lane {
    match identity.members(["account", "region"]).map(Json::text) {
        [Some(account), Some(region)] => Lane::place(&account, &region),
        _ => {
            let (config, region) = (spec.at(["providerConfigRef", "name"]), spec.at(["forProvider", "region"]));
            Lane::unplaced(config.text().as_deref(), region.text().as_deref())
        }
    }
}

fn summary(
    identity: Json<'_>,
    [conditions, at_provider, successor, drain, upgrade, stage, history]: [Json<'_>; 7],
    deleted_at: Json<'_>,
) -> Summary {
    let mut verdicts = Vec::new();
    conditions.each(|_, condition| verdicts.push(condition.members(["type", "status", "reason"])));
    let verdict = |wanted: &str| {
        let [_, holds, reason] = verdicts.iter().find(|[kind, ..]| kind.is_text(wanted))?;
        Some(Verdict { holds: holds.is_text("True"), reason: reason.text()?.into() })
    };
    let [sizes, version, release] = at_provider.members(["scalingConfig", "version", "releaseVersion"]);
    let sizes = sizes.members(["minSize", "desiredSize", "maxSize"]);
    let [cluster_version, latest, behind_since] = upgrade.members(["clusterVersion", "latestRelease", "behindSince"]);
    let info = || {
        let (cluster, outcome) = (identity.get("clusterName"), history.at(["0", "outcome"]));
        Info::new([cluster, stage.get("name"), version, cluster_version, release, latest, outcome])
    };
    let lag = match behind_since.decode::<Option<Timestamp>>() {
        Ok(Some(since)) => Lag::Behind(since.as_second()),
        Ok(None) if upgrade.is_map() => Lag::Current,
        _ => Lag::Unknown,
    };
    Summary {
        ready: verdict("Ready"),
        synced: verdict("Synced"),
        stalled: verdict("Stalled"),
        sizes: sizes.map(|size| size.decode().ok()),
        drain: drain.is_map().then(|| drain.members(["nodes", "drained", "pods"]).map(|it| it.decode().unwrap_or(0))),
        info: identity.is_map().then(info),
        lag,
        deletion: deletion(at_provider, successor, deleted_at),
    }
}

fn deletion(at_provider: Json<'_>, successor: Json<'_>, deleted_at: Json<'_>) -> Option<Deletion> {
    let since = deleted_at.decode::<Option<Timestamp>>().ok()??.as_second();
    let (group, successor) = (at_provider.get("status"), successor.at(["atProvider", "status"]));
    let state = if group.is_text("DELETE_FAILED") || successor.is_text("DELETE_FAILED") {
        DeletionState::Failed
    } else if group.is_text("DELETING") {
        DeletionState::Deleting
    } else {
        DeletionState::Held
    };
    Some(Deletion { since, state })
}

/// `handled` is the last request for a pass that status has recorded.
fn start(is_observed: bool, annotations: Json<'_>, handled: Json<'_>, summary: &Summary) -> Start {
    let (mut is_requested, mut is_paused) = (false, false);
    annotations.each(|key, value| {
        is_requested |=
            key == annotation::RECONCILE_REQUESTED_AT && value.text().is_some_and(|it| !handled.is_text(&it));
        is_paused |= annotation::PAUSED.contains(&key) && value.is_text("true");
    });
    if is_requested || !is_observed {
        Start::Changed
    } else if summary.synced.as_ref().is_some_and(|synced| synced.holds) && !is_paused {
        Start::Settled
    } else {
        Start::Unsettled
    }
}
