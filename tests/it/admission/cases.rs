//! Reads `cases.txt`, whose head tells its format.

use regex_lite::{Captures, Regex};

use crate::support::*;

/// With a small valid spec of each.
const OTHER_KINDS: [(&str, &str); 3] = [
    ("ProviderConfig", "allowedNamespaces: [a]"),
    ("RolloutPlan", "stages: [{name: dev, namespaces: [a]}]"),
    ("Freeze", "namespaces: [a]"),
];

pub struct Case {
    pub line: &'static str,
    /// The field that differs, from the object's root.
    pub path: String,
    pub refused: Value,
    pub passes: Value,
    base: Value,
}

impl Case {
    /// The object with another value in the field.
    pub fn with(&self, value: &Value) -> Value {
        let mut object = self.base.clone();
        put(&mut object, &self.path, value);
        object
    }
}

pub fn all() -> Vec<Case> {
    let mut valid = node_group("case", "forProvider: {scalingConfig: null}");
    let mut starts = Vec::new();
    let mut cases = Vec::new();
    for line in include_str!("cases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some((kind, spec)) = OTHER_KINDS.iter().find(|(kind, _)| line.strip_prefix("@ ") == Some(kind)) {
            valid["kind"] = json!(kind);
            valid["spec"] = spec.value();
        } else if let Some((paths, yaml)) = line.strip_prefix("@ ").and_then(|rest| rest.split_once(" with ")) {
            starts = paths.split(' ').map(|path| start(&valid, below("spec", path), yaml)).collect();
        } else {
            let [field, refused, passes] = line.split(" | ").collect::<Vec<_>>()[..] else { panic!("{line}") };
            cases.extend(starts.iter().map(|(path, base): &(String, Value)| Case {
                line,
                path: below(path, field),
                refused: parse(refused),
                passes: parse(passes),
                base: base.clone(),
            }));
        }
    }
    cases
}

fn start(valid: &Value, path: String, yaml: &str) -> (String, Value) {
    let mut base = valid.clone();
    if path.contains("remoteAccess") {
        put(&mut base, "spec.forProvider.remoteAccess.ec2SshKey", &json!("ops"));
    }
    put(&mut base, &path, &parse(yaml));
    (path, base)
}

fn below(path: &str, field: &str) -> String {
    if field == "." { path.into() } else { format!("{path}.{field}") }
}

fn parse(yaml: &str) -> Value {
    let expand = |found: &Captures| {
        let count: usize = found[1].parse().unwrap();
        let numbered = |item: &str| (1..=count).map(|index| item.replace('#', &index.to_string())).collect::<Vec<_>>();
        found.get(2).map_or_else(|| "a".repeat(count), |item| numbered(item.as_str()).join(", "))
    };
    let yaml = Regex::new(r"<(\d+)(?: of ([^>]+))?>").unwrap().replace_all(yaml, expand);
    format!("value: {yaml}").value()["value"].take()
}

/// Merges `value` in at `path`, making the blocks and lists on the way.
fn put(object: &mut Value, path: &str, value: &Value) {
    let (parent, last) = path.rsplit_once('.').unwrap_or(("", path));
    let parent = parent.split('.').filter(|field| !field.is_empty()).fold(object, enter);
    if last.ends_with("[0]") {
        merge(enter(parent, last), value);
    } else {
        merge(parent, &json!({last: value}));
    }
}

fn enter<'a>(object: &'a mut Value, field: &str) -> &'a mut Value {
    let Some(list) = field.strip_suffix("[0]") else { return &mut object[field] };
    if object[list].is_null() {
        object[list] = json!([{}]);
    }
    &mut object[list][0]
}
