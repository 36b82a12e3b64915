//! All that a plan knows of one of its groups.

use std::sync::Arc;

use jiff::Timestamp;

use crate::api::rollout_plan::{Line, LineStatus};
use crate::api::scope::Labels;
use crate::api::upgrade::{Activity, Followed, Outcome, Revision, StageReport};
use crate::model::release::is_later_release;
use crate::model::revisions;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Member {
    /// As namespace/name.
    pub name: String,
    pub namespace: String,
    pub plan: String,
    pub labels: Arc<Labels>,
    pub part: Part,
    /// `None` where its status is lost, restored, or for another plan.
    pub report: Option<StageReport>,
    /// It has no report, and one should come without anyone's help.
    pub is_unheard: bool,
    /// EKS is at work on it, for anyone.
    pub is_updating: bool,
    pub runs: Option<Running>,
    /// The failures that speak against a release.
    pub blames: Vec<Revision>,
    /// The releases that it has taken after they had failed in it.
    pub mended: Vec<String>,
}

/// The part that a group takes in proofs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Part {
    #[default]
    Counts,
    Paused,
    /// It is only observed, or is being deleted.
    None,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Running {
    pub line: Line,
    pub release: String,
    /// When it came to the release, unless it was made or found with it.
    pub rolled_at: Option<Timestamp>,
}

impl Member {
    pub fn with_history(self, history: &[Revision]) -> Self {
        let runs = revisions::running(history).and_then(|running| {
            let since = history.iter().filter(|it| !it.outcome.is_failure()).take_while(|it| it.has_image_of(running));
            let rolled_at = since.last().filter(|first| first.outcome != Outcome::Initial).map(|first| first.at);
            Some(Running { line: running.line()?, release: running.release_version.clone()?, rolled_at })
        });
        let leaves = self.report.as_ref().and_then(|report| report.leaves.as_deref());
        let blames: Vec<Revision> = revisions::blamed(history).chain(leaves).cloned().collect();
        let mended = history.iter().filter(|it| it.outcome.is_failure() && !blames.contains(it));
        Self { runs, mended: mended.filter_map(|it| it.release_version.clone()).collect(), blames, ..self }
    }

    pub(super) fn is_unreported(&self) -> bool {
        self.report.is_none() && self.part != Part::None
    }

    pub(super) fn follows(&self) -> &[Followed] {
        self.report.as_ref().map_or(&[], |report| &report.follows)
    }

    pub(super) fn following(&self, line: &Line) -> Option<&Followed> {
        self.follows().iter().find(|followed| followed.line == *line)
    }

    /// It goes to whatever release the line is offered.
    pub(super) fn moves_on(&self, line: &Line) -> bool {
        self.following(line).is_some_and(|followed| !followed.keeps_release)
    }

    pub(super) fn release_on(&self, line: &Line) -> Option<&String> {
        self.runs.as_ref().filter(|runs| runs.line == *line).map(|runs| &runs.release)
    }

    pub(super) fn activity(&self) -> Option<Activity> {
        self.report.as_ref()?.activity
    }

    /// A group that is not being looked at may have stopped updating long ago.
    pub(super) fn is_busy(&self) -> bool {
        let is_seen = self.part != Part::Paused && !self.report.as_ref().is_some_and(|report| report.stale);
        self.activity().is_some() || (self.is_updating && is_seen)
    }

    pub(super) fn ticket(&self) -> Option<Timestamp> {
        self.report.as_ref()?.ticket
    }

    /// It has all that its stage is offered, and waits for no place.
    pub(super) fn is_current(&self, lines: &[LineStatus]) -> bool {
        let lacks = |status: &LineStatus| {
            let (line, offered) = (&status.line, status.offered.as_ref().filter(|_| self.moves_on(&status.line)));
            offered.is_some_and(|offered| {
                self.release_on(line).is_none_or(|own| is_later_release(&line.ami_type, &offered.release, own))
            })
        };
        self.report.is_some() && self.runs.is_some() && self.ticket().is_none() && !lines.iter().any(lacks)
    }
}
