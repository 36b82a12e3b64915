//! The three forms of JSON, as one list of instances.

use std::collections::{HashMap, HashSet};

use super::address::Address;
use crate::input::{Node, Span};

const SHOW: &str = "this state is encrypted, or not of version 4; pass the output of `terraform show -json` or \
                    `tofu show -json` as -";

/// What Terraform is about to do with an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Keep,
    Create,
    Update,
    Replace,
    /// Marked to be replaced at the next apply.
    Tainted,
    Destroy,
    Forget,
    /// Replaced already, and still to be destroyed.
    Deposed,
}

/// One instance of a managed resource. In a plan, as it will be.
pub struct Instance<'a> {
    pub address: Address,
    pub span: Span,
    pub values: &'a Node,
    pub action: Action,
    /// Like `values`, with `true` for what is known only after the apply.
    pub unknown: Option<&'a Node>,
    /// The attributes that are or hold a sensitive value.
    pub sensitive: HashSet<&'a str>,
}

pub fn read(root: &Node) -> Result<Vec<Instance<'_>>, &'static str> {
    match root.text_at("format_version") {
        None if root.text_at("version") == Some("4") => Ok(stored(root)),
        None => Err(SHOW),
        Some(version) if !matches!(version.split('.').next(), Some("0" | "1")) => {
            Err("this format_version of `show -json` is newer than Paddock knows; use paddock import")
        }
        Some(_) if root.text_at("errored") == Some("true") => {
            Err("this plan failed, so it lacks resources; plan again")
        }
        Some(_) if root.get("planned_values").is_some() => Ok(planned(root)),
        Some(_) => Ok(shown(root.at("values.root_module"))),
    }
}

fn managed<'a>(node: &'a Node, key: &str) -> impl Iterator<Item = &'a Node> + use<'a> {
    node.items_at(key).iter().filter(|resource| resource.text_at("mode") != Some("data"))
}

fn standing(is_deposed: bool, is_tainted: bool) -> Action {
    match (is_deposed, is_tainted) {
        (true, _) => Action::Deposed,
        (_, true) => Action::Tainted,
        _ => Action::Keep,
    }
}

fn stored(root: &Node) -> Vec<Instance<'_>> {
    let mut found = Vec::new();
    for resource in managed(root, "resources") {
        for instance in resource.items_at("instances") {
            let module = resource.text_at("module").unwrap_or_default();
            found.push(Instance {
                address: Address::new(module, resource, instance.get("index_key")),
                span: instance.span,
                values: instance.get("attributes").unwrap_or(instance),
                action: standing(instance.get("deposed").is_some(), instance.text_at("status") == Some("tainted")),
                unknown: None,
                sensitive: instance
                    .items_at("sensitive_attributes")
                    .iter()
                    .filter_map(|it| it.text_at("[0].value"))
                    .collect(),
            });
        }
    }
    found
}

fn shown(module: Option<&Node>) -> Vec<Instance<'_>> {
    let Some(module) = module else { return Vec::new() };
    let mut found = Vec::new();
    for resource in managed(module, "resources") {
        found.push(Instance {
            address: Address::new(module.text_at("address").unwrap_or_default(), resource, resource.get("index")),
            span: resource.span,
            values: resource.get("values").unwrap_or(resource),
            action: standing(resource.get("deposed_key").is_some(), resource.text_at("tainted") == Some("true")),
            unknown: None,
            sensitive: marked(resource.get("sensitive_values")).collect(),
        });
    }
    found.extend(module.items_at("child_modules").iter().flat_map(|child| shown(Some(child))));
    found
}

/// The attributes that have a mark anywhere in them.
fn marked(marks: Option<&Node>) -> impl Iterator<Item = &str> {
    marks.into_iter().flat_map(Node::entries).filter(|mark| holds_true(&mark.value)).map(|mark| &*mark.name)
}

pub fn holds_true(node: &Node) -> bool {
    node.as_text() == Some("true") || node.children().any(holds_true)
}

fn planned(root: &Node) -> Vec<Instance<'_>> {
    let mut changes = HashMap::new();
    for entry in managed(root, "resource_changes").filter(|entry| entry.get("deposed").is_none()) {
        changes.insert(address_of(entry), entry);
    }
    let mut instances = shown(root.at("planned_values.root_module"));
    // A plan with `-target` or `-refresh-only` leaves out what it does not touch.
    let listed: HashSet<_> = instances.iter().map(|instance| instance.address.to_string()).collect();
    let earlier = shown(root.at("prior_state.values.root_module"));
    instances.extend(earlier.into_iter().filter(|instance| !listed.contains(&instance.address.to_string())));

    for instance in instances.iter_mut().filter(|instance| instance.action != Action::Deposed) {
        let Some(change) = changes.get(&instance.address.to_string()).and_then(|entry| entry.get("change")) else {
            continue;
        };
        let actions: Vec<_> = change.items_at("actions").iter().filter_map(Node::as_text).collect();
        instance.action = match actions.as_slice() {
            ["no-op"] => Action::Keep,
            ["create"] => Action::Create,
            ["update"] => Action::Update,
            ["delete"] => Action::Destroy,
            ["forget"] => Action::Forget,
            _ => Action::Replace,
        };
        instance.unknown = change.get("after_unknown");
        instance.sensitive.extend(marked(change.get("after_sensitive")));
    }
    instances
}

/// An instance that a plan takes out of the state.
#[derive(Debug)]
pub struct Leaving {
    pub address: String,
    /// For a node group, `cluster:name`.
    pub id: String,
    /// Otherwise it is forgotten.
    pub is_destroyed: bool,
}

/// A deposed instance, or one whose namesake is created at another address, shows only here.
pub fn leaving(root: &Node, kind: &str) -> Vec<Leaving> {
    let changes = managed(root, "resource_changes").filter(|entry| entry.text_at("type") == Some(kind));
    let read = |entry: &Node| {
        let does = |action: &str| {
            entry.get("change").unwrap_or(entry).items_at("actions").iter().any(|it| it.as_text() == Some(action))
        };
        (does("delete") || does("forget")).then(|| Leaving {
            address: address_of(entry),
            id: entry.text_at("change.before.id").unwrap_or_default().to_owned(),
            is_destroyed: does("delete"),
        })
    };
    changes.filter_map(read).collect()
}

fn address_of(change: &Node) -> String {
    Address::new(change.text_at("module_address").unwrap_or_default(), change, change.get("index")).to_string()
}
