//! Keeps the cache, the schedule and the rollout turns in step with the NodeGroups that exist.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::StreamExt;
use kube::Api;
use kube::runtime::watcher::{self, Event};
use serde::Deserialize;
use tracing::{info, warn};

use super::cache::{Cache, Seen};
use super::schedule::{Pauses, jittered};
use super::scheduler::Scheduler;
use super::stored::{self, Received, Stored};
use crate::api::NodeGroupStatus;
use crate::controller::node_group::Context;
use crate::kubernetes::error::describe;
use crate::kubernetes::sources::Watched;
use crate::ports::objects::Key;

/// A page is held in memory several times over while it is read.
const PAGE_SIZE: u32 = 100;
/// After this many failures in a row the watch is given up for a new list, and the pause stops growing.
const FAILURES_BEFORE_LIST: u32 = 4;
/// Failures further apart than this are not in a row.
const CALM: Duration = Duration::from_secs(60);

pub struct Fleet {
    pub api: Api<Received>,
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
        let config = watcher::Config { label_selector: self.selector.clone(), ..Default::default() };
        let start = || watcher::watcher(self.api.clone(), config.clone().page_size(PAGE_SIZE)).boxed();
        let mut events = start();
        let (mut failures, mut failed_at) = (0, Instant::now());
        loop {
            match events.next().await {
                Some(Ok(Event::Init)) => self.cache.begin_list(),
                Some(Ok(Event::InitApply(object) | Event::Apply(object))) => self.take_in(object.stored),
                Some(Ok(Event::Delete(object))) => self.remove(&object.stored.key),
                Some(Ok(Event::InitDone)) => {
                    self.cache.unlisted().iter().for_each(|key| self.remove(key));
                    info!(count = self.cache.all().len(), "listed the NodeGroups");
                    failures = 0;
                    listed();
                }
                // The watch's place in history has been compacted away, which is routine.
                Some(Err(watcher::Error::WatchError(status))) if status.code == 410 && failures == 0 => failures = 1,
                Some(Err(error)) => {
                    warn!(error = explain(&error), "cannot watch NodeGroups; trying again");
                    failures = if failed_at.elapsed() > CALM { 1 } else { FAILURES_BEFORE_LIST.min(failures + 1) };
                    failed_at = Instant::now();
                    if failures == FAILURES_BEFORE_LIST {
                        events = start();
                    }
                    tokio::time::sleep(jittered(self.pauses.backoff(failures), &mut fastrand::Rng::new())).await;
                }
                None => events = start(),
            }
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

fn explain(error: &watcher::Error) -> String {
    use watcher::Error::{InitialListFailed, WatchError, WatchFailed, WatchStartFailed};
    match error {
        InitialListFailed(error) | WatchStartFailed(error) | WatchFailed(error) => describe(error),
        WatchError(status) => status.message.clone(),
        other => other.to_string(),
    }
}
