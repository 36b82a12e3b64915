//! Plain requests. A reply is shown to the caller as text, of which the caller keeps what it needs.

use std::ops::ControlFlow;
use std::time::Duration;

use http::Method;
use http::header::{ACCEPT, CONTENT_TYPE};
use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIGroupList;
use kube::Client;
use kube::api::ListParams;
use serde_json::Value;
use tokio::sync::Semaphore;

use super::body::{Body, USUAL_BYTES, malformed, silence};
use super::json::Json;
use super::path::{Collection, Path};

/// Bounds the API server's work for one request. Our own memory does not depend on it.
const PAGE_SIZE: u32 = 100;
/// As long as the API server works on one request.
const PATIENCE: Duration = Duration::from_secs(60);
const FIELD_MANAGER: &str = "paddock";
const MERGE_PATCH: &str = "application/merge-patch+json";
const ONLY_METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";

/// Large objects are read one at a time, however many passes ask for one. Small ones never wait.
static LARGE_REPLIES: Semaphore = Semaphore::const_new(1);

/// How much of each object the API server is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    Metadata,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patch {
    Merge,
    /// On the server, taking any field that another manager has set otherwise.
    Apply,
}

/// An object as the API server sent it.
pub struct Object<'a> {
    /// Empty for a cluster-scoped object.
    pub namespace: String,
    pub name: String,
    pub resource_version: String,
    pub metadata: Json<'a>,
    pub spec: Json<'a>,
    pub status: Json<'a>,
    pub whole: Json<'a>,
}

impl<'a> From<Json<'a>> for Object<'a> {
    fn from(whole: Json<'a>) -> Self {
        let [metadata, spec, status] = whole.members(["metadata", "spec", "status"]);
        let [namespace, name, resource_version] =
            metadata.members(["namespace", "name", "resourceVersion"]).map(|text| text.text().unwrap_or_default());
        Self { namespace, name, resource_version, metadata, spec, status, whole }
    }
}

pub(super) async fn open(client: &Client, request: http::Request<Vec<u8>>, patience: Duration) -> kube::Result<Body> {
    let reply = tokio::time::timeout(patience, client.request_stream(request)).await;
    Ok(Body::new(reply.map_err(|_| silence(patience))??, patience))
}

async fn send<T>(
    client: &Client,
    request: http::Result<http::Request<Vec<u8>>>,
    take: impl FnOnce(Json<'_>) -> T,
) -> kube::Result<T> {
    let mut body = open(client, request.map_err(kube::Error::HttpError)?, PATIENCE).await?;
    let _turn = if body.reaches(USUAL_BYTES).await? { LARGE_REPLIES.acquire().await.ok() } else { None };
    body.reaches(usize::MAX).await?;
    body.value(take).await
}

/// For a server that others must not wait for: a large reply takes no turn.
pub async fn send_apart<T>(
    client: &Client,
    request: http::Result<http::Request<Vec<u8>>>,
    take: impl FnOnce(Json<'_>) -> T,
) -> kube::Result<T> {
    let mut body = open(client, request.map_err(kube::Error::HttpError)?, PATIENCE).await?;
    body.reaches(usize::MAX).await?;
    body.value(take).await
}

/// Gets what is no object, such as discovery's lists.
pub async fn document<T: serde::de::DeserializeOwned>(client: &Client, names: &[&str]) -> kube::Result<T> {
    let request = http::Request::get(Path::new(names)?.as_str()).body(Vec::new());
    send(client, request, |reply| reply.decode()).await?.map_err(kube::Error::SerdeError)
}

/// By the API server's own list of groups: its 404 for a group that it lacks looks like any proxy's.
pub async fn serves_group(client: &Client, group: &str) -> kube::Result<bool> {
    let groups = document::<APIGroupList>(client, &["apis"]).await?.groups;
    if groups.is_empty() {
        return Err(malformed("it lists no API group"));
    }
    Ok(groups.iter().any(|served| served.name == group))
}

/// The UID of the namespace kube-system.
pub async fn cluster_uid(client: &Client) -> kube::Result<Option<String>> {
    let uid = |namespace: Object<'_>| namespace.metadata.get("uid").text();
    Ok(Collection::of::<Namespace>().get(client, "kube-system", Part::Metadata, uid).await?.flatten())
}

fn unversioned() -> kube::Error {
    malformed("the list has no resource version")
}

/// Where a call is about one object, `None` is the API server's own word that it does not exist.
impl Collection {
    pub async fn get<T>(
        &self,
        client: &Client,
        name: &str,
        part: Part,
        take: impl FnOnce(Object<'_>) -> T,
    ) -> kube::Result<Option<T>> {
        let accept = if part == Part::Metadata { ONLY_METADATA } else { "application/json" };
        let request = http::Request::get(self.path_to(&[name])?.as_str()).header(ACCEPT, accept).body(Vec::new());
        self.about(client, name, request, take).await
    }

    /// A PUT, or a PATCH that merges.
    pub async fn write<T>(
        &self,
        client: &Client,
        (method, name, subresource): (Method, &str, Option<&str>),
        body: Value,
        take: impl FnOnce(Object<'_>) -> T,
    ) -> kube::Result<Option<T>> {
        let path = self.path_to(&[name].into_iter().chain(subresource).collect::<Vec<_>>())?;
        let content_type = if method == Method::PATCH { MERGE_PATCH } else { "application/json" };
        let request = http::Request::builder()
            .method(method)
            .uri(format!("{}?fieldManager={FIELD_MANAGER}", path.as_str()))
            .header(CONTENT_TYPE, content_type)
            .body(body.to_string().into_bytes());
        drop(body);
        self.about(client, name, request, take).await
    }

    /// A PATCH under another field manager than the controller's.
    pub async fn patch_as(
        &self,
        client: &Client,
        name: &str,
        (manager, patch): (&'static str, Patch),
        body: &Value,
    ) -> kube::Result<Option<()>> {
        let (content_type, options) = match patch {
            Patch::Merge => (MERGE_PATCH, ""),
            Patch::Apply => ("application/apply-patch+yaml", "&force=true"),
        };
        let uri = format!("{}?fieldManager={manager}{options}", self.path_to(&[name])?.as_str());
        let request = http::Request::patch(uri).header(CONTENT_TYPE, content_type).body(body.to_string().into_bytes());
        self.about(client, name, request, |_| ()).await
    }

    async fn about<T>(
        &self,
        client: &Client,
        name: &str,
        request: http::Result<http::Request<Vec<u8>>>,
        take: impl FnOnce(Object<'_>) -> T,
    ) -> kube::Result<Option<T>> {
        match send(client, request, |reply| Some(Object::from(reply)).filter(|it| it.name == name).map(take)).await {
            Ok(None) => Err(malformed("it is not the object that was asked for")),
            Err(kube::Error::Api(status)) if self.lacks(name, &status) => Ok(None),
            reply => reply,
        }
    }

    /// Shows each object, and gives the resource version of the list.
    pub async fn list(
        &self,
        client: &Client,
        labels: Option<&str>,
        part: Part,
        mut take: impl FnMut(Object<'_>),
    ) -> kube::Result<String> {
        let params = ListParams { label_selector: labels.map(Into::into), ..ListParams::default() };
        let take = |object: Object<'_>| {
            take(object);
            ControlFlow::Continue(())
        };
        self.scan(client, params, part, take).await
    }

    /// The same, up to the end of the page in which `take` has had enough.
    pub async fn scan(
        &self,
        client: &Client,
        params: ListParams,
        part: Part,
        mut take: impl FnMut(Object<'_>) -> ControlFlow<()>,
    ) -> kube::Result<String> {
        let (mut params, mut has_enough) = (params.limit(PAGE_SIZE), false);
        loop {
            let each = |object: Object<'_>| has_enough = has_enough || take(object).is_break();
            let [version, next] = self.page(client, &params, part, each).await?;
            params.continue_token = next.filter(|token| !token.is_empty() && !has_enough);
            if params.continue_token.is_none() {
                return version.ok_or_else(unversioned);
            }
        }
    }

    /// Shows the objects of the first page. Gives the resource version of the list, and whether it has more pages.
    pub async fn first_page(
        &self,
        client: &Client,
        labels: Option<&str>,
        take: impl FnMut(Object<'_>),
    ) -> kube::Result<(String, bool)> {
        let params = ListParams { label_selector: labels.map(Into::into), ..ListParams::default() }.limit(PAGE_SIZE);
        let [version, next] = self.page(client, &params, Part::Whole, take).await?;
        Ok((version.ok_or_else(unversioned)?, next.is_some_and(|token| !token.is_empty())))
    }

    /// Shows each object as the API server's cache has it, in one reply, and gives that cache's resource version. It
    /// may be a moment old, and spares the server reading and decoding every object from etcd.
    pub async fn list_cached(
        &self,
        client: &Client,
        labels: Option<&str>,
        take: impl FnMut(Object<'_>),
    ) -> kube::Result<String> {
        let params = ListParams { label_selector: labels.map(Into::into), ..ListParams::default() }.match_any();
        let [version, _] = self.page(client, &params, Part::Whole, take).await?;
        version.ok_or_else(unversioned)
    }

    /// Gives the resource version that an exact list would have, at the cost of one object.
    pub async fn probe(&self, client: &Client, labels: Option<&str>) -> kube::Result<String> {
        let params = ListParams { label_selector: labels.map(Into::into), ..ListParams::default() }.limit(1);
        let [version, _] = self.page(client, &params, Part::Metadata, |_| ()).await?;
        version.ok_or_else(unversioned)
    }

    async fn page(
        &self,
        client: &Client,
        params: &ListParams,
        part: Part,
        mut take: impl FnMut(Object<'_>),
    ) -> kube::Result<[Option<String>; 2]> {
        let builder = self.path()?.builder();
        let request = if part == Part::Metadata { builder.list_metadata(params) } else { builder.list(params) };
        let mut body = open(client, request.map_err(kube::Error::BuildRequest)?, PATIENCE).await?;
        body.list(|item| take(item.into()), |about| about.members(["resourceVersion", "continue"]).map(Json::text))
            .await
    }
}
