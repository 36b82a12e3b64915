//! The `Nodegroup` of AWS Controllers for Kubernetes.

use std::collections::HashMap;

use serde_json::json;

use super::draft::Draft;
use super::kubernetes::{self, annotation};
use super::schema::Renames;
use super::value::{Field, Value};
use super::{Context, Format, echoes};
use crate::input::{Document, Node};

const RENAMES: Renames = &[
    ("clusterRef", "clusterNameRef"),
    ("nodeRole", "nodeRoleArn"),
    ("nodeRoleRef", "nodeRoleArnRef"),
    ("subnets", "subnetIds"),
    ("subnetRefs", "subnetIdRefs"),
    ("sourceSecurityGroups", "sourceSecurityGroupIds"),
    ("sourceSecurityGroupRefs", "sourceSecurityGroupIdRefs"),
];

const REGION: &str = "services.k8s.aws/region";
const READ_ONLY: &str = "services.k8s.aws/read-only";
const FORCE: &str = "eks.services.k8s.aws/force-update-version";
const SIZE_OWNER: &str = "eks.services.k8s.aws/desired-size-managed-by";
const ADOPTION_FIELDS: &str = "services.k8s.aws/adoption-fields";
const DEFAULT_REGION: &str = "services.k8s.aws/default-region";
/// On a Namespace, each has ACK assume a role for all that is in it.
const OTHER_CREDENTIALS: [&str; 2] = ["services.k8s.aws/owner-account-id", "services.k8s.aws/team-id"];

/// The annotations of each Namespace in the input.
pub struct Namespaces<'a>(HashMap<&'a str, &'a Node>);

impl<'a> Namespaces<'a> {
    pub fn new(documents: &'a [Document]) -> Self {
        let roots = documents.iter().filter(|document| document.kind() == "Namespace").map(|document| &document.root);
        Self(roots.filter_map(|root| root.text_at("metadata.name").zip(root.at("metadata.annotations"))).collect())
    }

    fn annotation(&self, draft: &Draft<'_>, key: &str) -> Option<&'a str> {
        self.0.get(draft.manifest["metadata"]["namespace"].as_str()?)?.get(key)?.as_text()
    }
}

pub fn convert(document: &Document, context: &mut Context<'_>) {
    let mut draft = kubernetes::start(document, Format::Ack, context);
    draft.renames = RENAMES;
    for (key, to) in [(REGION, "spec.forProvider.region"), (FORCE, "spec.forProvider.forceUpdateVersion")] {
        if let Some(field) = annotation(&draft, key) {
            draft.put(to, &field);
        }
    }
    if annotation(&draft, READ_ONLY).is_some_and(|field| field.value.is_true()) {
        draft.set("spec.managementPolicies", json!(["Observe"]));
    }
    if annotation(&draft, SIZE_OWNER).is_some_and(|field| field.value.as_text() == Some("external-autoscaler")) {
        draft.leave_size_alone();
    }
    let (status, adopted) = (draft.peek("status"), annotation(&draft, ADOPTION_FIELDS));
    kubernetes::carry_metadata(&mut draft, &[REGION, READ_ONLY, FORCE, SIZE_OWNER, ADOPTION_FIELDS]);

    draft.carry("spec.name", "spec.forProvider.nodeGroupName");
    draft.omit("spec.clientRequestToken", None, "Paddock makes its own tokens");
    kubernetes::carry_users_keys(&mut draft, "spec.tags", "spec.forProvider.tags", &[]);
    if let Some(spec) = draft.take("spec") {
        draft.put("spec.forProvider", &Field { value: unwrap_references(&spec.value), ..spec });
    }
    echoes::drop(&mut draft);
    identify(&mut draft, &status, adopted.as_ref().and_then(|field| field.value.as_text()), context);
    kubernetes::settle_size_policy(&mut draft, true);
    context.done.objects.push(draft.finish());
}

fn identify(draft: &mut Draft<'_>, status: &Value, adoption_fields: Option<&str>, context: &Context<'_>) {
    let adopted: serde_json::Value =
        adoption_fields.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    for (theirs, ours) in [("name", "nodeGroupName"), ("clusterName", "clusterName")] {
        draft.corroborate(ours, &adopted[theirs].as_str().map(Value::from).unwrap_or_default());
    }
    let recorded = status.at("ackResourceMetadata");
    draft.identify(&recorded.at("arn"));
    draft.corroborate("region", &recorded.at("region"));
    draft.set_account(recorded.at("ownerAccountID").as_text());
    draft.ask_for("nodeGroupName", context.options);

    if let Some(region) = context.namespaces.annotation(draft, DEFAULT_REGION)
        && draft.manifest["spec"]["forProvider"].get("region").is_none()
    {
        draft.corroborate("region", &region.into());
    }
    let assumed = OTHER_CREDENTIALS.iter().find_map(|key| Some((key, context.namespaces.annotation(draft, key)?)));
    if let Some((key, value)) = assumed {
        draft.need_provider_config(&format!("ack-{value}"), &format!("its namespace has {key}: {value}"));
    }
}

/// `{from: {name: x}}` is `{name: x}`. A label named `from` holds text, and stays.
fn unwrap_references(value: &Value) -> Value {
    match value.at("from") {
        target @ Value::Map(_) if value.fields().len() == 1 => target,
        _ => value.rebuild(&mut unwrap_references),
    }
}
