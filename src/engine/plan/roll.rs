//! Rolling a group's nodes to another version, release or launch template version.

use super::facts::{Flow, reply};
use super::gate::Disruption;
use super::planner::Planner;
use super::rollout::Claim;
use super::target::Target;
use super::{Action, Question, Step, Write};
use crate::api::Reason;
use crate::api::memory::{Attempt, AttemptState};
use crate::engine::diff::{self, Difference, in_words};
use crate::engine::record;
use crate::model::{Count, Field, Group, Roll};

pub struct WantedRoll {
    /// It lacks the version of a template of our own until that version exists.
    roll: Roll,
    pub differences: Vec<Difference>,
    pub by_policy: bool,
}

impl WantedRoll {
    pub fn changes(&self, field: Field) -> bool {
        self.differences.iter().any(|difference| difference.field == field)
    }

    pub fn changes_template(&self) -> bool {
        self.changes(Field::LaunchTemplateVersion) || self.changes(Field::LaunchTemplateData)
    }

    fn has_written_change(&self) -> bool {
        !self.by_policy || self.changes_template()
    }

    pub fn step(&self, group: &Group) -> Step {
        let why = Reason::Updating.because(format!("rolling the nodes: {}", in_words(&self.differences)));
        Step::new(&group.id, Write::Roll(self.roll.clone()), why)
    }

    /// Whether the attempt had this target, with or without force.
    fn is_target_of(&self, attempt: &Attempt, group: &Group) -> bool {
        let step = |force| Step { write: Write::Roll(Roll { force, ..self.roll.clone() }), ..self.step(group) };
        [false, true].into_iter().any(|force| step(force).hash() == attempt.hash)
    }

    /// What it changes, by the names that EKS's record of an update has.
    fn params(&self) -> Vec<(&'static str, Option<&String>)> {
        let template = self.roll.launch_template.as_ref().and_then(|template| template.version.as_ref());
        let all = [
            (Field::Version, "Version", self.roll.version.as_ref()),
            (Field::ReleaseVersion, "ReleaseVersion", self.roll.release_version.as_ref()),
            (Field::LaunchTemplateVersion, "LaunchTemplateVersion", template),
            (Field::LaunchTemplateData, "LaunchTemplateVersion", template),
        ];
        let is_named = |field| field != Field::ReleaseVersion || self.roll.release_version.is_some();
        let changed = all.into_iter().filter(|(field, ..)| self.changes(*field) && is_named(*field));
        changed.map(|(_, name, value)| (name, value)).collect()
    }
}

impl Planner<'_> {
    /// A value or a lookup is missing, so the roll that is planned may be only part of the one that is wanted.
    pub fn may_miss_a_difference(&self) -> bool {
        self.policies.is_unsure || self.lacks_a_fact()
    }

    fn lacks_a_fact(&self) -> bool {
        let facts = self.facts;
        !self.knows_what_rolls()
            || facts.cluster.as_ref().is_some_and(Result::is_err)
            || facts.own_template.iter().chain(&facts.adopted_template).any(Result::is_err)
            || facts.releases.values().any(Result::is_err)
    }

    pub fn knows_what_rolls(&self) -> bool {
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

    pub fn wanted_roll(&mut self, group: &Group, immutable: &[Difference]) -> Flow<Option<WantedRoll>> {
        // A roll that left either out would move it to the newest.
        if !self.desired.knows(Field::Version) || !self.desired.knows(Field::ReleaseVersion) {
            return Ok(None);
        }
        let live = &group.config;
        let is_replaced = self.replaces(immutable);
        let ami_type = if is_replaced { self.inherited_ami_type(group) } else { live.ami_type.clone() };
        let is_custom = if is_replaced { self.inherits_custom_image(group) } else { group.has_custom_image() };
        let target = if is_custom {
            self.check_custom_image(live);
            self.policies.follows.get_or_insert_default();
            Target::default()
        } else {
            self.target(group, ami_type.as_deref())?
        };
        let force = self.spec.for_provider.force_update_version.unwrap_or(false);
        let mut roll = Roll { version: target.version, release_version: target.release, launch_template: None, force };

        // A template that is meant for another image must not reach these nodes.
        let for_another_image = [Field::LaunchTemplate, Field::AmiType, Field::AmiFamily];
        let template_fits = !immutable.iter().any(|difference| for_another_image.contains(&difference.field))
            && !self.desired.typed_groups.contains(group.id.name());
        let template = live.launch_template.as_ref().filter(|_| template_fits && self.knows_what_rolls());
        let written = self.desired.config.launch_template.as_ref().and_then(|wanted| wanted.version.clone());
        roll.launch_template = template.filter(|_| written.is_some()).map(|template| template.at_version(written));
        let mut differences = diff::software(&roll, live);
        if let Some(template) = template.filter(|_| self.desired.wants_own_template)
            && let Some(version) = self.part(|planner| planner.own_version_for(group))?
        {
            if let Some(in_use) = template.version.as_deref().filter(|_| version != template.version) {
                let live = self.read_template()?.and_then(|template| template.version(Some(in_use)));
                differences.extend(diff::template(in_use, live, self.desired.template.as_ref()));
                self.part(|planner| planner.warn_of_cluster_group(group, &differences))?;
            }
            roll.launch_template = Some(template.at_version(version));
        }
        let is_complete = group.has_custom_image() || (live.version.is_some() && live.release_version.is_some());
        let mut wanted = WantedRoll { roll, differences, by_policy: target.by_policy };
        // Another request would get new tries, so one that EKS has taken stays as it was.
        let attempt = self.plan.memory.attempt(Action::Roll, group.id.name());
        if target.omits_release && !attempt.is_some_and(|it| !it.is_refused() && wanted.is_target_of(it, group)) {
            wanted.roll.release_version = None;
        }
        Ok((is_complete && !wanted.differences.is_empty()).then_some(wanted))
    }

    /// Tells whether the roll on record is still wanted, and closes it once no roll is.
    pub fn review_roll(&mut self, group: &Group, wanted: Option<&WantedRoll>) -> Flow {
        let attempt = self.plan.memory.attempt(Action::Roll, group.id.name());
        let Some(attempt) = attempt.filter(|_| !self.may_miss_a_difference()) else { return Ok(()) };
        self.plan.outlook.wants_failed_roll = wanted.is_some_and(|wanted| wanted.is_target_of(attempt, group));
        // A written change that failed must not go on to the next group because a release has joined it.
        self.plan.outlook.wants_place |= attempt.has_failed && wanted.is_some_and(WantedRoll::has_written_change);
        if wanted.is_some() || self.is_busy(group) {
            return Ok(());
        }
        if attempt.has_failed {
            // Someone may have finished it by hand.
            let unfinished = match reply(self.facts.history.as_ref(), || Question::History)? {
                Ok(history) => record::unfinished_rolls(history).first().map(|update| update.id.clone()),
                Err(_) => attempt.update_id.clone(),
            };
            unfinished.into_iter().for_each(|id| self.note_unfinished_roll(id));
        }
        self.settle(Action::Roll, group);
        Ok(())
    }

    pub fn note_unfinished_roll(&mut self, update_id: String) {
        if self.plan.memory.unfinished_roll.as_ref() != Some(&update_id) {
            self.plan.warnings.push(Reason::UpdateFailed.because(unfinished_roll_message(&update_id)));
            self.plan.memory.unfinished_roll = Some(update_id);
        }
    }

    pub fn roll(&mut self, group: &Group, wanted: &WantedRoll) -> Flow {
        let (what, step) = (in_words(&wanted.differences), wanted.step(group));
        if let Some(version) = wanted.roll.version.as_ref().filter(|_| wanted.changes(Field::Version)) {
            self.check_version(version, group.config.ami_type.as_deref())?;
        }
        if wanted.changes_template() {
            self.check_template_roll(group)?;
        }
        if wanted.roll.launch_template.as_ref().is_some_and(|template| template.version.is_none()) {
            self.may_prepare(&what)?;
            return self.provide_template(Reason::Updating).map(drop);
        }
        if self.plan.memory.attempt(Action::Roll, group.id.name()).is_none() && self.is_free() {
            self.recall_rolls(&step, wanted)?;
        }
        let memory = &self.plan.memory;
        let last = memory.state_of(Action::Roll, group.id.name());
        let is_unfinished = last.is_some_and(|state| !matches!(state, AttemptState::Confirmed | AttemptState::Lifted));
        let has_failed = memory.previous(&step).is_some_and(|attempt| attempt.has_failed);
        if is_unfinished && memory.previous(&step).is_none() {
            // It may only look like a new request, and must then not get new tries.
            if self.lacks_a_fact() {
                return Ok(());
            }
            self.await_offer(&what)?;
        }
        self.check_capacity_block(group, &what)?;
        // Two groups whose rolls have both failed must not bar each other's retries.
        let by_policy = wanted.by_policy && !has_failed;
        if self.disrupt(Disruption::Roll { by_policy }, &what, step)? {
            self.plan.outlook.wants_failed_roll = true;
        }
        Ok(())
    }

    /// A new node needs room in the block before an old one leaves it, and a block has none to spare.
    pub fn check_capacity_block(&mut self, group: &Group, what: &str) -> Flow {
        let config = &group.config;
        if config.capacity_type.as_deref() != Some("CAPACITY_BLOCK")
            || (config.scaling_config.desired_size == Some(0) && self.count(group)? == Count::default())
        {
            return Ok(());
        }
        let message = format!("{what} waits until {} has no nodes, as a capacity block needs: scale it to 0", group.id);
        Err(Reason::Drifted.because(message).into())
    }

    /// Status has no attempt, perhaps because it was lost, so EKS's own record says how this roll has fared.
    fn recall_rolls(&mut self, step: &Step, wanted: &WantedRoll) -> Flow {
        let history = self.history()?;
        if let Some(running) = history.iter().find(|update| update.status == "InProgress") {
            self.plan.in_transition = true;
            self.plan.outlook.claim = if running.kind == "VersionUpdate" { Claim::Holds } else { Claim::None };
            return Err(Reason::Updating.because(format!("waiting for update {} to end", running.id)).into());
        }
        let past = record::past_rolls(history, &wanted.params());
        self.plan.memory.recall(step, &past, self.at.time);
        if let Some(failed) = past.first().filter(|update| update.status != "Successful") {
            self.plan.update = Some(failed.for_status());
        }
        Ok(())
    }
}

pub fn unfinished_roll_message(update_id: &str) -> String {
    format!(
        "update {update_id} failed and is no longer wanted, so some nodes may still run what it was rolling to, \
         until the next roll succeeds"
    )
}
