//! The plain requests that both sources make: discovery, and getting one object.

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIGroup;
use kube::core::{ApiResource, GroupVersionKind};
use kube::{Api, Client};
use serde_json::Value;

use super::raw::Raw;
use crate::api::ProviderConfig;
use crate::kubernetes::catalogue::{Kind, Scope};
use crate::ports::objects::Unreadable;

/// A page is held whole while it is decoded, and even metadata can hold a copy of its object.
pub const PAGE_SIZE: u32 = 50;
const DEADLINE: Duration = Duration::from_secs(15);

/// Why a kind cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trouble {
    NotServed,
    /// A person must act. Searches go on without the kind.
    Refused(Unreadable),
    /// It may pass, and until then a search would be partial.
    Failing(Unreadable),
}

impl Trouble {
    pub fn of(title: &str, error: &kube::Error) -> Self {
        match error {
            kube::Error::Api(status) if status.code == 404 => Self::NotServed,
            kube::Error::Api(status) if status.code == 403 => {
                Self::Refused(Unreadable(format!("RBAC forbids reading {title}; grant get, list and watch on it")))
            }
            kube::Error::Api(status) => Self::failing(title, &status.message),
            _ => Self::failing(title, "the API server does not answer"),
        }
    }

    pub fn failing(title: &str, why: &str) -> Self {
        Self::Failing(Unreadable(format!("{title} cannot be read: {why}")))
    }
}

/// Gives a request a deadline, since the client would go on retrying.
pub async fn ask<T>(title: &str, request: impl Future<Output = kube::Result<T>>) -> Result<T, Trouble> {
    match tokio::time::timeout(DEADLINE, request).await {
        Ok(reply) => reply.map_err(|error| Trouble::of(title, &error)),
        Err(_) => Err(Trouble::failing(title, "the API server does not answer")),
    }
}

pub fn provider_configs() -> ApiResource {
    ApiResource::erase::<ProviderConfig>(&())
}

pub fn config_maps() -> ApiResource {
    ApiResource::erase::<ConfigMap>(&())
}

pub fn resource(kind: &Kind, api_version: &str) -> ApiResource {
    let version = api_version.rsplit('/').next().unwrap_or_default();
    ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(&kind.group, version, &kind.kind), &kind.plural)
}

/// The namespace, for a kind that has one.
pub fn within<'a>(kind: &Kind, namespace: &'a str) -> Option<&'a str> {
    (kind.scope == Scope::Namespaced).then_some(namespace)
}

pub fn api<const METADATA: bool>(
    client: &Client,
    resource: &ApiResource,
    namespace: Option<&str>,
) -> Api<Raw<METADATA>> {
    match namespace {
        Some(namespace) => Api::namespaced_with(client.clone(), namespace, resource),
        None => Api::all_with(client.clone(), resource),
    }
}

/// The kind at the most preferred version that serves it. A group's kinds need not share their versions.
pub async fn discover(client: &Client, kind: &Kind) -> Result<ApiResource, Trouble> {
    if kind.is_config_map() {
        return Ok(config_maps());
    }
    let title = &*kind.title;
    let request = http::Request::get(format!("/apis/{}", kind.group)).body(Vec::new());
    let group: APIGroup = ask(title, async { client.request(request.map_err(kube::Error::HttpError)?).await }).await?;
    for version in group.versions {
        let served = match ask(title, client.list_api_group_resources(&version.group_version)).await {
            Err(Trouble::NotServed) => continue,
            served => served?,
        };
        let Some(found) = served.resources.iter().find(|found| found.name == kind.plural) else { continue };
        let scope = if found.namespaced { Scope::Namespaced } else { Scope::Cluster };
        if scope != kind.scope {
            let why = format!("{title} has the scope {scope:?}; correct its entry in --reference-kinds");
            return Err(Trouble::Refused(Unreadable(why)));
        }
        return Ok(resource(kind, &version.group_version));
    }
    Err(Trouble::NotServed)
}

pub async fn get(
    client: &Client,
    resource: &ApiResource,
    namespace: Option<&str>,
    name: &str,
) -> Result<Option<Arc<Value>>, Unreadable> {
    let title = format!("{} {name}", resource.kind);
    let api = api::<false>(client, resource, namespace);
    // A version that is not served is a 404 too, but one that names no object.
    let request = async {
        match api.get(name).await {
            Err(kube::Error::Api(status))
                if status.code == 404 && status.details.as_ref().is_some_and(|details| !details.name.is_empty()) =>
            {
                Ok(None)
            }
            reply => reply.map(Some),
        }
    };
    let raw = ask(&title, request).await.map_err(|trouble| match trouble {
        Trouble::NotServed => Unreadable(format!("{} is not served as {}", resource.kind, resource.api_version)),
        Trouble::Refused(why) | Trouble::Failing(why) => why,
    })?;
    let Some(raw) = raw else { return Ok(None) };
    let mut object = raw.decode().map_err(|error| Unreadable(format!("{title} cannot be decoded: {error}")))?;
    for bulky in ["/metadata/managedFields", "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration"]
    {
        object.pointer_mut(bulky).map(Value::take);
    }
    Ok(Some(Arc::new(object)))
}
