//! Follows the catalogue's kinds as their CRDs come, change and go.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::Client;
use tokio::sync::watch;

use super::api::{self, Trouble};
use super::follow::{News, Pause, follow};
use super::watched::WatchedKind;
use crate::kubernetes::catalogue::{KIND_LABEL, Kind};
use crate::kubernetes::feed::{Event, Feed};
use crate::kubernetes::liveness::Pulse;
use crate::kubernetes::path::Collection;
use crate::kubernetes::rest::{Object, Part};

/// What is known of a kind's CRD.
#[derive(Clone, Debug, PartialEq)]
pub enum Definition {
    Unknown,
    Absent,
    /// At this resource version.
    Present(String),
    /// CRDs cannot be read, so discovery is polled instead.
    Hidden,
}

/// Tells each kind, by the name of its CRD, what becomes of that CRD.
pub async fn follow_definitions(client: Client, pulse: Arc<Pulse>, kinds: HashMap<String, watch::Sender<Definition>>) {
    let set = |sender: &watch::Sender<Definition>, new: Definition| {
        sender.send_if_modified(|old| std::mem::replace(old, new.clone()) != new);
    };
    let tell = |crd: Object<'_>, exists: bool| {
        let (name, sender) = kinds.get_key_value(&crd.name)?;
        set(sender, if exists { Definition::Present(crd.resource_version) } else { Definition::Absent });
        Some(name)
    };
    let collection = &Collection::of::<CustomResourceDefinition>();
    let mut listed = HashSet::new();
    let mut pause = Pause::new();
    loop {
        let feed = Feed { client: &client, collection, labels: None, part: Part::Metadata, pulse: &pulse };
        follow(&collection.kind, feed, |news| match news {
            News::Event(Event::ListBegun) => listed.clear(),
            News::Event(Event::Present(crd)) => listed.extend(tell(crd, true)),
            News::Event(Event::Deleted(crd)) => _ = tell(crd, false),
            News::Listed => {
                let absent = kinds.iter().filter(|(name, _)| !listed.contains(name));
                absent.for_each(|(_, sender)| set(sender, Definition::Absent));
            }
            News::Trouble(Trouble::Failing(_)) => {}
            News::Trouble(_) => kinds.values().for_each(|sender| set(sender, Definition::Hidden)),
        })
        .await;
        kinds.values().for_each(|sender| set(sender, Definition::Hidden));
        pause.take().await;
    }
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
            loop {
                source.pulse.beat();
                tokio::time::sleep(source.pulse.watch_time()).await;
            }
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
            Ok(version) => {
                source.shelf.lock().expect_list();
                let collection = &api::collection(kind, &version, source.namespace.as_deref());
                let (client, labels) = (&source.client, kind.is_config_map().then_some(KIND_LABEL));
                let feed = Feed { client, collection, labels, part: Part::Whole, pulse: &source.pulse };
                follow(&kind.title, feed, |news| source.take(news, |object| kind.extract(object))).await;
            }
            Err(trouble) => {
                source.pulse.beat();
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
