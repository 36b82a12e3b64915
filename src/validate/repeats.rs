//! One object that is given twice, and two objects that name one group.
//!
//! One run may read what is never applied together, such as the folders of several clusters. So most of this is a warning.

use std::collections::HashMap;
use std::path::Path;

use serde_json::json;

use super::warnings::warning;
use super::{Fault, Stage};
use crate::api::{ForProvider, NodeGroup, ProviderConfigSpec, annotation};
use crate::engine::plan::ownership::only_observes;
use crate::engine::resolve;
use crate::input::Document;
use crate::model::{ExternalId, halves};

/// An object that the API server would take, decoded if it is a NodeGroup.
type Admitted = (Document, Option<NodeGroup>);
/// By name. `None` where the input has two that differ.
type ProviderConfigs<'a> = HashMap<&'a str, Option<ProviderConfigSpec>>;

/// Each fault lies in the later of the two objects.
pub fn check(objects: &[Admitted]) -> Vec<(&Document, Fault)> {
    let configs = provider_configs(objects);
    let (mut copies, mut claims, mut faults) = (HashMap::new(), Claims::default(), Vec::new());
    for (document, node_group) in objects {
        let key = ObjectKey::of(document);
        // A base and its overlays, or two clusters, have folders of their own.
        let folder = Path::new(&document.source.name).parent();
        let copy = key.and_then(|key| copies.insert((key, folder), document));
        let claim = node_group.as_ref().and_then(|object| Claim::of(document, object, &configs));
        let rivalry = claim.and_then(|claim| Some((claims.add(&claim)?, claim)));
        let fault = match (rivalry, copy) {
            (Some((first, claim)), _) => Some(claim.against(&first)),
            (None, Some(copy)) => Some(given_twice(copy)),
            (None, None) => None,
        };
        faults.extend(fault.map(|fault| (document, fault)));
    }
    faults
}

fn given_twice(first: &Document) -> Fault {
    let message = format!("{} is given twice: here and at {}", describe(first), position(first));
    warning("metadata.name", message, "applied together, the last one replaces the other: keep one, or rename one")
}

fn describe(document: &Document) -> String {
    match ObjectKey::of(document) {
        Some(ObjectKey { kind, namespace: "", name }) => format!("the {kind} {name}"),
        Some(ObjectKey { kind, namespace, name }) => format!("the {kind} {namespace}/{name}"),
        None => format!("the {}", document.kind()),
    }
}

fn position(document: &Document) -> String {
    format!("{}:{}", document.source.name, document.root.nearest("metadata.name").0.line)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ObjectKey<'a> {
    kind: &'a str,
    namespace: &'a str,
    name: &'a str,
}

impl<'a> ObjectKey<'a> {
    fn of(document: &'a Document) -> Option<Self> {
        Some(Self {
            kind: document.kind(),
            namespace: namespace(document),
            name: document.root.text_at("metadata.name")?,
        })
    }
}

/// Empty where it is left to the tool that applies the object, or the kind has none.
fn namespace(document: &Document) -> &str {
    document.root.text_at("metadata.namespace").filter(|_| document.kind() == "NodeGroup").unwrap_or_default()
}

fn provider_configs(objects: &[Admitted]) -> ProviderConfigs<'_> {
    let mut configs = ProviderConfigs::new();
    for (document, _) in objects.iter().filter(|(document, _)| document.kind() == "ProviderConfig") {
        let Some(name) = document.root.text_at("metadata.name") else { continue };
        let spec = document.root.get("spec").and_then(|spec| serde_path_to_error::deserialize(spec.to_json()).ok());
        configs.entry(name).or_insert_with(|| spec.clone()).take_if(|known| Some(&*known) != spec.as_ref());
    }
    configs
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Account {
    Controllers,
    Id(String),
    /// That of a ProviderConfig which the input does not show.
    Of(String),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Cluster {
    Named(String),
    /// The same ref or selector finds the same cluster only within a namespace.
    Found {
        namespace: String,
        by: String,
    },
}

/// A group, less its region.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Group {
    account: Account,
    cluster: Cluster,
    name: String,
}

/// An object's wish to manage a group.
#[derive(Clone)]
struct Claim<'a> {
    document: &'a Document,
    group: Group,
    /// `None` may be any.
    region: Option<String>,
    /// The field that holds the group's name.
    path: String,
}

impl<'a> Claim<'a> {
    /// `None` for an object that takes no group, or whose group is not known offline.
    fn of(document: &'a Document, object: &NodeGroup, configs: &ProviderConfigs<'_>) -> Option<Self> {
        if only_observes(&object.spec) || object.metadata.deletion_timestamp.is_some() {
            return None;
        }
        let spec = with_known_names(object);
        let external_name = object.annotation(annotation::EXTERNAL_NAME).filter(|text| !text.is_empty());
        let written = spec.cluster_name.as_deref().filter(|name| !name.contains("$("));
        let cluster_name = written.or_else(|| halves(external_name?).0);
        let cluster = match cluster_name {
            Some(name) => Cluster::Named(name.into()),
            None if spec.cluster_name.is_some() => return None,
            None => {
                let by = spec
                    .cluster_name_ref
                    .as_ref()
                    .map_or_else(|| json!(spec.cluster_name_selector), |it| json!(it.name));
                Cluster::Found { namespace: namespace(document).into(), by: by.to_string() }
            }
        };
        let (group_name, own_name) = (spec.node_group_name.as_deref(), object.metadata.name.as_deref());
        let id =
            ExternalId::wanted(cluster_name.unwrap_or("any"), group_name, external_name, own_name.unwrap_or_default());
        let path = match (group_name, external_name) {
            (Some(_), _) => "spec.forProvider.nodeGroupName".into(),
            (None, Some(_)) => format!("metadata.annotations[{}]", annotation::EXTERNAL_NAME),
            (None, None) => "metadata.name".into(),
        };

        let config_name = object.spec.provider_config_ref.as_ref().map(|reference| reference.name.as_str());
        let config = config_name.and_then(|name| configs.get(name)?.as_ref());
        let account = match (config_name, config.map(|config| &config.assume_role)) {
            (Some(name), None) => Account::Of(name.into()),
            (_, Some(Some(role))) => Account::Id(role.role_arn.split(':').nth(4)?.into()),
            _ => Account::Controllers,
        };
        let region = spec.region.or_else(|| config?.region.clone());
        Some(Self { document, group: Group { account, cluster, name: id.ok()?.name().into() }, region, path })
    }

    fn against(&self, first: &Self) -> Fault {
        let (this, other) = (self.document, first.document);
        let group = match &self.group.cluster {
            Cluster::Named(cluster) => format!("{cluster}:{}", self.group.name),
            Cluster::Found { .. } => format!("the group {} of one cluster", self.group.name),
        };
        let mut message = format!("two objects name {group}: this one, and {} at {}", describe(other), position(other));
        if let (Some(region), None) | (None, Some(region)) = (&self.region, &first.region) {
            message += &format!(", if the one without a region is in {region} too");
        }
        if ObjectKey::of(this).is_some_and(|key| Some(key) == ObjectKey::of(other)) {
            let fix = "that is one object given twice, and applied together the last one replaces the other: keep one";
            return warning(&self.path, message, fix);
        }
        let fix = "only one can own it: choose another nodeGroupName, or give one managementPolicies: [Observe]";
        let fault = warning(&self.path, message, fix);
        let is_certain =
            this.source.name == other.source.name && namespace(this) == namespace(other) && self.region == first.region;
        if is_certain { Fault { stage: Stage::Controller, ..fault } } else { fault }
    }
}

/// A parameter's default says nothing of which group is meant, since its source may well exist.
fn with_known_names(object: &NodeGroup) -> ForProvider {
    let written = &object.spec.for_provider;
    if ![&written.cluster_name, &written.node_group_name].into_iter().flatten().any(|name| name.contains("$(")) {
        return written.clone();
    }
    let mut spec = object.spec.clone();
    spec.parameters.iter_mut().flatten().filter(|it| it.value_from.is_some()).for_each(|it| it.default = None);
    resolve::offline(&spec).for_provider
}

/// The latest claim to each group, since objects that are applied together stand together.
#[derive(Default)]
struct Claims<'a> {
    in_region: HashMap<(Group, Option<String>), Claim<'a>>,
    anywhere: HashMap<Group, Claim<'a>>,
}

impl<'a> Claims<'a> {
    /// Gives an earlier claim that may be to the same group.
    fn add(&mut self, claim: &Claim<'a>) -> Option<Claim<'a>> {
        let same_region = self.in_region.insert((claim.group.clone(), claim.region.clone()), claim.clone());
        let any_region = self.anywhere.insert(claim.group.clone(), claim.clone());
        same_region.or_else(|| match claim.region {
            Some(_) => self.in_region.get(&(claim.group.clone(), None)).cloned(),
            None => any_region,
        })
    }
}
