//! The shard that serves the plan: the real promotion, on the groups as its watch shows them.

use std::sync::Arc;

use jiff::Timestamp;
use paddock_dev::json::Lenient;
use serde::Deserialize;
use serde_json::{Value, json};

use super::evidence::Witness;
use super::world::State;
use crate::api::RolloutPlan;
use crate::controller::rollout_plan::{label_keys, members, status};
use crate::engine::promotion::{self, Member};
use crate::kubernetes::json::Json;

#[derive(Default)]
pub struct Server {
    /// In rounds.
    pub down_for: u8,
    pub lags_for: u8,
    /// When time alone will change the plan's status.
    pub due: Option<Timestamp>,
    /// As it last heard of them.
    members: Vec<Member>,
    witnesses: Vec<Witness>,
}

impl State {
    pub fn stored_plan(&self) -> Option<Arc<RolloutPlan>> {
        Some(Arc::new(RolloutPlan::deserialize(self.plan.object()?).unwrap()))
    }

    pub fn serve_plan(&mut self) {
        self.server.due = None;
        let Some(plan) = self.stored_plan().filter(|_| self.server.down_for == 0) else { return };
        let hears = self.server.lags_for == 0;
        if hears {
            (self.server.members, self.server.witnesses) = (self.members(&plan), self.witnesses());
        }
        self.note_proofs(&self.server.witnesses.clone());
        self.note_failures(hears);

        let now = self.sim.now();
        let status = status::of_plan(&plan, &Vec::from_iter(&self.server.members), now);
        self.server.due = promotion::next_change(&status, now);
        if plan.status.as_ref() != Some(&status) {
            let (before, status) = (self.plan.latest()["status"].clone(), json!(status));
            self.wake_for_plan(&before, &status);
            self.note(format_args!("  plan: {}", in_short(&status)));
            self.plan.change(|stored| stored["status"] = status);
            self.report.count("writes of the plan");
        }
    }

    fn members(&self, plan: &Arc<RolloutPlan>) -> Vec<Member> {
        let keys = label_keys(std::slice::from_ref(plan));
        let member = |object: &Value| {
            let text = object.to_string();
            members::member(&serde_json::from_str::<Json<'_>>(&text).unwrap().into(), &keys)
        };
        let mut members: Vec<Member> = self.groups.values().filter_map(|it| member(it.kubernetes.object()?)).collect();
        members.sort_by(|a, b| a.name.cmp(&b.name));
        members
    }

    /// Polls that could find nothing new are left out, to save time.
    fn wake_for_plan(&mut self, before: &Value, after: &Value) {
        let orders = |status: &Value, stage: usize| {
            let own = &status["stages"][stage];
            let offers: Value = own["lines"].items().iter().map(|it| json!([it["offered"], it["stopped"]])).collect();
            let awaits = status["stages"].items().iter().take(stage + 1).any(|it| !it["awaited"].is_null());
            json!([status["uid"], status["observedGeneration"], offers, own["places"], awaits])
        };
        let stages: Vec<_> = (0..3).filter(|stage| orders(before, *stage) != orders(after, *stage)).map(Some).collect();
        self.wake(0, |name| stages.contains(&name.stage()));
    }
}

/// For the trace.
fn in_short(status: &Value) -> String {
    let each = |list: &Value, show: &dyn Fn(&Value) -> String| Vec::from_iter(list.items().iter().map(show)).join(", ");
    let line = |it: &Value| {
        let releases = [("offered", &it["offered"]), ("stopped", &it["stopped"]), ("proven", &it["proven"][0])];
        let releases = releases.iter().filter_map(|(what, it)| Some(format!(" {what} {}", it["release"].as_str()?)));
        let delays = each(&it["delayedBy"], &|it| format!(" {} {}", it["group"].text(), it["reason"].text()));
        format!("{}{}{delays}", it["version"].text(), releases.collect::<String>())
    };
    let stage = |it: &Value| {
        let places = each(&it["places"], &|it| format!(" place {}", it["group"].text()));
        let awaited = each(&it["awaited"], &|it| format!(" awaits {}", it.text()));
        format!("{} [{}]{places}{awaited}", it["name"].text(), each(&it["lines"], &line))
    };
    let failure = |it: &Value| format!(" failed {} in {}", it["release"].text(), it["group"].text());
    format!("{};{}", each(&status["stages"], &stage), each(&status["failures"], &failure))
}
