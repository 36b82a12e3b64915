//! Writes the status of the RolloutPlans that this shard serves, and of Freezes. It never calls AWS.

pub mod members;
pub mod status;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use http::Method;
use jiff::Timestamp;
use kube::{Client, Resource, ResourceExt};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::json;
use tokio::sync::Notify;
use tracing::{info, warn};

use self::members::Members;
use crate::api::RolloutPlan;
use crate::engine::promotion;
use crate::kubernetes::error::within;
use crate::kubernetes::feed::Event;
use crate::kubernetes::liveness::Liveness;
use crate::kubernetes::path::Collection;
use crate::kubernetes::sources::{News, WatchedFleet, keep_following};
use crate::model::freeze::Period;
use crate::ports::store::Error;

const DEADLINE: Duration = Duration::from_secs(20);
/// The least time between two rounds, in which changes are gathered.
const GATHER: Duration = Duration::from_secs(1);
const AFTER_FAILURE: Duration = Duration::from_secs(10);
/// The clock of the day may be set while a long wait runs.
const LONGEST_SLEEP: Duration = Duration::from_secs(60);

pub struct Server {
    pub client: Client,
    pub fleet: Arc<WatchedFleet>,
    pub liveness: Arc<Liveness>,
    /// This shard's `--watch-selector`.
    pub selector: Option<String>,
    pub time_scale: u32,
}

impl Server {
    /// Works for ever, and leaves nothing running when it is cancelled.
    pub async fn run(&self) -> std::convert::Infallible {
        let (changed, selected) = (Arc::new(Notify::new()), Mutex::default());
        tokio::select! {
            () = self.follow_selected(&selected, &changed) => std::future::pending().await,
            never = self.serve(&selected, &changed) => never,
        }
    }

    /// The API server says which plans the selector matches.
    async fn follow_selected(&self, selected: &Mutex<BTreeSet<String>>, changed: &Notify) {
        let Some(selector) = self.selector.clone() else { return std::future::pending().await };
        let take = |news: News<'_>| {
            match news {
                News::Event(Event::ListBegun) => selected.lock().clear(),
                News::Event(Event::Present(plan)) => _ = selected.lock().insert(plan.name),
                News::Event(Event::Deleted(plan)) => _ = selected.lock().remove(&plan.name),
                News::Listed | News::Trouble(_) => {}
            }
            changed.notify_one();
        };
        let pulse = self.liveness.pulse("RolloutPlan, of this shard");
        keep_following(self.client.clone(), Collection::of::<RolloutPlan>(), Some(selector), pulse, take).await;
    }

    async fn serve(&self, selected: &Mutex<BTreeSet<String>>, changed: &Arc<Notify>) -> std::convert::Infallible {
        let (mut members, mut edits) = (None::<Members>, self.fleet.changes());
        loop {
            edits.mark_unchanged();
            let mut plans = self.fleet.stored_plans();
            plans.retain(|plan| self.selector.is_none() || selected.lock().contains(&plan.name_any()));
            let keys = label_keys(&plans);
            members.take_if(|members| plans.is_empty() || !keys.is_subset(&members.label_keys));
            if members.is_none() && !plans.is_empty() {
                members = Some(Members::start(self.client.clone(), &self.liveness, keys, changed.clone()));
            }

            let began = Instant::now();
            let mut wakes = self.serve_freezes().await;
            if let Some(members) = &members {
                for plan in &plans {
                    wakes.extend(self.serve_plan(plan, members).await);
                }
            }
            // A large fleet must leave the passes most of the time.
            tokio::time::sleep((GATHER / self.time_scale).max(began.elapsed().min(GATHER) * 4)).await;
            let left = |wake: Timestamp| wake.duration_since(Timestamp::now()).try_into().unwrap_or_default();
            tokio::select! {
                () = changed.notified() => {}
                _ = edits.changed() => {}
                () = tokio::time::sleep(wakes.into_iter().map(left).fold(LONGEST_SLEEP, Duration::min)) => {}
            }
        }
    }

    /// Gives when each must be looked at again.
    async fn serve_freezes(&self) -> Vec<Timestamp> {
        let (now, mut wakes) = (Timestamp::now(), Vec::new());
        for freeze in self.fleet.stored_freezes() {
            let status = status::of_freeze(&freeze, now);
            wakes.extend(Period::of(&freeze.spec).next_change(now));
            if freeze.status.as_ref() != Some(&status) {
                wakes.extend(self.write(&*freeze, &status).await.err());
            }
        }
        wakes
    }

    async fn serve_plan(&self, plan: &RolloutPlan, members: &Members) -> Option<Timestamp> {
        let (name, now) = (plan.name_any(), Timestamp::now());
        let status = members.of(&name, |members| status::of_plan(plan, members, now))?;
        if plan.status.as_ref() != Some(&status) {
            if let Err(retry_at) = self.write(plan, &status).await {
                return Some(retry_at);
            }
            let offered = status.summary.as_ref().map(|summary| &summary.offered);
            if offered != plan.status.as_ref().and_then(|before| Some(&before.summary.as_ref()?.offered)) {
                info!(plan = name, offered, "the offers have changed");
            }
        }
        promotion::next_change(&status, now)
    }

    /// It holds only if the object is still as it was read. The error is when to try again.
    async fn write<T: Resource<DynamicType = ()>>(&self, object: &T, status: &impl Serialize) -> Result<(), Timestamp> {
        let (collection, name) = (Collection::of::<T>(), object.name_any());
        let body = json!({
            "apiVersion": collection.api_version(),
            "kind": collection.kind,
            "metadata": object.meta(),
            "status": status,
        });
        let request = collection.write(&self.client, (Method::PUT, &name, Some("status")), body, |_| ());
        let Err(error) = within(DEADLINE, request).await else { return Ok(()) };
        if error != Error::Conflict {
            warn!(kind = collection.kind, name, error = error.to_string(), "cannot write the status");
        }
        Err(Timestamp::now().checked_add(AFTER_FAILURE / self.time_scale).unwrap_or(Timestamp::MAX))
    }
}

/// The labels by which these plans select.
pub fn label_keys(plans: &[Arc<RolloutPlan>]) -> BTreeSet<String> {
    let selectors = plans.iter().flat_map(|plan| &plan.spec.stages).flat_map(|stage| &stage.selector);
    let keys = selectors.flat_map(|selector| {
        let labels = selector.match_labels.iter().flatten().map(|(key, _)| key);
        labels.chain(selector.match_expressions.iter().flatten().map(|requirement| &requirement.key))
    });
    keys.cloned().collect()
}
