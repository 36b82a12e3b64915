//! Terraform and OpenTofu: a state file, and `show -json` of a state or a plan.
//!
//! These hold secrets in clear, so nothing but a group's own attributes and the addresses of resources is printed.

mod address;
mod let_go;
mod node_group;
mod state;

pub use self::let_go::LetGo;
pub use self::state::Leaving;

use std::collections::HashMap;

use super::{Context, Level};
use crate::input::{self, Document, Node};
use state::{Action, Instance};

const NODE_GROUP: &str = "aws_eks_node_group";
const ASG_TAG: &str = "aws_autoscaling_group_tag";
const LAUNCH_TEMPLATE: &str = "aws_launch_template";

pub fn is_terraform(document: &Document) -> bool {
    let has = |key: &str| document.root.get(key).is_some();
    let is_state = has("version") && (has("terraform_version") || has("lineage"));
    // `show -json` of an empty state holds nothing else.
    let is_shown = has("format_version") && (has("terraform_version") || document.root.entries().count() == 1);
    is_state || is_shown || has("encrypted_data") || is_configuration(&document.root)
}

/// The JSON form of HCL, as CDKTF writes it.
fn is_configuration(root: &Node) -> bool {
    let modules = root.get("module").into_iter().flat_map(Node::entries);
    root.at("resource.aws_eks_node_group").is_some() || modules.into_iter().any(|it| it.value.get("source").is_some())
}

pub fn convert(document: &Document, context: &mut Context<'_>) {
    let read = if is_configuration(&document.root) {
        Err(input::TERRAFORM_CONFIGURATION)
    } else {
        state::read(&document.root)
    };
    let mut instances = match read {
        Ok(instances) => instances,
        Err(message) => return context.done.errors.push(document.error(document.root.span, message)),
    };
    // A plan lists modules in any order.
    instances.sort_by_cached_key(|instance| instance.address.to_string());
    context.done.leaving.extend(state::leaving(&document.root, NODE_GROUP));
    let index = Index::new(&instances);
    let modules = let_go::Modules::new(&instances);
    for instance in &instances {
        let remark = |message: &str| document.error(instance.span, format!("{}: {message}", instance.address));
        match (instance.address.kind.as_str(), instance.action) {
            (NODE_GROUP, Action::Deposed) => {
                context.done.remark(Level::Note, remark("a deposed group is passed over: Terraform will destroy it"));
            }
            (NODE_GROUP, Action::Destroy) => {
                context.done.remark(Level::Note, remark("passed over, since the plan destroys it"));
            }
            (NODE_GROUP, Action::Forget) => {
                context.done.remark(Level::Note, remark("passed over, since the plan forgets it"));
            }
            (NODE_GROUP, action) => {
                let tags = index.tags_of(instance);
                let object = node_group::convert(document, instance, &tags, index.template_of(instance), context);
                context.done.objects.push(object);
                if action != Action::Create {
                    let used: Vec<_> =
                        [index.role_of(instance), index.template_of(instance)].into_iter().flatten().collect();
                    context.done.let_go.push(modules.let_go(&document.source.name, instance, &tags, &used));
                }
            }
            _ if holds_a_group(instance) => {
                let message = "this resource makes a node group that is not read; use paddock import";
                context.done.remark(Level::Incomplete, remark(message));
            }
            _ => {}
        }
    }
}

fn holds_a_group(instance: &Instance<'_>) -> bool {
    let names_one = |key: &str| instance.values.text_at(key).is_some_and(|text| text.contains("AWS::EKS::Nodegroup"));
    instance.address.kind == "awscc_eks_nodegroup" || names_one("template_body") || names_one("type_name")
}

/// The resources that belong to a group, by what the group calls them.
struct Index<'a> {
    tags: HashMap<&'a str, Vec<&'a Instance<'a>>>,
    templates: HashMap<&'a str, &'a Instance<'a>>,
    roles: HashMap<&'a str, &'a Instance<'a>>,
}

impl<'a> Index<'a> {
    fn new(instances: &'a [Instance<'a>]) -> Self {
        let mut index = Self { tags: HashMap::new(), templates: HashMap::new(), roles: HashMap::new() };
        for instance in instances
            .iter()
            .filter(|instance| !matches!(instance.action, Action::Destroy | Action::Forget | Action::Deposed))
        {
            match instance.address.kind.as_str() {
                ASG_TAG if let Some(name) = instance.values.text_at("autoscaling_group_name") => {
                    index.tags.entry(name).or_default().push(instance);
                }
                LAUNCH_TEMPLATE if let Some(id) = instance.values.text_at("id") => {
                    _ = index.templates.insert(id, instance)
                }
                "aws_iam_role" if let Some(arn) = instance.values.text_at("arn") => {
                    _ = index.roles.insert(arn, instance)
                }
                _ => {}
            }
        }
        index
    }

    fn tags_of(&self, group: &Instance<'_>) -> Vec<&'a Instance<'a>> {
        let scaling_groups = group.values.items_at("resources[0].autoscaling_groups");
        scaling_groups.iter().filter_map(|it| self.tags.get(it.text_at("name")?)).flatten().copied().collect()
    }

    fn role_of(&self, group: &Instance<'_>) -> Option<&'a Instance<'a>> {
        self.roles.get(group.values.text_at("node_role_arn")?).copied()
    }

    fn template_of(&self, group: &Instance<'_>) -> Option<&'a Instance<'a>> {
        self.templates.get(group.values.text_at("launch_template[0].id")?).copied()
    }
}
