//! What the Kubernetes-style formats share: metadata, and the variables that `envsubst`, clusterctl and kro fill in.

use super::draft::Draft;
use super::value::{Field, Value};
use super::{Context, Format, Level, Options};
use crate::input::{Content, Document, Node};

const SERVER_FIELDS: [&str; 10] = [
    "status",
    "metadata.uid",
    "metadata.resourceVersion",
    "metadata.generation",
    "metadata.generateName",
    "metadata.creationTimestamp",
    "metadata.managedFields",
    "metadata.finalizers",
    "metadata.ownerReferences",
    "metadata.selfLink",
];

/// Labels, annotations and tags that start so are written by, or addressed to, the old controller.
const TOOL_KEYS: [&str; 8] = [
    "crossplane.io/",
    "crossplane-",
    "upjet.crossplane.io/",
    "services.k8s.aws/",
    "eks.services.k8s.aws/",
    "cluster.x-k8s.io/",
    "sigs.k8s.io/cluster-api-provider-aws",
    "kubectl.kubernetes.io/",
];

/// Labels and annotations that start so say who applied the old object. Copied, they would have the new one pruned.
const TRACKING_KEYS: [&str; 17] = [
    "app.kubernetes.io/instance",
    "app.kubernetes.io/managed-by",
    "applyset.kubernetes.io/",
    "argocd.argoproj.io/installation-id",
    "argocd.argoproj.io/instance",
    "argocd.argoproj.io/tracking-id",
    "config.k8s.io/",
    "config.kubernetes.io/origin",
    "helm.sh/chart",
    "helm.toolkit.fluxcd.io/name",
    "kapp.k14s.io/",
    "kro.run/",
    "kustomize.toolkit.fluxcd.io/checksum",
    "kustomize.toolkit.fluxcd.io/name",
    "meta.helm.sh/",
    "objectset.rio.cattle.io/",
    "topology.cluster.x-k8s.io/",
];

/// The old tool's annotations that decide what becomes of the group, and that `diff` therefore compares.
const STEERING_KEYS: [&str; 6] = [
    "crossplane.io/paused",
    "cluster.x-k8s.io/paused",
    "services.k8s.aws/adoption-policy",
    "services.k8s.aws/deletion-policy",
    "services.k8s.aws/endpoint-url",
    "eks.services.k8s.aws/desired-size-managed-by",
];

/// At and below these keys a variable's default does not stand in for it: a wrong one means another group, or fewer
/// nodes or pods.
const NEVER_ASSUMED: [&str; 22] = [
    "cluster.x-k8s.io/cluster-name",
    "crossplane.io/external-name",
    "launchTemplate",
    "namespace",
    "scalingConfig",
    "services.k8s.aws/adoption-fields",
    "services.k8s.aws/region",
    "taint",
    "taints",
    "amiVersion",
    "clusterName",
    "desiredCapacity",
    "desiredSize",
    "eksClusterName",
    "eksNodegroupName",
    "maxSize",
    "minSize",
    "name",
    "region",
    "releaseVersion",
    "replicas",
    "version",
];

/// With `variables`, `${NAME}` and `$NAME` in text are names, and otherwise they are text.
pub fn read(node: &Node, variables: Option<&Options>) -> Value {
    read_assuming(true, node, variables)
}

fn read_assuming(assumes: bool, node: &Node, variables: Option<&Options>) -> Value {
    match &node.content {
        Content::Scalar { .. } if node.is_null() => Value::Absent,
        Content::Scalar { text, .. } => match (node.to_json(), variables) {
            (serde_json::Value::String(_), Some(options)) => expand(assumes, text, options),
            // An unquoted `1.30` was never meant as 1.3.
            _ if text.contains('.') => text.as_ref().into(),
            (serde_json::Value::String(text), None) => text.into(),
            (other, _) => other.to_string().into(),
        },
        Content::List(items) => Value::list(items.iter().map(|item| read_assuming(assumes, item, variables))),
        Content::Map(_) => Value::map(node.entries().map(|entry| Field {
            key: variables.map_or_else(|| entry.name.as_ref().into(), |options| expand(assumes, &entry.name, options)),
            value: read_assuming(assumes && !NEVER_ASSUMED.contains(&&*entry.name), &entry.value, variables),
            span: entry.key.span,
        })),
    }
}

fn expand(assumes: bool, text: &str, options: &Options) -> Value {
    let mut pieces = text.split('$');
    let mut parts = vec![pieces.next().unwrap_or_default().into()];
    for piece in pieces {
        match variable(piece) {
            Some((name, default, rest)) => {
                let value = match (options.lookup(name), default) {
                    (open @ Value::Ref(_), Some(default)) if !assumes => {
                        Value::apply("Default", [open, default.into()])
                    }
                    (Value::Ref(_), Some(default)) => default.into(),
                    (value, _) => value,
                };
                parts.extend([value, rest.into()]);
            }
            None => parts.extend(["$".into(), piece.into()]),
        }
    }
    Value::concat(parts)
}

/// The name, default and remainder of what follows a `$`. A bare name is in capitals, which `$Latest` is not.
fn variable(text: &str) -> Option<(&str, Option<&str>, &str)> {
    if let Some((inside, rest)) = text.strip_prefix('{').and_then(|text| text.split_once('}')) {
        let default = inside.split_once(":=").or_else(|| inside.split_once(":-"));
        return Some((default.map_or(inside, |(name, _)| name), default.map(|(_, default)| default), rest));
    }
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()));
    let is_name = name.starts_with(|c: char| c.is_ascii_uppercase()) && !name.contains(|c: char| c.is_lowercase());
    is_name.then_some((name, None, rest))
}

/// Starts on an object of its own, with its name and namespace.
pub fn start<'a>(document: &'a Document, format: Format, context: &mut Context<'_>) -> Draft<'a> {
    let value = read(&document.root, Some(context.options));
    let name = Some(value.at("metadata.name")).filter(|name| !name.is_absent()).unwrap_or(document.kind().into());
    let mut draft = Draft::new(document, format, Field { key: name.clone(), value, span: document.root.span });
    draft.take("metadata.name");
    draft.carry("metadata.namespace", "metadata.namespace");
    draft.name_object(&name.to_string(), context);
    draft
}

pub fn annotation(draft: &Draft<'_>, key: &str) -> Option<Field> {
    draft.peek("metadata.annotations").entry(key).cloned()
}

/// Deals with all but `spec`. `understood` are the annotations that the caller has acted on.
pub fn carry_metadata(draft: &mut Draft<'_>, understood: &[&str]) {
    draft.take("apiVersion");
    draft.take("kind");
    for path in ["metadata.labels", "metadata.annotations"] {
        carry_users_keys(draft, path, path, understood);
    }
    for field in SERVER_FIELDS.map(|path| draft.take(path)).into_iter().flatten() {
        draft.remark(
            Level::Note,
            field.span,
            format_args!("{} is not carried over: it is the old object's", field.key),
        );
    }
}

/// Carries a map without the old controller's own keys.
pub fn carry_users_keys(draft: &mut Draft<'_>, from: &str, to: &str, understood: &[&str]) {
    let Some(mut map) = draft.take(from) else { return };
    let tracking = if from.starts_with("metadata.") { &TRACKING_KEYS[..] } else { &[] };
    let is_among = |keys: &[&str], field: &Field| keys.iter().any(|prefix| field.key.to_string().starts_with(prefix));
    let is_tools = |field: &Field| is_among(&TOOL_KEYS, field) || is_among(tracking, field);
    let (tools, users): (Vec<_>, Vec<_>) = map.value.fields().iter().cloned().partition(is_tools);
    for field @ Field { key, value, span } in &tools {
        if is_among(&STEERING_KEYS, field) {
            draft.remember(&format!("{from}[{key}]"), value, None);
        }
        if !understood.contains(&key.as_text().unwrap_or_default()) {
            let why =
                if is_among(tracking, field) { "it says who applied the old object" } else { "it is the old tool's" };
            draft.remark(Level::Note, *span, format_args!("{from}[{key}] is not carried over: {why}"));
        }
    }
    if !tools.is_empty() {
        map.value = if users.is_empty() { Value::Absent } else { Value::map(users) };
    }
    draft.put(to, &map);
}

/// What the old controllers enforce, beside `desiredSize`, and what rolls or removes nodes.
pub const ENFORCED: [&str; 4] = ["scalingConfig.minSize", "scalingConfig.maxSize", "version", "launchTemplate.version"];

pub fn doubt_paused(draft: &mut Draft<'_>) {
    draft.leave_unmanaged(&ENFORCED, "the source is paused, so the group may have been changed by other means");
}

/// A source whose controller enforces the size does not while it is paused, so an autoscaler may have moved it.
pub fn settle_size_policy(draft: &mut Draft<'_>, is_enforced: bool) {
    let spec = &draft.manifest["spec"];
    if spec["forProvider"]["scalingConfig"].get("desiredSize").is_none() || spec.get("desiredSizePolicy").is_some() {
        return;
    }
    if is_enforced {
        let message = "desiredSize is enforced, as in the source; if an autoscaler owns the size, take it out";
        draft.remark(Level::Note, draft.span, message);
    } else {
        draft.leave_size_alone();
    }
}
