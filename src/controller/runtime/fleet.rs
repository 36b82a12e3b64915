//! Keeps the cache, the schedule and the rollout turns in step with the NodeGroups that exist.

use std::sync::Arc;
use std::time::{Duration, Instant};

use kube::Client;
use serde::Deserialize;
use tracing::{info, warn};

use super::cache::{Cache, Seen};
use super::schedule::{Pauses, jittered};
use super::scheduler::Scheduler;
use super::stored::{self, Stored};
use crate::api::NodeGroupStatus;
use crate::controller::node_group::Context;
use crate::kubernetes::error::{code, describe};
use crate::kubernetes::feed::{Event, Feed};
use crate::kubernetes::liveness::Liveness;
use crate::kubernetes::path::Collection;
use crate::kubernetes::rest::Part;
use crate::kubernetes::sources::Watched;
use crate::ports::objects::Key;

/// After this many failures in a row the watch is given up for a new list, and the pause stops growing.
const FAILURES_BEFORE_LIST: u32 = 4;
/// Failures further apart than this are not in a row.
const CALM: Duration = Duration::from_secs(60);

pub struct Fleet {
    pub client: Client,
    pub collection: Collection,
    pub liveness: Arc<Liveness>,
    pub selector: Option<String>,
    pub pauses: Pauses,
    pub cache: Arc<Cache>,
    pub scheduler: Arc<Scheduler>,
    pub sources: Arc<Watched>,
    pub context: Context,
}

impl Fleet {
    /// Watches for ever, and calls `listed` whenever a list is complete.
    pub async fn watch(&self, listed: impl Fn()) -> std::convert::Infallible {
        let (client, collection, pulse) = (&self.client, &self.collection, &self.liveness.pulse("NodeGroup"));
        let feed = Feed { client, collection, labels: self.selector.as_deref(), part: Part::Whole, pulse };
        let mut version = None;
        let (mut failures, mut failed_at) = (0, Instant::now());
        loop {
            let ended = match &mut version {
                None => feed.list(|event| self.take(event)).await.map(|at| {
                    self.cache.unlisted().iter().for_each(|key| self.remove(key));
                    info!(count = self.cache.all().len(), "listed the NodeGroups");
                    (version, failures) = (Some(at), 0);
                    listed();
                }),
                Some(at) => async { feed.follow(feed.open(at).await?, at, |event| self.take(event)).await }.await,
            };
            let Err(error) = ended else { continue };
            // The watch's place in history has been compacted away, which is routine.
            if code(&error) == Some(410) && version.take().is_some() && failed_at.elapsed() > CALM {
                failed_at = Instant::now();
                continue;
            }
            warn!(error = describe(&error), "cannot watch NodeGroups; trying again");
            failures = if failed_at.elapsed() > CALM { 1 } else { FAILURES_BEFORE_LIST.min(failures + 1) };
            failed_at = Instant::now();
            if failures == FAILURES_BEFORE_LIST {
                version = None;
            }
            tokio::time::sleep(jittered(self.pauses.backoff(failures), &mut fastrand::Rng::new())).await;
        }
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
    }

    /// Drops what passes have left behind for an object.
    pub fn forget(&self, key: &Key) {
        self.context.observer.turns.forget(key);
        self.sources.forget(key);
    }

    fn take_in(&self, stored: Arc<Stored>) {
        match self.cache.watched(stored.clone()) {
            Seen::New => self.add(&stored),
            Seen::Recreated => {
                self.forget(&stored.key);
                self.scheduler.update(|schedule, _| schedule.remove(&stored.key));
                self.add(&stored);
            }
            Seen::Changed => self.scheduler.wake(&stored.key),
            Seen::NothingToDo => {}
        }
    }

    fn add(&self, stored: &Stored) {
        let object = stored.value();
        if let Ok(status) = NodeGroupStatus::deserialize(&object["status"]) {
            self.context.observer.turns.record(&stored.key, &status);
        }
        self.scheduler.update(|schedule, now| schedule.add(&stored.key, stored::lane(&object), stored.start, now));
    }

    fn remove(&self, key: &Arc<Key>) {
        self.cache.remove(key);
        self.scheduler.update(|schedule, _| schedule.remove(key));
        self.forget(key);
    }
}
