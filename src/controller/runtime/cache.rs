//! The NodeGroups that are watched. Each is kept as compressed JSON and decoded for a pass, which takes a fraction of the
//! memory of the decoded form and lets an object that does not decode be kept like any other.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;

use super::stored::Stored;
use crate::ports::objects::Key;
use crate::quota::{Quota, Share};

/// An object's text is always kept up to this size.
const FREE_BYTES: usize = 8 * 1024;
/// For what lies beyond that. An object that does not fit is read again at each pass.
const BYTES_PER_NAMESPACE: u32 = 8 << 20;

pub struct Cache(Mutex<Inner>);

impl Default for Cache {
    fn default() -> Self {
        let room = Quota::new(BYTES_PER_NAMESPACE);
        Self(Mutex::new(Inner { room, entries: HashMap::new(), awaited: Awaited::default(), list: 0 }))
    }
}

struct Inner {
    room: Quota,
    entries: HashMap<Arc<Key>, Entry>,
    awaited: Awaited,
    /// Counts the lists that have begun.
    list: u64,
}

struct Entry {
    stored: Arc<Stored>,
    seen_in_list: u64,
    /// The list during or after which we last wrote the object.
    written_in_list: Option<u64>,
    share: Option<Share>,
}

/// The objects whose group is to be replaced by one of another name, by that name.
#[derive(Default)]
struct Awaited(BTreeSet<(Box<str>, Arc<Key>)>);

impl Awaited {
    fn add(&mut self, stored: &Stored) {
        self.0.extend(stored.awaited_name.clone().map(|name| (name, stored.key.clone())));
    }

    fn remove(&mut self, stored: &Stored) {
        if let Some(name) = stored.awaited_name.clone() {
            self.0.remove(&(name, stored.key.clone()));
        }
    }
}

impl Entry {
    fn keep(&mut self, stored: Arc<Stored>, room: &Quota, awaited: &mut Awaited) {
        awaited.remove(&self.stored);
        awaited.add(&stored);
        self.share = None;
        let beyond = stored.kept().saturating_sub(FREE_BYTES);
        if beyond > 0 {
            self.share = room.try_take(&stored.key.namespace, beyond);
        }
        self.stored = if beyond > 0 && self.share.is_none() { Arc::new(stored.without_text()) } else { stored };
    }
}

/// What a version from the watch means for its object.
#[derive(Debug, PartialEq, Eq)]
pub enum Seen {
    New,
    /// The name now belongs to another object.
    Recreated,
    Changed,
    NothingToDo,
}

impl Cache {
    pub fn get(&self, key: &Key) -> Option<Arc<Stored>> {
        self.0.lock().entries.get(key).map(|entry| entry.stored.clone())
    }

    pub fn all(&self) -> Vec<Arc<Stored>> {
        self.0.lock().entries.values().map(|entry| entry.stored.clone()).collect()
    }

    /// The objects of the namespace whose group is to be replaced by one of this name.
    pub fn awaiting(&self, namespace: &str, group: &str) -> Vec<String> {
        let inner = self.0.lock();
        let first = (group.into(), Arc::new(Key { namespace: namespace.into(), name: String::new() }));
        let found =
            inner.awaited.0.range(first..).take_while(|(name, key)| **name == *group && key.namespace == namespace);
        found.map(|(_, key)| key.name.clone()).collect()
    }

    pub fn begin_list(&self) {
        self.0.lock().list += 1;
    }

    /// The objects that the list just ended did not hold.
    pub fn unlisted(&self) -> Vec<Arc<Key>> {
        let inner = self.0.lock();
        inner.entries.iter().filter(|(_, entry)| entry.seen_in_list < inner.list).map(|(key, _)| key.clone()).collect()
    }

    pub fn watched(&self, stored: Arc<Stored>) -> Seen {
        let Inner { room, entries, awaited, list } = &mut *self.0.lock();
        let list = *list;
        let seen = match entries.get_mut(&stored.key) {
            None => Seen::New,
            Some(entry) if entry.stored.uid != stored.uid => {
                awaited.remove(&entry.stored);
                Seen::Recreated
            }
            Some(entry) => {
                entry.seen_in_list = list;
                // A list that began after our write is believed whatever its versions: etcd may have been restored.
                if entry.written_in_list == Some(list) && stored.is_older_than(&entry.stored) {
                    return Seen::NothingToDo;
                }
                let needs_pass = stored.needs_pass_after(&entry.stored);
                entry.keep(stored, room, awaited);
                return if needs_pass { Seen::Changed } else { Seen::NothingToDo };
            }
        };
        let entry = Entry { stored: stored.clone(), seen_in_list: list, written_in_list: None, share: None };
        entries.entry(stored.key.clone()).insert_entry(entry).get_mut().keep(stored, room, awaited);
        seen
    }

    /// Takes in the reply to a write of ours, which may be ahead of the watch or behind it.
    pub fn written(&self, stored: Arc<Stored>) {
        let Inner { room, entries, awaited, list } = &mut *self.0.lock();
        let list = *list;
        if let Some(entry) = entries.get_mut(&stored.key)
            && entry.stored.uid == stored.uid
            && !stored.is_older_than(&entry.stored)
        {
            entry.keep(stored, room, awaited);
            entry.written_in_list = Some(list);
        }
    }

    pub fn remove(&self, key: &Key) {
        let Inner { entries, awaited, .. } = &mut *self.0.lock();
        if let Some(entry) = entries.remove(key) {
            awaited.remove(&entry.stored);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::api::FINALIZER;
    use crate::kubernetes::json::Json;
    use crate::kubernetes::rest::Object;

    fn version(resource_version: u32, edit: impl FnOnce(&mut Value)) -> Arc<Stored> {
        let mut object = json!({
            "metadata": {"name": "a", "namespace": "n", "uid": "1", "generation": 1, "finalizers": [FINALIZER]},
            "spec": {"forProvider": {}},
            "status": {"conditions": [{"type": "Synced", "status": "True", "reason": "InSync"}]},
        });
        object["metadata"]["resourceVersion"] = resource_version.to_string().into();
        edit(&mut object);
        Arc::new(Object::from(Json::from(&*serde_json::value::to_raw_value(&object).unwrap())).into())
    }

    fn holding(stored: Arc<Stored>) -> Cache {
        let cache = Cache::default();
        cache.begin_list();
        assert_eq!(cache.watched(stored), Seen::New);
        cache
    }

    #[test]
    fn only_what_a_pass_acts_on_starts_one() {
        let owner = json!([{"apiVersion": "v1", "kind": "X", "name": "x", "uid": "2"}]);
        let last_applied = json!({"kubectl.kubernetes.io/last-applied-configuration": "{}"});
        for (part, field, value, expected) in [
            ("metadata", "generation", json!(2), Seen::Changed),
            ("metadata", "annotations", json!({"paddock.dev/paused": "true"}), Seen::Changed),
            ("metadata", "finalizers", json!([]), Seen::Changed),
            ("metadata", "deletionTimestamp", json!("2026-01-01T00:00:00Z"), Seen::Changed),
            ("metadata", "ownerReferences", owner, Seen::Changed),
            ("status", "conditions", Value::Null, Seen::Changed),
            ("metadata", "uid", json!("3"), Seen::Recreated),
            ("metadata", "labels", json!({"a": "b"}), Seen::Changed),
            ("metadata", "annotations", last_applied, Seen::NothingToDo),
            ("status", "externalName", json!("c:a"), Seen::NothingToDo),
        ] {
            let cache = holding(version(1, |_| {}));
            assert_eq!(cache.watched(version(2, |object| object[part][field] = value)), expected, "{field}");
        }
    }

    #[test]
    fn adding_our_finalizer_starts_no_pass() {
        let cache = holding(version(1, |object| object["metadata"]["finalizers"] = Value::Null));
        assert_eq!(cache.watched(version(2, |_| {})), Seen::NothingToDo);
    }

    #[test]
    fn neither_a_late_watch_nor_a_late_reply_takes_the_cache_back() {
        let cache = holding(version(8, |_| {}));
        let ours = version(10, |_| {});
        cache.written(ours.clone());
        cache.watched(version(9, |_| {}));
        assert!(Arc::ptr_eq(&cache.all()[0], &ours));

        let theirs = version(12, |_| {});
        cache.watched(theirs.clone());
        cache.written(version(11, |_| {}));
        assert!(Arc::ptr_eq(&cache.all()[0], &theirs));
    }

    #[test]
    fn a_namespace_fills_only_its_own_room_and_a_small_object_needs_none() {
        let cache = Cache::default();
        let is_kept = |namespace: &str, name: usize, bytes: usize| {
            let stored = version(1, |object| {
                object["metadata"]["namespace"] = namespace.into();
                object["metadata"]["name"] = name.to_string().into();
                object["metadata"]["annotations"] = json!({"note": "x".repeat(bytes)});
            });
            cache.watched(stored.clone());
            cache.get(&stored.key).unwrap().kept() > 0
        };
        assert_eq!((0..50).filter(|name| is_kept("full", *name, 250_000)).count(), 34);
        assert!(is_kept("full", 50, 7000) && is_kept("other", 0, 250_000));
        assert!(is_kept("full", 0, 0) && is_kept("full", 49, 250_000));
    }

    #[test]
    fn a_name_is_awaited_in_one_namespace_for_as_long_as_a_status_says_so() {
        let awaits = |number, name: &str| version(number, |it| it["status"]["memory"] = json!({"awaitedName": name}));
        let cache = holding(awaits(1, "next"));
        assert_eq!(cache.awaiting("n", "next"), ["a"]);
        assert!(
            [("m", "next"), ("o", "next"), ("n", "nex")].iter().all(|(at, name)| cache.awaiting(at, name).is_empty())
        );

        cache.written(awaits(2, "other"));
        assert_eq!([cache.awaiting("n", "next").len(), cache.awaiting("n", "other").len()], [0, 1]);
        cache.watched(version(3, |object| object["metadata"]["uid"] = "2".into()));
        assert!(cache.awaiting("n", "other").is_empty());

        cache.watched(awaits(4, "last"));
        cache.remove(&cache.all()[0].key);
        assert!(cache.awaiting("n", "last").is_empty());
    }

    #[test]
    fn a_new_list_is_believed() {
        let cache = holding(version(8, |_| {}));
        cache.written(version(10, |_| {}));
        cache.begin_list();
        assert_eq!(cache.unlisted().len(), 1);

        let restored = version(3, |_| {});
        cache.watched(restored.clone());
        assert!(Arc::ptr_eq(&cache.all()[0], &restored));
        assert!(cache.unlisted().is_empty());
    }
}
