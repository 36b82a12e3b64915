//! Paddock's annotations, misspelt or written where nothing reads them.

use super::warning;
use crate::api::annotation::{
    ALLOW_DELETION, EXTERNAL_NAME, PAUSED, RECONCILE_REQUESTED_AT, RETIRE, ROLL_BACK, ROLL_NOW_UNTIL, SKIP_DRAIN,
};
use crate::input::Document;
use crate::validate::Fault;
use crate::validate::suggest::{clip, did_you_mean, nearest};

const PREFIX: &str = "paddock.dev";
const OWN: [&str; 7] =
    [PAUSED[0], RECONCILE_REQUESTED_AT, ROLL_NOW_UNTIL, RETIRE, ROLL_BACK, SKIP_DRAIN, ALLOW_DELETION];
const CROSSPLANES: [&str; 2] = [EXTERNAL_NAME, PAUSED[1]];
/// What other tools call the same thing, where the spelling gives no hint.
const OTHER_NAMES: [(&str, &str); 5] = [
    ("approve", RETIRE),
    ("reconcile", RECONCILE_REQUESTED_AT),
    ("requestedAt", RECONCILE_REQUESTED_AT),
    ("retry", RECONCILE_REQUESTED_AT),
    ("suspend", PAUSED[0]),
];
/// Keys that Paddock reads, though not on its own kinds.
const READ_ELSEWHERE: [(&str, &str); 3] = [
    ("paddock.dev/do-not-evict", "put it on the pods that must not be evicted"),
    ("paddock.dev/kind", "make it a label of the ConfigMap that a ref or selector is to find"),
    ("paddock.dev/owner", "Paddock writes that tag in AWS; to take a group over, set adoptionPolicy"),
];
const ANNOTATIONS: &str = "metadata.annotations";
const OTHER_MAPS: [&str; 3] = ["metadata.labels", "spec.forProvider.labels", "spec.forProvider.tags"];

pub fn of_keys(document: &Document) -> impl Iterator<Item = Fault> {
    [ANNOTATIONS].into_iter().chain(OTHER_MAPS).flat_map(move |map| {
        let entries = document.root.at(map).into_iter().flat_map(|map| map.entries());
        entries
            .filter(|entry| !entry.value.is_null())
            .filter_map(move |entry| of_key(document.kind(), map, &entry.name))
    })
}

fn of_key(kind: &str, map: &str, key: &str) -> Option<Fault> {
    let warn = |message: &str, fix: &str| Some(warning(format!("{map}[{key}]"), message, fix));
    let (prefix, name) = key.split_once('/').unwrap_or(("", key));
    let is_annotation = map == ANNOTATIONS;
    if let Some((_, fix)) = READ_ELSEWHERE.iter().find(|(known, _)| is_annotation && *known == key) {
        return warn(&format!("does nothing on a {kind}"), fix);
    }
    match meant(prefix, name, is_annotation) {
        // On other kinds, Crossplane's annotations are its own business.
        Some(meant) if kind != "NodeGroup" && CROSSPLANES.contains(&meant) => None,
        Some(meant) if kind != "NodeGroup" => {
            warn(&format!("does nothing on a {kind}"), &format!("put the annotation {meant} on each NodeGroup"))
        }
        Some(meant) if !is_annotation => {
            warn("is read only as an annotation", &format!("write {meant} in {ANNOTATIONS}"))
        }
        Some(meant) if meant == key => None,
        Some(meant) => warn("is not an annotation that Paddock reads", &did_you_mean(meant)),
        None if is_annotation && prefix == PREFIX => {
            warn("is not an annotation that Paddock reads", &format!("those of a NodeGroup are {}", OWN.join(", ")))
        }
        None => None,
    }
}

/// The annotation that a key is, or is a slip for.
fn meant(prefix: &str, name: &str, is_annotation: bool) -> Option<&'static str> {
    let name_of = |key: &'static str| key.split_once('/').map_or(key, |(_, name)| name);
    let is_near = |written: &str, right: &str| strsim::osa_distance(&clip(written).to_lowercase(), right) <= 2;
    let known = || OWN.into_iter().chain(CROSSPLANES);
    let by_name = |least_likeness: f64| {
        let found = nearest(name, &known().map(name_of).collect::<Vec<_>>(), least_likeness)?;
        known().find(|key| name_of(key) == found)
    };
    if prefix.to_lowercase().contains("paddock") || is_near(prefix, PREFIX) {
        let renamed = OTHER_NAMES.iter().find(|(other, _)| is_annotation && *other == name).map(|(_, key)| *key);
        // A label or a tag may well be the user's own, so it must come closer.
        renamed.or_else(|| by_name(if is_annotation { 0.85 } else { 0.93 }))
    } else if is_near(prefix, "crossplane.io") {
        // Crossplane has other annotations, whose names start alike.
        let is_slip = |key: &&'static str| is_near(name, name_of(key));
        CROSSPLANES.into_iter().find(is_slip).or_else(|| by_name(1.0))
    } else if prefix.is_empty() {
        known().find(|key| is_near(name, key)).or_else(|| by_name(1.0).filter(|_| is_annotation))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fix(kind: &str, map: &str, key: &str) -> Option<String> {
        of_key(kind, map, key)?.fix
    }

    #[test]
    fn a_slip_in_the_name_or_the_prefix_gets_the_right_annotation() {
        for (written, right) in [
            ("paddock.dev/pause", PAUSED[0]),
            ("paddock.dev/pasued", PAUSED[0]),
            ("paddock.dev/Paused", PAUSED[0]),
            ("paddock.dev/suspend", PAUSED[0]),
            ("paddock.dev/rollback", ROLL_BACK),
            ("paddock.dev/roll-now", ROLL_NOW_UNTIL),
            ("paddock.dev/rollNowUntil", ROLL_NOW_UNTIL),
            ("paddock.dev/retry", RECONCILE_REQUESTED_AT),
            ("paddock.dev/allow-delete", ALLOW_DELETION),
            ("paddock.dev/external-name", EXTERNAL_NAME),
            ("eks.paddock.dev/paused", PAUSED[0]),
            ("paddock.io/retire", RETIRE),
            ("padock.dev/skip_drain", SKIP_DRAIN),
            ("Paddock.dev/retire", RETIRE),
            ("paddock/retire", RETIRE),
            ("paddock.dev.paused", PAUSED[0]),
            ("roll-now-until", ROLL_NOW_UNTIL),
            ("crossplane.io/externalName", EXTERNAL_NAME),
            ("crossplane.io/pause", PAUSED[1]),
            ("crosplane.io/paused", PAUSED[1]),
            ("crossplane.io/retire", RETIRE),
        ] {
            assert_eq!(fix("NodeGroup", ANNOTATIONS, written), Some(did_you_mean(right)), "{written}");
        }
        assert!(fix("NodeGroup", ANNOTATIONS, "paddock.dev/colour").unwrap().contains(SKIP_DRAIN));
    }

    #[test]
    fn each_annotation_passes_on_a_node_group_and_nowhere_else() {
        for key in OWN.into_iter().chain(CROSSPLANES) {
            assert_eq!(fix("NodeGroup", ANNOTATIONS, key), None, "{key}");
            for map in OTHER_MAPS {
                assert_eq!(fix("NodeGroup", map, key), Some(format!("write {key} in metadata.annotations")));
            }
            assert_eq!(fix("RolloutPlan", ANNOTATIONS, key).is_some(), OWN.contains(&key), "{key}");
        }
    }

    #[test]
    fn other_peoples_keys_are_left_alone() {
        for key in [
            "crossplane.io/external-create-pending",
            "crossplane.io/composition-resource-name",
            "cluster.x-k8s.io/paused",
            "paddock.example.com/team",
            "reconcile.fluxcd.io/requestedAt",
            "note",
        ] {
            assert_eq!(fix("NodeGroup", ANNOTATIONS, key), None, "{key}");
        }
        for key in ["paddock.dev/tenant", "paddock.dev/shard", "paddock.dev/role", "crossplane.io/composite", "paused"]
        {
            assert_eq!(fix("NodeGroup", OTHER_MAPS[0], key), None, "{key}");
        }
    }
}
