//! One version of a NodeGroup in compact form, with the few facts that are needed between passes.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use k8s_openapi::NamespaceResourceScope;
use kube::Resource;
use kube::api::ObjectMeta;
use serde::Deserialize;
use serde_json::{Value, json};

use super::schedule::{Lane, Start};
use crate::api::{FINALIZER, NodeGroup, annotation};
use crate::ports::objects::Key;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

#[derive(Debug)]
pub struct Stored {
    pub key: Arc<Key>,
    pub uid: Box<str>,
    pub summary: Summary,
    /// How pressing a first pass is.
    pub start: Start,
    json: Box<str>,
    resource_version: Option<u64>,
    /// A hash of the metadata that a pass acts on and never writes.
    inputs: u64,
    has_finalizer: bool,
}

/// What the metrics show.
#[derive(Debug)]
pub struct Summary {
    pub ready: Option<Verdict>,
    pub synced: Option<Verdict>,
    pub stalled: Option<Verdict>,
    /// Least, desired and most.
    pub sizes: [Option<i64>; 3],
}

#[derive(Debug)]
pub struct Verdict {
    pub holds: bool,
    pub reason: Box<str>,
}

#[derive(Debug, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct Undecodable {
    pub path: String,
    pub cause: String,
}

impl Stored {
    pub fn decode(&self) -> Result<NodeGroup, Undecodable> {
        // Tracking the path is slow, so it is done only after a failure.
        serde_json::from_str(&self.json).or_else(|_| {
            serde_path_to_error::deserialize(self.value())
                .map_err(|error| Undecodable { path: error.path().to_string(), cause: error.inner().to_string() })
        })
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(&self.json).unwrap_or_default()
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

/// The best guess at an object's lane until a pass has told its place.
pub fn lane(object: &Value) -> Lane {
    let (spec, identity) = (&object["spec"], &object["status"]["identity"]);
    match identity["account"].as_str().zip(identity["region"].as_str()) {
        Some((account, region)) => Lane::place(account, region),
        None => Lane::unplaced(spec["providerConfigRef"]["name"].as_str(), spec["forProvider"]["region"].as_str()),
    }
}

/// A NodeGroup as the API server sends it. Reading one never fails on its spec or status.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Untyped")]
pub struct Received {
    /// Only what the watcher needs.
    metadata: ObjectMeta,
    pub stored: Arc<Stored>,
}

#[derive(Deserialize)]
struct Untyped {
    metadata: ObjectMeta,
    #[serde(default)]
    spec: Value,
    #[serde(default)]
    status: Value,
}

impl From<Untyped> for Received {
    fn from(Untyped { mut metadata, spec, status }: Untyped) -> Self {
        metadata.managed_fields = None;
        let summary = summary(&status);
        let key = Key {
            namespace: metadata.namespace.clone().unwrap_or_default(),
            name: metadata.name.clone().unwrap_or_default(),
        };
        let json = format!(r#"{{"metadata":{},"spec":{spec},"status":{status}}}"#, json!(metadata));
        let stored = Stored {
            key: Arc::new(key),
            uid: metadata.uid.as_deref().unwrap_or_default().into(),
            start: start(&metadata, &status, &summary),
            summary,
            // A copy of the exact size: shrinking in place would leave a hole after every object.
            json: json.as_str().into(),
            resource_version: metadata.resource_version.as_deref().and_then(|version| version.parse().ok()),
            inputs: inputs(&metadata),
            has_finalizer: metadata.finalizers.iter().flatten().any(|finalizer| finalizer == FINALIZER),
        };
        let metadata = ObjectMeta { resource_version: metadata.resource_version, ..ObjectMeta::default() };
        Self { metadata, stored: Arc::new(stored) }
    }
}

fn inputs(metadata: &ObjectMeta) -> u64 {
    let mut hasher = DefaultHasher::new();
    (metadata.generation, metadata.deletion_timestamp.is_some()).hash(&mut hasher);
    metadata.annotations.iter().flatten().filter(|(key, _)| *key != LAST_APPLIED).for_each(|it| it.hash(&mut hasher));
    metadata.finalizers.iter().flatten().filter(|name| *name != FINALIZER).for_each(|name| name.hash(&mut hasher));
    metadata.owner_references.iter().flatten().for_each(|owner| (&owner.uid, owner.controller).hash(&mut hasher));
    hasher.finish()
}

fn summary(status: &Value) -> Summary {
    let verdict = |kind: &str| {
        let condition = status["conditions"].as_array()?.iter().find(|condition| condition["type"] == kind)?;
        Some(Verdict { holds: condition["status"] == "True", reason: condition["reason"].as_str()?.into() })
    };
    Summary {
        ready: verdict("Ready"),
        synced: verdict("Synced"),
        stalled: verdict("Stalled"),
        sizes: ["minSize", "desiredSize", "maxSize"].map(|size| status["atProvider"]["scalingConfig"][size].as_i64()),
    }
}

fn start(metadata: &ObjectMeta, status: &Value, summary: &Summary) -> Start {
    let annotated = |key: &str| metadata.annotations.as_ref()?.get(key).map(String::as_str);
    let is_requested = annotated(annotation::RECONCILE_REQUESTED_AT)
        .is_some_and(|requested| status["memory"]["requestedAt"] != requested);
    let is_paused = annotation::PAUSED.iter().any(|key| annotated(key) == Some("true"));
    if is_requested || status["observedGeneration"].as_i64() != metadata.generation {
        Start::Changed
    } else if summary.synced.as_ref().is_some_and(|synced| synced.holds) && !is_paused {
        Start::Settled
    } else {
        Start::Unsettled
    }
}

impl Resource for Received {
    type DynamicType = ();
    type Scope = NamespaceResourceScope;

    fn kind(_: &()) -> Cow<'_, str> {
        NodeGroup::kind(&())
    }

    fn group(_: &()) -> Cow<'_, str> {
        NodeGroup::group(&())
    }

    fn version(_: &()) -> Cow<'_, str> {
        NodeGroup::version(&())
    }

    fn plural(_: &()) -> Cow<'_, str> {
        NodeGroup::plural(&())
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}
