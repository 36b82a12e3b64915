//! `status.history`, newest first: adding to it, and reading which releases it speaks against.

use jiff::Timestamp;

use super::release::{is_later_release, is_later_version};
use super::{Config, Update};
use crate::api::rollout_plan::Line;
use crate::api::upgrade::{Outcome, Revision};

const MOST: usize = 5;

impl Revision {
    pub fn of(config: &Config, outcome: Outcome, at: Timestamp) -> Self {
        Self {
            ami_type: config.ami_type.clone(),
            version: config.version.clone(),
            release_version: config.release_version.clone(),
            template_version: config.launch_template.as_ref().and_then(|template| template.version.clone()),
            outcome,
            at,
        }
    }

    /// What a roll of a group with this `config` was going to.
    pub fn of_roll(roll: &Update, config: &Config, outcome: Outcome, at: Timestamp) -> Self {
        let (param, present) = (|name: &str| roll.params.get(name).cloned(), Self::of(config, outcome, at));
        Self {
            version: param("Version").or(present.version.clone()),
            release_version: param("ReleaseVersion"),
            template_version: param("LaunchTemplateVersion").or(present.template_version.clone()),
            ..present
        }
    }

    pub fn line(&self) -> Option<Line> {
        Some(Line { ami_type: self.ami_type.clone()?, version: self.version.clone()? })
    }

    pub fn has_image_of(&self, other: &Self) -> bool {
        (&self.ami_type, &self.version, &self.release_version)
            == (&other.ami_type, &other.version, &other.release_version)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.has_image_of(other) && self.template_version == other.template_version
    }

    pub fn has_lower_version_than(&self, other: &Self) -> bool {
        other.version.as_ref().zip(self.version.as_ref()).is_some_and(|(other, own)| is_later_version(other, own))
    }

    pub fn is_lower_than(&self, other: &Self) -> bool {
        let Some(ami_type) = self.ami_type.as_ref().filter(|_| self.ami_type == other.ami_type) else { return false };
        let releases = other.release_version.as_ref().zip(self.release_version.as_ref());
        self.has_lower_version_than(other)
            || (self.version == other.version && releases.is_some_and(|(a, b)| is_later_release(ami_type, a, b)))
    }
}

/// What the group runs.
pub fn running(history: &[Revision]) -> Option<&Revision> {
    history.iter().find(|it| !it.outcome.is_failure())
}

/// The group has gone back from what it ran.
pub fn note_rollback(history: &mut [Revision], at: Timestamp) {
    let Some(left) = running(history).cloned() else { return };
    for revision in history.iter_mut().filter(|it| it.has_image_of(&left) && !it.outcome.is_failure()) {
        (revision.outcome, revision.at) = (Outcome::RolledBack, at);
    }
}

/// Failing again at the same thing adds nothing. What the group runs is never pushed out.
pub fn add(history: &mut Vec<Revision>, revision: Revision) {
    let mut failures = history.iter_mut().take_while(|it| it.outcome.is_failure());
    if let Some(known) = failures.find(|it| it.has_image_of(&revision) && revision.outcome.is_failure()) {
        known.template_version = revision.template_version.or(known.template_version.take());
        known.outcome = if known.outcome == Outcome::Failed { revision.outcome } else { known.outcome };
        return;
    }
    history.insert(0, revision);
    if history.len() > MOST {
        let is_last_running = history.iter().position(|it| !it.outcome.is_failure()) == Some(MOST);
        history.remove(if is_last_running { MOST - 1 } else { MOST });
    }
}

/// The failures that speak against a release. One that kept the release was a change of something else, and one that a
/// success followed is over.
pub fn blamed(history: &[Revision]) -> impl Iterator<Item = &Revision> {
    let blames = |(index, failure): &(usize, &Revision)| {
        let (later, earlier) = history.split_at(*index);
        failure.outcome.is_failure()
            && !running(earlier).is_some_and(|before| before.has_image_of(failure))
            && !later.iter().any(|it| !it.outcome.is_failure() && it.has_image_of(failure))
    };
    history.iter().enumerate().filter(blames).map(|(_, failure)| failure)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Such as `2F` for the release 2, Failed.
    fn revision(word: &str) -> Revision {
        let outcome = match &word[1..] {
            "F" => Outcome::Failed,
            "R" => Outcome::RolledBack,
            _ => Outcome::Succeeded,
        };
        Revision { release_version: Some(word[..1].into()), outcome, ..Revision::default() }
    }

    fn history(words: &str) -> Vec<Revision> {
        words.split_whitespace().map(revision).collect()
    }

    #[test]
    fn history_keeps_five_and_always_what_runs() {
        for (before, added, after) in [
            ("1", "2F", "2F 1"),
            ("2F 1", "2F", "2F 1"),
            ("2F 1", "2R", "2R 1"),
            ("2F 1", "2", "2 2F 1"),
            ("5 4 3 2 1", "6", "6 5 4 3 2"),
            ("5F 4F 3F 2F 1", "6F", "6F 5F 4F 3F 1"),
        ] {
            let mut all = history(before);
            add(&mut all, revision(added));
            assert_eq!(all, history(after), "{added} after {before}");
        }
    }

    #[test]
    fn a_release_is_blamed_for_a_failure_that_brought_it_until_it_succeeds() {
        for (words, expected) in
            [("2F 1", "2"), ("1F 1", ""), ("2 2F 1", ""), ("3 2F 1", "2"), ("1 2R 1", "2"), ("3 2F 2", "")]
        {
            let all = history(words);
            assert_eq!(
                blamed(&all).filter_map(|it| it.release_version.clone()).collect::<String>(),
                expected,
                "{words}"
            );
        }
    }
}
