//! An object that is being deleted: hand over what is ours, delete it or leave it, and then release the finalizer.

use std::time::Duration;

use super::{Next, Pass, Verdict};
use crate::api::handover::HandoverPhase;
use crate::api::{Hold, NodeGroupStatus, Reason};
use crate::engine::plan::rollout::{Claim, Outlook};
use crate::engine::plan::succession::Succession;
use crate::engine::record::{has_a_group_to_lose, is_bound, may_be_draining};
use crate::engine::{Survey, plan};
use crate::ports::fleet::Freshness;
use crate::ports::store;

/// For how many seconds an object that is orphaned tries to lift the marks of a drain, or to find its groups for an heir.
const LIFTING: i64 = 300;
const LONGEST_GRACE: Duration = Duration::from_secs(60);

impl Pass<'_> {
    pub(super) async fn finalize(&mut self) -> Result<Verdict, store::Error> {
        let orphaned_by = self.object.spec.orphaned_by();
        match self.store.is_uninstalling().await {
            Ok(false) => {}
            Ok(true) => return self.orphan(orphaned_by.unwrap_or("the CRD is being deleted"), false).await,
            Err(store::Error::Forbidden(_)) if orphaned_by.is_some() => {}
            Err(store::Error::Forbidden(cause)) => {
                let message =
                    format!("an uninstall must not delete nodes, so deleting needs to read the NodeGroup CRD: {cause}");
                return Ok(self.stop(Reason::NotAllowed.because(message)));
            }
            Err(error) => return Err(error),
        }
        if let Some(verdict) = self.grace().await {
            return Ok(verdict);
        }
        if let Some(cause) = orphaned_by {
            let heirs = self.observer.possible_heirs(&self.object, &self.draft.status, Freshness::Live).await;
            let is_handing = self.draft.status.handover.is_some() || self.draft.status.memory.has_begun_taking_over();
            return self.orphan(cause, is_handing || !heirs.is_ok_and(|heirs| heirs.is_empty())).await;
        }
        match self.observer.survey_deletion(&plan::delete, &self.object, &mut self.draft, self.urgency).await {
            Ok(survey) if survey.plan.succession.is_some() => self.hand_over(survey).await,
            Ok(survey) if survey.plan.is_finished => {
                self.release(false, "Deleted", &format!("this object has no group {} in EKS", survey.id)).await
            }
            Ok(survey) => self.act(survey).await,
            Err(hold) if may_pass(&hold) || self.may_have_made_something() => Ok(self.stop(hold)),
            Err(hold) => {
                let note = format!("no group is recorded, and none could be looked for: {}", hold.message);
                self.release(true, "Orphaned", &note).await
            }
        }
    }

    /// A tool may prune before it applies, so the other half of a rename gets time to arrive. `None` once that is over.
    async fn grace(&mut self) -> Option<Verdict> {
        let time = self.observer.time();
        let since = *self.draft.status.memory.deleted_at.get_or_insert(time.now);
        let length = time.poll_interval.min(LONGEST_GRACE / time.scale.max(1));
        let until = since.checked_add(length).ok().filter(|until| *until > time.now)?;
        if since == time.now && has_a_group_to_lose(&self.draft.status) {
            let heirs = self.observer.possible_heirs(&self.object, &self.draft.status, Freshness::Live).await;
            self.draft.concerned.extend(heirs.into_iter().flatten());
        }
        self.stand_still();
        self.note_rollout(Outlook { claim: Claim::KeepsTurn, ..Outlook::default() });
        let message = format!("waiting {length:?} for another object to name the same group, as in a rename");
        Some(Verdict { hold: Some(Reason::Deleting.because(message)), next: self.poll_by(Some(until)) })
    }

    async fn hand_over(&mut self, survey: Survey) -> Result<Verdict, store::Error> {
        let heir = self.draft.status.handover.as_ref().map_or("another object", |handover| &handover.heir);
        match survey.plan.succession {
            Some(Succession::Done) => self.release(false, "HandedOver", &format!("{heir} has taken over")).await,
            Some(Succession::Abandoned) => {
                let note =
                    format!("{heir} took over one group of a replacement and is gone, so {} stays in AWS", survey.id);
                self.release(true, "Orphaned", &note).await
            }
            _ => self.act(survey).await,
        }
    }

    /// The groups stay, so the marks of a drain must not, unless an heir goes on with it.
    async fn orphan(&mut self, cause: &str, may_have_heir: bool) -> Result<Verdict, store::Error> {
        let note = format!("{cause}, so everything stays in AWS");
        let may_have_marks = may_be_draining(&self.object, &self.draft.status);
        if !may_have_marks && !may_have_heir {
            return self.release(false, "Orphaned", &note).await;
        }
        let surveyed = self.observer.survey_deletion(&plan::orphan, &self.object, &mut self.draft, self.urgency).await;
        let (time, memory) = (self.observer.time(), &mut self.draft.status.memory.drain);
        if surveyed.as_ref().is_ok_and(|survey| survey.plan.succession.is_some()) {
            memory.leaving_since = None;
        }
        let (verdict, is_worth_a_retry) = match surveyed {
            Ok(survey) if survey.plan.succession.is_some() => return self.hand_over(survey).await,
            Ok(survey) if survey.plan.is_finished => return self.release(false, "Orphaned", &note).await,
            Ok(survey) => (self.act(survey).await?, true),
            Err(hold) => {
                let is_worth_a_retry = may_have_marks || may_pass(&hold);
                (self.stop(hold), is_worth_a_retry)
            }
        };
        let since = *self.draft.status.memory.drain.leaving_since.get_or_insert(time.now);
        if is_worth_a_retry && time.pause_until(since, LIFTING).is_some() {
            return Ok(if verdict.next == Next::Now { verdict } else { Verdict { next: Next::Soon, ..verdict } });
        }
        let why = verdict.hold.map(|hold| hold.message).unwrap_or_default();
        let left = match may_have_marks {
            true => "nodes may still carry the marks of a drain, which docs/draining.md says how to lift",
            false => "nothing could be handed over",
        };
        self.release(true, "Orphaned", &format!("{note}; {left}: {why}")).await
    }

    /// What to add to the message of a deletion that would take nodes, and can still be rescued.
    pub(super) fn rescue(&self, status: &NodeGroupStatus) -> Option<String> {
        let deletes = self.object.metadata.deletion_timestamp.is_some() && self.object.spec.orphaned_by().is_none();
        let is_moving = status.handover.as_ref().is_some_and(|handover| handover.phase == HandoverPhase::Moving);
        (deletes && has_a_group_to_lose(status) && !is_moving).then(|| {
            let orphan = self.object.command("orphan");
            format!("; a revert does not call off this deletion: to keep the nodes, run {orphan}")
        })
    }

    fn may_have_made_something(&self) -> bool {
        let status = &self.draft.status;
        is_bound(status, self.observer.time())
            || status.memory.template.as_ref().is_some_and(|template| template.id.is_some())
    }

    async fn release(&mut self, warning: bool, reason: &str, note: &str) -> Result<Verdict, store::Error> {
        match self.store.set_finalizer(&self.object, false).await {
            Ok(_) | Err(store::Error::Gone) => self.publish(warning, reason, "Reconcile", note),
            Err(error) => return Err(error),
        }
        Ok(Verdict { hold: None, next: Next::Gone })
    }
}

fn may_pass(hold: &Hold) -> bool {
    matches!(hold.reason, Reason::AwsError | Reason::WaitingForHandover)
}
