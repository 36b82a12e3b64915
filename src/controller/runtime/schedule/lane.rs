//! The passes that share one rate limit, and that fail together when their account does.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::ports::cloud::AccountRegion;
use crate::ports::objects::Key;

/// The part of the rate limit that polls may fill.
pub const POLL_SHARE: f64 = 0.8;
/// The part that follow-ups may fill. They finish what a change began, and leave just enough to refill the bucket.
const FOLLOW_UP_SHARE: f64 = 0.95;
/// Timers fire a little late. This much unused budget is kept, so that lateness does not lower the rate.
const SLACK: Duration = Duration::from_millis(10);
/// One costly pass holds polls back by at most this, or by `MOST_CALLS_OWED` if that is longer.
const MOST_OWED: Duration = Duration::from_secs(5);
const MOST_CALLS_OWED: u32 = 40;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lane(Arc<str>);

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

impl Class {
    /// What the first call of a paced pass takes out of the budget, given what a poll's does.
    fn cost(self, call_cost: Duration) -> Duration {
        if self == Self::FollowUp { call_cost.mul_f64(POLL_SHARE / FOLLOW_UP_SHARE) } else { call_cost }
    }
}

/// The bid of one namespace in one lane for a worker. The least wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Offer {
    is_paced: bool,
    /// The workers that the namespace holds. Paced passes wait for the rate limit and not for those, so they say 0.
    held: usize,
    running: usize,
    turn: i64,
    pub class: Class,
}

/// One namespace's part of a lane.
#[derive(Default)]
struct Tenant {
    /// By class, then by ticket.
    queues: [BTreeMap<i64, Arc<Key>>; 3],
    running: usize,
    /// The ticket at which it came or last started a pass, so that namespaces take turns.
    turn: i64,
    /// Follow-ups and polls take turns, so that neither starves.
    poll_is_next: bool,
}

impl Tenant {
    fn waiting(&self) -> usize {
        self.queues.iter().map(BTreeMap::len).sum()
    }

    fn next(&self) -> Option<Class> {
        let paced = if self.poll_is_next { [Class::Poll, Class::FollowUp] } else { [Class::FollowUp, Class::Poll] };
        [Class::Change].into_iter().chain(paced).find(|class| !self.queues[*class as usize].is_empty())
    }
}

#[derive(Default)]
pub struct Traffic {
    tenants: HashMap<String, Tenant>,
    running: usize,
    running_paced: u32,
    /// A paced pass pays for one call as it starts. These are the calls paid for and not made yet.
    prepaid: u32,
    /// When the calls so far are paid off, and the next paced pass may start.
    paid_at: Option<Instant>,
}

impl Traffic {
    pub fn push(&mut self, key: &Arc<Key>, class: Class, ticket: i64, turn: i64) {
        let tenant = self.tenants.entry(key.namespace.clone()).or_insert_with(|| Tenant { turn, ..Tenant::default() });
        tenant.queues[class as usize].insert(ticket, key.clone());
    }

    pub fn withdraw(&mut self, key: &Key, class: Class, ticket: i64) {
        self.change(key, |tenant| drop(tenant.queues[class as usize].remove(&ticket)));
    }

    fn change(&mut self, key: &Key, change: impl FnOnce(&mut Tenant)) {
        let Some(tenant) = self.tenants.get_mut(&key.namespace) else { return };
        change(tenant);
        if tenant.running + tenant.waiting() == 0 {
            self.tenants.remove(&key.namespace);
        }
    }

    pub fn waiting(&self) -> usize {
        self.tenants.values().map(Tenant::waiting).sum()
    }

    pub fn is_idle(&self, now: Instant) -> bool {
        self.tenants.is_empty() && !self.owes(now)
    }

    /// When the budget next allows a pass that is waiting for it.
    pub fn held_until(&self, now: Instant) -> Option<Instant> {
        self.paid_at.filter(|_| self.owes(now) && self.waiting() > 0)
    }

    /// The best bid, with the namespace that makes it. `held` counts each namespace's workers over all lanes.
    ///
    /// A lane gets a worker only while it holds fewer than are free. So one lane takes half, and several that hang
    /// still leave some. Paced passes stop earlier, which leaves room for the lane's own changes.
    ///
    /// A namespace stops at three times as many as are free, whatever its lanes. One that has nothing running in a
    /// lane may go on until the lane reaches that too, so that others who fill the lane do not keep it out.
    pub fn offer(&self, free: usize, held: &HashMap<String, usize>, now: Instant) -> Option<(Offer, &str)> {
        let offers = self.tenants.iter().filter_map(|(namespace, tenant)| {
            let class = tenant.next()?;
            let is_paced = class != Class::Change;
            let held = held.get(namespace).copied().unwrap_or_default();
            let room = free.min((3 * free).saturating_sub(held));
            let is_kept_out = tenant.running == 0 && room > 0;
            let may_start = if is_paced {
                // Others' changes can keep the lane in debt for ever, so one paced pass may run beside them.
                let is_beside_changes = is_kept_out && self.running_paced == 0 && self.running > 0;
                (!self.owes(now) || is_beside_changes)
                    && (2 * self.running < room || (is_kept_out && self.running < 2 * free))
            } else {
                self.running < room || (is_kept_out && self.running < 3 * free)
            };
            let held = if is_paced { 0 } else { held };
            let offer = Offer { is_paced, held, running: self.running, turn: tenant.turn, class };
            may_start.then_some((offer, namespace.as_str()))
        });
        offers.min()
    }

    pub fn start(
        &mut self,
        namespace: &str,
        class: Class,
        turn: i64,
        call_cost: Duration,
        now: Instant,
    ) -> Option<Arc<Key>> {
        let tenant = self.tenants.get_mut(namespace)?;
        let (_, key) = tenant.queues[class as usize].pop_first()?;
        (tenant.running, tenant.turn) = (tenant.running + 1, turn);
        self.running += 1;
        if class != Class::Change {
            tenant.poll_is_next = class == Class::FollowUp;
            self.running_paced += 1;
            self.prepaid += 1;
            self.charge(class.cost(call_cost), now);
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

    pub fn finished(&mut self, key: &Key, class: Class, call_cost: Duration) {
        self.change(key, |tenant| tenant.running -= 1);
        self.running -= 1;
        if class != Class::Change {
            self.running_paced -= 1;
        }
        if self.prepaid > self.running_paced {
            // The pass made no call.
            self.prepaid -= 1;
            self.paid_at = self.paid_at.and_then(|at| at.checked_sub(class.cost(call_cost)));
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
