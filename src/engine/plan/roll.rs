//! Rolling a group's nodes to another version, release or launch template version.

use super::attempt::{MOST_TRIES, describe_failure};
use super::differences::{change, summary};
use super::facts::{Flow, answer};
use super::planner::Planner;
use super::target::Target;
use super::{Action, Question, Step, Write};
use crate::api::Reason;
use crate::api::memory::{Attempt, AttemptState};
use crate::api::status::RolloutState;
use crate::model::{Change, Field, Group, Roll, Update};

pub struct WantedRoll {
    /// It lacks the version of a template of our own until that version exists.
    pub roll: Roll,
    pub changes: Vec<Change>,
    by_policy: bool,
}

impl WantedRoll {
    fn changes(&self, field: Field) -> bool {
        self.changes.iter().any(|change| change.field == field.path())
    }
}

impl Planner<'_> {
    /// A value or a lookup is missing, so the roll that is planned may be only part of the one that is wanted.
    pub fn may_miss_a_difference(&self) -> bool {
        let facts = self.facts;
        !self.knows_what_rolls()
            || facts.cluster.as_ref().is_some_and(Result::is_err)
            || facts.template.as_ref().is_some_and(Result::is_err)
            || facts.releases.values().any(Result::is_err)
    }

    fn knows_what_rolls(&self) -> bool {
        [
            Field::Version,
            Field::ReleaseVersion,
            Field::LaunchTemplate,
            Field::LaunchTemplateVersion,
            Field::LaunchTemplateData,
        ]
        .into_iter()
        .all(|field| self.desired.knows(field))
    }

    pub fn wanted_roll(&mut self, group: &Group, immutable: &[Change]) -> Flow<Option<WantedRoll>> {
        // A roll that left either out would move it to the newest.
        if !self.desired.knows(Field::Version) || !self.desired.knows(Field::ReleaseVersion) {
            return Ok(None);
        }
        let live = &group.config;
        let is_replaced = self.replaces(immutable);
        let ami_type = if is_replaced { self.successor_ami_type(group) } else { live.ami_type.clone() };
        let is_custom = if is_replaced { self.successor_has_custom_image(group) } else { group.has_custom_image() };
        let target = if is_custom {
            self.check_custom_image(live);
            Target::default()
        } else {
            self.target(group, ami_type.as_deref())?
        };
        let mut changes = Vec::new();
        let mut compare = |field, from: &Option<String>, to: &Option<String>| {
            if from.is_some() && to.is_some() && from != to {
                changes.push(change(field, from.as_ref(), to.as_ref()));
            }
        };
        compare(Field::Version, &live.version, &target.version);
        compare(Field::ReleaseVersion, &live.release_version, &target.release);
        let force = self.spec.for_provider.force_update_version.unwrap_or(false);
        let mut roll = Roll { version: target.version, release_version: target.release, launch_template: None, force };

        // A template that is meant for another image must not reach these nodes.
        let for_another_image = [Field::LaunchTemplate, Field::AmiType, Field::AmiFamily].map(Field::path);
        let template_fits = !immutable.iter().any(|change| for_another_image.contains(&change.field.as_str()));
        if let Some(template) = live.launch_template.as_ref().filter(|_| template_fits && self.knows_what_rolls()) {
            let wanted = self.desired.config.launch_template.as_ref().and_then(|wanted| wanted.version.clone());
            if wanted.is_some() {
                compare(Field::LaunchTemplateVersion, &template.version, &wanted);
                roll.launch_template = Some(template.at_version(wanted));
            } else if self.wants_own_template()
                && let Some(version) = self.part(|planner| planner.own_version_for(group))?
            {
                if template.version.is_some() && version != template.version {
                    let from = template.version.as_ref().map(|number| format!("version {number}"));
                    changes.push(change(Field::LaunchTemplateData, from, Some("the spec's data")));
                }
                roll.launch_template = Some(template.at_version(version));
            }
        }
        let is_complete = group.has_custom_image() || (live.version.is_some() && live.release_version.is_some());
        Ok((is_complete && !changes.is_empty()).then_some(WantedRoll { roll, changes, by_policy: target.by_policy }))
    }

    pub fn roll(&mut self, group: &Group, wanted: &WantedRoll) -> Flow {
        let what = summary(&wanted.changes);
        if let Some(version) = wanted.roll.version.as_ref().filter(|_| wanted.changes(Field::Version)) {
            self.check_version(version, group.config.ami_type.as_deref())?;
        }
        let why = Reason::Updating.because(format!("rolling the nodes: {what}"));
        if wanted.roll.launch_template.as_ref().is_some_and(|template| template.version.is_none()) {
            self.inside_window(&what)?;
            return self.provide_template(why.reason).map(drop);
        }
        let step = Step { group: group.id.clone(), write: Write::Roll(wanted.roll.clone()), why };
        if self.plan.memory.attempt(Action::Roll, group.id.name()).is_none() && self.is_free() {
            self.recall_rolls(&step, wanted)?;
        }
        let last = self.plan.memory.attempt(Action::Roll, group.id.name());
        let is_unfinished =
            last.is_some_and(|last| !matches!(last.state, AttemptState::Confirmed | AttemptState::Lifted));
        if is_unfinished && self.previous(&step).is_none() && self.may_miss_a_difference() {
            // It only looks like a new request, and must not get new tries.
            return Ok(());
        }
        let admitted = self.admits(&step);
        let previous = self.previous(&step).map(|attempt| (attempt.state, attempt.count));
        let has_failed = previous.is_some_and(|(_, failures)| failures > 0);
        if !admitted {
            self.plan.rollout = match previous {
                Some((AttemptState::Failed, failures)) if failures >= MOST_TRIES => Some(RolloutState::Stalled),
                Some((AttemptState::Failed, _)) => Some(RolloutState::Retrying),
                _ => None,
            };
            return Ok(());
        }
        self.plan.rollout = None;
        self.active_cluster()?;
        self.take_turn(&what, wanted.by_policy && !has_failed)?;
        if has_failed {
            self.plan.rollout = Some(RolloutState::Retrying);
        }
        self.offer(step);
        Ok(())
    }

    /// Status has no attempt, perhaps because it was lost, so EKS's own record says how this roll has fared.
    fn recall_rolls(&mut self, step: &Step, wanted: &WantedRoll) -> Flow {
        // Asked only when the roll could start, so that waiting for a window costs no calls.
        self.inside_window(&summary(&wanted.changes))?;
        let history = answer(self.facts.history.as_ref(), || Question::History)?;
        if let Some(running) = history.iter().find(|update| update.status == "InProgress") {
            self.plan.in_transition = true;
            self.plan.rollout = (running.kind == "VersionUpdate").then_some(RolloutState::Rolling);
            return Err(Reason::Updating.because(format!("waiting for update {} to end", running.id)).into());
        }
        let mut rolls: Vec<&Update> = history.iter().filter(|update| update.kind == "VersionUpdate").collect();
        rolls.sort_by_key(|update| std::cmp::Reverse(update.created_at));
        let same: Vec<&Update> = rolls.into_iter().take_while(|update| asked_for(update, wanted)).collect();
        let mut attempt = Attempt { state: AttemptState::Lifted, ..Attempt::begin(step, None, "", self.at.time) };
        if let Some(last) = same.first() {
            let failures = same.iter().take_while(|update| update.status != "Successful").count();
            attempt.update_id = Some(last.id.clone());
            attempt.state = AttemptState::Succeeded;
            if failures > 0 {
                attempt.fail(describe_failure(last), self.at.time);
                attempt.count = i32::try_from(failures).unwrap_or(MOST_TRIES);
                self.plan.update = Some(last.for_status());
            }
        }
        self.plan.memory.attempts.insert(Action::Roll.key().into(), attempt);
        Ok(())
    }
}

/// A roll under way counts against the budget, and a stalled one bars policies, whatever else has happened since.
pub fn standing(roll: &Attempt) -> Option<RolloutState> {
    match roll.state {
        AttemptState::Accepted if roll.count > 0 => Some(RolloutState::Retrying),
        AttemptState::Accepted => Some(RolloutState::Rolling),
        AttemptState::Failed if roll.count >= MOST_TRIES => Some(RolloutState::Stalled),
        _ => None,
    }
}

/// Whether a past update asked for all that this roll would change.
fn asked_for(update: &Update, wanted: &WantedRoll) -> bool {
    let template = wanted.roll.launch_template.as_ref().and_then(|template| template.version.as_ref());
    [
        (Field::Version, "Version", wanted.roll.version.as_ref()),
        (Field::ReleaseVersion, "ReleaseVersion", wanted.roll.release_version.as_ref()),
        (Field::LaunchTemplateVersion, "LaunchTemplateVersion", template),
        (Field::LaunchTemplateData, "LaunchTemplateVersion", template),
    ]
    .into_iter()
    .all(|(field, param, value)| !wanted.changes(field) || update.params.get(param) == value)
}
