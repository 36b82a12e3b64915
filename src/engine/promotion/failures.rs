//! The releases that a stage must not take.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::Member;
use crate::api::rollout_plan::{FailedRelease, Line, RolloutPlanSpec};

const MOST_FAILURES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bar<'a> {
    Blocked,
    /// In this stage.
    Failed(&'a str),
    Unapproved,
}

pub fn bar<'a>(
    spec: &RolloutPlanSpec,
    failures: &'a [FailedRelease],
    index: usize,
    line: &Line,
    release: &str,
) -> Option<Bar<'a>> {
    if spec.blocks(release) {
        return Some(Bar::Blocked);
    }
    // A failure in a stage that has since been renamed or removed stops the release in every stage.
    let position = |failure: &FailedRelease| spec.stages.iter().position(|stage| stage.name == failure.stage);
    let failures =
        failures.iter().filter(|it| it.line == *line && it.release == release && position(it) <= Some(index));
    if let Some(first) = failures.min_by_key(|failure| position(failure)) {
        return Some(Bar::Failed(&first.stage));
    }
    (!is_approved(spec, index, release)).then_some(Bar::Unapproved)
}

pub(super) fn is_approved(spec: &RolloutPlanSpec, index: usize, release: &str) -> bool {
    let needs_approval = spec.stages.get(index).filter(|stage| stage.require_approval == Some(true));
    needs_approval.is_none_or(|stage| stage.approved.iter().flatten().any(|approved| approved == release))
}

/// A failure stays on record when its group moves on, forgets or is deleted, and ends when that group takes the release.
pub(super) fn update(
    spec: &RolloutPlanSpec,
    before: &[FailedRelease],
    by_stage: &[Vec<&Member>],
) -> Vec<FailedRelease> {
    let is_mended = |failure: &&FailedRelease| {
        let member = by_stage.iter().flatten().find(|member| member.name == failure.group);
        member.is_some_and(|member| {
            member.release_on(&failure.line) == Some(&failure.release) || member.mended.contains(&failure.release)
        })
    };
    let mut failures: Vec<FailedRelease> = before.iter().filter(|failure| !is_mended(failure)).cloned().collect();
    for (stage, members) in spec.stages.iter().zip(by_stage) {
        for (member, blame) in members.iter().flat_map(|member| member.blames.iter().map(move |it| (member, it))) {
            let Some((line, release)) = blame.line().zip(blame.release_version.clone()) else { continue };
            let (stage, group) = (stage.name.clone(), member.name.clone());
            failures.push(FailedRelease { line, release, stage, group, at: blame.at });
        }
    }
    let mut seen = BTreeSet::new();
    failures.retain(|it| seen.insert((it.line.clone(), it.release.clone(), it.stage.clone())));
    failures.sort_by_key(|failure| Reverse(failure.at));
    failures.truncate(MOST_FAILURES);
    failures
}
