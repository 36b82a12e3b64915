//! The controller's source: answers from watches, so that a settled poll reads nothing from the API server.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::Client;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::api::{self, Trouble};
use super::fetched::Fetcher;
use super::field::{Field, Picked};
use super::follow::{News, Pause, follow};
use super::index::{Name, Shelf, State};
use super::kinds::{self, Definition};
use crate::api::{ProviderConfig, ProviderConfigSpec};
use crate::kubernetes::catalogue::Catalogue;
use crate::kubernetes::feed::{Event, Feed};
use crate::kubernetes::json::Json;
use crate::kubernetes::liveness::{Liveness, Pulse};
use crate::kubernetes::path::Collection;
use crate::kubernetes::rest::Part;
use crate::ports::objects::{
    ApiVersion, FieldValue, Found, Key, Objects, Query, Target, TargetKind, Unreadable, is_name,
};

pub type Wake = Arc<dyn Fn(Key) + Send + Sync>;

/// One watched kind.
pub struct WatchedKind {
    pub client: Client,
    /// The only namespace that is watched, if there is one.
    pub namespace: Option<String>,
    pub shelf: Mutex<Shelf>,
    /// Kept here and not in the task, so that a task that dies is seen to stand still.
    pub pulse: Pulse,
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

    pub fn take(&self, news: News<'_>, extract: impl Fn(Json<'_>) -> Option<(TargetKind, Target)>) {
        let (target, object) = match news {
            News::Event(Event::ListBegun) => return self.shelf.lock().begin_list(),
            News::Listed => return self.update(Shelf::end_list),
            News::Trouble(trouble) => return self.update(|shelf| shelf.trouble(trouble)),
            News::Event(Event::Present(object)) => (extract(object.whole), object),
            News::Event(Event::Deleted(object)) => (None, object),
        };
        self.update(|shelf| shelf.change((object.namespace.into(), object.name.into()), target));
    }

    /// Watches only to learn when a fetched object changes, and keeps nothing of the others.
    async fn follow_metadata(self: Arc<Self>, collection: Collection) {
        let (client, collection, pulse) = (&self.client, &collection, &self.pulse);
        let mut pause = Pause::new();
        loop {
            let feed = Feed { client, collection, labels: None, part: Part::Metadata, pulse };
            follow(&collection.kind, feed, |news| self.take(news, |_| None)).await;
            pause.take().await;
        }
    }
}

pub struct Watched {
    catalogue: Catalogue,
    /// By the title of their kind.
    targets: HashMap<Arc<str>, Arc<WatchedKind>>,
    config_maps: Arc<WatchedKind>,
    provider_configs: Arc<WatchedKind>,
    fetcher: Fetcher,
    _definitions: Arc<Pulse>,
    /// Dropping it ends the watches.
    _tasks: JoinSet<()>,
}

impl Watched {
    pub fn start(
        client: Client,
        namespace: Option<String>,
        catalogue: Catalogue,
        liveness: &Liveness,
        wake: Wake,
    ) -> Arc<Self> {
        let source = |title: &str| {
            let (client, namespace, wake) = (client.clone(), namespace.clone(), wake.clone());
            Arc::new(WatchedKind {
                client,
                namespace,
                wake,
                pulse: liveness.pulse(title),
                shelf: Mutex::default(),
                started: watch::Sender::new(false),
            })
        };
        let mut tasks = JoinSet::new();
        let (config_maps, provider_configs) = (source("ConfigMap"), source("ProviderConfig"));
        tasks.spawn(config_maps.clone().follow_metadata(Collection::of::<ConfigMap>().within(namespace.as_deref())));
        tasks.spawn(provider_configs.clone().follow_metadata(Collection::of::<ProviderConfig>()));

        let (mut targets, mut definitions) = (HashMap::new(), HashMap::new());
        for kind in catalogue.kinds().iter().cloned() {
            let source = source(&kind.title);
            targets.insert(kind.title.clone(), source.clone());
            if kind.is_config_map() {
                tasks.spawn(async move { kinds::follow_targets(&source, &kind).await });
            } else {
                let sender = definitions.entry(format!("{}.{}", kind.plural, kind.group));
                let definition = sender.or_insert_with(|| watch::Sender::new(Definition::Unknown)).subscribe();
                tasks.spawn(kinds::follow_kind(source, kind, definition));
            }
        }
        let pulse = Arc::new(liveness.pulse("CustomResourceDefinition"));
        tasks.spawn(kinds::follow_definitions(client.clone(), pulse.clone(), definitions));
        let fetcher = Fetcher::new(client);
        Arc::new(Self {
            catalogue,
            targets,
            config_maps,
            provider_configs,
            fetcher,
            _definitions: pulse,
            _tasks: tasks,
        })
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

    /// Drops what was kept for a NodeGroup and its pass did not ask for. The pass rests on nothing else.
    pub fn pass_ended(&self, reader: &Key) {
        self.sources().for_each(|source| source.shelf.lock().sweep(reader));
    }

    async fn fetch(
        &self,
        source: &WatchedKind,
        reader: &Key,
        (collection, name): (Collection, &str),
        field: Field,
    ) -> Result<Picked, Unreadable> {
        // Only a name that an object can have is remembered, so none is long.
        if !is_name(name) {
            return Ok(Picked::Absent);
        }
        let fetched = {
            let mut shelf = source.shelf.lock();
            let object: Name = (collection.namespace.as_deref().unwrap_or_default().into(), name.into());
            let fetched = shelf.cached(reader, object, &collection.version);
            if shelf.state == State::Troubled(Trouble::NotServed) {
                return Ok(Picked::Absent);
            }
            fetched
        };
        self.fetcher.read(&fetched, &reader.namespace, (&collection, name), field).await
    }

    fn sources(&self) -> impl Iterator<Item = &Arc<WatchedKind>> {
        self.targets.values().chain([&self.config_maps, &self.provider_configs])
    }
}

#[async_trait]
impl Objects for Watched {
    async fn provider_config(&self, reader: &Key, name: &str) -> Result<Option<ProviderConfigSpec>, Unreadable> {
        let object = (Collection::of::<ProviderConfig>(), name);
        self.fetch(&self.provider_configs, reader, object, Field::spec()).await?.provider_config(name)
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

    async fn config_map_value(&self, reader: &Key, name: &str, key: &str) -> Result<Option<FieldValue>, Unreadable> {
        let object = (Collection::of::<ConfigMap>().within(Some(&reader.namespace)), name);
        Ok(self.fetch(&self.config_maps, reader, object, Field::entry(key)).await?.value())
    }

    async fn object_field(
        &self,
        reader: &Key,
        (api_version, kind, name): (&ApiVersion, &str, &str),
        path: &str,
    ) -> Result<Option<FieldValue>, Unreadable> {
        let kind = super::referenceable(&self.catalogue, api_version, kind)?;
        let source = if kind.is_config_map() { &self.config_maps } else { &self.targets[&kind.title] };
        let object = (api::collection(kind, api_version.version(), Some(&reader.namespace)), name);
        Ok(self.fetch(source, reader, object, Field::at(path)).await?.value())
    }
}
