//! The life of a launch template that Paddock owns: made, versioned, pruned and deleted.

use super::facts::{Flow, answer, reply};
use super::planner::Planner;
use super::{Action, Question, Step, Write};
use crate::api::memory::TemplateMemory;
use crate::api::node_group::ManagementPolicy;
use crate::api::{Hold, Reason, tag};
use crate::engine::record;
use crate::model::{Field, Group, Template, TemplateRef};
use crate::ports::cloud::ErrorKind;

impl<'a> Planner<'a> {
    pub fn uses_own_template(&self, group: &Group) -> bool {
        group.uses_template(self.at.template_name)
    }

    /// Notes that a template of ours may exist, so that it is looked for when it should be gone.
    pub fn remember_template(&mut self) {
        if self.plan.memory.template.is_none() {
            self.plan.memory.template =
                Some(TemplateMemory { name: self.at.template_name.into(), ..TemplateMemory::default() });
        }
    }

    /// The version that holds the wanted content, if there is one yet. A settled group's is known without a call.
    pub fn own_version_for(&mut self, group: &Group) -> Flow<Option<String>> {
        let live = group.config.launch_template.clone().unwrap_or_default();
        let hash = self.desired.template.as_ref().map(|content| &content.hash);
        if let Some(known) = &self.plan.memory.template
            && (known.hash.as_ref(), &known.id) == (hash, &live.id)
            && known.version.map(|number| number.to_string()) == live.version
        {
            return Ok(live.version);
        }
        if self.read_template()?.is_none_or(|template| Some(&template.id) != live.id.as_ref()) {
            return Err(Reason::ImmutableField
                .because(format!(
                    "launchTemplate.data: the template {} was deleted, and EKS gives a group no other; \
                     change nodeGroupName under a replacementPolicy to get a new group",
                    self.at.template_name
                ))
                .into());
        }
        Ok(self.find_version(live.version.as_deref())?.and_then(|template| template.version))
    }

    /// The version for a group that is about to be made or rolled; `None` while the step towards it is taken.
    pub fn provide_template(&mut self, reason: Reason) -> Flow<Option<TemplateRef>> {
        let empty = || {
            Reason::InvalidSpec.because(
                "forProvider.launchTemplate.data is empty without its optional parameters; write something that stays",
            )
        };
        let content = self.desired.template.clone().ok_or_else(empty)?;
        if let Some(found) = self.find_version(None)? {
            return Ok(Some(found));
        }
        let name = self.at.template_name.to_owned();
        let why = reason.because(format!("writing launchTemplate.data to the launch template {name}"));
        let write = match self.read_template()? {
            Some(template) => Write::CreateTemplateVersion { id: template.id.clone(), content },
            None => Write::CreateTemplate { name, content, tags: self.owner_tags() },
        };
        self.remember_template();
        self.offer(Step::new(self.at.id, write, why));
        Ok(None)
    }

    /// For a group that is at rest: deletes the versions, or the whole template, that it does not use.
    pub fn tidy_template(&mut self, group: &Group) -> Flow {
        if !self.uses_own_template(group) {
            // Without the policy it stays on record, to be deleted once that is allowed.
            let may_delete = self.spec.allows(ManagementPolicy::Delete);
            return if may_delete { self.delete_template(Reason::Updating) } else { Ok(()) };
        }
        if !self.plan.memory.template_shared_with.is_empty() {
            return Ok(());
        }
        let in_use = group.config.launch_template.as_ref().and_then(|template| template.version.as_ref()?.parse().ok());
        let memory = &self.plan.memory;
        let is_stale =
            |known: &TemplateMemory| !known.pruned || (!known.kept.is_empty() && memory.unfinished_roll.is_none());
        let is_due = memory.template.as_ref().is_some_and(|known| is_stale(known) && known.version == in_use);
        let (true, Some(version)) = (is_due && self.desired.knows(Field::LaunchTemplateData), in_use) else {
            return Ok(());
        };
        let Some(template) = self.read_template()? else { return Ok(()) };
        let others = template.versions.iter().filter(|other| other.number != version && other.is_paddocks());
        let (id, mut versions): (_, Vec<i64>) = (template.id.clone(), others.map(|other| other.number).collect());
        let kept = self.left_on_nodes(&versions)?;
        versions.retain(|number| !kept.contains(number));
        let write = if versions.contains(&template.default_version) {
            // EC2 does not delete the default version.
            Write::SetDefaultTemplateVersion { id, version }
        } else if !versions.is_empty() {
            Write::DeleteTemplateVersions { id, versions }
        } else {
            self.plan.memory.template.iter_mut().for_each(|known| (known.pruned, known.kept) = (true, kept.clone()));
            self.plan.memory.forget(Action::Template, self.at.id.name());
            return Ok(());
        };
        let why = Reason::Updating.because(format!("deleting old versions of the launch template {}", template.name));
        self.offer(Step::new(self.at.id, write, why));
        Ok(())
    }

    /// Those of `versions` that a roll was going to when it failed. EKS's record says so, which outlasts status.
    fn left_on_nodes(&mut self, versions: &[i64]) -> Flow<Vec<i64>> {
        if versions.is_empty() {
            return Ok(Vec::new());
        }
        let rolls = record::unfinished_rolls(self.history()?);
        let targets: Vec<i64> =
            rolls.iter().filter_map(|roll| roll.params.get("LaunchTemplateVersion")?.parse().ok()).collect();
        let kept: Vec<i64> = versions.iter().copied().filter(|number| targets.contains(number)).collect();
        if let Some(last) = rolls.first().filter(|_| !kept.is_empty()) {
            self.note_unfinished_roll(last.id.clone());
        }
        Ok(kept)
    }

    /// Call it once no group uses the template.
    pub fn delete_template(&mut self, reason: Reason) -> Flow {
        self.plan.memory.template.take_if(|_| !self.spec.allows(ManagementPolicy::Delete));
        if !self.plan.memory.template_shared_with.is_empty() {
            // It now belongs with the group that uses it.
            self.plan.memory.template = None;
        }
        let Some(known) = &self.plan.memory.template else { return Ok(()) };
        let never_seen = known.id.is_none();
        let template = match reply(self.facts.own_template.as_ref(), || Question::OwnTemplate)? {
            Ok(template) => template.as_ref().filter(|template| self.owns(template)),
            // Whoever may not read templates has made none.
            Err(error) if error.kind == ErrorKind::Denied && never_seen => None,
            Err(error) => return Err(Hold::from(error.clone()).into()),
        };
        match template {
            Some(template) => {
                let why = reason.because(format!("deleting the launch template {}", template.name));
                self.offer(Step::new(self.at.id, Write::DeleteTemplate { id: template.id.clone() }, why));
            }
            None => {
                if let Some(until) = self.plan.memory.template_may_appear_until(self.at.time).filter(|_| never_seen) {
                    self.wake_at(Some(until));
                    return Err(reason.because("waiting to see whether a launch template was made").into());
                }
                self.plan.memory.template = None;
                self.plan.memory.forget(Action::Template, self.at.id.name());
            }
        }
        Ok(())
    }

    fn owns(&self, template: &Template) -> bool {
        template.tags.get(tag::OWNER).is_some_and(|owner| owner == self.at.owner)
    }

    fn read_template(&self) -> Flow<Option<&'a Template>> {
        let template = answer(self.facts.own_template.as_ref(), || Question::OwnTemplate)?;
        match template {
            Some(template) if !self.owns(template) => Err(Reason::NotOwned
                .because(format!(
                    "the launch template {} exists without the tag {}={}: tag it so, or delete it",
                    template.name,
                    tag::OWNER,
                    self.at.owner
                ))
                .into()),
            _ => Ok(template.as_ref()),
        }
    }

    /// Looks in EC2 for the wanted content, preferring the version that is `in_use`, and remembers what it finds.
    fn find_version(&mut self, in_use: Option<&str>) -> Flow<Option<TemplateRef>> {
        let Some(template) = self.read_template()? else { return Ok(None) };
        let hash = self.desired.template.as_ref().map(|content| content.hash.clone());
        let matching = template.versions.iter().filter(|version| hash.is_some() && version.description == hash);
        let version = matching
            .map(|version| version.number)
            .max_by_key(|number| (Some(number.to_string().as_str()) == in_use, *number));
        let (name, id) = (template.name.clone(), Some(template.id.clone()));
        self.plan.memory.template = Some(TemplateMemory {
            name,
            id: id.clone(),
            version,
            hash: version.and(hash),
            ..TemplateMemory::default()
        });
        Ok(version.map(|number| TemplateRef { id, name: None, version: Some(number.to_string()) }))
    }
}
