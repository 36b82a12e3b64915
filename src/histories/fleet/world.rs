//! A controller, a plan, its groups and a cloud, and the rounds in which they run.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use paddock_dev::json::Lenient;
use paddock_dev::sim::{Call, Outcome, Sim};
use paddock_dev::status::{message, reason};
use paddock_dev::{Moment, Verdict};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::evidence::Evidence;
use super::group::{Group, Name, STAGES, VERSIONS};
use super::server::Server;
use super::steps::Step;
use super::store::Client;
use crate::api::{NodeGroup, RolloutPlan};
use crate::controller::node_group::{self, Context, Next};
use crate::histories::freezes::Freezes;
use crate::histories::kubernetes::Kubernetes;
use crate::histories::mishaps::Wire;
use crate::histories::player::{Playable, Report};
use crate::histories::referee::Ruling;
use crate::histories::wish::THEIRS;
use crate::histories::world::{leaping_sim, observer};
use crate::ports::cloud::Urgency;

/// In seconds: longer than a roll takes, and than a shared lookup is kept.
pub const POLL: u64 = 75;

/// What the controller's calls, and the steps of a history, both touch.
pub struct State {
    pub sim: Sim,
    pub groups: BTreeMap<Name, Group>,
    pub plan: Kubernetes,
    /// A status of the plan.
    pub backup: Value,
    /// The polls that can find something new in AWS.
    pub polls: Vec<(Timestamp, Name)>,
    pub freezes: Freezes,
    pub server: Server,
    /// For how many more rounds the passes' watch shows this plan.
    pub stale_plan: (u8, Option<Arc<RolloutPlan>>),
    /// How many releases of each version there are.
    pub published: usize,
    pub evidence: Evidence,
    pub wire: Wire,
    pub in_pass: Name,
    /// A mishap has met the pass that is under way.
    is_disturbed: bool,
    /// On the write that is under way. It stands if the write takes effect.
    ruling: Ruling,
    pub report: Report,
}

impl State {
    pub fn note(&mut self, line: impl Display) {
        self.report.note(self.sim.now().strftime("%d %T"), line);
    }

    /// In seconds.
    pub fn soak(&self, stage: usize) -> u64 {
        self.plan.latest()["spec"]["stages"][stage]["soak"].text().trim_end_matches('s').parse().unwrap()
    }

    /// These groups get a pass within so many seconds.
    pub fn wake(&mut self, seconds: u64, is_meant: impl Fn(Name) -> bool) {
        let time = self.sim.now() + Duration::from_secs(seconds);
        for group in self.groups.values_mut().filter(|group| is_meant(group.name)) {
            group.due = Some(group.due.map_or(time, |due| due.min(time)));
        }
    }

    /// Whether a request, to AWS or Kubernetes, is lost at this moment.
    pub fn hangs_up(&mut self, moment: Moment, is_write: bool) -> bool {
        if self.wire.is_cut_off || !is_write {
            return self.wire.is_cut_off;
        }
        let Some(mishap) = self.wire.strike(moment) else { return false };
        self.is_disturbed = true;
        self.note(format_args!("  {mishap:?}"));
        self.report.count(mishap.counts_as());
        true
    }

    fn intercept(&mut self, moment: Moment, call: &Call) -> Verdict {
        if moment == Moment::After && call.is_write() {
            let Call { operation, target, outcome, request, .. } = call;
            let (release, template) = (request["releaseVersion"].text(), request["launchTemplate"]["version"].text());
            self.note(format_args!("  {operation} {target} {release} {template} -> {outcome:?}"));
            self.report.count("AWS writes");
            if *outcome == Outcome::Ok {
                self.report.uphold(self.ruling.clone());
                self.took_effect(self.in_pass, call);
            }
        }
        if self.hangs_up(moment, call.is_write()) {
            return Verdict::HangUp;
        }
        if moment == Moment::Before && call.is_write() {
            self.ruling = self.judge_write(self.in_pass, call);
        }
        Verdict::Proceed
    }

    fn take_due(&mut self) -> Vec<Name> {
        let now = self.sim.now();
        let polled: Vec<Name> = self.polls.extract_if(.., |(time, _)| *time <= now).map(|(_, name)| name).collect();
        let is_due = |group: &&Group| polled.contains(&group.name) || group.due.is_some_and(|due| due <= now);
        self.groups.values().filter(is_due).map(|group| group.name).collect()
    }

    /// When the next round has something to do.
    fn next_round(&self) -> Option<Timestamp> {
        let is_lagging = self.server.down_for > 0 || self.server.lags_for > 0 || self.stale_plan.0 > 0;
        let after_lag = is_lagging.then(|| self.sim.now() + Duration::from_secs(POLL));
        let polls = self.polls.iter().filter(|(_, name)| self.groups.contains_key(name)).map(|(time, _)| *time);
        self.groups.values().filter_map(|group| group.due).chain(polls).chain(self.server.due).chain(after_lag).min()
    }
}

pub struct World {
    pub state: Arc<Mutex<State>>,
    pub sim: Sim,
    /// The running process, with its caches.
    pub controller: Option<Context>,
}

impl Playable for World {
    type Step = Step;

    fn new() -> Self {
        let sim = leaping_sim();
        sim.add_template(THEIRS, "KeyName: first");
        Name::ALL.iter().for_each(|name| sim.add_cluster(name.text(), VERSIONS[0]));
        let stage =
            |it| json!({"name": it, "namespaces": STAGES, "selector": {"matchLabels": {"stage": it}}, "soak": "0s"});
        let mut state = State {
            sim: sim.clone(),
            groups: BTreeMap::new(),
            plan: Kubernetes::new("RolloutPlan", "fleet", json!({}), json!({"stages": STAGES.map(stage)})),
            backup: Value::Null,
            polls: Vec::new(),
            freezes: Freezes::default(),
            server: Server::default(),
            stale_plan: (0, None),
            published: 0,
            evidence: Evidence::default(),
            wire: Wire::default(),
            in_pass: Name::Dev1,
            is_disturbed: false,
            ruling: Ok(()),
            report: Report::default(),
        };
        state.publish();
        let state = Arc::new(Mutex::new(state));
        let hooked = Arc::downgrade(&state);
        sim.hook(move |moment, call| hooked.upgrade().unwrap().lock().intercept(moment, call));
        Self { state, sim, controller: None }
    }

    async fn take(&mut self, step: Step) {
        self.carry_out(step).await;
    }

    async fn end(&mut self) {
        self.come_to_rest().await;
    }

    fn report(&self) -> Report {
        std::mem::take(&mut self.state.lock().report)
    }
}

impl World {
    /// Leaps to the next round and plays it. False if there is none until `limit`.
    pub async fn round(&mut self, limit: Timestamp) -> bool {
        let next = {
            let state = &mut *self.state.lock();
            state.serve_plan();
            state.next_round().filter(|next| *next <= limit && !state.report.has_failed())
        };
        let Some(next) = next else { return false };
        self.wait_until(next).await;
        let due = self.state.lock().take_due();
        for name in due {
            self.pass(name).await;
        }
        let state = &mut *self.state.lock();
        state.serve_plan();
        if state.stale_plan.0 == 1 {
            state.wake(0, |_| true);
        }
        for rounds in [&mut state.server.down_for, &mut state.server.lags_for, &mut state.stale_plan.0] {
            *rounds = rounds.saturating_sub(1);
        }
        true
    }

    pub async fn wait_until(&self, time: Timestamp) {
        tokio::time::advance(time.duration_since(self.sim.now()).try_into().unwrap_or_default()).await;
        self.state.lock().take_evidence();
    }

    async fn pass(&mut self, name: Name) {
        let start = || Context { observer: observer(&self.sim), store: Arc::new(Client(self.state.clone())) };
        let mut controller = self.controller.take().unwrap_or_else(start);
        let object = {
            let state = &mut *self.state.lock();
            let (mut view, live) = (state.freezes.begin_pass(self.sim.now()), state.stored_plan());
            view.plan = [if state.stale_plan.0 > 0 { state.stale_plan.1.clone() } else { live.clone() }, live];
            controller.observer.fleet = Arc::new(view);
            state.report.count("passes");
            let group = state.groups.get_mut(&name).unwrap();
            let age = std::mem::take(&mut group.stale_object);
            (state.in_pass, state.is_disturbed) = (name, age > 0);
            group.kubernetes.as_of(age).map(|object| NodeGroup::deserialize(object).unwrap())
        };
        let next = match object {
            Some(object) => node_group::run(&controller, object, Urgency::Change).await.next,
            None => Next::Gone,
        };

        let state = &mut *self.state.lock();
        self.controller = Some(controller).filter(|_| !state.wire.end_pass());
        if !state.is_disturbed {
            state.note_look(name);
        }
        state.take_evidence();
        let (poll, group) = (Duration::from_secs(POLL), state.groups.get_mut(&name).unwrap());
        let is_changing = group.in_eks().iter().any(|it| it["status"].text().ends_with("ING"));
        let pause = match next {
            Next::Now => Some(Duration::from_millis(100)),
            Next::Soon | Next::Backoff => Some(poll),
            _ if state.is_disturbed || is_changing => Some(poll),
            Next::Poll { within } => within.map(|within| within.max(Duration::from_millis(100))),
            Next::Idle | Next::Gone => None,
        };
        group.due = pause.filter(|_| group.kubernetes.object().is_some()).map(|pause| self.sim.now() + pause);
        let (object, release) = (group.kubernetes.latest(), group.release().unwrap_or_default());
        let activity = object["status"]["stage"]["activity"].text();
        let line = format!("  {name:?} {release} {activity} {next:?} {}: {}", reason(object), message(object));
        state.note(line);
    }
}
