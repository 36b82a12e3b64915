//! The schedule on the real clock, shared by all that can start a pass.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::schedule::{Schedule, Step};
use crate::ports::cloud::{AccountRegion, Urgency};
use crate::ports::objects::Key;

pub struct Scheduler {
    schedule: Mutex<Schedule>,
    changed: Notify,
}

impl Scheduler {
    pub fn new(schedule: Schedule) -> Self {
        Self { schedule: Mutex::new(schedule), changed: Notify::new() }
    }

    pub fn update(&self, change: impl FnOnce(&mut Schedule, Instant)) {
        change(&mut self.schedule.lock(), Instant::now());
        self.changed.notify_one();
    }

    pub fn wake(&self, key: &Key) {
        self.update(|schedule, _| schedule.wake(key));
    }

    /// A call can only put a pass off, so nobody needs waking.
    pub fn called(&self, place: &AccountRegion) {
        self.schedule.lock().called(place, Instant::now());
    }

    pub fn depth(&self) -> usize {
        self.schedule.lock().depth()
    }

    /// Waits for a pass that may start. Cancelling it loses nothing.
    pub async fn next(&self) -> (Arc<Key>, Urgency) {
        loop {
            let step = self.schedule.lock().step(Instant::now());
            match step {
                Step::Run(key, urgency) => return (key, urgency),
                Step::Wait(Some(at)) => _ = tokio::time::timeout_at(at.into(), self.changed.notified()).await,
                Step::Wait(None) => self.changed.notified().await,
            }
        }
    }
}
