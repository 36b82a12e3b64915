//! Making a group that does not exist, and making a failed one again.

use super::attempt::{MOST_TRIES, TO_TRY_NOW, describe};
use super::facts::Flow;
use super::planner::Planner;
use super::size::NO_SIZE;
use super::target::custom_image_message;
use super::time::doubled;
use super::{Action, Step, Write};
use crate::api::memory::{Attempt, AttemptState};
use crate::api::node_group::ManagementPolicy;
use crate::api::{Hold, Reason};
use crate::model::{Config, ExternalId, Group, NodeRepair, UpdateConfig, digest};

/// Health issues that are EKS's own, so that another try may well succeed.
const PASSING_ISSUES: [&str; 2] = ["IamThrottling", "InternalFailure"];

impl Planner<'_> {
    pub fn absent(&mut self) -> Flow {
        let id = self.at.id;
        if let Some(successor) = self.plan.successor.as_ref().and_then(|record| id.sibling(&record.name).ok()) {
            self.await_create(&successor)?;
        }
        if !self.at.moves.is_empty() || self.at.wanted_name != id.name() {
            self.await_create(id)?;
            self.delete_template(Reason::Creating)?;
            self.wait(
                Reason::Creating
                    .because(format!("leaving {id}, which does not exist, for the group that the spec names")),
            );
            return Ok(());
        }
        if !self.spec.allows(ManagementPolicy::Create) {
            return Err(Reason::Drifted
                .because(format!("{id} does not exist, and managementPolicies lacks Create"))
                .into());
        }
        if !self.at.holds.is_empty() {
            return Ok(());
        }
        self.part(|planner| planner.windows())?;
        let mut config = self.desired.config.clone();
        config.scaling_config = config.scaling_config.for_create();
        config.ami_type = config.ami_type.or_else(|| self.desired.inferred_ami_type.clone());
        config.tags.get_or_insert_default().extend(self.owner_tags());
        let why = Reason::Creating.because(format!("EKS is creating {id}"));
        if let Some(step) = self.create_step(id, config, self.desired.custom_image, why)?
            && self.offer_create(step)
        {
            self.plan.memory.desired_size = Some(self.desired.config.scaling_config.desired_size.unwrap_or(NO_SIZE));
        }
        Ok(())
    }

    /// The create, once all that it needs is there. `None` while our launch template is written first.
    pub fn create_step(
        &mut self,
        id: &ExternalId,
        config: Config,
        custom_image: bool,
        why: Hold,
    ) -> Flow<Option<Step>> {
        let mut config = without_empty_blocks(config);
        self.plan.creates = Some(config.clone());
        let invalid = |message: String| Err(Reason::InvalidSpec.because(message).into());
        for (field, is_missing) in
            [("nodeRoleArn", config.node_role_arn.is_none()), ("subnetIds", config.subnet_ids.is_none())]
        {
            if is_missing {
                self.cluster()?;
                return invalid(format!(
                    "{id} does not exist, and creating it needs forProvider.{field}, or a ref or selector for it"
                ));
            }
        }
        for (field, is_set) in
            [("version", config.version.is_some()), ("releaseVersion", config.release_version.is_some())]
        {
            if custom_image && is_set {
                return invalid(custom_image_message(&format!("forProvider.{field}")));
            }
        }
        if let Some(version) = config.version.as_ref().or(self.active_cluster()?.version.as_ref()) {
            self.check_version(version, config.ami_type.as_deref())?;
        }
        if self.wants_own_template() {
            let Some(template) = self.provide_template(why.reason)? else { return Ok(None) };
            config.launch_template = Some(template);
        }
        let step = Step { group: id.clone(), write: Write::Create(Box::new(config)), why };
        if self.previous(&step).is_none_or(|attempt| attempt.state != AttemptState::Sent) {
            self.await_create(id)?;
        }
        Ok(Some(step))
    }

    pub fn offer_create(&mut self, step: Step) -> bool {
        let name = step.group.name().to_owned();
        let taken = self.offer(step);
        let spec_hash = self.spec_hash();
        if let Some(attempt) = self.plan.memory.attempt_mut(Action::Create, &name).filter(|_| taken) {
            attempt.spec_hash = Some(spec_hash);
        }
        taken
    }

    /// Holds while a group that cannot be seen may yet turn up.
    pub fn await_create(&mut self, id: &ExternalId) -> Flow {
        let Some(until) = self.plan.memory.may_appear_until(id.name(), self.at.time) else { return Ok(()) };
        self.wake_at(Some(until));
        self.plan.in_transition = true;
        let reason =
            if self.at.object.metadata.deletion_timestamp.is_some() { Reason::Deleting } else { Reason::Creating };
        Err(reason
            .because(format!("{id} was asked for a moment ago, and EKS does not show it; waiting up to two minutes"))
            .into())
    }

    /// Deletes a group in CREATE_FAILED where another try could end differently. `differs` says that it is not what the spec describes.
    pub fn create_failed(&mut self, group: &Group, differs: bool) -> Flow {
        let (id, time, issues) = (&group.id, self.at.time, describe(&group.issues));
        let stall = |way_out: &str| {
            Err(Reason::CreateFailed.because(format!("EKS failed to create {id}: {issues}; {way_out}")).into())
        };
        if !self.may_remake() {
            return stall("making it again needs Create, Update and Delete in managementPolicies");
        }
        if !self.desired.unknown.is_empty() || self.at.read_only {
            return stall("it stays until the spec resolves");
        }
        let spec_hash = self.spec_hash();
        let attempt = self.plan.memory.attempt(Action::Create, id.name()).cloned().unwrap_or_else(|| Attempt {
            group: id.name().into(),
            state: AttemptState::Failed,
            count: 1,
            at: time.now,
            spec_hash: Some(spec_hash.clone()).filter(|_| !differs),
            ..Attempt::default()
        });
        self.plan.memory.attempts.insert(Action::Create.key().into(), attempt.clone());
        let version = |config: &Config| config.launch_template.as_ref()?.version.clone();
        let template_moved =
            version(&self.desired.config).zip(version(&group.config)).is_some_and(|(new, old)| new != old);
        let was_asked = attempt.state == AttemptState::Lifted || attempt.spec_hash != Some(spec_hash) || template_moved;
        if !was_asked && self.plan.memory.attempt(Action::Delete, id.name()).is_none() {
            let will_pass = !group.issues.is_empty()
                && group.issues.iter().all(|issue| PASSING_ISSUES.contains(&issue.code.as_str()));
            if !will_pass || attempt.count > MOST_TRIES {
                return stall(&format!("to make it again, change the spec or {TO_TRY_NOW}"));
            }
            if let Some(until) = time.pause_until(attempt.at, doubled(30, attempt.count - 1, 600)) {
                self.wake_at(Some(until));
                return Err(Reason::Creating
                    .because(format!("EKS failed to create {id}: {issues}; it will be made again"))
                    .into());
            }
        }
        self.delete_group(
            group,
            Reason::Creating.because(format!("deleting {id}, which EKS failed to create, to make it again")),
        );
        Ok(())
    }

    /// Changes when the spec does, or a value that it takes from elsewhere.
    fn spec_hash(&self) -> String {
        let mut config = self.desired.config.clone();
        // An unmanaged version is known only while a group is being made, so versions are compared with the group's.
        config.launch_template.iter_mut().for_each(|template| template.version = None);
        digest(&(&self.spec.for_provider, config, &self.desired.template), 16)
    }
}

fn without_empty_blocks(config: Config) -> Config {
    Config {
        subnet_ids: config.subnet_ids.filter(|ids| !ids.is_empty()),
        labels: config.labels.filter(|labels| !labels.is_empty()),
        taints: config.taints.filter(|taints| !taints.is_empty()),
        remote_access: config.remote_access.filter(|access| *access != Default::default()),
        launch_template: config.launch_template.map(|template| template.at_version(template.version.clone())),
        update_config: config
            .update_config
            .filter(|block| *block != UpdateConfig::default())
            .map(|block| block.over(None)),
        node_repair_config: config.node_repair_config.filter(|block| *block != NodeRepair::default()),
        warm_pool_config: config.warm_pool_config.filter(|pool| pool.enabled == Some(true)),
        ..config
    }
}
