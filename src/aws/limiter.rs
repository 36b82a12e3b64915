//! The rate limit of an account and region: a bucket of one second's requests, from which changes take first.
//! Among changes the namespace that has used least goes first, and polls keep a small share, so that no flood starves anyone.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::ports::cloud::{AccountRegion, Urgency};
use crate::quota::Quota;

/// After so many changes have gone ahead of it, a poll has its turn.
const MOST_OVERTAKING: u32 = 4;
/// In this time a request comes to count half, in what its namespace has used.
const HALF_LIFE: Duration = Duration::from_secs(10);

pub struct Limiters {
    rate: f64,
    by_place: Mutex<HashMap<AccountRegion, Weak<Limiter>>>,
}

impl Limiters {
    pub fn new(rate: f64) -> Self {
        Self { rate, by_place: Mutex::default() }
    }

    /// Two roles of one account get the same limiter.
    pub fn of(&self, place: &AccountRegion) -> Arc<Limiter> {
        let mut by_place = self.by_place.lock();
        by_place.get(place).and_then(Weak::upgrade).unwrap_or_else(|| {
            by_place.retain(|_, limiter| limiter.strong_count() > 0);
            let limiter = Arc::new(Limiter::new(self.rate));
            by_place.insert(place.clone(), Arc::downgrade(&limiter));
            limiter
        })
    }
}

pub struct Limiter {
    rate: f64,
    bucket: Mutex<Bucket>,
    changes: Queue,
    polls: Queue,
    /// Tokio's locks are first come, first served, so the polls of namespaces take turns.
    next_poll: tokio::sync::Mutex<()>,
}

/// Only one request of each namespace watches the bucket.
struct Queue {
    in_line: Quota,
    waiting: AtomicUsize,
}

impl Default for Queue {
    fn default() -> Self {
        Self { in_line: Quota::new(1), waiting: AtomicUsize::new(0) }
    }
}

struct Bucket {
    tokens: f64,
    counted_at: Instant,
    /// The changes that have gone while a poll waited.
    overtaking: u32,
    /// The namespaces whose changes watch the bucket, in the order in which they came.
    contenders: Vec<Box<str>>,
    /// How many changes each namespace has sent lately, and when that was counted.
    used: HashMap<Box<str>, (f64, Instant)>,
}

fn faded((used, at): (f64, Instant)) -> f64 {
    used * 0.5_f64.powf(at.elapsed().div_duration_f64(HALF_LIFE))
}

/// A namespace's place among the contenders, for as long as its change waits.
struct Contender<'a>(&'a Limiter, &'a str);

impl Drop for Contender<'_> {
    fn drop(&mut self) {
        self.0.bucket.lock().contenders.retain(|namespace| **namespace != *self.1);
    }
}

/// Counts a waiter for as long as it waits, even if it is cancelled.
struct Waiting<'a>(&'a AtomicUsize);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Limiter {
    fn new(rate: f64) -> Self {
        // Keeps every wait finite, whatever the flag says.
        let rate = if rate.is_nan() { 1.0 } else { rate.clamp(1e-3, 1e9) };
        Self {
            rate,
            bucket: Mutex::new(Bucket {
                tokens: rate.max(1.0),
                counted_at: Instant::now(),
                overtaking: 0,
                contenders: Vec::new(),
                used: HashMap::new(),
            }),
            changes: Queue::default(),
            polls: Queue::default(),
            next_poll: tokio::sync::Mutex::default(),
        }
    }

    pub async fn admit(&self, urgency: Urgency, namespace: &str) {
        let queue = if urgency == Urgency::Poll { &self.polls } else { &self.changes };
        queue.waiting.fetch_add(1, Ordering::Relaxed);
        let _waiting = Waiting(&queue.waiting);
        let _in_line = queue.in_line.take(namespace, 1).await;
        let _next = if urgency == Urgency::Poll { Some(self.next_poll.lock().await) } else { None };
        let _contender = (urgency == Urgency::Change).then(|| self.contend(namespace));
        while let Some(wait) = self.take(urgency, namespace) {
            tokio::time::sleep(wait).await;
        }
    }

    /// An edit takes several calls in a row, and in plain turns each would wait for one of a flood.
    fn contend<'a>(&'a self, namespace: &'a str) -> Contender<'a> {
        let Bucket { contenders, used, .. } = &mut *self.bucket.lock();
        if used.len() == used.capacity() {
            used.retain(|_, count| faded(*count) > 0.01);
        }
        let before = used.get(namespace).copied().map_or(0.0, faded);
        used.insert(namespace.into(), (before + 1.0, Instant::now()));
        contenders.push(namespace.into());
        Contender(self, namespace)
    }

    /// Takes a token, or says how long to wait before asking again.
    fn take(&self, urgency: Urgency, namespace: &str) -> Option<Duration> {
        let mut bucket = self.bucket.lock();
        let now = Instant::now();
        let earned = (now - bucket.counted_at).as_secs_f64() * self.rate;
        (bucket.tokens, bucket.counted_at) = ((bucket.tokens + earned).min(self.rate.max(1.0)), now);

        let [changes, polls] = [&self.changes, &self.polls].map(|queue| queue.waiting.load(Ordering::Relaxed));
        let lighter = || {
            let use_of = |name: &str| bucket.used.get(name).copied().map_or(0.0, faded);
            let (own, place) = (use_of(namespace), bucket.contenders.iter().position(|name| **name == *namespace));
            let goes_first =
                |(index, name): &(usize, &str)| Some(*index) != place && (use_of(name), Some(*index)) < (own, place);
            bucket.contenders.iter().map(|name| &**name).enumerate().filter(goes_first).count()
        };
        let reserved = match (urgency, polls > 0 && bucket.overtaking >= MOST_OVERTAKING) {
            (Urgency::Poll, false) => changes,
            (Urgency::Poll, true) => 0,
            (Urgency::Change, poll_is_due) => lighter() + usize::from(poll_is_due),
        };
        let lacking = 1.0 + reserved as f64 - bucket.tokens;
        if lacking <= 1e-9 {
            bucket.tokens -= 1.0;
            bucket.overtaking = if urgency == Urgency::Change && polls > 0 { bucket.overtaking + 1 } else { 0 };
            return None;
        }
        Some(Duration::from_secs_f64(lacking.min(1.0) / self.rate).max(Duration::from_millis(1)))
    }
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;

    use super::*;

    async fn admitted_after(limiter: &Limiter, urgency: Urgency) -> u128 {
        admitted_for(limiter, urgency, "a").await
    }

    async fn admitted_for(limiter: &Limiter, urgency: Urgency, namespace: &str) -> u128 {
        let start = Instant::now();
        limiter.admit(urgency, namespace).await;
        (start.elapsed().as_millis() + 50) / 100
    }

    #[tokio::test(start_paused = true)]
    async fn a_long_rest_earns_one_seconds_burst_and_no_more() {
        let limiter = Limiter::new(10.0);
        tokio::time::sleep(Duration::from_secs(60)).await;
        let tenths = join_all((0..13).map(|_| admitted_after(&limiter, Urgency::Poll))).await;
        assert_eq!(tenths, [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3]);
    }

    #[tokio::test(start_paused = true)]
    async fn changes_go_ahead_of_polls_that_came_first() {
        let limiter = Limiter::new(10.0);
        let urgencies = [[Urgency::Poll; 12].as_slice(), &[Urgency::Change; 2]].concat();
        let tenths = join_all(urgencies.into_iter().map(|urgency| admitted_after(&limiter, urgency))).await;
        assert_eq!(tenths[10..], [3, 4, 1, 2]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_flood_of_changes_keeps_neither_the_change_nor_the_poll_of_another_namespace_waiting() {
        let limiter = Limiter::new(10.0);
        let others = [(Urgency::Change, "b"), (Urgency::Poll, "b")];
        let requests = [[(Urgency::Change, "a"); 60].as_slice(), &others].concat();
        let tenths = join_all(requests.into_iter().map(|(urgency, from)| admitted_for(&limiter, urgency, from))).await;
        assert_eq!(tenths[60..], [1, 5]);
    }

    #[tokio::test(start_paused = true)]
    async fn the_calls_of_one_edit_follow_each_other_through_a_flood() {
        let limiter = Limiter::new(10.0);
        let flood = join_all((0..60).map(|_| admitted_after(&limiter, Urgency::Change)));
        let edit = async {
            let mut tenths = 0;
            for _ in 0..5 {
                tenths += admitted_for(&limiter, Urgency::Change, "b").await;
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            tenths
        };
        let (flood, edit) = tokio::join!(flood, edit);
        assert_eq!((edit, flood.into_iter().max()), (5, Some(55)));
    }

    #[tokio::test(start_paused = true)]
    async fn a_cancelled_change_holds_up_no_poll() {
        let limiter = Limiter::new(0.5);
        limiter.admit(Urgency::Poll, "a").await;
        assert!(tokio::time::timeout(Duration::from_secs(1), limiter.admit(Urgency::Change, "a")).await.is_err());
        assert_eq!(admitted_after(&limiter, Urgency::Poll).await, 10);
    }
}
