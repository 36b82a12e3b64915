//! The blocks, and the commands, that make Terraform forget a group and destroy nothing.

use std::collections::HashMap;

use super::address::enclosing;
use super::state::Instance;
use super::{ASG_TAG, LAUNCH_TEMPLATE, NODE_GROUP};
use crate::model::digest;

/// The starts of the types that a module makes for one group's sake.
const SERVING: [&str; 12] = [
    "aws_autoscaling_schedule",
    "aws_iam_",
    "aws_key_pair",
    "aws_placement_group",
    "aws_security_group",
    "aws_vpc_security_group_",
    "null_resource",
    "random_",
    "terraform_data",
    "time_",
    ASG_TAG,
    LAUNCH_TEMPLATE,
];

/// What Terraform must forget for one group.
#[derive(Debug)]
pub struct LetGo {
    heading: String,
    /// Each address, with the first word of one that can stand in for it: `module`, or a resource type.
    targets: Vec<(String, String)>,
    /// What else is forgotten, and so managed by nobody.
    unmanaged: Vec<String>,
    /// The role and the template, where they stay in the state.
    kept: Vec<String>,
}

/// The instances in each module instance, those of its children too.
pub struct Modules<'a>(HashMap<&'a str, Members<'a>>);

#[derive(Default)]
struct Members<'a> {
    groups: usize,
    serving: Vec<&'a Instance<'a>>,
    has_others: bool,
}

impl<'a> Modules<'a> {
    pub fn new(instances: &'a [Instance<'a>]) -> Self {
        let mut modules: HashMap<_, Members<'_>> = HashMap::new();
        for instance in instances {
            let kind = &instance.address.kind;
            for module in enclosing(&instance.address.module) {
                let members = modules.entry(module).or_default();
                match kind.as_str() {
                    NODE_GROUP => members.groups += usize::from(instance.action != super::Action::Deposed),
                    _ if SERVING.iter().any(|start| kind.starts_with(start)) => members.serving.push(instance),
                    _ => members.has_others = true,
                }
            }
        }
        Self(modules)
    }

    /// Taking a group out of the configuration takes out a module that exists for it, with its role and template.
    pub fn let_go(&self, file: &str, group: &Instance<'_>, tags: &[&Instance<'_>], used: &[&Instance<'_>]) -> LetGo {
        let module = group.address.module.as_str();
        let own = self.0.get(module).filter(|members| members.groups == 1 && !members.has_others);
        let itself = |instance: &Instance<'_>| (instance.address.to_string(), instance.address.kind.clone());
        let first = if own.is_some() { (module.to_owned(), "module".to_owned()) } else { itself(group) };
        let is_outside = |it: &&&Instance<'_>| own.is_none() || !enclosing(&it.address.module).contains(&module);
        let serving = own.into_iter().flat_map(|members| &members.serving).filter(|it| it.address.kind != ASG_TAG);
        LetGo {
            heading: format!(
                "{}, in {file}",
                group.values.text_at("id").map_or_else(|| group.address.to_string(), str::to_owned)
            ),
            kept: used.iter().filter(is_outside).map(|it| it.address.to_string()).collect(),
            targets: [first].into_iter().chain(tags.iter().filter(is_outside).map(|tag| itself(tag))).collect(),
            unmanaged: serving.map(|instance| instance.address.to_string()).collect(),
        }
    }
}

impl LetGo {
    /// Lines of HCL.
    pub fn lines(&self) -> Vec<String> {
        let mut lines =
            vec![format!("# {}", self.heading), "# Add these blocks, and take out what declares:".to_owned()];
        lines.extend(self.targets.iter().map(|(address, _)| format!("#   {address}")));
        if !self.kept.is_empty() {
            lines.push("# Keep these declared, with the role's policies. The nodes use them, and the blocks do not protect them:".into());
            lines.extend(self.kept.iter().map(|address| format!("#   {address}")));
        }
        if !self.unmanaged.is_empty() {
            lines.push("# These stay in AWS too, and Terraform no longer manages them:".into());
            lines.extend(self.unmanaged.iter().map(|address| format!("#   {address}")));
        }
        let words: Vec<_> =
            self.targets.iter().map(|(address, _)| format!("'{}'", address.replace('\'', r"'\''"))).collect();
        lines.push(format!("# In place of the blocks: terraform state rm {}", words.join(" ")));
        for (address, kind) in &self.targets {
            let mut from = address.clone();
            // `removed` takes no instance key, nor an address that a module still declares for its other instances.
            if address.contains('[') || address.matches("module.").count() > usize::from(kind == "module") {
                from = format!("{kind}.paddock_{}", digest(address, 8));
                lines.extend(["moved {".into(), format!("  from = {address}"), format!("  to   = {from}"), "}".into()]);
            }
            lines.extend(["removed {".into(), format!("  from = {from}")]);
            lines.extend(["  lifecycle {", "    destroy = false", "  }", "}"].map(String::from));
        }
        lines
    }
}
