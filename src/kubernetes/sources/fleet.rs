//! Freezes and RolloutPlans: watched whole, since there are few, and read afresh before a node is taken away.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use kube::{Client, Resource};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::api::{self, Trouble};
use super::follow::{News, keep_following};
use crate::api::{Freeze, RolloutPlan};
use crate::kubernetes::feed::Event;
use crate::kubernetes::json::Json;
use crate::kubernetes::liveness::Liveness;
use crate::kubernetes::path::Collection;
use crate::kubernetes::rest::Part;
use crate::model::freeze::Period;
use crate::ports::fleet::{FleetObjects, Freshness};
use crate::ports::objects::Unreadable;

pub type Decoded<T> = Result<Arc<T>, Unreadable>;

pub enum Changed {
    Freezes,
    /// As it was and as it is.
    Plan(String, [Option<Arc<RolloutPlan>>; 2]),
}

struct Shelf<T> {
    objects: BTreeMap<String, Decoded<T>>,
    /// What the list that is under way has not shown yet.
    unlisted: Vec<String>,
    trouble: Option<Unreadable>,
}

/// An object's name, and the object before and after.
type Edit<T> = (String, [Option<Arc<T>>; 2]);

impl<T: Resource<DynamicType = ()> + DeserializeOwned> Shelf<T> {
    fn new() -> Mutex<Self> {
        let trouble = Some(Unreadable(format!("{} has not been listed yet", T::kind(&()))));
        Mutex::new(Self { objects: BTreeMap::new(), unlisted: Vec::new(), trouble })
    }

    fn take(&mut self, news: News<'_>) -> Vec<Edit<T>> {
        match news {
            News::Event(Event::ListBegun) => self.unlisted = self.objects.keys().cloned().collect(),
            News::Event(Event::Present(object)) => {
                self.unlisted.retain(|name| *name != object.name);
                return vec![self.set(object.name, Some(decode(object.whole)))];
            }
            News::Event(Event::Deleted(object)) => return vec![self.set(object.name, None)],
            News::Listed => {
                self.trouble = None;
                return std::mem::take(&mut self.unlisted).into_iter().map(|name| self.set(name, None)).collect();
            }
            News::Trouble(trouble) => self.trouble = Some(unreadable::<T>(trouble)),
        }
        Vec::new()
    }

    fn set(&mut self, name: String, object: Option<Decoded<T>>) -> Edit<T> {
        let before = match object.clone() {
            Some(object) => self.objects.insert(name.clone(), object),
            None => self.objects.remove(&name),
        };
        (name, [before, object].map(|object| object?.ok()))
    }

    fn readable(&self) -> Result<&BTreeMap<String, Decoded<T>>, Unreadable> {
        self.trouble.clone().map_or(Ok(&self.objects), Err)
    }
}

fn unreadable<T: Resource<DynamicType = ()>>(trouble: Trouble) -> Unreadable {
    match trouble {
        Trouble::Refused(why) | Trouble::Failing(why) => why,
        Trouble::NotServed => Unreadable(format!("the {} CRD is not installed", T::kind(&()))),
    }
}

/// A status that cannot be read counts as lost.
pub fn decode<T: Resource<DynamicType = ()> + DeserializeOwned>(object: Json<'_>) -> Decoded<T> {
    let [metadata, spec, status] = object.members(["metadata", "spec", "status"]);
    let kept = metadata.only(|key| key != "managedFields");
    let with =
        |status: Json<'_>| serde_json::from_str(&format!(r#"{{"metadata":{kept},"spec":{spec},"status":{status}}}"#));
    with(status).or_else(|_| with(Json::default())).map(Arc::new).map_err(|error| {
        let name = metadata.get("name").text().unwrap_or_default();
        Unreadable(format!("the {} {name} cannot be read: {error}", T::kind(&())))
    })
}

/// All objects of the kind, as the API server has them now.
pub async fn list<T: Resource<DynamicType = ()> + DeserializeOwned>(
    client: &Client,
) -> Result<BTreeMap<String, Decoded<T>>, Unreadable> {
    let (collection, mut found) = (Collection::of::<T>(), BTreeMap::new());
    let listing = collection.list(client, None, Part::Whole, |it| _ = found.insert(it.name, decode(it.whole)));
    api::ask(&collection.kind, listing).await.map_err(unreadable::<T>)?;
    Ok(found)
}

struct Shelves {
    freezes: Mutex<Shelf<Freeze>>,
    /// Deleted Freezes, each with an end a poll interval later, so that renaming one leaves no gap.
    lingering: Mutex<Vec<Arc<Freeze>>>,
    plans: Mutex<Shelf<RolloutPlan>>,
    /// Whether the watch of each kind has listed or failed. It is sent again at every change.
    started: watch::Sender<[bool; 2]>,
}

impl Shelves {
    fn linger(&self, deleted: &Freeze, time: Duration) {
        let (now, mut freeze, mut lingering) = (Timestamp::now(), deleted.clone(), self.lingering.lock());
        let end = [Period::of(&freeze.spec).until, now.checked_add(time).ok()].into_iter().flatten().min();
        // A start that lies ahead, or cannot be read, must not outlast the object.
        freeze.spec.from = Period::of(&freeze.spec).from.map(|from| from.to_string());
        freeze.spec.until = Some(end.unwrap_or(now).to_string());
        lingering.retain(|earlier| Period::of(&earlier.spec).until > Some(now));
        lingering.push(Arc::new(freeze));
    }

    fn changed(&self, kind: usize, has_started: bool) {
        self.started.send_modify(|started| started[kind] |= has_started);
    }
}

pub struct WatchedFleet {
    client: Client,
    shelves: Arc<Shelves>,
    /// Dropping it ends the watches.
    _tasks: JoinSet<()>,
}

impl WatchedFleet {
    pub fn start(
        client: Client,
        liveness: &Liveness,
        poll_interval: Duration,
        tell: impl Fn(Changed) + Clone + Send + 'static,
    ) -> Arc<Self> {
        let (freezes, plans, started) = (Shelf::new(), Shelf::new(), watch::Sender::default());
        let shelves = Arc::new(Shelves { freezes, plans, lingering: Mutex::default(), started });
        let mut tasks = JoinSet::new();

        let (own, tell_of_freezes) = (shelves.clone(), tell.clone());
        let take = move |news: News<'_>| {
            let (is_listed, has_started) = (matches!(news, News::Listed), !matches!(news, News::Event(_)));
            let edits = own.freezes.lock().take(news);
            for (_, [before, after]) in &edits {
                before.iter().filter(|_| after.is_none()).for_each(|deleted| own.linger(deleted, poll_interval));
            }
            let spec = |freeze: &Option<Arc<Freeze>>| freeze.as_ref().map(|freeze| freeze.spec.clone());
            if is_listed || edits.iter().any(|(_, [before, after])| spec(before) != spec(after)) {
                tell_of_freezes(Changed::Freezes);
            }
            own.changed(0, has_started);
        };
        tasks.spawn(keep_following(client.clone(), Collection::of::<Freeze>(), None, liveness.pulse("Freeze"), take));

        let own = shelves.clone();
        let take = move |news: News<'_>| {
            let has_started = !matches!(news, News::Event(_));
            let edits = own.plans.lock().take(news);
            edits.into_iter().for_each(|(name, versions)| tell(Changed::Plan(name, versions)));
            own.changed(1, has_started);
        };
        let pulse = liveness.pulse("RolloutPlan");
        tasks.spawn(keep_following(client.clone(), Collection::of::<RolloutPlan>(), None, pulse, take));
        Arc::new(Self { client, shelves, _tasks: tasks })
    }

    /// Waits until both kinds are listed or have failed.
    pub async fn ready(&self) {
        _ = self.changes().wait_for(|started| *started == [true; 2]).await;
    }

    pub fn changes(&self) -> watch::Receiver<[bool; 2]> {
        self.shelves.started.subscribe()
    }

    pub fn stored_freezes(&self) -> Vec<Arc<Freeze>> {
        self.shelves.freezes.lock().objects.values().flatten().cloned().collect()
    }

    pub fn stored_plans(&self) -> Vec<Arc<RolloutPlan>> {
        self.shelves.plans.lock().objects.values().flatten().cloned().collect()
    }
}

#[async_trait]
impl FleetObjects for WatchedFleet {
    async fn freezes(&self, freshness: Freshness) -> Result<Vec<Arc<Freeze>>, Unreadable> {
        let mut all = match freshness {
            Freshness::Cached => Vec::new(),
            Freshness::Live => list(&self.client).await?.into_values().collect(),
        };
        // One that the watch still shows counts too: it has yet to linger.
        all.extend(self.shelves.freezes.lock().readable()?.values().cloned());
        all.extend(self.shelves.lingering.lock().iter().cloned().map(Ok));
        all.into_iter().collect()
    }

    async fn plan(&self, name: &str, freshness: Freshness) -> Result<Option<Arc<RolloutPlan>>, Unreadable> {
        match freshness {
            Freshness::Cached => self.shelves.plans.lock().readable()?.get(name).cloned().transpose(),
            Freshness::Live => {
                let take = |plan: Json<'_>| (!plan.is_null()).then(|| decode(plan));
                api::get(&self.client, &Collection::of::<RolloutPlan>(), name, take).await?.transpose()
            }
        }
    }
}
