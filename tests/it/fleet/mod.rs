//! RolloutPlans, Freezes and who is behind.

mod behind;
mod freezes;
mod joining;
mod lowering;
mod places;
mod promotion;
mod surviving;

use std::time::Duration;

use jiff::Timestamp;

use crate::support::*;

const X86: &str = "AL2023_x86_64_STANDARD";
/// What the simulator recommends at first, and three that follow it.
const R0: &str = "1.33.0-20250704";
const R1: &str = "1.33.5-20261101";
const R2: &str = "1.33.5-20261114";
const R3: &str = "1.33.6-20261201";
const PLAN: &str = "RolloutPlan/fleet";
const FOLLOWS: &str = "upgrade: {release: Latest, version: FollowCluster, rolloutPlan: fleet}";
const RETRY: &str = "paddock.dev/reconcile-requested-at";

fn cluster_wide() -> Setup {
    World::setup().cluster_wide()
}

/// Each group is in a cluster of its own name, and has its name up to the dash as its label `stage`.
fn id(name: &str) -> String {
    format!("{name}:{name}")
}

fn manifest(name: &str, spec: &str) -> Value {
    let mut group = node_group(name, FOLLOWS);
    merge(&mut group["spec"], &spec.value());
    group["spec"]["forProvider"]["clusterName"] = name.into();
    group["metadata"]["labels"] = json!({"stage": name.split('-').next()});
    group
}

fn stage_of<'a>(plan: &'a Value, name: &str) -> &'a Value {
    plan["status"]["stages"].items().iter().find(|stage| stage["name"] == name).unwrap_or(&Value::Null)
}

fn offered<'a>(plan: &'a Value, stage: &str) -> &'a str {
    stage_of(plan, stage)["lines"][0]["offered"]["release"].text()
}

impl World {
    /// Each stage selects its name as a label, in this world's namespace.
    fn plan(&self, stages: &[(&str, &str)]) {
        let stage = |(name, settings): &(&str, &str)| {
            let mut stage = json!({"name": name, "namespaces": ["$NS"], "selector": {"matchLabels": {"stage": name}}});
            merge(&mut stage, &format!("{{{settings}}}").as_str().value());
            stage
        };
        let spec = json!({"stages": stages.iter().map(stage).collect::<Value>()});
        self.apply(json!({"apiVersion": "eks.paddock.dev/v1alpha1", "kind": "RolloutPlan", "metadata": {"name": "fleet"}, "spec": spec}));
    }

    /// Makes its cluster anew, with no groups.
    fn member(&self, name: &str, spec: &str) -> Value {
        self.aws.add_cluster(name, "1.33");
        manifest(name, spec)
    }

    /// Makes the groups under a plan with no soak, and then gives the plan its settings.
    fn fleet(&self, stages: &[(&str, &str)], names: &[&str]) {
        self.plan(&stages.iter().map(|(name, _)| (*name, "")).collect::<Vec<_>>());
        names.iter().for_each(|name| drop(self.apply(self.member(name, ""))));
        names.iter().for_each(|name| self.wait_runs(name, R0));
        self.plan(stages);
        self.wait_for(PLAN, is_current);
        self.aws.take_calls();
    }

    fn publish(&self, release: &str) {
        self.aws.recommend(X86, &release[..4], release, Duration::ZERO);
    }

    #[track_caller]
    fn wait_runs(&self, name: &str, release: &str) {
        self.wait_for(name, |it| {
            let group = &it["status"]["atProvider"];
            group["releaseVersion"] == release && group["status"] == "ACTIVE" && !is_true(it, "Reconciling")
        });
    }

    /// The releases that EKS has been asked to roll the group to.
    fn rolled_to(&self, name: &str) -> Vec<String> {
        let updates = self.aws.updates(&id(name));
        let params = updates.iter().flat_map(|update| update["params"].items());
        params.filter(|param| param["type"] == "ReleaseVersion").map(|param| param["value"].text().into()).collect()
    }

    /// When groups whose names start so did this.
    fn times(&self, prefix: &str, change: Change) -> Vec<Timestamp> {
        let events = self.aws.history().into_iter();
        events.filter(|event| event.group.starts_with(prefix) && event.change == change).map(|event| event.at).collect()
    }

    fn most_at_once(&self, prefix: &str) -> i32 {
        let mut events = self.aws.history();
        events.retain(|event| event.group.starts_with(prefix));
        let steps = events.iter().map(|event| match event.change {
            Change::RollStarted => 1,
            Change::RollSucceeded | Change::RollFailed => -1,
            _ => 0,
        });
        steps.scan(0, |rolling, step| Some(*rolling + step).inspect(|now| *rolling = *now)).max().unwrap_or(0)
    }
}
