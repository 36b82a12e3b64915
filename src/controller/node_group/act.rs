//! Taking a plan's step: record the attempt, send it, and note the answer.

use super::{Next, Pass, Verdict};
use crate::api::memory::AttemptState;
use crate::api::status::{Rollout, RolloutState};
use crate::api::{Hold, Reason};
use crate::engine::Survey;
use crate::engine::plan::{Action, Step, Write, principal};
use crate::model::{Group, Update};
use crate::ports::cloud::{self, Cloud, ErrorKind};
use crate::ports::store;

enum Reply {
    Created(Box<Group>),
    Started(Update),
    Done,
}

impl Pass<'_> {
    pub(super) async fn act(&mut self, survey: Survey) -> Result<Verdict, store::Error> {
        let Survey { cloud, plan, .. } = survey;
        let now = self.observer.time().now;
        let status = &mut self.draft.status;
        status.rollout = plan.rollout.map(|state| {
            status.rollout.take().filter(|before| before.state == state).unwrap_or(Rollout { state, since: now })
        });
        (status.memory, status.update, status.successor) = (plan.memory, plan.update, plan.successor);
        (status.pending_changes, status.next_window) = (plan.changes, plan.next_window);

        let mut holds = plan.holds;
        let next = if let Some(step) = plan.step {
            self.commit().await?;
            let (hold, next) = self.take(&*cloud, &step).await;
            holds.insert(0, hold);
            next
        } else if plan.in_transition {
            Next::Soon
        } else if plan.wake.is_none() && holds.iter().any(|hold| hold.reason == Reason::AwsError) {
            Next::Backoff
        } else {
            self.poll_by(plan.wake)
        };
        Ok(Verdict { hold: principal(&holds), next })
    }

    /// A group that cannot go on must not keep others waiting behind it, nor hold a turn once EKS is done with it.
    pub(super) fn leave_queue(&mut self) {
        let status = &mut self.draft.status;
        let groups = status.at_provider.iter().chain(status.successor.iter().flat_map(|record| &record.at_provider));
        let is_rolling =
            groups.into_iter().any(|group| matches!(group.status.as_str(), "UPDATING" | "CREATING" | "DELETING"))
                || status
                    .memory
                    .attempts
                    .values()
                    .any(|attempt| matches!(attempt.state, AttemptState::Sent | AttemptState::Accepted));
        status.rollout.take_if(|rollout| match rollout.state {
            RolloutState::Waiting => true,
            RolloutState::Rolling => !is_rolling,
            RolloutState::Retrying | RolloutState::Stalled => false,
        });
        status.next_window = None;
    }

    async fn take(&mut self, cloud: &dyn Cloud, step: &Step) -> (Hold, Next) {
        let (action, name, operation) = (step.write.action(), step.group.name(), step.write.operation());
        let mut attempt = self.draft.status.memory.attempt(action, name).cloned().unwrap_or_default();
        let reply = send(cloud, step, &attempt.token).await;
        let time = self.observer.time();
        let result = match reply {
            Ok(reply) => {
                let update_id = self.note_reply(step, reply);
                attempt.accept(action, update_id, time);
                self.publish(false, operation, operation, &step.why.message);
                if attempt.is_contested() {
                    let note = "something keeps changing desiredSize back; if that is an autoscaler, \
                                leave desiredSize out or set desiredSizePolicy: OnChange";
                    self.publish(true, "SizeContested", operation, note);
                }
                (step.why.clone(), if attempt.state == AttemptState::Accepted { Next::Soon } else { Next::Now })
            }
            Err(error) => {
                if matches!(error.kind, ErrorKind::Busy | ErrorKind::NotFound) {
                    cloud.forget_cluster(step.group.cluster());
                }
                attempt.refuse(&error, time);
                if attempt.state != AttemptState::Sent {
                    self.draft.status.rollout.take_if(|rollout| rollout.state == RolloutState::Rolling);
                }
                match attempt.pause(step, time) {
                    Some((hold, until)) => (hold, self.poll_by(until)),
                    None => (error.into(), Next::Backoff),
                }
            }
        };
        self.draft.status.memory.attempts.insert(action.key().into(), attempt);
        result
    }

    /// Gives the ID of the update that was started.
    fn note_reply(&mut self, step: &Step, reply: Reply) -> Option<String> {
        let status = &mut self.draft.status;
        match reply {
            Reply::Started(update) => {
                status.update = Some(update.for_status());
                return Some(update.id);
            }
            Reply::Created(group) => match &mut status.successor {
                Some(record) => record.at_provider = Some((&*group).into()),
                None => {
                    status.identity.get_or_insert_default().arn = Some(group.arn.clone());
                    status.at_provider = Some((&*group).into());
                }
            },
            // EKS has shown that it knows the group, so from now on "not found" means gone.
            Reply::Done if step.write.action() == Action::Delete => {
                if let Some(create) = status.memory.attempt_mut(Action::Create, step.group.name()) {
                    create.state = AttemptState::Confirmed;
                }
            }
            Reply::Done => {}
        }
        None
    }

    fn poll_by(&self, wake: Option<jiff::Timestamp>) -> Next {
        let now = self.observer.time().now;
        Next::Poll { within: wake.map(|wake| wake.duration_since(now).try_into().unwrap_or_default()) }
    }
}

async fn send(cloud: &dyn Cloud, step: &Step, token: &str) -> cloud::Result<Reply> {
    let id = &step.group;
    match &step.write {
        Write::Create(config) => {
            return cloud.create_group(id, config, token).await.map(|group| Reply::Created(group.into()));
        }
        Write::Configure(patch) => return cloud.configure_group(id, patch, token).await.map(Reply::Started),
        Write::Roll(roll) => return cloud.roll_group(id, roll, token).await.map(Reply::Started),
        Write::Delete { .. } => cloud.delete_group(id).await,
        Write::Tag { arn, tags } => cloud.tag_group(arn, tags).await,
        Write::Untag { arn, keys } => cloud.untag_group(arn, keys).await,
        Write::TagAsg { asg, tags } => cloud.tag_asg(asg, tags).await,
        Write::UntagAsg { asg, keys } => cloud.untag_asg(asg, keys).await,
        Write::CreateTemplate { name, content, tags } => cloud.create_template(name, content, tags, token).await,
        Write::CreateTemplateVersion { id, content } => cloud.create_template_version(id, content, token).await,
        Write::SetDefaultTemplateVersion { id, version } => cloud.set_default_template_version(id, *version).await,
        Write::DeleteTemplateVersions { id, versions } => cloud.delete_template_versions(id, versions).await,
        Write::DeleteTemplate { id } => cloud.delete_template(id).await,
    }
    .map(|()| Reply::Done)
}
