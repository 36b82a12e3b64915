//! The source of `paddock plan`: objects given in files, over plain reads of a cluster where there is one.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use async_trait::async_trait;
use kube::Client;
use kube::api::ListParams;
use kube::core::ApiResource;
use serde_json::Value;
use tokio::sync::Mutex;

use super::api::{self, PAGE_SIZE, Trouble};
use crate::api::ProviderConfigSpec;
use crate::kubernetes::catalogue::{Catalogue, KIND_LABEL, Kind};
use crate::ports::objects::{Found, Key, Objects, Query, Target, TargetKind, Unreadable};

/// The objects of one kind in one namespace by name, each with what it is as a target.
type Listed = BTreeMap<String, Option<(TargetKind, Arc<Target>)>>;
type Lists = HashMap<(Arc<str>, Option<String>), Result<Listed, Trouble>>;

pub struct Direct {
    client: Option<Client>,
    catalogue: Catalogue,
    /// By group and kind, then by name.
    given: HashMap<(String, String), BTreeMap<String, Vec<Value>>>,
    lists: Mutex<Lists>,
}

impl Direct {
    /// A given object is seen as applying it would leave it: over the cluster's own, whose status it keeps.
    /// One that names no namespace counts as being in the reader's.
    pub fn new(client: Option<Client>, catalogue: Catalogue, objects: impl IntoIterator<Item = Value>) -> Self {
        let mut given: HashMap<_, BTreeMap<_, Vec<_>>> = HashMap::new();
        for object in objects {
            let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
            let group = text(&object["apiVersion"]).split_once('/').map_or("", |(group, _)| group).to_owned();
            let of_kind = given.entry((group, text(&object["kind"]))).or_default();
            of_kind.entry(text(&object["metadata"]["name"])).or_default().push(object);
        }
        Self { client, catalogue, given, lists: Mutex::default() }
    }

    fn given_of(&self, group: &str, kind: &str) -> Option<&BTreeMap<String, Vec<Value>>> {
        self.given.get(&(group.to_owned(), kind.to_owned()))
    }

    async fn get(
        &self,
        resource: &ApiResource,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Option<Arc<Value>>, Unreadable> {
        let given = self.given_of(&resource.group, &resource.kind).and_then(|all| pick(all.get(name)?, namespace));
        let live = match &self.client {
            Some(client) => api::get(client, resource, namespace, name).await,
            None => Ok(None),
        };
        let Some(given) = given else { return live };
        Ok(Some(Arc::new(applied(live.ok().flatten().as_deref(), given))))
    }

    async fn list(&self, kind: &Kind, namespace: Option<&str>) -> Result<Listed, Trouble> {
        let given = self.given_of(&kind.group, &kind.kind);
        let extract = |object: &Value| kind.extract(object).map(|(kind, target)| (kind, Arc::new(target)));
        let mut listed = Listed::new();
        let live = self.each_live(kind, namespace, |name, object| {
            let given = given.and_then(|all| pick(all.get(&name)?, namespace));
            listed
                .insert(name, given.map_or_else(|| extract(&object), |given| extract(&applied(Some(&object), given))));
        });
        match live.await {
            Err(Trouble::NotServed) if given.is_some() => {}
            live => live?,
        }
        for (name, objects) in given.into_iter().flatten() {
            listed.entry(name.clone()).or_insert_with(|| pick(objects, namespace).and_then(extract));
        }
        Ok(listed)
    }

    async fn each_live(
        &self,
        kind: &Kind,
        namespace: Option<&str>,
        mut take: impl FnMut(String, Value),
    ) -> Result<(), Trouble> {
        let client = self.client.as_ref().ok_or(Trouble::NotServed)?;
        let api = api::api::<false>(client, &api::discover(client, kind).await?, namespace);
        let mut page = ListParams::default().limit(PAGE_SIZE);
        page.label_selector = kind.is_config_map().then(|| KIND_LABEL.to_owned());
        loop {
            let list = api::ask(&kind.title, api.list(&page)).await?;
            for object in &list.items {
                take(object.metadata.name.clone().unwrap_or_default(), object.decode_or_metadata());
            }
            page.continue_token = list.metadata.continue_.filter(|token| !token.is_empty());
            if page.continue_token.is_none() {
                return Ok(());
            }
        }
    }
}

/// Of several objects with one name, the last that is in the namespace.
fn pick<'a>(objects: &'a [Value], namespace: Option<&str>) -> Option<&'a Value> {
    objects.iter().rfind(|object| {
        object["metadata"]["namespace"].as_str().zip(namespace).is_none_or(|(written, wanted)| written == wanted)
    })
}

/// The given object, with what controllers have put on the live one.
fn applied(live: Option<&Value>, given: &Value) -> Value {
    fn fill(into: &mut Value, from: &Value) {
        match (into, from) {
            (Value::Object(into), Value::Object(from)) => {
                from.iter().for_each(|(key, value)| fill(into.entry(key).or_insert(Value::Null), value));
            }
            (into @ Value::Null, from) => *into = from.clone(),
            _ => {}
        }
    }
    let mut object = given.clone();
    if let Some(live) = live {
        fill(&mut object, &serde_json::json!({"metadata": live["metadata"], "status": live["status"]}));
    }
    object
}

#[async_trait]
impl Objects for Direct {
    async fn provider_config(&self, _: &Key, name: &str) -> Result<Option<ProviderConfigSpec>, Unreadable> {
        let object = self.get(&api::provider_configs(), None, name).await?;
        object.map(|object| super::provider_config_spec(name, &object)).transpose()
    }

    async fn targets(&self, reader: &Key, query: &Query) -> Result<Found, Unreadable> {
        let mut found = Found::default();
        let mut lists = self.lists.lock().await;
        for kind in self.catalogue.kinds().iter().filter(|kind| kind.serves(query)) {
            let namespace = api::within(kind, &reader.namespace);
            let key = (kind.title.clone(), namespace.map(str::to_owned));
            if !lists.contains_key(&key) {
                lists.insert(key.clone(), self.list(kind, namespace).await);
            }
            match &lists[&key] {
                Ok(listed) => {
                    found.searched.push(kind.title.to_string());
                    let matching =
                        listed.values().flatten().filter(|(kind, target)| super::matches(query, *kind, target));
                    found.targets.extend(matching.map(|(_, target)| target.clone()));
                }
                Err(Trouble::NotServed) => {}
                Err(Trouble::Refused(why)) => found.unreadable.push(why.clone()),
                Err(Trouble::Failing(why)) => return Err(why.clone()),
            }
        }
        Ok(found)
    }

    async fn config_map_value(&self, reader: &Key, name: &str, key: &str) -> Result<Option<String>, Unreadable> {
        let object = self.get(&api::config_maps(), Some(&reader.namespace), name).await?;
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
        let object = self.get(&api::resource(kind, api_version), api::within(kind, &reader.namespace), name).await;
        match (&object, &self.client) {
            (Err(_), Some(client)) if api::discover(client, kind).await == Err(Trouble::NotServed) => Ok(None),
            _ => object,
        }
    }
}
