//! The phase of a replacement, from its two groups and what the planner makes of the successor.

use crate::api::status::Phase;
use crate::model::State;

/// One of the two groups.
#[derive(Clone, Copy, Debug)]
pub struct Side {
    /// `None` while EKS does not show it.
    pub state: Option<State>,
    pub delete_is_committed: bool,
}

impl Side {
    /// It may be going though it still reads ACTIVE, so the other group must not go on its account.
    pub fn is_going(self) -> bool {
        self.delete_is_committed || self.is_seen_going()
    }

    fn is_seen_going(self) -> bool {
        self.state.is_some_and(State::is_going)
    }
}

/// How the successor stands to the spec.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verdict {
    /// A value is missing, or the policies allow no replacement.
    #[default]
    Unknown,
    /// The edit was undone or overtaken, or the successor failed and is to be made again.
    Unwanted,
    /// It is not yet healthy, at rest and as the spec says.
    Unverified,
    /// The old group's nodes still have pods.
    Draining,
    Soaking,
    Unapproved,
    Ready,
}

pub fn derive(old: Side, successor: Side, verdict: Verdict) -> Phase {
    let is_being_made = matches!(successor.state, None | Some(State::Creating | State::CreateFailed));
    match verdict {
        _ if old.is_seen_going() => Phase::Retiring,
        _ if successor.is_going() => Phase::Abandoning,
        _ if old.is_going() => Phase::Retiring,
        Verdict::Unwanted if successor.state.is_some() => Phase::Abandoning,
        _ if is_being_made => Phase::Creating,
        Verdict::Unknown | Verdict::Unwanted | Verdict::Unverified => Phase::Verifying,
        Verdict::Draining => Phase::Draining,
        Verdict::Soaking => Phase::Soaking,
        Verdict::Unapproved => Phase::WaitingForApproval,
        Verdict::Ready => Phase::Retiring,
    }
}

#[cfg(test)]
mod tests {
    use State::*;

    use super::*;

    #[test]
    fn each_state_of_the_two_groups_has_one_phase() {
        let seen = |state| Side { state: Some(state), delete_is_committed: false };
        let (absent, doomed) =
            (Side { state: None, ..seen(Active) }, Side { delete_is_committed: true, ..seen(Active) });
        let table = [
            (seen(Active), absent, Verdict::Unwanted, Phase::Creating),
            (seen(Active), seen(Creating), Verdict::Unverified, Phase::Creating),
            (seen(Active), seen(CreateFailed), Verdict::Unknown, Phase::Creating),
            (seen(Active), seen(Degraded), Verdict::Unverified, Phase::Verifying),
            (seen(Active), seen(Active), Verdict::Unknown, Phase::Verifying),
            (seen(Active), seen(Active), Verdict::Draining, Phase::Draining),
            (seen(Active), seen(Active), Verdict::Soaking, Phase::Soaking),
            (seen(Active), seen(Active), Verdict::Unapproved, Phase::WaitingForApproval),
            (seen(CreateFailed), seen(Active), Verdict::Ready, Phase::Retiring),
            (doomed, seen(Active), Verdict::Unwanted, Phase::Retiring),
            (seen(Deleting), seen(Creating), Verdict::Unwanted, Phase::Retiring),
            (seen(Active), seen(Creating), Verdict::Unwanted, Phase::Abandoning),
            (seen(Active), doomed, Verdict::Ready, Phase::Abandoning),
            (doomed, seen(DeleteFailed), Verdict::Ready, Phase::Abandoning),
        ];
        for (old, successor, verdict, phase) in table {
            assert_eq!(derive(old, successor, verdict), phase, "{old:?} {successor:?} {verdict:?}");
        }
    }
}
