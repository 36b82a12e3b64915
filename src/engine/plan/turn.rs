//! What a roll, and each half of a replacement, waits for: a window, and a turn within its cluster.

use jiff::Timestamp;

use super::facts::{Flow, Stop};
use super::planner::Planner;
use super::{Question, Turn};
use crate::api::status::RolloutState;
use crate::api::{Reason, annotation};
use crate::model::window::Windows;

impl Planner<'_> {
    pub fn windows(&self) -> Flow<Windows> {
        let windows = self.spec.upgrade.as_ref().and_then(|upgrade| upgrade.windows.as_deref()).unwrap_or_default();
        Ok(Windows::parse(windows).map_err(|error| Reason::InvalidSpec.because(error))?)
    }

    pub fn inside_window(&mut self, what: &str) -> Flow {
        let now = self.at.time.now;
        let Some(opens) = self.windows()?.closed_until(now) else { return Ok(()) };
        let key = annotation::ROLL_NOW_UNTIL;
        let advice = match self.at.object.annotation(key).map(|text| (text, text.parse::<Timestamp>())) {
            Some((_, Ok(until))) if until > now => return Ok(()),
            Some((text, Err(_))) => format!("the annotation {key} is {text:?}, which is no time such as {opens}"),
            _ => format!("to start sooner, set the annotation {key} to a time that lies ahead"),
        };
        self.plan.next_window = Some(opens);
        self.wake_at(Some(opens));
        Err(Reason::WaitingForWindow
            .because(format!("{what} waits for the window that opens at {opens}; {advice}"))
            .into())
    }

    /// Call it last before offering the step, since it takes the turn.
    pub fn take_turn(&mut self, what: &str, by_policy: bool) -> Flow {
        self.inside_window(what)?;
        let cause = match self.facts.turn.as_ref().ok_or(Stop::Ask(Question::Turn { by_policy }))? {
            Turn::Granted => {
                self.plan.rollout = Some(RolloutState::Rolling);
                return Ok(());
            }
            Turn::Queued(cause) => {
                self.plan.rollout = Some(RolloutState::Waiting);
                cause
            }
            Turn::Barred(cause) => cause,
        };
        Err(Reason::WaitingForTurn.because(format!("{what} waits: {cause}")).into())
    }

    /// A cheap change on the way does not cost a group its place. One that cannot go on must not block those behind it.
    pub fn keep_place(&mut self) {
        let before = self.at.status.rollout.as_ref().map(|rollout| rollout.state);
        let is_stuck = self.at.read_only || (self.plan.step.is_none() && !self.at.holds.is_empty());
        let is_kept =
            |state: &RolloutState| !is_stuck && matches!(state, RolloutState::Waiting | RolloutState::Retrying);
        self.plan.rollout = self.plan.rollout.or(before.filter(is_kept));
    }
}
