//! `Owners` on the API server.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use kube::Client;
use tokio::sync::Mutex;

use super::error::within;
use super::path::Collection;
use super::rest::{Object, Part};
use crate::api::NodeGroup;
use crate::model::checks::limits;
use crate::model::sibling::Sibling;
use crate::ports::fleet::Freshness;
use crate::ports::objects::Key;
use crate::ports::owners::Owners;
use crate::ports::store::Error;

const DEADLINE: Duration = Duration::from_secs(20);
/// For every object of a namespace, whole.
const LIST_DEADLINE: Duration = Duration::from_secs(120);
const OLDEST: Duration = Duration::from_secs(5);

/// When it began, and what it found.
type List = Option<(Instant, Arc<[Sibling]>)>;

/// `Owners::awaiting`, from whatever the caller holds in memory.
pub type Awaiting = Box<dyn Fn(&str, &str) -> Vec<String> + Send + Sync>;

pub struct StoredOwners {
    awaiting: Awaiting,
    client: Client,
    oldest: Duration,
    /// By namespace. Passes share them, or deleting a thousand objects would list a thousand objects a thousand times.
    lists: parking_lot::Mutex<HashMap<String, Arc<Mutex<List>>>>,
}

impl StoredOwners {
    pub fn new(client: Client, poll_interval: Duration, awaiting: Awaiting) -> Self {
        Self { awaiting, client, oldest: poll_interval.min(OLDEST), lists: parking_lot::Mutex::default() }
    }

    fn list_of(&self, namespace: &str) -> Arc<Mutex<List>> {
        let mut lists = self.lists.lock();
        let is_recent = |list: &List| list.as_ref().is_some_and(|(began, _)| began.elapsed() < self.oldest);
        lists.retain(|_, list| Arc::strong_count(list) > 1 || list.try_lock().is_ok_and(|list| is_recent(&list)));
        lists.entry(namespace.into()).or_default().clone()
    }
}

fn node_groups(namespace: &str) -> Collection {
    Collection::of::<NodeGroup>().within(Some(namespace))
}

fn sibling(object: &Object<'_>) -> Option<Sibling> {
    Sibling::read(&mut serde_json::Deserializer::from_str(object.whole.as_str()))
}

#[async_trait]
impl Owners for StoredOwners {
    async fn names_in(&self, namespace: &str) -> Result<Vec<String>, Error> {
        let (groups, mut names) = (node_groups(namespace), Vec::new());
        within(DEADLINE, groups.list(&self.client, None, Part::Metadata, |object| names.push(object.name))).await?;
        Ok(names)
    }

    async fn siblings_in(&self, namespace: &str, freshness: Freshness) -> Result<Arc<[Sibling]>, Error> {
        let (asked, list) = (Instant::now(), self.list_of(namespace));
        let mut list = list.lock().await;
        // A list that began after the question is as good as a list of its own.
        let slack = if freshness == Freshness::Live { Duration::ZERO } else { self.oldest };
        if let Some((_, found)) = list.as_ref().filter(|(began, _)| *began + slack >= asked) {
            return Ok(found.clone());
        }
        let (began, groups, mut found) = (Instant::now(), node_groups(namespace), Vec::new());
        within(LIST_DEADLINE, groups.list(&self.client, None, Part::Whole, |it| found.extend(sibling(&it)))).await?;
        Ok(list.insert((began, found.into())).1.clone())
    }

    fn awaiting(&self, namespace: &str, group: &str) -> Vec<String> {
        (self.awaiting)(namespace, group)
    }

    async fn get(&self, key: &Key) -> Result<Option<NodeGroup>, Error> {
        let decode = |object: Object<'_>| {
            let (spec, status) = (object.spec, object.status);
            let metadata = object.metadata.only(|key| key != "managedFields");
            if let Some((part, cause)) =
                limits::excess(|part| if part == "spec" { spec.size() } else { metadata.len() })
            {
                return Err(format!("{part}: {cause}"));
            }
            let text = format!(r#"{{"metadata":{metadata},"spec":{spec},"status":{status}}}"#);
            serde_json::from_str(&text).map_err(|error| error.to_string())
        };
        let found =
            within(DEADLINE, node_groups(&key.namespace).get(&self.client, &key.name, Part::Whole, decode)).await?;
        found.transpose().map_err(Error::Unavailable)
    }
}
