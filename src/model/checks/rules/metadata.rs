//! Labels, taints and tags.

use crate::api::tag;
use crate::model::checks::rule::Test::{Empty, Longer, Repeats, RepeatsAmong};
use crate::model::checks::rule::{Scope, like, unlike};

const QUALIFIED_NAME: &str =
    r"^([a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*/)?[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$";
const VALUE: &str = r"[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?";
/// The labels within Kubernetes' own domains that a kubelet agrees to start with.
const KUBELET_LABELS: &str = r"(^|\.)(node|kubelet)\.kubernetes\.io/|^(topology|failure-domain\.beta)\.kubernetes\.io/(zone|region)$|^beta\.kubernetes\.io/(arch|os|instance-type)$";
const EFFECTS: [&[&str]; 3] =
    [&["NoSchedule", "NO_SCHEDULE"], &["PreferNoSchedule", "PREFER_NO_SCHEDULE"], &["NoExecute", "NO_EXECUTE"]];

pub fn rules(group: &mut Scope) {
    labels(&mut group.at("labels"));
    taints(&mut group.at("taints"));

    group.refuse("tags", Longer(49), "must have at most 49 entries: EKS allows 50, and one is paddock.dev/owner");
    tag(group, "tags.#", "tags.*");

    let tags = &mut group.at("autoScalingGroupTags");
    tags.refuse("", Longer(50), "must have at most 50 entries");
    tags.refuse("", Repeats("key"), "must not hold a key twice: keep one of the two");
    tags.refuse("*.key", like("^eks:"), "is one of the tags by which EKS manages the group: leave it out");
    tags.refuse("*.key", like(r"^paddock\.dev/drain$"), "is the tag in which Paddock records a drain: leave it out");
    tag(tags, "*.key", "*.value");
}

pub fn tag(scope: &mut Scope, key: &str, value: &str) {
    let reserved = format!("^([Aa][Ww][Ss]:|({}|{})$)", tag::OWNER, tag::REPLACES).replace('.', r"\.");
    scope.refuse(key, like(&reserved), "is a tag that only AWS or Paddock sets: leave it out");
    scope.refuse(key, Empty, "is an empty key: write one of 1 to 128 characters");
    scope.refuse(key, Longer(128), "is too long a key: write one of 1 to 128 characters");
    scope.refuse(value, Longer(256), "must be at most 256 characters");
}

fn key(scope: &mut Scope, path: &str) {
    scope.require(
        path,
        QUALIFIED_NAME,
        "must be a key such as team or example.com/team: letters, digits, -, _ and ., starting and ending with a letter or digit",
    );
    scope.refuse(path, Longer(63), "is too long a key for EKS: write at most 63 characters, its prefix included");
}

fn labels(labels: &mut Scope) {
    key(labels, "#");
    labels.refuse(
        "#",
        like(r"^(kubernetes\.io|k8s\.io|eks\.amazonaws\.com)/"),
        "has a prefix that EKS reserves: use one of your own, such as example.com/",
    );
    labels.at("#").forbid(
        "",
        [("", like(r"\.(kubernetes|k8s)\.io/")), ("", unlike(KUBELET_LABELS))],
        "is a label that a node may not give itself, so none would join: use a prefix of your own, or node.kubernetes.io/",
    );
    labels.require(
        "*",
        &format!("^{VALUE}$"),
        r#"must be 1 to 63 letters, digits, -, _ and ., starting and ending with a letter or digit; in place of an empty value, which EKS refuses, write "true""#,
    );
}

fn taints(taints: &mut Scope) {
    taints.refuse("", Longer(50), "must have at most 50 entries");
    key(taints, "*.key");
    taints.require(
        "*.value",
        &format!("^({VALUE})?$"),
        "must be at most 63 letters, digits, -, _ and ., starting and ending with a letter or digit",
    );
    let effects = format!("^({})$", EFFECTS.concat().join("|"));
    taints.require("*.effect", &effects, "must be NoSchedule, PreferNoSchedule or NoExecute");
    for spellings in EFFECTS {
        let message = format!("must not hold a key twice with the effect {}: keep one of the two", spellings[0]);
        taints.refuse("", RepeatsAmong("key", "effect", spellings), &message);
    }
}
