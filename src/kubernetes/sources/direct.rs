//! The source of `paddock plan`: objects given in files, over plain reads of a cluster where there is one.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use async_trait::async_trait;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::Client;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use tokio::sync::Mutex;

use super::api::{self, Trouble};
use super::field::{Field, Picked};
use crate::api::{ProviderConfig, ProviderConfigSpec};
use crate::kubernetes::catalogue::{Catalogue, KIND_LABEL, Kind, Scope};
use crate::kubernetes::json::Json;
use crate::kubernetes::path::Collection;
use crate::kubernetes::rest::{Object, Part};
use crate::ports::objects::{ApiVersion, FieldValue, Found, Key, Objects, Query, Target, TargetKind, Unreadable};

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

    async fn get(&self, collection: &Collection, name: &str, field: &Field) -> Result<Picked, Unreadable> {
        let given = self.given_of(&collection.group, &collection.kind);
        let given = given.and_then(|all| pick(all.get(name)?, collection.namespace.as_deref()));
        let take = |live: Json<'_>| match given {
            Some(given) => field.pick(Json::from(&*applied(live, given))),
            None => field.pick(live),
        };
        let Some(client) = &self.client else { return Ok(take(Json::default())) };
        match api::get(client, collection, name, take).await {
            Err(_) if given.is_some() => Ok(take(Json::default())),
            live => live,
        }
    }

    async fn list(&self, kind: &Kind, namespace: Option<&str>) -> Result<Listed, Trouble> {
        let given = self.given_of(&kind.group, &kind.kind);
        let extract = |live: Json<'_>, given: Option<&Value>| {
            let applied = given.map(|given| applied(live, given));
            kind.extract(applied.as_deref().map_or(live, Json::from)).map(|(kind, target)| (kind, Arc::new(target)))
        };
        let mut listed = Listed::new();
        let live = self.each_live(kind, namespace, |object| {
            let given = given.and_then(|all| pick(all.get(&object.name)?, namespace));
            listed.insert(object.name, extract(object.whole, given));
        });
        match live.await {
            Err(Trouble::NotServed) if given.is_some() => {}
            live => live?,
        }
        for (name, objects) in given.into_iter().flatten() {
            listed.entry(name.clone()).or_insert_with(|| extract(Json::default(), pick(objects, namespace)));
        }
        Ok(listed)
    }

    async fn each_live(
        &self,
        kind: &Kind,
        namespace: Option<&str>,
        take: impl FnMut(Object<'_>),
    ) -> Result<(), Trouble> {
        let client = self.client.as_ref().ok_or(Trouble::NotServed)?;
        let collection = api::collection(kind, &api::discover(client, kind).await?, namespace);
        let listed = collection.list(client, kind.is_config_map().then_some(KIND_LABEL), Part::Whole, take).await;
        listed.map(drop).map_err(|error| Trouble::of(&kind.title, &error))
    }
}

/// Of several objects with one name, the last that is in the namespace.
fn pick<'a>(objects: &'a [Value], namespace: Option<&str>) -> Option<&'a Value> {
    objects.iter().rfind(|object| {
        object["metadata"]["namespace"].as_str().zip(namespace).is_none_or(|(written, wanted)| written == wanted)
    })
}

/// The given object, with what controllers have put on the live one.
fn applied(live: Json<'_>, given: &Value) -> Box<RawValue> {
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
    if !live.is_null() {
        let [metadata, status] = live.members(["metadata", "status"]);
        let metadata = serde_json::from_str::<Value>(&metadata.only(|key| key != "managedFields")).ok();
        fill(&mut object, &serde_json::json!({"metadata": metadata, "status": status.decode::<Value>().ok()}));
    }
    to_raw_value(&object).unwrap_or_default()
}

#[async_trait]
impl Objects for Direct {
    async fn provider_config(&self, _: &Key, name: &str) -> Result<Option<ProviderConfigSpec>, Unreadable> {
        self.get(&Collection::of::<ProviderConfig>(), name, &Field::spec()).await?.provider_config(name)
    }

    async fn targets(&self, reader: &Key, query: &Query) -> Result<Found, Unreadable> {
        let mut found = Found::default();
        let mut lists = self.lists.lock().await;
        for kind in self.catalogue.kinds().iter().filter(|kind| kind.serves(query)) {
            let namespace = Some(reader.namespace.as_str()).filter(|_| kind.scope == Scope::Namespaced);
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

    async fn config_map_value(&self, reader: &Key, name: &str, key: &str) -> Result<Option<FieldValue>, Unreadable> {
        let maps = Collection::of::<ConfigMap>().within(Some(&reader.namespace));
        Ok(self.get(&maps, name, &Field::entry(key)).await?.value())
    }

    async fn object_field(
        &self,
        reader: &Key,
        (api_version, kind, name): (&ApiVersion, &str, &str),
        path: &str,
    ) -> Result<Option<FieldValue>, Unreadable> {
        let kind = super::referenceable(&self.catalogue, api_version, kind)?;
        let collection = api::collection(kind, api_version.version(), Some(&reader.namespace));
        let object = self.get(&collection, name, &Field::at(path)).await.map(|picked| picked.value());
        match (&object, &self.client) {
            (Err(_), Some(client)) if api::discover(client, kind).await == Err(Trouble::NotServed) => Ok(None),
            _ => object,
        }
    }
}
