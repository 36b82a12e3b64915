//! The present, and the pauses that are measured from it.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

#[derive(Clone, Copy, Debug)]
pub struct Time {
    pub now: Timestamp,
    /// Divides every pause.
    pub scale: u32,
    pub poll_interval: Duration,
}

impl Time {
    /// The end of a pause of `seconds` that began at `start`, while it lies ahead.
    pub fn pause_until(self, start: Timestamp, seconds: i64) -> Option<Timestamp> {
        let length = SignedDuration::from_millis(seconds * 1000 / i64::from(self.scale.max(1)));
        start.checked_add(length).ok().filter(|end| *end > self.now)
    }

    /// The same for a pause of so many poll intervals.
    pub fn polls_until(self, start: Timestamp, polls: u32) -> Option<Timestamp> {
        start.checked_add(self.poll_interval.saturating_mul(polls)).ok().filter(|end| *end > self.now)
    }
}

/// `first` seconds, doubled `times` times, and at most `longest`.
pub fn doubled(first: i64, times: i32, longest: i64) -> i64 {
    (first << times.clamp(0, 16)).min(longest)
}
