//! One pass over one object: identify, observe, resolve, plan, act, report.

mod act;
mod drain;
mod finalize;
mod report;

use std::sync::Arc;
use std::time::Duration;

use kube::ResourceExt;

use crate::api::upgrade::{Activity, StageReport};
use crate::api::{FINALIZER, Hold, NodeGroup, NodeGroupStatus, Reason};
use crate::engine::plan::note_place;
use crate::engine::plan::rollout::{self, Claim, Outlook};
use crate::engine::turns::holds_a_turn;
use crate::engine::{Observer, StatusDraft, record};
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
    /// What the Event of this pass's write has said.
    announced: Option<Hold>,
    /// What a group that is in sync says besides.
    notes: Vec<String>,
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

/// Not `async`, since such a function keeps room for its arguments beside the `Pass` that they move into.
pub fn run(context: &Context, object: NodeGroup, urgency: Urgency) -> impl Future<Output = Outcome> {
    let draft = StatusDraft::open(&object);
    let (observer, store) = (&context.observer, &*context.store);
    let mut pass = Pass { observer, store, object, urgency, draft, announced: None, notes: Vec::new() };
    async move {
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
        observer.turns.record(&Key::of(&pass.object), stored);
        for name in pass.draft.concerned {
            store.wake(&Key { name, ..Key::of(&pass.object) });
        }
        Outcome { next, place: pass.draft.place }
    }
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
        let verdict = match self.object.paused_by() {
            Some(key) => self.pause(key).await,
            // Boxed, since inline its state would make every pass large.
            None if is_deleted => Box::pin(self.finalize()).await?,
            None => self.reconcile().await?,
        };
        if verdict.next != Next::Gone {
            self.report(verdict.hold.as_ref()).await?;
        }
        Ok(verdict.next)
    }

    async fn reconcile(&mut self) -> Result<Verdict, store::Error> {
        match self.observer.survey(&self.object, &mut self.draft, self.urgency).await {
            Ok(survey) => self.act(survey).await,
            Err(hold) => Ok(self.stop(hold)),
        }
    }

    /// A group that holds a turn or a place is still watched, so that either is free once EKS is done with it.
    async fn pause(&mut self, key: &str) -> Verdict {
        let has_turn = |draft: &StatusDraft| {
            let is_rolling = |report: &StageReport| report.activity == Some(Activity::Rolling);
            draft.status.rollout.as_ref().is_some_and(holds_a_turn)
                || draft.status.stage.as_ref().is_some_and(is_rolling)
        };
        let mut sees = true;
        if has_turn(&self.draft) {
            let seen = self.observer.refresh(&self.object, &mut self.draft, self.urgency).await;
            sees = !seen.is_err_and(|hold| hold.reason != Reason::AwsError);
        }
        self.stand_still();
        record::restart_soak(&mut self.draft.status);
        self.note_rollout(Outlook { can_act: false, sees, ..Outlook::default() });
        let way_out = format!("to go on, run {}", self.object.command("resume"));
        let hold = Reason::Paused.because(format!("the annotation {key} stops everything, deletion too; {way_out}"));
        Verdict { hold: Some(hold), next: if has_turn(&self.draft) { Next::Poll { within: None } } else { Next::Idle } }
    }

    /// The pass ends with no plan. A group that cannot go on must not keep others waiting behind it.
    fn stop(&mut self, hold: Hold) -> Verdict {
        let unable = Outlook { can_act: false, sees: self.draft.is_observed, ..Outlook::default() };
        self.stand_still();
        self.note_rollout(match hold.reason {
            Reason::AwsError => Outlook { claim: Claim::KeepsTurn, ..Outlook::default() },
            // What an object wants of a cluster that it is shut out of does not count there.
            Reason::NotAllowed => Outlook { wants_failed_roll: false, ..unable },
            _ => unable,
        });
        hold.into()
    }

    /// With no plan, nothing is known to go on at any time.
    fn stand_still(&mut self) {
        let status = &mut self.draft.status;
        status.next_window = None;
        status.upgrade.iter_mut().for_each(|upgrade| upgrade.next_at = None);
        status.stage.iter_mut().for_each(|report| report.stale = true);
        status.memory.drain.stop_clock(self.observer.time().now);
    }

    fn note_rollout(&mut self, outlook: Outlook) {
        let (status, time) = (&mut self.draft.status, self.observer.time());
        status.rollout = rollout::derive(status, outlook, time.now);
        note_place(status, outlook, time);
    }

    fn publish(&self, warning: bool, reason: impl ToString, action: &'static str, note: &str) {
        self.store.publish(&self.object, Event { warning, reason: reason.to_string(), action, note: note.into() });
    }
}
