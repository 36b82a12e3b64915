//! The passes that share one rate limit, and that fail together when their account does.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::ports::cloud::AccountRegion;
use crate::ports::objects::Key;

/// The part of the rate limit that polls may fill.
pub const POLL_SHARE: f64 = 0.8;
/// Timers fire a little late. This much unused budget is kept, so that lateness does not lower the rate.
const SLACK: Duration = Duration::from_millis(10);
/// One costly pass holds polls back by at most this, or by `MOST_CALLS_OWED` if that is longer.
const MOST_OWED: Duration = Duration::from_secs(5);
const MOST_CALLS_OWED: u32 = 40;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lane(Box<str>);

impl Lane {
    pub fn place(account: &str, region: &str) -> Self {
        Self(format!("{account}/{region}").into())
    }

    /// For objects whose account is not known yet, and that get to it the same way.
    pub fn unplaced(provider_config: Option<&str>, region: Option<&str>) -> Self {
        Self(format!("?{}/{}", provider_config.unwrap_or_default(), region.unwrap_or_default()).into())
    }
}

impl From<&AccountRegion> for Lane {
    fn from(place: &AccountRegion) -> Self {
        Self::place(&place.account, &place.region)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Change,
    /// A group in transition, a retry or an appointment. Paced like a poll, but it does not queue behind them.
    FollowUp,
    Poll,
}

/// A lane's bid for a worker. The least wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Offer {
    is_paced: bool,
    running: usize,
    ticket: i64,
    pub class: Class,
}

#[derive(Default)]
pub struct Traffic {
    /// By class, then by ticket.
    queues: [BTreeMap<i64, Arc<Key>>; 3],
    running: usize,
    running_paced: u32,
    /// A paced pass pays for one call as it starts. These are the calls paid for and not made yet.
    prepaid: u32,
    /// When the calls so far are paid off, and the next paced pass may start.
    paid_at: Option<Instant>,
    /// Follow-ups and polls take turns, so that neither starves.
    poll_is_next: bool,
}

impl Traffic {
    pub fn queue(&mut self, class: Class) -> &mut BTreeMap<i64, Arc<Key>> {
        &mut self.queues[class as usize]
    }

    pub fn waiting(&self) -> usize {
        self.queues.iter().map(BTreeMap::len).sum()
    }

    pub fn is_idle(&self, now: Instant) -> bool {
        self.running == 0 && self.waiting() == 0 && !self.owes(now)
    }

    /// When the budget next allows a pass that is waiting for it.
    pub fn held_until(&self, now: Instant) -> Option<Instant> {
        self.paid_at.filter(|_| self.owes(now) && self.waiting() > 0)
    }

    /// A lane gets a worker only while it holds fewer than are free. So one lane takes at most half, and several that
    /// hang still leave some. Paced passes stop earlier, which leaves room for the lane's own changes.
    pub fn offer(&self, free_workers: usize, now: Instant) -> Option<Offer> {
        let first = |class: Class| {
            let (&ticket, _) = self.queues[class as usize].first_key_value()?;
            Some(Offer { is_paced: class != Class::Change, running: self.running, ticket, class })
        };
        if let Some(change) = first(Class::Change) {
            return (self.running < free_workers).then_some(change);
        }
        if 2 * self.running >= free_workers || self.owes(now) {
            return None;
        }
        let (follow_up, poll) = (first(Class::FollowUp), first(Class::Poll));
        if self.poll_is_next { poll.or(follow_up) } else { follow_up.or(poll) }
    }

    pub fn start(&mut self, class: Class, call_cost: Duration, now: Instant) -> Option<Arc<Key>> {
        let (_, key) = self.queue(class).pop_first()?;
        self.running += 1;
        if class != Class::Change {
            self.poll_is_next = class == Class::FollowUp;
            self.running_paced += 1;
            self.prepaid += 1;
            self.charge(call_cost, now);
        }
        Some(key)
    }

    pub fn called(&mut self, call_cost: Duration, now: Instant) {
        match self.prepaid.checked_sub(1) {
            Some(left) => self.prepaid = left,
            // Changes may use the whole limit, so theirs must not run up a debt that holds back what follows them.
            None if self.running_paced == 0 => self.charge(call_cost.mul_f64(POLL_SHARE), now),
            None => self.charge(call_cost, now),
        }
    }

    pub fn finished(&mut self, class: Class, call_cost: Duration) {
        self.running -= 1;
        if class != Class::Change {
            self.running_paced -= 1;
        }
        if self.prepaid > self.running_paced {
            // The pass made no call.
            self.prepaid -= 1;
            self.paid_at = self.paid_at.and_then(|at| at.checked_sub(call_cost));
        }
    }

    fn owes(&self, now: Instant) -> bool {
        self.paid_at.is_some_and(|at| at > now)
    }

    fn charge(&mut self, call_cost: Duration, now: Instant) {
        let from = self.paid_at.map_or(now, |at| at.max(now.checked_sub(SLACK).unwrap_or(now)));
        self.paid_at = Some((from + call_cost).min(now + MOST_OWED.max(call_cost * MOST_CALLS_OWED)));
    }
}
