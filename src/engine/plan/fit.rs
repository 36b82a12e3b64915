//! Whether the spec asks for the very successor that exists.

use super::Action;
use super::compare::Diff;
use super::facts::Flow;
use super::planner::Planner;
use crate::api::Reason;
use crate::engine::diff::same_immutables;
use crate::model::drain_tag::Course;
use crate::model::release::{is_later_release, is_later_version};
use crate::model::{Config, Group, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// With a value missing, neither a revert nor a second edit can be told from the first edit.
    Unknown,
    /// The old group is what the spec describes.
    Undone,
    /// The spec describes a third group, or the successor failed and is to be made again.
    Overtaken,
    /// It is rolled back, though the spec may still describe it.
    Rejected,
    /// It is wanted, but the policies no longer allow a replacement.
    Blocked,
    Wanted,
}

impl Planner<'_> {
    pub fn fit(&mut self, old: &Group, successor: &Group, diff: &Diff) -> Flow<Fit> {
        if self.drain_tag().rejected.is_some() {
            return Ok(Fit::Rejected);
        }
        if !self.desired.unknown.is_empty() {
            return Ok(Fit::Unknown);
        }
        let base = self.plan.successor.as_ref().and_then(|record| record.base_name.as_deref());
        let has_name = [Some(successor.id.name()), base].contains(&Some(self.at.wanted_name));
        let is_retried = successor.state() == State::CreateFailed && self.cause(successor, false).is_due();
        let is_upgrade = self.is_upgrade(old, successor);
        let is_old_sound = self.at.moves.is_empty() && old.state() != State::CreateFailed;
        if diff.immutable.is_empty() && is_old_sound {
            let is_wanted = is_upgrade && has_name && self.follows_policies(old, successor);
            return Ok(match is_wanted && self.runs_as_written(successor)? {
                true if is_retried => Fit::Overtaken,
                true => Fit::Wanted,
                false if self.spec.is_blue_green() && diff.roll.is_some() => {
                    self.check_is_another(old, successor, diff)?;
                    Fit::Overtaken
                }
                false => Fit::Undone,
            });
        }
        if is_upgrade && !self.may_replace() {
            // An edit that is itself refused sends no pod back.
            return Ok(Fit::Blocked);
        }
        // Under `drain` the fix for a bad image must not wait until the pods have moved to that image.
        let is_as_written = has_name
            && !self.is_superseded(successor)
            && (self.spec.drain.is_none() || self.is_made_of_the_spec(successor) || self.runs_as_written(successor)?);
        // A failed group cannot grow to take the pods back, so a second edit is served once it has gone.
        let is_the_better =
            old.state() == State::CreateFailed && !matches!(successor.state(), State::Creating | State::CreateFailed);
        Ok(if is_retried || !(is_as_written || is_the_better) {
            Fit::Overtaken
        } else if !self.may_replace() {
            Fit::Blocked
        } else {
            Fit::Wanted
        })
    }

    /// Holds where the next successor would be asked for just as this one was, and so would be abandoned too.
    fn check_is_another(&self, old: &Group, successor: &Group, diff: &Diff) -> Flow {
        let is_made = !matches!(successor.state(), State::CreateFailed | State::Deleting | State::DeleteFailed);
        if !is_made || self.successor_id(old, diff, diff.roll.as_ref())? != successor.id {
            return Ok(());
        }
        let message = format!(
            "EKS describes {} otherwise than it was asked for: compare status.successor.atProvider with the spec, and change that",
            successor.id
        );
        Err(Reason::UpdateFailed.because(message).into())
    }

    /// The successor stands in for a roll. Once pods have begun to move, a change of strategy no longer ends it.
    pub fn is_upgrade(&self, old: &Group, successor: &Group) -> bool {
        let goes_on = self.spec.is_blue_green() || self.drain_tag().course == Some(Course::Forward);
        let software = |it: &Config| (it.version.clone(), it.release_version.clone(), template_version(it).cloned());
        let in_template = self.desired.template_instance_type.is_some();
        goes_on
            && same_immutables(&old.config, &successor.config, in_template)
            && software(&old.config) != software(&successor.config)
    }

    /// Nothing has been edited since its create was sent, whatever EKS has made of that.
    fn is_made_of_the_spec(&self, successor: &Group) -> bool {
        let create = self.plan.memory.attempt(Action::Create, successor.id.name());
        let written = template_version(&self.desired.config);
        create.is_some_and(|create| create.spec_hash == Some(self.spec_hash()))
            && (written.is_none() || written == template_version(&successor.config))
    }

    /// It has the version, the release and the launch template that the spec writes.
    fn runs_as_written(&mut self, successor: &Group) -> Flow<bool> {
        let (wanted, live) = (&self.desired.config, &successor.config);
        let agrees = |wanted: Option<&String>, live: Option<&String>| wanted.zip(live).is_none_or(|(a, b)| a == b);
        let has_image = successor.has_custom_image()
            || (agrees(wanted.version.as_ref(), live.version.as_ref())
                && agrees(wanted.release_version.as_ref(), live.release_version.as_ref()));
        if !has_image || !agrees(template_version(wanted), template_version(live)) {
            return Ok(false);
        }
        let has_own = self.desired.wants_own_template && self.uses_described_template(successor);
        Ok(!has_own || self.own_version_for(successor)?.as_ref() == template_version(live))
    }

    /// What the spec does not write is the old group's, or a later one under a policy. The policy may have moved on since.
    fn follows_policies(&self, old: &Group, successor: &Group) -> bool {
        let (wanted, old, new) = (&self.desired.config, &old.config, &successor.config);
        let ami_type = new.ami_type.as_deref().unwrap_or_default();
        let follows_version = self.spec.follows_cluster()
            && new.version.as_ref().zip(old.version.as_ref()).is_some_and(|(new, old)| is_later_version(new, old));
        let releases = new.release_version.as_ref().zip(old.release_version.as_ref());
        let follows_release =
            self.spec.follows_releases() && releases.is_some_and(|(new, old)| is_later_release(ami_type, new, old));
        let has_version = wanted.version.is_some() || new.version == old.version || follows_version;
        let has_release = wanted.release_version.is_some()
            || new.version != old.version
            || releases.is_none_or(|(new, old)| new == old)
            || follows_release;
        let has_template = self.desired.wants_own_template
            || template_version(wanted).is_some()
            || template_version(new) == template_version(old);
        has_template && (successor.has_custom_image() || (has_version && has_release))
    }
}

pub fn template_version(config: &Config) -> Option<&String> {
    config.launch_template.as_ref()?.version.as_ref()
}
