//! The rate limit of an account and region: a bucket of one second's requests, from which changes take first.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::ports::cloud::{AccountRegion, Urgency};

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
    /// Tokio's mutex is first come, first served, so each is a queue of which only the head watches the bucket.
    changes: tokio::sync::Mutex<()>,
    polls: tokio::sync::Mutex<()>,
    waiting_changes: AtomicUsize,
}

struct Bucket {
    tokens: f64,
    counted_at: Instant,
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
            bucket: Mutex::new(Bucket { tokens: rate.max(1.0), counted_at: Instant::now() }),
            changes: tokio::sync::Mutex::default(),
            polls: tokio::sync::Mutex::default(),
            waiting_changes: AtomicUsize::new(0),
        }
    }

    pub async fn admit(&self, urgency: Urgency) {
        let (_waiting, queue) = match urgency {
            Urgency::Poll => (None, &self.polls),
            Urgency::Change => {
                self.waiting_changes.fetch_add(1, Ordering::Relaxed);
                (Some(Waiting(&self.waiting_changes)), &self.changes)
            }
        };
        let _head = queue.lock().await;
        while let Some(wait) = self.take(urgency) {
            tokio::time::sleep(wait).await;
        }
    }

    /// Takes a token, or says how long to wait before asking again.
    fn take(&self, urgency: Urgency) -> Option<Duration> {
        let mut bucket = self.bucket.lock();
        let now = Instant::now();
        let earned = (now - bucket.counted_at).as_secs_f64() * self.rate;
        *bucket = Bucket { tokens: (bucket.tokens + earned).min(self.rate.max(1.0)), counted_at: now };

        let reserved = if urgency == Urgency::Poll { self.waiting_changes.load(Ordering::Relaxed) } else { 0 };
        let lacking = 1.0 + reserved as f64 - bucket.tokens;
        if lacking <= 1e-9 {
            bucket.tokens -= 1.0;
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
        let start = Instant::now();
        limiter.admit(urgency).await;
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
    async fn a_cancelled_change_holds_up_no_poll() {
        let limiter = Limiter::new(0.5);
        limiter.admit(Urgency::Poll).await;
        assert!(tokio::time::timeout(Duration::from_secs(1), limiter.admit(Urgency::Change)).await.is_err());
        assert_eq!(admitted_after(&limiter, Urgency::Poll).await, 10);
    }
}
