//! Runs the passes that the scheduler hands out.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Instant;

use futures::FutureExt;
use tokio::task::JoinSet;
use tracing::{Instrument, Span, debug, error, error_span, field};

use super::fleet::Fleet;
use super::kube_store::KubeStore;
use super::metrics::Metrics;
use super::undecodable;
use crate::controller::node_group::{self, Next, Outcome};
use crate::ports::cloud::Urgency;
use crate::ports::objects::Key;

pub struct Workers {
    pub fleet: Fleet,
    pub store: Arc<KubeStore>,
    pub metrics: Arc<Metrics>,
}

impl Workers {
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
        let started = Instant::now();
        let outcome = AssertUnwindSafe(self.pass(&key, urgency)).catch_unwind().await.unwrap_or_else(|_| {
            error!("the pass panicked, which is a bug in Paddock; it will be tried again");
            Outcome { next: Next::Backoff, place: None }
        });
        debug!(?urgency, next = ?outcome.next, took = ?started.elapsed(), "pass ended");
        self.metrics.passed(outcome.next != Next::Backoff, started.elapsed());
        if self.fleet.cache.get(&key).is_none() {
            // It went during the pass, which may have left traces since.
            self.fleet.forget(&key);
        }
        self.fleet.scheduler.update(|schedule, now| schedule.finished(&key, &outcome, now));
    }

    async fn pass(&self, key: &Key, urgency: Urgency) -> Outcome {
        let Some(stored) = self.fleet.cache.get(key) else { return Outcome { next: Next::Gone, place: None } };
        match stored.decode() {
            Ok(object) => {
                if let Some(id) = object.status.as_ref().and_then(|status| status.external_name.as_deref()) {
                    Span::current().record("external_id", id);
                }
                node_group::run(&self.fleet.context, object, urgency).await
            }
            Err(problem) => Outcome { next: undecodable::report(&self.store, &stored, &problem).await, place: None },
        }
    }
}
