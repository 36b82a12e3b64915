//! Reading the object's groups and updates from EKS, and bringing the record up to date with them.

use super::StatusDraft;
use super::identify::Subject;
use super::search::{oldest_first, search};
use crate::api::memory::{Applied, AttemptState};
use crate::api::status::{AtProvider, Health, Resources, Successor};
use crate::api::{Hold, NodeGroup, NodeGroupStatus, Reason, tag};
use crate::engine::plan::ownership::{is_ours, only_observes};
use crate::engine::plan::{Action, Time};
use crate::model::owner::is_named_after;
use crate::model::{Group, State, Update};

#[derive(Default)]
pub struct Observed {
    pub ours: Option<Group>,
    pub successor: Option<Group>,
    /// A group that has our name and is not ours, where we have none.
    pub foreign_group: Option<Group>,
    /// Another owner's group that had our name before a replacement gave it a suffix, where we have none.
    pub foreign_successor: Option<Group>,
    /// What could not be read, without stopping the pass.
    pub holds: Vec<Hold>,
}

pub async fn observe(
    object: &NodeGroup,
    subject: &mut Subject,
    draft: &mut StatusDraft,
    owner: &str,
    template: &str,
    time: Time,
) -> Result<Observed, Hold> {
    let mut observed = Observed::default();
    // Updates are read first, so that a group is never older than the update that is said to have changed it.
    let updates = read_updates(subject, &draft.status, &mut observed.holds).await;
    let (mut ours, foreign_groups) = read_groups(object, subject, &draft.status, owner).await?;
    record_foreign_groups(&ours, &foreign_groups, template, &mut draft.status);
    oldest_first(&mut ours);
    let mut ours = ours.into_iter();
    (observed.ours, observed.successor) = (ours.next(), ours.next());

    record_successor(subject, &observed, &foreign_groups, &mut draft.status, time);
    match &observed.ours {
        Some(group) => record_ours(subject, group, &mut draft.status),
        None => {
            let is_ours_by_name = |name: &str| is_named_after(name, &subject.wanted_name);
            let succeeds = |group: &&Group| {
                is_ours_by_name(group.id.name()) && group.tag(tag::REPLACES).is_some_and(is_ours_by_name)
            };
            observed.foreign_successor = foreign_groups.iter().find(succeeds).cloned();
            observed.foreign_group = foreign_groups.into_iter().find(|group| group.id == subject.id);
            record_absence(object, subject, observed.foreign_group.as_ref(), draft, time);
        }
    }
    for group in observed.ours.iter().chain(&observed.successor) {
        draft.status.memory.see(group, time);
        for (action, _, update) in updates.iter().filter(|(_, name, _)| name == group.id.name()) {
            follow(*action, group, update.as_ref(), draft, time);
        }
    }
    Ok(observed)
}

async fn read_updates(
    subject: &Subject,
    status: &NodeGroupStatus,
    holds: &mut Vec<Hold>,
) -> Vec<(Action, String, Option<Update>)> {
    let mut updates = Vec::new();
    for action in [Action::Configure, Action::Roll] {
        let accepted =
            status.memory.attempts.get(action.key()).filter(|attempt| attempt.state == AttemptState::Accepted);
        let Some((attempt, Ok(id))) = accepted.map(|attempt| (attempt, subject.id.sibling(&attempt.group))) else {
            continue;
        };
        let update = match attempt.update_id.as_deref().filter(|update_id| !update_id.is_empty()) {
            Some(update_id) => subject.cloud.update(&id, update_id).await,
            None => Ok(None),
        };
        match update {
            Ok(update) => updates.push((action, attempt.group.clone(), update)),
            Err(error) => holds.push(error.into()),
        }
    }
    updates
}

/// Ours, and the others that were come across.
async fn read_groups(
    object: &NodeGroup,
    subject: &Subject,
    status: &NodeGroupStatus,
    owner: &str,
) -> Result<(Vec<Group>, Vec<Group>), Hold> {
    let (cloud, id) = (&*subject.cloud, &subject.id);
    let arn = status.identity.as_ref().and_then(|identity| identity.arn.as_deref());
    let successor = status.successor.as_ref();
    let successor_arn = successor.and_then(|record| Some(record.at_provider.as_ref()?.arn.as_str()));
    let owns = |group: &Group| is_ours(group, owner, arn) || is_ours(group, owner, successor_arn);

    let mut expected =
        Vec::from_iter((arn.is_some() || status.at_provider.is_some() || successor.is_some()).then(|| id.clone()));
    expected.extend(successor.and_then(|record| id.sibling(&record.name).ok()));
    let mut found = Vec::new();
    for id in &expected {
        found.extend(cloud.group(id).await?);
    }
    let is_as_recorded = !found.is_empty() && found.len() == expected.len();
    if !is_as_recorded || !(only_observes(&object.spec) || found.iter().all(owns)) {
        let mut names = vec![id.name(), &subject.wanted_name];
        names.extend(successor.map(|record| record.name.as_str()));
        search(cloud, id, &names, owner, &mut found).await?;
    }
    Ok(found.into_iter().partition(owns))
}

/// What was let go is remembered for good, since the object may go on with another group and never see it again.
fn record_foreign_groups(ours: &[Group], foreign_groups: &[Group], template: &str, status: &mut NodeGroupStatus) {
    let successor = status.successor.as_ref().and_then(|record| Some(&record.at_provider.as_ref()?.arn));
    let recorded = [status.identity.as_ref().and_then(|identity| identity.arn.as_ref()), successor];
    let memory = &mut status.memory;
    for group in foreign_groups {
        if recorded.contains(&Some(&group.arn)) {
            memory.released.insert(group.arn.clone());
        }
        if group.config.launch_template.as_ref().is_some_and(|used| used.name.as_deref() == Some(template)) {
            memory.template_shared_with.insert(group.arn.clone());
        }
    }
    for group in ours {
        memory.released.remove(&group.arn);
        memory.template_shared_with.remove(&group.arn);
    }
}

fn record_ours(subject: &mut Subject, group: &Group, status: &mut NodeGroupStatus) {
    let identity = status.identity.get_or_insert_default();
    if identity.arn.as_ref().is_some_and(|arn| *arn != group.arn) || group.id != subject.id {
        status.memory.forget_group(subject.id.name());
        status.update = None;
    }
    if group.id != subject.id {
        let promoted = status.successor.take_if(|record| record.name == group.id.name());
        identity.base_name = promoted.map_or_else(|| base_name(group, &subject.wanted_name), |record| record.base_name);
        identity.node_group_name = group.id.name().into();
        subject.id = group.id.clone();
    }
    identity.arn = Some(group.arn.clone());
    status.external_name = Some(group.id.to_string());
    status.at_provider = Some(group.into());
}

fn record_successor(
    subject: &Subject,
    observed: &Observed,
    foreign_groups: &[Group],
    status: &mut NodeGroupStatus,
    time: Time,
) {
    if let (Some(old), Some(group)) = (&observed.ours, &observed.successor) {
        let name = group.id.name();
        let discovered = || Successor {
            name: name.into(),
            base_name: base_name(group, &subject.wanted_name),
            ..Successor::default()
        };
        let mut record = status.successor.take().filter(|record| record.name == name).unwrap_or_else(discovered);
        record.at_provider = Some(group.into());
        record.retiring |= matches!(old.state(), State::Deleting | State::DeleteFailed);
        status.successor = Some(record);
        return;
    }
    let Some(name) = status.successor.as_ref().map(|record| record.name.clone()) else { return };
    if observed.ours.as_ref().is_some_and(|group| group.id.name() == name) {
        return;
    }
    if let Some(foreign_group) = foreign_groups.iter().find(|group| group.id.name() == name)
        && let Some(create) = status.memory.attempt_mut(Action::Create, &name)
    {
        create.state = AttemptState::Rejected;
        create.message =
            Some(format!("{} exists and is not this object's: choose another nodeGroupName", foreign_group.id));
    }
    if status.memory.may_appear_until(&name, time).is_none() {
        status.successor = None;
        status.memory.forget_group(&name);
    }
}

fn record_absence(
    object: &NodeGroup,
    subject: &Subject,
    foreign_group: Option<&Group>,
    draft: &mut StatusDraft,
    time: Time,
) {
    let (id, memory) = (&subject.id, &mut draft.status.memory);
    if foreign_group.is_none() && memory.may_appear_until(id.name(), time).is_some() {
        return;
    }
    let arn = draft.status.identity.as_mut().and_then(|identity| identity.arn.take());
    let was_expected =
        memory.attempt(Action::Delete, id.name()).is_some() || object.metadata.deletion_timestamp.is_some();
    if arn.is_some() {
        memory.forget_group(id.name());
    }
    draft.status.at_provider = foreign_group.filter(|_| only_observes(&object.spec)).map(Into::into);
    draft.status.update = None;
    match foreign_group {
        Some(_) => {
            memory.attempts.remove(Action::Create.key());
            (memory.applied, memory.desired_size) = (Applied::default(), None);
        }
        None => {
            if arn.is_some() && !was_expected {
                draft.warnings.push(Reason::NotFound.because(format!("{id} was deleted from outside")));
            }
        }
    }
}

fn follow(action: Action, group: &Group, update: Option<&Update>, draft: &mut StatusDraft, time: Time) {
    let status = &mut draft.status;
    let size_before = status.memory.desired_size;
    status.memory.follow(action, group, update, time);
    if status.successor.as_ref().is_some_and(|record| record.name != group.id.name()) {
        // A size counts as sent once the group that will remain has it.
        status.memory.desired_size = size_before;
    }
    let Some(attempt) = status.memory.attempt(action, group.id.name()) else { return };
    status.update = update.filter(|_| attempt.state != AttemptState::Succeeded).map(Update::for_status);
    if let Some(message) = attempt.message.as_ref().filter(|_| attempt.state == AttemptState::Failed) {
        draft.warnings.push(Reason::UpdateFailed.because(message));
    }
}

fn base_name(group: &Group, wanted_name: &str) -> Option<String> {
    (group.id.name() != wanted_name && is_named_after(group.id.name(), wanted_name)).then(|| wanted_name.into())
}

impl From<&Group> for AtProvider {
    fn from(group: &Group) -> Self {
        let mut issues = group.issues.clone();
        issues.sort();
        Self {
            status: group.status.clone(),
            arn: group.arn.clone(),
            config: group.config.clone(),
            health: Health { issues },
            resources: Resources {
                auto_scaling_groups: group.auto_scaling_groups.clone(),
                remote_access_security_group: group.remote_access_security_group.clone(),
            },
        }
    }
}
