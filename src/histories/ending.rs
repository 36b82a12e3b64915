//! How every history ends. The trouble stops; the group must then reach the spec and go quiet, and deleting the
//! object must leave nothing behind.

use std::time::Duration;

use paddock_dev::sim::CLUSTER;
use paddock_dev::status::{is_current, is_synced, is_true, reason};

use super::referee::{Ruling, require};
use super::steps::Step;
use super::wish::name;
use super::world::{Mishaps, State, World};
use crate::controller::node_group::Next;

const MOST_PASSES: usize = 60;

impl World {
    pub async fn end(&mut self) {
        self.heal().await;
        if self.state.lock().wish().is_deleted() {
            self.settle().await;
            let mut state = self.state.lock();
            if state.ours().is_empty() {
                return;
            }
            state.restore();
        }
        self.take(Step::Edit("{deletionPolicy: Delete, managementPolicies: null}")).await;
        self.settle().await;
        if reason(self.state.lock().kubernetes.latest()) == "ImmutableField" {
            self.judge(State::rightly_blocked);
            self.stays_quiet().await;
            self.take(Step::Edit("replacementPolicy: CreateBeforeDelete")).await;
            self.settle().await;
        }
        self.judge(State::as_the_spec_says);
        self.stays_quiet().await;
        self.take(Step::Delete).await;
        self.settle().await;
    }

    fn judge(&self, rule: impl FnOnce(&State) -> Ruling) {
        let mut state = self.state.lock();
        let ruling = rule(&state);
        state.uphold(ruling);
    }

    async fn heal(&mut self) {
        self.sim.clear_faults();
        self.sim.clear_failures();
        let mut steps = vec![Step::Pause(false), Step::ClusterBusy(false)];
        {
            let mut state = self.state.lock();
            state.note("the trouble stops");
            state.mishaps = Mishaps::default();
            for group in state.groups().iter().filter(|it| it["status"] == "DEGRADED" || it["status"] == "UPDATING") {
                self.sim.set_issues(name(group), &[]);
            }
            steps.extend(state.values["type"].is_null().then_some(Step::Values("type: t3.small")));
            steps.extend(state.values["max"].is_null().then_some(Step::Values("max: '9'")));
            let is_ahead = state.wish().version().is_some_and(|it| it != self.sim.cluster(CLUSTER)["version"]);
            steps.extend(is_ahead.then_some(Step::UpgradeCluster));
        }
        // Long enough for shared lookups to be made afresh.
        steps.push(Step::Wait(60));
        for step in steps {
            self.take(step).await;
        }
    }

    /// Runs until the object is gone or at rest. A person does only what a message rightly asks for.
    async fn settle(&mut self) {
        for _ in 0..MOST_PASSES {
            let pause = match self.pass().await {
                Next::Gone => return,
                Next::Now => Duration::ZERO,
                Next::Poll { within: Some(within) } => within,
                Next::Poll { within: None } | Next::Idle => match self.help() {
                    Some(step) => {
                        self.take(step).await;
                        Duration::ZERO
                    }
                    None if self.state.lock().is_at_rest() => return,
                    None => Duration::from_secs(60),
                },
                Next::Soon | Next::Backoff => Duration::from_secs(75),
            };
            tokio::time::advance(pause).await;
            if self.state.lock().is_obstructed() {
                return;
            }
        }
        self.judge(|state| Err(format!("it never settles, and says {}", reason(state.kubernetes.latest()))));
    }

    fn help(&self) -> Option<Step> {
        let state = self.state.lock();
        match reason(state.kubernetes.latest()) {
            "WaitingForApproval" => Some(Step::Retire),
            "CreateFailed" | "UpdateFailed" if state.ledger.eks_failed => Some(Step::Request),
            "DeleteFailed" => {
                // Only whoever started a delete may finish it.
                let failed = state.groups().into_iter().filter(|group| group["status"] == "DELETE_FAILED");
                failed.for_each(|group| _ = self.sim.start_delete(name(&group)));
                Some(Step::Wait(1))
            }
            _ => None,
        }
    }

    async fn stays_quiet(&mut self) {
        let written = |state: &State| ["AWS writes", "Kubernetes writes", "Events"].map(|what| state.counted(what));
        if self.state.lock().is_obstructed() {
            return;
        }
        // One more pass may note what the last has seen.
        self.take(Step::Run(1, 700)).await;
        let before = written(&self.state.lock());
        for step in [Step::Run(1, 100_000), Step::Restart, Step::Run(1, 0)] {
            self.take(step).await;
        }
        self.judge(|state| require(written(state) == before, "something was written after it had settled"));
    }
}

impl State {
    /// A stranger has the name that the group, or its successor, needs.
    fn is_obstructed(&self) -> bool {
        let object = self.kubernetes.latest();
        let has_our_name = |group: &serde_json::Value| !self.is_ours(group) && self.wish().names(group);
        is_current(object)
            && !self.wish().is_deleted()
            && matches!(reason(object), "NotOwned" | "Rejected")
            && self.groups().iter().any(has_our_name)
    }

    fn is_at_rest(&self) -> bool {
        let object = self.kubernetes.latest();
        let is_still = self
            .groups()
            .iter()
            .all(|group| !["CREATING", "UPDATING", "DELETING"].iter().any(|it| group["status"] == *it));
        is_still && !self.wish().is_deleted() && (is_synced(object) || reason(object) == "ImmutableField")
    }

    fn rightly_blocked(&self) -> Ruling {
        let (wish, ours) = (self.wish(), self.ours());
        let group = ours.first().ok_or("an immutable field of no group")?;
        require(!wish.replaces() && wish.needs_another(group), "an immutable field that does not differ")?;
        wish.drift(group, self.ledger.remembers).map_or(Ok(()), |field| Err(format!("while blocked, {field} differ")))
    }

    fn as_the_spec_says(&self) -> Ruling {
        if self.is_obstructed() {
            return Ok(());
        }
        let (wish, ours) = (self.wish(), self.ours());
        let [group] = &ours[..] else { return Err(format!("it ends with {} groups", ours.len())) };
        require(is_true(wish.object, "Synced") && group["status"] == "ACTIVE", "it does not end in sync")?;
        require(wish.object["status"]["identity"]["arn"] == group["nodegroupArn"], "status names another group")?;
        require(!wish.needs_another(group), "it ends with an immutable field that differs")?;
        require(!wish.needs_a_roll(group), "it ends with a roll undone")?;
        self.no_spare_template()?;
        wish.drift(group, self.ledger.remembers).map_or(Ok(()), |field| Err(format!("in the end, {field} differ")))
    }
}
