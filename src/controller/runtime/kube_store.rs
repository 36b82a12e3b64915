//! The `Store` that ships: the API server, with each reply going into the cache.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{ListParams, ObjectMeta, Patch, PatchParams, PostParams};
use kube::core::Request;
use kube::{Api, Client, CustomResourceExt, Resource, ResourceExt};
use serde::Serialize;
use serde_json::json;

use super::cache::Cache;
use super::events::Events;
use super::stored::{Received, Stored};
use crate::api::{FINALIZER, NodeGroup};
use crate::kubernetes::error::within;
use crate::ports::owners::Owners;
use crate::ports::store::{Error, Event, Store};

const DEADLINE: Duration = Duration::from_secs(20);
const FIELD_MANAGER: &str = "paddock";

pub struct KubeStore {
    pub client: Client,
    pub cache: Arc<Cache>,
    pub events: Events,
}

impl KubeStore {
    /// Sends no spec, so that none can be written. The metadata is not written either, but it must be sent whole:
    /// the API server takes a label or annotation that is left out away from its field manager.
    pub async fn put_status(&self, metadata: &ObjectMeta, status: &impl Serialize) -> Result<Arc<Stored>, Error> {
        let ObjectMeta { name, namespace, .. } = metadata;
        let body = json!({
            "apiVersion": NodeGroup::api_version(&()),
            "kind": NodeGroup::kind(&()),
            "metadata": metadata,
            "status": status,
        });
        let params = PostParams { field_manager: Some(FIELD_MANAGER.into()), ..PostParams::default() };
        let request = Request::new(NodeGroup::url_path(&(), namespace.as_deref()))
            .replace_subresource("status", name.as_deref().unwrap_or_default(), &params, body.to_string().into())
            .map_err(|error| Error::Unavailable(error.to_string()))?;
        Ok(self.remember(within(DEADLINE, self.client.request(request)).await?))
    }

    fn remember(&self, reply: Received) -> Arc<Stored> {
        self.cache.written(reply.stored.clone());
        reply.stored
    }

    fn api(&self, namespace: &str) -> Api<Received> {
        Api::namespaced(self.client.clone(), namespace)
    }
}

fn decoded(stored: &Stored) -> Result<NodeGroup, Error> {
    stored.decode().map_err(|error| Error::Unavailable(format!("the stored object cannot be read: {error}")))
}

#[async_trait]
impl Store for KubeStore {
    async fn set_finalizer(&self, object: &NodeGroup, present: bool) -> Result<NodeGroup, Error> {
        let others = object.finalizers().iter().map(String::as_str).filter(|name| *name != FINALIZER);
        let finalizers: Vec<_> = others.chain(present.then_some(FINALIZER)).collect();
        let patch = json!({"metadata": {"resourceVersion": object.resource_version(), "finalizers": finalizers}});
        let params = PatchParams { field_manager: Some(FIELD_MANAGER.into()), ..PatchParams::default() };
        let api = self.api(&object.namespace().unwrap_or_default());
        decoded(&self.remember(within(DEADLINE, api.patch(&object.name_any(), &params, &Patch::Merge(patch))).await?))
    }

    async fn write_status(&self, object: &NodeGroup) -> Result<NodeGroup, Error> {
        decoded(&*self.put_status(&object.metadata, &object.status).await?)
    }

    fn publish(&self, object: &NodeGroup, event: Event) {
        self.events.publish(&object.metadata, event);
    }

    async fn is_uninstalling(&self) -> Result<bool, Error> {
        let api = Api::<CustomResourceDefinition>::all(self.client.clone());
        match within(DEADLINE, api.get_metadata(NodeGroup::crd_name())).await {
            Ok(crd) => Ok(crd.metadata.deletion_timestamp.is_some()),
            Err(Error::Gone) => Ok(true),
            Err(error) => Err(error),
        }
    }
}

#[async_trait]
impl Owners for KubeStore {
    async fn names_in(&self, namespace: &str) -> Result<Vec<String>, Error> {
        let mut params = ListParams::default().limit(100);
        let mut names = Vec::new();
        loop {
            let page = within(DEADLINE, self.api(namespace).list_metadata(&params)).await?;
            names.extend(page.items.into_iter().filter_map(|object| object.metadata.name));
            params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
            if params.continue_token.is_none() {
                return Ok(names);
            }
        }
    }
}
