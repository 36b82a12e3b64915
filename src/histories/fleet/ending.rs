//! How every history of a fleet ends. The trouble stops and AWS publishes a good release, which must reach every group of
//! every stage. Then nothing more may be written.

use jiff::Timestamp;
use paddock_dev::json::Lenient;
use paddock_dev::status::{is_synced, message, reason};

use super::group::{Group, Name, STAGES, VERSIONS, id, release};
use super::steps::{DAY, Step};
use super::world::{POLL, State, World};
use crate::histories::freezes::Freezing;
use crate::histories::mishaps::Wire;
use crate::histories::player::Playable;
use crate::histories::referee::{Ruling, require};

const MOST_ROUNDS: usize = 200;

impl World {
    pub async fn come_to_rest(&mut self) {
        self.heal().await;
        self.writes_arrive_with_no_plan().await;
        self.publish_and_approve().await;
        self.settle().await;
        let requests = self.state.lock().requests();
        for request in &requests {
            self.take(*request).await;
        }
        if !requests.is_empty() {
            self.settle().await;
        }
        self.poll_all().await;
        self.judge(|state| state.groups.values().try_for_each(|group| state.has_arrived(group)));
        self.stays_quiet().await;
    }

    /// The tenant's group is left as it is, since it must hold nothing up.
    async fn heal(&mut self) {
        self.sim.clear_failures();
        let mut steps = vec![Step::Freeze(Freezing::Delete), Step::Apply(Name::Dev1)];
        {
            let state = &mut *self.state.lock();
            state.note("the trouble stops");
            (state.wire, state.server.down_for, state.server.lags_for) = (Wire::default(), 0, 0);
            state.stale_plan = (0, None);
            for group in state.groups.values().filter(|group| group.name.stage().is_some()) {
                let (name, live) = (group.name, group.running());
                let is_degraded = group.in_eks().iter().any(|it| !it["health"]["issues"].items().is_empty());
                steps.extend(is_degraded.then_some(Step::Degrade(name, false)));
                steps.extend(live.filter(|live| self.sim.size(&id(live)) == Some(0)).map(|_| Step::Autoscale(name, 2)));
                steps.extend(group.is_paused().then_some(Step::Pause(name, false)));
                steps.extend((!group.follows_releases()).then_some(Step::Follow(name)));
            }
            let is_upgrading = Name::ALL.iter().any(|it| self.sim.cluster(it.text())["version"] != VERSIONS[0]);
            steps.extend((0..STAGES.len()).filter(|_| is_upgrading).map(Step::UpgradeClusters));
        }
        for step in steps {
            self.take(step).await;
        }
    }

    /// What is written needs no plan, unless it is queued for a place. One that has been deleted is then applied again.
    async fn writes_arrive_with_no_plan(&mut self) {
        if self.state.lock().plan.object().is_some() {
            return;
        }
        for stage in 0..STAGES.len() {
            self.take(Step::WriteTemplate(stage)).await;
        }
        self.settle().await;
        self.judge(|state| {
            let has_no_queue = |stage: usize| state.plan.latest()["spec"]["stages"][stage]["maxConcurrent"].is_null();
            let lacks =
                |it: &Group| it.name.stage().is_some_and(has_no_queue) && !it.is_deleted() && it.lacks_its_template();
            require(!state.groups.values().any(lacks), "a written change waits for a deleted plan")
        });
        self.take(Step::ApplyPlan).await;
    }

    async fn publish_and_approve(&mut self) {
        self.take(Step::Publish).await;
        for stage in 0..STAGES.len() {
            if self.state.lock().plan.latest()["spec"]["stages"][stage]["requireApproval"] == true {
                self.take(Step::Approve(stage, 0)).await;
            }
        }
    }

    async fn settle(&mut self) {
        for _ in 0..MOST_ROUNDS {
            if !self.round(Timestamp::MAX).await {
                return;
            }
        }
        self.judge(|_| Err("it never settles".into()));
    }

    async fn poll_all(&mut self) {
        self.state.lock().wake(POLL, |_| true);
        self.settle().await;
    }

    async fn stays_quiet(&mut self) {
        let kinds = ["AWS writes", "Kubernetes writes", "writes of the plan", "Events"];
        let written = |state: &State| kinds.map(|what| state.report.counted(what));
        // What is only reported is looked up less often.
        self.take(Step::Wait(700)).await;
        self.poll_all().await;
        let before = written(&self.state.lock());
        self.take(Step::Wait(2 * DAY)).await;
        self.take(Step::Restart).await;
        self.poll_all().await;
        self.judge(|state| require(written(state) == before, "something was written after it had settled"));
    }

    fn judge(&self, rule: impl Fn(&State) -> Ruling) {
        let state = &mut *self.state.lock();
        let ruling = rule(state);
        state.report.uphold(ruling);
    }
}

impl State {
    /// A person asks for a pass where a written change has failed, or where they have lowered a version, or a group that was being replaced.
    fn requests(&self) -> Vec<Step> {
        let needs_one = |group: &&Group| {
            let object = group.kubernetes.latest();
            (reason(object) == "UpdateFailed" && group.lacks_its_template())
                || (group.record.has_lowered_version && message(object).contains("to follow it now"))
                || (group.record.lowered_from.is_some() && message(object).contains("from what the successor"))
        };
        self.groups.values().filter(needs_one).map(|group| Step::Request(group.name)).collect()
    }

    fn has_arrived(&self, group: &Group) -> Ruling {
        if group.name.stage().is_none() {
            return Ok(());
        }
        let object = group.kubernetes.latest();
        if group.is_deleted() {
            return require(group.kubernetes.object().is_none(), "a deletion never ends");
        }
        let has_it = group.release() == Some(release(&group.cluster_version(), self.published - 1));
        require(has_it, "the good release does not reach every group")?;
        require(!group.lacks_its_template() && !group.lacks_its_type(), "a written change does not reach every group")?;
        require(is_synced(object), &format!("a group that has everything says {}", reason(object)))
    }
}
