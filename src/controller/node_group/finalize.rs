//! An object that is being deleted: delete what is ours, or leave it, and then release the finalizer.

use super::{Next, Pass, Verdict};
use crate::api::Reason;
use crate::engine::plan;
use crate::engine::record::{is_bound, may_be_draining};
use crate::ports::store;

/// For how many seconds an object that is orphaned tries to lift the marks of a drain.
const LIFTING: i64 = 300;

impl Pass<'_> {
    pub(super) async fn finalize(&mut self) -> Result<Verdict, store::Error> {
        if let Some(cause) = self.object.spec.orphaned_by() {
            return self.orphan(cause).await;
        }
        match self.store.is_uninstalling().await {
            Ok(false) => {}
            Ok(true) => return self.orphan("the CRD is being deleted").await,
            Err(store::Error::Forbidden(cause)) => {
                let message =
                    format!("an uninstall must not delete nodes, so deleting needs to read the NodeGroup CRD: {cause}");
                return Ok(self.stop(Reason::NotAllowed.because(message)));
            }
            Err(error) => return Err(error),
        }
        match self.observer.survey_deletion(plan::delete, &self.object, &mut self.draft, self.urgency).await {
            Ok(survey) if survey.plan.is_finished => {
                self.release(false, "Deleted", &format!("this object has no group {} in EKS", survey.id)).await
            }
            Ok(survey) => self.act(survey).await,
            Err(hold) if hold.reason == Reason::AwsError || self.may_have_made_something() => Ok(self.stop(hold)),
            Err(hold) => {
                let note = format!("no group is recorded, and none could be looked for: {}", hold.message);
                self.release(true, "Orphaned", &note).await
            }
        }
    }

    /// The groups stay, so the marks of a drain must not.
    async fn orphan(&mut self, cause: &str) -> Result<Verdict, store::Error> {
        let note = format!("{cause}, so everything stays in AWS");
        let (time, status) = (self.observer.time(), &mut self.draft.status);
        if !may_be_draining(&self.object, status) {
            return self.release(false, "Orphaned", &note).await;
        }
        let since = *status.memory.drain.leaving_since.get_or_insert(time.now);
        let verdict =
            match self.observer.survey_deletion(plan::orphan, &self.object, &mut self.draft, self.urgency).await {
                Ok(survey) if survey.plan.is_finished => return self.release(false, "Orphaned", &note).await,
                Ok(survey) => self.act(survey).await?,
                Err(hold) => self.stop(hold),
            };
        if time.pause_until(since, LIFTING).is_some() {
            return Ok(if verdict.next == Next::Now { verdict } else { Verdict { next: Next::Soon, ..verdict } });
        }
        let why = verdict.hold.map(|hold| hold.message).unwrap_or_default();
        let left = "nodes may still carry the marks of a drain, which docs/draining.md says how to lift";
        self.release(true, "Orphaned", &format!("{note}; {left}: {why}")).await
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
