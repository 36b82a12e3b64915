//! The rollout budget: which groups of a cluster may roll now.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use parking_lot::Mutex;

use crate::api::NodeGroupStatus;
use crate::api::status::{Identity, Rollout, RolloutState};
use crate::engine::plan::{Turn, TurnRequest};
use crate::ports::objects::Key;

/// Account, region and name.
type ClusterKey = (String, String, String);

pub struct Turns {
    limit: usize,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    clusters: HashMap<ClusterKey, BTreeMap<Key, Rollout>>,
    cluster_of: HashMap<Key, ClusterKey>,
    /// While a roll may be missing here: the groups that were refused a turn for that alone.
    deferred: Option<BTreeSet<Key>>,
}

impl Turns {
    pub fn new(limit: usize) -> Self {
        Self { limit, ledger: Mutex::default() }
    }

    /// Takes in what a status says. Called for every object before the first pass, so that rolls under way count after a restart.
    pub fn record(&self, key: &Key, status: &NodeGroupStatus) {
        self.set(key, status.identity.as_ref().zip(status.rollout.as_ref()));
    }

    pub fn set(&self, key: &Key, turn: Option<(&Identity, &Rollout)>) {
        let mut ledger = self.ledger.lock();
        ledger.remove(key);
        if let Some((identity, rollout)) = turn {
            ledger.insert(key, identity, rollout.clone());
        }
    }

    pub fn forget(&self, key: &Key) {
        self.ledger.lock().remove(key);
    }

    /// Gives no new turn until [`Self::resume`], since a roll may be under way that has not been recorded.
    pub fn suspend(&self) {
        self.ledger.lock().deferred = Some(BTreeSet::new());
    }

    /// Gives the groups that should ask again.
    pub fn resume(&self) -> BTreeSet<Key> {
        self.ledger.lock().deferred.take().unwrap_or_default()
    }

    /// A group that has only asked ahead, as for a place in its stage, records no wait and does not count.
    pub fn has_deferred(&self) -> bool {
        let ledger = self.ledger.lock();
        ledger.deferred.iter().flatten().any(|key| ledger.cluster_of.contains_key(key))
    }

    /// What `reserve` would answer now. It takes no turn.
    pub fn ask(&self, key: &Key, identity: &Identity, request: TurnRequest, now: Timestamp) -> Turn {
        self.ledger.lock().turn(self.limit, key, identity, request, now)
    }

    /// A turn that is granted is held from this moment, until the pass records its status.
    pub fn reserve(&self, key: &Key, identity: &Identity, request: TurnRequest, now: Timestamp) -> Turn {
        let mut ledger = self.ledger.lock();
        let turn = ledger.turn(self.limit, key, identity, request, now);
        if turn == Turn::Granted {
            let own = ledger.clusters.get(&cluster_key(identity)).and_then(|all| all.get(key));
            let state = if own.is_some_and(bars_policies) { RolloutState::Retrying } else { RolloutState::Rolling };
            ledger.insert(key, identity, Rollout { state, since: now });
        }
        turn
    }
}

impl Ledger {
    fn turn(&mut self, limit: usize, key: &Key, identity: &Identity, request: TurnRequest, now: Timestamp) -> Turn {
        let nobody = BTreeMap::new();
        let all = self.clusters.get(&cluster_key(identity)).unwrap_or(&nobody);
        let others = || all.iter().filter(|(other, _)| *other != key);
        if let Some((other, _)) = others().find(|(_, rollout)| request.by_policy && bars_policies(rollout)) {
            return Turn::Barred(format!(
                "the roll of {other} has failed, and no policy starts another in its cluster meanwhile"
            ));
        }
        let own = all.get(key);
        let since = own.filter(|own| own.state == RolloutState::Waiting).map_or(now, |own| own.since);
        let is_ahead = |other: &Key, rollout: &Rollout| {
            rollout.state == RolloutState::Waiting
                && !own.is_some_and(holds_a_turn)
                && (rollout.since, other) < (since, key)
        };
        if others().filter(|(other, rollout)| holds_a_turn(rollout) || is_ahead(other, rollout)).count() >= limit {
            let mut cause = format!("--max-concurrent-rollouts lets {limit} groups of a cluster roll at once");
            let holders = others().filter(|(_, rollout)| holds_a_turn(rollout)).map(|(other, _)| other.to_string());
            if let Some(holders) = holders.reduce(|all, next| format!("{all}, {next}")) {
                cause += &format!(", and it is the turn of {holders}");
            }
            return Turn::Queued(cause);
        }
        // A roll that is missing here may have failed, which would bar a policy even from a turn that it holds.
        if let Some(deferred) = self.deferred.as_mut().filter(|_| request.by_policy || !own.is_some_and(holds_a_turn)) {
            deferred.insert(key.clone());
            return Turn::Queued("the controller has just started, and is counting the rolls under way".into());
        }
        Turn::Granted
    }

    fn insert(&mut self, key: &Key, identity: &Identity, rollout: Rollout) {
        self.remove(key);
        self.clusters.entry(cluster_key(identity)).or_default().insert(key.clone(), rollout);
        self.cluster_of.insert(key.clone(), cluster_key(identity));
    }

    fn remove(&mut self, key: &Key) {
        let Some(cluster) = self.cluster_of.remove(key) else { return };
        if let Some(groups) = self.clusters.get_mut(&cluster) {
            groups.remove(key);
            if groups.is_empty() {
                self.clusters.remove(&cluster);
            }
        }
    }
}

/// A group keeps its turn between tries.
pub fn holds_a_turn(rollout: &Rollout) -> bool {
    matches!(rollout.state, RolloutState::Rolling | RolloutState::Retrying)
}

fn bars_policies(rollout: &Rollout) -> bool {
    matches!(rollout.state, RolloutState::Retrying | RolloutState::Stalled)
}

fn cluster_key(identity: &Identity) -> ClusterKey {
    (identity.account.clone(), identity.region.clone(), identity.cluster_name.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(name: &str) -> Key {
        Key { namespace: "platform".into(), name: name.into() }
    }

    fn in_cluster(name: &str) -> Identity {
        Identity { cluster_name: name.into(), ..Identity::default() }
    }

    fn record(turns: &Turns, name: &str, state: RolloutState, second: i64) {
        let rollout = Some(Rollout { state, since: Timestamp::from_second(second).unwrap() });
        turns.record(
            &key(name),
            &NodeGroupStatus { identity: Some(in_cluster("prod")), rollout, ..NodeGroupStatus::default() },
        );
    }

    fn request(turns: &Turns, name: &str, by_policy: bool) -> Turn {
        turns.reserve(&key(name), &in_cluster("prod"), TurnRequest { by_policy }, Timestamp::from_second(100).unwrap())
    }

    #[test]
    fn a_free_turn_goes_to_the_group_that_has_waited_longest() {
        let turns = Turns::new(1);
        record(&turns, "rolling", RolloutState::Rolling, 1);
        record(&turns, "second", RolloutState::Waiting, 2);
        record(&turns, "last", RolloutState::Waiting, 3);
        assert!(matches!(request(&turns, "second", false), Turn::Queued(_)));
        let elsewhere = turns.ask(&key("elsewhere"), &in_cluster("dev"), TurnRequest::default(), Timestamp::UNIX_EPOCH);
        assert_eq!(elsewhere, Turn::Granted);
        turns.forget(&key("rolling"));
        assert!(matches!(request(&turns, "last", false), Turn::Queued(_)));
        assert_eq!(request(&turns, "second", false), Turn::Granted);
        assert!(matches!(request(&turns, "last", false), Turn::Queued(_)));
    }

    #[test]
    fn a_failed_roll_bars_policies_but_not_people() {
        let turns = Turns::new(1);
        record(&turns, "failed", RolloutState::Stalled, 1);
        assert!(matches!(request(&turns, "follower", true), Turn::Barred(cause) if cause.contains("platform/failed")));
        assert_eq!(request(&turns, "edited", false), Turn::Granted);
    }

    #[test]
    fn asking_takes_no_turn_and_reserving_does() {
        let turns = Turns::new(1);
        let ask = |name| turns.ask(&key(name), &in_cluster("prod"), TurnRequest::default(), Timestamp::UNIX_EPOCH);
        assert_eq!([ask("first"), ask("second")], [Turn::Granted, Turn::Granted]);
        assert_eq!(request(&turns, "first", false), Turn::Granted);
        assert!(matches!(request(&turns, "second", false), Turn::Queued(_)));
    }

    #[test]
    fn while_suspended_only_a_group_that_has_a_turn_goes_on_and_no_policy_does() {
        let turns = Turns::new(2);
        turns.suspend();
        record(&turns, "rolling", RolloutState::Rolling, 1);
        assert_eq!((request(&turns, "rolling", false), turns.has_deferred()), (Turn::Granted, false));
        assert!(matches!(request(&turns, "new", false), Turn::Queued(_)) && !turns.has_deferred());
        record(&turns, "new", RolloutState::Waiting, 2);
        assert!(turns.has_deferred() && matches!(request(&turns, "rolling", true), Turn::Queued(_)));
        assert_eq!(turns.resume(), [key("new"), key("rolling")].into());
        assert_eq!(request(&turns, "new", false), Turn::Granted);
    }

    #[test]
    fn a_budget_of_zero_holds_every_roll() {
        assert!(matches!(request(&Turns::new(0), "any", false), Turn::Queued(_)));
    }
}
