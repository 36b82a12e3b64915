//! An object that is being deleted: delete what is ours, or leave it, and then release the finalizer.

use super::{Next, Pass, Verdict};
use crate::api::Reason;
use crate::api::node_group::{DeletionPolicy, ManagementPolicy};
use crate::engine::record::is_bound;
use crate::ports::store;

impl Pass<'_> {
    pub(super) async fn finalize(&mut self) -> Result<Verdict, store::Error> {
        let spec = &self.object.spec;
        if spec.deletion_policy == Some(DeletionPolicy::Orphan) {
            return self.release(false, "Orphaned", "deletionPolicy is Orphan, so everything stays in AWS").await;
        }
        if !spec.allows(ManagementPolicy::Delete) {
            return self
                .release(false, "Orphaned", "managementPolicies lacks Delete, so everything stays in AWS")
                .await;
        }
        match self.store.is_uninstalling().await {
            Ok(false) => {}
            Ok(true) => {
                return self.release(false, "Orphaned", "the CRD is being deleted, so everything stays in AWS").await;
            }
            Err(store::Error::Forbidden(cause)) => {
                let message =
                    format!("an uninstall must not delete nodes, so deleting needs to read the NodeGroup CRD: {cause}");
                return Ok(self.stop(Reason::NotAllowed.because(message)));
            }
            Err(error) => return Err(error),
        }
        match self.observer.survey_deletion(&self.object, &mut self.draft, self.urgency).await {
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
