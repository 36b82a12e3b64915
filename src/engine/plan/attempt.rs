//! The life of one write: recorded, sent, answered, followed, and perhaps tried again.

use jiff::{SignedDuration, Timestamp};

use super::time::doubled;
use super::{Action, Step, Time, Write};
use crate::api::memory::{Attempt, AttemptState as At, Memory};
use crate::api::{Hold, Reason};
use crate::model::{Group, Issue, State, Update, digest};
use crate::ports::cloud::{self, ErrorKind};

pub const MOST_TRIES: i32 = 3;
/// Doubling from two seconds, this many pauses come to four minutes.
const MOST_WAITS_FOR_A_ROLE: i32 = 7;
/// How long after a create EKS may still say that the group does not exist.
const CREATE_LAG: i64 = 120;
/// How long after another write a read may still show what was before.
const READ_LAG: i64 = 10;
const AFTER_REFUSAL: i64 = 600;
const DRIFT_REPEAT_WINDOW: SignedDuration = SignedDuration::from_mins(30);

pub const TO_TRY_NOW: &str = "give the annotation paddock.dev/reconcile-requested-at a new value";

impl Memory {
    pub fn attempt(&self, action: Action, group: &str) -> Option<&Attempt> {
        self.attempts.get(action.key()).filter(|attempt| attempt.group == group)
    }

    pub fn attempt_mut(&mut self, action: Action, group: &str) -> Option<&mut Attempt> {
        self.attempts.get_mut(action.key()).filter(|attempt| attempt.group == group)
    }

    pub fn state_of(&self, action: Action, group: &str) -> Option<At> {
        self.attempt(action, group).map(|attempt| attempt.state)
    }

    /// Until when a group that cannot be seen may yet turn up, because it was created a moment ago.
    pub fn may_appear_until(&self, group: &str, time: Time) -> Option<Timestamp> {
        let create = self.attempt(Action::Create, group)?;
        matches!(create.state, At::Sent | At::Accepted | At::Succeeded)
            .then(|| time.pause_until(create.at, CREATE_LAG))?
    }

    /// Likewise for a launch template.
    pub fn template_may_appear_until(&self, time: Time) -> Option<Timestamp> {
        let write = self.attempts.get(Action::Template.key())?;
        matches!(write.state, At::Sent | At::Succeeded).then(|| time.pause_until(write.at, READ_LAG))?
    }

    /// A person has asked for another try at whatever is stuck.
    pub fn lift(&mut self) {
        for (key, attempt) in &mut self.attempts {
            let left_a_difference = attempt.state == At::Succeeded && key != Action::Create.key();
            if attempt.is_stuck() || left_a_difference {
                attempt.reset(At::Lifted);
            }
        }
    }

    /// Forgets the attempts at a group that is gone, but not how often creating it failed.
    pub fn forget_group(&mut self, group: &str) {
        self.attempts.retain(|key, attempt| attempt.group != group || key == Action::Create.key());
    }

    /// Takes in what a group's state says of its create and its delete.
    pub fn see(&mut self, group: &Group, time: Time) {
        if let Some(create) = self.attempt_mut(Action::Create, group.id.name()) {
            match (group.state(), create.state) {
                (State::Deleting | State::DeleteFailed, _) => create.state = At::Confirmed,
                (State::CreateFailed, At::Sent | At::Accepted | At::Deferred) => {
                    create.fail(describe(&group.issues), time)
                }
                (State::Creating, At::Sent | At::Deferred) => create.state = At::Accepted,
                (State::Active | State::Updating | State::Degraded, At::Sent | At::Accepted | At::Deferred) => {
                    create.reset(At::Succeeded);
                }
                _ => {}
            }
        }
        if let Some(delete) = self.attempt_mut(Action::Delete, group.id.name()) {
            match (group.state(), delete.state) {
                (State::Deleting, At::Sent) => delete.state = At::Accepted,
                (State::DeleteFailed, At::Accepted) => delete.fail(describe(&group.issues), time),
                _ => {}
            }
        }
    }

    /// Takes in what DescribeUpdate says of an accepted update.
    pub fn follow(&mut self, action: Action, group: &Group, update: Option<&Update>, time: Time) {
        let Some(attempt) = self.attempt_mut(action, group.id.name()) else { return };
        // An update that EKS has lost, or whose state we do not know, is over once the group says so.
        let seems_over = group.state() != State::Updating && time.pause_until(attempt.at, CREATE_LAG).is_none();
        match update.map(|update| (update.status.as_str(), update)) {
            Some(("InProgress", _)) => {}
            Some(("Failed" | "Cancelled", update)) => attempt.fail(describe_failure(update), time),
            other if seems_over || matches!(other, Some(("Successful", _))) => {
                (attempt.state, attempt.at) = (At::Succeeded, time.now);
                self.desired_size = attempt.size.or(self.desired_size);
            }
            _ => {}
        }
    }
}

impl Attempt {
    /// The record of `step`, after `previous` with the same request. `salt` is never the same twice.
    pub fn begin(step: &Step, previous: Option<&Self>, salt: &str, time: Time) -> Self {
        let hash = step.hash();
        let fresh = Self {
            group: step.group.name().into(),
            token: digest(&(salt, &hash, time.now), 40),
            hash,
            at: time.now,
            size: match &step.write {
                Write::Configure(patch) => patch.scaling.desired_size,
                _ => None,
            },
            ..Self::default()
        };
        let Some(previous) = previous else { return fresh };
        let carried = Self { count: previous.count, repeats: previous.repeats, ..fresh };
        match previous.state {
            At::Sent => Self { at: time.now, ..previous.clone() },
            At::Deferred | At::Rejected => Self { deferrals: previous.deferrals, ..carried },
            At::Succeeded | At::Confirmed if step.write.action() != Action::Create => {
                let had_no_effect = previous.state == At::Succeeded && previous.size.is_none();
                let repeats =
                    if time.now.duration_since(previous.at) < DRIFT_REPEAT_WINDOW { previous.repeats + 1 } else { 0 };
                Self { count: if had_no_effect { previous.count + 1 } else { 0 }, repeats, ..carried }
            }
            _ => carried,
        }
    }

    /// Something keeps changing the size back.
    pub fn is_contested(&self) -> bool {
        self.size.is_some() && self.repeats >= 2
    }

    pub fn accept(&mut self, action: Action, update_id: Option<String>, time: Time) {
        let takes_time = matches!(action, Action::Create | Action::Configure | Action::Roll | Action::Delete);
        self.state = if takes_time { At::Accepted } else { At::Succeeded };
        (self.update_id, self.at) = (update_id, time.now);
    }

    /// After an error that may have let the write through, the attempt stays unanswered and keeps its token.
    pub fn refuse(&mut self, error: &cloud::Error, time: Time) {
        self.state = match error.kind {
            // What exists may be the work of an earlier try, and not be visible yet.
            ErrorKind::Retry | ErrorKind::AlreadyExists => return,
            ErrorKind::Denied => At::Denied,
            ErrorKind::Rejected => At::Rejected,
            ErrorKind::RoleTooNew if self.deferrals >= MOST_WAITS_FOR_A_ROLE => At::Rejected,
            ErrorKind::RoleTooNew | ErrorKind::Busy | ErrorKind::NotFound => At::Deferred,
        };
        self.deferrals = self.deferrals.saturating_add(1);
        (self.message, self.at) = (Some(error.to_string()), time.now);
    }

    /// Nothing of this kind is wanted any more.
    pub fn settle(&mut self, time: Time) {
        if matches!(self.state, At::Sent | At::Succeeded) {
            self.reset(At::Confirmed);
            self.at = time.now;
        } else if self.is_stuck() {
            self.reset(At::Lifted);
        }
    }

    /// Why `step`, the same request again, may not be sent now, and until when.
    pub fn pause(&self, step: &Step, time: Time) -> Option<(Hold, Option<Timestamp>)> {
        let said = self.message.as_deref().unwrap_or_default();
        let wait = |seconds, hold| time.pause_until(self.at, seconds).map(|until| (hold, Some(until)));
        let refused = |reason: Reason| {
            reason.because(format!("{said} (sent again every ten minutes; to send it now, {TO_TRY_NOW})"))
        };
        let stall = |what: String| Reason::UpdateFailed.because(format!("{what}; change the spec, or {TO_TRY_NOW}"));
        match (self.state, step.write.action()) {
            (At::Sent | At::Lifted, _) => None,
            (At::Deferred, _) => wait(doubled(2, self.deferrals - 1, 300), Reason::AwsError.because(said)),
            (At::Denied, _) => wait(AFTER_REFUSAL, refused(Reason::AccessDenied)),
            (At::Rejected, _) => wait(AFTER_REFUSAL, refused(Reason::Rejected)),
            (_, Action::Create) => None,
            (At::Failed, Action::Delete) => wait(
                doubled(300, self.count - 1, 3600),
                Reason::DeleteFailed.because(format!(
                    "EKS failed to delete {}: {said}; remove the cause, then wait or {TO_TRY_NOW}",
                    step.group
                )),
            ),
            (At::Failed, _) if self.count >= MOST_TRIES => {
                Some((stall(format!("{said}; it was tried {} times", self.count)), None))
            }
            (At::Failed, _) => wait(
                doubled(60, 2 * (self.count - 1), 3600),
                Reason::Updating.because(format!("{said}; that was try {} of {MOST_TRIES}", self.count)),
            ),
            (At::Succeeded, Action::Roll) => wait(6 * READ_LAG, step.why.clone()).or_else(|| {
                Some((stall(format!("the roll succeeded but left a difference ({})", step.why.message)), None))
            }),
            (At::Succeeded, _) if self.count + 1 >= MOST_TRIES => wait(
                AFTER_REFUSAL,
                stall(format!("AWS accepts the change but does not keep it ({})", step.why.message)),
            ),
            (At::Confirmed, Action::Roll) => wait(6 * READ_LAG, step.why.clone()),
            (At::Accepted | At::Succeeded | At::Confirmed, _) => wait(READ_LAG, step.why.clone()),
        }
    }

    pub fn fail(&mut self, message: String, time: Time) {
        (self.state, self.at, self.message) = (At::Failed, time.now, Some(message));
        self.count = self.count.saturating_add(1);
    }

    fn is_stuck(&self) -> bool {
        matches!(self.state, At::Deferred | At::Denied | At::Rejected | At::Failed)
    }

    fn reset(&mut self, state: At) {
        (self.state, self.count, self.deferrals, self.message) = (state, 0, 0, None);
    }
}

pub fn describe(issues: &[Issue]) -> String {
    if issues.is_empty() {
        return "EKS gives no cause".into();
    }
    issues.iter().map(|issue| format!("{}: {}", issue.code, issue.message)).collect::<Vec<_>>().join("; ")
}

pub fn describe_failure(update: &Update) -> String {
    format!("update {} ended as {}: {}", update.id, update.status, describe(&update.errors))
}
