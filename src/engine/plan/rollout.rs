//! `status.rollout`: whether a group holds a turn, waits for one, or bars policy rolls.

use jiff::Timestamp;

use super::Action;
use crate::api::NodeGroupStatus;
use crate::api::memory::AttemptState;
use crate::api::status::{AtProvider, Rollout, RolloutState};
use crate::model::State;

/// What a pass knows beyond status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outlook {
    pub claim: Claim,
    /// The controller could send a roll.
    pub can_act: bool,
    /// What status says of the groups is true, or soon will be again.
    pub sees: bool,
    /// A roll that has failed is still wanted, or may be.
    pub wants_failed_roll: bool,
    /// It has asked its stage for a place.
    pub wants_place: bool,
}

impl Default for Outlook {
    fn default() -> Self {
        Self { claim: Claim::None, can_act: true, sees: true, wants_failed_roll: true, wants_place: false }
    }
}

/// What the pass did about a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    None,
    /// It was refused one.
    Waits,
    /// Something brief comes first, which does not cost a place in the queue.
    KeepsPlace,
    /// It was cut short by an error that will pass, which does not cost a turn.
    KeepsTurn,
    Holds,
}

pub fn derive(status: &NodeGroupStatus, outlook: Outlook, now: Timestamp) -> Option<Rollout> {
    let before = status.rollout.as_ref();
    let state = rollout_state(status, outlook)?;
    Some(before.filter(|before| before.state == state).cloned().unwrap_or(Rollout { state, since: now }))
}

fn rollout_state(status: &NodeGroupStatus, outlook: Outlook) -> Option<RolloutState> {
    let before = status.rollout.as_ref().map(|rollout| rollout.state);
    let roll = status.memory.attempt(Action::Roll, &status.identity.as_ref()?.node_group_name);
    let failed = roll.filter(|roll| roll.has_failed && outlook.wants_failed_roll);
    let will_retry =
        outlook.can_act && outlook.claim != Claim::Waits && failed.is_some_and(|it| !it.waits_for_a_person());
    let had_turn = matches!(before, Some(RolloutState::Rolling | RolloutState::Retrying));
    let claims = outlook.claim == Claim::Holds || (outlook.claim == Claim::KeepsTurn && had_turn);
    let holds = claims || (will_retry && had_turn) || (outlook.sees && eks_is_at_work(status));
    let waits =
        outlook.claim == Claim::Waits || (outlook.claim == Claim::KeepsPlace && before == Some(RolloutState::Waiting));
    let was_rolled_back = status.memory.drain.tag().rejected.is_some_and(|rejected| rejected.is_upgrade);
    match (holds, failed.is_some() || (was_rolled_back && outlook.wants_failed_roll)) {
        (true, true) => Some(RolloutState::Retrying),
        (true, false) => Some(RolloutState::Rolling),
        (false, true) => Some(RolloutState::Stalled),
        (false, false) => waits.then_some(RolloutState::Waiting),
    }
}

/// EKS rolls the group, or makes, grows or deletes a group of a replacement or a remake.
fn eks_is_at_work(status: &NodeGroupStatus) -> bool {
    let memory = &status.memory;
    let state = |group: &Option<AtProvider>| group.as_ref().map(|group| State::of(&group.status));
    let name = status.identity.as_ref().map_or("", |identity| &identity.node_group_name);
    let is_accepted = |action, name| memory.state_of(action, name) == Some(AttemptState::Accepted);
    let is_changing = |name, group| {
        matches!(state(group), Some(State::Creating | State::Deleting))
            || [Action::Create, Action::Grow, Action::Delete].into_iter().any(|action| is_accepted(action, name))
    };
    let may_have_arrived = memory.state_of(Action::Roll, name) == Some(AttemptState::Sent)
        && state(&status.at_provider) == Some(State::Updating);
    is_accepted(Action::Roll, name)
        || may_have_arrived
        || ((status.successor.is_some() || memory.remake.is_some()) && is_changing(name, &status.at_provider))
        || status.successor.as_ref().is_some_and(|record| is_changing(&record.name, &record.at_provider))
}

#[cfg(test)]
mod tests {
    use RolloutState::*;
    use paddock_dev::json::{Doc, merge};

    use super::*;

    fn roll(state: &str, failures: i32) -> String {
        let attempt = "group: w, hash: h, token: t, at: '2026-01-01T00:00:00Z'";
        format!(
            "memory: {{attempts: {{roll/w: {{{attempt}, state: {state}, count: {failures}, hasFailed: {}}}}}}}",
            failures > 0
        )
    }

    #[test]
    fn a_turn_is_held_while_there_is_work_and_a_failed_roll_bars_while_it_is_wanted() {
        let usual = Outlook::default();
        let claim = |claim| Outlook { claim, ..usual };
        let (unable, mended) = (Outlook { can_act: false, ..usual }, Outlook { wants_failed_roll: false, ..usual });
        let successor = |state: &str| format!("successor: {{name: s, atProvider: {{arn: a, status: {state}}}}}");
        let rolled_back = || "memory: {drain: {tag: n=1 rejected=x of=upgrade}}".to_owned();
        let table = [
            (String::new(), None, usual, None),
            (String::new(), None, claim(Claim::Waits), Some(Waiting)),
            (String::new(), Some(Waiting), claim(Claim::KeepsPlace), Some(Waiting)),
            (String::new(), None, claim(Claim::KeepsPlace), None),
            (String::new(), Some(Waiting), claim(Claim::KeepsTurn), None),
            (roll("Sent", 0), Some(Rolling), claim(Claim::KeepsTurn), Some(Rolling)),
            (roll("Sent", 0), Some(Rolling), unable, None),
            (roll("Denied", 0), Some(Rolling), usual, None),
            (roll("Accepted", 0), None, unable, Some(Rolling)),
            (roll("Accepted", 0), Some(Rolling), Outlook { sees: false, ..unable }, None),
            (roll("Accepted", 1), Some(Retrying), usual, Some(Retrying)),
            (roll("Failed", 1), Some(Rolling), usual, Some(Retrying)),
            (roll("Failed", 1), Some(Retrying), unable, Some(Stalled)),
            (roll("Failed", 1), Some(Stalled), usual, Some(Stalled)),
            (roll("Failed", 1), Some(Retrying), mended, None),
            (roll("Failed", 3), Some(Retrying), usual, Some(Stalled)),
            (roll("Failed", 3), Some(Stalled), claim(Claim::Holds), Some(Retrying)),
            (rolled_back(), None, usual, Some(Stalled)),
            (rolled_back(), Some(Rolling), claim(Claim::Holds), Some(Retrying)),
            (successor("CREATING"), None, usual, Some(Rolling)),
            (successor("ACTIVE"), Some(Rolling), usual, None),
            (successor("DELETING"), None, usual, Some(Rolling)),
        ];
        for (patch, before, outlook, expected) in table {
            let mut status = "identity: {account: '1', region: r, clusterName: c, nodeGroupName: w}".value();
            merge(&mut status, &patch.as_str().value());
            let rollout = before.map(|state| Rollout { state, since: Timestamp::UNIX_EPOCH });
            let status = NodeGroupStatus { rollout, ..serde_json::from_value(status).unwrap() };
            assert_eq!(rollout_state(&status, outlook), expected, "{patch} {before:?} {outlook:?}");
        }
    }
}
