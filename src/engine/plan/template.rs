//! The life of a launch template that Paddock owns: made, versioned, pruned and deleted.

use super::facts::{Flow, Stop, answer};
use super::planner::Planner;
use super::{Action, Question, Step, Write};
use crate::api::memory::TemplateMemory;
use crate::api::node_group::ManagementPolicy;
use crate::api::{Reason, tag};
use crate::model::owner::template_name;
use crate::model::{Field, Group, Template, TemplateRef};
use crate::ports::objects::Key;

const OUR_VERSIONS: &str = "paddock:";

impl<'a> Planner<'a> {
    pub fn template_name(&self) -> String {
        let key = Key::of(self.at.object);
        template_name(self.at.owner, &key.namespace, &key.name, self.at.id.cluster())
    }

    pub fn wants_own_template(&self) -> bool {
        self.spec.for_provider.launch_template.as_ref().is_some_and(|template| template.data.is_some())
    }

    pub fn uses_own_template(&self, group: &Group) -> bool {
        let name = group.config.launch_template.as_ref().and_then(|template| template.name.as_deref());
        name.is_some_and(|name| name == self.template_name())
    }

    /// Notes that a template of ours may exist, so that it is looked for when it should be gone.
    pub fn remember_template(&mut self) {
        if self.plan.memory.template.is_none() {
            self.plan.memory.template =
                Some(TemplateMemory { name: self.template_name(), ..TemplateMemory::default() });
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
                    self.template_name()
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
        let name = self.template_name();
        let why = reason.because(format!("writing launchTemplate.data to the launch template {name}"));
        let write = match self.read_template()? {
            Some(template) => Write::CreateTemplateVersion { id: template.id.clone(), content },
            None => Write::CreateTemplate { name, content, tags: self.owner_tags() },
        };
        self.remember_template();
        self.offer(Step { group: self.at.id.clone(), write, why });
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
        let is_due = self.plan.memory.template.as_ref().is_some_and(|known| !known.pruned && known.version == in_use);
        let (true, Some(version)) = (is_due && self.desired.knows(Field::LaunchTemplateData), in_use) else {
            return Ok(());
        };
        let Some(template) = self.read_template()? else { return Ok(()) };
        let is_ours =
            |description: &Option<String>| description.as_ref().is_some_and(|text| text.starts_with(OUR_VERSIONS));
        let old = template.versions.iter().filter(|old| old.number != version && is_ours(&old.description));
        let (id, versions): (_, Vec<i64>) = (template.id.clone(), old.map(|old| old.number).collect());
        let write = if versions.contains(&template.default_version) {
            // EC2 does not delete the default version.
            Write::SetDefaultTemplateVersion { id, version }
        } else if !versions.is_empty() {
            Write::DeleteTemplateVersions { id, versions }
        } else {
            self.plan.memory.template.iter_mut().for_each(|known| known.pruned = true);
            self.plan.memory.attempts.remove(Action::Template.key());
            return Ok(());
        };
        let why = Reason::Updating.because(format!("deleting old versions of the launch template {}", template.name));
        self.offer(Step { group: self.at.id.clone(), write, why });
        Ok(())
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
        let template = match self.read_template() {
            Err(Stop::Hold(hold)) if hold.reason == Reason::NotOwned => None,
            // Whoever may not read templates has made none.
            Err(Stop::Hold(hold)) if hold.reason == Reason::AccessDenied && never_seen => None,
            read => read?,
        };
        match template {
            Some(template) => {
                let why = reason.because(format!("deleting the launch template {}", template.name));
                self.offer(Step {
                    group: self.at.id.clone(),
                    write: Write::DeleteTemplate { id: template.id.clone() },
                    why,
                });
            }
            None => {
                if let Some(until) = self.plan.memory.template_may_appear_until(self.at.time).filter(|_| never_seen) {
                    self.wake_at(Some(until));
                    return Err(reason.because("waiting to see whether a launch template was made").into());
                }
                self.plan.memory.template = None;
                self.plan.memory.attempts.remove(Action::Template.key());
            }
        }
        Ok(())
    }

    fn read_template(&self) -> Flow<Option<&'a Template>> {
        let template = answer(self.facts.template.as_ref(), || Question::Template { name: self.template_name() })?;
        match template {
            Some(template) if template.tags.get(tag::OWNER).map(String::as_str) != Some(self.at.owner) => {
                Err(Reason::NotOwned
                    .because(format!(
                        "the launch template {} exists without the tag {}={}: tag it so, or delete it",
                        template.name,
                        tag::OWNER,
                        self.at.owner
                    ))
                    .into())
            }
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
        self.plan.memory.template =
            Some(TemplateMemory { name, id: id.clone(), version, hash: version.and(hash), pruned: false });
        Ok(version.map(|number| TemplateRef { id, name: None, version: Some(number.to_string()) }))
    }
}
