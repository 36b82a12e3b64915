//! Refuses to start on CRDs or RBAC that are older than this binary. In a rolling update the old pod serves meanwhile.

use std::time::Duration;

use anyhow::bail;
use k8s_openapi::api::authorization::v1::{ResourceAttributes, SelfSubjectAccessReview, SelfSubjectAccessReviewSpec};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::PostParams;
use kube::{Api, Client, CustomResourceExt, Resource};
use serde_json::value::RawValue;
use tracing::warn;

use crate::api::{Freeze, NodeGroup, ProviderConfig, RolloutPlan};
use crate::kubernetes::error::{code, within};
use crate::kubernetes::json::Json;
use crate::kubernetes::path::Collection;
use crate::kubernetes::rest::{self, Object, Part};
use crate::ports::store::Error;

const DEADLINE: Duration = Duration::from_secs(20);
const MOST_NAMED: usize = 3;
const KEYWORDS: [&str; 4] = ["enum", "properties", "items", "additionalProperties"];
/// Without these no pass can work, or no node can be taken away. A lack of anything else costs one feature.
const NEEDED: [(&str, &str); 8] = [
    ("watch", "nodegroups"),
    ("patch", "nodegroups"),
    ("update", "nodegroups/status"),
    ("list", "freezes"),
    ("watch", "freezes"),
    ("get", "rolloutplans"),
    ("list", "rolloutplans"),
    ("watch", "rolloutplans"),
];
const NEEDED_CLUSTER_WIDE: [(&str, &str); 2] = [("update", "freezes/status"), ("update", "rolloutplans/status")];
const TO_UPDATE: &str =
    "`paddock crds | kubectl apply --server-side --force-conflicts -f -`, or upgrade the Helm release that holds it";

/// The fields and enum values of each kind. It is generated, since building the schemas would cost megabytes.
const OUTLINES: &str = include_str!("outlines.json");

pub async fn check(client: &Client, namespace: Option<&str>) -> anyhow::Result<()> {
    let outlines: Json<'_> = serde_json::from_str(OUTLINES)?;
    let kinds = [
        (NodeGroup::crd_name(), NodeGroup::kind(&())),
        (ProviderConfig::crd_name(), ProviderConfig::kind(&())),
        (RolloutPlan::crd_name(), RolloutPlan::kind(&())),
        (Freeze::crd_name(), Freeze::kind(&())),
    ];
    for (name, kind) in kinds {
        check_crd(client, name, &kind, outlines.get(&kind)).await?;
    }
    check_rbac(client, namespace).await?;
    // While these cannot be read every disruption is held.
    for kind in [Collection::of::<RolloutPlan>(), Collection::of::<Freeze>()] {
        let is_missing = async { Ok(kind.probe(client, None).await.is_err_and(|error| code(&error) == Some(404))) };
        if within(DEADLINE, is_missing).await == Ok(true) {
            bail!("the CRD {}.{} is not installed; install it with {TO_UPDATE}", kind.plural, kind.group);
        }
    }
    Ok(())
}

/// The API server would silently drop the fields that its schema lacks, and with them what a pass must not forget.
async fn check_crd(client: &Client, name: &str, kind: &str, ours: Json<'_>) -> anyhow::Result<()> {
    let mut missing = match missing_from_installed(client, name, kind, ours).await {
        Ok(missing) => missing,
        Err(Error::Forbidden(cause)) => {
            warn!(crd = name, cause, "cannot tell whether the CRD is as new as this binary");
            return Ok(());
        }
        Err(error) => bail!("cannot read the CRD {name}: {error}"),
    };
    if missing.is_empty() {
        return Ok(());
    }
    let more = missing.len().checked_sub(MOST_NAMED).filter(|more| *more > 0).map(|more| format!(" and {more} more"));
    missing.truncate(MOST_NAMED);
    bail!(
        "the CRD {name} is older than this binary: it lacks {}{}; update it with {TO_UPDATE}",
        missing.join(", "),
        more.unwrap_or_default()
    )
}

/// By the CRD or, where RBAC forbids that, by the OpenAPI document that every client may read.
/// A CRD that is absent lacks nothing: ProviderConfigs are optional, and the others are asked for apart.
async fn missing_from_installed(client: &Client, name: &str, kind: &str, ours: Json<'_>) -> Result<Vec<String>, Error> {
    let (group, version) = (NodeGroup::group(&()), NodeGroup::version(&()));
    let missing_from = |schema: Json<'_>| {
        let mut missing = Vec::new();
        find_missing(ours, schema, "", &mut missing);
        missing
    };
    let by_crd = |crd: Object<'_>| {
        let served = crd.spec.get("versions").find(|it| it.get("name").is_text(&version));
        missing_from(served.at(["schema", "openAPIV3Schema"]))
    };
    let crds = Collection::of::<CustomResourceDefinition>();
    match within(DEADLINE, crds.get(client, name, Part::Whole, by_crd)).await {
        Ok(missing) => Ok(missing.unwrap_or_default()),
        Err(Error::Forbidden(cause)) => {
            let path = ["openapi", "v3", "apis", &group, &version];
            let document: Box<RawValue> =
                within(DEADLINE, rest::document(client, &path)).await.map_err(|_| Error::Forbidden(cause))?;
            let is_it = |schema: Json<'_>| schema.at(["x-kubernetes-group-version-kind", "0", "kind"]).is_text(kind);
            Ok(missing_from(Json::from(&*document).at(["components", "schemas"]).find(is_it)))
        }
        Err(error) => Err(error),
    }
}

/// Adds the fields and enum values of `ours` that `installed` would drop or refuse.
fn find_missing(ours: Json<'_>, installed: Json<'_>, path: &str, missing: &mut Vec<String>) {
    if ours.is_null() || installed.is_null() {
        return;
    }
    let [values, fields, items, entries] = ours.members(KEYWORDS);
    let [allowed, known, known_items, known_entries] = installed.members(KEYWORDS);
    values.each(|_, value| {
        let is_refused = allowed.is_list() && allowed.find(|it| it == value).is_null();
        missing.extend(is_refused.then(|| format!("{path}: {value}")));
    });
    fields.each(|name, field| {
        let below = if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        match known.get(name) {
            known if !known.is_null() => find_missing(field, known, &below, missing),
            _ if installed.get("x-kubernetes-preserve-unknown-fields").decode().unwrap_or(false) => {}
            _ => missing.push(below),
        }
    });
    for (element, known) in [(items, known_items), (entries, known_entries)] {
        find_missing(element, known, &format!("{path}[]"), missing);
    }
}

async fn check_rbac(client: &Client, namespace: Option<&str>) -> anyhow::Result<()> {
    let mut denied = Vec::new();
    for (verb, path) in NEEDED.into_iter().chain(NEEDED_CLUSTER_WIDE.into_iter().filter(|_| namespace.is_none())) {
        let (resource, subresource) = path.split_once('/').map_or((path, None), |(resource, it)| (resource, Some(it)));
        let attributes = ResourceAttributes {
            group: Some(NodeGroup::group(&()).into()),
            resource: Some(resource.into()),
            subresource: subresource.map(Into::into),
            namespace: namespace.filter(|_| resource == NodeGroup::plural(&())).map(Into::into),
            verb: Some(verb.into()),
            ..ResourceAttributes::default()
        };
        let spec = SelfSubjectAccessReviewSpec { resource_attributes: Some(attributes), ..Default::default() };
        let review = SelfSubjectAccessReview { spec, ..Default::default() };
        match within(DEADLINE, Api::all(client.clone()).create(&PostParams::default(), &review)).await {
            Ok(review) if review.status.as_ref().is_some_and(|status| !status.allowed) => {
                denied.push(format!("{verb} {path}"));
            }
            Ok(_) => {}
            Err(error) => warn!(%error, verb, resource = path, "cannot tell whether RBAC allows this"),
        }
    }
    if denied.is_empty() {
        return Ok(());
    }
    let scope =
        namespace.map_or_else(|| "in every namespace".into(), |namespace| format!("in the namespace {namespace}"));
    bail!(
        "RBAC does not let the controller {} {scope}; apply the roles of this version, \
         by upgrading the Helm release or with `kubectl apply -k deploy`",
        denied.join(" or ")
    )
}

#[cfg(test)]
mod tests {
    use paddock_dev::json::{Doc, Lenient};
    use serde_json::value::to_raw_value;
    use serde_json::{Map, Value};

    use super::*;
    use crate::model::crd;

    fn outline(schema: &Value) -> Value {
        let part = |keyword: &str| {
            let part = match (keyword, schema.get(keyword)?) {
                ("enum", values) => values.clone(),
                ("properties", Value::Object(fields)) => fields.iter().map(|(name, it)| (name, outline(it))).collect(),
                (_, element) => outline(element),
            };
            Some((keyword.to_owned(), part))
        };
        KEYWORDS.into_iter().filter_map(part).collect()
    }

    #[test]
    fn the_generated_outlines_are_those_of_the_crds() {
        let entry =
            |crd: Value| (crd["spec"]["names"]["kind"].text().into(), outline(crd.pointer(crd::SCHEMA).unwrap()));
        let wanted = format!("{}\n", Value::from(Map::from_iter(crd::all().map(entry))));
        if std::env::var_os("PADDOCK_BLESS").is_some() {
            std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/controller/runtime/outlines.json"), wanted)
                .unwrap();
        } else {
            assert!(OUTLINES == wanted, "outlines.json is stale: run `PADDOCK_BLESS=1 cargo test`");
        }
    }

    #[test]
    fn a_schema_is_old_if_it_would_drop_a_field_or_refuse_a_value() {
        let raw = |schema: &str| to_raw_value(&schema.value()).unwrap();
        let ours = raw("properties: {a: {items: {properties: {b: {enum: [X, Z]}}}}}");
        let table: [(&str, &[&str]); 6] = [
            ("properties: {a: {items: {properties: {b: {enum: [X, Z, W]}, newer: {}}}}}", &[]),
            ("properties: {a: {items: {properties: {b: {type: string}}}}}", &[]),
            ("x-kubernetes-preserve-unknown-fields: true", &[]),
            ("properties: {a: {items: {properties: {b: {enum: [X]}}}}}", &["a[].b: \"Z\""]),
            ("properties: {a: {items: {type: object}}}", &["a[].b"]),
            ("type: object", &["a"]),
        ];
        for (installed, expected) in table {
            let mut missing = Vec::new();
            find_missing(Json::from(&*ours), Json::from(&*raw(installed)), "", &mut missing);
            assert_eq!(missing, expected, "{installed}");
        }
    }
}
