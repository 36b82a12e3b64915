//! Follows the catalogue's kinds as their CRDs come, change and go.

use std::collections::{HashMap, HashSet};
use std::future::pending;
use std::sync::Arc;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::Client;
use kube::core::ApiResource;
use kube::runtime::watcher::Event;
use tokio::sync::watch;

use super::api::{self, Trouble};
use super::feed::{Feed, Pause};
use super::raw::Raw;
use super::watched::WatchedKind;
use crate::kubernetes::catalogue::{KIND_LABEL, Kind};

/// What is known of a kind's CRD.
#[derive(Clone, Debug, PartialEq)]
pub enum Definition {
    Unknown,
    Absent,
    /// At this resource version.
    Present(Option<String>),
    /// CRDs cannot be read, so discovery is polled instead.
    Hidden,
}

/// Tells each kind, by the name of its CRD, what becomes of that CRD.
pub async fn follow_definitions(client: Client, kinds: HashMap<String, watch::Sender<Definition>>) {
    let set = |sender: &watch::Sender<Definition>, new: Definition| {
        sender.send_if_modified(|old| std::mem::replace(old, new.clone()) != new);
    };
    let tell = |crd: Raw<true>, exists: bool| {
        let (name, sender) = kinds.get_key_value(&crd.metadata.name?)?;
        set(sender, if exists { Definition::Present(crd.metadata.resource_version) } else { Definition::Absent });
        Some(name)
    };
    let api = api::api::<true>(&client, &ApiResource::erase::<CustomResourceDefinition>(&()), None);
    let feed = Feed { title: "CustomResourceDefinition", api, labels: None };
    let mut listed = HashSet::new();
    feed.follow(|event| match event {
        Ok(Event::Init) => listed.clear(),
        Ok(Event::InitApply(crd) | Event::Apply(crd)) => listed.extend(tell(crd, true)),
        Ok(Event::Delete(crd)) => _ = tell(crd, false),
        Ok(Event::InitDone) => {
            let absent = kinds.iter().filter(|(name, _)| !listed.contains(name));
            absent.for_each(|(_, sender)| set(sender, Definition::Absent));
        }
        Err(Trouble::Failing(_)) => {}
        Err(_) => kinds.values().for_each(|sender| set(sender, Definition::Hidden)),
    })
    .await;
}

pub async fn follow_kind(source: Arc<WatchedKind>, kind: Arc<Kind>, mut definition: watch::Receiver<Definition>) {
    loop {
        let known = definition.borrow_and_update().clone();
        let follow = async {
            match known {
                Definition::Unknown => {}
                Definition::Absent => source.update(|shelf| shelf.trouble(Trouble::NotServed)),
                // Boxed, so that a kind that is not installed costs next to nothing.
                Definition::Present(_) | Definition::Hidden => Box::pin(follow_targets(&source, &kind)).await,
            }
            pending().await
        };
        tokio::select! {
            Ok(()) = definition.changed() => {}
            () = follow => {}
        }
    }
}

/// Never ends. Discovery lags a little behind a new CRD, so it is asked again.
pub async fn follow_targets(source: &WatchedKind, kind: &Kind) {
    let mut pause = Pause::new();
    let mut refused = false;
    loop {
        match api::discover(&source.client, kind).await {
            Ok(resource) => {
                source.shelf.lock().expect_list();
                let namespace = source.namespace.as_deref().and_then(|namespace| api::within(kind, namespace));
                let api = api::api::<false>(&source.client, &resource, namespace);
                let feed = Feed { title: &kind.title, api, labels: kind.is_config_map().then_some(KIND_LABEL) };
                feed.follow(|event| source.take(event, |object| kind.extract(&object.decode_or_metadata()))).await;
            }
            Err(trouble) => {
                if let Trouble::Refused(why) = &trouble
                    && !std::mem::replace(&mut refused, true)
                {
                    tracing::warn!("{why}");
                }
                source.update(|shelf| shelf.trouble(trouble));
            }
        }
        pause.take().await;
    }
}
