//! How long each kind of wait lasts.

use std::time::Duration;

const SOON: Duration = Duration::from_secs(5);
const FIRST_BACKOFF: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);
const FIRST_ROUND: Duration = Duration::from_secs(60);
/// More steps in a row than this are taken for a loop, and slowed down.
const FREE_REPEATS: u32 = 6;
const FIRST_REPEAT_PAUSE: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug)]
pub struct Pauses {
    pub poll_interval: Duration,
    pub time_scale: u32,
}

impl Pauses {
    pub fn soon(&self) -> Duration {
        (SOON / self.time_scale).min(self.poll_interval)
    }

    /// After this many failures in a row, counted from 1.
    pub fn backoff(&self, failures: u32) -> Duration {
        doubled(FIRST_BACKOFF, failures.saturating_sub(1)) / self.time_scale
    }

    pub fn before_repeat(&self, repeats: u32) -> Option<Duration> {
        Some(doubled(FIRST_REPEAT_PAUSE, repeats.checked_sub(FREE_REPEATS + 1)?) / self.time_scale)
    }

    /// The first polls after a start are spread over this. It is short even if polls are rare, because a change in
    /// what an object refers to can wake it only once it has had a pass.
    pub fn first_round(&self) -> Duration {
        self.poll_interval.min(FIRST_ROUND)
    }

    /// An account and region that has had no call for this long is no longer in use.
    pub fn forget_place(&self) -> Duration {
        (self.poll_interval * 10).max(LONGEST_BACKOFF * 10 / self.time_scale)
    }

    /// Each object keeps its own place in the interval, so that those made together are not polled together.
    pub fn until_poll(&self, uptime: Duration, phase: f64, after_poll: bool) -> Duration {
        let ahead = (phase - uptime.div_duration_f64(self.poll_interval)).rem_euclid(1.0);
        // A poll soon after other work would find nothing new. One that merely ran late keeps its next turn.
        let least = if after_poll { 0.1 } else { 0.5 };
        self.poll_interval.mul_f64(if ahead < least { ahead + 1.0 } else { ahead })
    }
}

fn doubled(first: Duration, times: u32) -> Duration {
    first.saturating_mul(2_u32.saturating_pow(times)).min(LONGEST_BACKOFF)
}

/// Between three quarters of the pause and all of it.
pub fn jittered(pause: Duration, random: &mut fastrand::Rng) -> Duration {
    pause.mul_f64(1.0 - random.f64() / 4.0)
}
