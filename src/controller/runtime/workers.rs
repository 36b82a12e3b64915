//! Runs the passes that the scheduler hands out.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Instant;

use futures::FutureExt;
use tokio::task::JoinSet;
use tracing::{Instrument, Span, debug, error, error_span, field, warn};

use super::fleet::Fleet;
use super::kube_store::KubeStore;
use super::metrics::Metrics;
use super::stored::Stored;
use super::undecodable;
use crate::api::{NodeGroup, Reason};
use crate::controller::node_group::{self, Next, Outcome};
use crate::ports::cloud::Urgency;
use crate::ports::objects::Key;
use crate::ports::store;
use crate::quota::{Quota, Share};

/// A pass holds its object several times over. Up to this size it starts at once.
const FREE_BYTES: usize = 16 * 1024;
/// For what lies beyond that, over the passes that run.
const BYTES_PER_NAMESPACE: u32 = 256 * 1024;

pub struct Workers {
    pub fleet: Fleet,
    pub store: Arc<KubeStore>,
    metrics: Arc<Metrics>,
    room: Quota,
}

impl Workers {
    pub fn new(fleet: Fleet, store: Arc<KubeStore>, metrics: Arc<Metrics>) -> Self {
        Self { fleet, store, metrics, room: Quota::new(BYTES_PER_NAMESPACE) }
    }

    /// Starts passes for ever. They belong to `running`, so that the caller can wait for them or cancel them.
    pub async fn run(self: &Arc<Self>, running: &mut JoinSet<()>) -> std::convert::Infallible {
        loop {
            tokio::select! {
                (key, urgency) = self.fleet.scheduler.next() => {
                    // At the error level, so that a line of any level names its object.
                    let span = error_span!("pass", object = %key, external_id = field::Empty);
                    running.spawn(self.clone().work(key, urgency).instrument(span));
                }
                Some(_) = running.join_next() => {}
            }
        }
    }

    async fn work(self: Arc<Self>, key: Arc<Key>, urgency: Urgency) {
        let (started, may_be_stale) = (Instant::now(), self.fleet.catch_up.is_behind());
        let outcome = match AssertUnwindSafe(self.pass(&key, urgency)).catch_unwind().await {
            Ok(outcome) => outcome,
            Err(_) => {
                // The worker must be given back even if this panics too.
                _ = AssertUnwindSafe(self.report_panic(&key)).catch_unwind().await;
                Outcome { next: Next::Backoff, place: None }
            }
        };
        if may_be_stale {
            // The pass has recorded the turn of its own copy, which the last leader's write may have overtaken.
            self.fleet.record_turn(&key);
        }
        debug!(?urgency, next = ?outcome.next, took = ?started.elapsed(), "pass ended");
        self.metrics.passed(outcome.next != Next::Backoff, started.elapsed());
        if self.fleet.cache.get(&key).is_none() {
            // It went during the pass, which may have left traces since.
            self.fleet.forget(&key);
        } else {
            self.fleet.sources.pass_ended(&key);
        }
        self.fleet.scheduler.update(|schedule, now| schedule.finished(&key, &outcome, now));
    }

    async fn pass(&self, key: &Key, urgency: Urgency) -> Outcome {
        let (stored, _room) = match self.load(key).await {
            Ok(loaded) => loaded,
            Err(next) => return Outcome { next, place: None },
        };
        // Boxed, and made outside this future, which would otherwise keep room for two more copies of the object.
        let start = |object: NodeGroup| {
            if let Some(id) = object.status.as_ref().and_then(|status| status.external_name.as_deref()) {
                Span::current().record("external_id", id);
            }
            Box::pin(node_group::run(&self.fleet.context, object, urgency))
        };
        match stored.decode().map(start) {
            Ok(pass) => pass.await,
            Err(problem) => Outcome { next: undecodable::report(&self.store, &stored, &problem).await, place: None },
        }
    }

    async fn report_panic(&self, key: &Key) {
        error!("the pass panicked, which is a bug in Paddock; it will be tried again");
        self.metrics.panicked();
        let message = "a pass over this object panicked, which is a bug in Paddock; it is tried again. \
                       Report the line \"panicked\" of the controller's log";
        if let Ok((stored, _room)) = self.load(key).await {
            undecodable::stall(&self.store, &stored, Reason::InternalError.because(message)).await;
        }
    }

    /// The object with its text, once its namespace has room for a pass over it.
    async fn load(&self, key: &Key) -> Result<(Arc<Stored>, Option<Share>), Next> {
        let cached = || self.fleet.cache.get(key).ok_or(Next::Gone);
        let room = match cached()?.size.saturating_sub(FREE_BYTES) {
            0 => None,
            beyond => Some(self.room.take(&key.namespace, beyond).await),
        };
        let cached = cached()?;
        if cached.kept() > 0 {
            return Ok((cached, room));
        }
        match self.store.read(key).await {
            // Only the watch can tell whether a newer version is still this shard's.
            Ok(stored) if cached.is_older_than(&stored) => Err(Next::Now),
            Ok(stored) => Ok((Arc::new(stored), room)),
            Err(store::Error::Gone) => Err(Next::Gone),
            Err(error) => {
                warn!(error = error.to_string(), "cannot read the object");
                Err(Next::Backoff)
            }
        }
    }
}

#[cfg(test)]
mod tests;
