//! The patches that make it safe to apply a converted Composition over live composites.
//!
//! A composed resource that keeps its resource name takes the old object's name and namespace, and Crossplane forgets
//! the old object, which goes on managing the group. One that is renamed has the old object deleted, and the group with
//! it. So the name is kept, and these patches fail while the switch is not safe. A failed patch stops the pipeline
//! before Crossplane writes or deletes anything.
//!
//! The first patch fails while a composite that had an old NodeGroup lacks the annotation with the group's name, which
//! Crossplane usually generated. The second fails while the old object exists. The last copies the annotation to the
//! NodeGroup. Without them, a cluster-scoped composite also fails for good, on a NodeGroup with no namespace.

use serde_json::{Value as Json, json};

use crate::api::annotation::EXTERNAL_NAME;
use crate::convert::object_name;
use crate::model::digest;

/// The longest name of an annotation, after its prefix.
const MAX_KEY: usize = 63;

/// What a check that passes writes, which leaves `kind` as it is.
const PASS: &str = "NodeGroup";

/// A key of the environment that nothing reads.
const SCRATCH: &str = "paddockGuard";

pub struct Guards {
    /// They come first, since a `Required` patch that finds no value skips the rest.
    pub checks: [Json; 2],
    /// It comes last, to beat any other patch of the name.
    pub group_name: Json,
}

impl Guards {
    pub fn new(resource: &str) -> Self {
        let key = annotation(resource);
        let request = format!("<annotate the composite with {key}=GROUP>");
        // The composite lists the old object until the pipeline next succeeds, even once that object is gone.
        let is_named = json!({
            "type": "CombineFromComposite",
            "combine": {
                "strategy": "string",
                "variables": [{"fromFieldPath": "metadata"}, {"fromFieldPath": "spec"}],
                "string": {"fmt": "%v %v"},
            },
            "toFieldPath": "kind",
            "transforms": stop_unless(
                &[
                    (&format!("{}:[A-Za-z0-9]", key.replace('.', "[.]")), PASS),
                    ("apiVersion:eks[.]aws[.][^ ]+ kind:NodeGroup ", &request),
                ],
                PASS,
            ),
        });
        // This changes nothing, but a function before 0.7 refuses it, which stops the pipeline too. Before 0.3 a failed
        // patch only dropped the resource, and Crossplane would delete the old object.
        let needs_0_7 =
            json!({"type": "string", "string": {"type": "Replace", "replace": {"search": "/", "replace": "/"}}});
        let [choose, stop] =
            stop_unless(&[("^eks[.]paddock[.]dev/", PASS)], "<orphan the old NodeGroup, then delete it>");
        let is_gone = json!({
            "type": "ToEnvironmentFieldPath",
            "fromFieldPath": "apiVersion",
            "toFieldPath": SCRATCH,
            "transforms": [needs_0_7, choose, stop],
        });
        let group_name = json!({
            "type": "FromCompositeFieldPath",
            "fromFieldPath": format!("metadata.annotations[{key}]"),
            "toFieldPath": format!("metadata.annotations[{EXTERNAL_NAME}]"),
        });
        Self { checks: [is_named, is_gone], group_name }
    }

    /// True for the check that writes to the environment, of any resource.
    pub fn is_check(patch: &Json) -> bool {
        patch["toFieldPath"] == SCRATCH
    }

    pub fn contains(&self, patch: &Json) -> bool {
        self.checks.contains(patch) || self.group_name == *patch
    }
}

/// Any result but [`PASS`] is missing from the map, and the function's error quotes it.
fn stop_unless(patterns: &[(&str, &str)], otherwise: &str) -> [Json; 2] {
    let pattern = |(regexp, result): &(&str, &str)| json!({"type": "regexp", "regexp": regexp, "result": result});
    let patterns: Vec<_> = patterns.iter().map(pattern).collect();
    [
        json!({"type": "match", "match": {"patterns": patterns, "fallbackValue": otherwise}}),
        json!({"type": "map", "map": {PASS: PASS}}),
    ]
}

/// The composite's annotation that names the group of this resource.
pub fn annotation(resource: &str) -> String {
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    let is_valid = resource.len() <= MAX_KEY
        && resource.starts_with(is_edge)
        && resource.ends_with(is_edge)
        && resource.chars().all(|c| is_edge(c) || "-_.".contains(c));
    if is_valid {
        return format!("group.paddock.dev/{resource}");
    }
    let stem: String = object_name(resource).chars().take(MAX_KEY - 9).collect();
    format!("group.paddock.dev/{stem}-{}", digest(&resource, 8))
}
