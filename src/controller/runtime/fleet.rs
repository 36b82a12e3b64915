//! Keeps the cache, the schedule and the rollout turns in step with the NodeGroups that exist.

use std::sync::Arc;
use std::time::{Duration, Instant};

use kube::Client;
use tokio::time::sleep;
use tracing::{info, warn};

use super::cache::{Cache, Seen};
use super::catch_up::{self, CatchUp};
use super::schedule::{Pauses, jittered};
use super::scheduler::Scheduler;
use super::stored::Stored;
use crate::controller::node_group::Context;
use crate::kubernetes::error::{code, describe, within};
use crate::kubernetes::feed::{Event, Feed};
use crate::kubernetes::liveness::Liveness;
use crate::kubernetes::path::Collection;
use crate::kubernetes::rest::{Object, Part};
use crate::kubernetes::sources::Watched;
use crate::ports::objects::Key;

/// After this many failures in a row the watch is given up for a new list, and the pause stops growing.
const FAILURES_BEFORE_LIST: u32 = 4;
/// Failures further apart than this are not in a row.
const CALM: Duration = Duration::from_secs(60);
/// For learning etcd's version at a takeover. Listing a large fleet again takes about as long.
const DEADLINE: Duration = Duration::from_secs(5);

pub struct Fleet {
    pub client: Client,
    pub collection: Collection,
    pub liveness: Arc<Liveness>,
    pub selector: Option<String>,
    pub pauses: Pauses,
    pub cache: Arc<Cache>,
    pub catch_up: CatchUp,
    pub scheduler: Arc<Scheduler>,
    pub sources: Arc<Watched>,
    pub context: Context,
}

/// How far the cache has followed the API server.
pub enum Position {
    /// Nothing is listed.
    Start,
    /// The watch cannot go on, and only an exact list shows what it has missed.
    Lost,
    /// This resource version.
    At(String),
}

impl Fleet {
    /// Watches for ever, and calls `listed` once the cache holds every object. Cancelling it leaves `position` true.
    pub async fn watch(&self, position: &mut Position, listed: impl Fn()) -> std::convert::Infallible {
        let (client, collection, pulse) = (&self.client, &self.collection, &self.liveness.pulse("NodeGroup"));
        let feed = Feed { client, collection, labels: self.selector.as_deref(), part: Part::Whole, pulse };
        let (mut failures, mut failed_at) = (0, None::<Instant>);
        loop {
            let ended = if let Position::At(version) = position {
                listed();
                tokio::select! {
                    ended = self.follow(&feed, version) => ended,
                    () = self.rolls_wait_in_vain() => {
                        *position = Position::Lost;
                        Ok(())
                    }
                }
            } else {
                let is_first = matches!(std::mem::replace(position, Position::Lost), Position::Start);
                self.list(&feed, is_first).await.map(|version| {
                    info!(count = self.cache.all().len(), "listed the NodeGroups");
                    (*position, failures) = (Position::At(version), 0);
                })
            };
            let Err(error) = ended else { continue };
            // The watch's place in history has been compacted away, which is routine.
            let is_compacted = code(&error) == Some(410) && matches!(position, Position::At(_));
            let is_calm = failed_at.replace(Instant::now()).is_none_or(|at| at.elapsed() > CALM);
            if is_compacted {
                *position = Position::Lost;
                if is_calm {
                    continue;
                }
            }
            warn!(error = describe(&error), "cannot watch NodeGroups; trying again");
            failures = if is_calm { 1 } else { FAILURES_BEFORE_LIST.min(failures + 1) };
            if failures == FAILURES_BEFORE_LIST {
                *position = Position::Lost;
            }
            sleep(jittered(self.pauses.backoff(failures), &mut fastrand::Rng::new())).await;
        }
    }

    /// Begins a term as leader with what was watched on standby, if that can be caught up. No pass may be running.
    pub async fn take_over(&self, position: Position) -> Position {
        if let Position::At(version) = &position
            && let Ok(newest) = within(DEADLINE, self.collection.probe(&self.client, self.selector.as_deref()))
                .await
                .inspect_err(|error| warn!(%error, "cannot tell how far behind the watch is; listing again"))
            && catch_up::can_reach(version, &newest)
        {
            self.fall_behind(&newest);
            // Until now the other leader's writes reached only the cache.
            self.scheduler.update(|schedule, _| schedule.clear());
            self.cache.all().iter().for_each(|stored| self.add(stored));
            self.reached(version);
            return position;
        }
        self.clear();
        Position::Start
    }

    /// Gives the resource version to watch from.
    async fn list(&self, feed: &Feed<'_>, is_first: bool) -> kube::Result<String> {
        let version = if is_first { self.list_quickly(feed).await? } else { feed.list(|it| self.take(it)).await? };
        self.cache.unlisted().iter().for_each(|key| self.remove(key));
        if is_first {
            self.reached(&version)
        } else {
            self.caught_up()
        }
        Ok(version)
    }

    /// No pass runs until the first list ends, and etcd takes many times as long over a large one as the server's cache.
    async fn list_quickly(&self, Feed { client, collection, labels, pulse, .. }: &Feed<'_>) -> kube::Result<String> {
        let take = |object: Object<'_>| self.take(Event::Present(object));
        self.cache.begin_list();
        let (mut version, has_more) = collection.first_page(client, *labels, take).await?;
        if has_more {
            self.fall_behind(&version);
            self.cache.begin_list();
            version = collection.list_cached(client, *labels, take).await?;
        }
        pulse.beat();
        Ok(version)
    }

    async fn follow(&self, feed: &Feed<'_>, version: &mut String) -> kube::Result<()> {
        feed.follow_noting(feed.open(version).await?, version, |event| self.take(event), |at| self.reached(at)).await
    }

    fn fall_behind(&self, newest: &str) {
        self.catch_up.begin(newest);
        self.context.observer.turns.suspend();
    }

    fn reached(&self, version: &str) {
        if self.catch_up.ends_at(version) {
            self.caught_up();
        }
    }

    fn caught_up(&self) {
        self.catch_up.end();
        self.context.observer.turns.resume().iter().for_each(|key| self.scheduler.wake(key));
    }

    /// Returns if a roll waits for the watch to catch up and no event comes, as when its status had nothing new to say.
    async fn rolls_wait_in_vain(&self) {
        while self.catch_up.is_behind() {
            let waited = self.context.observer.turns.has_deferred();
            sleep(self.pauses.soon()).await;
            if waited && self.catch_up.is_behind() {
                return;
            }
        }
        std::future::pending().await
    }

    fn take(&self, event: Event<'_>) {
        match event {
            Event::ListBegun => self.cache.begin_list(),
            Event::Present(object) => self.take_in(Arc::new(object.into())),
            Event::Deleted(object) => self.remove(&Arc::new(Key { namespace: object.namespace, name: object.name })),
        }
    }

    /// Forgets every object. No pass may be running.
    pub fn clear(&self) {
        self.scheduler.update(|schedule, _| schedule.clear());
        self.cache.all().iter().for_each(|stored| self.remove(&stored.key));
        self.caught_up();
    }

    /// Counts the turn that the newest known version of the object shows.
    pub fn record_turn(&self, key: &Key) {
        self.set_turn(key, self.cache.get(key).as_deref());
    }

    fn set_turn(&self, key: &Key, stored: Option<&Stored>) {
        let turn = stored.and_then(|stored| stored.rollout.as_deref());
        self.context.observer.turns.set(key, turn.map(|(identity, rollout)| (identity, rollout)));
    }

    /// Drops what passes have left behind for an object.
    pub fn forget(&self, key: &Key) {
        self.context.observer.turns.forget(key);
        self.sources.forget(key);
    }

    fn take_in(&self, stored: Arc<Stored>) {
        let is_newer = || self.cache.get(&stored.key).is_some_and(|known| known.is_older_than(&stored));
        let is_late = self.catch_up.is_behind() && is_newer();
        match self.cache.watched(stored.clone()) {
            Seen::New => self.add(&stored),
            Seen::Recreated => {
                self.forget(&stored.key);
                self.scheduler.update(|schedule, _| schedule.remove(&stored.key));
                self.add(&stored);
            }
            _ if is_late => {
                self.record_turn(&stored.key);
                self.scheduler.wake(&stored.key);
            }
            Seen::Changed => self.scheduler.wake(&stored.key),
            Seen::NothingToDo => {}
        }
    }

    fn add(&self, stored: &Stored) {
        self.set_turn(&stored.key, Some(stored));
        self.scheduler.update(|schedule, now| schedule.add(&stored.key, stored.lane.clone(), stored.start, now));
    }

    fn remove(&self, key: &Arc<Key>) {
        self.cache.remove(key);
        self.scheduler.update(|schedule, _| schedule.remove(key));
        self.forget(key);
    }
}
