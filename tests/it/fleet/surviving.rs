//! Promotion through kills, shards, lost status and edits of the plan.

use super::*;

const NAMES: [&str; 5] = ["dev-0", "dev-1", "prod-0", "prod-1", "prod-2"];
const STAGES: [(&str, &str); 2] = [("dev", "soak: 1s"), ("prod", "maxConcurrent: 1")];

impl World {
    #[track_caller]
    fn assert_promoted(&self) {
        NAMES.iter().for_each(|name| self.wait_runs(name, R1));
        assert_eq!(NAMES.map(|name| self.rolled_to(name)), [[R1]; 5]);
        let soaked_at = *self.times("dev", Change::RollSucceeded).last().unwrap() + Duration::from_secs(1);
        assert!(self.times("prod", Change::RollStarted)[0] >= soaked_at);
        assert_eq!(self.most_at_once("prod"), 1);
    }

    /// Does something at the start of each roll, while EKS holds it open.
    fn at_each_roll(&self, mut disturb: impl FnMut(usize)) {
        let held = self.aws.hold(Phase::Roll);
        self.publish(R1);
        for roll in 0..NAMES.len() {
            self.wait_until("another roll", || self.times("", Change::RollStarted).len() > roll);
            disturb(roll);
            let rolling = self.aws.history().into_iter().filter(|event| event.change == Change::RollStarted).nth(roll);
            self.wait_polls(3);
            self.aws.finish(&rolling.unwrap().group);
        }
        held.release();
    }
}

#[test]
fn a_kill_at_every_roll_changes_nothing() {
    let w = cluster_wide().start();
    w.fleet(&STAGES, &NAMES);
    w.at_each_roll(|_| w.run());
    w.assert_promoted();
}

#[test]
fn losing_every_status_at_every_roll_only_delays() {
    let w = cluster_wide().start();
    w.fleet(&STAGES, &NAMES);
    w.at_each_roll(|_| {
        w.controller().kill();
        NAMES.iter().chain([&PLAN]).for_each(|name| drop(w.wipe_status(name)));
        w.run();
        w.wait_for(PLAN, is_current);
    });
    w.assert_promoted();
}

#[test]
fn deleting_and_editing_the_plan_at_every_roll_only_delays() {
    let w = cluster_wide().start();
    w.fleet(&STAGES, &NAMES);
    w.at_each_roll(|roll| match roll % 2 {
        0 => {
            w.delete(PLAN);
            w.wait_polls(2);
            w.plan(&STAGES);
        }
        _ => w.plan(&[STAGES[0], ("prod", "name: renamed, maxConcurrent: 1")]),
    });
    w.assert_promoted();
}

#[test]
fn a_new_leader_goes_on_where_the_old_one_was_killed() {
    let w = cluster_wide().flag("--leader-elect", "").start();
    w.fleet(&STAGES, &NAMES);
    let standby = w.launch(&w.plane.admin_kubeconfig(&w.namespace).unwrap()).start().unwrap();
    standby.wait_until_ready().unwrap();
    w.at_each_roll(|roll| {
        if roll == 2 {
            w.controller().kill();
        }
    });
    w.assert_promoted();
}

#[test]
fn a_failure_outlasts_the_loss_of_every_status() {
    let w = cluster_wide().start();
    w.fleet(&[("dev", "maxConcurrent: 2"), ("prod", "")], &["dev-0", "prod-0"]);
    w.aws.fail(Failure::new(Phase::Roll, "NodeCreationFailure").times(3));
    w.publish(R1);
    w.wait_says("dev-0", "UpdateFailed", "tried 3 times");
    w.apply(w.member("dev-1", ""));
    w.wait_runs("dev-1", R0);

    w.controller().kill();
    ["dev-0", "dev-1", "prod-0", PLAN].iter().for_each(|name| drop(w.wipe_status(name)));
    w.aws.take_calls();
    w.run();
    w.wait_says("dev-0", "UpdateFailed", "tried 3 times");
    w.wait_says("dev-1", "WaitingForStage", "has failed in the stage dev");
    assert!(w.aws.writes().is_empty());
}

#[test]
fn prod_in_another_shard_obeys_the_plan_and_a_shard_that_is_down_proves_nothing() {
    let w = cluster_wide().flag("--watch-selector", "stage=dev").start();
    let shard = |selector: &str| {
        let mut launch = w.launch(&w.plane.admin_kubeconfig(&w.namespace).unwrap());
        launch.args.iter_mut().filter(|arg| *arg == "stage=dev").for_each(|arg| *arg = selector.into());
        launch
    };
    // The plan has no labels, so the first of these serves it. The second is limited to a namespace.
    let (server, mut limited) = (shard("!stage"), shard("stage=prod"));
    limited.args.extend(["--namespace".into(), w.namespace.clone()]);
    let _shards = [server.start().unwrap(), limited.start().unwrap()];
    w.fleet(&[("dev", "soak: 1h"), STAGES[1]], &NAMES);

    w.publish(R1);
    w.wait_says("prod-0", "WaitingForStage", "whose soak ends at");
    w.controller().kill();
    w.plan(&STAGES);
    let reason = |plan: &Value| stage_of(plan, "dev")["lines"][0]["delayedBy"][0]["reason"].text().to_owned();
    let plan = w.wait_for(PLAN, |it| reason(it).contains("has not been seen since its soak ended"));
    assert_eq!(offered(&plan, "prod"), R0);

    w.run();
    w.assert_promoted();
    assert!(w.proxy.writes().iter().all(|write| !write.is_about("rolloutplans")));
}
