//! The kinds that refs and selectors can find, and where each keeps its value and its readiness.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::bail;
use serde::Deserialize;
use serde_json::Value;

use super::json::Json;
use crate::input::{self, Document, Node};
use crate::ports::objects::{Query, Target, TargetKind, is_name};

/// The label that makes a ConfigMap a target.
pub const KIND_LABEL: &str = "paddock.dev/kind";
/// A target is kept in memory, so what is kept of it is bounded. No ID or ARN is longer.
const LONGEST_VALUE: usize = 2048;
pub const MOST_LABELS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Scope {
    Cluster,
    Namespaced,
}

/// Signs that an object shows: conditions that are True, and fields that have one of some values.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Signs {
    conditions: Vec<String>,
    fields: BTreeMap<String, Vec<Value>>,
}

impl Signs {
    fn ready_condition() -> Self {
        Self { conditions: vec!["Ready".into()], ..Self::default() }
    }

    /// For each sign, whether the object shows it.
    fn shown_by<'a>(&'a self, object: Json<'a>) -> impl Iterator<Item = bool> + 'a {
        let conditions = self.conditions.iter().map(move |name| {
            let holds = |found: Json<'_>| {
                let [kind, status] = found.members(["type", "status"]);
                kind.is_text(name) && status.is_text("True")
            };
            !object.at(["status", "conditions"]).find(holds).is_null()
        });
        let fields = self.fields.iter().map(move |(path, values)| {
            let found = Some(object.at(input::segments(path))).filter(|it| !it.is_null() && it.size() <= LONGEST_VALUE);
            found.and_then(|found| found.decode().ok()).is_some_and(|found| values.contains(&found))
        });
        conditions.chain(fields)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a map with group, kind, plural and scope")]
pub struct Kind {
    /// Without it, the kind serves only `objectFieldRef`.
    target: Option<TargetKind>,
    pub group: String,
    pub kind: String,
    pub plural: String,
    pub scope: Scope,
    /// Field paths, of which the first that holds text gives the value.
    #[serde(default)]
    value_from: Vec<String>,
    #[serde(default = "Signs::ready_condition")]
    ready_when: Signs,
    #[serde(default)]
    not_ready_when: Signs,
    /// Such as `Subnet.ec2.aws.upbound.io`.
    #[serde(skip)]
    pub title: Arc<str>,
}

impl Kind {
    fn config_map() -> Self {
        Self {
            target: None,
            group: String::new(),
            kind: "ConfigMap".into(),
            plural: "configmaps".into(),
            scope: Scope::Namespaced,
            value_from: vec!["data.id".into()],
            ready_when: Signs::default(),
            not_ready_when: Signs::default(),
            title: "ConfigMap".into(),
        }
    }

    pub fn is_config_map(&self) -> bool {
        self.group.is_empty()
    }

    /// Whether a query looks among the objects of this kind.
    pub fn serves(&self, query: &Query) -> bool {
        (self.is_config_map() || self.target == Some(query.kind))
            && query.api_group.as_ref().is_none_or(|group| *group == self.group)
    }

    /// What is kept of an object. Nothing, if it is no target or is being deleted.
    /// One that is too large to keep is never ready.
    pub fn extract(&self, object: Json<'_>) -> Option<(TargetKind, Target)> {
        let [namespace, name, deleted_at, all_labels, owners] =
            object.get("metadata").members(["namespace", "name", "deletionTimestamp", "labels", "ownerReferences"]);
        let name = name.text().filter(|_| deleted_at.is_null())?;
        let kind = if self.is_config_map() { all_labels.get(KIND_LABEL).decode().ok() } else { self.target }?;
        let mut labels = BTreeMap::new();
        all_labels.each(|key, value| {
            if labels.len() <= MOST_LABELS {
                labels.extend(value.text().map(|value| (key.to_owned(), value)));
            }
        });
        let controller = owners.find(|owner| owner.get("controller").decode().unwrap_or(false));
        let mut values = self.value_from.iter().filter_map(|path| object.at(input::segments(path)).text());
        let mut target = Target {
            kind: self.title.clone(),
            name,
            labels,
            // Anyone may write any text there.
            controller_uid: controller.get("uid").text().filter(|uid| uid.len() <= LONGEST_VALUE),
            ready: self.ready_when.shown_by(object).all(|shown| shown)
                && !self.not_ready_when.shown_by(object).any(|shown| shown),
            value: values.find(|value| !value.trim().is_empty()).map(|value| value.trim().to_owned()),
        };
        let has_long_value = target.value.take_if(|value| value.len() > LONGEST_VALUE).is_some();
        if has_long_value || target.labels.len() > MOST_LABELS {
            let (kind, namespace, name) = (&*self.title, namespace.text(), &target.name);
            tracing::warn!(
                kind,
                namespace,
                name,
                "an object with over {MOST_LABELS} labels, or a value of over {LONGEST_VALUE} bytes, is never ready"
            );
            target.ready = false;
        }
        Some((kind, target))
    }

    /// The first field that is wrong, and why.
    fn mistake(&self) -> Option<(&'static str, &'static str)> {
        if !is_name(&self.group) || !self.group.contains('.') {
            Some(("group", "write the API group of a CRD, without a version, such as network.example.org"))
        } else if self.kind.is_empty() || !self.kind.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
            Some(("kind", "write the CRD's kind, such as Subnet"))
        } else if !is_name(&self.plural) {
            Some(("plural", "write the CRD's plural in lower case, such as subnets"))
        } else if self.target.is_some() && (self.value_from.is_empty() || self.value_from.contains(&String::new())) {
            Some(("valueFrom", "list the field paths that may hold the value, such as [status.id]"))
        } else {
            None
        }
    }
}

#[derive(Clone, Debug)]
pub struct Catalogue {
    kinds: Vec<Arc<Kind>>,
}

impl Catalogue {
    /// The built-in kinds and those of a user's file, where an entry replaces a built-in one of its group and kind.
    pub fn load(extra: Option<&Path>) -> anyhow::Result<Self> {
        let mut kinds = entries(&input::parse("kinds.yaml", include_bytes!("kinds.yaml"))?)?;
        if let Some(path) = extra {
            let input = input::read(&[path.to_owned()]);
            if let Some(error) = input.errors.into_iter().next() {
                bail!(error);
            }
            let added = entries(&input.documents)?;
            kinds.retain(|title, _| !added.contains_key(title));
            kinds.extend(added);
        }
        Ok(Self { kinds: kinds.into_values().chain([Kind::config_map()]).map(Arc::new).collect() })
    }

    /// Every kind, ConfigMap among them.
    pub fn kinds(&self) -> &[Arc<Kind>] {
        &self.kinds
    }

    pub fn find(&self, group: &str, kind: &str) -> Option<&Arc<Kind>> {
        self.kinds.iter().find(|known| known.group == group && known.kind == kind)
    }
}

/// A document is a list of entries, or one entry.
fn entries(documents: &[Document]) -> Result<BTreeMap<Arc<str>, Kind>, input::Error> {
    let mut kinds = BTreeMap::new();
    for document in documents {
        if let Some(error) = document.duplicate_keys().into_iter().next() {
            return Err(error);
        }
        for node in document.root.as_list().unwrap_or(std::slice::from_ref(&document.root)) {
            let kind = entry(document, node)?;
            if let Some(first) = kinds.insert(kind.title.clone(), kind) {
                return Err(document.error(node.span, format!("{} is listed twice; keep one of the two", first.title)));
            }
        }
    }
    Ok(kinds)
}

fn entry(document: &Document, node: &Node) -> Result<Kind, input::Error> {
    let wrong = |path: &str, why: &str| {
        let place = if path == "." { String::new() } else { format!("{path}: ") };
        document.error(node.nearest(path).0, format!("{place}{why}"))
    };
    let kind: Kind = serde_path_to_error::deserialize(node.to_json())
        .map_err(|error| wrong(&error.path().to_string(), &error.inner().to_string()))?;
    match kind.mistake() {
        Some((field, why)) => Err(wrong(field, why)),
        None => Ok(Kind { title: format!("{}.{}", kind.kind, kind.group).into(), ..kind }),
    }
}

#[cfg(test)]
mod tests;
