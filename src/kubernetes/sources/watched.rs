//! The controller's source: answers from watches, so that a settled poll reads nothing from the API server.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use kube::Client;
use kube::core::ApiResource;
use kube::runtime::watcher::Event;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::api::{self, Trouble};
use super::feed::{Feed, Pause};
use super::index::{Name, Shelf, State};
use super::kinds::{self, Definition};
use super::raw::Raw;
use crate::api::ProviderConfigSpec;
use crate::kubernetes::catalogue::Catalogue;
use crate::ports::objects::{Found, Key, Objects, Query, Target, TargetKind, Unreadable};

pub type Wake = Arc<dyn Fn(Key) + Send + Sync>;

/// One watched kind.
pub struct WatchedKind {
    pub client: Client,
    /// The only namespace that is watched, if there is one.
    pub namespace: Option<String>,
    pub shelf: Mutex<Shelf>,
    wake: Wake,
    started: watch::Sender<bool>,
}

impl WatchedKind {
    pub fn update(&self, change: impl FnOnce(&mut Shelf) -> Vec<Key>) {
        let mut shelf = self.shelf.lock();
        let woken = change(&mut shelf);
        if shelf.state != State::Starting {
            self.started.send_if_modified(|started| !std::mem::replace(started, true));
        }
        drop(shelf);
        woken.into_iter().for_each(&*self.wake);
    }

    pub fn take<const METADATA: bool>(
        &self,
        event: Result<Event<Raw<METADATA>>, Trouble>,
        extract: impl Fn(&Raw<METADATA>) -> Option<(TargetKind, Target)>,
    ) {
        let (target, object) = match event {
            Ok(Event::Init) => return self.shelf.lock().begin_list(),
            Ok(Event::InitDone) => return self.update(Shelf::end_list),
            Err(trouble) => return self.update(|shelf| shelf.trouble(trouble)),
            Ok(Event::InitApply(object) | Event::Apply(object)) => (extract(&object), object),
            Ok(Event::Delete(object)) => (None, object),
        };
        let name = name(object.metadata.namespace.as_deref(), &object.metadata.name.unwrap_or_default());
        self.update(|shelf| shelf.change(name, target));
    }

    /// Watches only to learn when a fetched object changes, and keeps nothing of the others.
    async fn follow_metadata(self: Arc<Self>, resource: ApiResource, namespace: Option<String>) {
        let api = api::api::<true>(&self.client, &resource, namespace.as_deref());
        let feed = Feed { title: &resource.kind, api, labels: None };
        let mut pause = Pause::new();
        loop {
            feed.follow(|event| self.take(event, |_| None)).await;
            pause.take().await;
        }
    }

    async fn fetch(
        &self,
        reader: &Key,
        resource: &ApiResource,
        namespace: Option<&str>,
        object: &str,
    ) -> Result<Option<Arc<Value>>, Unreadable> {
        let cached = {
            let mut shelf = self.shelf.lock();
            let cached = shelf.cached(reader, name(namespace, object), &resource.version);
            if shelf.state == State::Troubled(Trouble::NotServed) {
                return Ok(None);
            }
            cached
        };
        cached.get_or_try_init(|| api::get(&self.client, resource, namespace, object)).await.cloned()
    }
}

fn name(namespace: Option<&str>, name: &str) -> Name {
    (namespace.unwrap_or_default().into(), name.into())
}

pub struct Watched {
    catalogue: Catalogue,
    /// By the title of their kind.
    targets: HashMap<Arc<str>, Arc<WatchedKind>>,
    config_maps: Arc<WatchedKind>,
    provider_configs: Arc<WatchedKind>,
    /// Dropping it ends the watches.
    _tasks: JoinSet<()>,
}

impl Watched {
    pub fn start(client: Client, namespace: Option<String>, catalogue: Catalogue, wake: Wake) -> Arc<Self> {
        let source = || {
            let (client, namespace, wake) = (client.clone(), namespace.clone(), wake.clone());
            Arc::new(WatchedKind {
                client,
                namespace,
                wake,
                shelf: Mutex::default(),
                started: watch::Sender::new(false),
            })
        };
        let mut tasks = JoinSet::new();
        let (config_maps, provider_configs) = (source(), source());
        tasks.spawn(config_maps.clone().follow_metadata(api::config_maps(), namespace.clone()));
        tasks.spawn(provider_configs.clone().follow_metadata(api::provider_configs(), None));

        let (mut targets, mut definitions) = (HashMap::new(), HashMap::new());
        for kind in catalogue.kinds().iter().cloned() {
            let source = source();
            targets.insert(kind.title.clone(), source.clone());
            if kind.is_config_map() {
                tasks.spawn(async move { kinds::follow_targets(&source, &kind).await });
            } else {
                let sender = definitions.entry(format!("{}.{}", kind.plural, kind.group));
                let definition = sender.or_insert_with(|| watch::Sender::new(Definition::Unknown)).subscribe();
                tasks.spawn(kinds::follow_kind(source, kind, definition));
            }
        }
        tasks.spawn(kinds::follow_definitions(client, definitions));
        Arc::new(Self { catalogue, targets, config_maps, provider_configs, _tasks: tasks })
    }

    /// Waits until every kind is listed or has failed, but not for long: a read of a kind that is late fails safely,
    /// and its reader is woken.
    pub async fn ready(&self) {
        let all = async {
            for source in self.sources() {
                _ = source.started.subscribe().wait_for(|started| *started).await;
            }
        };
        _ = tokio::time::timeout(Duration::from_secs(10), all).await;
    }

    /// Drops what was kept for a NodeGroup that is gone.
    pub fn forget(&self, reader: &Key) {
        self.sources().for_each(|source| source.shelf.lock().forget(reader));
    }

    fn sources(&self) -> impl Iterator<Item = &Arc<WatchedKind>> {
        self.targets.values().chain([&self.config_maps, &self.provider_configs])
    }
}

#[async_trait]
impl Objects for Watched {
    async fn provider_config(&self, reader: &Key, name: &str) -> Result<Option<ProviderConfigSpec>, Unreadable> {
        let object = self.provider_configs.fetch(reader, &api::provider_configs(), None, name).await?;
        object.map(|object| super::provider_config_spec(name, &object)).transpose()
    }

    async fn targets(&self, reader: &Key, query: &Query) -> Result<Found, Unreadable> {
        let mut found = Found::default();
        let query = Arc::new(query.clone());
        for kind in self.catalogue.kinds().iter().filter(|kind| kind.serves(&query)) {
            self.targets[&kind.title].shelf.lock().search(kind, reader, &query, &mut found)?;
        }
        found.targets.sort_by(|a, b| (&a.kind, &a.name).cmp(&(&b.kind, &b.name)));
        Ok(found)
    }

    async fn config_map_value(&self, reader: &Key, name: &str, key: &str) -> Result<Option<String>, Unreadable> {
        let object = self.config_maps.fetch(reader, &api::config_maps(), Some(&reader.namespace), name).await?;
        Ok(object.and_then(|object| super::config_map_entry(&object, key)))
    }

    async fn object(
        &self,
        reader: &Key,
        api_version: &str,
        kind: &str,
        name: &str,
    ) -> Result<Option<Arc<Value>>, Unreadable> {
        let kind = super::referenceable(&self.catalogue, api_version, kind)?;
        let source = if kind.is_config_map() { &self.config_maps } else { &self.targets[&kind.title] };
        source.fetch(reader, &api::resource(kind, api_version), api::within(kind, &reader.namespace), name).await
    }
}
