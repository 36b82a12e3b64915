//! Crossplane's `NodeGroup`, of the classic, jet and upjet providers.

use serde_json::{Value as Json, json};

use super::draft::{Draft, OWN_PROVIDER_CONFIG};
use super::kubernetes::{self, annotation};
use super::schema::{Renames, field_named, literal_of};
use super::value::{Field, Value};
use super::{Context, Format, Level, echoes};
use crate::api::annotation::{EXTERNAL_NAME, PAUSED};
use crate::input::Document;
use crate::model::{self, Effect};

const GROUPS: [&str; 4] =
    ["eks.aws.crossplane.io", "eks.aws.jet.crossplane.io", "eks.aws.upbound.io", "eks.aws.m.upbound.io"];

pub const RENAMES: Renames = &[
    ("nodeRole", "nodeRoleArn"),
    ("nodeRoleRef", "nodeRoleArnRef"),
    ("nodeRoleSelector", "nodeRoleArnSelector"),
    ("subnets", "subnetIds"),
    ("subnetRefs", "subnetIdRefs"),
    ("subnetSelector", "subnetIdSelector"),
    ("sourceSecurityGroups", "sourceSecurityGroupIds"),
    ("sourceSecurityGroupRefs", "sourceSecurityGroupIdRefs"),
    ("sourceSecurityGroupSelector", "sourceSecurityGroupIdSelector"),
    ("taint", "taints"),
    // Classic's reference to a launch template gives its name, and Paddock's its ID: the same template.
    ("nameRef", "idRef"),
    ("nameSelector", "idSelector"),
];

const FOLLOWS_CLUSTER: &str = "the version stays as it is; upgrade.version: FollowCluster follows the control plane";
const FOLLOWS_TEMPLATE: &str = "the version stays as it is; launchTemplate.version: $Latest follows the template";
const NO_SECRETS: &str = "Paddock writes no Secrets";

/// What the group runs the same without.
pub const DISPENSABLE: [(&str, Option<model::Field>, &str); 8] = [
    ("spec.forProvider.versionRef", Some(model::Field::Version), FOLLOWS_CLUSTER),
    ("spec.forProvider.versionSelector", Some(model::Field::Version), FOLLOWS_CLUSTER),
    ("spec.forProvider.launchTemplate.versionRef", Some(model::Field::LaunchTemplateVersion), FOLLOWS_TEMPLATE),
    ("spec.forProvider.launchTemplate.versionSelector", Some(model::Field::LaunchTemplateVersion), FOLLOWS_TEMPLATE),
    ("spec.writeConnectionSecretToRef", None, NO_SECRETS),
    ("spec.publishConnectionDetailsTo", None, NO_SECRETS),
    ("spec.providerConfigRef.kind", None, "Paddock has one kind of ProviderConfig"),
    ("spec.providerConfigRef.policy", None, "Paddock always waits for a ProviderConfig"),
];

pub const ONLY_AT_CREATION: &str = "it applied only at creation, and Paddock would enforce it";

pub fn is_node_group(document: &Document) -> bool {
    document.kind() == "NodeGroup" && GROUPS.contains(&document.group())
}

pub fn convert(document: &Document, context: &mut Context<'_>) {
    let mut draft = kubernetes::start(document, Format::Crossplane, context);
    let own_name = document.root.get("metadata").map(|it| kubernetes::read(it, Some(context.options)).at("name"));
    let external_name =
        annotation(&draft, EXTERNAL_NAME).map(|field| field.value).filter(|it| it.as_text() != Some(""));
    let observed = draft.peek("status.atProvider");
    let is_paused = annotation(&draft, PAUSED[1]).is_some_and(|field| field.value.is_true())
        || matches!(draft.peek("spec.managementPolicies"), Value::List(policies) if policies.is_empty());
    // In another API group it is another object, and the old one is deleted.
    draft.remember("apiVersion", &document.group().into(), None);
    doubt_what_status_contradicts(&mut draft, &observed);
    if is_paused {
        kubernetes::doubt_paused(&mut draft);
    }
    carry_all(&mut draft);
    replace_selectors_that_need_an_owner(&mut draft, &observed);

    match external_name {
        Some(name) if name.as_text().is_none() => draft.corroborate("nodeGroupName", &name),
        name => draft.identify(&name.unwrap_or_default()),
    }
    for id in ["arn", "nodeGroupArn", "id"] {
        draft.identify(&observed.at(id));
    }
    for field in ["region", "clusterName"] {
        draft.corroborate(field, &observed.at(field));
    }
    if draft.manifest["spec"]["forProvider"].get("nodeGroupName").is_none() {
        draft.corroborate("nodeGroupName", &own_name.unwrap_or_default());
    }
    draft.ask_for("nodeGroupName", context.options);

    let sizes = only_block(observed.at("scalingConfig"));
    let written = draft.manifest["spec"]["forProvider"]["scalingConfig"]["desiredSize"].to_string();
    let has_moved = sizes.at("desiredSize").as_text().is_some_and(|size| size != written);
    kubernetes::settle_size_policy(&mut draft, !is_paused && !has_moved);
    context.done.objects.push(draft.finish());
}

fn doubt_what_status_contradicts(draft: &mut Draft<'_>, observed: &Value) {
    let written = draft.peek("spec.forProvider");
    for path in kubernetes::ENFORCED {
        let [written, live] =
            [&written, observed].map(|root| path.split('.').fold(root.clone(), |it, key| only_block(it).at(key)));
        if let Some((_, live)) = written.as_text().zip(live.as_text()).filter(|(written, live)| written != live) {
            draft.leave_unmanaged(&[path], &format!("status says that the group has {live}"));
        }
    }
}

/// An exported object's status has what such a selector found.
fn replace_selectors_that_need_an_owner(draft: &mut Draft<'_>, observed: &Value) {
    let fields = draft.manifest["spec"]["forProvider"].clone();
    for name in selectors_that_need_an_owner(&fields) {
        let literal = literal_of(name).unwrap_or_default();
        let found = observed.at(&literal);
        let is_in_arn =
            literal == "clusterName" && ["arn", "nodeGroupArn"].iter().any(|it| observed.field(it).is_some());
        if fields.get(name).is_some() && (is_in_arn || !found.is_absent()) {
            draft.unset(&format!("spec.forProvider.{name}"));
            draft.corroborate(&literal, &found);
            let message = format!("{name} has matchControllerRef, so what it found in status stands in for it");
            draft.remark(Level::Note, draft.span, message);
        } else {
            let message =
                format!("{name} has matchControllerRef, and this object has no owner; convert the Composition");
            draft.remark(Level::Incomplete, draft.span, message);
        }
    }
}

/// Some providers write a block as a list of one.
fn only_block(value: Value) -> Value {
    if let [only] = value.items() { only.clone() } else { value }
}

/// All but the group's name.
pub fn carry_all(draft: &mut Draft<'_>) {
    draft.renames = RENAMES;
    kubernetes::carry_metadata(draft, &[EXTERNAL_NAME]);
    for (path, affects, why) in DISPENSABLE {
        draft.omit(path, affects, why);
    }
    carry_policies(draft);
    carry_initial_values(draft);
    draft.carry("spec.forProvider.updateConfig.force", "spec.forProvider.forceUpdateVersion");
    kubernetes::carry_users_keys(draft, "spec.forProvider.tags", "spec.forProvider.tags", &[]);
    draft.carry("spec.forProvider", "spec.forProvider");
    echoes::drop(draft);
}

fn carry_policies(draft: &mut Draft<'_>) {
    draft.remember("spec.deletionPolicy", &draft.peek("spec.deletionPolicy"), None);
    if draft.peek("spec.deletionPolicy").as_text() == Some("Orphan") {
        draft.take("spec.deletionPolicy");
    }
    draft.omit("spec.deletionPolicy", None, "the result orphans its group until you change that");
    if let Some(policies) = draft.take("spec.managementPolicies") {
        match policies.value.items() {
            // Crossplane's other way to pause.
            [] => draft.set("metadata.annotations", json!({PAUSED[0]: "true"})),
            [all] if all.as_text() == Some("*") => {}
            _ => draft.put("spec.managementPolicies", &policies),
        }
    }
    for path in ["spec.providerRef.name", "spec.providerConfigRef.name"] {
        if draft.peek(path).as_text() == Some("default") {
            draft.omit(path, None, "Paddock's default is the controller's own credentials");
        } else if let Some(name) = draft.take(path) {
            draft.put("spec.providerConfigRef.name", &name);
            draft.remark(Level::Note, name.span, format_args!("{path}: {OWN_PROVIDER_CONFIG}"));
        }
    }
}

/// True for a field of `initProvider` that cannot have changed since the group was created.
pub fn is_immutable(name: &str) -> bool {
    field_named(name, RENAMES)
        .is_some_and(|field| field.effect() == Effect::Replaces && field != model::Field::LaunchTemplate)
}

fn carry_initial_values(draft: &mut Draft<'_>) {
    let Some(initial) = draft.take("spec.initProvider") else { return };
    let is_size_enforced = !only_block(draft.peek("spec.forProvider.scalingConfig")).at("desiredSize").is_absent();
    for field in initial.value.fields() {
        let name = field.key.to_string();
        let path = format!("spec.initProvider.{name}");
        if is_immutable(&name) {
            draft.put("spec.forProvider", &Field { value: Value::map([field.clone()]), ..initial.clone() });
        } else if name == "scalingConfig" {
            for size in only_block(field.value.clone()).fields() {
                let named = Field { key: format!("{path}.{}", size.key).into(), ..size.clone() };
                if size.key.as_text() == Some("desiredSize") && !is_size_enforced {
                    draft.put("spec.forProvider.scalingConfig.desiredSize", &named);
                    draft.leave_size_alone();
                } else {
                    draft.leave_out(Level::Note, &named, None, ONLY_AT_CREATION);
                }
            }
        } else {
            draft.leave_out(Level::Note, &Field { key: path.into(), ..field.clone() }, None, ONLY_AT_CREATION);
        }
    }
}

/// Selectors that are in force and can match nothing, since the converted object has no owner.
fn selectors_that_need_an_owner(block: &Json) -> Vec<&str> {
    let mut found = Vec::new();
    for (name, value) in block.as_object().into_iter().flatten() {
        let literal = literal_of(name);
        let gives_it =
            |other: &String| other != name && (Some(other) == literal.as_ref() || literal_of(other) == literal);
        if value["matchControllerRef"] != true {
            found.extend(selectors_that_need_an_owner(value));
        } else if !block.as_object().is_some_and(|block| block.keys().any(gives_it)) {
            found.push(name.as_str());
        }
    }
    found
}
