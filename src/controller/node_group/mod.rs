//! One pass over one object: identify, observe, resolve, plan, act, report.

mod act;
mod finalize;
mod report;

use std::sync::Arc;
use std::time::Duration;

use kube::ResourceExt;

use crate::api::{FINALIZER, Hold, NodeGroup, NodeGroupStatus, Reason};
use crate::engine::{Observer, StatusDraft};
use crate::ports::cloud::{AccountRegion, Urgency};
use crate::ports::objects::Key;
use crate::ports::store::{self, Event, Store};

pub struct Context {
    pub observer: Observer,
    pub store: Arc<dyn Store>,
}

/// When the object needs its next pass, unless a watch wakes it first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// A step was taken and another may follow.
    Now,
    /// The group is in transition, so sooner than a poll.
    Soon,
    /// At the next poll, or after this long if that is sooner.
    Poll { within: Option<Duration> },
    /// Something failed: after a pause that grows, with jitter.
    Backoff,
    /// Only a change in Kubernetes can help.
    Idle,
    /// The finalizer is released.
    Gone,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub next: Next,
    /// Whose rate limit this object's polls use.
    pub place: Option<AccountRegion>,
}

struct Pass<'a> {
    observer: &'a Observer,
    store: &'a dyn Store,
    /// As it is stored.
    object: NodeGroup,
    urgency: Urgency,
    draft: StatusDraft,
}

/// How a pass ends.
struct Verdict {
    /// `None` when AWS matches the spec.
    hold: Option<Hold>,
    next: Next,
}

impl From<Hold> for Verdict {
    fn from(hold: Hold) -> Self {
        let next = if hold.reason == Reason::AwsError { Next::Backoff } else { Next::Poll { within: None } };
        Self { hold: Some(hold), next }
    }
}

pub async fn run(context: &Context, object: NodeGroup, urgency: Urgency) -> Outcome {
    let draft = StatusDraft::new(object.status.clone().unwrap_or_default());
    let mut pass = Pass { observer: &context.observer, store: &*context.store, object, urgency, draft };
    let next = match pass.work_and_report().await {
        Ok(next) => next,
        Err(store::Error::Gone) => Next::Gone,
        Err(store::Error::Conflict) => Next::Now,
        Err(error) => {
            tracing::warn!(%error, "cannot write to Kubernetes");
            Next::Backoff
        }
    };
    let unknown = NodeGroupStatus::default();
    let stored = pass.object.status.as_ref().filter(|_| next != Next::Gone).unwrap_or(&unknown);
    context.observer.turns.record(&Key::of(&pass.object), stored);
    Outcome { next, place: pass.draft.place }
}

impl Pass<'_> {
    async fn work_and_report(&mut self) -> Result<Next, store::Error> {
        let is_deleted = self.object.metadata.deletion_timestamp.is_some();
        let has_finalizer = self.object.finalizers().iter().any(|finalizer| finalizer == FINALIZER);
        if is_deleted && !has_finalizer {
            return Ok(Next::Gone);
        }
        if !has_finalizer {
            self.object = self.store.set_finalizer(&self.object, true).await?;
        }
        let verdict = if let Some(key) = self.object.paused_by() {
            self.leave_queue();
            let hold = Reason::Paused.because(format!("the annotation {key} stops everything, deletion too"));
            Verdict { hold: Some(hold), next: Next::Idle }
        } else {
            self.draft.honour_request(&self.object);
            if is_deleted { self.finalize().await? } else { self.reconcile().await? }
        };
        if verdict.next != Next::Gone {
            self.report(verdict.hold.as_ref()).await?;
        }
        Ok(verdict.next)
    }

    async fn reconcile(&mut self) -> Result<Verdict, store::Error> {
        match self.observer.survey(&self.object, &mut self.draft, self.urgency).await {
            Ok(survey) => self.act(survey).await,
            Err(hold) => {
                self.leave_queue();
                Ok(hold.into())
            }
        }
    }

    fn publish(&self, warning: bool, reason: impl ToString, action: &'static str, note: &str) {
        self.store.publish(&self.object, Event { warning, reason: reason.to_string(), action, note: note.into() });
    }
}
