//! Decides which object gets a pass, and when. It does no I/O and is told the time.
//!
//! Objects wait in lanes, one per account and region. A change starts as soon as a worker is free. Anything else starts
//! only when its lane's share of the rate limit has room, so it never holds a worker while it waits. Within a lane,
//! namespaces take turns, and none can take every worker.

mod lane;
mod pauses;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use lane::Lane;
use lane::{Class, POLL_SHARE, Traffic};
pub use pauses::{Pauses, jittered};

use crate::controller::node_group::{Next, Outcome};
use crate::ports::cloud::{AccountRegion, Urgency};
use crate::ports::objects::Key;

/// How an object stands when it is first seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// It holds something that no pass has seen.
    Changed,
    Unsettled,
    Settled,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Step {
    Run(Arc<Key>, Urgency),
    /// Nothing can start before this time, unless the schedule is told something new.
    Wait(Option<Instant>),
}

pub struct Schedule {
    pauses: Pauses,
    /// The time that one AWS call takes out of a lane's budget for polls.
    call_cost: Duration,
    free_workers: usize,
    /// The workers that each namespace holds.
    held: HashMap<String, usize>,
    slots: HashMap<Arc<Key>, Slot>,
    timers: BTreeSet<(Instant, Arc<Key>)>,
    lanes: HashMap<Lane, Traffic>,
    tickets: i64,
    origin: Instant,
    random: fastrand::Rng,
}

struct Slot {
    lane: Lane,
    state: State,
    /// Where in each poll interval its poll falls, from 0 to 1.
    phase: f64,
    failures: u32,
    /// How many passes in a row asked for another at once.
    repeats: u32,
}

#[derive(Clone, Copy)]
enum State {
    Idle,
    Timed(Instant, Class),
    Ready(i64, Class),
    Running(Class, Then),
}

/// What happened to an object while its pass ran.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Then {
    Nothing,
    Changed,
    Removed,
}

impl Schedule {
    pub fn new(pauses: Pauses, rate_limit: f64, workers: usize, now: Instant, random: fastrand::Rng) -> Self {
        Self {
            pauses,
            call_cost: Duration::from_secs_f64(1.0 / (rate_limit * POLL_SHARE)),
            free_workers: workers,
            held: HashMap::new(),
            slots: HashMap::new(),
            timers: BTreeSet::new(),
            lanes: HashMap::new(),
            tickets: 0,
            origin: now,
            random,
        }
    }

    pub fn add(&mut self, key: &Arc<Key>, lane: Lane, start: Start, now: Instant) {
        if self.slots.contains_key(key) {
            // Its namesake's pass is still running.
            return self.mark(key, Then::Changed);
        }
        let phase = self.random.f64();
        self.slots.insert(key.clone(), Slot { lane, state: State::Idle, phase, failures: 0, repeats: 0 });
        match start {
            Start::Changed => self.enqueue(key, Class::Change, false),
            Start::Unsettled => self.enqueue(key, Class::FollowUp, false),
            Start::Settled => self.set_timer(key, now + self.pauses.first_round().mul_f64(phase), Class::Poll),
        }
    }

    /// Something that the object depends on has changed.
    pub fn wake(&mut self, key: &Key) {
        let Some((key, slot)) = self.slots.get_key_value(key) else { return };
        match slot.state {
            State::Ready(_, Class::Change) | State::Running(_, Then::Removed) => {}
            _ => self.mark(&key.clone(), Then::Changed),
        }
    }

    pub fn remove(&mut self, key: &Arc<Key>) {
        self.mark(key, Then::Removed);
    }

    /// Counts an AWS call, whoever made it.
    pub fn called(&mut self, place: &AccountRegion, now: Instant) {
        self.lanes.entry(Lane::from(place)).or_default().called(self.call_cost, now);
    }

    /// The passes that are due and have not started.
    pub fn depth(&self) -> usize {
        self.lanes.values().map(Traffic::waiting).sum()
    }

    pub fn step(&mut self, now: Instant) -> Step {
        while self.timers.first().is_some_and(|(at, _)| *at <= now) {
            if let Some((_, key)) = self.timers.pop_first()
                && let Some(&Slot { state: State::Timed(_, class), .. }) = self.slots.get(&key)
            {
                self.enqueue(&key, class, false);
            }
        }
        self.lanes.retain(|_, traffic| !traffic.is_idle(now));

        let offers =
            self.lanes.iter().filter_map(|(lane, it)| Some((it.offer(self.free_workers, &self.held, now)?, lane)));
        let best = offers.min_by_key(|(offer, _)| *offer);
        if let Some((offer, namespace, lane)) = best.map(|((offer, it), lane)| (offer, it.to_owned(), lane.clone()))
            && let Some(traffic) = self.lanes.get_mut(&lane)
            && let Some(key) = traffic.start(&namespace, offer.class, self.tickets + 1, self.call_cost, now)
            && let Some(slot) = self.slots.get_mut(&key)
        {
            slot.state = State::Running(offer.class, Then::Nothing);
            self.tickets += 1;
            self.free_workers -= 1;
            *self.held.entry(namespace).or_default() += 1;
            return Step::Run(key, if offer.class == Class::Change { Urgency::Change } else { Urgency::Poll });
        }
        let budgets = self.lanes.values().filter_map(|traffic| traffic.held_until(now));
        Step::Wait(budgets.chain(self.timers.first().map(|(at, _)| *at)).min())
    }

    pub fn finished(&mut self, key: &Arc<Key>, outcome: &Outcome, now: Instant) {
        let Some(slot) = self.slots.get_mut(key) else { return };
        let State::Running(class, then) = slot.state else { return };
        slot.state = State::Idle;
        self.free_workers += 1;
        if let Some(held) = self.held.remove(&key.namespace).filter(|held| *held > 1) {
            self.held.insert(key.namespace.clone(), held - 1);
        }
        if let Some(traffic) = self.lanes.get_mut(&slot.lane) {
            traffic.finished(key, class, self.call_cost);
        }
        if let Some(place) = &outcome.place {
            slot.lane = place.into();
        }
        if then != Then::Nothing {
            return self.mark(key, then);
        }

        // The rest of a user's change is as pressing as its start, unless it keeps failing.
        let sequel = if class == Class::Change && slot.failures == 0 { Class::Change } else { Class::FollowUp };
        let (at, class) = match outcome.next {
            Next::Now => {
                slot.repeats = slot.repeats.saturating_add(1);
                match self.pauses.before_repeat(slot.repeats) {
                    None => return self.enqueue(key, sequel, true),
                    Some(pause) => (now + pause, Class::FollowUp),
                }
            }
            Next::Backoff => {
                slot.failures = slot.failures.saturating_add(1);
                (now + jittered(self.pauses.backoff(slot.failures), &mut self.random), sequel)
            }
            next => {
                (slot.failures, slot.repeats) = (0, 0);
                let poll = now + self.pauses.until_poll(now - self.origin, slot.phase, class == Class::Poll);
                match next {
                    Next::Soon => (now + jittered(self.pauses.soon(), &mut self.random), Class::FollowUp),
                    // A routine poll may be late by a whole stretched round, which would miss the moment.
                    Next::Poll { within: Some(within) } if within <= poll - now => (now + within, Class::FollowUp),
                    Next::Poll { within: Some(_) } => (poll, Class::FollowUp),
                    Next::Poll { within: None } => (poll, Class::Poll),
                    _ => return,
                }
            }
        };
        self.set_timer(key, at, class);
    }

    /// Forgets the passes that were running, which have been cancelled, and all that waited.
    pub fn clear(&mut self) {
        self.free_workers += self.slots.values().filter(|slot| matches!(slot.state, State::Running(..))).count();
        self.held.clear();
        self.slots.clear();
        self.timers.clear();
        self.lanes.clear();
    }

    /// Acts on a change or a removal, or notes it for when the running pass ends.
    fn mark(&mut self, key: &Arc<Key>, then: Then) {
        let Some(slot) = self.slots.get_mut(key) else { return };
        match slot.state {
            State::Running(class, _) => {
                slot.state = State::Running(class, then);
                return;
            }
            State::Timed(at, _) => _ = self.timers.remove(&(at, key.clone())),
            State::Ready(ticket, class) => {
                if let Some(traffic) = self.lanes.get_mut(&slot.lane) {
                    traffic.withdraw(key, class, ticket);
                }
            }
            State::Idle => {}
        }
        if then == Then::Removed {
            self.slots.remove(key);
        } else {
            (slot.failures, slot.repeats) = (0, 0);
            self.enqueue(key, Class::Change, false);
        }
    }

    fn enqueue(&mut self, key: &Arc<Key>, class: Class, at_front: bool) {
        let Some(slot) = self.slots.get_mut(key) else { return };
        self.tickets += 1;
        let ticket = if at_front { i64::MIN + self.tickets } else { self.tickets };
        slot.state = State::Ready(ticket, class);
        self.lanes.entry(slot.lane.clone()).or_default().push(key, class, ticket, self.tickets);
    }

    fn set_timer(&mut self, key: &Arc<Key>, at: Instant, class: Class) {
        if let Some(slot) = self.slots.get_mut(key) {
            slot.state = State::Timed(at, class);
            self.timers.insert((at, key.clone()));
        }
    }
}
