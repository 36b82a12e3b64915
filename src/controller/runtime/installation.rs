//! Refuses to start on CRDs or RBAC that are older than this binary. In a rolling update the old pod serves meanwhile.

use std::time::Duration;

use anyhow::bail;
use k8s_openapi::api::authorization::v1::{ResourceAttributes, SelfSubjectAccessReview, SelfSubjectAccessReviewSpec};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::PostParams;
use kube::{Api, Client, Resource};
use serde_json::Value;
use tracing::warn;

use crate::api::NodeGroup;
use crate::kubernetes::error::within;
use crate::kubernetes::path::Collection;
use crate::kubernetes::rest::{self, Object, Part};
use crate::model::crd;
use crate::ports::store::Error;

const DEADLINE: Duration = Duration::from_secs(20);
const MOST_NAMED: usize = 3;
/// The verbs and subresources of NodeGroups without which no pass can work. A lack of anything else costs one feature.
const NEEDED: [(&str, Option<&str>); 3] = [("watch", None), ("patch", None), ("update", Some("status"))];

pub async fn check(client: &Client, namespace: Option<&str>) -> anyhow::Result<()> {
    // One at a time, since a schema is large once it is parsed.
    for definition in [crd::node_group, crd::provider_config] {
        check_crd(client, &definition()).await?;
    }
    check_rbac(client, namespace).await
}

/// The API server would silently drop the fields that its schema lacks, and with them what a pass must not forget.
async fn check_crd(client: &Client, ours: &Value) -> anyhow::Result<()> {
    let name = ours["metadata"]["name"].as_str().unwrap_or_default();
    let installed = match installed_schema(client, name, &ours["spec"]["names"]["kind"]).await {
        Ok(Some(schema)) => schema,
        // The NodeGroup CRD is known to be there, and ProviderConfigs are optional.
        Ok(None) => return Ok(()),
        Err(Error::Forbidden(cause)) => {
            warn!(crd = name, cause, "cannot tell whether the CRD is as new as this binary");
            return Ok(());
        }
        Err(error) => bail!("cannot read the CRD {name}: {error}"),
    };
    let mut missing = Vec::new();
    find_missing(ours.pointer(crd::SCHEMA).unwrap_or(&Value::Null), &installed, "", &mut missing);
    if missing.is_empty() {
        return Ok(());
    }
    let more = missing.len().checked_sub(MOST_NAMED).filter(|more| *more > 0).map(|more| format!(" and {more} more"));
    missing.truncate(MOST_NAMED);
    bail!(
        "the CRD {name} is older than this binary: it lacks {}{}; update it with \
         `paddock crds | kubectl apply --server-side --force-conflicts -f -`, or upgrade the Helm release that holds it",
        missing.join(", "),
        more.unwrap_or_default()
    )
}

/// From the CRD or, where RBAC forbids that, from the OpenAPI document that every client may read.
async fn installed_schema(client: &Client, name: &str, kind: &Value) -> Result<Option<Value>, Error> {
    let (group, version) = (NodeGroup::group(&()), NodeGroup::version(&()));
    let served = |crd: Object<'_>| {
        let served = crd.whole.at(["spec", "versions"]).find(|it| it.get("name").is_text(&version));
        served.at(["schema", "openAPIV3Schema"]).decode::<Option<Value>>().ok().flatten()
    };
    let crds = Collection::of::<CustomResourceDefinition>();
    match within(DEADLINE, crds.get(client, name, Part::Whole, served)).await {
        Ok(schema) => Ok(schema.flatten()),
        Err(Error::Forbidden(cause)) => {
            let path = ["openapi", "v3", "apis", &group, &version];
            let document: Value =
                within(DEADLINE, rest::document(client, &path)).await.map_err(|_| Error::Forbidden(cause))?;
            let mut schemas = document["components"]["schemas"].as_object().into_iter().flat_map(|all| all.values());
            Ok(schemas.find(|schema| schema["x-kubernetes-group-version-kind"][0]["kind"] == *kind).cloned())
        }
        Err(error) => Err(error),
    }
}

/// Adds the fields and enum values of `ours` that `installed` would drop or refuse.
fn find_missing(ours: &Value, installed: &Value, path: &str, missing: &mut Vec<String>) {
    if let Some(allowed) = installed["enum"].as_array() {
        let refused = ours["enum"].as_array().into_iter().flatten().filter(|value| !allowed.contains(value));
        missing.extend(refused.map(|value| format!("{path}: {value}")));
    }
    let fields = ours["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| !path.is_empty() || *name != "metadata");
    for (name, field) in fields {
        let below = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
        match installed["properties"].get(name) {
            Some(known) => find_missing(field, known, &below, missing),
            None if installed["x-kubernetes-preserve-unknown-fields"] == true => {}
            None => missing.push(below),
        }
    }
    for keyword in ["items", "additionalProperties"] {
        if let Some((element, known)) = ours.get(keyword).zip(installed.get(keyword)) {
            find_missing(element, known, &format!("{path}[]"), missing);
        }
    }
}

async fn check_rbac(client: &Client, namespace: Option<&str>) -> anyhow::Result<()> {
    let mut denied = Vec::new();
    for (verb, subresource) in NEEDED {
        let attributes = ResourceAttributes {
            group: Some(NodeGroup::group(&()).into()),
            resource: Some(NodeGroup::plural(&()).into()),
            subresource: subresource.map(Into::into),
            namespace: namespace.map(Into::into),
            verb: Some(verb.into()),
            ..ResourceAttributes::default()
        };
        let spec = SelfSubjectAccessReviewSpec { resource_attributes: Some(attributes), ..Default::default() };
        let review = SelfSubjectAccessReview { spec, ..Default::default() };
        match within(DEADLINE, Api::all(client.clone()).create(&PostParams::default(), &review)).await {
            Ok(review) if review.status.as_ref().is_some_and(|status| !status.allowed) => {
                denied.push(format!("{verb} nodegroups{}", subresource.map(|it| format!("/{it}")).unwrap_or_default()));
            }
            Ok(_) => {}
            Err(error) => warn!(%error, verb, "cannot tell whether RBAC allows this on NodeGroups"),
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
    use paddock_dev::json::Doc;

    use super::*;

    #[test]
    fn a_schema_is_old_if_it_would_drop_a_field_or_refuse_a_value() {
        let ours = "properties: {a: {items: {properties: {b: {enum: [X, Z]}}}}}".value();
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
            find_missing(&ours, &installed.value(), "", &mut missing);
            assert_eq!(missing, expected, "{installed}");
        }
    }
}
