//! What Kubernetes asks of any object's metadata.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::{Value, json};

use super::suggest::clip;
use super::{Fault, Kind};

const DNS_LABEL: &str = "[a-z0-9]([a-z0-9-]*[a-z0-9])?";
const MOST_ANNOTATION_BYTES: usize = 256 * 1024;

static NAMESPACE: LazyLock<Syntax> = LazyLock::new(|| Syntax::new(DNS_LABEL, 63));
static SUBDOMAIN: LazyLock<Syntax> = LazyLock::new(|| Syntax::new(&format!(r"{DNS_LABEL}(\.{DNS_LABEL})*"), 253));
static WORD: LazyLock<Syntax> = LazyLock::new(|| Syntax::new(r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?", 63));

struct Syntax {
    pattern: Regex,
    longest: usize,
}

impl Syntax {
    fn new(pattern: &str, longest: usize) -> Self {
        Self { pattern: Regex::new(&format!("^{pattern}$")).expect("a constant pattern"), longest }
    }

    fn fits(&self, text: &str) -> bool {
        text.len() <= self.longest && self.pattern.is_match(text)
    }
}

/// A CRD says no more of metadata than that it is an object. Fields that tools write are taken as they are.
pub fn schema() -> Value {
    let text = json!({"type": "string"});
    let texts = json!({"type": "object", "additionalProperties": text});
    json!({"type": "object", "properties": {
        "name": text, "generateName": text, "namespace": text, "labels": texts, "annotations": texts,
        "finalizers": {"type": "array", "items": text},
        "ownerReferences": {}, "uid": {}, "resourceVersion": {}, "generation": {}, "selfLink": {}, "managedFields": {},
        "creationTimestamp": {}, "deletionTimestamp": {}, "deletionGracePeriodSeconds": {},
    }})
}

pub fn check(kind: Kind, metadata: &Value) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut refuse = |path: String, text: &str, rule: &str| {
        faults.push(Fault::new(format!("metadata.{path}"), format!("{:?} must be {rule}", clip(text))));
    };
    if let Some(name) = metadata["name"].as_str().filter(|name| !SUBDOMAIN.fits(name)) {
        refuse(
            "name".into(),
            name,
            "at most 253 lower-case letters, digits, - and ., with a letter or digit at each end",
        );
    }
    let namespace = metadata["namespace"].as_str().filter(|name| kind == Kind::NodeGroup && !name.is_empty());
    if let Some(name) = namespace.filter(|name| !NAMESPACE.fits(name)) {
        refuse(
            "namespace".into(),
            name,
            "at most 63 lower-case letters, digits and -, with a letter or digit at each end",
        );
    }

    let word = "at most 63 letters, digits, -, _ and ., with a letter or digit at each end";
    let key_rule = format!("a key such as team or example.com/team, its last part {word}");
    for (key, value) in entries(&metadata["labels"]) {
        if !is_key(key) {
            refuse(format!("labels[{key}]"), key, &key_rule);
        } else if !value.is_empty() && !WORD.fits(value) {
            refuse(format!("labels[{key}]"), value, word);
        }
    }
    for (key, _) in entries(&metadata["annotations"]).filter(|(key, _)| !is_key(&key.to_lowercase())) {
        refuse(format!("annotations[{key}]"), key, &key_rule);
    }

    let annotation_bytes: usize = entries(&metadata["annotations"]).map(|(key, value)| key.len() + value.len()).sum();
    if annotation_bytes > MOST_ANNOTATION_BYTES {
        faults.push(Fault::new("metadata.annotations", "must hold at most 256 KiB in all"));
    }
    if metadata.is_object() && metadata["name"].is_null() && metadata["generateName"].is_null() {
        faults.push(Fault::new("metadata.name", "is required"));
    }
    faults
}

fn entries(map: &Value) -> impl Iterator<Item = (&str, &str)> {
    map.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value.as_str().unwrap_or_default()))
}

fn is_key(key: &str) -> bool {
    match key.split_once('/') {
        Some((prefix, name)) => SUBDOMAIN.fits(prefix) && WORD.fits(name),
        None => WORD.fits(key),
    }
}
