//! CloudFormation templates, as people, the CDK, troposphere and eksctl write them.

mod node_group;
mod read;
mod self_managed;
mod template;
#[cfg(test)]
mod tests;

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::draft::Draft;
use super::value::{Field, Value};
use super::{Context, Format, Level, Options};
use crate::input::Document;
use template::Template;

const NODE_GROUP: &str = "AWS::EKS::Nodegroup";
const AUTO_SCALING_GROUP: &str = "AWS::AutoScaling::AutoScalingGroup";

pub fn is_template(document: &Document) -> bool {
    let is_resource = |entry: &crate::input::Entry| entry.value.text_at("Type").is_some_and(|t| t.starts_with("AWS::"));
    document.root.get("Resources").is_some_and(|resources| resources.is_map())
        || document.root.entries().any(is_resource)
}

pub fn convert(document: &Document, context: &mut Context<'_>) {
    let template = Template::new(document, context.options);
    let certain = LazyCell::new(|| template.without_defaults());
    let mut objects = Vec::new();
    for (id, resource) in &template.resources {
        let kind = resource.value.at("Type");
        let remark = |message: &str| document.error(resource.span, format!("{id}: {message}"));
        if !matches!(kind.as_text(), Some(NODE_GROUP | AUTO_SCALING_GROUP)) {
            if kind.as_text() == Some("AWS::CloudFormation::Stack") {
                context.done.remark(Level::Note, remark("a nested stack is not looked into; convert it by itself"));
            }
            if let Some(message) = what_it_may_hide(id, resource) {
                context.done.remark(Level::Incomplete, remark(message));
            }
            continue;
        }
        let condition = resource.value.at("Condition");
        let verdict = condition.as_text().map(|name| template.condition(&name.into()));
        if verdict.as_ref().is_some_and(|verdict| verdict.as_text().is_some() && !verdict.is_true()) {
            context.done.remark(Level::Note, remark(&format!("passed over, since its condition {condition} is false")));
            continue;
        }
        let source = Field { value: template.evaluate(&resource.value), ..resource.clone() };
        let mut draft = Draft::new(document, Format::CloudFormation, Field { key: id.clone().into(), ..source });
        if kind.as_text() == Some(NODE_GROUP) {
            node_group::doubt_defaults(&mut draft, &certain.evaluate(&resource.value));
            node_group::carry(&mut draft, id, &template, context);
        } else if !self_managed::carry(&mut draft, id, &template, context) {
            context.done.remark(Level::Note, remark("passed over, since it has no tag kubernetes.io/cluster/NAME"));
            continue;
        }
        if let Some(open) = verdict.filter(|verdict| verdict.as_text().is_none()) {
            draft.remember("Condition", &open, None);
            let why = draft.explain(&open);
            draft.remark(Level::Incomplete, resource.span, format_args!("it exists only if {condition}, and {why}"));
        }
        pass_over_attributes(&mut draft);
        objects.push(draft.finish());
    }
    if let Err(error) = template.within_limits() {
        return context.done.errors.push(error);
    }
    note_assumptions(&template, context);
    context.done.objects.extend(objects);
}

/// For an entry of `Resources` that could not be read and may stand for a node group.
fn what_it_may_hide(id: &str, resource: &Field) -> Option<&'static str> {
    let mut mentions_one = false;
    resource.value.leaves(&mut |leaf| mentions_one |= leaf.as_text() == Some(NODE_GROUP));
    match id {
        "Fn::Transform" => Some("what the macro adds is not known; convert the deployed stack with --stack"),
        _ if id.starts_with(read::LOOP) && mentions_one => {
            Some("the loop's list is not known; pass it with --parameter")
        }
        _ => None,
    }
}

fn pass_over_attributes(draft: &mut Draft<'_>) {
    draft.take("Type");
    draft.take("Condition");
    for attribute in ["DependsOn", "Metadata", "DeletionPolicy", "UpdateReplacePolicy", "CreationPolicy"] {
        if let Some(Field { key, value, span }) = draft.take(attribute) {
            if attribute.ends_with("Policy") {
                draft.remember(attribute, &value, None);
            }
            draft.remark(Level::Note, span, format_args!("{key} is not carried over: it only steers CloudFormation"));
        }
    }
}

fn note_assumptions(template: &Template<'_>, context: &mut Context<'_>) {
    let Some(declared) = template.document.root.entry("Parameters") else { return };
    // A parameter that no node group uses is still no misspelling.
    declared.value.entries().for_each(|parameter| _ = template.options.value(&parameter.name));
    let defaults = template.defaults_used.borrow().iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    if !defaults.is_empty() {
        let message =
            format!("the defaults of {defaults} are assumed; if the stack differs, pass --parameter or --stack");
        context.done.remark(Level::Note, template.document.error(declared.key.span, message));
    }
}

/// The meaning of each resource that is no node group, by logical ID.
pub fn other_resources(documents: &[Document], options: &Options) -> BTreeMap<String, String> {
    let mut meanings = BTreeMap::new();
    for document in documents.iter().filter(|document| is_template(document)) {
        let template = Template::new(document, options);
        let others = template.resources.iter().filter(|(_, r)| r.value.at("Type").as_text() != Some(NODE_GROUP));
        for (id, resource) in others {
            let parts = ["Type", "Properties"].map(|part| template.evaluate(&resource.value.at(part)).settle());
            meanings.insert(id.to_string(), Value::list(parts).to_string());
        }
    }
    meanings
}
