//! The part of a pass that only reads. `paddock plan` runs it too, so what it prints is what the controller does.

use std::sync::Arc;

use super::Observer;
use super::identify::{Subject, is_bound};
use super::observe::{Observed, observe};
use crate::api::memory::TemplateMemory;
use crate::api::node_group::AdoptionPolicy;
use crate::api::{Hold, NodeGroup, NodeGroupStatus, Reason, annotation, tag};
use crate::engine::plan::ownership::{Claim, not_a_second_group, only_observes};
use crate::engine::plan::{self, Facts, Plan, Question, Situation, Time};
use crate::engine::resolve::{self, Live, Resolution, Sources};
use crate::model::owner::{owner_tag, template_name};
use crate::model::{Desired, ExternalId, Group, State};
use crate::ports::cloud::{AccountRegion, Cloud, Urgency};
use crate::ports::objects::Key;
use crate::ports::store;

/// What a pass learns, even one that is cut short.
pub struct StatusDraft {
    pub status: NodeGroupStatus,
    pub place: Option<AccountRegion>,
    /// Published once the status that goes with them is stored.
    pub warnings: Vec<Hold>,
}

impl StatusDraft {
    pub fn new(status: NodeGroupStatus) -> Self {
        Self { status, place: None, warnings: Vec::new() }
    }

    /// A newly requested pass lifts every stall.
    pub fn honour_request(&mut self, object: &NodeGroup) {
        let memory = &mut self.status.memory;
        let requested = object.annotation(annotation::RECONCILE_REQUESTED_AT);
        if requested.is_some() && requested != memory.requested_at.as_deref() {
            memory.lift();
            memory.requested_at = requested.map(Into::into);
        }
    }
}

pub struct Survey {
    pub cloud: Arc<dyn Cloud>,
    pub id: ExternalId,
    pub plan: Plan,
}

impl Observer {
    pub async fn survey(&self, object: &NodeGroup, draft: &mut StatusDraft, urgency: Urgency) -> Result<Survey, Hold> {
        let was_bound = is_bound(&draft.status, self.time());
        let (mut subject, mut observed) = self.look(object, draft, urgency).await?;
        if was_bound && !is_bound(&draft.status, self.time()) {
            // The group is gone, so the spec decides again where it should be.
            (subject, observed) = self.look(object, draft, urgency).await?;
        }
        if let Some(restriction) = subject.restriction.take() {
            return Err(restriction);
        }
        if let Some(foreign_group) = observed.foreign_group.take() {
            if !only_observes(&object.spec) {
                self.may_adopt(object, &subject, &foreign_group, &draft.status).await?;
            }
            observed.ours = Some(foreign_group);
        } else if let Some(group) = observed.foreign_successor.as_ref().filter(|_| !only_observes(&object.spec)) {
            return Err(not_a_second_group(group));
        }
        let Resolution { desired, holds } = self.resolve(object, &subject, &observed, &mut draft.status).await;
        observed.holds.extend(holds);
        let plan = self.plan(plan::reconcile, object, &subject, &observed, &desired, &draft.status).await;
        Ok(Survey { cloud: subject.cloud, id: subject.id, plan })
    }

    /// The same for an object that is being deleted, which needs nothing resolved.
    pub async fn survey_deletion(
        &self,
        object: &NodeGroup,
        draft: &mut StatusDraft,
        urgency: Urgency,
    ) -> Result<Survey, Hold> {
        let (subject, observed) = self.look(object, draft, urgency).await?;
        let observed = Observed { holds: Vec::new(), ..observed };
        let plan = self.plan(plan::delete, object, &subject, &observed, &Desired::default(), &draft.status).await;
        Ok(Survey { cloud: subject.cloud, id: subject.id, plan })
    }

    pub fn time(&self) -> Time {
        Time { now: self.clock.now(), scale: self.settings.time_scale }
    }

    fn owner(&self, object: &NodeGroup) -> String {
        let key = Key::of(object);
        owner_tag(&self.settings.installation_id, &key.namespace, &key.name)
    }

    fn template_name(&self, object: &NodeGroup, id: &ExternalId) -> String {
        let key = Key::of(object);
        template_name(&self.owner(object), &key.namespace, &key.name, id.cluster())
    }

    async fn look(
        &self,
        object: &NodeGroup,
        draft: &mut StatusDraft,
        urgency: Urgency,
    ) -> Result<(Subject, Observed), Hold> {
        let mut subject = self.identify(object, draft, urgency).await?;
        let had_record = is_bound(&draft.status, self.time());
        let name = self.template_name(object, &subject.id);
        let observed = observe(object, &mut subject, draft, &self.owner(object), &name, self.time()).await?;
        if !had_record && observed.ours.is_some() {
            // Status was lost, and a replacement, even an abandoned one, may have left a template behind.
            draft.status.memory.template.get_or_insert(TemplateMemory { name, ..TemplateMemory::default() });
        }
        Ok((subject, observed))
    }

    async fn may_adopt(
        &self,
        object: &NodeGroup,
        subject: &Subject,
        group: &Group,
        status: &NodeGroupStatus,
    ) -> Result<(), Hold> {
        let takes_from_others = object.spec.adoption_policy == Some(AdoptionPolicy::Always);
        let owner_lives = match group.tag(tag::OWNER).filter(|_| takes_from_others) {
            Some(owner) => self.lives(owner).await?,
            None => false,
        };
        let was_released = status.memory.released.contains(&group.arn);
        Claim { spec: &object.spec, group, was_released, owner_lives, config_allows_adoption: subject.allows_adoption }
            .check()
    }

    /// Whether `owner` is an object of this installation that exists, or that we are forbidden to look for.
    async fn lives(&self, owner: &str) -> Result<bool, Hold> {
        let installation = &self.settings.installation_id;
        let below = owner.strip_prefix(installation.as_str()).and_then(|rest| rest.strip_prefix('/'));
        let Some((namespace, _)) = below.and_then(|rest| rest.split_once('/')) else { return Ok(false) };
        // A tag is anyone's text, and the namespace goes into a URL.
        if namespace.is_empty() || !namespace.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
            return Ok(false);
        }
        let Some(owners) = &self.owners else { return Ok(true) };
        match owners.names_in(namespace).await {
            Ok(names) => Ok(names.iter().any(|name| owner_tag(installation, namespace, name) == owner)),
            Err(store::Error::Forbidden(_)) => Ok(true),
            Err(error) => {
                Err(Reason::WaitingForReference
                    .because(format!("cannot tell whether the owner {owner} exists: {error}")))
            }
        }
    }

    async fn resolve(
        &self,
        object: &NodeGroup,
        subject: &Subject,
        observed: &Observed,
        status: &mut NodeGroupStatus,
    ) -> Resolution {
        let sources = Sources { object, objects: &*self.objects, cloud: &*subject.cloud };
        // A successor on its way out says nothing of what the spec means.
        let is_staying = |group: &&Group| !matches!(group.state(), State::Deleting | State::DeleteFailed);
        let successor = observed.successor.as_ref().filter(is_staying);
        let live = observed.ours.as_ref().map(|group| Live { group, successor });
        let mut resolved = status.resolved.clone();
        let resolution = resolve::desired(sources, &mut resolved, subject.id.cluster(), live).await;
        // A group that may yet turn up was made from the values that are recorded, so they must stay the pins.
        if live.is_some() || !is_bound(status, self.time()) {
            status.resolved = resolved;
        }
        resolution
    }

    async fn plan(
        &self,
        decide: fn(&Situation<'_>, &Facts) -> Result<Plan, Question>,
        object: &NodeGroup,
        subject: &Subject,
        observed: &Observed,
        desired: &Desired,
        status: &NodeGroupStatus,
    ) -> Plan {
        let situation = Situation {
            object,
            status,
            owner: &self.owner(object),
            id: &subject.id,
            wanted_name: &subject.wanted_name,
            moves: &subject.moves,
            group: observed.ours.as_ref(),
            successor: observed.successor.as_ref(),
            desired,
            holds: &observed.holds,
            read_only: observed.holds.iter().any(|hold| hold.reason == Reason::InvalidSpec),
            time: self.time(),
        };
        let mut facts = Facts::default();
        loop {
            match decide(&situation, &facts) {
                Ok(plan) => return plan,
                Err(question) => self.answer(question, &situation, &*subject.cloud, &mut facts).await,
            }
        }
    }

    async fn answer(&self, question: Question, situation: &Situation<'_>, cloud: &dyn Cloud, facts: &mut Facts) {
        let id = situation.id;
        match question {
            Question::Cluster => facts.cluster = Some(cloud.cluster(id.cluster()).await.map_err(Into::into)),
            Question::History => facts.history = Some(cloud.updates(id).await.map_err(Into::into)),
            Question::Template { name } => facts.template = Some(cloud.template(&name).await.map_err(Into::into)),
            Question::Release { parameter } => {
                let release = cloud.ssm_parameter(&parameter).await.map_err(Into::into);
                facts.releases.insert(parameter, release);
            }
            Question::AsgTags { asg } => {
                let tags = cloud.asg_tags(&asg).await.map_err(Into::into);
                facts.asg_tags.insert(asg, tags);
            }
            Question::Turn { by_policy } => {
                let identity = situation.status.identity.clone().unwrap_or_default();
                facts.turn =
                    Some(self.turns.request(&Key::of(situation.object), &identity, by_policy, situation.time.now));
            }
        }
    }
}
