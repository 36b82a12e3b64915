//! How every history ends. The trouble stops; the group must then reach the spec and go quiet, and deleting the
//! object must leave nothing behind.

use std::time::Duration;

use paddock_dev::json::Lenient;
use paddock_dev::sim::CLUSTER;
use paddock_dev::status::{is_current, is_synced, is_true, message, reason};

use super::freezes::Freezing;
use super::player::Playable;
use super::referee::{Ruling, require};
use super::steps::Step;
use super::wish::{has_failed, name};
use super::world::{Mishaps, State, World};
use crate::controller::node_group::Next;

const MOST_ROUNDS: usize = 120;
/// What it takes for a launch template to lose nothing of a group that it replaces.
const STATE_THE_SETTINGS: &str = "forProvider: {launchTemplate: {data: {keyName: '', \
                                  blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 200}}]}}}";

impl World {
    pub async fn come_to_rest(&mut self) {
        self.heal().await;
        self.thaw().await;
        self.settle_deletions().await;
        self.for_each(|_| Some(Step::Edit("{deletionPolicy: Delete, managementPolicies: null}"))).await;
        self.settle().await;
        let is_blocked = |state: &State| reason(state.kubernetes.latest()) == "ImmutableField";
        if self.any(is_blocked) {
            self.judge(|state| if is_blocked(state) { state.rightly_blocked() } else { Ok(()) });
            self.stays_quiet().await;
            self.for_each(|_| Some(Step::Edit("replacementPolicy: CreateBeforeDelete"))).await;
            self.settle().await;
        }
        self.judge(State::as_the_spec_says);
        self.stays_quiet().await;
        self.for_each(|_| Some(Step::Delete)).await;
        self.settle().await;
    }

    /// What a Freeze does not hold must arrive while it lasts.
    async fn thaw(&mut self) {
        if self.state.lock().freezes.holds_for_good(self.sim.now()) {
            // Long enough for a write that was denied to be sent again.
            self.take(Step::Run(2, 700)).await;
            self.take(Step::Run(8, 60)).await;
            self.judge(State::has_what_is_harmless);
        }
        self.take(Step::Freeze(Freezing::Delete)).await;
    }

    /// A deletion that is under way is finished, and the object is then applied again.
    async fn settle_deletions(&mut self) {
        for _ in 0..self.objects() {
            if self.state.lock().wish().is_deleted() {
                self.settle_until(|state| state.kubernetes.object().is_none()).await;
                self.state.lock().restore();
            }
            self.state.lock().switch();
        }
    }

    async fn for_each(&mut self, step: impl Fn(&State) -> Option<Step>) {
        for _ in 0..self.objects() {
            let step = step(&self.state.lock());
            if let Some(step) = step {
                self.take(step).await;
            }
            self.state.lock().switch();
        }
    }

    fn any(&self, test: impl Fn(&State) -> bool) -> bool {
        let (objects, state) = (self.objects(), &mut *self.state.lock());
        let results = (0..objects).map(|_| (test(state), state.switch()).0);
        results.collect::<Vec<_>>().contains(&true)
    }

    fn judge(&self, rule: impl Fn(&State) -> Ruling) {
        let (objects, state) = (self.objects(), &mut *self.state.lock());
        for _ in 0..objects {
            let ruling = rule(state);
            state.uphold(ruling);
            state.switch();
        }
    }

    async fn heal(&mut self) {
        self.sim.clear_faults();
        self.sim.clear_failures();
        let mut steps = vec![Step::ClusterBusy(false)];
        {
            let mut state = self.state.lock();
            state.note("the trouble stops");
            state.mishaps = Mishaps::default();
            for id in self.sim.groups() {
                if matches!(self.sim.group(&id)["status"].text(), "ACTIVE" | "DEGRADED" | "UPDATING") {
                    self.sim.set_issues(&id, &[]);
                    self.sim.limit_nodes(&id, None);
                }
            }
            steps.extend(state.values["type"].is_null().then_some(Step::Values("type: t3.small")));
            steps.extend(state.values["max"].is_null().then_some(Step::Values("max: '9'")));
        }
        let is_ahead =
            self.any(|state| state.wish().version().is_some_and(|it| it != state.sim.cluster(CLUSTER)["version"]));
        steps.extend(is_ahead.then_some(Step::UpgradeCluster));
        // Long enough for shared lookups to be made afresh, and for EKS's sizes to catch up.
        steps.push(Step::Wait(120));
        for step in steps {
            self.take(step).await;
        }
        self.for_each(|_| Some(Step::Pause(false))).await;
    }

    /// Runs until each object is gone or at rest. A person does only what a message rightly asks for.
    async fn settle(&mut self) {
        for _ in 0..MOST_ROUNDS {
            let mut pauses = Vec::new();
            for _ in 0..self.objects() {
                pauses.extend(self.step_towards_rest().await);
                self.state.lock().switch();
            }
            match pauses.into_iter().min() {
                Some(pause) => tokio::time::advance(pause).await,
                None => return,
            }
        }
        self.give_up();
    }

    /// The same for the one object.
    async fn settle_until(&mut self, is_done: impl Fn(&State) -> bool) {
        for _ in 0..MOST_ROUNDS {
            let pause = self.step_towards_rest().await;
            if is_done(&self.state.lock()) || self.state.lock().has_failed() {
                return;
            }
            tokio::time::advance(pause.unwrap_or_default()).await;
        }
        self.give_up();
    }

    fn give_up(&self) {
        let says = |state: &State| format!("it never settles, and says {}", reason(state.kubernetes.latest()));
        self.judge(|state| require(state.kubernetes.object().is_none() || state.is_at_rest(), &says(state)));
        self.judge(|state| Err(says(state)));
    }

    /// One pass, and how long to wait for the next; `None` once none is needed.
    async fn step_towards_rest(&mut self) -> Option<Duration> {
        let pause = match self.pass().await {
            Next::Gone => return None,
            Next::Now => Duration::ZERO,
            Next::Poll { within: Some(within) } => within,
            Next::Poll { within: None } | Next::Idle => match self.help() {
                Some(step) => {
                    self.take(step).await;
                    Duration::ZERO
                }
                None if self.state.lock().is_at_rest() => return None,
                // Only the other object's progress can end this wait.
                None if reason(self.state.lock().kubernetes.latest()) == "WaitingForTurn" => Duration::from_secs(3000),
                None => Duration::from_secs(60),
            },
            Next::Soon | Next::Backoff => Duration::from_secs(75),
        };
        Some(pause).filter(|_| !self.state.lock().is_obstructed())
    }

    fn help(&self) -> Option<Step> {
        let state = self.state.lock();
        let object = state.kubernetes.latest();
        match reason(object) {
            "WaitingForApproval" => Some(Step::Retire),
            "CreateFailed" | "UpdateFailed" if state.eks_failed => Some(Step::Request),
            "Replacing" if message(object).contains("all the same") => Some(Step::Request),
            "InvalidSpec" if message(object).contains("would lose") => {
                let has_data = object["spec"]["forProvider"]["launchTemplate"]["data"].is_object();
                Some(Step::Edit(if has_data { STATE_THE_SETTINGS } else { "forProvider: {launchTemplate: null}" }))
            }
            "InvalidSpec" if message(object).contains("cannot go with") => {
                Some(Step::Edit("forProvider: {diskSize: null}"))
            }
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
        if self.any(State::is_obstructed) {
            return;
        }
        // One more pass may note what the last has seen, and what is looked up only every ten polls.
        self.take(Step::Wait(700)).await;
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

    fn has_what_is_harmless(&self) -> Ruling {
        let (wish, ours) = (self.wish(), self.ours());
        let [group] = &ours[..] else { return Ok(()) };
        let says_no_fault = matches!(reason(wish.object), "Frozen" | "InSync");
        if !says_no_fault || wish.is_deleted() || !wish.allows("Update") || group["status"] != "ACTIVE" {
            return Ok(());
        }
        let may_wait = |field: &&str| ["taints", "the bounds", "the enforced size"].contains(field);
        if let Some(field) = wish.drift(group, !self.ledger.has_forgotten).into_iter().find(|it| !may_wait(it)) {
            return Err(format!("under a freeze, {field} differ"));
        }
        let has_grown = |key: &&str| group["scalingConfig"][*key].as_i64() >= wish.bound(key);
        require(wish.wants_other_nodes(group) || ["minSize", "maxSize"].iter().all(has_grown), "a freeze held growth")
    }

    fn rightly_blocked(&self) -> Ruling {
        let (wish, ours) = (self.wish(), self.ours());
        let group = ours.first().ok_or("an immutable field of no group")?;
        require(!wish.replaces() && self.may_be_replaced(group), "an immutable field that does not differ")?;
        // What would take nodes or pods from a blocked group waits with it.
        let may_wait =
            |field: &&str| has_failed(group) || ["taints", "the bounds", "the enforced size"].contains(field);
        let drift = wish.drift(group, !self.ledger.has_forgotten).into_iter().find(|field| !may_wait(field));
        drift.map_or(Ok(()), |field| Err(format!("while blocked, {field} differ")))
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
        wish.drift(group, !self.ledger.has_forgotten)
            .first()
            .map_or(Ok(()), |field| Err(format!("in the end, {field} differ")))
    }
}
